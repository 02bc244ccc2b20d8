"""Where the truth is known, an audit's statements fail with probability at most δ."""

from collections import defaultdict
from dataclasses import replace
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest
from scipy.stats import binom, multinomial

from oipac_verify import audit
from oipac_verify.bounds.thresholds import precision_passes
from oipac_verify.formats.selection import Count
from oipac_verify.specification.audit.statements import statements

DELTA = 0.4
"""So large that a bound that is a little too tight fails visibly."""


def outcomes(cells, n):
    """Every way to fill these kinds of row n times, with the counts of each."""
    for counts in product(range(n + 1), repeat=len(cells) - 1):
        if sum(counts) <= n:
            full = [*counts, n - sum(counts)]
            yield full, np.repeat(cells, full, axis=0).T


def right_where(**candidates):
    labels = np.arange(len(candidates["a"])) % 2
    return {"y": labels, **{name: labels ^ right ^ 1 for name, right in candidates.items()}}


def worst_failure(results, truths):
    """The greatest chance, over the true distributions, that some statement is false."""
    counts = np.array([full for full, _ in results])
    return max(
        multinomial.pmf(counts, counts[0].sum(), masses)
        @ [any(not s.low <= values[s.name] <= s.high for s in found) for _, found in results]
        for masses, values in truths
    )


def test_groups_their_gap_and_the_whole_hold_together():
    results = [
        (full, audit(right_where(a=a) | {"g": g}, label="y", by="g", delta=DELTA).statements)
        for full, (g, a) in outcomes([(0, 0), (0, 1), (1, 0), (1, 1)], 12)
        if len(set(g)) == 2
    ]
    rates = np.linspace(0.03, 0.97, 12)
    truths = [
        (
            [w * (1 - p), w * p, (1 - w) * (1 - q), (1 - w) * q],
            {
                "accuracy": w * p + (1 - w) * q,
                "accuracy in 0": p,
                "accuracy in 1": q,
                "accuracy gap": abs(p - q),
            },
        )
        for w, p, q in product((0.3, 0.5), rates, rates[:6])
    ]
    assert DELTA / 4 < worst_failure(results, truths) <= DELTA


def test_a_comparison_and_its_verdict_hold_together():
    results = []
    for full, (a, b) in outcomes([(1, 0), (0, 1), (1, 1)], 20):
        found = audit(right_where(a=a, b=b), label="y", compare="a,b", delta=DELTA)
        (interval,) = found.statements
        assert {"a": interval.low >= 0, "b": interval.high <= 0, None: True}[found.better]
        results.append((full, found))
    shares = np.linspace(0.01, 0.97, 17)
    counts, worst = np.array([full for full, _ in results]), 0
    for p, q in ((p, q) for p, q in product(shares, shares) if p + q < 1):
        wrong = [
            not found.statements[0].low <= p - q <= found.statements[0].high
            or {"a": p <= q, "b": q <= p, None: False}[found.better]
            for _, found in results
        ]
        worst = max(worst, multinomial.pmf(counts, 20, [p, q, 1 - p - q]) @ wrong)
    assert DELTA / 2 < worst <= DELTA


def test_three_metrics_hold_together():
    asked = {"label": "y", "metric": "recall,precision,fpr", "delta": DELTA}
    results = [
        (full, audit({"y": y, "a": a}, **asked).statements)
        for full, (y, a) in outcomes([(1, 1), (1, 0), (0, 1), (0, 0)], 9)
        if len(set(y)) == 2
    ]
    truths = [
        (
            [tp, fn, fp, tn],
            {"recall": tp / (tp + fn), "precision": tp / (tp + fp), "fpr": fp / (fp + tn)},
        )
        for tp, fn, fp, tn in np.random.default_rng(0).dirichlet([3] * 4, 100)
    ]
    assert DELTA / 4 < worst_failure(results, truths) <= DELTA


@pytest.mark.parametrize("allowed", [F(1, 10), F(1, 2), F(4, 5)])
def test_coin_flips_rarely_pass_the_test_of_precision_at_any_threshold(allowed):
    alive, level = {0: F(1)}, F(1, 5)
    for rows in range(1, 61):
        after = defaultdict(F)
        for misses, mass in alive.items():
            after[misses] += mass * (1 - allowed)
            after[misses + 1] += mass * allowed
        alive = {
            k: mass
            for k, mass in after.items()
            if not precision_passes(k, rows, 60, allowed, level)
        }
    assert level / 5 < 1 - sum(alive.values()) <= level


def test_the_bound_for_any_target_holds_at_every_threshold_at_once():
    """The positive scores are uniform, so a threshold t misses t. The chance is summed exactly."""
    rows = 40
    table = {"y": [0] + [1] * rows, "s": np.arange(rows + 1) ** 2.0}
    asked = audit(table, label="y", scores="s", require="recall>=0.5").question
    alive, last = np.append(1.0, np.zeros(rows)), 0.0
    for k in range(rows):
        (found,) = statements(replace(asked, required={}), {"recall": (Count(rows, k),)}, F(2, 5))
        # Some threshold with k misses is over this bound unless more than k scores lie below it.
        edge, below = float(1 - found.low), np.arange(rows + 1)
        step = (edge - last) / (1 - last) if last < 1 else 1
        alive, last = binom.pmf(below[:, None] - below, rows - below, step) @ alive, edge
        alive[: k + 1] = 0
    assert DELTA / 10 < 1 - alive.sum() <= DELTA


@pytest.mark.parametrize("levels", [5, 400], ids=["many ties", "few ties"])
@pytest.mark.parametrize("metric", ["recall", "fpr", "precision", "accuracy"])
def test_a_certified_threshold_meets_its_requirement(metric, levels):
    """Precision and accuracy wander about, just short of the target at every threshold."""
    rng = np.random.default_rng(0)
    chance = 0.5 + 0.02 * np.cos(np.arange(levels) * 2.5)
    tp, fp = (np.append(np.cumsum(side[::-1])[::-1], 0) / levels for side in (chance, 1 - chance))
    values = {
        "recall": tp / tp[0],
        "fpr": fp / fp[0],
        "precision": tp[:-1] / (tp + fp)[:-1],
        "accuracy": tp + fp[0] - fp,
    }[metric]
    edge = values[levels // 2] if metric in ("recall", "fpr") else values.max()
    require = f"fpr<={edge - 1e-6}" if metric == "fpr" else f"{metric}>={edge + 1e-6}"
    failures = 0
    for _ in range(200):
        scores = rng.integers(levels, size=150)
        table = {"y": rng.random(150) < chance[scores], "s": scores}
        cut = audit(table, label="y", scores="s", require=require, delta=DELTA).threshold
        if cut is not None:
            failures += values[int(cut)] >= edge if metric == "fpr" else values[int(cut)] <= edge
    assert failures <= 200 * DELTA + 14  # That is two standard deviations.
    assert failures > 0 or levels == 5
