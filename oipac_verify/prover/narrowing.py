"""The search for neighbouring values of a constant, one proved and one refuted."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from oipac_verify.kernel.judgement import Judgement
from oipac_verify.kernel.terms import Statement
from oipac_verify.prover.bracket import Direction
from oipac_verify.prover.decide import decide
from oipac_verify.prover.grid import Grid
from oipac_verify.runtime.pool import Failure, run_limited
from oipac_verify.specification.claims.links import Obligation
from oipac_verify.specification.claims.vocabulary import literal

__all__ = ["MAX_UNKNOWNS", "Narrowing"]

MAX_UNKNOWNS = 4
"""Undecided values after which the search ends, as each has cost a whole time limit."""

_FACTORS = (2, 10**3, 10**9, 10**24)
_GUESSES = 4


class Narrowing:
    """Tries values of the constant `name` in obligations that mention it, by grid position."""

    def __init__(
        self, obligations: Sequence[Obligation], name: str, grid: Grid, timeout: float
    ) -> None:
        self._obligations, self._name = list(obligations), name
        self._grid, self._timeout = grid, timeout
        self.proved: set[int] = set()
        self.unknown: set[int] = set()
        self.crashes: list[str] = []
        self.failed: dict[int, tuple[Obligation, Judgement]] = {}

    def run(self, start: Fraction, direction: Direction | None) -> tuple[int | None, int | None]:
        """The closest proved and failing positions; without such a pair, one of them at most."""
        for position in self._outwards(start, direction):
            self._try(position)
            if self._closest(direction, ("refuted",)) or len(self.unknown) >= MAX_UNKNOWNS:
                break
        # A value that makes a claim ill-posed bounds the constant too, if no refutation does.
        ends = self._closest(direction, ("refuted",)) or self._closest(direction, ("ill-posed",))
        if ends:
            return self._narrow(*ends)
        if not self.proved:
            return None, next(iter(self.failed), None)
        if direction is None:
            return min(self.proved, key=lambda p: abs(p - self._grid.position(start))), None
        return (min if direction == "min" else max)(self.proved), None

    def _outwards(self, start: Fraction, direction: Direction | None) -> Iterator[int]:
        size = abs(start) or Fraction(1)
        sign = -1 if start < 0 else 1
        scaled = [sign * size * f for factor in _FACTORS for f in (Fraction(1, factor), factor)]
        opposite = [-sign * size * factor for factor in (0, 1, *_FACTORS)]
        first = self._grid.position(start)
        yield first
        for position in map(self._grid.position, scaled + opposite):
            towards_best = (position < first) == (direction == "min")
            if direction is None or first in self.unknown or towards_best == (first in self.proved):
                yield position

    def _closest(
        self, direction: Direction | None, verdicts: tuple[str, ...]
    ) -> tuple[int, int] | None:
        pairs = [
            (good, bad)
            for good in self.proved
            for bad, (_, judgement) in self.failed.items()
            if judgement.verdict in verdicts and direction in (None, "min" if bad < good else "max")
        ]
        return min(pairs, key=lambda pair: abs(pair[0] - pair[1]), default=None)

    def _narrow(self, good: int, bad: int) -> tuple[int, int]:
        step, guesses, fresh = (1 if good > bad else -1), _GUESSES, True
        while abs(good - bad) > 1:
            if fresh:
                bad = self._carry(bad, good)
            inner = sorted(p for p in self.unknown if 0 < (p - bad) * step < (good - bad) * step)
            if len(self.unknown) >= MAX_UNKNOWNS:
                break
            # A witness near the worst point fails right up to the best value, so the next
            # position is worth a try. Such tries are few, because a poor witness gains nothing.
            if fresh and guesses and bad + step not in (good, *inner):
                position, guesses = bad + step, guesses - 1
            else:
                low, high = sorted((good, bad))
                gaps = [(low, inner[0]), (inner[-1], high)] if inner else [(low, high)]
                a, b = max(gaps, key=lambda gap: gap[1] - gap[0])
                if b - a < 2:
                    break
                position = self._grid.middle(a, b)
            self._try(position)
            fresh = position in self.failed
            good = position if position in self.proved else good
            bad = position if fresh else bad
        return good, bad

    def _at(self, obligation: Obligation, position: int) -> Statement:
        return obligation.using().substitute({self._name: literal(self._grid.value(position))})

    def _try(self, position: int) -> None:
        if position in self.proved or position in self.unknown or position in self.failed:
            return
        # The obligation that failed last stands first, and usually spares the others.
        verdicts = set()
        for group in (self._obligations[:1], self._obligations[1:]):
            decisions = decide([self._at(item, position) for item in group], self._timeout)
            for obligation, decision in zip(group, decisions, strict=True):
                verdicts.add(decision.judgement.verdict)
                self.crashes += [decision.judgement.reason] * decision.crashed
                if decision.judgement.verdict in ("refuted", "ill-posed"):
                    self.failed[position] = obligation, decision.judgement
                    self._obligations.sort(key=lambda item: item is not obligation)
                    return
        (self.unknown if "unknown" in verdicts else self.proved).add(position)

    def _carry(self, bad: int, good: int) -> int:
        """Move the failing end as far as its witness still refutes, by the kernel's judgement."""
        obligation, judgement = self.failed[bad]
        if judgement.verdict != "refuted":
            return bad
        witness = dict(judgement.witness or ())
        call = (obligation.using(), witness, self._name, self._grid, bad, good)
        function = "oipac_verify.prover.reach:furthest_failure"
        (found,) = run_limited(
            function, [call], seconds=self._timeout + 1, description="tightening"
        )
        if isinstance(found, Failure):
            return bad
        position, judgement = found
        if judgement.verdict != "refuted":
            return bad
        self.failed[position] = obligation, judgement
        return int(position)
