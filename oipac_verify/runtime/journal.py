"""A file of finished tasks, from which an interrupted batch resumes.

After a heading, each line is ``[key, result]`` in JSON. Lines are only ever appended, so an
interrupt can tear the last one at worst, and that task is done again.
"""

import hashlib
import json
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from oipac_verify.errors import InputError
from oipac_verify.runtime.files import PathLike, read_bytes
from oipac_verify.runtime.settings import long_integers

__all__ = ["MAX_JOURNAL_BYTES", "Journal"]

MAX_JOURNAL_BYTES = 2**30
_HEADING = b"oipac-journal 1\n"


class Journal:
    """Results by key. One that another version of this package recorded is never found."""

    def __init__(self, path: PathLike) -> None:
        self._path = Path(path)
        self._results: dict[str, Any] = {}
        content = read_bytes(path, limit=MAX_JOURNAL_BYTES) if self._path.exists() else b""
        if content and not content.startswith(_HEADING):
            raise InputError(f"cannot resume from {path}: it exists, and is not a journal")
        with long_integers():
            for line in content.splitlines()[1:]:
                with suppress(ValueError, TypeError, RecursionError):
                    key, result = json.loads(line)
                    self._results[key] = result
        if not content.endswith(b"\n"):
            self._append(b"\n" if content else _HEADING)

    def get(self, key: str) -> Any:
        """The recorded result, or None."""
        return self._results.get(_stamped(key))

    def add(self, key: str, result: object) -> None:
        """Record a result, which must be a JSON value."""
        with long_integers():
            self._append(json.dumps([_stamped(key), result]).encode() + b"\n")

    def _append(self, line: bytes) -> None:
        try:
            with self._path.open("ab") as file:
                file.write(line)
        except OSError as error:
            raise InputError(f"cannot write {self._path}: {error.strerror}") from error


def _stamped(key: str) -> str:
    return hashlib.sha256(_package_digest() + key.encode(errors="backslashreplace")).hexdigest()


@cache
def _package_digest() -> bytes:
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.digest()
