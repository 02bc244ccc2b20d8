"""Delimited text files, read a block of rows at a time so that memory stays modest."""

import csv
import os
import re
from collections.abc import Iterator, Set
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

import numpy as np

from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.tables.layout import Layout, find_layout, lines_of
from oipac_verify.formats.tables.table import Column, Table
from oipac_verify.runtime.files import PathLike

__all__ = ["open_delimited"]

MAX_TABLE_BYTES = 2**31
MAX_LINE_LENGTH = 2**24

_BLOCK_LENGTH = 2**24
_SMALL_LENGTH = 2**21
"""A shorter file is read in less time than Polars takes to import."""

_NOT_TEXT = frozenset([".xlsx", ".xls", ".ods", ".numbers", ".parquet", ".npz", ".zip", ".gz"])
_SUMMARY = re.compile(r"((grand|sub) ?)?(totals?|sum|average|mean):?", re.IGNORECASE)


def open_delimited(path: PathLike, header: bool | None, words: Set[str]) -> Table:
    """The table in a UTF-8 file; `header` and `words` are as for `find_layout`."""
    origin = str(path)
    if Path(path).suffix.lower() in _NOT_TEXT:
        raise InputError(f"{origin} is not a text file; save the table as CSV in UTF-8")
    chunks = _chunks(path)
    text = next(chunks, "")
    if "\0" in text:
        raise InputError(f"{origin} is not UTF-8 text; save it as CSV with the UTF-8 encoding")
    layout = find_layout(origin, text, header, words)
    data = text[sum(map(len, islice(lines_of(text), layout.skipped))) :]
    blocks = _blocks(origin, chain([data], chunks), layout, small=len(text) < _SMALL_LENGTH)
    return Table(origin, layout.names, blocks, layout.separator)


def _chunks(path: PathLike) -> Iterator[str]:
    """The text in pieces that end where a row ends, every line ending made a line feed."""
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            size, length = os.fstat(file.fileno()).st_size, 0
            while size <= MAX_TABLE_BYTES and (chunk := file.read(_BLOCK_LENGTH)):
                pieces, room = [chunk], MAX_LINE_LENGTH
                quoted = '"' in chunk and chunk.count('"') % 2 == 1
                while quoted or not pieces[-1].endswith("\n"):
                    if not (line := file.readline(room)):
                        break
                    pieces.append(line)
                    quoted ^= line.count('"') % 2 == 1
                    room -= len(line)
                if not room:
                    raise LimitError(
                        f"{path} has an unclosed quote, or a row past the limit of "
                        f"{MAX_LINE_LENGTH:,} characters"
                    )
                length += sum(map(len, pieces))
                size = max(size, length)  # A pipe reports no size.
                yield "".join(pieces)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it with the UTF-8 encoding") from error
    if size > MAX_TABLE_BYTES:
        raise LimitError(f"{path} is larger than the limit of {MAX_TABLE_BYTES:,} bytes")


def _blocks(
    origin: str, chunks: Iterator[str], layout: Layout, *, small: bool
) -> Iterator[list[Column]]:
    lines, block = layout.skipped, []
    for chunk in chunks:
        columns = (
            None if small else _digit_columns(chunk, layout) or _regular_columns(chunk, layout)
        )
        if columns is None:
            columns = _checked_columns(origin, chunk, layout, lines, small=small)
        lines += chunk.count("\n")
        if len(columns[0]):
            block = columns
            yield block
    _refuse_summary(origin, block)


def _digit_columns(chunk: str, layout: Layout) -> list[Column] | None:
    """The columns as numbers if every cell is one digit, as in a wide table of 0/1 predictions."""
    stride = 2 * layout.width
    if len(chunk) % stride or chunk[stride - 1 : stride] != "\n" or not chunk.isascii():
        return None
    text = np.frombuffer(chunk.encode(), np.uint8).reshape(-1, stride)
    marks = np.frombuffer((layout.separator * (layout.width - 1) + "\n").encode(), np.uint8)
    digits = text[:, ::2] - np.uint8(ord("0"))  # Any other character wraps past 9.
    if len(layout.kept) < layout.width or digits.max() > 9 or (text[:, 1::2] != marks).any():
        return None
    return list(digits.T.copy())


