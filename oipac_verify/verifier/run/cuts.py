"""Gibbs votes of thresholds and stumps, as chains of nested hypotheses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.run import Labels, Points, Scores
from oipac_verify.specification.gibbs import nearest_vote, weight_table

__all__ = ["Cuts", "Line"]

Array = NDArray[Any]


class Line:
    """One feature. Cut c has c of its distinct training values below it.

    After t rows, cut c is listed if `seen[c] < t`: otherwise no row separates it from cut c + 1.
    A query has the cell 2c if it lies in the gap of cut c, and 2c + 1 if it is the value above.
    """

    def __init__(self, column: Array, labels: Labels, queries: Array) -> None:
        values, firsts, self.ranks = np.unique(column, return_index=True, return_inverse=True)
        self.labels, self.seen = labels, np.append(firsts, -1)
        self.cells = values.searchsorted(queries) + values.searchsorted(queries, "right")

    def losses(self, t: int) -> Array:
        """The mistakes on t rows of "+1 above cut c", for each c."""
        positive = self.labels[:t] > 0
        counts = np.bincount(2 * self.ranks[:t] + 2 + positive, minlength=2 * len(self.seen))
        losses: Array = (counts[1::2] - counts[::2]).cumsum() + np.count_nonzero(~positive)
        return losses


class _Chain:
    """The hypotheses "`sign` above cut c" of one line, from the first to the last that is `live`.

    One more is kept at each end. It has no weight, so it can stand for all the queries beyond it.
    """

    def __init__(self, line: Line, sign: int, losses: Array, live: Array) -> None:
        self.line, self.sign, self.start = line, sign, max(int(live[0]) - 1, 0)
        window = slice(self.start, int(live[-1]) + 2)
        self.losses, self.seen = losses[window].copy(), line.seen[window]
        self.ask((line.cells - 2 * self.start).clip(0, 2 * len(self.seen) - 1))

    def ask(self, cells: Array) -> None:
        self.cells, self.cuts = cells, cells >> 1
        self.met = np.where(cells & 1, self.seen[self.cuts], len(self.line.ranks))

    def learn(self, row: int) -> None:
        split = max(int(self.line.ranks[row]) + 1 - self.start, 0)
        erring = slice(split, None) if self.line.labels[row] == self.sign else slice(split)
        self.losses[erring] += 1

    def tally(self, t: int, least: int, table: Array) -> tuple[Array, Array]:
        weights = table.take(self.losses - least, mode="clip")
        listed = weights * (self.seen < t)
        through = listed.cumsum()
        agreeing = (through - listed + weights).take(self.cuts)
        # A query that equals no row so far lies in the gap of its cut, which is then listed twice.
        total = weights.take(self.cuts) * (self.met >= t) + through[-1]
        return (agreeing if self.sign > 0 else total - agreeing), total


class Cuts:
    """Thresholds (`signs` is 1 alone), or stumps (1 and −1)."""

    def __init__(
        self, points: Points, labels: Labels, queries: Points, *, signs: tuple[int, ...]
    ) -> None:
        self.lines = [Line(x, labels, q) for x, q in zip(points.T, queries.T, strict=True)]
        self.signs = signs

    def least(self, t: int) -> int:
        return min(int(losses.min()) for _, _, losses in self._losses(t))

    def tally(self, t: int, table: Array) -> tuple[Array, Array]:
        least = self.least(t)
        return _tally(self._chains(t, least + len(table)), t, least, table)

    def votes(self, times: range, complexity: int) -> Scores:
        # Losses never fall and tables never shorten, so nothing at this ceiling can gain weight.
        last = self.least(times[-1])
        chains = self._chains(times[0], last + len(weight_table(complexity, last)))
        spread: Array | slice = slice(None)
        if len(chains) == 1:
            cells, spread = np.unique(chains[0].cells, return_inverse=True)
            chains[0].ask(cells)
        votes = np.zeros(len(chains[0].cells), dtype=np.int64)
        for t in times:
            least = min(int(chain.losses.min()) for chain in chains)
            plus, total = _tally(chains, t, least, weight_table(complexity, least))
            votes += nearest_vote(2 * plus - total, total)
            for chain in chains if t < times[-1] else ():
                chain.learn(t)
        return votes[spread]

    def _losses(self, t: int) -> list[tuple[Line, int, Array]]:
        rising = [(line, line.losses(t)) for line in self.lines]
        return [(line, s, up if s > 0 else t - up) for line, up in rising for s in self.signs]

    def _chains(self, t: int, ceiling: int) -> list[_Chain]:
        return [
            _Chain(line, sign, losses, live)
            for line, sign, losses in self._losses(t)
            if len(live := np.flatnonzero(losses < ceiling))
        ]


def _tally(chains: list[_Chain], t: int, least: int, table: Array) -> tuple[Array, Array]:
    plus, total = chains[0].tally(t, least, table)
    for chain in chains[1:]:
        more_plus, more_total = chain.tally(t, least, table)
        plus += more_plus
        total += more_total
    return plus, total
