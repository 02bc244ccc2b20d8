"""Normal forms turned back into terms, factored, and rated for difficulty."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from math import log2
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.functions import FUNCTIONS
from oipac_verify.kernel.normal import Atom, Normaliser
from oipac_verify.kernel.quotients import GENERATORS, RING, Quotient, as_fraction
from oipac_verify.kernel.terms import (
    BINDERS,
    ONE,
    ZERO,
    Comparison,
    Term,
    apply,
    number,
    subterms,
    variable,
)
from oipac_verify.prover.search.clouds import Cloud

__all__ = [
    "Factor",
    "Shape",
    "factors_of",
    "holding",
    "is_algebraic",
    "is_root",
    "is_transcendental",
    "numeric_bounds",
    "product",
    "shape_of",
    "stalls_z3",
    "summands_of",
    "total",
]

_MAX_MONOMIALS = 600
_MAX_Z3_DEGREE = 24


def is_transcendental(term: Term) -> bool:
    """Whether the outermost operation is beyond z3, on arguments that vary."""
    if term.op == "^":
        exponent = term.args[1].rational
        return bool(term.variables) and (exponent is None or exponent.denominator > 12)
    return (term.op in ("log", "exp", *FUNCTIONS, *BINDERS)) and bool(term.variables)


def is_root(term: Term) -> bool:
    """Whether the outermost operation is a square root, or a power whose exponent is a fraction."""
    return term.op == "sqrt" or (term.op == "^" and term.args[1].op == "/")


@lru_cache(maxsize=20_000)
def is_algebraic(term: Term) -> bool:
    """Whether no subterm is transcendental."""
    return not is_transcendental(term) and all(map(is_algebraic, term.args))


@lru_cache(maxsize=20_000)
def _degree(term: Term) -> int:
    degrees = list(map(_degree, term.args))
    if term.op == "^" and term.args[1].rational is not None:
        return degrees[0] * abs(term.args[1].rational.numerator)
    return sum(degrees) if term.op == "*" else max(degrees, default=int(term.op == "variable"))


def stalls_z3(goal: Comparison) -> bool:
    """Whether the degree is so high that z3 may compute for minutes, deaf to interrupts."""
    return min(len(goal.variables) - 1, 2) * _degree(goal.gap) > 2 * _MAX_Z3_DEGREE


class Bound(NamedTuple):
    """A comparison, `claim`, that puts a rational below (`side` 1) or above (-1) a variable."""

    variable: Term
    side: int
    value: Fraction
    claim: Comparison


def numeric_bounds(items: Iterable[Comparison]) -> Iterator[Bound]:
    """Those of the comparisons that are such bounds."""
    for item in (item for item in items if item.sign in (">", ">=")):
        large, small = item.sides[:: -1 if item.relation[0] == "<" else 1]
        for side, near, far in ((1, large, small), (-1, small, large)):
            if near.op == "variable" and far.rational is not None:
                yield Bound(near, side, far.rational, item)


def product(powers: Iterable[tuple[Term, int]], constant: Fraction = Fraction(1)) -> Term:
    """The constant times the powers, written as one fraction."""
    above = [] if abs(constant.numerator) == 1 else [number(abs(constant.numerator))]
    below = [] if constant.denominator == 1 else [number(constant.denominator)]
    for term, count in powers:
        if count and term is not ONE:
            (above if count > 0 else below).append(term if abs(count) == 1 else term ** abs(count))
    top = reduce(Term.__mul__, above) if above else ONE
    whole = top / reduce(Term.__mul__, below) if below else top
    return -whole if constant < 0 else whole


def total(terms: Sequence[Term]) -> Term:
    """The sum. A long one is halved, to keep its depth within what the parser reads."""
    if len(terms) > 24:
        return total(terms[: len(terms) // 2]) + total(terms[len(terms) // 2 :])
    return reduce(lambda a, b: a - b.args[0] if b.op == "neg" else a + b, terms) if terms else ZERO


def summands_of(term: Term) -> list[Term]:
    """Terms that add up to this one, with constant factors multiplied in."""
    if term.op in ("+", "-", "neg"):
        first = summands_of(term.args[0]) if term.op != "neg" else []
        last = summands_of(term.args[-1])
        return first + (last if term.op == "+" else [_negated(part) for part in last])
    if term.op in ("*", "/") and not term.args[1].variables:
        return [term.with_args((part, term.args[1])) for part in summands_of(term.args[0])]
    if term.op == "*" and not term.args[0].variables:
        return [term.args[0] * part for part in summands_of(term.args[1])]
    return [] if term is ZERO else [term]


def factors_of(term: Term) -> list[Term]:
    """The terms that are multiplied, divided by or raised to a number to make this one."""
    if term.op in ("*", "/", "neg"):
        return [factor for arg in term.args for factor in factors_of(arg)]
    is_whole = term.op == "^" and term.args[1].op == "number"
    return factors_of(term.args[0]) if is_whole else [term]


def holding(term: Term, factor: Term, value: Term) -> Term:
    """The term with `value` for one of its factors, and the same subterm left alone elsewhere."""
    if term is factor or factor not in factors_of(term):
        return value if term is factor else term
    return term.with_args(holding(arg, factor, value) for arg in term.args)


def _negated(term: Term) -> Term:
    return term.args[0] if term.op == "neg" else -term


@dataclass(frozen=True)
class Factor:
    """An irreducible factor, turned to be non-negative if it keeps one sign."""

    polynomial: fmpq_mpoly
    term: Term
    count: int


class Shape(Normaliser):
    """The normal form of one term, with signs guessed from a cloud of points.

    `guessed` lists the guesses, which a proof must then justify. Without a cloud, only the
    bases of powers are guessed, to be positive. The terms `beside` share its atoms.
    """

    def __init__(
        self,
        term: Term,
        cloud: Cloud | None,
        beside: Sequence[Term] = (),
        limit: int = _MAX_MONOMIALS,
    ) -> None:
        super().__init__()
        self.source, self.cloud, self._limit = term, cloud, limit
        names = sorted(term.variables.union(*(other.variables for other in beside)))
        self.value = self.forms([*map(variable, names), term, *beside])[len(names)]
        if len(self.value.top) + len(self.value.bottom) > limit:
            raise UndecidedError("the normal form is too long to work with")

    def reduced(self, value: Quotient) -> Quotient:
        """As the kernel's, but a form that has grown far past the limit is given up."""
        if len(value.top) + len(value.bottom) > 4 * self._limit:
            raise UndecidedError("the normal form is too long to work with")
        return super().reduced(value)

    def forget(self) -> None:
        """Drop the guesses along with the atoms."""
        super().forget()
        self.guessed: tuple[Comparison, ...] = ()
        self._atom_terms: list[Term] = []

    def sign(self, value: Quotient, *, strict: bool = False) -> int:
        """The sign if it is known, and otherwise a guess."""
        known = super().sign(value, strict=strict)
        if known or value.constant is not None or self.cloud is None:
            return known or int(strict)
        sign = self.cloud.sign(self.term(value), strict=strict)
        if sign:
            guess = Comparison(self.term(value * Quotient.of(sign)), ">" if strict else ">=", ZERO)
            self.guessed += () if guess in self.guessed else (guess,)
        return sign

    def magnitude(self, value: Quotient) -> Term:
        """A term for |value|, without bars if the cloud shows its sign."""
        sign = Normaliser.sign(self, value) or (self.cloud and self.cloud.sign(self.term(value)))
        return self.term(value * Quotient.of(sign)) if sign else apply("abs", self.term(value))

    def _write(self, atom: Atom) -> Term:
        match atom.op:
            case "variable":
                return variable(atom.name)
            case "log":
                return apply("log", self.magnitude(atom.args[0]))
            case "exp":
                return apply("exp", self.term(atom.args[0] * Quotient.of(atom.unit)))
            case "root" if 2 * atom.unit == 1:
                return apply("sqrt", self.magnitude(atom.args[0]))
            case "root":
                return self.magnitude(atom.args[0]) ** atom.unit
        return apply(atom.op, *map(self.term, atom.args), leaf=atom.leaf)

    def atom_term(self, index: int) -> Term:
        """The term that a generator stands for."""
        while len(self._atom_terms) <= index:
            self._atom_terms.append(self._write(self.atoms[len(self._atom_terms)]))
        return self._atom_terms[index]

    def expanded(self, polynomial: fmpq_mpoly) -> Term:
        """A polynomial as a sum, in an order that does not depend on that of the atoms."""
        used = sorted(self.degrees(polynomial), key=lambda i: str(self.atom_term(i)))
        rows = sorted(
            (c < 0, [int(powers[-1 - i]) for i in used][::-1], as_fraction(c))
            for powers, c in polynomial.terms()
        )
        atoms = [self.atom_term(i) for i in used]
        return total([product(zip(atoms, row[::-1], strict=True), c) for _, row, c in rows])

    def term(self, value: Quotient) -> Term:
        """A quotient as a product of its factors."""
        if value.constant is not None:
            return number(value.constant)
        if value.bottom.is_one() and value.top.total_degree() == 1:
            return self.expanded(value.top)
        constant, powers = value.factors()
        written = [(self.expanded(p), count) for p, count in powers]
        return product(sorted(written, key=lambda pair: (pair[0].size, str(pair[0]))), constant)

    @staticmethod
    def degrees(polynomial: fmpq_mpoly) -> dict[int, int]:
        """The degree in each atom that occurs, by the atom's position."""
        return {i: int(d) for i, d in enumerate(reversed(polynomial.degrees())) if d > 0}

    def moving(self, polynomial: fmpq_mpoly, name: str) -> list[int]:
        """The atoms of a polynomial that depend on a variable."""
        return [i for i in self.degrees(polynomial) if name in self.atom_term(i).variables]

    @staticmethod
    def collect(
        polynomial: fmpq_mpoly, indices: Sequence[int]
    ) -> dict[tuple[int, ...], fmpq_mpoly]:
        """The coefficient of each product of powers of the chosen atoms."""
        groups: dict[tuple[int, ...], dict[tuple[int, ...], fmpq]] = {}
        for powers, coefficient in polynomial.terms():
            rest = list(powers)
            for index in indices:
                rest[-1 - index] = 0
            key = tuple(int(powers[-1 - index]) for index in indices)
            groups.setdefault(key, {})[tuple(rest)] = coefficient
        return {key: RING.from_dict(groups[key]) for key in sorted(groups)}

    @staticmethod
    def monomial(indices: Sequence[int], powers: Sequence[int]) -> fmpq_mpoly:
        """The product of powers of the chosen atoms."""
        result = RING.constant(1)
        for index, power in zip(indices, powers, strict=True):
            result *= GENERATORS[index] ** power
        return result

    def factorise(self, value: Quotient) -> tuple[Fraction, list[Factor]]:
        """A constant and factors whose product is `value`."""
        constant, powers = value.factors()
        factors = []
        for polynomial, count in powers:
            flip = -1 if self.cloud and self.cloud.sign(self.expanded(polynomial)) < 0 else 1
            constant *= flip ** abs(count)
            factors.append(Factor(polynomial * flip, self.expanded(polynomial * flip), count))
        return constant, factors

    @cached_property
    def factored(self) -> tuple[Fraction, list[Factor]]:
        """The factors of the term itself."""
        return self.factorise(self.value)

    def _is_plainly_signed(self, polynomial: fmpq_mpoly) -> bool:
        """Whether it is a sum of products, all with one sign, of atoms that are not negative."""
        if len({coefficient > 0 for coefficient in polynomial.coeffs()}) > 1 or not self.cloud:
            return False
        return all(self.cloud.sign(self.atom_term(i)) > 0 for i in self.degrees(polynomial))

    def hardness(self, factor: Factor) -> float:
        """A rough measure of the work to find a factor's sign; differentiating should lower it.

        The sign of a denominator is mostly plain, or known from elsewhere.
        """
        return self._intricacy(factor) / (1 if factor.count > 0 else 5)

    def _intricacy(self, factor: Factor) -> float:
        polynomial = factor.polynomial
        if len(polynomial) == 1 and factor.term.op != "log":
            return 0
        score = log2(len(polynomial)) / 4 + int(polynomial.total_degree()) / 2
        if is_algebraic(factor.term) or self._is_plainly_signed(polynomial):
            return score / 20
        atoms = {self.atom_term(i): degree for i, degree in self.degrees(polynomial).items()}
        hard = [atom for atom in atoms if not is_algebraic(atom)]
        # An atom that shares no variable with the others is as good as a variable itself.
        if not any(a.variables & b.variables for a in hard for b in atoms if a is not b):
            return score / 20 + 2 * sum(map(is_transcendental, subterms(hard)))
        for atom, degree in atoms.items():
            nested = sum(map(is_transcendental, subterms([atom])))
            score += nested * (8 + (8 if atom.op == "log" else 1) * min(degree - 1, 2))
            score += 2 * (atom.op == "sqrt" and bool(atom.variables))
        return score + 10 * len(factor.term.variables)

    @cached_property
    def difficulty(self) -> float:
        """The hardness of all the factors that matter to the term's sign."""
        return sum(self.hardness(factor) for factor in self.factored[1] if factor.count % 2)


@lru_cache(maxsize=2_000)
def shape_of(term: Term, cloud: Cloud | None) -> Shape:
    """The `Shape` of a term, remembered."""
    return Shape(term, cloud)
