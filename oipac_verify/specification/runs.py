"""Which runs are possible: the rule that a class takes by default, and the limits."""

from math import factorial
from numbers import Integral
from typing import cast

from oipac_verify.classes import HypothesisClass, vc_bound
from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.run import RULES, Rule, block_size
from oipac_verify.specification.gibbs import GRID, list_size
from oipac_verify.specification.voters import has_erm, most_changes

__all__ = ["BAGS", "MAX_BAGS", "check_run", "default_rule", "denominator", "rule_and_bags"]

BAGS = 128
MAX_BAGS = 100_000

MAX_CUBE_ROWS = 29
"""The largest cube then has 18 points, and the scores' denominator k·(2k)! fits 64 bits."""

MAX_BAGGED_CELLS = 10**11
"""Bags times rows times features, or times the changes of sign in a union of intervals."""

MAX_CHANGE_CELLS = 2**27
"""Rows times changes of sign, which one bag holds in memory."""

MAX_TREE_ROWS = 2**28
"""Trees times rows. On pure noise, their nodes then still fit a certificate."""


def default_rule(hypotheses: HypothesisClass) -> Rule:
    """Bagging wherever the class has voters."""
    return "bagging" if hypotheses.name == "trees" or has_erm(hypotheses) else "gibbs"


def rule_and_bags(
    hypotheses: HypothesisClass, rule: object, bags: object
) -> tuple[Rule, int | None]:
    """The rule and its number of bags, with None standing for the defaults."""
    rule = default_rule(hypotheses) if rule is None else rule
    if not isinstance(rule, str) or rule not in RULES:
        raise InputError(f"the rule is {rule!r:.40}; choose 'bagging', 'gibbs' or 'cube'")
    if hypotheses.name == "trees" and rule != "bagging":
        raise InputError(f"trees take only the rule 'bagging', not {rule!r}")
    if rule != "bagging":
        if bags is not None:
            raise InputError(f"--bags belongs to the rule 'bagging', not to {rule!r}")
        return cast(Rule, rule), None
    if default_rule(hypotheses) != rule:
        raise InputError(
            f"the class {hypotheses.name} has no exact ERM to bag; use the rule 'gibbs'"
        )
    bags = BAGS if bags is None else bags
    if isinstance(bags, bool) or not isinstance(bags, Integral) or not 1 <= int(bags) <= MAX_BAGS:
        raise InputError(f"--bags is {bags!r:.40}; give a whole number from 1 to {MAX_BAGS:,}")
    return "bagging", int(bags)


def check_run(
    hypotheses: HypothesisClass, rule: str, n: int, features: int, bags: int | None = None
) -> None:
    """Refuse, before any work, a run that is impossible or past a limit."""
    _, bags = rule_and_bags(hypotheses, rule, bags)
    vc_bound(hypotheses, features)
    if bags:
        changes = min(most_changes(hypotheses), n)
        for size, limit, what in (
            (bags * n * (hypotheses.name == "trees"), MAX_TREE_ROWS, "trees times rows"),
            (n * changes, MAX_CHANGE_CELLS, "rows times ends of intervals"),
            (bags * n * max(features, changes), MAX_BAGGED_CELLS, "bags times cells"),
        ):
            if size > limit:
                raise LimitError(f"{what} come to {size:,}, past the limit of {limit:,}")
    elif rule == "gibbs":
        list_size(hypotheses, features, 2 * block_size(n))
    elif n > MAX_CUBE_ROWS:
        raise LimitError(
            f"{n:,} rows are past the cube rule's limit of {MAX_CUBE_ROWS}, since it orients a "
            f"cube on two thirds of them; use the rule {default_rule(hypotheses)!r}, or fewer rows"
        )


def denominator(rule: str, k: int) -> int:
    """Under "gibbs" or "cube", every value of (14) is a multiple of one over this.

    A vote of the cube rule is a mean over the permutations of at most 2k points.
    """
    return max(1, k * (GRID if rule == "gibbs" else factorial(2 * k)))
