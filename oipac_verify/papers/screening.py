"""Deciding by samples what a step needs: a search, a check of one counterexample, or nothing.

Most steps of a paper are false as arithmetic, and true for reasons that we cannot read. They are
told apart here from those that look wrong, so that they cost no search and raise no alarm.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeAlias

from oipac_verify.kernel.printing import to_latex
from oipac_verify.kernel.terms import ZERO, Comparison, Sort, Statement, Term, subterms
from oipac_verify.papers.alarms import MISSING, excuse, guesses, unmet
from oipac_verify.papers.context import connected, mentioned
from oipac_verify.papers.intervals import bounds, is_evident
from oipac_verify.papers.repairs import Repair, find_flip, find_repair
from oipac_verify.papers.sampling import Sample
from oipac_verify.papers.steps import Step
from oipac_verify.papers.sums import linear_relations, termwise
from oipac_verify.prover.latex.items import UnreadableError
from oipac_verify.prover.latex.relations import counters
from oipac_verify.runtime.progress import track

__all__ = ["Plan", "Screening"]

Facts: TypeAlias = Mapping[Comparison, Step | None]
"""What is assumed beyond the context, each with the step that asserts it, if one does."""

_HARD = ("log", "exp", "floor", "ceil")
_UNDEFINED = "it is stated for values at which it is not defined"


@dataclass(frozen=True)
class Plan:
    """What to do with the `statement` of a step.

    With a `reason` the step is unknown, and no search could change that. With a `witness` it seems
    false. A `stronger` statement says more than the step does, so a counterexample shows nothing.
    """

    statement: Statement
    reason: str = ""
    facts: Facts = field(default_factory=dict)
    stronger: bool = False
    termwise: bool = False
    witness: dict[str, Term] | None = None
    miss: float = 0.0
    repair: Repair | None = None
    flip: tuple[Term, Term] | None = None

    @property
    def goal(self) -> Comparison:
        """The one goal of the statement."""
        return self.statement.goals[0]


class Screening:
    """The `plans` for those steps of a paper that have a goal."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self.plans: dict[Step, Plan] = {}
        with track("sampling", len(steps)) as advance:
            for step in steps:
                self._plan(step)
                advance(1)

    def _plan(self, step: Step) -> Plan | None:
        if step.goal and step not in self.plans:
            self.plans[step] = _unexpanded(step, step.goal) or self.screened(step, step.goal)
        return self.plans.get(step)

    def screened(self, step: Step, goal: Comparison, *, exactly: bool = False) -> Plan:
        """The plan for a step with its definitions written out. `exactly` bars a stronger one."""
        return _unless_narrowed(step, self._screened(step, goal, exactly))

    def _screened(self, step: Step, goal: Comparison, exactly: bool) -> Plan:
        plain = _following(step, goal, {})
        sample = Sample(plain.statement)
        if _is_pinched(plain, sample):
            return replace(
                plain, reason="its conditions and its terms meet only at the edge of their ranges"
            )
        if not sample.miss:
            # Floats say nothing of an integral, for one, so its unread terms must tell.
            hopeless = not sample.passes and step.loose(goal)
            return replace(plain, reason=excuse(step, goal) if hopeless else "")
        if not exactly and (plan := _termwise(step, goal)):
            return plan
        plan = plain
        if facts := self._facts(step, goal):
            plan = _following(step, goal, facts)
            sample = Sample(plan.statement)
            if sample.passes and not _is_pinched(plan, sample):
                return plan if exactly else _pruned(step, plan)
            if not sample.miss:
                reason = excuse(step, goal) or "it may follow from earlier steps"
                return replace(plain, reason=reason)
        plan = _suspected(step, plan, sample)
        return replace(plain, reason=plan.reason) if plan.reason else plan

    def _facts(self, step: Step, goal: Comparison) -> Facts:
        """The earlier steps that could settle the goal; none if it has a term that they all lack.

        They must say something that arithmetic alone does not, and must not look wrong.
        """
        facts: dict[Comparison, Step | None] = {}
        for other in step.earlier:
            plan = self._plan(other)
            looks_right = plan and plan.witness is None and plan.reason != _UNDEFINED
            if plan and looks_right and (plan.reason or plan.facts):
                facts |= _as_fact(other, step)
        names = mentioned([goal, *facts])
        facts |= dict.fromkeys(linear_relations(names, step.context.notation))
        found: list[Comparison] = []
        for _ in range(3):
            names = mentioned([goal, *found])
            found = [f for f in facts if 2 * len(f.variables & names) >= len(f.variables) > 0]
        # A variable that occurs on one side of one fact alone makes that fact say nothing.
        for fact in found * 2:
            others = [other for other in found if other is not fact]
            if (fact.left.variables ^ fact.right.variables) - mentioned([goal, *others]):
                found = others
        usable = {fact: facts[fact] for fact in found if _applies(facts[fact], step)}
        return usable if step.loose(goal) <= mentioned(usable) else {}

    def generalized(self, step: Step) -> Plan | None:
        """A second try for a hard step: a stronger statement that is nearer to plain algebra.

        A step that follows from others often does so through the arithmetic steps on the way.
        """
        plan, lemmas = self.plans[step], dict[Comparison, Step | None]()
        for other in step.earlier:
            own = self._plan(other)
            if plan.facts and own and not (own.reason or own.witness) and _applies(other, step):
                lemmas |= _as_fact(other, step)
        lemmas = {f: s for f, s in lemmas.items() if f.variables <= set(plan.statement.names)}
        helped = _following(step, plan.goal, {**plan.facts, **lemmas})
        found = _lettered(step, helped, (*_HARD, "sqrt")) if lemmas else None
        return found or _lettered(step, plan, _HARD)


