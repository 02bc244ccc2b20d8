"""A ledger's constants: the step that limits each, and new values for those below a change.

Nothing here is trusted. A claim's `least` and `most` only suggest values for the prover to judge.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter

from oipac_verify.bounds.decimals import exact_text, shown_above, shown_below
from oipac_verify.errors import InputError
from oipac_verify.formats.claims import ClaimFile
from oipac_verify.kernel.terms import Term, number
from oipac_verify.runtime.numbers import Rational
from oipac_verify.specification.claims.ledgers import enclose, own_steps
from oipac_verify.specification.claims.links import Theory
from oipac_verify.specification.claims.vocabulary import reading

__all__ = ["Limit", "derive", "limits", "used_constants"]

_DERIVED_DIGITS = 5
_LONGEST_EXACT = 10**9
_NEAR = Fraction(1, 100)
_NUDGE = Fraction(1, 10**25)


@dataclass(frozen=True)
class Limit:
    """The least or greatest value of a constant that `step` allows, in the other constants."""

    step: str
    formula: Term
    is_least: bool
    is_strict: bool

    def bracket(self, constants: Mapping[str, Term], digits: int) -> tuple[Fraction, Fraction]:
        """Two numbers of so many digits: one that the step should allow, and one past it."""
        low, high = enclose(self.formula.substitute(constants))
        below = Fraction(shown_below(low - abs(low) * _NUDGE, digits))
        above = Fraction(shown_above(high + abs(high) * _NUDGE, digits))
        allowed, past = (above, below) if self.is_least else (below, above)
        is_short = low == high and max(abs(low.numerator), low.denominator) <= _LONGEST_EXACT
        return (low if is_short and not self.is_strict else allowed), past


def limits(file: ClaimFile) -> dict[str, Limit]:
    """The limit of each constant for which one of the ledger's steps gives a formula."""
    theory, found = Theory(file, symbolic=file.constants), {}
    for step in own_steps(theory):
        claim = theory.claims[step]
        for name, text in (claim.least | claim.most).items():
            with reading(f"the best value of {name} in {step}"):
                formula = theory.term(str(text))
                if name in found or not formula.variables | {name} <= file.constants.keys():
                    raise InputError("give one formula for a constant, in other constants")
                strict = any(goal.relation in ("<", ">") for goal in theory.statement(step).goals)
            found[name] = Limit(step, formula, name in claim.least, strict)
    return found


def used_constants(file: ClaimFile) -> list[str]:
    """The constants that the ledger's steps mention, with those that define them."""
    theory = Theory(file, symbolic=file.constants)
    statements = map(theory.statement, own_steps(theory))
    waiting = [v for s in statements for item in s.assumptions + s.goals for v in item.variables]
    found: set[str] = set()
    while waiting:
        name = waiting.pop()
        if name in file.constants and name not in found:
            found.add(name)
            waiting += theory.term(str(file.constants[name])).variables
    return [name for name in file.constants if name in found]


def derive(file: ClaimFile, changes: Mapping[str, Rational]) -> ClaimFile:
    """The ledger with these values set, and each constant below them moved to nearly its best.

    >>> from oipac_verify.specification.claims.ledgers import shipped
    >>> halved = derive(shipped("paper").file, {"width": 30}).constants
    >>> halved["slope"], halved["root"], halved["linear"]
    ('225/901', '60', '1802')
    """
    if not changes:
        return file
    used = used_constants(file)
    for name in changes.keys() - set(used):
        raise InputError(f"this ledger has no constant {name!r}; it has {', '.join(used)}")
    file = file.with_constants(changes)
    theory, known = Theory(file, symbolic=file.constants), limits(file)
    terms = {name: theory.term(str(text)) for name, text in file.constants.items()}
    free = {name: limit for name, limit in known.items() if name not in changes}
    needs = {name: term.variables for name, term in terms.items()}
    needs |= {name: limit.formula.variables for name, limit in free.items()}
    values: dict[str, Term] = {}
    moved, derived = set(changes), {}
    for name in _in_order(needs):
        values[name] = terms[name].substitute(values)
        if needs[name] & moved:
            moved.add(name)
            if name in free:
                with reading(f"deriving {name}"):
                    value = _choose(free[name], values, values[name].rational)
                values[name], derived[name] = number(value), exact_text(value)
    return file.with_constants(derived)


def _in_order(needs: Mapping[str, frozenset[str]]) -> list[str]:
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        raise InputError(f"constants depend on each other: {' -> '.join(error.args[1])}") from error


def _choose(limit: Limit, constants: Mapping[str, Term], stated: Fraction | None) -> Fraction:
    """The best value if it is short; else the stated one if it is as good as it; else a decimal."""
    value, _ = limit.bracket(constants, _DERIVED_DIGITS)
    if stated is None or value == limit.formula.substitute(constants).rational:
        return value
    spare = stated - value if limit.is_least else value - stated
    return stated if 0 <= spare <= abs(value) * _NEAR else value
