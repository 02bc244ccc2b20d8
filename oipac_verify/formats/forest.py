"""Decision trees as flat arrays: the form in which every built-in class stores its voters."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.arrays import FloatArray, IntArray
from oipac_verify.formats.container import Section

__all__ = ["AT_LEAST", "AT_MOST", "KINDS", "LEAF", "MISSING", "OTHER_THAN", "Forest"]

LEAF = -1
AT_LEAST, AT_MOST, OTHER_THAN = KINDS = range(3)
"""A row goes right if its cell is at least, at most, or other than the node's value."""

MISSING = -1
"""The value with which a node names the missing cells of a text column."""


class Forest(Section, frozen=True):
    """Trees one after another, with `sizes` nodes each.

    A tree lists its nodes level by level, so its i-th split, counted from 0, has the children
    2i + 1 and 2i + 2. A split's test is 3·feature + kind. A leaf's is −1, and its value is ±1.
    """

    sizes: IntArray
    tests: IntArray
    values: FloatArray

    def __post_init__(self) -> None:
        sizes, tests, nodes = self.sizes, self.tests, len(self.values)
        if sizes.ndim != 1 or not len(sizes) or (nodes,) != tests.shape or self.values.ndim != 1:
            raise ValueError("the voters need a list of sizes, and one test for each value")
        if sizes.min() < 1 or sizes.max() > nodes or sizes.astype(np.int64).sum() != nodes:
            raise ValueError("the voters' sizes must be positive, and add up to their nodes")
        if tests.min() < LEAF or tests.max() >= 2**31:
            raise ValueError("a voter's test must be -1, or name a feature")
        # A split promises two nodes and each node keeps one promise, so a tree ends at the first
        # node that leaves none open. That is where this running sum reaches a new low.
        lows = np.minimum.accumulate(np.where(tests == LEAF, -1, 1).cumsum()).clip(max=0)
        ends = np.flatnonzero(np.diff(lows, prepend=0))
        if not np.array_equal(ends + 1, sizes.astype(np.int64).cumsum()):
            raise ValueError("each voter must be one whole tree")
        if (np.abs(self.values[tests == LEAF]) != 1).any():
            raise ValueError("a leaf must vote 1 or -1")

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def roots(self) -> NDArray[Any]:
        """The place of each tree's first node."""
        sizes = self.sizes.astype(np.int64)
        return np.append(0, sizes[:-1].cumsum())

    @property
    def children(self) -> NDArray[Any]:
        """The place of each split's left child. The right one follows it."""
        # Before it come a root for each tree so far, and two children for each earlier split.
        steps = np.zeros(len(self.tests), np.int32)
        steps[1:] = 2 * (self.tests[:-1] != LEAF).view(np.int8)
        steps[self.roots] += 1
        return steps.cumsum(dtype=np.int32)

    @classmethod
    def of(cls, trees: Sequence[Sequence[tuple[int, float]]]) -> Self:
        """From a list of (test, value) for each tree."""
        nodes = np.array([node for tree in trees for node in tree], dtype=np.float64)
        sizes = np.array([len(tree) for tree in trees])
        return cls(sizes, nodes[:, 0].astype(np.int32), nodes[:, 1].copy())

    @classmethod
    def joined(cls, parts: Sequence["Forest"]) -> Self:
        """All the parts' trees, in order."""
        fields = zip(*((part.sizes, part.tests, part.values) for part in parts), strict=True)
        return cls(*map(np.concatenate, fields))

    def first_difference(self, other: "Forest") -> dict[str, Any] | None:
        """The first node at which two forests of as many trees differ; None if they are equal.

        The nodes alone say where each tree ends, so the sizes need no comparing.
        """
        common = min(len(self.tests), len(other.tests))
        differs = self.tests[:common] != other.tests[:common]
        differs |= self.values[:common] != other.values[:common]
        if not differs.any():
            return None
        place = int(differs.argmax())
        tree = int(self.roots.searchsorted(place, "right")) - 1
        return {
            "voter": tree + 1,
            "node": place - int(self.roots[tree]) + 1,
            "stored": self._node_text(place),
            "recomputed": other._node_text(place),
        }

    def _node_text(self, place: int) -> str:
        test, value = int(self.tests[place]), float(self.values[place])
        if test == LEAF:
            return f"a leaf that votes {value:+.0f}"
        feature, kind = divmod(test, len(KINDS))
        return f"feature {feature + 1} {('≥', '≤', 'is not category')[kind]} {value}"
