"""Turning a typed function into a command that Click can parse.

Each parameter is annotated with an `Argument` or an `Option`. The function may also end in
``**given: Unpack[Group]``, where `Group` is a TypedDict of options. `given` then holds the options
that the user typed and no others. The command passes it on to its Python function, which supplies
the defaults, and mypy checks that the names and types fit that function.
"""

from collections.abc import Callable
from inspect import Parameter, getdoc, signature
from typing import Any, get_args

import click

from oipac_verify.cli.options import FileOptions
from oipac_verify.cli.parameters import click_parameter
from oipac_verify.errors import InputError

__all__ = ["to_click"]

_LAST_IN_HELP = ("verbose", "as_json")


def to_click(name: str, function: Callable[..., None]) -> click.Command:
    """The command, with the function's docstring as its help."""
    declared = dict(signature(function).parameters)
    group = declared.pop("given", None)
    hints = {key: parameter.annotation for key, parameter in declared.items()}
    hints |= get_args(group.annotation)[0].__annotations__ if group else {}
    hints |= FileOptions.__annotations__ if "header" in hints else {}
    required = {key for key, parameter in declared.items() if parameter.default is Parameter.empty}

    def run(**values: Any) -> None:
        source, given = click.get_current_context().get_parameter_source, {}
        for key, value in values.items():
            if source(key) is click.ParameterSource.COMMANDLINE:
                parse = getattr(get_args(hints[key])[1], "parse", None)
                value = list(value) if isinstance(value, tuple) else value
                given[key] = parse(value) if parse else value
        _describe_table(given, "data" if "data" in hints else "table")
        function(**given)

    keys, text = sorted(hints, key=lambda key: key in _LAST_IN_HELP), getdoc(function) or ""
    parameters = [click_parameter(key, hints[key], required=key in required) for key in keys]
    summary = text.partition("\n")[0]
    return click.Command(name, callback=run, params=parameters, help=text, short_help=summary)


def _describe_table(given: dict[str, Any], table: str) -> None:
    """Join the path of the table and any options on how to read it into one `TableFile`."""
    if reading := {key: given.pop(key) for key in FileOptions.__annotations__ if key in given}:
        from oipac_verify.formats.tables import TableFile

        if table not in given:
            raise InputError(f"--{next(iter(reading))} describes a table, but none is given")
        given[table] = TableFile(given[table], **reading)
