"""Reading a file of limited size."""

import os
from pathlib import Path
from typing import TypeAlias

from oipac_verify.errors import InputError, LimitError

__all__ = ["PathLike", "read_bytes", "read_text"]

PathLike: TypeAlias = str | os.PathLike[str]


def read_bytes(path: PathLike, *, limit: int) -> bytes:
    """The content of a file of at most `limit` bytes."""
    try:
        with Path(path).open("rb") as file:
            # A read reserves all that it asks for, and a pipe reports no size.
            size = os.fstat(file.fileno()).st_size
            content = b"" if size > limit else file.read(size + 1)
            if len(content) > size:
                content += file.read(limit - size)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if max(size, len(content)) > limit:
        raise LimitError(f"{path} is larger than the limit of {limit:,} bytes")
    return content


def read_text(path: PathLike, *, limit: int) -> str:
    """A UTF-8 file without its byte-order mark, with every line ending made a line feed."""
    try:
        text = read_bytes(path, limit=limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path} is not UTF-8 text (see byte {error.start}); save it with the UTF-8 encoding"
        ) from error
    return text.replace("\r\n", "\n").replace("\r", "\n")
