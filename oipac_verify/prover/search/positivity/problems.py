"""A goal as polynomials: one to be shown non-negative, and those that are known to be."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import combinations, islice, product
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq, fmpq_mat, fmpq_mpoly, fmpq_mpoly_ctx

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.evidence import Have, Positive, Summand
from oipac_verify.kernel.quotients import GENERATORS, RING, Quotient
from oipac_verify.kernel.terms import ZERO, Comparison, Term, subterms
from oipac_verify.prover.search.clouds import Cloud, meets
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.shapes import Shape, is_algebraic, is_root
from oipac_verify.runtime.deadline import Deadline

__all__ = [
    "Cone",
    "Effort",
    "Fact",
    "Method",
    "Powers",
    "Problem",
    "coefficients",
    "having",
    "is_homogeneous",
    "problem_of",
    "rational",
]

Powers: TypeAlias = tuple[int, ...]

_MAX_MONOMIALS = 12_000
_LONG = 40
_MAX_CONES = 400
_MAX_CORNERS = 64


class Effort(NamedTuple):
    """How hard a method may try. Level 0 takes milliseconds, and loads no numerical library."""

    level: int
    deadline: Deadline


Method: TypeAlias = Callable[[Goal, Effort], Iterable[Plan]]


class Fact(NamedTuple):
    """A comparison whose gap has the normal form `polynomial`.

    The gaps of `factors`, a hypothesis and the signs of its denominators, multiply to the same.
    """

    polynomial: fmpq_mpoly
    claim: Comparison
    factors: tuple[Comparison, ...] = ()


class Cone(NamedTuple):
    """As many linear facts as there are variables, and each variable in terms of those facts."""

    facts: tuple[Fact, ...]
    variables: tuple[fmpq_mpoly, ...]


def rational(value: Fraction | int) -> fmpq:
    """The same number, as FLINT's type."""
    return fmpq(value.numerator, value.denominator)


def coefficients(polynomial: fmpq_mpoly) -> dict[Powers, fmpq]:
    """The coefficient of each monomial."""
    return {tuple(map(int, powers)): value for powers, value in polynomial.terms()}


def is_homogeneous(polynomial: fmpq_mpoly) -> bool:
    """Whether all monomials have one degree."""
    return len({sum(powers) for powers in polynomial.monoms()}) <= 1


def having(claims: Iterable[Comparison], plan: Plan) -> Plan:
    """Prove the claims first, so that each branch of the plan has them as hypotheses."""
    for claim in dict.fromkeys(claims):
        plan = Plan(Have(claim), (plan,))
    return plan


