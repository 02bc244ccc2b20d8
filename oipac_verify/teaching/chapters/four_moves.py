"""The finite-class theorem, a move at a time, with exact probabilities beside its bounds."""

import math
from collections.abc import Iterator
from fractions import Fraction

from msgspec.structs import replace

from oipac_verify.auditing.planning import samples
from oipac_verify.classes import generic_points, trace_of
from oipac_verify.formats.lesson import Setting
from oipac_verify.formats.patterns import to_strings
from oipac_verify.prover.prove import prove
from oipac_verify.report.blocks import (
    Beside,
    Block,
    Box,
    Formula,
    Plot,
    Section,
    Series,
    Table,
)
from oipac_verify.report.wording import about
from oipac_verify.specification.enumeration import risks
from oipac_verify.teaching.shelf import Shelf, example, value

__all__ = ["DELTA", "chapters", "running_example"]

DELTA = Fraction(1, 20)
_EPSILON = Fraction(1, 5)
_RANGES = ("0 < epsilon < 1", "0 < delta < 1", "H >= 1", "m >= 1")


def running_example(draws: int) -> Setting:
    """Intervals on four points, of which the middle two are +."""
    hypotheses = to_strings(trace_of("intervals", generic_points("intervals", 4)))
    return Setting(hypotheses, (0, 2, 2, 0), (3, 0, 0, 3), draws, str(_EPSILON))


def chapters(shelf: Shelf) -> list[Section]:
    setting = running_example(10)
    chances = (
        str(Fraction(p + q, setting.total))
        for p, q in zip(setting.plus, setting.minus, strict=True)
    )
    rows = [
        (h, about(risk), "bad" * (risk > _EPSILON))
        for h, risk in zip(setting.hypotheses, risks(setting), strict=True)
    ]
    blocks: list[Block] = [
        "Theorem. Let the class have H hypotheses, one of them with true risk 0 (the realizable"
        " case). Then, except with probability δ, every minimiser has true risk at most ε, once the"
        " number of independent draws m is this large:",
        Formula("m ≥ ln(H/δ) / ε", r"m \ge \frac{\ln(H/\delta)}{\varepsilon}"),
        "We follow the proof on a case that is small enough to go through every sample. The class"
        f" is the {len(rows)} intervals on {len(setting.plus)} points: each says + on one run of"
        " neighbours and − elsewhere. The middle two points are truly +, and the points are drawn"
        f" with the chances {', '.join(chances)}. Take ε = {about(_EPSILON)},"
        f" δ = {about(DELTA)}, and for now m = {setting.samples}.",
        Box("The hypotheses", [Table(("Labels", "True risk", "Above ε?"), rows)], folded=True),
        *_first_moves(shelf, setting),
        *_last_moves(shelf, setting),
    ]
    return [Section("Four moves", blocks)]


def _move(title: str, argument: str, formula: Formula, twin: str) -> Beside:
    return Beside([Box(title, [argument, formula]), Box("Its twin in an algorithm proof", [twin])])


def _first_moves(shelf: Shelf, setting: Setting) -> Iterator[Block]:
    yield _move(
        "Move 1. Take the algorithm out",
        "Call a hypothesis bad if its true risk exceeds ε. The perfect one makes no error, so"
        " neither does a minimiser. Hence:",
        Formula(
            "ERM fails ⇒ some bad hypothesis makes no error",
            r"\text{ERM fails} \Rightarrow \text{some bad } h \text{ makes no error}",
        ),
        "Suppose that the postcondition is false, and describe the state that this requires. From"
        " here on you argue about that state, and may forget the code.",
    )
    first = example(
        setting,
        ("bad", "failure", "survival", "unexplained"),
        "unexplained == 0",
        "failure <= survival",
    )
    yield shelf.lesson(
        "move-1",
        [first],
        "Move 1, on every sample",
        f"There are {value(first, 'bad')} bad hypotheses. ERM may break ties in any way, so we"
        " count a sample as a failure if any of its minimisers is bad. That has probability"
        f" {about(value(first, 'failure'))}. The probability of a failure in which every bad"
        f" hypothesis errs is {value(first, 'unexplained')}.",
    )
    yield _move(
        "Move 2. Bound one hypothesis",
        "Fix a bad hypothesis before the sample is drawn. Each draw exposes it with a chance above"
        " ε, independently of the others. It survives if no draw exposes it.",
        Formula(
            "Pr[h survives] ≤ (1 − ε)^m ≤ exp(−εm)",
            r"\Pr[h \text{ survives}] \le (1-\varepsilon)^m \le e^{-\varepsilon m}",
        ),
        "Analyse one pass of the loop. Each pass shrinks a potential by a fixed factor, as binary"
        " search halves its range, so m passes shrink it by that factor m times.",
    )
    second = example(setting, ("single",), "single <= (1 - epsilon)^m <= exp(-epsilon*m)")
    yield shelf.lesson(
        "move-2",
        [second],
        "Move 2, here",
        f"The luckiest bad hypothesis survives with probability {about(value(second, 'single'))}."
        f" The two bounds are {about((1 - _EPSILON) ** setting.samples)} and"
        f" {about(math.exp(-_EPSILON * setting.samples))}.",
    )
    proof = prove("(1 - epsilon)^m <= exp(-epsilon*m)", assume=(_RANGES[0], _RANGES[3]))
    yield shelf.add("move-2-always", proof.certificate, "Its second inequality, for all ε and m")


