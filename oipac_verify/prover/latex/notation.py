"""The symbols of a text: their names in a claim, and how the text is seen to use them."""

import re
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from oipac_verify.kernel.terms import Term, variable
from oipac_verify.prover.latex import commands
from oipac_verify.prover.latex.items import Item, Items, spell, split_at, walk
from oipac_verify.prover.latex.operators import indices

__all__ = ["Notation", "Range", "Symbol", "is_label", "stem"]

Range: TypeAlias = Literal["", "nonnegative", "unit"]

_MAX_NAME = 20
_RESERVED = re.compile(r"sqrt|log\d*|ln|exp|abs|floor|ceil|min|max|and|or|not|in|oo|e|pi")
_SPELLED = {"*": "star", "+": "p", "-": "m", r"\mathrm": "", r"\mathcal": "cal", r"\mathbb": ""}
_INDICES = tuple("cijkst")
_ITERATE = re.compile(r"\(-?(\d*[A-Za-z]|\d+|\\ell|\\tau)([-+,]\w+)?\)")
_POWER = re.compile(r"\(-?(\d+/.+|\\frac.+|1[-+]\\(?!ell|tau)[a-z]+)\)")
_LABELS = ("*", "+", "-", r"\pm", r"\dagger", r"\circ", r"\pi", r"\mathcal", *commands.NAMED)


@dataclass(frozen=True)
class Symbol:
    """A letter with its scripts or, if it has a `kind`, a term that is not read.

    `mentions` holds the letters inside it, on which its value may depend. The value of an average
    or an extreme lies among those of its `body`, and a sum has the sign of its `body`. `head` is
    the function of which it is a value, or the operator with its scripts, which binds `indices`.
    """

    latex: str
    mentions: frozenset[str]
    kind: str = ""
    range: Range = ""
    body: Term | None = None
    head: str = ""
    indices: frozenset[str] = frozenset()


def is_label(item: Item) -> bool:
    """Whether a superscript is part of the name, as in x^*, x^{(i)} and Q_h^k, and no exponent."""
    if len(item.sup) != 1:
        return any(part.text == "," for part in item.sup)
    (mark,) = item.sup
    if item.text == "e" and not item.sub and mark.text in ("(", r"\pi"):
        return _ITERATE.fullmatch(spell(item.sup)) is not None
    if _POWER.fullmatch(spell(item.sup)):
        return False
    if mark.text == r"\mathrm":
        return len(spell(mark.args[0])) > 1
    indexed = bool(item.sub) and not item.sub[0].is_number and mark.text in _INDICES
    return mark.text in _LABELS or (mark.text == "(" and not mark.sup) or indexed


def stem(item: Item) -> Item:
    """The symbol without its exponent."""
    return item if is_label(item) else item._replace(sup=())


