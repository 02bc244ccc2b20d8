"""Reading LaTeX beside sympy, and checking whole papers.

`python -m benchmarks.papers FOLDER` reads FOLDER/claims/latex-formulas.toml, whose claims have the
keys `latex`, `macros` and `show`, and checks each file in FOLDER/papers.
"""

import os
import random
import re
import sys
import time
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from importlib.util import find_spec
from operator import add, mul, neg, sub, truediv
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from benchmarks.harness import Row
from oipac_verify import check
from oipac_verify.kernel.syntax import parse_comparisons
from oipac_verify.kernel.terms import BINDERS, Comparison, Term, decimal, variable
from oipac_verify.papers import sampling
from oipac_verify.papers.passages import passages
from oipac_verify.papers.screening import Screening
from oipac_verify.papers.searches import Searches
from oipac_verify.papers.sources import Paper
from oipac_verify.papers.steps import read_steps
from oipac_verify.papers.verdicts import judge
from oipac_verify.prover.decide import forget
from oipac_verify.prover.latex.ellipses import holes
from oipac_verify.prover.latex.pasted import translate
from oipac_verify.runtime.pool import Failure, run_limited

__all__ = ["METHOD", "TITLE", "measure"]

TITLE = "Checking papers"
METHOD = """A formula is read rightly if its signs are those of its model-labelled meaning, and its
sides have the same values at a random point. sympy's `parse_latex` gets each side of a chain alone,
without layout commands, and with e, π, Γ and W given their meanings; it has 3 s a formula, and
uses ANTLR, which the `peers` extra installs. One number of a step that seems to hold is
changed by a factor from 0.5 to 2. The change counts if the step then fails at one of 30,000 points,
ten times as many as `check` draws, and it is found if the step is then suspect or refuted."""

_EXAMPLE = Path(__file__).parents[1] / "examples" / "paper.tex"
_SIGNS = re.compile(r"\\geq?(?![a-z])|\\leq?(?![a-z])|(?<![_{]\w)(?<![_{]\w )[<>=]")
_LAYOUT = re.compile(
    r"(?s)\\forall[^,]*,|\\forall.*|\\(begin|end|label)\{.*?\}|&& *\\text\{.*?\}(?= *\\\\)"
    r"|\\\\|\\(q?quad|qedhere|limits|left|right)(?![a-z])|\\[,; ]|[&~]"
)


def measure(folder: Path | None = None) -> Iterator[Row]:
    """About two minutes. The folder is by default the one that OIPAC_INPUTS names, if any."""
    folder = folder or Path(os.environ.get("OIPAC_INPUTS", "inputs"))
    labelled = folder / "claims" / "latex-formulas.toml"
    if labelled.is_file() and find_spec("antlr4"):
        yield formulas(labelled)
    for path in (_EXAMPLE, *sorted(folder.glob("papers/*"))):
        yield from whole(path)


def formulas(path: Path) -> Row:
    """How many formulas each reader gets right and wrong."""
    claims, texts = tomllib.loads(path.read_text("utf-8"))["claim"], []
    for reader in ("ours", "sympy"):
        calls = [(claim, reader) for claim in claims]
        found = run_limited("benchmarks.papers:mark", calls, seconds=3, description="reading")
        marks = Counter("timed out" if isinstance(item, Failure) else item for item in found)
        texts.append(", ".join(f"{count} {word}" for word, count in marks.most_common()))
    return Row(f"Reading {len(claims)} formulas", texts[0], f"sympy: {texts[1]}")


def mark(claim: dict, reader: str) -> str:
    """Whether a reader's sides have the values of the meant ones. Runs in a worker."""
    import sympy

    goals = parse_comparisons(claim["show"])
    meant = [_as_sympy(side) for side in (goals[0].left, *(goal.right for goal in goals))]
    try:
        read = _ours(claim) if reader == "ours" else _sympy(claim)
    except Exception:  # sympy raises errors of many kinds.
        return "unread"
    if len(read) != len(meant) or not all(isinstance(side, sympy.Expr) for side in read):
        return "wrong" if reader == "ours" else "unread"
    rng = random.Random(0)
    for side, wanted in zip(read, meant, strict=True):
        point = {
            s: rng.randint(3, 4) if s.name in "nhH" else sympy.Rational(rng.randint(20, 90), 97)
            for s in sorted(wanted.free_symbols, key=str)
        }
        if side != wanted:
            values = [term.subs(point).evalf() for term in (side, wanted)]
            if not values[0].is_number or not abs(values[0] - values[1]) <= 1e-9 * abs(values[1]):
                return "wrong"
    return "right"


