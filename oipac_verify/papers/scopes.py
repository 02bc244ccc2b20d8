"""How long what a paper says stays in force: for a sentence, a lemma and its proof, or beyond."""

import re
from dataclasses import dataclass, field, replace

from oipac_verify.papers.context import Context, Entry
from oipac_verify.papers.passages import UNNAMED, Border
from oipac_verify.prover.latex.notation import Notation

__all__ = ["GENERIC", "Scopes"]

GENERIC = re.compile(r"[abcfghpqrstuvwxyz]'*|e_|pi_")
"""Letters that papers use again and again for different things."""


@dataclass
class _Part:
    """An open lemma or proof, the context to return to after it, and its sentences that assert."""

    kind: str
    outer: Context
    labels: list[str] = field(default_factory=list)
    assertions: int = 0


class Scopes:
    """The `context` at the place that a walk through the paper has reached."""

    def __init__(self, notation: Notation) -> None:
        self.context = Context(notation)
        self._parts: list[_Part] = []
        # The hypotheses of each statement by its labels, and of the latest under "".
        self._hypotheses: dict[str, list[Entry]] = {}
        self._proving = ""
        # What was in force when this item of a list or this case began, and whether it has a claim.
        self._before_case: tuple[Entry, ...] | None = None
        self._has_claim = False

    @property
    def kind(self) -> str:
        """The kind of the innermost open part, or nothing."""
        return self._parts[-1].kind if self._parts else ""

    def cross(self, border: Border) -> None:
        """Open or close a part."""
        if border.kind not in ("label", "item"):
            self._before_case = None
        if border.kind == "item":
            self.next_case()
        elif border.kind == "label":
            for part in self._parts[-1:]:
                part.labels.append(border.label)
        elif border.kind == "end":
            self._close()
        elif border.kind == "section":
            while self._parts:
                self._close()
            self._proving, self._hypotheses[""] = border.label, []
            left = (new for entry in self.context.entries for new in _after_section(entry))
            self.context = replace(self.context, entries=tuple(left))
        else:
            # Markdown marks no end of a statement, and often none of a proof.
            while self._parts and (border.open_ended or self.kind != "proof"):
                self._close()
            self._parts.append(_Part(border.kind, self.context))
            if border.kind == "proof":
                given = self._hypotheses.get(border.label or self._proving, [])
                if border.label == UNNAMED:
                    given = [replace(e, soft=True) for e in self._hypotheses.get("", [])]
                self.context = self.context.adding(given)

    def _close(self) -> None:
        if not self._parts:
            return
        part = self._parts.pop()
        own = [entry for entry in self.context.entries if entry not in part.outer.entries]
        self.context = part.outer.adding(
            [e for e in own if part.kind == "assumption" and not e.soft]
        )
        if part.kind == "statement":
            # If it has one assertion, all its conditions are hypotheses, which no case replaces.
            for k, entry in enumerate(own):
                if entry.role not in ("hint", "maybe"):
                    role = "given" if entry.role in ("if", "suppose") else entry.role
                    own[k] = replace(entry, role=role, soft=entry.soft and part.assertions > 1)
            self._hypotheses |= dict.fromkeys(("", *part.labels), own)
            self._proving = ""

    def next_case(self) -> None:
        """Begin an item or a case. What the last one supposed for a claim of its own is dropped."""
        if (before := self._before_case) is not None and self._has_claim:
            self.context = self.context.keeping(lambda e: e.role != "suppose" or e in before)
        self._before_case, self._has_claim = self.context.entries, False

    def end_case(self) -> None:
        """Forget what was supposed, and any number given to a counter, as after "Otherwise"."""

        def is_case(entry: Entry) -> bool:
            is_start = (
                entry.value and not entry.value.variables and entry.subject in tuple("ijkmnt")
            )
            return bool(is_start) or entry.role in ("if", "suppose")

        self.context = self.context.keeping(lambda entry: not is_case(entry))

    def remember(self, entries: list[list[Entry]], first_claim: int | None, aside: bool) -> None:
        """Keep what outlasts a sentence. A condition on one claim stays only as a soft entry.

        So does all that is said in an `aside`, such as an example.
        """
        self._has_claim |= first_claim is not None
        for part in self._parts[-1:]:
            part.assertions += first_claim is not None
        sets_up = self.kind in ("statement", "assumption") or any(
            entry.role in ("let", "suppose") for group in entries for entry in group
        )
        firm, soft = list[Entry](), list[Entry]()
        for position, group in enumerate(entries):
            leading = sets_up and (first_claim is None or position < first_claim)
            for entry in group:
                ranges = entry.role == "for" and leading and entry.value is None
                lasts = ranges or entry.role in ("let", "suppose", "hint") or entry.sort == "object"
                (firm if lasts and not (entry.soft or aside) else soft).append(entry)
        subjects = {entry.subject for entry in soft if entry.holds}
        context = self.context.adding(firm).keeping(
            lambda e: not (e.subject in subjects and (e.soft or e.sort == "object"))
        )
        softened = (replace(entry, soft=True) for entry in soft)
        self.context = replace(context, entries=(*context.entries, *softened))


def _after_section(entry: Entry) -> list[Entry]:
    """What is left of an entry in the next section, where a small letter may be used afresh.

    A number given to a symbol is most often an example's, unless the symbol is a constant.
    """
    about = {entry.subject} if entry.subject or not entry.holds else entry.holds.variables
    if entry.value is not None and not entry.value.variables:
        return [entry] if entry.subject[0] in "cC" else []
    if entry.role != "user" and (entry.soft or any(map(GENERIC.fullmatch, about))):
        return []
    return entry.doubted()[-1:] if entry.value and re.fullmatch("[a-z]", entry.subject) else [entry]
