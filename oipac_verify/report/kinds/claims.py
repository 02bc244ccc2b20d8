"""Verdicts on claims, and brackets on constants, as plain text."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from oipac_verify.report.render.terminal import join_lines

if TYPE_CHECKING:
    from oipac_verify.prover.bracket import TightenResult
    from oipac_verify.prover.results import ProofResult
    from oipac_verify.verifier.proof.verdicts import ClaimReport

__all__ = ["bracket_text", "results_text"]

_INDENT = " " * 11


def results_text(results: "ProofResult", *, steps: bool = False) -> str:
    """Each claim with its verdict and the cause of any but "proved"; last, the tally."""
    lines: list[str] = []
    for file, found in results.files:
        if len(results.files) > 1 or file.title:
            lines.append(": ".join(filter(None, (file.name, file.title))))
        for result in found:
            lines += _claim_lines(result, steps)
    lines += (f"{'MISMATCH':<11}{m.id}: {m.problem}" for m in results.mismatches or ())
    lines.append(results.tally)
    if results.mismatches == ():
        lines.append("every label is confirmed")
    elif not results.allow_assumed and any(r.verdict == "assumed" for r in results):
        lines.append("assumed claims are not checked; accept them with --allow-assumed")
    return join_lines(lines)


def bracket_text(bracket: "TightenResult") -> str:
    """The value that is proved, the value that fails, and what can be concluded."""
    name, values, lines = bracket.name, bracket.to_json(), []
    if values["stated"]:
        lines.append(f"{'stated':<11}{name} = {values['stated']}")
    if bracket.proved is not None:
        lines.append(f"{'proved':<11}{name} = {values['proved']}")
        if bracket.rests_on:
            lines.append(f"{_INDENT}rests on the assumed {', '.join(bracket.rests_on)}")
    elif bracket.proof is not None:
        failures = (r for r in bracket.proof if r.verdict not in ("proved", "assumed"))
        lines += (line for result in failures for line in _claim_lines(result, False))
    if bracket.refuted is not None:
        lines.append(f"{'fails':<11}{name} = {values['refuted']}")
        lines.append(f"{_INDENT}{bracket.claim}: {bracket.reason}")
    if bracket.unknown:
        lines.append(f"{'UNKNOWN':<11}{name} = {', '.join(values['unknown'])}")
    if bracket.crash:
        lines.append(_INDENT + bracket.crash)
    if bracket.proved is None:
        lines.append(f"no value of {name} was proved")
    elif bracket.refuted is None:
        lines.append(f"no value of {name} was found to fail")
    else:
        extreme = "low" if bracket.direction == "min" else "high"
        ends = f"{values['proved']}, but not {values['refuted']}"
        caveat = "" if bracket.complete else "; unknowns kept the bracket from closing"
        lines.append(f"{name} can be as {extreme} as {ends}{caveat}")
    return join_lines(lines)


def _claim_lines(result: "ClaimReport", steps: bool) -> Iterator[str]:
    verdict = "proved" if result.verdict == "proved" else result.verdict.upper()
    yield f"{verdict:<11}{result.id}: {result.text}"
    if result.verdict == "assumed":
        details = [result.claim.source] if result.claim.source else []
    else:
        details = [] if result.verdict == "proved" else result.reason.split("\n")
    details += (crash for crash in result.crashes if crash not in result.reason)
    if result.rests_on:
        details.append(f"rests on the assumed {', '.join(result.rests_on)}")
    if steps and result.verdict != "assumed":
        details += result.steps()
    yield from (_INDENT + detail for detail in details)
