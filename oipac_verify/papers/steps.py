"""Walking through a paper: each relation becomes a step, with the context in force at its place."""

import re
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Literal

from oipac_verify.kernel.terms import Comparison, all_of
from oipac_verify.papers import hedges
from oipac_verify.papers.comments import obey
from oipac_verify.papers.conditions import conditions_of, qualified
from oipac_verify.papers.context import Context, Entry
from oipac_verify.papers.declarations import assumed, described, hinted, name_of
from oipac_verify.papers.passages import Border, Gap, Passage, Sentence
from oipac_verify.papers.roles import (
    ASSUMING,
    Clause,
    cited,
    clauses,
    defines,
    is_aside,
    is_head,
    refers_back,
)
from oipac_verify.papers.scopes import GENERIC, Scopes
from oipac_verify.prover.latex import commands
from oipac_verify.prover.latex.chains import Link
from oipac_verify.prover.latex.items import UnreadableError, spell, walk
from oipac_verify.prover.latex.notation import Notation
from oipac_verify.prover.latex.reader import CONSTANTS, Reader
from oipac_verify.prover.latex.relations import comparisons, counters
from oipac_verify.runtime.progress import track

__all__ = ["Step", "read_steps"]

_RECENT = 12
_SHORT_PAPER = 15
_SPECIAL = {"lambert": ("W", "lambertw"), "digamma": (r"\Psi \psi", "digamma")}
_DEFINED = re.compile(r"(?i:\b(let|define|set|write|where|by|function|potential))\s+(W|\\Psi)\(")
_BASE = (
    r"(?i)\blog(arithm)?s?\b[^.]{0,50}\bbase[ -]+(%s|%s)\b|\b%s logarithm|\\log ?:?= ?\\log_\{%s\} "
)
_BASES = {
    n: re.compile(_BASE % (n, word, name, n))
    for n, word, name in ((2, "two", "binary"), (10, "ten", "decimal"))
}
_NATURAL = re.compile(r"(?i)natural log|log\w* (are|is) natural|\blog\w*\b[^.]{0,50}\bbase[ -]+e\b")
_RESIDUES = re.compile(
    r"(?i)\b(p?mod|modulo|modular arithmetic|finite field|in (binary|octal|hexadecimal)[,.:]"
    r"|legendre|tropical)|\\mathbb\{(F|Z(?=\}(/|_\{[1-9mnpq])))"
)
_CASE = re.compile(
    r"(?i)\W*(case\b ?\W?\w{0,3}\W? ?[:.(]|(suppose|assume) (first|now|next|instead)"
    r"|(first|now|next),? (suppose|assume))"
)
_OTHERWISE = re.compile(
    r"(?i)\W*(otherwise|if not|conversely|in general|in the (other|remaining|opposite) case)"
    r"|.{0,25}\b(second case|induct\w+ step|if (this|that|it) (fails|does not))"
    r"|.{0,20}\b(drop|remov|without)\w* (this|these|that|the) (assumption|hypothes|restriction)"
)


@dataclass(eq=False)
class Step:
    """One relation. It has a `goal` if it is to be checked, and otherwise its verdict already.

    The goal is what was `typed`, with definitions written out. It may follow from the `earlier`
    steps, of which its proof has `cited` some, and later ones may follow from it where the entries
    that it `needs` hold. A `hedged` step may not be asserted at all. One that stands `alone` has
    all its context close by, as in the statement of a lemma. Its `own` symbols are those of which
    its sentence speaks.
    """

    file: str
    line: int
    latex: str
    context: Context
    verdict: Literal["unknown", "unread", "definition"] = "unknown"
    reason: str = ""
    text: str = ""
    goal: Comparison | None = None
    typed: Comparison | None = None
    doubts: tuple[str, ...] = ()
    hedged: bool = False
    alone: bool = False
    own: frozenset[str] = frozenset()
    earlier: list["Step"] = field(default_factory=list)
    cited: frozenset["Step"] = frozenset()
    needs: frozenset[Entry] = frozenset()

    @property
    def is_closed(self) -> bool:
        """Whether it compares plain numbers, so that no context bears on it."""
        return self.typed is not None and not self.typed.variables

    @property
    def is_asserted(self) -> bool:
        """Whether other steps may rely on it."""
        return bool(self.goal) and not self.hedged

    def loose(self, item: Comparison) -> set[str]:
        """The unread terms that stand on only one side of a comparison."""
        one_sided = item.left.variables ^ item.right.variables
        return set(filter(self.context.notation.is_unread, one_sided))


