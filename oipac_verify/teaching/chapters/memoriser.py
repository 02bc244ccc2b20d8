"""A perfect fit on the sample can mean nothing."""

from fractions import Fraction
from itertools import product
from random import Random

from oipac_verify.formats.lesson import Setting
from oipac_verify.report.blocks import Block, Section, Table
from oipac_verify.report.wording import about, both, power
from oipac_verify.teaching.shelf import Shelf, example, value

__all__ = ["chapters", "every_labeling"]

_DRAWS, _DOMAIN = 3, 8
_LIVE_DRAWS, _LIVE_BITS = 10_000, 64


def every_labeling(points: int) -> tuple[str, ...]:
    """The class with no restriction, in an order whose first minimiser says − unless it saw +."""
    return tuple(map("".join, product("-+", repeat=points)))


def chapters(shelf: Shelf) -> list[Section]:
    setting = Setting(every_labeling(_DOMAIN), (1,) * _DOMAIN, (0,) * _DOMAIN, _DRAWS, "1/2")
    claims = ("training == 0", f"risk == (1 - 1/{_DOMAIN})^m", f"risk >= 1 - m/{_DOMAIN}")
    small = example(setting, ("training", "risk"), *claims)
    random = Random(shelf.seed)
    seen, fresh = ([random.getrandbits(_LIVE_BITS) for _ in range(_LIVE_DRAWS)] for _ in range(2))
    memory = set(seen)
    live = [
        (name, sum(x not in memory for x in points), len(points))
        for name, points in (("The sample (empirical risk)", seen), ("New points", fresh))
    ]
    blocks: list[Block] = [
        "Now let the points be drawn at random. The true risk of a hypothesis is its chance of"
        " erring on a new draw. Its empirical risk is the share of the sample that it gets wrong."
        " We can see only the second, and we care only about the first. The obvious algorithm,"
        " empirical risk minimisation (ERM), returns a hypothesis with the fewest errors on the"
        " sample. Such a hypothesis is called a minimiser.",
        "Suppose that every label is +, and any function at all may be returned. The memoriser"
        " stores the sample in a table, and says − for anything not in it. It is a perfectly legal"
        " minimiser, like a program that hard-codes its test cases.",
        shelf.lesson(
            "memoriser",
            [small],
            f"{_DRAWS} draws from {_DOMAIN} equally likely points",
            f"Averaged over all {_DOMAIN**_DRAWS} samples, the empirical risk is"
            f" {value(small, 'training')} and the true risk is {both(value(small, 'risk'))}.",
        ),
        f"With m draws from N points, at least 1 − m/N of the domain is unseen. Here is a run with"
        f" N = {power(2, _LIVE_BITS)}:",
        Table(
            ("Tested on", "Errors", "Out of", "Rate"),
            [(*row, about(Fraction(row[1], row[2]))) for row in live],
        ),
        "On the real line a finite sample has probability 0, so the empirical risk is 0 and the"
        " true risk is exactly 1. The cure is to commit to a limited class before seeing the data.",
    ]
    return [Section("The memoriser", blocks)]
