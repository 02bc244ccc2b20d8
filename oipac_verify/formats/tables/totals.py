"""Noticing a last row of totals or means, which spreadsheets often have and which is no data."""

import re
from dataclasses import replace
from itertools import chain

import numpy as np

from oipac_verify.errors import InputError
from oipac_verify.formats.tables.features import decimal_mark, numbers
from oipac_verify.formats.tables.table import Table, looks_numeric

_CAPTION = re.compile(r"((grand|sub) ?)?(totals?|sum|(?P<mean>average|mean)):?", re.IGNORECASE)


def refuse_totals(table: Table) -> None:
    """Refuse a last row whose numbers are the sums of those above, or the means if it says so."""
    ends = ((j, str(table.column(j)[-1]).strip()) for j in range(len(table.names)))
    first, opening = next(((j, cell) for j, cell in ends if cell), (0, ""))
    caption, captions = _CAPTION.fullmatch(opening), table.column(first)
    if table.height < 3 or (caption and (captions == captions[-1]).sum() > 1):
        return
    terms = 0
    for j in (j for j, cell in chain([(first, opening)], ends) if looks_numeric(cell)):
        values = numbers(table.column(j), decimal_mark(replace(table, faults=[]), [j]))
        above, last = values[:-1][np.isfinite(values[:-1])], values[-1]
        with np.errstate(all="ignore"):
            summary = above.sum() / (len(above) if caption and caption["mean"] else 1)
            is_exact = np.isclose(summary, last, 1e-9, 0) and (abs(above) < abs(last)).all()
            if not (np.isclose(summary, last, 1e-3, 0.005) if caption else is_exact):
                return
        terms += int(np.count_nonzero(above))
    # Without a caption, the sum of a few numbers may be chance.
    if terms >= (1 if caption else 6):
        raise InputError(
            f"{table.origin} ends with a row that sums up the rows above it; "
            "remove it, or choose the rows with --rows"
        )
