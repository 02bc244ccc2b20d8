import json
from fractions import Fraction
from pathlib import Path

import pytest
import z3

from oipac_verify import InputError, prove
from oipac_verify.formats.claims import Claim, ClaimFile, read_claims

CORPUS = Path(__file__).with_name("corpus")
TRUE, FALSE, UNDEFINED = 'show = "1 < 2"', 'show = "2 < 1"', 'show = "1/0 < 1"'
ASSUMED = f"{TRUE}\nassumed = true"
WITNESSED = 'vars = { x = "real" }\nshow = "x < 1"\nexpect = "refuted"\nwitness = { x = %s }'


def claims(*bodies):
    return "".join(f'[[claim]]\nid = "c{n}"\n{body}\n' for n, body in enumerate(bodies))


@pytest.mark.parametrize(
    ("bodies", "flags", "code"),
    [
        ([TRUE], [], 0),
        ([TRUE, FALSE, UNDEFINED, ASSUMED], [], 1),
        ([TRUE, UNDEFINED, ASSUMED], [], 2),
        ([TRUE, ASSUMED], [], 3),
        ([TRUE, ASSUMED], ["--allow-assumed"], 0),
        ([FALSE + '\nexpect = "refuted"'], [], 1),
        ([FALSE + '\nexpect = "proved"'], [], 1),
        ([TRUE + '\nexpect = "refuted"'], [], 0),
        ([FALSE + '\nexpect = "refuted"'], ["--check-expected"], 0),
        ([TRUE + '\nexpect = "refuted"'], ["--check-expected"], 1),
        ([FALSE], ["--check-expected"], 1),
        ([WITNESSED % "1.5"], ["--check-expected"], 0),
        ([WITNESSED % '"1/2"'], ["--check-expected"], 1),
        ([TRUE, FALSE], ["--only", "c0"], 0),
    ],
)
def test_exit_codes(oipac, write, bodies, flags, code):
    assert oipac("prove", write(claims(*bodies)), *flags).code == code


def test_json_holds_the_fixed_fields(oipac, write, linked):
    finished = oipac("prove", write(linked), write(claims(WITNESSED % 1), "b.toml"), "--json")
    *_, derived, refuted = json.loads(finished.out)["claims"]
    fields = [derived[key] for key in ("id", "verdict", "witness", "rests_on")]
    assert fields == ["fast-rate", "proved", None, ["bernstein"]]
    assert Fraction(refuted["witness"]["x"]) >= 1


def test_json_is_printed_for_a_file_that_is_refused(oipac, write):
    finished = oipac("prove", write("claim = 3"), "--json")
    assert finished.code == 2
    assert "Expected `array`" in json.loads(finished.out)["error"]


def test_a_syntax_error_points_at_its_place_and_hides_no_verdict(oipac, write):
    finished = oipac("prove", write(claims('show = "1 + * 2 < 3"', TRUE)))
    lines = finished.out.splitlines()
    assert finished.code == 2
    assert "show: unexpected '*' at column 5" in lines[2]
    assert lines[4].index("^") == lines[3].index("*")
    assert lines[5].startswith("  proved    c1")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["n^2 >= n"], 1),
        (["n**2 ≥ n", "--integer", "n"], 0),
        (["x^2 <= x", "--assume", "0 < x <= 1"], 0),
        (["e > 2"], 0),
        (["e > 2", "--real", "e"], 1),
        (["c > 2", "--set", "c=pi"], 0),
        (["--", "-x^2 <= 0"], 0),
        (["+".join(["x"] * 140) + " == 140*x"], 0),
    ],
)
def test_typed_claims(oipac, arguments, code):
    assert oipac("prove", *arguments).code == code


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["x + * 2 < 1"], "unexpected '*'"),
        (["9^9^9^9 > 1"], "an exponent is beyond"),
        (["x < 1", "--integer", "n"], "n does not occur"),
        (["x < 1", "--integer", "x", "--real", "x"], "both integer and real"),
        (["x < 1", "--set", "x"], "give NAME=VALUE"),
        (["x < 1", "--timeout", "nan"], "give seconds above 0"),
        (["x < 1", "--table", "latex", "--steps"], "cannot be combined"),
        (["x < 1", "claims.json"], "not both"),
        (["claims.json", "--assume", "x > 0"], "go with a typed claim"),
        (["claims.json", "--set", "c=1"], "there is no constant 'c'"),
        (["claims.json", "--only", "c7"], "there is no claim 'c7'"),
        (["claims.json", "-o", "claims.json"], "would replace the input"),
        (["n=3.toml"], "cannot read n=3.toml"),
    ],
)
def test_bad_usage(oipac, write, monkeypatch, arguments, reason):
    monkeypatch.chdir(write(claims(TRUE), "claims.json").parent)
    finished = oipac("prove", *arguments)
    assert finished.code == 2
    assert reason in finished.err


def test_choosing_no_claim_is_no_pass(write):
    with pytest.raises(InputError, match="nothing to prove"):
        prove(write(claims(TRUE)), only=[])


def test_running_out_of_time_is_unknown(oipac):
    finished = oipac("prove", "x^4 + y^4 + 17 >= x*y", "--timeout", "1e-9", "--json")
    assert (finished.code, json.loads(finished.out)["claims"][0]["verdict"]) == (3, "unknown")


def test_steps_are_numbered_and_exported_scripts_are_unsatisfiable(oipac, write, linked, tmp_path):
    finished = oipac("prove", write(linked), "--steps", "-v", "--smt2", tmp_path / "smt")
    assert "the side conditions of am-gm:\n            1. " in finished.out
    scripts = list((tmp_path / "smt").glob("*am-gm*.smt2"))
    assert scripts
    for script in scripts:
        solver = z3.Solver()
        solver.from_file(str(script))
        assert solver.check() == z3.unsat


def test_users_text_stays_text():
    text = "a|b\n\x1b[2J<i> \\input{x} 5% $_&"
    results = prove(ClaimFile(claims=(Claim(id=text, source=text, show="1 < 2"),)))
    assert "\x1b" not in str(results)
    assert len(str(results).splitlines()) == 2
    *_, row = results.table("markdown").splitlines()
    assert row.startswith(r"| a\|b \\x1b\[2J\<i\> \\input{x} 5% \$\_\& |")
    row = results.table("latex").splitlines()[2]
    assert r"\textless{}i\textgreater{} \textbackslash{}input\{x\} 5\% \$\_\& &" in row
    assert "$1 < 2$ & proved" in row
    with pytest.raises(InputError, match="choose 'markdown' or 'latex'"):
        results.table("html")


@pytest.mark.parametrize(
    ("name", "stride"), [("pitfalls", 1), ("paper", 11), ("textbook", 11), ("further", 16)]
)
def test_a_share_of_the_corpus_gets_its_labels(name, stride):
    file = read_claims(CORPUS / f"{name}.toml")
    chosen = [claim.id for claim in file.claims[::stride]]
    assert prove(file, only=chosen, timeout=60, check_expected=True).mismatches == ()
