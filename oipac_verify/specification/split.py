"""Which rows train and which validate, as in the proof of Theorem 1."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.run import block_size, check_seed

__all__ = ["blocks", "shuffle"]


def blocks(n: int) -> tuple[slice, slice]:
    """Observations 1 to 2k − 1 train, and 2k to 3k − 1 validate. The rest go unused.

    >>> blocks(10)
    (slice(0, 5, None), slice(5, 8, None))
    """
    k = block_size(n)
    middle = max(2 * k - 1, 0)
    return slice(0, middle), slice(middle, middle + k)


def shuffle(n: int, seed: int) -> NDArray[np.intp]:
    """The positions of n rows, in the order used. It depends on no data and no library.

    Position i has as its key the i-th little-endian 64-bit word of SHAKE-256 of the text
    ``oipac shuffle SEED``. Positions are sorted by key, and equal keys by position.

    >>> shuffle(7, seed=0).tolist()
    [3, 0, 6, 1, 5, 2, 4]
    """
    stream = hashlib.shake_256(f"oipac shuffle {check_seed(seed)}".encode()).digest(8 * n)
    return np.argsort(np.frombuffer(stream, dtype="<u8"), kind="stable")
