"""Reading the arrays of an .npz archive without trusting the sizes that it declares."""

import io
import math
import warnings
import zipfile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError, LimitError

__all__ = ["unpack"]

MAX_MEMBERS = 10_000


def unpack(packed: bytes, limit: int) -> dict[str, NDArray[Any]]:
    """The members by name. Raises LimitError if they take more than `limit` bytes."""
    # zipfile lists every member before it can be asked how many there are.
    if packed.count(b"PK\1\2") > MAX_MEMBERS:
        raise LimitError(f"the archive is past the limit of {MAX_MEMBERS:,} members")
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            entries = archive.infolist()
            # zipfile stops at the declared sizes, so an entry cannot outgrow this sum.
            if sum(entry.file_size for entry in entries) > limit:
                raise LimitError(f"the archive unpacks past the limit of {limit:,} bytes")
            members = {e.filename.removesuffix(".npy"): _member(archive, e) for e in entries}
    except (InputError, MemoryError):
        raise
    except Exception as error:  # zipfile and NumPy's header parser raise many undocumented kinds.
        raise InputError(f"not a readable .npz archive: {error}") from error
    if len(members) < len(entries):
        raise InputError("the archive has two members of one name")
    return members


def _member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> NDArray[Any]:
    # Other codecs are decompressed with no bound on the output.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"the member {entry.filename!r} is neither stored nor deflated")
    with archive.open(entry) as file, warnings.catch_warnings(action="ignore"):
        if np.lib.format.read_magic(file) != (1, 0):
            raise InputError(f"the member {entry.filename!r} is not in NPY format 1.0")
        shape, fortran, dtype = np.lib.format.read_array_header_1_0(file)
        size = math.prod(shape) * dtype.itemsize
        if dtype.kind not in "iuf" or min(shape, default=0) < 0 or max(shape, default=0) > 2**31:
            raise InputError(f"the member {entry.filename!r} is not an array of numbers")
        if size != entry.file_size - file.tell():
            raise InputError(f"the member {entry.filename!r} is not of the size it declares")
        flat = np.frombuffer(file.read(size), dtype=dtype)
    return flat.reshape(shape, order="F" if fortran else "C")
