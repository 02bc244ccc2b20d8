"""How far the conditions of one sentence go: which hold, for which indices, and for which claim."""

import re
from dataclasses import replace
from typing import TypeAlias

from oipac_verify.kernel.sequent import wholeness
from oipac_verify.kernel.terms import Term, variable
from oipac_verify.papers.context import Context, Entry
from oipac_verify.papers.passages import Sentence
from oipac_verify.papers.roles import ASSUMING, Clause
from oipac_verify.prover.latex.commands import REMARK
from oipac_verify.prover.latex.items import spell, split_at
from oipac_verify.prover.latex.relations import one_of

__all__ = ["conditions_of", "qualified"]

_Groups: TypeAlias = list[list[Entry]]
"""The entries of each clause of a sentence."""

_LAST = ("m", "n", "N", "T")
_CASE = re.compile(r"(?i)^\W*(for|if|when(ever)?)\b")
_ELSE = re.compile(r"(?i)\b(otherwise|if not|else|in general|remaining|(?<!we )always)\b")
_INSTEAD = re.compile(r"(?i)\W*(if(?! (we|one|now)\b)|when|otherwise|else)\b")
_JOIN = re.compile(r"(?i)\s*;|[\s,]*(and|but|while|whereas|so|hence|thus|therefore)\b")
_TURN = re.compile(r"(?i)(;|\b(and|but|while|whereas|so|then|hence|thus|therefore)\b)\W*\w")
_WHERE = re.compile(r"(?i)\b(where|with)\b")
_AFTERTHOUGHT = re.compile(
    r"(?i)\b(which(?! holds| is (valid|true))|clear|easy|obvious|for (example|instance)"
    r"|e\.g|in particular|especially|notably)\b"
)


def qualified(
    sentence: Sentence, found: list[Clause], entries: _Groups, context: Context
) -> _Groups:
    """Each clause's entries, less what need not hold, and with the ranges of their indices."""
    entries = _without_denied(found, entries)
    for k, (clause, group) in enumerate(zip(found, entries, strict=True)):
        # After "let p = q", the words "if it fails, set p = 1" give only a second case.
        is_case = _INSTEAD.match(sentence.words[0]) and clause.role == "let"
        if clause.doubtful or (is_case and any(e.subject in context.values for e in group)):
            entries[k] = [new for entry in group for new in entry.doubted()]
    assuming = [k for k, clause in enumerate(found) if clause.role in ASSUMING]
    ranged = []
    for position, group in enumerate(entries):
        others = [(found[k], entries[k]) for k in assuming if k != position]
        # In "let y > 1 for x > 0", y changes with x, though it does not show it.
        cases = (k for k in assuming if k > position and _CASE.search(sentence.words[k]))
        hidden = {entry.subject for k in cases for entry in entries[k]} - {""}
        ranged.append([_ranged(entry, hidden, others, context) for entry in group])
    return ranged


def _without_denied(found: list[Clause], entries: _Groups) -> _Groups:
    """Each clause's entries, less the denied. A symbol set by cases has one of their values."""
    values: dict[str, list[Term]] = {}
    # A formula with no sign may be one more value, and then the cases are not all known.
    if all(clause.mention.chain.signs for clause in found):
        for entry in (entry for group in entries for entry in group):
            values.setdefault(entry.subject, []).extend(filter(None, [entry.value]))

    def weakened(entry: Entry) -> list[Entry]:
        cases = values.get(entry.subject, [])
        known = one_of(variable(entry.subject), cases) if len(cases) > 1 else [None]
        return [Entry(entry.subject, entry.role, item, entry.sort) for item in known]

    return [
        [new for entry in group for new in weakened(entry)] if clause.denied else group
        for clause, group in zip(found, entries, strict=True)
    ]


def _ranged(
    entry: Entry, hidden: set[str], others: list[tuple[Clause, list[Entry]]], context: Context
) -> Entry:
    """The entry, with what the other clauses of its sentence say of its indices or parameters."""
    names = entry.holds.variables if entry.holds else {entry.subject} if entry.value else set()
    letters = {letter for name in names for letter in context.notation.arguments(name)}
    if names and entry.role in ("let", "suppose"):
        letters |= hidden - {entry.subject}
    within: list[Entry] = []
    for letter in sorted(entry.function.parameters if entry.function else letters):
        said = [e for clause, group in others for e in _limits(letter, clause, group)]
        # The index may have one value: it was brought in earlier, or is a usual last one.
        is_fixed = letter in _LAST or any(e.subject == letter for e in context.entries)
        is_formula = entry.function or (entry.value and letter in entry.value.variables)
        if is_fixed and not (said or is_formula):
            said = [Entry(letter, "")]
        within += (e for e in said if e.holds or e.sort != "real")
    if not entry.function:
        return replace(entry, within=tuple(within))
    if not all(e.holds or e.sort == "integer" for e in within):
        return Entry(entry.subject, entry.role)
    domain = [*entry.function.domain, *(e.holds for e in within if e.holds)]
    domain += (wholeness(variable(e.subject)) for e in within if e.sort == "integer")
    return replace(entry, function=entry.function._replace(domain=tuple(domain)))


