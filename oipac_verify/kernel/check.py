"""The kernel's entry point: judge a statement by evidence that is not trusted."""

from __future__ import annotations

from collections.abc import Sequence

from oipac_verify.errors import UndecidedError
from oipac_verify.kernel import evidence
from oipac_verify.kernel.calculus import is_continuous
from oipac_verify.kernel.judgement import Judgement, Step
from oipac_verify.kernel.points import is_undefined, truth
from oipac_verify.kernel.rules import infer, is_immediate
from oipac_verify.kernel.sequent import FALSE, FaultyEvidenceError, Sequent, domain_conditions
from oipac_verify.kernel.smtlib import Encoding
from oipac_verify.kernel.terms import ZERO, Comparison, Statement, Term, apply
from oipac_verify.runtime.deadline import Deadline

__all__ = ["MAX_TERM_SIZE", "check", "confirm", "obligations"]

#: Symbols in one side of a comparison within a proof, when written out.
MAX_TERM_SIZE = 200_000


class _Transcript:
    """Checks proof trees, and numbers their steps so that each follows those it uses."""

    def __init__(self, deadline: Deadline) -> None:
        self.steps: list[Step] = []
        self._deadline = deadline
        self._numbers: dict[Sequent, int] = {}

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
        uses = self.check_all(inference.premises, () if proof is None else proof.premises)
        return self.conclude(sequent, rule, inference.reason, uses, inference.smtlib)

    def conclude(
        self, claim: Sequent, rule: str, reason: str, uses: tuple[int, ...], smtlib: str | None
    ) -> int:
        number = self._numbers[claim] = len(self.steps) + 1
        self.steps.append(Step(number, str(claim), rule, reason, uses, smtlib))
        return number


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


def _require(item: Comparison, point: evidence.Point, allowed: tuple[str, ...]) -> None:
    found = truth(item.substitute(point))
    if found == "unknown":
        raise UndecidedError(f"{item} could not be decided at the given point")
    if found not in allowed:
        raise FaultyEvidenceError(f"{item} is {found} at the given point")


def _locate(
    statement: Statement, point: evidence.Point, assumptions_are: tuple[str, ...] = ("true",)
) -> tuple[tuple[str, Term], ...]:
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
    return Judgement("proved", reason, steps=tuple(transcript.steps))


def _refuted(statement: Statement, found: evidence.Refuted) -> Judgement:
    witness = _locate(statement, found.witness)
    outcomes = {truth(goal.substitute(found.witness)): goal for goal in statement.goals}
    if "false" in outcomes:
        return Judgement("refuted", f"{outcomes['false']} is false{_at(witness)}", witness)
    if "unknown" in outcomes:
        raise UndecidedError("the goal could not be decided at the witness")
    raise FaultyEvidenceError("no goal is false at the witness")


def _parts(statement: Statement) -> tuple[Term, ...]:
    return Sequent(statement.assumptions + statement.goals, FALSE).terms


def _undefined(statement: Statement, found: evidence.Undefined) -> Judgement:
    witness = _locate(statement, found.witness, ("true", "undefined"))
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
        if term.op == "/" and is_continuous(term.args[1]):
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
    return Judgement("ill-posed", reason, steps=tuple(transcript.steps))


def confirm(statement: Statement, found: evidence.Evidence, deadline: Deadline) -> Judgement:
    """Judge by decoded evidence; raises `FaultyEvidenceError` or `UndecidedError` if it fails."""
    match found:
        case evidence.Proved():
            return _proved(statement, found, deadline)
        case evidence.Refuted():
            return _refuted(statement, found)
        case evidence.Undefined():
            return _undefined(statement, found)
        case evidence.Pole():
            return _pole(statement, found)
        case evidence.Contradictory():
            return _contradictory(statement, found, deadline)
    return Judgement("unknown", "neither a proof nor a counterexample was found")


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
        return confirm(statement, evidence.decode(data, statement), Deadline(seconds))
    except FaultyEvidenceError as error:
        return Judgement("unknown", str(error), rejected=True)
    except UndecidedError as error:
        return Judgement("unknown", f"the evidence could not be checked: {error}")
    except RecursionError:
        return Judgement("unknown", "the evidence could not be checked: it nests too deeply")
