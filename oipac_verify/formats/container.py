"""The envelope that every certificate shares, as JSON text or as a NumPy archive.

An archive holds the JSON as the bytes of the member ``document``. There each array is replaced by
``{"$array": NAME}``, and NAME is the member that holds it.
"""

import json
import os
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self, TypeAlias, runtime_checkable

import msgspec
import numpy as np
from numpy.typing import NDArray

from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.arrays import decode_array
from oipac_verify.runtime.files import PathLike, atomic_write, read_bytes
from oipac_verify.runtime.numbers import MAX_DIGITS
from oipac_verify.runtime.settings import long_integers

__all__ = [
    "Certificate",
    "Document",
    "Section",
    "Source",
    "check_suffix",
    "document_of",
    "kind_of",
    "read_document",
]

FORMAT = "oipac-certificate"
VERSION = 2
"""The newest version of any kind."""

MAX_JSON_BYTES = 2**28
MAX_JSON_GROUPS = 2**23
"""Lists, objects and strings. Each takes some twenty times more memory than text."""

MAX_JSON_ITEMS = 2**26
MAX_ARCHIVE_BYTES = 2**30
"""The size of an archive, both packed and unpacked."""

_MISTAKEN = {".csv": "a table goes after --data", ".toml": "a claim file goes to oipac prove"}

Document = dict[str, Any]
"""A certificate as read, before its kind's schema is applied."""


class Section(
    msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, eq=False
):
    """A part of a certificate. `__post_init__` may raise ValueError for an impossible shape."""


class Certificate(Section, frozen=True):
    """The base of every kind; the fields of a subclass follow the envelope's three."""

    kind: ClassVar[str]
    version: ClassVar[int] = 1
    """The version in which this kind is written. It rises when a field changes its meaning."""

    @classmethod
    def migrate(cls, body: Document, version: int) -> Document:
        """The fields that an earlier version stored, as today's schema has them."""
        return body

    @classmethod
    def from_document(cls, document: Document) -> Self:
        """Apply the schema, or raise InputError with the place that breaks it."""
        if kind_of(document) != cls.kind:
            raise InputError(f"this is a {document['kind']!r} certificate, not a {cls.kind!r}")
        body = {k: v for k, v in document.items() if k not in ("format", "version", "kind")}
        if document["version"] > cls.version:
            raise _unknown_version(document["version"], cls.version)
        if document["version"] < cls.version:
            body = cls.migrate(body, document["version"])
        try:
            with long_integers():
                return msgspec.convert(body, cls, strict=True, dec_hook=decode_array)
        except (msgspec.ValidationError, RecursionError, UnicodeError) as error:
            raise InputError(str(error)) from error

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a .json or .npz file. This checks its form only; `verify` checks its claims."""
        return cls.from_document(read_document(path))

    def to_document(self) -> Document:
        """The same content as plain dictionaries and lists, with arrays left as arrays."""
        body = _plain(self)
        return {"format": FORMAT, "version": self.version, "kind": self.kind, **body}

    def save(self, path: PathLike) -> None:
        """Write a .json or .npz file atomically."""
        as_archive = check_suffix(path) == ".npz"
        members: dict[str, Any] = {}

        def encode(array: NDArray[Any]) -> object:
            if not as_archive or array.dtype == object:
                return array.tolist()
            name = f"array{len(members)}"
            members[name] = array
            return {"$array": name}

        with long_integers():
            text = _lay_out(self.to_document(), json.JSONEncoder(default=encode)).encode()
        # What could not be read back is not written.
        _check_limits(text)
        if len(text) + sum(array.nbytes for array in members.values()) > MAX_ARCHIVE_BYTES:
            raise LimitError(f"{path} would pass the limit of {MAX_ARCHIVE_BYTES:,} bytes")
        with atomic_write(path) as file:
            if as_archive:
                np.savez(file, document=np.frombuffer(text, dtype=np.uint8), **members)
            else:
                file.write(text)


@runtime_checkable
class HasCertificate(Protocol):
    """A maker's result."""

    @property
    def certificate(self) -> Certificate: ...


Source: TypeAlias = Certificate | HasCertificate | Document | PathLike
"""Whatever stands for a certificate."""


