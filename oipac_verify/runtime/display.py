"""How an object of a lower layer shows itself, although it may not import `report`."""

from importlib import import_module
from types import ModuleType

__all__ = ["Displayed", "report_module"]


def report_module(name: str) -> ModuleType:
    """A module of `report`, loaded when a user asks to see something. No verdict comes this way."""
    return import_module(f"oipac_verify.report.{name}")


class Displayed:
    """`print` gives what the command prints, and a notebook shows the same blocks as HTML."""

    def __str__(self) -> str:
        text: str = report_module("views").text_of(self)
        return text

    def _repr_html_(self) -> str:
        html: str = report_module("views").html_of(self)
        return html
