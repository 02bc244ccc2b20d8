"""Seeded cyclic inequalities that are tight where all variables are 1, each with a false twin."""

from random import Random

from oipac_verify.kernel.syntax import parse_statement
from oipac_verify.kernel.terms import Statement

__all__ = ["cyclic_twins"]

_FORMS = ["a", "b", "c", "a + b", "a + 2*c", "2*b + c", "a + b + c"]
_ZEROS = ["a - b", "a + b - 2*c", "a^2 - b*c", "a*b - c^2", "a^2 + b*c - 2*a*b"]
_CONSTRAINTS = ["a + b + c == 3", "a*b*c == 1", "a^2 + b^2 + c^2 == 3", "a*b + b*c + c*a >= 3"]
# Each pair is a larger and a smaller term for positive P and Q, and equal ones where Z is zero.
_LAWS = [
    ("P*Z^2 + Q", "Q"),
    ("(Q + Z)^2/P + 2*Z^2/P", "(Q^2 + 2*Q*Z)/P"),
    ("sqrt(P^2 + Q*Z^2)", "P"),
    ("P + Z^2/Q", "sqrt(P^2 + P*Z^2/Q)"),
    ("(P^3 + Z^2)^(1/3)", "P"),
]


def _cyclic_sum(text: str) -> str:
    return " + ".join(text.translate(str.maketrans("abc", turn)) for turn in ("abc", "bca", "cab"))


def cyclic_twins(rng: Random) -> tuple[Statement, Statement]:
    """A true claim, and the same made strict or moved by a hair, which fails at (1, 1, 1)."""
    letters = {"P": rng.choice(_FORMS), "Q": rng.choice(_FORMS), "Z": rng.choice(_ZEROS)}
    table = str.maketrans({letter: f"({text})" for letter, text in letters.items()})
    large, small = (_cyclic_sum(side.translate(table)) for side in rng.choice(_LAWS))
    assume = ["a > 0", "b > 0", "c > 0", *rng.sample(_CONSTRAINTS, rng.choice((0, 1)))]
    false = rng.choice((f"{large} > {small}", f"{large} >= {small} + 1e-{rng.choice((6, 30))}"))
    names = dict.fromkeys("abc", "real")
    true = parse_statement(names, assume, f"{large} >= {small}")
    return true, parse_statement(names, assume, false)
