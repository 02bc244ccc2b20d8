"""How many samples a class needs, and what a given number of them buys."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from msgspec.structs import replace

from oipac_verify.bounds.arguments import count, probability, proportion
from oipac_verify.bounds.decimals import float_above, least_decimal, least_integer
from oipac_verify.errors import InputError
from oipac_verify.formats.samples import SamplesCertificate
from oipac_verify.runtime.numbers import Rational
from oipac_verify.verifier.samples import assumptions, facts, laws, suffices

__all__ = ["SamplesResult", "samples"]


@dataclass(frozen=True)
class SamplesResult:
    """The answer of each law, also as `result["agnostic"]`: an integer size, or a fraction."""

    answers: dict[str, int | Fraction]
    certificate: SamplesCertificate

    def __getitem__(self, law: str) -> int | Fraction:
        return self.answers[law]

    @property
    def best(self) -> str | None:
        """For a VC class, the law with the least answer. The finite laws are not comparable."""
        if self.certificate.vc_dimension is None:
            return None
        return min(self.answers, key=self.answers.__getitem__)

    @property
    def vacuous(self) -> list[str]:
        """The laws that give no epsilon, or no delta, below 1."""
        solved_size = self.certificate.unknown == "samples"
        return [law for law, answer in self.answers.items() if answer == 1 and not solved_size]

    def to_json(self) -> dict[str, Any]:
        """What ``oipac samples --json`` prints."""
        return {
            **{k: v if isinstance(v, int) else float_above(v) for k, v in self.answers.items()},
            "solved_for": self.certificate.unknown,
            "best": self.best,
            "given": facts(self.certificate),
            "vacuous": self.vacuous,
            "assumptions": assumptions(self.certificate),
        }


def samples(
    *,
    hypotheses: Rational | None = None,
    vc_dimension: int | None = None,
    best_risk: Rational | None = None,
    epsilon: Rational | None = None,
    delta: Rational | None = None,
    samples: Rational | None = None,
) -> SamplesResult:
    """Solve for whichever of `samples`, `epsilon` and `delta` is left out.

    If only one is given, `delta` is 0.05. Describe the class by its number of `hypotheses`, for the
    laws "realizable", "realizable_exact" and "agnostic"; or by its `vc_dimension`, for the paper's
    bound and the improved ones, which shrink with `best_risk`, a bound on L*.

    Sizes are exact, and an epsilon or delta is rounded up. Each takes one bisection. Raises
    InputError for an impossible or incomplete question.

    >>> samples(hypotheses=1000, epsilon=0.05, delta=0.01).answers
    {'realizable': 231, 'realizable_exact': 225, 'agnostic': 9765}
    """
    if delta is None and (samples is None or epsilon is None):
        delta = "0.05"
    if best_risk is None and vc_dimension is not None:
        best_risk = 1
    given: dict[str, Any] = {
        "hypotheses": None if hypotheses is None else count(hypotheses, "hypotheses"),
        "vc_dimension": None if vc_dimension is None else count(vc_dimension, "the VC dimension"),
        "best_risk": None if best_risk is None else str(proportion(best_risk, "the best risk")),
        "samples": None if samples is None else count(samples, "samples"),
        "epsilon": None if epsilon is None else str(probability(epsilon, "epsilon")),
        "delta": None if delta is None else str(probability(delta, "delta")),
    }
    try:
        question = SamplesCertificate(**given)
    except ValueError as error:
        raise InputError(str(error)) from error
    solve = least_integer if question.unknown == "samples" else least_decimal
    answers = {name: solve(suffices(question, law)) for name, law in laws(question).items()}
    texts = {name: str(answer) for name, answer in answers.items()}
    return SamplesResult(answers, replace(question, answers=texts))
