"""A run, in the terminal and on its page, which shows rows only on request."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from textwrap import shorten
from typing import TYPE_CHECKING, Any

import numpy as np

from oipac_verify.bounds.decimals import exact_text, shown_above
from oipac_verify.formats.container import Document
from oipac_verify.formats.run import RunCertificate
from oipac_verify.report.blocks import (
    Block,
    Checklist,
    Formula,
    Mark,
    Plot,
    Section,
    Series,
    Shares,
    Table,
)
from oipac_verify.report.findings import assumed, failure_sections, mark_of, statement
from oipac_verify.report.wording import about
from oipac_verify.specification.risk import assumptions, excess_text, repeats_text
from oipac_verify.specification.split import blocks
from oipac_verify.verifier.outcome import Report, Status

if TYPE_CHECKING:
    from oipac_verify.learner.pac.fit_result import FitResult

__all__ = [
    "SUFFIX_AVERAGE",
    "answer",
    "rows_section",
    "sections",
    "split",
    "summary",
    "threshold_plot",
]

MAX_SHOWN_ROWS = 200
MAX_SHOWN_FEATURES = 20
_CURVE_POINTS = 300
_BINS = 10
_FEATURES_WIDTH = 180
_NOTES = ("identifiers", "repeats", "choices", "features", "positive", "table.columns")
_SHOWN = ("risk", "excess", "(2)", *_NOTES)

SUFFIX_AVERAGE = Formula(
    "p(x) = (1/k) · Σ q_t(x), over t = k, …, 2k − 1",
    r"\hat{p}(x) = \frac{1}{k} \sum_{t=k}^{2k-1} q_t(x)",
)
_BOUNDS = {
    "risk": "This classifier's own risk",
    "choices": "What the bounds pay for",
    "excess": "Its excess over the best hypothesis",
    "(2)": "The paper's bound (2)",
    "leave-one-out": "The rule's leave-one-out loss",
    "(13)": "The paper's (13)",
}


def summary(result: "FitResult", *, verbose: bool = False) -> list[Block]:
    """The bounds, the validation errors beside the majority label's, and the instance."""
    run, k = result.certificate, result.certificate.k
    bound, blocks = result.risk_bound, list[Block]()
    if result.charged_delta is None:
        blocks.append(
            "risk: no bound, since renaming the categories or columns of so symmetric a table "
            "could choose the split; `oipac verify` gives one for a run with the auditor's seed"
        )
    else:
        blocks.append(
            f"risk:{' VACUOUS' * (bound >= 1)} the classifier's true risk is at most "
            f"{shown_above(bound, 4)} with probability {exact_text(1 - result.delta)}"
        )
    if result.excess:
        vacuous = " VACUOUS" * (result.excess[0] >= 1)
        blocks.append(f"excess:{vacuous} {excess_text(result.excess, result.delta)}")
    if k:
        errors, counts = run.validation_errors, result.confusion
        blocks += [
            f"validation error: {errors / k:.4f} ({errors:,} of {k:,}); always giving the commoner "
            f"label: {result.majority_errors / k:.4f}",
            ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in counts.items()),
        ]
    else:
        blocks.append("with fewer than 6 rows, the paper's classifier is −1 everywhere")
    if result.repeated_rows:
        blocks.append(repeats_text(result.repeated_rows, k))
    return [*blocks, *_instance(run.describe(), verbose=verbose), assumed(assumptions(run))]


def answer(report: Report) -> list[Block]:
    """What the terminal says of a run, between its failures and its assumptions."""
    calm = {c.name: c for c in report.checks if c.status in (Status.HOLDS, Status.NOTE)}
    rows = [
        (mark_of(report, name), f"{name}: {calm[name].detail}") for name in _SHOWN if name in calm
    ]
    if report:
        steps = "voters, the scores" if "voters" in calm else "stored rows, the scores"
        rows.insert(1, (Mark("holds"), f"the {steps} and the threshold follow from your table"))
    constants = [check for check in report.checks if check.name.startswith("constants.")]
    if constants and all(check.status is Status.HOLDS for check in constants):
        rows.append((Mark("holds"), "constants: the arithmetic behind (2), at this d, n and δ"))
    return [Checklist(rows), *_instance(report.facts, verbose=False)]


def _instance(facts: Mapping[str, Any], *, verbose: bool) -> list[Block]:
    """The choices behind a run, with the short ones on one line unless `verbose`."""
    texts = {name: f"{name.replace('_', ' ')}: {value}" for name, value in facts.items()}
    if verbose or not texts:
        return list(texts.values())
    texts["rule"] = texts["rule"].partition(" (")[0]
    texts["features"] = shorten(texts["features"], _FEATURES_WIDTH, placeholder=" ...")
    short = [texts.pop(name) for name in ("class", "rule", "bags", "seed", "rows") if name in texts]
    return ["; ".join(short), *texts.values()]


