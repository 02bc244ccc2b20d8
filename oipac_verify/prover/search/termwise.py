"""Tactics that bound the summands of a claim one by one, and add the bounds up."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations

from msgspec.structs import replace

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.calculus import derivative
from oipac_verify.kernel.evidence import Algebra, Cases, Have, Instance, Positive, Summand
from oipac_verify.kernel.points import truth
from oipac_verify.kernel.quotients import Quotient
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Term, apply, number, subterms, variable
from oipac_verify.prover.search.clouds import fraction_of, simplest_between
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.roots import roots, simplified
from oipac_verify.prover.search.shapes import (
    is_algebraic,
    is_root,
    product,
    shape_of,
    summands_of,
    total,
)
from oipac_verify.prover.search.slides import Slide

__all__ = ["balances", "constant_bounds", "halves", "log_means", "tangent_lines"]

_Y, _M = variable("y"), variable("m")
_ROOMS = (Fraction(1, 2), Fraction(1, 8), Fraction(1, 100))
_MAX_SUMMANDS = 10
_TINY = Fraction(1, 10**30)
_Groups = dict[frozenset[str], Term]


def _groups(goal: Goal, gap: Term) -> tuple[_Groups, tuple[Comparison, ...]]:
    """The summands, added up by the variables in their logs and exps, or else by all variables.

    With them come the signs under which they add up to the gap.
    """
    found: dict[frozenset[str], list[Term]] = {}
    signs: list[Comparison] = []
    for part in summands_of(gap):
        shape = shape_of(part, goal.cloud)
        signs += shape.guessed
        if is_algebraic(part) or not shape.value.bottom.is_one():
            found.setdefault(part.variables, []).append(part)
            continue
        for powers, value in shape.value.top.terms():
            monomial = shape.value.top.context().term(value, powers)
            atoms = list(map(shape.atom_term, shape.degrees(monomial)))
            hard = [atom for atom in atoms if not is_algebraic(atom)]
            names = frozenset().union(*(atom.variables for atom in hard or atoms))
            found.setdefault(names, []).append(shape.expanded(monomial))
    return {names: total(parts) for names, parts in found.items()}, tuple(dict.fromkeys(signs))


def _adding(goal: Goal, facts: list[Comparison], signs: tuple[Comparison, ...]) -> Positive:
    summands = tuple(Summand((fact,)) for fact in facts)
    return Positive(tuple(dict.fromkeys((*signs, *goal.shape.guessed))), summands)


def constant_bounds(goal: Goal) -> Iterator[Plan]:
    """Bound each group of summands by a simple number, just below the least of its samples."""
    if is_algebraic(goal.gap) or len(goal.gap.variables) < 2:
        return
    if not all(is_algebraic(item.gap) for item in goal.hypotheses):
        # The samples are then too sparse to suggest any bound but zero.
        facts = [Comparison(part, ">=", ZERO) for part in summands_of(goal.gap)]
        if facts[1:] and all(map(goal.cloud.supports, facts)) and _with_strict(goal, facts):
            yield _sum_of(_with_strict(goal, facts))
        return
    groups, signs = _groups(goal, goal.gap)
    constant = groups.pop(frozenset(), ZERO)
    least = [
        min((v for v in map(fraction_of, goal.cloud.values(part)) if v is not None), default=None)
        for part in (constant, *groups.values())
    ]
    lows = [value for value in least if value is not None]
    if len(groups) < 2 or len(lows) < len(least) or sum(lows) < -1e-9:
        return
    # The coarsest bounds that still add up are the likeliest to be true beyond the samples.
    for room in (*_ROOMS, max(sum(lows, Fraction(0)) / len(lows), _ROOMS[-1] ** 4)):
        bounds = [number(simplest_between(low - room, low + _TINY)) for low in lows[1:]]
        facts = [Comparison(total([constant, *bounds]), ">=", ZERO)]
        facts += [
            Comparison(part, ">=", low) for part, low in zip(groups.values(), bounds, strict=True)
        ]
        if truth(facts[0]) == "true" and (facts := _with_strict(goal, facts)):
            yield Plan(_adding(goal, facts, signs))
            return


def _with_strict(goal: Goal, facts: list[Comparison]) -> list[Comparison]:
    """For a strict goal, the first fact that seems strict is made so; if none does, no facts."""
    for index, fact in enumerate(facts):
        if goal.cloud.supports(sharper := Comparison(fact.left, goal.claim.sign, fact.right)):
            return [*facts[:index], sharper, *facts[index + 1 :]]
    return []


def _partitions(goal: Goal, most: int) -> Iterator[list[Comparison]]:
    """That the hardest summand with up to `most` others is not negative, and nor is the rest."""
    parts, cloud = summands_of(goal.gap), goal.cloud
    if not 4 <= len(parts) <= _MAX_SUMMANDS:
        return
    first = max(
        parts, key=lambda p: (not is_algebraic(p), any(map(is_root, subterms([p]))), p.size)
    )
    parts.remove(first)
    opposed = [i for i, part in enumerate(parts) if cloud.sign(part) != cloud.sign(first)]
    for chosen in (chosen for k in range(most) for chosen in combinations(opposed, k + 1)):
        ours = [first, *(parts[index] for index in chosen)]
        rest = [part for index, part in enumerate(parts) if index not in chosen]
        facts = [Comparison(total(half), ">=", ZERO) for half in (ours, rest)]
        if len(rest) > 1 and cloud.supports(facts[1]):
            yield facts


def _sum_of(facts: list[Comparison], cost: float = 0) -> Plan:
    return Plan(Positive(summands=tuple(Summand((fact,)) for fact in facts)), cost=cost)


def halves(goal: Goal) -> Iterator[Plan]:
    """Part the summands in two, each with a sum that is not negative: a hard one with a few."""
    for found in _partitions(goal, 3):
        if goal.cloud.supports(found[0]) and (facts := _with_strict(goal, found)):
            yield _sum_of(facts, 0.25)
            return


def balances(goal: Goal) -> Iterator[Plan]:
    """Where two summands alone fall short, slide a variable from the place where they balance."""
    if is_algebraic(goal.gap) or goal.claim.sign != ">=":
        return
    for facts in _partitions(goal, 1):
        pair = facts[0]
        short = goal.cloud.violations(pair)
        for name in sorted(pair.variables) if short else ():
            slide = Slide(goal, goal.shape.value, name)
            for anchor in map(slide.at, roots(pair.gap, name, goal.cloud)):
                signs = goal.cloud.signs(slide.x - anchor.place)
                sides = {signs[index] for index in short}
                if sides in ({1}, {-1}) and slide.failures(anchor).isdisjoint(short):
                    step = slide.step(anchor, rising=sides == {1})
                    yield Plan(Cases(pair), (_sum_of(facts), step), 0.125)
                    return


def _constraints(goal: Goal) -> Iterator[tuple[Comparison, Plan | None]]:
    """The hypotheses on several variables. One on a product comes as a sum of logs."""
    for item in goal.hypotheses:
        if len(item.variables) > 1 and item.sign != "!=" and not item.connective:
            positive = all(goal.cloud.sign(side, strict=True) > 0 for side in item.sides)
            if positive and all(len(summands_of(side)) == 1 for side in item.sides):
                logs = Comparison(apply("log", _Y), item.relation, apply("log", _M))
                values = {"y": item.left, "m": item.right}
                lemma = Instance((Comparison(_Y, item.relation, _M),), logs, values)
                yield logs.substitute(values), Plan(lemma, (Plan(Algebra(facts=True)), None))
            else:
                yield item, None


def tangent_lines(goal: Goal) -> Iterator[Plan]:
    """Under a constraint on a sum, bound each summand by its tangent where all variables agree."""
    names = sorted(goal.gap.variables)
    for known, way in _constraints(goal) if len(names) > 2 else ():
        (ours, signs), (theirs, more) = _groups(goal, goal.gap), _groups(goal, known.gap)
        singles = [frozenset([name]) for name in names]
        if any(set(groups) - {frozenset()} != set(singles) for groups in (ours, theirs)):
            continue
        diagonal = known.gap.substitute(dict.fromkeys(names, variable(names[0])))
        for centre in dict.fromkeys((*roots(diagonal, names[0]), ONE)):
            at = dict.fromkeys(names, simplified(centre, None))
            if truth(Comparison(known.gap.substitute(at), "==", ZERO)) != "true":
                continue
            with suppress(UndecidedError):
                f, g = (
                    derivative(part[singles[0]], names[0]).substitute(at) for part in (ours, theirs)
                )
                slope = simplified(f / g, None)
                lines = [ours[key] - slope * theirs[key] for key in singles]
                facts = [
                    Comparison(line, ">=", simplified(line.substitute(at), None)) for line in lines
                ]
                facts.insert(0, Comparison(simplified(goal.gap.substitute(at), None), ">=", ZERO))
                used = Comparison(slope * known.gap, ">=", ZERO)
                if all(map(goal.cloud.supports, (*facts, used))) and (
                    facts := _with_strict(goal, facts)
                ):
                    step = replace(
                        _adding(goal, [*facts, used], (*signs, *more)), idea="tangent line"
                    )
                    lemmas = {
                        fact: Plan(Instance(_bounds_on(goal, fact), fact))
                        for fact in facts
                        if fact.variables
                    }
                    yield Plan(step, keyed={**lemmas, used: Plan(Have(known), (way, None))})


def _bounds_on(goal: Goal, fact: Comparison) -> tuple[Comparison, ...]:
    """Bounds on the fact's one variable: its own, and what is left when the others are least."""
    (name,) = fact.variables
    x, own = variable(name), [item for item in goal.hypotheses if item.variables == fact.variables]
    floors = {
        other: b
        for other in goal.names
        for b in goal.bounds(other, 1)
        if not b.variables and other != name
    }
    for ceiling in (
        simplified(b.substitute(floors), None)
        for item in goal.hypotheses
        for b in roots(item.gap, name)
    ):
        bound = Comparison(x, "<=", ceiling)
        if not ceiling.variables and goal.cloud.supports(bound):
            strict = Comparison(x, "<", ceiling)
            is_open = all(item.sign == ">" for item in own)
            return (*own, strict if is_open and goal.cloud.supports(strict) else bound)
    return tuple(own)


