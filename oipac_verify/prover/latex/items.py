"""A formula as it is printed: symbols with their scripts, and brackets with their contents."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from oipac_verify.errors import InputError
from oipac_verify.prover.latex import commands
from oipac_verify.prover.latex.tokens import DIRECTIVE, Stream, Token, joined

__all__ = ["WORDS", "Item", "Items", "UnreadableError", "nest", "spell", "split_at", "walk"]

WORDS = r"\text"
"""The text of an item that is prose. Its words are in `close`, in brackets if they are a remark."""
MAX_NESTING = 40
MAX_FORMULA_TOKENS = 20_000


class UnreadableError(InputError):
    """A formula is not arithmetic that we can state. The message says why."""


class Item(NamedTuple):
    """A symbol, a number, a command with its `args`, or a bracket with its `inner` items."""

    text: str
    file: str = ""
    line: int = 0
    args: tuple[Items, ...] = ()
    inner: Items | None = None
    close: str = ""
    sub: Items = ()
    sup: Items = ()
    primes: int = 0

    @property
    def is_number(self) -> bool:
        """Whether it is a numeral."""
        return self.text[:1] in "0123456789." and self.text[-1:].isdigit()

    @property
    def is_symbol(self) -> bool:
        """Whether it is a letter or a name, in any font and under any accent."""
        if self.text in commands.ACCENTS or self.text in commands.FONTS:
            return True
        return self.text.isalpha() or self.text in commands.LETTERS

    @property
    def bare(self) -> Item:
        """The item without its scripts."""
        return self._replace(sub=(), sup=(), primes=0)


Items: TypeAlias = tuple[Item, ...]


def walk(items: Sequence[Item]) -> Iterator[Item]:
    """Each item, and all that it holds."""
    for item in items:
        yield item
        for part in (*item.args, item.inner or (), item.sub, item.sup):
            yield from walk(part)


def split_at(items: Items, *separators: str) -> list[Items]:
    """The runs of items between these tokens."""
    runs: list[list[Item]] = [[]]
    for item in items:
        if item.text in separators and item.inner is None:
            runs.append([])
        else:
            runs[-1].append(item)
    return [tuple(run) for run in runs]


def spell(items: Sequence[Item]) -> str:
    """Plain LaTeX for the items, which is the same for all ways of typing what looks the same."""
    text = ""
    for item in items:
        piece = "" if item.text in commands.GAPS else _spelled(item)
        if re.search(r"\\[A-Za-z]+$", text[-20:]) and piece[:1].isalnum():
            text += " "
        text += piece
    return text


def _spelled(item: Item) -> str:
    text, args = item.text, [spell(arg) for arg in item.args]
    if text == WORDS:
        return rf"\text{{ {item.close} }}"
    if text == r"\sqrt" and len(args) > 1:
        text += f"[{args.pop()}]"
    text += "".join(f"{{{arg}}}" for arg in args)
    marks = (f"{mark}{{{spell(s)}}}" for mark, s in (("_", item.sub), ("^", item.sup)) if s)
    scripts, inner = "'" * item.primes + "".join(marks), spell(item.inner or ())
    if not item.close:
        text, scripts = text + scripts, ""
    apart = text[-1:].isalpha() and inner[:1].isalnum()
    return text + " " * apart + inner + item.close + scripts


def nest(tokens: Sequence[Token], depth: int = 0) -> Items:
    r"""The items of a formula. Raises UnreadableError if it is too long or too deep.

    >>> from oipac_verify.prover.latex.tokens import tokenize
    >>> print(spell(nest(tokenize(r"\dfrac12 \, \bigl( x_i \bigr)^2 \label{a}"))))
    \frac{1}{2}(x_{i})^{2}
    """
    if len(tokens) > MAX_FORMULA_TOKENS:
        raise UnreadableError(f"it has more than {MAX_FORMULA_TOKENS:,} characters")
    return _bracketed(_Scanner(tokens, depth).scan())


class _Scanner:
    """Gives commands their arguments and symbols their scripts, and drops mere layout."""

    def __init__(self, tokens: Sequence[Token], depth: int) -> None:
        if depth > MAX_NESTING:
            raise UnreadableError(f"it is nested more than {MAX_NESTING} deep")
        self.stream, self.depth, self.items = Stream(tokens), depth, list[Item]()

    def scan(self) -> list[Item]:
        while self.stream.peek():
            token = self.stream.pop()
            text = commands.SYNONYMS.get(token.text, token.text)
            item = Item(text, token.file, token.line)
            if text in commands.INFIXES:
                above, self.items = self.items, []
                parts = _bracketed(above), _bracketed(self.scan())
                return [item._replace(text=commands.INFIXES[text], args=parts)]
            if text in ("_", "^", "'"):
                self._script(item)
            else:
                self.items += self._read(item)
        return self.items

    def _argument(self) -> list[Token]:
        r"""An argument, which may be a command with arguments of its own, as in x^\frac12."""
        braced = self.stream.peek() == "{"
        tokens = self.stream.argument()
        if tokens and not braced:
            text = commands.SYNONYMS.get(tokens[0].text, tokens[0].text)
            for _ in range(commands.ARGUMENTS.get(text, 0)):
                tokens += [Token("{"), *self.stream.argument(), Token("}")]
        return tokens

    def _nested(self) -> Items:
        return nest(self._argument(), self.depth + 1)

    def _loose(self, tokens: Sequence[Token]) -> list[Item]:
        return _Scanner(tokens, self.depth + 1).scan()

    def _script(self, mark: Item) -> None:
        script = (mark._replace(text=r"\prime"),) if mark.text == "'" else self._nested()
        base = self.items.pop() if self.items else mark
        while mark.text != "_" and script and script[0].text == r"\prime":
            base, script = base._replace(primes=base.primes + 1), script[1:]
        if script and (base.sub if mark.text == "_" else base.sup):
            base = mark._replace(text="{", inner=(base,), close="}")
        if script:
            base = base._replace(sub=script) if mark.text == "_" else base._replace(sup=script)
        self.items.append(base)

    def _read(self, item: Item) -> list[Item]:
        stream, text = self.stream, item.text
        if text in commands.LAYOUT or text.startswith(DIRECTIVE):
            return []
        if text in (r"\ref", r"\eqref") and self.depth:
            return [_named(item, "ref" + re.sub(r"\W", "_", joined(stream.argument())))]
        if text in commands.DROPPED:
            stream.skip("*")
            is_gap = not joined(stream.argument()).startswith("-") and text == r"\hspace"
            return [item._replace(text=r"\quad")] if is_gap else []
        if text == r"\not" and stream.peek():
            denied = stream.pop().text
            sign = {"=": r"\ne", r"\in": r"\notin"}.get(denied)
            return [item._replace(text=sign) if sign else item._replace(args=((Item(denied),),))]
        if text == "{":
            return self._loose(stream.until("}"))
        if text in commands.SWITCHES:
            rest = stream.until("}")
            stream.push([Token("{"), *rest, Token("}")])
            return self._read(item._replace(text=commands.SWITCHES[text]))
        if text in commands.UPRIGHT or text == WORDS:
            return self._text(item)
        if commands.SIZES.fullmatch(text):
            return self._sized(item)
        if text in (r"\underbrace", r"\overbrace"):
            content = self._loose(stream.argument())
            if stream.skip("_") or stream.skip("^"):
                self._argument()
            return content
        if text in (r"\overset", r"\underset"):
            return self._stacked(item)
        if text in (r"\begin", r"\end"):
            return self._environment(item)
        if text == r"\\" and stream.ahead() == "[":
            stream.option()
        if text == r"\sqrt":
            root = stream.option()
            extra = () if root is None else (nest(root, self.depth + 1),)
            return [item._replace(args=(self._nested(), *extra))]
        if text in commands.ARGUMENTS:
            args = tuple(self._nested() for _ in range(commands.ARGUMENTS[text]))
            return [item._replace(args=args)]
        if len(text) == 1:
            return [self._characters(item)]
        while text not in commands.KNOWN and text[1:].isalpha() and stream.ahead() == "{":
            item = item._replace(args=(*item.args, self._nested()))
        return [item]

    def _characters(self, item: Item) -> Item:
        """A numeral, a word typed without its backslash, or a sign such as ``:=``."""
        ahead = (self.stream.ahead(k).replace(r"\,", ",")[:1] for k in range(30))
        following = item.text + "".join(ahead)
        found = commands.THOUSANDS.match(following)
        if not found or any(earlier.text in commands.BRACKETS for earlier in self.items[-6:]):
            found = commands.RUN.match(following)
        if not found:
            return item
        for _ in found[0][1:]:
            self.stream.pop()
        if found[0].isalpha():
            return _named(item, found[0])
        text = re.sub("[{,} ]", "", found[0])
        return item._replace(text=commands.SYNONYMS.get(text, text))

    def _sized(self, item: Item) -> list[Item]:
        r"""The bracket after ``\left`` or its like. A bar is marked as opening or closing."""
        if self.stream.skip("."):
            return []
        text = commands.SYNONYMS.get(self.stream.peek(), self.stream.peek())
        side = item.text[-1] if item.text not in (r"\left", r"\right") else item.text[1]
        if sided := commands.SIDED.get((side, text)):
            self.stream.pop()
            return [item._replace(text=sided)]
        return []

    def _stacked(self, item: Item) -> list[Item]:
        """A remark on a sign is dropped, and one under an operator is its subscript."""
        remark, base = self._argument(), self._loose(self._argument())
        if len(base) != 1 and any(part.text in commands.SIGNS for part in base):
            return base
        if len(base) != 1 or (base[0].is_symbol and item.text == r"\overset"):
            return [item._replace(args=(nest(remark, self.depth + 1), tuple(base)))]
        if base[0].text in commands.SIGNS and "?" in joined(remark):
            return [base[0]._replace(text=r"\questeq")]
        if base[0].text == "=" and re.search(r"def|triangle|Delta", joined(remark)):
            return [base[0]._replace(text=":=")]
        if base[0].text == "=" and re.fullmatch(r"(\\\w+)?\W*(d|D|law)\W*", joined(remark)):
            return [base[0]._replace(text=r"\sim")]
        if base[0].text in commands.SIGNS:
            return base
        script = nest(remark, self.depth + 1)
        under = item.text == r"\underset"
        return [base[0]._replace(sub=script) if under else base[0]._replace(sup=script)]

    def _environment(self, item: Item) -> list[Item]:
        name = joined(self.stream.argument())
        if name == "array" and item.text == r"\begin" and (cell := self._lone_cell()):
            return self._loose(cell)
        if name.rstrip("*") in commands.ALIGNMENTS:
            if item.text == r"\begin" and re.match("alignat|alignedat|IEEE|empheq", name):
                self.stream.option()
                self.stream.argument()
            return []
        return [item._replace(text=f"{item.text}{{{name}}}")]

    def _lone_cell(self) -> list[Token]:
        """Take in the rest of an array if it has just one cell, and give that cell."""
        ahead = Stream(self.stream.waiting[::-1])
        ahead.option()
        ahead.argument()
        cell = ahead.until(r"\end")
        if any(t.text in ("&", r"\\", r"\cr", r"\begin") for t in cell) or not ahead.argument():
            return []
        self.stream.waiting = ahead.waiting if cell else self.stream.waiting
        return cell

    def _text(self, item: Item) -> list[Item]:
        """A name in upright letters, or prose with any formulas that it holds."""
        self.stream.skip("*")
        tokens = [t for t in self.stream.argument() if t.text not in commands.SWITCHES]
        raw = "".join(token.text for token in tokens)
        word = re.sub(r"\\[,;!]|[{}]", "", raw if item.text == WORDS else raw.replace(" ", ""))
        if re.fullmatch(r"[A-Za-z][A-Za-z0-9-]*", word) and word.lower() not in commands.PROSE:
            return [_named(item, word)]
        if item.text != WORDS and not re.search("[A-Za-z]{2}", re.sub(r"\\\w+", "", raw)):
            return self._loose(tokens)
        if re.fullmatch(r"\s*[(\[](?!mod).*[)\]][\s.,]*", raw):
            return [item._replace(text=WORDS, close=f"({_prose(raw)})")]
        found, parts = [], Stream(tokens)
        while parts:
            words = _prose(joined(parts.until("$")))
            found += [item._replace(text=WORDS, close=words), *self._loose(parts.until("$"))]
        return found


def _prose(text: str) -> str:
    return re.sub(r"\\[A-Za-z]+|[^\w.,;?<=>+-]+", " ", text)


def _named(place: Item, word: str) -> Item:
    if "\\" + word in commands.NAMED or word in ("d", "e"):
        text = word if len(word) == 1 else "\\" + word
        return place._replace(text=commands.SYNONYMS.get(text, text))
    return place._replace(text=r"\mathrm", args=((place._replace(text=word),),))


def _bracketed(items: list[Item]) -> Items:
    """Pair the brackets. One with no partner stays as a token."""
    levels: list[list[Item]] = [[]]
    for item in items:
        opener = levels[-1][0].text if len(levels) > 1 else ""
        if item.text in commands.BRACKETS or item.text.startswith(r"\begin"):
            if item.inner is None:
                levels.append([])
            levels[-1].append(item)
            if len(levels) > MAX_NESTING:
                raise UnreadableError(f"it is nested more than {MAX_NESTING} deep")
        elif _closes(item.text, opener, levels[-1]):
            first, *inner = levels.pop()
            levels[-1].append(_group(first, _barred(inner), item))
        else:
            levels[-1].append(item)
    return _barred([item for level in levels for item in level])


def _closes(text: str, opener: str, content: list[Item]) -> bool:
    if text == commands.BRACKETS.get(opener, opener.replace(r"\begin", r"\end")):
        return True
    half_open = (opener, text) in (("(", "]"), ("[", ")"))
    return half_open and any(item.text == "," for item in content)


def _group(first: Item, inner: Items, last: Item) -> Item:
    text, close = (commands.BARS.get(item.text, item.text) for item in (first, last))
    return last._replace(text=text, line=first.line, inner=inner, close=close)


def _barred(items: list[Item]) -> Items:
    """Pair plain bars: one closes if an equal one is open and a whole term stands before it."""
    done: list[Item] = []
    opened: list[int] = []
    for item in items:
        if item.inner is not None or item.text not in ("|", r"\|"):
            done.append(item)
            continue
        start = opened[-1] if opened else -1
        ready = opened and start < len(done) - 1 and done[-1].text not in commands.OPERATORS
        if ready and done[start].text == item.text:
            done[start:] = [_group(done[start], tuple(done[opened.pop() + 1 :]), item)]
        else:
            opened.append(len(done))
            done.append(item)
    if {done[k].text for k in opened} == {"|", r"\|"}:  # As in ||a| - |b||.
        single = _single_bars(items)
        if len(single) > len(items):
            again = _barred(single)
            if all(i.inner is not None or i.text not in ("|", r"\|") for i in again):
                return again
    return tuple(done)


def _single_bars(items: list[Item]) -> list[Item]:
    """The items with two single bars for each double one that begins or ends a term."""
    found: list[Item] = []
    for before, item, after in zip(
        [Item("+"), *items], items, [*items[1:], Item("+")], strict=False
    ):
        is_outer = not commands.OPERATORS.isdisjoint((before.text, after.text))
        if item.text == r"\|" and item.inner is None and is_outer and not item.sub:
            found += [item.bare._replace(text="|"), item._replace(text="|")]
        else:
            found.append(item)
    return found
