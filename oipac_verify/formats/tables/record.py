"""The record of a table that certificates store, and how it writes label values and rows.

This is all of the package that a verdict imports if it reads no table.
"""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import Annotated

import msgspec

from oipac_verify.errors import InputError
from oipac_verify.formats.container import Section

MAX_COLUMNS = 100_000
TRUTH = {"true": "1", "false": "0"}
NUMBER = re.compile(r"[-+]?([0-9]{1,30}(\.[0-9]{0,30})?|\.[0-9]{1,30})(e[-+]?[0-9]{1,2})?")
_MOMENT = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}[t ][0-9:]+(\.[0-9]{1,6}0*)?(z|[-+][0-9:]+)?")
_DURATION = re.compile(r"(?=[0-9])(?:([0-9]+) days?,? ?)?([0-9]{1,2}:[0-9]{2}:[0-9]{2})?")
_POSITIONS = re.compile(r"([0-9]{1,18})(?: ?[-–] ?([0-9]{1,18}))?")


class NotInTableError(InputError):
    """A column, a row or a label value was asked for that the table does not have."""


class TableRecord(Section, frozen=True, kw_only=True):
    """Which part of which table a certificate is about.

    `columns` names every column, in order. `positive` and `negative` are the label values of the
    whole table, as it spells them. `rows` are the chosen ones among `total_rows`.
    docs/tables.md describes the fields with defaults, and the digests.
    """

    columns: tuple[str, ...]
    features: tuple[str, ...]
    label: str | None = None
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    rows: str
    total_rows: Annotated[int, msgspec.Meta(ge=1, le=10**12)]
    digest: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{64}\Z")]
    canonical: bool = False
    identifiers: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    scores: str | None = None
    by: str | None = None
    groups: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        chosen = set(self.features)
        if not (chosen or self.scores) or len(chosen) < len(self.features):
            raise ValueError("the features must be at least one, with none repeated")
        if self.features != tuple(name for name in self.columns if name in chosen):
            raise ValueError("the features must be among the columns, in their order")
        if self.label in chosen:
            raise ValueError("the label may not be a feature")
        if self.label is not None and self.columns.count(self.label) != 1:
            raise ValueError("the label must be one of the columns")
        if not {*self.identifiers, self.scores, self.by} <= {*self.columns, None}:
            raise ValueError("the identifiers, scores and groups must be among the columns")
        if (self.scores or self.by or self.groups) and not self.classes:
            raise ValueError("scores and groups belong to a record that lists its classes")
        for values in (self.positive + self.negative, self.classes, self.groups):
            if len(set(map(label_key, values))) < len(values):
                raise ValueError("a label value is listed twice")
        if row_ranges(self.rows, self.total_rows) != self.rows:
            raise ValueError("the rows must be increasing ranges that do not touch, as in 1-12,20")

    @property
    def whole(self) -> bool:
        """Whether every row of the table was taken."""
        return self.rows == row_ranges("1-last", self.total_rows)

    def describe(self) -> str:
        """The label, the features and the rows, on one line."""
        signs = f"+1 is {listed(self.positive)}; -1 is {listed(self.negative)}"
        label = "no label" if self.label is None else f"label {self.label!r}"
        chosen = set(self.features)
        others = [name for name in self.columns if name not in chosen]
        features = listed(self.features, 12)
        if len(others) <= 12 < len(chosen):
            rest = f" other than {listed(others, 12)}" if others else ""
            features = f"all {len(chosen):,} columns{rest}"
        if unused := [name for name in self.identifiers if name not in chosen]:
            features += f" (left out, as they only count or name the rows: {listed(unused)})"
        features += "" if self.scores is None else f", scores {self.scores!r}"
        features += "" if self.by is None else f", groups {self.by!r}"
        return (
            f"{label}{f' ({signs})' if self.positive or self.negative else ''}, "
            f"features {features}, rows {self.rows} of {self.total_rows}"
        )


def label_key(value: object) -> str:
    """What all spellings of one label value share.

    >>> [label_key(value) for value in (" Yes", "+1", "1,0", True, -0.0, "'10'")]
    ['yes', '1', '1', '1', '0', '10']
    >>> label_key("2020-01-31T00:00:00.000"), label_key("2020-01-31T09:30Z")
    ('2020-01-31', '2020-01-31 09:30:00+00:00')
    """
    text = unicodedata.normalize("NFKC", str(value)).strip().casefold().replace("−", "-")
    if len(text) > 2 and text[0] == text[-1] == "'":
        text = text[1:-1]
    if _MOMENT.fullmatch(text):  # Each library writes a date or a duration in a way of its own.
        with suppress(ValueError):
            return str(datetime.fromisoformat(text.upper())).removesuffix(" 00:00:00")
    if parts := _DURATION.fullmatch(text):
        return f"{parts[1] or 0} days {parts[2] or '0:00:00':0>8}"
    # "1,000" could be a thousand, so only a comma that cannot group digits is a decimal mark.
    number = re.sub(r",(?![0-9]{3}\Z)", ".", text)
    if not NUMBER.fullmatch(number):
        return TRUTH.get(text, text)
    plain = f"{Decimal(number):f}" if Decimal(number) else "0"
    return plain.rstrip("0").rstrip(".") if "." in plain else plain


def row_ranges(rows: str | Iterable[int], total: int) -> str:
    """The one way of writing these rows, of `total`; a row may be listed once.

    >>> row_ranges([20, 3, 1, 2], 20), row_ranges("5-last, 4", 9)
    ('1-3,20', '4-9')
    """
    items = (
        rows if isinstance(rows, Iterable) and not isinstance(rows, str) else str(rows).split(",")
    )
    merged: list[list[int]] = []
    for first, last in sorted(row_span(item, total) for item in items):
        if merged and first <= merged[-1][1]:
            raise InputError(f"row {first} is listed twice")
        if merged and first == merged[-1][1] + 1:
            merged[-1][1] = last
        else:
            merged.append([first, last])
    if not merged:
        raise InputError("no rows are chosen; give rows such as 1-12,20")
    return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in merged)


def row_span(item: object, total: int) -> tuple[int, int]:
    """The first and the last row of one position or range."""
    if (ends := span(item, total)) is None:
        raise InputError(f"the rows include {item!r:.60}; give rows from 1, such as 1-12,20")
    if max(ends) > total:
        raise NotInTableError(f"there is no row {max(ends)}: the table has {total} rows")
    if not 1 <= ends[0] <= ends[1]:
        raise InputError(f"the rows include {item}; rows count from 1, and ranges run upwards")
    return ends


def span(item: object, count: int) -> tuple[int, int] | None:
    """The ends of a position or a range among `count`, or None if this is neither."""
    found = _POSITIONS.fullmatch(re.sub(r"\blast\b", str(count), str(item).strip().casefold()))
    return (int(found[1]), int(found[2] or found[1])) if found else None


def listed(values: Iterable[str], most: int = 8) -> str:
    """The first few of the user's names or values, quoted, for a message."""
    quoted = [repr(value[:40]) for value in values]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return (", ".join(quoted[:most]) or "none") + rest
