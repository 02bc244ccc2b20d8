"""Options that several commands share."""

import json
from pathlib import Path
from typing import Annotated

import typer

__all__ = [
    "AsJson",
    "Cluster",
    "Delta",
    "Features",
    "Header",
    "Hypotheses",
    "Ignore",
    "Label",
    "Output",
    "Positive",
    "Rows",
    "items",
    "print_json",
]

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="The file to write.")]
Hypotheses = Annotated[
    str | None,
    typer.Option(
        "--class",
        metavar="NAME",
        help="thresholds, intervals, intervals:K, stumps, rectangles, halfplanes or finite.",
    ),
]
Label = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="The labels: a name, a position from 1, or 'last'."),
]
Features = Annotated[
    str | None, typer.Option(metavar="COLUMNS", help="The feature columns, such as age,3-5.")
]
Ignore = Annotated[
    str | None, typer.Option(metavar="COLUMNS", help="Columns to leave out, such as an ID.")
]
Rows = Annotated[
    str | None, typer.Option(metavar="RANGES", help="Data rows counted from 1, such as 1-12,20.")
]
Positive = Annotated[
    str | None, typer.Option(metavar="VALUES", help="The labels that mean +1, such as 6,7,8,9.")
]
Header = Annotated[
    bool | None,
    typer.Option("--header/--no-header", help="Say whether the table names its columns."),
]
Delta = Annotated[
    str | None, typer.Option(metavar="NUMBER", help="The probability that a bound may fail.")
]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="A Dask scheduler to use in place of the local cores."),
]


def items(text: str | None) -> list[str] | None:
    """The members of a comma-separated option."""
    return None if text is None else [item.strip() for item in text.split(",")]


def print_json(result: object) -> None:
    """Print a command's whole result."""
    from oipac_verify.formats.numbers import long_integers

    with long_integers():
        print(json.dumps(result, indent=1))
