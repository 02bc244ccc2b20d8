"""Tactics for special functions: write them out, invert them, or bound them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, permutations
from typing import NamedTuple

from oipac_verify.kernel.evidence import Algebra, Cases, Fact, Instance, Proof, Replace, Rewrite
from oipac_verify.kernel.functions import FUNCTIONS, comparisons_at, term_at
from oipac_verify.kernel.laws import LAWS, form_name
from oipac_verify.kernel.quotients import Quotient
from oipac_verify.kernel.terms import (
    BINDERS,
    ONE,
    ZERO,
    Comparison,
    Relation,
    Term,
    apply,
    number,
    subterms,
    variable,
)
from oipac_verify.prover.search.factoring import logarithms
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.roots import simplified
from oipac_verify.prover.search.shapes import shape_of, summands_of

__all__ = [
    "approximants",
    "bounding",
    "cited_bounds",
    "definitions",
    "duplication",
    "inverses",
    "law",
    "parted_powers",
    "powers",
    "reduction",
    "stirling_logs",
]

#: For each inverse function, what says that b is its value at a.
_INVERSES = {
    "lambertw": "b >= -1 and a == b*exp(b)",
    "asin": "-pi/2 <= b <= pi/2 and a == sin(b)",
}
#: The cited laws that bound each function, simplest first.
_CITED = {
    "gamma": ["Stirling's formula"],
    "digamma": ["Stirling's formula for digamma"],
    "zeta": ["Stirling's formula for trigamma"],
    "erfc": ["Chernoff's bound on erfc", "Mills's ratio", "Boyd's bound on Mills's ratio"],
}
#: Each function at a, by way of its value at a + 1.
_RECURRENCES = {"gamma": "gamma(a + 1)/a", "digamma": "digamma(a + 1) - 1/a"}
#: Approximants that lie on one side of a function where a >= 0, and where a <= 0. The search
#: must prove each one that it uses.
_SINE, _COSINE = "a - a^3/6 + a^5/120", "1 - a^2/2 + a^4/24"
_APPROXIMANTS = {
    "sin": ["a", "a - a^3/6", _SINE, f"{_SINE} - a^7/5040"],
    "cos": ["1 - a^2/2", _COSINE, f"{_COSINE} - a^6/720", f"{_COSINE} - a^6/720 + a^8/40320"],
    "atan": ["a", "a/(1 + a^2)", "a - a^3/3", "3*a/(3 + a^2)", "a*(15 + 4*a^2)/(15 + 9*a^2)"],
}


def law(name: str, *values: Term) -> Fact:
    """The step that uses a law at up to three values."""
    a, b, c, *_ = *values, ZERO, ZERO, ZERO
    return Fact(name, (a, b, c))


def reduction(
    step: Proof,
    weaker: Comparison,
    hypotheses: Sequence[Comparison],
    cost: float = 0,
) -> Plan:
    """Take a step that adds a hypothesis, given which the claim follows from `weaker` by algebra.

    `weaker` is proved from `hypotheses` alone, so what was added does not clutter its search.
    """
    nested = any(part.op in ("log", "exp") for part in subterms(weaker.sides))
    plan = Plan(Instance(tuple(hypotheses), weaker), (None, Plan(Algebra(facts=nested))))
    return replace(plan, cost=cost) if step is None else Plan(step, (plan,), cost)


def bounding(goal: Goal, step: Proof, bound: Comparison) -> Plan:
    """Take a step that shows `bound`, and go on with its right side in place of its left.

    That the claim then follows is shown for any values of the other parts, given their signs.
    """
    part, value = bound.sides
    holding = [t for t in subterms(goal.claim.sides) if t is not part and part in subterms([t])]
    signed = {arg for t in holding if t.op not in ("+", "-") for arg in t.args} | {part, value}
    others = (arg for t in (*holding, goal.claim.indicator) for arg in t.args if arg not in holding)
    names = dict(
        zip(
            dict.fromkeys(t for t in (part, value, *others) if t.rational is None),
            map(variable, goal.fresh("s")),
            strict=False,
        )
    )
    show, general = goal.claim.replace(names), bound.replace(names)
    weaker = show.replace({general.left: general.right})
    assume = [general, Comparison(weaker.gap, ">=", ZERO) if bound.sign == ">" else weaker]
    for term in (
        term for term in names if term in signed and any(t.op not in ("+", "-") for t in holding)
    ):
        # The sign of a sum or integral would be one more thing to prove.
        if not (term is part and part.op in BINDERS) and (sign := goal.cloud.sign(term)):
            relation: Relation = ">" if goal.cloud.sign(term, strict=True) else ">="
            assume.append(Comparison(names[term] if sign > 0 else -names[term], relation, ZERO))
    lemma = Instance(tuple(assume), show, {name.name: term for term, name in names.items()})
    # Each assumption but the bound is proved without it, so that it does not clutter the search.
    alone = [item.substitute(lemma.values) for item in assume[1:]]
    keyed = {item: Plan(Instance(goal.hypotheses, item)) for item in alone}
    return Plan(step, (Plan(lemma, (Plan(Algebra(facts=True)), None), keyed=keyed),))


def _seems_true(goal: Goal, item: Comparison) -> bool:
    if item.left.op == "floor" and item.left.args[0] is item.right:
        return goal.sequent.is_whole(item.right)
    return goal.cloud.supports(item)


def definitions(goal: Goal) -> Iterator[Plan]:
    """Write the innermost function such as sinh or kl in simpler ones, by cases if need be."""
    for part in goal.sequent.terms:
        if part is term_at("zeta(2, 1)"):
            yield Plan(Replace(part, term_at("pi^2/6")), (Plan(law("the Basel sum")), None))
        forms = FUNCTIONS[part.op].forms if part.op in FUNCTIONS and part.rational is None else ()
        doubts = []
        for case, form in forms:
            open_items = [c for c in comparisons_at(case, *part.args) if not _seems_true(goal, c)]
            if not open_items:
                step = Plan(law(form_name(part.op, case), *part.args))
                yield Plan(Replace(part, term_at(form, *part.args)), (step, None), final=True)
                return
            doubts += [c for c in open_items if not goal.cloud.supports(c.negated())]
        if doubts:
            yield Plan(Cases(doubts[0]), final=True)
            return


def inverses(goal: Goal) -> Iterator[Plan]:
    """Name the value of an inverse function, so that its argument can be written by that name."""
    for part in goal.sequent.terms:
        if part.op in _INVERSES and part.variables:
            name = variable(next(goal.fresh("wuv")))
            assume = [item.replace({part: name}) for item in goal.hypotheses]
            assume += comparisons_at(_INVERSES[part.op], part.args[0], name)
            step = Instance(tuple(assume), goal.claim.replace({part: name}), {name.name: part})
            yield Plan(step, cost=0 if part.op == "lambertw" else 0.5)
            return


class _Bound(NamedTuple):
    """`step` shows that `value` lies on one side of `part`, after any `Replace` in `first`."""

    part: Term
    value: Term
    step: Proof
    first: Replace | None = None
    strict: bool = False


def _by_law(goal: Goal, name: str, part: Term, *values: Term) -> Iterator[_Bound]:
    if all(map(goal.cloud.supports, comparisons_at(LAWS[name].assume, *values))):
        for item in comparisons_at(LAWS[name].show, *values):
            for side, value in (item.sides, item.sides[::-1]):
                if side is part:
                    yield _Bound(part, value, law(name, *values), strict=item.sign == ">")


def _ratios(goal: Goal) -> Iterator[_Bound]:
    """One gamma by another, whose argument is at most 1 smaller."""
    for upper, lower in permutations(_gammas(goal), 2):
        a, b = lower.args[0], simplified(upper.args[0] - lower.args[0], goal.cloud)
        moved = apply("gamma", a + b)
        for bound in _by_law(goal, "Wendel's inequality", moved, a, b):
            yield bound._replace(first=None if moved is upper else Replace(upper, moved))


def _cited(goal: Goal, part: Term) -> Iterator[_Bound]:
    """The laws as for n!, then at the argument itself, then one step up, where they are closer."""
    a = part.args[-1]
    if part.op == "gamma" and goal.cloud.sign(a - 2) > 0:
        lower = simplified(a - 1, None)
        below = apply("gamma", lower)
        for bound in _by_law(goal, _CITED["gamma"][0], below, lower):
            yield bound._replace(first=Replace(part, lower * below))
    for name in _CITED.get(part.op, ()):
        yield from _by_law(goal, name, part, a)
    if part.op == "erfc" and goal.cloud.sign(a) < 0:
        for name in _CITED["erfc"]:
            mirror = apply("erfc", simplified(-a, None))
            for bound in _by_law(goal, name, mirror, mirror.args[0]):
                yield bound._replace(first=Replace(part, number(2) - mirror))
    if part.op in _RECURRENCES:
        first = Replace(part, term_at(_RECURRENCES[part.op], a))
        for bound in _by_law(goal, _CITED[part.op][0], apply(part.op, a + 1), a + 1):
            yield bound._replace(first=first)


def _approximants(goal: Goal, part: Term) -> Iterator[_Bound]:
    a, sign = variable("a"), goal.cloud.sign(part.args[0])
    assume = () if part.op == "cos" else (Comparison(a, ">=" if sign > 0 else "<=", ZERO),)
    for text in _APPROXIMANTS.get(part.op, ()) if sign or not assume else ():
        value = term_at(text, *part.args)
        if side := goal.cloud.sign(part - value):
            show = Comparison(apply(part.op, a), ">=" if side > 0 else "<=", term_at(text, a))
            yield _Bound(part, value, Instance(assume, show, {"a": part.args[0]}))


def _plans(goal: Goal, found: Iterator[_Bound]) -> Iterator[Plan]:
    """Those of the bounds with which the claim still seems to hold."""
    for part, value, step, first, strict in found:
        claim = goal.claim.replace({first.old: first.new} if first else {})
        weaker, side = claim.replace({part: value}), goal.cloud.sign(part - value)
        weaker = Comparison(weaker.gap, ">=", ZERO) if strict else weaker
        if goal.cloud.supports(weaker) and goal.cloud.sign(goal.gap - weaker.gap) > 0:
            relations: tuple[Relation, Relation] = (">=", ">") if side > 0 else ("<=", "<")
            written = Goal(goal.sequent.showing(claim)) if first else goal
            plan = bounding(written, step, Comparison(part, relations[strict], value))
            yield Plan(first, (plan,)) if first else plan


def _calls(term: Term) -> list[Term]:
    return [part for part in subterms([term]) if part.op in FUNCTIONS and part.variables]


def _gammas(goal: Goal) -> list[Term]:
    return [part for part in _calls(goal.gap) if part.op == "gamma"][:5]


def cited_bounds(goal: Goal) -> Iterator[Plan]:
    """Replace one special function by a bound from the literature."""
    parts = [part for part in _calls(goal.gap) if part.op in _CITED]
    if not parts:
        return
    # Calls that cancel, or that stand in a common factor, need no bound.
    forms = [Quotient(goal.core.polynomial)] if goal.core else []
    for form in (*forms, goal.shape.value):
        plain = goal.signed(goal.shape.term(form))
        if len(_calls(plain.gap)) < len(_calls(goal.gap)) and goal.cloud.supports(plain):
            yield goal.rewriting(form, plain, None)
            return
    if _gammas(goal)[3:]:
        yield from logarithms(goal)
    found = chain(_ratios(goal), *(_cited(goal, part) for part in parts[:4]))
    # What a hypothesis says of the function, as in an induction, is tried first.
    known = any(part.op in _CITED for item in goal.hypotheses for part in _calls(item.gap))
    for position, plan in enumerate(islice(_plans(goal, found), 4)):
        yield replace(plan, cost=position / 8 + known / 2)


def duplication(goal: Goal) -> Iterator[Plan]:
    """Write gamma(2x) by gamma(x) and gamma(x + 1/2), if the claim has one of those too."""
    for double, single in permutations(_gammas(goal), 2):
        shift = simplified(double.args[0] - single.args[0] * 2, None).rational
        if shift is not None and shift.denominator == 1:
            step = law("the duplication formula", *double.args)
            (equation,) = comparisons_at(LAWS[step.name].show, *step.values)
            cost = 0 if goal.claim.sign == "==" else 0.5
            yield Plan(Replace(*equation.sides), (Plan(step), None), cost)
            return


def stirling_logs(goal: Goal) -> Iterator[Plan]:
    """Take logs of a product of gammas or of terms like exp(x*log(x)), and expand those logs."""
    if _gammas(goal)[1:]:
        yield from logarithms(goal)
    exponents = (part.args[0] for part in subterms([goal.gap]) if part.op == "exp")
    if not any(part.op == "log" and part.variables for part in subterms(exponents)):
        return
    shape = goal.shape
    atoms = [shape.atom_term(index) for index in shape.degrees(shape.value.top)]
    if any(atom.op == "exp" and atom.variables for atom in atoms):
        yield from logarithms(goal) if apply("pi") in goal.sequent.terms else ()
    elif not shape.value.bottom.is_one():
        whole, rest = divmod(shape.value.top, shape.value.bottom)
        expanded = shape.expanded(whole) + shape.term(Quotient(rest, shape.value.bottom))
        yield goal.rewriting(shape.value, goal.signed(expanded), None)


def approximants(goal: Goal) -> Iterator[Plan]:
    """Replace a sine, cosine or arctangent by a bound that the search then proves."""
    for part in _calls(goal.gap)[:4]:
        yield from (
            replace(plan, cost=0.75) for plan in islice(_plans(goal, _approximants(goal, part)), 1)
        )


def _parted(goal: Goal, power: Term) -> Iterator[_Bound]:
    a, b, c = map(variable, "abc")
    values = dict(zip("abc", (*power.args[0].args, power.args[1]), strict=True))
    # With a variable for each of its three parts, the claim may be the lemma itself.
    if any(term.op != "variable" for term in values.values()):
        for case, relation in (("0 < c <= 1", "<="), ("c >= 1", ">=")):
            assume = comparisons_at(f"a > 0 and b > 0 and {case}", a, b, c)
            (lemma,) = comparisons_at(f"(a + b)^c {relation} a^c + b^c", a, b, c)
            if all(goal.cloud.supports(item.substitute(values)) for item in assume):
                yield _Bound(power, lemma.right.substitute(values), Instance(assume, lemma, values))


def parted_powers(goal: Goal) -> Iterator[Plan]:
    """Bound general powers of sums by the powers of their parts, if much then cancels."""
    powers = (p for p in subterms([goal.gap]) if p.op == "^" and p.args[1].variables)
    found = [bound for p in powers if p.args[0].op == "+" for bound in _parted(goal, p)]
    rest = goal.gap.replace({bound.part: bound.value for bound in found})
    if found and shape_of(rest, goal.cloud).difficulty < goal.shape.difficulty / 2:
        yield from islice(_plans(goal, iter(found)), 1)


def _expansion(part: Term) -> Fact | None:
    """The law that writes a power by powers with simpler exponents or bases."""
    base, exponent = part.args
    first, *rest = summands_of(simplified(exponent, None)) or [ZERO]
    if rest:
        return law("sum of exponents", base, first, sum(rest[1:], rest[0]))
    if first.op == "*" and first.args[0].rational is not None:
        return law("power of a power", base, *first.args[::-1])
    if base.op == "*":
        return law("power of a product", base.args[0], exponent, base.args[1])
    return None


def powers(goal: Goal) -> Iterator[Plan]:
    """Expand a whole power of a base that may be negative; failing that, allow it either sign."""
    cloud = goal.cloud
    parts = [
        part
        for part in goal.sequent.terms
        if part.op == "^" and part.args[1].variables and goal.sequent.is_whole(part.args[1])
    ]
    parts = [part for part in parts if -1 in cloud.signs(part.args[0])]
    for part in parts:
        if step := _expansion(part):
            (equation,) = comparisons_at(LAWS[step.name].show, *step.values)
            same = Plan(Rewrite(equation, ONE), (Plan(step),))
            yield Plan(Replace(part, equation.right), (same, None))
            return
    for part in (part for part in parts if cloud.sign(part.args[0]) < 0):
        size, plan = apply("abs", part.args[0]) ** part.args[1], Plan(Algebra())
        for value in (size, -size):
            assume = tuple(item for item in goal.hypotheses if part not in subterms(item.sides))
            plan = Plan(Instance(assume, goal.claim.replace({part: value})), (None, plan))
        yield Plan(law("magnitude of a power", *part.args), (plan,))
