"""A second try for a hard step: its logarithms and exponentials become letters with their signs."""

from dataclasses import replace

from oipac_verify.kernel.printing import to_latex
from oipac_verify.kernel.terms import ZERO, Comparison, Sort, Statement, Term, subterms
from oipac_verify.papers.intervals import is_evident
from oipac_verify.papers.sampling import Sample
from oipac_verify.papers.screening import Plan
from oipac_verify.papers.steps import Step
from oipac_verify.prover.latex.relations import counters

__all__ = ["abstracted"]


def abstracted(step: Step, plan: Plan) -> Plan | None:
    """A stronger statement that is nearer to plain algebra, if the samples do not break it."""
    context, given = step.context, plan.statement.assumptions
    letters: dict[Term, Term] = {}
    signs = []
    for term in subterms(plan.goal.sides):
        if term.op in ("log", "exp") and term.variables:
            letters[term] = context.notation.abbreviation(to_latex(term), term.op)
            options = (Comparison(term, ">", ZERO), Comparison(term, ">=", ZERO))
            signs += [c for c in options if is_evident(c, lambda n: context.interval(n, given))][:1]
    goal = plan.goal.replace(letters)
    assumptions = [item.replace(letters) for item in (*signs, *given)]
    assumptions = [item for item in assumptions if item.variables & goal.variables]
    names = sorted(goal.variables.union(*(item.variables for item in assumptions)))
    # Algebra over the reals is the easier, so integers are kept only if they are needed.
    for integers in (counters(goal), plan.statement.integers) if letters else ():
        sorts: dict[str, Sort] = {name: "integer" if name in integers else "real" for name in names}
        statement = Statement(tuple(sorts.items()), tuple(dict.fromkeys(assumptions)), (goal,))
        if Sample(statement).passes:
            return replace(plan, statement=statement, widened=True)
    return None
