"""Tables in files. Polars parses every format, and the code here prepares and checks its work."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Set
from dataclasses import replace
from functools import partial, reduce
from itertools import zip_longest
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl

from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.tables.layout import QUOTED, Row, find_layout, line_at
from oipac_verify.formats.tables.table import TableFile
from oipac_verify.runtime.files import read_bytes

MAX_TABLE_BYTES = 2**31

_Cells = TypeVar("_Cells", pl.Series, pl.Expr)
_MAX_PADDING = 10**7
_SHEET_CELLS = 10**8
_SHEET_COLUMNS = 2**14
_WIDE = 50
_DIGITS = frozenset(["", *map(str, range(-1, 10))])
_DAMAGED = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, EOFError, zlib.error)
_DAMAGED_WORKBOOK = (*_DAMAGED, zipfile.BadZipFile, RuntimeError, ValueError, IndexError)


def read_file(
    file: TableFile, header: bool | None, words: Set[str], *, sparse: bool = False
) -> tuple[list[tuple[str, pl.Series]], str | None]:
    """The columns with their names, which may be empty, and the separator of a text file.

    In a `sparse` table any cell may be missing, as among new rows, which have no label. Then a row
    of empty cells is kept unless only such rows follow, and without a header so is an empty column.
    """
    suffix = Path(file).suffix.lower()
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
    separator, names, head = find_layout(file, content, header, words, sparse=sparse)
    content = _strict_text(file, content, head[0].start, separator)
    if sparse and separator != " ":
        content, head = _with_gaps_marked(file, content, separator, names, head)
    return _parse(file, content, separator, names, head, sparse and not any(names)), separator


def _check_unpacked(file: TableFile, size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise LimitError(f"{file} unpacks to more than the limit of {MAX_TABLE_BYTES:,} bytes")


def _sheet_as_text(file: TableFile, content: bytes) -> bytes:
    """A workbook's sheet as CSV, so that its titles and header are found as a text file's are."""
    from fastexcel import FastExcelError

    try:
        book = zipfile.ZipFile(io.BytesIO(content))
        _check_unpacked(file, sum(part.file_size for part in book.infolist()))
        for name in book.namelist():
            _check_extent(file, book.read(name))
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


def _check_extent(file: TableFile, sheet: bytes) -> None:
    """Refuse a stray cell far from the table, since the library stores every cell up to it."""
    columns = {b"Z", *re.findall(rb'<c r="([A-Za-z]{2,9})[^>/]*>', sheet)}
    width = max(reduce(lambda n, letter: 26 * n + letter % 32, name, 0) for name in columns)
    last_row = sheet.rfind(b"<row ", 0, sheet.rfind(b"</c>"))
    height = re.compile(rb'<row r="([0-9]{1,18})').match(sheet, last_row)
    if width > _SHEET_COLUMNS or (height and width * int(height[1]) > _SHEET_CELLS):
        raise LimitError(
            f"{file} has a sheet that spans more than the limit of {_SHEET_CELLS:,} cells or "
            f"{_SHEET_COLUMNS:,} columns; remove any stray cell that lies far from the table"
        )


def _plain_text(file: TableFile, content: bytes) -> bytes:
    """UTF-8 without a byte-order mark, in which every line ends with a line feed."""
    try:
        readable = b"\0" not in content[: 2**24] and (content.isascii() or bool(content.decode()))
    except UnicodeDecodeError:
        readable = False
    if not readable:
        raise InputError(
            f"{file} is not UTF-8 text; save the table as CSV UTF-8, .xlsx or .parquet"
        )
    content = content.removeprefix(b"\xef\xbb\xbf")
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content if content.endswith(b"\n") else content + b"\n"


def _strict_text(file: TableFile, content: bytes, start: int, separator: str) -> bytes:
    """The text, with its cells from `start` on quoted and separated as Polars expects."""
    if separator == " " and (b"  " in content or b"\n " in content or content.startswith(b" ")):
        content = content[:start] + re.sub(rb"(?<![^ \n]) +", b"", content[start:])
    if content.find(b'"', start) < 0:
        return content
    # In strict text, each quote encloses a whole cell or is doubled within one.
    text = np.frombuffer(content, np.uint8)[start:]
    quotes = np.flatnonzero(text == ord('"'))
    beside = text[quotes[::2] - 1].tobytes() + text[quotes[1::2] + 1].tobytes()
    if len(quotes) % 2 == 0 and not beside.translate(None, f'\n"{separator}'.encode()):
        return content

    def requoted(cell: re.Match[bytes]) -> bytes:
        """Drop the spaces around a quoted cell, and put quotes around one such as 5" nail."""
        if cell[2] and cell[2].startswith(b'"'):
            raise InputError(f"{line_at(file, content, start + cell.start())}: check the quotes")
        return cell[1] or b'"' + cell[2].replace(b'"', b'""') + b'"'

    end = re.escape(separator) + "\n"
    cell = rf'(?<![^{end}]) *+(?:({QUOTED}) *(?=[{end}])|([^{end}"]*+"[^{end}]*))'
    return content[:start] + re.sub(cell.encode(), requoted, content[start:])


