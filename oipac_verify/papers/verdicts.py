"""From steps to verdicts. Only the kernel's judgement makes a step proved, refuted or suspect."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

from oipac_verify.errors import InputError
from oipac_verify.kernel.terms import Statement, variable
from oipac_verify.papers.abstraction import abstracted
from oipac_verify.papers.alarms import innocence, reservation
from oipac_verify.papers.claims import Wording
from oipac_verify.papers.results import StepReport
from oipac_verify.papers.screening import Plan, screen
from oipac_verify.papers.searches import Searches
from oipac_verify.papers.steps import Step
from oipac_verify.runtime.progress import track
from oipac_verify.specification.claims.vocabulary import literal
from oipac_verify.verifier.proof.verdicts import Decision, witness_text

__all__ = ["judge"]

_MAX_REPAIRS = 10
_FAR = 10.0
"""Above the doubt of any step that one number can mend."""


def judge(steps: Sequence[Step], searches: Searches) -> list[StepReport]:
    """A report on each step."""
    plans = _plans(steps)
    wordings, decisions = _decided(plans, searches)
    reports, places = dict[Step, StepReport](), Counter[str]()
    for step in steps:
        report = StepReport(
            step.file, step.line, step.latex, step.verdict, step.reason, step.text or None
        )
        if step in plans:
            plan, wording = plans[step], wordings[step]
            report = _as_read(report, step, plan, wording, places)
            if not plan.reason:
                report = _concluded(report, step, plan, wording, decisions[wording.checked])
        reports[step] = report
    findings = [step for step in plans if reports[step].witness is not None and plans[step].repair]
    findings.sort(key=lambda step: reports[step].doubt)
    mendable = {step: plans[step] for step in findings[:_MAX_REPAIRS]}
    for step, best in _best_constants(mendable, searches).items():
        reports[step] = replace(reports[step], best=best)
    return list(reports.values())


def _plans(steps: Sequence[Step]) -> dict[Step, Plan]:
    plans: dict[Step, Plan] = {}
    # The steps that say something which arithmetic alone does not, and that do not look wrong.
    asserted: set[Step] = set()

    def plan(step: Step) -> None:
        if step.goal and step not in plans:
            for other in step.earlier:
                plan(other)
            made = plans[step] = screen(step, step.goal, asserted)
            if step.goal.variables and made.witness is None and (made.reason or made.earlier):
                asserted.add(step)

    with track("sampling", len(steps)) as advance:
        for step in steps:
            plan(step)
            advance(1)
    return plans


def _decided(
    plans: dict[Step, Plan], searches: Searches
) -> tuple[dict[Step, Wording], dict[Statement, Decision]]:
    """Each step's wording, and the kernel's judgements. A plan is changed if another succeeds."""
    wordings = {step: Wording(plans[step].statement, step.context.notation) for step in plans}
    hints: dict[Statement, object] = {}
    for step, plan in plans.items():
        try:
            if not plan.reason:
                hints[wordings[step].checked] = _hint(plan, wordings[step])
        except InputError as error:
            plans[step] = replace(plan, reason=f"it cannot be stated as a claim: {error}")
    decisions = searches.decide(hints)
    retries: dict[Step, tuple[Plan, Wording]] = {}
    for step, plan in plans.items():
        is_open = (
            not plan.reason and decisions[wordings[step].checked].judgement.verdict == "unknown"
        )
        if is_open and plan.witness is None and (wider := abstracted(step, plan)):
            retries[step] = wider, Wording(wider.statement, step.context.notation)
    decisions |= searches.decide({wording.checked: None for _, wording in retries.values()})
    for step, (wider, wording) in retries.items():
        if decisions[wording.checked].judgement.verdict == "proved":
            plans[step], wordings[step] = wider, wording
    return wordings, decisions


def _hint(plan: Plan, wording: Wording) -> object:
    """The counterexample that the samples suggest, as evidence for the kernel."""
    if plan.witness is None:
        return None
    point = {wording.names[name]: str(value) for name, value in plan.witness.items()}
    return {"verdict": "refuted", "witness": point}


def _as_read(
    report: StepReport, step: Step, plan: Plan, wording: Wording, places: Counter[str]
) -> StepReport:
    file, notes = PurePath(step.file), list(step.doubts)
    name = f"{file.stem[:100]}-{step.line}"
    places[name] += 1
    if step.typed:
        defined = (step.typed.variables & step.context.values.keys()) - plan.goal.variables
        notes += (f"{step.context.notation.latex(n)} is written out" for n in sorted(defined))
    if plan.termwise:
        notes.append("the sums are compared term by term")
    if plan.earlier:
        lines = ", ".join(map(str, dict.fromkeys(other.line for other in plan.earlier)))
        notes.append(f"it assumes what is asserted on line {lines}")
    name += f"/{places[name]}" * (places[name] > 1)
    return replace(
        report,
        reason=plan.reason,
        statement=str(wording.statement),
        read=wording.statement,
        claim=wording.claim(name, f"{file.name}:{step.line}"),
        terms=wording.terms,
        notes=tuple(notes),
    )


def _concluded(
    report: StepReport, step: Step, plan: Plan, wording: Wording, decision: Decision
) -> StepReport:
    judgement = decision.judgement
    report = replace(report, decision=decision, reason=judgement.reason)
    if judgement.verdict == "proved":
        return replace(report, verdict="proved", reason="")
    if judgement.verdict != "refuted":
        return report
    witness = dict(judgement.witness or ())
    if reason := innocence(step, plan, {old: witness[new] for old, new in wording.names.items()}):
        return replace(report, reason=reason)
    doubt = math.log(plan.repair.factor) if plan.repair else _FAR + (0 if plan.flip else plan.miss)
    if plan.flip:
        names = {old: variable(new) for old, new in wording.names.items()}
        stated, flipped = (str(term.substitute(names)) for term in plan.flip)
        report = replace(report, flip=(stated, flipped))
    report = replace(report, witness=witness_text(judgement) or {}, doubt=doubt)
    if reason := reservation(step, plan):
        return replace(report, verdict="suspect", reason=reason)
    return replace(report, verdict="refuted", reason="it is false")


def _best_constants(plans: Mapping[Step, Plan], searches: Searches) -> dict[Step, tuple[str, str]]:
    """For each step, the value that samples suggest for a number in it, if the kernel proves it."""
    found: dict[Step, tuple[str, str]] = {}
    for slack in (0, 1):
        trials = {}
        for step, plan in plans.items():
            if plan.repair and step not in found:
                value = plan.repair.rounded(slack)
                mended = replace(plan.statement, goals=(plan.repair.at(value),))
                texts = str(literal(plan.repair.stated)), str(literal(value))
                trials[step] = Wording(mended, step.context.notation).checked, texts
        statements = dict.fromkeys(statement for statement, _ in trials.values())
        decisions = searches.decide(statements, part=0.25)
        for step, (statement, texts) in trials.items():
            if decisions[statement].judgement.verdict == "proved":
                found[step] = texts
    return found
