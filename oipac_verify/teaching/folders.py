"""Writing a folder whole or not at all."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from oipac_verify.errors import InputError
from oipac_verify.runtime.files import PathLike

__all__ = ["check_new_folder", "new_folder"]


def check_new_folder(path: PathLike) -> None:
    """Refuse, before long work starts, a folder that holds anything, such as answers."""
    target = Path(path)
    try:
        taken = target.exists() and any(target.iterdir())
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    if not target.absolute().parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {target.parent}")
    if taken:
        raise InputError(f"cannot write {path}: it is not empty; name a new folder")


@contextmanager
def new_folder(path: PathLike) -> Iterator[Path]:
    """A draft folder, whose content moves to `path` only if the block succeeds."""
    check_new_folder(path)
    target = Path(path).resolve()
    # A folder that exists may be the only one that we can write to, or a disk of its own.
    draft = (target if target.exists() else target.parent) / f".{secrets.token_hex(8)}.part"
    try:
        draft.mkdir()
        yield draft
        # An empty folder that exists is kept, since it may be the working directory.
        target.mkdir(exist_ok=True)
        for entry in list(draft.iterdir()):
            entry.rename(target / entry.name)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    except InputError as error:
        raise InputError(str(error).replace(str(draft), str(path))) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