def _with_gaps_marked(
    file: TableFile, content: bytes, separator: str, names: list[str], head: list[Row]
) -> tuple[bytes, list[Row]]:
    """Strict text with NA in each row of empty cells that has data below it, and its first rows."""
    line = rf'(?:"")?(?:{re.escape(separator)}(?:"")?){{{len(names) - 1}}}\n'
    # Spreadsheets leave rows of separators below a table, but no program writes "" for nothing.
    ending = f"\n\t {separator}" + '"' * (len(names) > 1)
    start, end = head[0].start, content.index(b"\n", len(content.rstrip(ending.encode()))) + 1
    # Such rows may come first: just below the header, or else at the top of the file.
    top = r"(?<=\n)" if any(names) else rf"\A(?:.*\n){{{min(file.skip or 0, start)}}}(?!\n)"
    if above := re.search(rf"{top}((?:{line})++)\Z".encode(), content[:start]):
        start = above.start(1)
    elif not re.compile(rf"\n{line}".encode()).search(content, start, end):
        return content, head
    marks = ["NA" * bool(name or head[0].cell(j)) for j, name in enumerate(names)]
    row = f"{separator.join(marks)}\n".encode()
    gaps = rf"(?m)^{line}|({QUOTED})".encode()
    body = re.sub(gaps, lambda found: found[1] or row, content[start:end])
    first = Row(start, marks, list(filter(None, marks)))
    return content[:start] + body + content[end:], [first, *head]


def _parse(
    file: TableFile, content: bytes, separator: str, names: list[str], head: list[Row], whole: bool
) -> list[tuple[str, pl.Series]]:
    """The columns of strict text, without empty rows. Unless `whole`, nameless empty columns go."""
    start, width = head[0].start, len(names)
    # A cell takes at least a byte, and Polars would fill out every line to the whole width.
    most = (len(content) + _MAX_PADDING) // width if width >= _WIDE else None
    # Polars could take text that starts with an x for compressed, so a line is put above it.
    above = b"\n" * content.startswith((b"x^", b"x\x01", b"x\xda"))
    read = partial(
        pl.read_csv,
        above + content,
        has_header=False,
        skip_lines=len(above) + content.count(b"\n", 0, start),
        separator=separator,
        empty_string_is_null=False,
        missing_columns="insert",
        n_rows=most,
    )
    try:
        frame, is_even = read(schema=_schema(head, width, narrow=True)), True
    except pl.exceptions.PolarsError:
        # The first rows did not show every value, or some row has more cells than the table.
        schema, is_even = _schema(head, width, narrow=False), False
        frame = read(schema=schema, truncate_ragged_lines=True, extra_columns="ignore")
    if frame.height == most:
        raise LimitError(f"{file} has too many empty or short lines for its {width:,} columns")
    kept = [
        j for j in range(width) if names[j] or head[0].cell(j) or not _blank(frame[:, j]).all()
    ] or [0]
    # Polars fills out short rows and keeps empty ones. Both end with an empty cell.
    if len(gaps := _blank(frame[:, kept[-1]]).arg_true()):
        empty = frame[gaps].select(pl.all_horizontal(_blank(pl.all()))).to_series()
        is_even &= empty.all()
        frame = frame.filter(~np.isin(np.arange(frame.height), gaps.filter(empty)))
    if not is_even:
        _check_rows(file, content, start, separator, kept[-1] + 1, width)
    columns = frame.get_columns()
    return [(names[j], columns[j]) for j in (range(width) if whole else kept)]


def _schema(head: list[Row], width: int, *, narrow: bool) -> dict[str, Any]:
    """How to hold each column. This changes the time and the memory taken, but not what is read.

    Text takes 16 bytes a cell, too much for a thousand predictions. So in a wide table, a column
    with few different cells at its top is held as codes, or as small integers. The
    `narrow` types may prove too small for the later rows, and then the parser raises an error.
    """
    schema: dict[str, Any] = dict.fromkeys(map(str, range(width)), pl.String())
    codes = pl.Categorical(pl.Categories.random(physical=pl.UInt16 if narrow else pl.UInt32))
    columns = zip_longest(*(row.cells for row in head), fillvalue="")
    for name, seen in zip(schema, map(set, columns), strict=False):
        if width >= _WIDE and len(seen) <= 12:
            schema[name] = pl.Int8() if narrow and seen <= _DIGITS else codes
    return schema


def _blank(cells: _Cells) -> _Cells:
    return cells.cast(str).str.strip_chars().fill_null("") == ""


def _check_rows(
    file: TableFile, content: bytes, start: int, separator: str, fewest: int, most: int
) -> None:
    """Refuse the first row that has too few cells, or text past the last, unless it is empty."""
    mark = re.escape(separator)
    cell, blanks = rf'(?:"[^"]*+")*+[^{mark}\n]*+', rf'[{mark} \t"]*+'
    row = rf"{cell}(?:{mark}{cell}){{{fewest - 1},{most - 1}}}+(?:{mark}{blanks})?"
    good = re.compile(rf"(?:{row}\n|{blanks}\n)*+".encode()).match(content, start)
    if good and good.end() < len(content):
        cells = re.compile(rf"{cell}({mark}|\n)".encode()).finditer(content, good.end())
        count = next(count for count, found in enumerate(cells, 1) if found[1] == b"\n")
        fix = (
            "add the missing cells, or remove the line if it is a note"
            if count < most
            else f"remove the extra cells, put quotes round any that holds {separator!r}, "
            "or add a name to the header if the rows start with row names"
        )
        raise InputError(
            f"{line_at(file, content, good.end())} has {count} cell{'s' * (count > 1)} "
            f"where the table has {most}; {fix}"
        )
