"""The short checker, to be read and then broken."""

from collections.abc import Iterator

from oipac_verify.report.blocks import Block, Link, Section
from oipac_verify.teaching.checker_copies import HOLES
from oipac_verify.teaching.shelf import Shelf

__all__ = ["chapters"]


def chapters(shelf: Shelf) -> list[Section]:
    return [Section("Read the checker", list(_checker()))]


def _checker() -> Iterator[Block]:
    yield (
        "A certificate is worth as much as its checker, so a checker should be short enough to"
        " read. This one handles the cubes of this course, by the definitions and with sympy alone."
        " Run it as “python checker.py certificates/orientation.json”."
    )
    yield Link("checker.py", "checker.py")
    yield (
        f"This copy has {len(HOLES)} holes. Before you compare the two, find them, and for each"
        " write a false certificate that it accepts."
    )
    yield Link("weak_checker.py", "weak_checker.py")
