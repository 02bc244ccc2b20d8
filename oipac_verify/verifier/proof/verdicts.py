"""From the kernel's judgements on obligations to the verdicts on a file's claims."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any, ClassVar, TypeAlias

from oipac_verify.formats.claims import Claim, ClaimFile, ClaimVerdict
from oipac_verify.kernel.judgement import Judgement
from oipac_verify.kernel.terms import Statement
from oipac_verify.runtime.display import Displayed, report_module
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.pool import Failure, run_limited
from oipac_verify.specification.claims.links import MAIN, Obligation
from oipac_verify.specification.claims.outline import Outline

__all__ = [
    "NOTHING_FOUND",
    "ClaimReport",
    "Decision",
    "decide_in_workers",
    "explain",
    "export_scripts",
    "replay",
    "settle",
    "witness_text",
]

# A worker that stops by itself at its deadline need not be replaced.
_GRACE_SECONDS = 0.25
# Assumed claims are compared for this long whatever the caller's limit, so that a short limit
# cannot hide a contradiction. Many claims at once are compared by linear arithmetic alone.
_CLASH_SECONDS = 2.0
_MOST_NONLINEAR = 8
_MOST_SUSPECTS = 50

NOTHING_FOUND = {"verdict": "unknown"}
"""The evidence of a search that found nothing, and of an obligation that a certificate omits."""


@dataclass(frozen=True)
class Decision:
    """The kernel's judgement on one obligation, with the `statement` and `evidence` it judged.

    There is no evidence if the work was stopped. If it `crashed`, by a fault of ours, the
    judgement is unknown and names the fault.
    """

    judgement: Judgement
    evidence: Any = None
    seconds: float = 0.0
    crashed: bool = False
    statement: Statement | None = None


Decide: TypeAlias = Callable[[Sequence[Obligation]], Sequence[Decision]]


@dataclass(frozen=True, repr=False)
class ClaimReport(Displayed):
    """The verdict on one claim. It is true only if that is "proved", resting on nothing.

    `witness` gives exact values at which the claim is false, or undefined if it is ill-posed.
    `rests_on` lists the assumed claims beneath it, and `cited` the kernel's cited theorems that
    its proof or a lemma's names. `statement` is None if it cannot be read.
    """

    view: ClassVar[str] = "claim"

    claim: Claim
    file: str
    verdict: ClaimVerdict
    reason: str
    statement: Statement | None = None
    witness: Mapping[str, str] | None = None
    rests_on: tuple[str, ...] = ()
    cited: tuple[str, ...] = ()
    decisions: Mapping[str, Decision] = field(default_factory=dict)

    @property
    def id(self) -> str:
        """The claim's id."""
        return self.claim.id

    @property
    def text(self) -> str:
        """The whole statement in words, or the goal as typed if the claim cannot be read."""
        if self.statement is None:
            return self.claim.show
        sorts = dict(self.statement.variables)
        shared = [f"{sort} {name}" for name, sort in sorts.items() if name not in self.claim.vars]
        own = [f"{sorts[name]} {name}" for name in self.claim.vars]
        scopes = [f"the {', '.join(shared)}"] * bool(shared) + [f"all {', '.join(own)}"] * bool(own)
        return f"for {' and '.join(scopes)}: {self.statement}" if scopes else str(self.statement)

    @property
    def seconds(self) -> float:
        """The time that deciding its own obligations took."""
        return sum(decision.seconds for decision in self.decisions.values())

    @property
    def crashes(self) -> list[str]:
        """The faults of ours that stopped work on its obligations."""
        return [item.judgement.reason for item in self.decisions.values() if item.crashed]

    def steps(self) -> list[str]:
        """The proof for a reader: its idea, then numbered steps, with routine ones left out."""
        return list(report_module("proofs.writing").proof_lines(self))

    def checked_steps(self) -> list[str]:
        """Every step that the kernel checked, numbered, under a heading for each use."""
        found: list[str] = []
        for part, decision in self.decisions.items():
            if self.claim.uses and decision.judgement.steps:
                found.append(f"{_title(self.claim, part)}:")
            found += map(str, decision.judgement.steps)
        return found

    def to_json(self) -> dict[str, Any]:
        """The entry that ``oipac prove --json`` prints for this claim."""
        return {
            "id": self.id,
            "verdict": self.verdict,
            "witness": self.witness,
            "rests_on": list(self.rests_on),
            "cited": list(self.cited),
            "reason": self.reason,
            "statement": self.text,
            "file": self.file,
            "source": self.claim.source,
            "seconds": round(self.seconds, 3),
        }

    def __bool__(self) -> bool:
        return self.verdict == "proved" and not self.rests_on

    def __repr__(self) -> str:
        return f"<{self.id}: {self.verdict}>"


