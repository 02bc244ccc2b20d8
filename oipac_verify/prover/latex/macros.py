"""The author's macros, expanded by substitution alone and within a limit."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from oipac_verify.errors import LimitError
from oipac_verify.prover.latex.tokens import Stream, Token, joined, tokenize

__all__ = ["ENDLESS", "MAX_EXPANSION", "MAX_TOKENS", "UNSURE", "Macros"]

MAX_EXPANSION = 20_000
"""Tokens that one use of a macro may produce."""
MAX_TOKENS = 3_000_000
"""Tokens in a whole paper, with its inputs read and its macros expanded."""
ENDLESS = r"\oipac@endless"
"""Stands where the expansion of a macro passed the limit."""
UNSURE = r"\oipac@unsure"
"""Stands for a macro whose meaning depends on a group or a conditional that we do not follow."""

_NO_VALUE = r"\oipac@absent"

Hook: TypeAlias = Callable[[Token, Stream], list[Token]]
"""Takes a command's arguments from the stream, and gives the tokens that replace it."""

# Styles redefine these with TeX's programming, and they must keep their usual meaning here.
_PROTECTED = re.compile(
    r"\\(begin|end|par|item|label|(eq|c|C|auto)?ref|cite[a-z]*|(sub)*section|chapter|paragraph"
    r"|footnote|left|right|frac|sqrt|text|qed[a-z]*|[\\\[\](),;! ]|[a-z]*size|small)"
)
_STANDARD = re.compile(r"(end )?(proof|theorem|lemma|equation|align|eqnarray|abstract)\*?")
# A part of a paper is often checked without its preamble, and these nearly always mean this.
_CUSTOMARY = r"""
\def\E{\mathbb{E}} \def\P{\mathbb{P}} \def\R{\mathbb{R}} \def\N{\mathbb{N}} \def\Z{\mathbb{Z}}
\def\eps{\varepsilon} \def\norm#1{\lVert#1\rVert} \def\abs#1{\lvert#1\rvert}
\def\ensuremath#1{#1} \def\xspace{} \def\sout#1{}
"""


@dataclass(frozen=True)
class _Macro:
    """`ends` has, for each parameter, the token that ends it, or "" for an ordinary argument.

    `defaults` has the values of the optional ones, by their numbers.
    """

    body: list[Token]
    ends: tuple[str, ...] = ()
    defaults: Mapping[int, list[Token]] = field(default_factory=dict)
    opening: str = ""
    starred: bool = False