def _last_moves(shelf: Shelf, setting: Setting) -> Iterator[Block]:
    size = len(setting.hypotheses)
    sizes = samples(hypotheses=size, epsilon=_EPSILON, delta=DELTA)
    enough = int(sizes["realizable"])
    yield _move(
        "Move 3. Add up over the class",
        "We do not know which bad hypothesis will be lucky, so we add their chances. This union"
        " bound needs no independence. It is the one place where the class must be finite.",
        Formula(
            "Pr[ERM fails] ≤ Σ over bad h of Pr[h survives] ≤ H·exp(−εm)",
            r"\Pr[\text{ERM fails}] \le \sum_{\text{bad } h} \Pr[h \text{ survives}]"
            r" \le H e^{-\varepsilon m}",
        ),
        "Go from one step to all of them: total cost is at most the number of steps times the cost"
        " of the worst. It may overcount, but it cannot undercount. A bound above 1 on a chance is"
        " true but says nothing: it is vacuous.",
    )
    draws = range(1, enough + 1)
    chain = "failure <= union <= H*exp(-epsilon*m)"
    curve = {m: example(replace(setting, samples=m), ("failure", "union"), chain) for m in draws}
    columns = {
        "Exact chance of failure": [value(curve[m], "failure") for m in draws],
        "Union bound": [value(curve[m], "union") for m in draws],
        "Exponential bound": [Fraction(size * math.exp(-_EPSILON * m)) for m in draws],
    }
    rows = [
        (str(m), *(about(c[m - 1]) + " (vacuous)" * (c[m - 1] > 1) for c in columns.values()))
        for m in (1, 5, 10, 15, 20, enough)
    ]
    yield shelf.lesson(
        "move-3", curve.values(), f"Move 3, for each m up to {enough}", Table(("m", *columns), rows)
    )
    series = [Series(name, draws, [*map(float, column)]) for name, column in columns.items()]
    series.append(Series(f"δ = {about(DELTA)}", draws, [float(DELTA)] * enough, "line"))
    yield Plot("Each relaxation lifts the curve.", "Draws m", "Probability", series, log=True)
    yield _move(
        "Move 4. Solve for m",
        "Ask that the last bound be at most δ, and take logarithms.",
        Formula(
            "H·exp(−εm) ≤ δ  ⇔  m ≥ ln(H/δ) / ε",
            r"H e^{-\varepsilon m} \le \delta \quad \Leftrightarrow \quad m \ge"
            r" \frac{\ln(H/\delta)}{\varepsilon}",
        ),
        "Solve the recurrence. Asking when n/2ᵗ falls to 1 gives t = log n, by the same algebra.",
    )
    needed = min(m for m in draws if value(curve[m], "failure") <= DELTA)
    yield shelf.add(
        "move-4",
        sizes.certificate,
        "Move 4, here",
        f"The theorem asks for {enough} draws, or {sizes['realizable_exact']} if move 2 stops"
        f" before the exponential. For this distribution {needed} would do. The rest is the price"
        " of a proof that works for every distribution.",
    )
    proof = prove("H*exp(-epsilon*m) <= delta", assume=(*_RANGES, "m >= log(H/delta)/epsilon"))
    yield shelf.add("move-4-always", proof.certificate, "That this m is enough, for all H, ε and δ")
