"""A checked ledger as plain text."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from oipac_verify.bounds.decimals import exact_text, shown_below
from oipac_verify.formats.claims import lines
from oipac_verify.report.render.columns import aligned
from oipac_verify.report.render.terminal import join_lines

if TYPE_CHECKING:
    from oipac_verify.ledger.outcome import Constant, LedgerResult
    from oipac_verify.verifier.proof.verdicts import ClaimReport

__all__ = ["ledger_text"]

_INDENT = " " * 13


def ledger_text(ledger: "LedgerResult") -> str:
    """The notation, the steps, the constants, the conclusions, the tally and its scope."""
    legend = " (one that follows is proved only from assumed ones)" if ledger.assumed else ""
    sections = {
        "Notation (the ranges are assumed)": list(_notation(ledger)),
        f"Steps{legend}": [line for step in ledger.steps for line in _step(step, ledger)],
        "Constants (the best is what its step allows, with the others as they are)": _constants(
            list(ledger.constants.values())
        ),
        "Conclusions": [line for step in ledger.conclusions for line in _conclusion(step)],
    }
    text = [ledger.title]
    for heading, body in sections.items():
        text += ["", heading, *body] if body else []
    crash = ["A fault of ours stopped the search for a best value."] * ledger.crashed
    return join_lines([*text, "", ledger.steps.tally, *crash, *ledger.scope])


def _notation(ledger: "LedgerResult") -> Iterator[str]:
    ((file, steps),) = ledger.steps.files
    mentioned = {name for step in steps if step.statement for name in step.statement.names}
    ranged = {name: quantity for name, quantity in file.quantities.items() if name in mentioned}
    for name, quantity in ranged.items():
        yield f"  {name}: {'; '.join(filter(None, (quantity.note, *lines(quantity.range))))}"
    # A definition mentions only earlier ones, so one pass backwards finds all that are in use.
    text = " ".join(part for step in steps for part in (step.claim.show, *lines(step.claim.assume)))
    text += "".join(f" {item}" for name in ranged for item in lines(ranged[name].range))
    shown = []
    for head, body in reversed(file.definitions.items()):
        if head.partition("(")[0].strip() in re.findall(r"\w+", text):
            shown.append(f"  {head} = {body}")
            text += f" {body}"
    yield from reversed(shown)


def _step(step: "ClaimReport", ledger: "LedgerResult") -> Iterator[str]:
    claim = step.claim
    slack = [f"{c.name} {_slack(c)}" for c in ledger.fixed_by(step) if c.slack is not None]
    place = f"  [{claim.source}]" if claim.source else ""
    yield f"  {_verdict(step)}{step.id}{place}" + (f"  slack: {', '.join(slack)}" if slack else "")
    given = " and ".join(lines(claim.assume))
    yield _INDENT + (f"if {given}, then {claim.show}" if given else claim.show)
    if claim.uses:
        yield f"{_INDENT}uses {', '.join(use.claim for use in claim.links)}"
    if claim.note:
        yield _INDENT + claim.note
    if step.verdict not in ("proved", "assumed"):
        yield from (_INDENT + line for line in step.reason.split("\n"))


def _constants(constants: Sequence["Constant"]) -> list[str]:
    changed = any(constant.is_changed for constant in constants)
    rows = [["name", "stated", *["now"] * changed, "best", "slack", "step"]]
    for constant in constants:
        best = exact_text(constant.best.proved) if constant.best else "UNCONFIRMED"
        limit = [best, _slack(constant), constant.step] if constant.step else ["", "", "input"]
        rows.append([constant.name, str(constant.stated), *[str(constant.value)] * changed, *limit])
    return aligned(rows) if constants else []


def _conclusion(step: "ClaimReport") -> Iterator[str]:
    goals = " and ".join(map(str, step.statement.goals)) if step.statement else step.claim.show
    given = "".join(f", if {item}" for item in lines(step.claim.assume))
    yield f"  {_verdict(step)}{step.id}: {goals}{given}"
    yield f"{_INDENT}only if {len(step.rests_on)} of the assumed steps hold"


def _verdict(step: "ClaimReport") -> str:
    word = "proved" if step else "follows" if step.verdict == "proved" else step.verdict.upper()
    return f"{word:<11}"


def _slack(constant: "Constant") -> str:
    if constant.slack is None:
        return ""
    return f"{shown_below(100 * constant.slack, 3)}%" if constant.slack else "0%"
