"""What each claim of a file states, and what must be proved to derive it from those it uses.

A claim states: for all its variables and quantities that meet the quantities' ranges and its
own assumptions, the goal holds. Only variables are ever replaced. So an assumed claim about
quantities, which is true of their actual values and not of all, is only applied to those.

A use adds the conclusion of an earlier claim to what is known. That is valid where the terms put
for its variables are defined, are integers where they must be, and meet its assumptions. These
side conditions are proved from what was known before the use, never from its own conclusion.

The conclusion of a lemma with no assumed claim beneath it is a *fact*: it is defined and true
wherever the claim's assumptions are, so neither has to be shown again. Any other conclusion joins
the assumptions, where it may turn out to contradict them.
"""

import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import inf

from oipac_verify.errors import InputError
from oipac_verify.formats.claims import Claim, ClaimFile, Use, lines
from oipac_verify.kernel.functions import FUNCTIONS
from oipac_verify.kernel.terms import (
    Binding,
    Comparison,
    Sort,
    Statement,
    Term,
    apply,
    subterms,
)
from oipac_verify.specification.claims.vocabulary import Vocabulary, bounded, reading

__all__ = ["MAIN", "Obligation", "Theory"]

MAIN = "claim"
"""The name of a claim's last obligation. The side conditions of its n-th use are "use n"."""

_PRINTED_AS_NAMES = {
    "e": ("e", "the constant"),
    "pi": ("pi", "the constant"),
    "oo": ("oo", "infinity"),
    "-oo": ("oo", "infinity"),
    "gamma": ("Gamma", "the gamma function"),
    "digamma": ("psi", "the digamma function"),
    "zeta": ("zeta", "the zeta function"),
}


@dataclass(frozen=True)
class Obligation:
    """One statement to decide, and the part that it plays in a claim.

    In `statement`, all that the uses bring in is an assumption. `brought` says which of these each
    use was the first to bring, by its number. Those of the uses in `facts` are facts, and those in
    `free` are so whatever the other uses say.
    """

    claim: Claim
    part: str
    statement: Statement
    brought: Mapping[int, tuple[Comparison, ...]]
    facts: frozenset[int]
    free: frozenset[int]

    def using(self, uses: Collection[int] | None = None) -> Statement:
        """The statement with what these uses bring, by default all, and with its facts set apart.

        If only facts are left out, its assumptions hold at the same points as before. Otherwise
        they hold at more, and a proof still stands. But a later fact may rest on what is left out,
        so it is then an assumption, which the proof's example has to meet.
        """
        kept = sorted(self.brought if uses is None else set(uses))
        gap = min(self.brought.keys() - self.facts.union(kept), default=inf)
        facts = [use for use in kept if use in self.free or (use in self.facts and use < gap)]
        apart = self._items(self.brought.keys() - set(kept).difference(facts))
        assumptions = tuple(item for item in self.statement.assumptions if item not in apart)
        return replace(self.statement, assumptions=assumptions, facts=self._items(facts))

    def _items(self, uses: Iterable[int]) -> tuple[Comparison, ...]:
        return tuple(item for use in uses for item in self.brought[use])

    def allows(self, uses: Collection[int], verdict: object) -> bool:
        """Whether a verdict on `using(uses)` carries over. A witness must meet all assumptions."""
        return verdict == "proved" or self.brought.keys() <= self.facts.union(uses)

    def judged_by(self, stored: object) -> tuple[Statement, object]:
        """The statement that stored evidence is about, and the evidence for the kernel.

        Its key "uses" lists the uses that it takes. Without that, all they bring is an assumption.
        """
        if not isinstance(stored, dict) or "uses" not in stored:
            return self.statement, stored
        uses, whose = stored["uses"], f"the evidence for {self.claim.id}"
        if not isinstance(uses, list) or any(
            type(u) is not int or u not in self.brought for u in uses
        ):
            raise InputError(f"{whose} names a use that brings nothing")
        if not self.allows(uses, stored.get("verdict")):
            raise InputError(f"{whose} leaves out what is assumed, which only a proof may do")
        return self.using(uses), {key: item for key, item in stored.items() if key != "uses"}


