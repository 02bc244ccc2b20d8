"""The ledgers' assumed steps that involve no chance, on the quantities of real instances."""

from fractions import Fraction

import numpy as np
import pytest

from oipac_verify.kernel.terms import number
from oipac_verify.learner.pac.gibbs_cube import gibbs_weights
from oipac_verify.learner.weights import paper_weights
from oipac_verify.specification.claims.ledgers import enclose, shipped
from oipac_verify.specification.gibbs import GRID, WEIGHT_BITS, complexity, effective_complexity

POINTS = 5
CUBE = np.arange(2**POINTS)
FLOAT_ERROR = Fraction(1, 10**9)


def random_trace(seed):
    rng = np.random.default_rng(seed)
    return np.sort(rng.choice(CUBE, size=rng.integers(1, 12), replace=False))


def bits(vertices):
    return np.asarray(vertices)[..., None] >> np.arange(POINTS) & 1


def holds(comparison, values):
    gap = comparison.gap.substitute({k: number(Fraction(float(v))) for k, v in values.items()})
    return enclose(gap)[1] >= -FLOAT_ERROR


def broken(ledger, steps, values):
    goals = {step: shipped(ledger).statement(step).goals for step in steps}
    return [step for step in steps if not all(holds(goal, values) for goal in goals[step])]


def gibbs(losses, rate):
    weights = np.exp(-rate * losses)
    return weights / weights.sum()


@pytest.mark.parametrize("seed", range(6))
def test_the_gibbs_steps_hold_for_the_shipped_rule(seed):
    trace = random_trace(seed)
    k = complexity(len(trace))
    denominator, rounded = gibbs_weights(trace, POINTS)
    steps = ["hidden-point", "power-mean", "entropy", "rounding", "distance", "eq13"]
    for vertex in CUBE:
        wrong = bits(trace ^ vertex)
        losses = wrong.sum(axis=1)
        values = {
            "K": k,
            "m": POINTS,
            "rho": losses.min(),
            "log_size": np.log(len(trace)),
            "eps": 2 * len(trace) / 2**WEIGHT_BITS,
            "d": effective_complexity(len(trace), POINTS),
            "loo": rounded[vertex].sum() / denominator,
            "gibbs_mean": gibbs(losses, np.sqrt(k / (k + losses.min()))) @ losses,
            "unrounded": 0,
            "mixed": 0,
        }
        for errs in wrong.T:
            rate = np.sqrt(k / (k + (losses - errs).min()))
            values["unrounded"] += gibbs(losses - errs, rate) @ errs
            values["mixed"] += gibbs(losses, rate) @ errs
        assert broken("gibbs", [f"gibbs-{step}" for step in steps], values) == []


@pytest.mark.parametrize("size", [1, 21, 10**5, 2**29])
@pytest.mark.parametrize("m", [2, 1000, 10**7])
def test_the_shipped_complexity_is_in_the_range_that_the_ledger_proves(size, m):
    theory = shipped("gibbs")
    values = {"K": complexity(size), "m": m, "eps": 2 * size / 2**WEIGHT_BITS}
    values["d"] = effective_complexity(size, m)
    assert all(holds(item, values) for item in theory.ranges["eps"])
    assert theory.constants["grid"].rational == Fraction(1, GRID)


@pytest.mark.parametrize("seed", range(6))
def test_the_sums_of_theorem_2_hold_on_a_cut(seed):
    trace, inside = random_trace(seed), np.random.default_rng(seed).random(len(CUBE)) < 0.7
    exact = paper_weights(trace, POINTS)
    weights = np.asarray(exact.numerators) / exact.denominator
    stays = inside[CUBE[:, None] ^ 1 << np.arange(POINTS)][inside]
    rho = bits(CUBE[:, None] ^ trace).sum(axis=2).min(axis=1)[inside]
    degree, load = stays.sum(axis=1), (weights[inside] * stays).sum(axis=1)
    d = 3  # At most 11 patterns shatter at most 3 points.
    scale = np.sqrt(rho + 3601 * d)
    values = {
        "d": d,
        "scales": scale.sum(),
        "degrees": (degree / scale).sum(),
        "loads": (load / scale).sum(),
        "roots": np.sqrt(degree).sum(),
        "surplus": degree.sum() / 2 - rho.sum(),
    }
    steps = ["thm2-sum-over-edges", "thm2-sum-over-vertices", "thm2-cauchy-schwarz", "eq7"]
    assert broken("paper", steps, values) == []
    assert broken("paper", steps, values | {"loads": 0.99 * values["loads"]}) == steps[:1]
