"""Tactics that spend slack: enclose the claim on a box, or bound one log or exp in it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.evidence import Algebra, Enclose, Have, Instance
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Term, apply, number, subterms, variable
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.shapes import is_algebraic, shape_of

__all__ = ["boxes", "tangents"]

_A, _C = variable("a"), variable("c")
_E = apply("exp", ONE)


def boxes(goal: Goal) -> Iterator[Plan]:
    """Branch and bound, if the variables are bounded and the claim has slack at the corners."""
    box = {}
    for name in sorted(goal.gap.variables):
        low, high = ([b for b in goal.bounds(name, s) if not b.variables] for s in (1, -1))
        if not low or not high:
            return
        box[name] = (low[0], high[0])
    probes = [goal.gap, *(goal.gap.substitute({n: end}) for n in box for end in box[n])]
    exact = all(len(item.variables) <= 1 for item in goal.hypotheses)
    if all(goal.cloud.sign(probe, strict=True) > 0 for probe in probes[: None if exact else 1]):
        roomy = goal.cloud.sign(goal.gap - Fraction(1, 200)) > 0
        yield Plan(Enclose(box), cost=0 if len(box) == 1 or roomy else 1)


def _bounds(op: str) -> Iterator[tuple[tuple[Comparison, ...], Term]]:
    """Tangents at c, and Taylor and Padé approximants there, each on one side of c or on both.

    Which side of the function each lies on is left to sampling, and the proof to the search.
    """
    at = apply(op, _C)
    always: tuple[Comparison, ...]
    if op == "log":
        always = (Comparison(_A, ">", ZERO), Comparison(_C, ">", ZERO))
        u = _A / _C - 1
        yield from ((always, at + form) for form in (u, (_A - _C) / _A))
        forms = [ZERO, u * 2 / (u + 2), u - u**2 / 2, (apply("sqrt", _A / _C) - 1) * 2]
        sided = [at + form for form in forms]
    else:
        always, u = (), _A - _C
        yield always, at * (u + 1)
        sided = [at * form for form in (ONE, ONE / (ONE - u), u + 1 + u**2 / 2)]
    for relation in (">=", "<="):
        yield from (((*always, Comparison(_A, relation, _C)), form) for form in sided)


def _centres(goal: Goal, part: Term, parts: list[Term]) -> list[Term]:
    """Where to take tangents: at constants, and at arguments of other such terms."""
    kin = [p.args[0] for p in parts if p.op == part.op and p is not part]
    if part.op == "exp":
        return [ZERO, ONE, -ONE, *kin[:3]]
    kin += [variable(name) for name in goal.names if variable(name) is not part.args[0]]
    kin = [term for term in dict.fromkeys(kin) if goal.cloud.sign(term, strict=True) > 0][:4]
    return [
        ONE,
        _E,
        number(2),
        number(4),
        number(Fraction(1, 2)),
        *kin,
        *(t * 2 for t in kin),
        *(t * _E for t in kin),
    ]


def tangents(goal: Goal) -> Iterator[Plan]:
    """Replace one log or exp by a bound under which the claim still seems to hold."""
    if goal.core is None or is_algebraic(goal.gap):
        return
    cloud = goal.cloud
    rated: list[tuple[float, int, Plan]] = []
    parts = [p for p in subterms([goal.gap]) if p.variables and p.op in ("log", "exp")]
    context = [p for p in goal.sequent.terms if p.op in ("log", "exp")]
    for part in parts[:5]:
        for centre in _centres(goal, part, context):
            values = {"a": part.args[0], "c": centre}
            for assume, form in _bounds(part.op):
                if not all(cloud.supports(item.substitute(values)) for item in assume):
                    continue
                bound = form.substitute(values)
                weaker = goal.claim.replace({part: bound})
                if not cloud.supports(weaker) or cloud.sign(goal.gap - weaker.gap) <= 0:
                    continue
                if side := cloud.sign(part - bound):
                    show = Comparison(apply(part.op, _A), ">=" if side > 0 else "<=", form)
                    finish = Plan(
                        Have(weaker),
                        (
                            None,
                            Plan(
                                Algebra(
                                    facts=not all(
                                        p is part or part not in subterms(p.args) for p in parts
                                    )
                                )
                            ),
                        ),
                    )
                    with suppress(UndecidedError):
                        rating = shape_of(weaker.gap, cloud).difficulty
                        rated.append(
                            (rating, len(rated), Plan(Instance(assume, show, values), (finish,), 1))
                        )
                    break
    yield from (plan for rating, _, plan in sorted(rated)[:3] if rating < goal.shape.difficulty)
