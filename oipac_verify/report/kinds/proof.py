"""The page of a proof certificate, be it one inequality or a whole ledger."""

from collections.abc import Iterator
from dataclasses import dataclass

from oipac_verify.formats.claims import Claim, ClaimFile, lines
from oipac_verify.formats.container import Document
from oipac_verify.formats.proof import ProofCertificate
from oipac_verify.kernel.terms import Comparison
from oipac_verify.report.blocks import (
    Block,
    Box,
    Checklist,
    Explorer,
    Formula,
    Mark,
    Section,
    Table,
)
from oipac_verify.report.figures.formulas import typeset
from oipac_verify.report.figures.proof_graph import dependency_graph
from oipac_verify.report.figures.proof_slack import slack
from oipac_verify.report.findings import failure_sections, mark_of
from oipac_verify.report.render.terminal import value_text
from oipac_verify.report.wording import counted
from oipac_verify.specification.claims.links import Theory
from oipac_verify.verifier.outcome import Check, Report

__all__ = ["answer", "sections"]

MAX_DRAWN_CLAIMS = 400
"""A longer file gets no graph, and its formulas are shown as typed."""

_SLACK = (
    "Slack is the gap between a step's two sides: the least one met at a few trial values, or the"
    " best constant that a shipped ledger records. It is an estimate, and no part of the verdict."
)
_FAULTS = ("refuted", "ill-posed", "unknown", "malformed")


@dataclass(frozen=True)
class _Step:
    """One claim, with the verifier's word on it."""

    claim: Claim
    verdict: str
    rests_on: list[str]
    notes: list[str]
    goal: Formula | str
    given: Formula | str
    slack: str

    @property
    def scope(self) -> str:
        variables = ", ".join(f"{sort} {name}" for name, sort in self.claim.vars.items())
        return variables and f"for all {variables}"

    @property
    def mark(self) -> Mark:
        return Mark("conditional" if self.verdict == "proved" and self.rests_on else self.verdict)


def answer(report: Report) -> list[Block]:
    """What the terminal says of a verified certificate, between its failures and assumptions."""
    holding = (check for check in report.checks if check.status in ("holds", "note"))
    return [Checklist([(mark_of(report, c.name), f"{c.name}: {c.detail}") for c in holding])]


def sections(document: Document, report: Report) -> list[Section]:
    files = [file.content for file in ProofCertificate.from_document(document).files]
    checks = {check.name: check for check in report.checks}
    found, sound = [], set()
    for position, file in enumerate(files, 1):
        prefix, suffix = (f"file{position}.", f": {file.name}") if len(files) > 1 else ("", "")
        theory = Theory(file)
        steps = [_step(theory, c, checks[f"{prefix}claim.{c.id}"]) for c in file.claims]
        sound |= {f"{prefix}claim.{s.claim.id}" for s in steps if s.verdict not in _FAULTS}
        found += [Section(s.title + suffix, s.blocks) for s in _file_sections(theory, steps)]
    return failure_sections(report, unless=sound) + found


def _step(theory: Theory, claim: Claim, check: Check) -> _Step:
    verdict = check.values.get("verdict", "ill-posed")
    if check.status == "malformed" and verdict != "ill-posed":
        verdict = "malformed"
    notes = [*check.values.get("lines", [check.detail])]
    if check.witness:
        notes.append(f"the witness: {value_text(check.witness)}")
    goal: Formula | str = claim.show
    given: Formula | str = " and ".join(f"if {text}" for text in lines(claim.assume))
    room = ""
    if len(theory.claims) <= MAX_DRAWN_CLAIMS and "verdict" in check.values:
        goal = typeset(_written_out(theory, claim, (claim.show,)))
        given = given and typeset(_written_out(theory, claim, lines(claim.assume)), "if")
        room = slack(theory, claim.id) if verdict == "proved" else ""
    return _Step(claim, verdict, check.values.get("rests_on", []), notes, goal, given, room)


def _written_out(theory: Theory, claim: Claim, texts: tuple[str, ...]) -> list[Comparison]:
    """With the constants and definitions written out, as they were judged."""
    return [item for text in texts for item in theory.comparisons(text, claim.vars)]


def _file_sections(theory: Theory, steps: list[_Step]) -> Iterator[Section]:
    file = theory.file
    opening: list[Block] = [f"Its author calls this file “{file.title}”."] if file.title else []
    if any(step.rests_on for step in steps):
        opening.append(
            "A conditional step is proved from claims of which some are only assumed, so it is as"
            " true as they are. The certificate passes only if you accept them: --allow-assumed."
        )
    if any(claim.uses for claim in file.claims) and len(steps) <= MAX_DRAWN_CLAIMS:
        uses = {claim.id: theory.lemmas(claim.id) for claim in file.claims}
        graph = dependency_graph(uses, {step.claim.id: step.mark.word for step in steps})
        panels = {str(position): _panel(step) for position, step in enumerate(steps)}
        faulty = (position for position, step in enumerate(steps) if step.verdict in _FAULTS)
        linked = (position for position, step in enumerate(steps) if step.slack and step.claim.uses)
        explorer = Explorer([graph], panels, str(next(faulty, next(linked, 0))))
        yield Section("What rests on what", [*opening, explorer])
        opening = []
    if assumed := [step for step in steps if step.claim.assumed]:
        rows = [
            ((s.claim.id, s.claim.source), (s.goal, s.given, s.scope, s.claim.note))
            for s in assumed
        ]
        warning = f"No machine has checked {counted(len(assumed), 'claim')} marked as assumed."
        yield Section("What is assumed", [warning, Table(("Claim", "States"), rows)])
    table = [
        ((s.claim.id, s.mark), (s.goal, s.given, s.scope), s.slack or tuple(s.notes)) for s in steps
    ]
    header = ("Claim", "States", "Slack, or why it is not proved")
    yield Section("Every step", [*opening, Table(header, table), _SLACK, *_vocabulary(file)])


def _panel(step: _Step) -> Box:
    claim = step.claim
    uses = ", ".join(dict.fromkeys(use.claim for use in claim.links))
    blocks: list[Block] = [part for part in (step.goal, step.given, step.scope) if part]
    labelled = {"Source": claim.source, "Note": claim.note, "Uses": uses, "Slack": step.slack}
    blocks += [f"{label}: {text}" for label, text in labelled.items() if text]
    blocks += [f"The verifier: {note}" for note in step.notes]
    return Box(claim.id, blocks, step.mark)


def _vocabulary(file: ClaimFile) -> Iterator[Block]:
    if file.quantities:
        rows = [(name, ", ".join(lines(q.range)), q.note) for name, q in file.quantities.items()]
        table = Table(("Name", "Range", "Meaning"), rows)
        yield Box("The quantities, whose ranges every claim assumes", [table], folded=True)
    if names := {**file.constants, **file.definitions}:
        table = Table(("Name", "Stands for"), [(name, str(text)) for name, text in names.items()])
        yield Box("The constants and definitions", [table], folded=True)
