"""What a paper has said of its symbols at one place, and the statement that a step makes there."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import gt

from oipac_verify.kernel.sequent import domain_conditions
from oipac_verify.kernel.terms import (
    ONE,
    ZERO,
    Comparison,
    Sort,
    Statement,
    Term,
    joined,
    subterms,
    variable,
)
from oipac_verify.papers.intervals import ANY, TINY, Interval, bounds, is_evident, narrowed
from oipac_verify.papers.sampling import Sample
from oipac_verify.prover.latex.items import UnreadableError
from oipac_verify.prover.latex.notation import Notation
from oipac_verify.prover.latex.reader import Definition
from oipac_verify.prover.latex.relations import counters

__all__ = ["Context", "Entry", "connected", "mentioned"]

_MAX_WRITTEN_OUT = 2_000
_MAX_ASSUMPTIONS = 30
_MAX_ENTRIES = 400
_MAX_DEPTH = 5
_NATURAL = {"": ANY, "nonnegative": (0.0, math.inf), "unit": (0.0, 1.0)}
_CASES = ("if", "suppose")
_COUNTERS = "ijkmnKNT"
_SUMMING = ("sum", "prod", "integral")


@dataclass(frozen=True)
class Entry:
    """One thing said of the `subject`, which is a variable's name or the LaTeX of a function.

    A `value` is written out wherever the subject occurs. A term that the subject is `like` has
    unread parts, and only lends its range. A `soft` entry may no longer apply: no proof uses it,
    but a counterexample that breaks it is no cause for alarm. A `ranged` entry gives the subject's
    range, as k ≤ t ≤ n does, and is not worth stating where only its ends occur. What is said
    of a_i or f(x) may hold only `within` a range of i or x, or for one value of it.
    """

    subject: str
    role: str
    holds: Comparison | None = None
    sort: str = ""
    value: Term | None = None
    like: Term | None = None
    function: Definition | None = None
    soft: bool = False
    ranged: bool = False
    within: tuple["Entry", ...] = ()

    def doubted(self) -> list["Entry"]:
        """What is left of the entry if it may not apply: enough to excuse a counterexample."""
        if self.sort == "object" or self.role == "hint":
            return [self]
        holds = Comparison(variable(self.subject), "==", self.value) if self.value else self.holds
        maybe = Entry(self.subject, "maybe", holds, soft=True, ranged=self.ranged)
        return [Entry(self.subject, self.role), maybe]


@dataclass(frozen=True)
class Context:
    """The entries in force. `confirmed` says that the user vouches that they are all there is."""

    notation: Notation
    entries: tuple[Entry, ...] = ()
    confirmed: bool = False

    def adding(self, new: Sequence[Entry]) -> "Context":
        """The context with these entries, less the earlier ones that they take the place of."""
        valued = Counter(e.subject for e in new if e.value is not None or e.function)
        # A symbol that is given several values at once, as in a list of cases, gets none.
        new = [Entry(e.subject, e.role) if valued[e.subject] > 1 else e for e in new]
        # Nor does one get bounds that exclude each other, as in "x > 0, the case x < 0 is alike".
        held = [entry.holds for entry in new if entry.holds and not entry.soft]
        torn = {e.subject for e in new if gt(*narrowed(e.subject, held, lambda _: ANY))}
        new = [Entry(e.subject, e.role) if e.subject in torn else e for e in new]
        needed = {name for entry in new if entry.value for name in entry.value.variables}
        # A fresh symbol loses all that was said of it, and a new case ends the last one.
        fresh = {e.subject for e in new if e.role in ("let", "for")} - {""} | valued.keys()
        cases = {e.subject for e in new if e.role in _CASES}
        resorted = {e.subject for e in new if e.sort}
        changed = {
            e.subject for e in new if e.value and self.values.get(e.subject, e.value) != e.value
        }
        moved = {e.subject for e in new if e.role != "hint"}
        kept: list[Entry] = []
        for entry in self.entries:
            about = {entry.subject} if entry.subject or not entry.holds else entry.holds.variables
            if entry.value and entry.subject in needed and entry.value.variables & valued.keys():
                continue  # The two definitions would go round in a circle.
            if (said := entry.value or entry.holds) and said.variables & changed:
                continue  # It speaks of the value that a symbol had before.
            if not (about & fresh or (entry.role in _CASES and entry.subject in cases)):
                if any(e.subject in moved and not _follows(e.holds, held) for e in entry.within):
                    kept += entry.doubted()  # Its index may have left the range.
                    continue
                kept.append(replace(entry, sort="") if entry.subject in resorted else entry)
            elif entry.sort == "integer" and entry.subject[0] in _COUNTERS and not about & resorted:
                # A letter such as n stays an integer when it is brought in again.
                kept.append(Entry(entry.subject, "let", sort="integer", soft=entry.soft))
        return replace(self, entries=tuple(dict.fromkeys((*kept, *new)))[-_MAX_ENTRIES:])

    def keeping(self, wanted: Callable[[Entry], bool]) -> "Context":
        """The context with only some of its entries."""
        return replace(self, entries=tuple(filter(wanted, self.entries)))

    @cached_property
    def inside(self) -> "Context":
        """The context under a sum or another operator, where an index may have any value."""
        is_same = not any(entry.within for entry in self.entries)
        return self if is_same else self.keeping(lambda entry: not entry.within)

    @cached_property
    def firm(self) -> tuple[Entry, ...]:
        """The entries that are not soft."""
        return tuple(entry for entry in self.entries if not entry.soft)

    @cached_property
    def functions(self) -> dict[str, Definition]:
        """The functions that are defined by a formula."""
        return {entry.subject: entry.function for entry in self.firm if entry.function}

    @cached_property
    def values(self) -> dict[str, Term]:
        """The symbols that are defined by a formula."""
        return {entry.subject: entry.value for entry in self.firm if entry.value is not None}

    @cached_property
    def determined(self) -> set[str]:
        """The symbols that are defined by a formula, or have one of a few values."""
        listed = (e.subject for e in self.firm if e.holds and e.holds.left.op == "or")
        return {*self.values, *listed}

    @cached_property
    def stated(self) -> set[str]:
        """The symbols whose range is given."""
        return {entry.subject for entry in self.firm if entry.holds or entry.sort == "real"}

    @cached_property
    def universal(self) -> set[str]:
        """The symbols that stand for any integer, as after "for all integers"."""
        return {e.subject for e in self.firm if e.role == "for" and e.sort == "integer"}

    @cached_property
    def said(self) -> frozenset[Entry]:
        """All that could bear on a step, for comparison with `bearing_on`."""
        return self.bearing_on(entry.subject for entry in self.firm)

    def bearing_on(self, names: Iterable[str]) -> frozenset[Entry]:
        """What is said of these symbols, and every case that is open, however it was worded."""
        about = set(names)
        return frozenset(
            Entry(entry.subject, "", entry.holds, value=entry.value)
            for entry in self.firm
            if (entry.holds or entry.value) and (entry.role in _CASES or entry.subject in about)
        )

    def of_sort(self, sort: str) -> set[str]:
        """The symbols said to be "integer", "real", or an "object" that is no number."""
        return {entry.subject for entry in self.firm if entry.sort == sort}

    def written_out(self, item: Comparison) -> Comparison:
        """The comparison with defined symbols replaced. Raises UnreadableError if it is huge."""
        for _ in range(20):
            used = {name: self.values[name] for name in item.variables if name in self.values}
            if not used:
                return item
            item = item.substitute(used)
            if item.left.size + item.right.size > _MAX_WRITTEN_OUT or item.gap.depth > 100:
                break
        raise UnreadableError("its definitions are circular, or too long when written out")

    def conditions(self, names: frozenset[str], *, soft: bool = False) -> list[Comparison]:
        """The stated conditions that bear on these variables, with definitions written out."""
        found: dict[Comparison, None] = {}
        asked = names
        for _ in range(3):
            for entry, item in self._conditions:
                about = (entry.ranged and item.variables & {entry.subject}) or item.variables
                if (soft or not entry.soft) and about & names and len(found) < _MAX_ASSUMPTIONS:
                    found[item] = None
            names |= mentioned(found)
        # A condition on a variable that occurs nowhere else says next to nothing of the others.
        for _ in range(2):
            uses = Counter(name for item in found for name in item.variables - asked)
            lone = {name for name, count in uses.items() if count == 1}
            found = {c: None for c in found if c.left.op == "or" or not c.variables & lone}
        return connected(list(found), asked)

    @cached_property
    def unexpanded(self) -> "Context":
        """The context in which a defined symbol keeps its name, and only its range is known."""
        entries = (replace(e, value=None, like=e.like or e.value) for e in self.entries)
        return replace(self, entries=tuple(entries))

    @cached_property
    def _conditions(self) -> list[tuple[Entry, Comparison]]:
        found: list[tuple[Entry, Comparison]] = []
        for entry in self.entries:
            try:
                found += [(entry, self.written_out(entry.holds))] if entry.holds else []
            except UnreadableError:
                continue
        # A condition on a symbol that has since been given a value is no longer one.
        return [(e, item) for e, item in found if item.variables and item.left is not item.right]

    def statement(self, goal: Comparison, facts: Sequence[Comparison] = ()) -> Statement:
        """The claim that the goal holds, given the facts, wherever its terms are defined."""
        stated = self.conditions(mentioned([goal, *facts]))
        names = mentioned([goal, *facts, *stated])
        known = [*self._ranges(sorted(names), stated), *stated]
        given: dict[Comparison, None] = {}
        for item in (*known, *facts, goal):
            for condition in self._domain(item, known):
                if not is_evident(condition, lambda name: self.interval(name, known)):
                    known.append(condition)
                    given[condition] = None
            given[item] = None
        if goal not in known:
            del given[goal]
        # x != 0 beside x >= 0 is said more plainly as x > 0.
        for item in [c for c in given if c.relation == "!=" and c.right is ZERO]:
            strict, weak = (Comparison(item.left, sign, ZERO) for sign in (">", ">="))
            if strict in given or weak in given:
                given = {strict if c in (item, weak) else c: None for c in given}
        whole = self.of_sort("integer").union(*map(counters, (goal, *given)))
        sorts: dict[str, Sort] = {n: "integer" if n in whole else "real" for n in sorted(names)}
        return Statement(tuple(sorts.items()), tuple(given), (goal,))

    def suggests(self, item: Comparison) -> bool:
        """Whether a comparison holds at every sample that meets the stated conditions."""
        try:
            return Sample(self.statement(self.written_out(item))).passes
        except UnreadableError:
            return False

    def interval(self, name: str, known: Sequence[Comparison], depth: int = 0) -> Interval:
        """Bounds on a variable, from its nature and from what is known."""
        if depth > _MAX_DEPTH:
            return ANY
        stated = narrowed(name, known, lambda other: self.interval(other, known, depth + 3))
        natural = self._natural(name, depth)
        return max(stated[0], natural[0]), min(stated[1], natural[1])

    def _natural(self, name: str, depth: int) -> Interval:
        """The bounds on a variable by what it stands for: a probability, a sum of squares."""
        symbol = self.notation.symbols.get(name)
        if symbol is None:
            return ANY
        if (name, depth) not in self._naturals:
            low, high = _NATURAL[symbol.range]
            likes = [e.like for e in self.firm if e.like and e.subject in (name, symbol.head)]
            for term in filter(None, (symbol.body, *likes)):
                context = self.inside if term is symbol.body else self
                known = [item for entry, item in context._conditions if not entry.soft]
                a, b = bounds(term, partial(context.interval, known=known, depth=depth + 1))
                summed = term is symbol.body and symbol.kind in _SUMMING
                positive = a > 0 and summed and self.notation.has_terms(symbol)
                low = TINY if positive else 0 if a >= 0 else low
                high = 1 if b <= 1 and not summed else high
            self._naturals[name, depth] = low, high
        return self._naturals[name, depth]

    @cached_property
    def _naturals(self) -> dict[tuple[str, int], Interval]:
        return {}

    def _ranges(self, names: Iterable[str], stated: list[Comparison]) -> Iterator[Comparison]:
        """The natural bounds of these variables, as far as the stated ones do not give them."""
        for name in names:
            low, high = self._natural(name, 0)
            said = narrowed(name, stated, lambda _: ANY)
            if low >= 0 and low > said[0]:
                yield Comparison(variable(name), ">" if low else ">=", ZERO)
            if low >= 0 and high == 1 < said[1]:
                yield Comparison(variable(name), "<=", ONE)

    def _domain(self, item: Comparison, known: list[Comparison]) -> Iterator[Comparison]:
        """Conditions under which the terms are defined, the innermost first."""
        whole, of = self.of_sort("integer"), partial(self.interval, known=known)
        for term in subterms(item.sides):
            if term.op in ("sqrt", "log") and term.args[0].op in ("*", "/"):
                for factor in _factors(term.args[0]):
                    free = factor.op == "variable" and of(factor.name) == ANY
                    if free and factor.name not in self.of_sort("real"):
                        yield Comparison(factor, ">=" if term.op == "sqrt" else ">", ZERO)
            has_end = term.op in ("sum", "prod") and term.args[1].variables - self.universal
            if has_end and bounds(term.args[1], of)[0] == -math.inf:
                yield Comparison(term.args[1], ">=", term.args[0])
            if term.op == "integral" and item.sign != ">" and _is_improper(term):
                yield from _nonzero(term.args[1])
            if not term.variables or term.op in _SUMMING:
                continue
            for case, condition in domain_conditions(term):
                if condition.relation == "!=" and condition.right is ZERO and not case:
                    yield from _nonzero(condition.left)
                elif not case or term.op == "kl":
                    yield condition
                elif not is_evident(condition, of) and not is_evident(case[0].negated(), of):
                    counted = term.op == "^" and term.args[1].variables <= whole | counters(item)
                    if counted and condition.relation == "==":
                        continue
                    # A range that the paper states is narrowed no more than the term demands.
                    is_stated = term.args[0].op == "variable" and term.args[0].name in self.stated
                    options = [case[0].negated(), condition]
                    yield joined("or", options) if is_stated else options[0]


def mentioned(items: Iterable[Comparison]) -> frozenset[str]:
    """The variables of all these comparisons."""
    return frozenset().union(*(item.variables for item in items))


def connected(items: Sequence[Comparison], names: frozenset[str]) -> list[Comparison]:
    """The comparisons that have one of these variables, or are tied to one through others."""
    found = list(dict.fromkeys(item for item in items if item.variables & names))
    return found if mentioned(found) <= names else connected(items, names | mentioned(found))


def _follows(item: Comparison | None, known: list[Comparison]) -> bool:
    """Whether a condition is among those known, or their bounds give it."""
    of = partial(narrowed, known=known, of=lambda _: ANY)
    return item is not None and (item in known or is_evident(item, of))


def _is_improper(integral: Term) -> bool:
    """Whether it runs from 0 to a variable end, and its body may have no value at 0."""
    (low, high), body = integral.args[:2], integral.binding.template
    risky = (part.args[-1] for part in subterms([body]) if part.op in ("/", "log"))
    return low is ZERO and bool(high.variables) and any("#0" in part.variables for part in risky)


def _nonzero(term: Term) -> Iterator[Comparison]:
    """That a term is not 0, said of each of its factors."""
    for part in _factors(term):
        if part.op == "sqrt" or (part.op == "^" and (part.args[1].rational or 0) > 0):
            yield from _nonzero(part.args[0])
        else:
            yield Comparison(part, "!=", ZERO)


def _factors(term: Term) -> list[Term]:
    """The parts of a product or quotient."""
    return [f for arg in term.args for f in _factors(arg)] if term.op in ("*", "/") else [term]
