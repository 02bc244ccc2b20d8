"""How much alarm a confirmed counterexample deserves: none, a suspicion, or a refutation."""

import re
from collections.abc import Mapping
from fractions import Fraction

from oipac_verify.kernel.points import truth
from oipac_verify.kernel.terms import Comparison, Term, apply, number, subterms
from oipac_verify.papers.screening import Plan, excuse, guesses
from oipac_verify.papers.steps import Step

__all__ = ["innocence", "reservation"]


def innocence(step: Step, plan: Plan, point: Mapping[str, Term]) -> str:
    """Why the step need not be wrong although its statement fails at this point; or nothing."""
    goal = plan.goal
    if plan.widened:
        return "only a stronger statement was tried, and that one does not hold"
    if _is_rounded(plan):
        return "it holds only to the digits shown"
    # A counterexample from the samples has already met all the tests below.
    if plan.witness is not None or step.context.confirmed or step.is_closed:
        return ""
    is_equal = truth(Comparison(goal.left, "==", goal.right).substitute(point)) == "true"
    if is_equal and (_has_unread(step, plan) or not step.alone):
        return "its sides can be equal, in a case that the paper may rule out"
    for guess in guesses(step, plan.statement):
        if truth(guess.substitute(point)) == "false":
            return f"it needs a condition that was not found, such as {guess}"
    return excuse(step, plan, factor=1)


def reservation(step: Step, plan: Plan) -> str:
    """What could still save a step that has a counterexample; nothing if it is refuted."""
    goal = plan.goal
    if _has_unread(step, plan) or not (step.is_closed or step.context.confirmed):
        return "it fails under the context that was found"
    if step.context.confirmed:
        return ""
    if step.doubts:
        return "it is false as read, but it could be read in another way"
    if step.hedged:
        return "it is false, but the text may not assert it"
    numerals = _numerals(goal)
    modular = step.context.notation.has_residues and goal.sign in ("==", "!=")
    if modular or (len(numerals) == 2 and (goal.sign == "==" or max(numerals) <= 2)):
        return "it is false, but the numbers may stand for something else"
    bases = (2, 10) if goal.sign == "==" or re.search(r"\\log\W*10", step.latex) else (2,)
    for base in bases if r"\log" in step.latex else ():
        rebased: dict[Term, Term] = {}
        for term in (term for term in subterms(goal.sides) if term.op == "log"):
            rebased[term] = apply("log", term.args[0].replace(rebased)) / apply("log", number(base))
        if truth(goal.replace(rebased)) != "false":
            return f"it is false for natural logarithms, but true in base {base}"
    if goal.sign == "==" and any(n > 2 and _is_within(goal, 1) for n in numerals if not n % 1):
        return "it is false, but the number may be rounded"
    return ""


def _has_unread(step: Step, plan: Plan) -> bool:
    return any(map(step.context.notation.is_unread, plan.statement.names))


def _numerals(goal: Comparison) -> list[Fraction]:
    return [side.leaf for side in goal.sides if isinstance(side.leaf, Fraction)]


def _is_within(goal: Comparison, distance: Fraction | int) -> bool:
    return truth(Comparison(apply("abs", goal.gap), "<", number(distance))) == "true"


def _last_place(value: Fraction) -> Fraction:
    """The unit of a decimal's last digit."""
    return next(unit for k in range(10**4) if not value % (unit := Fraction(1, 10**k)))


def _is_rounded(plan: Plan) -> bool:
    """Whether an equation is false only by the last digit of a decimal in it."""
    goal = plan.goal
    leaves = (term.leaf for term in subterms(goal.sides))
    decimals = [leaf for leaf in leaves if isinstance(leaf, Fraction) and leaf % 1]
    if goal.sign != "==" or not decimals:
        return False
    if results := set(decimals).intersection(_numerals(goal)):
        return _is_within(goal, max(map(_last_place, results)))
    # A decimal with fewer than three digits is seldom a rounded one.
    shares = (_last_place(value) / value for value in decimals)
    return plan.miss < max((share / 2 for share in shares if share <= 0.01), default=0)
