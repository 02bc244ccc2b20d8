"""A normal form that knows the laws of fields, logarithms, exponentials, roots and angles.

A term becomes a quotient of polynomials in atoms. At every point at which the term is defined
and the given signs are right, the two have the same value. So terms with one normal form are
equal there; the converse is not promised.

Logs and roots are taken of magnitudes: log|pq| = log|p| + log|q| and |pq|^r = |p|^r |q|^r hold
whatever the signs of p and q. A sign is needed only to drop the bars.
"""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil, gcd

from flint import fmpq_mpoly

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.functions import FUNCTIONS, term_at
from oipac_verify.kernel.quotients import GENERATORS, MAX_DEGREE, RING, Quotient, as_fraction
from oipac_verify.kernel.terms import Binding, Comparison, Declared, Term

__all__ = ["Atom", "Normaliser"]

_FIELD = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_SMALL_PRIMES = (2, 3, 5, 7)
_MAX_MULTIPLE = 12
_HALF = Fraction(1, 2)

#: A cosine and a sine.
_Angle = tuple[Quotient, Quotient]


@dataclass(frozen=True)
class Atom:
    """What a generator stands for.

    ``log`` is log|p|, ``exp`` is exp(unit*p), ``root`` is |p|^unit, and any other `op` is that
    operation on `args`, or the variable `name`.
    """

    op: str
    args: tuple[Quotient, ...] = ()
    unit: Fraction = Fraction(1)
    name: str = ""
    leaf: Binding | Declared | None = None