def _following(step: Step, goal: Comparison, facts: Facts) -> Plan:
    return Plan(step.context.statement(goal, list(facts)), facts=facts)


def _is_pinched(plan: Plan, sample: Sample) -> bool:
    """Whether the ranges leave no room, as when two cases are taken to hold at once."""
    ranges = (item for item in plan.statement.assumptions if item not in plan.facts)
    return any(item.sign == ">=" and sample.is_tight(item) for item in ranges)


def _unless_narrowed(step: Step, plan: Plan) -> Plan:
    """The plan, with no search if a range that we added leaves out points that the paper means.

    An odd root of a negative number has a value. So has x log x at 0, as a limit, which keeps a
    weak inequality true but not a strict one. A step such as log x ≤ x for all real x is wrong
    where one of its sides has no value.
    """
    context, statement = step.context, plan.statement
    if plan.reason or plan.witness is not None:
        return plan
    stated = context.conditions(frozenset(statement.names))
    of = partial(context.interval, known=stated)
    powers = (term.args for term in subterms(plan.goal.sides) if term.op == "^")
    roots = {a for a, b in powers if b.rational and b.rational % 1 and b.rational.denominator % 2}
    logarithms = (term for term in subterms(plan.goal.sides) if term.op in ("log", "kl"))
    in_logarithms = frozenset().union(*(term.variables for term in logarithms))
    for item in (given := statement.assumptions):
        if item in stated or item in plan.facts or is_evident(item, of):
            continue
        cuts_edge = item.sign != ">=" and 0 in bounds(item.gap, of)
        if cuts_edge and plan.goal.sign in (">", "!=") and item.variables & in_logarithms:
            return replace(plan, reason="at the edge of its range, only a convention defines it")
        # A range from further off may not be meant for a well-known inequality that is recalled.
        is_close = step.alone or item.variables & (step.own | context.of_sort("real"))
        is_ranged = is_close and item.variables <= context.stated | context.universal
        if item.sign != "!=" and (is_ranged or item.left in roots):
            others = (*given[: given.index(item)], *plan.facts, *guesses(step, statement))
            others = tuple(other for other in (*stated, *others) if other != item)
            if Sample(replace(statement, assumptions=others, goals=(item,))).miss:
                odd = "it may take an odd root of a negative number"
                return replace(plan, reason=odd if item.left in roots else _UNDEFINED)
    return plan


def _as_fact(other: Step, step: Step) -> Facts:
    """What another step says, with the values that its symbols have at this one."""
    with suppress(UnreadableError):
        fact = other.goal and step.context.written_out(other.goal)
        # To repeat a step is not to prove it.
        if fact and step.goal and set(fact.sides) != set(step.goal.sides):
            return {fact: other}
    return {}


