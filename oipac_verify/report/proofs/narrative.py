"""A checked proof tree, told from the goal downwards, without its routine side conditions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import count, islice

from oipac_verify.kernel import evidence
from oipac_verify.kernel.check import obligations
from oipac_verify.kernel.rules import infer, is_immediate
from oipac_verify.kernel.sequent import FALSE, Inference, Sequent
from oipac_verify.kernel.terms import ONE, ZERO, Comparison, Statement, Term, apply, variable
from oipac_verify.kernel.unknowns import grounded
from oipac_verify.report.figures.formulas import Sentence
from oipac_verify.report.proofs.routine import Premise, is_mirrored, is_routine, why
from oipac_verify.report.proofs.simplifying import simpler, simpler_comparison
from oipac_verify.report.proofs.squares import squares
from oipac_verify.runtime.deadline import Deadline

__all__ = ["Narrative", "narrate"]

_SECONDS = 60
_LONGEST_FORMULA = 260
_MOST_SQUARES = 8
_MOST_METHODS = 3
_CASES = "a split into cases"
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


@dataclass
class Narrative:
    """The methods of a proof, outermost first, and its steps with labels such as "2.1."."""

    methods: list[str] = field(default_factory=list)
    steps: list[tuple[str, Sentence]] = field(default_factory=list)

    @property
    def idea(self) -> str:
        """The proof in one sentence."""
        methods = [method for method in dict.fromkeys(self.methods) if method != _CASES]
        plain = _CASES if self.methods else "algebra, one step at a time" * (len(self.steps) > 1)
        return f"Idea: {', then '.join(methods[:_MOST_METHODS]) or plain or 'algebra alone'}."


def narrate(statement: Statement, data: Mapping[str, object]) -> Narrative:
    """The story of the evidence by which the kernel has proved this statement."""
    plain, calls = grounded(statement)
    found = evidence.decode({key: item for key, item in data.items() if key != "uses"}, plain)
    story = Narrative()
    if isinstance(found, evidence.Proved):
        teller = _Teller(story, {}, "", plain.goals[0])
        premises = list(zip(obligations(plain, found.order), found.premises, strict=True))
        goals = premises[-len(plain.goals) :]
        teller.asides(premises[: -len(goals)])
        for premise in goals:
            if len(goals) > 1:
                teller.branch(("We show ", premise[0].goal, "."), premise)
            else:
                teller.tell(premise)
    story.steps = [(label, tuple(_shown(x, calls) for x in parts)) for label, parts in story.steps]
    return story


def _shown(part: str | Term | Comparison, calls: Mapping[str, Term]) -> str | Term | Comparison:
    """A formula with its unknown functions put back, unless it is too long to read."""
    if isinstance(part, str):
        return part
    part = part.substitute(calls)
    length = len(str(part))
    return part if length <= _LONGEST_FORMULA else f"[a formula of {length:,} characters]"


def _listed(items: Sequence[Comparison]) -> Sentence:
    return tuple(part for item in items for part in (", ", item))[1:]


def _stated(goal: Comparison) -> Sentence:
    if goal.left.op == "converges":
        whole = apply(goal.left.binding.kind, *goal.left.args, leaf=goal.left.leaf)
        return ("that ", whole, " converges")
    return ("a contradiction",) if goal == FALSE else (simpler_comparison(goal),)


def _is_same(a: Comparison, b: Comparison) -> bool:
    """Whether a reader would take two comparisons for one."""
    return a == b or (a.sign == b.sign and not a.connective and simpler(a.gap - b.gap) is ZERO)


class _Teller:
    """Tells the steps of one level, and knows the `goal` that its reader has in mind.

    `told` holds the label under which each sequent was proved.
    """

    def __init__(
        self, story: Narrative, told: dict[Sequent, str], outer: str, goal: Comparison
    ) -> None:
        self._story, self._told, self._outer, self._goal = story, told, outer, goal
        self._positions = count(1)

    def say(self, *sentence: str | Term | Comparison) -> str:
        label = f"{self._outer}{next(self._positions)}."
        self._story.steps.append((label, sentence))
        return label

    def branch(self, opening: Sentence, premise: Premise, shown: Comparison | None = None) -> None:
        """One step that states a premise, perhaps as `shown`, and its proof in steps beneath."""
        sequent = premise[0]
        if is_routine(premise):
            self.say(*opening, f" This holds {why(premise)}.")
        elif sequent in self._told:
            self.say(*opening, f" This was shown in {self._told[sequent]}")
        else:
            label = self.say(*opening)
            _Teller(self._story, self._told, label, shown or sequent.goal).tell(premise)
            self._told[sequent] = label

    def asides(self, premises: Sequence[Premise]) -> None:
        """Those side conditions that take more than routine algebra."""
        for premise in premises:
            if not is_routine(premise) and premise[0] not in self._told:
                self.branch(("We need ", *_stated(premise[0].goal), "."), premise)

    def aim(self, opening: Sentence, goal: Comparison) -> None:
        """Move on to another goal, unless the reader would see no change."""
        if not _is_same(goal, self._goal):
            self.say(*opening, *_stated(goal), ".")
            self._goal = goal

    def tell(self, premise: Premise) -> None:
        """The steps that prove a premise whose goal the reader has in mind."""
        sequent, node = premise
        if node is None or is_routine(premise):
            subject = "This is impossible" if sequent.goal == FALSE else "The goal holds"
            self.say(f"{subject} {why(premise)}.")
            return
        if sequent in self._told:
            self.say(f"This was shown in {self._told[sequent]}")
            return
        first = len(self._story.steps)
        if node.idea:
            self._story.methods.append(_METHODS.get(node.idea, node.idea))
        if isinstance(node, evidence.Enclose):
            self._boxes(node)
        else:
            inference = infer(sequent, node, Deadline(_SECONDS))
            self._rule(sequent, node, inference)
        self._told[sequent] = self._story.steps[min(first, len(self._story.steps) - 1)][0]

    def _rule(self, sequent: Sequent, node: evidence.Rule, inference: Inference) -> None:
        premises = list(zip(inference.premises, node.premises, strict=True))
        match node:
            case evidence.Cases():
                self._cases(sequent, node, premises)
            case evidence.Have() | evidence.Replace():
                self._have(node, premises)
            case evidence.Instance():
                self._lemma(sequent, node, premises)
            case evidence.Rewrite():
                self._rewrite(node, premises)
            case evidence.Monotone():
                self._slope(sequent, node, premises)
            case evidence.Positive():
                self._squares(sequent, node, premises)
            case evidence.Induction():
                self._induction(sequent, node, premises)
            case evidence.Telescope():
                self._telescope(sequent, node, premises)
            case evidence.Fact():
                self._story.methods += [node.name] * bool(inference.cited)
                self._gain(f"By {inference.reason}, ", sequent, premises)
            case evidence.Split():
                self._gain("Splitting the range gives ", sequent, premises)
            case evidence.Substitute():
                self._story.methods.append("a change of variable")
                self._gain("A change of variable gives ", sequent, premises)
            case evidence.Exponentiate():
                self._story.methods.append("taking logarithms")
                self._gain("Taking logarithms gives ", sequent, premises)
            case _:
                self.say(f"This holds by {inference.reason}.")

    def _boxes(self, node: evidence.Enclose) -> None:
        self._story.methods.append("interval arithmetic")
        ends = ((", ", variable(x), " from ", a, " to ", b) for x, (a, b) in node.box.items())
        box = [part for end in ends for part in end][1:]
        self.say("Interval arithmetic confirms the goal", *[" for "] * bool(box), *box, ".")

    def _cases(self, sequent: Sequent, node: evidence.Cases, premises: list[Premise]) -> None:
        *sides, yes, no = premises
        self.asides(sides)
        if is_mirrored(sequent.goal, no[1]):
            self._story.methods.append("symmetry")
            self.say("By symmetry, we may suppose ", node.case, ".")
            self.tell(yes)
            return
        self._story.methods.append(_CASES)
        for case, premise in ((node.case, yes), (node.case.negated(), no)):
            self.branch(("Suppose ", simpler_comparison(case), "."), premise, self._goal)

    def _have(self, node: evidence.Rule, premises: list[Premise]) -> None:
        *sides, claim, rest = premises
        self.asides(sides)
        shown = claim[0].goal
        is_sign = isinstance(claim[1], evidence.Positive) and shown.right is ZERO
        is_obvious = is_routine(claim) and (is_sign or simpler(shown.gap) is ZERO)
        if isinstance(claim[1], evidence.Fact):
            self.tell(claim)
        elif not is_obvious:
            self.branch(("We have ", shown, "."), claim)
        if isinstance(node, evidence.Replace) and not is_obvious:
            self.aim(("The goal becomes ",), rest[0].goal)
        self.tell(rest)

    def _lemma(self, sequent: Sequent, node: evidence.Instance, premises: list[Premise]) -> None:
        *sides, lemma, rest = premises
        values = [
            Comparison(variable(name), "==", simpler(value))
            for name, value in node.values.items()
            if value is not variable(name)
        ]
        given = [x for x in node.assume if values or x not in sequent.hypotheses]
        claim: Sentence = _stated(node.show)
        claim += (" whenever ", *_listed([*map(simpler_comparison, given)])) if given else ()
        hard = [side for side in sides if not is_routine(side)]
        if len(hard) == 1 and is_routine(lemma) and is_routine(rest):
            self.aim(("As ", *claim, ", it is enough to show "), hard[0][0].goal)
            self.tell(hard[0])
            return
        self.asides(sides)
        put = (", and then put ", *_listed(values)) if values else ()
        if is_routine(rest) and not is_routine(lemma):
            if put or not _is_same(node.show, self._goal):
                self.say("It is enough to show ", *claim, *put, ".")
                self._goal = node.show
            self.tell(lemma)
            return
        self.branch(("We show ", *claim, *put, "."), lemma)
        if not is_immediate(rest[0]):
            self.tell(rest)

    def _rewrite(self, node: evidence.Rewrite, premises: list[Premise]) -> None:
        """Several rewritings in a row are told as one."""
        *sides, rest = premises
        self.asides(sides)
        factor = node.factor
        while isinstance(rest[1], evidence.Rewrite) and not is_routine(rest):
            node = rest[1]
            inference = infer(rest[0], node, Deadline(_SECONDS))
            *sides, rest = zip(inference.premises, node.premises, strict=True)
            self.asides(sides)
            factor = factor * node.factor
        divisor, multiplier = simpler(factor), simpler(ONE / factor)
        opening: Sentence = ("Divided by ", divisor)
        if divisor is ONE:
            opening = ("Rearranged",)
        elif len(str(multiplier)) < len(str(divisor)):
            opening = ("Multiplied by ", multiplier)
        self.aim((*opening, ", the goal is "), rest[0].goal)
        self.tell(rest)

    def _slope(self, sequent: Sequent, node: evidence.Monotone, premises: list[Premise]) -> None:
        *sides, start, slope = premises
        self.asides(sides)
        self._story.methods.append(f"the sign of a derivative in {node.variable}")
        x, first = variable(node.variable), simpler_comparison(start[0].goal)
        is_left = self._goal.relation[0] == ">" and self._goal.right is ZERO
        subject = "the left side" if is_left else simpler(sequent.goal.gap)
        opening = ("At ", Comparison(x, "==", simpler(node.anchor)), ", ", subject, " is ")
        if first.left is ZERO:
            self.say(*opening, ZERO, ".")
        else:
            self.branch((*opening, first, "."), start)
        gain = slope[0].goal
        sign = Comparison(simpler(gain.left), gain.relation, ZERO)
        if not node.rising:
            sign = Comparison(simpler(-gain.left), "<" if node.strict else "<=", ZERO)
        way = f" {'rises' if node.rising else 'falls'} from there, since its derivative is "
        position = len(self._story.steps)
        self.branch(("It only grows as ", x, way, sign, "."), slope, sign)
        later = (part for _, parts in self._story.steps[position:] for part in parts)
        if any(not isinstance(part, str) and node.fresh in part.variables for part in later):
            label, parts = self._story.steps[position]
            note = (" Here ", variable(node.fresh), " is the value to which it moves.")
            self._story.steps[position] = label, (*parts, *note)

    def _squares(self, sequent: Sequent, node: evidence.Positive, premises: list[Premise]) -> None:
        self.asides(premises)
        if all(summand.basis == (ONE,) for summand in node.summands):
            self.say(f"The goal follows {why((sequent, node))}.")
            return
        self._story.methods.append("a sum of squares")
        scaled = reduce(Term.__mul__, node.multipliers, sequent.goal.gap)
        subject: Sentence = ("the larger side less the smaller",)
        if node.multipliers:
            subject += (", times ", reduce(Term.__mul__, node.multipliers), ",")
        parts = list(islice(squares(node), _MOST_SQUARES + 1))
        total = reduce(Term.__add__, parts) if parts else ZERO
        products = "a sum of products of known signs"
        ending: Sentence = (total, f" plus {products}.")
        if len(parts) > _MOST_SQUARES or len(str(total)) > _LONGEST_FORMULA:
            ending = (f"a sum of squares, which the certificate lists, plus {products}.",)
        elif simpler(scaled - total) is ZERO:
            ending = (total, ".")
        self.say("Multiplied out, ", *subject, " is ", *ending)

    def _induction(
        self, sequent: Sequent, node: evidence.Induction, premises: list[Premise]
    ) -> None:
        self._story.methods.append(f"induction on {node.variable}")
        n, first = variable(node.variable), sequent.goal.substitute({node.variable: node.base})
        base = next(premise for premise in reversed(premises[:-1]) if premise[0].goal == first)
        self.asides([premise for premise in premises[:-1] if premise is not base])
        self.branch(
            ("For ", Comparison(n, "==", node.base), ", we need ", *_stated(first), "."), base
        )
        following = _stated(premises[-1][0].goal)
        self.branch(("Given the goal for ", n, ", we need ", *following, "."), premises[-1])

    def _telescope(
        self, sequent: Sequent, node: evidence.Telescope, premises: list[Premise]
    ) -> None:
        binder, index = node.terms[0][1], variable(node.index)
        way = "Summing" if binder.op == "sum" else "Integrating"
        method = "telescoping" if binder.op == "sum" else "an antiderivative"
        self._story.methods.append(method if node.primitive is not ZERO else "comparing termwise")
        # The comparison inside the range is the last premise under the range's own hypotheses.
        inside = sequent.within(binder, index)[0].hypotheses
        main = next(
            p for p in reversed(premises[:-1]) if p[0].hypotheses == tuple(dict.fromkeys(inside))
        )
        self.branch(("For each ", index, " in the range, ", *_stated(main[0].goal), "."), main)
        tool = (", with the primitive ", simpler(node.primitive), ",") * (
            node.primitive is not ZERO
        )
        self._gain((way, *tool, " gives "), sequent, [p for p in premises if p is not main])

    def _gain(self, opening: Sentence | str, sequent: Sequent, premises: list[Premise]) -> None:
        """A rule that adds to what is known, and leaves the goal as it is."""
        *sides, rest = premises
        self.asides(sides)
        gained = [item for item in rest[0].hypotheses if item not in sequent.hypotheses]
        start = (opening,) if isinstance(opening, str) else opening
        if gained:
            self.say(*start, *_listed([*map(simpler_comparison, gained)]), ".")
        if not (gained and is_immediate(rest[0])):
            self.tell(rest)
