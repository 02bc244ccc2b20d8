"""Tactics that give a sum or an integral another body, with which its value is known."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, combinations
from math import factorial
from typing import Literal

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.evidence import Fact, Telescope
from oipac_verify.kernel.functions import comparisons_at
from oipac_verify.kernel.laws import LAWS
from oipac_verify.kernel.sequent import FaultyEvidenceError, is_infinite
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Term, apply, bind, number, subterms
from oipac_verify.prover.search.famous import BINOMIAL, EXPONENTIAL, likenesses, matches, sides_of
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.limits import Range
from oipac_verify.prover.search.pieces import added_by, binders_of
from oipac_verify.prover.search.primitives import plain_antiderivative, plain_antidifference
from oipac_verify.prover.search.roots import simplified
from oipac_verify.prover.search.series import aim_of, held, limits_of
from oipac_verify.prover.search.shapes import factors_of, holding, product, summands_of, total
from oipac_verify.prover.search.specials import bounding, reduction

__all__ = ["cited_bodies", "inner_sums", "moments"]

_MAX_DEGREE = 4


def _exchange(
    whole: Range, *bodies: Term, weight: Term = ONE, primitive: Term = ZERO
) -> Iterator[Plan]:
    """Pass to a multiple of other bodies, which differs by one sign or by a primitive's change."""
    goal, binder = whole.goal, whole.binder
    excess = whole.body - weight * total(bodies)
    is_exact = primitive is not ZERO or whole.cloud.vanishes(excess)
    sign = 0 if is_exact else whole.cloud.sign(excess)
    relation: Literal["==", ">=", "<="] = "==" if is_exact else ">=" if sign > 0 else "<="
    others = [bind(binder.op, body, whole.name, *binder.args[:2]) for body in bodies]
    terms = ((ONE, binder), *((-weight, other) for other in others))
    with suppress(FaultyEvidenceError, UndecidedError):
        if not (is_exact or sign) or (limits := limits_of(whole, primitive)) is None:
            return
        step = Telescope(terms, relation, whole.name, primitive, limits)
        value = total(others) if weight is ONE else weight * total(others)
        value = value if primitive is ZERO else value + added_by(goal, step).right
        weaker = goal.claim.replace({binder: value})
        if is_exact:
            yield reduction(step, weaker, goal.hypotheses)
        elif goal.claim.sign != "==" and not any(
            map(goal.cloud.violations, (weaker, Comparison(goal.gap, ">=", weaker.gap)))
        ):
            yield bounding(goal, step, Comparison(binder, relation, value))


def _ranges(goal: Goal) -> list[Range]:
    return [Range(goal, binder) for binder in binders_of(goal.claim) if binder.op != "prod"]


def inner_sums(goal: Goal) -> Iterator[Plan]:
    """Evaluate a sum inside another, if its terms are all equal or are geometric."""
    for whole in _ranges(goal):
        for inner in (p for p in subterms([whole.body]) if p.op == "sum" and whole.moves(p)):
            j, (low, high) = goal.sequent.fresh(inner.binding.index, whole.body), inner.args[:2]
            term = inner.body(j)
            is_level = j.name not in term.variables
            primitive = term * j if is_level else plain_antidifference(term, j.name, whole.cloud)
            if primitive and not (is_infinite(low) or is_infinite(high)):
                first, last = (primitive.substitute({j.name: end}) for end in (low, high + 1))
                value = simplified(last - first, None) if is_level else last - first
                yield from _exchange(whole, whole.body.replace({inner: value}))
                return


def _falling(i: Term, count: int) -> Term:
    return product((i - k if k else i, 1) for k in range(count))


def _coefficients(polynomial: Term, i: Term) -> list[Term]:
    """Those of 1, i, i(i - 1) and so on, by Newton's differences; none if the degree is high."""
    found: list[Term] = []
    for k in range(_MAX_DEGREE + 1):
        found.append(polynomial.substitute({i.name: ZERO}) / factorial(k))
        polynomial = simplified(polynomial.substitute({i.name: i + 1}) - polynomial, None)
        if polynomial is ZERO:
            return found
    return []


