"""Options that ``oipac prove``, ``tighten`` and ``constants`` share."""

from collections.abc import Mapping, Sequence
from typing import Annotated, TypedDict

from oipac_verify.cli.options import AllowAssumed, list_option
from oipac_verify.cli.parameters import Option
from oipac_verify.errors import InputError

__all__ = ["Integers", "Only", "Reals", "Search", "Settings", "variables"]


def _settings(assignments: list[str]) -> dict[str, str]:
    found = {}
    for assignment in assignments:
        name, equals, value = map(str.strip, assignment.partition("="))
        if not equals or name in found:
            raise InputError(f"--set is {assignment!r}; give NAME=VALUE, once for each name")
        found[name] = value
    return found


Integers = Annotated[
    Sequence[str],
    list_option("--integer", metavar="NAMES", help="Integer variables of a typed claim."),
]
Reals = Annotated[
    Sequence[str],
    list_option("--real", metavar="NAMES", help="Make e or pi a variable of a typed claim."),
]
Only = Annotated[
    Sequence[str],
    list_option("--only", metavar="IDS", help="Only these claims, and those that they use."),
]
Settings = Annotated[
    Mapping[str, str],
    Option(
        "--set",
        metavar="NAME=VALUE",
        help="The value of a constant. Repeatable.",
        repeat=True,
        parse=_settings,
    ),
]


class Search(TypedDict, total=False):
    """What a search for proofs may use."""

    assume: Annotated[
        list[str], Option(metavar="COMPARISON", help="An assumption of a typed claim. Repeatable.")
    ]
    constants: Settings
    timeout: Annotated[
        float, Option(metavar="SECONDS", help="The time limit for each claim; by default 5.")
    ]
    allow_assumed: AllowAssumed


def variables(integers: Sequence[str], reals: Sequence[str]) -> dict[str, str]:
    """The sorts that ``--integer`` and ``--real`` give."""
    if both := set(integers) & set(reals):
        raise InputError(f"{min(both)} is declared both integer and real")
    return dict.fromkeys(integers, "integer") | dict.fromkeys(reals, "real")
