"""A simulation as plain text."""

from typing import TYPE_CHECKING

from oipac_verify.bounds.decimals import exact_text, shown_above, shown_below
from oipac_verify.report.render.columns import aligned
from oipac_verify.report.render.terminal import join_lines
from oipac_verify.specification.trials import ASSUMPTIONS

if TYPE_CHECKING:
    from oipac_verify.auditing.simulation import SimulationResult

__all__ = ["experiment_text", "title"]


def title(simulation: "SimulationResult") -> str:
    """The design in one line."""
    design = simulation.certificate.design
    return (
        f"{design.family} family, d = {design.vc_dimension}, {design.rule} rule, "
        f"δ = {exact_text(simulation.figures.delta)}, {design.trials:,} trials a cell, "
        f"seed {design.seed}"
    )


def experiment_text(simulation: "SimulationResult") -> str:
    """The excess risks cell by cell, the constants observed, and how each bound fared."""
    figures = simulation.figures
    constants = figures.constants
    rows = [("L*", "n", "rate", *(name.replace("_", " ") for name in constants))]
    for cell in figures.cells:
        excess = (shown_above(cell.excess[name], 3) for name in constants)
        rows.append((exact_text(cell.best_risk), f"{cell.n:,}", shown_below(cell.rate, 3), *excess))
    rows.append(("constant", "", "", *(shown_above(value, 3) for value in constants.values())))
    bounds = (
        (
            check.name.removeprefix("coverage."),
            "REFUTED" if check.status == "refuted" else "VACUOUS" * check.vacuous,
            check.detail,
        )
        for check in simulation.coverage
    )
    return join_lines(
        [
            title(simulation),
            "excess risk, against the rate √(L*·u/n) + u/n with u = d + ln(1/δ):",
            *aligned(rows),
            "a tail is the 1 − δ quantile; a constant is the largest ratio to the rate",
            "bounds:",
            *aligned(bounds),
            *(f"assumed: {sentence}" for sentence in ASSUMPTIONS),
        ]
    )
