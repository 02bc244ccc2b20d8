"""The annotations that make a function's parameter a part of the command line."""

from collections.abc import Callable
from dataclasses import dataclass
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

import click

__all__ = ["Argument", "Option", "click_parameter"]


@dataclass(frozen=True)
class Argument:
    """A positional argument. If its type is a list, it takes any number of words."""

    help: str


class Option:
    """A flag, which by default is named after its parameter. A list makes it repeatable.

    `parse` turns the text into the parameter's type. With `repeat`, it gets the list of all texts.
    """

    def __init__(
        self,
        *flags: str,
        help: str,
        metavar: str | None = None,
        parse: Callable[[Any], object] | None = None,
        repeat: bool = False,
    ) -> None:
        self.flags, self.help, self.metavar = flags, help, metavar
        self.parse, self.repeat = parse, repeat


def click_parameter(key: str, hint: Any, *, required: bool) -> click.Parameter:
    """What Click needs for a parameter of the type ``Annotated[kind, Argument or Option]``."""
    kind, word = get_args(hint)
    if get_origin(kind) in (Union, UnionType):
        kind = get_args(kind)[0]  # The other member is None.
    if is_list := get_origin(kind) is list:
        kind = get_args(kind)[0]
    if get_origin(kind) is Literal:
        kind = click.Choice(get_args(kind))
    if isinstance(word, Argument):
        return click.Argument([key], required, word.help, type=kind, nargs=-1 if is_list else 1)
    return click.Option(
        [*(word.flags or [f"--{key.replace('_', '-')}"]), key],
        type=str if word.parse else kind,
        is_flag=kind is bool or None,  # To Click, False means that the value may be left out.
        multiple=word.repeat or is_list,
        required=required,
        metavar=word.metavar,
        help=word.help,
    )
