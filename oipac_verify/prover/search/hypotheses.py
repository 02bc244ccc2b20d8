"""Tactics that put a hypothesis with logs or exps to work."""

from __future__ import annotations

from collections.abc import Iterator

from oipac_verify.kernel.evidence import Algebra, Cases, Instance, Rewrite
from oipac_verify.kernel.quotients import Quotient
from oipac_verify.kernel.sequent import FALSE
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Term, apply, variable
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.shapes import Shape, is_algebraic, shape_of

__all__ = ["contraposition", "logarithms", "multiples"]

_REST, _WEIGHT, _KNOWN = map(variable, "abc")


def _hard(goal: Goal) -> list[Comparison]:
    return [item for item in goal.hypotheses if not is_algebraic(item.gap)]


def _weights(shape: Shape, claim: Quotient, known: Quotient) -> Iterator[Quotient]:
    """Multiples of `known` that share with `claim` the leading coefficient in some atom."""
    theirs = shape.degrees(known.top)
    for index, degree in shape.degrees(claim.top).items():
        if theirs.get(index) == degree and shape.atom_term(index).variables:
            ours, other = (shape.collect(q.top, [index])[degree,] for q in (claim, known))
            yield Quotient(ours, claim.bottom) / Quotient(other, known.bottom)


def multiples(goal: Goal) -> Iterator[Plan]:
    """Subtract from the claim a multiple of a hypothesis, so that one of their atoms cancels."""
    cloud, sign, rated = goal.cloud, goal.claim.sign, []
    for item in (item for item in _hard(goal) if item.sign in (">", ">=")):
        shape = shape_of(goal.gap + item.gap, cloud)
        claim, known = shape.form(goal.gap), shape.form(item.gap)
        for weight in {w.key: w for w in _weights(shape, claim, known)}.values():
            rest = shape.reduced(claim - weight * known)
            values = {"a": shape.term(rest), "b": shape.term(weight), "c": item.gap}
            if cloud.sign(values["b"]) <= 0 or cloud.sign(values["a"]) <= 0:
                continue
            if cloud.gaps(values["b"]):
                continue
            alone = sign == ">=" or cloud.sign(values["a"], strict=True)
            assume = (
                Comparison(_REST, sign if alone else ">=", ZERO),
                *(Comparison(term, ">=" if alone else ">", ZERO) for term in (_WEIGHT, _KNOWN)),
            )
            lemma = Instance(assume, goal.signed(_REST + _WEIGHT * _KNOWN), values)
            to = Rewrite(lemma.show.substitute(values), ONE, shape.guessed)
            left = shape_of(values["a"], cloud).difficulty if rest.constant is None else -1
            fewer = values["a"].variables < goal.gap.variables or left < goal.shape.difficulty
            rated.append((left, Plan(to, (Plan(lemma),), 0 if fewer else 1)))
    yield from (plan for _, plan in sorted(rated, key=lambda pair: pair[0])[:2])


def _is_exponential(term: Term) -> bool:
    """Whether the term is a product with an exp, or a power with a varying exponent, in it."""
    if term.op in ("*", "/"):
        return any(map(_is_exponential, term.args))
    return term.op in ("exp", "^") and bool(term.args[-1].variables)


def logarithms(goal: Goal) -> Iterator[Plan]:
    """Take logs of a hypothesis between positive products, unless the claim is one such too."""
    for item in _hard(goal) if not any(map(_is_exponential, goal.claim.sides)) else ():
        products = all(side.op not in ("+", "-") for side in item.sides)
        positive = all(goal.cloud.sign(side, strict=True) > 0 for side in item.sides)
        if products and positive and any(map(_is_exponential, item.sides)):
            a, b = variable("a"), variable("b")
            logs = Comparison(apply("log", a), item.relation, apply("log", b))
            values = {"a": item.left, "b": item.right}
            assume = tuple(logs.substitute(values) if h == item else h for h in goal.hypotheses)
            lemma = Instance((Comparison(a, item.relation, b),), logs, values)
            yield Plan(lemma, (Plan(Algebra(facts=True)), Plan(Instance(assume, goal.claim))))
            return


def contraposition(goal: Goal) -> Iterator[Plan]:
    """Exchange a hard hypothesis with the claim. Hypotheses with no points must clash."""
    empty = not goal.cloud.points
    items = goal.hypotheses if empty else _hard(goal)
    ranked = sorted(items, key=lambda item: (is_algebraic(item.gap), -item.gap.size))
    for item in ranked[: 6 if empty else 2]:
        others = tuple(other for other in goal.hypotheses if other != item)
        clash = Plan(Algebra(linear=True))
        if empty:
            yield Plan(Instance(others, item.negated()), (None, clash), 0.25)
        if goal.claim != FALSE and goal.claim.sign != "==":
            swap = Plan(Instance((*others, goal.claim.negated()), item.negated()), (None, clash))
            yield Plan(Cases(goal.claim), (None, swap), 0 if is_algebraic(goal.gap) else 1.5)
