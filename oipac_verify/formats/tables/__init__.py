"""The one place that reads and writes users' tables.

A source is opened as named columns of cells (`sources`, `files`, `layout`), a `Selection` picks
columns and rows, and the cells become numbers and categories (`features`) or classes (`labels`).
"""

from oipac_verify.formats.tables.outcomes import Outcomes, read_outcomes
from oipac_verify.formats.tables.reading import read_features, read_sample
from oipac_verify.formats.tables.sample import Sample, TableRecord
from oipac_verify.formats.tables.selection import Selection
from oipac_verify.formats.tables.table import TableFile
from oipac_verify.formats.tables.writing import write_table

__all__ = [
    "Outcomes",
    "Sample",
    "Selection",
    "TableFile",
    "TableRecord",
    "read_features",
    "read_outcomes",
    "read_sample",
    "write_table",
]
