"""Gibbs votes of thresholds and stumps, from just the cuts that come near the best."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.run import Scores
from oipac_verify.learner.compiled import Allowance
from oipac_verify.learner.pac.cut_votes import Stretch, array_votes, compiled_votes
from oipac_verify.learner.pac.ranks import Ranks

__all__ = ["Stumps", "Thresholds"]

Array = NDArray[Any]

_NUMPY = Allowance(250_000_000)
"""NumPy visits about this many cuts and queries in the time that Numba takes to load."""

_STEP = 6000
"""The overhead of one training row, in the same units."""


class Thresholds(Ranks):
    """Each cut is the hypothesis that is +1 above it."""

    mirrored = False

    def least(self, t: int) -> int:
        return int(self._best(self._losses(t), t).min())

    def votes(self, times: range, lowest: int, tables: NDArray[np.int64]) -> Scores:
        losses = self._losses(times[0])
        # Losses never fall, so a cut that the last table cannot reach now stays out of reach.
        live = self._best(losses, times[0]) < lowest + sum(tables.shape) - 2
        features = np.flatnonzero(live.any(axis=1))
        # The first cut of each dead run is kept, to stand for the queries in that run.
        kept = live[features]
        kept[:, 1:] |= live[features, :-1]
        kept[:, 0] = True
        places = kept.cumsum(axis=1, dtype=np.int32) - 1
        asked = self.cells[features]
        cells = 2 * np.array([p.take(a >> 1) for p, a in zip(places, asked, strict=True)])
        cells += asked & 1
        spread = None
        if len(features) == 1:
            used = np.bincount(cells[0]) > 0
            spread, cells = (used.cumsum() - 1).take(cells[0]), np.flatnonzero(used)[None]
        rows = slice(times[0], times[-1])
        stretch = Stretch(
            times=times,
            labels=self.labels[rows].astype(np.int32),
            splits=np.take_along_axis(places, self.ranks[features, rows], axis=1) + 1,
            starts=np.append(0, kept.sum(axis=1).cumsum()),
            losses=losses[features][kept],
            births=self.births[features][kept],
            cells=cells,
            mirrored=self.mirrored,
            lowest=lowest,
            tables=tables,
        )
        work = len(stretch.losses) + cells.size + _STEP
        light = _NUMPY.covers(work * len(times), ahead=work * (len(self.labels) - times[-1]))
        votes = array_votes(stretch) if light else compiled_votes(stretch)
        return votes if spread is None else votes[spread]

    def _losses(self, t: int) -> Array:
        losses: Array = self.heights(t) + self.count(t, -1)
        return losses

    def _best(self, losses: Array, t: int) -> Array:
        return np.minimum(losses, t - losses) if self.mirrored else losses


class Stumps(Thresholds):
    """Each cut is also the hypothesis that is +1 below it."""

    mirrored = True
