"""Writing terms as text that parses back to the same term, and as LaTeX."""

from __future__ import annotations

import re
import unicodedata
from decimal import Context, Decimal
from fractions import Fraction

from oipac_verify.kernel.terms import Comparison, Term

__all__ = ["to_latex", "to_text"]

_SUM, _PRODUCT, _SIGNED, _POWER, _ATOM = range(5)
_LEVEL = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "neg": _SIGNED, "^": _POWER}
_GREEK = re.compile(
    "alpha|beta|[gG]amma|[dD]elta|(var)?epsilon|zeta|eta|[tT]heta|iota|kappa|[lL]ambda|mu|nu"
    "|[xX]i|[pP]i|rho|[sS]igma|tau|[uU]psilon|[pP]hi|chi|[pP]si|[oO]mega"
)
_LATEX_RELATIONS = {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne"}
_LATEX_FORMS = {
    "/": r"\frac{%s}{%s}",
    "sqrt": r"\sqrt{%s}",
    "log": r"\log\left(%s\right)",
    "exp": r"\exp\left(%s\right)",
    "abs": r"\left|%s\right|",
    "min": r"\min\left(%s, %s\right)",
    "max": r"\max\left(%s, %s\right)",
    "floor": r"\left\lfloor %s\right\rfloor",
    "ceil": r"\left\lceil %s\right\rceil",
    "pi": r"\pi",
    "e": r"\mathrm{e}",
}


def _digits(value: Fraction) -> str:
    # p/(2^a 5^b) has fewer significant digits than p and the denominator have bits.
    exact = Context(prec=value.numerator.bit_length() + value.denominator.bit_length())
    return f"{exact.divide(Decimal(value.numerator), Decimal(value.denominator)):f}"


def _operand(term: Term, least: int) -> str:
    return to_text(term) if _LEVEL.get(term.op, _ATOM) >= least else f"({to_text(term)})"


def to_text(term: Term) -> str:
    """The term in the syntax of claim files; ``str(term)`` is the same.

    >>> from oipac_verify.kernel.syntax import parse_term
    >>> to_text(parse_term("((a) - (b - c)) ** 2"))
    '(a - (b - c))^2'
    """
    if term.leaf is not None:
        return term.leaf if isinstance(term.leaf, str) else _digits(term.leaf)
    if not term.args:
        return term.op
    if term.op not in _LEVEL:
        return f"{term.op}({', '.join(map(to_text, term.args))})"
    if term.op == "neg":
        return "-" + _operand(term.args[0], _POWER)
    left, right = term.args
    if term.op == "^":
        return f"{_operand(left, _ATOM)}^{_operand(right, _ATOM)}"
    level = _LEVEL[term.op]
    sign = f" {term.op} " if level == _SUM else term.op
    return _operand(left, level) + sign + _operand(right, _ATOM if right.op == "neg" else level + 1)


def _spelled(letter: str) -> str:
    """The English name of a Greek letter, capitalised as the letter is."""
    name = unicodedata.name(letter, "x").removesuffix(" SYMBOL").split()[-1]
    name = name.lower().replace("lamda", "lambda")
    return name.title() if letter.isupper() else name


def _latex_word(word: str) -> str:
    word = "".join(letter if letter.isascii() else _spelled(letter) for letter in word)
    if _GREEK.fullmatch(word):
        return f"\\{word}"
    escaped = word.replace("_", r"\_")
    return escaped if len(word) == 1 or word.isdigit() else rf"\mathit{{{escaped}}}"


def _latex_name(name: str) -> str:
    """A name as mathematics: Greek words become letters, and what follows ``_`` a subscript."""
    bare = name.rstrip("'")
    stem, _, index = bare.partition("_")
    if not stem or not index:
        stem, index = bare, ""
    text = _latex_word(stem) + (f"_{{{_latex_word(index)}}}" if index else "")
    return f"{{{text}{name[len(bare) :]}}}" if name != bare else text


def _latex_operand(term: Term, least: int) -> str:
    level = _POWER if term.op == "/" else _LEVEL.get(term.op, _ATOM)
    return to_latex(term) if level >= least else rf"\left({to_latex(term)}\right)"


def to_latex(item: Term | Comparison) -> str:
    r"""The term or comparison as LaTeX mathematics, without the dollar signs.

    >>> from oipac_verify.kernel.syntax import parse_term
    >>> print(to_latex(parse_term("sqrt(d/delta)")))
    \sqrt{\frac{d}{\delta}}
    """
    if isinstance(item, Comparison):
        relation = _LATEX_RELATIONS.get(item.relation, item.relation)
        return f"{to_latex(item.left)} {relation} {to_latex(item.right)}"
    if item.leaf is not None:
        return _latex_name(item.leaf) if isinstance(item.leaf, str) else _digits(item.leaf)
    if item.op in _LATEX_FORMS:
        return _LATEX_FORMS[item.op] % tuple(map(to_latex, item.args))
    if item.op == "neg":
        return "-" + _latex_operand(item.args[0], _PRODUCT)
    left, right = item.args
    if item.op == "^":
        return f"{_latex_operand(left, _ATOM)}^{{{to_latex(right)}}}"
    level = _LEVEL[item.op]
    second = _latex_operand(right, _ATOM if right.op == "neg" else level + 1)
    first, sign = _latex_operand(left, level), f" {item.op} "
    if item.op == "*":
        unclear = re.match(r"\d|\\frac|\\mathit", second) or r"\mathit" in first
        sign = r" \cdot " if unclear else r"\,"
    return first + sign + second
