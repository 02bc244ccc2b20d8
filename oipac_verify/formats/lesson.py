"""The lesson certificate: exact probabilities in small learning problems, and claims about them."""

from fractions import Fraction
from typing import Annotated, ClassVar

from msgspec import Meta, field

from oipac_verify.formats.container import Certificate, RationalText, Section
from oipac_verify.formats.cube import Pattern

__all__ = ["Example", "LessonCertificate", "Setting"]

MAX_EXAMPLES = 100
MAX_CLAIMS = 50
MAX_DRAWS = 1000
MAX_DOMAIN = 16
MAX_HYPOTHESES = 4096
MAX_TOTAL_WEIGHT = 10**6

Weight = Annotated[int, Meta(ge=0)]


class Setting(Section, frozen=True):
    """A class on a finite domain, a distribution, a number of draws and an accuracy.

    A draw is point p with the label +1, or −1, with a chance in proportion to `plus[p]`, or
    `minus[p]`. Character p of a hypothesis is its label at p.
    """

    hypotheses: Annotated[tuple[Pattern, ...], Meta(min_length=1, max_length=MAX_HYPOTHESES)]
    plus: Annotated[tuple[Weight, ...], Meta(max_length=MAX_DOMAIN)]
    minus: tuple[Weight, ...]
    samples: Annotated[int, Meta(ge=1, le=MAX_DRAWS)]
    epsilon: RationalText

    @property
    def total(self) -> int:
        return sum(self.plus) + sum(self.minus)

    def __post_init__(self) -> None:
        if len({len(self.plus), len(self.minus), *map(len, self.hypotheses)}) > 1:
            raise ValueError("plus, minus and the hypotheses must have one length")
        if not 0 < self.total <= MAX_TOTAL_WEIGHT:
            raise ValueError(f"plus and minus must sum to between 1 and {MAX_TOTAL_WEIGHT:,}")
        if Fraction(self.epsilon) > 1:
            raise ValueError("epsilon is more than 1")


class Example(Section, frozen=True):
    """Exact `values` of the setting's quantities, and comparisons that may name those values."""

    setting: Setting | None = None
    values: dict[str, RationalText] = field(default_factory=dict)
    claims: Annotated[tuple[str, ...], Meta(max_length=MAX_CLAIMS)] = ()

    def __post_init__(self) -> None:
        if self.values and self.setting is None:
            raise ValueError("values need a setting")
        if not (self.values or self.claims):
            raise ValueError("an example claims nothing")


class LessonCertificate(Certificate, frozen=True):
    """docs/teaching.md names the quantities."""

    kind: ClassVar[str] = "lesson"

    examples: Annotated[tuple[Example, ...], Meta(min_length=1, max_length=MAX_EXAMPLES)]
