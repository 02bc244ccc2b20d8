"""How a leave-one-out rule compares with the best that the class allows, over every labeling."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.auditing.baselines import clipped_weights, erm_weights, nearest_neighbour_weights
from oipac_verify.auditing.probing import Answers, probe
from oipac_verify.auditing.rule_results import ComparisonResult, Labeling, RuleResult, names_a_file
from oipac_verify.classes.geometry import Geometry
from oipac_verify.classes.vertices import from_vertices, to_vertices
from oipac_verify.errors import InputError
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import CubeCertificate, Cut, Orientation, Rule, Weights
from oipac_verify.formats.patterns import to_matrix, to_strings
from oipac_verify.formats.tables import Selection
from oipac_verify.learner.least_bound import least_orientation
from oipac_verify.learner.problem import pose
from oipac_verify.results import check_destination
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.numbers import Rational, parse_rational

__all__ = ["RULES", "audit_rule", "compare_rules"]


class _Instance:
    def __init__(self, data: Any, hypotheses: Any, table: Mapping[str, Any]) -> None:
        given: dict[str, Any] = {"points" if isinstance(data, Integral) else "data": data}
        self.problem = pose(**given, hypotheses=hypotheses, selection=Selection(**table))
        self.hypotheses, self.n = hypotheses, self.problem.n
        self.points: NDArray[Any] = np.asarray(self.problem.points)
        self.patterns = to_vertices(to_matrix(self.problem.trace))
        self.geometry = Geometry.of(self.patterns, self.n)

    @cached_property
    def optimum(self) -> tuple[Orientation, tuple[Cut, ...]]:
        orientation, cuts = least_orientation(self.geometry)
        if orientation is None:
            raise RuntimeError("no orientation was found, though no coefficient was fixed")
        return orientation, cuts

    @cached_property
    def paper_weights(self) -> Weights:
        from oipac_verify.learner.weights import paper_weights

        return paper_weights(self.patterns, self.n)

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


def _gibbs(instance: _Instance) -> Weights:
    from oipac_verify.learner.pac.gibbs_cube import gibbs_rule

    return Weights(*gibbs_rule(instance.hypotheses, instance.points))


def _optimal(instance: _Instance) -> Weights:
    outgoing = instance.optimum[0].outgoing.astype(np.int64)
    return Weights(1, from_vertices(outgoing, instance.n).astype(np.uint8))


RULES: Mapping[str, Callable[[_Instance], Weights]] = {
    "erm": lambda instance: erm_weights(instance.patterns, instance.n),
    "nearest-neighbour": lambda instance: nearest_neighbour_weights(instance.points),
    "paper-weights": lambda instance: instance.paper_weights,
    "clipped": lambda instance: clipped_weights(instance.paper_weights, instance.geometry),
    "gibbs": _gibbs,
    "optimal": _optimal,
}


def audit_rule(
    rule: Any,
    data: Any,
    hypotheses: Any,
    *,
    a_squared: Rational | None = None,
    b: Rational | None = None,
    answers: Answers = None,
    transductive: bool = False,
    cluster: str | None = None,
    output: PathLike | None = None,
    **table: Any,
) -> RuleResult:
    """Run a rule on every labeling of the points, in n·2ⁿ calls spread over the cores.

    Parameters
    ----------
    rule
        A scikit-learn classifier, or a function of the other points (a matrix), their ±1 labels
        and the query point. It returns ±1, a bool or a score from -1 to 1.
    data
        A count of points in general position, an array or a table.
    hypotheses
        The class that the rule competes with: a name or your own object.
    a_squared, b
        A stated bound. If only one is given, the other is 0.
    answers
        "probability" if the rule returns the chance of +1, as `predict_proba` does.
    transductive
        Whether the function takes all the points, the labels with 0 in the hidden place, and that
        place.
    cluster
        The address of a Dask scheduler.
    output
        A .json or .npz file for the certificate.
    **table
        `label`, `features`, `ignore`, `rows`, `positive` and `header` choose from a table.

    Returns
    -------
    RuleResult
        The rule's least bound and worst labelings. It is false if the stated bound is broken.

    Raises
    ------
    NotDeterministicError
        If the rule answers one question in two ways.
    InputError
        If the rule fails, or the input cannot be used.

    Examples
    --------
    >>> found = audit_rule(lambda points, labels, query: labels.sum() > 0, 6, "thresholds", b=2)
    >>> print(found.bound, "against", found.optimal)
    a² = 0, b = 6 against a² = 1, b = 1
    >>> found.meets, found.counterexample
    (False, Labeling(labels='---+++', loss=Fraction(6, 1), best_errors=0))
    """
    check_destination(output, data)
    stated, instance = _stated(a_squared, b), _Instance(data, hypotheses, table)
    weights, rounded = probe(rule, instance.points, answers, transductive, cluster)
    assumptions = ["the rule answers in use as it did, twice, on each question here"]
    if rounded:
        assumptions.append(f"its chances may be rounded to multiples of 1/{weights.denominator}")
    return instance.audit(weights, stated, *assumptions).saved_to(output)


def compare_rules(
    data: Any,
    hypotheses: Any,
    *,
    rules: Sequence[str] | None = None,
    a_squared: Rational | None = None,
    b: Rational | None = None,
    output: PathLike | None = None,
    **table: Any,
) -> ComparisonResult:
    """Audit the built-in rules on every labeling of the points, in about 3ⁿ steps.

    Parameters
    ----------
    data, hypotheses, a_squared, b, **table
        As for `audit_rule`.
    rules
        Some of the names in `RULES`; by default all.
    output
        A folder for each rule's certificate, or a .json or .npz file for the result's own.

    Returns
    -------
    ComparisonResult
        A mapping from each name to its `RuleResult`.

    Raises
    ------
    InputError
        If a rule is unknown, or the input cannot be used.

    Examples
    --------
    >>> print(compare_rules(8, "thresholds", rules=["erm"])["erm"].worst)
    Labeling(labels='-++++---', loss=Fraction(7, 1), best_errors=3)
    """
    names = [rules] if isinstance(rules, str) else list(rules or RULES)
    if unknown := [name for name in names if name not in RULES]:
        raise InputError(f"the rule {unknown[0]!r} is unknown; the rules are {', '.join(RULES)}")
    if output is not None and names_a_file(output):
        check_destination(output, data)
    elif output is not None and Path(output).is_dir():
        for name in names:
            check_destination(Path(output) / f"{name}.npz", data)
    stated, instance = _stated(a_squared, b), _Instance(data, hypotheses, table)
    audits = {name: instance.audit(RULES[name](instance), stated) for name in names}
    return ComparisonResult(audits).saved_to(output)


def _stated(a_squared: Rational | None, b: Rational | None) -> Bound | None:
    if a_squared is None and b is None:
        return None
    coefficients = parse_rational(a_squared or 0, "a²"), parse_rational(b or 0, "b")
    if min(coefficients) < 0:
        raise InputError("a stated bound cannot have a negative coefficient")
    return Bound.of(*coefficients)
