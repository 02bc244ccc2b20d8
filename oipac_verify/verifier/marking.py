"""Marking: a true certificate earns a mark for the student whose problem it answers.

No two students are set the same trace for an exercise, so the trace says whose answer it is.
A name, on a file or in it, never earns a mark. It only says whom to tell why a file earned none.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any, ClassVar

from oipac_verify.errors import InputError
from oipac_verify.formats.answers import Answer
from oipac_verify.formats.assignment import EXERCISES, Assignment, Exercise, Problem, folded
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import CubeCertificate, Weights
from oipac_verify.runtime.display import Displayed
from oipac_verify.verifier.exit_codes import exit_code
from oipac_verify.verifier.outcome import Check, Report, Status

__all__ = ["Marks", "mark_reports"]

_Slot = tuple[str, Exercise]
"""A student and an exercise."""

_NO_FILE = Report((), path=None, kind=None)
_NOBODYS = "it answers nobody's problem in this assignment"
_SET = Check("assignment", Status.HOLDS, "it is about the problem that was set", "comparison")


@dataclass(frozen=True, repr=False)
class Marks(Displayed):
    """A report for each student and exercise, which is true where the mark is earned.

    `strays` are the files that answer nobody's problem. The marks as a whole are true only if every
    one is earned and no file is a stray.
    """

    view: ClassVar[str] = "marks"

    students: Mapping[str, Mapping[Exercise, Report]]
    strays: Sequence[Report]

    @property
    def reports(self) -> list[Report]:
        return [*(r for answers in self.students.values() for r in answers.values()), *self.strays]

    @property
    def totals(self) -> dict[str, int]:
        """The marks that each student earned."""
        return {name: sum(map(bool, answers.values())) for name, answers in self.students.items()}

    @property
    def exit_code(self) -> int:
        """The code with which ``oipac verify --assignment`` exits."""
        return exit_code(self.reports)

    def to_json(self) -> dict[str, Any]:
        """The object that the command prints with ``--json``."""
        return {"certificates": [r.to_json() for r in self.reports], "marks": self.totals}

    def __bool__(self) -> bool:
        return self.exit_code == 0

    def __repr__(self) -> str:
        return f"<Marks of {len(self.students)} students>"


def mark_reports(answers: Iterable[tuple[Answer, Report]], assignment: Assignment) -> Marks:
    """Mark answers, which come oldest first, each with the verifier's report on it.

    Any right answer earns its mark, so no other file can take it away. Otherwise the report is on
    the newest attempt at the problem. A missing answer is undecided.
    """
    problems = {(s, e): p for s, own in assignment.students.items() for e, p in own.items()}
    by_trace: dict[frozenset[str], list[_Slot]] = defaultdict(list)
    for slot, problem in problems.items():
        by_trace[frozenset(problem.trace)].append(slot)
    attempts: dict[_Slot, list[Report]] = defaultdict(list)
    misfits: dict[_Slot, Report] = {}
    strays: dict[str, Report] = {}
    for answer, report in answers:
        content, named, owners = answer.content, _named(answer, assignment), []
        if isinstance(content, CubeCertificate):
            owners = _owners(answer, content, by_trace[frozenset(content.trace)], named)
            for slot in owners:
                attempts[slot].append(_with(report, _compare(content, slot[1], problems[slot])))
        misfit = _with(report, _misfit(answer, owners))
        if not owners or owners[0][0] not in (student for student, _ in named):
            misfits |= dict.fromkeys(named, misfit)
        if not owners and not named:
            reason = answer.content if isinstance(answer.content, InputError) else _NOBODYS
            stray = Check("assignment", Status.UNDECIDED, str(reason))
            strays[answer.path] = _with(replace(_NO_FILE, path=answer.path), stray)
    missing = _with(_NO_FILE, Check("assignment", Status.UNDECIDED, "nothing was handed in"))
    students: dict[str, dict[Exercise, Report]] = {name: {} for name in assignment.students}
    for student, exercise in problems:
        tried = reversed(attempts[student, exercise])
        best = max(tried, key=bool, default=misfits.get((student, exercise), missing))
        facts = {"student": student, "exercise": exercise, **best.facts}
        students[student][exercise] = replace(best, facts=facts)
    return Marks(students, list(strays.values()))


def _with(report: Report, check: Check) -> Report:
    return replace(report, checks=(check, *report.checks))


def _named(answer: Answer, assignment: Assignment) -> list[_Slot]:
    """The problems that a file's name, or else the name in it, says that it answers."""
    name = folded(Path(answer.path).name)
    said = re.fullmatch(rf"(.+?)\.(answers|{'|'.join(EXERCISES)})\b.*", name)
    students = {folded(student): student for student in assignment.students}
    student = students.get(said[1] if said else "") or students.get(folded(answer.student or ""))
    if student is None:
        return []
    exercise = answer.exercise or (said[2] if said else "answers")
    return [(student, e) for e in assignment.students[student] if exercise in (e, "answers")]


def _owners(
    answer: Answer, cube: CubeCertificate, same_trace: list[_Slot], named: list[_Slot]
) -> list[_Slot]:
    """The problems, all of one student, that this certificate is an attempt at."""
    parts = {"forgery": cube.weights, "orient": cube.orientation, "cut": cube.cuts}
    if answer.exercise:
        same_trace = [slot for slot in same_trace if slot[1] == answer.exercise]
    fitting = [slot for slot in same_trace if slot in named or parts[slot[1]]]
    # One trace can be set to two students for different exercises. Only then does a name choose.
    if len({student for student, _ in fitting}) > 1:
        return [slot for slot in fitting if slot in named]
    return fitting


def _misfit(answer: Answer, owners: list[_Slot]) -> Check:
    """Why a file earns nothing for the student whom it names."""
    if isinstance(answer.content, InputError):
        return Check("assignment", Status.MALFORMED, str(answer.content))
    whose = f"the one that {owners[0][0]} was set" if owners else "not the one that was set"
    return Check("assignment", Status.REFUTED, f"its trace is {whose}")


def _compare(answer: CubeCertificate, exercise: Exercise, problem: Problem) -> Check:
    try:
        fault = next(_faults(answer, exercise, problem), None)
    except InputError as error:
        return Check("assignment", Status.MALFORMED, str(error))
    return Check("assignment", Status.REFUTED, fault) if fault else _SET


def _faults(answer: CubeCertificate, exercise: Exercise, problem: Problem) -> Iterator[str]:
    if exercise == "orient":
        if not (answer.orientation and _same(answer.orientation.bound, problem.bound)):
            yield f"it has no orientation that claims {problem.bound}"
    elif exercise == "cut":
        if not any(_same(cut.refutes, problem.bound) for cut in answer.cuts):
            yield f"it has no cut that claims to refute {problem.bound}"
    elif answer.weights is None:
        yield "it has no weights"
    elif (changed := _changed_edges(answer.weights, problem)) != 1:
        yield f"it changes the weights of {changed or 'no'} edges, and the repair is to change one"


def _same(claimed: Bound | None, asked: Bound | None) -> bool:
    return claimed is not None and asked is not None and claimed.coefficients == asked.coefficients


def _changed_edges(weights: Weights, problem: Problem) -> int:
    same_shape = [*map(len, problem.numerators)] == [*map(len, weights.numerators)]
    if not same_shape or problem.denominator < 1:
        raise InputError("the assignment's weights do not fit its trace")
    return len(
        {
            (v & ~(1 << p), p)
            for v, row in enumerate(problem.numerators)
            for p, numerator in enumerate(row)
            if weights.at(v, p) != Fraction(numerator, problem.denominator)
        }
    )
