"""An audit on one screen, and its page."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from oipac_verify.bounds.decimals import exact_text, shown_above
from oipac_verify.formats.container import Document
from oipac_verify.formats.selection import SelectionCertificate
from oipac_verify.report.blocks import (
    Block,
    Checklist,
    Headline,
    Mark,
    Plot,
    Section,
    Series,
    Table,
)
from oipac_verify.report.findings import assumed, failure_sections, figures, statement
from oipac_verify.report.wording import about, counted
from oipac_verify.specification.audit.metrics import ROWS
from oipac_verify.verifier.outcome import Check, Report, Status

if TYPE_CHECKING:
    from oipac_verify.auditing.selection_result import AuditResult

__all__ = ["answer", "sections", "summary"]

_LEADERS = 10
_CURVE_POINTS = 300
_MOST_BOUNDS = 8
_FATES = {0: "supported", 1: "rejected", 3: "undecided"}
_PRICE = (
    "The winner was chosen for looking good on these very rows, so its error there flatters it."
    " The repair is to bound all the candidates at once: each gets an equal share of δ. Whichever"
    " then wins is covered, except with probability δ."
)


def summary(result: "AuditResult", *, verbose: bool = False) -> list[Block]:
    """What `oipac audit` prints. With `verbose` it has every group, and the other risk bounds."""
    question, certificate = result.question, result.certificate
    word = _FATES[result.exit_code] if result.claims else "audited"
    blocks: list[Block] = [Headline(Mark(word), question.describe()), *_choice(certificate)]
    if question.merged and result.unmerged_errors is not None:
        blocks.append(f"on the labels as they are, it errs on {result.unmerged_errors:,} rows")
    if result.observed:
        (positives,), (negatives,) = result.observed["recall"], result.observed["fpr"]
        blocks.append(
            f"on these rows it misses {positives.misses:,} of {positives.rows:,} positives, and "
            f"raises a false alarm on {negatives.misses:,} of {negatives.rows:,} negatives"
        )
    bounds = [(each.sentence, each.vacuous) for each in result.statements]
    delta = exact_text(Fraction(certificate.delta))
    blocks += _findings(f"δ = {delta}", bounds, result.claims, whole=verbose)
    if question.plain:
        blocks += _risks(certificate, verbose=verbose)
    return [*blocks, assumed(result.assumptions)]


def answer(report: Report) -> list[Block]:
    """What `oipac verify` says, between a certificate's failures and its assumptions."""
    return _answer(report, whole=False)


def sections(document: Document, report: Report) -> list[Section]:
    found = SelectionCertificate.from_document(document)
    page = failure_sections(report)
    if len(figures(report, "delta").get("lines", ())) > _MOST_BOUNDS:
        page.append(Section("Every bound", _answer(report, whole=True)))
    if found.errors is not None:
        page.append(Section("The candidates", list(_candidates(found, report))))
    # Bounds at a δ that the maker chose could flatter, so they are shown only at the auditor's.
    if (
        found.tried > 1
        and found.risk_bound
        and report
        and report.facts["delta"] == report.facts["your_delta"]
    ):
        page.append(Section("The price of choosing", [_PRICE, *_risks(found, verbose=True)]))
    return page


def _answer(report: Report, *, whole: bool) -> list[Block]:
    """The figures are the verifier's own, at the auditor's δ, and only if the counts are sound."""
    facts, derived = report.facts, figures(report, "delta")
    claims = [check for check in report.checks if check.name in ROWS]
    others = {check.status for check in report.checks if check not in claims}
    blocks: list[Block] = [f"{name}: {facts[name]}" for name in ("question", "table") if facts]
    if not derived or not others <= {Status.HOLDS, Status.NOTE}:
        return [
            *blocks,
            "No bound is drawn from an audit while one of its checks fails or stays open.",
        ]
    if "threshold" in facts:
        blocks.append(_threshold(facts["threshold"]))
    else:
        blocks.append(_selected(facts["selected"], facts["errors"], facts["rows"], facts["tried"]))
    bounds = list(zip(derived["lines"], derived["vacuous"], strict=True))
    # A claim that does not hold is already listed among the failures.
    calm = [claim for claim in claims if claim.status in (Status.HOLDS, Status.NOTE)]
    return blocks + _findings(f"δ = {derived['delta']}", bounds, calm, whole=whole)


