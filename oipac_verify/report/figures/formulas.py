"""The kernel's terms and statements as formulas, which say exactly what was checked."""

from collections.abc import Collection, Iterator, Sequence
from typing import TypeAlias

from oipac_verify.kernel.printing import to_latex
from oipac_verify.kernel.terms import BINDERS, Comparison, Statement, Term, variable
from oipac_verify.report.blocks import BREAK, Formula

__all__ = [
    "Sentence",
    "breakable",
    "in_words",
    "is_typeset",
    "scope_sentence",
    "statement_sentence",
    "typeset",
]

Sentence: TypeAlias = tuple[str | Term | Comparison, ...]
"""Words of ours, with formulas between them. A user's text has no place in one."""

_LARGEST_TYPESET = 2_000
_DEEPEST_TYPESET = 60
_WIDEST_PIECE = 32
_SIGNS = {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne", "*": r"\cdot"}
_LEVELS = {"+": 0, "-": 0, "neg": 0, "*": 1, "/": 1}


def statement_sentence(statement: Statement, own: Collection[str]) -> Sentence:
    """The whole statement: the sort of each name, every condition on its own, and the goals.

    Its text is that of the verifier's report. `own` names the variables that are no quantities.

    >>> from oipac_verify.kernel.syntax import parse_statement
    >>> claim = parse_statement({"n": "integer", "t": "real"}, ["n > 0", "0 < t"], "n*t > 0")
    >>> in_words(statement_sentence(claim, ["n", "t"])).text
    'for all integer n, real t: if n > 0 and 0 < t, then n*t > 0'
    """
    return (*scope_sentence(statement, own), *_all_of(statement.goals))


def scope_sentence(statement: Statement, own: Collection[str]) -> Sentence:
    """All of a statement but its goals."""
    scope: list[str | Term | Comparison] = []
    for word, is_own in (("the", False), ("all", True)):
        lead = f" and {word} " if scope else f"for {word} "
        for name, sort in statement.variables:
            if (name in own) == is_own:
                scope += [f"{lead}{sort} ", variable(name)]
                lead = ", "
    given = ("if ", *_all_of(statement.assumptions), ", then ") if statement.assumptions else ()
    functions = [
        part
        for f in statement.functions
        for part in (f"for every {f.kind} ", variable(f.name), ", ")
    ]
    return (*scope, *[": "] * bool(scope), *functions, *given)


def typeset(comparisons: Sequence[Comparison]) -> Formula:
    """That all of the comparisons hold. Separate ones are never joined into a chain."""
    return in_words(tuple(_all_of(comparisons)))


def _all_of(items: Sequence[Comparison]) -> Iterator[str | Comparison]:
    for position, item in enumerate(items):
        yield from [" and "] * bool(position)
        yield from ("(", item, ")") if item.connective and items[1:] else (item,)


def in_words(sentence: Sentence) -> Formula:
    """The sentence as text, and as LaTeX that a page can break across lines."""
    pieces = (
        rf"\text{{{part}}}" if isinstance(part, str) or not is_typeset(part) else breakable(part)
        for part in sentence
    )
    return Formula("".join(map(str, sentence)), BREAK.join(pieces))


def is_typeset(item: Term | Comparison) -> bool:
    """Whether a formula is small enough to typeset. A larger one is shown as text."""
    sides = item.sides if isinstance(item, Comparison) else (item,)
    return all(side.size <= _LARGEST_TYPESET and side.depth <= _DEEPEST_TYPESET for side in sides)


def breakable(item: Term | Comparison) -> str:
    r"""LaTeX in short pieces with `BREAK` between them, so that a line may end after any piece.

    >>> from oipac_verify.kernel.syntax import parse_term
    >>> print(breakable(parse_term("sqrt(alpha*beta + gamma*delta + epsilon)")).split(BREAK))
    ['\\mathrm{sqrt}(', '\\alpha\\,\\beta + \\gamma\\,\\delta', '{}+ \\epsilon', ')']
    """
    pieces = _comparison(item) if isinstance(item, Comparison) else _pieces(item)
    # In italics, a word would look like a product of its letters.
    return BREAK.join(pieces).replace(r"\mathit", r"\mathrm")


def _comparison(item: Comparison) -> list[str]:
    if len(str(item)) <= _WIDEST_PIECE:
        return [to_latex(item)]
    if not item.connective:
        return [*_pieces(item.left), *_after(item.relation, _pieces(item.right))]
    first, second = (["(", *_comparison(part), ")"] for part in item.parts)
    return [*first, rf"\text{{ {item.connective} }}", *second]


def _after(sign: str, pieces: list[str]) -> list[str]:
    return [f"{{}}{_SIGNS.get(sign, sign)} {pieces[0]}", *pieces[1:]]


def _operand(term: Term, level: int) -> list[str]:
    is_loose = _LEVELS.get(term.op, 0 if term.op in BINDERS else 2) < level
    return ["(", *_pieces(term), ")"] if is_loose else _pieces(term)


def _pieces(term: Term) -> list[str]:
    """A long fraction, root or bracket cannot be broken, so it is written on the line."""
    if len(str(term)) <= _WIDEST_PIECE or term.leaf is not None:
        return [to_latex(term)]
    if term.op in ("+", "-", "*", "/"):
        level, (left, right) = _LEVELS[term.op], term.args
        first = _operand(left, 2 if left.op in BINDERS else level)
        return [*first, *_after(term.op, _operand(right, level + 1))]
    if term.op == "neg":
        return ["-", *_operand(term.args[0], 1)]
    if term.op == "^" and len(str(term.args[1])) <= _WIDEST_PIECE:
        return ["(", *_pieces(term.args[0]), f")^{{{to_latex(term.args[1])}}}"]
    if not term.op.isalpha() or term.op in ("and", "or"):
        return [to_latex(term)]
    inside = [piece for arg in term.args for piece in (r",\,", *_pieces(arg))][1:]
    return [rf"\mathrm{{{term.op}}}(", *inside, ")"]
