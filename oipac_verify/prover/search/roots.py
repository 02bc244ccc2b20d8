"""Solving an equation for one variable in closed form. Roots are candidates: some are spurious."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from flint import fmpq_mpoly

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.quotients import Quotient
from oipac_verify.kernel.terms import Term, apply, subterms, variable
from oipac_verify.prover.search.clouds import Cloud
from oipac_verify.prover.search.shapes import Shape, product, shape_of

__all__ = ["roots", "simplified", "unbarred"]

_MAX_SIZE = 400
_MAX_NESTING = 4


def simplified(term: Term, cloud: Cloud | None) -> Term:
    """The term in normal form, or itself if it has none."""
    try:
        shape = shape_of(term, cloud)
    except UndecidedError:
        return term
    return shape.term(shape.value)


def unbarred(term: Term, cloud: Cloud) -> Term:
    """The normal form if every base of a power were positive, without the bars that logs put in."""
    term = simplified(term, None)
    inner = {part: part.args[0] for part in subterms([term]) if part.op == "abs"}
    return term.replace({bars: -x if cloud.sign(x) < 0 else x for bars, x in inner.items()})


def _atom_values(shape: Shape, polynomial: fmpq_mpoly, index: int) -> list[Term]:
    """Where a polynomial in one atom vanishes, if it is quadratic or has two terms."""
    by_power = {key[0]: Quotient(c) for key, c in shape.collect(polynomial, [index]).items()}
    degree, zero = max(by_power), Quotient.of(0)
    if set(by_power) <= {0, degree}:
        ratio = shape.term(-by_power.get(0, zero) / by_power[degree])
        if degree == 1:
            return [ratio]
        root = ratio ** Fraction(1, degree)
        return [root, -root if degree % 2 == 0 else -((-ratio) ** Fraction(1, degree))]
    if degree > 2:
        return []
    a, b, c = (by_power.get(power, zero) for power in (2, 1, 0))
    root = apply("sqrt", shape.term(b * b - a * c * Quotient.of(4)))
    return [(top - shape.term(b)) / shape.term(a * Quotient.of(2)) for top in (root, -root)]


def _inverted(atom: Term, value: Term) -> Iterator[Term]:
    """Terms that vanish where `atom` equals `value`."""
    inner = atom.args[0]
    if atom.op == "log":
        yield inner - apply("exp", value)
    elif atom.op == "exp":
        yield inner - apply("log", value)
    elif atom.op == "sqrt":
        yield inner - value**2
    elif atom.op == "abs":
        yield from (inner - value, inner + value)
    elif atom.op == "cos":
        angle = apply("pi") / 2 - apply("asin", value)
        yield from (inner - angle, inner + angle, inner + angle - apply("pi") * 2)
    elif atom.op == "sin":
        angle, half_turn = apply("asin", value), apply("pi")
        yield from (inner - angle, inner + angle - half_turn, inner + angle + half_turn)
    elif atom.op == "asin":
        yield inner - apply("sin", value)
    elif atom.op == "^" and atom.args[1].rational:
        yield inner - value ** (1 / atom.args[1].rational)


def _with_fewer_atoms(shape: Shape, polynomial: fmpq_mpoly, moving: list[int]) -> Iterator[Term]:
    """Terms that vanish where the polynomial does, with a root squared away or logs merged."""
    atoms = [shape.atom_term(index) for index in moving]
    if atoms[-1].op in ("sqrt", "abs"):
        parts = shape.collect(polynomial, moving[-1:])
        if set(parts) == {(0,), (1,)}:
            yield shape.expanded(parts[0,]) ** 2 - (shape.expanded(parts[1,]) * atoms[-1]) ** 2
        return
    groups = shape.collect(polynomial, moving)
    if all(atom.op == "log" for atom in atoms) and all(sum(key) <= 1 for key in groups):
        rest = Quotient(groups.pop((0,) * len(moving), polynomial * 0))
        unit = Quotient(next(iter(groups.values())))
        ratios = {key.index(1): (Quotient(c) / unit).constant for key, c in groups.items()}
        if all(ratio is not None for ratio in ratios.values()):
            merged = product((atoms[i].args[0] ** ratio, 1) for i, ratio in ratios.items() if ratio)
            yield merged - apply("exp", shape.term(-rest / unit))
    elif len(groups) == 2 and any(atom.op == "exp" for atom in atoms):
        first, second = (shape.expanded(c * shape.monomial(moving, k)) for k, c in groups.items())
        yield apply("log", -first / second)


@lru_cache(maxsize=5_000)
def roots(term: Term, name: str, cloud: Cloud | None = None, depth: int = 0) -> tuple[Term, ...]:
    """Values of the variable, in terms of the others, at which `term` may vanish."""
    if name not in term.variables or depth > _MAX_NESTING or term.size > _MAX_SIZE:
        return ()
    for lone, other in (term.args, term.args[::-1]) if term.op == "-" and not depth else ():
        if lone is variable(name) and name not in other.variables:
            return (other,)
    found: list[Term] = []
    with suppress(UndecidedError):
        shape = shape_of(term, cloud)
        for polynomial in (p for p, count in shape.value.factors()[1] if count > 0):
            moving = shape.moving(polynomial, name)
            equations = list(_with_fewer_atoms(shape, polynomial, moving)) if moving[1:] else []
            if len(moving) == 1:
                atom = shape.atom_term(moving[0])
                for value in _atom_values(shape, polynomial, moving[0]):
                    if atom.args:
                        equations += _inverted(atom, value)
                    else:
                        found.append(value)
            for equation in equations:
                found += roots(equation, name, cloud, depth + 1)
    return tuple(dict.fromkeys(found))
