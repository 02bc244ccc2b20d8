"""The format of evidence: proof trees and points, as JSON. docs/proof-rules.md describes it."""

from __future__ import annotations

from typing import Annotated, Any, Literal, TypeAlias

import msgspec

from oipac_verify.errors import InputError
from oipac_verify.kernel.sequent import FaultyEvidenceError
from oipac_verify.kernel.smtlib import DEFAULT_BITS
from oipac_verify.kernel.syntax import parse_comparisons, parse_term
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Statement, Term

__all__ = [
    "Algebra",
    "Cases",
    "Contradictory",
    "Converges",
    "Diverges",
    "Enclose",
    "Evidence",
    "Exponentiate",
    "Fact",
    "Fade",
    "Have",
    "Idea",
    "Induction",
    "Instance",
    "Limit",
    "Monotone",
    "Point",
    "Pole",
    "Positive",
    "Proof",
    "Proved",
    "Refuted",
    "Replace",
    "Rewrite",
    "Rule",
    "Split",
    "Substitute",
    "Summand",
    "Telescope",
    "Undefined",
    "Unknown",
    "decode",
    "encode",
]

Point: TypeAlias = dict[str, Term]
Idea: TypeAlias = Literal[
    "am-gm",
    "cauchy-schwarz",
    "holder",
    "homogenization",
    "logarithms",
    "ordering",
    "powers",
    "root bounds",
    "substitution",
    "symmetry",
    "tangent line",
]


