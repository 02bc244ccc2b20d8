"""How a leave-one-out rule compares with the best that the class allows, over every labeling."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.auditing.baselines import erm_weights, nearest_neighbour_weights
from oipac_verify.auditing.probing import Answers, probe
from oipac_verify.classes.geometry import Geometry
from oipac_verify.classes.vertices import from_vertices, to_vertices
from oipac_verify.errors import InputError
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import CubeCertificate, Cut, Orientation, Rule, Weights
from oipac_verify.formats.patterns import to_matrix, to_strings
from oipac_verify.formats.tables import Selection
from oipac_verify.learner.least_bound import least_orientation
from oipac_verify.learner.problem import pose
from oipac_verify.runtime.numbers import Rational, parse_rational

__all__ = ["RULES", "Labeling", "RuleResult", "audit_rule", "compare_rules"]


@dataclass(frozen=True)
class Labeling:
    """A rule's leave-one-out loss on some labels, and the errors of the best hypothesis there."""

    labels: str
    loss: Fraction
    best_errors: int


@dataclass(frozen=True)
class RuleResult:
    """One rule on one instance.

    `bound` is the least that the rule meets, and `optimal` the least that any deterministic rule
    can. `by_distance` has a labeling of greatest loss for each number of errors of the best
    hypothesis. `certificate` claims the `stated` bound for the rule, or else its least.
    """

    bound: Bound
    optimal: Bound
    by_distance: tuple[Labeling, ...]
    stated: Bound | None
    counterexample: Labeling | None
    assumptions: tuple[str, ...]
    certificate: CubeCertificate

    @property
    def worst(self) -> Labeling:
        """The labeling on which the loss most exceeds the best hypothesis's errors."""
        return max(self.by_distance, key=lambda labeling: labeling.loss - labeling.best_errors)

    @property
    def meets(self) -> bool | None:
        """Whether the stated bound holds on every labeling; None if none was stated."""
        return None if self.stated is None else self.counterexample is None

    def vacuous(self, bound: Bound) -> bool:
        """Whether the bound allows a rule to err at every point of every labeling."""
        return bound.floor(max(1, self.certificate.vc_dimension), 0) >= self.certificate.n

    def to_json(self) -> dict[str, Any]:
        """This rule's entry in ``oipac rules --json``; exact numbers are strings."""

        def entry(labeling: Labeling) -> dict[str, Any]:
            return {**vars(labeling), "loss": str(labeling.loss)}

        return {
            "a_squared": self.bound.a_squared,
            "b": self.bound.b,
            "vacuous": self.vacuous(self.bound),
            "worst": entry(self.worst),
            "by_distance": list(map(entry, self.by_distance)),
            "meets": self.meets,
            "counterexample": self.counterexample and entry(self.counterexample),
        }


class _Instance:
    def __init__(self, points: Any, hypotheses: Any, table: Mapping[str, Any]) -> None:
        given: dict[str, Any] = {"points" if isinstance(points, Integral) else "data": points}
        self.problem = pose(**given, hypotheses=hypotheses, selection=Selection(**table))
        self.hypotheses, self.n = hypotheses, len(self.problem.trace[0])
        self.points: NDArray[Any] = np.asarray(self.problem.points)
        self.patterns = to_vertices(to_matrix(self.problem.trace))
        self.geometry = Geometry.of(self.patterns, self.n)

    @cached_property
    def optimum(self) -> tuple[Orientation, tuple[Cut, ...]]:
        orientation, cuts = least_orientation(self.geometry)
        if orientation is None:
            raise RuntimeError("no orientation was found, though no coefficient was fixed")
        return orientation, cuts

    def audit(self, weights: Weights, stated: Bound | None, *assumptions: str) -> RuleResult:
        d, scale = self.geometry.d, weights.denominator
        worst = self.geometry.worst_by_distance(weights.numerators.sum(axis=1, dtype=np.int64))
        labels = to_strings(from_vertices(np.array([v for v, _ in worst]), self.n))
        shells = [
            Labeling(labels[rho], Fraction(t, scale), rho) for rho, (_, t) in enumerate(worst)
        ]
        least = Bound.through([shell.loss for shell in shells], d)
        claimed = stated or least
        over = (s for s in shells if s.loss * scale > claimed.floor(d, s.best_errors, scale))
        orientation, cuts = self.optimum
        certificate = CubeCertificate(
            trace=self.problem.trace,
            vc_dimension=self.geometry.vc_dimension,
            rule=Rule(scale, weights.numerators, claimed),
            orientation=orientation,
            cuts=cuts,
            source=self.problem.source,
        )
        assumed = (*assumptions, "the figures are for these points, in this order, only")
        return RuleResult(
            least, orientation.bound, tuple(shells), stated, next(over, None), assumed, certificate
        )


