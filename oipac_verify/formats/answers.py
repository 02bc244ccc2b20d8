"""What students hand in: a file with all three answers, or cube certificates one by one."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from oipac_verify.errors import InputError
from oipac_verify.formats.assignment import ASSIGNMENT_NAME, SOLUTIONS_NAME, Exercise
from oipac_verify.formats.container import Section, read_document
from oipac_verify.formats.cube import CubeCertificate
from oipac_verify.runtime.files import PathLike, read_text

__all__ = ["Answer", "Answers", "read_answers"]

MAX_ANSWER_BYTES = 2**20


class Answers(Section, frozen=True):
    """The file that a sheet saves. Each answer is a cube certificate."""

    format: Literal["oipac-answers"]
    version: Literal[1]
    student: str
    answers: dict[Exercise, Any]


@dataclass(frozen=True)
class Answer:
    """One certificate, or why there is none. `student` and `exercise` are what its file says."""

    path: str
    content: CubeCertificate | InputError
    student: str | None = None
    exercise: Exercise | None = None


def read_answers(paths: Iterable[PathLike]) -> list[Answer]:
    """The answers in files and beneath folders, from the oldest file to the newest.

    A file is known by its content, whatever its name. In a folder, assignments and the lecturer's
    solutions are passed over, and so is any file that neither holds answers nor is named as if it
    did. Raises InputError for a path that does not exist, or a folder that cannot be listed.
    """
    found: dict[str, list[Answer]] = {}
    for given in [os.fspath(path) for path in paths]:
        if not os.path.exists(given):  # noqa: PTH110  (Path.exists raises on a name too long)
            raise InputError(f"cannot read {given}: there is no such file or folder")
        for path in _files(given) if Path(given).is_dir() else [given]:
            is_meant = path == given or path.lower().endswith((".json", ".npz"))
            answers = _answers(path)
            if is_meant or any(isinstance(a.content, CubeCertificate) for a in answers):
                found[path] = answers
    # A browser gives a later download a longer name, which decides where the times were lost.
    order = sorted(found, key=lambda path: (Path(path).stat().st_mtime, len(path), path))
    return [answer for path in order for answer in found[path]]


def _files(folder: str) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise InputError(f"cannot list {error.filename}: {error.strerror}") from error

    for parent, folders, names in os.walk(folder, onerror=refuse):
        if ASSIGNMENT_NAME in names and SOLUTIONS_NAME in folders:
            folders.remove(SOLUTIONS_NAME)
        # Archives made on a Mac hold a file ._NAME of attributes beside each file NAME.
        files = (Path(parent, name) for name in names if not name.startswith("._"))
        yield from (str(path) for path in files if path.is_file())


def _answers(path: str) -> list[Answer]:
    try:
        if path.lower().endswith(".npz"):
            return [_answer(path, read_document(path))]
        document = msgspec.json.decode(read_text(path, limit=MAX_ANSWER_BYTES))
        name = document.get("format") if isinstance(document, dict) else None
        if name == "oipac-assignment":
            return []
        if name != "oipac-answers":
            return [_answer(path, document)]
        file = msgspec.convert(document, Answers)
    except InputError as error:
        return [Answer(path, error)]
    except (msgspec.DecodeError, RecursionError) as error:
        return [Answer(path, InputError(f"the file is damaged, or no sheet saved it: {error}"))]
    return [_answer(path, part, file.student, exercise) for exercise, part in file.answers.items()]


def _answer(
    path: str, document: Any, student: str | None = None, exercise: Exercise | None = None
) -> Answer:
    try:
        return Answer(path, CubeCertificate.from_document(document), student, exercise)
    except InputError as error:
        return Answer(path, error, student, exercise)
