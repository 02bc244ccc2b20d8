"""Deciding by samples what a step needs: a search, a check of one counterexample, or nothing.

Most steps of a paper are false as arithmetic, and true for reasons that we cannot read. They are
told apart here from those that look wrong, so that they cost no search and raise no alarm.
"""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Statement, Term, number, variable
from oipac_verify.papers.intervals import narrowed
from oipac_verify.papers.repairs import Repair, find_flip, find_repair
from oipac_verify.papers.sampling import Sample
from oipac_verify.papers.steps import Step
from oipac_verify.papers.termwise import termwise
from oipac_verify.prover.latex.items import UnreadableError

__all__ = ["Plan", "excuse", "guesses", "screen"]

_COUNT = re.compile(r"[dkmnHKMNT](_.*)?")
_LARGE = re.compile(r"[A-Z](_.*)?")
_SMALL = re.compile(r"((var)?epsilon|delta|gamma|eta|alpha|beta|p|q)(_.*|'*)")
_ANY_SIGN = re.compile(r"[abcuvwxyz](_\d)?")
_NEAR = 1.25
_SLIP = 12.0
_NO_REPAIR = math.inf


@dataclass(frozen=True)
class Plan:
    """What to do with the `statement` of a step, which assumes the `earlier` steps.

    With a `reason` it is unknown, and no search could change that. With a `witness` it seems false.
    A `widened` statement says more than the step does, so a counterexample to it shows nothing.
    """

    statement: Statement
    reason: str = ""
    earlier: tuple[Step, ...] = ()
    widened: bool = False
    termwise: bool = False
    witness: dict[str, Term] | None = None
    miss: float = 0.0
    repair: Repair | None = None
    flip: tuple[Term, Term] | None = None

    @property
    def goal(self) -> Comparison:
        """The one goal of the statement."""
        return self.statement.goals[0]


def screen(step: Step, goal: Comparison, asserted: Collection[Step]) -> Plan:
    """The plan for a step. It may follow from those earlier steps that are `asserted`."""
    context = step.context
    if step.typed and step.typed != goal and goal.variables and not context.confirmed:
        # Definitions are written out only if they are needed.
        plan = Plan(context.unexpanded.statement(step.typed), widened=True)
        if goal.sign != ">" and Sample(plan.statement).passes:
            return plan
    plain = Plan(context.statement(goal))
    sample = Sample(plain.statement)
    if sample.is_pinched and len(plain.statement.assumptions) > len(
        context.conditions(goal.variables)
    ):
        return replace(plain, reason="its terms are defined only at the edge of its context")
    if not sample.miss:
        hopeless = not sample.passes and _loose(step, goal)
        return replace(plain, reason=excuse(step, plain) if hopeless else "")
    with suppress(UnreadableError):
        if summands := termwise(goal, context.notation):
            plan = Plan(
                context.statement(context.written_out(summands)), widened=True, termwise=True
            )
            if Sample(plan.statement).passes:
                return plan
    plan = plain
    if earlier := _relevant(step, goal, asserted):
        plan = _following(step, goal, earlier)
        sample = Sample(plan.statement)
        if sample.passes:
            for other in earlier[::-1]:
                fewer = _following(step, goal, [s for s in plan.earlier if s is not other])
                plan = fewer if fewer.earlier and Sample(fewer.statement).passes else plan
            return replace(plan, widened=len(plan.earlier) < len(earlier))
        if not sample.miss:
            return replace(plain, reason=excuse(step, plain) or "it may follow from earlier steps")
    plan = _suspected(step, plan)
    return replace(plain, reason=plan.reason) if plan.reason else plan


def _suspected(step: Step, plan: Plan) -> Plan:
    """The plan for a step that fails at some sample."""
    if reason := excuse(step, plan, factor=1):
        return replace(plan, reason=reason)
    likely = guesses(step, plan.statement)
    sample = Sample(replace(plan.statement, assumptions=(*plan.statement.assumptions, *likely)))
    if not sample.miss:
        missing = (
            f"it needs a condition that was not found, such as {' and '.join(map(str, likely))}"
        )
        return replace(plan, reason=excuse(step, plan) if _loose(step, plan.goal) else missing)
    plan = replace(plan, witness=sample.witness(), miss=sample.miss, repair=find_repair(sample))
    reason = excuse(step, plan, plan.repair.factor if plan.repair else _NO_REPAIR)
    return replace(plan, reason=reason, flip=None if reason or plan.repair else find_flip(sample))


def _following(step: Step, goal: Comparison, earlier: Sequence[Step]) -> Plan:
    facts = [other.goal for other in earlier if other.goal]
    return Plan(step.context.statement(goal, facts), earlier=tuple(earlier))


