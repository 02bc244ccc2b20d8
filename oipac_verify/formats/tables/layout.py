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
_HEAD_ROWS = 60
_HEAD_CELLS = 100_000
"""Of a wide table fewer rows are looked at, but always a quarter of `_HEAD_ROWS`."""

_USUAL_LABELS = frozenset(["yes", "no", "0", "1", "-1"])


class Layout(NamedTuple):
    """The data start at the byte `start`, with the rows `head`. A column's name may be empty."""

    separator: str
    start: int
    names: list[str]
    head: list[list[str]]


class _Row(NamedTuple):
    start: int
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def cell(self, j: int) -> str:
        return self.cells[j] if j < len(self.cells) else ""


def find_layout(file: TableFile, content: bytes, header: bool | None, words: Set[str]) -> Layout:
    """The layout of UTF-8 text that ends with a line feed. `words` are names that the user gave."""
    start = 0
    for _ in range(min(file.skip or 0, len(content))):
        start = content.find(b"\n", start) + 1 or len(content)
    declared = re.compile(rb'\s*"?sep=(.[\x80-\xbf]*)"?[,;\t ]*\n', re.I).match(content, start)
    start = declared.end() if declared else start
    head = cache(lambda separator: _head(content, start, separator))
    separator = file.separator
    if separator is None and declared:
        separator = declared[1].decode()
    elif separator is None:
        separator = _separator({s: head(s) for s in _SEPARATORS if s.encode() in content})
    separator = _SEPARATOR_NAMES.get(separator, separator)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise InputError(
            f"{file} cannot be separated by {separator[:20]!r}; save it with commas, "
            "or give --separator one ASCII character"
        )
    rows = head(separator)
    if not rows:
        raise InputError(f"{file} is empty")
    check_width(str(file), max(len(row.cells) for row in rows))
    titles = _count_titles(rows) if file.skip is None else 0
    first, *body = rows[titles:]
    if header is None:
        header = _is_comment(first, body) or _is_header(str(file), first, body, words)
    if titles and not header:
        _check_titles(str(file), rows[titles - 1], [first, *body], separator)
    data = body if header else [first, *body]
    if not data:
        raise InputError(f"{file} has a header but no rows of data")
    width = _usual(len(row.cells) for row in data)
    names = [name.removeprefix("# ") for name in first.cells] if header else [""] * width
    # R puts a quoted name before each row, and leaves that column out of the header.
    if width == len(names) + 1 and all(content.startswith(b'"', row.start) for row in rows):
        names = ["", *names] if any(row.cell(width - 1) for row in data) else names
    return Layout(separator, data[0].start, names, [row.cells for row in data])


