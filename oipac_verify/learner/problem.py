"""From what a user gives to the trace whose cube is studied."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes import (
    generic_points,
    reads_predictions,
    resolve,
    trace_of,
)
from oipac_verify.errors import InputError
from oipac_verify.formats.cube import MAX_POINTS, Source, check_points
from oipac_verify.formats.patterns import to_matrix, to_strings
from oipac_verify.formats.tables import Sample, Selection
from oipac_verify.formats.tables.forks import fork_safe
from oipac_verify.formats.tables.selection import chosen_rows, members
from oipac_verify.formats.trace_file import read_patterns
from oipac_verify.runtime.files import PathLike

__all__ = ["Problem", "pose", "read_rows"]


@dataclass(frozen=True)
class Problem:
    """A trace, with its origin, points and labels where it has them."""

    trace: tuple[str, ...]
    source: Source | None = None
    points: NDArray[Any] | None = None
    labels: NDArray[np.int8] | None = None

    @property
    def n(self) -> int:
        return len(self.trace[0])


@fork_safe
def read_rows(data: Any, name: str, selection: Selection) -> Sample:
    """The chosen part of a table, for the class of this name.

    Labeled rows that are too many for a cube are read as a run reads them: their order does not
    matter, columns that only name them are left out, and stumps take categories and gaps.
    """
    from oipac_verify.formats.tables.reading import choose_columns, sample_of
    from oipac_verify.formats.tables.sources import open_table

    table = open_table(data, selection)
    is_labeled = selection.label is not None or table.paired
    is_long = is_labeled and len(chosen_rows(table, selection.rows)[1]) > MAX_POINTS
    columns = choose_columns(table, selection, identify=is_long)
    cells = {"predictions": reads_predictions(name), "mixed": is_long and name == "stumps"}
    return sample_of(table, columns, selection, canonical=is_long, **cells)


def pose(
    data: Any = None,
    *,
    hypotheses: Any = None,
    points: int | None = None,
    trace: Sequence[str] | PathLike | None = None,
    selection: Selection,
) -> Problem:
    """The arguments are those of `certify`, but `data` may also come from `read_rows`."""
    if sum(given is not None for given in (data, points, trace)) != 1:
        raise InputError("give exactly one of a table, --points and --trace")
    if data is None and selection != Selection():
        raise InputError("columns and rows can be chosen only from a table")
    if trace is not None:
        if hypotheses is not None:
            raise InputError("a trace needs no --class: it lists the class's patterns itself")
        patterns = read_patterns(trace) if isinstance(trace, str | os.PathLike) else trace
        matrix = to_matrix(members(patterns))
        check_points(matrix.shape[1])
        return Problem(tuple(dict.fromkeys(to_strings(matrix))))
    if hypotheses is None:
        raise InputError("name a hypothesis class with --class, such as --class stumps")
    hypotheses = resolve(hypotheses)
    if points is not None:
        if not isinstance(points, Integral) or points < 1:
            raise InputError(f"points is {points!r}; give a count of at least 1")
        check_points(points)
        x, labels = generic_points(hypotheses, points), None
        source = Source(hypotheses.name, points=x)
    else:
        sample = data if isinstance(data, Sample) else read_rows(data, hypotheses.name, selection)
        check_points(len(sample.points), f"; choose up to {MAX_POINTS} rows, as in --rows 1-12")
        x, labels = sample.points, sample.labels
        source = Source(hypotheses.name, table=sample.record)
    return Problem(to_strings(trace_of(hypotheses, x)), source, x, labels)
