"""Checking an audit: the counts against the auditor's table, then each bound and each claim.

The certificate's bounds are checked at its own δ. Its claims are decided at the auditor's δ, and
the report's figures are derived afresh at that δ, since whoever made the certificate chose theirs.
A threshold's test also needs a target that was fixed in advance. So unless the auditor pins the
target, the figures are ones that hold for every target, and the certificate's own are conditional.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np
from msgspec import to_builtins

from oipac_verify.bounds.arguments import count, probability, proportion
from oipac_verify.bounds.binomial import check_counts
from oipac_verify.bounds.decimals import exact_text, shown_above
from oipac_verify.errors import InputError
from oipac_verify.formats.container import Document
from oipac_verify.formats.selection import Count, Counts, SelectionCertificate
from oipac_verify.formats.tables import Outcomes, TableRecord
from oipac_verify.specification.audit.claims import decisions
from oipac_verify.specification.audit.counts import count_errors, count_misses
from oipac_verify.specification.audit.metrics import ROWS
from oipac_verify.specification.audit.question import DEFAULT_DELTA, Question, column_names
from oipac_verify.specification.audit.statements import statements
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Findings, Status
from oipac_verify.verifier.selection.bounds import check_bounds, check_risk_bounds
from oipac_verify.verifier.selection.choices import QUESTION_PINS, check_choices, open_columns
from oipac_verify.verifier.table import TABLE_PINS, check_outcomes, check_table

__all__ = ["PINS", "check"]

PINS = TABLE_PINS | QUESTION_PINS

_LARGEST_DELTA = Fraction(1, 2)
"""Past this, a bound can lie below the observed error, so δ must be the auditor's."""


def check(document: Document, options: Options) -> Findings:
    """Decide a selection certificate. Without the auditor's table it is undecided at best."""
    certificate = SelectionCertificate.from_document(document)
    check_counts(0, certificate.rows)
    delta = probability(certificate.delta, "delta")
    asked = probability(DEFAULT_DELTA if options.delta is None else options.delta, "delta")
    question = _question(certificate)
    counts = _stated_counts(certificate, question)
    outcomes, checks = _read(certificate.table, options)
    # A record could hide the columns that it left out, so take those of the auditor's table.
    table = certificate.table if outcomes is None else outcomes.record
    pair = column_names(table, question.compare)
    seen = replace(question, record=table, compare=(pair[0], pair[-1]) if pair else None)
    open_target = bool(table.scores) and options.require is None
    if open_target:
        seen = replace(seen, required={}, tried=max(seen.tried, open_columns(seen, options)))
    checks += [_check_counts(certificate, question, outcomes), *_check_selected(certificate)]
    checks += check_choices(seen, outcomes, options)
    if options.delta is None and delta > _LARGEST_DELTA:
        detail = "at this δ a bound may fail more often than not: if it is yours, say --delta"
        checks.append(Check("delta", Status.UNDECIDED, detail))
    settled = all(check.status in (Status.HOLDS, Status.NOTE) for check in checks)
    if question.plain:
        results = check_risk_bounds(certificate, counts["accuracy"][0], delta)
    else:
        results = [check_bounds(certificate, statements(question, counts, delta))]
    for metric, status, detail, vacuous, witness in decisions(question, counts, asked):
        results.append(Check(metric, Status(status), detail, "Arb", vacuous, witness))
    if open_target:
        results = list(map(_if_fixed_in_advance, results))
    if counts and (options.delta is not None or delta <= _LARGEST_DELTA):
        results.append(_conclusions(seen, counts, asked, open_target=open_target))
    checks += [result if settled else _doubted(result) for result in results]
    facts = {
        "table": table.describe(),
        "question": seen.describe(),
        "selected": certificate.selected,
        "errors": certificate.selected_errors,
        "threshold": certificate.threshold,
        "rows": certificate.rows,
        "tried": certificate.tried,
        "your_delta": exact_text(asked),
        "delta": exact_text(delta),
    }
    stated = {name: fact for name, fact in facts.items() if fact is not None}
    return Findings(tuple(checks), stated, seen.assumptions())


def _question(certificate: SelectionCertificate) -> Question:
    targets = dict(certificate.required or {})
    if certificate.claimed_accuracy is not None:
        if "accuracy" in targets:
            raise InputError("an accuracy is both claimed and required")
        targets["accuracy"] = certificate.claimed_accuracy
    required = {
        metric: proportion(text, f"the claimed {metric}") for metric, text in targets.items()
    }
    table, tried = certificate.table, count(certificate.tried, "tried")
    if table.scores and not required:
        raise InputError("an audit of scores must say what its threshold is required to achieve")
    return Question(
        table, certificate.rows, certificate.metrics, required, certificate.compare, tried
    )


