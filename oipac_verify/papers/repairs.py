"""The least change to one number or sign in a false step after which samples no longer break it."""

import math
from collections.abc import Callable, Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from oipac_verify.kernel.terms import Comparison, Term, apply, decimal, variable
from oipac_verify.papers.sampling import Sample
from oipac_verify.prover.latex.ellipses import holes

__all__ = ["Repair", "find_flip", "find_repair"]

_HOLE = "_constant"
_MAX_NUMBERS = 16
_MAX_RETYPED = 80
_MAX_SIZE = 300
_TYPO = 2.5
_FAR = 10.0
"""A number that is off by more than this factor may stand beside a wrong exponent."""
_REACH = 1000.0


class Repair(NamedTuple):
    """`template` is the goal with a hole where it has `stated`; `value` seems to be the best.

    That value is a float if it was found by bisection, and is otherwise exact.
    """

    template: Comparison
    stated: Fraction
    value: float | Fraction

    @property
    def factor(self) -> float:
        """By how many times the number must change."""
        return float(max(self.value / self.stated, self.stated / self.value))

    def at(self, value: float | Fraction) -> Comparison:
        """The goal with another number."""
        return self.template.substitute({_HOLE: decimal(Fraction(value))})

    def rounded(self, slack: int) -> Fraction:
        """The value, rounded away from the stated one to four digits, or more if they are close.

        Each unit of `slack` drops two digits, as a search may fail so near to the best value.
        """
        if isinstance(self.value, Fraction):
            return self.value
        digits = 4 if self.factor > 1.001 else min(12, 2 - math.floor(math.log10(self.factor - 1)))
        digits -= 2 * slack
        rounding = ROUND_CEILING if self.value > self.stated else ROUND_FLOOR
        near = Context(prec=digits + 3).create_decimal(Decimal(self.value))
        return Fraction(Context(prec=digits, rounding=rounding).create_decimal(near))


def find_repair(sample: Sample) -> Repair | None:
    """The repair with the least factor, or None if no one number is to blame."""
    goal = sample.statement.goals[0]
    options = _numbers(goal, _is_shape)[-_MAX_NUMBERS:] if goal.sign in (">", ">=") else []
    found = filter(None, (_bisected(option, sample, 10) for option in options))
    refined = (_refined(repair, sample) for repair in sorted(found, key=_cost)[:3])
    best = next(filter(None, refined), None)
    return best if best and best.factor <= _FAR else _retyped(sample) or best


def _retyped(sample: Sample) -> Repair | None:
    """A repair that puts a small integer, or another number of the goal, in the place of one.

    In an equation or an exponent just one value may be right, which bisection would not find.
    """
    goal = sample.statement.goals[0]
    options = _numbers(goal) if goal.gap.size < _MAX_SIZE and goal.sign != "!=" else []
    values = sorted({option.stated for option in options} | set(map(Fraction, range(1, 10))))
    repairs = [option._replace(value=value) for option in options for value in values]
    near = sorted((r for r in repairs if 1 < r.factor <= _TYPO), key=lambda r: r.factor)
    for repair in near[:_MAX_RETYPED]:
        mended = repair.at(repair.value)
        # An inequality is not mended by making its two sides the same.
        if sample.holds(mended) and (goal.sign == "==" or not sample.is_tight(mended)):
            return repair
    return None


def _refined(repair: Repair, sample: Sample) -> Repair | None:
    """The repair with a value that stands up to samples near its worst points, if any does."""
    best: Repair | None = repair
    for _ in range(3):
        if best is not None:
            sample.refine(best.at(best.value), 2)
            best = _bisected(best, sample, 30)
    return best


def find_flip(sample: Sample) -> tuple[Term, Term] | None:
    """A sum or difference in the goal and its opposite, if that one change alone mends the goal."""
    goal, found = sample.statement.goals[0], []
    for part, template in _holes(goal) if goal.gap.size < _MAX_SIZE else ():
        if part.op in ("+", "-"):
            flipped = apply("-" if part.op == "+" else "+", *part.args)
            if sample.holds(template.substitute({_HOLE: flipped}), 0.5):
                found.append((part, flipped))
    return found[0] if len(found) == 1 else None


def _holes(
    goal: Comparison, kept: Callable[[Term, int], bool] | None = None
) -> Iterator[tuple[Term, Comparison]]:
    """Each part of a side, with the goal that has a hole in its place."""
    for part, holed in holes(goal.indicator, variable(_HOLE), kept):
        if part is not goal.indicator:
            yield part, Comparison.of(holed)


def _numbers(goal: Comparison, kept: Callable[[Term, int], bool] | None = None) -> list[Repair]:
    """For each number in a goal, the repair that changes nothing."""
    return [
        Repair(template, part.leaf, part.leaf)
        for part, template in _holes(goal, kept)
        if isinstance(part.leaf, Fraction) and 0 < part.leaf < 10**100
    ]


def _cost(repair: Repair) -> float:
    """A 1 or a 2 is more often part of a formula's shape than a constant that was computed."""
    return math.log(repair.factor) * (3 if repair.stated in (1, 2) else 1)


def _is_shape(term: Term, position: int) -> bool:
    """Whether bisection must spare an argument: an exponent, its base 10, or what is rounded."""
    if term.op == "^":
        return position == 1 or term.args[0].rational == 10
    return term.op in ("sum", "prod", "floor", "ceil") and position < 2


def _bisected(option: Repair, sample: Sample, steps: int) -> Repair | None:
    bad = float(option.stated)
    ends = (bad * factor**power for factor in (1.5, _REACH) for power in (1, -1))
    good = next((end for end in ends if sample.holds(option.at(end))), None)
    if good is None:
        return None
    for _ in range(steps):
        middle = math.sqrt(good * bad)
        good, bad = (middle, bad) if sample.holds(option.at(middle)) else (good, middle)
    return option._replace(value=good) if good != option.stated else None
