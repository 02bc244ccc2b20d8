"""Marking what students hand in."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from oipac_verify.errors import InputError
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
        Those of `verify_all`. Here z3 confirms the exact sweep only with ``engine="z3"``.

    Returns
    -------
    Marks
        `totals` has each student's marks, and `students` a report on each answer.

    Raises
    ------
    InputError
        If the assignment cannot be read, a path does not exist, or no answers are found.
    """
    problems = Assignment.load(assignment)
    paths = [answers] if isinstance(answers, str | os.PathLike) else answers
    journal = Path(options["resume"]).resolve() if options.get("resume") else None
    found = [answer for answer in read_answers(paths) if Path(answer.path).resolve() != journal]
    if not found:
        raise InputError("there is no file of answers to mark")
    traces = {frozenset(p.trace) for own in problems.students.values() for p in own.values()}
    if options.get("engine", "auto") == "auto":
        options["engine"] = "sweep"
    # Each certificate is verified from a copy, so that what was compared is what is verified.
    # A cluster's workers see the lecturer's files, but perhaps not this machine's temporary ones.
    beside = Path(assignment).parent if options.get("cluster") else None
    with TemporaryDirectory(prefix=".marking-", dir=beside) as folder:
        copies = {}
        for place, cube in enumerate(answer.content for answer in found):
            if isinstance(cube, CubeCertificate) and frozenset(cube.trace) in traces:
                copies[place] = Path(folder, f"{place}.json")
                cube.save(copies[place])
        reports = dict(zip(copies, verify_all(copies.values(), **options), strict=True))
    unread = Report((), path=None, kind=None)
    pairs = ((a, replace(reports.get(i, unread), path=a.path)) for i, a in enumerate(found))
    return mark_reports(pairs, problems)
