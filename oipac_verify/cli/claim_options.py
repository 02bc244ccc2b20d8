"""Options that ``oipac prove``, ``tighten`` and ``constants`` share."""

from typing import Annotated, TypedDict

from typer import Option

from oipac_verify.cli.options import AllowAssumed, items
from oipac_verify.errors import InputError

__all__ = ["Integers", "Only", "Reals", "Search", "Settings", "listed", "settings", "variables"]

Integers = Annotated[
    list[str] | None,
    Option("--integer", metavar="NAMES", help="Integer variables of a typed claim."),
]
Reals = Annotated[
    list[str] | None,
    Option("--real", metavar="NAMES", help="Make e or pi a variable of a typed claim."),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="The value of a constant. Repeatable."),
]
Only = Annotated[
    list[str] | None, Option(metavar="IDS", help="Only these claims, and those that they use.")
]


class Search(TypedDict, total=False):
    """What a search for proofs may use."""

    assume: Annotated[
        list[str], Option(metavar="COMPARISON", help="An assumption of a typed claim. Repeatable.")
    ]
    timeout: Annotated[
        float, Option(metavar="SECONDS", help="The time limit for each claim; by default 5.")
    ]
    allow_assumed: AllowAssumed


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
