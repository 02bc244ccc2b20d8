"""The run certificate's checker: whose data it is, every step of the learner, and what follows."""

from oipac_verify.bounds.arguments import probability
from oipac_verify.classes import HypothesisClass, is_builtin, resolve
from oipac_verify.formats.container import Document
from oipac_verify.formats.run import RunCertificate
from oipac_verify.specification.suffix import check_run
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Findings, Status
from oipac_verify.verifier.run.provenance import check_provenance, describe
from oipac_verify.verifier.run.risk import DELTA, assumptions
from oipac_verify.verifier.run.steps import check_scores, check_threshold
from oipac_verify.verifier.table import TABLE_PINS

__all__ = ["PINS", "check"]

PINS = TABLE_PINS | {"hypotheses"}


def check(document: Document, options: Options) -> Findings:
    """Decide a run. Nothing is concluded from one that is refuted or was not recomputed."""
    run = RunCertificate.from_document(document)
    delta = probability(DELTA if options.delta is None else options.delta, "delta")
    hypotheses, checks = _class_of(run, options)
    if hypotheses is not None:
        check_run(hypotheses, run.rule, *run.inputs.shape)
    provenance, ways = check_provenance(run, options)
    checks += provenance
    if hypotheses is not None and not _any(checks, Status.REFUTED):
        checks.append(check_scores(run, hypotheses, options.timeout))
    recomputed = any(c.name == "scores" and c.status is Status.HOLDS for c in checks)
    checks.append(check_threshold(run))
    if hypotheses is None or not recomputed or _any(checks, Status.REFUTED):
        return Findings(tuple(checks), describe(run), assumptions(run))
    # This loads z3, which `fit` has no use for when it describes a run.
    from oipac_verify.verifier.run.conclusions import CITED, conclusions

    settled = not _any(checks, Status.UNDECIDED)
    checks += conclusions(run, hypotheses, delta, options, ways=ways, settled=settled)
    return Findings(tuple(checks), describe(run), (*assumptions(run), CITED))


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
