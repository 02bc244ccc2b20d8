"""The exceptions that callers can catch."""

__all__ = ["InputError", "LimitError", "OipacError", "OutputError"]


class OipacError(Exception):
    """The root of every exception that this package raises on purpose."""


class InputError(OipacError, ValueError):
    """A file or an argument cannot be used. The message names the cause."""


class LimitError(InputError):
    """The input is past one of the limits in docs/limits.md."""


class OutputError(InputError):
    """A file or folder cannot be written."""
