"""The envelope that every certificate shares, and the reading of its JSON."""

import json
import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, ClassVar, Protocol, Self, TypeAlias, cast, runtime_checkable

import msgspec

from oipac_verify.errors import InputError, LimitError
from oipac_verify.runtime.files import PathLike, read_bytes
from oipac_verify.runtime.settings import long_integers

__all__ = ["Certificate", "Document", "RationalText", "Section", "Source", "document_of", "kind_of"]

FORMAT = "oipac-certificate"
VERSION = 2
"""The newest version of any kind."""

MAX_DIGITS = 20_000
MAX_JSON_BYTES = 2**28
MAX_JSON_ITEMS = 2**26
MAX_JSON_GROUPS = 2**23
"""Lists, objects and strings. Each takes some twenty times more memory than text."""

_MISTAKEN = {".csv": "a table goes after --data", ".toml": "a claim file goes to oipac prove"}

RationalText: TypeAlias = Annotated[
    str, msgspec.Meta(pattern=r"\A[0-9]+(/0*[1-9][0-9]*)?\Z", max_length=MAX_DIGITS)
]
"""A certificate's non-negative rational: an integer or p/q, as a string."""

Document = dict[str, Any]
"""A certificate as read, before its kind's schema is applied."""


def _decode_array(kind: Any, value: Any) -> Any:
    """NumPy is imported only for a certificate that holds arrays."""
    from oipac_verify.formats.arrays import decode_array

    return decode_array(kind, value)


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
                return msgspec.convert(body, cls, strict=True, dec_hook=_decode_array)
        except (msgspec.ValidationError, RecursionError, UnicodeError) as error:
            raise InputError(str(error)) from error

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a .json or .npz file. This checks its form only; `verify` checks its claims."""
        return cls.from_document(read_document(path))

    def to_document(self) -> Document:
        """The same content as plain dictionaries and lists, with arrays left as arrays."""
        return {"format": FORMAT, "version": self.version, "kind": self.kind, **_plain(self)}

    def save(self, path: PathLike) -> None:
        """Write a .json or .npz file atomically."""
        from oipac_verify.formats.saving import save

        save(self.to_document(), path)


@runtime_checkable
class HasCertificate(Protocol):
    """A maker's result."""

    @property
    def certificate(self) -> Certificate: ...


Source: TypeAlias = Certificate | HasCertificate | Document | PathLike
"""Whatever stands for a certificate."""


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
        if isinstance(certificate, Certificate):
            return certificate.to_document()
        return cast(Document, _plain(certificate))
    except RecursionError as error:
        raise LimitError("the certificate is nested past the limit") from error


def read_document(path: PathLike) -> Document:
    """Read a certificate of any kind, and check its envelope."""
    suffix = Path(path).suffix.lower()
    if suffix in _MISTAKEN:
        raise InputError(f"not a certificate: {_MISTAKEN[suffix]}")
    with long_integers():
        if suffix == ".npz":
            from oipac_verify.formats.archive import read_archive

            document = read_archive(path)
        else:
            document = parse_json(read_bytes(path, limit=MAX_JSON_BYTES))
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


def parse_json(text: bytes, hook: Callable[[Document], object] = lambda found: found) -> Document:
    """Parse within the limits, refusing a repeated key. `hook` may replace each object."""

    def build(pairs: list[tuple[str, Any]]) -> object:
        if len(found := dict(pairs)) < len(pairs):
            ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
            raise InputError(f"the key {key!r} appears twice in one object")
        return hook(found)

    check_json_limits(text)
    try:
        return cast(Document, json.loads(text.decode("utf-8-sig"), object_pairs_hook=build))
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"not valid JSON: {error}") from error
    except RecursionError as error:
        raise LimitError("the JSON is nested past the limit") from error


def check_json_limits(text: bytes) -> None:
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
