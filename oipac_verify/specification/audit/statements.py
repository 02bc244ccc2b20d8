"""What an audit's counts establish. All statements of one audit hold together, but for a chance δ.

Given which rows a metric is about, its misses are binomial. δ is shared equally among the things
asked, and each share is divided by the number of candidates, or of pairs, that it could be about.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import comb, isqrt

from msgspec.structs import astuple

from oipac_verify.bounds import thresholds
from oipac_verify.bounds.binomial import binomial_bound, tail_at_most
from oipac_verify.bounds.decimals import least_integer, round_up, shown_above, shown_below
from oipac_verify.formats.selection import Count, Counts, Metric
from oipac_verify.specification.audit.metrics import ROWS, as_misses
from oipac_verify.specification.audit.question import Question

__all__ = ["Statement", "ceiling", "group_level", "passes", "statements", "total"]


@dataclass(frozen=True)
class Statement:
    """A true value lies from `low` to `high`.

    By its `form`, that is the metric's "rate", the largest "gap" between two groups, or the
    "difference" of the first candidate less the second. There `better` names the one shown to be
    better, if any. `group` is None for all the rows.
    """

    metric: Metric
    form: str
    group: str | None
    count: Count
    low: Fraction
    high: Fraction
    sentence: str
    better: str | None = None

    @property
    def name(self) -> str:
        """Its key in a certificate."""
        form = "" if self.form == "rate" else f" {self.form}"
        return f"{self.metric}{form}" + ("" if self.group is None else f" in {self.group}")

    @property
    def vacuous(self) -> bool:
        """Whether it rules out no value."""
        return self.low == (-1 if self.form == "difference" else 0) and self.high == 1


def statements(question: Question, counts: Counts, delta: Fraction) -> list[Statement]:
    """All that the counts establish: about all the rows, and then each group from the worst."""
    found: list[Statement] = []
    for metric, parts in counts.items():
        if question.compare:
            found += _differences(question, metric, parts, delta, question.compare)
        if question.record.scores:
            found += _at_threshold(question, metric, parts, delta)
        elif metric in question.required or not question.compare:
            found += _rates(question, metric, parts, delta)
    return sorted(found, key=_order)


def total(parts: Sequence[Count]) -> Count:
    """The count of all the groups together."""
    return Count(*map(sum, zip(*map(astuple, parts), strict=True)))


def ceiling(misses: int, rows: int, level: Fraction) -> Fraction:
    """The exact upper bound on a rate, which is 1 if no row shows it."""
    return binomial_bound(misses, rows, level) if rows else Fraction(1)


def group_level(question: Question, delta: Fraction) -> Fraction:
    """The level of each test of a rate: a metric's share of δ, over the candidates and groups.

    A group's interval has two ends, which each take half. A threshold's bound has only one.
    """
    sides = 1 if question.record.scores else 2
    return _share(question, delta) / question.tried / (sides * len(question.record.groups) or 1)


def passes(metric: Metric, count: Count, rows: int, allowed: Fraction, level: Fraction) -> bool:
    """Whether a threshold with this count, of `rows` in all, misses at most `allowed`."""
    if allowed in (0, 1) or not count.rows:
        return allowed == 1
    if metric == "precision":
        return thresholds.precision_passes(count.misses, count.rows, rows, allowed, level)
    test = thresholds.accuracy_passes if metric == "accuracy" else thresholds.monotone_passes
    return test(count.misses, count.rows, allowed, level)


def _share(question: Question, delta: Fraction) -> Fraction:
    """Each metric has one share of δ. In a comparison, a requirement on its rate takes another."""
    return delta / (len(question.metrics) + (len(question.required) if question.compare else 0))


def _rates(
    question: Question, metric: Metric, parts: Sequence[Count], delta: Fraction
) -> Iterator[Statement]:
    share = _share(question, delta) / question.tried
    groups, whole = question.record.groups, total(parts)
    # Given who is in which group, the G groups' intervals fail independently. So some interval
    # fails with probability at most 1 − (1 − share/G)^G, which for G ≥ 2 is below share − share²/6.
    # The bound on all the rows takes what is left, and costs the groups nothing.
    most = ceiling(whole.misses, whole.rows, share**2 / 6 if groups else share)
    yield _rate(question, metric, None, whole, Fraction(0), most)
    if not groups:
        return
    level = group_level(question, delta)
    lows = [1 - ceiling(part.rows - part.misses, part.rows, level) for part in parts]
    highs = [ceiling(part.misses, part.rows, level) for part in parts]
    for group, part, low, high in zip(groups, parts, lows, highs, strict=True):
        yield _rate(question, metric, group, part, low, high)
    # The widest gap is between two different groups, one of which is the highest or the next.
    tops = sorted(range(len(groups)), key=highs.__getitem__)[-2:]
    widest = max(highs[i] - low for i in tops for j, low in enumerate(lows) if i != j)
    least = max(max(lows) - min(highs), Fraction(0))
    sentence = f"the largest gap in {metric} between two groups is {_span(least, widest)}"
    yield Statement(metric, "gap", None, whole, least, widest, sentence)


def _at_threshold(
    question: Question, metric: Metric, parts: Sequence[Count], delta: Fraction
) -> Iterator[Statement]:
    level, groups = group_level(question, delta), question.record.groups or (None,)
    for group, part in zip(groups, parts, strict=True):
        most = _most_at_threshold(question, metric, part, level)
        yield _rate(question, metric, group, part, Fraction(0), most)


def _most_at_threshold(
    question: Question, metric: Metric, part: Count, level: Fraction
) -> Fraction:
    """The greatest rate of misses that the threshold can have.

    `passes` needs a target that was fixed in advance. So a metric with no requirement is tested
    against J targets, which share the level. They are the squares of the multiples of 1/J, about
    half a standard error apart. J must not depend on the threshold, so for precision it is set by
    all the rows, and not by those called positive.
    """
    if metric in question.required:
        allowed = as_misses(metric, question.required[metric])
        return allowed if passes(metric, part, question.rows, allowed, level) else Fraction(1)
    targets = 4 * isqrt(question.rows if metric == "precision" else part.rows) + 4

    def meets(step: int) -> bool:
        return passes(metric, part, question.rows, Fraction(step, targets) ** 2, level / targets)

    return Fraction(least_integer(meets, 0, targets), targets) ** 2


def _rate(
    question: Question,
    metric: Metric,
    group: str | None,
    count: Count,
    least: Fraction,
    most: Fraction,
) -> Statement:
    """The statement that the rate of misses is from `least` to `most`."""
    low, high = sorted(as_misses(metric, rate) for rate in (least, most))
    if group is not None and not question.record.scores:
        bound = f"is {_span(low, high)}"
    else:
        bound = f"≤ {shown_above(high)}" if metric == "fpr" else f"≥ {shown_below(low)}"
    hits = count.misses if metric == "fpr" else count.rows - count.misses
    seen = f"{hits:,} of {count.rows:,} {ROWS[metric]}"
    if group is None and count.rows:
        seen = f"observed {shown_below(Fraction(hits, count.rows), 4)}: {seen}"
    name = question.metric_text(metric) if group is None else metric
    sentence = f"{_where(group)}{name} {bound} ({seen})"
    return Statement(metric, "rate", group, count, low, high, sentence)


def _differences(
    question: Question,
    metric: Metric,
    parts: Sequence[Count],
    delta: Fraction,
    pair: tuple[str, str],
) -> Iterator[Statement]:
    subsets = [(None, total(parts)), *zip(question.record.groups, parts, strict=False)]
    level = _share(question, delta) / max(comb(question.tried, 2), 1) / len(subsets)
    for group, part in subsets:
        first, lead = _lead(part.wins, part.losses, part.rows, level)
        second, lag = _lead(part.losses, part.wins, part.rows, level)
        low, high = (lag, -lead) if metric == "fpr" else (lead, -lag)
        better, worse = pair if first else pair[::-1]
        verdict = (
            f"{better!r} is better than {worse!r}"
            if first or second
            else "neither is shown to be better"
        )
        sentence = (
            f"{_where(group)}{verdict}: {question.metric_text(metric)}, of {pair[0]!r} less "
            f"{pair[1]!r}, is {_span(low, high)} (only the first is right on {part.wins:,} of "
            f"{part.rows:,} {ROWS[metric]}, only the second on {part.losses:,})"
        )
        winner = better if first or second else None
        yield Statement(metric, "difference", group, part, low, high, sentence, winner)


def _lead(wins: int, losses: int, rows: int, level: Fraction) -> tuple[bool, Fraction]:
    """Whether a candidate is better, by McNemar's exact test, and the least that its lead can be.

    The lead is the share of rows on which the two differ, times 1 − 2·(its share of losses there).
    Each factor has an exact bound, and the first factor's has the level `spare`. This is called for
    both candidates. For the truly better one, the answer is wrong with probability at most
    level/2 − spare, and for the other at most level/2 + spare. If they are equally good, only
    McNemar's test can be wrong, with probability level/2 each way. Either way the sum is `level`.
    """
    differ, spare = wins + losses, level / 40
    if differ and tail_at_most(losses, differ, Fraction(1, 2), level / 2):
        edge = max(1 - 2 * ceiling(losses, differ, level / 2 - 2 * spare), Fraction(0))
        return True, -round_up(-edge * (1 - ceiling(rows - differ, rows, spare)))
    edge = max(2 * ceiling(losses, differ, level / 2) - 1, Fraction(0))
    return False, -round_up(edge * ceiling(differ, rows, spare))


def _where(group: str | None) -> str:
    return "" if group is None else f"in {group!r}, "


def _span(low: Fraction, high: Fraction) -> str:
    return f"between {shown_below(low)} and {shown_above(high)}"


def _order(statement: Statement) -> tuple[bool, Fraction]:
    if statement.group is None:
        return False, Fraction(0)
    return True, -Fraction(statement.count.misses, statement.count.rows or 1)