class Macros:
    r"""The macros and environments defined so far. `hooks` handle commands such as ``\input``.

    >>> joined(Macros().expand(tokenize(r"\newcommand{\half}[1]{#1/2}\half x")))
    'x/2'
    """

    def __init__(self, hooks: dict[str, Hook] | None = None) -> None:
        self._macros: dict[str, _Macro] = {}
        self._produced = 0
        # For each open group or conditional, the macros that it has given another meaning.
        self._changed: list[set[str]] = []
        self._hooks: dict[str, Hook] = {
            **dict.fromkeys((r"\newcommand", r"\renewcommand"), self._newcommand),
            **dict.fromkeys((r"\providecommand", r"\DeclareRobustCommand"), self._newcommand),
            **dict.fromkeys((r"\def", r"\gdef", r"\edef"), self._def),
            **dict.fromkeys((r"\newenvironment", r"\renewenvironment"), self._environment),
            **{rf"\{verb}DocumentCommand": self._document for verb in ("New", "Renew", "Declare")},
            **{
                rf"\If{no}Value{cases}": _if_value
                for no in ("", "No")
                for cases in ("TF", "T", "F")
            },
            r"\let": self._let,
            r"\DeclareMathOperator": self._operator,
            r"\DeclarePairedDelimiter": self._delimiter,
            **dict.fromkeys((r"\iffalse", r"\iftrue", r"\if"), _branch),
            r"\newif": self._newif,
            r"\ifthenelse": self._if_equal,
            **(hooks or {}),
        }
        self._customary: set[str] = set()
        self.expand(tokenize(_CUSTOMARY))
        self._customary = set(self._macros)

    def expand(self, tokens: Iterable[Token]) -> list[Token]:
        """The tokens with definitions taken in and macros written out, at the place of their use.

        A use that passes `MAX_EXPANSION` becomes `ENDLESS`. Raises LimitError past `MAX_TOKENS`.
        """
        stream, done = Stream(tokens), list[Token]()
        # While more than `floor` tokens wait, they come from one use, begun at `done[start]`.
        floor, start, grown, used = len(stream.waiting), 0, 0, ""
        while stream:
            if len(stream.waiting) <= floor:
                floor, start, grown, used = len(stream.waiting), len(done), 0, ""
            token = stream.pop()
            name = self._name(token, stream)
            if name in self._hooks:
                stream.push(self._count(self._hooks[name](token, stream)))
                floor = floor if used else len(stream.waiting)
            elif name in self._macros:
                body = self._count(_written_out(self._macros[name], token, stream))
                floor, used = min(floor, len(stream.waiting)), used or name
                grown += len(body) + 1
                if grown > MAX_EXPANSION:
                    del stream.waiting[floor:], done[start:]
                    body = [token._replace(text=ENDLESS)]
                    self._macros[used] = _Macro(body)
                stream.push(body)
            elif name != r"\oipac@kept":
                done.append(token)
            else:
                done.append(stream.pop())
            if name not in self._hooks and name not in self._macros:
                self._follow_groups(done[-1].text)
        return done

    def text_of(self, tokens: list[Token]) -> str:
        """What an argument, such as a file's name, spells once it is expanded."""
        try:
            return joined(self.expand(tokens))
        except RecursionError:
            raise LimitError("a macro uses itself in a test or a file's name") from None

    def _follow_groups(self, text: str) -> None:
        if text in ("{", r"\begin", r"\begingroup") or _is_conditional(text):
            self._changed.append(set())
        elif text in ("}", r"\end", r"\endgroup", r"\fi") and self._changed:
            self._macros |= dict.fromkeys(self._changed.pop(), _Macro([Token(UNSURE)]))

    def _count(self, tokens: list[Token]) -> list[Token]:
        self._produced += len(tokens)
        if self._produced > MAX_TOKENS:
            raise LimitError(f"written out, the paper passes the limit of {MAX_TOKENS:,} tokens")
        return tokens

    def _name(self, token: Token, stream: Stream) -> str:
        """The token's text, or the key of the author's environment that it begins or ends."""
        if token.text not in (r"\begin", r"\end"):
            return token.text
        name = stream.argument()
        key = ("end " if token.text == r"\end" else "") + joined(name) + " "
        if key in self._macros:
            return key
        stream.push([token._replace(text="{"), *name, token._replace(text="}")])
        return token.text

    def _define(self, name: str, macro: _Macro) -> list[Token]:
        if len(name) > 1 and not _PROTECTED.fullmatch(name) and name not in self._hooks:
            old = macro if name in self._customary else self._macros.get(name, macro)
            if self._changed and joined(old.body) != joined(macro.body):
                self._changed[-1].add(name)
            self._macros[name] = macro
            self._customary.discard(name)
        return []

    def _newcommand(self, token: Token, stream: Stream) -> list[Token]:
        stream.skip("*")
        name, macro = joined(stream.argument()), _declared(stream)
        taken = name in self._macros and name not in self._customary
        if name[:1] != "\\" or (token.text == r"\providecommand" and taken):
            return []
        return self._define(name, macro)

    def _document(self, _: Token, stream: Stream) -> list[Token]:
        """A definition in the manner of xparse. One with rarer arguments makes its uses unread."""
        name, kinds, body = joined(stream.argument()), Stream(stream.argument()), stream.argument()
        count, defaults = 0, dict[int, list[Token]]()
        while kinds.peek():
            count, kind = count + 1, kinds.pop().text
            if kind in ("o", "O"):
                defaults[count] = kinds.argument() if kind == "O" else [Token(_NO_VALUE)]
            elif kind != "m":
                return self._define(name, _Macro([Token(r"\oipac@kept"), Token(name)]))
        return self._define(name, _Macro(body, ("",) * count, defaults))

    def _def(self, token: Token, stream: Stream) -> list[Token]:
        name, ends, opening = joined(stream.argument()), list[str](), ""
        stream.peek()
        while stream and stream.ahead() != "{":
            text = stream.pop().text
            if text.startswith("#"):
                ends.append("")
            elif ends:
                ends[-1] = text
            else:
                opening = text
        body = stream.argument()
        if token.text == r"\edef" and any(part.text in self._macros for part in body):
            body = [Token(UNSURE)]
        return self._define(name, _Macro(body, tuple(ends), opening=opening))

    def _newif(self, _: Token, stream: Stream) -> list[Token]:
        name = joined(stream.argument())
        for value in ("true", "false"):
            setting = [Token(text) for text in (r"\def", name, "{", rf"\if{value}", "}")]
            self._define(f"\\{name[3:]}{value}", _Macro(setting))
        return setting

    def _if_equal(self, token: Token, stream: Stream) -> list[Token]:
        r"""The branch that ``\ifthenelse{\equal{a}{b}}`` takes. Another test is left as it is."""
        if (stream.peek(), stream.ahead(1)) != ("{", r"\equal"):
            return [Token(r"\oipac@kept"), token]
        test = Stream(stream.argument()[1:])
        first, second = (self.text_of(test.argument()) for _ in range(2))
        equal, unequal = stream.argument(), stream.argument()
        return equal if first == second else unequal

    def _let(self, token: Token, stream: Stream) -> list[Token]:
        name = joined(stream.argument())
        stream.skip("=")
        stream.peek()
        other = stream.pop()
        if other.text in (r"\relax", r"\undefined"):
            self._macros.pop(name, None)
            return []
        kept = _Macro([token._replace(text=r"\oipac@kept"), other])
        return self._define(name, self._macros.get(other.text, kept))

    def _environment(self, _: Token, stream: Stream) -> list[Token]:
        stream.skip("*")
        name, begin, end = joined(stream.argument()), _declared(stream), stream.argument()
        if not _STANDARD.fullmatch(name) and "proof" not in name.lower():
            self._define(f"{name} ", begin)
            self._define(f"end {name} ", _Macro(end))
        return []

    def _operator(self, _: Token, stream: Stream) -> list[Token]:
        stream.skip("*")
        name, text = joined(stream.argument()), stream.argument()
        return self._define(name, _Macro([*tokenize(r"\operatorname{"), *text, Token("}")]))

    def _delimiter(self, _: Token, stream: Stream) -> list[Token]:
        name, left, right = joined(stream.argument()), stream.argument(), stream.argument()
        body = [Token(r"\left"), *left, Token("#2"), Token(r"\right"), *right]
        return self._define(name, _Macro(body, ("", ""), {1: []}, starred=True))


