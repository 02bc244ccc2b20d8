"""Numbers, witnesses and statuses in words that fit on a page."""

import re
from collections.abc import Iterable, Sequence
from decimal import Context, Decimal
from fractions import Fraction

__all__ = ["about", "added", "both", "counted", "power", "shortened", "subset", "symbol", "whole"]

_LONG_NUMBER = re.compile(r"\d{49,}")
_SYMBOLS = {
    **dict.fromkeys(("holds", "verified", "proved"), "✓"),
    **dict.fromkeys(("refuted", "malformed", "ill-posed", "wrong"), "✗"),
    **dict.fromkeys(("undecided", "unknown", "suspect", "missing"), "?"),
    "assumed": "◇",
    **dict.fromkeys(("conditional", "follows"), "◆"),
    "vacuous": "○",
}


def symbol(word: str) -> str:
    """The sign of a status, so that its colour is never needed."""
    return _SYMBOLS.get(word, "·")


def shortened(text: str) -> str:
    """The text, less the middle of any number too long to read.

    >>> shortened(f"1/{10**60}")
    '1/100000000000…000000000000 (61 digits)'
    """
    return _LONG_NUMBER.sub(lambda n: f"{n[0][:12]}…{n[0][-12:]} ({len(n[0]):,} digits)", text)


def whole(value: int) -> str:
    """An integer of any size, in groups of three digits if it is short enough to read."""
    return f"{value:,}" if abs(value) < 10**30 else shortened(f"{Decimal(value):f}")


def power(base: int, exponent: int) -> str:
    """A power with its exponent raised, such as 2⁶⁴."""
    return f"{base}{str(exponent).translate(str.maketrans('0123456789', '⁰¹²³⁴⁵⁶⁷⁸⁹'))}"


def about(value: Fraction | float, digits: int = 4) -> str:
    """The nearest short decimal, for a value of any size. Bounds use `bounds.decimals` instead.

    >>> about(Fraction(2, 3)), about(200), about(7 * 10**8)
    ('0.6667', '200', '7e+8')
    """
    exact = Fraction(value)
    context = Context(prec=digits)
    rounded = context.divide(Decimal(exact.numerator), Decimal(exact.denominator)).normalize()
    return f"{rounded:,f}" if -5 <= rounded.adjusted() < max(digits, 7) else f"{rounded:e}"


def both(value: Fraction) -> str:
    """A fraction with its decimal.

    >>> both(Fraction(3, 2)), both(Fraction(1, 3)), both(Fraction(4))
    ('3/2 = 1.5', '1/3 ≈ 0.3333', '4')
    """
    if value.denominator == 1:
        return str(value)
    decimal = about(value)
    return f"{value} {'=' if Fraction(decimal.replace(',', '')) == value else '≈'} {decimal}"


def added(terms: Sequence[Fraction]) -> str:
    """A sum with its total."""
    return " + ".join(map(str, terms)) + (f" = {sum(terms)}" if len(terms) > 1 else "")


def counted(count: int, one: str, many: str = "") -> str:
    """A count with its noun, such as "1 edge" or "2 vertices"."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def subset(members: Iterable[object]) -> str:
    """A set in braces."""
    return "{" + ", ".join(map(str, members)) + "}"