def _head(content: bytes, start: int, separator: str) -> list[_Row]:
    """The first rows that are not empty. A stray quote, as in a title, is taken as plain text."""
    mark = re.escape(separator)
    pattern = re.compile(rf" *+(?:({QUOTED}) *|([^{mark}\n]*+))(?:{mark}|(\n))".encode())
    rows: list[_Row] = []
    cells: list[str] = []
    line, size = content.count(b"\n", 0, start) + 1, 0
    for found in pattern.finditer(content, start):
        cells.append(
            (found[1][1:-1].replace(b'""', b'"') if found[1] else found[2]).decode().strip()
        )
        if found[3] or len(cells) > MAX_COLUMNS:
            if any(cells):
                rows.append(_Row(start, line, cells))
                size += len(cells)
            if len(rows) >= (_HEAD_ROWS if size < _HEAD_CELLS else _HEAD_ROWS // 4):
                break
            start, line, cells = found.end(), line + content.count(b"\n", start, found.end()), []
    return rows


def _usual(counts: Iterable[int]) -> int:
    """The commonest count; of several, the largest."""
    return max((times, count) for count, times in Counter(counts).items())[1]


def _separator(heads: dict[str, list[_Row]]) -> str:
    fitting = [separator for separator, rows in heads.items() if _splits(separator, rows)]
    # A text column may hold ; or |, but then the header does not split as the data do.
    even = [s for s in fitting if s != " " and len({len(row.cells) for row in heads[s]}) == 1]
    return (even or fitting or [","])[0]


def _splits(separator: str, rows: list[_Row]) -> bool:
    later = _later(rows)
    if 2 * sum(len(row.cells) > 1 for row in later) <= len(later):
        return False
    # Tabs and spaces may only pad the cells, at the ends of a line or after another separator.
    cells = (cell for row in later for cell in row.filled[:-1])
    return not (separator.isspace() and all(cell.endswith((",", ";")) for cell in cells))


def _later(rows: list[_Row]) -> list[_Row]:
    """The rows that show the table's shape, since titles come first."""
    return rows[len(rows) // 2 :]


def _count_titles(rows: list[_Row]) -> int:
    """How many rows at the top are text that is narrower than the table."""
    later = _later(rows)
    width = _usual(len(row.filled) for row in later)
    left = min(row.cells.index(row.filled[0]) for row in later)
    for count, (row, following) in enumerate(pairwise(rows)):
        # A comment as wide as the table may be its header, as NumPy writes one.
        comment = _is_comment(row, later) and (len(row.filled) != width or _is_text(following))
        opening = row.filled[0]
        narrow = len(row.filled) < width and not (looks_numeric(opening) or is_missing(opening))
        # A header may lack a name or two; but then no second header follows it.
        lone = len(row.filled) == 1 and not row.cell(left + 1)
        headers = (
            _is_text(below) and len(below.filled) > len(row.filled) and _is_new(below, later)
            for below in rows[count + 1 : count + 10]
        )
        if not (comment or (narrow and (lone or any(headers)))):
            return count
    return len(rows) - 1


def _is_comment(row: _Row, data: list[_Row]) -> bool:
    """Whether the row starts with a # that is not part of an ID, such as #12."""
    marked = re.match(r"#+(\s|$)", row.cell(0)) is not None
    return marked and not (data and data[-1].cell(0).startswith("#"))


def _is_text(row: _Row) -> bool:
    return not any(map(looks_numeric, row.filled))


def _is_new(row: _Row, others: list[_Row]) -> bool:
    """Whether most of a row's cells are text that no other row holds."""
    seen = {cell for other in others if other is not row for cell in other.cells}
    known = set(map(label_key, seen)) | _USUAL_LABELS
    keys = set(map(label_key, row.filled))
    return 2 * sum(key not in known and not is_missing(key) for key in keys) > len(keys)


def _check_titles(origin: str, title: _Row, data: list[_Row], separator: str) -> None:
    """With no header below it, a title could be a row with gaps, or a lone column's header."""
    if _is_comment(title, data):
        return
    one_word, adjacent = " " not in title.filled[0], title.line + 1 == data[0].line
    halves = (re.fullmatch(r"[-+]?[0-9]+[, ][0-9]+", separator.join(row.cells)) for row in data)
    split_numbers = len(title.cells) == 1 and (one_word or adjacent) and all(halves)
    left = title.cells.index(title.filled[0])
    among_text = not all(looks_numeric(row.cell(left)) for row in data)
    if split_numbers or (one_word and adjacent and among_text):
        raise InputError(
            f"{origin}, line {title.line} has fewer cells than the lines below it; if it is "
            "a title, pass it with --skip, and if the numbers have decimal commas, say "
            "--separator ';'"
        )


def _is_header(origin: str, first: _Row, body: list[_Row], words: Set[str]) -> bool:
    """Whether the first row names the columns; InputError where it could be either."""
    asked = {cell.casefold() for cell in first.filled if not looks_numeric(cell)} & words
    if asked and asked - {cell.casefold() for row in body for cell in row.cells}:
        return True
    filled = [j for j, cell in enumerate(first.cells) if not is_missing(cell)]
    numeric = [j for j in filled if _holds_numbers(j, body)]
    if not numeric:
        return _is_text(first) and _is_new(first, body)
    numbers = [first.cells[j] for j in numeric if looks_numeric(first.cells[j])]
    # Text above numbers is like a name. So is text that stands above two other values.
    above_numbers = len(numeric) - len(numbers)
    new, repeats, is_third = above_numbers, 0, False
    for j in set(filled) - set(numeric):
        top, below = label_key(first.cells[j]), {label_key(row.cell(j)) for row in body}
        is_third |= top not in below and len(below) == 2 and len(body) > 4
        repeats += top in below and top != "y"  # A column of y and n is often called y.
        new += top not in below
    # Text that is found again below is like data, unless more of the row's text is new.
    like_data = repeats > 0 and (not above_numbers or repeats >= new)
    like_names = above_numbers > 0 or (is_third and not like_data)
    # Numbers can be names if they count up, as years do.
    counting = _counts_up(numbers)
    if like_names and not like_data and (counting or not numbers):
        return True
    is_odd = counting and (len(numbers) > 2 or any(_has_fractions(j, body) for j in numeric))
    if not like_names and (like_data or not is_odd):
        return False
    raise InputError(
        f"{origin}, line {first.line} ({', '.join(first.cells)[:60]!r}) could be column "
        "names or a row of data; say which with --header or --no-header"
    )


def _holds_numbers(j: int, rows: list[_Row]) -> bool:
    cells = [row.cell(j) for row in rows if not is_missing(row.cell(j))]
    return 2 * sum(map(looks_numeric, cells)) > len(cells)


def _has_fractions(j: int, rows: list[_Row]) -> bool:
    return all(re.search("[.,]", row.cell(j)) for row in rows)


def _counts_up(cells: list[str]) -> bool:
    """Whether these are consecutive integers, like years or pandas' default names."""
    if len(cells) < 2 or not all(re.fullmatch("[0-9]{1,9}", cell) for cell in cells):
        return False
    return all(int(b) == int(a) + 1 for a, b in pairwise(cells))