def _declared(stream: Stream) -> _Macro:
    r"""What follows the name in a ``\newcommand``."""
    count = joined(stream.option() or [])
    default = stream.option()
    ends = ("",) * (int(count) if re.fullmatch("[1-9]", count) else 0)
    return _Macro(stream.argument(), ends, {} if default is None else {1: default})


def _written_out(macro: _Macro, use: Token, stream: Stream) -> list[Token]:
    if macro.starred or macro.opening:
        stream.skip(macro.opening or "*")
    values = {}
    for position, end in enumerate(macro.ends, 1):
        if position in macro.defaults:
            given = stream.option()
            values[f"#{position}"] = macro.defaults[position] if given is None else given
        else:
            values[f"#{position}"] = stream.until(end) if end else stream.argument()
    body: list[Token] = []
    for token in macro.body:
        body += values.get(token.text, [Token(token.text, use.file, use.line)])
        if len(body) > MAX_TOKENS:
            break
    return body


def _if_value(token: Token, stream: Stream) -> list[Token]:
    r"""The branch of ``\IfValueTF`` or one of its kin that applies."""
    is_true = (joined(stream.argument()) == _NO_VALUE) == ("No" in token.text)
    branches = {case: stream.argument() for case in token.text.rpartition("e")[2]}
    return branches.get("T" if is_true else "F", [])


def _is_conditional(text: str) -> bool:
    return text.startswith(r"\if") and text not in (r"\iff", r"\ifthenelse")


def _branch(token: Token, stream: Stream) -> list[Token]:
    r"""The branch that ``\iftrue``, ``\iffalse`` or ``\if0`` takes."""
    if token.text == r"\if" and not stream.skip("0"):
        return [Token(r"\oipac@kept"), token]
    taken, is_taken, depth = [], token.text == r"\iftrue", 1
    while stream:
        inner = stream.pop()
        depth += _is_conditional(inner.text) - (inner.text == r"\fi")
        if not depth:
            break
        if inner.text == r"\else" and depth == 1:
            is_taken = not is_taken
        elif is_taken:
            taken.append(inner)
    return taken
