"""The search for a proof of a sequent: depth first through tactics, under a rising budget."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf

import msgspec

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel.evidence import Algebra, Enclose, Instance, Proof
from oipac_verify.kernel.points import truth
from oipac_verify.kernel.rules import infer, is_immediate, script_for
from oipac_verify.kernel.sequent import FaultyEvidenceError, Sequent
from oipac_verify.kernel.smtlib import DEFAULT_BITS
from oipac_verify.kernel.solver import solve
from oipac_verify.kernel.terms import ZERO
from oipac_verify.prover.search.generalizing import essential, relevant
from oipac_verify.prover.search.goals import Goal, Plan, Tactic
from oipac_verify.prover.search.positivity.certifier import Certifier
from oipac_verify.prover.search.positivity.glance import at_a_glance
from oipac_verify.prover.search.positivity.problems import Effort
from oipac_verify.prover.search.positivity.symmetry import symmetries
from oipac_verify.prover.search.shapes import is_algebraic, is_transcendental, stalls_z3
from oipac_verify.prover.search.tactics import tactics_for
from oipac_verify.runtime.deadline import Deadline

__all__ = ["PausedError", "Prover"]

_MAX_DEPTH = 40
_MAX_SIZE = 3_000
#: A longer claim with variables on both sides seldom holds at a glance.
_PLAIN_SIZE = 25
_BOX_SECONDS = 0.4
#: Further runs of z3 on an algebraic claim as a whole, in each turn.
_RUNS_PER_TURN = 9
#: Processor seconds for certificates of positivity, at each level of effort in the first turns.
_CERTIFYING = (0.8, 2.4, 3.0)
#: Until this turn, z3 is not given a claim on which it may stall.
_RECKLESS_TURN = 5
#: Claims in one variable are quick to search, so they get this much more of a positive budget.
_ONE_VARIABLE_BONUS = 1.5
#: What each plan that has failed adds to the cost of the next.
_DETOUR = 0.5


class PausedError(Exception):
    """The search has had its turn. Calling it again resumes it."""


@dataclass
class _Tree:
    """A plan applied to a sequent: its step, and for each premise a subtree or an open sequent."""

    step: Proof
    premises: list[_Tree | Sequent]

    def leaves(self) -> Iterator[Sequent]:
        for premise in reversed(self.premises):
            yield from premise.leaves() if isinstance(premise, _Tree) else [premise]

    def proof(self, proofs: dict[Sequent, Proof]) -> Proof:
        found = (p.proof(proofs) if isinstance(p, _Tree) else proofs[p] for p in self.premises)
        return self.step and msgspec.structs.replace(self.step, premises=tuple(found))


@dataclass
class _Node:
    """What has been tried on one sequent."""

    goal: Goal
    failed_at: float = -1
    is_open: bool = False
    is_glanced_at: bool = False
    rounds: int = 0
    waits_for: Sequent | None = None
    asked: dict[str, tuple[str, int]] = field(default_factory=dict)
    plans: dict[Tactic, tuple[list[Plan], Iterator[Plan]]] = field(default_factory=dict)
    trees: dict[int, _Tree | None] = field(default_factory=dict)

    def plans_of(self, tactic: Tactic) -> Iterator[Plan]:
        """The tactic's plans, each computed once and only when it is reached."""
        if tactic not in self.plans:
            self.plans[tactic] = ([], iter(tactic(self.goal)))
        known, rest = self.plans[tactic]
        yield from list(known)
        with suppress(UndecidedError, FaultyEvidenceError):
            for plan in rest:
                known.append(plan)
                yield plan

    def cheapest_first(self, tactics: list[Tactic]) -> Iterator[Plan]:
        """Free plans as soon as they are found, and then the others by cost."""
        costly = []
        for tactic in tactics:
            for plan in self.plans_of(tactic):
                if plan.cost:
                    costly.append(plan)
                else:
                    yield plan
        yield from sorted(costly, key=lambda plan: plan.cost)


def _may_need_integers(goal: Goal) -> bool:
    """z3 is slow with integers, and they seldom help with logs if the claim holds for reals."""
    if any(term.op in ("floor", "ceil") for term in goal.sequent.terms):
        return True
    return bool(goal.integers) and (is_algebraic(goal.gap) or not goal.holds_for_reals)


