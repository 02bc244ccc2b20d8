"""Marking: a true certificate earns a mark only if it answers its author's own problem."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from oipac_verify.errors import InputError
from oipac_verify.formats.assignment import Assignment, Exercise, Problem, answer_name, folded
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import CubeCertificate, Weights
from oipac_verify.verifier.outcome import Check, Report, Status

__all__ = ["Marks", "mark_reports"]


@dataclass(frozen=True)
class Marks:
    """A report for each student and exercise, which is true where the mark is earned.

    `strays` are the files that answer nothing in the assignment, or that share a name.
    """

    students: Mapping[str, Mapping[Exercise, Report]]
    strays: Sequence[Report]

    @property
    def reports(self) -> list[Report]:
        return [*(r for answers in self.students.values() for r in answers.values()), *self.strays]

    @property
    def totals(self) -> dict[str, int]:
        """The marks that each student earned."""
        return {name: sum(map(bool, answers.values())) for name, answers in self.students.items()}


def mark_reports(reports: Iterable[Report], assignment: Assignment) -> Marks:
    """Add the check "assignment" to the reports on files. A missing answer is undecided."""
    files = defaultdict(list)
    for report in reports:
        files[folded(Path(report.path or "").name)].append(report)
    students: dict[str, dict[Exercise, Report]] = {name: {} for name in assignment.students}
    for student, problems in assignment.students.items():
        for exercise, problem in problems.items():
            name = answer_name(student, exercise)
            count = len(files[folded(name)])
            if count == 1:
                report = files.pop(folded(name))[0]
                check = _compare(report, exercise, problem)
            else:
                report = Report((), path=name, kind=None)
                reason = f"{count} files have this name" if count else "nothing was handed in"
                check = Check("assignment", Status.UNDECIDED, reason)
            facts = {"student": student, "exercise": exercise, **report.facts}
            students[student][exercise] = replace(
                report, checks=(check, *report.checks), facts=facts
            )
    stray = Check(
        "assignment", Status.UNDECIDED, "it is not the one file named STUDENT.EXERCISE.json"
    )
    strays = [replace(r, checks=(stray, *r.checks)) for named in files.values() for r in named]
    return Marks(students, strays)


def _compare(report: Report, exercise: Exercise, problem: Problem) -> Check:
    try:
        fault = next(_faults(CubeCertificate.load(report.path or ""), exercise, problem), None)
    except InputError as error:
        return Check("assignment", Status.MALFORMED, str(error))
    if fault:
        return Check("assignment", Status.REFUTED, fault)
    return Check("assignment", Status.HOLDS, "it is about the problem that was set", "comparison")


def _faults(answer: CubeCertificate, exercise: Exercise, problem: Problem) -> Iterator[str]:
    if set(answer.trace) != set(problem.trace):
        yield "its trace is not the one that this student was set"
    elif exercise == "orient":
        if not (answer.orientation and _same(answer.orientation.bound, problem.bound)):
            yield f"it has no orientation that claims {problem.bound}"
    elif exercise == "cut":
        if not any(_same(cut.refutes, problem.bound) for cut in answer.cuts):
            yield f"it has no cut that claims to refute {problem.bound}"
    elif answer.weights is None:
        yield "it has no weights"
    elif (changed := _changed_edges(answer.weights, problem)) != 1:
        yield f"it changes the weights of {changed} edges, and the repair is to change one"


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