def _as_sympy(term: Term) -> Any:
    import sympy

    if term.op == "variable":
        return sympy.Symbol(term.name)
    if term.rational is not None:
        return sympy.Rational(term.rational)
    args = list(map(_as_sympy, term.args))
    if term.op in BINDERS:
        kind = {"sum": sympy.Sum, "prod": sympy.Product, "integral": sympy.Integral}[term.op]
        index = variable(term.binding.index)
        return kind(_as_sympy(term.body(index)), (_as_sympy(index), *args[:2]))
    own = {
        **{"+": add, "-": sub, "*": mul, "/": truediv, "^": pow, "neg": neg, "abs": abs},
        **{"e": sympy.E, "-oo": -sympy.oo, "lambertw": sympy.LambertW, "ceil": sympy.ceiling},
        **{"min": sympy.Min, "max": sympy.Max},
        "kl": lambda p, q: p * sympy.log(p / q) + (1 - p) * sympy.log((1 - p) / (1 - q)),
    }
    meaning = own[term.op] if term.op in own else getattr(sympy, term.op)
    return meaning(*args) if args else meaning


def _ours(claim: dict) -> list[Any]:
    goals = parse_comparisons(translate("".join(claim.get("macros", [])) + claim["latex"])[0])
    if [g.relation for g in goals] != [g.relation for g in parse_comparisons(claim["show"])]:
        return []
    return [_as_sympy(side) for side in (goals[0].left, *(goal.right for goal in goals))]


def _sympy(claim: dict) -> list[Any]:
    import sympy
    from sympy.parsing.latex import parse_latex

    def side(text: str) -> Any:
        read = parse_latex(text.strip(" \n.,"), backend="antlr")
        for name, meaning in (("Gamma", sympy.gamma), ("W", sympy.LambertW)):
            read = read.replace(sympy.Function(name), meaning)
        names = {s: re.sub("[{}]", "", s.name) for s in read.free_symbols}
        known = {"e": sympy.E, "pi": sympy.pi}
        return read.subs({s: known.get(name, sympy.Symbol(name)) for s, name in names.items()})

    return list(map(side, _SIGNS.split(_LAYOUT.sub(" ", claim["latex"]))))


def whole(path: Path) -> Iterator[Row]:
    """A first run, a second, and the changed constants that are found."""
    with TemporaryDirectory() as folder, patch.dict(os.environ, XDG_CACHE_HOME=folder):
        times = []
        for _ in range(2):
            forget()
            start, result = time.perf_counter(), check(path)
            times.append(time.perf_counter() - start)
    measured = f"{result.tally}; {times[0]:.1f} s, then {times[1]:.1f} s with the cache"
    yield Row(f"Checking {path.name}", measured)
    if changes := changed_constants(path):
        missed = [text for text, is_found in changes if not is_found]
        measured = f"{len(changes) - len(missed)} of {len(changes)} are found"
        yield Row(f"False constants in {path.name}", "; missed ".join([measured, *missed]))


def changed_constants(path: Path, count: int = 100, seed: int = 0) -> list[tuple[str, bool]]:
    """Changes to one number that make a step false, and whether each step is then a finding."""
    steps = read_steps(passages(Paper(path).tokens))
    changes = [
        (step, plan, part.leaf, holed, factor)
        for step, plan in Screening(steps).plans.items()
        if not plan.reason and plan.witness is None
        for part, holed in holes(step.typed.indicator, variable("_"))
        if part.op == "number" and part.leaf
        for factor in (0.5, 0.9, 0.98, 1.02, 1.1, 2)
    ]
    false = {}
    for step, plan, old, holed, factor in random.Random(seed).sample(changes, len(changes)):
        new = decimal(Fraction(f"{float(old) * factor:.8g}"))
        typed = Comparison.of(holed.substitute({"_": new}))
        goal = step.context.written_out(typed)
        with patch.object(sampling, "_POINTS", 30_000):
            sample = sampling.Sample(step.context.statement(goal, list(plan.facts)))
        if sample.miss:
            false[replace(step, typed=typed, goal=goal)] = (
                f"{decimal(old)} -> {new} on line {step.line}"
            )
        if len(false) == count:
            break
    reports = judge([*steps, *false], Searches(1, None))[len(steps) :]
    return [(text, r.witness is not None) for text, r in zip(false.values(), reports, strict=True)]


if __name__ == "__main__":
    for row in measure(Path(sys.argv[1]) if sys.argv[1:] else None):
        print(row.work, row.measured, row.alternative, sep=" | ", flush=True)
