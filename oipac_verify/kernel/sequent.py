"""The unit of proof, the conditions under which terms are defined, and the ways a check fails."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from oipac_verify.errors import OipacError
from oipac_verify.kernel.functions import FUNCTIONS, comparisons_at
from oipac_verify.kernel.terms import (
    INFINITY,
    MINUS_INFINITY,
    ZERO,
    Binding,
    Comparison,
    Term,
    all_of,
    apply,
    subterms,
    variable,
)

__all__ = [
    "FALSE",
    "FaultyEvidenceError",
    "Inference",
    "Sequent",
    "domain_conditions",
    "is_infinite",
    "wholeness",
]

FALSE = Comparison(ZERO, "<", ZERO)


class FaultyEvidenceError(OipacError):
    """The evidence does not show what it is offered for."""


def is_infinite(end: Term) -> bool:
    """Whether the end of a sum, product or integral is oo or -oo."""
    return end in (INFINITY, MINUS_INFINITY)


def wholeness(term: Term) -> Comparison:
    """The comparison that says that a term is an integer."""
    return Comparison(apply("floor", term), "==", term)


def domain_conditions(term: Term) -> Iterator[tuple[tuple[Comparison, ...], Comparison]]:
    """When the outermost operation of `term` is defined, as (if these, then this) pairs.

    A power a^b is defined for a > 0, for a = 0 with b >= 0 (0^0 is 1), and for a < 0 with
    b an integer. The body of a sum, product or integral must be defined too: see `admitting`.
    The term converges(...) asks for all that but convergence, and is then 1 or 0.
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
            yield (Comparison(base, "<", ZERO),), wholeness(exponent)
        elif exponent.rational.denominator != 1:
            yield (), Comparison(base, ">" if exponent.rational < 0 else ">=", ZERO)
        elif exponent.rational < 0:
            yield (), Comparison(base, "!=", ZERO)
    elif term.op in FUNCTIONS:
        for case, conditions in FUNCTIONS[term.op].domain:
            for condition in comparisons_at(conditions, *term.args):
                yield comparisons_at(case, *term.args), condition
    elif isinstance(term.leaf, Binding):
        ends = term.args[:2]
        if term.leaf.kind != "integral":
            yield from (((), wholeness(end)) for end in ends if not is_infinite(end))
        if term.op == "integral" or (term.op != "converges" and any(map(is_infinite, ends))):
            yield (), Comparison(apply("converges", *term.args, leaf=term.leaf), ">", ZERO)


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
        return list(dict.fromkeys(self._conditions(terms, set(self.terms))))

    def _conditions(self, terms: Iterable[Term], known: set[Term]) -> Iterator[Sequent]:
        for term in subterms(terms):
            if term not in known and term.rational is None:
                if isinstance(term.leaf, Binding):
                    # A `known` term may be undefined once one of its variables is the index.
                    index = self.fresh(term.binding.index, term, *known)
                    for inside in self.within(term, index):
                        body, parts = term.body(index), subterms(term.args)
                        yield from inside._conditions([body], known.union(parts))
                yield from (self.showing(item, *case) for case, item in domain_conditions(term))

    def fresh(self, name: str, *terms: Term) -> Term:
        """A variable that occurs neither here nor in `terms`: `name`, with primes if need be."""
        while name in self.names or any(name in term.variables for term in terms):
            name += "'"
        return variable(name)

    def within(self, binder: Term, index: Term) -> list[Sequent]:
        """This sequent, with the `fresh` variable `index` in the range of a sum or the like.

        The range of an integral is open. If both of its ends are finite, a second sequent covers
        the case in which they are the other way round.
        """
        low, high = binder.args[:2]
        whole, ranges = binder.binding.kind != "integral", [(low, high)]
        if not (whole or is_infinite(low) or is_infinite(high)):
            ranges.append((high, low))
        integers = self.integers | {index.name} if whole else self.integers - {index.name}
        found = []
        for start, stop in ranges:
            pairs = (
                pair for pair in ((start, index), (index, stop)) if not any(map(is_infinite, pair))
            )
            between = (Comparison(a, "<=" if whole else "<", b) for a, b in pairs)
            found.append(Sequent((*self.hypotheses, *between), self.goal, integers))
        return found

    def __str__(self) -> str:
        goal = "a contradiction" if self.goal == FALSE else str(self.goal)
        given = all_of(self.hypotheses)
        return f"if {given}, then {goal}" if given else goal


@dataclass(frozen=True)
class Inference:
    """What is left to prove after a step, and the step in words. It may rest on a `cited` law."""

    premises: Sequence[Sequent]
    reason: str
    smtlib: str | None = None
    cited: str = ""
