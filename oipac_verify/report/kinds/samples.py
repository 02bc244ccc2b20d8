"""Sample sizes on one screen, and their page."""

from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING

from oipac_verify.bounds.decimals import shown_above
from oipac_verify.formats.container import Document
from oipac_verify.formats.samples import SamplesCertificate
from oipac_verify.report.blocks import Block, Checklist, Section, Table
from oipac_verify.report.findings import assumed, failure_sections, mark_of
from oipac_verify.report.wording import whole
from oipac_verify.specification.audit.metrics import ROWS
from oipac_verify.specification.laws import assumptions, facts, laws
from oipac_verify.verifier.outcome import Report

if TYPE_CHECKING:
    from oipac_verify.auditing.planning import SamplesResult

__all__ = ["answer", "sections", "summary"]

_QUESTIONS = {
    "samples": "How many samples are enough? Each answer is put back into its law, and so is the"
    " number before it, which must fail.",
    "epsilon": "What accuracy ε do these samples buy? Each answer is put back into its law.",
    "delta": "What chance δ of failure remains? Each answer is put back into its law.",
}
_PLAN = (
    "How many test rows does an audit need? The answer is put into the exact binomial tail, once"
    " for the misses that the audit allows, and once for the chance of making no more."
)
_MEANING = (
    "ε is about new points: how much more often the learned classifier may err than the best one."
    " δ is about training: the chance of a sample so unlucky that even this promise is broken."
)


def summary(result: "SamplesResult") -> list[Block]:
    """The question, a row for each law, and the assumptions."""
    question = result.certificate
    blocks = [_given(facts(question))]
    if question.plan:
        formula = laws(question)["audit"].formula
        blocks.append(f"needed: {result['audit']:,} {ROWS[question.plan.metric]}")
        blocks.append(f"that is the least number with {formula}")
    else:
        rows = [
            (name, _answer(question, name) + " VACUOUS" * (name in result.vacuous), law.formula)
            for name, law in laws(question).items()
        ]
        blocks.append(Table(("law", question.unknown, "from"), rows))
    if result.best not in (None, *result.vacuous):
        blocks.append(f"the best bound is {result.best}")
    return [*blocks, assumed(assumptions(question))]


def answer(report: Report) -> list[Block]:
    """What the terminal says of a verified certificate, between its failures and assumptions."""
    holding = (check for check in report.checks if check.status == "holds")
    return [
        _given(report.facts),
        Checklist([(mark_of(report, c.name), f"{c.name}: {c.detail}") for c in holding]),
    ]


def sections(document: Document, report: Report) -> list[Section]:
    question = SamplesCertificate.from_document(document)
    rows = [
        (name, law.formula, _answer(question, name), mark_of(report, name))
        for name, law in laws(question).items()
        if name in question.answers
    ]
    table = Table(("Law", "It says", f"Stated {question.unknown}", "Outcome"), rows)
    blocks = (_PLAN, table) if question.plan else (_QUESTIONS[question.unknown], table, _MEANING)
    return [*failure_sections(report), Section("The answers", blocks)]


def _given(quantities: Mapping[str, str]) -> Block:
    return ", ".join(f"{name.replace('_', ' ')} = {value}" for name, value in quantities.items())


def _answer(question: SamplesCertificate, name: str) -> str:
    value = Fraction(question.answers[name])
    return whole(int(value)) if question.unknown == "samples" else shown_above(value)
