"""The answer and the page for one labeling of a long table."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate
from math import sqrt
from typing import TYPE_CHECKING

from oipac_verify.bounds.decimals import exact_text
from oipac_verify.formats.container import Document
from oipac_verify.report.blocks import Block, Checklist, Formula, Mark, Plot, Section, Series, Table
from oipac_verify.report.findings import assumed, failure_sections, figures, mark_of, statement
from oipac_verify.report.kinds.cube_answer import constants_line
from oipac_verify.verifier.outcome import Report, Status

if TYPE_CHECKING:
    from oipac_verify.learner.long_table import LocalResult

__all__ = ["answer", "sections", "summary"]

_BINS = 8
_STATEMENTS = {
    "weights.5": "Each edge shares out one error",
    "weights.6": "No set of rows is too heavy",
    "11": "The paper's bound",
    "sharper": "The sharper bound with K",
}
_ABOUT = (
    "The rows are split at random into two halves, many times over, and the best hypothesis on"
    " each half is a voter. A row's weight w is the share of the voters that did not see it and err"
    " on it. The clipped rule guesses each hidden label from those voters, and gives the majority"
    " a little more than its share. Its loss is its mean count of leave-one-out errors, and ρ is"
    " the count of the best hypothesis on all the rows. R_D is how well the class can match random"
    " signs on a set D of rows, and K is a constant of the class with R_D ≤ √(K·|D|)."
)
_CLIPPING = Formula(
    "w′ = w + (w − 1/2)·√(K/(2s + K)), clipped to [0, 1], where s is ρ or ρ − 1",
    r"w' = \min\left(1, \max\left(0, w + (w - \tfrac12)\sqrt{K/(2s + K)}\right)\right),"
    r"\quad s \in \{\rho, \rho - 1\}",
)


def answer(report: Report) -> list[Block]:
    """The instance, and the inequalities if the table has confirmed the stated weights."""
    recomputed = all(
        mark_of(report, name).word == Status.HOLDS for name in ("weights", "best_errors")
    )
    rows = list(_findings(report, headline=bool(report))) if recomputed else []
    return [_instance(report), Checklist(rows)] if report.facts else []


def summary(result: "LocalResult", *, verbose: bool = False) -> list[Block]:
    report = result.inequalities
    failing = [c for c in report.checks if c.status not in (Status.HOLDS, Status.NOTE)]
    rows = [(Mark(check.status), check.detail) for check in failing if check.name != "data"]
    if not result:
        rows.append(
            (Mark(Status.NOTE), "too few bags can break these bounds; --bags sets how many")
        )
    rows += _findings(report, headline=bool(result))
    weights = [_spread(report)] if verbose else []
    return [_instance(report), Checklist(rows), *weights, assumed(report.assumptions)]


def sections(document: Document, report: Report) -> list[Section]:
    found = failure_sections(report)
    if not figures(report, "weights.6"):
        return found
    inequalities = [
        box for name, title in _STATEMENTS.items() for box in statement(report, name, title)
    ]
    if mark_of(report, "weights").word != Status.HOLDS:
        inequalities.insert(
            0, "These are about the stated weights, which the table has not confirmed."
        )
    return [
        *found,
        Section("One labeling of a long table", [_ABOUT, _CLIPPING]),
        Section("The inequalities", inequalities),
        Section("The weights", [_heaviest(report), _spread(report)]),
    ]


def _instance(report: Report) -> str:
    facts = report.facts
    parts = [f"{facts['rows']:,} rows", facts["class"], f"{facts['bags']:,} bags"]
    if "K" in facts:
        parts += [f"d = {facts['d']}", f"K = {exact_text(Fraction(facts['K']))}"]
    return f"{', '.join(parts)}; {facts['table']}"


def _findings(report: Report, *, headline: bool) -> Iterator[tuple[Mark, str]]:
    eleven, sharper = figures(report, "11"), figures(report, "sharper")
    if headline:
        loss = f"the clipped rule's leave-one-out loss is at most {eleven['left']}"
        yield (
            Mark(Status.HOLDS),
            f"{loss}; the best hypothesis has ρ = {eleven['best_errors']}",
        )
    sentences = {
        "weights.5": "(5): each edge's two weights sum to 1",
        "weights.6": "(6): no set D of rows weighs over ρ + √(K·|D|)",
        "11": f"(11): the loss is within the paper's bound, {eleven['right']}",
        "sharper": f"the loss is within the sharper ρ + √(2·K·ρ) + 2·K, {sharper['right']}",
    }
    for name, sentence in sentences.items():
        if (check := report.check(name)).status is Status.HOLDS:
            yield mark_of(report, name), f"{sentence} [{check.engine.partition(',')[0]}]"
    yield from constants_line(report)
    yield from (
        (Mark(c.status), c.detail) for c in report.checks if c.name in ("scope", "symmetry")
    )


def _levels(report: Report) -> dict[Fraction, int]:
    """How many rows have each weight, from the heaviest down."""
    return {Fraction(w): rows for w, rows in figures(report, "weights.6")["rows_by_weight"].items()}


def _heaviest(report: Report) -> Plot:
    levels, k = _levels(report), Fraction(report.facts["K"])
    rho, sizes = figures(report, "11")["best_errors"], [0, *accumulate(levels.values())]
    totals = [Fraction(0), *accumulate(weight * rows for weight, rows in levels.items())]
    grid = sorted({*sizes, *(sizes[-1] * step // 32 for step in range(32))})
    curves = [
        Series("Weight of the m heaviest rows", sizes, [*map(float, totals)], "line"),
        Series("ρ + √(K·m)", grid, [rho + sqrt(k * m) for m in grid], "line"),
    ]
    return Plot(
        "(6) says that the first curve never passes the second.", "Rows m", "Weight", curves
    )


def _spread(report: Report) -> Table:
    counts = [0] * _BINS
    for weight, rows in _levels(report).items():
        counts[min(int(weight * _BINS), _BINS - 1)] += rows
    return Table(
        ("Weight from", "Rows"), [(str(Fraction(i, _BINS)), c) for i, c in enumerate(counts)]
    )