def settle(file: ClaimFile, outlines: Sequence[Outline], decide: Decide) -> list[ClaimReport]:
    """The verdicts on the claims of an outline, in its order.

    `decide` gets every obligation at once, so that it can work on them in parallel.
    """
    obligations = [item for outline in outlines for item in outline.obligations.values()]
    decisions: dict[str, dict[str, Decision]] = {outline.claim.id: {} for outline in outlines}
    for obligation, decision in zip(obligations, decide(obligations), strict=True):
        decisions[obligation.claim.id][obligation.part] = decision
    clashing = _clashing(outlines)
    results: dict[str, ClaimReport] = {}
    for outline in outlines:
        name, lemmas = outline.claim.id, [results[lemma] for lemma in outline.lemmas]
        cited = [lemma.cited for lemma in lemmas]
        cited += (decision.judgement.cited for decision in decisions[name].values())
        result = ClaimReport(
            outline.claim,
            file.name,
            "ill-posed",
            outline.fault,
            outline.statement,
            rests_on=_assumed_beneath(lemmas),
            cited=tuple(dict.fromkeys(theorem for names in cited for theorem in names)),
            decisions=decisions[name],
        )
        if not outline.fault:
            result = _conclude(result, lemmas, bool(outline.quantities))
        if result.verdict != "refuted" and any(x in clashing for x in (name, *result.rests_on)):
            reason = (
                f"what is assumed in {', '.join(clashing)} contradicts itself: "
                "no values of the quantities make it true for all values of the variables"
            )
            result = replace(result, verdict="ill-posed", reason=reason, witness=None)
        results[name] = result
    return list(results.values())


def _clashing(outlines: Sequence[Outline]) -> list[str]:
    """Assumed claims that z3 finds cannot hold together, if there are any; none is spare.

    No evidence is asked for, so leaving it out of a certificate hides nothing.
    """
    suspects = [outline for outline in outlines if outline.consequences]
    if not suspects or not _is_contradictory(suspects):
        return []
    for outline in suspects[:_MOST_SUSPECTS]:
        others = [other for other in suspects if other is not outline]
        if others and _is_contradictory(others):
            suspects = others
    return [outline.claim.id for outline in suspects]


def _is_contradictory(suspects: Sequence[Outline]) -> bool:
    sorts = {key: sort for outline in suspects for key, sort in outline.quantities}
    said = tuple(dict.fromkeys(item for outline in suspects for item in outline.consequences))
    statement = Statement(tuple(sorts.items()), said, ())
    proofs = [{"rule": "algebra", "linear": True}]
    if len(suspects) <= _MOST_NONLINEAR:
        proofs.append({"rule": "algebra", "integers": True})
    calls = [(statement, {"verdict": "contradictory", "proof": proof}) for proof in proofs]
    return any(d.judgement.verdict == "ill-posed" for d in replay(calls, _CLASH_SECONDS))


def decide_in_workers(
    function: str, calls: Sequence[tuple[Any, ...]], timeout: float, description: str
) -> list[Decision]:
    """Run a function from a statement and more to a `Decision`; a stopped call is unknown."""
    answers = run_limited(
        function, calls, seconds=timeout + _GRACE_SECONDS, description=description
    )
    decisions = (_stopped(a, timeout) if isinstance(a, Failure) else a for a in answers)
    return [replace(d, statement=call[0]) for d, call in zip(decisions, calls, strict=True)]


