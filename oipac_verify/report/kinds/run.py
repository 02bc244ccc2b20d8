"""The page of a run. It shows counts, scores and bounds, and rows only on request."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from oipac_verify.formats.container import Document
from oipac_verify.formats.run import RunCertificate
from oipac_verify.report.blocks import (
    Block,
    Checklist,
    Formula,
    Plot,
    Section,
    Series,
    Shares,
    Table,
)
from oipac_verify.report.findings import failure_sections, mark_of, statement
from oipac_verify.report.wording import about
from oipac_verify.specification.split import blocks
from oipac_verify.verifier.outcome import Report

__all__ = ["SUFFIX_AVERAGE", "answer", "rows_section", "sections", "split", "threshold_plot"]

MAX_SHOWN_ROWS = 200
MAX_SHOWN_FEATURES = 20
_CURVE_POINTS = 300
_BINS = 10

SUFFIX_AVERAGE = Formula(
    "p(x) = (1/k) · Σ q_t(x), over t = k, …, 2k − 1",
    r"\hat{p}(x) = \frac{1}{k} \sum_{t=k}^{2k-1} q_t(x)",
)
_BOUNDS = {
    "risk": "This classifier's own risk",
    "excess": "Its excess over the best hypothesis",
    "(2)": "The paper's bound (2)",
    "leave-one-out": "The rule's leave-one-out loss",
    "(13)": "The paper's (13)",
}


def answer(report: Report) -> list[Block]:
    """What the terminal says of a verified certificate, between its failures and assumptions."""
    holding = (check for check in report.checks if check.status in ("holds", "note"))
    return [Checklist([(mark_of(report, c.name), f"{c.name}: {c.detail}") for c in holding])]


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
    scores, positive = run.scores.astype(np.int64), run.signs[blocks(run.n)[1]] > 0
    candidates = np.unique(scores)
    chosen = [] if run.threshold is None else [run.threshold]
    stride = -(-len(candidates) // _CURVE_POINTS)
    shown = np.unique([*candidates[::stride], *chosen, -run.denominator, run.denominator])
    missed = np.searchsorted(np.sort(scores[positive]), shown)
    alarms = (~positive).sum() - np.searchsorted(np.sort(scores[~positive]), shown)
    x, y = (shown / run.denominator).tolist(), ((missed + alarms) / run.k).tolist()
    series = [Series("Validation error", x, y, "steps")]
    if chosen:
        at = int(np.searchsorted(shown, chosen[0]))
        series.append(Series("The run's threshold", [x[at]], [y[at]], "dots"))
    caption = "The share of validation rows that each threshold gets wrong."
    return Plot(caption, "Threshold u", "Validation error", series)


def _split(run: RunCertificate) -> Iterator[Block]:
    yield (
        f"The {run.n:,} rows are shuffled by a seed, and then cut into blocks with k = {run.k:,}."
        " The second block stays unseen until the score is fixed."
    )
    yield split(run)


def _score(run: RunCertificate, report: Report) -> Iterator[Block]:
    yield (
        "A leave-one-out rule that has seen the first t rows gives a new point a vote q between −1"
        " and +1. The score (14) averages these votes over the later half of training, which"
        " steadies a rule that is otherwise good only on average."
    )
    yield SUFFIX_AVERAGE
    yield from statement(report, "scores", "The stated scores")
    values, labels = run.scores.astype(np.int64) / run.denominator, run.signs[blocks(run.n)[1]]
    middles = [(2 * i + 1) / _BINS - 1 for i in range(_BINS)]
    series = [
        Series(name, middles, np.histogram(values[labels == sign], _BINS, (-1, 1))[0].tolist())
        for name, sign in (("Label +1", 1), ("Label −1", -1))
    ]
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
