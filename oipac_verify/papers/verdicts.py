"""From steps to verdicts. Only the kernel's judgement makes a step proved, refuted or suspect."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from oipac_verify.errors import InputError
from oipac_verify.papers.alarms import excuse_at, is_rounded, reservation
from oipac_verify.papers.claims import Wording
from oipac_verify.papers.results import StepReport
from oipac_verify.papers.screening import Plan, Screening
from oipac_verify.papers.searches import Searches
from oipac_verify.papers.steps import Step
from oipac_verify.specification.claims.vocabulary import literal
from oipac_verify.verifier.proof.verdicts import Decision, witness_text

__all__ = ["judge"]

_MAX_REPAIRS = 10
_FAR = 10.0
"""Above the doubt of any step that one number can mend."""


@dataclass
class _Trial:
    """A plan in its final words, with the kernel's decision unless it was not worth asking."""

    plan: Plan
    wording: Wording
    decision: Decision | None = None

    @property
    def verdict(self) -> str:
        return self.decision.judgement.verdict if self.decision else ""


def judge(steps: Sequence[Step], searches: Searches) -> list[StepReport]:
    """A report on each step."""
    trials = _decided(Screening(steps), searches)
    places = Counter[str]()
    reports = {step: _report(step, trials.get(step), places) for step in steps}
    mendable = [s for s in trials if reports[s].witness is not None and trials[s].plan.repair]
    mendable.sort(key=lambda step: reports[step].doubt)
    plans = {step: trials[step].plan for step in mendable[:_MAX_REPAIRS]}
    for step, best in _best_constants(plans, searches).items():
        reports[step] = replace(reports[step], best=best)
    return list(reports.values())


def _decided(screening: Screening, searches: Searches) -> dict[Step, _Trial]:
    """The trial that decides each step: that of its first plan, or else of a second one."""
    trials = _tried(screening.plans, searches)
    exact, general = dict[Step, Plan](), dict[Step, Plan]()
    for step, trial in trials.items():
        if step.goal and trial.verdict == "refuted" and trial.plan.stronger:
            exact[step] = screening.screened(step, step.goal, exactly=True)
        elif trial.verdict == "unknown" and (plan := screening.generalized(step)):
            general[step] = plan
    trials |= _tried(exact, searches)
    others = _tried(general, searches)
    trials |= {step: trial for step, trial in others.items() if trial.verdict == "proved"}
    _persist([*trials.values(), *others.values()], searches, part=1)
    for step, trial in others.items():
        if trial.verdict == "proved" and trials[step].verdict != "proved":
            trials[step] = trial
    return trials


def _tried(plans: Mapping[Step, Plan], searches: Searches) -> dict[Step, _Trial]:
    """The decisions of short searches. A counterexample from the samples is tried before them."""
    trials, hints = {}, {}
    for step, plan in plans.items():
        wording = Wording(plan.statement, step.context.notation)
        point = {wording.names[name]: str(x) for name, x in (plan.witness or {}).items()}
        hint = None if plan.witness is None else {"verdict": "refuted", "witness": point}
        trials[step] = _Trial(plan, wording)
        try:
            if not plan.reason:
                hints[wording.checked] = hint
        except InputError as error:
            trials[step].plan = replace(plan, reason=f"it cannot be stated as a claim: {error}")
    decisions = searches.briefly(hints)
    for trial in trials.values():
        trial.decision = None if trial.plan.reason else decisions[trial.wording.checked]
    return trials


def _persist(trials: Iterable[_Trial], searches: Searches, part: float) -> None:
    """Give longer searches to the trials that are still open."""
    left = [trial for trial in trials if trial.verdict == "unknown"]
    decisions = searches.at_length(list({t.wording.checked: None for t in left}), part)
    for trial in left:
        trial.decision = decisions.get(trial.wording.checked, trial.decision)


def _report(step: Step, trial: _Trial | None, places: Counter[str]) -> StepReport:
    """`places` counts the claims on each line so far, so that each gets a name of its own."""
    report = StepReport(
        step.file, step.line, step.latex, step.verdict, step.reason, step.text or None
    )
    if trial is None:
        return report
    file, wording = PurePath(step.file), trial.wording
    name = f"{file.stem[:100]}-{step.line}"
    places[name] += 1
    name += f"/{places[name]}" if places[name] > 1 else ""
    report = replace(
        report,
        reason=trial.decision.judgement.reason if trial.decision else trial.plan.reason,
        statement=str(wording.statement),
        read=wording.statement,
        claim=wording.claim(name, f"{file.name}:{step.line}"),
        terms=wording.terms,
        notes=_notes(step, trial.plan),
        decision=trial.decision,
    )
    if trial.verdict == "proved":
        return replace(report, verdict="proved", reason="")
    if trial.decision and trial.verdict == "refuted":
        return _failed(report, step, trial, trial.decision)
    return report


def _notes(step: Step, plan: Plan) -> tuple[str, ...]:
    """What the reading relied on, beyond the formula and its stated conditions."""
    notes, typed = list(step.doubts), (step.typed or plan.goal).variables
    defined = (typed & step.context.values.keys()) - plan.goal.variables
    notes += (f"{step.context.notation.latex(name)} is written out" for name in sorted(defined))
    if plan.termwise or None in plan.facts.values():
        notes.append("the sums are compared term by term")
    if lines := sorted({other.line for other in plan.facts.values() if other}):
        notes.append(f"it assumes what is asserted on line {', '.join(map(str, lines))}")
    return tuple(notes)


def _failed(report: StepReport, step: Step, trial: _Trial, decision: Decision) -> StepReport:
    """The report on a step whose statement the kernel has refuted."""
    plan, wording, witness = trial.plan, trial.wording, dict(decision.judgement.witness or ())
    if plan.stronger:
        return replace(report, reason="only a stronger statement was tried, and it does not hold")
    if not plan.repair and is_rounded(plan.goal, plan.miss):
        return replace(report, reason="it holds only to the digits shown")
    point = {old: witness[new] for old, new in wording.names.items()}
    if plan.witness is None and (reason := excuse_at(step, plan.statement, plan.facts, point)):
        return replace(report, reason=reason)
    doubt = math.log(plan.repair.factor) if plan.repair else _FAR + (0 if plan.flip else plan.miss)
    flip = plan.flip and (wording.text(plan.flip[0]), wording.text(plan.flip[1]))
    report = replace(report, witness=witness_text(decision.judgement) or {}, doubt=doubt, flip=flip)
    if reason := reservation(step, plan.statement):
        return replace(report, verdict="suspect", reason=reason)
    return replace(report, verdict="refuted", reason="it is false")


def _best_constants(plans: Mapping[Step, Plan], searches: Searches) -> dict[Step, tuple[str, str]]:
    """For each step, the value that samples suggest for a number in it, if the kernel proves it."""
    found: dict[Step, tuple[str, str]] = {}
    for slack in (0, 1):
        mended, texts = {}, {}
        for step, plan in plans.items():
            if plan.repair and step not in found:
                value = plan.repair.rounded(slack)
                mended[step] = Plan(replace(plan.statement, goals=(plan.repair.at(value),)))
                texts[step] = str(literal(plan.repair.stated)), str(literal(value))
        trials = _tried(mended, searches)
        _persist(trials.values(), searches, part=0.25)
        found |= {step: texts[step] for step in trials if trials[step].verdict == "proved"}
    return found