class Problem:
    """The goal's gap times `multipliers` is `target`, a polynomial in `atoms`.

    `facts` and `equations` are the hypotheses `given`, with their denominators cleared. The
    signs of denominators and radicands are guessed from samples, and left to premises.
    """

    def __init__(self, goal: Goal, given: Sequence[Comparison]) -> None:
        self.goal = goal
        gaps = [item.gap for item in given]
        shape = self.shape = Shape(goal.gap, goal.cloud, gaps, _MAX_MONOMIALS)
        top, self.multipliers = self._cleared(shape.value)
        tops = [(self._cleared(shape.form(item.gap)), item) for item in given]
        used = self.beneath(top).union(*(self.beneath(cleared[0]) for cleared, _ in tops))
        #: The place of each atom in `shape`. Roots come first, so that they rank highest.
        self.places = sorted(used, reverse=True)
        self.atoms = [shape.atom_term(index) for index in self.places]
        names = tuple(str(GENERATORS[index]) for index in self.places)
        self.ring = fmpq_mpoly_ctx.get(names or ("none",), "degrevlex")
        self.target = top.project_to_context(self.ring)
        known = [
            Fact(
                polynomial.project_to_context(self.ring),
                Comparison(shape.expanded(polynomial), item.sign, ZERO) if divisors else item,
                (item, *(Comparison(divisor, ">", ZERO) for divisor in divisors)),
            )
            for (polynomial, divisors), item in tops
            if not polynomial.is_constant()
        ]
        self.facts = [fact for fact in known if fact.claim.sign != "=="]
        self.equations = [fact for fact in known if fact.claim.sign == "=="]

    def _cleared(self, value: Quotient) -> tuple[fmpq_mpoly, tuple[Term, ...]]:
        """A polynomial that is `value` times some terms which seem positive, and those terms."""
        if value.bottom.is_one():
            return value.top, ()
        constant, factors = self.shape.factorise(Quotient(value.bottom))
        divisors = [
            divisor
            for factor in factors
            for divisor in (
                [factor.term] * factor.count if factor.count % 2 else [factor.term**factor.count]
            )
        ]
        return value.top / rational(constant), tuple(divisors)

    def beneath(self, form: fmpq_mpoly) -> set[int]:
        """The places of the atoms in a normal form, and of those under its roots."""
        used = set(self.shape.degrees(form))
        inner = (self.shape.atoms[index] for index in used)
        return used.union(*(self.beneath(a.args[0].top) for a in inner if a.op in ("root", "abs")))

    @cached_property
    def _corners(self) -> Cloud:
        """The admissible points whose coordinates are 0 or 1, which samples tend to miss."""
        names = self.goal.names
        rows = islice(product((arb(0), arb(1)), repeat=len(names)), _MAX_CORNERS)
        cloud = Cloud([dict(zip(names, row, strict=True)) for row in rows])
        met = [[meets(h, sign) for sign in cloud.signs(h.gap)] for h in self.goal.hypotheses]
        return Cloud(
            [point for point, *flags in zip(cloud.points, *met, strict=True) if all(flags)]
        )

    def seems_positive(self, term: Term) -> bool:
        """Whether a term seems strictly positive, on the boundary too."""
        return self.goal.cloud.sign(term, strict=True) > 0 and 0 not in self._corners.signs(term)

    @staticmethod
    def lifted(polynomial: fmpq_mpoly) -> fmpq_mpoly:
        """A polynomial in the ring of normal forms."""
        return polynomial.project_to_context(RING)

    def polynomial(self, term: Term) -> fmpq_mpoly:
        """The normal form of a polynomial in the atoms."""
        return self.shape.form(term).top.project_to_context(self.ring)

    def is_plain(self, polynomial: fmpq_mpoly) -> bool:
        """Whether a polynomial has no atoms but variables."""
        pairs = zip(self.atoms, polynomial.degrees(), strict=False)
        return all(atom.op == "variable" for atom, degree in pairs if degree > 0)

    def term(self, polynomial: fmpq_mpoly) -> Term:
        """A polynomial as a sum."""
        return self.shape.expanded(self.lifted(polynomial))

    def factored(self, polynomial: fmpq_mpoly) -> Term:
        """A polynomial as a product of its factors."""
        return self.shape.term(Quotient(self.lifted(polynomial)))

    def step(self, summands: Iterable[Summand], facts: Iterable[Comparison] = ()) -> Positive:
        """The step that writes `target` as the summands, and a remainder in the facts."""
        facts = tuple(dict.fromkeys((*facts, *self.shape.guessed)))
        return Positive(facts, tuple(summands), self.multipliers)

    @property
    def side_conditions(self) -> list[Comparison]:
        """What every `step` leaves to be proved."""
        return [*(Comparison(term, ">", ZERO) for term in self.multipliers), *self.shape.guessed]

    @cached_property
    def is_form(self) -> bool:
        """Whether the target is a homogeneous polynomial, and no equation ties its variables."""
        return self.is_polynomial and is_homogeneous(self.target) and not self.equations

    @cached_property
    def is_polynomial(self) -> bool:
        """Whether the target is a polynomial in variables alone."""
        return self.is_plain(self.target)

    @cached_property
    def cone(self) -> Cone | None:
        """The cone on linear facts that implies the most of the other linear facts.

        Atoms that are not variables stay as they are.
        """
        gens = self.ring.gens()
        moving = [i for i, atom in enumerate(self.atoms) if atom.op == "variable"]
        units = [gens[i].monoms()[0] for i in moving]
        linear = [f for f in self.facts if set(f.polynomial.monoms()) <= set(units)]
        linear.sort(key=lambda fact: fact.claim.sign != ">")
        rows = [[fact.polynomial[unit] for unit in units] for fact in linear]

        def options() -> Iterator[tuple[int, tuple[int, ...], fmpq_mat]]:
            for chosen in islice(combinations(range(len(linear)), len(moving)), _MAX_CONES):
                matrix = fmpq_mat([rows[i] for i in chosen])
                if matrix.det():
                    inverse = matrix.inv()
                    others = (fmpq_mat(rows) * inverse).tolist()
                    yield sum(min(row) >= 0 for row in others), chosen, inverse

        best = max(options() if moving else (), key=lambda option: option[0], default=None)
        if best is None:
            return None
        variables = list(gens)
        for i, row in zip(moving, best[2].tolist(), strict=True):
            parts = (entry * gens[j] for entry, j in zip(row, moving, strict=True))
            variables[i] = sum(parts, self.ring.constant(0))
        return Cone(tuple(linear[i] for i in best[1]), tuple(variables))


@lru_cache(maxsize=200)
def problem_of(goal: Goal) -> Problem:
    """The goal under its algebraic hypotheses, leaving out those not tied to its variables."""
    usable = [item for item in goal.hypotheses if item.sign != "!=" and is_algebraic(item.gap)]
    # The roots in a long hypothesis would bring in signs that are no easier than the goal.
    usable = [h for h in usable if h.gap.size < _LONG or not any(map(is_root, subterms(h.sides)))]
    names = goal.claim.variables
    for _ in usable:
        names = names.union(*(item.variables for item in usable if item.variables & names))
    if not goal.cloud.points:
        raise UndecidedError("no point is known at which to guess signs")
    return Problem(goal, [item for item in usable if item.variables & names])
