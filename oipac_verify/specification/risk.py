"""The bounds on a run's risk: what they pay for the choices left open, and what they assume.

A maker who has seen the labels can try many runs and keep the best. So each choice that the auditor
does not pin has a charge, which δ is divided by. The reciprocals of a charge sum to at most 1 over
all the ways to choose, so with probability 1 − δ the bounds of all those runs hold together.
"""

from collections.abc import Collection, Sequence
from fractions import Fraction
from math import factorial

from oipac_verify.bounds.bagging import bagging_excess
from oipac_verify.bounds.decimals import exact_text, shown_above
from oipac_verify.bounds.risk import fitted_risk_bound
from oipac_verify.classes import HypothesisClass, is_builtin, reads_predictions
from oipac_verify.formats.run import RunCertificate
from oipac_verify.formats.tables import TableRecord
from oipac_verify.specification.choices import column_sets, label_splits
from oipac_verify.specification.runs import BAGS, MAX_BAGS, default_rule
from oipac_verify.specification.voters import most_changes, width_of

__all__ = [
    "DELTA",
    "assumptions",
    "charges",
    "excess_bounds",
    "excess_text",
    "repeats_text",
    "risk_bound",
    "run_width",
]

DELTA = Fraction(1, 20)

_CLASS_CHARGES: dict[str, Fraction | int] = {
    "stumps": Fraction(5, 2),
    "trees": Fraction(5, 2),
    "thresholds": 20,
    "finite": 20,
    "rectangles": 40,
    "halfplanes": 40,
}
"""The unions of K intervals share the twentieth that is left, with 1/(K(K + 1)) of it each."""

_USUAL, _UNUSUAL = Fraction(10, 9), 20
"""A default gets nine tenths of δ. Each of the two other rules, or kinds of number, a twentieth."""

_ROUND_BAGS = {2**i for i in range(17)} | {i * 10**j for i in range(1, 10) for j in range(6)}


def charges(
    run: RunCertificate,
    hypotheses: HypothesisClass,
    record: TableRecord,
    ties: int | None,
    pinned: Collection[str],
) -> dict[str, Fraction] | None:
    """The charges above 1, by choice; None if the maker could have chosen the split itself.

    `record` is that of the auditor's table, and `ties` that of the run's arrangement. "seed" is in
    `pinned` if the auditor picked it after receiving the table. The maker could then no longer try
    other orders of the rows or columns.
    """
    layout = _layout_charge(run, record, ties, own_seed="seed" in pinned)
    if layout is None:
        return None
    only_rule = hypotheses.name == "trees"
    found = {
        "class": _class_charge(hypotheses),
        "rule": 1 if only_rule else _USUAL if run.rule == default_rule(hypotheses) else _UNUSUAL,
        "bags": _bags_charge(run.bags),
        "features": column_sets(record),
        "positive": max(label_splits(record, pinned=False), 1 if _symmetric(run) else 2),
        "layout": layout,
        # With the auditor's seed, a Gibbs or cube run has a bound in version 1 of the format too.
        # The two versions shuffle differently, so the maker could try both.
        "version": 2 if "seed" in pinned and not run.bags else 1,
    }
    return {name: Fraction(c) for name, c in found.items() if c > 1 and name not in pinned}


def _layout_charge(
    run: RunCertificate, record: TableRecord, ties: int | None, *, own_seed: bool
) -> int | None:
    """How many different runs the maker could get by reordering, renaming or negating columns."""
    features = len(record.features)
    if own_seed and (record.columns == run.table.columns or features == 1):
        return 1 if ties == 1 else 2  # A tie may be broken by which label the maker calls +1.
    if ties is None or not run.table.canonical:
        return None
    if run.rule == "cube":
        ties *= factorial(features) << features  # The cube's points are sorted by their features.
    elif run.hypotheses == "thresholds":
        ties *= 2  # Negating the feature gives other thresholds.
    # With the auditor's seed, the first branch has spent all of δ on the auditor's own order of
    # columns. So another order has a bound only if it gives the very same run.
    return None if own_seed and ties > 1 else ties


