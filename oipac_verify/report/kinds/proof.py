"""The page of a proof certificate, be it one inequality or a whole ledger."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from oipac_verify.formats.claims import Claim, ClaimFile, lines
from oipac_verify.formats.container import Document
from oipac_verify.formats.proof import ProofCertificate
from oipac_verify.report.blocks import (
    Block,
    Box,
    Checklist,
    Explorer,
    Formula,
    Jumps,
    Mark,
    Section,
    Table,
)
from oipac_verify.report.findings import failure_sections
from oipac_verify.report.kinds.claims import resting_on, statement_rows, word_for
from oipac_verify.report.render.terminal import value_text
from oipac_verify.report.wording import counted
from oipac_verify.specification.claims.links import Theory
from oipac_verify.verifier.outcome import Check, Report

__all__ = ["answer", "sections"]

MAX_DRAWN_CLAIMS = 400
"""A longer file gets no graph, and its statements are shown as plain text."""

_MOST_CLAIMS = 5
_SLACK = (
    "Slack is shown only where it is proved: the gap of an inequality between two numbers, or the"
    " best value of a constant in one of the ledgers that come with this program."
)
_CONDITIONAL = (
    "A step that is marked “follows” is proved from claims of which some are only assumed, so it is"
    " as true as they are. The certificate passes only if you accept them: --allow-assumed."
)
_FAULTS = ("refuted", "ill-posed", "unknown", "malformed")


@dataclass(frozen=True)
class _Step:
    """One claim with the verifier's word on it. `statement` is its conditions, then its goal."""

    claim: Claim
    verdict: str
    rests_on: list[str]
    notes: list[str]
    statement: tuple[Formula | str, ...]
    slack: str

    @property
    def mark(self) -> Mark:
        return Mark(word_for(self.verdict, self.rests_on))


def answer(report: Report) -> list[Block]:
    """What was proved, which for a ledger is its last step, and the tally."""
    checks = [check for check in report.checks if "verdict" in check.values]
    words = Counter(word_for(_verdict(check), check.values["rests_on"]) for check in checks)
    tally = ", ".join(f"{count} {word}" for word, count in words.most_common())
    tally = tally.replace("follows", "proved from assumptions")
    rows: list[tuple[Mark, str]] = []
    holding = [check for check in checks if _verdict(check) == "proved"]
    if len(holding) > _MOST_CLAIMS:
        holding = [max(reversed(holding), key=lambda check: len(check.values["rests_on"]))]
        tally += "; --verbose lists every statement"
    for check in holding:
        rests_on = check.values["rests_on"]
        word = "undecided" if check.status == "undecided" else word_for("proved", rests_on)
        rows += statement_rows(word, check.name.partition("claim.")[2], check.detail)
        if rests_on:
            rows.append((Mark(""), resting_on(rests_on)))
    waiting = any(c.status == "undecided" and _verdict(c) == "assumed" for c in checks)
    advice = ["Assumed claims are not checked; accept them with --allow-assumed."] * waiting
    return [Checklist(rows), *filter(None, [tally]), *advice]


def sections(document: Document, report: Report) -> list[Section]:
    """For each file: the graph of its claims, what it assumes, and a table of every step."""
    from oipac_verify.report.figures.proof_slack import slacks

    files = [file.content for file in ProofCertificate.from_document(document).files]
    checks = {check.name: check for check in report.checks}
    found, sound = [], set()
    notes: dict[str, tuple[Block, ...]] = {}
    for position, file in enumerate(files, 1):
        prefix, suffix = (f"file{position}.", f": {file.name}") if len(files) > 1 else ("", "")
        theory = Theory(file)
        own = {claim.id: checks[f"{prefix}claim.{claim.id}"] for claim in file.claims}
        room = slacks(theory, [name for name, check in own.items() if _verdict(check) == "proved"])
        steps = [_step(theory, c, own[c.id], room.get(c.id, "")) for c in file.claims]
        sound |= {own[step.claim.id].name for step in steps if step.verdict not in _FAULTS}
        found += [Section(s.title + suffix, s.blocks) for s in _file_sections(theory, steps)]
        notes |= {own[step.claim.id].name: (*step.statement, *step.notes) for step in steps}
    return failure_sections(report, lambda check: notes.get(check.name, ()), unless=sound) + found


def _verdict(check: Check) -> str:
    verdict: str = check.values.get("verdict", "ill-posed")
    return "malformed" if check.status == "malformed" and verdict != "ill-posed" else verdict


