"""Gibbs votes of thresholds and stumps: a pass over the cuts near the best, for each row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.run import Scores
from oipac_verify.learner.pac.loops import run_loop
from oipac_verify.learner.pac.ranks import Ranks
from oipac_verify.specification.gibbs import GRID

__all__ = ["Stumps", "Thresholds"]

Array = NDArray[Any]


class Thresholds(Ranks):
    """Each cut is the hypothesis that is +1 above it."""

    mirrored = False

    def least(self, t: int) -> int:
        return int(self._best(self._losses(t), t).min())

    def votes(self, times: range, lowest: int, tables: NDArray[np.int64]) -> Scores:
        losses = self._losses(times[0])
        # Losses never fall, so a cut that is out of reach now stays so throughout.
        live = self._best(losses, times[0]) < lowest + sum(tables.shape) - 2
        features = np.flatnonzero(live.any(axis=1))
        # The first cut of each dead run stands in for the queries in that run.
        kept = live[features]
        kept[:, 1:] |= live[features, :-1]
        kept[:, 0] = True
        rows, cuts = np.nonzero(kept)
        places = kept.cumsum(dtype=np.int32).reshape(kept.shape) - 1
        cells = np.array(
            [
                2 * row.take(self.cells[j] >> 1) + (self.cells[j] & 1)
                for j, row in zip(features, places, strict=True)
            ]
        )
        spread = None
        if len(features) == 1 and 2 * len(cuts) < cells.size:
            spread, cells = cells[0], np.arange(2 * len(cuts))[None]
        ranks = np.take_along_axis(places, self.ranks[features, times[0] : times[-1]], axis=1)
        votes = np.zeros(cells.shape[1], dtype=np.int64)
        run_loop(
            _vote,
            len(times) * (len(cuts) + cells.size),
            times[0],
            self.labels[times[0] : times[-1]].astype(np.int32),
            np.ascontiguousarray(ranks.T + 1, dtype=np.uint32),
            np.append(places[:, 0], len(cuts)).astype(np.uint32),
            losses[features[rows], cuts],
            self.births[features[rows], cuts],
            cells.astype(np.uint32),
            self.mirrored,
            lowest,
            tables,
            np.empty(4 * len(cuts), dtype=np.int64),
            votes,
        )
        return votes if spread is None else votes[spread]

    def _losses(self, t: int) -> Array:
        return self.heights(t) + self.count(t, -1)

    def _best(self, losses: Array, t: int) -> Array:
        return np.minimum(losses, t - losses) if self.mirrored else losses


class Stumps(Thresholds):
    """Each cut is also the hypothesis that is +1 below it."""

    mirrored = True


def _vote(
    first: int,
    labels: Array,
    splits: Array,
    starts: Array,
    losses: Array,
    births: Array,
    cells: Array,
    mirrored: bool,
    lowest: int,
    tables: Array,
    shares: Array,
    votes: Array,
) -> None:
    """Add each query's vote after `first` rows, and again after each of the next `labels`.

    Feature j owns the cuts from `starts[j]`, and those before `splits[step, j]` call that step's
    row +1. A query in the gap of a cut doubles it: one copy calls the query +1, the other −1.
    `shares` holds, for each cell, what its feature adds to the margin and to the total weight.
    """
    reach = tables.shape[1] - 1
    for step in range(len(labels) + 1):
        t = first + step
        low, high = t, 0
        for c in range(len(losses)):
            low, high = min(low, losses[c]), max(high, losses[c])
        least = min(low, t - high) if mirrored else low
        table = tables[least - lowest]
        net_sum = total = 0
        for j in range(len(cells)):
            below = 0
            for c in range(starts[j], starts[j + 1]):
                rising = table[np.uint32(min(losses[c] - least, reach))]
                falling = table[np.uint32(min(t - losses[c] - least, reach))] if mirrored else 0
                net, mass, listed = rising - falling, rising + falling, births[c] <= t
                at = np.uint32(4 * c)
                shares[at], shares[at + 1] = 2 * below + net, mass
                # A query equal to a value already seen is in no gap, and doubles nothing.
                shares[at + 2] = 2 * below + net + listed * net
                shares[at + 3] = mass - listed * mass
                below += listed * net
                total += listed * mass
            net_sum += below
        for q in range(len(votes)):
            margin, weight = -net_sum, total
            for j in range(len(cells)):
                margin += shares[2 * cells[j, q]]
                weight += shares[2 * cells[j, q] + 1]
            unit = weight // GRID
            vote = margin // unit
            rest = (margin - vote * unit) * GRID - vote * (weight - unit * GRID)
            votes[q] += vote + (2 * rest >= weight)
        if step < len(labels):
            for j in range(len(cells)):
                erring = (splits[step, j], starts[j + 1])
                if labels[step] < 0:
                    erring = (starts[j], splits[step, j])
                for c in range(*erring):
                    losses[c] += 1