class Theory(Vocabulary):
    """The claims of one file as statements. Each is parsed when first asked for.

    Construction raises InputError for a faulty vocabulary, and each method for a faulty claim.

    >>> file = ClaimFile(constants={"c": "2^2"}, claims=(Claim(id="a", show="pi < c"),))
    >>> print(Theory(file).statement("a"))
    pi < 4
    """

    def __init__(self, file: ClaimFile, symbolic: Collection[str] = ()) -> None:
        self.file = file
        self.claims = {claim.id: claim for claim in file.claims}
        self._positions = {name: position for position, name in enumerate(self.claims)}
        self._statements: dict[str, Statement | InputError] = {}
        self._mentions: dict[str, set[str]] = {}
        self._conditional: set[str] = set()
        for claim in file.claims:
            if claim.assumed or not self._conditional.isdisjoint(self.lemmas(claim.id)):
                self._conditional.add(claim.id)
        with reading(file.name or "claims"):
            super().__init__(file, symbolic)
        self._ties = {
            name: {other for item in items for other in item.variables if other in self.ranges}
            for name, items in self.ranges.items()
        }

    def lemmas(self, name: str) -> list[str]:
        """The earlier claims that a claim uses. Naming any other is a fault of its statement."""
        here = self._positions[name]
        used = (use.claim for use in self.claims[name].links)
        return [lemma for lemma in used if self._positions.get(lemma, here) < here]

    def closure(self, names: Iterable[str], known: Collection[str] = ()) -> list[str]:
        """These claims and all beneath them, in the file's order, short of those `known`."""
        found, waiting = set(), list(names)
        while waiting:
            name = waiting.pop()
            if name not in self.claims:
                raise InputError(f"there is no claim {name!r}")
            if name not in found and name not in known:
                found.add(name)
                waiting += self.lemmas(name)
        return sorted(found, key=self._positions.__getitem__)

    def statement(self, name: str) -> Statement:
        """What the claim states, with constants and definitions written out."""
        for needed in self.closure([name], self._statements):
            try:
                self._statements[needed] = self._read(self.claims[needed])
            except InputError as error:
                self._statements[needed] = error
        found = self._statements[name]
        if isinstance(found, InputError):
            raise found
        return found

    def is_about_quantities(self, name: str) -> bool:
        """Whether the claim mentions a quantity, itself or in a claim that it uses."""
        return bool(self._quantities_of(name))

    def obligations(self, name: str) -> dict[str, Obligation]:
        """The statements that, with the claims it uses, establish a claim.

        For an assumed claim about quantities, the last one assumes its goal too. That one can
        fail only by being ill-posed.
        """
        claim, statement = self.claims[name], self.statement(name)
        known, found = statement.assumptions, {}
        brought: dict[int, tuple[Comparison, ...]] = {}
        facts = free = frozenset[int]()
        for index, use in enumerate(claim.links, 1):
            lemma, values = self.statement(use.claim), self._values(claim, use)
            loose = self._quantities_of(use.claim) - self._quantities_of(name)
            spare = {item for quantity in loose for item in self.ranges[quantity]}
            required = tuple(item for item in lemma.assumptions if item not in spare)
            lemma = replace(lemma, assumptions=required)
            conditions = list(_side_conditions(lemma, values, statement))
            if needs := _distinct(item for item in conditions if item not in known):
                part, side = f"use {index}", replace(statement, assumptions=known, goals=needs)
                found[part] = Obligation(claim, part, side, brought, facts, free)
            fresh = _distinct((*known, *(_instance(g, values) for g in lemma.goals)))[len(known) :]
            known += fresh
            brought = brought | {index: fresh} if fresh else brought
            if fresh and use.claim not in self._conditional:
                facts |= {index}
                free |= {index} if set(conditions) <= set(statement.assumptions) else set()
        if claim.assumed and self.is_about_quantities(name):
            known = _distinct(known + statement.goals)
        whole = replace(statement, assumptions=known)
        found[MAIN] = Obligation(claim, MAIN, whole, brought, facts, free)
        for obligation in found.values():
            _refuse_lookalikes(obligation.statement)
        return found

    def _read(self, claim: Claim) -> Statement:
        own = tuple(self._variable(name, sort) for name, sort in claim.vars.items())
        assumptions: list[Comparison] = []
        for index, text in enumerate(lines(claim.assume), 1):
            with reading(f"assumption {index}"):
                assumptions += self.comparisons(text, claim.vars)
        with reading("show"):
            goals = self.comparisons(claim.show, claim.vars)
        names = {name for item in (*assumptions, *goals) for name in item.variables}
        self._mentions[claim.id] = names - claim.vars.keys()
        needed, inherited = set(self._mentions[claim.id]), set()
        for use in claim.links:
            for term in self._values(claim, use).values():
                needed |= term.variables - claim.vars.keys()
            needed |= self._mentions[use.claim]
            inherited |= self._quantities_of(use.claim)
        shared = self._tied(needed, inherited)
        if shared and (clashes := claim.vars.keys() & self.quantities.keys()):
            raise InputError(
                f"this claim is about quantities, so the quantity {min(clashes)} "
                "cannot also be one of its variables"
            )
        ranges = (item for name in shared for item in self.ranges[name])
        variables = tuple((name, self.quantities[name].type) for name in shared) + own
        statement = Statement(variables, _distinct((*ranges, *assumptions)), goals)
        _refuse_lookalikes(statement)
        return statement

    def _variable(self, name: str, sort: str) -> tuple[str, Sort]:
        self.check_variable(name)
        if sort not in ("real", "integer"):
            raise InputError(f"variable {name} is {sort!r}; expected 'real' or 'integer'")
        return name, "real" if sort == "real" else "integer"

    def _quantities_of(self, name: str) -> set[str]:
        return set(self.statement(name).names) - self.claims[name].vars.keys()

    def _tied(self, needed: set[str], inherited: set[str]) -> list[str]:
        """The quantities of a claim's statement, in the order declared.

        They are those `needed`, those that their ranges mention, and any quantity `inherited` from
        a lemma whose range mentions one of them. A range that is left out shares no quantity with
        the statement, and the lemma has shown that it can be met, so the claim holds without it.
        That is not so if it speaks of an unknown function, so such a range is never left out.
        """
        found: set[str] = set()
        fresh = needed & self.ranges.keys()
        fresh |= {name for name in inherited if Statement((), self.ranges[name], ()).functions}
        while fresh:
            found |= fresh
            fresh = {other for name in fresh for other in self._ties[name]}
            fresh = (fresh | {name for name in inherited if self._ties[name] & found}) - found
        return [name for name in self.quantities if name in found]

    def _values(self, claim: Claim, use: Use) -> dict[str, Term]:
        """The term that a use puts for each variable of the claim that it names."""
        if use.claim not in self.lemmas(claim.id):
            raise InputError(f"it uses {use.claim!r}, which is not an earlier claim")
        if isinstance(self._statements[use.claim], InputError):
            raise InputError(f"it uses {use.claim}, which cannot be read")
        variables, values = self.claims[use.claim].vars, {}
        if others := use.values.keys() - variables.keys():
            raise InputError(f"{min(others)} is not a variable of {use.claim}, so it is fixed")
        for name in variables:
            with reading(f"the term for {name} in {use.claim}"):
                values[name] = self.term(str(use.values.get(name, name)), claim.vars)
        return values


