"""Guessing from a file's first lines where its table starts and how it is written.

This step only chooses the parser's options. The user can override each guess.
"""

import re
from collections import Counter
from collections.abc import Iterable, Set
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from oipac_verify.errors import InputError
from oipac_verify.formats.tables.record import MAX_COLUMNS, label_key
from oipac_verify.formats.tables.table import TableFile, check_width, is_missing, looks_numeric

QUOTED = r'"(?:[^"]++|"")*+"'
"""A cell in quotes, within which a quote is doubled."""

_SEPARATORS = "\t;|, "
"""In order of preference: a file that splits evenly at both ; and , has decimal commas."""

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
_USUAL_LABELS = frozenset(["yes", "no", "0", "1", "-1"])


class Row(NamedTuple):
    """A row's first byte, its cells, and those of them that are not empty."""

    start: int
    cells: list[str]
    filled: list[str]

    def cell(self, j: int) -> str:
        return self.cells[j] if j < len(self.cells) else ""


def find_layout(
    file: TableFile, content: bytes, header: bool | None, words: Set[str], *, sparse: bool = False
) -> tuple[str, list[str], list[Row]]:
    """The separator, the columns' names, which may be empty, and the first rows of data.

    `content` is UTF-8 that ends with a line feed. `words` are names that the user gave. In a
    `sparse` table, a row of data may have only one cell filled in.
    """
    separator, rows = _first_rows(file, content, words)
    titles = _count_titles(rows) if file.skip is None else 0
    first, *body = rows[titles:]
    if header is None:
        header = _is_comment(first, body) or _is_header(first, body, words)
    if header is None:
        doubt = "could be column names or a row of data; say which with --header or --no-header"
        raise InputError(f"{line_at(file, content, first.start)} {doubt}")
    if titles and not header and _is_doubtful(rows[titles - 1], rows[titles:], content):
        raise InputError(
            f"{line_at(file, content, rows[titles - 1].start)} has fewer cells than the lines "
            "below it; if it is a title, pass it with --skip, and if the numbers have decimal "
            "commas, say --separator ';'"
        )
    if sparse and titles and not header and len(rows[titles - 1].cells) == len(first.cells):
        doubt = "could be a title or a row with gaps; say with --skip how many lines to pass over"
        raise InputError(f"{line_at(file, content, rows[titles - 1].start)} {doubt}")
    data = body if header else rows[titles:]
    if not data:
        hint = "; name another sheet with --sheet" * str(file).lower().endswith(".xlsx")
        raise InputError(f"{file} has a header but no rows of data{hint}")
    width = _usual(len(row.cells) for row in data)
    names = [name.removeprefix("# ") for name in first.cells] if header else [""] * width
    # R puts a quoted name before each row, and leaves that column out of the header.
    if width == len(names) + 1 and all(content.startswith(b'"', row.start) for row in rows):
        names = ["", *names] if any(row.cell(width - 1) for row in data) else names
    return separator, names, data


def line_at(file: TableFile, content: bytes, place: int) -> str:
    """The line that holds this byte, as a message names it."""
    number, start = content.count(b"\n", 0, place) + 1, content.rfind(b"\n", 0, place) + 1
    text = content[start : content.index(b"\n", start)].decode()
    return f"{file}, line {number} ({text[:60]!r})"


