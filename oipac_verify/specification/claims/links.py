"""What each claim of a file states, and what must be proved to derive it from those it uses.

A claim states: for all its variables and quantities that meet the quantities' ranges and its
own assumptions, the goal holds. Only variables are ever replaced. So an assumed claim about
quantities, which is true of their actual values and not of all, is only applied to those.

A use adds the conclusion of an earlier claim to what is known. That is valid where the terms put
for its variables are defined, are integers where they must be, and meet its assumptions. These
side conditions are proved from what was known before the use, never from its own conclusion.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from oipac_verify.errors import InputError
from oipac_verify.formats.claims import Claim, ClaimFile, Use, lines
from oipac_verify.kernel.terms import Comparison, Sort, Statement, Term, apply, subterms
from oipac_verify.specification.claims.vocabulary import Vocabulary, bounded, reading

__all__ = ["MAIN", "Theory"]

MAIN = "claim"
"""The name of a claim's last obligation. The side conditions of its n-th use are "use n"."""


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

    def obligations(self, name: str) -> dict[str, Statement]:
        """The statements that, with the claims it uses, establish a claim.

        For an assumed claim about quantities, the last one assumes its goal too. That one can
        fail only by being ill-posed.
        """
        claim, statement = self.claims[name], self.statement(name)
        known, found = statement.assumptions, {}
        for index, use in enumerate(claim.links, 1):
            lemma, values = self.statement(use.claim), self._values(claim, use)
            loose = self._quantities_of(use.claim) - self._quantities_of(name)
            spare = {item for quantity in loose for item in self.ranges[quantity]}
            required = tuple(item for item in lemma.assumptions if item not in spare)
            conditions = _side_conditions(replace(lemma, assumptions=required), values, statement)
            if needs := _distinct(item for item in conditions if item not in known):
                found[f"use {index}"] = Statement(statement.variables, known, needs)
            known = _distinct((*known, *(_instance(goal, values) for goal in lemma.goals)))
        if claim.assumed and self.is_about_quantities(name):
            known = _distinct(known + statement.goals)
        return found | {MAIN: replace(statement, assumptions=known)}

    def _read(self, claim: Claim) -> Statement:
        own = tuple(self._variable(name, sort) for name, sort in claim.vars.items())
        assumptions: list[Comparison] = []
        for index, text in enumerate(lines(claim.assume), 1):
            with reading(f"assumption {index}"):
                assumptions += self.comparisons(text, claim.vars)
        with reading("show"):
            goals = self.comparisons(claim.show, claim.vars)
        _refuse_ambiguity(claim, (*assumptions, *goals))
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
        return Statement(variables, _distinct((*ranges, *assumptions)), goals)

    def _variable(self, name: str, sort: str) -> tuple[str, Sort]:
        self.check_variable(name)
        if sort not in ("real", "integer"):
            raise InputError(f"variable {name} is {sort!r}; expected 'real' or 'integer'")
        return name, "real" if sort == "real" else "integer"

    def _quantities_of(self, name: str) -> set[str]:
        return set(self.statement(name).names) - self.claims[name].vars.keys()

    def _tied(self, needed: set[str], inherited: set[str]) -> list[str]:
        """The quantities that are needed or tied to those by ranges, in the order declared.

        A range ties in all that it mentions, and an inherited quantity comes in if its range
        mentions one that is in. The ranges left out share no quantity with the rest, and the
        lemma that assumed them has shown that they can be met. So it holds without them.
        """
        found: set[str] = set()
        fresh = needed & self.ranges.keys()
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


def _refuse_ambiguity(claim: Claim, comparisons: Iterable[Comparison]) -> None:
    """A printed statement must not use e or pi for both a variable and the constant."""
    if names := claim.vars.keys() & {"e", "pi"}:
        for term in subterms(side for item in comparisons for side in item.sides):
            if term.op in names:
                raise InputError(f"{term} is a variable here, but also brought in as the constant")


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
