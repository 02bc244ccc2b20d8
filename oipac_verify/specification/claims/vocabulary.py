"""A claim file's constants, definitions and quantities, and reading formulas that use them."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from graphlib import CycleError, TopologicalSorter
from itertools import permutations

from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.claims import ClaimFile, lines
from oipac_verify.kernel.syntax import (
    MAX_DEPTH,
    MAX_DIGITS,
    check_name,
    parse_comparisons,
    parse_term,
)
from oipac_verify.kernel.terms import (
    Comparison,
    Declared,
    Term,
    apply,
    decimal,
    number,
    subterms,
    variable,
)
from oipac_verify.kernel.unknowns import SHAPES

__all__ = ["Vocabulary", "bounded", "literal", "reading"]

MAX_EXPANDED_SIZE = 50_000
"""Operations in one term once its definitions are written out."""

# Marks the names in a stored definition that are not its parameters. No typed name starts so,
# hence the parameters of a later definition cannot capture them.
_OUTER = "."


@contextmanager
def reading(place: str) -> Iterator[None]:
    """Say where an InputError arose."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from error


def bounded(term: Term) -> Term:
    """The term, unless substitution has grown it past the limits."""
    if term.size > MAX_EXPANDED_SIZE or term.depth > MAX_DEPTH:
        raise LimitError(
            f"written out, a formula passes the limit of {MAX_EXPANDED_SIZE:,} operations, "
            f"nested at most {MAX_DEPTH} deep"
        )
    return term


def literal(value: Fraction) -> Term:
    """A rational as people write it: a decimal where there is one, else p/q.

    >>> literal(Fraction(-5, 4)), literal(Fraction(1, 3))
    (<-1.25>, <1/3>)
    """
    if pow(10, 60, value.denominator):
        return number(value)
    return -decimal(-value) if value < 0 else decimal(value)


