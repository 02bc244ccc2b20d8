"""The lecturer's record of which problem each student was set. It holds no solution."""

import unicodedata
from typing import Literal, Self, TypeAlias

import msgspec

from oipac_verify.errors import InputError
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.container import Section
from oipac_verify.runtime.files import PathLike, read_text
from oipac_verify.runtime.output import write_text

__all__ = [
    "ASSIGNMENT_NAME",
    "EXERCISES",
    "SOLUTIONS_NAME",
    "Assignment",
    "Exercise",
    "Problem",
    "answer_name",
    "folded",
]

MAX_ASSIGNMENT_BYTES = 2**26
ASSIGNMENT_NAME, SOLUTIONS_NAME = "assignment.json", "solutions"

Exercise: TypeAlias = Literal["forgery", "orient", "cut"]
EXERCISES: tuple[Exercise, ...] = ("forgery", "orient", "cut")


class Problem(Section, frozen=True):
    """A trace, with a `bound` to meet or refute, or with forged weights to repair."""

    trace: tuple[str, ...]
    bound: Bound | None = None
    denominator: int = 1
    numerators: tuple[tuple[int, ...], ...] = ()


class Assignment(Section, frozen=True):
    """The problems by student and by exercise."""

    format: Literal["oipac-assignment"]
    version: Literal[1]
    students: dict[str, dict[Exercise, Problem]]

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Raises InputError unless the file is an assignment."""
        try:
            return msgspec.json.decode(read_text(path, limit=MAX_ASSIGNMENT_BYTES), type=cls)
        except msgspec.DecodeError as error:
            raise InputError(f"{path} is not an assignment of oipac exercises: {error}") from error

    def save(self, path: PathLike) -> None:
        write_text(path, msgspec.json.encode(self).decode() + "\n")


def answer_name(student: str, exercise: Exercise | Literal["answers"] = "answers") -> str:
    """The name that we give to a file of a student's answers, or of one of them."""
    return f"{student}.{exercise}.json"


def folded(name: str) -> str:
    """A name in the form in which file systems that ignore case and accent encoding compare it."""
    return unicodedata.normalize("NFC", name.casefold())
