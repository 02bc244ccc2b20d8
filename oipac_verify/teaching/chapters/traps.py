"""Two arguments that look right, each with a computed counterexample."""

import math
from collections.abc import Iterator
from fractions import Fraction

from oipac_verify.classes import generic_points, trace_of
from oipac_verify.formats.lesson import Setting
from oipac_verify.formats.patterns import to_strings
from oipac_verify.report.blocks import Block, Box, Formula, Mark, Section, Table
from oipac_verify.report.wording import about, power
from oipac_verify.teaching.chapters.memoriser import every_labeling
from oipac_verify.teaching.shelf import Shelf, example, value

__all__ = ["chapters"]


def chapters(shelf: Shelf) -> list[Section]:
    return [Section("Traps", [*_chosen(shelf), *_infinite(shelf), *_growth()])]


def _chosen(shelf: Shelf) -> Iterator[Block]:
    points, draws, epsilon = 5, 6, Fraction(3, 10)
    setting = Setting(every_labeling(points), (1,) * points, (1,) * points, draws, str(epsilon))
    names = ("fixed_gap", "chosen_gap")
    found = example(setting, names, "fixed_gap <= exp(-2*m*epsilon^2) < chosen_gap")
    tempting = (
        "For a fixed hypothesis, the chance of looking more than ε better than it is obeys the"
        " bound below. So, it seems, the hypothesis that ERM returns obeys it too, whatever the"
        " class."
    )
    hoeffding = Formula(
        "Pr[true risk − empirical risk > ε] ≤ exp(−2mε²)",
        r"\Pr[\text{true risk} - \text{empirical risk} > \varepsilon] \le e^{-2m\varepsilon^2}",
    )
    yield Box(
        "Trap 1. Hoeffding's inequality on the chosen hypothesis",
        [tempting, hoeffding],
        Mark("wrong"),
    )
    rows = [
        ("Any one hypothesis, fixed in advance", about(value(found, "fixed_gap"))),
        ("Hoeffding's bound", about(math.exp(-2 * draws * epsilon**2))),
        ("The hypothesis that ERM chose", about(value(found, "chosen_gap"))),
    ]
    yield shelf.lesson(
        "chosen-hypothesis",
        [found],
        "A counterexample",
        f"Let the labels of {points} points be fair coins, so that all {len(setting.hypotheses)}"
        f" labelings are equally useless. Take {draws} draws and ε = {about(epsilon)}.",
        Table(("", "Chance of looking more than ε too good"), rows),
    )
    yield (
        "The winner was picked for its luck on this sample, so its errors are not independent"
        " trials. “Each is unlikely to be lucky” does not give “it is unlikely that any is lucky”."
        " Be suspicious of any bound on a learner that never mentions its class."
    )


def _infinite(shelf: Shelf) -> Iterator[Block]:
    draws, epsilon, precisions = 100, Fraction(1, 4), (16, 32, 64)
    thresholds = to_strings(trace_of("thresholds", generic_points("thresholds", 3)))
    setting = Setting(thresholds, (0, 1, 1), (1, 0, 0), draws, str(epsilon))
    found = example(
        setting,
        ("failure",),
        f"2^{precisions[-1]}*exp(-epsilon*m) > 1",
        "failure <= 2*(2*m + 1)*2^(-epsilon*m/2) < 1",
    )
    tempting = (
        "There are infinitely many thresholds on the real line, so move 3 adds up to infinity. So,"
        " it seems, thresholds cannot be learned."
    )
    yield Box("Trap 2. A union over an infinite class", [tempting], Mark("wrong"))
    failure = about(value(found, "failure"))
    bounds = {bits: 2**bits * math.exp(-epsilon * draws) for bits in precisions}
    rows = [
        (power(2, bits), about(bound) + " (vacuous)" * (bound > 1), failure)
        for bits, bound in bounds.items()
    ]
    yield shelf.lesson(
        "infinite-class",
        [found],
        "The bound grows, and the truth stays where it is",
        f"Draw {draws} times from {len(setting.plus)} equally likely points, with ε ="
        f" {about(epsilon)}, and store the threshold with more and more bits. On these points there"
        f" are only ever {len(thresholds)} ways to behave.",
        Table(("Thresholds H", "H·exp(−εm)", "Exact chance of failure"), rows),
        "The bound of the repair below, which holds for all real thresholds, is"
        f" {about(2 * (2 * draws + 1) * 2 ** float(-epsilon * draws / 2))} here.",
    )


def _growth() -> Iterator[Block]:
    yield Box(
        "The repair. Count behaviours, not hypotheses",
        [
            "The union bound charged again and again for the same event. The growth function τ(m)"
            " counts the most labelings that the class can give to m points. It cannot simply"
            " replace H, since which labelings occur depends on the sample. The classical proof,"
            " which we quote and do not check, draws a second sample and fixes both. For εm ≥ 8:",
            Formula(
                "Pr[ERM fails] ≤ 2·τ(2m)·2^(−εm/2)",
                r"\Pr[\text{ERM fails}] \le 2\,\tau(2m)\,2^{-\varepsilon m/2}",
            ),
        ],
    )
    classes = ("thresholds", "intervals")
    rows = [
        (m, *(len(trace_of(name, generic_points(name, m))) for name in classes), 2**m)
        for m in (1, 2, 3, 4, 8, 16)
    ]
    yield Table(("Points m", "τ for thresholds", "τ for intervals", "All labelings"), rows)
    yield (
        "The largest m at which τ(m) still equals the number of all labelings is the VC dimension"
        " d. Beyond it τ grows only like a polynomial of degree d, and the exponential wins."
    )
