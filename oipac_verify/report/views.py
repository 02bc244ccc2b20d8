"""The one screen that shows a report or a maker's result, in a terminal and in a notebook."""

from importlib import import_module
from typing import Any

from oipac_verify.report.blocks import Block
from oipac_verify.report.findings import answer
from oipac_verify.report.render.as_text import blocks_text
from oipac_verify.runtime.settings import long_integers
from oipac_verify.verifier.outcome import Report

__all__ = ["html_of", "text_of"]


def text_of(found: Any, **options: Any) -> str:
    """The answer as terminal text. `options` go to the kind's `summary`, such as `verbose`."""
    with long_integers():
        return blocks_text(_blocks(found, options))


def html_of(found: Any) -> str:
    """The answer as a fragment of HTML, for a notebook to style."""
    from oipac_verify.report.render.as_html import fragment

    with long_integers():
        return fragment(_blocks(found, {}))


def _blocks(found: Any, options: dict[str, Any]) -> list[Block]:
    if isinstance(found, Report):
        return answer(found)
    return list(import_module(f"{__package__}.kinds.{found.view}").summary(found, **options))
