"""Reading a certificate from an .npz archive, without trusting the sizes that it declares.

An archive holds the JSON as the bytes of the member ``document``. There each array is replaced by
``{"$array": NAME}``, and NAME is the member that holds it.
"""

import io
import math
import warnings
import zipfile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.container import Document, parse_json
from oipac_verify.runtime.files import PathLike, read_bytes

__all__ = ["MAX_ARCHIVE_BYTES", "read_archive"]

MAX_MEMBERS = 10_000
MAX_ARCHIVE_BYTES = 2**30
"""The size of an archive, both packed and unpacked."""


def read_archive(path: PathLike) -> Document:
    """The document, with each array in its place."""
    members = _unpack(read_bytes(path, limit=MAX_ARCHIVE_BYTES), MAX_ARCHIVE_BYTES)
    if "document" not in members:
        raise InputError('not a certificate: the archive has no member "document"')

    def with_array(found: Document) -> object:
        if list(found) != ["$array"]:
            return found
        name = found["$array"]
        if not isinstance(name, str) or name not in members:
            raise InputError(f"the array {name!r:.40} is missing, or is used twice")
        return members.pop(name)

    document = parse_json(members.pop("document").tobytes(), with_array)
    if members:
        raise InputError(f"the archive's member {min(members)!r} is not part of the document")
    return document


def _unpack(packed: bytes, limit: int) -> dict[str, NDArray[Any]]:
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