def sections(document: Document, report: Report) -> list[Section]:
    run = RunCertificate.from_document(document)
    found = failure_sections(report)
    if run.k:
        found += [
            Section(
                "The split", [*_split(run), *statement(report, "shuffle", "The order of rows")]
            ),
            Section("The score", list(_score(run, report))),
            Section("The threshold", list(_threshold(run, report))),
        ]
    else:
        found.append(Section("The split", ["With fewer than 6 rows, the learner always says −1."]))
    bounds = [box for name, title in _BOUNDS.items() for box in statement(report, name, title)]
    nothing = ["No bound is drawn from a run that is refuted, or whose scores were not recomputed."]
    return [*found, Section("The bounds", bounds or nothing)]


def rows_section(document: Document) -> Section:
    """The first rows that the certificate holds."""
    run = RunCertificate.from_document(document)
    if run.bags:
        return Section("The rows", ["A bagged run stores its voters, and none of its rows."])
    training, validation = blocks(run.n)
    inputs = run.inputs[:MAX_SHOWN_ROWS, :MAX_SHOWN_FEATURES].tolist()
    rows = [
        (
            i + 1,
            "training" if i < training.stop else "validation" if i < validation.stop else "unused",
            f"{run.signs[i]:+}",
            *map(str, point),
        )
        for i, point in enumerate(inputs)
    ]
    features = run.table.features[:MAX_SHOWN_FEATURES]
    shown = (
        f"The first {len(rows):,} of {run.n:,} rows in the certificate's shuffled order, with"
        f" {len(features):,} of {len(run.table.features):,} features."
    )
    return Section("The rows", [shown, Table(("Place", "Block", "Label", *features), rows)])


def split(run: RunCertificate) -> Shares:
    training = 2 * run.k - 1
    unused = run.n - training - run.k
    return Shares(
        [("train the score", training), ("choose the threshold", run.k), ("unused", unused)]
    )


def threshold_plot(run: RunCertificate) -> Plot:
    """The validation error of each threshold of the stated scores, thinned to a few hundred."""
    candidates, counts = run.score_counts
    chosen = [] if run.threshold is None else [run.threshold]
    stride = -(-len(candidates) // _CURVE_POINTS)
    shown = np.unique([*candidates[::stride], *chosen, -run.denominator, run.denominator])
    errors = counts[:, 0].sum() + np.append(0, (counts[:, 1] - counts[:, 0]).cumsum())
    x, y = (
        (shown / run.denominator).tolist(),
        (errors[candidates.searchsorted(shown)] / run.k).tolist(),
    )
    series = [Series("Validation error", x, y, "steps")]
    if chosen:
        at = int(np.searchsorted(shown, chosen[0]))
        series.append(Series("The run's threshold", [x[at]], [y[at]], "dots"))
    caption = "The share of validation rows that each threshold gets wrong."
    return Plot(caption, "Threshold u", "Validation error", series)


def _split(run: RunCertificate) -> Iterator[Block]:
    yield (
        f"The {run.n:,} rows are shuffled, and then cut into blocks with k = {run.k:,}."
        " The second block stays unseen until the score is fixed."
    )
    yield split(run)


def _score(run: RunCertificate, report: Report) -> Iterator[Block]:
    if run.bags:
        yield (
            f"Each of {run.bags:,} voters is fitted to its own random part of the training rows."
            " The score is their mean vote, between −1 and +1."
        )
        yield from statement(report, "voters", "The stated voters")
    else:
        yield (
            "A leave-one-out rule that has seen the first t rows gives a new point a vote q between"
            " −1 and +1. The score (14) averages these votes over the later half of training, which"
            " steadies a rule that is otherwise good only on average."
        )
        yield SUFFIX_AVERAGE
    yield from statement(report, "scores", "The stated scores")
    scores, counts = run.score_counts
    bins = [np.histogram(scores / run.denominator, _BINS, (-1, 1), weights=c)[0] for c in counts.T]
    middles = [(2 * i + 1) / _BINS - 1 for i in range(_BINS)]
    series = [Series(f"Label {sign}1", middles, bins[sign == "+"].tolist()) for sign in "+−"]
    caption = f"The stated scores of the validation rows, in {_BINS} bins."
    yield Plot(caption, "Score", "Rows", series)


def _threshold(run: RunCertificate, report: Report) -> Iterator[Block]:
    choice = "to say −1 always"
    if run.threshold is not None:
        choice = f"u ≈ {about(Fraction(run.threshold, run.denominator))}"
    yield (
        "The classifier says +1 where the score is at least u, and u is chosen to make the fewest"
        f" validation errors. The run states the choice {choice}, with {run.validation_errors:,}"
        f" errors in {run.k:,} rows."
    )
    yield threshold_plot(run)
    yield from statement(report, "threshold", "The choice")
