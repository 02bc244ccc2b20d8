"""The short checker against the real verifier, and its weakened copy against both."""

import ast
import json
import subprocess
import sys
from pathlib import Path

import pytest

from oipac_verify import verify
from oipac_verify.teaching import checker
from oipac_verify.teaching.checker_copies import HOLES, checker_text, weakened_text
from tests.cube.definitions import judge
from tests.cube.documents import example
from tests.teaching.mutants import mutant

CASES = Path(__file__).parents[1] / "cube" / "cases"


def objection(text, check=checker.check):
    try:
        return check(text)
    except Exception as error:
        return repr(error)


@pytest.mark.parametrize("path", sorted(CASES.glob("*/*")), ids=lambda path: path.stem)
def test_agrees_on_the_stored_cases(path):
    assert (objection(path.read_bytes()) is None) == (path.parent.name == "verified")


def test_agrees_on_mutated_certificates():
    outcomes = []
    for seed in range(250):
        document = mutant(seed)
        document.pop("source", None)
        outcomes.append(objection(json.dumps(document)) is None)
        assert outcomes[-1] == judge(document), document
        if seed < 40:
            assert outcomes[-1] == bool(verify(document)), document
    assert 25 < sum(outcomes) < 225


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda d: d.update(version=True), "a cube certificate"),
        (lambda d: d.update(cuts=0), "lists are lists"),
        (lambda d: d["trace"].append(d["trace"][0]), "patterns are distinct"),
        (lambda d: d["trace"].append("+0+"), "is a pattern"),
        (lambda d: d["orientation"]["bound"].update(b="1e9"), "are p/q"),
        (lambda d: d["leave_one_out"].update(errors=9), "errors are counted"),
        (lambda d: d["leave_one_out"].update(labels="---"), "follow the arrows"),
    ],
)
def test_names_its_reason(change, reason):
    document = example(data=([[1], [2], [3]], [1, 1, 1]), hypotheses="thresholds")
    change(document)
    assert reason in objection(json.dumps(document)) and not verify(document)


def forgeries():
    repeated = example(trace=["-", "+"])
    claim = {"vertices": [0, 1, 1], "edges": 1, "refutes": {"a_squared": "0", "b": "0"}}
    overstated = example() | {"vc_dimension": 4, "cuts": []}
    subset = json.loads((CASES / "refuted" / "6-on-a-proper-subset.json").read_text())
    return subset, repeated | {"cuts": [claim]}, overstated


def test_each_hole_lets_a_forgery_through():
    weak = {"__name__": "weak"}
    exec(weakened_text(), weak)  # noqa: S102
    assert all(checker_text().count(sound) == 1 for sound, _ in HOLES.values())
    for _, forgery in zip(HOLES, forgeries(), strict=True):
        text = json.dumps(forgery)
        assert objection(text, weak["check"]) is None and objection(text) and not verify(forgery)


def test_stands_alone(tmp_path):
    nodes = list(ast.walk(ast.parse(checker_text())))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {
        alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names
    }
    assert modules - sys.stdlib_module_names == {"sympy"}
    assert sum(map(bool, checker_text().splitlines())) <= 85
    (tmp_path / "checker.py").write_text(checker_text(), encoding="utf-8")
    for case, code in (("verified/valid.json", 0), ("refuted/5-off-by-one.json", 1)):
        command = [sys.executable, tmp_path / "checker.py", CASES / case]
        assert subprocess.run(command, capture_output=True).returncode == code
