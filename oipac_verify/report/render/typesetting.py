"""Formulas as MathML, in pieces between which a line may end.

A browser never breaks MathML. So a long formula is cut at its signs, and each piece carries an
estimate of its width, by which the style sheet shrinks it where a line is shorter still.
"""

import html
import math
import re
from collections.abc import Iterator
from functools import lru_cache
from xml.etree.ElementTree import Element, tostring

from markupsafe import Markup, escape

from oipac_verify.report.blocks import BREAK, Formula
from oipac_verify.report.render.terminal import printable

__all__ = ["least_width", "mathml"]

_WORDS = re.compile(r"\\text\{([^{}]*)\}")
_SIGNS = frozenset("=≠<>≤≥⩽⩾+−⇒⇔")
_FUNCTIONS = ("ln", "log", "exp", "sin", "cos", "tan")
_LINE = 18
"""The width, in em, of a line on a phone."""

_ILLEGIBLE = 40
"""A piece that is wider than this would have to shrink too far, so the formula is shown as text."""


def mathml(formula: Formula) -> Markup:
    """The formula, with its text as the name that a screen reader gives it."""
    label, pieces = printable(formula.text), _pieces(formula)
    if max(width for _, width in pieces) > _ILLEGIBLE:
        return Markup('<span class="untypeset">{}</span>').format(label)
    body = Markup("<wbr>").join(markup for markup, _ in pieces)
    return Markup('<span class="pieces" role="math" aria-label="{}">{}</span>').format(label, body)


def least_width(formula: Formula) -> int:
    """The width, in em, of the widest piece."""
    return min(max(width for _, width in _pieces(formula)), _ILLEGIBLE)


def _pieces(formula: Formula) -> list[tuple[Markup, int]]:
    return [piece for latex in formula.latex.split(BREAK) for piece in _typeset(latex)]


@lru_cache(maxsize=2**12)
def _typeset(latex: str) -> list[tuple[Markup, int]]:
    if words := _WORDS.fullmatch(latex):
        return [(escape(words[1]), 0)]
    from latex2mathml.converter import convert_to_element

    root = convert_to_element(latex, display="block")
    # The library leaves entities and some backslashes in the text, and gives a function's name no
    # room. Its own serializer would escape nothing.
    for element in root.iter():
        element.text = element.text and html.unescape(element.text)
        if element.tag == "mo" and element.text in (r"\{", r"\}"):
            element.text = element.text[1]
        if element.tag == "mi" and element.text in _FUNCTIONS:
            element.set("style", "padding-inline: .15em")
    pieces = []
    for line in _lines(root):
        width = math.ceil(_width(line)) + 1
        line.attrib = {"displaystyle": "true", "style": f"--width: {width}"}
        pieces.append((Markup(tostring(line, "unicode", short_empty_elements=False)), width))
    return pieces


def _lines(root: Element) -> Iterator[Element]:
    """The formula whole if it is short, or else cut before each sign and wide space."""
    if _width(root) <= _LINE:
        yield root
        return
    line = Element("math")
    for element in _flattened(root):
        is_sign = element.tag == "mo" and element.text in _SIGNS
        if len(line) and (is_sign or element.get("width") == "1em"):
            yield line
            line = Element("math")
            line.append(Element("mrow"))  # Without this, a leading sign would lose its spacing.
        if element.tag == "mo":
            element.set("stretchy", "false")
        line.append(element)
    yield line


def _flattened(row: Element) -> Iterator[Element]:
    for element in row:
        is_long_row = element.tag == "mrow" and _width(element) > _LINE
        yield from _flattened(element) if is_long_row else (element,)


def _width(element: Element) -> float:
    """An estimate in em, which errs on the wide side."""
    parts, text = [_width(child) for child in element] or [0], element.text or ""
    match element.tag:
        case "mo":
            return 1.4 if text in _SIGNS or text in "∑∏∫∘·⋅×" else 0.65 * len(text)
        case "mspace":
            return 1 if element.get("width") == "1em" else 0.3
        case "mfrac" | "munder" | "mover" | "munderover" | "mtable":
            return max(parts) + 0.3
        case "msub" | "msup" | "msubsup":
            return parts[0] + 0.8 * max(parts[1:], default=0)
        case "msqrt" | "mroot":
            return sum(parts) + 1.2
    return sum(parts) + (0.75 if len(text) == 1 else 0.62) * len(text)
