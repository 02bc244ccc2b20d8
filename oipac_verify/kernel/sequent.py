"""The unit of proof, the conditions under which terms are defined, and the ways a check fails."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from oipac_verify.errors import OipacError
from oipac_verify.kernel.terms import ZERO, Comparison, Term, apply, subterms

__all__ = [
    "FALSE",
    "FaultyEvidenceError",
    "Sequent",
    "domain_conditions",
]

FALSE = Comparison(ZERO, "<", ZERO)


class FaultyEvidenceError(OipacError):
    """The evidence does not show what it is offered for."""


def domain_conditions(term: Term) -> Iterator[tuple[tuple[Comparison, ...], Comparison]]:
    """When the outermost operation of `term` is defined, as (if these, then this) pairs.

    A power a^b is defined for a > 0, for a = 0 with b >= 0 (0^0 is 1), and for a < 0 with
    b an integer.
    """
    if term.op == "/":
        yield (), Comparison(term.args[1], "!=", ZERO)
    elif term.op == "log":
        yield (), Comparison(term.args[0], ">", ZERO)
    elif term.op == "sqrt":
        yield (), Comparison(term.args[0], ">=", ZERO)
    elif term.op == "^":
        base, exponent = term.args
        if exponent.rational is None:
            yield (Comparison(base, "==", ZERO),), Comparison(exponent, ">=", ZERO)
            whole = Comparison(apply("floor", exponent), "==", exponent)
            yield (Comparison(base, "<", ZERO),), whole
        elif exponent.rational.denominator != 1:
            yield (), Comparison(base, ">" if exponent.rational < 0 else ">=", ZERO)
        elif exponent.rational < 0:
            yield (), Comparison(base, "!=", ZERO)


@dataclass(frozen=True)
class Sequent:
    """No point makes every term defined, every hypothesis true, and the goal false.

    Points give integers to the variables in `integers`, and reals to the others. As a sequent
    says nothing where a term is undefined, a rule may take its terms to be defined, and must
    show the same of each term that it brings in: see `admitting`.
    """

    hypotheses: tuple[Comparison, ...]
    goal: Comparison
    integers: frozenset[str] = frozenset()

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """Every subterm, arguments first."""
        items = (*self.hypotheses, self.goal)
        return tuple(subterms(side for item in items for side in item.sides))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The variables that occur, in order of first occurrence."""
        return tuple(term.name for term in self.terms if term.op == "variable")

    def is_whole(self, term: Term) -> bool:
        """Whether the form of a term shows that its value is an integer."""
        if term.op in ("+", "-", "*", "neg"):
            return all(map(self.is_whole, term.args))
        if term.rational is not None:
            return term.rational.denominator == 1
        return term.op in ("floor", "ceil") or (
            term.op == "variable" and term.name in self.integers
        )

    def showing(self, goal: Comparison, *extra: Comparison) -> Sequent:
        """Another goal under the same hypotheses, and any `extra` ones."""
        return Sequent(tuple(dict.fromkeys((*self.hypotheses, *extra))), goal, self.integers)

    def admitting(self, terms: Iterable[Term]) -> list[Sequent]:
        """Sequents which together show that `terms` are defined wherever this one applies.

        Each mentions only arguments of the subterm it is about, and those come earlier, so
        by induction none of them is true merely because its own terms are undefined.
        """
        known = set(self.terms)
        needed = (
            self.showing(condition, *case)
            for term in subterms(terms)
            if term not in known and term.rational is None
            for case, condition in domain_conditions(term)
        )
        return list(dict.fromkeys(needed))

    def __str__(self) -> str:
        goal = "a contradiction" if self.goal == FALSE else str(self.goal)
        given = " and ".join(map(str, self.hypotheses))
        return f"if {given}, then {goal}" if given else goal
