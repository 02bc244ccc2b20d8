"""How much alarm a counterexample deserves: none, a suspicion, or a refutation."""

import math
import re
from collections.abc import Collection, Iterator
from fractions import Fraction

from oipac_verify.kernel.points import truth
from oipac_verify.kernel.terms import (
    ONE,
    ZERO,
    Comparison,
    Statement,
    Term,
    apply,
    number,
    subterms,
    variable,
)
from oipac_verify.papers.claims import Wording
from oipac_verify.papers.context import mentioned
from oipac_verify.papers.intervals import narrowed
from oipac_verify.papers.steps import Step

__all__ = ["MISSING", "excuse", "excuse_at", "guesses", "is_rounded", "reservation", "unmet"]

MISSING = "it needs a condition that was not found"

_COUNT = re.compile(r"[dkmnHKMNT](_.*)?")
_LARGE = re.compile(r"[A-Z](_\w)?")
_SMALL = re.compile(r"((var)?epsilon|delta|gamma|eta|alpha|beta|p|q)(_.*|'*)")
_ANY_SIGN = re.compile(r"[abcuvwxyz](_\d)?")
_THOUSANDS = re.compile(r"(?<![\d.])[1-9]\d{0,2}[.,]\d{3}(?!\d)")
_SETTLED = ("the argument", "the divisor", "the exponent", "the next word", "angles")
"""The doubts about a reading that a near miss settles."""
_NEAR = 1.25
"""A number that is off by less than this factor looks like a slip wherever it stands."""
_SLIP = 12.0
"""One that is off by less than this looks like a slip if the step follows on from others."""


def guesses(step: Step, statement: Statement) -> list[Comparison]:
    """Conditions that the paper may mean without saying so here. No proof assumes them."""
    context, names = step.context, frozenset(statement.names)
    if context.confirmed:
        return []
    soft = [c for c in context.conditions(names, soft=True) if c.variables <= names]
    free = {name for name in names if narrowed(name, soft, lambda _: (0, 0))[0] == -math.inf}
    usual = (c for name in sorted(free - context.of_sort("real")) for c in _usual(name, step, soft))
    return [guess for guess in (*soft, *usual) if guess not in statement.assumptions]


def _usual(name: str, step: Step, stated: list[Comparison]) -> Iterator[Comparison]:
    """What a letter usually stands for, if the paper gives it no lower bound."""
    if step.context.notation.is_unread(name) or step.context.interval(name, ())[0] == 0:
        yield Comparison(variable(name), ">", ZERO)
    elif _COUNT.fullmatch(name):
        yield Comparison(variable(name), ">=", number(2))
    elif _LARGE.fullmatch(name) and not step.alone:
        yield Comparison(variable(name), ">=", ONE)
    elif not (step.alone and _ANY_SIGN.fullmatch(name)):
        yield Comparison(variable(name), ">", ZERO)
    if _SMALL.fullmatch(name) and name not in mentioned(stated):
        yield Comparison(variable(name), "<", ONE)


def excuse(
    step: Step, goal: Comparison, facts: Collection[Comparison] = (), factor: float | None = None
) -> str:
    """Why a counterexample to this step is no cause for alarm; nothing if it is one.

    A step looks wrong if both sides speak of the same things, or if one of its numbers is to
    blame. `factor` is by how many times that number must change to mend the step, if one can.
    """
    typed, context, factor = step.typed or goal, step.context, factor or math.inf
    if context.confirmed or step.is_closed:
        return ""
    one_sided, loose = goal.left.variables ^ goal.right.variables, step.loose(goal)
    if step.hedged and factor >= _NEAR and not loose:
        return "it does not always hold, but the sentence may not assert that it does"
    # A symbol that is a whole side, and is not on the other, is what the step tells us about.
    pairs = (typed.sides, typed.sides[::-1])
    lone = {a.name for a, b in pairs if a.op == "variable" and a.name not in b.variables}
    if lone and goal.sign == "==":
        return f"it may set {context.notation.latex(min(lone))}, or need an argument about it"
    if not one_sided:
        return ""
    if not loose and not lone and goal.sign != "==":
        # Any two of these make it likely that the whole context is known.
        signs = (one_sided <= context.stated, step.alone, factor < math.inf)
        if sum(signs) >= 2:
            return ""
    # Sums of one term over two ranges are related in a way that no earlier step need state.
    bodies = [body for name in loose if (body := context.notation.symbols[name].body)]
    tied = mentioned(facts) if len(set(bodies)) == len(bodies) else set()
    unsettled = (loose | lone) & typed.variables
    is_settled = (unsettled or one_sided) <= tied | context.determined
    if factor < (_SLIP if is_settled else 0 if lone & unsettled else _NEAR):
        return ""
    shown = [context.notation.latex(name) for name in sorted(loose or lone or one_sided)]
    listed = ", ".join(text if len(text) < 40 else text[:37] + "…" for text in shown[:3])
    return f"it needs an argument about {listed}" + ", and more" * (len(shown) > 3)


