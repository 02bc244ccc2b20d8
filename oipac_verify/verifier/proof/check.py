"""The checker of proof certificates: it replays their evidence with the kernel alone."""

from collections.abc import Sequence

from oipac_verify.errors import InputError
from oipac_verify.formats.container import Document
from oipac_verify.formats.proof import ProofCertificate, ProvedFile
from oipac_verify.specification.claims.links import Obligation
from oipac_verify.specification.claims.outline import outline
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Findings, Status
from oipac_verify.verifier.proof.verdicts import (
    NOTHING_FOUND,
    ClaimReport,
    Decision,
    export_scripts,
    replay,
    settle,
)

__all__ = ["PINS", "check"]

PINS: tuple[str, ...] = ()

_STATUSES = {"refuted": Status.REFUTED, "ill-posed": Status.MALFORMED, "unknown": Status.UNDECIDED}


def check(document: Document, options: Options) -> Findings:
    """One check for each claim, which shows the statement that was judged.

    The cost is that of the z3 and Arb steps in the evidence; nothing is searched for.
    """
    files = ProofCertificate.from_document(document).files
    results, checks = [], []
    for position, file in enumerate(files, 1):
        found = _replayed(file, options.timeout)
        prefix = f"file{position}." if len(files) > 1 else ""
        checks += [_check(f"{prefix}claim.{r.id}", r, options.allow_assumed) for r in found]
        results += found
    crashes = [f"{result.id}: {crash}" for result in results for crash in result.crashes]
    if crashes and not any(result.verdict == "refuted" for result in results):
        raise RuntimeError(crashes[0])
    if options.smt2 is not None:
        export_scripts(results, options.smt2)
    assumptions = tuple(
        f"{r.id}: {r.text}" + (f" [{r.claim.source}]" if r.claim.source else "")
        for r in results
        if r.verdict == "assumed"
    )
    cited = dict.fromkeys(theorem for result in results for theorem in result.cited)
    assumptions += tuple(f"{theorem}, which the kernel cites without proof" for theorem in cited)
    facts = {"files": [file.content.name or "typed" for file in files], "claims": len(results)}
    notes = {k: v.note for file in files for k, v in file.content.quantities.items() if v.note}
    return Findings(tuple(checks), facts | ({"quantities": notes} if notes else {}), assumptions)


def _replayed(file: ProvedFile, timeout: float) -> list[ClaimReport]:
    def decide(obligations: Sequence[Obligation]) -> list[Decision]:
        stored = (file.evidence.get(o.claim.id, {}).get(o.part, NOTHING_FOUND) for o in obligations)
        return replay(list(map(Obligation.judged_by, obligations, stored)), timeout)

    names = [claim.id for claim in file.content.claims]
    results = settle(file.content, outline(file.content, names, f"{__package__}.replay"), decide)
    for result in results:
        strays = file.evidence.get(result.id, {}).keys() - result.decisions.keys()
        if strays and result.decisions:
            raise InputError(
                f"{result.id} has evidence for {min(strays)!r}, which it does not need"
            )
    return results


def _check(name: str, result: ClaimReport, allow_assumed: bool) -> Check:
    faults = [d.judgement.reason for d in result.decisions.values() if d.judgement.rejected]
    notes = [result.reason] if result.verdict != "proved" else []
    if faults:
        status, notes = Status.MALFORMED, [f"its evidence is faulty: {faults[0]}"]
    elif result.verdict in _STATUSES:
        status = _STATUSES[result.verdict]
    elif not result and not allow_assumed:
        status = Status.UNDECIDED
    else:
        status = Status.HOLDS if result.verdict == "proved" else Status.NOTE
    if result.rests_on:
        notes.append(f"it rests on the assumed {', '.join(result.rests_on)}")
    if result.cited:
        notes.append(f"it cites, without proof, {', '.join(result.cited)}")
    if result.statement is None:
        return Check(name, status, result.reason)
    return Check(
        name,
        status,
        result.text,
        engine="" if result.verdict == "assumed" else "proof kernel",
        witness=result.witness,
        values={"verdict": result.verdict, "rests_on": list(result.rests_on), "lines": notes},
    )