def _refuse_lookalikes(statement: Statement) -> None:
    """A reader must be able to tell a statement's names apart, in text and when typeset."""
    items = (*statement.assumptions, *statement.goals)
    names, operations, looks = list(statement.names), set(), dict[str, str]()
    waiting = [side for item in items for side in item.sides]
    while waiting:
        terms, waiting = list(subterms(waiting)), []
        operations |= {term.op for term in terms}
        for binding in (term.leaf for term in terms if isinstance(term.leaf, Binding)):
            names.append(binding.index)
            waiting.append(binding.template)
    for function in statement.functions:
        names.append(function.name)
        if function.name in operations & FUNCTIONS.keys():
            raise InputError(f"{function.name} is both declared and built in here; rename it")
    for name in names:
        if (other := looks.setdefault(_look(name), name)) != name:
            raise InputError(f"the names {other} and {name} print alike; rename one of them")
    for operation, (look, meaning) in _PRINTED_AS_NAMES.items():
        if operation in operations and look in looks:
            raise InputError(f"{looks[look]} is a variable here, but also brought in as {meaning}")


def _look(name: str) -> str:
    """The name with its Greek letters spelled out, as these are typeset like their names.

    >>> _look("ε_1"), _look("ϵ_1"), _look("varepsilon_1"), _look("Λ")
    ('epsilon_1', 'epsilon_1', 'epsilon_1', 'Lambda')
    """
    spelled = ""
    for letter in unicodedata.normalize("NFKC", name):
        word = letter if letter.isascii() else unicodedata.name(letter).split()[-1].lower()
        spelled += word.title() if letter.isupper() else word
    return spelled.replace("amda", "ambda").replace("varepsilon", "epsilon")


def _side_conditions(
    lemma: Statement, values: dict[str, Term], user: Statement
) -> Iterator[Comparison]:
    for name, term in values.items():
        exact = term.rational
        whole = term.leaf in user.integers or (exact is not None and exact.denominator == 1)
        if name in lemma.integers and not whole:
            yield Comparison(apply("floor", term), "==", term)
        elif term.args and exact is None:
            # A goal is proved only if it is defined, and that is all that this one says.
            yield Comparison(term, "==", term)
    for assumption in lemma.assumptions:
        yield _instance(assumption, values)


def _instance(comparison: Comparison, values: dict[str, Term]) -> Comparison:
    left, right = (bounded(side.substitute(values)) for side in comparison.sides)
    return Comparison(left, comparison.relation, right)


def _distinct(comparisons: Iterable[Comparison]) -> tuple[Comparison, ...]:
    return tuple(dict.fromkeys(comparisons))
