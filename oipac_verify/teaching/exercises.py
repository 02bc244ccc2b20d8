"""Setting exercises: a folder for each student, and the assignment to mark against."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from random import Random

from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.assignment import (
    ASSIGNMENT_NAME,
    EXERCISES,
    SOLUTIONS_NAME,
    Assignment,
    Exercise,
    answer_name,
    folded,
)
from oipac_verify.report.blocks import Table
from oipac_verify.report.render.as_html import fragment
from oipac_verify.report.render.as_text import blocks_text
from oipac_verify.runtime.files import PathLike, read_text
from oipac_verify.runtime.output import write_text
from oipac_verify.runtime.progress import track
from oipac_verify.teaching.checker_copies import weakened_text
from oipac_verify.teaching.folders import new_folder
from oipac_verify.teaching.problems import Task, draw_task
from oipac_verify.teaching.sheet import PROBLEMS_NAME, sheet

__all__ = ["Exercises", "exercises"]

MAX_STUDENTS = 500
"""About half the number of traces that make a good cut exercise."""

MAX_NAME_LENGTH = 60
_MAX_ROSTER_BYTES = 2**17
_HEADING = re.compile(r"(full |student )?names?|students?", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class Exercises:
    """The tasks by student and exercise. Each has a `problem`, a `template` and a `solution`."""

    tasks: Mapping[str, Mapping[Exercise, Task]]

    def save(self, folder: PathLike, *, solutions: bool = False) -> None:
        """Write a new folder, whole or not at all. Raises InputError if it holds anything."""
        with new_folder(folder) as root, track("sheets", len(self.tasks)) as advance:
            self._assignment(self.tasks).save(root / ASSIGNMENT_NAME)
            for student, tasks in self.tasks.items():
                own = root / "students" / student
                own.mkdir(parents=True)
                sheet(student, tasks).save(own / "sheet.html")
                self._assignment([student]).save(own / PROBLEMS_NAME)
                write_text(own / "weak_checker.py", weakened_text())
                for exercise, task in tasks.items():
                    task.template.save(own / answer_name(student, exercise))
                    if solutions:
                        (root / SOLUTIONS_NAME).mkdir(exist_ok=True)
                        task.solution.save(root / SOLUTIONS_NAME / answer_name(student, exercise))
                advance(1)

    def __str__(self) -> str:
        return blocks_text([self._table()])

    def __repr__(self) -> str:
        return f"<Exercises for {len(self.tasks)} students>"

    def _repr_html_(self) -> str:
        return fragment([self._table()])

    def _assignment(self, students: Iterable[str]) -> Assignment:
        problems = {s: {e: task.problem for e, task in self.tasks[s].items()} for s in students}
        return Assignment("oipac-assignment", 1, problems)

    def _table(self) -> Table:
        rows = [
            (student, *(str(own[e].problem.bound) for e in ("orient", "cut")))
            for student, own in self.tasks.items()
        ]
        return Table(("student", "bound to meet", "bound to refute"), rows)


def exercises(
    students: str | Iterable[str] = (),
    *,
    roster: PathLike | None = None,
    seed: int = 0,
    output: PathLike | None = None,
    solutions: bool = False,
) -> Exercises:
    """Draw three exercises for each student: find the forgery, orient a cube, give a cut.

    No two students get the same problem. Each student takes milliseconds.

    Parameters
    ----------
    students
        The names.
    roster
        A file with more names, one on each line.
    seed
        The same seed and names give the same problems, also if more names follow.
    output
        The new folder to write: the assignment to mark against, and a folder for each student.
    solutions
        Whether to write a solution to each problem there too.

    Returns
    -------
    Exercises
        The tasks, by student and exercise.

    Raises
    ------
    InputError
        For a name that is repeated or unfit for a file, or a folder that is not empty.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from oipac_verify import mark
    >>> with TemporaryDirectory() as folder:
    ...     _ = exercises(["ada", "bo"], output=f"{folder}/week", solutions=True)
    ...     mark(f"{folder}/week/solutions", f"{folder}/week/assignment.json").totals
    {'ada': 3, 'bo': 3}
    """
    names = [students] if isinstance(students, str) else list(students)
    if roster is not None:
        names += _read_roster(roster)
    tasks: dict[str, dict[Exercise, Task]] = {name: {} for name in _checked(names)}
    for exercise in EXERCISES:
        taken: set[tuple[str, ...]] = set()
        for name, own in tasks.items():
            own[exercise] = draw_task(exercise, Random(f"{seed}/{folded(name)}/{exercise}"), taken)
            taken.add(own[exercise].problem.trace)
    result = Exercises(tasks)
    if output is not None:
        result.save(output, solutions=solutions)
    return result


def _read_roster(path: PathLike) -> list[str]:
    """The names, without empty lines or a heading. In a .csv file, a name may be in quotes."""
    lines = read_text(path, limit=_MAX_ROSTER_BYTES).split("\n")
    if Path(path).suffix.lower() == ".csv":
        rows = csv.reader(re.sub("[;\t]", ",", line.strip()) for line in lines)
        cells = [list(filter(str.strip, row)) for row in rows]
        if any(len(row) > 1 for row in cells):
            raise InputError(f"{path} has several columns; keep only the one with the names")
        lines = [cell for row in cells for cell in row]
    names = [line.replace("\N{NO-BREAK SPACE}", " ").strip() for line in lines if line.strip()]
    if heading := next(filter(_HEADING.fullmatch, names[1:]), None):
        raise InputError(f"{path} has lines above the heading {heading!r}; remove them")
    return [name for name in names if not _HEADING.fullmatch(name)]


def _checked(given: list[str]) -> list[str]:
    names = [str(name).strip() for name in given]
    if not names:
        raise InputError("name at least one student, or give a roster with a name on each line")
    if len(names) > MAX_STUDENTS:
        raise LimitError(f"{len(names):,} students are past the limit of {MAX_STUDENTS}")
    for name in names:
        unfit = re.search(r'[<>:"/\\|?*]|\A[-.]|\.\Z', name) or not name.isprintable()
        if unfit or not 0 < len(name) <= MAX_NAME_LENGTH:
            raise InputError(
                f"the name {name!r:.80} cannot be part of a file's name: use 1 to"
                f' {MAX_NAME_LENGTH} characters, none of <>:"/\\|?*, and no dot at either end'
            )
    name, count = Counter(map(folded, names)).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} students are named {name!r}; tell them apart, as by a number")
    return names
