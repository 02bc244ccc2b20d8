"""Tactics that spend slack: enclose the claim on a box, or bound one log or exp in it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.evidence import Algebra, Enclose, Have, Instance, Positive, Summand
from oipac_verify.kernel.quotients import Quotient
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Term, apply, number, subterms, variable
from oipac_verify.prover.search.clouds import fraction_of, simplest_between
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.shapes import is_algebraic, shape_of, summands_of, total

__all__ = ["boxes", "rational_logs", "tangents"]

_A, _C = variable("a"), variable("c")
_E = apply("exp", ONE)
#: Bounds on log(a) from below, for every a > 0. Their errors at 1 have the orders 2 and 4.
_BELOW_LOG = (ONE - ONE / _A, (_A - 1) * (_A * 5 + 1) / (_A * (_A + 2) * 2))
_LONG, _MAX_LOGS = 50, 6
_ROOM = Fraction(1, 50)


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


def _about(goal: Goal, weights: dict[Term, Term], centre: Term, lower: Term) -> Plan | None:
    """Bound each log by the log of `centre` plus a bound on the log of a ratio, if none is left."""
    cloud, shape = goal.cloud, goal.shape
    rest, summands, lemmas = goal.gap, [], {}
    for log, weight in weights.items():
        ratio, sign = shape.form(log.args[0]) / shape.form(centre), cloud.sign(weight)
        if ratio.constant is not None or not sign:
            continue
        if ratio.top.total_degree() == ratio.bottom.total_degree():
            ratio /= Quotient.of(abs(ratio.leading))
        # An upper bound on log(y) is a lower bound on log(1/y).
        values, size = {"a": shape.term(ratio**sign)}, weight if sign > 0 else -weight
        show = Comparison(apply("log", _A), ">=", lower)
        claim = show.substitute(values)
        if cloud.supports(goal.signed(rest - size * claim.gap)):
            rest -= size * claim.gap
            summands.append(Summand((Comparison(size, ">=", ZERO), claim)))
            lemmas[claim] = Plan(Instance((Comparison(_A, ">", ZERO),), show, values))
    after = shape_of(rest, cloud)
    if not is_algebraic(after.term(after.value)):
        return None
    # A constant such as log(2) would be one more variable to z3.
    constant = total([part for part in summands_of(rest) if not part.variables])
    value = fraction_of(cloud.values(constant)[0]) if constant.rational is None else None
    if value is not None:
        below = Comparison(
            constant, ">=", number(simplest_between(value - _ROOM, value - _ROOM / 9))
        )
        if cloud.supports(goal.signed(rest - below.gap)):
            summands.append(Summand((below,)))
            after = shape_of(rest - below.gap, cloud)
    summands.append(Summand((goal.signed(after.term(after.value)),)))
    return Plan(Positive(after.guessed, tuple(summands)), keyed=lemmas)


def _logs_together(goal: Goal) -> Iterator[Plan]:
    """Logs that nearly cancel, as in an entropy, are bounded about the argument of one of them."""
    shape = goal.shape
    logs = [i for i in shape.degrees(shape.value.top) if not is_algebraic(shape.atom_term(i))]
    groups = shape.collect(shape.value.top, logs)
    atoms = list(map(shape.atom_term, logs))
    is_plain = all(atom.op == "log" and is_algebraic(atom.args[0]) for atom in atoms)
    if not (is_plain and 2 <= len(logs) <= _MAX_LOGS and all(sum(key) <= 1 for key in groups)):
        return
    weights = {
        atoms[key.index(1)]: shape.term(Quotient(weight, shape.value.bottom))
        for key, weight in groups.items()
        if any(key)
    }
    centres = sorted((atom.args[0] for atom in atoms), key=lambda term: term.size)
    plans = (_about(goal, weights, centre, lower) for lower in _BELOW_LOG for centre in centres)
    yield from islice(filter(None, plans), 1)


def rational_logs(goal: Goal) -> Iterator[Plan]:
    """Bound the logs of a long claim all at once, as its derivatives would be longer still."""
    if goal.gap.size > _LONG and not is_algebraic(goal.gap):
        yield from _logs_together(goal)


def tangents(goal: Goal) -> Iterator[Plan]:
    """Replace logs, or one log or exp, by a bound under which the claim still seems to hold."""
    if goal.core is None or is_algebraic(goal.gap):
        return
    if goal.gap.size <= _LONG:
        yield from (replace(plan, cost=0.75) for plan in _logs_together(goal))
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
                    is_nested = any(part in subterms(other.args) for other in parts)
                    finish = Plan(Have(weaker), (None, Plan(Algebra(facts=is_nested))))
                    with suppress(UndecidedError):
                        rating = shape_of(weaker.gap, cloud).difficulty
                        rated.append(
                            (rating, len(rated), Plan(Instance(assume, show, values), (finish,), 1))
                        )
                    break
    yield from (plan for rating, _, plan in sorted(rated)[:3] if rating < goal.shape.difficulty)