def log_means(goal: Goal) -> Iterator[Plan]:
    """Weighted AM-GM, with weights that vary: a mean of logs is at most the log of the mean."""
    shape, cloud = goal.shape, goal.cloud
    if not shape.value.bottom.is_one():
        return
    logs = [i for i in shape.degrees(shape.value.top) if shape.atom_term(i).op == "log"]
    merged: dict[Term, list[tuple[Term, int]]] = {}
    for key, coefficient in shape.collect(shape.value.top, logs).items():
        weight = shape.term(Quotient(coefficient))
        if (
            sum(key) == 1
            and weight.variables
            and is_algebraic(weight)
            and (sign := cloud.sign(weight))
        ):
            argument = shape.atom_term(logs[key.index(1)]).args[0]
            merged.setdefault(shape.term(Quotient(coefficient * sign)), []).append(
                (argument, -sign)
            )
    # Weights in the same variables are seldom those of a mean, and the step loses much.
    if not 2 <= len(merged) == len({weight.variables for weight in merged}):
        return
    points = {weight: product(powers) for weight, powers in merged.items()}
    mass = simplified(total(list(points)), cloud)
    is_unit = mass is not ONE and cloud.vanishes(mass - 1)
    whole = ONE if is_unit else mass
    mean = simplified(total([weight * y for weight, y in points.items()]) / whole, cloud)
    rest = simplified(total([goal.gap, *(w * apply("log", y) for w, y in points.items())]), cloud)
    weaker = Comparison(rest, goal.claim.sign, product([(whole, 1), (apply("log", mean), 1)]))
    if not cloud.supports(weaker):
        return
    # The tangent of log at 1, taken at each point's ratio to the mean.
    show = Comparison(apply("log", _Y), "<=", _Y - 1)
    summands, lemmas = [Summand((weaker,))], {}
    for weight, y in points.items():
        claim = show.substitute({"y": y / mean})
        lemma = Instance((Comparison(_Y, ">", ZERO),), show, {"y": y / mean})
        lemmas[claim] = Plan(lemma, (Plan(Algebra(facts=True)), None))
        summands.append(Summand((Comparison(weight, ">=", ZERO), claim)))
    facts = (*([Comparison(mass, "==", ONE)] if is_unit else []), *shape.guessed)
    yield Plan(Positive(facts, tuple(summands), idea="am-gm"), keyed=lemmas)
