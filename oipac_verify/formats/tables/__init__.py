"""The one place that reads users' tables.

A source is opened as named Polars columns (`sources`, `files`, `layout`), a `Selection` picks
columns and rows, and the cells become numbers and categories (`features`) or `classes`. `reading`
joins these steps, and `record` is what a certificate keeps of them.

The exports are listed in __init__.pyi. Each is imported on first use, so that a verdict that reads
no table relies on no reader.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
