"""Which rows train and which validate, as in the proof of Theorem 1."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.run import block_size, check_seed

__all__ = ["blocks", "permutation", "shuffle", "words"]


def blocks(n: int) -> tuple[slice, slice]:
    """Observations 1 to 2k − 1 train, and 2k to 3k − 1 validate. The rest go unused.

    >>> blocks(10)
    (slice(0, 5, None), slice(5, 8, None))
    """
    k = block_size(n)
    middle = max(2 * k - 1, 0)
    return slice(0, middle), slice(middle, middle + k)


def words(key: bytes, count: int) -> NDArray[np.uint64]:
    """The first little-endian 64-bit words of SHAKE-256 of the key."""
    return np.frombuffer(hashlib.shake_256(key).digest(8 * count), dtype="<u8")


def permutation(key: bytes, n: int) -> NDArray[np.intp]:
    """The positions 0 to n − 1, sorted by their words of the key, and equal words by position."""
    return words(key, n).argsort(kind="stable")


def shuffle(n: int, seed: int) -> NDArray[np.intp]:
    """The order of rows in a run of version 1, which whoever orders the table can choose.

    >>> shuffle(7, seed=0).tolist()
    [3, 0, 6, 1, 5, 2, 4]
    """
    return permutation(f"oipac shuffle {check_seed(seed)}".encode(), n)
