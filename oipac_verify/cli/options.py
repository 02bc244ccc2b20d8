"""Options that several commands share."""

import inspect
import json
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from oipac_verify.errors import InputError

__all__ = [
    "AsJson",
    "Bags",
    "CheckTimeout",
    "Cluster",
    "Cuts",
    "Data",
    "Delta",
    "Engine",
    "Features",
    "Header",
    "Hypotheses",
    "Ignore",
    "Label",
    "Output",
    "Positive",
    "Rows",
    "Rule",
    "Seed",
    "Verbose",
    "items",
    "print_json",
    "selection",
    "vertex_sets",
    "with_file_options",
]

Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Show every check and detail.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="The file to write.")]
Hypotheses = Annotated[
    str | None,
    typer.Option(
        "--class",
        metavar="NAME",
        help="thresholds, intervals, intervals:K, stumps, trees, rectangles, halfplanes, finite.",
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
Data = Annotated[Path | None, typer.Option(help="Your copy of the table.")]
Rule = Annotated[
    str | None,
    typer.Option(metavar="bagging|gibbs|cube", help="The learner's rule; cube is the paper's own."),
]
Seed = Annotated[int | None, typer.Option(help="The shuffle seed that you chose.")]
Bags = Annotated[int | None, typer.Option(help="The number of bags that you chose.")]
Cuts = Annotated[
    list[str] | None,
    typer.Option(metavar="VERTICES", help="A cut of your own, such as 0,1,3. Repeatable."),
]
Engine = Annotated[
    str, typer.Option(metavar="auto|sweep|z3", help="Whether z3 also decides a small cube.")
]
CheckTimeout = Annotated[float, typer.Option(help="Seconds for each search or solver call.")]

_FILE_OPTIONS = {
    name: Annotated[kind | None, typer.Option(metavar=metavar, help=text)]
    for name, kind, metavar, text in (
        ("separator", str, "CHARACTER", "What separates the table's cells, or 'tab' or 'space'."),
        ("decimal", str, "MARK", "The table's decimal mark: '.' or ','."),
        ("skip", int, "LINES", "How many lines stand above the table and its header."),
        ("sheet", str, "NAME", "The workbook's sheet, if not the first."),
        ("categories", str, "COLUMNS", "Columns of categories that look like numbers."),
    )
}


def vertex_sets(texts: list[str] | None) -> list[list[int]] | None:
    """The vertices of each --cut."""
    return [_vertices(text) for text in texts] if texts else None


def _vertices(text: str) -> list[int]:
    try:
        return [int(item) for item in text.split(",")]
    except ValueError as error:
        raise InputError(f"--cut is {text!r}; give vertex numbers such as 0,1,3") from error


def items(text: str | None) -> list[str] | None:
    """The members of a comma-separated option."""
    return None if text is None else [item.strip() for item in text.split(",")]


def selection(
    label: str | None,
    features: str | None,
    ignore: str | None,
    rows: str | None,
    positive: str | None,
    header: bool | None,
) -> dict[str, Any]:
    """The options that choose from a table, as keyword arguments of the Python functions."""
    lists = {"features": items(features), "ignore": items(ignore), "positive": items(positive)}
    return {"label": label, "rows": rows, "header": header, **lists}


def with_file_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command that reads a table, as its `header` shows, the options of `TableFile`."""
    signature = inspect.signature(command)
    if "header" not in signature.parameters:
        return command
    argument = "data" if "data" in signature.parameters else "table"

    @wraps(command)
    def run(**options: Any) -> None:
        given = {name: value for name in _FILE_OPTIONS if (value := options.pop(name)) is not None}
        if given:
            from oipac_verify.formats.tables import TableFile

            if options[argument] is None:
                raise InputError(f"--{next(iter(given))} describes a table, but none is given")
            given["categories"] = items(given.get("categories"))
            options[argument] = TableFile(options[argument], **given)
        command(**options)

    extra = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in _FILE_OPTIONS.items()
    ]
    run.__signature__ = signature.replace(  # type: ignore[attr-defined]
        parameters=[*signature.parameters.values(), *extra]
    )
    return run


def print_json(result: object) -> None:
    """Print a command's whole result."""
    from oipac_verify.runtime.settings import long_integers

    with long_integers():
        print(json.dumps(result, indent=1))
