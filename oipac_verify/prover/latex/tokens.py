"""LaTeX source as TeX sees it: commands and single characters, each with its place."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

__all__ = ["DIRECTIVE", "PARAGRAPH", "Stream", "Token", "joined", "tokenize"]

PARAGRAPH = r"\par"
DIRECTIVE = "%"
"""Starts the text of a token that holds what follows ``% oipac:``."""

_TOKEN = re.compile(
    r"(?P<verbatim>\\begin\{(?P<name>[vV]erbatim\*?|comment|lstlisting|minted)\}(?s:.*?)"
    r"(?:\\end\{(?P=name)\}|\Z)|\\(?:verb\*?|lstinline)(?P<fence>[^\w\s\[{]).*?(?P=fence)"
    r"|\\url\{[^}\n]*\})"
    r"|%+[ \t]*(?i:oipac)[ \t]*:(?P<directive>.*)"
    r"|(?P<comment>%.*(?:\n(?![ \t]*\n)[ \t]*)?)"
    r"|(?P<space>\s+)"
    r"|\\[A-Za-z@]+|\\(?s:.)|#[1-9#]|."
)
_UNICODE = {"−": "-", "·": r"\cdot", "⋅": r"\cdot", "≔": r"\coloneqq", "′": "'", "∗": "*"}


class Token(NamedTuple):
    """A command such as ``\\frac``, a macro's parameter such as ``#1``, or one character."""

    text: str
    file: str = ""
    line: int = 0


@cache
def _command_for(character: str) -> str:
    """The command for a character such as α or ≤; any other character stands for itself."""
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    spelling = get_builtin_uni2latex_dict().get(ord(character), "")
    found = re.fullmatch(r"\\ensuremath\{(\\[A-Za-z]+)\}", spelling)
    return _UNICODE.get(character, found[1] if found else character)


def tokenize(source: str, file: str = "") -> list[Token]:
    r"""The tokens of a text, without its comments and verbatim passages.

    >>> [token.text for token in tokenize(r"\frac 1α % a half")]
    ['\\frac', ' ', '1', '\\alpha', ' ']
    """
    tokens, line = [], 1
    for found in _TOKEN.finditer(source):
        text, kind = found[0], found.lastgroup
        breaks = text.count("\n")
        if kind == "space":
            tokens.append(Token(PARAGRAPH if breaks > 1 else " ", file, line))
        elif kind == "directive":
            tokens.append(Token(DIRECTIVE + found[kind], file, line))
        elif kind is None:
            if not text.isascii() and len(text) == 1:
                text = _command_for(text)
            tokens.append(Token("\\ " if breaks else text, file, line))
        line += breaks
    return tokens


def joined(tokens: Iterable[Token]) -> str:
    """The text of tokens that spell a name, such as a file's or an environment's."""
    return "".join(token.text for token in tokens).strip()


class Stream:
    """Tokens that are still to be read. More can be put in front of them."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self.waiting = list(tokens)[::-1]

    def __bool__(self) -> bool:
        return bool(self.waiting)

    def push(self, tokens: list[Token]) -> None:
        """Put tokens in front."""
        self.waiting += tokens[::-1]

    def pop(self) -> Token:
        """The next token, which is empty at the end."""
        return self.waiting.pop() if self.waiting else Token("")

    def ahead(self, distance: int = 0) -> str:
        """The text of a token that is still to come."""
        return self.waiting[-1 - distance].text if distance < len(self.waiting) else ""

    def peek(self) -> str:
        """Pass over spaces, and give the text of the next token."""
        while self.ahead() == " ":
            self.pop()
        return self.ahead()

    def skip(self, text: str) -> bool:
        """Pass over this token if it comes next, and say whether it did."""
        return self.peek() == text and bool(self.pop())

    def until(self, end: str) -> list[Token]:
        """The tokens before the first `end` that is outside braces. That one is dropped."""
        found, depth = [], 0
        while self.waiting and not (depth == 0 and self.ahead() == end):
            found.append(self.pop())
            depth = max(0, depth + {"{": 1, "}": -1}.get(found[-1].text, 0))
        self.pop()
        return found

    def argument(self) -> list[Token]:
        """The content of the braces that come next, or else one token."""
        if self.skip("{"):
            return self.until("}")
        return [self.pop()] if self.peek() not in ("", "}") else []

    def option(self) -> list[Token] | None:
        """The content of the square brackets that come next, if any do."""
        return self.until("]") if self.skip("[") else None