def _paper(instance: _Instance) -> Weights:
    from oipac_verify.learner.weights import paper_weights

    return paper_weights(instance.patterns, instance.n)


def _gibbs(instance: _Instance) -> Weights:
    from oipac_verify.learner.pac.gibbs_cube import gibbs_rule

    return Weights(*gibbs_rule(instance.hypotheses, instance.points))


def _optimal(instance: _Instance) -> Weights:
    outgoing = instance.optimum[0].outgoing.astype(np.int64)
    return Weights(1, from_vertices(outgoing, instance.n).astype(np.uint8))


RULES: Mapping[str, Callable[[_Instance], Weights]] = {
    "erm": lambda instance: erm_weights(instance.patterns, instance.n),
    "nearest-neighbour": lambda instance: nearest_neighbour_weights(instance.points),
    "paper-weights": _paper,
    "gibbs": _gibbs,
    "optimal": _optimal,
}


def audit_rule(
    rule: Any,
    points: Any,
    hypotheses: Any,
    *,
    a_squared: Rational | None = None,
    b: Rational | None = None,
    answers: Answers = None,
    transductive: bool = False,
    cluster: str | None = None,
    **table: Any,
) -> RuleResult:
    """Run a rule on every labeling of the points, in n·2ⁿ calls spread over the cores.

    `rule` is a scikit-learn classifier, or a function of the other points (a matrix), their ±1
    labels and the query point. A `transductive` function instead takes all the points, the labels
    with 0 in the hidden place, and that place. It returns ±1, a bool or a score from -1 to 1; with
    `answers="probability"`, the chance of +1, which a classifier gives by `predict_proba`.

    `points` is a count of points in general position, an array or a table; `table` takes `label`,
    `features`, `ignore`, `rows`, `positive` and `header`. To state a bound, give `a_squared` or
    `b`; the other is 0. `cluster` is the address of a Dask scheduler.

    Raises NotDeterministicError if two runs differ, and InputError if the rule fails.

    >>> found = audit_rule(lambda points, labels, query: labels.sum() > 0, 6, "thresholds", b=2)
    >>> print(found.bound, "against", found.optimal)
    a² = 0, b = 6 against a² = 1, b = 1
    >>> found.meets, found.counterexample
    (False, Labeling(labels='---+++', loss=Fraction(6, 1), best_errors=0))
    """
    stated, instance = _stated(a_squared, b), _Instance(points, hypotheses, table)
    weights, rounded = probe(rule, instance.points, answers, transductive, cluster)
    assumptions = ["the rule answers in use as it did, twice, on each question here"]
    if rounded:
        assumptions.append(f"its chances may be rounded to multiples of 1/{weights.denominator}")
    return instance.audit(weights, stated, *assumptions)


def compare_rules(
    points: Any,
    hypotheses: Any,
    *,
    rules: Sequence[str] | None = None,
    a_squared: Rational | None = None,
    b: Rational | None = None,
    **table: Any,
) -> dict[str, RuleResult]:
    """Audit the built-in `rules`, by default all of `RULES`, in about 3ⁿ steps.

    The other arguments are those of `audit_rule`. Raises InputError for an unknown rule.

    >>> print(compare_rules(8, "thresholds", rules=["erm"])["erm"].worst)
    Labeling(labels='-++++---', loss=Fraction(7, 1), best_errors=3)
    """
    names = [rules] if isinstance(rules, str) else list(rules or RULES)
    if unknown := [name for name in names if name not in RULES]:
        raise InputError(f"the rule {unknown[0]!r} is unknown; the rules are {', '.join(RULES)}")
    stated, instance = _stated(a_squared, b), _Instance(points, hypotheses, table)
    return {name: instance.audit(RULES[name](instance), stated) for name in names}


def _stated(a_squared: Rational | None, b: Rational | None) -> Bound | None:
    if a_squared is None and b is None:
        return None
    coefficients = parse_rational(a_squared or 0, "a²"), parse_rational(b or 0, "b")
    if min(coefficients) < 0:
        raise InputError("a stated bound cannot have a negative coefficient")
    return Bound.of(*coefficients)
