"""Writing files, so that a failure never damages what was there before."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from oipac_verify.errors import OutputError
from oipac_verify.runtime.files import PathLike

__all__ = ["atomic_write", "check_output", "export_script", "make_folder", "write_text"]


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


def export_script(folder: PathLike, name: str, script: str) -> None:
    """Write an SMT-LIB script as NAME.smt2. Whatever `name` holds, the file stays in the folder."""
    make_folder(folder, parents=True)
    write_text(Path(folder) / f"{re.sub(r'[^A-Za-z0-9_.-]', '_', name)}.smt2", script)
