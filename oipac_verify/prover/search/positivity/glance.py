"""Signs that the coefficients show at a glance, once each variable is measured from a bound."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.evidence import Positive, Summand
from oipac_verify.kernel.rules import infer, is_immediate
from oipac_verify.kernel.sequent import FaultyEvidenceError, Sequent
from oipac_verify.kernel.terms import ZERO, Comparison, Term, subterms
from oipac_verify.prover.search.shapes import is_root, numeric_bounds, shape_of, summands_of, total
from oipac_verify.runtime.deadline import Deadline

__all__ = ["at_a_glance"]

_MAX_SIZE = 1_000
_MAX_LINK = 5


def _choices(sequent: Sequent) -> Iterator[tuple[Comparison, ...]]:
    """The tightest lower bounds; the upper ones; and comparisons of one variable with others."""
    own = [item for item in sequent.hypotheses if item.variables <= sequent.goal.variables]
    found: dict[int, dict[Term, Comparison]] = {1: {}, -1: {}}
    for bound in sorted(numeric_bounds(own), key=lambda b: (b.side * b.value, b.claim.sign == ">")):
        found[bound.side][bound.variable] = bound.claim
    above = {}
    for item in (item for item in own if item.sign in (">", ">=")):
        large, small = item.sides[:: -1 if item.relation[0] == "<" else 1]
        if large.op == "variable" and small.variables and small.size <= _MAX_LINK:
            above[large] = item
    yield tuple((found[-1] | found[1]).values())
    if found[1].keys() & found[-1].keys():
        yield tuple((found[1] | found[-1]).values())
    if above:
        yield tuple((found[-1] | found[1] | above).values())


def _radicands(
    sequent: Sequent, deadline: Deadline
) -> Iterator[tuple[Comparison, Positive | None]]:
    """The factors under the goal's roots that are positive at a glance, with the proofs."""
    gap = sequent.goal.gap
    if any(map(is_root, subterms([gap]))):
        shape = shape_of(gap, None)
        for atom in shape.atoms:
            if atom.op == "root" and atom.args[0].constant is None:
                premise = sequent.showing(Comparison(shape.term(atom.args[0]), ">", ZERO))
                if is_immediate(premise):
                    yield premise.goal, None
                elif step := at_a_glance(premise, deadline):
                    yield premise.goal, step


def _above_a_constant(sequent: Sequent, deadline: Deadline) -> Positive | None:
    """A positive number plus fractions that are not negative, though their tops may vanish."""
    parts = summands_of(sequent.goal.gap)
    rest = [part for part in parts if (part.rational or 0) <= 0]
    if sequent.goal.sign not in (">", "!=") or not 0 < len(rest) < len(parts):
        return None
    claim = Comparison(total(rest), ">=", ZERO)
    if any(part.op == "/" for part in subterms(rest)):
        proof = at_a_glance(sequent.showing(claim), deadline)
        return proof and Positive(summands=(Summand((claim,)),), premises=(proof,))
    return None


def at_a_glance(sequent: Sequent, deadline: Deadline) -> Positive | None:
    """A whole proof with no summands, if there is one. This is quicker than asking z3."""
    gap = sequent.goal.gap
    if gap.size > _MAX_SIZE or sequent.goal.connective:
        return None
    with suppress(UndecidedError):
        radicands = dict(_radicands(sequent, deadline))
        for bounds in _choices(sequent):
            with suppress(FaultyEvidenceError):
                step = Positive(tuple(dict.fromkeys((*bounds, *radicands))))
                premises = infer(sequent, step, deadline).premises
                if all(is_immediate(p) or p.goal in radicands for p in premises):
                    return replace(step, premises=tuple(radicands.get(p.goal) for p in premises))
        return _above_a_constant(sequent, deadline)
    return None