def read_steps(passages: list[Passage]) -> list[Step]:
    """The steps of a paper in order. Raises InputError for a faulty ``% oipac:`` comment."""
    sentences = [passage for passage in passages if isinstance(passage, Sentence)]
    walk = _Walk(_notation(sentences))
    with track("reading", len(passages)) as advance:
        for passage in passages:
            walk.take(passage)
            advance(1)
    if _is_short(sentences):
        for step in walk.steps:
            step.alone = True
    return walk.steps


def _is_short(sentences: list[Sentence]) -> bool:
    return sum(bool(sentence.mentions) for sentence in sentences) < _SHORT_PAPER


def _notation(sentences: list[Sentence]) -> Notation:
    """What the whole paper shows of its notation."""
    notation, seen = Notation(), None
    prose = " ".join(
        f"{words} {spell(mention.formula[:8]) if mention else ''}"
        for sentence in sentences
        for words, mention in zip_longest(sentence.words, sentence.mentions)
    )
    for mention in (mention for sentence in sentences for mention in sentence.mentions):
        if mention.formula is not seen:
            notation.observe(seen := mention.formula)
            text = spell(seen) if len(seen) < 3 else ""
            if text in ("e", r"\pi"):
                notation.variables.add(text)
            notation.usual.pop(text.partition("(")[0], None)
    for word, (heads, name) in _SPECIAL.items():
        if word in prose.lower():
            notation.special |= dict.fromkeys(heads.split(), name)
    if not _is_short(sentences) or _DEFINED.search(prose):
        notation.usual.clear()  # A paper names the special functions that it uses.
    notation.base = next((base for base, words in _BASES.items() if words.search(prose)), None)
    notation.has_natural_base = _NATURAL.search(prose) is not None
    notation.nonempty = set(re.findall(r"non-?empty (?:(?:sub)?set )? *([A-Z])\b", prose))
    notation.has_matrices = "matri" in prose
    notation.has_residues = _RESIDUES.search(prose) is not None
    return notation


