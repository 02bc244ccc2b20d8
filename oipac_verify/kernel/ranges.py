"""The rules for sums, products and integrals, and induction.

Their arguments have the shape of those in `rules`. At a violation every term is defined, so the
body of each sum or integral is defined on its whole range, and a series or integral converges.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce

from oipac_verify.kernel import evidence
from oipac_verify.kernel.calculus import derivative, jumps, smoothness_conditions
from oipac_verify.kernel.sequent import (
    FaultyEvidenceError,
    Inference,
    Sequent,
    is_infinite,
    wholeness,
)
from oipac_verify.kernel.terms import (
    BINDERS,
    ONE,
    ZERO,
    Comparison,
    Term,
    apply,
    bind,
    number,
    variable,
)
from oipac_verify.runtime.deadline import Deadline

__all__ = ["converges", "diverges", "exponentiate", "induction", "split", "substitute", "telescope"]


def _binder(term: Term, kinds: Sequence[str] = BINDERS) -> Term:
    if term.op not in kinds:
        raise FaultyEvidenceError(f"{term} is no {' or '.join(kinds)}")
    return term


def _fresh(name: str, sequent: Sequent, fixed: Iterable[Term]) -> Term:
    """The variable for an index, on which neither the sequent nor `fixed` may depend."""
    if sequent.fresh(name, *fixed) is not variable(name):
        raise FaultyEvidenceError(f"the variable {name!r} is not fresh")
    return variable(name)


def induction(sequent: Sequent, step: evidence.Induction, deadline: Deadline) -> Inference:
    """The goal is defined and true at the base, and so at each integer up to the variable's value.

    In the step the variable moves, and `fresh` stands for its value in the hypotheses.
    """
    name, n, base = step.variable, variable(step.variable), step.base
    if name not in sequent.integers or name in base.variables:
        raise FaultyEvidenceError(f"{name} must be an integer variable that the base lacks")
    last = _fresh(step.fresh, sequent, [n, base])
    first, following = (sequent.goal.substitute({name: value}) for value in (base, n + 1))
    premises = sequent.admitting([base, *first.sides])
    premises += map(sequent.showing, (wholeness(base), Comparison(base, "<=", n), first))
    hypotheses = [item.substitute({name: last}) for item in sequent.hypotheses]
    hypotheses += [Comparison(base, "<=", n), Comparison(n + 1, "<=", last), sequent.goal]
    onward = Sequent(tuple(hypotheses), sequent.goal, sequent.integers | {step.fresh})
    premises += [*onward.admitting(following.sides), onward.showing(following)]
    return Inference(premises, f"induction on {name}, from {base}")


def split(sequent: Sequent, step: evidence.Split, deadline: Deadline) -> Inference:
    """The pieces follow one another and fill the range, so they are defined as the whole is."""
    whole = _binder(step.term)
    discrete, (low, high) = whole.op != "integral", whole.args[:2]
    cuts = [end for pair in step.cuts for end in pair]
    premises = sequent.admitting([whole, *cuts])
    if step.empty:
        if is_infinite(low) or is_infinite(high):
            raise FaultyEvidenceError("an infinite range is not empty")
        needs = [Comparison(high, "<" if discrete else "==", low)]
        value = ONE if whole.op == "prod" else ZERO
    else:
        ends, pieces = [low, *cuts, high], []
        needs = [Comparison(b, "==", a + 1 if discrete else a) for a, b in step.cuts]
        needs += [wholeness(a) for a, _ in step.cuts if discrete]
        for a, b in zip(ends[::2], ends[1::2], strict=True):
            if not (is_infinite(a) or is_infinite(b)):
                needs.append(Comparison(a, "<=", b + 1 if discrete else b))
            single = discrete and a is b
            pieces.append(whole.body(a) if single else whole.with_args([a, b, *whole.args[2:]]))
        value = reduce(Term.__mul__ if whole.op == "prod" else Term.__add__, pieces)
    premises += map(sequent.showing, needs)
    premises.append(sequent.showing(sequent.goal, Comparison(whole, "==", value)))
    return Inference(premises, f"splitting the range of {whole}")


def exponentiate(sequent: Sequent, step: evidence.Exponentiate, deadline: Deadline) -> Inference:
    """If the sum of the logs is defined, each partial product is exp of a partial sum."""
    product = _binder(step.term, ["prod"])
    index = sequent.fresh(product.binding.index, product)
    logs = bind("sum", apply("log", product.body(index)), index.name, *product.args[:2])
    premises = sequent.admitting([product, logs])
    premises.append(sequent.showing(sequent.goal, Comparison(product, "==", apply("exp", logs))))
    return Inference(premises, "a product as exp of a sum of logs")


def substitute(sequent: Sequent, step: evidence.Substitute, deadline: Deadline) -> Inference:
    """Change the variable of an integral. Both integrals must be shown to converge.

    The path is smooth inside the new range, and continuous at its ends, where it is defined. Its
    slope is never zero, so it maps that range one to one onto the old range.
    """
    old, path = _binder(step.term, ["integral"]), step.path
    index = _fresh(step.index, sequent, [old, *step.ends])
    if any(map(is_infinite, old.args[:2])):
        raise FaultyEvidenceError("a change of variable needs finite ends")
    slope = derivative(path, step.index)
    new = bind("integral", old.body(path) * slope, step.index, *step.ends)
    reached = [path.substitute({step.index: end}) for end in step.ends]
    premises = sequent.admitting([old, *step.ends, *reached])
    premises += [sequent.showing(Comparison(reached[i], "==", old.args[i])) for i in (0, 1)]
    for inside in sequent.within(new, index):
        premises += inside.admitting([path])
        premises += map(inside.showing, smoothness_conditions(path, step.index))
        premises.append(inside.showing(Comparison(slope, "!=", ZERO)))
    premises += sequent.admitting([new])
    premises.append(sequent.showing(sequent.goal, Comparison(old, "==", new)))
    return Inference(premises, f"substituting {path} for {old.binding.index}")


def _near(
    sequent: Sequent, binder: Term, index: Term, side: int, start: Term
) -> tuple[list[Sequent], Sequent]:
    """The part of the range between `start` and one end (0 or 1), and that it reaches that end."""
    low, high = binder.args[:2]
    if binder.binding.kind != "integral" and (side == 0 or not is_infinite(high)):
        raise FaultyEvidenceError("a sum or product has a limit only at the upper end oo")
    pairs = ((low, high), (start, high) if side else (low, start))
    needs = (Comparison(a, "<", b) for a, b in pairs if not (is_infinite(a) or is_infinite(b)))
    inside = sequent.within(binder, index)[0]
    beyond = Comparison(index, ">" if side else "<", start)
    premises = [*sequent.admitting([start]), *map(sequent.showing, needs)]
    return premises, inside.showing(inside.goal, beyond)


def _fading(
    sequent: Sequent,
    binder: Term,
    index: Term,
    side: int,
    term: Term,
    fade: evidence.Fade,
    least: int,
) -> list[Sequent]:
    """Premises for a term that is defined on the range to be O(d^rate) at one end, rate > `least`.

    Here d is the distance to a finite end, or 1/|index| at an infinite one. The last premise says
    that bound/d^rate does not grow on the way to the end; stepwise, it is Raabe's test.
    """
    _fresh(index.name, sequent, [fade.start, fade.rate])
    end, bound = binder.args[side], fade.bound
    premises, near = _near(sequent, binder, index, side, fade.start)
    premises += sequent.admitting([fade.rate])
    premises.append(sequent.showing(Comparison(fade.rate, ">", number(least))))
    premises += near.admitting([bound])
    premises += [near.showing(Comparison(a, "<=", b)) for a, b in ((term, bound), (-bound, term))]
    if fade.stepwise and binder.binding.kind != "integral":
        change = bound.substitute({index.name: index + 1}) - bound
    else:
        near = replace(near, integers=near.integers - {index.name})
        premises += near.admitting([bound])
        premises += map(near.showing, smoothness_conditions(bound, index.name))
        change = derivative(bound, index.name)
    test = (index if is_infinite(end) else end - index) * change + fade.rate * bound
    return [*dict.fromkeys(premises), near.showing(Comparison(test, "<=", ZERO))]


def _value_at(
    sequent: Sequent, binder: Term, step: evidence.Telescope, side: int
) -> tuple[list[Sequent], Term]:
    """The value or the limit of the primitive at one end, with the premises for that."""
    end, limit, index = binder.args[side], step.limits[side], variable(step.index)
    if step.index not in step.primitive.variables:
        return sequent.admitting([step.primitive]), step.primitive
    if limit is None:
        if is_infinite(end):
            raise FaultyEvidenceError("an infinite end needs a limit")
        value = step.primitive.substitute(
            {step.index: end + 1 if side and binder.op == "sum" else end}
        )
        return sequent.admitting([value]), value
    _fresh(step.index, sequent, [limit.value])
    inside, parts = sequent.within(binder, index)[0], [part for part, _ in limit.parts]
    premises = sequent.admitting([limit.value]) + inside.admitting(parts)
    premises.append(inside.showing(Comparison(step.primitive, "==", sum(parts, limit.value))))
    for part, fade in limit.parts:
        premises += _fading(sequent, binder, index, side, part, fade, 0)
    return premises, limit.value


def telescope(sequent: Sequent, step: evidence.Telescope, deadline: Deadline) -> Inference:
    """Add up, or integrate, a comparison of the bodies with the change of a primitive F.

    The changes F(i + 1) - F(i) add up to F(high + 1) - F(low). A derivative F' integrates to
    F(high) - F(low): F is smooth inside the range, and continuous at an end where it is defined.
    If an integral's ends are the other way round, so must the comparison be.
    """
    binders = [_binder(term, ["sum", "integral"]) for _, term in step.terms]
    first, weights = binders[0], [weight for weight, _ in step.terms]
    if any(term.op != first.op or term.args[:2] != first.args[:2] for term in binders):
        raise FaultyEvidenceError("the terms must be of one kind, with the same ends")
    index, primitive = _fresh(step.index, sequent, [*binders, *weights]), step.primitive
    (low, high), strict = first.args[:2], step.relation in ("<", ">")

    def combined(terms: Iterable[Term]) -> Term:
        return reduce(
            Term.__add__, (t if w is ONE else w * t for w, t in zip(weights, terms, strict=True))
        )

    premises = sequent.admitting([*binders, *weights])
    if not (is_infinite(low) or is_infinite(high)):
        if first.op == "sum":
            premises.append(sequent.showing(Comparison(low, "<=", high if strict else high + 1)))
        elif strict:
            premises.append(sequent.showing(Comparison(low, "!=", high)))
    ends = [_value_at(sequent, first, step, side) for side in (0, 1)]
    premises += [premise for needs, _ in ends for premise in needs]
    body = combined(term.body(index) for term in binders)
    for backwards, inside in enumerate(sequent.within(first, index)):
        premises += inside.admitting([primitive])
        if first.op == "sum":
            following = primitive.substitute({step.index: index + 1})
            change = ZERO if primitive is ZERO else following - primitive
        else:
            premises += map(inside.showing, smoothness_conditions(primitive, step.index))
            change = derivative(primitive, step.index)
        left, right = (change, body) if backwards else (body, change)
        premises.append(inside.showing(Comparison(left, step.relation, right)))
    total = Comparison(combined(binders), step.relation, ends[1][1] - ends[0][1])
    premises.append(sequent.showing(sequent.goal, total))
    how = "telescoping" if first.op == "sum" else "integrating, with the antiderivative"
    return Inference(premises, f"{how} {primitive}" if primitive is not ZERO else "term by term")


def _convergence(sequent: Sequent, relation: str) -> Term:
    goal = sequent.goal
    if (goal.left.op, goal.relation, goal.right) != ("converges", relation, ZERO):
        raise FaultyEvidenceError(f"the goal is not converges(...) {relation} 0")
    return goal.left


def converges(sequent: Sequent, step: evidence.Converges, deadline: Deadline) -> Inference:
    """The body fades fast enough at each improper end, and an integrand is continuous elsewhere.

    A product converges if its factors less 1 have an absolutely convergent sum.
    """
    binder = _convergence(sequent, ">")
    kind, index = binder.binding.kind, _fresh(step.index, sequent, [])
    body, premises = binder.body(index), []
    powers = jumps(body, {step.index}) if kind == "integral" else []
    if any(part.op != "^" for part in powers):
        raise FaultyEvidenceError(f"{body} may jump")
    steady = [Comparison(power.args[0], ">", ZERO) for power in powers]
    premises += [inside.showing(c) for inside in sequent.within(binder, index) for c in steady]
    for side, (end, fade) in enumerate(zip(binder.args, step.fades, strict=False)):
        if fade is not None:
            term, least = body - 1 if kind == "prod" else body, 1 if is_infinite(end) else -1
            premises += _fading(sequent, binder, index, side, term, fade, least)
        elif is_infinite(end):
            raise FaultyEvidenceError("the body must fade at an infinite end")
        elif kind == "integral":
            premises += sequent.admitting([binder.body(end)])
            premises += [sequent.showing(item.substitute({step.index: end})) for item in steady]
    return Inference(premises, "comparison with a power" if any(step.fades) else "continuity")


def diverges(sequent: Sequent, step: evidence.Diverges, deadline: Deadline) -> Inference:
    """Near one end the body keeps a sign, and is at least a multiple of 1/i or of 1/(t - end).

    With `swinging`, the terms of a series merely do not tend to zero.
    """
    binder, size = _convergence(sequent, "<="), step.size
    if binder.binding.kind == "prod" or (step.swinging and binder.binding.kind != "sum"):
        raise FaultyEvidenceError(f"this test is not for a {binder.binding.kind}")
    index, end = _fresh(step.index, sequent, [size, step.start]), binder.args[step.upper]
    premises, near = _near(sequent, binder, index, step.upper, step.start)
    body, distance = binder.body(index), index if is_infinite(end) else index - end
    scaled = body**2 if step.swinging else body * distance * size
    premises += [*sequent.admitting([size]), sequent.showing(Comparison(size, "!=", ZERO))]
    premises.append(near.showing(Comparison(scaled, ">=", size**2)))
    return Inference(premises, "comparison with a divergent series or integral")
