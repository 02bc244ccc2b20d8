"""Where the ticks and curves of a plot go. The template plot.html draws them as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

from oipac_verify.report.blocks import Plot, Series
from oipac_verify.report.wording import about

__all__ = ["layout"]

_LEFT, _RIGHT, _TOP, _BOTTOM = 86, 440, 34, 280
"""The edges of the plotted area, within the 480 by 330 of plot.html."""

_INTERVALS = 6
"""An axis is cut into at most about so many parts."""

# A circle, a square, a triangle, a diamond and a cross, each drawn around the pen's position.
_MARKERS = (
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-4-4h8v8h-8z",
    "m0-5l5 9h-10z",
    "m0-5l5 5-5 5-5-5z",
    "m-4-4l8 8m0-8l-8 8",
)


@dataclass(frozen=True)
class _Axis:
    """Its first and last ticks are drawn at `start` and `stop`."""

    ticks: Sequence[float]
    is_log: bool
    start: float
    stop: float

    def at(self, value: float) -> float:
        scale = math.log if self.is_log else float
        low, high = scale(self.ticks[0]), scale(self.ticks[-1])
        return self.start + (self.stop - self.start) * (scale(value) - low) / (high - low)

    @property
    def labels(self) -> list[tuple[float, str]]:
        return [(self.at(tick), about(tick, 7)) for tick in self.ticks]


def layout(plot: Plot) -> dict[str, object]:
    """The two axes, and for each series the paths of its line and markers, and of its key."""
    xs, ys = ([v for series in plot.series for v in getattr(series, name)] for name in ("x", "y"))
    x = _Axis(_round_ticks(xs), False, _LEFT, _RIGHT)
    y = _Axis(_powers_of_ten(ys) if plot.log else _round_ticks(ys), plot.log, _BOTTOM, _TOP)
    curves = []
    for series, marker in zip(plot.series, cycle(_MARKERS)):
        # A logarithmic axis has no place for 0.
        pairs = [(a, b) for a, b in zip(series.x, series.y, strict=True) if b > 0 or not plot.log]
        drawn = _paths(series, [(x.at(a), y.at(b)) for a, b in pairs], marker)
        key = _paths(series, [(0, 8), (36, 8)], "")[0], _paths(series, [(18, 8)], marker)[1]
        curves.append((series, drawn, key))
    return {"x": x, "y": y, "curves": curves}


def _paths(series: Series, places: list[tuple[float, float]], marker: str) -> tuple[str, str]:
    """The line through these places and the markers at them, as far as the style has either."""
    move = "V{1:.1f}H{0:.1f}" if series.style == "steps" else "L{0:.1f} {1:.1f}"
    starts = [f"M{x:.1f} {y:.1f}" for x, y in places]
    line = "".join([*starts[:1], *(move.format(*place) for place in places[1:])])
    markers = "".join(start + marker for start in starts)
    return line * (series.style != "dots"), markers * (series.style in ("points", "dots"))


def _round_ticks(values: Sequence[float]) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten that enclose the values.

    >>> _round_ticks([3, 26]), _round_ticks([0, 2]), _round_ticks([0.1, 2.4]), _round_ticks([7])
    ([0, 5, 10, 15, 20, 25, 30], [0, 1, 2], [0.0, 0.5, 1.0, 1.5, 2.0, 2.5], [7, 8])
    """
    low, high = min(values, default=0), max(values, default=0)
    least = (max(high - low, abs(high) / 1000) or 1) / _INTERVALS
    if all(isinstance(value, int) for value in values):
        least = max(least, 1)
    unit = 10 ** math.floor(math.log10(least))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least)
    first = math.floor(low / step)
    return [step * k for k in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _powers_of_ten(values: Sequence[float]) -> list[float]:
    """Ticks that enclose the positive values."""
    logs = [math.log10(value) for value in values if value > 0] or [0]
    return [10.0**power for power in _round_ticks([math.floor(min(logs)), math.ceil(max(logs))])]
