"""Deciding an audit's requirements: each is supported, rejected, or neither."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from oipac_verify.bounds.binomial import tail_at_most
from oipac_verify.bounds.decimals import exact_text, shown_above, shown_below
from oipac_verify.formats.selection import Count, Counts, Metric
from oipac_verify.specification.audit.metrics import ROWS, as_misses, requirement_text
from oipac_verify.specification.audit.question import Question
from oipac_verify.specification.audit.statements import ceiling, group_level, passes

__all__ = ["Decision", "decisions"]


class Decision(NamedTuple):
    """The fate of one requirement, which is "holds", "refuted" or "undecided"."""

    metric: Metric
    status: str
    detail: str
    vacuous: bool = False
    witness: dict[str, str] | None = None


def decisions(question: Question, counts: Counts, delta: Fraction) -> Iterator[Decision]:
    """Decide each requirement at this δ. With groups, it must be met in every group."""
    for metric, target in question.required.items():
        merged = ", with classes MERGED," * (metric == "accuracy" and question.merged)
        claim = requirement_text(metric, target) + " in every group" * bool(question.record.by)
        status, reason, witness = _decide(question, metric, counts, delta)
        detail = f"{claim}{merged} is {reason.replace('δ', f'δ = {exact_text(delta)}', 1)}"
        yield Decision(metric, status, detail, as_misses(metric, target) == 1, witness)


def _decide(
    question: Question, metric: Metric, counts: Counts, delta: Fraction
) -> tuple[str, str, dict[str, str] | None]:
    if not counts:
        return "undecided", "not certified: no threshold was found that passes at δ", None
    allowed, level = as_misses(metric, question.required[metric]), group_level(question, delta)

    def supported(part: Count) -> bool:
        if question.record.scores:
            return passes(metric, part, question.rows, allowed, level)
        return allowed == 1 or bool(
            part.rows and tail_at_most(part.misses, part.rows, allowed, level)
        )

    places = [f" in {group!r}" for group in question.record.groups] or [""]
    short = [
        (at, part) for at, part in zip(places, counts[metric], strict=True) if not supported(part)
    ]
    if not short:
        return "holds", "supported at δ", None
    if question.record.scores:
        return "undecided", f"not certified at δ for this threshold{short[0][0]}", None
    # The winner is right at least as often as the truly best candidate is. So to reject its
    # accuracy on all the rows, nothing need be paid for the choice.
    against = delta if question.plain else level
    up, down = (shown_below, shown_above) if metric == "fpr" else (shown_above, shown_below)
    for at, part in short:
        hits = part.rows - part.misses
        if part.rows and tail_at_most(hits, part.rows, 1 - allowed, against):
            best = up(as_misses(metric, 1 - ceiling(hits, part.rows, against)))
            side = "least" if metric == "fpr" else "most"
            reason = f"rejected at δ: the rows{at} allow at {side} {best}"
            return "refuted", reason, {f"{metric}_at_{side}": best}
    at, part = short[0]
    worst = down(as_misses(metric, ceiling(part.misses, part.rows, level)))
    rows = f"{part.rows:,} {ROWS[metric]}{at}"
    return (
        "undecided",
        f"neither supported nor rejected at δ: the {rows} support only {worst}",
        None,
    )
