"""Building the course."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from oipac_verify.formats.container import Certificate
from oipac_verify.formats.run import check_seed
from oipac_verify.report.explain import explain_report
from oipac_verify.report.explanation import Explanation
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.output import write_text
from oipac_verify.runtime.progress import track
from oipac_verify.teaching.chapters import (
    bagging,
    by_hand,
    checking,
    four_moves,
    memoriser,
    pac,
    promise,
    reading,
    traps,
)
from oipac_verify.teaching.checker_copies import checker_text, weakened_text
from oipac_verify.teaching.folders import check_new_folder, new_folder
from oipac_verify.teaching.shelf import Shelf
from oipac_verify.verifier.outcome import Report

__all__ = ["Course", "learn"]

_MODULES = (checking, memoriser, four_moves, promise, traps, by_hand, pac, bagging, reading)
_SUMMARY = (
    "A short course in learning theory for readers who know algorithm proofs. It leads up to “An"
    " Optimal Agnostic PAC Algorithm”, called “the paper” below. You need not have it at hand: a"
    " number in brackets, such as (5), is its name for a statement that the course spells out. All"
    " figures were computed when this page was built, and decimals are rounded. Each shaded box"
    " with a file is a certificate, marked with the verdict of the program that checks it."
)


@dataclass(frozen=True, repr=False)
class Course:
    """The text, and by name each certificate with its report. True if all of them are verified."""

    explanation: Explanation
    certificates: Mapping[str, Certificate]
    reports: Mapping[str, Report]

    def save(self, folder: PathLike) -> None:
        """Write a new folder, whole or not at all. Raises InputError if it holds anything."""
        with new_folder(folder) as root:
            self.explanation.save(root / "index.html")
            write_text(root / "checker.py", checker_text())
            write_text(root / "weak_checker.py", weakened_text())
            (root / "certificates").mkdir()
            for name, certificate in self.certificates.items():
                path = root / "certificates" / f"{name}.json"
                certificate.save(path)
                page = explain_report(certificate.to_document(), self.reports[name], name=path.name)
                page.save(path.with_suffix(".html"))

    def __bool__(self) -> bool:
        return all(self.reports.values())

    def __str__(self) -> str:
        return str(self.explanation)

    def __repr__(self) -> str:
        return (
            f"<Course: {len(self.explanation.sections)} chapters, {len(self.reports)} certificates>"
        )

    def _repr_html_(self) -> str:
        return self.explanation._repr_html_()


def learn(*, output: PathLike | None = None, seed: int = 0) -> Course:
    """Build the course from live runs, and verify each certificate in it. Takes a few seconds.

    Parameters
    ----------
    output
        The new folder to write, with the course as `index.html` and a page for each certificate.
    seed
        Draws the course's random samples.

    Returns
    -------
    Course
        True only if all its certificates are verified. `str` gives its whole text.

    Raises
    ------
    InputError
        If the folder is not empty, or cannot be written.

    Examples
    --------
    >>> course = learn()
    >>> bool(course), course.explanation.sections[1].title
    (True, '2. The memoriser')
    """
    if output is not None:
        check_new_folder(output)
    shelf, found = Shelf(check_seed(seed)), []
    with track("chapters", len(_MODULES)) as advance:
        for module in _MODULES:
            found += module.chapters(shelf)
            advance(1)
    sections = [replace(s, title=f"{number}. {s.title}") for number, s in enumerate(found, 1)]
    explanation = Explanation("Proof by certificate", _SUMMARY, sections)
    course = Course(explanation, shelf.certificates, shelf.reports)
    if output is not None:
        course.save(output)
    return course
