"""The quantities of a lesson, word for word."""

import math
from fractions import Fraction
from itertools import product


def by_definition(setting):
    """Every quantity, from every ordered sample."""
    m, epsilon, H = setting.samples, Fraction(setting.epsilon), setting.hypotheses
    mass = {
        (p, sign): Fraction(weight, setting.total)
        for sign, weights in (("+", setting.plus), ("-", setting.minus))
        for p, weight in enumerate(weights)
    }
    risk = {h: sum(mass[p, sign] for p, sign in mass if h[p] != sign) for h in H}
    bad = [h for h in H if risk[h] > min(risk.values()) + epsilon]
    samples = [
        (math.prod(map(mass.get, S)), {h: Fraction(sum(h[p] != y for p, y in S), m) for h in H})
        for S in product(mass, repeat=m)
    ]

    def mean(function):
        return sum(chance * function(seen) for chance, seen in samples)

    def fails(seen):
        return any(seen[h] == min(seen.values()) for h in bad)

    def first(seen):
        return min(H, key=seen.get)

    singles = [mean(lambda seen, h=h: seen[h] == 0) for h in bad]
    return {
        "best": min(risk.values()),
        "bad": len(bad),
        "failure": mean(fails),
        "survival": mean(lambda seen: any(seen[h] == 0 for h in bad)),
        "unexplained": mean(lambda seen: fails(seen) and all(seen[h] for h in bad)),
        "single": max(singles, default=0),
        "union": sum(singles),
        "training": mean(lambda seen: seen[first(seen)]),
        "risk": mean(lambda seen: risk[first(seen)]),
        "fixed_gap": max(mean(lambda seen, h=h: risk[h] - seen[h] > epsilon) for h in H),
        "chosen_gap": mean(lambda seen: risk[first(seen)] - seen[first(seen)] > epsilon),
    }
