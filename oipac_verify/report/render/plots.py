"""Plots as inline SVG. Curves differ in their dashes and markers as well as in colour."""

import io
import re
from itertools import cycle

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from oipac_verify.report.blocks import Plot

__all__ = ["draw"]

_HALF_A_LINE = 24
_LOOKS = (
    ("#1d4f91", "-", "o"),
    ("#b4500f", "--", "s"),
    ("#1b7351", "-.", "^"),
    ("#7a3e9d", ":", "D"),
    ("#444b55", (0, (6, 2, 1, 2, 1, 2)), "v"),
)


def draw(plot: Plot) -> str:
    """The same plot always gives the same text. The legend is drawn above the axes."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(
            {"font.size": 12, "svg.fonttype": "none", "svg.hashsalt": plot.caption}
        )
        figure = Figure(figsize=(6, 4.4), layout="constrained")
        axes = figure.add_subplot()
        for series, (colour, dashes, marker) in zip(plot.series, cycle(_LOOKS)):
            axes.plot(
                series.x,
                series.y,
                label=series.name,
                color=colour,
                linewidth=2.2,
                linestyle="none" if series.style == "dots" else dashes,
                marker=marker if series.style in ("points", "dots") else "",
                markersize=9 if len(series.x) < 20 else 5,
                markerfacecolor="none" if series.style == "points" else colour,
                drawstyle="steps-pre" if series.style == "steps" else "default",
            )
        axes.set(xlabel=plot.x_label, ylabel=plot.y_label)
        for name, axis in (("x", axes.xaxis), ("y", axes.yaxis)):
            if name in plot.log:
                axes.set(**{f"{name}scale": "log"})
                axis.set_minor_locator(NullLocator())
                axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
            elif all(isinstance(v, int) for series in plot.series for v in getattr(series, name)):
                axis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e3e6ea")
        columns = 1 if any(len(series.name) > _HALF_A_LINE for series in plot.series) else 2
        figure.legend(loc="outside upper center", ncols=columns, frameon=False, handlelength=2.6)
        drawn = io.StringIO()
        figure.savefig(
            drawn, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    svg = drawn.getvalue()
    # Each figure names its groups alike, and its style sheet would apply to the whole page.
    return re.sub(r'(?<=<g) id="[^"]*"|<style.*?</style>', "", svg[svg.index("<svg") :])
