"""Inequalities between means. Each is a sum of tangent lines, so the kernel need not know it."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from math import ceil, lcm

from flint import fmpq
from msgspec.structs import replace

from oipac_verify.kernel.evidence import Algebra, Idea, Instance, Positive, Summand
from oipac_verify.kernel.terms import ZERO, Comparison, Term, apply, number, subterms, variable
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.positivity.homogeneous import is_scale_free
from oipac_verify.prover.search.positivity.linear import Vector, combination
from oipac_verify.prover.search.positivity.problems import Effort, coefficients, problem_of
from oipac_verify.prover.search.positivity.symmetry import Permutation, symmetries
from oipac_verify.prover.search.roots import simplified
from oipac_verify.prover.search.shapes import is_root, product, shape_of, summands_of, total

__all__ = ["am_gm", "power_means"]

_Y, _M = variable("y"), variable("m")
_MAX_PAIRS = 1_500


def am_gm(goal: Goal, effort: Effort) -> Iterator[Plan]:
    """Outweigh each negative monomial by a weighted mean of positive ones.

    The weights are those of a sum of inequalities y >= 1 + log(y) in which the logs cancel.
    """
    problem = problem_of(goal)
    terms = coefficients(problem.target)
    pairs = [(p, n) for n in terms if terms[n] < 0 for p in terms if terms[p] > 0]
    if not effort.level or not problem.is_polynomial or not 0 < len(pairs) <= _MAX_PAIRS:
        return
    if not all(map(problem.seems_positive, problem.atoms)):
        return
    steps = [[a - b for a, b in zip(p, n, strict=True)] for p, n in pairs]
    columns: list[Vector] = [
        {p: fmpq(1), n: fmpq(-1)} | {(n, i): fmpq(k) for i, k in enumerate(step) if k}
        for (p, n), step in zip(pairs, steps, strict=True)
    ]
    columns += [{powers: fmpq(1)} for powers in terms]
    spare = range(len(pairs), len(columns)) if goal.claim.sign == ">" else None
    if weights := combination(columns, terms, [len(column) - 1 for column in columns], spare):
        summands, lemmas = [], {}
        show = Comparison(_Y, ">=", apply("log", _Y) + 1)
        for index in (index for index in weights if index < len(pairs)):
            ratio, low = (
                product(zip(problem.atoms, k, strict=True)) for k in (steps[index], pairs[index][1])
            )
            claim = show.substitute({"y": ratio})
            lemma = Instance((Comparison(_Y, ">", ZERO),), show, {"y": ratio})
            lemmas[claim] = Plan(lemma, (Plan(Algebra(facts=True)), None))
            facts = (Comparison(low, ">", ZERO), claim)
            summands.append(Summand(facts, gram=((number(weights[index]),),)))
        step = problem.step(summands, (Comparison(atom, ">", ZERO) for atom in problem.atoms))
        yield Plan(replace(step, idea="am-gm"), keyed=lemmas)


def _weights(goal: Goal, term: Term, exponent: Fraction) -> Iterator[Term]:
    """Weights w under which the mean of (term/w)^(1/exponent) is short, times linear forms."""
    order = exponent.denominator
    factors = shape_of(term**order, goal.cloud).factored[1]
    above = [factor for factor in factors if factor.count > 0 and factor.term.variables]
    if exponent < 0:
        base = product((f.term, ceil(f.count / (order + 1))) for f in above)
    else:
        base = product((f.term, f.count // order) for f in above if f.term.op == "variable")
    names = [variable(name) for name in sorted(goal.claim.variables)]
    yield base
    for x in names:
        others = total([y for y in names if y is not x])
        yield from (product([(base, 1), (extra, 1)]) for extra in (x, others, others + x * 2))


def _jensen(
    goal: Goal, term: Term, sign: int, copies: list[Permutation], rest: Term
) -> Iterator[Plan]:
    """Bound the sum of a term's copies from below (`sign` 1) or from above."""
    cloud = goal.cloud
    atoms = shape_of(term, cloud).atoms
    order = lcm(*(atom.unit.denominator for atom in atoms if atom.op == "root"))
    exponent = Fraction(-sign, order)
    if exponent == 1 or (order == 1 and shape_of(term, cloud).value.bottom.is_one()):
        return
    for weight in _weights(goal, term, exponent):
        if not problem_of(goal).seems_positive(weight):
            continue
        ratio = product([(term / weight, int(1 / exponent))])
        mass, moment = (
            total([part.substitute(change) for change in copies])
            for part in (weight, simplified(weight * ratio, cloud))
        )
        bound = mass * (moment / mass) ** exponent
        weaker = goal.signed(rest + bound if sign > 0 else rest - bound)
        if not cloud.supports(weaker):
            continue
        tangent = _M**exponent * ((_Y / _M - 1) * exponent + 1)
        show = Comparison(_Y**exponent, ">=" if sign > 0 else "<=", tangent)
        assume = (Comparison(_Y, ">" if sign > 0 else ">=", ZERO), Comparison(_M, ">", ZERO))
        summands, lemmas = [Summand((weaker,))], {}
        for change in copies:
            values = {"y": simplified(ratio, cloud).substitute(change), "m": moment / mass}
            claim = show.substitute(values)
            lemmas[claim] = Plan(Instance(assume, show, values))
            summands.append(Summand((Comparison(weight.substitute(change), ">", ZERO), claim)))
        roots = total([claim.left for claim in lemmas])
        signs = tuple({*shape_of(goal.gap, cloud).guessed, *shape_of(roots, cloud).guessed})
        idea: Idea = "cauchy-schwarz" if exponent in (-1, Fraction(1, 2)) else "holder"
        yield Plan(
            Positive(tuple(sorted(signs, key=str)), tuple(summands), idea=idea), keyed=lemmas
        )


def power_means(goal: Goal, effort: Effort) -> Iterator[Plan]:
    """Cauchy-Schwarz and Hölder: merge the copies of one fraction or root into a single one."""
    if not effort.level or not is_scale_free(problem_of(goal)):
        return
    cloud, parts = goal.cloud, summands_of(goal.gap)
    seen: set[int] = set()
    for index, part in enumerate(parts):
        if index in seen or not (sign := cloud.sign(part)):
            continue
        copies = {
            other: change
            for change in reversed(symmetries(goal))
            for other, candidate in enumerate(parts)
            if cloud.vanishes(part.substitute(change) - candidate)
        }
        seen |= copies.keys()
        others = [other for i, other in enumerate(parts) if i not in copies]
        # With more roots left than one power can clear, bounds on all of them do better.
        if len(copies) > 1 and sum(any(map(is_root, subterms([other]))) for other in others) < 2:
            rest = total(others)
            term = part if sign > 0 else -part
            yield from islice(_jensen(goal, term, sign, list(copies.values()), rest), effort.level)