def check_suffix(path: PathLike) -> str:
    """The suffix of a certificate to be written, which chooses its form."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".json", ".npz"):
        raise InputError(f"cannot write {path}: a certificate's name ends in .json or .npz")
    return suffix


def kind_of(document: object) -> str:
    """Check the envelope and return the kind."""
    name = document.get("format") if isinstance(document, dict) else None
    if not isinstance(document, dict) or not isinstance(name, str) or name != FORMAT:
        hint = "; answers to exercises need --assignment" * (str(name) == "oipac-answers")
        raise InputError(f'not a certificate: it lacks "format": "{FORMAT}"{hint}')
    version, kind = document.get("version"), document.get("kind")
    if type(version) is not int or not 1 <= version <= VERSION:
        raise _unknown_version(version, VERSION)
    if not isinstance(kind, str):
        raise InputError('the certificate has no "kind"')
    return kind


def _unknown_version(version: object, newest: int) -> InputError:
    return InputError(f"format version {version!r:.40} is unknown; the newest here is {newest}")


def document_of(certificate: Source) -> Document:
    """The document of a file, an object, a dictionary or a maker's result.

    Objects are taken apart at every depth: constructors check no types, and the schema would let
    a ready-made section through.
    """
    if isinstance(certificate, str | os.PathLike):
        return read_document(certificate)
    if isinstance(certificate, HasCertificate):
        certificate = certificate.certificate
    try:
        document: Document = (
            certificate.to_document()
            if isinstance(certificate, Certificate)
            else _plain(certificate)
        )
    except RecursionError as error:
        raise LimitError("the certificate is nested past the limit") from error
    return document


def read_document(path: PathLike) -> Document:
    """Read a certificate of any kind, and check its envelope."""
    suffix = Path(path).suffix.lower()
    if suffix in _MISTAKEN:
        raise InputError(f"not a certificate: {_MISTAKEN[suffix]}")
    if suffix == ".npz":
        from oipac_verify.formats.archive import unpack

        members = unpack(read_bytes(path, limit=MAX_ARCHIVE_BYTES), MAX_ARCHIVE_BYTES)
        if "document" not in members:
            raise InputError('not a certificate: the archive has no member "document"')
        text = members.pop("document").tobytes()
    else:
        members, text = {}, read_bytes(path, limit=MAX_JSON_BYTES)
    with long_integers():
        document: Document = _parse(text, members)
        if members:
            raise InputError(f"the archive's member {min(members)!r} is not part of the document")
        kind_of(document)
    return document


def _plain(value: Any) -> Any:
    if isinstance(value, msgspec.Struct):
        config = value.__struct_config__
        tag = {} if config.tag_field is None else {config.tag_field: config.tag}
        fields = ((f.encode_name, getattr(value, f.name), f) for f in msgspec.structs.fields(value))
        return tag | {key: _plain(v) for key, v, f in fields if v is not None or f.required}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(value if set(map(type, value)) <= {int, float, str} else map(_plain, value))
    return value


def _lay_out(document: Document, encoder: json.JSONEncoder) -> str:
    """One top-level field a line: readable, yet no line for each number."""
    lines = (f'"{key}": {encoder.encode(value)}' for key, value in document.items())
    return "{" + ",\n ".join(lines) + "}\n"


def _parse(text: bytes, members: dict[str, NDArray[Any]]) -> Any:
    def build(pairs: list[tuple[str, Any]]) -> object:
        found: Document = {}
        for key, value in pairs:
            if key in found:
                raise InputError(f"the key {key!r} appears twice in one object")
            found[key] = value
        if list(found) != ["$array"]:
            return found
        name = found["$array"]
        if not isinstance(name, str) or name not in members:
            raise InputError(f"the array {name!r:.40} is missing, or is used twice")
        return members.pop(name)

    _check_limits(text)
    try:
        return json.loads(text.decode("utf-8-sig"), object_pairs_hook=build)
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"not valid JSON: {error}") from error
    except RecursionError as error:
        raise LimitError("the JSON is nested past the limit") from error


def _check_limits(text: bytes) -> None:
    """Refuse JSON that would take too long or too much memory to parse."""
    if len(text) > MAX_JSON_BYTES:
        raise LimitError(f"the document is past the limit of {MAX_JSON_BYTES:,} bytes of JSON")
    if text.count(b"[") + text.count(b"{") + text.count(b'"') // 2 > MAX_JSON_GROUPS:
        raise LimitError(f"the JSON is past the limit of {MAX_JSON_GROUPS:,} lists and strings")
    if text.count(b",") > MAX_JSON_ITEMS:
        raise LimitError(f"the JSON is past the limit of {MAX_JSON_ITEMS:,} items")
    digits = text.translate(bytes.maketrans(b"0123456789", b"1" * 10))
    if b"1" * (MAX_DIGITS + 1) in digits:
        raise LimitError(f"a number is longer than the limit of {MAX_DIGITS:,} digits")
