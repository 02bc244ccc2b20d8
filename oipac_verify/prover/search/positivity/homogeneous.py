"""Changes of variable that make a claim homogeneous, or remove the roots of its variables."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from oipac_verify.kernel.evidence import Instance, Positive, Replace, Summand
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Relation, Term, subterms, variable
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.positivity.problems import (
    Effort,
    Fact,
    Problem,
    coefficients,
    problem_of,
)
from oipac_verify.prover.search.shapes import product, total

__all__ = ["homogenization", "is_scale_free", "whole_powers"]

_U, _R = variable("u"), variable("r")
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


class _Unit(NamedTuple):
    """`top` over `bottom`: a term of this `degree` that is 1 where some fact is tight."""

    top: Term
    bottom: Term
    degree: Fraction

    @property
    def ratio(self) -> Term:
        return product([(self.top, 1), (self.bottom, -1)])

    def root(self, term: Term) -> Term:
        return term if self.degree == 1 else term ** (1 / self.degree)

    def named(self, t: Term, equation: Comparison) -> Plan:
        """Show that t is the ratio's root, by the equation that was made homogeneous with t."""
        power, show = Comparison(_U**self.degree, "==", _R), Comparison(_U, "==", self.root(_R))
        lemma = Instance((Comparison(_U, ">", ZERO), power), show, {"u": t, "r": self.ratio})
        cleared = Plan(Positive((equation,), multipliers=(self.bottom,)))
        return Plan(lemma, keyed={power.substitute(lemma.values): cleared})


def _unit(problem: Problem, fact: Fact) -> _Unit | None:
    """The unit that a fact gives, if it compares two homogeneous parts."""
    parts = _components(problem, fact.polynomial) or {}
    if len(parts) != 2 or len(fact.claim.variables) < 2:
        return None
    (low, below), (high, above) = parts.items()
    scale = problem.goal.cloud.sign(problem.term(above), strict=True) / abs(above.coeffs()[0])
    if not scale or (high - low).denominator > 1:
        return None
    return _Unit(problem.term(above * scale), problem.term(-below * scale), high - low)


def _restated(problem: Problem, fact: Fact, t: Term) -> Comparison:
    """A homogeneous comparison that is the fact where t is 1."""
    parts = _components(problem, fact.polynomial)
    if not parts or (len(parts) > 1 and any(degree.denominator > 1 for degree in parts)):
        return fact.claim.substitute({name: variable(name) / t for name in fact.claim.variables})
    terms = [product([(problem.term(p), 1), (t, int(max(parts) - d))]) for d, p in parts.items()]
    # An equation such as a*b*c == 1 keeps its variables from zero.
    is_strict = len(fact.polynomial) == 1 and any(
        [sum(m) for m in other.polynomial.monoms()[1:]] == [0]
        and fact.claim.variables <= other.claim.variables
        for other in problem.equations
    )
    return Comparison(total(terms), ">" if is_strict else fact.claim.sign, ZERO)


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
    known = {_restated(problem, fact, t): fact for fact in (*problem.facts, *problem.equations)}
    show = goal.claim.substitute(images)
    lemma = Instance((*known, Comparison(t, ">", ZERO)), show, {t.name: ONE}, idea="homogenization")
    for claim, fact in known.items():
        if (unit := _unit(problem, fact)) is None:
            continue
        at = {t.name: unit.root(unit.ratio)}
        others = (other.substitute(at) for other in known if other != claim)
        free = Instance((*others, Comparison(unit.ratio, ">", ZERO)), show.substitute(at))
        link = Comparison(goal.gap, ">=", free.show.gap)
        if claim.sign == "==":
            solved = Plan(Replace(t, at[t.name]), (unit.named(t, claim), Plan(free)))
            yield _renamed(lemma, images, solved)
        elif (
            effort.level
            and not problem.equations
            and all(map(goal.cloud.supports, (free.show, link)))
        ):
            # The claim may be worst where a bound is tight, and then it follows from that case.
            both = Positive(summands=(Summand((link,)), Summand((free.show,))), idea=lemma.idea)
            side: Relation = ">=" if goal.cloud.sign(at[t.name] - 1) > 0 else "<="
            assume = [other.claim for other in problem.facts if other is not fact]
            assume += [Comparison(t, ">", ZERO), Comparison(t, side, ONE)]
            scaling = Instance(tuple(assume), Comparison(goal.gap, ">=", show.gap), at)
            yield Plan(both, keyed={free.show: Plan(free), link: Plan(scaling)})
    if not problem.equations:
        yield _renamed(lemma, images, None)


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
