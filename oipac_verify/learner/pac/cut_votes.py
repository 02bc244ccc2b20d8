"""The hot loop of thresholds and stumps: in NumPy for light work, and compiled for heavy work.

A cut's `net` is the weight of "+1 above it" less that of its mirror image, and its `mass` their
sum. A query's margin is the net of the listed cuts below it, less the net of those above. A query
in the gap of a cut doubles it: the two copies cancel in the margin, and both count in the total.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.run import Scores
from oipac_verify.learner.compiled import compiled
from oipac_verify.specification.gibbs import GRID, GRID_BITS, nearest_vote

__all__ = ["Stretch", "array_votes", "compiled_votes"]

Array = NDArray[Any]


class Stretch(NamedTuple):
    """The kept cuts of all features, end to end: feature j has those from `starts[j]`.

    `labels` are those of the rows learned between the `times`. The first `splits[j, i]` cuts of
    feature j call row i +1. The rest is as in `Ranks`, and the losses are used up.
    """

    times: range
    labels: Array
    splits: Array
    starts: Array
    losses: Array
    births: Array
    cells: Array
    mirrored: bool
    lowest: int
    tables: Array


def array_votes(stretch: Stretch) -> Scores:
    """Each query's votes, summed over the stretch."""
    times, labels, splits, starts, losses, births, cells, mirrored, lowest, tables = stretch
    losses, firsts = losses.astype(np.intp), starts[:-1, None]
    cuts = (cells >> 1) + firsts
    # A query that equals a value already seen is in no gap: its cut just lies below it.
    met_from = np.where(cells & 1, births[cuts], times.stop)
    repeats = met_from.min() < times.stop
    bounds = list(zip(starts[:-1].tolist(), starts[1:].tolist(), strict=True))
    votes = np.zeros(cells.shape[1], dtype=np.int64)
    for step, t in enumerate(times):
        least = min(losses.min(), t - losses.max()) if mirrored else losses.min()
        table = tables[least - lowest]
        net = mass = table.take(losses - least, mode="clip")
        if mirrored:
            falling = table.take(t - least - losses, mode="clip")
            net, mass = net - falling, net + falling
        listed = births <= t
        counted = net * listed
        through = counted.cumsum()
        margins, doubled = (2 * (through - counted) + net).take(cuts), mass.take(cuts)
        if repeats:
            met = met_from <= t
            margins += met * net.take(cuts)
            doubled *= ~met
        # The running sum does not restart at each feature, so take off what came before.
        offset = 2 * through[starts[1:-1] - 1].sum() + through[-1]
        votes += nearest_vote(margins.sum(axis=0) - offset, doubled.sum(axis=0) + mass @ listed)
        if step < len(labels):
            for (start, stop), split in zip(bounds, splits[:, step].tolist(), strict=True):
                own = losses[start:stop]
                own[slice(split, None) if labels[step] > 0 else slice(split)] += 1
    return votes


def compiled_votes(stretch: Stretch) -> Scores:
    """The same as `array_votes`."""
    times, labels, splits, starts, losses, births, cells, mirrored, lowest, tables = stretch
    shares = np.empty(4 * np.diff(starts).max(), dtype=np.int64)
    margins, totals, votes = np.zeros((3, cells.shape[1]), dtype=np.int64)
    indices = (np.ascontiguousarray(x, dtype=np.uint32) for x in (splits, starts, 2 * cells))
    buffers = shares, margins, totals, votes
    compiled(_loop)(times[0], labels, *indices, losses, births, mirrored, lowest, tables, *buffers)
    return votes


def _loop(
    first: int,
    labels: Array,
    splits: Array,
    starts: Array,
    slots: Array,
    losses: Array,
    births: Array,
    mirrored: bool,
    lowest: int,
    tables: Array,
    shares: Array,
    margins: Array,
    totals: Array,
    votes: Array,
) -> None:
    """`shares` has two slots for each cell of one feature: its part of the margin and the total.

    Indices are unsigned, which spares Numba a test for negative ones.
    """
    reach = tables.shape[1] - 1
    for step in range(len(labels) + 1):
        t = first + step
        low = high = losses[0]
        for c in range(len(losses)):
            low, high = min(low, losses[c]), max(high, losses[c])
        least = min(low, t - high) if mirrored else low
        table = tables[least - lowest]
        all_net = all_mass = 0
        for j in range(len(slots)):
            below, at = 0, np.uint64(0)
            for c in range(starts[j], starts[j + 1]):
                rising = table[np.uint64(min(losses[c] - least, reach))]
                falling = table[np.uint64(min(t - losses[c] - least, reach))] if mirrored else 0
                net, mass = rising - falling, rising + falling
                listed = -np.int64(births[c] <= t)  # All ones, or zero.
                shares[at], shares[at + np.uint64(1)] = 2 * below + net, mass
                shares[at + np.uint64(2)] = 2 * below + net + (listed & net)
                shares[at + np.uint64(3)] = mass & ~listed
                below += listed & net
                all_mass += listed & mass
                at += np.uint64(4)
            all_net += below
            for q in range(len(votes)):
                margins[q] += shares[slots[j, q]]
                totals[q] += shares[slots[j, q] + np.uint64(1)]
            if step < len(labels):
                split = np.uint32(starts[j] + splits[j, step])
                start, stop = (split, starts[j + 1]) if labels[step] > 0 else (starts[j], split)
                erring = losses[start:stop]
                for c in range(len(erring)):
                    erring[c] += 1
        for q in range(len(votes)):
            margin, total = margins[q] - all_net, totals[q] + all_mass
            margins[q] = totals[q] = 0
            # The float quotient rounds down to the vote or to one less; integers then say which.
            vote = np.int64(np.floor(GRID * (margin / total) + 0.25))
            rest = ((margin - vote * (total >> GRID_BITS)) << GRID_BITS) - vote * (total & GRID - 1)
            votes[q] += vote + (2 * rest >= total)
