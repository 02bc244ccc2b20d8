"""How much room a proved step has. A figure is shown only if it is proved."""

from contextlib import suppress
from pathlib import PurePath

from oipac_verify.bounds.decimals import exact_text, shown_below
from oipac_verify.errors import InputError
from oipac_verify.kernel.terms import Statement, subterms
from oipac_verify.specification.claims.ledgers import LEDGERS, enclose, shipped
from oipac_verify.specification.claims.links import Theory

__all__ = ["slacks"]

_SECONDS = 5


def slacks(theory: Theory, proved: list[str]) -> dict[str, str]:
    """The slack of each `proved` step for which one can be established.

    For an unchanged step of a ledger that comes with this program, it is the best value of each
    constant that the step limits. For an inequality between two numbers, it is their gap.
    """
    found = {name: _gap(theory.statement(name)) for name in proved} | _best(theory, proved)
    return {name: text for name, text in found.items() if text}


def _gap(statement: Statement) -> str:
    goals = statement.goals
    if any(term.leaf and term.args for term in subterms(goal.gap for goal in goals)):
        return ""  # A sum or an integral may take long to evaluate.
    if all(goal.sign in (">", ">=") and not (goal.variables or goal.connective) for goal in goals):
        with suppress(InputError):
            low, high = min(enclose(goal.gap) for goal in goals)
            if low > 0:
                return f"the sides differ by at least {shown_below(low, 4)}"
            return "none: the sides are equal" if high == 0 else ""
    return ""


def _best(theory: Theory, proved: list[str]) -> dict[str, str]:
    stem = PurePath(theory.file.name).stem
    if stem not in LEDGERS or shipped(stem).constants != theory.constants:
        return {}

    from oipac_verify.ledger.check import best_values
    from oipac_verify.ledger.derive import limits

    ledger = shipped(stem)
    known = {
        name: limit
        for name, limit in limits(ledger.file).items()
        if limit.step in proved and ledger.statement(limit.step) == theory.statement(limit.step)
    }
    found: dict[str, list[str]] = {}
    for name, best in best_values(ledger, known, _SECONDS)[0].items():
        value, way = ledger.constants[name], "down" if known[name].is_least else "up"
        change = f"can go {way} to {exact_text(best.proved)}"
        change = "is at its limit" if value.rational == best.proved else change
        found.setdefault(known[name].step, []).append(f"{name} = {value} {change}")
    return {step: "; ".join(texts) for step, texts in found.items()}
