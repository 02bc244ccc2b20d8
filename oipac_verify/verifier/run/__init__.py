"""The run certificate's checker: whose data it is, every step of the learner, and what follows."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from msgspec import structs

from oipac_verify.bounds.arguments import probability
from oipac_verify.classes import HypothesisClass, is_builtin, resolve
from oipac_verify.errors import UndecidedError
from oipac_verify.formats.container import Document
from oipac_verify.formats.run import RunCertificate
from oipac_verify.runtime.deadline import Deadline
from oipac_verify.specification.risk import DELTA, assumptions
from oipac_verify.specification.runs import check_run, denominator
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Findings, Status
from oipac_verify.verifier.run.provenance import Provenance, check_provenance, own_seed
from oipac_verify.verifier.run.risk import CITED, bagging_check, charged_delta, risk_check
from oipac_verify.verifier.run.threshold import EXACT, check_threshold
from oipac_verify.verifier.table import TABLE_PINS

__all__ = ["PINS", "check"]

PINS = TABLE_PINS | {"hypotheses", "rule", "bags"}

_BOUNDS = ("(2)", "excess", "risk")


def check(document: Document, options: Options) -> Findings:
    """Decide a run. Nothing is concluded from one that is refuted or was not recomputed."""
    run = RunCertificate.from_document(document)
    delta = probability(DELTA if options.delta is None else options.delta, "delta")
    hypotheses, checks = _class_of(run, options)
    if hypotheses is not None:
        check_run(hypotheses, run.rule, run.n, len(run.table.features), run.bags)
    provenance = check_provenance(run, options)
    checks += provenance.checks
    if hypotheses is not None and not _any(checks, Status.REFUTED):
        checks += _recompute(run, hypotheses, provenance, options.timeout)
    recomputed = any(c.name == "scores" and c.status is Status.HOLDS for c in checks)
    checks.append(check_threshold(run))
    if hypotheses is not None and recomputed and not _any(checks, Status.REFUTED):
        checks += _conclusions(run, hypotheses, provenance, delta, options)
    if _any(checks, Status.UNDECIDED):
        checks = [_doubted(check) if check.name in _BOUNDS else check for check in checks]
    assumed = assumptions(run, own_seed=own_seed(options))
    cited = any("rests_on" in check.values for check in checks)
    # The run's own record could misname its columns, so describe those of the auditor's table.
    seen = structs.replace(run, table=provenance.sample.record) if provenance.sample else run
    return Findings(tuple(checks), seen.describe(), (*assumed, CITED) if cited else assumed)


def _recompute(
    run: RunCertificate, hypotheses: HypothesisClass, provenance: Provenance, timeout: float
) -> list[Check]:
    """The check "scores", after "voters" for a bagged run. Each rule loads only its own code."""
    if not run.bags and run.denominator != (wanted := denominator(run.rule, run.k)):
        witness = {"stored": run.denominator, "rule": wanted}
        detail = "the denominator is not the rule's"
        return [Check("scores", Status.REFUTED, detail, EXACT, witness=witness)]
    if not run.k:
        return [Check("scores", Status.HOLDS, "there are none, as n < 6", EXACT)]
    check_time, (_, sample, order) = Deadline(timeout).remaining, provenance
    try:
        if not run.bags:
            from oipac_verify.verifier.run.scores import check_scores

            return [check_scores(run, hypotheses, check_time)]
        if sample is None or order is None:
            return []  # The check "data" has already left the run undecided.
        from oipac_verify.verifier.run.bagging import check_voters

        return list(check_voters(run, hypotheses, sample, order, check_time))
    except UndecidedError:
        detail = f"recomputing the scores took over {timeout:g} s; allow more with --timeout"
        return [Check("scores", Status.UNDECIDED, detail)]


def _conclusions(
    run: RunCertificate,
    hypotheses: HypothesisClass,
    provenance: Provenance,
    delta: Fraction,
    options: Options,
) -> Iterator[Check]:
    charged, notes = charged_delta(run, hypotheses, provenance, delta, options)
    yield from notes
    if not run.bags:
        from oipac_verify.verifier.run.conclusions import theorem_1  # This loads z3.

        checks = list(theorem_1(run, hypotheses, delta, charged, options))
        yield from checks
        if _any(checks, Status.REFUTED):
            return
    elif charged is not None:
        yield bagging_check(run, hypotheses, delta, charged)
    yield risk_check(run, delta, charged)


def _doubted(bound: Check) -> Check:
    if bound.status is not Status.HOLDS:
        return bound
    detail = f"only if all that is undecided holds: {bound.detail}"
    return replace(bound, status=Status.NOTE, detail=detail)


def _class_of(run: RunCertificate, options: Options) -> tuple[HypothesisClass | None, list[Check]]:
    """A name is never run as code: a class that is not built in must come from the auditor."""
    if options.hypotheses is None:
        if is_builtin(run.hypotheses):
            return resolve(run.hypotheses), []
        detail = f"{run.hypotheses!r} is not built in; pass the class to verify() as hypotheses="
        return None, [Check("class", Status.UNDECIDED, detail)]
    asked = resolve(options.hypotheses)
    if asked.name == run.hypotheses:
        return asked, [Check("class", Status.NOTE, f"as you asked: {asked.name}")]
    detail = f"you asked for the class {asked.name}, but the run has {run.hypotheses}"
    witness = {"asked": asked.name, "recorded": run.hypotheses}
    return None, [Check("class", Status.REFUTED, detail, witness=witness)]


def _any(checks: list[Check], status: Status) -> bool:
    return any(check.status is status for check in checks)
