"""A checked proof tree, told from the goal downwards, without its routine side conditions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import islice
from typing import TypeAlias

from oipac_verify.kernel import evidence
from oipac_verify.kernel.check import obligations
from oipac_verify.kernel.evidence import Proof
from oipac_verify.kernel.rules import infer, is_immediate
from oipac_verify.kernel.sequent import FALSE, Sequent
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Statement, Term, variable
from oipac_verify.report.figures.formulas import Sentence
from oipac_verify.report.proofs.simplifying import simpler, simpler_comparison
from oipac_verify.report.proofs.squares import squares
from oipac_verify.runtime.deadline import Deadline

__all__ = ["Narrative", "narrate"]

_SECONDS = 60
_MOST_SQUARES = 8
_LONGEST_SQUARES = 400
_METHODS = {
    "am-gm": "the inequality of arithmetic and geometric means",
    "cauchy-schwarz": "the Cauchy-Schwarz inequality",
    "holder": "Hölder's inequality",
    "homogenization": "making the claim homogeneous",
    "logarithms": "taking logarithms",
    "ordering": "putting the variables in order",
    "powers": "raising both sides to a power",
    "root bounds": "bounding each root",
    "substitution": "a change of variables",
    "tangent line": "a tangent line",
}

_Premise: TypeAlias = tuple[Sequent, Proof]


@dataclass
class Narrative:
    """The methods of a proof, most important first, and its steps with labels such as "2.1"."""

    methods: list[str] = field(default_factory=list)
    steps: list[tuple[str, Sentence]] = field(default_factory=list)

    @property
    def idea(self) -> str:
        """The proof in one sentence."""
        methods = list(dict.fromkeys(self.methods))[:4]
        return f"Idea: {', then '.join(methods) or 'algebra alone'}."


def narrate(statement: Statement, data: Mapping[str, object]) -> Narrative:
    """The story of evidence by which the kernel has proved this statement."""
    found = evidence.decode({key: item for key, item in data.items() if key != "uses"}, statement)
    teller = _Teller()
    if isinstance(found, evidence.Proved):
        premises = list(zip(obligations(statement, found.order), found.premises, strict=True))
        count = len(statement.goals)
        labels = _labels("")
        teller.asides(premises[:-count], labels)
        for goal, node in premises[-count:]:
            if count > 1:
                teller.branch(("We show ", goal.goal, "."), (goal, node), labels)
            else:
                teller.tell((goal, node), labels)
    return teller.story


def _labels(outer: str) -> Iterator[str]:
    return (f"{outer}{position}." for position in range(1, 10**6))


def _is_routine(premise: _Premise) -> bool:
    return is_immediate(premise[0]) or _is_plain(premise[1])


def _is_plain(node: Proof) -> bool:
    """Whether a proof is algebra that a reader would not want to see."""
    is_algebra = isinstance(node, evidence.Algebra | evidence.Rewrite | evidence.Replace) or (
        isinstance(node, evidence.Positive) and not node.summands
    )
    return node is None or (is_algebra and all(map(_is_plain, node.premises)))


def _why(premise: _Premise) -> str:
    """What settles a routine premise."""
    sequent, node = premise
    if is_immediate(sequent):
        return "by arithmetic" if sequent.goal.gap.rational is not None else "by what is known"
    if isinstance(node, evidence.Positive):
        return "since, multiplied out, each of its terms has the right sign"
    if isinstance(node, evidence.Algebra) and node.facts:
        return "by the standard bounds on its functions and algebra (z3)"
    if isinstance(node, evidence.Algebra) and node.linear:
        return "by adding up what is known (z3)"
    if node is None and not sequent.goal.variables and sequent.goal != FALSE:
        return "by evaluation"
    return "by algebra (z3)" if isinstance(node, evidence.Algebra | None) else "by rewriting"


def _listed(items: Sequence[Comparison]) -> Sentence:
    return tuple(part for item in items for part in (", ", item))[1:]


class _Teller:
    def __init__(self) -> None:
        self.story = Narrative()
        self._deadline = Deadline(_SECONDS)
        self._told: set[Sequent] = set()

    def say(self, labels: Iterator[str], *sentence: str | Term | Comparison) -> str:
        self.story.steps.append((label := next(labels), sentence))
        return label

    def branch(self, opening: Sentence, premise: _Premise, labels: Iterator[str]) -> None:
        """One step that states a premise, with its proof in steps of its own beneath."""
        if _is_routine(premise):
            self.say(labels, *opening, f" This holds {_why(premise)}.")
        else:
            self.tell(premise, _labels(self.say(labels, *opening)))

    def asides(self, premises: Sequence[_Premise], labels: Iterator[str]) -> None:
        """Those side conditions that take more than routine algebra."""
        for sequent, node in premises:
            if not _is_routine((sequent, node)) and sequent not in self._told:
                opening = ("We need ", simpler_comparison(sequent.goal), ".")
                self.branch(opening, (sequent, node), labels)

    def tell(self, premise: _Premise, labels: Iterator[str]) -> None:
        """The steps that prove a premise whose goal the reader already has before them."""
        sequent, node = premise
        if node is None or _is_routine(premise):
            subject = "This is impossible" if sequent.goal == FALSE else "The goal now holds"
            start = subject if self.story.steps else "It holds"
            self.say(labels, f"{start} {_why(premise)}.")
        elif sequent in self._told:
            self.say(labels, "This was shown above.")
        else:
            if node.idea:
                self.story.methods.append(_METHODS.get(node.idea, node.idea))
            self._rule(sequent, node, labels)
            self._told.add(sequent)

    def _rule(self, sequent: Sequent, node: evidence.Rule, labels: Iterator[str]) -> None:
        if isinstance(node, evidence.Enclose):
            self.story.methods.append("interval arithmetic")
            ends = (
                (", ", variable(name), " from ", low, " to ", high)
                for name, (low, high) in node.box.items()
            )
            box = [part for end in ends for part in end][1:]
            self.say(labels, "Interval arithmetic confirms the goal for ", *box, ".")
            return
        inference = infer(sequent, node, self._deadline)  # type: ignore[arg-type]
        premises = list(zip(inference.premises, node.premises, strict=True))
        match node:
            case evidence.Cases():
                self.story.methods.append("a split into cases")
                self.asides(premises[:-2], labels)
                for case, premise in zip(
                    (node.case, node.case.negated()), premises[-2:], strict=True
                ):
                    self.branch(("Suppose ", simpler_comparison(case), "."), premise, labels)
            case evidence.Have() | evidence.Replace():
                self.asides(premises[:-2], labels)
                self.branch(("We have ", premises[-2][0].goal, "."), premises[-2], labels)
                if isinstance(node, evidence.Replace):
                    self._reduce("Putting this in, we need ", premises[-1], labels)
                else:
                    self.tell(premises[-1], labels)
            case evidence.Instance():
                self.asides(premises[:-2], labels)
                self._lemma(sequent, node, premises[-2], labels)
                if not is_immediate(premises[-1][0]):
                    self.say(labels, "We return to ", simpler_comparison(sequent.goal), ".")
                    self.tell(premises[-1], labels)
            case evidence.Rewrite():
                self.asides(premises[:-1], labels)
                divided = ("Divided by ", simpler(node.factor), ", the goal is ")
                opening = ("Rearranged, the goal is ",) if node.factor is ONE else divided
                self._reduce(opening, premises[-1], labels)
            case evidence.Monotone():
                self.asides(premises[:-2], labels)
                self._slope(sequent, node, premises[-2], premises[-1], labels)
            case evidence.Positive():
                self.asides(premises, labels)
                self._squares(sequent, node, labels)
            case _:
                self._other(inference.reason, node, premises, labels)

    def _reduce(self, opening: Sentence | str, premise: _Premise, labels: Iterator[str]) -> None:
        start = (opening,) if isinstance(opening, str) else opening
        self.say(labels, *start, simpler_comparison(premise[0].goal), ".")
        self.tell(premise, labels)

    def _lemma(
        self, sequent: Sequent, node: evidence.Instance, lemma: _Premise, labels: Iterator[str]
    ) -> None:
        values = [
            Comparison(variable(name), "==", simpler(value))
            for name, value in node.values.items()
            if value is not variable(name)
        ]
        given = [simpler_comparison(item) for item in node.assume]
        if not values:
            given = [simpler_comparison(x) for x in node.assume if x not in sequent.hypotheses]
        opening: Sentence = ("We show ", simpler_comparison(node.show))
        opening += (", given ", *_listed(given)) if given else ()
        opening += (", and then put ", *_listed(values), ".") if values else (".",)
        self.branch(opening, lemma, labels)

    def _slope(
        self,
        sequent: Sequent,
        node: evidence.Monotone,
        start: _Premise,
        slope: _Premise,
        labels: Iterator[str],
    ) -> None:
        x, first = variable(node.variable), simpler_comparison(start[0].goal)
        anchor = Comparison(x, "==", simpler(node.anchor))
        self.story.methods.append(f"the sign of a derivative in {node.variable}")
        gap = simpler(sequent.goal.gap)
        subject: Sentence = ("the left side",) if sequent.goal.right is ZERO else (gap,)
        subject = subject if sequent.goal.relation[0] == ">" else (gap,)
        if first.left is ZERO:
            self.say(labels, "At ", anchor, ", ", *subject, " is ", ZERO, ".")
        else:
            self.branch(("At ", anchor, ", ", *subject, " is ", first, "."), start, labels)
        gain = slope[0].goal
        if node.rising:
            sign = Comparison(simpler(gain.left), gain.relation, ZERO)
        else:
            sign = Comparison(simpler(-gain.left), "<" if node.strict else "<=", ZERO)
        way: Sentence = " only grows as ", x, f" {'rises' if node.rising else 'falls'} from there"
        old: Sentence = (" to ", variable(node.fresh)) if node.fresh in repr(slope[1]) else ()
        opening: Sentence = ("It", *way, *old, ", since its derivative satisfies ", sign, ".")
        self.branch(opening, slope, labels)

    def _squares(self, sequent: Sequent, node: evidence.Positive, labels: Iterator[str]) -> None:
        self.story.methods.append("a sum of squares")
        scaled = reduce(Term.__mul__, node.multipliers, sequent.goal.gap)
        parts = list(islice(squares(node), _MOST_SQUARES + 1))
        total = reduce(Term.__add__, parts) if parts else ZERO
        if len(parts) > _MOST_SQUARES or len(str(total)) > _LONGEST_SQUARES:
            rest = " is a sum of squares and products of known signs, which the certificate lists."
            self.say(labels, "Multiplied out, ", scaled, rest)
        elif simpler(scaled - total) is ZERO:
            self.say(labels, "Multiplying out shows ", Comparison(scaled, "==", total), ".")
        else:
            rest = ", since their difference is a sum of products of known signs."
            self.say(labels, "Multiplying out shows ", Comparison(scaled, ">=", total), rest)

    def _other(
        self, reason: str, node: evidence.Rule, premises: list[_Premise], labels: Iterator[str]
    ) -> None:
        """A rule in the kernel's own words, and then what it leaves to be shown."""
        self.story.methods.append(reason.partition(",")[0].partition(":")[0])
        self.say(labels, f"We use {reason}.")
        self.asides(premises[:-1], labels)
        for last in premises[-1:]:
            self.branch(
                ("It remains to show ", simpler_comparison(last[0].goal), "."), last, labels
            )
