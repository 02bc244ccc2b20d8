"""Random terms, and their values by mpmath, which shares no code with the kernel."""

import operator
from fractions import Fraction

from mpmath import mp, mpf

from oipac_verify.kernel.terms import RELATIONS, apply, number, variable

DIGITS = 120
NOISE = Fraction(1, 10**70)
EXPONENTS = [2, 3, -1, Fraction(1, 2), Fraction(3, 2), Fraction(-1, 3)]
SMOOTH = ["+", "-", "*", "/", "+", "-", "*", "^", "log", "exp", "sqrt", "log", "exp"]
ANY = [*SMOOTH, "abs", "min", "max", "floor", "ceil", "neg", "power"]


class Undefined(Exception):
    pass


class Murky(Exception):
    """Too large to compute, or so near an edge that rounding would decide."""


def random_term(rng, names, depth, operations=ANY):
    if depth == 0 or rng.random() < 0.15:
        if names and rng.random() < 0.65:
            return variable(rng.choice(names))
        return number(Fraction(rng.choice([1, 1, 2, 3, 5]), rng.choice([1, 1, 2])))
    op = rng.choice(operations)
    a, b = (random_term(rng, names, depth - 1, operations) for _ in range(2))
    if op == "^":
        return a ** rng.choice(EXPONENTS)
    if op == "power":
        return a**b
    return apply(op, a, b) if op in ("+", "-", "*", "/", "min", "max") else apply(op, a)


def _real(value):
    return mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else value


def sign(value):
    if not isinstance(value, Fraction) and abs(value) < _real(NOISE):
        raise Murky
    return (value > 0) - (value < 0)


def _floor(a):
    whole = Fraction(a // 1) if isinstance(a, Fraction) else Fraction(int(mp.floor(a)))
    if not isinstance(a, Fraction):
        sign(a - _real(whole)), sign(a - _real(whole) - 1)
    return whole


def _power(a, b):
    whole = isinstance(b, Fraction) and b.denominator == 1
    if abs(b) > 300:
        raise Murky
    if sign(a) == 0:
        if sign(b) < 0:
            raise Undefined
        return Fraction(sign(b) == 0)
    if whole:
        return a ** int(b)
    if a < 0:
        _floor(b)
        raise Undefined
    return _real(a) ** _real(b)


def _operate(op, args):
    a = args[0] if args else None
    if op in ("^", "sqrt"):
        return _power(a, args[1] if op == "^" else Fraction(1, 2))
    if op in ("floor", "ceil"):
        return _floor(a) if op == "floor" else -_floor(-a)
    if (op == "/" and sign(args[1]) == 0) or (op == "log" and sign(a) <= 0):
        raise Undefined
    if op == "exp" and abs(a) > 60:
        raise Murky
    if op in ("log", "exp", "pi", "e"):
        return getattr(mp, op)(*map(_real, args))
    exact = all(isinstance(arg, Fraction) for arg in args)
    functions = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
    functions |= {"neg": operator.neg, "abs": abs, "min": min, "max": max}
    return functions[op](*(args if exact else map(_real, args)))


def value(term, point):
    """A Fraction where the arithmetic is exact, and otherwise an mpf."""
    if term.leaf is not None:
        return point[term.name] if term.op == "variable" else term.leaf
    with mp.workdps(DIGITS):
        found = _operate(term.op, [value(arg, point) for arg in term.args])
        if abs(found) > 10**30:
            raise Murky
        return found


def truth(comparison, point):
    """One of true, false, undefined and murky."""
    try:
        gap = value(comparison.left - comparison.right, point)
        return "true" if RELATIONS[comparison.relation](sign(gap), 0) else "false"
    except Undefined:
        return "undefined"
    except Murky:
        return "murky"
