"""Signs that the coefficients show at a glance, once each variable is measured from a bound."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.evidence import Positive
from oipac_verify.kernel.rules import infer
from oipac_verify.kernel.sequent import FaultyEvidenceError, Sequent
from oipac_verify.kernel.terms import Comparison, Term
from oipac_verify.runtime.deadline import Deadline

__all__ = ["at_a_glance"]

_MAX_SIZE = 300


def _choices(sequent: Sequent) -> Iterator[tuple[Comparison, ...]]:
    """The tightest lower bound on each variable; then, if that differs, the tightest upper one."""
    found: dict[int, dict[Term, Comparison]] = {1: {}, -1: {}}
    bounds = []
    for item in sequent.hypotheses:
        if item.sign in (">", ">=") and item.variables <= sequent.goal.variables:
            large, small = item.sides[:: -1 if item.relation[0] == "<" else 1]
            for side, x, bound in ((1, large, small), (-1, small, large)):
                if x.op == "variable" and bound.rational is not None:
                    bounds.append((side * bound.rational, item.sign == ">", side, x, item))
    for *_, side, x, item in sorted(bounds, key=lambda bound: bound[:2]):
        found[side][x] = item
    yield tuple((found[-1] | found[1]).values())
    if found[1].keys() & found[-1].keys():
        yield tuple((found[1] | found[-1]).values())


def at_a_glance(sequent: Sequent, deadline: Deadline) -> Positive | None:
    """A whole proof with no summands, if there is one. This is quicker than asking z3."""
    for facts in _choices(sequent) if sequent.goal.gap.size <= _MAX_SIZE else ():
        step = Positive(facts, premises=(None,) * len(facts))
        with suppress(FaultyEvidenceError, UndecidedError):
            infer(sequent, step, deadline)
            return step
    return None