class Prover:
    """Finds proofs into `proofs`. What it has learnt carries over from one call to the next."""

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self.proofs: dict[Sequent, Proof] = {}
        self._nodes: dict[Sequent, _Node] = {}
        self._pause, self._turns = inf, 0
        self._certifier = Certifier(self.proofs, self.closes)

    def allow(self, seconds: float) -> None:
        """Have `prove` raise `PausedError` once this much more processor time is spent."""
        self._pause, self._turns = time.thread_time() + seconds, self._turns + 1

    def _node(self, sequent: Sequent) -> _Node:
        if sequent not in self._nodes:
            self._nodes[sequent] = _Node(Goal(sequent))
        return self._nodes[sequent]

    def _ask(self, node: _Node, step: Algebra, rounds: int) -> str:
        """Put the sequent to z3, unless this question has had that much effort already."""
        sequent = node.goal.sequent
        try:
            script = script_for(sequent, step)
        except UndecidedError:
            return "unknown"
        status, done = node.asked.get(script, ("unknown", 0))
        if status == "unknown" and done < rounds:
            answer = solve(script, self.deadline, range(done, rounds))
            status, step = answer.status, msgspec.structs.replace(step, run=answer.run)
            node.asked[script] = (status, rounds)
            if status == "unsat":
                self.proofs[sequent] = None if step == Algebra() else step
        return status

    def _by_solver(self, node: _Node, rounds: int) -> bool:
        """Try z3: on the algebraic part alone, then with more and more of what is known."""
        goal, terms = node.goal, node.goal.sequent.terms
        if rounds <= node.rounds or goal.gap.size > _MAX_SIZE:
            return False
        hard = tuple(i for i, item in enumerate(goal.hypotheses) if not is_algebraic(item.gap))
        pure, few = is_algebraic(goal.gap), min(rounds, 3)
        smooth = any(term.op in ("log", "exp") or not is_algebraic(term) for term in terms)
        is_large = len(goal.names) > 3 or len(terms) > 60
        status = self._ask(node, Algebra(linear=True), 1) if is_large else "sat"
        if self._turns < _RECKLESS_TURN and stalls_z3(goal.claim):
            return status == "unsat"
        if status != "unsat" and pure and hard:
            status = self._ask(node, Algebra(ignore=hard), rounds)
        with_facts = smooth and (sum(map(is_transcendental, terms)) < 4 or rounds > 2)
        # Logs and exps that no hypothesis speaks of need the facts, unless only a sign is asked.
        needs_facts = with_facts and not (pure or hard or ZERO in goal.claim.sides)
        if status != "unsat" and needs_facts:
            status = self._ask(node, Algebra(facts=True), few)
        if status == "unknown" or (status == "sat" and not needs_facts):
            status = self._ask(node, Algebra(), rounds if pure and not hard else few)
        if status != "unsat" and with_facts:
            status = self._ask(node, Algebra(facts=True), few)
        if status == "sat" and _may_need_integers(goal):
            status = self._ask(node, Algebra(integers=True, facts=smooth), min(rounds, 6))
        if status == "sat" and pure and rounds > 1:
            status = self._ask(node, Algebra(bits=8 * DEFAULT_BITS), rounds)
        node.rounds = rounds
        return status == "unsat"

    def _by_certificate(self, node: _Node, level: int) -> bool:
        seconds = min(_CERTIFYING[level] * max(1, self._turns - 2), 0.85 * self.deadline.left)
        return self._certifier.prove(node.goal.sequent, Effort(level, Deadline(seconds)))

    def _by_algebra(self, node: _Node, budget: float, depth: int) -> bool:
        """Try z3 and certificates of positivity, each with effort that rises by turns.

        z3 is weakest on symmetric claims, so there the certificates come first. With many
        variables they come before its second turn.
        """
        if not is_algebraic(node.goal.gap):
            return self._by_solver(node, 2 + int(budget / 2))
        if depth:
            if self._by_solver(node, 3 + int(4 * budget)):
                return True
            return budget > 0 and self._by_certificate(node, int(budget > 1))
        is_symmetric = len(node.goal.names) > 2 and len(symmetries(node.goal)) > 1
        early = (0, 1) if is_symmetric and self._turns == 1 else ()
        late = range(min(self._turns + is_symmetric, 3))[-2:] if self._turns > 1 else ()
        is_wide = len(node.goal.claim.variables) > 3
        return (
            any(self._by_certificate(node, level) for level in (*early, *(late if is_wide else ())))
            or self._by_solver(node, _RUNS_PER_TURN * self._turns)
            or any(self._by_certificate(node, level) for level in (() if is_wide else late))
        )

    def _without_idle(self, node: _Node, budget: float) -> bool:
        """Search as if some hypotheses had not been given, so that they cannot hide a proof.

        The turns take in rotation the relevant hypotheses, the essential ones, and all of them.
        """
        goal, choose = node.goal, (None, relevant, essential)[self._turns % 3]
        if choose is None or (kept := choose(goal)) == goal.hypotheses:
            return False
        lean = Sequent(kept, goal.claim, goal.sequent.integers)
        tree = self._grow(goal.sequent, Plan(Instance(kept, goal.claim)))
        if not (
            isinstance(tree, _Tree)
            and self.prove(lean, budget)
            and all(map(self.closes, tree.leaves()))
        ):
            return False
        self.proofs[goal.sequent] = tree.proof(self.proofs)
        return True

    def closes(self, sequent: Sequent) -> bool:
        """Whether the sequent is proved already, or at a glance."""
        if sequent in self.proofs:
            return True
        if is_immediate(sequent) or truth(sequent.goal) == "true":
            self.proofs[sequent] = None
            return True
        goal = sequent.goal
        is_short = goal.gap.size <= _PLAIN_SIZE and is_algebraic(goal.gap)
        is_plain = is_short or not (goal.left.variables and goal.right.variables)
        is_new = not self._node(sequent).is_glanced_at
        self._node(sequent).is_glanced_at = True
        if is_plain and is_new and (step := at_a_glance(sequent, self.deadline)):
            self.proofs[sequent] = step
            return True
        return self._by_solver(self._node(sequent), 1)

    def _grow(self, sequent: Sequent, plan: Plan | None) -> _Tree | Sequent:
        if plan is None or sequent in self.proofs or is_immediate(sequent):
            return sequent
        if isinstance(plan.step, Algebra):
            steps = dict.fromkeys((plan.step, Algebra(linear=True)))
            if not any(self._ask(self._node(sequent), step, 2) == "unsat" for step in steps):
                raise UndecidedError("z3 does not finish this plan")
            return sequent
        deadline = self.deadline
        if isinstance(plan.step, Enclose):
            deadline = Deadline(min(_BOX_SECONDS, deadline.remaining()))
        premises = infer(sequent, plan.step, deadline).premises
        return _Tree(plan.step, list(map(self._grow, premises, plan.plans_for(premises))))

    def _tree(self, node: _Node, plan: Plan) -> _Tree | None:
        """The plan applied, unless the kernel or sampling speaks against it."""
        if id(plan) not in node.trees:
            tree = None
            with suppress(FaultyEvidenceError, UndecidedError):
                grown = self._grow(node.goal.sequent, plan)
                if isinstance(grown, _Tree) and all(map(self._may_hold, grown.leaves())):
                    tree = grown
            self.deadline.remaining()
            node.trees[id(plan)] = tree
        return node.trees[id(plan)]

    def _may_hold(self, sequent: Sequent) -> bool:
        node = self._node(sequent)
        small = max(term.size for term in sequent.terms) <= _MAX_SIZE
        return small and (self.closes(sequent) or node.goal.is_plausible)

    def _prove_leaf(
        self, node: _Node, leaf: Sequent, budget: float, depth: int, is_first: bool
    ) -> bool:
        if is_first:
            node.waits_for = leaf
        if budget and len(leaf.goal.variables) == 1 < len(node.goal.claim.variables):
            budget += _ONE_VARIABLE_BONUS
        return self.prove(leaf, budget, depth + 1)

    def subgoal_left(self, sequent: Sequent) -> Sequent:
        """The shortest subgoal still open on the line of attack that seemed best."""
        line = [sequent]
        while (leaf := self._node(line[-1]).waits_for) and leaf not in (*line, *self.proofs):
            line.append(leaf)
        return min(reversed(line), key=lambda item: item.goal.gap.size)

    def _explore(self, node: _Node, budget: float, depth: int) -> bool:
        detours = 0.0
        for plan in node.cheapest_first(tactics_for(node.goal, budget)):
            self.deadline.remaining()
            if time.thread_time() > self._pause:
                raise PausedError
            left = budget - plan.cost - detours
            tree = self._tree(node, plan) if left >= 0 else None
            if tree is None or any(self._node(leaf).is_open for leaf in tree.leaves()):
                continue
            if all(
                self._prove_leaf(node, leaf, left, depth, not detours) for leaf in tree.leaves()
            ):
                self.proofs[node.goal.sequent] = tree.proof(self.proofs)
                return True
            detours += _DETOUR
            if plan.final or detours > budget:
                break
        return False

    def prove(self, sequent: Sequent, budget: float, depth: int = 0) -> bool:
        """Look for a proof whose costly choices add up to `budget` at most along any branch.

        Raises `UndecidedError` at the deadline, and `PausedError` as `allow` says.
        """
        if self.closes(sequent):
            return True
        node = self._node(sequent)
        if not depth and self._without_idle(node, budget):
            return True
        start = time.thread_time()
        is_proved = self._by_algebra(node, budget, depth)
        # z3 and the certificates have allowances of their own, and must not starve the tactics.
        self._pause += time.thread_time() - start
        if is_proved:
            return True
        if budget <= node.failed_at or depth > _MAX_DEPTH:
            return False
        node.is_open = True
        try:
            if node.goal.is_plausible and self._explore(node, budget, depth):
                return True
        finally:
            node.is_open = False
        node.failed_at = budget
        return False
