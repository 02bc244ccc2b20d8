"""The verdicts of `check`: the findings on one screen, and the whole paper as a page."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import PurePath
from typing import TYPE_CHECKING

from oipac_verify.report.blocks import (
    Block,
    Box,
    Checklist,
    Code,
    Formula,
    Headline,
    Mark,
    Section,
    Shares,
    Table,
)
from oipac_verify.report.explanation import Explanation
from oipac_verify.report.figures.formulas import in_words, statement_sentence
from oipac_verify.report.figures.proof_sides import sides_at
from oipac_verify.report.wording import counted

if TYPE_CHECKING:
    from oipac_verify.papers.results import CheckResult, StepReport

__all__ = ["page", "summary"]

_IN_FULL = 4
_WIDTH = 160
_BRIEF = 80
_MEANINGS = {
    "refuted": "It is false, and no missing context could save it.",
    "suspect": "A counterexample meets all the context that was found. The paper may have more.",
    "proved": "The kernel proved the statement shown, under the assumptions shown.",
    "unknown": "It was not decided, or it needs an argument that was not read.",
    "unread": "It could not be read as arithmetic.",
    "definition": "It sets notation or an assumption.",
}


def summary(result: "CheckResult", *, verbose: bool = False) -> list[Block]:
    """The counts, and then the findings, the likeliest first. `verbose` shows every step."""
    word = next((step.verdict for step in result.findings), "proved" if result else "unknown")
    blocks: list[Block] = [Headline(Mark(word), f"{result.paper}: {result.tally}")]
    blocks += _listed(result, verbose=verbose)
    if any(step.verdict == "suspect" for step in result.findings):
        blocks.append("If context was missed, state it above the suspect step, for example:")
        blocks.append(Code([r"  % oipac: assume x \ge 1"]))
    if not verbose:
        blocks.append("--verbose shows how each step was read, and so does -o report.html.")
    return blocks


def _listed(result: "CheckResult", *, verbose: bool, on_page: bool = False) -> Iterator[Checklist]:
    for rank, step in enumerate(result.steps if verbose else result.findings):
        place = _place(step) if on_page else step.place
        rows = [(Mark(step.verdict), f"{place}: {_cut(step.latex, verbose, _BRIEF)}")]
        details = []
        if verbose:
            details += [f"read as: {step.statement}"] if step.statement else []
            details += _details(step)
        elif rank < _IN_FULL:
            details = list(_failure(step))
        yield Checklist(rows + [(Mark(""), _cut(text, verbose)) for text in details])


def _cut(text: str, whole: bool, width: int = _WIDTH) -> str:
    return text if whole or len(text) <= width else text[: width - 1] + "…"


def _failure(step: "StepReport") -> Iterator[str]:
    if step.witness is None or step.read is None:
        return
    point = ", ".join(f"{step.terms.get(name, name)} = {x}" for name, x in step.witness.items())
    if point or step.verdict == "suspect":
        yield f"it fails at {point}" if point else step.reason
    for sentence in sides_at(step.read, step.witness):
        yield sentence if point else sentence.removeprefix("there ")
    if step.best:
        yield f"it is proved with {step.best[1]} in place of {step.best[0]}"
    if step.flip:
        yield f"no sample fails with {step.flip[1]} in place of one {step.flip[0]}"


def _details(step: "StepReport") -> Iterator[str]:
    yield from (f"{name} stands for {latex}" for name, latex in step.terms.items())
    yield from step.notes
    yield from _failure(step)
    if step.reason and step.witness is None:
        yield step.reason


def page(result: "CheckResult") -> Explanation:
    """The findings, and then every formula of the paper in order."""
    counts = [(verdict, count) for verdict, count in result.counts.items() if count]
    legend = [(Mark(verdict), _MEANINGS[verdict]) for verdict, _ in counts]
    sections = [Section("Verdicts", [Shares(counts), Table(("Verdict", "Meaning"), legend)])]
    if result.findings:
        sections.append(Section("Findings", [_box(step) for step in result.findings]))
    blocks: list[Block] = []
    for is_definition, run in groupby(result.steps, lambda step: step.verdict == "definition"):
        steps = list(run)
        if is_definition:
            rows = [(_place(step), _typeset(step.latex), step.statement or "") for step in steps]
            table = Table(("Place", "Formula", "Read as"), rows)
            blocks.append(Box(counted(len(steps), "definition"), [table], folded=True))
        else:
            blocks += map(_box, steps)
    sections.append(Section("The paper's steps", blocks))
    answer = list(_listed(result, verbose=False, on_page=True))
    return Explanation(
        f"Steps of {PurePath(result.paper).name}", f"{result.tally}.", sections, answer
    )


def _place(step: "StepReport") -> str:
    return f"{PurePath(step.file).name}:{step.line}"


def _box(step: "StepReport") -> Box:
    blocks: list[Block] = [_typeset(step.latex)] if step.latex else []
    reading: list[Block] = list(step.notes)
    if step.read is not None:
        reading.insert(0, in_words(statement_sentence(step.read, step.read.names)))
    if step.terms:
        rows = [(name, _typeset(latex)) for name, latex in step.terms.items()]
        reading.append(Table(("Name", "Stands for"), rows))
    sentences = _failure(step) if step.witness is not None else filter(None, [step.reason])
    blocks += (text[0].upper() + text[1:] + "." for text in sentences)
    if step.verdict == "unknown" and reading:
        reading = [Box("How it was read", reading, folded=True)]
    elif reading:
        reading.insert(0, "It was read as:")
    return Box(_place(step), blocks + reading, Mark(step.verdict))


def _typeset(latex: str) -> Formula | str:
    """The author's formula, or its source if the typesetter would fail or add more than symbols."""
    from latex2mathml.converter import convert_to_element

    try:
        attributes = {name for part in convert_to_element(latex).iter() for name in part.attrib}
    except Exception:  # The library has no one class for its errors.
        return latex
    return (
        latex
        if re.search("href|style$|class|background", " ".join(attributes - {"displaystyle"}))
        else Formula(latex, latex)
    )
