"""Tactics of algebra on the claim: factor it, take logs of it, or undo its logs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from oipac_verify.kernel.evidence import Algebra, Cases, Have, Instance, Rewrite
from oipac_verify.kernel.quotients import Quotient
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, apply, variable
from oipac_verify.prover.search.goals import Goal, Plan, split_by_sign
from oipac_verify.prover.search.shapes import is_algebraic, shape_of

__all__ = ["exponentials", "factors", "identities", "logarithms", "shortening", "squares"]

_A, _B = variable("a"), variable("b")
_GROWING = ("exp", "^", "gamma")


def identities(goal: Goal) -> Iterator[Plan]:
    """The two sides have one normal form."""
    if goal.cloud.vanishes(goal.gap) and goal.shape.value.constant == 0:
        yield Plan(Rewrite(goal.signed(ZERO), signs=goal.shape.guessed))


def shortening(goal: Goal) -> Iterator[Plan]:
    """Keep only the factor that decides the sign, if that is much shorter or loses a variable."""
    core = goal.core
    if core is None or not goal.cloud.supports(goal.signed(core.term)):
        return
    if core.term.size < 0.7 * goal.gap.size or core.term.variables < goal.gap.variables:
        yield goal.rewriting(Quotient(core.polynomial), goal.signed(core.term), None)


def factors(goal: Goal) -> Iterator[Plan]:
    """Make each factor keep one sign, and hand z3 a claim whose logs and exps cancel."""
    shape, cloud, core = goal.shape, goal.cloud, goal.core
    for index in shape.degrees(shape.value.top):
        for part in (shape.atom_term(index), *shape.atom_term(index).args):
            if part.op == "abs":
                yield split_by_sign(cloud, part.args[0], 0.25)
                return
    if core is None:
        signs = (Comparison(factor.term, ">", ZERO) for factor in shape.factored[1])
        for positive in (s for s in signs if s not in goal.hypotheses and cloud.supports(s)):
            if positive != goal.claim and not is_algebraic(positive.gap):
                yield Plan(Have(positive))
        if (plain := shape.term(shape.value)) is not goal.gap:
            yield goal.rewriting(shape.value, goal.signed(plain), None)
        return
    if cloud.supports(goal.signed(core.term)):
        if is_algebraic(core.term) and core.term is not goal.gap:
            yield goal.rewriting(Quotient(core.polynomial), goal.signed(core.term), None)
        return
    others = sorted((f for f in shape.factored[1] if f is not core), key=shape.hardness)
    unsettled = [f for f in others if not cloud.sign(f.term, strict=True)]
    for factor in sorted(unsettled, key=lambda f: (f.count % 2 == 0, cloud.sign(f.term)))[:1]:
        yield split_by_sign(cloud, factor.term, 0)


def logarithms(goal: Goal) -> Iterator[Plan]:
    """Compare the logs of the two sides, if each is a product with exponentials or gammas in it."""
    shape, core = goal.shape, goal.core
    if core is None:
        return
    atoms = {index: shape.atom_term(index) for index in shape.degrees(core.polynomial)}
    exps = [i for i, atom in atoms.items() if atom.op in _GROWING and not is_algebraic(atom)]
    groups = shape.collect(core.polynomial, exps)
    if len(groups) != 2:
        return
    parts = [Quotient(c * shape.monomial(exps, key)) for key, c in groups.items()]
    for large, small in (parts, parts[::-1]):
        a, b = shape.term(large), shape.term(-small)
        if goal.cloud.sign(a, strict=True) <= 0:
            continue
        if goal.cloud.sign(b, strict=True) <= 0:
            if 1 in goal.cloud.signs(b):
                yield split_by_sign(
                    goal.cloud,
                    shape.term(
                        Quotient(small.top / small.top.term_content())
                        if len(small.top) > 1
                        else small
                    ),
                    0.5,
                )
            continue
        logs = Comparison(apply("log", _A), goal.claim.sign, apply("log", _B))
        lemma = Instance((logs,), Comparison(_A, goal.claim.sign, _B), {"a": a, "b": b})
        plan = Plan(lemma, (Plan(Algebra(facts=True)), None))
        to = lemma.show.substitute(lemma.values)
        # Taking logs loses nothing, and other tactics are slow on many exponentials.
        yield replace(goal.rewriting(Quotient(core.polynomial), to, plan), final=len(exps) > 8)


def squares(goal: Goal) -> Iterator[Plan]:
    """Put a square root on one side, and compare the squares."""
    shape, core, cloud = goal.shape, goal.core, goal.cloud
    if core is None:
        return
    rated = []
    for index in shape.degrees(core.polynomial):
        root, parts = shape.atom_term(index), shape.collect(core.polynomial, [index])
        if root.op != "sqrt" or not root.variables or set(parts) != {(0,), (1,)}:
            continue
        sides = [Quotient(c * shape.monomial([index], key)) for key, c in parts.items()]
        for large, small in (sides, sides[::-1]):
            values = {"a": shape.term(large), "b": shape.term(-small)}
            squared = Comparison(_A**2, goal.claim.sign, _B**2)
            if cloud.sign(values["a"]) <= 0 or 1 not in cloud.signs(values["b"]):
                continue
            if not cloud.supports(squared.substitute(values)):
                rated.append((1, 0.0, Plan(Cases(Comparison(values["b"], ">=", ZERO)), cost=1)))
                continue
            after = shape_of(squared.substitute(values).gap, cloud).difficulty
            show = Comparison(_A, goal.claim.sign, _B)
            lemma = Plan(Instance((Comparison(_A, ">=", ZERO), squared), show, values))
            cost = 0 if is_algebraic(core.term) or after < shape.difficulty else 1
            plan = goal.rewriting(Quotient(core.polynomial), show.substitute(values), lemma, cost)
            rated.append((cost, after, plan))
    yield from (plan for _, _, plan in sorted(rated, key=lambda item: item[:2])[:2])


def exponentials(goal: Goal) -> Iterator[Plan]:
    """Show exp(gap) >= 1, if the gap is a sum of logs and that leaves something simpler."""
    shape, core = goal.shape, goal.core
    if core is None:
        return
    atoms = {index: shape.atom_term(index) for index in shape.degrees(core.polynomial)}
    logs = [index for index, atom in atoms.items() if atom.op == "log" and atom.variables]
    groups = shape.collect(core.polynomial, logs)
    weights = [Quotient(c) for key, c in groups.items() if any(key)]
    if not weights or any(sum(key) > 1 for key in groups):
        return
    ratios = [(weight / weights[0]).constant for weight in weights]
    sign = goal.cloud.sign(shape.term(weights[0]), strict=True)
    if not sign or any(ratio is None or abs(ratio.numerator) > 12 for ratio in ratios):
        return
    value = Quotient(core.polynomial) / weights[0] * Quotient.of(sign)
    gap = shape.term(value)
    raised = Comparison(apply("exp", _A), goal.claim.sign, ONE)
    after = shape_of(apply("exp", gap) - 1, goal.cloud)
    if after.difficulty < shape.difficulty - 4:
        lemma = Plan(
            Instance((raised,), goal.signed(_A), {"a": gap}), (Plan(Algebra(facts=True)), None)
        )
        yield goal.rewriting(
            value, goal.signed(gap), lemma, 0 if is_algebraic(after.term(after.value)) else 1
        )