def _regular_columns(chunk: str, layout: Layout) -> list[Column] | None:
    """The columns as Polars reads them, if each line is plainly one whole row.

    Polars pads a short row without a word, so anything doubtful is left to `_checked_columns`.
    """
    import polars as pl

    content = chunk.strip("\n").encode()
    if b'"' in content and not _well_quoted(content, layout.separator):
        return None
    schema = dict.fromkeys(map(str, range(layout.width)), pl.String)
    try:
        frame = pl.read_csv(content, has_header=False, separator=layout.separator, schema=schema)
    except pl.exceptions.PolarsError:
        return None
    columns = frame.get_columns()
    kept = [columns[j] for j in layout.kept]
    regular = (
        frame.height == np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")) + 1
        and all(columns[j].is_null().all() for j in set(range(layout.width)) - set(layout.kept))
        and not kept[-1].has_nulls()
        and not (kept[-1].str.strip_chars() == "").any()
    )
    return (
        [cells.fill_null("") if cells.has_nulls() else cells for cells in kept] if regular else None
    )


def _well_quoted(content: bytes, separator: str) -> bool:
    """Whether quotes only enclose whole cells or are doubled; Polars drops others silently."""
    text = np.frombuffer(b"\n" + content + b"\n", np.uint8)
    quotes = np.flatnonzero(text == ord('"'))
    outside = text[quotes[::2] - 1].tobytes() + text[quotes[1::2] + 1].tobytes()
    return len(quotes) % 2 == 0 and not outside.translate(None, b'\n"' + separator.encode())


def _checked_columns(
    origin: str, chunk: str, layout: Layout, lines: int, *, small: bool
) -> list[Column]:
    """The columns without the empty rows; InputError names a line that is no row of the table."""
    reader = csv.reader(
        lines_of(chunk), delimiter=layout.separator, skipinitialspace=True, strict=True
    )
    needed, rows = layout.kept[-1] + 1, []
    gaps = sorted(set(range(needed)) - set(layout.kept))
    line = lines + 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                if len(cells) < needed or (
                    (gaps or len(cells) > needed)
                    and "".join([cells[j] for j in gaps] + cells[needed:]).strip()
                ):
                    raise InputError(_ragged(f"{origin}, line {line}", cells, layout))
                rows.append(cells)
            line = lines + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{origin}, line {line}: check the quotes here ({error})") from error
    columns = [list(map(itemgetter(j), rows)) for j in layout.kept]
    if small:
        return [np.array(cells, dtype=object) for cells in columns]
    import polars as pl

    return [pl.Series(cells, dtype=pl.String) for cells in columns]


def _ragged(place: str, cells: list[str], layout: Layout) -> str:
    start = f"{place} ({layout.separator.join(cells)[:60]!r})"
    if len(cells) == layout.width:
        return f"{start} has a cell in a column that is otherwise empty; remove it"
    count = "1 cell" if len(cells) == 1 else f"{len(cells)} cells"
    fix = (
        "add the missing cells, or remove the line if it is a note"
        if len(cells) < layout.width
        else f"remove the extra cells, or put quotes round any that holds {layout.separator!r}"
    )
    return f"{start} has {count} where the table has {layout.width}; {fix}"


def _refuse_summary(origin: str, block: list[Column]) -> None:
    """A last row that is captioned as a total is no observation, whichever columns are used."""
    for cells in block:
        caption = str(cells[-1]).strip()
        if _SUMMARY.fullmatch(caption) and (cells == cells[-1]).sum() == 1:
            raise InputError(f"{origin} ends with a {caption!r} row, which is not data; remove it")
        if caption:
            return