def excuse_at(
    step: Step, statement: Statement, facts: Collection[Comparison], point: dict[str, Term]
) -> str:
    """The same for a counterexample that the samples missed, and that the prover found."""
    goal = statement.goals[0]
    if step.context.confirmed or step.is_closed:
        return ""
    is_equal = truth(Comparison(goal.left, "==", goal.right).substitute(point)) == "true"
    if is_equal and (_has_unread(step, statement) or not step.alone):
        return "its sides can be equal, in a case that the paper may rule out"
    return unmet(step, statement, point) or excuse(step, goal, facts, factor=1)


def unmet(step: Step, statement: Statement, point: dict[str, Term]) -> str:
    """The reason to give if a counterexample breaks one of the guesses; otherwise nothing."""
    for guess in guesses(step, statement):
        if truth(guess.substitute(point)) == "false":
            text = Wording(statement, step.context.notation).text(guess)
            return f"{MISSING}, such as {text}"
    return ""


def is_rounded(goal: Comparison, miss: float) -> bool:
    """Whether an equation, which fails by the share `miss`, is right to the digits shown."""
    leaves = (term.leaf for term in subterms(goal.sides))
    decimals = [leaf for leaf in leaves if isinstance(leaf, Fraction) and leaf % 1]
    if goal.sign != "==" or not decimals:
        return False
    if results := set(decimals).intersection(_numerals(goal)):
        return _is_within(goal, number(max(map(_last_place, results))))
    # A decimal with fewer than three digits is seldom a rounded one.
    shares = (_last_place(value) / value for value in decimals)
    return miss < max((share / 2 for share in shares if share <= 0.01), default=0)


def reservation(step: Step, statement: Statement) -> str:
    """What could still save a step that has a counterexample; nothing if it is refuted."""
    goal = statement.goals[0]
    if _has_unread(step, statement) or not (step.is_closed or step.context.confirmed):
        return "it fails under the context that was found"
    if step.context.confirmed:
        return ""
    # Under a wrong reading, the sides would hardly come so close.
    is_slip = goal.sign in (">", ">=") and _is_near(goal)
    if not all(is_slip and doubt.startswith(_SETTLED) for doubt in step.doubts):
        return "it is false as read, but it could be read in another way"
    if step.hedged:
        return "it is false, but the text may not assert it as it stands"
    if _THOUSANDS.search(step.latex) and not is_slip:
        return "it is false, but a point or a comma may set off thousands"
    numerals, notation = _numerals(goal), step.context.notation
    modular = notation.has_residues and goal.sign in ("==", "!=")
    if modular or (len(numerals) == 2 and _is_no_slip(step, goal, max(numerals))):
        return "it is false, but the numbers may stand for something else"
    is_open = re.search(r"\\log(?!_)", step.latex) and not notation.has_natural_base
    for base in ((2,) if is_slip else (2, 10)) if is_open else ():
        rebased: dict[Term, Term] = {}
        for term in (term for term in subterms(goal.sides) if term.op == "log"):
            rebased[term] = apply("log", term.args[0].replace(rebased)) / apply("log", number(base))
        other = goal.replace(rebased)
        if truth(other) != "false" or (_is_near(other) and not _is_near(goal)):
            return f"it is false for natural logarithms, but may be meant in base {base}"
    is_near = any(n > 2 and _is_within(goal, ONE) for n in numerals if not n % 1)
    if goal.sign == "==" and (is_near or "10^" in step.latex):
        return "it is false, but the number may be rounded"
    return ""


def _is_near(goal: Comparison) -> bool:
    """Whether two numbers differ by no more than a slip would make them."""
    least = apply("min", *(apply("abs", side) for side in goal.sides))
    return _is_within(goal, least * number(Fraction(_NEAR) - 1))


def _is_no_slip(step: Step, goal: Comparison, largest: Fraction) -> bool:
    """Whether two bare numerals, as in 1 < 0, are more likely labels or a supposition's end."""
    if step.alone and not any(entry.role in ("if", "suppose") for entry in step.context.firm):
        return goal.sign == "==" and largest <= 1
    return goal.sign == "==" or largest <= 2


def _has_unread(step: Step, statement: Statement) -> bool:
    return any(map(step.context.notation.is_unread, statement.names))


def _numerals(goal: Comparison) -> list[Fraction]:
    return [side.leaf for side in goal.sides if isinstance(side.leaf, Fraction)]


def _is_within(goal: Comparison, distance: Term) -> bool:
    return truth(Comparison(apply("abs", goal.gap), "<", distance)) == "true"


def _last_place(value: Fraction) -> Fraction:
    """The unit of a decimal's last digit."""
    return next(unit for k in range(10**4) if not value % (unit := Fraction(1, 10**k)))
