"""A simulation's mean and tail against the rate of (1)."""

from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from oipac_verify.bounds.decimals import exact_text, shown_above
from oipac_verify.errors import InputError
from oipac_verify.report.kinds.experiment import title
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.output import atomic_write

if TYPE_CHECKING:
    from oipac_verify.auditing.simulation import SimulationResult
    from oipac_verify.specification.experiment_figures import Figures

__all__ = ["plot_format", "save_plot"]

# ERM's markers are hollow, so that the learner's show through where the two agree.
_LEARNERS = (("learner", "learner", "#0072b2", "full", 5), ("erm", "ERM", "#d55e00", "none", 8))
_MARKERS = "osD^vPX*"


def plot_format(path: PathLike) -> str:
    """The format that the file's name asks for."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".png", ".svg", ".pdf"):
        raise InputError(f"cannot write {path}: a plot's name ends in .png, .svg or .pdf")
    return suffix[1:]


def save_plot(simulation: "SimulationResult", path: PathLike) -> None:
    """Draw both panels; no window and no global state are involved."""
    kind, figures = plot_format(path), simulation.figures
    figure = Figure(figsize=(10, 4.8), dpi=130, layout="constrained")
    mean, tail = figure.subplots(1, 2, sharey=True)
    _panel(mean, figures, "mean", "Mean")
    _panel(tail, figures, "tail", f"Tail: the {exact_text(1 - figures.delta)} quantile")
    mean.set_ylabel("excess risk, L − L*")
    values = [float(value) for cell in figures.cells for value in cell.excess.values()]
    least = min((value for value in values if value), default=0.01)
    if 0 in values:
        # A logarithmic axis would drop the cells with no excess.
        mean.set_yscale("symlog", linthresh=least, linscale=0.4)
        mean.set_ylim(bottom=-least / 4)
    else:
        mean.set_yscale("log")
    risks = dict.fromkeys(cell.best_risk for cell in figures.cells)
    keys = [
        Line2D([], [], color="0.3", marker=marker, linestyle="", label=f"L* = {exact_text(risk)}")
        for risk, marker in zip(risks, cycle(_MARKERS))
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=min(len(keys), 8), frameon=False)
    figure.suptitle(title(simulation))
    with atomic_write(path) as file:
        figure.savefig(file, format=kind)


def _panel(axes: Axes, figures: "Figures", statistic: str, heading: str) -> None:
    rates = sorted(float(cell.rate) for cell in figures.cells)
    risks = dict.fromkeys(cell.best_risk for cell in figures.cells)
    for key, name, colour, fill, size in _LEARNERS:
        column = f"{key}_{statistic}"
        for risk, marker in zip(risks, cycle(_MARKERS)):
            cells = sorted((c for c in figures.cells if c.best_risk == risk), key=lambda c: c.n)
            x, y = [float(c.rate) for c in cells], [float(c.excess[column]) for c in cells]
            axes.plot(x, y, color=colour, marker=marker, fillstyle=fill, ms=size, linewidth=0.8)
        constant = figures.constants[column]
        label = f"{name}: at most {shown_above(constant, 3)} × rate"
        axes.plot(rates, [float(constant) * r for r in rates], "--", color=colour, label=label)
    axes.set(xscale="log", title=heading, xlabel="rate, √(L*·u/n) + u/n with u = d + ln(1/δ)")
    axes.grid(alpha=0.25)
    axes.legend(loc="upper left")
