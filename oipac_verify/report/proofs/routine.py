"""Which parts of a proof a reader would not want to see, and a few words for each."""

from typing import TypeAlias

from oipac_verify.kernel import evidence
from oipac_verify.kernel.evidence import Proof
from oipac_verify.kernel.rules import is_immediate
from oipac_verify.kernel.sequent import FALSE, Sequent
from oipac_verify.kernel.terms import ONE, Comparison, variable

__all__ = ["Premise", "is_mirrored", "is_routine", "why"]

Premise: TypeAlias = tuple[Sequent, Proof]


def is_routine(premise: Premise) -> bool:
    """Whether a premise is settled by algebra with no idea in it."""
    return is_immediate(premise[0]) or _is_plain(premise[1])


def _is_plain(node: Proof) -> bool:
    if isinstance(node, evidence.Positive):
        is_algebra = all(summand.basis == (ONE,) for summand in node.summands)
    else:
        is_algebra = isinstance(node, evidence.Algebra | evidence.Rewrite | evidence.Replace)
    return node is None or (is_algebra and all(map(_is_plain, node.premises)))


def why(premise: Premise) -> str:
    """What settles a routine premise."""
    sequent, node = premise
    if is_immediate(sequent):
        return "by arithmetic" if sequent.goal.gap.rational is not None else "by what is known"
    if isinstance(node, evidence.Positive):
        signs = ", as each term then has the right sign" * (sequent.goal.sign != "==")
        return f"on multiplying out{signs}"
    if isinstance(node, evidence.Algebra) and node.facts:
        return "by the standard bounds on its functions, and algebra (z3)"
    if isinstance(node, evidence.Algebra) and node.linear:
        return "by adding up what is known (z3)"
    if node is None and not sequent.goal.variables and sequent.goal != FALSE:
        return "by evaluation"
    return "by algebra (z3)" if isinstance(node, evidence.Algebra | None) else "by rewriting"


def is_mirrored(goal: Comparison, node: Proof) -> bool:
    """Whether every case of a proof only applies the same goal with its variables exchanged."""
    if isinstance(node, evidence.Cases):
        return all(is_mirrored(goal, case) for case in node.premises[-2:])
    if not isinstance(node, evidence.Instance) or node.show != goal:
        return False
    names = list(map(variable, node.values))
    return set(names) == set(node.values.values()) and names != list(node.values.values())
