"""The page of a simulation."""

from collections.abc import Iterator

from oipac_verify.bounds.decimals import exact_text, shown_above, shown_below
from oipac_verify.formats.container import Document
from oipac_verify.formats.experiment import ExperimentCertificate
from oipac_verify.report.blocks import Block, Checklist, Formula, Plot, Section, Series, Table
from oipac_verify.report.findings import failure_sections, mark_of
from oipac_verify.verifier.experiment.figures import Figures
from oipac_verify.verifier.outcome import Report, Status

__all__ = ["answer", "sections"]

_RATE = Formula(
    "rate = √(L*·u/n) + u/n, with u = d + ln(1/δ)",
    r"\mathrm{rate} = \sqrt{\frac{L^* u}{n}} + \frac{u}{n}, \qquad u = d + \ln\frac{1}{\delta}",
)


def answer(report: Report) -> list[Block]:
    """What the terminal says of a verified certificate, between its failures and assumptions."""
    holding = (check for check in report.checks if check.status in ("holds", "note"))
    return [Checklist([(mark_of(report, c.name), f"{c.name}: {c.detail}") for c in holding])]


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
    constants = figures.constants
    rates = [float(cell.rate) for cell in figures.cells]
    series = [
        Series(name, rates, [float(cell.excess[key]) for cell in figures.cells], "dots")
        for name, key in (("Learner, mean", "learner_mean"), ("ERM, mean", "erm_mean"))
    ]
    series.append(Series("The rate itself", sorted(rates), sorted(rates), "line"))
    yield Plot("A mark for each sample size and best risk.", "Rate", "Excess risk", series)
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
    yield Table(("L*", "n", "Rate", *(name.replace("_", " ") for name in constants)), rows)
