"""Exact probabilities about empirical risk minimisation, by going through every sample.

The order of a sample changes no count of errors, so samples are grouped by how often they hold
each labeled point, and each group is weighed by its multinomial coefficient.
"""

from collections.abc import Mapping
from fractions import Fraction
from itertools import combinations
from math import comb, factorial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.formats.lesson import Setting

__all__ = ["QUANTITIES", "cost", "quantities", "risks"]

QUANTITIES: Mapping[str, str] = {
    "best": "the least true risk in the class",
    "bad": "the number of bad hypotheses, whose risk is more than ε above the least",
    "failure": "the chance that some minimiser of the empirical risk is bad",
    "survival": "the chance that some bad hypothesis makes no error on the sample",
    "unexplained": "the chance that a minimiser is bad, yet every bad hypothesis makes an error",
    "single": "the largest chance, for one fixed bad hypothesis, of making no error",
    "union": "the sum of those chances over the bad hypotheses",
    "training": "the mean empirical risk of the first minimiser",
    "risk": "the mean true risk of the first minimiser",
    "fixed_gap": "the largest chance, for one fixed hypothesis, of looking more than ε too good",
    "chosen_gap": "the chance that the first minimiser looks more than ε too good",
}
"""What `quantities` computes, in words."""


def cost(setting: Setting) -> int:
    """The steps that `quantities` takes: each group's errors, and its long multiplications."""
    outcomes = len(_outcomes(setting)[0])
    groups = comb(setting.samples + outcomes - 1, outcomes - 1)
    multiplication = 20 + setting.samples * setting.total.bit_length() // 16
    return groups * (len(setting.hypotheses) + multiplication * outcomes)


def risks(setting: Setting) -> list[Fraction]:
    """The true risk of each hypothesis."""
    weights, wrong = _outcomes(setting)
    return [Fraction(int(weight), setting.total) for weight in weights @ wrong]


def quantities(setting: Setting) -> dict[str, Fraction]:
    """Each of `QUANTITIES`, exactly.

    >>> setting = Setting(("--", "-+", "++"), plus=(1, 1), minus=(0, 0), samples=3, epsilon="1/4")
    >>> quantities(setting)["failure"]
    Fraction(1, 8)
    """
    m, epsilon, risk = setting.samples, Fraction(setting.epsilon), risks(setting)
    weights, wrong = _outcomes(setting)
    counts, ways = _groups(weights, m)

    def mean(values: NDArray[Any]) -> Fraction:
        return Fraction(int(ways @ values.astype(object)), setting.total**m)

    def chance(event: Any) -> Fraction:
        return Fraction(int(ways[event].sum()), setting.total**m)

    best, errors = min(risk), counts @ wrong
    bad = np.array([r > best + epsilon for r in risk])
    fewest, first = errors.min(axis=1), errors.argmin(axis=1)
    fails = (errors[:, bad] == fewest[:, None]).any(axis=1)
    survives = (errors[:, bad] == 0).any(axis=1)
    singles = [(1 - r) ** m for r in risk if r > best + epsilon]
    # A hypothesis looks too good if errors/m < risk − ε, that is, with fewer errors than this.
    flattered = errors < np.array([-((epsilon - r) * m // 1) for r in risk])
    one_of_each_risk = {r: h for h, r in enumerate(risk)}.values()
    return {
        "best": best,
        "bad": Fraction(len(singles)),
        "failure": chance(fails),
        "survival": chance(survives),
        "unexplained": chance(fails & ~survives),
        "single": max(singles, default=Fraction(0)),
        "union": sum(singles, Fraction(0)),
        "training": mean(fewest) / m,
        "risk": mean((weights @ wrong)[first]) / setting.total,
        "fixed_gap": max(chance(flattered[:, h]) for h in one_of_each_risk),
        "chosen_gap": chance(flattered[np.arange(len(first)), first]),
    }


def _outcomes(setting: Setting) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """The weight of each labeled point that can be drawn, and which hypotheses err on it."""
    says_plus = np.array([[sign == "+" for sign in h] for h in setting.hypotheses]).T
    weights = np.array([*setting.plus, *setting.minus], dtype=np.int64)
    return weights[weights > 0], np.concatenate([~says_plus, says_plus])[weights > 0]


def _groups(weights: NDArray[np.int64], m: int) -> tuple[NDArray[np.int64], NDArray[Any]]:
    """Every way to share m draws among the outcomes, and its weight as a Python integer."""
    slots = m + len(weights) - 1
    bars = np.array([(-1, *c, slots) for c in combinations(range(slots), len(weights) - 1)])
    counts = np.diff(bars) - 1
    factorials = np.array([factorial(count) for count in range(m + 1)], dtype=object)
    ways = np.full(len(counts), factorial(m), dtype=object)
    for weight, column in zip(weights.tolist(), counts.T, strict=True):
        powers = np.array([weight**count for count in range(m + 1)], dtype=object)
        ways = ways // factorials[column] * powers[column]
    return counts, ways
