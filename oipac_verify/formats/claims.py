"""The claim file: its schema, and reading one together with the files that it includes.

Formulas stay text here; `specification.claims` gives them their meaning.
"""

import os
import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeAlias

import msgspec
from msgspec.structs import replace

from oipac_verify.errors import InputError, LimitError
from oipac_verify.runtime.files import PathLike, read_text

if TYPE_CHECKING:
    from oipac_verify.runtime.numbers import Rational

__all__ = ["Claim", "ClaimFile", "ClaimVerdict", "Quantity", "Use", "lines", "read_claims"]

MAX_CLAIM_FILE_BYTES = 2**22
MAX_CLAIMS = 10_000
MAX_INCLUDED_FILES = 100
MAX_NAMES = 2_000
"""Constants, definitions, quantities and functions together."""

# Refused before tomllib sees them: a key with many dots, over which it takes quadratic time, and
# a very long binary, octal or hexadecimal integer, on which it puts no limit.
_KEY = r"""[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
_OVERSIZED = re.compile(rf"(?:\.[ \t]*+(?:{_KEY})[ \t]*+){{32}}|0[xob]\w{{1000}}")

ClaimVerdict: TypeAlias = Literal["proved", "refuted", "ill-posed", "unknown", "assumed"]
Formula: TypeAlias = str | int
_Values: TypeAlias = dict[str, Formula]
Lines: TypeAlias = str | tuple[str, ...]


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


class Use(_Table, frozen=True, kw_only=True):
    """An earlier claim, with terms for those of its variables that do not keep their names."""

    claim: str
    values: dict[str, Formula] = msgspec.field(name="with", default_factory=dict)


class Quantity(_Table, frozen=True, kw_only=True):
    """A particular unknown number that claims share, and that no use can replace."""

    type: Literal["real", "integer"] = "real"
    range: Lines = ()
    note: str = ""


class Claim(_Table, frozen=True, kw_only=True):
    """One ``[[claim]]``, as typed.

    Its labels are no part of what it states. `expect` and `witness` record the right answer in a
    test file. `least` and `most` record formulas for the best values of constants.
    """

    id: Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
    vars: dict[str, str] = msgspec.field(default_factory=dict)
    assume: Lines = ()
    show: str
    uses: tuple[str | Use, ...] = ()
    assumed: bool = False
    source: str = ""
    note: str = ""
    expect: ClaimVerdict | None = None
    witness: dict[str, Formula] | None = None
    least: dict[str, Formula] = msgspec.field(default_factory=dict)
    most: dict[str, Formula] = msgspec.field(default_factory=dict)

    def unlabelled(self) -> Self:
        """A copy without the labels."""
        return replace(self, expect=None, witness=None, least={}, most={})

    @property
    def links(self) -> tuple[Use, ...]:
        """The entries of `uses`, each in its long form."""
        return tuple(Use(claim=use) if isinstance(use, str) else use for use in self.uses)


class _Vocabulary(_Table, frozen=True, kw_only=True):
    constants: dict[str, Formula] = msgspec.field(default_factory=dict)
    definitions: dict[str, Formula] = msgspec.field(default_factory=dict)
    quantities: dict[str, Quantity] = msgspec.field(default_factory=dict)
    functions: dict[str, Lines] = msgspec.field(default_factory=dict)


class ClaimFile(_Vocabulary, frozen=True, kw_only=True):
    """Claims and their vocabulary. `included` holds the ids that came from other files."""

    name: str = ""
    title: str = ""
    claims: tuple[Claim, ...]
    included: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.claims:
            raise InputError("there is no [[claim]]")
        if len(self.claims) > MAX_CLAIMS:
            raise LimitError(f"there are more claims than the limit of {MAX_CLAIMS:,}")
        if sum(len(getattr(self, table)) for table in _Vocabulary.__struct_fields__) > MAX_NAMES:
            raise LimitError(f"there are more names than the limit of {MAX_NAMES:,}")
        _refuse_repeats("the id", (claim.id for claim in self.claims))

    def with_constants(self, values: Mapping[str, "Rational"]) -> Self:
        """A copy in which some constants have other values, given as numbers or formulas."""
        return replace(self, constants=_changed(self.constants, values))


class _Typed(_Vocabulary, frozen=True, kw_only=True):
    """One file as it stands on disk."""

    title: str = ""
    include: Lines = ()
    set: dict[str, Formula] = msgspec.field(default_factory=dict)
    claim: tuple[Claim, ...] = ()


def lines(value: Lines) -> tuple[str, ...]:
    """The entries of a field that takes one string or a list of them."""
    return (value,) if isinstance(value, str) else value


def read_claims(path: PathLike) -> ClaimFile:
    """Read a claim file and those that it includes, each once, in time linear in their size.

    Raises InputError for bad TOML, an unknown key, a repeated id or name, a circle of includes,
    or includes that disagree on a constant.
    """
    parts: dict[Path, _Typed] = {}
    values = _gather(Path(path), parts, {}, ())
    *others, own = files = list(parts.values())
    try:
        for table in _Vocabulary.__struct_fields__:
            _refuse_repeats("the name", (name for file in files for name in getattr(file, table)))
        return ClaimFile(
            name=str(path),
            title=own.title,
            constants=values,
            definitions={k: v for file in files for k, v in file.definitions.items()},
            quantities={k: v for file in files for k, v in file.quantities.items()},
            functions={k: v for file in files for k, v in file.functions.items()},
            claims=tuple(claim for file in files for claim in file.claim),
            included=tuple(claim.id for file in others for claim in file.claim),
        )
    except InputError as error:
        raise type(error)(f"{path}: {error}") from error


def _gather(
    path: Path, parts: dict[Path, _Typed], views: dict[Path, _Values], waiting: tuple[Path, ...]
) -> _Values:
    """Add to `parts` the file's includes and then the file; `waiting` are those including it.

    Returns the constants as this file sees them, which `views` remembers. Its includes must agree
    on each one that it does not set itself, or else one would rewrite the claims of another.
    """
    identity = Path(os.path.realpath(path))
    if identity in waiting:
        raise InputError(f"{path} includes itself, directly or through other files")
    if identity in views:
        return views[identity]
    if len(parts) + len(waiting) > MAX_INCLUDED_FILES:
        raise LimitError(f"{path} is past the limit of {MAX_INCLUDED_FILES} included files")
    typed, values = _read_one(path), _Values()
    for name in lines(typed.include):
        if not os.path.isfile(path.parent / name):  # noqa: PTH113 (is_file can raise)
            raise InputError(f"{path} includes {name!r}, which is not a file")
        for key, value in _gather(path.parent / name, parts, views, (*waiting, identity)).items():
            if str(values.setdefault(key, value)) != str(value) and key not in typed.set:
                raise InputError(
                    f"{path}: the constant {key} is {value} in {name}, but {values[key]} in an "
                    "earlier include; choose its value for all of them in this file's [set]"
                )
    parts[identity] = typed
    try:
        views[identity] = _changed(values | typed.constants, typed.set)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return views[identity]


def _changed(constants: _Values, changes: Mapping[str, "Rational"]) -> _Values:
    for name in changes:
        if name not in constants:
            known = ", ".join(constants) or "none"
            raise InputError(f"there is no constant {name!r}; the constants are: {known}")
    return constants | {name: str(value) for name, value in changes.items()}


def _read_one(path: Path) -> _Typed:
    text = read_text(path, limit=MAX_CLAIM_FILE_BYTES)
    if found := _OVERSIZED.search(text):
        raise LimitError(f"{path} has a key or a number past the limit: {found[0]!r:.40}")
    try:
        # A decimal is kept as typed, and so stays exact.
        table = tomllib.loads(text, parse_float=lambda digits: digits.replace("_", ""))
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error
    except RecursionError as error:
        raise LimitError(f"{path} is nested past the limit") from error
    try:
        return msgspec.convert(table, _Typed, strict=True)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {_located(str(error), table)}") from error


def _located(message: str, table: dict[str, Any]) -> str:
    """msgspec's message, with the claim that it concerns named as its author knows it."""
    found = re.fullmatch(r"(.*) - at `\$\.claim\[(\d+)\]\.?(.*)`", message, re.DOTALL)
    if not found:
        return message
    problem, index, key = found[1], int(found[2]), found[3]
    entry = table["claim"][index]
    name = f" ({entry['id']!r:.80})" if isinstance(entry, dict) and "id" in entry else ""
    return f"claim {index + 1}{name}: {key}{': ' * bool(key)}{problem}"


def _refuse_repeats(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{what} {name!r} appears {count} times")
