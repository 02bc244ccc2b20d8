"""Checking the bounds that an audit's certificate states, at its own δ."""

from collections.abc import Sequence
from fractions import Fraction

from oipac_verify.bounds.arguments import proportion
from oipac_verify.bounds.binomial import binomial_bound, tail_at_most
from oipac_verify.bounds.decimals import exact_text, shown_above
from oipac_verify.bounds.enclosures import at_most, ball
from oipac_verify.formats.selection import Count, SelectionCertificate
from oipac_verify.specification.audit.statements import Statement
from oipac_verify.verifier.outcome import Check, Status

__all__ = ["check_bounds", "check_risk_bounds"]

_FAILURE = {False: Status.REFUTED, None: Status.UNDECIDED}


def check_bounds(certificate: SelectionCertificate, derived: Sequence[Statement]) -> Check:
    """Each stated interval must contain the one that the counts give."""
    stated, known = certificate.bounds or {}, {each.name: each for each in derived}
    for name, (low, high) in stated.items():
        if name not in known:
            detail = "a bound is stated that the question does not ask for, and δ does not cover"
            return Check("bounds", Status.REFUTED, detail, witness={"bound": name})
        if Fraction(low) > known[name].low or Fraction(high) < known[name].high:
            detail = "a bound is tighter than its counts allow"
            witness = {"bound": name, "valid": known[name].sentence}
            return Check("bounds", Status.REFUTED, detail, "Arb", witness=witness)
    if not stated:
        return Check("bounds", Status.NOTE, "no bound is stated")
    delta = exact_text(Fraction(certificate.delta))
    detail = f"the stated bounds hold together, except with probability {delta}"
    return Check("bounds", Status.HOLDS, detail, "Arb", all(each.vacuous for each in derived))


def check_risk_bounds(
    certificate: SelectionCertificate, count: Count, delta: Fraction
) -> list[Check]:
    """The three bounds of an audit of accuracy alone, each against its own definition."""
    level = delta / certificate.tried
    chance = f"except with probability {exact_text(delta)}, the true risk is at most"
    return [
        _binomial(certificate, "risk_bound", count, level, chance),
        _hoeffding(certificate, "hoeffding_bound", count, level),
        _binomial(certificate, "naive_bound", count, delta, "a sole candidate's would be at most"),
    ]


def _binomial(
    certificate: SelectionCertificate, name: str, count: Count, level: Fraction, phrase: str
) -> Check:
    bound = proportion(getattr(certificate, name), name)
    valid = bound == 1 or tail_at_most(count.misses, count.rows, bound, level)
    if not valid:
        detail = f"the binomial tail at {exact_text(bound)} is not within {shown_above(level)}"
        witness = {"valid_bound": exact_text(binomial_bound(count.misses, count.rows, level))}
        return Check(name, _FAILURE[valid], detail, "Arb", witness=witness)
    detail = f"{phrase} {shown_above(bound)}, by the exact binomial tail at {shown_above(level)}"
    return Check(name, Status.HOLDS, detail, "Arb", bound == 1, values={"bound": str(bound)})


def _hoeffding(
    certificate: SelectionCertificate, name: str, count: Count, level: Fraction
) -> Check:
    bound = proportion(getattr(certificate, name), name)
    radius = bound - Fraction(count.misses, count.rows)
    valid = bound == 1 or (
        radius > 0 and at_most(lambda: ball(1 / level).log(), 2 * count.rows * radius**2)
    )
    if not valid:
        detail = f"{exact_text(bound)} is below errors/rows + sqrt(ln(tried/δ) / (2·rows))"
        return Check(name, _FAILURE[valid], detail, "Arb")
    detail = f"Hoeffding's inequality gives {shown_above(bound)}"
    return Check(name, Status.HOLDS, detail, "Arb", bound == 1, values={"bound": str(bound)})
