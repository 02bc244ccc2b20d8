"""Hall's theorem made to run: an orientation within given capacities, or a cut that forbids one.

This is maximum flow by push and relabel, on the cube itself. Reversing an edge moves one unit of
outdegree from its tail to its head, so the orientation is the whole state: no graph is built, and
each attempt starts from the last.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.learner.compiled import for_cube

__all__ = ["balanced", "reorient"]


def balanced(n: int) -> NDArray[np.int32]:
    """The orientation in which every outdegree is within 1/2 of n/2."""
    # Neighbours differ in parity, so give one parity the even directions and the other the odd.
    alternate = (2**n - 1) & int("01" * n, 2)
    outgoing = np.full(2**n, alternate, dtype=np.int32)
    outgoing[np.bitwise_count(np.arange(2**n)) % 2 == 0] ^= 2**n - 1
    return outgoing


def reorient(outgoing: NDArray[np.int32], capacities: NDArray[Any]) -> NDArray[np.bool_] | None:
    """Reverse edges, in place, until no outdegree exceeds its vertex's capacity.

    Returns None on success. Otherwise it returns the vertices with no path to spare capacity. No
    edge leaves them, none has room and one is overloaded, so they break Hall's condition.

    >>> outgoing = balanced(1)
    >>> reorient(outgoing, np.array([0, 1])), outgoing.tolist()
    (None, [0, 1])
    >>> reorient(outgoing, np.array([0, 0])).tolist()
    [True, True]
    """
    size = len(outgoing)
    excess = np.bitwise_count(outgoing) - capacities.astype(np.int32)
    heights, queue = np.empty((2, size), dtype=np.int32)
    for_cube(_push_relabel, size.bit_length() - 1)(outgoing, excess, heights, queue)
    return heights == size if (excess > 0).any() else None


def _push_relabel(
    outgoing: NDArray[np.int32],
    excess: NDArray[np.int32],
    heights: NDArray[np.int32],
    queue: NDArray[np.int32],
) -> None:
    """Ends with exact heights: the distance to spare capacity, or `size` if there is no path."""
    size = len(outgoing)
    while True:
        reached = 0
        for v in range(size):
            heights[v] = size
            if excess[v] < 0:
                heights[v], queue[reached] = 0, v
                reached += 1
        # Search breadth first, against the arrows. The front of the queue is no longer needed by
        # then, so the overloaded vertices that are met are collected there.
        seen = waiting = 0
        while seen < reached:
            v = queue[seen]
            seen += 1
            if excess[v] > 0:
                queue[waiting] = v
                waiting += 1
            incoming = ~outgoing[v] & (size - 1)
            while incoming:
                bit = incoming & -incoming
                incoming ^= bit
                if heights[v ^ bit] == size:
                    heights[v ^ bit], queue[reached] = heights[v] + 1, v ^ bit
                    reached += 1
        if not waiting:
            return
        # Each overloaded vertex in turn reverses edges that lead to a lower height. After many
        # vertices have had to rise, the heights are measured afresh.
        first = relabels = 0
        while waiting and 2 * relabels <= size:
            v = queue[first % size]
            first, waiting = first + 1, waiting - 1
            while excess[v] > 0 and heights[v] < size:
                untried, lowest = outgoing[v] & (size - 1), size - 1
                while untried and excess[v] > 0:
                    bit = untried & -untried
                    untried ^= bit
                    u = v ^ bit
                    if heights[u] < heights[v]:
                        outgoing[v] ^= bit
                        outgoing[u] ^= bit
                        excess[v] -= 1
                        excess[u] += 1
                        if excess[u] == 1:
                            queue[(first + waiting) % size] = u
                            waiting += 1
                    elif heights[u] < lowest:
                        lowest = heights[u]
                if excess[v] > 0:
                    heights[v] = lowest + 1
                    relabels += 1
