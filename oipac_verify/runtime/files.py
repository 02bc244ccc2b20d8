"""Bounded reads and atomic writes."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from oipac_verify.errors import InputError, LimitError, OutputError

__all__ = [
    "PathLike",
    "atomic_write",
    "check_output",
    "make_folder",
    "read_bytes",
    "read_text",
    "write_text",
]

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


def check_output(output: PathLike, *inputs: PathLike | None) -> None:
    """Refuse, before long work starts, an output that has no folder or is one of the inputs."""
    target = Path(output)
    if target.is_dir():
        raise OutputError(f"cannot write {output}: it is a folder")
    if not target.parent.is_dir():
        raise OutputError(f"cannot write {output}: there is no folder {target.parent}")
    for source in inputs:
        if source and target.exists() and Path(source).exists() and target.samefile(source):
            raise OutputError(f"cannot write {output}: that would replace the input {source}")


def make_folder(folder: PathLike, *, parents: bool = False) -> None:
    """Make a folder for output, unless it is there already."""
    try:
        Path(folder).mkdir(parents=parents, exist_ok=True)
    except OSError as error:
        raise OutputError(f"cannot make the folder {folder}: {error.strerror}") from error


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A file that replaces `path` once it is whole; on any failure `path` is left as it was."""
    target = Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        if target.exists() and not target.is_file():
            raise OutputError(f"cannot write {path}: it is not a regular file")
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror}") from error
    finally:
        if draft.exists():
            draft.unlink()


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic_write(path) as file:
        file.write(text.encode())
