"""The types of a certificate's bulk fields: lists in JSON, binary members in an archive."""

from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

__all__ = ["FloatArray", "IntArray", "decode_array"]

if TYPE_CHECKING:
    IntArray: TypeAlias = NDArray[Any]
    FloatArray: TypeAlias = NDArray[np.float64]
else:

    class _Marker(type):
        def __instancecheck__(cls, value):
            return isinstance(value, np.ndarray)

    class IntArray(metaclass=_Marker):
        """A vector or matrix of any integer dtype, or of Python integers past 64 bits.

        Nothing else is promised: check the shape and the range, then widen, before arithmetic.
        """

    class FloatArray(metaclass=_Marker):
        """A vector or matrix of finite float64 values."""


def decode_array(kind: type, value: object) -> NDArray[Any]:
    """msgspec's hook for the two array types; `true` and 1.0 are not integers."""
    integral = kind is IntArray
    array = _from_lists(value, integral) if isinstance(value, list) else value
    if not isinstance(array, np.ndarray) or array.ndim not in (1, 2):
        raise TypeError("Expected a list, or a list of lists")
    # A subclass has its own arithmetic: a mask would hide entries from every check.
    array = np.asarray(array, array.dtype.newbyteorder("="))
    if integral and array.dtype == object:
        _check_types(array.flat, int)
    elif integral and array.dtype.kind not in "iu":
        raise TypeError(f"Expected integers, got {array.dtype}")
    if not integral and not (array.dtype == np.float64 and np.isfinite(array).all()):
        raise TypeError("Expected finite float64 values")
    return array


def _from_lists(value: list[Any], integral: bool) -> NDArray[Any]:
    nested = bool(value) and all(isinstance(row, list) for row in value)
    if nested and len(set(map(len, value))) > 1:
        raise ValueError("Expected rows of one length")
    entries: Iterable[Any] = chain.from_iterable(value) if nested else value
    if not integral:
        # Many JSON writers drop the point from 1.0.
        entries = (x for x in entries if type(x) is not int or abs(x) > 2**53)
    _check_types(entries, int if integral else float)
    try:
        return np.array(value, dtype=np.int64 if integral else np.float64)
    except OverflowError:
        return np.array(value, dtype=object)


def _check_types(entries: Iterable[Any], wanted: type) -> None:
    if others := set(map(type, entries)) - {wanted}:
        raise TypeError(f"Expected `{wanted.__name__}`, got `{min(t.__name__ for t in others)}`")
