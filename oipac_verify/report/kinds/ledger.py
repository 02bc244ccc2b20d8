"""A checked ledger: its conclusions and constants on one screen, and every step on request."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from oipac_verify.bounds.decimals import exact_text, shown_below
from oipac_verify.formats.claims import ClaimFile, lines
from oipac_verify.report.blocks import Block, Checklist, Code, Mark, Table
from oipac_verify.report.kinds.claims import claim_blocks, headline, most_urgent, word_for

if TYPE_CHECKING:
    from oipac_verify.ledger.outcome import Constant, LedgerResult
    from oipac_verify.verifier.proof.verdicts import ClaimReport

__all__ = ["summary", "typed_statement"]

_MOST_CLAIMS = 3
_MOST_CONSTANTS = 6
_BEST = "The best value is what its step allows, with the other constants as they are."


def summary(ledger: "LedgerResult", *, verbose: bool = False) -> list[Block]:
    """The tally, what fails or else what is concluded, the constants, and what is left open."""
    steps, constants = list(ledger.steps), list(ledger.constants.values())
    blocks: list[Block] = [headline(ledger.exit_code, steps, ledger.title), ledger.steps.tally]
    if verbose:
        blocks += _every_step(ledger)
    failures = [step for step in steps if step.verdict not in ("proved", "assumed")]
    used = {use.claim for step in steps for use in step.claim.links}
    last = ledger.conclusions or [step for step in steps if step.id not in used]
    shown = last if verbose else most_urgent(failures, _MOST_CLAIMS) or _final(ledger, last)
    blocks += (block for step in shown for block in claim_blocks(step))
    chosen = constants if verbose else _notable(constants, [*failures, *shown])
    if chosen:
        blocks += [_constants(chosen), *[_BEST] * any(constant.step for constant in chosen)]
    if not verbose and (len(shown), len(chosen)) != (len(steps), len(constants)):
        blocks.append("--verbose lists every step and constant, and all that is assumed.")
    blocks += ["A fault of ours stopped the search for a best value."] * ledger.crashed
    return [*blocks, *ledger.scope]


def _final(ledger: "LedgerResult", last: Sequence["ClaimReport"]) -> list["ClaimReport"]:
    """The conclusion that rests on the most, or the last few steps if nothing is assumed."""
    if ledger.conclusions:
        return [max(reversed(last), key=lambda step: len(step.rests_on))]
    return list(last[-_MOST_CLAIMS - 1 :])


def _notable(constants: list["Constant"], steps: list["ClaimReport"]) -> list["Constant"]:
    """A few constants: those that fail, were set, or are in `steps`, and then the loosest."""
    words = {word for step in steps for word in re.findall(r"\w+", step.claim.show)}

    def interest(constant: "Constant") -> tuple[object, ...]:
        is_wrong = bool(constant.step) and (constant.best is None or (constant.slack or 0) < 0)
        is_stated = any(constant.name == w or constant.name.startswith(f"{w}_") for w in words)
        is_set = constant.is_changed and not constant.step
        return is_wrong, is_set, is_stated, constant.is_changed, constant.slack or 0

    kept = sorted(constants, key=interest, reverse=True)[:_MOST_CONSTANTS]
    return [constant for constant in constants if constant in kept]


def typed_statement(step: "ClaimReport", file: ClaimFile) -> str:
    """The whole statement, with constants and definitions left as the ledger names them."""
    if step.statement is None:
        return step.text
    shared = (name for name in step.statement.names if name not in step.claim.vars)
    texts = [text for name in shared for text in lines(file.quantities[name].range)]
    texts += lines(step.claim.assume)
    given = " and ".join(
        f"({text})" if re.search(r"\b(or|not)\b|[∨¬]", text) else text for text in texts
    )
    claim = f"if {given}, then {step.claim.show}" if given else step.claim.show
    return step.text.removesuffix(str(step.statement)) + claim


def _every_step(ledger: "LedgerResult") -> Iterator[Block]:
    ((file, steps),) = ledger.steps.files
    if notation := list(_notation(file, steps)):
        yield from ("Notation:", Code(["  " + line for line in notation]))
    yield "Steps (one that follows is proved only from assumed ones):"
    for step in steps:
        claim = step.claim
        word = word_for(step.verdict, step.rests_on)
        slack = [f"{c.name} {_slack(c)}" for c in ledger.fixed_by(step) if c.slack is not None]
        place = f" [{claim.source}]" if claim.source else ""
        place += f" slack: {', '.join(slack)}" if slack else ""
        details = [typed_statement(step, file), claim.note]
        details += [f"uses {', '.join(use.claim for use in claim.links)}"] * bool(claim.uses)
        details += [step.reason] * (step.verdict not in ("proved", "assumed"))
        yield Checklist([(Mark(word), step.id + place), *((Mark(""), x) for x in details if x)])
    yield "Conclusions, written out:"


def _notation(file: ClaimFile, steps: Sequence["ClaimReport"]) -> Iterator[str]:
    mentioned = {name for step in steps if step.statement for name in step.statement.names}
    ranged = {name: quantity for name, quantity in file.quantities.items() if name in mentioned}
    yield from (f"{name}: {quantity.note}" for name, quantity in ranged.items() if quantity.note)
    # A definition mentions only earlier ones, so one pass backwards finds all that are in use.
    text = " ".join(typed_statement(step, file) for step in steps)
    shown = []
    for head, body in reversed(file.definitions.items()):
        if head.partition("(")[0].strip() in re.findall(r"[^\W\d]\w*'*", text):
            shown.append(f"{head} = {body}")
            text += f" {body}"
    yield from reversed(shown)


def _constants(constants: Sequence["Constant"]) -> Table:
    changed = any(constant.is_changed for constant in constants)
    rows = []
    for constant in constants:
        best = exact_text(constant.best.proved) if constant.best else "UNCONFIRMED"
        limit = [best, _slack(constant), constant.step] if constant.step else ["", "", "input"]
        rows.append([constant.name, str(constant.stated), *[str(constant.value)] * changed, *limit])
    return Table(["constant", "stated", *["now"] * changed, "best", "slack", "step"], rows)


def _slack(constant: "Constant") -> str:
    if constant.slack is None:
        return ""
    return f"{shown_below(100 * constant.slack, 3)}%" if constant.slack else "0%"
