"""Tactics on the hypotheses: use equations, drop what is idle, and state the rest plainly."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from oipac_verify.kernel.evidence import Cases, Instance, Replace
from oipac_verify.kernel.sequent import Sequent
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Relation, variable
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.roots import roots
from oipac_verify.prover.search.shapes import is_algebraic, shape_of

__all__ = ["equations", "plain_hypotheses"]


_STRICT: dict[Relation, Relation] = {"<=": "<", ">=": ">"}


def _is_bound(item: Comparison) -> bool:
    """Whether the comparison sets a variable against a closed term."""
    a, b = item.sides
    lone = (a.op == "variable" and not b.variables) or (b.op == "variable" and not a.variables)
    return lone and item.sign in (">", ">=")


def equations(goal: Goal) -> Iterator[Plan]:
    """Eliminate a variable that the hypotheses pin down, by cases if it has several values."""
    cloud = goal.cloud
    for item in goal.hypotheses:
        if item.sign in ("==", ">=") and cloud.vanishes(item.gap):
            names = sorted(item.variables, key=lambda name: (name in goal.integers, name))
            solved = [(variable(n), root) for n in names for root in roots(item.gap, n, cloud)]
            solved.sort(
                key=lambda pair: (
                    pair[1] not in item.sides,
                    not is_algebraic(pair[1]),
                    pair[1].size,
                )
            )
            always = [(x, r) for x, r in solved if cloud.vanishes(x - r) and cloud.is_defined(r)]
            for x, root in always[:2]:
                yield Plan(Replace(x, root))
            for x, root in solved if not always else ():
                if 0 in cloud.signs(x - root) and cloud.is_defined(root):
                    yield Plan(Cases(Comparison(x, "==", root)), (Plan(Replace(x, root)), None))
                    break


def _moved(goal: Goal, name: str, bound: Comparison, item: Comparison) -> list[Comparison]:
    """What `item` says at the roots of `bound`, where that seems to hold throughout."""
    strict = item.sign != "==" and ">" in (bound.sign, item.sign)
    relation = _STRICT.get(item.relation, item.relation) if strict else item.relation
    restated = Comparison(item.left, relation, item.right)
    moved = (restated.substitute({name: root}) for root in roots(bound.gap, name, goal.cloud))
    return [found for found in moved if goal.cloud.supports(found)]


def _without_variable(goal: Goal, items: Sequence[Comparison], name: str) -> list[Comparison]:
    """Fourier and Motzkin's elimination: put each bound on the variable into the others."""
    own = [item for item in items if name in item.variables and item.sign != "!="]
    kept = [item for item in items if name not in item.variables]
    for pair in combinations(own, 2):
        options = [_moved(goal, name, *order) for order in (pair, pair[::-1])]
        kept += min((found for found in options if found), key=lambda f: f[0].gap.size, default=[])
    return kept


def _restated(goal: Goal, item: Comparison) -> list[Comparison]:
    """A hypothesis as bounds if it has one variable, or else without its idle factors."""
    cloud = goal.cloud
    a, b = item.sides
    solved = "variable" in (a.op, b.op) and not a.variables & b.variables
    if solved:
        return [item]
    shape = shape_of(item.gap, cloud)
    constant, factors = shape.factored
    if not any(factor.term.variables for factor in factors):
        return []
    if item.sign in ("==", "!="):
        return [item]
    if len(item.variables) == 1:
        (name,) = item.variables
        x, found = variable(name), [r for r in roots(item.gap, name, cloud) if cloud.is_defined(r)]
        sides = [cloud.sign(x - root) for root in found]
        if found and all(sides):
            ends = [(x, r) if side > 0 else (r, x) for r, side in zip(found, sides, strict=True)]
            return [Comparison(a, item.sign, b) for a, b in ends]
    if constant > 0 and all(cloud.sign(f.term) > 0 for f in factors):
        above = [f for f in factors if f.count > 0 and f.term.variables]
        plain = [Comparison(f.term, item.sign, ZERO) for f in above if f.term.op != "exp"]
        if sum(c.gap.size for c in plain) < item.gap.size - 1:
            return [c for c in plain if cloud.supports(c)]
    return [item]


def _tightest(goal: Goal, items: Sequence[Comparison]) -> tuple[Comparison, ...]:
    """The items without those bounds that another bound on the same variable implies."""
    kept = list(dict.fromkeys(items))
    for item in sorted(filter(_is_bound, kept), key=lambda c: (c.sign == ">", str(c))):
        for other in filter(_is_bound, kept):
            excess = item.gap - other.gap
            if other != item and other.variables == item.variables:
                same_side = _is_lower(other) == _is_lower(item)
                if same_side and goal.cloud.sign(excess) > 0:
                    kept.remove(item)
                    break
    return tuple(kept)


def _is_lower(bound: Comparison) -> bool:
    return (bound.left.op == "variable") == (bound.relation[0] == ">")


def _cleaned(
    goal: Goal, items: Sequence[Comparison], needed: frozenset[str]
) -> tuple[Comparison, ...]:
    items = [item for item in items if item.variables]
    for name in goal.names:
        if name not in needed:
            items = _without_variable(goal, items, name)
    return _tightest(goal, [p for item in items if item.variables for p in _restated(goal, item)])


def plain_hypotheses(goal: Goal) -> Iterator[Plan]:
    """Pass to a lemma with fewer or plainer hypotheses; the boldest that stays plausible."""
    own = goal.claim.variables
    algebraic = [item for item in goal.hypotheses if _is_bound(item) or is_algebraic(item.gap)]
    tangled = own.union(*(i.variables for i in goal.hypotheses if i not in algebraic))
    single = [item for item in goal.hypotheses if len(item.variables) == 1]
    # A hard hypothesis may be needed only to keep a variable above 0 or 1.
    unbounded = own.difference(*(item.variables for item in algebraic))
    above = [[Comparison(variable(x), ">", c) for x in sorted(unbounded)] for c in (ZERO, ONE)]
    signs, ones = (list(filter(goal.cloud.supports, bounds)) for bounds in above)
    choices = [
        (list(filter(_is_bound, _cleaned(goal, single, own))), own),
        (algebraic, own),
        ([*algebraic, *signs], own),
        ([*algebraic, *signs, *ones], own),
        (goal.hypotheses, own),
        (goal.hypotheses, tangled),
        (goal.hypotheses, frozenset(goal.names)),
    ]
    tried = set()
    for items, needed in choices:
        assume = _cleaned(goal, items, needed)
        if set(assume) == set(goal.hypotheses):
            return
        if assume not in tried:
            tried.add(assume)
            lemma = Goal(Sequent(assume, goal.claim, goal.sequent.integers))
            if lemma.holds_for_reals and lemma.cloud.gaps(goal.gap) <= 2 * goal.cloud.gaps(
                goal.gap
            ):
                yield Plan(Instance(assume, goal.claim))
