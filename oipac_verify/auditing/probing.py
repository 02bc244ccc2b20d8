"""Running someone's leave-one-out rule on every edge of the cube.

An edge is a hidden point and the labels of the others. The rule is asked about edges, never about
labelings, so there is no hidden label that it could see.
"""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes.vertices import from_vertices, pattern_of
from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.cube import Weights
from oipac_verify.runtime.pool import Failure, run_tasks

__all__ = ["MAX_PROBED_POINTS", "Answers", "NotDeterministicError", "probe"]

MAX_PROBED_POINTS = 18

Answers: TypeAlias = Literal["score", "probability"] | None

_EDGES_PER_TASK = 256
_SIMPLE_DENOMINATOR = 10**4
_GRID = 2**48
_TOLERANCE = 2.0**-48


class NotDeterministicError(InputError):
    """A rule gave two `answers` for the point `hidden`, given the same `labels` of the others."""

    def __init__(self, hidden: int, labels: str, answers: tuple[float, float]) -> None:
        super().__init__(hidden, labels, answers)
        self.hidden, self.labels, self.answers = hidden, labels, answers

    def __str__(self) -> str:
        return (
            f"the rule is not deterministic: on the labels {self.labels} it answered "
            f"{self.answers[0]!r} and then {self.answers[1]!r}; fix its seed, or have it return "
            "its mean"
        )


@dataclass(frozen=True)
class _Probe:
    rule: Any
    points: NDArray[Any]
    answers: Answers
    transductive: bool

    def __call__(self, task: tuple[int, range]) -> NDArray[np.float64]:
        if not hasattr(self.rule, "fit"):
            return self.ask_all(self.rule, *task)
        import sklearn

        # Tiny samples make classifiers warn, and the points are known to be finite.
        with warnings.catch_warnings(action="ignore"), sklearn.config_context(assume_finite=True):
            return self.ask_all(self.refit, *task)

    def ask_all(self, rule: Callable[..., Any], p: int, edges: range) -> NDArray[np.float64]:
        n = len(self.points)
        others, query = np.delete(self.points, p, axis=0), self.points[p]
        found = np.empty(len(edges))
        for i, labels in enumerate(_labels(edges, n)):
            # Copies, because a rule may change its arguments.
            if self.transductive:
                arguments = self.points.copy(), np.insert(labels, p, 0), p
            else:
                arguments = others.copy(), labels.copy(), query.copy()
            try:
                found[i] = self.number(rule(*arguments))
            except Exception as error:
                reason = Failure.of(error).reason
                where = _shown(p, edges[i], n)
                raise InputError(f"the rule failed on the labels {where}: {reason}") from error
        return found

    def refit(self, points: NDArray[Any], labels: NDArray[Any], query: NDArray[Any]) -> Any:
        from sklearn.base import clone

        model = clone(self.rule)
        try:
            model.fit(points, labels)
        except ValueError:
            if len(set(labels)) != 1:
                raise
            return labels[0] > 0  # Many classifiers refuse a sample with one label.
        if self.answers == "probability":
            return model.predict_proba(query[None])[0, model.classes_ == 1].sum()
        return model.predict(query[None])

    def number(self, answer: Any) -> float:
        low = 0.0 if self.answers == "probability" else -1.0
        value = answer.item() if getattr(answer, "size", 0) == 1 else answer
        if isinstance(value, bool):
            return 1.0 if value else low
        if not hasattr(value, "__float__") or not low - _TOLERANCE <= value <= 1 + _TOLERANCE:
            raise InputError(f"it returned {answer!r:.60}, not a number from {low:g} to 1")
        return min(max(float(value), low), 1.0)


def probe(
    rule: Any, points: NDArray[Any], answers: Answers, transductive: bool, cluster: str | None
) -> tuple[Weights, bool]:
    """The rule's chance of erring at each point of each labeling, and whether it was rounded.

    Each edge is asked twice, the second time in the opposite order, so that an answer that depends
    on chance or on earlier calls shows.
    """
    n = len(points)
    _check_arguments(rule, n, answers, transductive)
    edges = range(2 ** (n - 1))
    tasks = [
        (p, edges[i : i + _EDGES_PER_TASK]) for p in range(n) for i in edges[::_EDGES_PER_TASK]
    ]
    tasks += [(p, block[::-1]) for p, block in reversed(tasks)]
    ask = _Probe(rule, points, answers, transductive)
    ask((0, edges[:2]))  # A rule that cannot run at all should say so at once.
    blocks = []
    for result in run_tasks(ask, tasks, description="Asking the rule", cluster=cluster):
        if isinstance(result, Failure):
            raise InputError(result.reason)
        blocks.append(result)
    first, second = np.split(np.concatenate(blocks), 2)
    second = second[::-1]
    if (first != second).any():
        i = int((first != second).argmax())
        p, edge = divmod(i, len(edges))
        raise NotDeterministicError(p, _shown(p, edge, n), (float(first[i]), float(second[i])))
    if answers is None and 0 <= first.min() < first.max():
        raise InputError(
            "the rule never returns a negative number. If it returns 0/1 labels or chances of +1, "
            "pass answers='probability'; if it returns scores from -1 to 1, pass answers='score'"
        )
    chances = first if answers == "probability" else (1 + first) / 2
    return _weights(chances.reshape(n, -1))


def _check_arguments(rule: Any, n: int, answers: Answers, transductive: bool) -> None:
    if n > MAX_PROBED_POINTS:
        raise LimitError(f"{n} points are past the limit of {MAX_PROBED_POINTS} for running a rule")
    if answers not in (None, "score", "probability"):
        raise InputError(f"answers is {answers!r}; choose 'score' or 'probability'")
    if not (callable(rule) or hasattr(rule, "fit")):
        raise InputError(f"the rule is {rule!r:.60}; give a function or a scikit-learn classifier")
    if transductive and hasattr(rule, "fit"):
        raise InputError("only a function can be transductive, not a classifier")


def _labels(edges: range, n: int) -> NDArray[np.int64]:
    """For each edge, the labels of the n - 1 points that are shown."""
    return np.where(from_vertices(np.array(edges), n)[:, :-1], 1, -1)


def _shown(p: int, edge: int, n: int) -> str:
    signs = pattern_of(edge, n - 1)
    return f"{signs[:p]}?{signs[p:]}"


def _weights(chances: NDArray[np.float64]) -> tuple[Weights, bool]:
    """From the chance of saying +1 on each edge of each direction."""
    n = len(chances)
    denominator = _common_denominator(chances)
    scale = denominator or _GRID
    plus = np.rint(chances * scale).astype(np.int64)
    numerators = np.empty((2**n, n), dtype=np.int64)
    for p in range(n):
        ends = numerators.reshape(-1, 2, 1 << p, n)[..., p]
        ends[:, 0] = plus[p].reshape(-1, 1 << p)
        ends[:, 1] = scale - ends[:, 0]
    return Weights(scale, numerators), denominator is None


def _common_denominator(chances: NDArray[np.float64]) -> int | None:
    """The denominator of the simple fractions, such as 1/3, that all the floats stand for."""
    common = 1
    for chance in map(Fraction, np.unique(chances).tolist()):
        simple = chance.limit_denominator(_SIMPLE_DENOMINATOR)
        meant = simple if abs(simple - chance) <= _TOLERANCE else chance
        common = math.lcm(common, meant.denominator)
        if common > 2**40:
            return None
    return common
