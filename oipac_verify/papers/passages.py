"""From a paper's tokens to its sentences, and the lemmas, proofs and sections that hold them."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from oipac_verify.errors import LimitError
from oipac_verify.papers.sources import MISSING, OPEN_ENDED, STATEMENTS
from oipac_verify.prover.latex import commands
from oipac_verify.prover.latex.chains import Chain, chains
from oipac_verify.prover.latex.items import Item, Items, UnreadableError, nest, walk
from oipac_verify.prover.latex.macros import ENDLESS
from oipac_verify.prover.latex.tokens import DIRECTIVE, PARAGRAPH, Stream, Token, joined

__all__ = ["UNNAMED", "Border", "Gap", "Mention", "Passage", "Sentence", "passages"]

MAX_UNCLOSED = 100
UNNAMED = "?"
"""The label of a proof whose title names its statement in words alone."""

_MAX_JOINED = 1_000
_STATEMENT = re.compile(rf"(?i)(my|re|rep)?({STATEMENTS}|th?m|theo|lem|prop|cor|coro|rem)\w*\*?")
_SKIPPED = re.compile(r"tikzpicture|picture|thebibliography|algorithm|filecontents|axis")
_SECTION = re.compile(r"\\((sub)?section|chapter)")
_DROPPED = re.compile(r"\\(\w*ref|\w*cite\w*|includegraphics|[hv]space|bibliography\w*|tag)")
_STOP = re.compile(r"[.?!][*_)]*\s[\s*_(]*$")
_ABBREVIATION = re.compile(
    r"(?i)\b([a-z]\.[a-z]|eqs?|eqn|resp|cf|al|fig|thm|lem|prop|cor|def|app|ch|sec|vs)\.\W*$"
)
_AFTER_DISPLAY = re.compile(r"(?: *\((?P<number>[\d.]+)\))?(?P<more> +(?=\$\$))?")
_OUTSIDE = "a relation stands outside the formulas that we can find"
_ENDLESS = "a macro expands past the limit"
_INTERTEXT = re.compile(r"intertext\{[^}$]*\$[^$]*([<=>]|\\[lg]eq?\b)")
_CLOSERS = {r"\(": r"\)", r"\[": r"\]", "$": "$"}


class Mention(NamedTuple):
    """One chain of a formula. `formula` is all of that formula."""

    chain: Chain
    formula: Items
    displayed: bool


@dataclass
class Sentence:
    """`words[k]` stands before `mentions[k]`, and the last of `words` ends the sentence.

    `labels` name its own displays. Any equation that it cites is in its words, as (LABEL).
    An `aside` is part of a footnote or a caption.
    """

    words: list[str] = field(default_factory=lambda: [""])
    mentions: list[Mention] = field(default_factory=list)
    comments: list[Token] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    aside: bool = False


class Border(NamedTuple):
    """Where a part begins or ends. `label` names a statement, or the one that a proof is of.

    A part is `open_ended` in Markdown, where it lasts until the next one begins.
    """

    kind: Literal["statement", "proof", "assumption", "end", "section", "label", "item"]
    label: str = ""
    open_ended: bool = False


class Gap(NamedTuple):
    """Something that could not be read at all."""

    place: Token
    reason: str


Passage: TypeAlias = Sentence | Border | Gap


def passages(tokens: list[Token]) -> list[Passage]:
    """The paper in order, without its preamble."""
    return _Walk(tokens).run()


class _Walk:
    def __init__(self, tokens: list[Token], *, aside: bool = False) -> None:
        self.stream, self.sentence, self.aside = Stream(tokens), Sentence(), aside
        self.done: list[Passage] = []
        self.statements: set[str] = set()
        self.comments: list[Token] = []
        self.unclosed = 0

    def run(self) -> list[Passage]:
        while self.stream:
            token = self.stream.pop()
            text = token.text
            if text in _CLOSERS:
                self._formula(token)
            elif len(text) == 1 or text == PARAGRAPH:
                self._write(text if len(text) == 1 else "\n")
            elif text.startswith(DIRECTIVE):
                self._comment(token)
            elif text.startswith(MISSING):
                self.done.append(Gap(token, text.removeprefix(MISSING)))
            else:
                self._command(token)
        self._end_sentence()
        return self.done

    def _comment(self, token: Token) -> None:
        """A comment speaks of the formulas on its own line, and otherwise of those that follow."""
        for sentence in (self.sentence, *self.done[:-4:-1]):
            if isinstance(sentence, Sentence) and any(
                item.line == token.line and item.file == token.file
                for mention in sentence.mentions
                for item in mention.formula
            ):
                sentence.comments.append(token)
                return
        self.comments.append(token)

    def _write(self, text: str) -> None:
        """Add prose. After a full stop, only a small letter or a digit goes on with a sentence."""
        first = text.strip()[:1]
        if first and not (first.islower() or first.isdigit()):
            self._end_if_whole(or_paragraph=first.isupper())
        words = self.sentence.words
        if len(words[-1]) > 2000:
            words[-1] = words[-1][-1000:]
        words[-1] += " " if text == "~" else "" if text in ("{", "}") else text

    def _end_if_whole(self, *, or_paragraph: bool = False) -> None:
        tail = self.sentence.words[-1][-30:]
        ends = _STOP.search(tail) or (or_paragraph and re.search(r"\n[\s*_(]*$", tail))
        if ends and not _ABBREVIATION.search(tail):
            self._end_sentence()

    def _end_sentence(self) -> None:
        self.sentence.aside = self.aside
        self.done.append(self.sentence)
        self.sentence = Sentence()

    def _border(self, border: Border) -> None:
        self._end_sentence()
        self.done.append(border)

    def _command(self, token: Token) -> None:
        stream, text = self.stream, token.text
        if text in (r"\begin", r"\end"):
            self._environment(token, joined(stream.argument()))
        elif text in (r"\newtheorem", r"\declaretheorem"):
            stream.skip("*")
            stream.option()
            name = joined(stream.argument())
            stream.option()
            if re.search(f"(?i){STATEMENTS}", joined(stream.argument())):
                self.statements.add(name)
        elif text == r"\label":
            self.done.append(Border("label", joined(stream.argument())))
        elif text == r"\item":
            self._border(Border("item"))
        elif text in (r"\footnote", r"\caption") and not self.aside:
            stream.option()
            self.done += _Walk(stream.argument(), aside=True).run()
        elif text == ENDLESS:
            self.done.append(Gap(token, _ENDLESS))
        elif commands.SYNONYMS.get(text, text) in commands.RELATIONS:
            self.done.append(Gap(token, _OUTSIDE))
        elif _SECTION.fullmatch(text):
            stream.skip("*")
            self._border(Border("section", _reference(stream.argument())))
        elif _DROPPED.fullmatch(text):
            while stream.option() is not None or stream.skip("*"):
                pass
            label = re.sub(r"\W", "_", joined(stream.argument()))
            self._write(f" (_{label}) " if text.endswith("ref") else " This ")
        else:
            self._write(" percent " if text == r"\%" else " ")

    def _environment(self, token: Token, name: str) -> None:
        stream, begins = self.stream, token.text == r"\begin"
        is_proof = "proof" in name.lower() or name in ("pf", "solution")
        is_assumption = name.lower().startswith(("assum", "defin", "defn"))
        if name.rstrip("*") in commands.ALIGNMENTS and begins:
            stream.push([Token("{"), Token(name), Token("}")])
            self._add(token, [token, *self._body(name)], displayed=name != "math")
        elif name == "document" and begins:
            gaps = (passage for passage in self.done if isinstance(passage, Gap))
            self.done = [gap for gap in gaps if gap.reason not in (_OUTSIDE, _ENDLESS)]
            self.sentence = Sentence()
        elif name == "document":
            stream.waiting.clear()
        elif name in ("itemize", "enumerate", "description") and not begins:
            self._border(Border("item"))
        elif _SKIPPED.match(name) and begins:
            self._body(name)
        elif is_proof or is_assumption or name in self.statements or _STATEMENT.fullmatch(name):
            title = (stream.option() or []) if begins else []
            if is_proof and stream.ahead() == "{":
                title = stream.argument()
            kind = Border("proof" if is_proof else "assumption" if is_assumption else "statement")
            named = is_proof and re.search(f"(?i){STATEMENTS}", joined(title))
            label = _reference(title) or (UNNAMED if named else "")
            kind = kind._replace(label=label, open_ended=name.endswith(OPEN_ENDED))
            self._border(kind if begins else Border("end"))

    def _body(self, name: str) -> list[Token]:
        """The tokens before the end of this environment."""
        body = self.stream.until(r"\end")
        while self.stream and joined(inner := self.stream.argument()) != name:
            body += [Token(r"\end"), Token("{"), *inner, Token("}"), *self.stream.until(r"\end")]
        return body

    def _formula(self, opener: Token) -> None:
        stream = self.stream
        double = opener.text == "$" and stream.ahead() == "$"
        tokens = self._math(opener, double)
        if tokens is None:
            return
        displayed = double or opener.text == r"\["
        # Text taken from a typeset paper has one display for each row, and numbers after them.
        numbers: list[str] = []
        while double and (after := _AFTER_DISPLAY.match(self._upcoming())):
            numbers += filter(None, [after["number"]])
            del stream.waiting[len(stream.waiting) - after.end() :]
            if not after["more"]:
                break
            tokens += [opener._replace(text=r"\\"), *(self._math(stream.pop(), True) or [])]
        self._add(opener, tokens, displayed)
        self.sentence.labels += numbers

    def _math(self, opener: Token, double: bool) -> list[Token] | None:
        """The tokens before the closing delimiter; None if there is none in the paragraph."""
        stream, closer = self.stream, _CLOSERS[opener.text]
        length, depth = int(double), 0
        while (text := stream.ahead(length)) and not (text == closer and depth <= 0):
            if text == PARAGRAPH and opener.text != r"\[" and not double:
                break
            depth += (text == "{") - (text == "}")
            length += 1
        if text != closer:
            self.unclosed += 1
            if self.unclosed > MAX_UNCLOSED:
                raise LimitError(
                    f"{opener.file} has over {MAX_UNCLOSED} formulas that are never closed"
                )
            self.done.append(
                Gap(opener, f"this {opener.text} opens a formula that is never closed")
            )
            return None
        tokens = [stream.pop() for _ in range(length + 1)][double:-1]
        if double:
            stream.skip("$")
        return tokens

    def _upcoming(self) -> str:
        """One character for each of the next few tokens."""
        return "".join(self.stream.ahead(k).replace(PARAGRAPH, " ")[:1] for k in range(12))

    def _add(self, place: Token, tokens: list[Token], displayed: bool) -> None:
        self._end_if_whole()
        self.comments += (token for token in tokens if token.text.startswith(DIRECTIVE))
        self.sentence.comments += self.comments
        self.comments = []
        labels = re.findall(r"\\label\{([^}]*)\}", joined(tokens))
        self.sentence.labels += ("_" + re.sub(r"\W", "_", label) for label in labels)
        try:
            formula = nest(tokens)
        except UnreadableError as error:
            self.done.append(Gap(place, str(error)))
            return
        if _INTERTEXT.search(joined(tokens)):
            self.done.append(Gap(place, "a relation stands in the text between two rows"))
        formula = self._continued(formula, displayed)
        for part in chains(formula):
            if displayed and isinstance(part, Chain) and _hides_relations(part):
                self.done.append(Gap(place, "its relations stand inside a bracket or a table"))
            if isinstance(part, str):
                self.sentence.words[-1] += f"{part} " if part in ".," else f" {part} "
            else:
                self.sentence.mentions.append(Mention(part, formula, displayed))
                self.sentence.words.append("")

    def _continued(self, formula: Items, displayed: bool) -> Items:
        """The formula, joined to the one just before it if an operator stands at the seam."""
        words, mentions = self.sentence.words, self.sentence.mentions
        texts = [item.text for item in formula if item.text not in commands.GAPS]
        if not mentions or not texts or words[-1].strip():
            return formula
        before = mentions[-1].formula
        negative = texts[0] == "-" and not commands.SIGNS.isdisjoint(texts)
        seam = {before[-1].text, "" if negative else texts[0]} - {","}
        if commands.OPERATORS.isdisjoint(seam) or len(before) > _MAX_JOINED:
            return formula
        while mentions and mentions[-1].formula is before:
            del mentions[-1], words[-1]
        return (*before, *[Item(r"\\")] * displayed, *formula)


def _hides_relations(chain: Chain) -> bool:
    """Whether a formula with no sign of its own is a bracket or a table that holds some."""
    side = chain.sides[0]
    boxes = [i for i in side if i.text.startswith(r"\begin") or (len(side) == 1 and i.inner)]
    return not chain.signs and any(item.text in commands.RELATIONS for item in walk(boxes))


def _reference(title: list[Token]) -> str:
    found = re.search(r"(?i)\\\w*ref\{([^}]*)\}", joined(title))
    return found[1] if found else ""
