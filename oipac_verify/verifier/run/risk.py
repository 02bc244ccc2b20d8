"""The bounds on a run's risk as checks, with a note for each choice that they pay for."""

from collections.abc import Sequence
from fractions import Fraction
from math import prod
from typing import Any

from oipac_verify.bounds.decimals import exact_text, float_above, shown_above
from oipac_verify.classes import HypothesisClass
from oipac_verify.formats.run import RunCertificate
from oipac_verify.specification.choices import usual_columns
from oipac_verify.specification.risk import (
    charges,
    excess_bounds,
    excess_text,
    risk_bound,
    run_width,
)
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Status
from oipac_verify.verifier.run.provenance import Provenance, own_seed

__all__ = ["CITED", "bagging_check", "charged_delta", "excess_check", "risk_check"]

CITED = (
    "for the excess over L* only: the steps that its ledger cites, which `oipac constants` lists"
)

_BAGGING_RESTS_ON = (
    "the bound on the excess risk needs an exact ERM, and bags drawn independently of the rows",
    "its probabilistic steps are proved in Coq, for distributions of finite support only",
)

_CHOICES = {
    "features": ("the features are not the default ones", "--features or --ignore"),
    "positive": ("the label's values were grouped", "--positive"),
}


def charged_delta(
    run: RunCertificate,
    hypotheses: HypothesisClass,
    provenance: Provenance,
    delta: Fraction,
    options: Options,
) -> tuple[Fraction | None, list[Check]]:
    """δ less what the open choices cost, or None if nothing can pay for them; and the notes."""
    # A record could hide the columns that it left out, so count those of the auditor's table.
    record = run.table if provenance.sample is None else provenance.sample.record
    pins = {
        "class": options.hypotheses,
        "rule": options.rule,
        "bags": options.bags,
        "features": options.ignore if options.features is None else options.features,
        "positive": options.positive,
        "seed": own_seed(options) or None,
    }
    pinned = {name for name, pin in pins.items() if pin is not None}
    ties = None if provenance.order is None else provenance.order.ties
    found = charges(run, hypotheses, record, ties, pinned)
    if not found:
        return None if found is None else delta, []
    total = Fraction(prod(found.values()))
    costs = ", ".join(f"{name} {shown_above(charge, 3)}" for name, charge in found.items())
    detail = f"the bounds divide δ by {shown_above(total, 3)} for choices you did not pin: {costs}"
    notes = [Check("choices", Status.NOTE, detail, values={"charges": list(found)})]
    unusual = {
        "features": not usual_columns(record),
        "positive": len(record.positive + record.negative) > 2,
    }
    for name, (choice, option) in _CHOICES.items():
        if name in found and unusual[name]:
            detail = f"{choice}, perhaps for the result: if you chose so in advance, say {option}"
            notes.append(Check(name, Status.NOTE, detail))
    return delta / total, notes


def risk_check(run: RunCertificate, delta: Fraction, charged: Fraction | None) -> Check:
    """The bound on the classifier's own risk, or why there is none."""
    values: dict[str, Any] = {"validation_errors": run.validation_errors, "rows": run.k}
    if charged is None:
        detail = (
            "no bound is established, since renaming or moving this table's categories or columns "
            "could draw another run; pick a seed, and fit again with it on your copy of the table"
            if run.table.canonical
            else "no bound is established, since in a run of version 1 the order of the table's "
            "rows chose the split; fit again with this release"
        )
        return Check("risk", Status.NOTE, detail, values=values)
    bound = risk_bound(run, charged)
    method = f"by the exact binomial tail for {run.validation_errors:,} errors in {run.k:,} rows"
    detail = (
        f"the classifier's true risk is at most {shown_above(bound, 4)} with probability "
        f"{exact_text(1 - delta)}, {method if run.k else 'as no row validated it'}"
    )
    values |= {"risk_bound": float_above(bound), "delta": str(delta)}
    return Check("risk", Status.HOLDS, detail, "Arb", vacuous=bound >= 1, values=values)


def bagging_check(
    run: RunCertificate, hypotheses: HypothesisClass, delta: Fraction, charged: Fraction
) -> Check:
    """The bound on the excess risk of bagged minimizers, for this run's K and M."""
    width = run_width(run, hypotheses)
    if width is None:
        trees = hypotheses.name == "trees"
        reason = "greedy trees do not minimize errors" if trees else "the class states no VC bound"
        return Check(
            "excess", Status.NOTE, f"{reason}, so no bound relative to the best is claimed"
        )
    source = f"bagging at K = {shown_above(width, 4)} and M = {run.bags:,}"
    values = {"K": str(width), "bags": run.bags, "rests_on": list(_BAGGING_RESTS_ON)}
    return excess_check("excess", source, excess_bounds(run, width, charged), delta, values)


def excess_check(
    name: str, source: str, bounds: Sequence[Fraction], delta: Fraction, values: dict[str, Any]
) -> Check:
    """Bounds on the excess risk if L* = 0, and for any L*."""
    least, most = bounds
    detail = f"by {source}, {excess_text(bounds, delta)}"
    values = {"excess_if_realizable": float_above(least), "excess": float_above(most), **values}
    return Check(name, Status.HOLDS, detail, "Arb", vacuous=least >= 1, values=values)
