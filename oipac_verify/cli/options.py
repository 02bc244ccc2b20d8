"""Options that several commands share, each under the name of its argument in Python.

A TypedDict here is a group of options. See `signatures` for how a command takes one.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, TypedDict

from oipac_verify.cli.parameters import Option
from oipac_verify.errors import InputError

__all__ = [
    "AllowAssumed",
    "AsJson",
    "Bags",
    "ClaimedAccuracy",
    "Cluster",
    "Columns",
    "Delta",
    "FileOptions",
    "Hypotheses",
    "Instance",
    "Output",
    "Pins",
    "Points",
    "Question",
    "Require",
    "Rows",
    "Rule",
    "Smt2",
    "Verbose",
    "list_option",
]


def list_option(*flags: str, metavar: str, help: str) -> Option:
    """An option whose members are separated by commas. If it is repeated, all of them count."""

    def members(texts: list[str]) -> list[str]:
        return [item.strip() for item in ",".join(texts).split(",")]

    return Option(*flags, metavar=metavar, help=help, repeat=True, parse=members)


def _vertices(text: str) -> list[int]:
    try:
        return [int(item) for item in text.split(",")]
    except ValueError as error:
        raise InputError(f"--cut is {text!r}; give vertex numbers such as 0,1,3") from error


Verbose = Annotated[bool, Option("--verbose", "-v", help="Show every check and detail.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Output = Annotated[Path | None, Option("--output", "-o", help="The file to write.")]
Smt2 = Annotated[Path, Option(help="A folder for the z3 obligations.")]
Points = Annotated[int | None, Option(help="So many points in general position.")]
Hypotheses = Annotated[
    str,
    Option(
        "--class",
        metavar="NAME",
        help="thresholds, intervals, intervals:K, stumps, trees, rectangles, halfplanes, finite.",
    ),
]
Delta = Annotated[
    str, Option(metavar="NUMBER", help="The probability that a bound may fail; by default 0.05.")
]
Cluster = Annotated[
    str, Option(metavar="ADDRESS", help="A Dask scheduler to use in place of the local cores.")
]
Rule = Annotated[
    str, Option(metavar="bagging|gibbs|cube", help="The learner's rule; cube is the paper's own.")
]
Bags = Annotated[int, Option(help="The number of bags that you chose.")]
Require = Annotated[
    list[str],
    Option(metavar="TARGET", help="An audit's target, such as 'recall>=0.9'. Repeatable."),
]
ClaimedAccuracy = Annotated[
    str, Option(metavar="NUMBER", help="Short for --require 'accuracy>=NUMBER'.")
]
AllowAssumed = Annotated[
    bool, Option("--allow-assumed", help="Accept what rests on claims marked as assumed.")
]


class FileOptions(TypedDict, total=False):
    """The arguments of `TableFile`. Every command that takes `Rows` has these too."""

    separator: Annotated[
        str,
        Option(metavar="CHARACTER", help="What separates the table's cells, or 'tab' or 'space'."),
    ]
    decimal: Annotated[str, Option(metavar="MARK", help="The table's decimal mark: '.' or ','.")]
    skip: Annotated[
        int, Option(metavar="LINES", help="How many lines stand above the table and its header.")
    ]
    sheet: Annotated[str, Option(metavar="NAME", help="The workbook's sheet, if not the first.")]
    categories: Annotated[
        Sequence[str],
        list_option(metavar="COLUMNS", help="Categories that look like numbers."),
    ]


class Rows(TypedDict, total=False):
    """Which rows of a table are read."""

    rows: Annotated[
        str,
        Option(
            repeat=True,
            parse=",".join,
            metavar="RANGES",
            help="Data rows counted from 1, such as 1-12,20.",
        ),
    ]
    header: Annotated[
        bool, Option("--header/--no-header", help="Say whether the table names its columns.")
    ]


class Columns(Rows, total=False):
    """What the columns of a table are."""

    label: Annotated[
        str, Option(metavar="COLUMN", help="The labels: a name, a position from 1, or 'last'.")
    ]
    features: Annotated[
        Sequence[str],
        list_option(metavar="COLUMNS", help="The feature columns, such as age,3-5."),
    ]
    ignore: Annotated[
        Sequence[str],
        list_option(metavar="COLUMNS", help="Columns to leave out, such as an ID."),
    ]
    positive: Annotated[
        Sequence[str],
        list_option(metavar="VALUES", help="The labels that mean +1, such as 6,7,8,9."),
    ]


class Instance(Columns, total=False):
    """The points of a cube, and a bound on it."""

    a_squared: Annotated[str, Option(metavar="NUMBER", help="The bound's a², if you fix it.")]
    b: Annotated[str, Option("--b", metavar="NUMBER", help="The bound's b, if you fix it.")]


class Question(Columns, total=False):
    """What an audit asks of a table."""

    metric: Annotated[
        list[str],
        Option(metavar="NAME", help="An audit's accuracy, recall, precision or fpr. Repeatable."),
    ]
    require: Require
    scores: Annotated[
        str, Option(metavar="COLUMN", help="The scores that an audit finds a threshold on.")
    ]
    by: Annotated[str, Option(metavar="COLUMN", help="The groups of an audit.")]
    compare: Annotated[str, Option(metavar="A,B", help="Two candidates that an audit compares.")]
    delta: Delta


class Pins(Question, total=False):
    """What a certificate must match, and how it is checked."""

    hypotheses: Hypotheses
    seed: Annotated[int, Option(help="The shuffle seed that you chose.")]
    rule: Rule
    bags: Bags
    cuts: Annotated[
        list[list[int]],
        Option(
            "--cut",
            parse=lambda texts: [*map(_vertices, texts)],
            metavar="VERTICES",
            help="A cut of your own, such as 0,1,3. Repeatable.",
        ),
    ]
    engine: Annotated[
        str, Option(metavar="auto|sweep|z3", help="Whether z3 also decides a small cube.")
    ]
    timeout: Annotated[
        float, Option(help="Seconds for each search or solver call; by default 600.")
    ]
    allow_assumed: AllowAssumed
