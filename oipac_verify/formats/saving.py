"""Writing a certificate, as JSON text or as a NumPy archive. No verdict relies on this."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats import archive
from oipac_verify.formats.container import Document, check_json_limits
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.output import atomic_write
from oipac_verify.runtime.settings import long_integers

__all__ = ["check_suffix", "save"]


def check_suffix(path: PathLike) -> str:
    """The suffix of a certificate to be written, which chooses its form."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".json", ".npz"):
        raise InputError(f"cannot write {path}: a certificate's name ends in .json or .npz")
    return suffix


def save(document: Document, path: PathLike) -> None:
    """Write the file atomically. What could not be read back is not written."""
    as_archive = check_suffix(path) == ".npz"
    members: dict[str, Any] = {}

    def encode(array: NDArray[Any]) -> object:
        if not as_archive or array.dtype == object:
            return array.tolist()
        name = f"array{len(members)}"
        members[name] = array
        return {"$array": name}

    # A line for each top-level field is readable, where a line for each number would not be.
    with long_integers():
        lines = [f'"{key}": {json.dumps(value, default=encode)}' for key, value in document.items()]
    text = ("{" + ",\n ".join(lines) + "}\n").encode()
    check_json_limits(text)
    if len(text) + sum(array.nbytes for array in members.values()) > archive.MAX_ARCHIVE_BYTES:
        raise LimitError(f"{path} would pass the limit of {archive.MAX_ARCHIVE_BYTES:,} bytes")
    with atomic_write(path) as file:
        if as_archive:
            np.savez(file, document=np.frombuffer(text, dtype=np.uint8), **members)
        else:
            file.write(text)
