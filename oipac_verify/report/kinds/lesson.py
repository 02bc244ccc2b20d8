"""The page of a lesson certificate."""

from collections.abc import Iterator
from fractions import Fraction

from oipac_verify.formats.container import Document
from oipac_verify.formats.lesson import Example, LessonCertificate, Setting
from oipac_verify.report.blocks import Block, Box, Checklist, Section, Table
from oipac_verify.report.figures.formulas import typeset
from oipac_verify.report.findings import failure_sections, mark_of
from oipac_verify.report.wording import about, counted
from oipac_verify.specification.enumeration import QUANTITIES, risks
from oipac_verify.verifier.lesson import comparisons
from oipac_verify.verifier.outcome import Report

__all__ = ["answer", "sections"]

_LISTED_HYPOTHESES = 16


def answer(report: Report) -> list[Block]:
    """What the terminal says of a verified certificate, between its failures and assumptions."""
    holding = (check for check in report.checks if check.status in ("holds", "note"))
    return [Checklist([(mark_of(report, c.name), f"{c.name}: {c.detail}") for c in holding])]


def sections(document: Document, report: Report) -> list[Section]:
    examples = LessonCertificate.from_document(document).examples
    boxes = [
        Box(f"Example {index}", list(_example(example, f"example[{index}]", report)))
        for index, example in enumerate(examples)
    ]
    return [*failure_sections(report), Section("The examples", boxes)]


def _example(example: Example, name: str, report: Report) -> Iterator[Block]:
    if example.setting:
        yield from _setting(example.setting)
    if example.values:
        rows = [
            (key, QUANTITIES[key], about(Fraction(value)), mark_of(report, f"{name}.{key}"))
            for key, value in example.values.items()
        ]
        yield Table(("Name", "Meaning", "Stated, rounded", "Outcome"), rows)
    if example.claims:
        claims = [
            (typeset(comparisons(example, claim)), mark_of(report, f"{name}.claim[{index}]"))
            for index, claim in enumerate(example.claims)
        ]
        yield Table(("Claim", "Outcome"), claims)


def _setting(setting: Setting) -> Iterator[Block]:
    size = counted(len(setting.hypotheses), "hypothesis", "hypotheses")
    yield (
        f"The class has H = {size}, the sample has m = {setting.samples} independent draws, and"
        f" ε = {setting.epsilon}."
    )
    chances = [
        (f"Chance with the label {label}", *(str(Fraction(w, setting.total)) for w in weights))
        for label, weights in (("+1", setting.plus), ("−1", setting.minus))
    ]
    yield Table(("Point", *map(str, range(len(setting.plus)))), chances)
    rows = list(zip(setting.hypotheses, map(str, risks(setting)), strict=True))
    table = Table(("Labels", "True risk"), rows[:_LISTED_HYPOTHESES])
    yield Box(
        "The class" if len(rows) <= _LISTED_HYPOTHESES else "Its first members",
        [table],
        folded=True,
    )
