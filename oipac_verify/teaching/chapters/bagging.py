"""Bagging: the short route from (6) to the theorem, with no cube and no rounding."""

from collections.abc import Iterator
from fractions import Fraction
from typing import cast

from oipac_verify.bounds.decimals import exact_text, shown_above, shown_below
from oipac_verify.formats.lesson import Example
from oipac_verify.learner.certify import certify
from oipac_verify.learner.long_table import LocalResult
from oipac_verify.learner.pac.runs import fit
from oipac_verify.prover.prove import prove
from oipac_verify.report.blocks import Block, Box, Formula, Section, Table
from oipac_verify.report.findings import figures
from oipac_verify.report.wording import about
from oipac_verify.specification.guarantees import guarantee
from oipac_verify.teaching.chapters import noisy
from oipac_verify.teaching.chapters.four_moves import DELTA
from oipac_verify.teaching.shelf import Shelf

__all__ = ["chapters"]

_FEW_BAGS = 16
_MARGINS = (Fraction(1, 100), Fraction(1, 20), Fraction(1, 10), Fraction(1, 4))


def chapters(shelf: Shelf) -> list[Section]:
    sample = noisy.draw(shelf.seed)
    return [Section("Bagging", [*_margin(shelf, sample), *_learner(shelf, sample)])]


def _margin(shelf: Shelf, sample: noisy.Sample) -> Iterator[Block]:
    yield (
        "Chapter 7 needed the whole cube only to round the weights. The weights themselves need no"
        " cube. Call a random half of the sample a bag, and the hypothesis that ERM fits to it a"
        " voter. Of the voters that did not see a row, the share that err on it is its weight w."
        " Averaging such voters is an old method, called bagging. It reaches the paper's bound in"
        " three steps. This argument is ours, and not the paper's."
    )
    yield Box(
        "Step 1. Forgive each row a little",
        [
            "Let K be a number such that every set D has a width of at most √(K·|D|). For"
            " thresholds 4 will do, and for any class 25·d. Fix a margin γ between 0 and 1/2, and"
            " let D be the rows that weigh more than γ. Subtract γ·|D| from both sides of (6):",
            Formula(
                "Σ over D of (w − γ) ≤ ρ + √(K·|D|) − γ·|D| ≤ ρ + K/(4γ)",
                r"\sum_{p \in D} (w_p - \gamma) \le \rho + \sqrt{K\left|D\right|}"
                r" - \gamma\left|D\right| \le \rho + \frac{K}{4\gamma}",
            ),
            "The number of rows has gone from the right side. In chapter 7, that took Hall's"
            " theorem.",
        ],
    )
    proof = prove("sqrt(K*m) - g*m <= K/(4*g)", assume=("K > 0", "m >= 0", "g > 0"))
    yield shelf.add("margin-always", proof.certificate, "The last inequality, for all K, |D| and γ")
    yield _measured(shelf, sample)
    yield Box(
        "Step 2. Let the threshold do the forgiving",
        [
            "On one row, let w be the share of the voters that err. Draw a threshold at random from"
            " the middle of the score's range, leaving out a share γ at each end. If w is below γ,"
            " every such threshold gets the row right. Otherwise it errs with a chance of at most",
            Formula("(w − γ) / (1 − 2γ)", r"\frac{w - \gamma}{1 - 2\gamma}"),
            "So a random threshold loses at most (ρ + K/(4γ))/(1 − 2γ) over all the rows. With γ"
            " near √(K/(8ρ)), that is about ρ + √(2Kρ): the shape of (11). The best threshold is no"
            " worse than a random one. So the learner has only to try them all, and never needs to"
            " know γ, K or d.",
        ],
    )


def _measured(shelf: Shelf, sample: noisy.Sample) -> Box:
    report = cast(LocalResult, certify(sample, hypotheses="thresholds")).inequalities
    rho, width = figures(report, "11")["best_errors"], Fraction(report.facts["K"])
    levels = figures(report, "weights.6")["rows_by_weight"].items()
    sides = {
        margin: (
            sum((rows * max(Fraction(w) - margin, Fraction(0)) for w, rows in levels), Fraction(0)),
            rho + width / (4 * margin),
        )
        for margin in _MARGINS
    }
    rows = [(about(g), shown_above(x, 4), shown_below(y, 4)) for g, (x, y) in sides.items()]
    return shelf.lesson(
        "margin",
        [Example(claims=tuple(f"{left} <= {right}" for left, right in sides.values()))],
        f"Step 1 on the {noisy.ROWS:,} rows of chapter 8",
        f"There are {report.facts['bags']} bags, and the best hypothesis makes ρ = {rho} mistakes."
        " This certificate checks the comparisons alone; “oipac certify” checks such weights.",
        Table(("Margin γ", "Weight above γ", "ρ + K/(4γ)"), rows),
    )


def _learner(shelf: Shelf, sample: noisy.Sample) -> Iterator[Block]:
    yield Box(
        "Step 3. Average over time, as before",
        [
            "Each bag picks a time t from k to 2k − 1, and keeps each of the first t rows with"
            " chance 1/2. The score is the voters' mean, and the validation rows choose its"
            " threshold. The martingales of chapter 8 now run on the weight above γ, with step 1 in"
            " the place of (13). That is the whole learner, and it is what “oipac fit” runs.",
        ],
    )
    run = fit(sample, hypotheses="thresholds", rule="bagging").certificate
    yield from noisy.outcome(run, sample)
    yield noisy.trials(shelf, "bagged-runs", "bagging", _FEW_BAGS)
    bound, epsilon = guarantee("bagging"), Fraction(1, 10)
    root, linear = exact_text(bound.root), exact_text(bound.linear)
    yield "With all possible bags, and n, δ and u as in chapter 9, except with probability δ:"
    yield Formula(
        f"true risk ≤ L* + {root}·√(L*·u/n) + {linear}·u/n",
        rf"\text{{true risk}} \le L^* + {root} \sqrt{{\frac{{L^* u}}{{n}}}}"
        rf" + {linear} \frac{{u}}{{n}}",
    )
    yield (
        "The demand in the last table of chapter 9 then needs"
        f" {bound.samples(1, epsilon, DELTA, noisy.NOISE):,} draws. As many bags as rows keep this"
        f" rate, with slightly larger constants. The run above has only {run.bags}, so its bound"
        " is weaker. All of this needs voters that truly minimise. “oipac constants bagging”"
        " checks the arithmetic, and the proof assistant Coq has checked the rest, for"
        " distributions on finitely many points."
    )
