"""Spelling out a command's groups of options, since Typer reads only plain parameters.

A command may end in ``**given: Unpack[Group]``, where `Group` is a TypedDict of options. `given`
then holds the options that the user typed and no others. The command passes it on to its Python
function, which supplies the defaults, and mypy checks that the names and types fit that function.
"""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any, get_args

from oipac_verify.cli.options import FileOptions
from oipac_verify.errors import InputError

__all__ = ["spelled_out"]

_LAST_IN_HELP = ("verbose", "as_json")


def spelled_out(command: Callable[..., None]) -> Callable[..., None]:
    """The command with a parameter for each option."""
    declared = signature(command).parameters
    plain = [p.replace(kind=p.KEYWORD_ONLY) for p in declared.values() if p.name != "given"]
    grouped: dict[str, Any] = {}
    if "given" in declared:
        grouped |= get_args(declared["given"].annotation)[0].__annotations__
    if "header" in grouped:
        grouped |= FileOptions.__annotations__

    @wraps(command)
    def run(**options: Any) -> None:
        given = {k: v for k, v in options.items() if v is not None or k not in grouped}
        if reading := {k: given.pop(k) for k in FileOptions.__annotations__ if k in given}:
            from oipac_verify.formats.tables import TableFile

            table = "data" if "data" in declared else "table"
            if given[table] is None:
                raise InputError(f"--{next(iter(reading))} describes a table, but none is given")
            given[table] = TableFile(given[table], **reading)
        try:
            command(**given)
        except (EOFError, BrokenPipeError) as error:
            # Typer would turn these two into the exit code 1, which here means refuted.
            raise RuntimeError("a stream ended early") from error

    extra = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in grouped.items()
    ]
    parameters = sorted(plain + extra, key=lambda each: each.name in _LAST_IN_HELP)
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return run
