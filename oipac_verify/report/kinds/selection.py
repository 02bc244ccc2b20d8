"""The page of a model selection."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from oipac_verify.bounds.decimals import shown_above
from oipac_verify.formats.container import Document
from oipac_verify.formats.selection import SelectionCertificate
from oipac_verify.report.blocks import Block, Checklist, Mark, Plot, Section, Series, Table
from oipac_verify.report.findings import failure_sections, mark_of, statement
from oipac_verify.report.wording import about, counted
from oipac_verify.verifier.outcome import Report, Verdict

__all__ = ["answer", "sections"]

_LEADERS = 10
_CURVE_POINTS = 300
_BOUNDS = {
    "risk_bound": "The exact binomial tail, paying for every candidate",
    "hoeffding_bound": "Hoeffding's inequality, paying for every candidate",
}


def answer(report: Report) -> list[Block]:
    """What the terminal says of a verified certificate, between its failures and assumptions."""
    holding = (check for check in report.checks if check.status in ("holds", "note"))
    return [Checklist([(mark_of(report, c.name), f"{c.name}: {c.detail}") for c in holding])]


def sections(document: Document, report: Report) -> list[Section]:
    found = SelectionCertificate.from_document(document)
    order, rows = np.argsort(found.errors, kind="stable"), found.rows
    rates = [Fraction(int(errors), rows) for errors in found.errors[order]]
    leaders = [
        (rank + 1, found.table.features[column], int(found.errors[column]), about(rates[rank]))
        for rank, column in enumerate(order[:_LEADERS])
    ]
    ranks = range(0, len(rates), -(-len(rates) // _CURVE_POINTS))
    curves = [
        Series("Stated error rate", [r + 1 for r in ranks], [float(rates[r]) for r in ranks]),
        Series("Stated bound on the winner", [1], [float(Fraction(found.risk_bound))], "dots"),
    ]
    candidates: list[Block] = [
        f"The certificate compares {counted(len(rates), 'candidate')} on {rows:,} rows, and"
        f" selects “{found.selected}”.",
        Table(("Rank", "Candidate", "Errors", "Rate"), leaders),
        Plot("The candidates, best first.", "Rank", "Error rate", curves),
        *statement(report, "errors", "The counts"),
    ]
    return [
        *failure_sections(report),
        Section("The candidates", candidates),
        Section("The price of choosing", list(_price(found, report))),
    ]


def _price(found: SelectionCertificate, report: Report) -> Iterator[Block]:
    yield (
        "The winner was chosen for looking good on these very rows, so its error there flatters"
        " it. The repair is to bound all the candidates at once: each gets an equal share of δ."
        " Whichever then wins is covered, except with probability δ."
    )
    if report.verdict in (Verdict.REFUTED, Verdict.MALFORMED):
        yield "No bound is drawn from a selection that fails a check."
        return
    if not report:
        yield "These bounds follow from the stated counts, but only once nothing above stays open."
    marks = {name: mark_of(report, name) if report else Mark(report.verdict) for name in _BOUNDS}
    rows = [
        (method, shown_above(Fraction(getattr(found, name))), marks[name])
        for name, method in _BOUNDS.items()
    ]
    yield Table(("Method", "True risk at most", "Outcome"), rows)
    yield (
        f"Paying for one candidate alone would give {shown_above(Fraction(found.naive_bound))}."
        " After a choice among several, that is no bound at all."
    )
    yield from statement(report, "accuracy", "The claimed accuracy")
