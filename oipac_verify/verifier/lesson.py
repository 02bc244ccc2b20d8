"""Checking a lesson: each value is computed again, and each comparison is decided exactly."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.container import Document
from oipac_verify.formats.lesson import Example, LessonCertificate
from oipac_verify.kernel.points import truth
from oipac_verify.kernel.syntax import parse_comparisons
from oipac_verify.kernel.terms import Comparison, number
from oipac_verify.runtime.deadline import Deadline
from oipac_verify.specification.enumeration import QUANTITIES, cost, quantities
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Findings, Status

__all__ = ["PINS", "check", "comparisons"]

PINS: frozenset[str] = frozenset()

MAX_STEPS = 2 * 10**7
"""The enumeration that one certificate may ask for, as `cost` counts it."""

_GIVEN = ("H", "m", "epsilon")
_STATUSES = {"false": Status.REFUTED, "undefined": Status.MALFORMED, "unknown": Status.UNDECIDED}


def check(document: Document, options: Options) -> Findings:
    """Decide a lesson certificate."""
    examples = LessonCertificate.from_document(document).examples
    if sum(cost(example.setting) for example in examples if example.setting) > MAX_STEPS:
        raise LimitError(f"going through every sample passes the limit of {MAX_STEPS:,} steps")
    deadline = Deadline(options.timeout)
    checks = (c for i, e in enumerate(examples) for c in _checks(f"example[{i}]", e, deadline))
    return Findings(tuple(checks), {"examples": len(examples)})


def comparisons(example: Example, claim: str) -> tuple[Comparison, ...]:
    """The links of a claim. It may name the stated values, the class size H, m and epsilon."""
    return parse_comparisons(claim, [*example.values, *(_GIVEN if example.setting else ())])


def _checks(name: str, example: Example, deadline: Deadline) -> Iterator[Check]:
    if unknown := example.values.keys() - QUANTITIES.keys():
        raise InputError(f"the value {min(unknown)!r:.40} is not one of {', '.join(QUANTITIES)}")
    exact: dict[str, Fraction] = {}
    if setting := example.setting:
        given = (
            Fraction(len(setting.hypotheses)),
            Fraction(setting.samples),
            Fraction(setting.epsilon),
        )
        exact = quantities(setting) | dict(zip(_GIVEN, given, strict=True))
    for key, stated in example.values.items():
        holds = Fraction(stated) == exact[key]
        yield Check(
            f"{name}.{key}",
            Status.HOLDS if holds else Status.REFUTED,
            f"{key} = {stated}: {QUANTITIES[key]}",
            "exact fractions, over every sample",
            witness=None if holds else {"stated": stated, "exact": str(exact[key])},
            values={"exact": str(exact[key])},
        )
    for index, claim in enumerate(example.claims):
        yield _decide(f"{name}.claim[{index}]", claim, example, exact, deadline)


def _decide(
    name: str, claim: str, example: Example, exact: Mapping[str, Fraction], deadline: Deadline
) -> Check:
    values = {key: number(value) for key, value in exact.items()}
    for link in comparisons(example, claim):
        found = truth(link.substitute(values)) if deadline.left else "unknown"
        if found != "true":
            witness = {
                "link": str(link),
                **{key: str(exact[key]) for key in sorted(link.variables)},
            }
            return Check(name, _STATUSES[found], f"{claim} is {found}", witness=witness)
    return Check(name, Status.HOLDS, claim, "exact fractions and Arb")
