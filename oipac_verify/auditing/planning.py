"""How many samples a class or an audit needs, and what a given number of them buys."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from msgspec.structs import replace

from oipac_verify.bounds.arguments import count, probability, proportion
from oipac_verify.bounds.decimals import LEAST_EXPONENT, float_above, least_decimal, least_integer
from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.samples import Plan, SamplesCertificate
from oipac_verify.formats.selection import Metric
from oipac_verify.results import Result, check_destination
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.numbers import Rational
from oipac_verify.specification.audit.metrics import requirements_of
from oipac_verify.specification.audit.question import DEFAULT_DELTA
from oipac_verify.specification.laws import assumptions, facts, laws, rates_of, suffices

__all__ = ["SamplesResult", "samples"]

MAX_PLANNED_ROWS = 10**8


@dataclass(frozen=True)
class SamplesResult(Result[SamplesCertificate]):
    """The answer of each law, also as `result["agnostic"]`: an integer size, or a fraction."""

    view = "samples"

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

    @property
    def exit_code(self) -> int:
        """Always 0: every question that can be asked has an answer, if only a vacuous one."""
        return 0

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
    require: str | Sequence[str] | None = None,
    claimed_accuracy: Rational | None = None,
    expected: Rational | None = None,
    power: Rational | None = None,
    output: PathLike | None = None,
) -> SamplesResult:
    """Solve for whichever of `samples`, `epsilon` and `delta` is left out, or plan an audit.

    Parameters
    ----------
    hypotheses
        The size of a finite class, for the laws "realizable", "realizable_exact" and "agnostic".
        In a plan, the number of candidates, which is 1 by default.
    vc_dimension, best_risk
        In place of a size: the VC dimension, and a bound on the least risk L* in the class.
    epsilon, delta, samples
        Give two of them. If only one is given, `delta` is 0.05.
    require, claimed_accuracy
        The claim that a planned audit is to support, as `audit` takes it. The one law is "audit".
    expected, power
        The true value of that metric, and the chance of support that you want, 0.8 by default.
    output
        A .json or .npz file for the certificate.

    Returns
    -------
    SamplesResult
        Sizes are the least that suffice, and an epsilon or delta is rounded up.

    Raises
    ------
    InputError
        For an impossible or incomplete question.

    Examples
    --------
    >>> samples(hypotheses=1000, epsilon=0.05, delta=0.01).answers
    {'realizable': 231, 'realizable_exact': 225, 'agnostic': 9765}
    >>> samples(require="recall>=0.9", expected=1)["audit"]
    29
    """
    check_destination(output)
    plan = _plan(requirements_of(require, claimed_accuracy), expected, power)
    if delta is None and (samples is None or epsilon is None):
        delta = DEFAULT_DELTA
    if hypotheses is None and plan:
        hypotheses = 1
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
        question = SamplesCertificate(**given, plan=plan)
    except ValueError as error:
        raise InputError(str(error)) from error
    solve: Callable[[Any], int | Fraction] = least_decimal
    if question.unknown == "samples":
        solve = partial(_least_rows, question, plan) if plan else least_integer
    answers = {name: solve(suffices(question, law)) for name, law in laws(question).items()}
    texts = {name: str(answer) for name, answer in answers.items()}
    return SamplesResult(answers, replace(question, answers=texts)).saved_to(output)


def _plan(
    required: dict[Metric, Fraction], expected: Rational | None, power: Rational | None
) -> Plan | None:
    if not required and expected is None and power is None:
        return None
    if len(required) != 1 or expected is None:
        raise InputError(
            "to plan an audit, give one target with --require or --claimed-accuracy, "
            "and the model's true value with --expected"
        )
    [(metric, target)] = required.items()
    chance = probability("0.8" if power is None else power, "the power")
    return Plan(
        metric, str(target), str(proportion(expected, f"the expected {metric}")), str(chance)
    )


def _least_rows(question: SamplesCertificate, plan: Plan, enough: Callable[[int], object]) -> int:
    """The fewest rows that are `enough` for a plan, although some larger numbers are not.

    A test that allows k misses needs some least number of rows. On that many rows the power needs
    some number of misses to be allowed. No smaller pair can work, so alternating the two steps from
    k = 0 climbs to the least that does. The climb is in floats, and its end is confirmed exactly.
    """
    from scipy.special import betainc, betaincc

    allowed, expected = map(float, rates_of(plan))
    share = Fraction(question.delta or 1) / (question.hypotheses or 1)
    if share < Fraction(10) ** LEAST_EXPONENT:
        raise LimitError(f"delta for each candidate is below the limit of 1e{LEAST_EXPONENT}")
    # The margins keep rounding from stepping over an exact tie.
    level, failure = (float(chance) * (1 + 1e-10) for chance in (share, 1 - Fraction(plan.power)))

    def rows_for(k: int, low: int) -> int:
        return _next(
            lambda n: n > MAX_PLANNED_ROWS or betaincc(k + 1, n - k, allowed) <= level,
            max(low, k + 1),
        )

    def misses_for(n: int, low: int) -> int:
        return _next(lambda k: k >= n or betainc(k + 1, n - k, expected) <= failure, low)

    misses, rows = 0, rows_for(0, 1)
    while rows <= MAX_PLANNED_ROWS:
        if (needed := misses_for(rows, misses)) > misses:
            misses, rows = needed, rows_for(needed, rows)
        elif enough(rows):
            return rows
        else:
            rows += 1
    raise LimitError(f"the plan needs more rows than the limit of {MAX_PLANNED_ROWS:,}")


def _next(passes: Callable[[int], object], start: int) -> int:
    """The least integer from `start` on that passes a monotone test, quickly if it is near."""
    return start + least_integer(lambda step: passes(start + step), -1)
