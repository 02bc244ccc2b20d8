"""The certificate of sample sizes, or of the accuracy or confidence that a sample buys."""

from typing import ClassVar, Literal

from oipac_verify.formats.container import Certificate, RationalText, Section
from oipac_verify.formats.selection import Metric

__all__ = ["Plan", "SamplesCertificate"]


class Plan(Section, frozen=True):
    """An audit is to support a `target` with the chance `power`, if the truth is as `expected`."""

    metric: Metric
    target: RationalText
    expected: RationalText
    power: RationalText


class SamplesCertificate(Certificate, frozen=True):
    """Two of `samples`, `epsilon` and `delta` are given; `answers` has the third, law by law.

    An answer for `samples` is the least that the law allows. One for `epsilon` or `delta` is an
    upper bound, and 1 is vacuous. The class has `hypotheses` members; or it has a `vc_dimension`,
    and a member whose risk is at most `best_risk`.

    With a `plan`, the hypotheses are an audit's candidates, only `delta` is given, and the answer
    is a number of rows that is enough.
    """

    kind: ClassVar[str] = "samples"

    hypotheses: int | None = None
    vc_dimension: int | None = None
    best_risk: RationalText | None = None
    samples: int | None = None
    epsilon: RationalText | None = None
    delta: RationalText | None = None
    plan: Plan | None = None
    answers: dict[str, RationalText] = {}  # noqa: RUF012  (msgspec copies an empty default)

    def __post_init__(self) -> None:
        if self.plan:
            if None in (self.hypotheses, self.delta) or any(
                given is not None
                for given in (self.vc_dimension, self.best_risk, self.samples, self.epsilon)
            ):
                raise ValueError(
                    "a plan solves for the samples, and takes only hypotheses and delta"
                )
            return
        if (self.hypotheses is None) == (self.vc_dimension is None):
            raise ValueError("give the number of hypotheses or the VC dimension, and not both")
        if (self.best_risk is None) != (self.vc_dimension is None):
            raise ValueError("the best risk goes with a VC dimension")
        if [self.samples, self.epsilon, self.delta].count(None) != 1:
            raise ValueError("give two of samples, epsilon and delta; the third is solved for")

    @property
    def unknown(self) -> Literal["samples", "epsilon", "delta"]:
        """The quantity that the answers give."""
        return "samples" if self.samples is None else "epsilon" if self.epsilon is None else "delta"
