"""How far one counterexample carries as a constant moves. Runs in a worker."""

from collections.abc import Mapping

from oipac_verify.kernel.check import check
from oipac_verify.kernel.judgement import Judgement
from oipac_verify.kernel.points import truth
from oipac_verify.kernel.terms import Statement, Term
from oipac_verify.prover.grid import Grid
from oipac_verify.specification.claims.vocabulary import literal

__all__ = ["furthest_failure"]


def furthest_failure(
    statement: Statement, witness: Mapping[str, Term], name: str, grid: Grid, bad: int, good: int
) -> tuple[int, Judgement]:
    """A position of the constant, from `bad` towards `good`, at which the witness still refutes.

    This takes only evaluations, so it is far cheaper than the searches that it saves. The kernel's
    judgement at that position comes with it.
    """
    instance = statement.substitute(witness)
    while abs(good - bad) > 1:
        middle = (good + bad) // 2
        closed = instance.substitute({name: literal(grid.value(middle))})
        fails = "false" in map(truth, closed.goals)
        if fails and all(truth(assumption) == "true" for assumption in closed.assumptions):
            bad = middle
        else:
            good = middle
    evidence = {"verdict": "refuted", "witness": {k: str(v) for k, v in witness.items()}}
    return bad, check(statement.substitute({name: literal(grid.value(bad))}), evidence, 1)
