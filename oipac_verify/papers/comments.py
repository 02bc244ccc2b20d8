"""The ``% oipac:`` comments with which a user corrects what we guessed."""

import re

from oipac_verify.errors import InputError
from oipac_verify.kernel.syntax import parse_comparisons
from oipac_verify.kernel.terms import Comparison
from oipac_verify.papers.context import Entry
from oipac_verify.papers.declarations import assumed, name_of
from oipac_verify.papers.scopes import Scopes
from oipac_verify.prover.latex import is_latex
from oipac_verify.prover.latex.chains import Chain, chains
from oipac_verify.prover.latex.items import nest, spell, split_at
from oipac_verify.prover.latex.reader import Reader
from oipac_verify.prover.latex.tokens import Token, tokenize

__all__ = ["obey"]

_WORDS = ("assume", "let", "integer", "real", "forget", "function", "number", "confirm", "skip")
# A comma between two relations, and not one inside brackets or in a list of names.
_BETWEEN = re.compile(r"((?:[<>=]| in )(?:[^,(\[]|[(\[][^)\]]*[)\]])*),")


def obey(comment: Token, scopes: Scopes) -> set[str]:
    """Act on a comment, and give those of its words that are about one sentence.

    Raises InputError if it cannot be followed, since to pass over it would mislead.
    """
    orders, notation = set(), scopes.context.notation
    for text in filter(None, map(str.strip, re.split(r"(?<!\\);", comment.text[1:]))):
        word, _, rest = text.partition(" ")
        word, rest = (word.lower(), rest.strip()) if word.lower() in _WORDS else ("assume", text)
        try:
            if word in ("confirm", "skip"):
                orders.add(word)
            elif word in ("function", "number"):
                for part in split_at(nest(tokenize(rest)), ","):
                    notation.declared[spell(part)] = word == "function"
            else:
                scopes.context = scopes.context.adding(_entries(word, rest, Reader(notation)))
        except InputError as error:
            raise InputError(
                f"{comment.file}:{comment.line}: cannot follow the comment {text!r:.60}, which may "
                f"begin with {', '.join(_WORDS[:-1])} or {_WORDS[-1]}: {error}"
            ) from None
    return orders


def _entries(word: str, text: str, reader: Reader) -> list[Entry]:
    """The entries for a comment in LaTeX, or in the language of claims."""
    if word in ("integer", "real", "forget"):
        names = re.split(r"[\s,]+", text)
        if is_latex(text):
            names = [name_of(part, reader) for part in split_at(nest(tokenize(text)), ",")]
        if not all(re.fullmatch(r"\w+'*", name) for name in names):
            raise InputError(f"{word} takes symbols, with commas between them")
        return [Entry(n, "let") if word == "forget" else Entry(n, "user", sort=word) for n in names]
    if not is_latex(text):
        return list(map(_typed, parse_comparisons(_BETWEEN.sub(r"\1 and ", text))))
    links = [k for c in chains(nest(tokenize(text))) if isinstance(c, Chain) for k in c.links]
    if not links:
        raise InputError("it states no relation")
    return [
        e for link in links for e in assumed(link, (), "let" if word == "let" else "user", reader)
    ]


def _typed(item: Comparison) -> Entry:
    subject = next((side.name for side in item.sides if side.op == "variable"), "")
    if item.relation == "==" and item.left.op == "variable" and subject not in item.right.variables:
        return Entry(subject, "let", value=item.right)
    return Entry(subject, "user", item)
