"""The choices that an audit's maker made with the labels in view, against those of the auditor."""

from collections.abc import Iterator

from oipac_verify.formats.tables.labels import split_values
from oipac_verify.formats.tables.record import label_key, listed
from oipac_verify.formats.tables.table import looks_numeric
from oipac_verify.specification.audit.metrics import metrics_of, requirement_text, requirements_of
from oipac_verify.specification.audit.question import Question, column_names, pair_of
from oipac_verify.specification.choices import label_splits
from oipac_verify.verifier.choices import check_rows
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Status

__all__ = ["QUESTION_PINS", "check_choices"]

QUESTION_PINS = frozenset({"metric", "require", "scores", "by", "compare"})


def check_choices(question: Question, options: Options) -> Iterator[Check]:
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
    if options.positive is None and _turns_on_chosen_classes(question):
        detail = (
            f"the maker chose {listed(question.record.positive)} as positive, and that changes "
            "what the result means: if it is what you asked for, say it with --positive"
        )
        yield Check("positive", Status.UNDECIDED, detail)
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
    """No share of δ pays for the recall of an easier class, or for a claim about merged classes."""
    record = question.record
    if question.metrics == ("accuracy",) and not record.scores:
        return question.merged and (bool(question.required) or not question.plain)
    return len(record.classes) > 2 or record.positive != split_values(record.classes, None, "")[0]


def _check_tried(question: Question, options: Options) -> Check:
    record = question.record
    shown, columns = len(record.features) or 1, _open_columns(question, options)
    if question.tried < shown:
        detail = "the bounds pay for fewer candidates than were compared"
        return Check("tried", Status.REFUTED, detail, witness={"candidates": shown})
    if question.tried < columns:
        pins = (
            "--scores"
            if record.scores
            else "--compare"
            if question.compare
            else "--ignore or --features"
        )
        detail = (
            "the bounds do not pay for the other columns, which may be candidates left out for "
            f"their results: if you chose so in advance, say it with {pins}"
            + ", and name the groups with --by"
            * bool(record.by)
        )
        return Check("tried", Status.UNDECIDED, detail)
    if question.merged and question.tried < columns * label_splits(
        record, options.positive is not None
    ):
        detail = (
            "the bounds do not pay for the choice of classes to merge, perhaps made for the "
            "result: if you chose so in advance, say it with --positive"
        )
        return Check("tried", Status.UNDECIDED, detail)
    return Check("tried", Status.HOLDS, f"the bounds pay for all {shown:,} shown", "integers")


def _open_columns(question: Question, options: Options) -> int:
    """The number of columns that the candidates, or the scores, could have been picked from."""
    record = question.record
    used = len(record.features) or 1
    if record.scores:
        if options.scores is not None:
            return used
        disguised = any(map(looks_numeric, record.groups))
    else:
        if options.features is not None or options.compare is not None:
            return used
        disguised = not {*map(label_key, record.groups)}.isdisjoint(map(label_key, record.classes))
    # A candidate could be hidden by calling it the groups, if its cells can be read as either.
    hidden = disguised and options.by is None and record.by not in (record.label, record.scores)
    return used + hidden + (question.left_out if record.scores or options.ignore is None else 0)
