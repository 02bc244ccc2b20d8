"""Small tables as plain text."""

from collections.abc import Iterable, Sequence

__all__ = ["aligned"]


def aligned(rows: Iterable[Sequence[object]]) -> list[str]:
    """Indented lines whose cells stand in columns.

    >>> aligned([("n", "risk"), (1000, 0.5)])
    ['  n     risk', '  1000  0.5']
    """
    cells = [list(map(str, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [("  " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in cells]
