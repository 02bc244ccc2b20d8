"""One side of a relation as a term. A part that is no arithmetic becomes an unknown quantity.

LaTeX says how a formula looks and not what it means, so the reading goes by the conventions in
docs/papers.md. The parser is written by hand because it must go on past parts that it cannot read.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

from oipac_verify.kernel.syntax import MAX_DEPTH
from oipac_verify.kernel.terms import (
    INFINITY,
    MINUS_INFINITY,
    ZERO,
    Comparison,
    Term,
    apply,
    bind,
    decimal,
    number,
    variable,
)
from oipac_verify.prover.latex import commands, shapes
from oipac_verify.prover.latex.chains import BREAK, COMMA
from oipac_verify.prover.latex.ellipses import dotted
from oipac_verify.prover.latex.items import (
    WORDS,
    Item,
    Items,
    UnreadableError,
    spell,
    split_at,
    walk,
)
from oipac_verify.prover.latex.macros import ENDLESS, UNSURE
from oipac_verify.prover.latex.notation import Notation, is_label, stem
from oipac_verify.prover.latex.operators import (
    folded,
    indices,
    is_expectation,
    is_operator,
    summands,
)

__all__ = ["CONSTANTS", "Definition", "Reader"]

CONSTANTS = {"e": "e is Euler's number", "pi": "π is the number"}
"""The doubt about each constant whose letter the text also uses for something of its own."""

_MAX_FACTORS = 12
_MAX_ITEMS = 1_500
_MAX_SIZE = 3_000
_NUMBERED = re.compile(r"\(\d+\)")
_FRACTION = re.compile(r"\\frac\{\d+\}\{\d+\}")
_NO_FUNCTIONS = commands.KNOWN.union(commands.ARGUMENTS) - commands.OTHER_FUNCTIONS
_REASONS = {
    BREAK: "a line break stands between two terms, with no operator",
    COMMA: "a comma stands between two numbers",
    WORDS: "words stand among its terms",
    UNSURE: "a macro in it has more than one definition",
    ENDLESS: "a macro in it expands past the limit",
    **dict.fromkeys((",", ":", r"\in", r"\cap", r"\cup"), "it is about lists or sets"),
    r"\infty": "it has an infinite term",
    r"\dots": "its dots follow no pattern that we can tell",
}


class Definition(NamedTuple):
    """A function that the text defines by a formula, where its parameters meet the `domain`."""

    parameters: tuple[str, ...]
    body: Term
    domain: tuple[Comparison, ...] = ()


class Reader:
    r"""Reads the sides of one formula. `doubts` collects the conventions that decided a reading.

    `bound` collects the indices of its sums, products and integrals. A `defined` function is
    written out only if `admits` accepts each of its conditions, which `domain` collects.

    >>> from oipac_verify.prover.latex.items import nest
    >>> from oipac_verify.prover.latex.tokens import tokenize
    >>> Reader(Notation()).side(nest(tokenize(r"2x\sqrt{\Pr[X > 1]} + \log 2n")))
    <2*x*sqrt(_1) + log(2*n)>
    """

    def __init__(
        self,
        notation: Notation,
        defined: Mapping[str, Definition] = {},
        formula: Items = (),
        admits: Callable[[Comparison], bool] = lambda _: False,
    ) -> None:
        self._admits = admits
        self.domain: tuple[Comparison, ...] = ()
        self.notation, self.defined, self.doubts = notation, defined, list[str]()
        self.here, self.bound = Notation(), set[str]()
        self.here.observe(formula)
        self._has_logarithms = any(i.text in (r"\log", r"\ln", r"\exp", "e") for i in walk(formula))

    def side(self, items: Items) -> Term:
        """The term. Raises UnreadableError if the items are not a number."""
        if sum(1 for _ in walk(items)) > _MAX_ITEMS:
            raise UnreadableError(f"a side has more than {_MAX_ITEMS:,} symbols")
        if spell(items) in self.notation.variables:
            return self.notation.letter(items[0])
        try:
            term = self._sum(items)
        except RecursionError:
            raise UnreadableError("it is nested too deeply") from None
        if term.depth > MAX_DEPTH // 2 or term.size > _MAX_SIZE:
            raise UnreadableError("it is too long")
        return term

    def depends(self, term: Term, name: str) -> bool:
        """Whether a symbol of the term, other than `name` itself, changes with `name`."""
        symbols = self.notation.symbols
        letters = symbols[name].mentions
        return any(letters <= symbols[v].mentions for v in term.variables - {name})

    def _sum(self, items: Items) -> Term:
        items = folded(self._mended(items))
        runs = summands(items)
        if not runs:
            raise UnreadableError("a term is missing")
        if any(item.text == r"\dots" for item in items):
            return self._dotted(items, runs)
        for sign, op in ((r"\vee", "max"), (r"\wedge", "min")):
            if len(runs) == 1 and len(parts := split_at(items, sign)) > 1:
                self.doubts.append(f"{sign} is {op}")
                return reduce(lambda a, b: apply(op, a, b), map(self._sum, parts))
        return self._total(runs)

    def _total(self, runs: list[Items]) -> Term:
        total = self._product(runs[0])
        for run in runs[1:]:
            total = apply(run[0].text, total, self._product(run[1:]))
        return total

    def _mended(self, items: Items) -> Items:
        """The items without line breaks, and without a ) that only repeats the one before it."""
        kept: list[Item] = []
        for item in items:
            if item.text == ")" and not item.sup and kept and kept[-1].close == ")":
                self.doubts.append("a ) that closes nothing is left out")
            elif item.text not in commands.GAPS:
                kept.append(item)
        return tuple(kept)

    def _dotted(self, items: Items, runs: list[Items]) -> Term:
        if (
            len(runs) > 3
            and spell(runs[-2]) == r"+\dots"
            and all(r[0].text == "+" for r in runs[1:])
        ):
            *first, last = map(self._product, (*runs[:-2], runs[-1]))
            if (found := dotted("sum", first, last)) is not None:
                self.doubts.append(f"the dots stand for {found}")
                return found
        elif all(run[-1].text != r"\dots" for run in runs):
            with suppress(UnreadableError):
                return self._total(runs)
        if items[-1].text == r"\dots" or len(split_at(items, ",")) > 1:
            raise UnreadableError(_REASONS[r"\dots"])
        return self.notation.quantity(items, "dots")

    def _dotted_product(self, before: Items, after: Items) -> Term:
        """A product whose dots go on from as many of the factors before them as fit a pattern."""
        first, last = self._factors(before), self._factors(after)
        # The last factor of 1 · 2 ··· 2n may be 2n, or 2.
        is_clear = len(last) == 1 or (last and last[0].variables and after[0].inner is not None)
        for k in range(len(first) if is_clear and len(first) <= _MAX_FACTORS else 0):
            if (found := dotted("prod", first[k:], last[0])) is not None:
                self.doubts.append(f"the dots stand for {found}")
                return reduce(partial(apply, "*"), (*first[:k], found, *last[1:]))
        raise UnreadableError(_REASONS[r"\dots"])

    def _factors(self, items: Items) -> list[Term]:
        found = []
        for rest in split_at(items, *commands.TIMES):
            while rest:
                factor, rest = self._factor(rest)
                found.append(factor)
        return found

    def _product(self, items: Items) -> Term:
        if not items:
            raise UnreadableError("a term is missing")
        if len(items) == 1 and _NUMBERED.fullmatch(spell(items)):
            return self.notation.quantity(items, "term")  # It refers to a numbered expression.
        if items[0].text in ("+", "-"):
            term = self._product(items[1:])
            return -term if items[0].text == "-" else term
        if shapes.has_vectors(items) and not items[0].is_number:
            if not any(map(shapes.is_transposed, items[:-1])):
                raise UnreadableError("it has a vector, a matrix or a derivative")
            return self.notation.quantity(items, "product")
        if len(parts := split_at(items, r"\dots")) == 2:
            return self._dotted_product(*parts)
        term, rest = self._factor(items)
        while rest:
            sign = rest[0].text
            operand = rest[1:] if sign == "/" or sign in commands.TIMES else rest
            if not operand or operand[0].text in ("+", "-") or shapes.has_vectors(operand):
                return apply("/" if sign == "/" else "*", term, self._product(operand))
            if sign == "/":
                factor, rest = self._run(operand, "the divisor")
                if rest and rest[0].text not in ("/", *commands.TIMES):
                    raise UnreadableError(f"it is unclear how far / reaches in {spell(items):.60}")
                if rest and rest[0].text != "/" and not (term.variables or factor.variables):
                    self.doubts.append(f"the divisor is {factor}")
                term /= factor
                continue
            if operand is rest and rest[0].is_number and term.rational is not None:
                raise UnreadableError("two numbers stand side by side")
            if operand is rest and rest[0].is_number and not term.variables:
                self.doubts.append(f"{rest[0].text} is a factor of its own")
            if operand is rest and _NUMBERED.fullmatch(spell(rest)):
                self.doubts.append(f"{spell(rest)} is a factor, and no equation's number")
            factor, rest = self._factor(operand)
            if term.op == "number" and operand[0].text == sign == r"\frac" and factor.rational:
                if _FRACTION.fullmatch(spell(operand[:1])) and factor.rational < 1:
                    raise UnreadableError("a number before a fraction may be added to it")
                self.doubts.append("a number before a fraction multiplies it")
            term *= factor
        return term

    def _run(self, items: Items, role: str) -> tuple[Term, Items]:
        """A factor and, if it is a number or a letter, the letters right after it."""
        term, rest = self._factor(items)
        plain = (items[0].is_number or items[0].is_symbol) and len(rest) == len(items) - 1
        while plain and rest and rest[0].is_symbol and rest[0].inner is None:
            factor, after = self._factor(rest)
            if len(after) < len(rest) - 1:
                break
            term, rest = term * factor, after
            self.doubts.append(f"{role} is {term}")
        return term, rest

    def _factor(self, items: Items) -> tuple[Term, Items]:
        item = items[0]
        if item.text in commands.FUNCTIONS:
            term, rest = self._function(item, items[1:])
        elif is_operator(item):
            term, rest = self._operator(item), items[1:]
        elif item.text in (r"\max", r"\min") and len(items) > 1 and items[1].inner:
            term, rest = self._extreme(item, items[1]), items[2:]
        elif applied := self._application(items):
            term, rest = applied
        elif items[1:] and shapes.lacks_brackets(item, items[1]):
            raise UnreadableError(f"it is unclear how far {spell([item]):.40} reaches")
        else:
            term, rest = self._atom(item), items[1:]
        if rest and rest[0].text == "!":
            if rest[1:] and rest[1].text == "!":
                raise UnreadableError("it has a double factorial")
            term, rest = self._raised(apply("factorial", term), rest[0]), rest[1:]
        return term, rest

    def _raised(self, term: Term, item: Item) -> Term:
        """The term with the scripts of the item that it ends in."""
        if "+" in (spell(item.sub), spell(item.sup)):
            term = apply("max", term, ZERO)
            item = item._replace(sub=()) if spell(item.sub) == "+" else item._replace(sup=())
        if item.sub or item.primes:
            raise UnreadableError(f"{spell([item]):.40} has an index or a derivative")
        return term ** self._sum(item.sup) if item.sup else term

    def _atom(self, item: Item) -> Term:
        text = item.text
        if item.is_symbol:
            return self._symbol(item)
        if item.is_number and "e" in text.lower():
            raise UnreadableError(f"the e in {text} may be Euler's number or a power of ten")
        if item.is_number and len(text) < 100:
            return self._raised(decimal(Fraction(text)), item)
        if item.inner is not None:
            return self._bracket(item, item.inner)
        if text in (r"\frac", r"\binom", r"\sqrt") and not shapes.is_derivative(item):
            first, *rest = map(self._sum, item.args)
            if text == r"\sqrt" and rest:
                return self._raised(first ** (number(1) / rest[0]), item)
            op = {r"\frac": "/", r"\binom": "binomial", r"\sqrt": "sqrt"}[text]
            return self._raised(apply(op, first, *rest), item)
        if item.args and text != r"\not" and not shapes.is_derivative(item):
            return self.notation.quantity((item,), "term")
        raise UnreadableError(_REASONS.get(text, f"{text:.40} is not arithmetic that we read"))

    def _symbol(self, item: Item) -> Term:
        name = stem(item)
        if item.text == "e" and not item.sub and not item.primes and not is_label(item):
            if re.fullmatch(r"-?(2\\pi ?)?i[\w\\ ]+", spell(item.sup)):
                raise UnreadableError("its i may be imaginary")
            if "e" in self.notation.variables and spell(item.sup) in ("", "2"):
                self.doubts.append(CONSTANTS["e"])
            return apply("exp", self._sum(item.sup)) if item.sup else apply("e")
        if spell([name]) == r"\pi" and r"\pi" not in self.here.variables:
            if r"\pi" in self.notation.variables:
                if item.sup and spell(item.sup) != "2":
                    return self.notation.letter(item)
                self.doubts.append(CONSTANTS["pi"])
            term = apply("pi")
        elif item.text == r"\mathbb":
            raise UnreadableError(f"{spell([item]):.40} is not a number")
        else:
            # A number on a plain letter is a power, unless this very formula shows otherwise.
            is_power = not item.sub and spell(item.sup).isdigit()
            if spell([name]) in (self.here if is_power else self.notation).indexed:
                return self.notation.letter(item)
            term = self.notation.letter(name)
        return self._powered(term, item)

    def _powered(self, term: Term, item: Item) -> Term:
        """The term, raised to the item's superscript unless that is a label."""
        return term ** self._sum(item.sup) if item.sup and not is_label(item) else term

    def _bracket(self, item: Item, inner: Items) -> Term:
        quantity, text = self.notation.quantity, item.text
        if text in (r"\|", r"\langle") or (text == "|" and item.sub):
            if text == r"\langle":
                return self._powered(quantity((stem(item),), "inner"), item)
            return self._powered(quantity((stem(item),), "norm", "nonnegative"), item)
        if text == "|" and not spell(inner).startswith(r"\begin"):
            if len(inner) > 2 or not inner or not re.search("^[^_]*[A-Z]", spell(inner)):
                with suppress(UnreadableError):
                    return self._raised(apply("abs", self._sum(inner)), item)
            return self._raised(quantity((item.bare,), "size", "nonnegative"), item)
        if text.startswith((r"\begin", "|")) or (text in ("[", r"\{") and _is_lone(item)):
            raise UnreadableError("it has cases, a matrix or a set")
        term = self._sum(inner)
        # A bracket around a quotient or a root may take its integer part, or what is left of it.
        if text in ("[", r"\{") and not term.variables and len(summands(inner)) == 1:
            self.doubts.append(f"the bracket in {spell([item]):.40} only groups")
        rounding = {r"\lfloor": "floor", r"\lceil": "ceil"}.get(text)
        return self._raised(apply(rounding, term) if rounding else term, item)

    def _function(self, item: Item, rest: Items) -> tuple[Term, Items]:
        if not rest or spell(item.sup).startswith("-") or is_label(item) or item.primes:
            raise UnreadableError(f"{spell([item]):.40} is not a function that we read")
        first, outer = rest[0], Item("")
        if first.text in ("(", "[", r"\{") and first.inner:
            argument, rest, outer = self._sum(first.inner), rest[1:], first
            if first.sup:
                self.doubts.append(f"the exponent after {item.text}(…) raises its value")
        else:
            argument, rest = self._run(rest, f"the argument of {item.text}")
            if argument.rational == 1 and rest[1:] and rest[0].text == "/":
                divisor, rest = self._run(rest[1:], "the divisor")
                argument /= divisor
            elif item.text in (r"\log", r"\ln") and spell(rest[:2]) == r"/\delta":
                raise UnreadableError("it is unclear whether the logarithm takes in /δ")
            if rest and rest[0].text not in (*commands.FUNCTIONS, *commands.TIMES):
                self.doubts.append(f"the argument of {item.text} is {argument}")
        term = apply(commands.FUNCTIONS[item.text], argument)
        if re.fullmatch("a?(sin|cos|tan)", term.op) and argument.rational:
            self.doubts.append("angles are in radians")
        base = {r"\log": self.notation.base, r"\lg": 2}.get(item.text)
        if item.text == r"\lg":
            self.doubts.append(r"\lg is to base 2")
        if item.sub and term.op != "log":
            raise UnreadableError(f"{spell([item]):.40} is not a function that we read")
        if item.sub or base:
            term /= apply("log", self._sum(item.sub) if item.sub else number(base or 2))
        return self._raised(self._raised(term, item._replace(sub=())), outer), rest

    def _extreme(self, item: Item, group: Item) -> Term:
        parts = split_at(group.inner or (), ",")
        if len(parts) > 1 and all(spell(part) != r"\dots" for part in parts):
            with suppress(UnreadableError):
                whole = reduce(partial(apply, item.text[1:]), map(self._sum, parts))
                return self._raised(whole, group)
        return self.notation.quantity((item, group), item.text[1:])

    def _operator(self, item: Item) -> Term:
        """A sum, product or integral of what can be read; otherwise a quantity."""
        operand, body = item.inner or (), None
        kind = "E" if is_expectation(item) else {r"\int": "integral"}.get(item.text, item.text[1:])
        index = item.sub[:1]
        if kind == "integral" and spell(operand[-2:-1]) == "d":
            operand, index = operand[:-2], operand[-1:]
            if re.match("[A-Z]", index[0].text):  # It may be a process or a signed measure.
                return self.notation.quantity((item,), kind)
        if kind == "E" and len(operand) == 1 and operand[0].text in ("[", "("):
            averaged = split_at(operand[0].inner or (), r"\mid", "|")[0]
            operand = (operand[0]._replace(text="(", inner=averaged),)
        with suppress(UnreadableError):
            body = self._sum(operand)
            is_plain = len(index) == 1 and index[0].is_symbol and not item.primes
            if item.text in commands.SUMS and is_plain:
                name = self.notation.letter(index[0]).name
                # It is unclear whether a product takes in a last factor that lacks its index.
                clear = kind != "prod" or index[0].text in {i.text for i in walk(operand[-1:])}
                # So is whether f in an integral of f dx is a constant.
                clear &= kind != "integral" or name in body.variables or not body.variables
                if clear and not self.depends(body, name):
                    self.bound.add(name)
                    return bind(kind, body, name, *self._ends(item))
        if body is not None and kind != "E":
            # What the text says of a letter does not hold where an operator binds it.
            bound = indices(item) | {i.text for i in index}
            free = {v for v in body.variables if self.notation.symbols[v].latex in bound}
            body = body.substitute({name: variable(f"_{name}") for name in free})
        # An integral has the sign of its body only if it runs upwards.
        upwards = spell(item.sub) in ("0", r"-\infty") and not re.match("-|[xyz]$", spell(item.sup))
        if kind.startswith("arg") or (kind == "integral" and item.sup and not upwards):
            body = None
        head = spell([item._replace(inner=None)])
        return self.notation.quantity((item,), kind, "", body, head)

    def _ends(self, item: Item) -> tuple[Term, Term]:
        low, high = item.sub, item.sup
        if item.text != r"\int":
            if spell(low[1:2]) not in (("=",) if high else (r"\ge",)):
                raise UnreadableError("the index runs over a set")
            low, high = low[2:], high or (Item(r"\infty"),)
        endless = {r"\infty": INFINITY, r"+\infty": INFINITY, r"-\infty": MINUS_INFINITY}
        first, last = (endless.get(spell(end)) or self._sum(end) for end in (low, high))
        return first, last

    def _application(self, items: Items) -> tuple[Term, Items] | None:
        """The value of a function, if the items begin with one."""
        item, group = items[0], items[1] if len(items) > 1 else Item("")
        inner = group.inner if group.text in ("(", "[", r"\{") else None
        if shapes.is_indicator(item, inner or ()):
            end = 2 if inner else 1
            return self.notation.quantity(items[:end], "indicator", "unit"), items[end:]
        if shapes.is_mean(items):
            return self.notation.quantity(items[:2], "value"), items[2:]
        if inner is None or not self._is_function(item, inner):
            return None
        if shapes.ASYMPTOTIC.fullmatch(spell([item.bare])):
            raise UnreadableError("it is asymptotic")
        if not group.sup and items[2:] and shapes.is_argument(items[2]):  # As in T(f)(x).
            whole = self.notation.quantity((item, group, stem(items[2])), "value")
            return self._powered(whole, items[2]), items[3:]
        # A square on a function squares its value. Any other exponent may make another function.
        squared = spell(item.sup) == "2"
        function = stem(item) if squared else item
        term = self._value(function, inner) if group.text == "(" else None
        if term is not None:
            return self._raised(term**2 if squared else term, group), items[2:]
        range_ = shapes.range_of(item, inner)
        kind = "P" if range_ == "unit" else "value"
        term = self.notation.quantity((function, stem(group)), kind, range_, head=spell([function]))
        return self._powered(term**2 if squared else term, group), items[2:]

    def _is_function(self, item: Item, inner: Items) -> bool:
        head = spell([stem(item)])
        if not item.is_symbol:
            return item.text[1:].isalpha() and item.text not in _NO_FUNCTIONS
        if head in self.notation.declared:
            return self.notation.declared[head]
        if head in self.defined or head in self.notation.special:
            return True
        applied = shapes.is_applied(item, inner, self.here, self.notation)
        if applied is None:
            self.doubts.append(f"{head} before a bracket is a factor")
        return bool(applied)

    def _value(self, function: Item, inner: Items) -> Term | None:
        """The value of a function that the text defines, or of a special function."""
        head = spell([function])
        usual = self.notation.usual.get(head) if self._has_logarithms else None
        special = self.notation.special.get(head, usual)
        if not (head in self.defined or special or shapes.is_divergence(function, inner)):
            return None
        try:
            args = [self._sum(part) for part in split_at(inner, ",", ";", r"\|")]
        except UnreadableError:
            return None
        if head in self.defined:
            parameters, body, domain = self.defined[head]
            at = dict(zip(parameters, args, strict=False))
            domain = tuple(condition.substitute(at) for condition in domain)
            if len(args) != len(parameters) or not all(map(self._admits, domain)):
                return None
            self.domain += domain
            self.doubts.append(f"{head} is written out as defined")
            return body.substitute(at)
        if special and len(args) == 1:
            if special != "gamma":
                self.doubts.append(f"{head} is {special}")
            return apply(special, *args)
        if not special and len(args) == 2 and ("kl" in head or any(map(_is_number, args))):
            self.doubts.append(f"{head} is the divergence of two coins")
            return apply("kl", *args)
        return None


def _is_number(term: Term) -> bool:
    """Whether an argument of a divergence can only be a number, and not a distribution."""
    return term.rational is not None or (term.op in ("+", "-") and any(map(_is_number, term.args)))


def _is_lone(bracket: Item) -> bool:
    """Whether a bracket holds one plain symbol or number, as the set [n] does."""
    inner = bracket.inner or ()
    return (
        len(inner) == 1
        and inner[0] == inner[0].bare
        and not (inner[0].args or bracket.sub or bracket.sup)
    )