def _first_rows(file: TableFile, content: bytes, words: Set[str]) -> tuple[str, list[Row]]:
    """The separator, and the first rows below the skipped lines and any ``sep=`` line."""
    start = 0
    for _ in range(min(file.skip or 0, len(content))):
        start = content.find(b"\n", start) + 1 or len(content)
    declared = re.compile(rb'\s*"?sep=(.[\x80-\xbf]*)"?[,;\t ]*\n', re.I).match(content, start)
    head = cache(lambda mark: _head(content, declared.end() if declared else start, mark))
    separator = declared[1].decode() if declared and file.separator is None else file.separator
    if separator is None:
        top = content[start : start + 2**20]
        fitting = [s for s in _SEPARATORS if s.encode() in top and _splits(s, head(s))]
        # A text column may hold ; or |, but then the header does not split as the data do.
        even = [s for s in fitting if s != " " and len({len(row.cells) for row in head(s)}) == 1]
        # Under the one name that was asked for, spaces do not separate columns.
        if words == {top.partition(b"\n")[0].decode(errors="replace").strip('" ').casefold()}:
            fitting = [s for s in fitting if s != " "]
        separator = (even or fitting or [","])[0]
    separator = _SEPARATOR_NAMES.get(separator, separator)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise InputError(
            f"{file} cannot be separated by {separator[:20]!r}; save it with commas, "
            "or give --separator one ASCII character"
        )
    if not (rows := head(separator)):
        raise InputError(f"{file} is empty")
    check_width(str(file), max(len(row.cells) for row in rows))
    return separator, rows


def _head(content: bytes, start: int, separator: str) -> list[Row]:
    """The first 60 rows that are not empty, or 15 of a wide table. A stray quote is plain text."""
    mark, rows, size = re.escape(separator), list[Row](), 0
    cell = rf" *+(?>({QUOTED}) *(?=[{mark}\n])|([^{mark}\n]*+))"
    for row in re.compile(rf"(?:{cell}{mark})*{cell}\n".encode()).finditer(content, start):
        if b'"' in row[0] or separator == " ":
            found = re.findall(rf"{cell}[{mark}\n]", row[0].decode())
            parts = [plain or quoted[1:-1].replace('""', '"') for quoted, plain in found]
        else:
            parts = row[0].decode().split(separator, MAX_COLUMNS)
        cells = list(map(str.strip, parts))
        if any(cells):
            rows.append(Row(row.start(), cells, list(filter(None, cells))))
            size += len(cells)
        if len(rows) >= (60 if size < 100_000 else 15):
            break
    return rows


def _usual(counts: Iterable[int]) -> int:
    """The commonest count; of several, the largest."""
    return max((times, count) for count, times in Counter(counts).items())[1]


