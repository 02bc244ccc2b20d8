"""From a leave-one-out bound to a PAC learner, and where its constant comes from."""

from collections.abc import Iterator
from fractions import Fraction

from oipac_verify.formats.lesson import Example
from oipac_verify.kernel.printing import to_latex
from oipac_verify.learner.pac.runs import fit
from oipac_verify.report.blocks import Block, Box, Formula, Section, Table
from oipac_verify.report.kinds.run import SUFFIX_AVERAGE, split
from oipac_verify.report.wording import about
from oipac_verify.specification.claims.ledgers import enclose, shipped
from oipac_verify.specification.guarantees import guarantee
from oipac_verify.teaching.chapters import noisy
from oipac_verify.teaching.chapters.four_moves import DELTA
from oipac_verify.teaching.shelf import Shelf

__all__ = ["chapters"]

_DERIVATIONS = {
    "abstract": "The paper",
    "improved": "Terms kept apart",
    "direct": "And a direct Lemma 3.3",
}
_STAGES = {
    "root": "(11), the square-root term: twice the constant of (4)",
    "linear": "(11), the last term: that constant, roughly squared and doubled",
    "drift": "The two terms are merged under one coefficient",
    "lemma_31": "Reading backwards: from the mean of the tests' losses to their sum",
    "theorem_3": "Reading forwards: from those losses to true risk, which doubles it",
    "lemma_33": "Lemma 3.3: choosing the threshold, by a cited general theorem",
    "cross": "That lemma's square root is taken of the score's bound",
    "validated": "The last two are multiplied",
    "theorem_1": "The k rows of a step are only a fraction of the sample",
    "abstract": "A constant is taken out of the logarithm",
}


def chapters(shelf: Shelf) -> list[Section]:
    return [
        Section("From leave-one-out to PAC", [*_conversion(), *_live_run(shelf)]),
        Section("The constant", list(_constant(shelf))),
    ]


def _conversion() -> Iterator[Block]:
    yield (
        "In a random sample, any point might as well have been the last. So the chance of erring"
        " on a new point equals the mean share of leave-one-out mistakes, which (11) bounds. But"
        " that is a bound on an average, like an expected running time, and PAC asks for one that"
        " fails only with probability δ. The paper closes the gap in three steps."
    )
    symmetrise = (
        "Call a learner that guesses one hidden label a rule. An orientation may treat the points"
        " differently by their places, so average its rule over all orders of the sample. The guess"
        " becomes a vote q between −1 and +1, whose loss is half its distance from the true label."
        " An average of rules that meet (11) meets it too. Divided by the number of points, that is"
        " the paper's (13): the vote's mean leave-one-out loss is close to the best hypothesis's."
    )
    yield Box("Step 1. Symmetrise", [symmetrise])
    average = (
        "Call each draw a row, and let k be a third of their number. Let q_t be the vote after the"
        " first t rows. The mean p of k such votes is called the score, the paper's (14):"
    )
    martingales = (
        "Each vote is tested on the row that follows it. Read backwards, those tests are"
        " leave-one-out trials; read forwards, they are fresh draws. Either way, each test's"
        " surprise has mean 0 given the ones before. A sum of such surprises is called a"
        " martingale, and it stays small, as a sum of independent trials does. That ties the"
        " score's true risk to (13)."
    )
    yield Box("Step 2. Average over time", [average, SUFFIX_AVERAGE, martingales])
    choose = (
        "We need a classifier, which says + or −, and taking the score's sign could double the"
        " risk. Instead, say + where the score is at least some threshold. A random one has the"
        " score's risk on average, so the best one is no worse. The last k rows, which the score"
        " has not seen, are called the validation rows, and we keep the threshold with the fewest"
        " errors on them. By the paper's Lemma 3.3 that is nearly the best, since thresholds are a"
        " small class."
    )
    yield Box("Step 3. Choose a threshold", [choose])


def _live_run(shelf: Shelf) -> Iterator[Block]:
    sample = noisy.draw(shelf.seed)
    run = fit(sample, hypotheses="thresholds", rule="gibbs").certificate
    yield (
        f"Here is a run on {noisy.ROWS:,} draws from {noisy.DOMAIN:,} points, labeled by a"
        f" threshold, with each label flipped with probability {about(noisy.NOISE)}. A cube of"
        " that size cannot be oriented, so the vote comes from a faster rule that also meets (13)"
        " here."
    )
    yield split(run)
    yield from noisy.outcome(run, sample)
    yield (
        "A classifier's excess is its true risk less L*. No learner can promise a smaller one than"
        " a constant times the optimal rate, which for n draws is √(L*·u/n) + u/n, with u = d +"
        " ln(1/δ)."
    )
    yield noisy.trials(shelf, "runs", "gibbs")


def _constant(shelf: Shelf) -> Iterator[Block]:
    ledger, headline = shipped("paper"), guarantee("abstract")
    needs = {name: str(text) for c in ledger.file.claims for name, text in c.least.items()}
    rows, claims = [], []
    for name, stage in _STAGES.items():
        needed, stated = ledger.term(needs[name]), ledger.term(name)
        claims.append(f"{needed} <= {stated}")
        rows.append(
            (
                stage,
                Formula(str(needed), to_latex(needed)),
                about(enclose(needed)[1], 9),
                int(enclose(stated)[1]),
            )
        )
    constant = int(headline.root)
    yield (
        "The result is the best possible, up to its constant. Take n draws and any δ ≤ 1/2, and"
        " write u = d + ln(1/δ). Then, except with probability δ:"
    )
    yield Formula(
        f"true risk ≤ L* + {constant:,}·(√(L*·u/n) + u/n)",
        rf"\text{{true risk}} \le L^* + \text{{{constant:,}}}"
        r" \left(\sqrt{\frac{L^* u}{n}} + \frac{u}{n}\right)",
    )
    yield shelf.lesson(
        "constant",
        [Example(claims=tuple(claims))],
        f"Where {constant:,} comes from: each stage rounds up what it needs",
        Table(("Stage", "Needs", "Which is", "The paper takes"), rows),
        "This certificate checks the arithmetic alone. “oipac constants” proves that these are the"
        " needs, and lists the steps that it has to assume.",
    )
    yield (
        "No stage wastes much. The loss comes from carrying two terms under one coefficient, and"
        " then multiplying such coefficients. Keeping them apart, and then proving Lemma 3.3"
        " directly, gives smaller constants from the same orientation. The direct lemma is ours,"
        " not the paper's. In every row, a program has checked the arithmetic alone."
    )
    epsilon = Fraction(1, 10)
    better = [
        (
            title,
            about(bound.root, 9),
            about(bound.linear, 9),
            bound.samples(1, epsilon, DELTA, noisy.NOISE),
        )
        for title, bound in zip(_DERIVATIONS.values(), map(guarantee, _DERIVATIONS), strict=True)
    ]
    draws = f"Draws for ε = {about(epsilon)}, δ = {about(DELTA)}, L* = {about(noisy.NOISE)}, d = 1"
    yield Table(("Derivation", "Square-root term", "Last term", draws), better)
