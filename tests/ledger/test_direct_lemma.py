"""The direct Lemma 3.3, simulated on finitely many scores, where every risk is known exactly."""

from fractions import Fraction

import numpy as np
import pytest

from oipac_verify.kernel.terms import number
from oipac_verify.specification.claims.ledgers import enclose, shipped

TRIALS = 2000
LEVELS = np.linspace(0, 1, 60)
# The chance of the label +1 at each of the equally likely scores.
NOISE = {
    "none": 1.0 * (LEVELS > 0.5),
    "slight": np.where(LEVELS > 0.3, 0.98, 0.02),
    "sloping": LEVELS,
    "nearly pure": np.where(LEVELS > 0.5, 0.55, 0.45),
    "reversed": 1 - LEVELS,
}


def by_threshold(positives, negatives):
    """The false positives and the false negatives of each threshold, the two constants included."""
    start = [(0, 0)] * (positives.ndim - 1) + [(1, 0)]
    below, passed = (np.pad(side.cumsum(axis=-1), start) for side in (positives, negatives))
    return passed[..., -1:] - passed, below


def simulate(noise, k):
    """The two kinds of error of each threshold: their chances, and their counts in each trial."""
    masses = np.concatenate([NOISE[noise], 1 - NOISE[noise]]) / len(LEVELS)
    counts = np.random.default_rng(k).multinomial(k, masses, size=TRIALS)
    return by_threshold(*np.split(masses, 2)), by_threshold(*np.split(counts, 2, axis=1))


def worst_minimizer(noise, k):
    """The least risk, and in each trial the largest risk of a threshold with fewest errors."""
    risks, errors = map(sum, simulate(noise, k))
    fewest = errors == errors.min(axis=1, keepdims=True)
    return risks.min(), np.where(fewest, risks, 0).max(axis=1)


def allowed(least, k, delta):
    """The excess that the ledger's lemma allows."""
    (goal,) = shipped("direct").statement("direct-best-rate").goals
    values = {"best": 0, "most": least, "k": k, "x": np.log(3 / delta)}
    bound = goal.right.substitute({name: number(Fraction(v)) for name, v in values.items()})
    return float(enclose(bound)[1])


@pytest.mark.parametrize("noise", NOISE)
@pytest.mark.parametrize("k", [30, 300, 3000])
@pytest.mark.parametrize("delta", [0.9, 0.05])
def test_the_lemma_fails_no_more_often_than_delta(noise, k, delta):
    least, chosen = worst_minimizer(noise, k)
    assert np.mean(chosen > least + allowed(least, k, delta)) <= delta


def test_the_simulation_catches_a_bound_that_is_ten_times_smaller():
    least, chosen = worst_minimizer("nearly pure", 300)
    assert np.mean(chosen > least + allowed(least, 300, 0.05) / 10) > 0.05


@pytest.mark.parametrize("eta", [0.2, 1])
@pytest.mark.parametrize("kind", [0, 1], ids=["false positives", "false negatives"])
def test_the_maximal_inequality_holds_and_is_nearly_tight(kind, eta):
    k, x = 300, 2
    chances, counts = (errors[kind] for errors in simulate("sloping", k))
    bad = (k * chances * (1 - np.exp(-eta)) > eta * counts + x).any(axis=1)
    assert np.exp(-x) / 3 < bad.mean() <= np.exp(-x)
