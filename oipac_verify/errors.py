"""The exceptions that callers can catch."""

import re
from contextvars import ContextVar

__all__ = [
    "InputError",
    "LimitError",
    "OipacError",
    "OutputError",
    "UndecidedError",
    "on_command_line",
]

on_command_line = ContextVar("on_command_line", default=False)
"""Whether messages are for someone who typed a command, rather than called a function."""

# Quoted text is the user's own, so the first two alternatives pass over it.
_FLAG = re.compile(r"""(?<!\w)'[^']*'|(?<!\w)"[^"]*"|(?<![^\s(])--([a-z][a-z0-9-]*)""")
_ARGUMENTS = {
    "class": "`hypotheses`",
    "header": "`header=True`",
    "no-header": "`header=False`",
    "cut": "`cuts`",
    **{
        name: f"TableFile's `{name}`"
        for name in ("separator", "decimal", "skip", "sheet", "categories")
    },
}


class OipacError(Exception):
    """The root of every exception that this package raises on purpose."""


class InputError(OipacError, ValueError):
    """A file or an argument cannot be used. The message names the cause.

    A message is written with the command's flags, and a Python caller reads it with the names of
    the function's arguments.

    >>> print(InputError("the column '--x' is no number; leave it out with --ignore"))
    the column '--x' is no number; leave it out with `ignore`
    """

    def __str__(self) -> str:
        message = super().__str__()
        return message if on_command_line.get() else _FLAG.sub(_argument, message)


class LimitError(InputError):
    """The input is past one of the limits in docs/limits.md."""


class OutputError(InputError):
    """A file or folder cannot be written."""


class UndecidedError(OipacError):
    """A check ran out of time, precision or room."""


def _argument(found: re.Match[str]) -> str:
    flag = found[1]
    return found[0] if flag is None else _ARGUMENTS.get(flag, f"`{flag.replace('-', '_')}`")
