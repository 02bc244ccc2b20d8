"""A trace as people type it: a text file with one pattern on each line."""

import re

from oipac_verify.errors import InputError
from oipac_verify.runtime.files import PathLike, read_text

__all__ = ["read_patterns"]

MAX_TRACE_BYTES = 2**28

# Editors turn a typed hyphen into a minus sign or an en dash. An em dash stands for an unknown
# number of hyphens, so it is left to be refused.
_PLAIN = str.maketrans("−–", "--", "\"'[]()")
_SEPARATOR = re.compile(r" *[,;\t] *| +")
_NOTATIONS = [(["+"], "-"), (["1"], "0"), (["1", "+1"], "-1")]
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[?!]")
"""What a spreadsheet saves for a pattern that it took for a formula; it is no comment."""


def read_patterns(path: PathLike) -> tuple[str, ...]:
    """The distinct patterns of a trace file, in the file's order.

    A line is ``++--``, ``1100``, or signs with separators such as ``1, 1, -1, -1``. Empty lines,
    quotes and comments after ``#`` are skipped. InputError names the first line that is none of
    these, or whose length differs from the first pattern's.
    """
    patterns: dict[str, None] = {}
    first = length = 0
    for number, line in enumerate(read_text(path, limit=MAX_TRACE_BYTES).split("\n"), 1):
        pattern = _pattern(line) if line.strip("+-") else line
        if pattern is None:
            raise InputError(
                f"{path}, line {number}: {line[:60]!r} is not a pattern; write one + or - for "
                "each point, such as ++--, and start any other line with #"
            )
        if not pattern:
            continue
        if not patterns:
            first, length = number, len(pattern)
        if len(pattern) != length:
            raise InputError(
                f"{path}, line {number}: this pattern has {len(pattern)} points, "
                f"but the one on line {first} has {length}"
            )
        patterns[pattern] = None
    if not patterns:
        raise InputError(f"{path} holds no patterns; write one a line, such as ++--")
    return tuple(patterns)


def _pattern(line: str) -> str | None:
    """The signs on a line, which may be none; None if it holds anything else."""
    if _SPREADSHEET_ERROR.search(line):
        return None
    text = line.partition("#")[0].translate(_PLAIN).strip().strip(",;\t ")
    # Separators stand between single signs: two patterns on a line are not one longer pattern.
    signs = _SEPARATOR.split(text) if _SEPARATOR.search(text) else list(text)
    for plus, minus in _NOTATIONS:
        if set(signs) <= {*plus, minus}:
            return "".join("-" if sign == minus else "+" for sign in signs)
    return None
