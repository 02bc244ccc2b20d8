"""Marking what students hand in."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from oipac_verify.formats.answers import read_answers
from oipac_verify.formats.assignment import Assignment
from oipac_verify.formats.cube import CubeCertificate
from oipac_verify.runtime.files import PathLike
from oipac_verify.verifier.batch import verify_all
from oipac_verify.verifier.marking import Marks, mark_reports
from oipac_verify.verifier.outcome import Report

__all__ = ["mark"]


def mark(answers: PathLike | Iterable[PathLike], assignment: PathLike, **options: Any) -> Marks:
    """Verify students' answers, and compare each with the problem that was set.

    Parameters
    ----------
    answers
        Files, or folders of them. A file's content says whose problem it answers, whatever its
        name. Of several answers to one problem, any right one earns the mark.
    assignment
        The file `assignment.json` that `exercises` wrote. That function has an example.
    **options
        Those of `verify_all`.

    Returns
    -------
    Marks
        `totals` has each student's marks, and `students` a report on each answer.

    Raises
    ------
    InputError
        If the assignment cannot be read, or a path does not exist.
    """
    problems = Assignment.load(assignment)
    paths = [answers] if isinstance(answers, str | os.PathLike) else answers
    found = read_answers(paths)
    # Each certificate is verified from a copy, so that what was compared is what is verified.
    # A cluster's workers see the lecturer's files, but perhaps not this machine's temporary ones.
    beside = Path(assignment).parent if options.get("cluster") else None
    with TemporaryDirectory(prefix=".marking-", dir=beside) as folder:
        copies = {}
        for place, answer in enumerate(found):
            if isinstance(answer.content, CubeCertificate):
                copies[place] = Path(folder, f"{place}.json")
                answer.content.save(copies[place])
        reports = dict(zip(copies, verify_all(copies.values(), **options), strict=True))
    unread = Report((), path=None, kind=None)
    pairs = ((a, replace(reports.get(i, unread), path=a.path)) for i, a in enumerate(found))
    return mark_reports(pairs, problems)