def _stopped(failure: Failure, seconds: float) -> Decision:
    reason = (
        f"stopped by a fault of ours ({failure.reason})" if failure.is_fault else failure.reason
    )
    return Decision(Judgement("unknown", reason), None, seconds, failure.is_fault)


def replay(evidence: Sequence[tuple[Statement, object]], timeout: float) -> list[Decision]:
    """Have the kernel alone judge each statement by the evidence beside it."""
    calls = [(statement, data, timeout) for statement, data in evidence]
    return decide_in_workers("oipac_verify.verifier.proof.replay:judge", calls, timeout, "checking")


def export_scripts(results: Sequence[ClaimReport], folder: PathLike) -> None:
    """Write each step that z3 decided as a stand-alone SMT-LIB script."""
    from oipac_verify.runtime.output import export_script

    # The position keeps apart ids that differ only in what a file's name cannot hold.
    for position, result in enumerate(results, 1):
        stem = f"{PurePath(result.file).stem[:40] or 'inline'}.{position}.{result.id[:80]}"
        for part, decision in result.decisions.items():
            for step, script in decision.judgement.obligations:
                export_script(folder, f"{stem}.{part.replace(' ', '')}.{step}", script)


def _assumed_beneath(lemmas: Iterable[ClaimReport]) -> tuple[str, ...]:
    found: list[str] = []
    for lemma in lemmas:
        found += lemma.rests_on
        if lemma.claim.assumed:
            found.append(lemma.id)
    return tuple(dict.fromkeys(found))


def _conclude(
    result: ClaimReport, lemmas: Iterable[ClaimReport], is_about_quantities: bool
) -> ClaimReport:
    claim, main = result.claim, result.decisions[MAIN].judgement
    # Values that meet the claim's assumptions and break its goal stand whatever the lemmas' fate.
    if main.verdict == "refuted":
        reason = main.reason
        if is_about_quantities:
            reason = f"it does not follow from the ranges and the claims it uses: {reason}"
        elif claim.assumed and claim.vars:
            reason += "; for a fact about particular numbers, declare them as [quantities]"
        return replace(result, verdict="refuted", reason=reason, witness=witness_text(main))
    for lemma in lemmas:
        if lemma.verdict not in ("proved", "assumed"):
            reason = f"it uses {lemma.id}, which is {lemma.verdict}"
            return replace(result, verdict="unknown", reason=reason)
    for part, decision in result.decisions.items():
        side = decision.judgement
        if part != MAIN and side.verdict != "proved":
            verdict: ClaimVerdict = "ill-posed" if side.verdict == "ill-posed" else "unknown"
            return replace(result, verdict=verdict, reason=explain(claim, part, side))
    # Work that was cut short might have refuted an assumed claim, so that claim stays unknown.
    is_unopposed = main.verdict == "proved" or result.decisions[MAIN].evidence == NOTHING_FOUND
    if claim.assumed and is_unopposed:
        return replace(result, verdict="assumed", reason="it is marked as assumed")
    reason = main.reason
    if claim.uses and main.verdict == "ill-posed":
        reason = f"with the conclusions of the claims it uses, {reason}"
    elif claim.assumed and main.verdict == "unknown":
        reason = (
            f"it is marked as assumed, but the check for a counterexample did not end: {reason}"
        )
    return replace(result, verdict=main.verdict, reason=reason, witness=witness_text(main))


def _title(claim: Claim, part: str) -> str:
    if part == MAIN:
        return "the claim, from the conclusions of those it uses"
    return f"the side conditions of {claim.links[int(part.removeprefix('use ')) - 1].claim}"


def explain(claim: Claim, part: str, judgement: Judgement) -> str:
    """The reason for a judgement, led by the use that it concerns, if any."""
    if part == MAIN:
        return judgement.reason
    return f"{_title(claim, part)} are {judgement.verdict}: {judgement.reason}"


def witness_text(judgement: Judgement) -> dict[str, str] | None:
    """The judgement's witness, with each value as exact text."""
    if judgement.witness is None:
        return None
    return {name: str(value) for name, value in judgement.witness}