class _Walk:
    def __init__(self, notation: Notation) -> None:
        self.notation, self.scopes, self.steps = notation, Scopes(notation), list[Step]()
        # The steps since the last border, and those of the last sentence that had any.
        self.recent: list[Step] = []
        self.previous: list[Step] = []
        self.labelled: dict[str, list[Step]] = {}
        self.cited: set[Step] = set()
        self.grounds: set[Step] = set()
        self.absurd = False

    def take(self, passage: Passage) -> None:
        if isinstance(passage, Gap):
            (_, file, line), reason = passage
            self.steps.append(Step(file, line, "", self.scopes.context, "unread", reason))
        elif isinstance(passage, Border):
            self.scopes.cross(passage)
            if passage.kind not in ("label", "item"):
                self.recent, self.previous, self.cited, self.absurd = [], [], set(), False
        else:
            if _OTHERWISE.match(passage.words[0]):
                self.scopes.end_case()
            if _CASE.match(passage.words[0]):
                self.scopes.next_case()
            if passage.mentions:
                self._read(passage)
            # In a proof by contradiction, a false comparison of numbers may be the very point.
            words = " ".join(passage.words)
            if hedges.ABSURD.search(words):
                self.absurd = True
                if not re.search("(?i)suppos|assume", words):
                    self.scopes.end_case()
            for step in (*self.recent, *self.previous) if self.absurd else ():
                step.hedged |= step.is_closed and step not in self.grounds

    def _read(self, sentence: Sentence) -> None:
        orders = {word for comment in sentence.comments for word in obey(comment, self.scopes)}
        found = clauses(sentence, assuming=self.scopes.kind == "assumption")
        steps: list[list[Step]] = [[] for _ in found]
        entries = [self._assume(clause, made) for clause, made in zip(found, steps, strict=True)]
        entries = qualified(sentence, found, entries, self.scopes.context)
        claims = [k for k, clause in enumerate(found) if _claimed(clause)]
        backward = self.previous if refers_back(sentence) else []
        self.recent = [step for step in self.recent[-_RECENT:] if step not in backward]
        quoted = [step for label in cited(sentence) for step in self.labelled.get(label, [])[-3:]]
        self.cited.update(quoted)
        self.recent = list(dict.fromkeys([*self.recent, *(s for s in quoted if s not in backward)]))
        for k in sorted(claims, key=lambda k: found[k].role != "reason"):
            own = conditions_of(k, claims, sentence, entries)
            context = self.scopes.context.adding(own)
            context = replace(context, confirmed="confirm" in orders)
            for link in _claimed(found[k]):
                step = Step(link.sign.file, link.sign.line, link.latex, context)
                step.hedged = hedges.is_hedged(sentence)
                step.alone = self.scopes.kind == "statement"
                step.own = frozenset(entry.subject for entry in own if not entry.soft)
                steps[k].append(step)
                try:
                    if "skip" in orders:
                        raise UnreadableError("a comment says to skip it")
                    self._claim(step, link, found[k])
                except UnreadableError as error:
                    step.verdict, step.reason = "unread", str(error)
                if step.is_closed:
                    step.hedged = hedges.is_doubted(sentence, k)
                    step.doubts += ("the next word is no unit",) * hedges.may_have_unit(sentence, k)
                    self.grounds.update([step] * hedges.is_ground(sentence, k))
        made = [step for group in steps for step in group]
        if hedges.is_aim(sentence):
            self.recent = [step for step in self.recent if step not in made]
        for step in backward:
            step.earlier += (reason for reason in made if reason.is_asserted)
        self.recent += backward
        self.labelled |= dict.fromkeys(sentence.labels, made)
        self.previous = [step for step in made if step.goal] or self.previous
        self.scopes.remember(entries, claims[0] if claims else None, is_aside(sentence))
        self.steps += made

    def _assume(self, clause: Clause, steps: list[Step]) -> list[Entry]:
        """What a formula adds to the context. Its definitions and assumptions go to `steps`."""
        chain, context = clause.mention.chain, self.scopes.context
        reader = _reader(context, clause)
        middle = chain.sides[1] if len(chain.sides) == 3 else ()
        entries: list[Entry] = []
        # "Let F be ..." and "fix x" end what was said of the symbol before.
        symbol = spell(chain.sides[0]) if clause.role == "let" and not chain.signs else ""
        if afresh := bool(symbol and (clause.renames or GENERIC.fullmatch(symbol))):
            entries.append(Entry(symbol, "let"))
        elif symbol:
            entries.append(Entry(symbol, "given"))
        if afresh or (clause.description and all(sign.text != "=" for sign in chain.signs)):
            entries += described(middle or chain.sides[0], clause.description, clause.role, reader)
        if clause.universal and (name := name_of(chain.sides[0], reader)) in context.values:
            entries.append(Entry(name, "for"))
        claimed = _claimed(clause)
        for link in chain.links:
            role = "let" if link.sign.text in commands.DEFINING else clause.role
            if link.sign.text in (r"\gets", r"\leftarrow"):
                entries += described(link.left, "", "let", reader)
            if link in claimed or role not in ASSUMING:
                entries += hinted(link, reader)
                continue
            step = Step(link.sign.file, link.sign.line, link.latex, context, "definition")
            try:
                entries += assumed(link, middle, role, reader)
                step.text = all_of(comparisons(link, reader)[0])
            except UnreadableError:
                entries += described(link.left, "", role, reader) if role in ("let", "for") else []
            if step.text or link.sign.text not in commands.SET_SIGNS:
                steps.append(step)
        return entries

    def _claim(self, step: Step, link: Link, clause: Clause) -> None:
        """Give the step its goal. Raises UnreadableError if it is not about numbers."""
        context = step.context
        reader = _reader(context, clause)
        if clause.denied:
            raise UnreadableError("the text denies it")
        if link.sign.text in commands.SET_SIGNS:
            raise UnreadableError("it is about sets")
        (typed,), _ = comparisons(link, reader)
        goal = context.written_out(typed)
        values = (context.values[name] for name in typed.variables & context.values.keys())
        hidden = (goal.variables - typed.variables).union(*(value.variables for value in values))
        if varying := hidden & reader.bound:
            raise UnreadableError(f"a symbol in it may change with the index {min(varying)}")
        if objects := goal.variables & context.of_sort("object"):
            raise UnreadableError(f"{self.notation.latex(min(objects))} is not a real number")
        for name, doubt in CONSTANTS.items():
            if doubt in reader.doubts and any(e.subject == f"{name}_" for e in context.firm):
                raise UnreadableError(
                    f"the text has its own {name}, so it is unclear whether {doubt}"
                )
        bounded = {entry.subject for entry in context.firm if entry.holds}
        if reals := counters(goal) & context.of_sort("real") & bounded:
            raise UnreadableError(f"a sum ends at {min(reals)}, which need not be an integer")
        letters = (name for name in goal.variables if not self.notation.is_unread(name))
        capitals = {name for name in letters if re.fullmatch("[A-Z](_.*)?", name)} - context.stated
        if self.notation.has_matrices and goal.relation == "==" and len(capitals) > 1:
            raise UnreadableError("its capital letters may be matrices")
        # A step that only says again what is assumed would be proved, and nothing would be checked.
        is_named = is_head(link.left) or is_head(link.right)
        restates = is_named and goal.left is goal.right
        stated = {(item.gap, item.sign) for item in context.conditions(goal.variables)}
        recalls = is_named and clause.role == "reason"
        if restates or ((goal.gap, goal.sign) in stated and not recalls):
            step.text, step.reason = str(typed), "it repeats an assumption, and may mean to show it"
            if restates and goal.relation == "==":
                step.verdict, step.reason = "definition", ""
            return
        if re.search(r"\d!$", link.latex):
            reader.doubts.append("the last ! is a factorial")
        step.typed, step.goal, step.doubts = typed, goal, tuple(dict.fromkeys(reader.doubts))
        step.earlier = [other for other in self.recent[-_RECENT:] if other.is_asserted]
        step.cited = frozenset(self.cited)
        step.needs = context.bearing_on(typed.variables | goal.variables)
        self.recent.append(step)


def _reader(context: Context, clause: Clause) -> Reader:
    """A reader that writes a function out only where its arguments seem to be in its domain."""
    formula = clause.mention.formula
    # The context says nothing of a letter that an operator binds.
    binds = any(item.text in commands.SUMS | commands.EXTREMES for item in walk(formula))

    def admits(condition: Comparison) -> bool:
        return not (binds and condition.variables) and context.suggests(condition)

    return Reader(context.notation, context.functions, formula, admits)


def _claimed(clause: Clause) -> list[Link]:
    """The relations that a formula asserts. Those that go on from a definition are among them."""
    links = clause.mention.chain.links
    if clause.role in ASSUMING:
        # "Let c = 2^10 = 1024" asserts its second relation, and "let a = b = 1" does not.
        goes_on = clause.role == "let" and defines(links) and not is_head(links[0].right)
        links = links[1:] if goes_on and len(clause.mention.chain.signs) > 1 else []
    return [k for k in links if _compares(k) and (clause.mention.displayed or (k.left and k.right))]


def _compares(link: Link) -> bool:
    """Whether it bounds a number, as a place in an interval does too."""
    return link.is_interval or link.sign.text in (*commands.RELATIONS, *commands.VAGUE)