class Normaliser:
    """Brings terms to normal form, given `signs`: inequalities that are taken as true."""

    def __init__(self, signs: Sequence[Comparison] = ()) -> None:
        self._given = signs
        self._units: dict[tuple[str, str], list[Fraction]] = {}
        self.forget()

    def forget(self) -> None:
        """Drop the atoms, and keep the units learnt for exponents."""
        self.atoms: list[Atom] = []
        self._generators: dict[object, fmpq_mpoly] = {}
        self._relations: list[fmpq_mpoly] = []
        self._forms: dict[Term, Quotient] = {}
        self._signs: dict[tuple[str, bool], int] = {}
        self._refined = False

    def forms(self, terms: Sequence[Term]) -> list[Quotient]:
        """The normal forms, over shared atoms. Those of earlier calls are no longer valid."""
        while True:
            self.forget()
            for item in self._given:
                gap = self.form(item.gap)
                if item.sign in (">", ">=") and gap.constant is None:
                    for strict in {False, item.sign == ">"}:
                        self._signs[gap.monic().key, strict] = 1 if gap.leading > 0 else -1
            forms = [self.form(term) for term in terms]
            if not self._refined:
                return forms

    def form(self, term: Term) -> Quotient:
        """The normal form of one more term, over the atoms met so far."""
        if term not in self._forms:
            self._forms[term] = self.reduced(self._convert(term))
        return self._forms[term]

    def reduced(self, value: Quotient) -> Quotient:
        """Replace each full power of a root by its radicand."""
        top, bottom = value.top, value.bottom
        for relation in reversed(self._relations):
            top, bottom = top % relation, bottom % relation
        return Quotient(top, bottom) if self._relations else value

    def atom_of(self, polynomial: fmpq_mpoly) -> Atom | None:
        """The atom, if the polynomial is a bare generator."""
        pairs = zip(GENERATORS, self.atoms, strict=False)
        return next((atom for generator, atom in pairs if generator == polynomial), None)

    def sign(self, value: Quotient, *, strict: bool = False) -> int:
        """1 if `value` >= 0 is known, -1 if `value` <= 0 is, else 0; `strict` drops the =."""
        leading = (value.leading > 0) - (value.leading < 0)
        if value.constant is not None:
            return leading
        atom = self.atom_of(value.top) if value.bottom.is_one() else None
        if atom and (atom.op in ("exp", "pi") or (atom.op in ("root", "abs") and not strict)):
            return 1
        return leading * self._signs.get((value.monic().key, strict), 0)

    def _convert(self, term: Term) -> Quotient:
        if term.rational is not None:
            return Quotient.of(term.rational)
        args = [self.form(arg) for arg in term.args]
        match term.op:
            case "+" | "-" | "*" | "/":
                result: Quotient = _FIELD[term.op](*args)
                return result
            case "neg":
                return -args[0]
            case "variable":
                return self._atom(Atom("variable", name=term.name))
            case "e" | "exp":
                return self._exp(args[0] if args else Quotient.of(1))
            case "log":
                return self._log(args[0])
            case "sqrt":
                return self._magnitude(args[0], _HALF)
            case "abs":
                return self._abs(args[0])
            case "min" | "max":
                spread = self._abs(self.reduced(args[0] - args[1]))
                total = args[0] + args[1] + (spread if term.op == "max" else -spread)
                return total * Quotient.of(_HALF)
            case "^":
                return self._power(*args)
            case "cos" | "sin":
                return self._circle(args[0])[term.op == "sin"]
            case "gamma" | "digamma":
                return self._stepped(term.op, args[0])
            case op if op in FUNCTIONS:
                always = dict(FUNCTIONS[op].forms).get("")
                return self.form(term_at(always, *term.args)) if always else self._call(op, *args)
        leaf = term.leaf if isinstance(term.leaf, Binding | Declared) else None
        return self._atom(Atom(term.op, tuple(args), leaf=leaf))

    def _atom(self, atom: Atom, power: tuple[int, Quotient] | None = None) -> Quotient:
        """The generator for `atom`; `power` is (k, p) where atom^k is the polynomial p."""
        # The name of an index makes no difference to a sum.
        leaf = replace(atom.leaf, index="") if isinstance(atom.leaf, Binding) else atom.leaf
        key = (atom.op, atom.name, leaf, atom.unit, *(arg.key for arg in atom.args))
        if key not in self._generators:
            if len(self.atoms) == len(GENERATORS):
                raise UndecidedError(f"a term has more than {len(GENERATORS)} atoms")
            generator = self._generators[key] = GENERATORS[len(self.atoms)]
            self.atoms.append(atom)
            if power:
                self._relations.append(generator ** power[0] - power[1].top)
        return Quotient(self._generators[key])

    def _unit(self, op: str, base: Quotient, exponent: Fraction) -> tuple[Fraction, int]:
        """Write `exponent` as a small multiple of a unit, so exp(x) can be exp(x/2)^2."""
        units = self._units.setdefault((op, base.key), [])
        for index, unit in enumerate(units):
            scale = unit.denominator * exponent.denominator
            common = Fraction(gcd(int(unit * scale), int(exponent * scale)), scale)
            if max(unit, abs(exponent)) <= _MAX_MULTIPLE * common:
                self._refined |= common != unit
                units[index] = common
                return common, int(exponent / common)
        units.append(abs(exponent))
        return abs(exponent), 1 if exponent > 0 else -1

    def _power(self, base: Quotient, exponent: Quotient) -> Quotient:
        value = exponent.constant
        if value is not None and abs(value) <= MAX_DEGREE:
            # A defined power whose exponent is no integer has base >= 0, its own magnitude.
            return base ** int(value) if value.denominator == 1 else self._magnitude(base, value)
        if self.sign(base, strict=True) > 0:
            return self._exp(self.reduced(exponent * self._log(base)))
        return self._atom(Atom("^", (base, exponent)))

    def _log(self, value: Quotient) -> Quotient:
        """log|value|. The value is not zero, so none of its factors is."""
        total = Quotient.of(0)
        for factor, count in _factors(value):
            atom = self.atom_of(factor.top)
            if atom and atom.op in ("exp", "root", "abs"):
                inner = atom.args[0] if atom.op == "exp" else self._log(atom.args[0])
                total += Quotient.of(count * atom.unit) * inner
            else:
                total += Quotient.of(count) * self._atom(Atom("log", (factor,)))
        return total

    def _exp(self, value: Quotient) -> Quotient:
        """exp(value), as a product over monomials, and one factor for a proper fraction."""
        product = Quotient.of(1)
        for base, multiple in _summands(value):
            atom = self.atom_of(base.top) if base.bottom.is_one() else None
            if atom and atom.op == "log" and abs(multiple) <= MAX_DEGREE:
                product *= self._magnitude(atom.args[0], multiple)
            else:
                unit, count = self._unit("exp", base, multiple)
                product *= self._atom(Atom("exp", (base,), unit)) ** count
        return product

    def _circle(self, value: Quotient) -> _Angle:
        """The cosine and sine, by the addition formulas over the same parts as `_exp`."""
        turns: list[tuple[_Angle, int]] = []
        for base, multiple in _summands(value):
            atom = self.atom_of(base.top) if base.bottom.is_one() else None
            if atom and atom.op == "pi" and (12 * multiple).denominator == 1:
                # A twelfth of pi is a quarter of it less a sixth.
                quarter, sixth = (
                    self._magnitude(Quotient.of(Fraction(n, 4)), _HALF) for n in (2, 3)
                )
                turns.append(((quarter, quarter), int(12 * multiple) % 8))
                turns.append(((sixth, Quotient.of(_HALF)), int(-12 * multiple) % 12))
            elif atom and atom.op in ("asin", "atan") and multiple in range(-4, 5):
                a, one = atom.args[0], Quotient.of(1)
                if atom.op == "asin":
                    turns.append(
                        ((self._magnitude(self.reduced(one - a * a), _HALF), a), int(multiple))
                    )
                else:
                    cosine = self._magnitude(self.reduced(one + a * a), -_HALF)
                    turns.append(((cosine, a * cosine), int(multiple)))
            else:
                unit, count = self._unit("angle", base, multiple)
                angle = (base * Quotient.of(unit),)
                cosine = self._atom(Atom("cos", angle))
                sine = self._atom(Atom("sin", angle), (2, Quotient.of(1) - cosine * cosine))
                turns.append(((cosine, sine), count))
        x, y = Quotient.of(1), Quotient.of(0)
        for (cosine, sine), count in turns:
            signed = sine if count > 0 else -sine
            for _ in range(abs(count)):
                x, y = self.reduced(x * cosine - y * signed), self.reduced(x * signed + y * cosine)
        return x, y

    def _stepped(self, op: str, value: Quotient) -> Quotient:
        """Gamma or digamma, by its recurrence, from one atom for arguments an integer apart.

        That atom has the largest such argument, as a step down could land on a pole. Only a
        constant steps down, to (0, 1].
        """
        offset = ceil(sum(multiple for base, multiple in _summands(value) if base.constant))
        base, target = value - Quotient.of(offset), 1
        if value.constant is None:
            largest = self._units.setdefault((op, base.key), [Fraction(offset)])
            self._refined |= offset > largest[0]
            target = max(int(largest[0]), offset)
            largest[0] = Fraction(target)
        target = offset if abs(target - offset) > _MAX_MULTIPLE else target
        result, direction = self._call(op, base + Quotient.of(target)), 1 if offset > target else -1
        for step in (base + Quotient.of(k) for k in range(*sorted((offset, target)))):
            result = (
                result * step**direction
                if op == "gamma"
                else result + Quotient.of(direction) / step
            )
        return result

    def _call(self, op: str, *args: Quotient) -> Quotient:
        """A function of the table, by its symmetry and its known values."""
        function, first = FUNCTIONS[op], args[0]
        if function.centre is not None and first.leading <= 0:
            centre = Quotient.of(function.centre)
            return centre + centre - self._call(op, -first) if first.leading else centre
        for place, value in function.values:
            if first.constant == Fraction(place):
                return self.form(term_at(value))
        return self._atom(Atom(op, args))

    def _abs(self, value: Quotient) -> Quotient:
        sign = self.sign(value)
        return value * Quotient.of(sign) if sign else self._magnitude(value, Fraction(1))

    def _magnitude(self, value: Quotient, exponent: Fraction) -> Quotient:
        """|value|^exponent. A factor gets a negative exponent only if it cannot be zero."""
        if value.constant == 0 and exponent > 0:
            return value
        product = Quotient.of(1)
        for factor, count in _factors(value):
            atom = self.atom_of(factor.top)
            if atom and atom.op == "exp":
                product *= self._exp(atom.args[0] * Quotient.of(atom.unit * count * exponent))
                continue
            whole, part = divmod(count * exponent, 1)
            product *= factor ** (whole - whole % 2)
            if whole % 2:
                product *= self._factor_magnitude(factor)
            if part:
                product *= self._root(factor, part)
        return product

    def _factor_magnitude(self, factor: Quotient) -> Quotient:
        if sign := self.sign(factor):
            return factor * Quotient.of(sign)
        return self._atom(Atom("abs", (factor,)), (2, factor * factor))

    def _root(self, factor: Quotient, exponent: Fraction) -> Quotient:
        """|factor|^exponent, for an exponent strictly between 0 and 1."""
        if exponent.denominator <= _MAX_MULTIPLE:
            self._unit("root", factor, Fraction(1, exponent.denominator))
        unit, count = self._unit("root", factor, exponent)
        solvable = unit.numerator == 1 and unit.denominator <= MAX_DEGREE
        power = (unit.denominator, self._factor_magnitude(factor)) if solvable else None
        return self._atom(Atom("root", (factor,), unit), power) ** count