def _applies(other: Step | None, step: Step) -> bool:
    """Whether the conditions under which another step was asserted hold at this one too.

    They may be stated again, or seem to follow from what is stated, as when a value is chosen for a
    parameter. The text vouches for a step that it cites, as far as it is silent on the symbols.
    """
    context = step.context
    for need in other.needs - context.said if other else ():
        if need.holds is None:
            return False
        if other in step.cited and need.subject not in context.stated | context.determined:
            continue
        if not context.suggests(need.holds):
            return False
    return True


def _unexpanded(step: Step, goal: Comparison) -> Plan | None:
    """The plan for a step that seems to hold without its definitions."""
    if not step.typed or step.typed == goal or not goal.variables:
        return None
    statement = step.context.unexpanded.statement(step.typed)
    plan = _unless_narrowed(step, Plan(statement, stronger=True))
    sample = Sample(statement)
    return plan if sample.passes and not (plan.reason or _is_pinched(plan, sample)) else None


def _termwise(step: Step, goal: Comparison) -> Plan | None:
    symbols = step.context.notation.symbols
    with suppress(UnreadableError):
        if summands := termwise(goal, step.context.notation):
            bound = {i.lstrip("\\") for name in goal.variables for i in symbols[name].indices}
            context = step.context.inside.keeping(lambda entry: entry.subject not in bound)
            statement = context.statement(context.written_out(summands))
            if Sample(statement).passes:
                return Plan(statement, stronger=True, termwise=True)
    return None


def _pruned(step: Step, plan: Plan) -> Plan:
    """The plan without those of its facts that seem needless."""
    for fact in reversed([*plan.facts]):
        fewer = _following(step, plan.goal, {f: s for f, s in plan.facts.items() if f != fact})
        if fewer.facts and Sample(fewer.statement).passes:
            plan = replace(fewer, stronger=True)
    return plan


def _suspected(step: Step, plan: Plan, failing: Sample) -> Plan:
    """The plan for a step that fails at some of these points."""
    goal, given = plan.goal, plan.statement.assumptions
    if reason := excuse(step, goal, plan.facts, factor=1):
        return replace(plan, reason=reason)
    likely = guesses(step, plan.statement)
    sample = Sample(replace(plan.statement, assumptions=(*given, *likely))) if likely else failing
    if not sample.miss:
        reason = excuse(step, goal, plan.facts) if step.loose(goal) else ""
        reason = reason or unmet(step, plan.statement, failing.witness()) or MISSING
        return replace(plan, reason=reason)
    repair = find_repair(sample)
    if reason := excuse(step, goal, plan.facts, repair.factor if repair else None):
        return replace(plan, reason=reason)
    flip = None if repair else find_flip(sample)
    return replace(plan, witness=sample.witness(), miss=sample.miss, repair=repair, flip=flip)


def _lettered(step: Step, plan: Plan, ops: Collection[str]) -> Plan | None:
    """The plan with letters for the values of these functions, if the samples do not break it."""
    context, given = step.context, plan.statement.assumptions
    letters: dict[Term, Term] = {}
    signs: list[Comparison] = []
    for term in subterms(side for item in (plan.goal, *plan.facts) for side in item.sides):
        if term.op in ops and term.variables:
            letters[term] = context.notation.abbreviation(to_latex(term), term.op)
            if term.op == "sqrt":
                letters.setdefault(term.args[0], letters[term] ** 2)
            options = (Comparison(term, ">", ZERO), Comparison(term, ">=", ZERO))
            signs += [c for c in options if is_evident(c, lambda n: context.interval(n, given))][:1]
    goal = plan.goal.replace(letters)
    assumptions = connected([item.replace(letters) for item in (*signs, *given)], goal.variables)
    names = sorted(mentioned([goal, *assumptions]))
    # Algebra over the reals is the easier, so integers are kept only if they are needed.
    for integers in (counters(goal), plan.statement.integers) if letters else ():
        sorts: dict[str, Sort] = {name: "integer" if name in integers else "real" for name in names}
        statement = Statement(tuple(sorts.items()), tuple(assumptions), (goal,))
        if Sample(statement).passes:
            return replace(plan, statement=statement, stronger=True)
    return None
