"""Writing terms as text that parses back to the same term, and as LaTeX."""

from __future__ import annotations

import re
import unicodedata
from decimal import Context, Decimal
from fractions import Fraction

from oipac_verify.kernel.terms import (
    BINDERS,
    CONDITIONS,
    Binding,
    Comparison,
    Declared,
    Term,
    variable,
)

__all__ = ["is_greek", "to_latex", "to_text"]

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
    "oo": r"\infty",
    "-oo": r"-\infty",
    "binomial": r"\binom{%s}{%s}",
}
_LATEX_FUNCTIONS = {
    **{name: f"\\{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "zeta")},
    **{f"a{name}": f"\\arc{name}" for name in ("sin", "cos", "tan")},
    **{"gamma": r"\Gamma", "digamma": r"\psi", "lambertw": r"\mathrm{W}"},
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
    leaf = term.leaf
    if isinstance(leaf, str | Fraction):
        return leaf if isinstance(leaf, str) else _digits(leaf)
    if isinstance(leaf, Binding):
        index = variable(leaf.index)
        text = f"{leaf.kind}({', '.join(map(to_text, (term.body(index), index, *term.args[:2])))})"
        return text if term.op == leaf.kind else f"{term.op}({text})"
    if not term.args:
        return term.op
    if term.op in CONDITIONS:
        return f"indicator({Comparison.of(term)})"
    if term.op not in _LEVEL:
        return f"{leaf.name if leaf else term.op}({', '.join(map(to_text, term.args))})"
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


def is_greek(word: str) -> bool:
    """Whether a word spells a Greek letter."""
    return _GREEK.fullmatch(word) is not None


def _latex_word(word: str) -> str:
    word = "".join(letter if letter.isascii() else _spelled(letter) for letter in word)
    if is_greek(word):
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
    level = _POWER if term.op in ("/", "factorial") else _LEVEL.get(term.op, _ATOM)
    # Without brackets, a reader could take what follows a sum to be part of its body.
    level = _SUM if term.op in ("sum", "prod") or (term.op in BINDERS and least == _ATOM) else level
    return to_latex(term) if level >= least else rf"\left({to_latex(term)}\right)"


def _latex_comparison(item: Comparison, around: str | None = None) -> str:
    if not item.connective:
        relation = _LATEX_RELATIONS.get(item.relation, item.relation)
        return f"{to_latex(item.left)} {relation} {to_latex(item.right)}"
    parts = (_latex_comparison(part, item.connective) for part in item.parts)
    text = rf"\ \mathrm{{{item.connective}}}\ ".join(parts)
    return text if around in (None, item.connective) else rf"\left({text}\right)"


def _latex_binder(term: Term, binding: Binding) -> str:
    index = variable(binding.index)
    body, name = _latex_operand(term.body(index), _PRODUCT), to_latex(index)
    low, high = map(to_latex, term.args[:2])
    if binding.kind == "integral":
        text = rf"\int_{{{low}}}^{{{high}}} {body}\,\mathrm{{d}}{name}"
    else:
        text = rf"\{binding.kind}_{{{name} = {low}}}^{{{high}}} {body}"
    return text if term.op == binding.kind else rf"\mathrm{{{term.op}}}\left({text}\right)"


def _latex_call(term: Term) -> str:
    if term.op in _LATEX_FORMS:
        return _LATEX_FORMS[term.op] % tuple(map(to_latex, term.args))
    if term.op in CONDITIONS:
        return rf"\mathbf{{1}}\left[{to_latex(Comparison.of(term))}\right]"
    if term.op == "factorial":
        return _latex_operand(term.args[0], _ATOM) + "!"
    name = _LATEX_FUNCTIONS.get(term.op, rf"\mathrm{{{term.op}}}")
    name = _latex_name(term.leaf.name) if isinstance(term.leaf, Declared) else name
    return rf"{name}\left({', '.join(map(to_latex, term.args))}\right)"


def to_latex(item: Term | Comparison) -> str:
    r"""The term or comparison as LaTeX mathematics, without the dollar signs.

    >>> from oipac_verify.kernel.syntax import parse_term
    >>> print(to_latex(parse_term("sqrt(d/delta)")))
    \sqrt{\frac{d}{\delta}}
    """
    if isinstance(item, Comparison):
        return _latex_comparison(item)
    if isinstance(item.leaf, Binding):
        return _latex_binder(item, item.leaf)
    if isinstance(item.leaf, str | Fraction):
        return _latex_name(item.leaf) if isinstance(item.leaf, str) else _digits(item.leaf)
    if item.op in _LATEX_FORMS or item.op not in _LEVEL:
        return _latex_call(item)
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
