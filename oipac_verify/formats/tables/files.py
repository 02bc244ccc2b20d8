"""Tables in files. Polars parses every format, and the code here prepares and checks its work."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Sequence, Set
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.tables.layout import QUOTED, Layout, find_layout
from oipac_verify.formats.tables.table import TableFile
from oipac_verify.runtime.files import read_bytes

MAX_TABLE_BYTES = 2**31

_Cells = TypeVar("_Cells", pl.Series, pl.Expr)
_MAX_PADDING = 10**7
_WIDE = 50
_DAMAGED = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, EOFError, zlib.error)
_DAMAGED_WORKBOOK = (*_DAMAGED, zipfile.BadZipFile, NotImplementedError, ValueError, IndexError)
_UNREAD = frozenset([".xls", ".ods", ".numbers", ".npz", ".zip"])


def read_file(
    file: TableFile, header: bool | None, words: Set[str]
) -> tuple[list[tuple[str, pl.Series]], str | None]:
    """The columns with their names, which may be empty, and the separator of a text file."""
    suffix = Path(file).suffix.lower()
    if suffix in _UNREAD:
        raise InputError(f"{file} is in a format that is not read; save the table as CSV or .xlsx")
    if file.sheet is not None and suffix != ".xlsx":
        raise InputError(f"{file} is no workbook, so leave out --sheet")
    content = read_bytes(file, limit=MAX_TABLE_BYTES)
    try:
        if suffix == ".parquet":
            return [(cells.name, cells) for cells in pl.read_parquet(io.BytesIO(content))], None
        if suffix == ".gz":
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_TABLE_BYTES + 1)
    except _DAMAGED as error:
        raise InputError(f"{file} is not a readable {suffix} file: {error}") from error
    if suffix == ".xlsx":
        content, file = _sheet_as_text(file, content), replace(file, separator=",")
    _check_unpacked(file, len(content))
    content = _plain_text(file, content)
    layout = find_layout(file, content, header, words)
    rows = _Rows(file, content, layout)
    del content  # The rows may have their own copy, and a file may take gigabytes.
    return rows.columns(), layout.separator


def _check_unpacked(file: TableFile, size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise LimitError(f"{file} unpacks to more than the limit of {MAX_TABLE_BYTES:,} bytes")


def _sheet_as_text(file: TableFile, content: bytes) -> bytes:
    """A workbook's sheet as CSV, so that its titles and header are found as a text file's are."""
    from fastexcel import FastExcelError

    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
        _check_unpacked(file, unpacked)
        texts, numbers = (
            pl.read_excel(
                content,
                sheet_name=file.sheet,
                has_header=False,
                read_options={"dtypes": kind, "skip_rows": 0},
                drop_empty_rows=False,
                drop_empty_cols=False,
            )
            for kind in ("string", "float")
        )
    except LimitError:
        raise
    except (FastExcelError, *_DAMAGED_WORKBOOK) as error:
        raise InputError(f"cannot read the workbook {file}: {error}".partition("\n")[0]) from error
    # As text, a number is cut to nine decimals. Where that loses digits, the number is taken.
    cells = (
        pl.when(text.cast(float, strict=False) != number).then(number.cast(str)).otherwise(text)
        for text, number in zip(texts, numbers, strict=True)
    )
    return pl.select(cells).write_csv(include_header=False).encode()


def _plain_text(file: TableFile, content: bytes) -> bytes:
    """UTF-8 without a byte-order mark, in which every line ends with a line feed."""
    try:
        readable = b"\0" not in content[: 2**24] and (content.isascii() or bool(content.decode()))
    except UnicodeDecodeError:
        readable = False
    if not readable:
        raise InputError(f"{file} is not UTF-8 text; save it as CSV with the UTF-8 encoding")
    content = content.removeprefix(b"\xef\xbb\xbf")
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content if content.endswith(b"\n") else content + b"\n"


class _Rows:
    """The lines of a text file's data, written in the strict form that Polars expects."""

    def __init__(self, file: TableFile, content: bytes, layout: Layout) -> None:
        self.file, self.layout, self.mark = file, layout, layout.separator.encode()
        self.above = content.count(b"\n", 0, layout.start)
        self.text, self.skipped = content, self.above
        # Text that may need mending is copied without its titles. So is text that starts with an
        # x, which Polars could take for compressed. The copy starts with a line feed.
        if not self.above or self.mark == b" " or b'"' in content or content.startswith(b"x"):
            self.text, self.skipped = b"".join([b"\n", memoryview(content)[layout.start :]]), 1
        if self.mark == b" " and (b"  " in self.text or b"\n " in self.text):
            self.text = re.sub(rb"([ \n]) +", rb"\1", self.text)
        if b'"' in self.text and not self._well_quoted():
            mark = re.escape(layout.separator)
            cell = (
                rf'(?<=[{mark}\n]) *+(?:({QUOTED}) *(?=[{mark}\n])|([^{mark}\n"]*+"[^{mark}\n]*))'
            )
            self.text = re.sub(cell.encode(), self._requoted, self.text)

    def columns(self) -> list[tuple[str, pl.Series]]:
        """The columns, without empty rows and without empty columns that have no name."""
        names, width = self.layout.names, len(self.layout.names)
        # A cell takes at least a byte, and Polars would fill out every line to the whole width.
        if width >= _WIDE and self.text.count(b"\n") * width > len(self.text) + _MAX_PADDING:
            raise LimitError(
                f"{self.file} has too many empty or short lines for its {width:,} columns"
            )
        seen = [{row[j] for row in self.layout.head if j < len(row)} for j in range(width)]
        try:
            cells = self._parse(_storage(seen, guess=True))
        except pl.exceptions.PolarsError:
            # The first rows did not show every value, or some row has more cells than they do.
            counts = self._shape()[1]
            if counts.max() > 2 * width + 100:
                self._refuse_row(int(counts.argmax()))
            extra = [pl.String()] * (counts.max() - width)
            cells = self._parse(_storage(seen, guess=False) + extra)
        if strays := [(~_blank(c)).arg_true()[0] for c in cells[width:] if not _blank(c).all()]:
            self._refuse_row(min(strays))
        kept = [j for j in range(width) if names[j] or any(seen[j]) or not _blank(cells[j]).all()]
        frame = pl.DataFrame([cells[j] for j in kept])
        # Polars fills out short rows and keeps empty ones. Both end with an empty cell.
        if len(gaps := _blank(cells[kept[-1]]).arg_true().to_numpy()):
            empty = frame[gaps].select(pl.all_horizontal(_blank(pl.all()))).to_series().to_numpy()
            if not empty.all() and (short := ~empty & (self._shape()[1][gaps] <= kept[-1])).any():
                self._refuse_row(int(gaps[short][0]))
            frame = frame.filter(~np.isin(np.arange(frame.height), gaps[empty]))
        return [(names[j], column) for j, column in zip(kept, frame, strict=True)]

    def _parse(self, kinds: Sequence[pl.DataType]) -> list[pl.Series]:
        return pl.read_csv(
            self.text,
            has_header=False,
            skip_lines=self.skipped,
            separator=self.layout.separator,
            schema={str(j): kind for j, kind in enumerate(kinds)},
            missing_columns="insert",
        ).get_columns()

    def _well_quoted(self) -> bool:
        """Whether every quote encloses a whole cell or is doubled within one."""
        text = np.frombuffer(self.text, np.uint8)
        quotes = np.flatnonzero(text == ord('"'))
        outside = text[quotes[::2] - 1].tobytes() + text[quotes[1::2] + 1].tobytes()
        return len(quotes) % 2 == 0 and not outside.translate(None, b'\n"' + self.mark)

    def _requoted(self, cell: re.Match[bytes]) -> bytes:
        """Drop the spaces around a quoted cell, and put quotes around one such as 5" nail."""
        if cell[2] and cell[2].startswith(b'"'):
            raise InputError(f"{self._line(cell.start())}: check the quotes here")
        return cell[1] or b'"' + cell[2].replace(b'"', b'""') + b'"'

    def _shape(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Where each row starts, and how many cells it has."""
        text = np.frombuffer(self.text, np.uint8)
        unquoted = ~np.logical_xor.accumulate(text == ord('"')) if b'"' in self.text else True
        starts = np.flatnonzero((text == ord("\n")) & unquoted)[self.skipped - 1 : -1] + 1
        marks = np.flatnonzero((text == ord(self.mark)) & unquoted)
        return starts, np.diff(np.searchsorted(marks, starts), append=len(marks)) + 1

    def _line(self, place: int) -> str:
        line = self.above + 1 - self.skipped + self.text.count(b"\n", 0, place)
        return f"{self.file}, line {line}"

    def _refuse_row(self, row: int) -> NoReturn:
        start, count = (int(values[row]) for values in self._shape())
        width, text = len(self.layout.names), self.text[start : self.text.index(b"\n", start)]
        fix = (
            "add the missing cells, or remove the line if it is a note"
            if count < width
            else f"remove the extra cells, put quotes round any that holds {self.mark.decode()!r}, "
            "or add a name to the header if the rows start with row names"
        )
        raise InputError(
            f"{self._line(start)} ({text.decode()[:60]!r}) has {count} cell{'s' * (count > 1)} "
            f"where the table has {width}; {fix}"
        )


def _storage(seen: list[set[str]], *, guess: bool) -> list[pl.DataType]:
    """How to hold each column. Text takes 16 bytes a cell, too much for a thousand predictions.

    So in a wide table, a column with few cells `seen` in the first rows is held as codes. With
    `guess` the parser accepts only cells like those, which is faster. Either way the same is read.
    """
    few = [len(seen) >= _WIDE and len(cells) <= 12 for cells in seen]
    values = sorted({cell for cells, ok in zip(seen, few, strict=True) if ok for cell in cells})
    small = all(re.fullmatch("-?[0-9]?", value) for value in values)
    codes = (pl.Int8() if small else pl.Enum(values)) if guess else pl.Categorical()
    return [codes if ok else pl.String() for ok in few]


def _blank(cells: _Cells) -> _Cells:
    return cells.cast(str).str.strip_chars().fill_null("") == ""
