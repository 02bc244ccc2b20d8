"""The mark sheet."""

from collections import defaultdict
from pathlib import Path

from oipac_verify.formats.assignment import EXERCISES
from oipac_verify.report.blocks import Block, Cell, Checklist, Mark, Table
from oipac_verify.report.findings import obstacle
from oipac_verify.verifier.marking import Marks
from oipac_verify.verifier.outcome import Report

__all__ = ["summary"]

_MOST_ROWS = 10
_MOST_REASONS = 6


def summary(marks: Marks, *, verbose: bool = False) -> list[Block]:
    """Every student's marks, and why the first few, or if `verbose` all, were lost."""
    is_short = verbose or len(marks.students) <= _MOST_ROWS
    reasons = [(Mark("stray"), f"{report.path}: {obstacle(report)}") for report in marks.strays]
    for student, answers in marks.students.items():
        # A file that cannot be read, or is a classmate's, loses all its marks for one reason.
        lost = defaultdict(list)
        for exercise, report in answers.items():
            if not report and report.path:
                file = report.path if verbose else Path(report.path).name
                lost[report.verdict, f"{obstacle(report)} (in {file})"].append(exercise)
        for (verdict, reason), names in lost.items():
            which = "all three" if len(names) == len(EXERCISES) else " and ".join(names)
            reasons.append((Mark(verdict), f"{student}, {which}: {reason}"))
    shown = reasons if verbose else reasons[:_MOST_REASONS]
    blocks: list[Block] = [_table(marks) if is_short else _by_total(marks), Checklist(shown)]
    if len(shown) < len(reasons) or not is_short:
        blocks.append("--verbose lists every student, and why each lost mark was lost.")
    return blocks


def _word(report: Report) -> str:
    return report.verdict if report.path else "missing"


def _table(marks: Marks) -> Table:
    rows: list[list[Cell]] = []
    for (student, answers), total in zip(
        marks.students.items(), marks.totals.values(), strict=True
    ):
        words = (_word(answers[name]) if name in answers else "" for name in EXERCISES)
        rows.append([student, *words, f"{total}/{len(answers)}"])
    return Table(("student", *EXERCISES, "marks"), rows)


def _by_total(marks: Marks) -> Checklist:
    groups = defaultdict(list)
    for student, total in marks.totals.items():
        answers = marks.students[student]
        is_absent = not any(report.path for report in answers.values())
        groups[is_absent, -total, len(answers)].append(student)
    return Checklist(
        [
            (Mark("missing" if is_absent else f"{-minus}/{most}"), ", ".join(students))
            for (is_absent, minus, most), students in sorted(groups.items())
        ]
    )