def _one_sided(goal: Comparison) -> frozenset[str]:
    return goal.left.variables ^ goal.right.variables


def _loose(step: Step, goal: Comparison) -> set[str]:
    """The unread terms that stand on one side only."""
    return set(filter(step.context.notation.is_unread, _one_sided(goal)))


def _mentioned(items: Collection[Comparison]) -> set[str]:
    return {name for item in items for name in item.variables}


def _relevant(step: Step, goal: Comparison, asserted: Collection[Step]) -> list[Step]:
    """The earlier steps that could settle the goal; none if it has a term that they all lack."""
    facts = {s.goal: s for s in step.earlier if s in asserted and s.goal}
    # To repeat a step is not to prove it.
    facts = {fact: s for fact, s in facts.items() if set(fact.sides) != set(goal.sides)}
    found: list[Comparison] = []
    for _ in range(2):
        names = _mentioned([goal, *found])
        found = [fact for fact in facts if 2 * len(fact.variables & names) >= len(fact.variables)]
    # An unread term that occurs in one fact alone makes that fact say nothing.
    for fact in found * 2:
        others = [other for other in found if other is not fact]
        if _loose(step, fact) - _mentioned([goal, *others]):
            found = others
    return [facts[fact] for fact in found] if _loose(step, goal) <= _mentioned(found) else []


def guesses(step: Step, statement: Statement) -> list[Comparison]:
    """Conditions that the paper may mean without saying so here. No proof assumes them."""
    context, names = step.context, frozenset(statement.names)
    if context.confirmed:
        return []
    soft = [c for c in context.conditions(names, soft=True) if c.variables <= names]
    free = {name for name in names if narrowed(name, soft, lambda _: (0, 0))[0] == -math.inf}
    usual = (c for name in sorted(free - context.of_sort("real")) for c in _usual(name, step, soft))
    return [guess for guess in (*soft, *usual) if guess not in statement.assumptions]


def _usual(name: str, step: Step, stated: list[Comparison]) -> Iterator[Comparison]:
    """What a letter usually stands for, if the paper gives it no lower bound."""
    if step.context.notation.is_unread(name) or step.context.interval(name, ())[0] == 0:
        yield Comparison(variable(name), ">", ZERO)
    elif _COUNT.fullmatch(name):
        yield Comparison(variable(name), ">=", number(2))
    elif _LARGE.fullmatch(name) and not step.alone:
        yield Comparison(variable(name), ">=", ONE)
    elif not (step.alone and _ANY_SIGN.fullmatch(name)):
        yield Comparison(variable(name), ">", ZERO)
    if _SMALL.fullmatch(name) and not any(name in item.variables for item in stated):
        yield Comparison(variable(name), "<", ONE)


def excuse(step: Step, plan: Plan, factor: float = _NO_REPAIR) -> str:
    """Why a counterexample to this step is no cause for alarm; nothing if it is one.

    A step looks wrong if both sides speak of the same things, or if one of its numbers is to
    blame. `factor` is by how many times that number must change to make the step hold.
    """
    goal, typed, context = plan.goal, step.typed or plan.goal, step.context
    if context.confirmed or step.is_closed:
        return ""
    one_sided, loose = _one_sided(goal), _loose(step, goal)
    if step.hedged and factor >= _NEAR and not loose:
        return "it does not always hold, but the sentence may not assert that it does"
    lone = {side.name for side in typed.sides if side.op == "variable"} & _one_sided(typed)
    if lone and goal.sign == "==":
        return f"it may set {context.notation.latex(min(lone))}, or need an argument about it"
    if not one_sided:
        return ""
    if not loose and not lone and goal.sign != "==":
        stated = one_sided <= context.stated
        if (stated and step.alone) or (factor < _NO_REPAIR and (stated or step.alone)):
            return ""
    # Sums of one term over two ranges are related in a way that no earlier step need state.
    bodies = [body for name in loose if (body := context.notation.symbols[name].body)]
    earlier = plan.earlier if len(set(bodies)) == len(bodies) else ()
    tied = _mentioned([other.goal for other in earlier if other.goal])
    unsettled = (loose | lone) & typed.variables
    if factor < (_SLIP if unsettled else _NEAR) and unsettled <= tied | context.determined:
        return ""
    shown = [context.notation.latex(name) for name in sorted(loose or lone or one_sided)]
    listed = ", ".join(text if len(text) < 40 else text[:37] + "…" for text in shown[:3])
    return f"it needs an argument about {listed}" + ", and more" * (len(shown) > 3)
