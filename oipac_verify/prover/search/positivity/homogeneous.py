"""Changes of variable that make a claim homogeneous, or remove the roots of its variables."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import lcm

from flint import fmpq, fmpq_mpoly

from oipac_verify.kernel.evidence import Instance, Positive, Replace, Summand
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Term, subterms, variable
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.positivity.problems import (
    Effort,
    Fact,
    Problem,
    coefficients,
    problem_of,
)
from oipac_verify.prover.search.shapes import product

__all__ = ["homogenization", "is_scale_free", "whole_powers"]

_MAX_VARIABLES = 6
_SCALING = ("variable", "+", "-", "neg", "*", "/", "^", "sqrt", "abs", "min", "max")


def _components(problem: Problem, polynomial: fmpq_mpoly) -> dict[Fraction, fmpq_mpoly] | None:
    """The homogeneous parts by degree, unless some atom has no degree."""
    degrees: dict[int, Fraction] = {}
    shape = problem.shape
    for index in sorted(problem.beneath(problem.lifted(polynomial))):
        atom = shape.atoms[index]
        if atom.op in ("root", "abs"):
            inner = {
                sum((k * degrees.get(i, 0) for i, k in enumerate(powers[::-1])), Fraction(0))
                for powers in coefficients(atom.args[0].top)
            }
            if len(inner) > 1:
                return None
            degrees[index] = atom.unit * inner.pop()
        elif atom.op == "variable" or not shape.atom_term(index).variables:
            degrees[index] = Fraction(atom.op == "variable")
        else:
            return None
    scale = lcm(*(degree.denominator for degree in degrees.values()))
    weights = [int(degrees.get(index, 0) * scale) for index in problem.places]
    parts: dict[int, dict[tuple[int, ...], fmpq]] = {}
    for powers, value in coefficients(polynomial).items():
        parts.setdefault(sum(map(int.__mul__, weights, powers)), {})[powers] = value
    return {Fraction(d, scale): problem.ring.from_dict(parts[d]) for d in sorted(parts)}


def is_scale_free(problem: Problem) -> bool:
    """Whether the target and all that is known are homogeneous."""
    known = (fact.polynomial for fact in (*problem.facts, *problem.equations))
    return all(len(_components(problem, p) or "no") == 1 for p in (problem.target, *known))


def _renamed(lemma: Instance, images: Mapping[str, Term], then: Plan | None) -> Plan:
    """Use a lemma that has `images` for the variables, after writing the goal in that form."""
    plan = Plan(lemma, (then, None))
    for name, image in images.items():
        plan = Plan(Replace(variable(name), image.substitute(lemma.values)), (plan,))
    return plan


def _unit(problem: Problem, fact: Fact) -> tuple[Term, Term] | None:
    """A term of degree 1 that is 1 where the fact is tight, and the rational term under it."""
    parts = _components(problem, fact.polynomial) or {}
    if len(parts) != 2 or len(fact.claim.variables) < 2:
        return None
    (low, below), (high, above) = parts.items()
    scale = abs(above.leading_coefficient())
    sign = problem.goal.cloud.sign(problem.term(above), strict=True)
    if not sign:
        return None
    top, bottom = problem.term(above * sign / scale), problem.term(-below * sign / scale)
    ratio = product([(top, 1), (bottom, -1)])
    return (ratio if high - low == 1 else ratio ** (1 / (high - low))), ratio


def homogenization(goal: Goal, effort: Effort) -> Iterator[Plan]:
    """Divide each variable by a unit: a term that a hypothesis makes 1, or else a new variable."""
    problem = problem_of(goal)
    names = sorted(frozenset().union(*(atom.variables for atom in problem.atoms)))
    if is_scale_free(problem) or len(names) > _MAX_VARIABLES or len(problem.equations) > 1:
        return
    if any(part.op not in _SCALING and part.variables for part in subterms(problem.atoms)):
        return
    t = variable(next(goal.fresh()))
    images = {name: variable(name) / t for name in names}

    # An equation such as a*b*c == 1 keeps its variables from zero.
    tied = (f for f in problem.equations if [sum(m) for m in f.polynomial.monoms()[1:]] == [0])
    nonzero = frozenset().union(*(fact.claim.variables for fact in tied))

    def restated(fact: Fact) -> Comparison:
        parts = _components(problem, fact.polynomial) or {}
        if len(parts) == 1:
            is_strict = len(fact.polynomial) == 1 and fact.claim.variables <= nonzero
            return Comparison(
                problem.term(fact.polynomial), ">" if is_strict else fact.claim.sign, ZERO
            )
        if not parts or any(degree.denominator > 1 for degree in parts):
            return fact.claim.substitute(images)
        terms = [
            product([(problem.term(p), 1), (t, int(max(parts) - d))]) for d, p in parts.items()
        ]
        return Comparison(sum(terms[1:], terms[0]), fact.claim.sign, ZERO)

    known = {restated(fact): fact for fact in (*problem.facts, *problem.equations)}
    show = goal.claim.substitute(images)
    lemma = Instance((*known, Comparison(t, ">", ZERO)), show, {t.name: ONE}, idea="homogenization")
    for claim, fact in known.items():
        if (unit := _unit(problem, fact)) and (not problem.equations or claim.sign == "=="):
            others = (other.substitute({t.name: unit[0]}) for other in known if other != claim)
            free = Instance(
                (*others, Comparison(unit[1], ">", ZERO)), show.substitute({t.name: unit[0]})
            )
            if claim.sign == "==":
                yield _renamed(lemma, images, Plan(Replace(t, unit[0]), (Plan(free),)))
            elif effort.level and goal.claim.sign == ">=":
                # A bound may be worst where it is tight. Then the tight case implies the claim.
                tight = goal.claim.substitute({name: variable(name) / unit[0] for name in names})
                link = Comparison(goal.gap, ">=", tight.gap)
                if all(
                    item not in goal.hypotheses and goal.cloud.supports(item)
                    for item in (tight, link)
                ):
                    yield _by_way_of(link, free)
    if not problem.equations:
        yield _renamed(lemma, images, None)


def _by_way_of(link: Comparison, lemma: Instance) -> Plan:
    both = Positive(summands=(Summand((link,)), Summand((lemma.show,))), idea="homogenization")
    return Plan(both, keyed={lemma.show: Plan(lemma)})


def whole_powers(goal: Goal, effort: Effort) -> Iterator[Plan]:
    """Name the roots of variables, so that each variable is a whole power of its root."""
    problem = problem_of(goal)
    orders: dict[str, int] = {}
    shape, others = problem.shape, []
    for index in problem.beneath(problem.lifted(problem.target)):
        if (atom := shape.atoms[index]).op == "root":
            base = shape.atom_term(index).args[0]
            if base.op == "variable" and atom.unit.numerator == 1:
                orders[base.name] = lcm(orders.get(base.name, 1), atom.unit.denominator)
            elif base.variables:
                others.append(
                    any(shape.atoms[i].op == "root" for i in shape.degrees(atom.args[0].top))
                )
    # Beside other roots that are not nested, rational bounds on all of them are tried first.
    if not orders or (others and not any(others) and effort.level < 2):
        return
    if is_scale_free(problem):
        # One power for all variables keeps the claim homogeneous.
        names = [atom.name for atom in problem.atoms if atom.op == "variable"]
        orders = dict.fromkeys(names, lcm(*orders.values()))
    if any(goal.cloud.sign(variable(name)) <= 0 for name in orders):
        return
    images = {name: variable(name) ** order for name, order in orders.items()}
    values = {name: variable(name) ** Fraction(1, order) for name, order in orders.items()}
    signs = [
        Comparison(x, ">" if problem.seems_positive(x) else ">=", ZERO)
        for x in map(variable, orders)
    ]
    known = [
        fact.claim.substitute(images)
        for fact in (*problem.facts, *problem.equations)
        if len(fact.polynomial) > 1 or not fact.claim.variables <= orders.keys()
    ]
    lemma = Instance((*signs, *known), goal.claim.substitute(images), values, idea="substitution")
    yield _renamed(lemma, images, None)
