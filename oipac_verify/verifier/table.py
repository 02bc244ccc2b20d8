"""Checking that a certificate is about the auditor's table, and the part of it they mean.

The record is untrusted. It only proposes columns, rows and positive labels: how the file is parsed
is told from the file and the auditor's options, and all that the record says is then compared.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from oipac_verify.formats.tables import Sample, Selection, TableRecord
from oipac_verify.formats.tables.labels import label_key
from oipac_verify.formats.tables.reading import read_columns, recorded_column
from oipac_verify.formats.tables.selection import (
    find_columns,
    members,
    row_ranges,
    select_columns,
)
from oipac_verify.formats.tables.sources import open_table
from oipac_verify.formats.tables.table import NotInTableError, Table, listed
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Status

__all__ = ["TABLE_PINS", "check_table"]

TABLE_PINS = frozenset({"data", "label", "features", "ignore", "rows", "positive"})

_ENGINE = "table reader"


def check_table(
    record: TableRecord, options: Options, *, predictions: bool = False
) -> tuple[Sample | None, list[Check]]:
    """The recorded part of `options.data`, with the checks "table" and "table.PIN".

    The sample is None if there is no data, and then only the pins are checked; or if the table is
    another one, and then "table" is refuted. Its points have the record's order of features.
    Raises InputError if the table cannot be read or a pin names no column of it.
    """
    pins = Selection(
        options.label,
        options.features,
        options.ignore,
        options.rows,
        options.positive,
        options.header,
    )
    if options.data is None:
        table = Table("the certificate's table", record.columns, iter(()))
    else:
        table = open_table(options.data, pins)
    try:
        label, features = _recorded_columns(table, record)
    except NotInTableError as error:
        return None, [_another_table(str(error))]
    checks = [*_column_pins(table, pins, label, features), *_value_pins(record, pins)]
    if options.data is None:
        return None, checks
    positive = record.positive if record.positive and (label is not None or predictions) else None
    try:
        selection = Selection(rows=record.rows, positive=positive)
        sample = read_columns(table, label, features, selection, predictions=predictions)
    except NotInTableError as error:
        return None, [_another_table(str(error)), *checks]
    if difference := _difference(record, sample.record):
        return None, [difference, *checks]
    detail = f"the values are those of {table.origin}: {sample.record.describe()}"
    if table.names != record.columns:
        moved = f"the certificate lists the columns {listed(record.columns, 12)}"
        checks.append(Check("table.columns", Status.NOTE, f"{moved}, unlike {table.origin}"))
    return sample, [Check("table", Status.HOLDS, detail, _ENGINE), *checks]


def _recorded_columns(table: Table, record: TableRecord) -> tuple[int | None, list[int]]:
    label = None if record.label is None else recorded_column(table, record.label)
    features = [recorded_column(table, name) for name in record.features]
    # Different names, such as "y" and "Y" or "column 3", can lead to one column.
    if label in features or len(set(features)) < len(features):
        raise NotInTableError("two of the recorded label and features are one column of the table")
    return label, features


def _column_pins(
    table: Table, pins: Selection, label: int | None, features: list[int]
) -> Iterator[Check]:
    def names(columns: Iterable[int | None]) -> list[str]:
        return [table.names[j] for j in sorted(j for j in columns if j is not None)]

    if pins.label is not None:
        yield _pin("label", names(find_columns(table, pins.label)), names([label]))
    if pins.features is not None or pins.ignore is not None:
        # The label matters here only as the column that is no feature by default.
        asked_label = names([label])[0] if pins.label is None and label is not None else pins.label
        selection = Selection(
            asked_label if pins.features is None else None, pins.features, pins.ignore
        )
        _, asked = select_columns(table, selection)
        yield _pin("features", names(asked), names(features))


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
    comparisons = {
        "the number of rows differs": (recorded.total_rows, found.total_rows),
        "the positive labels differ": (_keys(recorded.positive), _keys(found.positive)),
        "the negative labels differ": (_keys(recorded.negative), _keys(found.negative)),
        "the values differ, by their digest": (recorded.digest, found.digest),
    }
    for reason, (claimed, actual) in comparisons.items():
        if claimed != actual:
            return _another_table(reason, {"recorded": claimed, "table": actual})
    return None


def _keys(values: Iterable[Any]) -> list[str]:
    return sorted(set(map(label_key, values)))


def _another_table(reason: str, witness: dict[str, Any] | None = None) -> Check:
    detail = f"the certificate is not about this table: {reason}"
    return Check("table", Status.REFUTED, detail, _ENGINE, witness=witness)
