"""An explanation as one HTML page. All text passes through Jinja's escaping."""

import base64
import hashlib
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from oipac_verify.report.blocks import Block, Cell, Formula, HandIn, Jumps, Link, Mark, Table
from oipac_verify.report.explanation import Explanation
from oipac_verify.report.render.plots import layout
from oipac_verify.report.render.terminal import printable
from oipac_verify.report.render.typesetting import least_width, mathml
from oipac_verify.report.wording import shortened, symbol, whole

__all__ = ["fragment", "page"]

_LONGEST_WORD = 28
_WORD_END = re.compile(rf"(\S{{{_LONGEST_WORD}}})(?=\S)")
_SIGNS = re.compile("[−+]{2,}")
_TABLE_WIDTHS = (14, 18, 22, 26, 32, 40, 50, 64, 1000)
"""A table's width is rounded up to one of these, in em. With less room, each row becomes a list."""


def page(explanation: Explanation) -> str:
    """The page. Its security policy allows our one script, and no request of any kind."""
    blocks = (block for section in explanation.sections for block in section.blocks)
    is_sheet = any(isinstance(block, HandIn) for block in blocks)
    script = _file("page.js") + _file("sheet.js") * is_sheet
    return _render(
        "page.html",
        page=explanation,
        style=Markup(_file("page.css")),
        table_widths=_TABLE_WIDTHS,
        script=Markup(script),
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def fragment(blocks: Iterable[Block]) -> str:
    """Blocks with no style and no script, for a notebook to style."""
    return _render("fragment.html", blocks=blocks)


@cache
def _file(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


def _render(template: str, **values: object) -> str:
    # JSON can spell half of a surrogate pair, which UTF-8 cannot.
    text = _environment().get_template(template).render(values)
    return text.encode(errors="backslashreplace").decode()


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_readable,
    )
    environment.filters.update(
        kind=lambda value: "str" if isinstance(value, str) else type(value).__name__,
        symbol=symbol,
        prose=_prose,
        mathml=mathml,
        needs=_needs,
        layout=layout,
    )
    return environment


def _readable(value: object) -> object:
    """What a template prints for a value. Markup is ours, and passes as it is."""
    is_plain = isinstance(value, str | int | float) and not isinstance(value, Markup)
    return _text(value) if is_plain else value


@lru_cache(maxsize=2**12, typed=True)
def _text(value: str | float) -> str:
    """A float is only ever a place in a drawing, for which a whole number will do."""
    if isinstance(value, str):
        return printable(shortened(value))
    return whole(value) if isinstance(value, int) else str(round(value))


@lru_cache(maxsize=2**12)
def _prose(text: str | int) -> Markup:
    """Escaped text. A line may end inside a very long word, but not inside a pattern of signs."""
    # A null character is free to mark the breaks, since readable text has no control characters.
    marked = str(escape(_WORD_END.sub("\\1\0", _text(text))))
    return Markup(_SIGNS.sub(r'<span class="signs">\g<0></span>', marked).replace("\0", "<wbr>"))


def _needs(table: Table) -> int:
    """The room in which a table's columns can stand side by side."""
    columns = zip(table.header, *table.rows, strict=False)
    width = sum(max(map(_least_width, column)) + 0.9 for column in columns)
    return next((room for room in _TABLE_WIDTHS if width <= room), _TABLE_WIDTHS[-1])


def _least_width(cell: Cell) -> float:
    """In em: that of the longest word, and for a long text enough for a few words on a line."""
    match cell:
        case tuple():
            return max(map(_least_width, cell), default=0)
        case Formula():
            return max(least_width(cell), _least_width(cell.text))
        case Mark(word):
            return 0.6 * len(word) + 1.5
        case Link(_, text):
            return _least_width(text)
        case Jumps(_, targets):
            return _least_width(" ".join(targets.values()))
    text = _text(cell)
    longest = max(map(len, text.split()), default=0)
    return 0.6 * min(max(longest, len(text) // 3), _LONGEST_WORD)
