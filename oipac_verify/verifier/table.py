"""Checking that a certificate is about the auditor's table, and the part of it they mean.

The record is untrusted. It only proposes columns, rows and positive labels: how the file is parsed
is told from the file and the auditor's options, and all that the record says is then compared.
The reader and Polars are imported only once there is a table to read.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, replace
from typing import Any, TypeVar

from oipac_verify.formats.tables import Outcomes, Sample, Selection, TableRecord
from oipac_verify.formats.tables.forks import fork_safe
from oipac_verify.formats.tables.record import NotInTableError, label_key, listed, row_ranges
from oipac_verify.formats.tables.selection import (
    Columns,
    find_columns,
    members,
    recorded_column,
    select_features,
)
from oipac_verify.formats.tables.table import Table
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Status

__all__ = ["TABLE_PINS", "check_outcomes", "check_table"]

TABLE_PINS = frozenset({"data", "label", "features", "ignore", "rows", "positive"})

_ENGINE = "table reader"
_Read = TypeVar("_Read", bound=Sample | Outcomes)


@fork_safe
def check_table(
    record: TableRecord, options: Options, *, predictions: bool = False, mixed: bool = False
) -> tuple[Sample | None, list[Check]]:
    """The recorded part of `options.data`, with the checks "table" and "table.PIN".

    The sample is None if there is no data, and then only the pins are checked; or if the table is
    another one, and then "table" is refuted. Its points have the record's order of features, and
    its own record describes the auditor's table. `predictions` and `mixed` are as for
    `read_sample`. Raises InputError if the table cannot be read or a pin names no column of it.
    """

    def read(table: Table, columns: Columns) -> Sample:
        from oipac_verify.formats.tables.reading import sample_of

        if record.classes:
            raise NotInTableError("it records outcomes, where features are expected")
        signed = record.positive and (columns.label is not None or predictions)
        chosen = Selection(rows=record.rows, positive=record.positive if signed else None)
        return sample_of(
            table, columns, chosen, predictions=predictions, mixed=mixed, canonical=record.canonical
        )

    return _check(record, options, read)


@fork_safe
def check_outcomes(record: TableRecord, options: Options) -> tuple[Outcomes | None, list[Check]]:
    """The same as `check_table`, for a record that `read_outcomes` made."""

    def read(table: Table, columns: Columns) -> Outcomes:
        from oipac_verify.formats.tables.reading import outcomes_of

        chosen = Selection(rows=record.rows, positive=record.positive or None)
        return outcomes_of(table, columns, chosen)

    return _check(record, options, read)


def _check(
    record: TableRecord, options: Options, read: Callable[[Table, Columns], _Read]
) -> tuple[_Read | None, list[Check]]:
    pins = Selection(**{pin.name: getattr(options, pin.name) for pin in fields(Selection)})
    if options.data is None:
        table = Table("the certificate's table", record.columns)
    else:
        from oipac_verify.formats.tables.sources import open_table

        # Rows that the record chose, like rows that the auditor pins, may leave out a total.
        rows = pins.rows if record.whole else "1-last"
        table = open_table(options.data, replace(pins, rows=rows))
    try:
        columns = _recorded_columns(table, record)
    except NotInTableError as error:
        return None, [_another_table(str(error))]
    # Cubes and the first version of other kinds take identifiers as features by default.
    usual = (
        columns if record.canonical or record.classes else columns._replace(identifiers=frozenset())
    )
    checks = [*_column_pins(table, pins, usual), *_value_pins(record, pins)]
    if options.data is None:
        return None, checks
    try:
        found = read(table, columns)
    except NotInTableError as error:
        return None, [_another_table(str(error)), *checks]
    if difference := _difference(record, found.record):
        return None, [difference, *checks]
    detail = f"the values are those of {table.origin}: {found.record.describe()}"
    if table.names != record.columns:
        moved = f"the certificate lists the columns {listed(record.columns, 12)}"
        checks.append(Check("table.columns", Status.NOTE, f"{moved}, unlike {table.origin}"))
    return found, [Check("table", Status.HOLDS, detail, _ENGINE), *checks]


def _recorded_columns(table: Table, record: TableRecord) -> Columns:
    label, scores, by = (
        None if name is None else recorded_column(table, name)
        for name in (record.label, record.scores, record.by)
    )
    features = [recorded_column(table, name) for name in record.features]
    # Different names, such as "y" and "Y" or "column 3", can lead to one column.
    if {label, scores, by} & set(features) or len(set(features)) < len(features):
        raise NotInTableError("two of the recorded label and features are one column of the table")
    claimed = frozenset(j for name in record.identifiers for j in table.positions.get(name, ()))
    if not table.height:  # The auditor gave no table, so the pins are compared with the record.
        return Columns(label, features, scores, by, claimed)
    from oipac_verify.formats.tables.features import find_identifiers

    # A saved index numbers the rows even if some were dropped, so that it is not consecutive.
    found = find_identifiers(table, label) | (table.indexes - {label})
    if wrong := [table.names[j] for j in sorted(claimed - found)]:
        raise NotInTableError(f"{listed(wrong)} does more than count or name the rows")
    return Columns(label, features, scores, by, found)


def _column_pins(table: Table, pins: Selection, columns: Columns) -> Iterator[Check]:
    def names(columns: Iterable[int | None]) -> list[str]:
        return [table.names[j] for j in sorted(j for j in columns if j is not None)]

    label = [columns.label] if pins.label is None else list(find_columns(table, pins.label))
    if pins.label is not None:
        yield _pin("label", names(label), names([columns.label]))
    elif columns.label is not None:
        yield from _implied_label(table, pins, columns.label)
    if pins.features is None and columns.scores is not None and pins.ignore is not None:
        yield _pin("features", [], names(columns.features))
    elif pins.features is not None or pins.ignore is not None:
        # The other columns in use matter here only as those that are no features by default.
        taken = dict.fromkeys([*label, columns.by], "in use") if pins.features is None else {}
        asked = select_features(table, pins, taken, columns.identifiers)
        yield _pin("features", names(asked), names(columns.features))


def _implied_label(table: Table, pins: Selection, label: int) -> Iterator[Check]:
    """An auditor who names no label may still have said which column it is, or is not."""
    if table.paired and label != len(table.names) - 1:
        yield _pin("label", [table.names[-1]], [table.names[label]])
    elif any(label in find_columns(table, item) for item in members(pins.ignore)):
        detail = f"you ignore {table.names[label]!r}, but the certificate takes it as the label"
        yield Check("table.label", Status.UNDECIDED, f"{detail}: if it is, say so with --label")


def _value_pins(record: TableRecord, pins: Selection) -> Iterator[Check]:
    if pins.rows is not None:
        yield _pin("rows", [row_ranges(pins.rows, record.total_rows)], [record.rows])
    if pins.positive is not None:
        yield _pin("positive", _keys(members(pins.positive)), _keys(record.positive))


def _pin(name: str, asked: list[str], recorded: list[str]) -> Check:
    if asked == recorded:
        # Not HOLDS: agreeing with the auditor establishes none of the certificate's claims.
        return Check(f"table.{name}", Status.NOTE, f"as you asked: {listed(asked)}")
    detail = f"you asked for {name} {listed(asked)}, but the certificate has {listed(recorded)}"
    witness = {"asked": asked, "recorded": recorded}
    return Check(f"table.{name}", Status.REFUTED, detail, _ENGINE, witness=witness)


def _difference(recorded: TableRecord, found: TableRecord) -> Check | None:
    cause = "the maker gave other --categories" if recorded.canonical else "rows were reordered"
    comparisons = {
        "the number of rows differs": (recorded.total_rows, found.total_rows),
        "the positive labels differ": (_keys(recorded.positive), _keys(found.positive)),
        "the negative labels differ": (_keys(recorded.negative), _keys(found.negative)),
        "the classes differ": (_in_order(recorded.classes), _in_order(found.classes)),
        "the groups differ": (_in_order(recorded.groups), _in_order(found.groups)),
        f"the values differ, by their digest, or {cause}": (recorded.digest, found.digest),
    }
    for reason, (claimed, actual) in comparisons.items():
        if claimed != actual:
            return _another_table(reason, {"recorded": claimed, "table": actual})
    return None


def _keys(values: Iterable[Any]) -> list[str]:
    return sorted(set(map(label_key, values)))


def _in_order(values: Iterable[str]) -> list[str]:
    return list(map(label_key, values))


def _another_table(reason: str, witness: dict[str, Any] | None = None) -> Check:
    detail = f"the certificate is not about this table: {reason}"
    return Check("table", Status.REFUTED, detail, _ENGINE, witness=witness)
