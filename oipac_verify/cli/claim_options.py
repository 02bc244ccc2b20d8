"""Options that ``oipac prove``, ``tighten`` and ``constants`` share, and how these end."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from oipac_verify.cli.options import items
from oipac_verify.errors import InputError

if TYPE_CHECKING:
    from oipac_verify.results import Result

__all__ = [
    "AllowAssumed",
    "Assume",
    "Integers",
    "Only",
    "Reals",
    "Settings",
    "Timeout",
    "finish",
    "listed",
    "settings",
    "show",
    "variables",
]

Assume = Annotated[
    list[str] | None,
    typer.Option(metavar="COMPARISON", help="An assumption of a typed claim. Repeatable."),
]
Integers = Annotated[
    list[str] | None,
    typer.Option("--integer", metavar="NAMES", help="Integer variables of a typed claim."),
]
Reals = Annotated[
    list[str] | None,
    typer.Option("--real", metavar="NAMES", help="Make e or pi a variable of a typed claim."),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="The value of a constant. Repeatable."),
]
Only = Annotated[
    list[str] | None,
    typer.Option(metavar="IDS", help="Only these claims, and those that they use."),
]
Timeout = Annotated[float, typer.Option(metavar="SECONDS", help="The time limit for each claim.")]
AllowAssumed = Annotated[
    bool, typer.Option("--allow-assumed", help="Accept what rests on claims marked as assumed.")
]


def show(result: "Result[Any]", **options: bool) -> None:
    """Print a result as text."""
    from oipac_verify.report.views import text_of

    print(text_of(result, **options))


def finish(result: "Result[Any]", written: Path | None) -> None:
    """Exit with the result's code. A file is named on standard error, which leaves JSON whole."""
    from oipac_verify.report.render.terminal import printable

    if written:
        typer.echo(printable(f"wrote {written}"), err=True)
    raise typer.Exit(result.exit_code)


def listed(values: list[str] | None) -> list[str] | None:
    """The members of an option that is both repeatable and comma-separated."""
    return items(",".join(values)) if values else None


def settings(assignments: list[str] | None) -> dict[str, str]:
    """The constants that ``--set`` gives."""
    found = {}
    for assignment in assignments or ():
        name, equals, value = map(str.strip, assignment.partition("="))
        if not equals or name in found:
            raise InputError(f"--set is {assignment!r}; give NAME=VALUE, once for each name")
        found[name] = value
    return found


def variables(integers: list[str] | None, reals: list[str] | None) -> dict[str, str]:
    """The sorts that ``--integer`` and ``--real`` give."""
    whole, real = listed(integers) or [], listed(reals) or []
    if both := set(whole) & set(real):
        raise InputError(f"{min(both)} is declared both integer and real")
    return dict.fromkeys(whole, "integer") | dict.fromkeys(real, "real")