def _stated_counts(certificate: SelectionCertificate, question: Question) -> Counts:
    """The counts, once the certificate is seen to have the fields that its question calls for."""
    risks = (certificate.risk_bound, certificate.hoeffding_bound, certificate.naive_bound)
    if question.plain:
        if None in risks or certificate.counts or certificate.bounds:
            raise InputError("an audit of accuracy alone states three risk bounds, and no others")
        return {"accuracy": (Count(certificate.rows, certificate.selected_errors or 0),)}
    if any(risks):
        raise InputError("risk bounds beside other bounds would not share δ with them")
    counts, groups = certificate.counts or {}, len(question.record.groups) or 1
    chosen = certificate.selected is not None or certificate.threshold is not None
    shape = {metric: len(parts) for metric, parts in counts.items()}
    if shape != dict.fromkeys(question.metrics if chosen else (), groups):
        raise InputError("counts must hold one count for each metric and each group")
    if any(sum(part.rows for part in parts) > certificate.rows for parts in counts.values()):
        raise InputError("the counts are about more rows than the certificate has")
    return {metric: counts[metric] for metric in question.metrics if chosen}


def _read(record: TableRecord, options: Options) -> tuple[Outcomes | None, list[Check]]:
    if record.classes:
        return check_outcomes(record, options)
    # The record of a version 1 certificate has the digest of each cell's sign alone.
    sample, checks = check_table(record, options, predictions=True)
    if sample is None:
        return None, checks
    return Outcomes(np.asarray(sample.labels), sample.points, None, None, sample.record), checks


def _check_counts(
    certificate: SelectionCertificate, question: Question, outcomes: Outcomes | None
) -> Check:
    if outcomes is None:
        detail = "the counts can be confirmed only if --data is the table that they were taken from"
        return Check("errors", Status.UNDECIDED, detail)
    for what, place, claimed, counted in _recounted(certificate, question, outcomes):
        if claimed != counted:
            witness = {**place, "claimed": to_builtins(claimed), "counted": to_builtins(counted)}
            return Check("errors", Status.REFUTED, f"{what} are miscounted", witness=witness)
    return Check("errors", Status.HOLDS, "every count matches the table", "integers")


def _recounted(
    certificate: SelectionCertificate, question: Question, outcomes: Outcomes
) -> Iterator[tuple[str, dict[str, str], object, object]]:
    """What each count is of and where, its claimed value, and its value in the table."""
    yield "the rows", {}, certificate.rows, len(outcomes.labels)
    if certificate.errors is not None:
        errors = count_errors(outcomes, merged=question.merged and bool(question.record.classes))
        names = certificate.table.features
        for name, *pair in zip(names, certificate.errors.tolist(), errors.tolist(), strict=True):
            yield "errors", {"candidate": name}, pair[0], pair[1]
    if certificate.counts:
        choice = certificate.selected if certificate.threshold is None else certificate.threshold
        for metric, parts in count_misses(question, outcomes, choice or 0.0).items():
            groups = question.record.groups or ("all rows",)
            for group, *both in zip(groups, certificate.counts[metric], parts, strict=True):
                yield "misses", {"metric": metric, "group": group}, both[0], both[1]


def _check_selected(certificate: SelectionCertificate) -> Iterator[Check]:
    if certificate.errors is None:
        return
    first = certificate.table.features[int(certificate.errors.argmin())]
    if first == certificate.selected:
        yield Check("selected", Status.HOLDS, "no candidate shown has fewer errors", "integers")
    else:
        detail = "it is not the first candidate with the fewest errors"
        yield Check("selected", Status.REFUTED, detail, witness={"first": first})


def _conclusions(
    question: Question, counts: Counts, delta: Fraction, *, open_target: bool
) -> Check:
    # With an open target, each of the four metrics has its share of δ, whichever were asked about.
    shares = Fraction(len(question.metrics), len(ROWS)) if open_target else 1
    found = statements(question, counts, delta * shares)
    values: dict[str, object] = {
        "delta": exact_text(delta),
        "bounds": {each.name: [str(each.low), str(each.high)] for each in found},
        "vacuous": [each.vacuous for each in found],
        "lines": [each.sentence for each in found],
    }
    detail = f"at your δ = {exact_text(delta)} these bounds hold together"
    if question.plain:
        values["bound"] = str(risk := 1 - found[0].low)
        detail = f"at your δ = {exact_text(delta)} the risk bound is {shown_above(risk)}"
    return Check(
        "delta", Status.NOTE, detail, "Arb", all(each.vacuous for each in found), None, values
    )


def _if_fixed_in_advance(result: Check) -> Check:
    if result.status is not Status.HOLDS:
        return result
    condition = "only if the maker fixed the target and the column before seeing the rows"
    detail = f"{condition}, {result.detail}; if they are yours, give --require and --scores"
    return replace(result, status=Status.NOTE, detail=detail)


def _doubted(result: Check) -> Check:
    return replace(result, detail=f"only if all the checks above held: {result.detail}")
