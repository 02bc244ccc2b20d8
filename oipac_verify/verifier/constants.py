"""The paper's constants, and the steps that fix them at one certificate's d, n and delta.

Both are read from the paper's ledger, where they are proved for all values.
"""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache

from oipac_verify.bounds.decimals import shown_above, shown_below
from oipac_verify.errors import InputError
from oipac_verify.kernel.points import truth
from oipac_verify.kernel.sequent import Sequent
from oipac_verify.kernel.smtlib import Encoding
from oipac_verify.kernel.solver import is_unsatisfiable
from oipac_verify.kernel.terms import ONE, Comparison, Term, number
from oipac_verify.specification.claims.ledgers import enclose, shipped
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Status

__all__ = ["paper_constants", "theorem_1_checks", "theorem_2_checks"]

_THEOREM_2 = (
    "thm2-amgm",
    "thm2-tangent",
    "thm2-denominator",
    "thm2-ratio",
    "thm2-root",
    "thm2-linear",
)
_THEOREM_1 = (
    "lem31-count",
    "lem31-drift",
    "lem31-variance",
    "lem31-total",
    "lem32-cases",
    "thm3-total",
    "lem33-absorb",
    "thm1-cross",
    "thm1-total",
    "thm1-blocks",
    "thm1-rescale",
    "thm1-chances",
)
_DIGITS = 10


def paper_constants() -> Mapping[str, Fraction]:
    """The constants of the paper's ledger, by name.

    >>> paper_constants()["slope"]
    Fraction(900, 3601)
    """
    constants = shipped("paper").constants
    return {name: term.rational for name, term in constants.items() if term.rational is not None}


def theorem_2_checks(d: int, options: Options) -> list[Check]:
    """The arithmetic of Theorem 2 at this d, which is at least 1.

    >>> theorem_2_checks(1, Options())[-1].values
    {'left': '7201.999930', 'right': '7202'}
    """
    if options.smt2 is None:
        return list(_theorem_2_once(d, options.timeout))
    return [_check(step, {"d": number(d)}, options) for step in _THEOREM_2]


@lru_cache
def _theorem_2_once(d: int, timeout: float) -> list[Check]:
    """Nothing of a certificate but its d enters these checks, so a batch decides them once."""
    return [_check(step, {"d": number(d)}, Options(timeout=timeout)) for step in _THEOREM_2]


def theorem_1_checks(d: int, n: int, delta: Fraction, options: Options) -> list[Check]:
    """The arithmetic from Lemma 3.1 to (2) at these values, for every L*."""
    counts = {"d": d, "n": n, "size": n, "k": max(n, 6) // 3}
    values = {name: number(value) for name, value in counts.items()} | {"delta": number(delta)}
    values["x"] = shipped("paper").term("log(events/delta)").substitute(values)
    _require(item.substitute(values) for item in shipped("paper").ranges["delta"])
    values["u"] = values["d"] + values["x"]
    return [_check(step, values, options) for step in _THEOREM_1]


def _check(step: str, values: Mapping[str, Term], options: Options) -> Check:
    theory = shipped("paper")
    claim, statement = theory.claims[step], theory.statement(step).substitute(values)
    _require(statement.assumptions)
    (goal,) = statement.goals
    script = Encoding(Sequent(tuple(a for a in statement.assumptions if a.variables), goal)).script
    name = f"constants.{step}"
    options.export(name, script)
    # What the instance leaves open is decided for all values, and shown at 1.
    free = sorted(goal.variables)
    example = goal.substitute(dict.fromkeys(free, ONE))
    sides = {"left": _shown(example.left, up=False), "right": _shown(example.right, up=True)}
    where = "".join(f" for every {variable}; at {variable} = 1" for variable in free)
    detail = f"{claim.show}{where}: {sides['left']} {goal.relation} {sides['right']}"
    engine = "z3, Arb" if "log(" in str(goal) else "z3"
    if is_unsatisfiable(script, options.timeout):
        return Check(name, Status.HOLDS, detail, engine, values=sides)
    # A model may use the room inside an enclosure, so only the example can refute.
    if truth(example) == "false":
        return Check(name, Status.REFUTED, detail, "Arb", witness=sides)
    return Check(name, Status.UNDECIDED, detail, engine, values=sides)


def _require(assumptions: Iterable[Comparison]) -> None:
    """Refuse an instance that makes an assumption false, which would leave nothing to refute."""
    for item in assumptions:
        is_choice = item.relation == "==" and item.left is item.right
        if not (item.variables or is_choice or truth(item) == "true"):
            raise InputError(f"the paper's proof needs {item}")


def _shown(term: Term, *, up: bool) -> str:
    low, high = enclose(term)
    return shown_above(high, _DIGITS) if up else shown_below(low, _DIGITS)