def _findings(
    delta: str, bounds: Sequence[tuple[str, bool]], claims: Iterable[Check], *, whole: bool
) -> list[Block]:
    shown = bounds if whole else bounds[:_MOST_BOUNDS]
    rows = [(Mark("vacuous" if vacuous else "holds"), sentence) for sentence, vacuous in shown]
    if rest := len(bounds) - len(shown):
        rows.append((Mark("note"), f"and {rest:,} more with fewer misses, which --verbose lists"))
    # A rejection tests the other tail, at a δ of its own, so it does not hold at once with these.
    rejected: list[tuple[Mark, str]] = []
    for claim in claims:
        row = Mark("vacuous" if claim.vacuous else claim.status), claim.detail
        (rejected if claim.status is Status.REFUTED else rows).append(row)
    lead = f"on new data, {'all at once, ' * (len(bounds) > 1)}except with probability {delta}:"
    blocks: list[Block] = [lead, Checklist(rows)] if bounds else [Checklist(rows)]
    return [*blocks, "by a separate test:", Checklist(rejected)] if rejected else blocks


def _choice(found: SelectionCertificate) -> Iterator[str]:
    if found.errors is None:
        yield _threshold(found.threshold)
        return
    errors = int(found.errors.min())
    ties = int((found.errors == errors).sum())
    yield _selected(str(found.selected), errors, found.rows, found.tried)
    if ties > 1:
        yield f"it is the first of {ties:,} that tie"


def _selected(name: str, errors: int, rows: int, tried: int) -> str:
    among = f", the fewest of {counted(tried, 'candidate')}" * (tried > 1)
    return f"selected: {name}, with {counted(errors, 'error')} on {counted(rows, 'row')}{among}"


def _threshold(threshold: float | None) -> str:
    if threshold is None:
        return (
            "no threshold can be certified: that takes more rows, better scores or a milder target"
        )
    return f"threshold: {threshold!r}; a score at or above it is positive"


def _risks(found: SelectionCertificate, *, verbose: bool) -> list[Block]:
    exact, hoeffding, naive = (
        shown_above(Fraction(bound or 1))
        for bound in (found.risk_bound, found.hoeffding_bound, found.naive_bound)
    )
    alone = "NOT valid after selection" if found.tried > 1 else "the same, with one candidate"
    if not verbose:
        unpaid = f"; the naive {naive} is {alone}" * (found.tried > 1)
        return [f"so the risk is at most {exact}{unpaid}"]
    rows = [
        ("exact binomial tail, paying for every candidate", exact, "the guarantee"),
        ("Hoeffding, paying for every candidate", hoeffding, "valid, but looser"),
        ("exact binomial tail, paying for one", naive, alone),
    ]
    return [Table(("Method", "Risk at most", "Remark"), rows)]


def _candidates(found: SelectionCertificate, report: Report) -> Iterator[Block]:
    errors = np.asarray(found.errors)
    order = np.argsort(errors, kind="stable")
    rates = [Fraction(int(count), found.rows) for count in errors[order]]
    yield (
        f"The certificate compares {counted(len(rates), 'candidate')} on {found.rows:,} rows, and"
        f" selects “{found.selected}”."
    )
    leaders = [
        (rank + 1, found.table.features[column], int(errors[column]), about(rates[rank]))
        for rank, column in enumerate(order[:_LEADERS])
    ]
    yield Table(("Rank", "Candidate", "Errors", "Rate"), leaders)
    if len(rates) > 2:
        ranks = range(0, len(rates), -(-len(rates) // _CURVE_POINTS))
        curve = Series(
            "Stated error rate", [r + 1 for r in ranks], [float(rates[r]) for r in ranks]
        )
        yield Plot("The candidates, best first.", "Rank", "Error rate", [curve])
    yield from statement(report, "errors", "The counts")
