"""Marking a folder of answers, and the mark sheet."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from oipac_verify.formats.assignment import EXERCISES, Assignment
from oipac_verify.report.findings import obstacle
from oipac_verify.report.render.columns import aligned
from oipac_verify.report.render.terminal import join_lines
from oipac_verify.runtime.files import PathLike
from oipac_verify.verifier.batch import verify_all
from oipac_verify.verifier.marking import Marks, mark_reports

__all__ = ["mark", "marks_text"]


def mark(answers: PathLike | Iterable[PathLike], assignment: PathLike, **options: Any) -> Marks:
    """Verify files and folders of answers, and compare each with the problem that was set.

    `assignment` is the file that `exercises` wrote, and `options` are those of `verify_all`. It
    costs one verification for each file. Raises InputError if the assignment cannot be read.
    `exercises` has an example.
    """
    problems, record = Assignment.load(assignment), Path(assignment).resolve()
    reports = verify_all(answers, **options)
    return mark_reports((r for r in reports if Path(r.path or "").resolve() != record), problems)


def marks_text(marks: Marks) -> str:
    """The reason for each lost mark, then a line for each student."""
    lines = [f"{report.path}: {obstacle(report)}" for report in marks.reports if not report]
    rows, totals = [["student", *EXERCISES, "marks"]], marks.totals
    for student, answers in marks.students.items():
        verdicts = (answers[name].verdict if name in answers else "" for name in EXERCISES)
        rows.append([student, *verdicts, f"{totals[student]}/{len(answers)}"])
    return join_lines([*lines, *aligned(rows)])
