"""Tactics on the hypotheses: use equations, drop what is idle, and state the rest plainly."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from oipac_verify.kernel.evidence import Algebra, Cases, Instance, Replace, Rewrite
from oipac_verify.kernel.sequent import FALSE, Sequent
from oipac_verify.kernel.terms import ZERO, Comparison, Relation, variable
from oipac_verify.prover.search.goals import Goal, Plan
from oipac_verify.prover.search.roots import roots, simplified
from oipac_verify.prover.search.shapes import is_algebraic, shape_of

__all__ = ["contraposition", "equations", "from_hypothesis", "plain_hypotheses", "shared_atoms"]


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
            solved.sort(key=lambda pair: (not is_algebraic(pair[1]), pair[1].size))
            always = [(x, r) for x, r in solved if cloud.vanishes(x - r) and cloud.is_defined(r)]
            for x, root in always[:2]:
                yield Plan(Replace(x, root))
            for x, root in solved if not always else ():
                if 0 in cloud.signs(x - root) and cloud.is_defined(root):
                    yield Plan(Cases(Comparison(x, "==", root)), (Plan(Replace(x, root)), None))
                    break


def _without_variable(goal: Goal, items: Sequence[Comparison], name: str) -> list[Comparison]:
    """Fourier and Motzkin's elimination: put each bound on the variable into the others."""
    own = [item for item in items if name in item.variables and item.sign != "!="]
    kept = [item for item in items if name not in item.variables]
    for index, item in enumerate(own):
        for root in roots(item.gap, name, goal.cloud):
            for other in own[:index] + own[index + 1 :]:
                moved = other.substitute({name: root})
                strict = ">" in (item.sign, other.sign) and other.sign != "=="
                relation = moved.relation[0] if strict else moved.relation
                options: dict[str, Relation] = {"<": "<", ">": ">"}
                moved = Comparison(moved.left, options.get(relation, moved.relation), moved.right)
                linear = is_algebraic(other.gap) or not is_algebraic(item.gap)
                if linear and moved.variables and goal.cloud.supports(moved):
                    kept.append(moved)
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
    return _tightest(goal, [plain for item in items for plain in _restated(goal, item)])


def plain_hypotheses(goal: Goal) -> Iterator[Plan]:
    """Pass to a lemma with fewer or plainer hypotheses; the boldest that stays plausible."""
    own = goal.claim.variables
    algebraic = [item for item in goal.hypotheses if _is_bound(item) or is_algebraic(item.gap)]
    tangled = own.union(*(i.variables for i in goal.hypotheses if i not in algebraic))
    single = [item for item in goal.hypotheses if len(item.variables) == 1]
    choices = [
        (list(filter(_is_bound, _cleaned(goal, single, own))), own),
        (algebraic, own),
        (goal.hypotheses, own),
        (goal.hypotheses, tangled),
    ]
    choices.append((goal.hypotheses, frozenset(goal.names)))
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


def shared_atoms(goal: Goal) -> Iterator[Plan]:
    """Put the claim and the hard hypotheses in normal form, so that z3 sees what they share."""

    def normal(item: Comparison) -> Comparison:
        if is_algebraic(item.gap):
            return item
        return Comparison(simplified(item.gap, goal.cloud), item.sign, ZERO)

    assume = tuple(map(normal, goal.hypotheses))
    if assume != goal.hypotheses:
        yield Plan(Instance(assume, normal(goal.claim)), (Plan(Algebra(facts=True)), None))


def from_hypothesis(goal: Goal) -> Iterator[Plan]:
    """The claim is a hypothesis in disguise, times an easy factor."""
    if goal.core is None:
        return
    for item in goal.hypotheses:
        if item.sign not in (">", ">=") or not goal.core.term.variables <= item.variables:
            continue
        if is_algebraic(item.gap):
            continue
        shape = shape_of(goal.gap / item.gap, goal.cloud)
        if shape.difficulty < goal.shape.hardness(goal.core) / 2:
            to: Comparison = goal.signed(item.gap)
            yield Plan(Rewrite(to, shape.term(shape.value), shape.guessed))


def contraposition(goal: Goal) -> Iterator[Plan]:
    """Exchange a hard hypothesis with the claim. Hypotheses with no points must clash."""
    empty = not goal.cloud.points
    hard = [i for i in goal.hypotheses if empty or not (_is_bound(i) or is_algebraic(i.gap))]
    hard.sort(key=lambda item: (is_algebraic(item.gap), -item.gap.size))
    for item in hard[: 6 if empty else 2]:
        others = tuple(other for other in goal.hypotheses if other != item)
        clash = Plan(Algebra())
        if empty:
            yield Plan(Instance(others, item.negated()), (None, clash), 0.5)
        if goal.claim != FALSE and goal.claim.sign != "==":
            swap = Plan(Instance((*others, goal.claim.negated()), item.negated()), (None, clash))
            yield Plan(Cases(goal.claim), (None, swap), 0.5 if is_algebraic(goal.gap) else 1.5)
