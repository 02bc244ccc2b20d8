"""The verdicts of `prove`: one screen by default, and every claim and proof on request."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from oipac_verify.report.blocks import Block, Checklist, Code, Headline, Mark
from oipac_verify.report.wording import counted

if TYPE_CHECKING:
    from oipac_verify.prover.results import ProofResult
    from oipac_verify.verifier.proof.verdicts import ClaimReport

__all__ = [
    "claim_blocks",
    "headline",
    "most_urgent",
    "resting_on",
    "statement_rows",
    "summary",
    "word_for",
]

_MOST_CLAIMS = 6
_MOST_CHARACTERS = 800
_MOST_NAMED = 4
_LONG_CONDITIONS = 200
_URGENCY = ("refuted", "ill-posed", "unknown", "assumed", "proved")
_OUTCOMES = {1: "refuted", 2: "ill-posed", 3: "unknown", 70: "unknown"}


def summary(results: "ProofResult", *, verbose: bool = False, steps: bool = False) -> list[Block]:
    """The tally, and the claims that most need attention.

    `verbose` shows every claim. `steps` adds each proof, and with `verbose` every checked step.
    """
    every = list(results)
    shown = every if verbose or steps else most_urgent(every, _MOST_CLAIMS)
    chosen = set(map(id, shown))
    blocks: list[Block] = [headline(results.exit_code, every, results.tally)]
    if results and results.mismatches == ():
        blocks = [Headline(Mark("as expected"), f"{results.tally}; every label is confirmed")]
    elif results.mismatches:
        blocks = [Headline(Mark("not as expected"), results.tally)]
    blocks.append(
        Checklist([(Mark("mismatch"), f"{m.id}: {m.problem}") for m in results.mismatches or ()])
    )
    for file, found in results.files:
        here = [result for result in found if id(result) in chosen]
        if here and (len(results.files) > 1 or file.title):
            blocks.append(": ".join(filter(None, (file.name, file.title))))
        for result in here:
            blocks += claim_blocks(result, verbose=verbose, steps=steps)
    if len(shown) < len(every):
        blocks.append(
            f"--verbose also lists the other {counted(len(every) - len(shown), 'claim')}."
        )
    if not results.allow_assumed and any(result.verdict == "assumed" for result in every):
        blocks.append("Assumed claims are not checked; accept them with --allow-assumed.")
    return blocks


def headline(exit_code: int, results: Sequence["ClaimReport"], text: str) -> Headline:
    """The outcome of some claims. It is "proved" only if none of them is assumed."""
    if all(result.verdict in ("proved", "assumed") for result in results) and not all(results):
        return Headline(Mark("conditional" if exit_code in (0, 3) else _OUTCOMES[exit_code]), text)
    return Headline(Mark(_OUTCOMES.get(exit_code, "proved")), text)


def most_urgent(results: Sequence["ClaimReport"], count: int) -> list["ClaimReport"]:
    """All the claims if they are few. Otherwise the earliest of those with the worst verdicts."""
    if len(results) <= count:
        return list(results)
    open_ = [result for result in results if result.verdict != "proved"]
    worst = sorted(open_, key=lambda result: _URGENCY.index(result.verdict))[: count - 1]
    lengths = accumulate(len(result.text) for result in worst)
    return worst[: max(1, sum(length <= _MOST_CHARACTERS for length in lengths))]


def claim_blocks(
    result: "ClaimReport", *, verbose: bool = False, steps: bool = False
) -> Iterator[Block]:
    """A claim's whole statement and verdict, and the cause of any verdict but "proved"."""
    yield Checklist(
        statement_rows(word_for(result.verdict, result.rests_on), result.id, result.text)
    )
    details = [] if result.verdict in ("proved", "assumed") else [result.reason]
    if "\n" in result.reason:  # A caret points into the line above it, so nothing may be wrapped.
        yield Code([" " * 10 + line for line in details.pop().split("\n")])
    if result.verdict == "assumed" and result.claim.source:
        details.append(result.claim.source)
    if result.verdict == "refuted" and result.statement and result.witness is not None:
        from oipac_verify.report.figures.proof_sides import sides_at

        details += sides_at(result.statement, result.witness)
    details += (crash for crash in result.crashes if crash not in result.reason)
    if result.rests_on:
        details.append(resting_on(result.rests_on, verbose=verbose))
    if result.cited and result.verdict == "proved":
        details.append(f"cites, without proof, {', '.join(result.cited)}")
    if steps and verbose:
        details += result.checked_steps()
    yield Checklist([(Mark(""), detail) for detail in details])
    if steps and not verbose:
        from oipac_verify.report.proofs.writing import proof_blocks

        yield from proof_blocks(result)


def word_for(verdict: str, rests_on: Sequence[str]) -> str:
    """The verdict as it is shown: a claim that is proved from assumed ones only "follows"."""
    return "follows" if verdict == "proved" and rests_on else verdict


def statement_rows(word: str, name: str, statement: str) -> list[tuple[Mark, str]]:
    """A claim beside its verdict. A long one has its goal first, where a reader will find it."""
    conditions, _, goal = statement.rpartition(", then ")
    if len(conditions) <= _LONG_CONDITIONS:
        return [(Mark(word), f"{name}: {statement}")]
    return [(Mark(word), f"{name}: {goal}"), (Mark(""), conditions.replace(": if ", ", if "))]


def resting_on(names: Sequence[str], *, verbose: bool = False) -> str:
    """Which assumed claims lie beneath one; a long list is cut short unless `verbose`."""
    if verbose or len(names) <= _MOST_NAMED:
        return f"rests on the assumed {', '.join(names)}"
    return f"rests on the assumed {', '.join(names[:2])} and {len(names) - 2} more"