def _class_charge(hypotheses: HypothesisClass) -> Fraction | int:
    """A class that is not built in costs nothing, since only the auditor can supply it."""
    intervals = most_changes(hypotheses) // 2
    return 20 * intervals * (intervals + 1) or _CLASS_CHARGES.get(hypotheses.name, 1)


def _bags_charge(bags: int | None) -> Fraction | int:
    """Of the tenth of δ that the default leaves, round numbers share half, and the rest half."""
    if bags is None:
        return 1
    if bags == BAGS:
        return _USUAL
    return _UNUSUAL * (len(_ROUND_BAGS) if bags in _ROUND_BAGS else MAX_BAGS)


def _symmetric(run: RunCertificate) -> bool:
    """Whether calling the other label +1 gives the same voters, negated."""
    return run.rule == "bagging" and run.hypotheses in ("stumps", "trees", "finite")


def risk_bound(run: RunCertificate, delta: Fraction) -> Fraction:
    """A bound on the classifier's true risk, at a δ already charged; 1 if no row validated it."""
    if not run.k:
        return Fraction(1)
    return fitted_risk_bound(run.validation_errors, run.k, delta, run.bags, run.threshold)


def run_width(run: RunCertificate, hypotheses: HypothesisClass) -> Fraction | None:
    """The K of a bagged run's class; None for trees, and for a class with no VC bound.

    With categories and missing values, a feature has at most twice as many stumps as without.
    """
    return width_of(hypotheses, len(run.table.features) * (2 if run.hypotheses == "stumps" else 1))


def excess_bounds(run: RunCertificate, width: Fraction, delta: Fraction) -> tuple[Fraction, ...]:
    """How far a bagged run's risk can exceed its class's best, L*: if L* = 0, and for any L*."""
    # If a class can say −1 everywhere and +1 everywhere, its best risk is at most 1/2.
    constants = is_builtin(run.hypotheses) and not reads_predictions(run.hypotheses)
    risks = (0, Fraction(1, 2) if constants else 1)
    return tuple(bagging_excess(width, run.bags, run.n, delta, risk) for risk in risks)


def excess_text(bounds: Sequence[Fraction], delta: Fraction) -> str:
    """Bounds on the excess risk at both ends of the range of L*, which no sample reveals."""
    least, most = (shown_above(bound, 4) for bound in bounds)
    start = f"with probability {exact_text(1 - delta)} the risk exceeds the class's best, L*, by"
    if least == most:
        return f"{start} at most {most}"
    vacuous = " (vacuous)" * (bounds[0] < 1 <= bounds[1])
    return f"{start} at most {least} if L* = 0, and {most}{vacuous} in any case"


def repeats_text(repeats: int, rows: int) -> str:
    """What it means that validation rows equal training rows, as they do after oversampling."""
    return (
        f"{repeats:,} of {rows:,} validation rows repeat a training row; if they are copies, and "
        "not alike by chance, the rows are not independent and the bounds are too low"
    )


def assumptions(run: RunCertificate, *, own_seed: bool = False) -> tuple[str, ...]:
    """What no computation can confirm. `own_seed` says that the auditor picked the seed."""
    found = [
        "the rows are independent draws from the distribution that new data will come from",
        "the label column, δ and any pinned options were chosen before the labels were seen",
        "you picked the seed after you received the table, and its hash behaves as random"
        if own_seed
        else "the table's hash acts as random, and no row or column was picked or altered to steer "
        "it. No check can see that: to rule it out, pick a seed after you receive the table",
    ]
    if reads_predictions(run.hypotheses):
        found.append("the finite class's models were fitted and chosen without these rows")
    elif not is_builtin(run.hypotheses):
        part = "has an exact, repeatable `erm`" if run.bags else "lists its true trace"
        found.append(f"your class {part}, and any VC bound that it states is right")
    return tuple(found)
