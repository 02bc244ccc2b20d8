"""Decimals with a fixed count of significant digits, numbered in order.

Halving a range of positions finds a number's magnitude as quickly as its digits.
"""

from dataclasses import dataclass
from fractions import Fraction

__all__ = ["MAX_MAGNITUDE", "Grid"]

MAX_MAGNITUDE = 40
"""Values are zero, or between 10 to the minus and the plus this in size."""


@dataclass(frozen=True)
class Grid:
    """Position 0 is zero, and the position of -x is minus that of x.

    >>> grid = Grid(3)
    >>> grid.value(grid.position(Fraction(100)) - 1)
    Fraction(999, 10)
    """

    digits: int

    @property
    def _least(self) -> int:
        """The least mantissa; a decade holds nine times as many values."""
        return int(10 ** (self.digits - 1))

    def value(self, position: int) -> Fraction:
        """The number at a position."""
        if position <= 0:
            return -self.value(-position) if position else Fraction(0)
        decade, offset = divmod(position, 9 * self._least)
        return Fraction(self._least + offset, self._least) * Fraction(10) ** (
            decade - MAX_MAGNITUDE
        )

    def position(self, value: Fraction) -> int:
        """The position of the nearest number that is no greater in size."""
        if value < 0:
            return -self.position(-value)
        scaled = min(value, Fraction(10**MAX_MAGNITUDE)) * 10**MAX_MAGNITUDE
        if scaled < 1:
            return 0
        decade = len(str(int(scaled))) - 1
        return int(9 * self._least * decade + scaled * self._least // 10**decade - self._least)

    def middle(self, a: int, b: int) -> int:
        """A position well between two that are not adjacent, preferring few digits.

        Best constants are often round, and round ones make short proofs.
        """
        low, high = sorted((a, b))
        margin = max(1, (high - low) // 3)
        low, high = low + margin, high - margin
        step = 9 * self._least
        for unit in (step, *(10**k for k in reversed(range(self.digits)))):
            if low <= (candidate := high // unit * unit):
                break
        return int(candidate)
