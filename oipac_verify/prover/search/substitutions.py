"""Changes of variable: to merge variables, to remove a root, or to bring infinity to zero."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.evidence import Instance, Replace
from oipac_verify.kernel.terms import ZERO, Comparison, Term, apply, subterms, variable
from oipac_verify.prover.search.clouds import Cloud
from oipac_verify.prover.search.goals import Goal, Plan, split_by_sign
from oipac_verify.prover.search.roots import roots
from oipac_verify.prover.search.scaling import invariants
from oipac_verify.prover.search.shapes import (
    Shape,
    is_algebraic,
    is_root,
    is_transcendental,
    shape_of,
)

__all__ = ["far_ends", "mergers"]

#: With more exponentials than this, taking logs comes first.
_MAX_EXPONENTIALS = 8
#: For each old variable, the term in the old variables that gets a name in its place.
_Naming = dict[str, Term]


class _Change:
    """New variables for some terms, with the old variables solved in terms of them."""

    def __init__(self, goal: Goal, naming: _Naming) -> None:
        self.goal = goal
        self.values = dict(zip(goal.fresh(), naming.values(), strict=False))
        columns = {new: goal.cloud.values(term) for new, term in self.values.items()}
        points = enumerate(goal.cloud.points)
        self.cloud = Cloud([{**p, **{new: columns[new][i] for new in columns}} for i, p in points])
        self.inverse: dict[str, Term] = {}
        for old, (new, term) in zip(naming, self.values.items(), strict=True):
            for root in roots(term - variable(new), old, self.cloud):
                plain = all(p.op != "sqrt" or new not in p.variables for p in subterms([root]))
                if plain and self.cloud.vanishes(root - variable(old)):
                    self.inverse[old] = root
        self.is_invertible = len(self.inverse) == len(naming)
        self._back = {old: term.substitute(self.values) for old, term in self.inverse.items()}
        divisors = (part.args[1] for part in subterms(self._back.values()) if part.op == "/")
        self.obstacle = next((term for term in divisors if 0 in goal.cloud.signs(term)), None)

    def shape(self) -> Shape:
        return shape_of(self.goal.gap.substitute(self.inverse), self.cloud)

    def plan(self, cost: float) -> Plan:
        """Write each old variable by way of its new one, which makes the sequent an instance."""
        goal = self.goal
        if self.obstacle is not None:
            return split_by_sign(goal.cloud, self.obstacle, cost + 0.25)
        assume = [item.substitute(self.inverse) for item in goal.hypotheses]
        for new in map(variable, self.values):
            if self.cloud.sign(new) > 0:
                assume.append(
                    Comparison(new, ">" if self.cloud.sign(new, strict=True) else ">=", ZERO)
                )
        plan = Plan(Instance(tuple(assume), goal.claim.substitute(self.inverse), self.values))
        for old, term in self._back.items():
            plan = Plan(Replace(variable(old), term), (plan,), cost)
        return plan


def _tangle(shape: Shape) -> tuple[int, int, int]:
    """Variables in the hardest factor, variables under its logs and exps, and roots in it."""
    core = max((f for f in shape.factored[1] if f.count % 2), key=shape.hardness, default=None)
    if core is None:
        return 0, 0, 0
    parts = [part for part in subterms([core.term]) if part.variables]
    inside = sum(len(part.variables) for part in parts if is_transcendental(part))
    radicals = sum(map(is_root, parts))
    return len(core.term.variables), inside, radicals


def _namings(goal: Goal, core: Term) -> Iterator[_Naming]:
    """Products without a unit, roots, arguments, repeated subterms, and ratios of variables."""
    if len(core.variables) > 2 and (unitless := invariants(goal.gap, goal.cloud)):
        yield unitless
    parts = [part for part in subterms([goal.gap, core]) if part.variables and part.args]
    uses = Counter(arg for part in parts for arg in part.args)
    named = list(filter(is_root, parts))
    named += [p.args[0] for p in parts if p.op in ("log", "exp", "sqrt") and len(p.variables) > 1]
    named += [p for p in parts if len(p.variables) > 1 and (uses[p] > 1 or p.op == "exp")]
    radicals = [part for part in subterms([core]) if part.op == "sqrt" and len(part.variables) == 1]
    # Euler's substitutions, which make two roots in one variable rational at once.
    for r, s in permutations(radicals, 2) if is_algebraic(core) else ():
        if r.variables == s.variables and (r.size, str(r)) < (s.size, str(s)):
            named[:0] = [r / (s + 1), r + s]
    names = [name for name in sorted(core.variables) if goal.cloud.sign(variable(name))]
    for term in list(dict.fromkeys(named))[:10]:
        yield from ({name: term} for name in sorted(term.variables))
    for a, b in permutations(names, 2) if len(names) < 5 else ():
        yield {a: variable(a) / variable(b)}
    for a, b in permutations(sorted(core.variables), 2):
        if a < b and len(core.variables) < 4 and any(p.op == "exp" for p in parts):
            yield {a: variable(a) - variable(b)}
    for b in names if len(core.variables) > 2 else ():
        yield {a: variable(a) / variable(b) for a in sorted(core.variables) if a != b}


def mergers(goal: Goal) -> Iterator[Plan]:
    """Changes that leave fewer variables, fewer under logs and exps, or fewer roots."""
    if goal.core is None or sum(atom.op == "exp" for atom in goal.shape.atoms) > _MAX_EXPONENTIALS:
        return
    before = _tangle(goal.shape)
    rated: list[tuple[tuple[int, int, int], float, int, _Change]] = []
    for naming in _namings(goal, goal.core.term):
        with suppress(UndecidedError):
            change = _Change(goal, naming)
            if change.is_invertible and (after := _tangle(change.shape())) < before:
                blocked = change.obstacle is not None
                rated.append((after, change.shape().difficulty + blocked, len(rated), change))
                if after[0] < before[0] and not blocked:
                    break
    for after, difficulty, _, change in sorted(rated)[:3]:
        rational = before[0] == 1 or after[2] < before[2] - 1
        sure = after[0] < before[0] or (rational and difficulty < goal.shape.difficulty + 4)
        moved = [
            item.substitute(change.inverse)
            for item in goal.hypotheses
            if item.variables & change.inverse.keys()
        ]
        messy = any(len(item.variables) > 1 and not is_algebraic(item.gap) for item in moved)
        yield change.plan(1.5 if messy else 0 if sure else 1)


def far_ends(goal: Goal) -> Iterator[Plan]:
    """Name 1/x or an exponential, so that a limit at infinity becomes a value at zero."""
    if goal.core is None or is_algebraic(goal.core.term):
        return
    cloud, core = goal.cloud, goal.core.term
    exps = [part for part in subterms([core]) if part.op == "exp"]
    rated: list[tuple[float, int, _Change]] = []
    for name in sorted(core.variables):
        x = variable(name)
        bounded = goal.bounds(name, 1) and goal.bounds(name, -1)
        options = (
            [apply("log", x)]
            if any(p.op == "log" and not is_algebraic(p.args[0]) for p in subterms([core]))
            else []
        )
        own = [part.args[0] for part in exps if name in part.variables]
        if not bounded and not own:
            lows = [b for b in goal.bounds(name, 1) if not b.variables]
            options.append(
                x**-1 if cloud.sign(x, strict=True) or not lows else (x - lows[0] + 1) ** -1
            )
        for inner in own[:2]:
            options.append(apply("exp", -inner if cloud.sign(inner) > 0 else inner))
        for term in filter(cloud.is_defined, options):
            with suppress(UndecidedError):
                change = _Change(goal, {name: term})
                if change.is_invertible:
                    rated.append((change.shape().difficulty, len(rated), change))
    for difficulty, _, change in sorted(rated)[:3]:
        if difficulty < goal.shape.difficulty + 12:
            yield change.plan(
                0.5 if len(goal.names) == 1 or difficulty < goal.shape.difficulty - 4 else 1.5
            )
