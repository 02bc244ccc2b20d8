"""Writing a table of results as CSV."""

import csv
import io
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from oipac_verify.formats.tables.table import looks_numeric
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.output import write_text

_CONTROLS = {code: ascii(chr(code))[1:-1] for code in [*range(32), *range(127, 160)]}


def write_table(path: PathLike | None, columns: Mapping[str, Iterable[Any]]) -> None:
    """Write named columns of one length atomically, or to standard output if `path` is None.

    Text that a spreadsheet would run as a formula gets a leading apostrophe, and control characters
    are spelled out. Raises InputError if the file cannot be written.

    >>> write_table(None, {"row": [1, 2], "prediction": ["-1", "=A1"]})
    row,prediction
    1,-1
    2,'=A1
    """
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_inert, columns))
    writer.writerows(zip(*map(_cells, columns.values()), strict=True))
    if path is None:
        sys.stdout.write(text.getvalue())
    else:
        write_text(path, text.getvalue())


def _cells(column: Iterable[Any]) -> list[Any]:
    cells = column.tolist() if isinstance(column, np.ndarray) else list(column)
    texts = {cell: _inert(cell) for cell in set(cells) if isinstance(cell, str)}
    return [texts.get(cell, cell) for cell in cells] if texts else cells


def _inert(text: str) -> str:
    text = text.translate(_CONTROLS)
    formula = text.lstrip().startswith(("=", "+", "-", "@")) and len(text) > 1
    return f"'{text}" if formula and not looks_numeric(text) else text
