"""Working on many cells at once, since each call to Polars has a fixed cost."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl
from numpy.typing import NDArray

from oipac_verify.formats.tables.table import Table

_BLOCK_CELLS = 2**21
_BLOCK_COLUMNS = 500


def blocks(table: Table, columns: Sequence[int]) -> Iterator[tuple[list[int], pl.Series]]:
    """Columns of one type laid end to end, a few at a time, with their places among `columns`."""
    by_type = defaultdict(list)
    for place, j in enumerate(columns):
        by_type[table.column(j).dtype].append(place)
    size = min(_BLOCK_CELLS // table.height + 1, _BLOCK_COLUMNS)
    for places in by_type.values():
        for part in (places[start : start + size] for start in range(0, len(places), size)):
            yield part, pl.concat([table.column(columns[place]) for place in part])


class Distinct:
    """The different cells of a series, in the order in which they first occur, at `places`."""

    def __init__(self, cells: pl.Series) -> None:
        # Most columns hold two values, which comparisons find ten times as fast as hashing does.
        differs = cells != cells[:1]
        places = [0, differs.arg_max() or 0]
        is_pair = (cells == cells[places[1:]]).sum() == differs.sum()
        self.cells, self.places = cells, pl.Series(places) if is_pair else cells.arg_unique()

    def spellings(self) -> list[str]:
        """Each as text, without outer spaces."""
        return [str(cell).strip() for cell in self.cells[self.places].to_numpy()]

    def replaced(self, values: Sequence[float], kind: type[pl.DataType]) -> NDArray[Any]:
        """The whole series, with one of these values in place of each of the different cells."""
        old, new = self.cells[self.places], pl.Series(values, dtype=kind)
        # With the first value as the default, Polars replaces a pair by one comparison.
        default = pl.lit(values[0], kind)
        return self.cells.rechunk().replace_strict(old[1:], new[1:], default=default).to_numpy()
