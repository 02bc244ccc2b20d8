"""Random terms, and their values by mpmath, which shares no code with the kernel."""

import operator
from fractions import Fraction
from functools import reduce

from mpmath import mp, mpf

from oipac_verify.kernel.terms import BINDERS, RELATIONS, apply, number, variable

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


def _is_pole(a):
    if isinstance(a, Fraction):
        return a <= 0 and a.denominator == 1
    return a < 0.5 and _floor(a) is None


# For each special function: whether it is defined, and its value.
SPECIAL = {
    **{
        name: (lambda a: True, getattr(mp, name))
        for name in ("sin", "cos", "atan", "sinh", "cosh", "tanh", "erf", "erfc")
    },
    "tan": (lambda a: sign(mp.cos(_real(a))), mp.tan),
    "asin": (lambda a: sign(1 - abs(a)) >= 0, mp.asin),
    "acos": (lambda a: sign(1 - abs(a)) >= 0, mp.acos),
    "atanh": (lambda a: sign(1 - abs(a)) > 0, mp.atanh),
    "lambertw": (lambda a: sign(_real(a) + 1 / mp.e) > 0, lambda a: mp.lambertw(a).real),
    "gamma": (lambda a: not _is_pole(a), mp.gamma),
    "digamma": (lambda a: not _is_pole(a), mp.digamma),
    "factorial": (lambda a: not _is_pole(a + 1), mp.factorial),
    "binomial": (lambda a, b: not _is_pole(a + 1), mp.binomial),
    "zeta": (lambda a, b: sign(a - 1) > 0 and sign(b) > 0, mp.zeta),
    "xlogx": (lambda a: sign(a) >= 0, lambda a: a and a * mp.log(a)),
    "kl": (
        lambda p, q: all(sign(a) >= 0 and sign(b) >= sign(a) for a, b in ((p, q), (1 - p, 1 - q))),
        lambda p, q: sum((a * mp.log(a / b) for a, b in ((p, q), (1 - p, 1 - q)) if a), mpf(0)),
    ),
}


def _ranging(term, point):
    """A short sum or product, term by term. Series and integrals are left to `estimate`."""
    if term.op == "integral" or any(end.op.endswith("oo") for end in term.args[:2]):
        raise Murky
    low, high = (value(end, point) for end in term.args[:2])
    if any(end != _floor(end) for end in (low, high)):
        raise Undefined
    if high - low > 300:
        raise Murky
    parts = [value(term.body(number(i)), point) for i in range(int(low), int(high) + 1)]
    op, empty = ("+", 0) if term.op == "sum" else ("*", 1)
    return reduce(lambda a, b: _operate(op, [a, b]), parts, Fraction(empty))


def estimate(term, point):
    """A series or integral that is known to converge, to about 15 digits."""
    ends = [
        mpf(e.op.replace("oo", "inf")) if "oo" in e.op else _real(value(e, point))
        for e in term.args[:2]
    ]
    body = term.body(variable("#"))

    def function(at):
        # A float 0 has a murky sign, and the quadrature may have a node there.
        is_whole = term.op == "sum" or at == 0
        try:
            return _real(value(body, {**point, "#": Fraction(int(at)) if is_whole else at}))
        except Murky:  # Far out, or at the very end, where the body adds nothing.
            return 0

    with mp.workdps(20):
        return (mp.nsum if term.op == "sum" else mp.quad)(function, ends)


def _operate(op, args):
    a = args[0] if args else None
    if op in SPECIAL:
        is_defined, function = SPECIAL[op]
        if any(abs(arg) > 200 for arg in args):
            raise Murky
        if not is_defined(*args):
            raise Undefined
        return function(*map(_real, args))
    if op in RELATIONS:
        return Fraction(RELATIONS[op](sign(_operate("-", args)), 0))
    if op in ("and", "or"):
        return min(args) if op == "and" else max(args)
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
    if term.op in BINDERS:
        with mp.workdps(DIGITS):
            return _ranging(term, point)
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
