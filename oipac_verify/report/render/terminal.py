"""Reports and summaries as plain text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oipac_verify.verifier.outcome import Report

__all__ = ["batch_text", "join_lines", "printable", "report_text", "value_text"]

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text whose control characters, line feeds apart, are spelled out and cannot act."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def report_text(report: "Report") -> str:
    """The instance, a line for each check, the assumptions, and last the verdict."""
    return join_lines(_lines(report))


def batch_text(reports: Sequence["Report"], *, verbose: bool) -> str:
    """Each report's answer, or all of its checks, and for several a count of the verdicts."""
    counts = Counter(report.verdict for report in reports)
    tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
    texts = map(report_text if verbose else str, reports)
    return "\n\n".join([*texts, *([tally] if len(reports) > 1 else [])])


def join_lines(lines: Iterable[str]) -> str:
    """Printable lines. A line feed in a user's text cannot start one that looks like a verdict."""
    return "\n".join(printable(line).replace("\n", r"\n") for line in lines)


def _lines(report: "Report") -> Iterator[str]:
    name = report.path or "certificate"
    yield f"{name}: {report.kind} certificate" if report.kind else name
    for key, value in report.facts.items():
        yield f"  {key.replace('_', ' ')}: {value_text(value)}"
    for check in report.checks:
        status = check.status if check.status in ("holds", "note") else check.status.upper()
        vacuous = " VACUOUS" if check.vacuous else ""
        engine = f" [{check.engine}]" if check.engine else ""
        yield f"  {status:<9} {check.name}:{vacuous} {check.detail}{engine}"
        if check.witness:
            yield f"{'':12}witness: {value_text(check.witness)}"
        for line in check.values.get("lines", ()):
            yield f"{'':12}{line}"
    for assumption in report.assumptions:
        yield f"  assumed   {assumption}"
    yield f"{report.verdict.upper()}: {name}"


def value_text(value: Any) -> str:
    """A fact or a witness on one line."""
    if isinstance(value, Mapping):
        return "; ".join(f"{key} = {value_text(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(value_text, value)) or "none"
    return str(value)
