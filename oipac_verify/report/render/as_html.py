"""An explanation as one HTML page. All text passes through Jinja's escaping."""

import base64
import hashlib
import html
import re
from functools import cache, lru_cache
from importlib.resources import files
from xml.etree import ElementTree

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from oipac_verify.report.blocks import BREAK, Block, Formula, Plot
from oipac_verify.report.explanation import Explanation
from oipac_verify.report.render.terminal import printable
from oipac_verify.report.wording import shortened, symbol, whole

__all__ = ["fragment", "page"]

_WORDS = r"\\text\{([^{}]*)\}"


def page(explanation: Explanation) -> str:
    """The page. Its security policy allows our one script, and no request of any kind."""
    style, script = (
        (files(__package__) / "templates" / name).read_text(encoding="utf-8")
        for name in ("page.css", "page.js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return _render(
        "page.html", page=explanation, style=Markup(style), script=Markup(script), digest=digest
    )


def fragment(blocks: list[Block]) -> str:
    """Blocks with no style and no script, for a notebook to style."""
    return _render("fragment.html", blocks=blocks)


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
        mathml=_mathml,
        svg=_svg,
    )
    return environment


def _readable(value: object) -> object:
    if isinstance(value, float):
        return str(round(value))
    if isinstance(value, int):
        return whole(value)
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(shortened(value))
    return value


def _prose(text: str | int) -> Markup:
    """Escaped text, in which a pattern of signs is never split between lines."""
    return Markup(
        re.sub("[−+]{2,}", r'<span class="signs">\g<0></span>', str(escape(_readable(text))))
    )


def _mathml(formula: Formula) -> Markup:
    """A browser never breaks a formula, so each piece is one of its own, and words are text."""
    label = printable(formula.text)
    if BREAK not in formula.latex and not re.fullmatch(_WORDS, formula.latex):
        return _piece(formula.latex, label)
    pieces = (
        escape(words[1]) if (words := re.fullmatch(_WORDS, x)) else _piece(x, "")
        for x in formula.latex.split(BREAK)
    )
    opening = Markup('<span class="pieces" role="math" aria-label="{}">').format(label)
    return opening + Markup("<wbr>").join(pieces) + Markup("</span>")


@lru_cache(maxsize=2**12)
def _piece(latex: str, label: str) -> Markup:
    from latex2mathml.converter import convert_to_element

    root = convert_to_element(latex, display="block")
    root.attrib = {"displaystyle": "true"} | ({"aria-label": label} if label else {})
    # The library leaves entities in the text, and its own serializer would escape nothing.
    for element in root.iter():
        element.text = element.text and html.unescape(element.text)
    return Markup(ElementTree.tostring(root, encoding="unicode", short_empty_elements=False))


def _svg(plot: Plot) -> Markup:
    from oipac_verify.report.render.plots import draw

    return Markup(draw(plot))