def _summands(value: Quotient) -> list[tuple[Quotient, Fraction]]:
    """Parts with multiples that add up to `value`: monomials, and one proper fraction."""
    top, bottom, summands = value.top, value.bottom, []
    if len(bottom) > 1:
        top, remainder = divmod(top, bottom)
        rest, bottom = Quotient(remainder, bottom), RING.constant(1)
        summands.append((rest.monic(), rest.leading))
    for powers, coefficient in top.terms():
        summands.append((Quotient(RING.term(exp_vec=powers), bottom), as_fraction(coefficient)))
    return summands


def _factors(value: Quotient) -> Iterator[tuple[Quotient, int]]:
    """Polynomials and integers with exponents, whose product is `value` up to sign."""
    constant, polynomials = value.factors()
    if constant == 0:
        raise UndecidedError("a log or a negative power is taken of zero")
    for whole, direction in ((abs(constant.numerator), 1), (constant.denominator, -1)):
        rest = whole
        for prime in _SMALL_PRIMES:
            count = 0
            while rest % prime == 0:
                rest, count = rest // prime, count + 1
            if count:
                yield Quotient.of(prime), direction * count
        if rest > 1:
            yield Quotient.of(rest), direction
    for polynomial, count in polynomials:
        yield Quotient(polynomial), count
