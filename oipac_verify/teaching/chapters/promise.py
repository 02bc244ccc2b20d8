"""What the theorem promises: ε against δ, the order of the quantifiers, and noise."""

from collections.abc import Iterator
from fractions import Fraction

from msgspec.structs import replace

from oipac_verify.auditing.planning import samples
from oipac_verify.formats.lesson import Setting
from oipac_verify.report.blocks import Block, Formula, Section, Table
from oipac_verify.report.wording import about
from oipac_verify.teaching.chapters.four_moves import DELTA, running_example
from oipac_verify.teaching.chapters.memoriser import every_labeling
from oipac_verify.teaching.shelf import Shelf, example, value

__all__ = ["chapters"]


def chapters(shelf: Shelf) -> list[Section]:
    return [
        Section("ε, δ and the quantifiers", [*_two_numbers(shelf), *_quantifiers(shelf)]),
        Section("With noise", list(_agnostic(shelf))),
    ]


def _two_numbers(shelf: Shelf) -> Iterator[Block]:
    yield (
        "Two different things are random. ε is a rate of errors on new points, for the hypothesis"
        " that you ended up with. δ is the chance that your sample was unlucky, so that even this"
        " rate is missed. Hence the name: probably (δ) approximately (ε) correct, or PAC."
    )
    setting = running_example(5)
    found = {
        epsilon: example(replace(setting, epsilon=str(epsilon)), ("failure",))
        for epsilon in (Fraction(tenths, 10) for tenths in (1, 2, 3, 5))
    }
    rows = [(about(epsilon), about(value(e, "failure"))) for epsilon, e in found.items()]
    yield shelf.lesson(
        "epsilon-delta",
        found.values(),
        f"One learner, {setting.samples} draws, many true promises",
        Table(("Ask for ε", "The least δ that is true"), rows),
    )
    size, epsilon = len(setting.hypotheses), Fraction(setting.epsilon)
    demands = {
        "As before": (size, epsilon, DELTA),
        "δ ten times smaller": (size, epsilon, DELTA / 10),
        "The class ten times larger": (10 * size, epsilon, DELTA),
        "ε ten times smaller": (size, epsilon / 10, DELTA),
    }
    costs = [
        (name, int(samples(hypotheses=h, epsilon=e, delta=d)["realizable"]))
        for name, (h, e, d) in demands.items()
    ]
    yield "They have very different prices. δ and the class sit inside a logarithm, and ε does not."
    yield Table(("Demand", "Draws that the theorem asks for"), costs)


def _quantifiers(shelf: Shelf) -> Iterator[Block]:
    yield (
        "Read the promise as a game. You name ε and δ. The learner names m. Only then does an"
        " adversary choose the distribution, and last of all chance draws the sample."
    )
    yield Formula(
        "∀ ε, δ   ∃ m   ∀ distributions:   Pr over samples [true risk > ε] ≤ δ",
        r"\forall \varepsilon, \delta \quad \exists m \quad \forall \mathcal{D}: \quad"
        r" \Pr_{S \sim \mathcal{D}^m}[\text{true risk} > \varepsilon] \le \delta",
    )
    domain, draws = 8, 6
    found = {}
    for used, claim in ((2, f"failure <= {DELTA}"), (domain, f"failure > {DELTA}")):
        plus = (1,) * used + (0,) * (domain - used)
        setting = Setting(every_labeling(domain), plus, (0,) * domain, draws, "1/4")
        found[used] = example(setting, ("failure",), claim)
    rows = [(f"Even on {used} points", about(value(e, "failure"))) for used, e in found.items()]
    yield (
        "The order matters, as it does between a worst-case running time and one for a given"
        " input. If m could be chosen after the distribution, even the memoriser would succeed on"
        " the integers: wait until you have seen nearly all the mass. But for any m fixed first,"
        " the adversary spreads the mass more thinly."
    )
    yield shelf.lesson(
        "quantifiers",
        found.values(),
        "One class and one m, against two distributions",
        f"The class is every labeling of {domain} points, and the true label is always +. Take"
        f" {draws} draws, ε = {setting.epsilon} and δ = {about(DELTA)}.",
        Table(("Distribution", "Chance of failure"), rows),
    )


def _agnostic(shelf: Shelf) -> Iterator[Block]:
    epsilon = Fraction(1, 10)
    sizes = samples(hypotheses=2, epsilon=epsilon, delta=DELTA)
    few, many = int(sizes["realizable"]), int(sizes["agnostic"])
    setting = Setting(("-", "+"), (3,), (2,), few, str(epsilon))
    broken = example(
        setting,
        ("failure", "survival"),
        f"m >= log({1 / DELTA}*H)/epsilon",
        f"survival < {DELTA} < failure",
    )
    repaired = example(replace(setting, samples=many), ("failure",), f"failure <= {DELTA}")
    yield (
        "In the agnostic case no hypothesis need be perfect, and the aim is to come within ε of the"
        " best one's risk, L*. Move 1 is the step that breaks. The minimiser now makes errors, so"
        " a bad hypothesis can win without surviving: it has only to look no worse than the rest."
    )
    yield shelf.lesson(
        "agnostic",
        [broken, repaired],
        "A counterexample with one point and two hypotheses",
        f"The label is + with probability {Fraction(setting.plus[0], setting.total)}, so saying −"
        f" is bad for ε = {about(epsilon)}. With the {few} draws that the theorem asks for, the bad"
        f" hypothesis survives with probability {about(value(broken, 'survival'))}. Yet ERM picks"
        f" it with probability {about(value(broken, 'failure'))}, more than δ = {about(DELTA)}.",
    )
    yield (
        "The repair keeps the four moves and changes the bad event: some hypothesis's two risks"
        " differ by more than ε/2. Hoeffding's inequality says that the mean of m independent"
        " trials exceeds its expectation by t with probability at most exp(−2mt²). That bounds the"
        " bad event for one fixed hypothesis, with ε² where move 2 had ε. Then add up and solve as"
        " before."
    )
    yield Formula("m ≥ 2·ln(2H/δ) / ε²", r"m \ge \frac{2 \ln(2H/\delta)}{\varepsilon^2}")
    yield shelf.add(
        "agnostic-size",
        sizes.certificate,
        "The price of noise",
        f"Here that is {many} draws in place of {few}. ERM then fails with probability"
        f" {about(value(repaired, 'failure'))}, by the certificate above.",
    )
