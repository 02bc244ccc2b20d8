"""Auditing classifiers on held-out rows: metrics, claims, thresholds, groups and comparisons."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from oipac_verify.auditing.selection_result import AuditResult, risk_bounds
from oipac_verify.auditing.thresholds import best_threshold
from oipac_verify.bounds.arguments import count, probability
from oipac_verify.errors import InputError
from oipac_verify.formats.selection import SelectionCertificate
from oipac_verify.formats.tables import Outcomes, Selection, read_outcomes
from oipac_verify.formats.tables.record import listed
from oipac_verify.formats.tables.selection import members
from oipac_verify.formats.tables.sources import open_table
from oipac_verify.formats.tables.table import looks_numeric
from oipac_verify.results import check_destination
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.numbers import Rational
from oipac_verify.specification.audit.claims import decisions
from oipac_verify.specification.audit.counts import count_errors, count_misses
from oipac_verify.specification.audit.metrics import metrics_of, requirements_of
from oipac_verify.specification.audit.question import DEFAULT_DELTA, Question, column_names, pair_of
from oipac_verify.specification.audit.statements import statements
from oipac_verify.verifier.outcome import Check, Status

__all__ = ["AuditResult", "audit"]


def audit(
    data: Any,
    *,
    models: Any = None,
    label: str | int | None = None,
    metric: str | Sequence[str] | None = None,
    require: str | Sequence[str] | None = None,
    claimed_accuracy: Rational | None = None,
    scores: str | int | None = None,
    by: Any = None,
    compare: str | Sequence[str | int] | None = None,
    delta: Rational = DEFAULT_DELTA,
    tried: Rational | None = None,
    features: Sequence[str | int] | None = None,
    ignore: Sequence[str | int] | None = None,
    rows: str | Sequence[int] | None = None,
    positive: Sequence[Any] | None = None,
    header: bool | None = None,
    output: PathLike | None = None,
) -> AuditResult:
    """Bound the true performance of the best candidate, or of a threshold, paying for the choice.

    The cost is that of reading the table, and for a threshold that of sorting its scores.

    Parameters
    ----------
    data
        A path, a data frame, a dictionary of columns or `(predictions, labels)`, with a column for
        each candidate. With `models`, the held-out pair `(X, y)`.
    models
        A fitted model or search, or a list or a dictionary of them.
    label
        The column of true labels.
    metric
        One or more of "accuracy", "recall", "precision" and "fpr". The default is those that are
        required, or else accuracy.
    require
        One or more requirements, such as "recall>=0.9" or "fpr<=0.01". With `scores` the threshold
        must meet them. Otherwise each is a claim to decide.
    claimed_accuracy
        Short for `require="accuracy>=..."`.
    scores
        The column of scores to find a threshold for. With `models`, True or the name of the method.
    by
        The column of groups. With `models`, a column of X, or each row's group.
    compare
        Two candidates to test against each other.
    delta
        The chance that any bound of the report fails.
    tried
        The number of all candidates, if more were tried than the table shows.
    features, ignore, rows, positive, header
        The part of the table to use, as in docs/tables.md.
    output
        A .json or .npz file for the certificate.

    Returns
    -------
    AuditResult
        It is false if a claim is rejected or undecided, or if no threshold can be certified.

    Raises
    ------
    InputError
        If the table cannot be read, or the question does not fit it.

    Examples
    --------
    >>> columns = {"a": [1, 0, 0, 0] * 50, "b": [1, 1, 0, 0] * 50, "y": [1, 1, 0, 1] * 50}
    >>> found = audit(columns, label="y")
    >>> found.selected, found.errors, round(float(found.risk_bound), 4)
    ('b', 50, 0.316)
    >>> bool(audit(columns, label="y", require="recall>=0.9"))
    False
    """
    check_destination(output, data)
    chance, required = probability(delta, "delta"), requirements_of(require, claimed_accuracy)
    metrics = metrics_of([*members(metric), *required]) or ("accuracy",)
    paid = None if tried is None else count(tried, "tried")
    pair = pair_of(compare)
    columns: dict[str, Any] = {"label": label, "scores": scores, "by": by}
    if models is not None:
        from oipac_verify.auditing.models import outcome_table

        data, columns = outcome_table(models, data, scores=scores, by=by, positive=positive)
    elif label is None and not isinstance(data, tuple):
        # Labels and predictions look alike, so a default column would be a silent guess.
        raise InputError("name the column of true labels with --label")
    if columns.get("scores") is not None and (features is not None or pair):
        raise InputError(
            "--scores takes the place of predictions; leave out --features and --compare"
        )
    if columns.get("scores") is not None and not required:
        raise InputError("say what the threshold must achieve with --require, as recall>=0.9")
    candidates = pair if pair and features is None else features
    selection = Selection(columns.pop("label"), candidates, ignore, rows, positive, header)
    outcomes = _read(data, selection, columns)
    record, shown = outcomes.record, len(outcomes.record.features) or 1
    if paid is not None and paid < shown:
        raise InputError(f"tried is {paid}, but the table shows {shown:,} candidates")
    names = column_names(record, pair)
    compared = (names[0], names[-1]) if names else None
    question = Question(record, len(outcomes.labels), metrics, required, compared, paid or shown)
    return _answer(question, outcomes, chance, data).saved_to(output)


def _read(data: Any, selection: Selection, columns: dict[str, Any]) -> Outcomes:
    try:
        return read_outcomes(data, selection, **columns)
    except InputError as error:
        # A pipe cannot be read again.
        again = not isinstance(data, str | os.PathLike) or os.path.isfile(data)  # noqa: PTH113
        if again and (names := _columns_of_scores(data, selection, columns, str(error))):
            raise InputError(
                f"{error}\nThere seem to be probabilities or scores in {listed(names)}. To find a "
                "threshold for one such column, name it with --scores, and give --require a target "
                "such as recall>=0.9. To audit a threshold that you fixed in advance, write the "
                "labels that it predicts in a column."
            ) from error
        raise


def _columns_of_scores(
    data: Any, selection: Selection, columns: dict[str, Any], complaint: str
) -> list[str]:
    """The columns that the complaint is about, and that begin with several fractional numbers."""
    found, taken = [], {str(name).casefold() for name in (selection.label, columns.get("by"))}
    with suppress(InputError):
        table = open_table(data, selection)
        for j, name in enumerate(table.names):
            if table.place(j) in complaint and name.casefold() not in taken:
                cells = {str(cell) for cell in table.column(j)[:1000]}
                fractional = any({*cell.rstrip("0")[:-1]} & {*".,"} for cell in cells)
                if len(cells) > 2 and fractional and all(map(looks_numeric, cells)):
                    found.append(name)
    return found


def _answer(question: Question, outcomes: Outcomes, delta: Fraction, data: Any) -> AuditResult:
    fields: dict[str, Any] = {}
    choice: str | float | None
    unmerged, observed = None, {}
    if question.record.scores:
        fields["threshold"] = choice = best_threshold(question, outcomes, delta)
        if choice is not None:
            both = replace(question, metrics=("recall", "fpr"), required={})
            observed = count_misses(both, replace(outcomes, groups=None), choice)
    else:
        fields["errors"] = errors = count_errors(outcomes, merged=question.merged)
        fields["selected"] = choice = question.record.features[best := int(errors.argmin())]
        unmerged = int((outcomes.predictions[:, best] != outcomes.labels).sum())
    counts = {} if choice is None else count_misses(question, outcomes, choice)
    found = statements(question, counts, delta)
    if question.plain:
        risks = risk_bounds(counts["accuracy"][0].misses, question, delta)
        fields |= {name: str(bound) for name, bound in risks.items()}
    elif counts:
        fields["counts"] = counts
        fields["bounds"] = {each.name: (str(each.low), str(each.high)) for each in found}
    targets = {metric: str(target) for metric, target in question.required.items()}
    certificate = SelectionCertificate(
        table=question.record,
        rows=question.rows,
        tried=question.tried,
        delta=str(delta),
        metrics=question.metrics,
        claimed_accuracy=targets.pop("accuracy", None),
        required=targets or None,
        compare=question.compare,
        **fields,
    )
    claims = tuple(
        Check(metric, Status(status), detail, "Arb", vacuous, witness)
        for metric, status, detail, vacuous, witness in decisions(question, counts, delta)
    )
    return AuditResult(
        question, counts, tuple(found), claims, unmerged, observed, data, certificate
    )
