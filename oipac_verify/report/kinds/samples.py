"""The page of a question about sample sizes."""

from fractions import Fraction

from oipac_verify.bounds.decimals import shown_above
from oipac_verify.formats.container import Document
from oipac_verify.formats.samples import SamplesCertificate
from oipac_verify.report.blocks import Block, Cell, Checklist, Section, Table
from oipac_verify.report.findings import failure_sections, mark_of
from oipac_verify.verifier.outcome import Report
from oipac_verify.verifier.samples import laws

__all__ = ["answer", "sections"]

_QUESTIONS = {
    "samples": "How many samples are enough? Each answer is put back into its law, and so is the"
    " number before it, which must fail.",
    "epsilon": "What accuracy ε do these samples buy? Each answer is put back into its law.",
    "delta": "What chance δ of failure remains? Each answer is put back into its law.",
}
_MEANING = (
    "ε is about new points: how much more often the learned classifier may err than the best one."
    " δ is about training: the chance of a sample so unlucky that even this promise is broken."
)


def answer(report: Report) -> list[Block]:
    """What the terminal says of a verified certificate, between its failures and assumptions."""
    holding = (check for check in report.checks if check.status in ("holds", "note"))
    return [Checklist([(mark_of(report, c.name), f"{c.name}: {c.detail}") for c in holding])]


def sections(document: Document, report: Report) -> list[Section]:
    question = SamplesCertificate.from_document(document)
    rows = [
        (name, law.formula, _answer(question, name), mark_of(report, name))
        for name, law in laws(question).items()
        if name in question.answers
    ]
    table = Table(("Law", "It says", f"Stated {question.unknown}", "Outcome"), rows)
    blocks = (_QUESTIONS[question.unknown], table, _MEANING)
    return [*failure_sections(report), Section("The answers", blocks)]


def _answer(question: SamplesCertificate, name: str) -> Cell:
    value = Fraction(question.answers[name])
    return int(value) if question.unknown == "samples" else shown_above(value)
