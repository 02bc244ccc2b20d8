"""Checking a model selection: the counts against the auditor's table, then each bound."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from oipac_verify.bounds.arguments import count, probability, proportion
from oipac_verify.bounds.binomial import binomial_bound, check_counts, tail_at_most
from oipac_verify.bounds.decimals import exact_text, shown_above, shown_below
from oipac_verify.bounds.enclosures import at_most, ball
from oipac_verify.formats.container import Document
from oipac_verify.formats.selection import SelectionCertificate
from oipac_verify.formats.tables import Sample, TableRecord
from oipac_verify.verifier.choices import check_rows, label_splits, open_columns
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Findings, Status
from oipac_verify.verifier.table import TABLE_PINS, check_table

__all__ = ["PINS", "assumptions", "check", "check_accuracy", "count_errors"]

PINS = TABLE_PINS

_LARGEST_DELTA = Fraction(1, 2)
"""Past this, a bound can lie below the observed error, so δ must be the auditor's."""

_STATUS = {True: Status.HOLDS, False: Status.REFUTED, None: Status.UNDECIDED}


def check(document: Document, options: Options) -> Findings:
    """Decide a selection certificate. Without the auditor's table it is undecided at best."""
    certificate = SelectionCertificate.from_document(document)
    errors, rows = certificate.selected_errors, certificate.rows
    check_counts(errors, rows)
    delta = probability(certificate.delta, "delta")
    level = delta / count(certificate.tried, "tried")
    sample, checks = check_table(certificate.table, options, predictions=True)
    # A record could hide the columns that it left out, so count those of the auditor's table.
    record = certificate.table if sample is None else sample.record
    checks += [
        _check_errors(certificate, sample),
        _check_selected(certificate),
        _check_tried(certificate, record, options),
        *check_rows(record, options),
    ]
    asked = None if options.delta is None else probability(options.delta, "delta")
    if asked is None and delta > _LARGEST_DELTA:
        detail = "at this δ a bound may fail more often than not: if it is yours, say --delta"
        checks.append(Check("delta", Status.UNDECIDED, detail))
    settled = all(check.status in (Status.HOLDS, Status.NOTE) for check in checks)
    chance = f"except with probability {exact_text(delta)}, the true risk is at most"
    bounds = [
        _check_binomial("risk_bound", certificate, level, chance),
        _check_hoeffding(certificate, level),
        _check_binomial("naive_bound", certificate, delta, "a sole candidate's would be at most"),
        asked and _note_bound(certificate, asked),
        check_accuracy(certificate, min(asked or delta, delta)),
    ]
    checks += [bound if settled else _doubted(bound) for bound in bounds if bound]
    facts = {
        "table": record.describe(),
        "selected": certificate.selected,
        "errors": errors,
        "rows": rows,
        "tried": certificate.tried,
        "delta": exact_text(delta),
    }
    return Findings(tuple(checks), facts, assumptions(record, certificate.tried))


def count_errors(sample: Sample) -> NDArray[np.int64]:
    """The errors of each column of predictions."""
    wrong = np.asarray(sample.labels != sample.points.T)
    return np.array([np.count_nonzero(column) for column in wrong], dtype=np.int64)


def assumptions(table: TableRecord, tried: int) -> tuple[str, ...]:
    """What the bounds rest on, in words."""
    sentences = [
        "the rows are independent draws from the distribution that new data will come from",
        "every candidate, and δ, was fixed before these rows were seen: none was trained or "
        "tuned on them, or proposed after seeing another's score on them",
        f"no more than {tried:,} candidates were tried",
    ]
    if others := len(table.columns) - len(table.features) - 1:
        sentences[-1] += f"; {others:,} other columns of the table were left out"
    if len(table.positive) > 1 or len(table.negative) > 1:
        sentences.append("labels count only as +1 or −1: confusing two of one sign is no error")
    if not table.whole:
        sentences.append("the rows were chosen without looking at them")
    return tuple(sentences)


def check_accuracy(certificate: SelectionCertificate, delta: Fraction) -> Check | None:
    """Whether the rows support the claimed accuracy, contradict it, or are too few to say."""
    if certificate.claimed_accuracy is None:
        return None
    claimed = proportion(certificate.claimed_accuracy, "claimed_accuracy")
    errors, rows = certificate.selected_errors, certificate.rows
    level = delta / certificate.tried
    least = shown_below(1 - binomial_bound(errors, rows, level))
    claim = f"an accuracy of {exact_text(claimed)}"
    if claimed == 0 or tail_at_most(errors, rows, 1 - claimed, level):
        detail = f"{claim} is supported at δ = {exact_text(delta)}, as is {least}"
        return Check("accuracy", Status.HOLDS, detail, "Arb", vacuous=claimed == 0)
    # The winner is right at least as often as the truly best candidate, so this needs no union.
    if tail_at_most(rows - errors, rows, claimed, delta):
        most = shown_above(binomial_bound(rows - errors, rows, delta))
        detail = f"{claim} is rejected at δ = {exact_text(delta)}: the rows allow at most {most}"
        return Check("accuracy", Status.REFUTED, detail, "Arb", witness={"accuracy_at_most": most})
    detail = f"{claim} is neither supported nor rejected: the rows support only {least}"
    return Check("accuracy", Status.UNDECIDED, detail, "Arb")


