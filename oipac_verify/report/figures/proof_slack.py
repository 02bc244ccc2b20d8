"""How much room a proved step has. These figures inform the reader, and decide nothing."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from pathlib import PurePath
from random import Random

from flint import arb

from oipac_verify.bounds.enclosures import ball
from oipac_verify.kernel.balls import Program
from oipac_verify.kernel.terms import RELATIONS, Statement
from oipac_verify.report.wording import about
from oipac_verify.specification.claims.ledgers import LEDGERS, enclose, shipped
from oipac_verify.specification.claims.links import Theory

__all__ = ["slack"]

_TRIES = 200
_LARGEST_SAMPLED = 2000
_VALUES = [*map(Fraction, ("0", "1", "1", "-1", "2", "3", "10", "1e3", "1e6"))]
_VALUES += [Fraction(1, 2), Fraction(1, 8), Fraction(1, 1024)]


def slack(theory: Theory, name: str) -> str:
    """A step's constants against their best values, or else the least gap seen in it."""
    statement = theory.statement(name)
    if recorded := "; ".join(_recorded(theory, name)):
        return recorded
    if all(goal.relation in ("==", "!=") for goal in statement.goals):
        return "none to measure: not an inequality"
    if theory.claims[name].uses and statement.variables:
        return "that of the steps it uses"
    if any(goal.gap.rational == 0 for goal in statement.goals):
        return "0"
    gaps = list(_gaps(statement))
    if not gaps:
        return "not measured"
    share, gap, point = min(gaps, key=lambda found: found[:2])
    room = f"{gap:.4g}, or {100 * share:.3g}% of the larger side" if gap else "0"
    if not point:
        return room
    where = ", ".join(f"{variable} = {value}" for variable, value in point.items())
    return f"{'at most ' * bool(gap)}{room}, at {where}"


def _recorded(theory: Theory, name: str) -> Iterator[str]:
    """The best values that a shipped ledger records, if this is that ledger's very statement."""
    stem = PurePath(theory.file.name).stem
    if stem not in LEDGERS or name not in shipped(stem).claims:
        return
    ledger = shipped(stem)
    if (ledger.statement(name), ledger.constants) != (theory.statement(name), theory.constants):
        return
    claim = ledger.claims[name]
    for word, formulas in (("down", claim.least), ("up", claim.most)):
        for constant, formula in formulas.items():
            stated, best = (enclose(ledger.term(str(text)))[1] for text in (constant, formula))
            change = "is at its limit" if stated == best else f"can go {word} to {about(best, 9)}"
            yield f"{constant} = {about(stated, 9)} {change}"


def _gaps(statement: Statement) -> Iterator[tuple[float, float, Mapping[str, Fraction]]]:
    """The relative and the absolute gap of each inequality, at points that meet the assumptions."""
    goals = [goal for goal in statement.goals if goal.relation not in ("==", "!=")]
    terms = [side for item in (*statement.assumptions, *goals) for side in item.sides]
    if sum(term.size for term in terms) > _LARGEST_SAMPLED:
        return
    count, random = 2 * len(statement.assumptions), Random(0)
    given, shown = Program(terms[:count]), Program(terms[count:])
    choices = {
        name: [x for x in _VALUES if x.denominator == 1 or name not in statement.integers]
        for name in statement.names
    }
    tries = (tuple(map(random.choice, choices.values())) for _ in range(_TRIES))
    for values in dict.fromkeys(tries):
        point = dict(zip(choices, values, strict=True))
        balls = {name: ball(value) for name, value in point.items()}
        known = _pairs(given(balls))
        if all(RELATIONS[a.relation](*next(known)) for a in statement.assumptions):
            for left, right in _pairs(shown(balls)):
                gap, larger = abs(left - right), abs(left).max(abs(right))
                # A gap that the balls cannot resolve is not reported as 0.
                if gap.is_zero() or (gap > 1000 * gap.rad() and 1e-300 < gap < 1e300):
                    yield 0.0 if gap.is_zero() else float(gap / larger), float(gap), point


def _pairs(sides: list[arb]) -> Iterator[tuple[arb, arb]]:
    return zip(sides[::2], sides[1::2], strict=True)