def _moment(whole: Range, step: Fact, weight: Term) -> Iterator[Plan]:
    """Lower the degree of the weight by summing by parts, until it is a constant.

    With T the cited term and f(k) the falling power of degree k, f(k + 1)*T is `mean(k)` times
    f(k)*T, less the change of f(k + 1) times `base`. This holds for k = -1 too.
    """
    i, (a, b, n), known = whole.index, step.values, sides_of(step)[0].body(whole.index)
    is_finite = step.name == BINOMIAL

    def mean(k: int) -> Term:
        return (n - k) * a / (a + b) if is_finite else a

    residue = simplified(weight * (i + 1), None).substitute({i.name: number(-1)})
    residue = simplified(residue, None)
    if not (found := _coefficients(simplified(weight - residue / (i + 1), None), i)):
        return
    factor = ZERO if residue is ZERO else residue / mean(-1)
    found[0] += factor
    for k in range(len(found) - 1, 0, -1):
        factor -= found[k] * _falling(i, k)
        found[k - 1] += found[k] * mean(k - 1)
    base = known.replace({n - i: n + 1 - i}) if is_finite else known
    factor = simplified(factor / (a + b) if is_finite else factor, None)
    yield from _exchange(whole, known, weight=simplified(found[0], None), primitive=factor * base)


def moments(goal: Goal) -> Iterator[Plan]:
    """Take out of a binomial or Poisson sum a polynomial in the index, or 1/(index + 1)."""
    for whole in _ranges(goal):
        if any(part.op in ("binomial", "factorial") for part in factors_of(whole.body)):
            for step, weight in likenesses(whole, whole.body):
                if step.name in (BINOMIAL, EXPONENTIAL) and whole.moves(weight):
                    yield from _moment(whole, step, weight)


def _cited_value(whole: Range, body: Term) -> Term | None:
    """The sum or integral of a body over this very range, if a law gives it."""
    for step, weight in matches(whole, body):
        (known, value), needs = sides_of(step), comparisons_at(LAWS[step.name].assume, *step.values)
        if known.args[:2] == whole.binder.args[:2] and all(map(whole.goal.cloud.supports, needs)):
            return weight * value
    return None


def _total(whole: Range, body: Term) -> Term | None:
    """The sum or integral of another body over the range, if that is cited or is plain."""
    if value := _cited_value(whole, body):
        return value
    solve = plain_antidifference if whole.discrete else plain_antiderivative
    primitive = solve(body, whole.name, whole.cloud)
    if not (primitive and (limits := limits_of(whole, primitive))):
        return None
    other = bind(whole.binder.op, body, whole.name, *whole.binder.args[:2])
    return added_by(
        whole.goal, Telescope(((ONE, other),), "==", whole.name, primitive, limits)
    ).right


def _tangents(whole: Range) -> Iterator[Term]:
    """Bound a root, a magnitude or a log by its tangent at the mean that the claim allows.

    This is Jensen's inequality, with the other factors for weights.
    """
    moving = [factor for factor in factors_of(whole.body) if whole.moves(factor)]
    for factor in (f for f in moving if f.op in ("abs", "sqrt", "log") and moving[1:]):
        aim, u = aim_of(whole.goal, whole.binder), factor.args[0]
        if aim and (mass := _total(whole, holding(whole.body, factor, ONE))):
            mean = simplified(aim / mass, whole.goal.cloud)
            if factor.op == "log":
                line = mean - 1 + u / simplified(apply("exp", mean), whole.goal.cloud)
            else:
                line = (u if factor.op == "sqrt" else u**2) / (mean * 2) + mean / 2
            yield holding(whole.body, factor, line)


def cited_bodies(goal: Goal) -> Iterator[Plan]:
    """Part the body, or bound one factor of it, so that what is left is cited.

    A factor may be bounded by what it is at one end, or by the sum of what it is at both.
    """
    for whole in (whole for whole in _ranges(goal) if not _cited_value(whole, whole.body)):
        parts = summands_of(whole.body)
        if parts[1:] and all(_cited_value(whole, part) for part in parts):
            yield from _exchange(whole, *parts)
        if goal.claim.sign != "==":
            cited = [body for body in held(whole, whole.body) if _cited_value(whole, body)]
            for body in chain(_tangents(whole), cited):
                yield from _exchange(whole, body)
            for pair in combinations(cited, 2):
                yield from _exchange(whole, *pair)
