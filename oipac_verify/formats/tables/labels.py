"""The values that labels take: their order, and which of them mean +1."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, TypeAlias

from oipac_verify.errors import InputError
from oipac_verify.formats.tables.record import NUMBER, NotInTableError, label_key, listed
from oipac_verify.formats.tables.selection import members
from oipac_verify.formats.tables.table import is_missing

Signs: TypeAlias = tuple[tuple[str, ...], tuple[str, ...]]
"""The label values that mean +1, and those that mean −1."""

_POSITIVE = frozenset(["yes", "y", "t", "+", "pos", "positive", "pass", "present", "on"])
_NEGATIVE = frozenset(["no", "n", "f", "-", "neg", "negative", "fail", "absent", "off", "none"])
_NEGATION = re.compile(r"(not?|non)[ _-]")


def values_among(spellings: Iterable[str], named: Iterable[Any] = ()) -> list[str]:
    """One spelling of each value, from negative to positive.

    A mark for a missing value, such as NA, is a value only if the user `named` it.
    """
    kept, values = set(map(label_key, named)), {}
    for spelling in sorted(spellings, reverse=True):
        key = label_key(spelling)
        if key in kept or not is_missing(spelling):
            values[key] = key if NUMBER.fullmatch(spelling.lower().replace(",", ".")) else spelling
    return sorted(values.values(), key=_rank)


def _rank(value: str) -> tuple[int, Decimal, str]:
    """Order values from negative to positive: by meaning, by number, then alphabetically."""
    key = label_key(value)
    if NUMBER.fullmatch(key):
        return (0 if Decimal(key) > 0 else -1), Decimal(key), ""
    negative = key in _NEGATIVE or _NEGATION.match(key) is not None
    return (key in _POSITIVE) - negative, Decimal(0), key


def split_values(values: Sequence[str], positive: Any, place: str) -> Signs:
    """Divide the values as the user says, or by their order if `positive` is None."""
    keys = [label_key(value) for value in values]
    if positive is None:
        lone_negative = len(values) == 1 and _rank(values[0])[0] < 0
        chosen = set() if lone_negative else set(keys[-1:])
    else:
        chosen = set(map(label_key, members(positive)))
        if absent := sorted(chosen - set(keys)):
            raise NotInTableError(
                f"{place}: the positive label {listed(absent)} does not occur; "
                f"the values are {listed(values)}"
            )
        if len(keys) > 1 and len(chosen) in (0, len(keys)):
            raise InputError(f"{place}: --positive must take some of {listed(values)}, not all")
    return (
        tuple(value for value, key in zip(values, keys, strict=True) if key in chosen),
        tuple(value for value, key in zip(values, keys, strict=True) if key not in chosen),
    )
