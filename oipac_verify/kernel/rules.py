"""The rules of proof. Each turns a sequent into premises from which it follows.

Every argument below has one shape: take a point that violates the sequent, and find a point
that violates a premise. `Sequent.admitting` keeps the terms of the premises defined there.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import reduce
from typing import Any

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel import evidence, laws, ranges
from oipac_verify.kernel.calculus import derivative, smoothness_conditions
from oipac_verify.kernel.linear import linear_script
from oipac_verify.kernel.points import truth
from oipac_verify.kernel.sequent import FaultyEvidenceError, Inference, Sequent, wholeness
from oipac_verify.kernel.smtlib import Encoding
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Term, apply, variable
from oipac_verify.runtime.deadline import Deadline

__all__ = ["Inference", "infer", "is_immediate", "script_for"]

_IMPLIED_BY = {">=": (">=", ">", "=="), ">": (">",), "==": ("==",), "!=": ("!=", ">")}


def is_immediate(sequent: Sequent) -> bool:
    """Whether the goal restates or weakens a hypothesis, or is true by its form or arithmetic."""
    goal = sequent.goal
    if goal.gap.rational is not None and truth(goal) == "true":
        return True
    if goal.relation == "==" and (
        goal.left is goal.right or (goal == wholeness(goal.right) and sequent.is_whole(goal.right))
    ):
        return True
    gap, signs = goal.gap, _IMPLIED_BY[goal.sign]
    return any(item.sign in signs and item.gap is gap for item in sequent.hypotheses)


def _inequality(sequent: Sequent) -> Term:
    if sequent.goal.sign not in (">", ">="):
        raise FaultyEvidenceError(f"the goal {sequent.goal} is not an inequality")
    return sequent.goal.gap


def script_for(sequent: Sequent, step: evidence.Algebra) -> str:
    """The SMT-LIB script of an algebra step."""
    kept = tuple(item for i, item in enumerate(sequent.hypotheses) if i not in step.ignore)
    weaker = replace(sequent, hypotheses=kept)
    if step.linear:
        return linear_script(weaker)
    return Encoding(weaker, integers=step.integers, facts=step.facts, bits=step.bits).script


def algebra(sequent: Sequent, step: evidence.Algebra, deadline: Deadline) -> Inference:
    """A violation still violates the sequent with fewer hypotheses, and satisfies its script."""
    from oipac_verify.kernel.solver import solve

    script = script_for(sequent, step)
    # z3 has given a wrong unsat in rare orders of variables, and a forger could name such a run.
    # So its default run is heard first.
    status = solve(script, deadline, [0]).status if step.run else "unknown"
    if status == "unknown":
        status = solve(script, deadline, [step.run], patience=3).status
    if status == "unknown":
        status = solve(script, deadline, range(1, 2**20)).status
    if status == "sat":
        raise FaultyEvidenceError("it does not follow by algebra")
    if status != "unsat":
        raise UndecidedError("z3 gave no answer")
    how = "linear arithmetic" if step.linear else "tangents of exp and log" if step.facts else ""
    return Inference([], f"z3, with {how}" if how else "z3", script)


def routine(sequent: Sequent, step: None, deadline: Deadline) -> Inference:
    """A closed goal that is true needs no hypotheses; anything else goes to z3."""
    if truth(sequent.goal) == "true":
        return Inference([], "exact arithmetic and Arb enclosures")
    return algebra(sequent, evidence.Algebra(), deadline)


def enclose(sequent: Sequent, step: evidence.Enclose, deadline: Deadline) -> Inference:
    """A violation lies outside the box, as enclosures show the gap positive inside it."""
    from oipac_verify.kernel.boxes import show_positive

    gap = _inequality(sequent)
    ends = [end for pair in step.box.values() for end in pair]
    if not gap.variables <= step.box.keys() or any(end.variables for end in ends):
        raise FaultyEvidenceError("the box must give closed ends for each variable of the goal")
    premises = sequent.admitting(ends)
    for name, (low, high) in step.box.items():
        premises.append(sequent.showing(Comparison(variable(name), ">=", low)))
        premises.append(sequent.showing(Comparison(variable(name), "<=", high)))
    inside = [item for item in sequent.hypotheses if item.variables <= step.box.keys()]
    pieces = show_positive(gap, step.box, inside, deadline)
    return Inference(premises, f"Arb enclosures on {pieces} boxes")


def have(sequent: Sequent, step: evidence.Have, deadline: Deadline) -> Inference:
    """At a violation the claim is false, which violates its proof, or true."""
    premises = sequent.admitting(step.claim.sides)
    premises += [sequent.showing(step.claim), sequent.showing(sequent.goal, step.claim)]
    return Inference(premises, f"by way of {step.claim}")


def cases(sequent: Sequent, step: evidence.Cases, deadline: Deadline) -> Inference:
    """At a violation the case is true or false."""
    premises = sequent.admitting(step.case.sides)
    premises += [sequent.showing(sequent.goal, case) for case in (step.case, step.case.negated())]
    return Inference(premises, f"cases on {step.case}")


def instance(sequent: Sequent, step: evidence.Instance, deadline: Deadline) -> Inference:
    """The values, taken at a violation, form a point of the lemma that meets its assumptions.

    A variable that is given a value is real in the lemma, as the value need not be whole.
    """
    assumed = [item.substitute(step.values) for item in step.assume]
    shown = step.show.substitute(step.values)
    premises = sequent.admitting(side for item in (*assumed, shown) for side in item.sides)
    premises += [sequent.showing(item) for item in assumed]
    premises.append(Sequent(step.assume, step.show, sequent.integers.difference(step.values)))
    premises.append(sequent.showing(sequent.goal, shown))
    values = ", ".join(f"{name} = {value}" for name, value in step.values.items())
    return Inference(premises, f"a lemma, at {values}" if values else "a lemma")


def replace_equal(sequent: Sequent, step: evidence.Replace, deadline: Deadline) -> Inference:
    """Where the two terms are equal, writing one for the other changes no value."""
    change = {step.old: step.new}
    hypotheses = tuple(item.replace(change) for item in sequent.hypotheses)
    premises = sequent.admitting([step.old, step.new])
    premises.append(sequent.showing(Comparison(step.old, "==", step.new)))
    premises.append(Sequent(hypotheses, sequent.goal.replace(change), sequent.integers))
    return Inference(premises, f"writing {step.new} for {step.old}")


def rewrite(sequent: Sequent, step: evidence.Rewrite, deadline: Deadline) -> Inference:
    """If two terms are both > 0, both >= 0 or both != 0, so is their product; 0 stays 0."""
    from oipac_verify.kernel.normal import Normaliser

    goal = sequent.goal
    if step.to.sign != goal.sign:
        raise FaultyEvidenceError(f"{step.to} is another kind of comparison than {goal}")
    if Normaliser(step.signs).forms([goal.gap - step.factor * step.to.gap])[0].constant != 0:
        raise FaultyEvidenceError(f"{goal} is not {step.factor} times {step.to}")
    premises = sequent.admitting([*(item.gap for item in step.signs), step.factor, step.to.gap])
    premises += [sequent.showing(item) for item in step.signs]
    if goal.sign != "==":
        premises.append(sequent.showing(Comparison(step.factor, goal.sign, ZERO)))
    premises.append(sequent.showing(step.to))
    scaled = "" if step.factor is ONE else f", dividing by {step.factor}"
    return Inference(premises, f"laws of arithmetic, exp and log{scaled}")


def positive(sequent: Sequent, step: evidence.Positive, deadline: Deadline) -> Inference:
    """Where the multipliers are positive and the facts hold, the gap has the certified sign."""
    from oipac_verify.kernel.positivity import certified_sign

    summands = [
        evidence.Summand(
            tuple(fact.substitute(change) for fact in summand.facts),
            tuple(term.substitute(change) for term in summand.basis),
            summand.gram,
        )
        for change in ({}, *step.symmetries)
        for summand in step.summands
    ]
    scaled = reduce(Term.__mul__, step.multipliers, sequent.goal.gap)
    sign = certified_sign(scaled, step.facts, tuple(summands))
    if sign not in _IMPLIED_BY[sequent.goal.sign]:
        raise FaultyEvidenceError(f"it shows only that the gap is {sign} 0")
    facts = [Comparison(multiplier, ">", ZERO) for multiplier in step.multipliers]
    facts += [*step.facts, *(fact for summand in summands for fact in summand.facts)]
    terms = [term for summand in summands for term in summand.basis]
    premises = sequent.admitting([*(fact.gap for fact in facts), *terms])
    premises += [sequent.showing(fact) for fact in dict.fromkeys(facts)]
    has_squares = any(summand.basis != (ONE,) for summand in summands)
    return Inference(premises, "a sum of squares" if has_squares else "a sum of products of facts")


def _along(sequent: Sequent, name: str, fresh: str, low: Term, high: Term) -> Sequent:
    """The points between `low` and `high`: `name` now moves, and `fresh` keeps its old value."""
    taken = {name, *sequent.names, *low.variables, *high.variables}
    if fresh in taken:
        raise FaultyEvidenceError(f"the variable {fresh!r} is not fresh")
    old = {name: variable(fresh)}
    between = (
        Comparison(variable(name), ">", low.substitute(old)),
        Comparison(variable(name), "<", high.substitute(old)),
    )
    hypotheses = tuple(item.substitute(old) for item in sequent.hypotheses)
    return Sequent((*hypotheses, *between), sequent.goal, sequent.integers - {name, fresh})


def monotone(sequent: Sequent, step: evidence.Monotone, deadline: Deadline) -> Inference:
    """By the mean value theorem, the gap is its value at the anchor plus a term >= 0.

    The gap is smooth strictly between the anchor and the variable. It is continuous at both
    ends too, since it is defined there and `derivative` accepts only operations that are
    continuous on their domains. At the anchor, u*log(u) may take its limit 0 if u vanishes.
    """
    gap, name, x = _inequality(sequent), step.variable, variable(step.variable)
    slope, at_anchor = derivative(gap, name), {name: step.anchor}
    low, high = (step.anchor, x) if step.rising else (x, step.anchor)
    path = _along(sequent, name, step.fresh, low, high)
    limits = {u * apply("log", u): ZERO for u in step.vanishing}
    zeros = [u.substitute(at_anchor) for u in step.vanishing]
    start = gap.replace(limits).substitute(at_anchor)
    premises = sequent.admitting([step.anchor, *zeros, start])
    premises += [sequent.showing(Comparison(zero, "==", ZERO)) for zero in zeros]
    premises.append(sequent.showing(Comparison(low, "<" if step.strict else "<=", high)))
    premises += [path.showing(item) for item in smoothness_conditions(gap, name)]
    premises.append(
        sequent.showing(Comparison(start, ">=" if step.strict else sequent.goal.sign, ZERO))
    )
    gain = slope if step.rising else -slope
    premises.append(path.showing(Comparison(gain, ">" if step.strict else ">=", ZERO)))
    return Inference(premises, f"mean value theorem in {name}, from {step.anchor}")


_RULES: Mapping[type, Callable[[Sequent, Any, Deadline], Inference]] = {
    type(None): routine,
    evidence.Algebra: algebra,
    evidence.Enclose: enclose,
    evidence.Have: have,
    evidence.Cases: cases,
    evidence.Instance: instance,
    evidence.Replace: replace_equal,
    evidence.Rewrite: rewrite,
    evidence.Monotone: monotone,
    evidence.Positive: positive,
    evidence.Fact: laws.fact,
    evidence.Induction: ranges.induction,
    evidence.Split: ranges.split,
    evidence.Exponentiate: ranges.exponentiate,
    evidence.Substitute: ranges.substitute,
    evidence.Telescope: ranges.telescope,
    evidence.Converges: ranges.converges,
    evidence.Diverges: ranges.diverges,
}


def infer(sequent: Sequent, step: evidence.Proof, deadline: Deadline) -> Inference:
    """Apply one rule. Raises `FaultyEvidenceError` if it does not fit, or `UndecidedError`."""
    return _RULES[type(step)](sequent, step, deadline)
