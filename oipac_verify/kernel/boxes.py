"""Branch and bound: a term is positive on a box if Taylor enclosures show it on every piece."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import factorial

from flint import arb

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.balls import Program
from oipac_verify.kernel.calculus import derivative, smoothness_conditions
from oipac_verify.kernel.sequent import FaultyEvidenceError
from oipac_verify.kernel.terms import RELATIONS, Comparison, Term
from oipac_verify.runtime.deadline import Deadline
from oipac_verify.runtime.settings import working_precision

__all__ = ["holds_between", "show_positive"]

_BITS = 192
_MAX_HALVINGS = 400

_Piece = dict[str, tuple[arb, arb]]


class _Conditions:
    """Comparisons, each tested for holding on the whole of a box."""

    def __init__(self, items: Sequence[Comparison]) -> None:
        self._tests = [RELATIONS[item.sign] for item in items]
        self._gaps = Program([item.gap for item in items])

    def __call__(self, box: Mapping[str, arb]) -> list[bool]:
        return [test(gap, 0) for test, gap in zip(self._tests, self._gaps(box), strict=True)]


class _Expansion:
    """Taylor's formula in one variable, with Lagrange's remainder."""

    def __init__(self, term: Term, name: str, order: int) -> None:
        slopes = [derivative(term, name)]
        while len(slopes) < order:
            slopes.append(derivative(slopes[-1], name))
        self.name = name
        self.smooth = _Conditions(smoothness_conditions(term, name))
        self._leading, self._last = Program(slopes[:-1]), Program(slopes[-1:])

    def change(self, centred: Mapping[str, arb], whole: Mapping[str, arb]) -> arb:
        """Enclose the change as the variable leaves its value in `centred`, within `whole`."""
        offset, power, total = whole[self.name] - centred[self.name], arb(1), arb(0)
        for order, slope in enumerate(self._leading(centred) + self._last(whole), start=1):
            power *= offset
            total += slope * power / factorial(order)
        return total


class _Bound:
    """Tests one term for being positive on a piece."""

    def __init__(self, term: Term, names: Sequence[str]) -> None:
        self.value = Program([term])
        try:
            order = 4 if len(names) == 1 else 2
            self._expansions = [_Expansion(term, name, order) for name in names]
        except FaultyEvidenceError:
            self._expansions = []

    def is_positive(self, box: Mapping[str, arb]) -> bool:
        """Walk from the centre one variable at a time, adding up the changes."""
        if self.value(box)[0] > 0:
            return True
        if not self._expansions or not all(all(item.smooth(box)) for item in self._expansions):
            return False
        reached = {name: ball.mid() for name, ball in box.items()}
        total = self.value(reached)[0]
        for expansion in self._expansions:
            widened = {**reached, expansion.name: box[expansion.name]}
            total += expansion.change(reached, widened)
            reached = widened
        return bool(total > 0)


def holds_between(item: Comparison, start: Mapping[str, Term], end: Mapping[str, Term]) -> bool:
    """Whether one enclosure shows `item` true, where defined, on the box that two points span."""
    with working_precision(_BITS):
        box = {name: arb.union(*Program([start[name], end[name]])({})) for name in start}
        return all(_Conditions([item])(box))


def show_positive(
    term: Term,
    box: Mapping[str, tuple[Term, Term]],
    hypotheses: Sequence[Comparison],
    deadline: Deadline,
) -> int:
    """Show `term` > 0 at each point of `box` at which it is defined and `hypotheses` hold.

    The box has closed terms for ends, and covers every variable of the term and the
    hypotheses. Returns the number of pieces examined; raises `UndecidedError` otherwise.
    """
    with working_precision(_BITS):
        bound = _Bound(term, list(box))
        violated = _Conditions([item.negated() for item in hypotheses])
        ends = {name: Program(pair)({}) for name, pair in box.items()}
        start = {name: (low.lower(), high.upper()) for name, (low, high) in ends.items()}
        # Invariant: the pending pieces cover every point not yet shown positive or excluded.
        pending: list[tuple[_Piece, int]] = [(start, 0)]
        examined = 0
        while pending:
            deadline.remaining()
            piece, halvings = pending.pop()
            examined += 1
            balls = {name: low.union(high) for name, (low, high) in piece.items()}
            if any(violated(balls)) or bound.is_positive(balls):
                continue
            if halvings > _MAX_HALVINGS or not piece:
                raise UndecidedError(f"enclosures do not show that {term} is positive")
            name = list(piece)[halvings % len(piece)]
            low, high = piece[name]
            middle = ((low + high) / 2).mid()
            pending += [
                ({**piece, name: half}, halvings + 1) for half in ((low, middle), (middle, high))
            ]
        return examined
