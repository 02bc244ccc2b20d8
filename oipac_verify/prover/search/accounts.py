"""What to tell a user about a claim that stayed unknown. None of it is checked, or stored."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from textwrap import shorten

from flint import arb

from oipac_verify.kernel.sequent import Sequent
from oipac_verify.kernel.terms import Statement
from oipac_verify.prover.search.witnesses import Hunt

__all__ = ["what_is_left", "what_was_sampled"]

_WIDTH = 200


def what_is_left(statement: Statement, obligation: Sequent, subgoal: Sequent) -> str:
    """The subgoal that an obligation came down to, with hypotheses if they are new."""
    is_familiar = set(subgoal.hypotheses) <= set(obligation.hypotheses)
    text = shorten(str(subgoal.goal if is_familiar else subgoal), _WIDTH, placeholder=" ...")
    if obligation.goal not in statement.goals:
        return f"left to show, so that every term is defined: {text}"
    if subgoal.goal == obligation.goal and len(statement.goals) == 1:
        return "no simpler subgoal was found"
    return f"left to show: {text}"


def _rounded(value: arb) -> str:
    is_modest = value.is_zero() or 1e-300 < abs(value) < 1e300
    return f"{float(value):.4g}" if is_modest else value.str(3, radius=False)


def what_was_sampled(hunts: Sequence[Hunt]) -> Iterator[str]:
    """How many points were tried, and at which of them the two sides were closest."""
    samples = sum(hunt.samples for hunt in hunts)
    if samples:
        yield f"no counterexample was confirmed among {samples:,} sampled points"
        share, point = min((hunt.tightest for hunt in hunts), key=lambda pair: pair[0])
        if point:
            place = ", ".join(f"{name} = {_rounded(point[name])}" for name in sorted(point))
            slack = "no slack to speak of" if share <= 1e-12 else f"a relative slack of {share:.2g}"
            yield f"the claim is tightest near {place}, with {slack}"