class Vocabulary:
    """The names that a file declares. Constants and definitions are written out wherever used.

    The constants in `symbolic` are left as names, for the caller to replace.
    """

    def __init__(self, file: ClaimFile, symbolic: Collection[str] = ()) -> None:
        self.quantities = file.quantities
        self._taken: set[str] = set()
        self._functions: dict[str, Callable[[list[Term]], Term]] = {}
        self._abbreviations: dict[str, Term] = {}
        for name in (*file.constants, *file.quantities):
            self._declare(name)
        for name, shapes in file.functions.items():
            with reading(f"function {name:.80}"):
                self._declare(name)
                self._functions[name] = _unknown_function(name, lines(shapes))
        for head, body in file.definitions.items():
            with reading(f"definition {head:.80}"):
                self._define(head, str(body))
        self.constants = self._evaluate(file.constants, symbolic)
        self.ranges: dict[str, tuple[Comparison, ...]] = {}
        for name, quantity in file.quantities.items():
            with reading(f"quantity {name}"):
                texts = lines(quantity.range)
                self.ranges[name] = tuple(c for text in texts for c in self.comparisons(text))

    def term(self, text: str, variables: Collection[str] = ()) -> Term:
        """A term in `variables` and the quantities."""
        parsed = parse_term(text, self._names(variables), functions=self._functions)
        return self._expand(parsed, variables)

    def comparisons(self, text: str, variables: Collection[str] = ()) -> tuple[Comparison, ...]:
        """A comparison, or the links of a chain, in `variables` and the quantities."""
        links = parse_comparisons(text, self._names(variables), functions=self._functions)
        expand = partial(self._expand, variables=variables)
        return tuple(Comparison(expand(c.left), c.relation, expand(c.right)) for c in links)

    def check_variable(self, name: str) -> None:
        """Raise InputError unless a claim may give this name to a variable."""
        check_name(name)
        if name in self._taken and name not in self.quantities:
            raise InputError(f"{name} is already a constant, a definition or a function")

    def _names(self, variables: Collection[str]) -> set[str]:
        return {*variables, *self._taken} - self._functions.keys()

    def _expand(self, term: Term, variables: Collection[str]) -> Term:
        term = _filled(self._written_out(term), self.constants)
        for name in sorted(term.variables - self.constants.keys()):
            if name not in variables and name not in self.quantities:
                raise InputError(f"a definition used here mentions {name}, which is not declared")
        return term

    def _written_out(self, term: Term) -> Term:
        term = _filled(term, self._abbreviations)
        outer = (name for name in term.variables if name.startswith(_OUTER))
        return _filled(term, {name: variable(name.removeprefix(_OUTER)) for name in outer})

    def _declare(self, name: str) -> None:
        _check_own_name(name)
        if name in self._taken:
            raise InputError(f"the name {name!r} is declared twice")
        self._taken.add(name)

    def _define(self, head: str, text: str) -> None:
        call = re.fullmatch(r"([^(]*)\((.*)\)\s*", head)
        name = (call[1] if call else head).strip()
        parameters = [word.strip() for word in call[2].split(",")] if call else []
        self._declare(name)
        for parameter in parameters:
            _check_own_name(parameter)
            if parameters.count(parameter) > 1:
                raise InputError(f"the parameter {parameter} appears twice")
        body = parse_term(text, functions=self._functions)
        outer = {
            other: self._abbreviations.get(other, variable(_OUTER + other))
            for other in body.variables
            if other not in parameters and not other.startswith(_OUTER)
        }
        body = _filled(body, outer)
        if parameters:
            self._functions[name] = partial(_call, name, tuple(parameters), body)
        else:
            self._abbreviations[name] = body

    def _evaluate(
        self, formulas: Mapping[str, str | int], symbolic: Collection[str]
    ) -> dict[str, Term]:
        terms = {}
        for name, text in formulas.items():
            with reading(f"constant {name}"):
                parsed = parse_term(str(text), self._names(()), functions=self._functions)
                terms[name] = self._written_out(parsed)
                if any(part.op == "unknown" for part in subterms([terms[name]])):
                    raise InputError("an unknown function has no place in a constant")
                if others := terms[name].variables - formulas.keys():
                    raise InputError(f"{min(others)} is not a constant")
        values = {name: variable(name) for name in symbolic}
        needs = {name: term.variables for name, term in terms.items()}
        try:
            order = list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            circle = " -> ".join(error.args[1])
            raise InputError(f"constants are defined in a circle: {circle}") from error
        for name in order:
            if name not in values:
                with reading(f"constant {name}"):
                    values[name] = _folded(_filled(terms[name], values))
        return {name: values[name] for name in formulas}


def _check_own_name(name: str) -> None:
    check_name(name)
    if name in ("e", "pi", "π"):
        raise InputError(f"{name} is built in; only a claim's variable may take that name")


def _filled(term: Term, values: Mapping[str, Term]) -> Term:
    used = {name: values[name] for name in term.variables if name in values}
    return bounded(term.substitute(used)) if used else term


def _call(name: str, parameters: tuple[str, ...], body: Term, arguments: list[Term]) -> Term:
    if len(arguments) != len(parameters):
        raise InputError(f"{name} takes {len(parameters)} argument(s), not {len(arguments)}")
    return _filled(body, dict(zip(parameters, arguments, strict=True)))


def _unknown_function(name: str, words: tuple[str, ...]) -> Callable[[list[Term]], Term]:
    """Without "strictly", a function may stay level: that reading assumes the least."""
    weak = {"increasing": "nondecreasing", "decreasing": "nonincreasing"}
    shapes = tuple(dict.fromkeys(weak.get(word, word) for word in words))
    for shape in shapes:
        if shape not in SHAPES:
            raise InputError(f"{shape!r:.40} is none of: {', '.join(SHAPES)}")
    for way, other in permutations(weak):
        if f"strictly {way}" in shapes and {weak[other], f"strictly {other}"} & {*shapes}:
            raise InputError(f"no function is {' and '.join(shapes)}")
    return partial(
        _call, name, ("x",), apply("unknown", variable("x"), leaf=Declared(name, shapes))
    )


def _folded(term: Term) -> Term:
    """The term's exact value, where it has one that is short enough to be typed."""
    value = term.rational
    if value is None or max(abs(value.numerator), value.denominator).bit_length() > MAX_DIGITS:
        return term
    return literal(value)