def _check_errors(certificate: SelectionCertificate, sample: Sample | None) -> Check:
    if sample is None:
        detail = "the counts were not compared with their table; give it with --data"
        return Check("errors", Status.UNDECIDED, detail)
    if len(sample.points) != certificate.rows:
        witness = {"claimed": certificate.rows, "counted": len(sample.points)}
        return Check("errors", Status.REFUTED, "the rows are miscounted", witness=witness)
    counts = zip(sample.features, certificate.errors.tolist(), count_errors(sample), strict=True)
    for name, claimed, counted in counts:
        if claimed != counted:
            found = {"candidate": name, "claimed": claimed, "counted": int(counted)}
            return Check("errors", Status.REFUTED, "errors are miscounted", witness=found)
    return Check("errors", Status.HOLDS, "every candidate's errors match the table", "integers")


def _check_selected(certificate: SelectionCertificate) -> Check:
    first = certificate.table.features[int(certificate.errors.argmin())]
    if first != certificate.selected:
        detail = "it is not the first candidate with the fewest errors"
        return Check("selected", Status.REFUTED, detail, witness={"first": first})
    return Check("selected", Status.HOLDS, "no candidate shown has fewer errors", "integers")


def _check_tried(certificate: SelectionCertificate, record: TableRecord, options: Options) -> Check:
    shown = len(certificate.errors)
    if certificate.tried < shown:
        detail = "the bounds pay for fewer candidates than were compared"
        return Check("tried", Status.REFUTED, detail, witness={"candidates": shown})
    columns, splits = open_columns(record, options), label_splits(record, options)
    if certificate.tried < columns:
        detail = (
            "the bounds do not pay for the columns that were left out, perhaps for their errors: "
            "if they are no candidates, say it with --ignore or --features"
        )
        return Check("tried", Status.UNDECIDED, detail)
    if certificate.tried < columns * splits:
        detail = (
            "the bounds do not pay for grouping the label's values, perhaps for the result: "
            "if you chose so in advance, say it with --positive"
        )
        return Check("tried", Status.UNDECIDED, detail)
    return Check("tried", Status.HOLDS, f"the bounds pay for all {shown:,} shown", "integers")


def _check_binomial(
    name: str, certificate: SelectionCertificate, level: Fraction, phrase: str
) -> Check:
    errors, rows = certificate.selected_errors, certificate.rows
    bound = proportion(getattr(certificate, name), name)
    valid = bound == 1 or tail_at_most(errors, rows, bound, level)
    if not valid:
        detail = f"the binomial tail at {exact_text(bound)} is not within {shown_above(level)}"
        witness = {"valid_bound": exact_text(binomial_bound(errors, rows, level))}
        return Check(name, _STATUS[valid], detail, "Arb", witness=witness)
    detail = f"{phrase} {shown_above(bound)}, by the exact binomial tail at {shown_above(level)}"
    return Check(name, Status.HOLDS, detail, "Arb", bound == 1, values={"bound": str(bound)})


def _check_hoeffding(certificate: SelectionCertificate, level: Fraction) -> Check:
    name, rows = "hoeffding_bound", certificate.rows
    bound = proportion(certificate.hoeffding_bound, name)
    radius = bound - Fraction(certificate.selected_errors, rows)
    valid = bound == 1 or (
        radius > 0 and at_most(lambda: ball(1 / level).log(), 2 * rows * radius**2)
    )
    if not valid:
        detail = f"{exact_text(bound)} is below errors/rows + sqrt(ln(tried/δ) / (2·rows))"
        return Check(name, _STATUS[valid], detail, "Arb")
    detail = f"Hoeffding's inequality gives {shown_above(bound)}"
    return Check(name, Status.HOLDS, detail, "Arb", bound == 1, values={"bound": str(bound)})


def _note_bound(certificate: SelectionCertificate, delta: Fraction) -> Check:
    bound = binomial_bound(certificate.selected_errors, certificate.rows, delta / certificate.tried)
    detail = f"at your δ = {exact_text(delta)} the risk bound is {shown_above(bound)}"
    return Check("delta", Status.NOTE, detail, "Arb", bound == 1, values={"bound": str(bound)})


def _doubted(bound: Check) -> Check:
    return replace(bound, detail=f"only if all the checks above held: {bound.detail}")