class _Strict(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Rule(_Strict, frozen=True, kw_only=True, tag_field="rule", tag=str.lower):
    """A node of a proof: a rule, its parameters, and a proof of each premise that it leaves.

    `idea` names, for a reader, the method that begins at this node. No check looks at it.
    """

    premises: tuple[Proof, ...] = ()
    idea: Idea | None = None


class Algebra(Rule, frozen=True):
    """z3 finds no violation, without the hypotheses at the positions in `ignore`.

    `run` is only a hint, at the run of z3 to make if its default one gives no answer.
    """

    linear: bool = False
    integers: bool = False
    facts: bool = False
    bits: Annotated[int, msgspec.Meta(ge=16, le=4096)] = DEFAULT_BITS
    ignore: tuple[int, ...] = ()
    run: Annotated[int, msgspec.Meta(ge=0, le=2**20)] = 0


class Enclose(Rule, frozen=True):
    """The variables lie in `box`, and there enclosures show the goal."""

    box: dict[str, tuple[Term, Term]]


class Have(Rule, frozen=True):
    """Show `claim` first, then use it."""

    claim: Comparison


class Cases(Rule, frozen=True):
    """Show the goal where `case` holds, and where it does not."""

    case: Comparison


class Instance(Rule, frozen=True):
    """Show the lemma from `assume` to `show`, then use it with `values` for its variables."""

    assume: tuple[Comparison, ...]
    show: Comparison
    values: Point = {}


class Replace(Rule, frozen=True):
    """Show `old` == `new`, then write the one for the other."""

    old: Term
    new: Term


class Rewrite(Rule, frozen=True):
    """The goal is `factor` times `to`, by the normal form under `signs`."""

    to: Comparison
    factor: Term = ONE
    signs: tuple[Comparison, ...] = ()


class Monotone(Rule, frozen=True):
    """The goal holds where `variable` is `anchor`, and only gains on the way to its value."""

    variable: str
    fresh: str
    anchor: Term
    rising: bool
    strict: bool = False
    vanishing: tuple[Term, ...] = ()


class Summand(_Strict, frozen=True):
    """The gaps of `facts`, times the quadratic form in `basis` whose lower triangle is `gram`."""

    facts: tuple[Comparison, ...] = ()
    basis: Annotated[tuple[Term, ...], msgspec.Meta(min_length=1)] = (ONE,)
    gram: tuple[tuple[Term, ...], ...] = ((ONE,),)


class Positive(Rule, frozen=True):
    """The gap times `multipliers` is the `summands` plus products of `facts`, none negative.

    Each summand is taken as written, and again under each substitution in `symmetries`.
    """

    facts: tuple[Comparison, ...] = ()
    summands: tuple[Summand, ...] = ()
    multipliers: tuple[Term, ...] = ()
    symmetries: tuple[Point, ...] = ()


class Fact(Rule, frozen=True):
    """Use the law of this `name`, with `values` for its a, b and c."""

    name: str
    values: tuple[Term, Term, Term]


class Induction(Rule, frozen=True):
    """The goal holds where the integer `variable` is `base`, and passes on to the next integer."""

    variable: str
    fresh: str
    base: Term


class Split(Rule, frozen=True):
    """The range of `term` is `empty`, or is in pieces: each cut ends one and starts the next."""

    term: Term
    cuts: tuple[tuple[Term, Term], ...] = ()
    empty: bool = False


class Exponentiate(Rule, frozen=True):
    """The product `term` is exp of the sum of the logs of its factors."""

    term: Term


class Substitute(Rule, frozen=True):
    """Write the variable of the integral `term` as `path`, in which `index` runs between `ends`."""

    term: Term
    index: str
    path: Term
    ends: tuple[Term, Term]


class Fade(_Strict, frozen=True):
    """From `start` to an end of a range, a term is within ±`bound`, which falls at this `rate`.

    That is shown by its derivative or, in a sum and if `stepwise`, from one term to the next.
    """

    bound: Term
    start: Term
    rate: Term
    stepwise: bool = False


class Limit(_Strict, frozen=True):
    """A primitive is `value` plus `parts`, each of which fades to zero at an end of a range."""

    value: Term
    parts: Annotated[tuple[tuple[Term, Fade], ...], msgspec.Meta(min_length=1)]


class Telescope(Rule, frozen=True):
    """Compare weighted sums or integrals, `terms`, with the change of a `primitive` in `index`."""

    terms: Annotated[tuple[tuple[Term, Term], ...], msgspec.Meta(min_length=1)]
    relation: Literal["<", "<=", "==", ">=", ">"]
    index: str
    primitive: Term = ZERO
    limits: tuple[Limit | None, Limit | None] = (None, None)


class Converges(Rule, frozen=True):
    """The body, in `index`, fades at each end at which a series or integral is improper."""

    index: str
    fades: tuple[Fade | None, Fade | None] = (None, None)


class Diverges(Rule, frozen=True):
    """From `start` to the lower or `upper` end, the body is too large by a measure `size`."""

    index: str
    upper: bool
    start: Term
    size: Term
    swinging: bool = False


#: None stands for a routine step, which the kernel does unaided.
Proof: TypeAlias = (
    Algebra
    | Enclose
    | Have
    | Cases
    | Instance
    | Replace
    | Rewrite
    | Monotone
    | Positive
    | Fact
    | Induction
    | Split
    | Exponentiate
    | Substitute
    | Telescope
    | Converges
    | Diverges
    | None
)


class _Claimed(_Strict, frozen=True, tag_field="verdict", tag=str.lower):
    pass


class Proved(_Claimed, frozen=True):
    """Proofs that the terms are defined, with assumptions taken in `order`, and of the goals.

    `example` meets the assumptions; without one, z3 must find them satisfiable.
    """

    order: tuple[int, ...]
    example: Point | None
    premises: tuple[Proof, ...]


class Refuted(_Claimed, frozen=True):
    """A point at which the assumptions hold and a goal fails.

    Where arithmetic cannot show that, `premises` prove the negation of the goal at position `goal`.
    """

    witness: Point
    goal: int | None = None
    premises: tuple[Proof, ...] = ()


class Undefined(_Claimed, frozen=True):
    """A point at which no assumption is false, and some term is undefined.

    If that is a sum or integral, `term`, then its body is undefined where the index is `at`, or
    else `premises` prove that it diverges.
    """

    witness: Point
    term: Term | None = None
    at: Term | None = None
    premises: tuple[Proof, ...] = ()


class Pole(_Claimed, frozen=True):
    """Two points between which no assumption is false, and at which a divisor differs in sign."""

    start: Point
    end: Point


class Contradictory(_Claimed, frozen=True):
    """A proof that the assumptions have no solution."""

    proof: Proof


class Unknown(_Claimed, frozen=True):
    """Nothing was found."""


Evidence: TypeAlias = Proved | Refuted | Undefined | Pole | Contradictory | Unknown


class _Scope:
    """Proofs may bring in variables of their own, so only undeclared constants are not names."""

    def __init__(self, statement: Statement) -> None:
        self._constants = {"e", "pi", "π"}.difference(statement.names)

    def __contains__(self, name: object) -> bool:
        return name not in self._constants


def encode(evidence: Evidence) -> dict[str, Any]:
    """Evidence as plain JSON data, with terms as text."""
    data: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(evidence, enc_hook=str))
    return data


def decode(data: object, statement: Statement) -> Evidence:
    """Read untrusted JSON data strictly; raises `FaultyEvidenceError` at any fault."""
    scope = _Scope(statement)
    read: dict[tuple[type, str], Term | Comparison] = {}

    def from_text(kind: type, text: object) -> Term | Comparison:
        if not isinstance(text, str):
            raise TypeError("expected a formula as text")
        if (kind, text) not in read:
            items = (parse_term(text, scope),) if kind is Term else parse_comparisons(text, scope)
            if len(items) != 1:
                raise InputError("expected one comparison, not a chain")
            read[kind, text] = items[0]
        return read[kind, text]

    try:
        evidence: Evidence = msgspec.convert(data, Evidence, dec_hook=from_text)
    except (msgspec.ValidationError, RecursionError, UnicodeError) as error:
        raise FaultyEvidenceError(f"the evidence is malformed: {str(error)[:300]!r}") from None
    return evidence