def _later(rows: list[Row]) -> list[Row]:
    """The rows that show the table's shape, since titles come first."""
    return rows[len(rows) // 2 :]


def _splits(separator: str, rows: list[Row]) -> bool:
    """Whether the separator splits most rows, and is not just padding after , or ;."""
    later = _later(rows)
    cells = [cell for row in later for cell in row.filled[:-1]]
    if not cells and separator == "\t":  # These rows have gaps, so the earlier ones decide.
        cells = [cell for row in rows for cell in row.filled[:-1]]
    is_padding = separator.isspace() and all(cell.endswith((",", ";")) for cell in cells)
    return 2 * sum(len(row.cells) > 1 for row in later) > len(later) and not is_padding


def _count_titles(rows: list[Row]) -> int:
    """How many rows at the top are comments, or text that is narrower than the table."""
    later = _later(rows)
    width = _usual(len(row.filled) for row in later)
    left = min(row.cells.index(row.filled[0]) for row in later)
    for count, (row, following) in enumerate(pairwise(rows)):
        # A comment as wide as the table may be its header, as NumPy writes one.
        comment = _is_comment(row, later) and (len(row.filled) != width or _is_text(following))
        opening = row.filled[0]
        narrow = len(row.filled) < width and not (looks_numeric(opening) or is_missing(opening))
        # A narrow row of several cells may be a header that lacks a name, or data with gaps. It is
        # a title only if a wider header follows.
        lone = len(row.filled) == 1 and not row.cell(left + 1)
        headers = (
            len(below.filled) > len(row.filled) and _is_new_text(below, later)
            for below in rows[count + 1 : count + 10]
        )
        if not (comment or (narrow and (lone or any(headers)))):
            return count
    return len(rows) - 1


def _is_comment(row: Row, data: list[Row]) -> bool:
    """Whether the row starts with a # that is not part of an ID, such as #12."""
    marked = re.match(r"#+(\s|$)", row.cell(0)) is not None
    return marked and not (data and data[-1].cell(0).startswith("#"))


def _is_text(row: Row) -> bool:
    return not any(map(looks_numeric, row.filled))


def _is_new_text(row: Row, others: list[Row]) -> bool:
    """Whether a row has no numbers, and most of its cells are found in no other row."""
    if not _is_text(row):
        return False
    seen = {cell for other in others if other is not row for cell in other.cells}
    known, keys = set(map(label_key, seen)) | _USUAL_LABELS, set(map(label_key, row.filled))
    return 2 * sum(key not in known and not is_missing(key) for key in keys) > len(keys)


def _is_doubtful(title: Row, data: list[Row], content: bytes) -> bool:
    """Whether what looks like a title, but has no header below it, could be something else."""
    one_word = " " not in title.filled[0]
    adjacent = content.count(b"\n", title.start, data[0].start) == 1
    # It could name a single column, whose numbers were split at their decimal commas.
    split = re.compile(rb" *[-+]?[0-9]+[, ] *[0-9]+ *\n")
    is_name = len(title.cells) == 1 and all(split.match(content, row.start) for row in data)
    # It could be a row of data in which only a column of text is filled in.
    left = title.cells.index(title.filled[0])
    is_data = one_word and adjacent and not all(looks_numeric(row.cell(left)) for row in data)
    return (is_data or (is_name and (one_word or adjacent))) and not _is_comment(title, data)


def _is_header(first: Row, body: list[Row], words: Set[str]) -> bool | None:
    """Whether the first row names the columns, or None if it could be names or data."""
    asked = {cell for cell in map(str.casefold, first.filled) if cell in words}
    if any(not looks_numeric(name) and not _holds(body, name) for name in asked):
        return True
    filled = [j for j, cell in enumerate(first.cells) if not is_missing(cell)]
    # Of a wide table, some columns that start with a number and some that do not are enough.
    digits = [j for j in filled if looks_numeric(first.cells[j])]
    numbers, above_numbers, new, repeats, is_third, fractions = [], 0, 0, 0, False, False
    for j in digits[:100] + sorted(set(filled) - set(digits))[:100]:
        top, below = first.cells[j], [row.cell(j) for row in body]
        if 2 * sum(map(looks_numeric, below)) <= sum(not is_missing(cell) for cell in below):
            keys = set(map(label_key, below))
            is_new = label_key(top) not in keys
            new += is_new
            repeats += not is_new and label_key(top) != "y"  # A column of y and n may be called y.
            is_third |= is_new and len(keys) == 2 and len(body) > 4
        elif looks_numeric(top):
            numbers.append(top)
            fractions |= all(re.search("[.,]", cell) for cell in below)
        else:
            above_numbers += 1
    if not numbers and not above_numbers:
        return _is_new_text(first, body)
    # Text that is found again below is like data, unless more of the row's text is new.
    like_data = repeats > 0 and (not above_numbers or repeats >= new + above_numbers)
    # Text above numbers is like a name, and so is text above two other values.
    if above_numbers or (is_third and not like_data):
        return True if not like_data and (not numbers or _counts_up(numbers)) else None
    is_odd = _counts_up(numbers) and (len(numbers) > 2 or fractions)
    return None if is_odd and not like_data else False


def _holds(rows: list[Row], word: str) -> bool:
    return any(word in map(str.casefold, row.filled) for row in rows)


def _counts_up(cells: list[str]) -> bool:
    """Whether these are consecutive integers, like years or pandas' default names."""
    if len(cells) < 2 or not all(re.fullmatch("[0-9]{1,9}", cell) for cell in cells):
        return False
    return all(int(b) == int(a) + 1 for a, b in pairwise(cells))
