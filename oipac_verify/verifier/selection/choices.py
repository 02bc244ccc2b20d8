"""The choices that an audit's maker made with the labels in view, against those of the auditor."""

from collections.abc import Iterator

import numpy as np

from oipac_verify.formats.tables import Outcomes
from oipac_verify.formats.tables.labels import split_values
from oipac_verify.formats.tables.record import label_key, listed
from oipac_verify.formats.tables.table import looks_numeric
from oipac_verify.specification.audit.metrics import metrics_of, requirement_text, requirements_of
from oipac_verify.specification.audit.question import Question, column_names, pair_of
from oipac_verify.specification.choices import label_splits
from oipac_verify.verifier.choices import check_rows
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Status

__all__ = ["QUESTION_PINS", "check_choices", "open_columns"]

QUESTION_PINS = frozenset({"metric", "require", "scores", "by", "compare"})


def check_choices(
    question: Question, outcomes: Outcomes | None, options: Options
) -> Iterator[Check]:
    """Whether the question is the auditor's, and whether the bounds pay for what is not."""
    for name, asked, stated in _pins(question, options):
        # A further metric only takes a share of δ from the auditor's, so it may stay.
        if set(asked) <= set(stated) if name == "metric" else asked == stated:
            yield Check(f"pin.{name}", Status.NOTE, f"as you asked: {listed(asked)}")
        else:
            detail = (
                f"you asked for --{name} {listed(asked)}, but the certificate has {listed(stated)}"
            )
            witness = {"asked": asked, "recorded": stated}
            yield Check(f"pin.{name}", Status.REFUTED, detail, witness=witness)
    yield _check_tried(question, options)
    for name, doubt, pin in _unowned(question, outcomes, options):
        detail = f"{doubt}: if it is what you asked for, say it with {pin}"
        yield Check(name, Status.UNDECIDED, detail)
    yield from check_rows(question.record, options)


def _pins(question: Question, options: Options) -> Iterator[tuple[str, list[str], list[str]]]:
    record = question.record
    if options.metric is not None:
        yield "metric", list(metrics_of(options.metric)), list(question.metrics)
    if options.require is not None:
        asked, stated = (
            sorted(requirement_text(*item) for item in targets.items())
            for targets in (requirements_of(options.require), question.required)
        )
        yield "require", asked, stated
    for name, pin, columns in (
        ("scores", options.scores, record.scores),
        ("by", options.by, record.by),
        ("compare", pair_of(options.compare) or None, question.compare),
    ):
        if pin is not None:
            yield name, column_names(record, pin), column_names(record, columns)


def _turns_on_chosen_classes(question: Question) -> bool:
    """Whether the maker's choice of positive classes changes what is claimed.

    The recall of an easier class, or an accuracy with classes merged, is true but answers another
    question. No share of δ can make up for that, so the auditor must name the classes.
    """
    record = question.record
    if question.metrics == ("accuracy",) and not record.scores:
        return question.merged and (bool(question.required) or not question.plain)
    return len(record.classes) > 2 or record.positive != split_values(record.classes, None, "")[0]


def _check_tried(question: Question, options: Options) -> Check:
    record = question.record
    shown, columns = len(record.features) or 1, open_columns(question, options)
    if question.tried < shown:
        detail = "the bounds pay for fewer candidates than were compared"
        return Check("tried", Status.REFUTED, detail, witness={"candidates": shown})
    if question.tried < columns:
        pins = "--compare" if question.compare and shown == 2 else "--ignore or --features"
        detail = (
            "the bounds do not pay for the other columns, which may be candidates left out for "
            "their results: if you chose so in advance, say it with "
            + ("--scores" if record.scores else pins)
        )
        return Check("tried", Status.UNDECIDED, detail)
    merges = label_splits(record, pinned=options.positive is not None)
    if question.merged and question.tried < columns * merges:
        detail = (
            "the bounds do not pay for the choice of classes to merge, perhaps made for the "
            "result: if you chose so in advance, say it with --positive"
        )
        return Check("tried", Status.UNDECIDED, detail)
    return Check("tried", Status.HOLDS, f"the bounds pay for all {shown:,} shown", "integers")


def open_columns(question: Question, options: Options) -> int:
    """The number of columns that the candidates, or the scores, could have been picked from."""
    record = question.record
    used = len(record.features) or 1
    if record.scores:
        return used if options.scores is not None else used + len(question.left_out)
    # A pinned pair does not settle a third candidate, which could be the one selected.
    pinned = options.features, options.ignore, options.compare if used == 2 else None
    return used if any(pin is not None for pin in pinned) else used + len(question.left_out)


def _unowned(
    question: Question, outcomes: Outcomes | None, options: Options
) -> Iterator[tuple[str, str, str]]:
    """The choices that no share of δ pays for: a check's name, the doubt, and the pin to give."""
    record = question.record
    if options.positive is None and _turns_on_chosen_classes(question):
        doubt = f"the maker chose {listed(record.positive)} as positive"
        yield "positive", f"{doubt}, and that changes what the result means", "--positive"
    if record.by and options.by is None and _had_other_groups(question, options):
        doubt = f"the maker took the groups from {record.by!r}"
        yield "by", f"{doubt}, perhaps for the result or to hide a candidate", "--by"
    if (
        record.scores
        and options.scores is None
        and _meant_no_threshold(question, outcomes, options)
    ):
        doubt = f"the maker made its own classifier, by a threshold on {record.scores!r}"
        yield "scores", doubt, "--scores"
    # `open_columns` does not count identifiers, so the bounds never pay for picking one.
    pin, name = (options.scores, "--scores") if record.scores else (options.features, "--features")
    used = {*record.features, record.scores}
    if pin is None and (counters := [column for column in record.identifiers if column in used]):
        yield "identifiers", f"{listed(counters)} only counts or names the rows", name


def _meant_no_threshold(question: Question, outcomes: Outcomes | None, options: Options) -> bool:
    """Whether the auditor ignores the scores, or may be asking about a column of predictions.

    A low enough threshold has any recall, so it is no answer to a question about a model.
    """
    record = question.record
    if record.scores in column_names(record, options.ignore):
        return True
    if outcomes is None or (options.metric is None and options.require is None):
        return False
    values = len(np.unique(np.asarray(outcomes.scores)))
    return bool(question.left_out) or values <= len(record.classes)


def _had_other_groups(question: Question, options: Options) -> bool:
    """Whether the maker had a choice in making this column the groups.

    Another column that the auditor does not ignore could have held them. Or this column looks like
    predictions or scores, and calling it the groups would hide one more candidate.
    """
    record = question.record
    ignored = {*column_names(record, options.ignore)}
    if {*question.left_out} - (set() if record.by in ignored else ignored):
        return True
    if record.by in (record.label, record.scores):
        return False
    groups = {*map(label_key, record.groups)}
    like_predictions = not groups.isdisjoint(map(label_key, record.classes))
    if record.scores:
        return options.scores is None and (like_predictions or any(map(looks_numeric, groups)))
    return like_predictions and options.features is None
