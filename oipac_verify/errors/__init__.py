"""The exceptions that callers can catch."""

from contextvars import ContextVar

__all__ = ["InputError", "LimitError", "OipacError", "OutputError", "UndecidedError"]

on_command_line = ContextVar("on_command_line", default=False)
"""Whether messages are for someone who typed a command, rather than called a function."""


class OipacError(Exception):
    """The root of every exception that this package raises on purpose."""


class InputError(OipacError, ValueError):
    """A file or an argument cannot be used. The message names the cause."""

    def __str__(self) -> str:
        from oipac_verify.errors.wording import for_python

        return super().__str__() if on_command_line.get() else for_python(super().__str__())


class LimitError(InputError):
    """The input is past one of the limits in docs/limits.md."""


class OutputError(InputError):
    """A file or folder cannot be written."""


class UndecidedError(OipacError):
    """A check ran out of time, precision or room."""