def _limits(letter: str, clause: Clause, group: list[Entry]) -> list[Entry]:
    """The range that a clause gives to a letter. An empty entry stands for one that is not read."""
    chain = clause.mention.chain
    said = [e for e in group if letter in (e.holds.variables if e.holds else {e.subject})]
    listed = (spell(part).lstrip("\\") for side in chain.sides for part in split_at(side, ","))
    if said or letter not in listed:
        return [Entry(letter, "", None if e.soft else e.holds, e.sort) for e in said]
    return [Entry(letter, "", sort="real" if clause.universal else "")]


def conditions_of(
    position: int, claims: list[int], sentence: Sentence, entries: _Groups
) -> list[Entry]:
    """The sentence's conditions on one of its claims. Those nearest to it prevail."""
    entries = _short_of_otherwise(position, claims[0], sentence, entries)
    entries = _without_remarks(position, claims[0], sentence, entries)
    owned: dict[int, list[Entry]] = {}
    for k, group in enumerate(entries):
        owner = _owner(k, claims, sentence, entries)
        for entry in (entry for entry in group if entry.role != "hint"):
            holds = _reaches(k, entry, owner, position, sentence)
            # A range after another claim may be meant for this one too, in place of an earlier one.
            rest = entry.doubted() if position < owner < k else entry.doubted()[-1:]
            owned.setdefault(owner, []).extend([entry] if holds else rest)
    taken: list[Entry] = []
    for owner in sorted(owned, key=lambda k: (k > position, abs(k - position))):
        subjects = {entry.subject for entry in taken} - {""}
        taken += [entry for entry in owned[owner] if entry.subject not in subjects]
    return taken


def _owner(k: int, claims: list[int], sentence: Sentence, entries: _Groups) -> int:
    """The claim with which the formula at `k` goes: the one before it, or the one after it."""
    before, after = [c for c in claims if c < k][-1:], [c for c in claims if c >= k][:1]
    if not before or not after or k in claims:
        return (after or before)[0]
    words, mentions = sentence.words, sentence.mentions
    turns = any(map(_TURN.search, words[before[0] + 1 : k + 1]))
    if _JOIN.match(words[after[0]]) and not (turns and any(e.role == "let" for e in entries[k])):
        return before[0]
    if turns:
        return after[0]
    # A display that begins with a claim has its conditions after their claims.
    start = next(j for j, other in enumerate(mentions) if other.formula is mentions[k].formula)
    is_attached = start in claims if mentions[k].displayed else "," not in words[before[0] + 1]
    # If the last claim has its conditions after it, so have the others.
    trail = any(e.role in ("for", "if") for group in entries[claims[-1] + 1 :] for e in group)
    return (before if is_attached or trail else after)[0]


def _reaches(k: int, entry: Entry, owner: int, claim: int, sentence: Sentence) -> bool:
    """Whether what is said at `k`, for its `owner`, surely holds for this claim as well."""
    if claim == owner or (k < claim and entry.role in ("let", "suppose")):
        return True
    if k <= owner:
        return claim > owner and not any(";" in w for w in sentence.words[owner + 1 : claim + 1])
    # One after its claim explains a symbol, or goes with a run of claims that only "and" joins.
    lead = next((w for w in sentence.words[k:owner:-1] if w.strip(" ,") not in ("", "and")), "")
    has_rows = any(item.text == r"\\" for item in sentence.mentions[owner].formula)
    links = ("and",) if has_rows else ("", ",", "and")
    is_run = all(w.strip() in links for w in sentence.words[claim + 1 : owner + 1])
    return bool(_WHERE.search(lead)) or (claim < owner and is_run)


def _without_remarks(claim: int, first: int, sentence: Sentence, entries: _Groups) -> _Groups:
    """The entries, less those that only say where a claim is tight, easy or of use."""
    kept, is_remark = [], False
    for k, (words, group) in enumerate(zip(sentence.words, entries, strict=False)):
        if words.strip(" ,") not in ("", "and"):
            adds = (k > claim or 0 < k < first) and _AFTERTHOUGHT.search(words)
            is_remark = bool(adds or REMARK.search(words))
        kept.append([e for e in group if not (is_remark and e.role in ("if", "for"))])
    return kept


def _short_of_otherwise(claim: int, first: int, sentence: Sentence, entries: _Groups) -> _Groups:
    """The entries, less any case that a word such as "otherwise" ends before this claim.

    A range that stands before the `first` claim is no case, but holds for the whole sentence.
    """
    ends = [k for k in range(claim + 1) if _ELSE.search(sentence.words[k])]
    end = (
        claim
        if claim > first and _ELSE.match(sentence.words[claim + 1].strip())
        else max(ends, default=0)
    )
    return [
        [e for e in group if k >= end or not (e.role == "if" or (e.role == "for" and k > first))]
        for k, group in enumerate(entries)
    ]
