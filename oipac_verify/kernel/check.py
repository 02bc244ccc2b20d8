"""The kernel's entry point: judge a statement by evidence that is not trusted."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from oipac_verify.errors import LimitError, UndecidedError
from oipac_verify.kernel import evidence
from oipac_verify.kernel.calculus import jumps
from oipac_verify.kernel.judgement import Judgement, Step, Verdict
from oipac_verify.kernel.points import is_undefined, truth
from oipac_verify.kernel.rules import infer, is_immediate
from oipac_verify.kernel.sequent import (
    FALSE,
    FaultyEvidenceError,
    Sequent,
    domain_conditions,
    wholeness,
)
from oipac_verify.kernel.smtlib import Encoding
from oipac_verify.kernel.terms import BINDERS, ZERO, Comparison, Statement, Term, apply, variable
from oipac_verify.kernel.unknowns import grounded
from oipac_verify.runtime.deadline import Deadline

__all__ = ["MAX_TERM_SIZE", "check", "closed_obligations", "confirm", "obligations"]

#: Symbols in one side of a comparison within a proof, when written out.
MAX_TERM_SIZE = 200_000

_Witness = tuple[tuple[str, Term], ...]


class _Transcript:
    """Checks proof trees, and numbers their steps so that each follows those it uses."""

    def __init__(self, deadline: Deadline) -> None:
        self.steps: list[Step] = []
        self._deadline = deadline
        self._numbers: dict[Sequent, int] = {}
        self._cited: list[str] = []

    def check_all(
        self, sequents: Sequence[Sequent], proofs: Sequence[evidence.Proof]
    ) -> tuple[int, ...]:
        """Check a proof of each sequent, and return the numbers of the steps that state them."""
        if len(sequents) != len(proofs):
            raise FaultyEvidenceError(f"{len(sequents)} premises have {len(proofs)} proofs")
        pairs = zip(sequents, proofs, strict=True)
        numbers = [self._check(*pair) for pair in pairs if not is_immediate(pair[0])]
        return tuple(dict.fromkeys(numbers))

    def _check(self, sequent: Sequent, proof: evidence.Proof) -> int:
        if sequent in self._numbers:
            return self._numbers[sequent]
        self._deadline.remaining()
        if any(term.size > MAX_TERM_SIZE for term in sequent.terms):
            raise UndecidedError(f"a term of the proof has more than {MAX_TERM_SIZE} symbols")
        rule = "routine" if proof is None else type(proof).__name__.lower()
        try:
            inference = infer(sequent, proof, self._deadline)
        except FaultyEvidenceError as error:
            raise FaultyEvidenceError(f"rule {rule} fails on '{sequent}': {error}") from None
        self._cited.append(inference.cited)
        uses = self.check_all(inference.premises, () if proof is None else proof.premises)
        return self.conclude(sequent, rule, inference.reason, uses, inference.smtlib)

    def conclude(
        self, claim: Sequent, rule: str, reason: str, uses: tuple[int, ...], smtlib: str | None
    ) -> int:
        number = self._numbers[claim] = len(self.steps) + 1
        self.steps.append(Step(number, str(claim), rule, reason, uses, smtlib))
        return number

    def judgement(
        self, verdict: Verdict, reason: str, witness: _Witness | None = None
    ) -> Judgement:
        """The verdict with these steps, and with whatever they cite."""
        cited = tuple(dict.fromkeys(filter(None, self._cited)))
        reason += f"; this cites, without proof, {' and '.join(cited)}" if cited else ""
        return Judgement(verdict, reason, witness, tuple(self.steps), cited=cited)


def obligations(statement: Statement, order: Sequence[int]) -> list[Sequent]:
    """The sequents that prove a statement, with its assumptions taken in `order`.

    Each assumption must be defined given those before it, and each goal given them all; the
    goals themselves come last. So wherever a term is undefined, some assumption is false.
    """
    if sorted(order) != list(range(len(statement.assumptions))):
        raise FaultyEvidenceError("the order does not list each assumption once")
    known, sequents = Sequent((), FALSE, statement.integers), []
    for assumption in (statement.assumptions[index] for index in order):
        sequents += known.admitting(assumption.sides)
        known = known.showing(FALSE, assumption)
    known = known.showing(FALSE, *statement.facts)
    sequents += known.admitting(side for goal in statement.goals for side in goal.sides)
    return sequents + [known.showing(goal) for goal in statement.goals]


def closed_obligations(claim: Comparison) -> list[Sequent]:
    """The sequents that prove a comparison without variables to be defined and true."""
    return obligations(Statement((), (), (claim,)), ())


def _require(item: Comparison, point: evidence.Point, allowed: tuple[str, ...]) -> None:
    found = truth(item.substitute(point))
    if found == "unknown":
        raise UndecidedError(f"{item} could not be decided at the given point")
    if found not in allowed:
        raise FaultyEvidenceError(f"{item} is {found} at the given point")


def _locate(
    statement: Statement, point: evidence.Point, assumptions_are: tuple[str, ...] = ("true",)
) -> _Witness:
    """Confirm that a point has a defined value of the right sort for each variable."""
    if point.keys() != set(statement.names) or any(value.variables for value in point.values()):
        raise FaultyEvidenceError("the point must give each variable, and no other, a number")
    for name, value in point.items():
        same = apply("floor", value) if name in statement.integers else value
        _require(Comparison(same, "==", value), {}, ("true",))
    for assumption in statement.assumptions:
        _require(assumption, point, assumptions_are)
    return tuple((name, point[name]) for name in statement.names)


def _at(witness: Sequence[tuple[str, Term]]) -> str:
    return " at " + ", ".join(f"{name} = {value}" for name, value in witness) if witness else ""


def _require_solvable(statement: Statement, deadline: Deadline) -> None:
    from oipac_verify.kernel.solver import solve

    everything = Sequent(statement.assumptions, FALSE, statement.integers)
    encoding = Encoding(everything, integers=True)
    if not encoding.is_exact or solve(encoding.script, deadline, range(2**20)).status != "sat":
        raise FaultyEvidenceError("nothing shows that the assumptions have a solution")


def _proved(statement: Statement, found: evidence.Proved, deadline: Deadline) -> Judgement:
    transcript = _Transcript(deadline)
    sequents = obligations(statement, found.order)
    transcript.check_all(sequents, found.premises)
    for goal in sequents[-len(statement.goals) :]:
        if is_immediate(goal):
            transcript.conclude(goal, "routine", "an assumption, or exact arithmetic", (), None)
    if found.example is None:
        _require_solvable(statement, deadline)
        example = ""
    else:
        example = _at(_locate(statement, found.example))
    reason = "every term is defined and the claim holds"
    if statement.assumptions:
        reason += f" wherever the assumptions do; they can be met{example}"
    return transcript.judgement("proved", reason)


def _refuted(statement: Statement, found: evidence.Refuted, deadline: Deadline) -> Judgement:
    witness = _locate(statement, found.witness)
    if found.goal is not None:
        if found.goal not in range(len(statement.goals)):
            raise FaultyEvidenceError(f"there is no goal at position {found.goal}")
        goal, transcript = statement.goals[found.goal], _Transcript(deadline)
        transcript.check_all(
            closed_obligations(goal.substitute(found.witness).negated()), found.premises
        )
        return transcript.judgement("refuted", f"{goal} is false{_at(witness)}", witness)
    outcomes = {truth(goal.substitute(found.witness)): goal for goal in statement.goals}
    if "false" in outcomes:
        return Judgement("refuted", f"{outcomes['false']} is false{_at(witness)}", witness)
    if "unknown" in outcomes:
        raise UndecidedError("the goal could not be decided at the witness")
    raise FaultyEvidenceError("no goal is false at the witness")


def _parts(statement: Statement) -> tuple[Term, ...]:
    return Sequent(statement.assumptions + statement.goals, FALSE).terms


def _improper(
    term: Term, found: evidence.Undefined, witness: _Witness, deadline: Deadline
) -> Judgement:
    """A sum, product or integral diverges, or its body is undefined at a point of its range."""
    closed, transcript = term.substitute(found.witness), _Transcript(deadline)
    if found.at is None:
        converges = apply("converges", *closed.args, leaf=closed.leaf)
        transcript.check_all(closed_obligations(Comparison(converges, "<=", ZERO)), found.premises)
        return transcript.judgement("ill-posed", f"{term} diverges{_at(witness)}", witness)
    index, point = variable("i"), {"i": found.at}
    # A range that is the whole line has no ends against which an undefined point would fail.
    _require(Comparison(index, "==", index), point, ("true",))
    inside = (
        [*where.hypotheses, *(wholeness(index) for _ in where.integers)]
        for where in Sequent((), FALSE).within(closed, index)
    )
    if not any(all(truth(item.substitute(point)) == "true" for item in items) for items in inside):
        raise FaultyEvidenceError(f"{found.at} is not in the range of {term}")
    _require(Comparison(closed.body(index), "==", ZERO), point, ("undefined",))
    reason = f"the body of {term} is undefined where {term.binding.index} = {found.at}"
    return Judgement("ill-posed", reason + _at(witness), witness)


def _undefined(statement: Statement, found: evidence.Undefined, deadline: Deadline) -> Judgement:
    witness = _locate(statement, found.witness, ("true", "undefined"))
    if found.term in _parts(statement) and found.term.op in BINDERS:
        return _improper(found.term, found, witness, deadline)
    for term in _parts(statement):
        if any(domain_conditions(term)) and is_undefined(term.substitute(found.witness)):
            return Judgement("ill-posed", f"{term} is undefined{_at(witness)}", witness)
    raise FaultyEvidenceError("no term is undefined at the witness")


def _pole(statement: Statement, found: evidence.Pole) -> Judgement:
    """On the segment the divisor is somewhere undefined, or else continuous and so somewhere 0."""
    from oipac_verify.kernel.boxes import holds_between

    ends = (found.start, found.end)
    start, end = (_locate(statement, point) for point in ends)
    moving = {name for name in statement.names if found.start[name] is not found.end[name]}
    at_risk = (item for item in statement.assumptions if item.variables & moving)
    if moving & statement.integers or not all(holds_between(item, *ends) for item in at_risk):
        raise FaultyEvidenceError("the segment may leave the domain of the claim")
    for term in _parts(statement):
        if term.op == "/" and not jumps(term.args[1], moving):
            first, last = (term.args[1].substitute(point) for point in ends)
            if truth(Comparison(first * last, "<", ZERO)) == "true":
                reason = f"{term} is undefined between the points{_at(start)} and{_at(end)}"
                return Judgement("ill-posed", reason)
    raise FaultyEvidenceError("no continuous divisor changes sign on the segment")


def _contradictory(
    statement: Statement, found: evidence.Contradictory, deadline: Deadline
) -> Judgement:
    transcript = _Transcript(deadline)
    transcript.check_all([Sequent(statement.assumptions, FALSE, statement.integers)], [found.proof])
    reason = "the assumptions contradict one another"
    return transcript.judgement("ill-posed", reason)


def confirm(statement: Statement, found: evidence.Evidence, deadline: Deadline) -> Judgement:
    """Judge by decoded evidence; raises `FaultyEvidenceError` or `UndecidedError` if it fails."""
    match found:
        case evidence.Proved():
            return _proved(statement, found, deadline)
        case evidence.Refuted():
            return _refuted(statement, found, deadline)
        case evidence.Undefined():
            return _undefined(statement, found, deadline)
        case evidence.Pole():
            return _pole(statement, found)
        case evidence.Contradictory():
            return _contradictory(statement, found, deadline)
    return Judgement("unknown", "neither a proof nor a counterexample was found")


def _named(judgement: Judgement, values: dict[str, Term]) -> Judgement:
    """The judgement in terms of the values of unknown functions, for which variables stood."""
    if not values:
        return judgement
    reason = re.sub(r"\w+'*", lambda word: str(values.get(word[0], word[0])), judgement.reason)
    pairs = judgement.witness
    witness = pairs and tuple((str(values.get(name, name)), value) for name, value in pairs)
    return replace(judgement, reason=reason, witness=witness)


def check(statement: Statement, data: object, seconds: float) -> Judgement:
    """Judge `statement` by the JSON evidence `data`, in about `seconds` at most.

    Faulty evidence raises nothing: it gives ``unknown``, with `rejected` set and the fault as
    the reason. The cost is that of the z3 and Arb steps in the evidence; nothing is searched.

    >>> from oipac_verify.kernel.syntax import parse_statement
    >>> claim = parse_statement({"x": "real"}, ["x > 0"], "log(x) < x - 1")
    >>> check(claim, {"verdict": "refuted", "witness": {"x": "1"}}, 5).reason
    'log(x) < x - 1 is false at x = 1'
    """
    try:
        plain, values = grounded(statement)
        return _named(confirm(plain, evidence.decode(data, plain), Deadline(seconds)), values)
    except FaultyEvidenceError as error:
        return Judgement("unknown", str(error), rejected=True)
    except (UndecidedError, LimitError) as error:
        return Judgement("unknown", f"the evidence could not be checked: {error}")
    except RecursionError:
        return Judgement("unknown", "the evidence could not be checked: it nests too deeply")
