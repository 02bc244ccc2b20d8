"""What a bound pays for the choices from a table that the auditor did not pin.

Whoever sees the labels can pick columns, or a split of the label's values, that make noise look
learnable. Each function gives a number to divide δ by. Its reciprocals sum to at most 1 over all
the ways to choose, so the bounds of all those ways hold together.
"""

from fractions import Fraction

from flint import fmpz

from oipac_verify.formats.tables import TableRecord

__all__ = ["column_sets", "label_splits", "usual_columns"]

_USUAL_SHARE = Fraction(19, 20)
"""The usual set's share of δ. It is nearly all, since any other set can be pinned at no cost."""


def usual_columns(record: TableRecord) -> bool:
    """Whether the features are the default ones: all columns but the label and the identifiers."""
    unused = {record.label, *record.identifiers}
    return record.features == tuple(name for name in record.columns if name not in unused)


def column_sets(record: TableRecord) -> Fraction:
    """The charge for the set of features.

    The default set has most of δ. The rest is shared equally among the possible numbers of
    features, and then among the sets of each size. A verifier must pass the record of the auditor's
    table, since a certificate's own record could hide columns.
    """
    columns = len(record.columns) - 1
    if columns == 1:
        return Fraction(1)
    if usual_columns(record):
        return 1 / _USUAL_SHARE
    return columns * int(fmpz.bin_uiui(columns, len(record.features))) / (1 - _USUAL_SHARE)


def label_splits(record: TableRecord, pinned: bool) -> int:
    """The number of ways to make two classes of the label's values, if it has more than two."""
    values = len(record.positive) + len(record.negative)
    return 1 if values <= 2 or pinned else (1 << values) - 2
