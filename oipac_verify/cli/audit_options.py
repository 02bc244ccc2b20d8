"""The options that state an audit's question. `verify` and `explain` take them as pins."""

from typing import Annotated

import typer

__all__ = ["By", "ClaimedAccuracy", "Compare", "Metric", "Require", "Scores"]

Metric = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="An audit's accuracy, recall, precision or fpr. Repeatable."),
]
Require = Annotated[
    list[str] | None,
    typer.Option(metavar="TARGET", help="An audit's target, such as 'recall>=0.9'. Repeatable."),
]
ClaimedAccuracy = Annotated[
    str | None, typer.Option(metavar="NUMBER", help="Short for --require 'accuracy>=NUMBER'.")
]
Scores = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="The scores that an audit finds a threshold on."),
]
By = Annotated[str | None, typer.Option(metavar="COLUMN", help="The groups of an audit.")]
Compare = Annotated[
    str | None, typer.Option(metavar="A,B", help="Two candidates that an audit compares.")
]
