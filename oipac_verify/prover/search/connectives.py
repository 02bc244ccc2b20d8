"""Tactics that take ``and`` and ``or`` apart, so that the others see only plain comparisons."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from oipac_verify.kernel.evidence import Algebra, Cases, Have, Instance, Replace
from oipac_verify.kernel.terms import CONDITIONS, ONE, ZERO, Comparison, joined
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.shapes import is_algebraic

__all__ = ["connectives", "has_connectives"]

_MAX_CLAUSES = 64
_LOGIC = Plan(Algebra())

_Clause = list[Comparison]


def has_connectives(goal: Goal) -> bool:
    """Whether an ``and``, an ``or`` or an indicator occurs."""
    return any(term.op in CONDITIONS for term in goal.sequent.terms)


def _clauses(item: Comparison) -> list[_Clause]:
    """Lists of plain comparisons, such that the item says that one of each list holds."""
    if not item.connective:
        return [[item]]
    first, second = map(_clauses, item.parts)
    if item.connective == "and":
        return first + second
    return [list(dict.fromkeys(a + b)) for a in first for b in second][:_MAX_CLAUSES]


def _by_cases(others: Sequence[Comparison], last: Plan) -> Plan:
    """Either one of `others` holds, which settles the claim, or none does and `last` goes on."""
    for item in reversed(others):
        last = Plan(Cases(item), (_LOGIC, last))
    return last


def _claim(goal: Goal) -> Iterator[Plan]:
    clauses = _clauses(goal.claim)
    if clauses[1:]:
        plan = _LOGIC
        for clause in reversed(clauses):
            plan = Plan(Have(joined("or", clause)), (None, plan))
        yield plan
        return
    # An algebraic comparison is worth more as a hypothesis, and so is an equation.
    ranked = sorted(clauses[0], key=lambda c: (c.sign == "!=", is_algebraic(c.gap), -c.gap.size))
    for target in ranked[:3]:
        others = [item for item in ranked if item != target]
        yield _by_cases(others, Plan(Have(target), (None, _LOGIC)))


def _hypothesis(goal: Goal, item: Comparison) -> Iterator[Plan]:
    """Drop the hypothesis, or take each of its alternatives in turn."""
    others = tuple(other for other in goal.hypotheses if other != item)
    yield Plan(Instance(tuple(other for other in others if not other.connective), goal.claim))
    first, *rest = _clauses(item)
    kept = (*others, *(joined("or", clause) for clause in rest))
    plan = Plan(Instance((*kept, first[-1]), goal.claim))
    for case in reversed(first[:-1]):
        plan = Plan(Cases(case), (Plan(Instance((*kept, case), goal.claim)), plan))
    yield plan


def connectives(goal: Goal) -> Iterator[Plan]:
    """Take apart the claim, or else one hypothesis, or else settle an indicator by cases."""
    compound = [item for item in goal.hypotheses if item.connective]
    if goal.claim.connective:
        yield from _claim(goal)
    elif compound:
        yield from _hypothesis(goal, compound[0])
    else:
        part = [term for term in goal.sequent.terms if term.op in CONDITIONS][-1]
        case, values = Comparison.of(part), (ONE, ZERO)
        # A formula that begins with ``and`` would be read back as several.
        if case.connective == "and":
            case, values = case.negated(), (ZERO, ONE)
        yield Plan(Cases(case), tuple(Plan(Replace(part, value)) for value in values))