def _step(theory: Theory, claim: Claim, check: Check, slack: str) -> _Step:
    from oipac_verify.report.figures.formulas import in_words, scope_sentence, typeset
    from oipac_verify.report.figures.proof_sides import sides_at

    notes = [*check.values.get("lines", [check.detail])]
    shown: tuple[Formula | str, ...] = (check.detail if "verdict" in check.values else claim.show,)
    if "verdict" in check.values:
        statement = theory.statement(claim.id)
        if len(theory.claims) <= MAX_DRAWN_CLAIMS:
            scope = scope_sentence(statement, claim.vars)
            shown = (*[in_words(scope)] * bool(scope), typeset(statement.goals))
        if _verdict(check) == "refuted":
            notes += sides_at(statement, check.witness or {})
    if check.witness:
        notes.append(f"the witness: {value_text(check.witness)}")
    return _Step(claim, _verdict(check), check.values.get("rests_on", []), notes, shown, slack)


def _file_sections(theory: Theory, steps: list[_Step]) -> Iterator[Section]:
    file = theory.file
    opening: list[Block] = [f"Its author calls this file “{file.title}”."] if file.title else []
    opening += [_CONDITIONAL] * any(step.rests_on for step in steps)
    if any(claim.uses for claim in file.claims) and len(steps) <= MAX_DRAWN_CLAIMS:
        yield Section("What rests on what", [*opening, *_graph(theory, steps)])
        opening = []
    if assumed := [step for step in steps if step.claim.assumed]:
        rows = [((s.claim.id, s.claim.source), (*s.statement, s.claim.note)) for s in assumed]
        warning = f"This check takes {counted(len(assumed), 'claim')} on trust."
        yield Section("What is assumed", [warning, Table(("Claim", "States"), rows)])
    table = [((s.claim.id, s.claim.source, s.mark), (*s.statement, *_remarks(s))) for s in steps]
    blocks = [*opening, Table(("Claim", "States"), table), _SLACK, *_vocabulary(file)]
    yield Section("Every step", blocks)


def _remarks(step: _Step) -> list[str]:
    notes = [x for x in step.notes if step.verdict in _FAULTS or x.startswith("it cites")]
    return [f"Slack: {step.slack}"] * bool(step.slack) + notes


def _graph(theory: Theory, steps: list[_Step]) -> Iterator[Block]:
    """An index of the steps by their place in the source, and the graph with a panel for each."""
    from oipac_verify.report.figures.proof_graph import dependency_graph

    keys = {step.claim.id: str(position) for position, step in enumerate(steps)}
    uses = {name: theory.lemmas(name) for name in keys}

    def links(lead: str, names: Iterable[str]) -> Jumps:
        return Jumps(lead, {keys[name]: name for name in names})

    places: dict[str, list[str]] = {}
    for step in steps:
        places.setdefault(step.claim.source or "(no source)", []).append(step.claim.id)
    if any(step.claim.source for step in steps):
        index = Table(
            ("Place", "Steps"), [(place, links("", ids)) for place, ids in places.items()]
        )
        yield Box("Find a step by its place in the source", [index], folded=True)
    panels = {}
    for step in steps:
        name, claim = step.claim.id, step.claim
        labelled = {"Source": claim.source, "Note": claim.note, "Slack": step.slack}
        users = [other for other in keys if name in uses[other]]
        near = (links("Uses: ", uses[name]), links("Used by: ", users))
        blocks: list[Block] = [*step.statement, *(jumps for jumps in near if jumps.targets)]
        blocks += [f"{label}: {text}" for label, text in labelled.items() if text]
        blocks += [f"The verifier: {note}" for note in step.notes]
        panels[keys[name]] = Box(name, blocks, step.mark)
    faulty = (step for step in steps if step.verdict in _FAULTS)
    first = next(faulty, max(reversed(steps), key=lambda step: len(step.rests_on)))
    graph = dependency_graph(uses, {step.claim.id: step.mark.word for step in steps})
    yield Explorer([graph], panels, keys[first.claim.id])


def _vocabulary(file: ClaimFile) -> Iterator[Block]:
    if file.quantities:
        rows = [(name, ", ".join(lines(q.range)), q.note) for name, q in file.quantities.items()]
        table = Table(("Name", "Range", "Meaning"), rows)
        yield Box("The quantities", [table], folded=True)
    if names := {**file.constants, **file.definitions}:
        table = Table(("Name", "Stands for"), [(name, str(text)) for name, text in names.items()])
        yield Box("The constants and definitions", [table], folded=True)
