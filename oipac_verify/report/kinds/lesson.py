"""The page of a lesson certificate."""

from collections.abc import Iterator
from fractions import Fraction

from oipac_verify.formats.container import Document
from oipac_verify.formats.lesson import Example, LessonCertificate, Setting
from oipac_verify.kernel.syntax import parse_statement
from oipac_verify.report.blocks import Block, Box, Checklist, Mark, Section, Table
from oipac_verify.report.figures.formulas import typeset
from oipac_verify.report.figures.proof_sides import sides_at
from oipac_verify.report.findings import failure_sections, mark_of
from oipac_verify.report.wording import about, both, counted
from oipac_verify.specification.enumeration import QUANTITIES, risks
from oipac_verify.verifier.lesson import comparisons
from oipac_verify.verifier.outcome import Check, Report, Status

__all__ = ["answer", "sections"]

_LISTED_HYPOTHESES = 16
_LISTED_CHECKS = 6


def answer(report: Report) -> list[Block]:
    """The first few values and claims that hold, and a count of all of them."""
    holding = [check for check in report.checks if check.status is Status.HOLDS]
    rows = [(Mark(c.status), f"{c.name}: {c.detail}") for c in holding[:_LISTED_CHECKS]]
    tally = f"{len(holding):,} of {counted(len(report.checks), 'statement')} hold"
    more = "; --verbose lists them" * (len(holding) > _LISTED_CHECKS)
    return [Checklist(rows), tally + more]


def sections(document: Document, report: Report) -> list[Section]:
    examples = LessonCertificate.from_document(document).examples
    boxes = [
        Box(f"Example {index}", list(_example(example, f"example[{index}]", report)))
        for index, example in enumerate(examples)
    ]
    return [*failure_sections(report, _both_sides), Section("The examples", boxes)]


def _both_sides(check: Check) -> list[Block]:
    """A false comparison with its two sides as numbers, from the exact values in its witness."""
    values = dict(check.witness or {})
    if check.status is not Status.REFUTED or "link" not in values:
        return []
    link = values.pop("link")
    claim = parse_statement(dict.fromkeys(values, "real"), [], link)
    given = "".join(f", with {name} = {both(Fraction(value))}" for name, value in values.items())
    return [f"{link} is false{given}:", *(f"{sides}." for sides in sides_at(claim, values))]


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
