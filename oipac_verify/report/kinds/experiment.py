"""A simulation, in the terminal and on its page."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from oipac_verify.bounds.decimals import exact_text, shown_above, shown_below
from oipac_verify.formats.container import Document
from oipac_verify.formats.experiment import ExperimentCertificate
from oipac_verify.report.blocks import Block, Checklist, Formula, Mark, Plot, Section, Series, Table
from oipac_verify.report.findings import assumed, fact_texts, failure_sections, mark_of
from oipac_verify.specification.experiment_figures import Coverage, Figures
from oipac_verify.specification.trials import ASSUMPTIONS
from oipac_verify.verifier.outcome import Check, Report, Status

if TYPE_CHECKING:
    from oipac_verify.auditing.simulation import SimulationResult

__all__ = ["answer", "sections", "summary", "title"]

_RATE = Formula(
    "rate = √(L*·u/n) + u/n, with u = d + ln(1/δ)",
    r"\mathrm{rate} = \sqrt{\frac{L^* u}{n}} + \frac{u}{n}, \qquad u = d + \ln\frac{1}{\delta}",
)


def title(simulation: "SimulationResult") -> str:
    """The design in one line."""
    design = simulation.certificate.design
    bags = f" with {design.bags:,} bags" if design.bags else ""
    return (
        f"{design.family} family, d = {design.vc_dimension}, {design.rule} rule{bags}, "
        f"δ = {exact_text(simulation.figures.delta)}, {design.trials:,} trials a cell, "
        f"seed {design.seed}"
    )


def summary(simulation: "SimulationResult", *, verbose: bool = False) -> list[Block]:
    """The excess risks cell by cell, and how the bounds fared; with `verbose`, one by one."""
    return [
        title(simulation),
        "excess risk, against the rate √(L*·u/n) + u/n with u = d + ln(1/δ); a tail is the 1 − δ "
        "quantile",
        _table(simulation.figures),
        _coverage(simulation.coverage, verbose=verbose),
        assumed(ASSUMPTIONS),
    ]


def answer(report: Report) -> list[Block]:
    """What the terminal says of a verified certificate, between its failures and assumptions."""
    checks = [check for check in report.checks if check.status is not Status.REFUTED]
    rows = [
        (Mark(check.status), f"{check.name}: {check.detail}")
        for check in checks
        if check.status is Status.HOLDS and check.name.startswith(("trials", "constant."))
    ]
    design = ", ".join(f"{name} {text}" for name, text in fact_texts(report).items())
    bounds = [check for check in checks if check.name.startswith("coverage.")]
    return [design, Checklist(rows), _coverage(bounds, verbose=False)]


def _coverage(bounds: Sequence[Check | Coverage], *, verbose: bool) -> Checklist:
    """A row for each bound that failed, one for all that held, and one for the vacuous ones."""
    rows, groups = [], {"holds": list[str](), "vacuous": list[str]()}
    for bound in bounds:
        name = bound.name.removeprefix("coverage.")
        word = "vacuous" if bound.vacuous and bound.status == "holds" else str(bound.status)
        if verbose or word == "refuted":
            rows.append((Mark(word), f"{name}: {bound.detail}"))
        elif word in groups:
            groups[word].append(name)
    meanings = {"holds": "were wrong no more often than δ allows", "vacuous": "could not fail"}
    for word, names in groups.items():
        if names:
            rows.append((Mark(word), f"bounds that {meanings[word]}: {', '.join(names)}"))
    return Checklist(rows)


def sections(document: Document, report: Report) -> list[Section]:
    found = failure_sections(report)
    if mark_of(report, "trials").word != Status.HOLDS:
        return [*found, Section("Excess risk", ["No figure is drawn from unconfirmed trials."])]
    certificate = ExperimentCertificate.from_document(document)
    figures = Figures.of(certificate.design, certificate.outcomes)
    rows = [
        (check.name.removeprefix("coverage."), mark_of(report, check.name), check.detail)
        for check in report.checks
        if check.name.startswith("coverage.")
    ]
    coverage: list[Block] = [
        "A bound promises to be wrong in at most a share δ of trials. A simulation can catch a"
        " false promise; it cannot prove a true one.",
        Table(("Bound", "Outcome", "In these trials"), rows),
    ]
    return [*found, Section("Excess risk", list(_excess(figures))), Section("The bounds", coverage)]


def _excess(figures: Figures) -> Iterator[Block]:
    yield (
        "Each trial draws a sample from a known distribution, so a classifier's true risk can be"
        " computed. Its excess over the best risk L* is compared with the optimal rate of (1),"
        " both for the learner and for empirical risk minimisation (ERM). A tail is the"
        " 1 − δ quantile."
    )
    yield _RATE
    rates = [float(cell.rate) for cell in figures.cells]
    series = [
        Series(name, rates, [float(cell.excess[key]) for cell in figures.cells], "dots")
        for name, key in (("Learner, mean", "learner_mean"), ("ERM, mean", "erm_mean"))
    ]
    series.append(Series("The rate itself", sorted(rates), sorted(rates), "line"))
    yield Plot("A mark for each sample size and best risk.", "Rate", "Excess risk", series)
    yield _table(figures)


def _table(figures: Figures) -> Table:
    constants = figures.constants
    rows = [
        (
            exact_text(cell.best_risk),
            f"{cell.n:,}",
            shown_below(cell.rate, 3),
            *(shown_above(cell.excess[name], 3) for name in constants),
        )
        for cell in figures.cells
    ]
    rows.append(
        ("Largest ratio to the rate", "", "", *(shown_above(c, 3) for c in constants.values()))
    )
    return Table(("L*", "n", "Rate", *(name.replace("_", " ") for name in constants)), rows)