@dataclass
class Notation:
    """`numbers` and `functions` hold the symbols seen as operands, and seen applied to a letter.

    `variables` holds e or π if the text uses it for something of its own. `special` gives the
    names that the text has for special functions, and `usual` those that are guessed beside a
    logarithm. `base` is that of a plain logarithm, if the text gives 2 or 10.
    `declared` holds the user's word on whether a symbol is a function. A text `has_residues` if
    it speaks of arithmetic in which numerals mean something else. `indexed` holds the symbols
    whose superscripts count the members of a sequence, as those of q^1 and ‖w^t‖ do.
    """

    symbols: dict[str, Symbol] = field(default_factory=dict)
    numbers: set[str] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)
    variables: set[str] = field(default_factory=set)
    indexed: set[str] = field(default_factory=set)
    nonempty: set[str] = field(default_factory=set)
    special: dict[str, str] = field(default_factory=lambda: {r"\Gamma": "gamma"})
    usual: dict[str, str] = field(default_factory=lambda: {"W": "lambertw", r"\Psi": "digamma"})
    base: int | None = None
    has_natural_base: bool = False
    has_matrices: bool = False
    has_residues: bool = False
    declared: dict[str, bool] = field(default_factory=dict)
    _names: dict[str, str] = field(default_factory=dict)

    def observe(self, items: Items) -> None:
        """Note how a formula uses its symbols."""
        for item, after in zip(items, (*items[1:], Item("")), strict=False):
            if item.is_symbol and after.text == "(" and after.inner is not None:
                if len(after.inner) == 1 or any(part.text == "," for part in after.inner):
                    self.functions.add(spell([stem(item)]))
            elif item.is_symbol and len(items) > 1 and after.text not in (":", r"\in", ","):
                self.numbers.add(spell([stem(item)]))
            own = item.sub or after.text in (r"\in", ":", r"\sim", "=") or is_label(item)
            if item.text in ("e", r"\pi") and (own or item.text in self.functions):
                self.variables.add(item.text)
            members = [item] if spell(item.sup) == "1" else []
            if item.text == r"\|" and item.inner:
                members += (run[0] for run in split_at(item.inner, "+", "-") if len(run) == 1)
            self.indexed |= {spell([stem(m)]) for m in members if m.is_symbol and stem(m) != m}
            for part in (*item.args, item.inner or (), item.sup):
                self.observe(part)

    def letter(self, item: Item) -> Term:
        """The variable for a symbol, with its subscript and any label."""
        return self._variable(Symbol(spell([item]), _letters((item,))), _words((item,)))

    def quantity(
        self, items: Items, kind: str, range: Range = "", body: Term | None = None, head: str = ""
    ) -> Term:
        """The variable that stands for a term which is not read."""
        symbol = Symbol(
            spell(items), _letters(items), kind, range, body, head, frozenset(indices(items[0]))
        )
        words = _words(items) if kind in ("value", "E", "P") else ""
        if kind in ("size", "norm"):
            words = f"{kind}_{_words(items)}"
        return self._variable(symbol, words)

    def abbreviation(self, latex: str, kind: str) -> Term:
        """A variable to stand for a term that was read."""
        return self._variable(Symbol(f"{{{latex}}}", frozenset(), kind), "")

    def is_unread(self, name: str) -> bool:
        """Whether a variable stands for a term that is not read."""
        return name in self.symbols and bool(self.symbols[name].kind)

    def arguments(self, name: str) -> set[str]:
        """The names of the letters in a symbol's scripts and brackets, such as the i of a_i."""
        if (symbol := self.symbols.get(name)) is None:
            return set()
        letters = re.findall(r"\\[A-Za-z]+|[A-Za-z]", re.sub(r"^[^_^(\[]*", "", symbol.latex))
        return {
            text.lstrip("\\") for text in symbol.mentions.intersection(letters) - symbol.indices
        }

    def has_terms(self, symbol: Symbol) -> bool:
        """Whether it is a sum over a set that the text calls nonempty."""
        return symbol.kind == "sum" and symbol.head.partition(r"\in ")[2][:-1] in self.nonempty

    def latex(self, name: str) -> str:
        """The LaTeX that a variable stands for."""
        return self.symbols[name].latex if name in self.symbols else name

    def _variable(self, symbol: Symbol, name: str) -> Term:
        """The symbol's variable. With no short spelling, its name is _ and a serial number."""
        if symbol.latex not in self._names:
            usable = len(name) <= _MAX_NAME and re.fullmatch(r"[A-Za-z]\w*'*", name, re.ASCII)
            name = name if usable else f"_{len(self.symbols)}"
            while name in self.symbols or _RESERVED.fullmatch(name):
                name = re.sub("('*)$", r"_\1", name, count=1)
            self._names[symbol.latex], self.symbols[name] = name, symbol
        return variable(self._names[symbol.latex])


def _letters(items: Items) -> frozenset[str]:
    return frozenset(item.text for item in walk(items) if item.is_symbol)


def _words(items: Items, between: str = "_") -> str:
    """A name that recalls the items, such as L_hat_S for a hatted L with the subscript S."""
    words = []
    for item in items:
        text = _SPELLED.get(item.text, item.text.lstrip("\\") if item.inner is None else "")
        parts = [*map(_words, item.args), text, _words(item.inner or ())]
        parts += [_words(item.sub, ""), _words(item.sup, "")]
        if item.text != ",":
            words.append("_".join(filter(None, parts)) + "'" * item.primes)
    name = between.join(words)
    return name.replace("'", "") + "'" * name.count("'")
