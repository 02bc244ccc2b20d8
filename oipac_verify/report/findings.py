"""What every kind's explanation says about the verifier's report."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from importlib import import_module
from itertools import accumulate
from typing import Any

from oipac_verify.report.blocks import Block, Box, Checklist, Code, Headline, Mark, Section, Table
from oipac_verify.report.figures import cube_failures
from oipac_verify.report.render.terminal import value_text
from oipac_verify.report.wording import counted, shortened
from oipac_verify.verifier.outcome import Check, Report, Status, Verdict

__all__ = [
    "FAILS",
    "answer",
    "assumed",
    "checks_section",
    "fact_texts",
    "failure_sections",
    "figures",
    "mark_of",
    "obstacle",
    "statement",
    "summary",
]

FAILS = "Where it fails"

_MOST_FAILURES = 5
_MOST_ROWS, _ROW_LENGTH = 8, 84
_FAILURES = (Status.MALFORMED, Status.REFUTED, Status.UNDECIDED)


def summary(report: Report) -> str:
    """What a verdict other than "verified" means for the reader."""
    statuses = [check.status for check in report.checks]
    match report.verdict:
        case Verdict.VERIFIED:
            return ""
        case Verdict.REFUTED:
            failing = counted(statuses.count(Status.REFUTED), "check fails", "checks fail")
            return f"Do not rely on this certificate: {failing}."
        case Verdict.MALFORMED:
            return "This input cannot be checked as it stands, so it establishes nothing."
    return "Nothing was refuted, but not everything could be checked. That is not a pass."


def obstacle(report: Report) -> str:
    """In plain words, the gravest thing that keeps a report from being verified."""
    failures = (_in_words(check, report) for check in _failures(report.checks))
    return next(failures, "nothing was established")


def fact_texts(report: Report) -> dict[str, str]:
    """The facts that say which instance was checked, without a ledger's list of quantities."""
    facts = ((name, value) for name, value in report.facts.items() if name != "quantities")
    return {name.replace("_", " "): value_text(value) for name, value in facts}


def mark_of(report: Report, name: str) -> Mark:
    """How a check ended. One that was never reached is undecided."""
    found = [check for check in report.checks if check.name == name]
    return _mark(found[0]) if found else Mark(Status.UNDECIDED)


def statement(report: Report, name: str, title: str) -> list[Block]:
    """A check in the verifier's own words; nothing if it was not made."""
    return [Box(title, [c.detail], _mark(c)) for c in report.checks if c.name == name]


def figures(report: Report, name: str) -> Mapping[str, Any]:
    """What the verifier computed for a check, whether or not that holds."""
    found = (check for check in report.checks if check.name == name)
    return next(({**check.values, **(check.witness or {})} for check in found), {})


def failure_sections(
    report: Report,
    arithmetic: Callable[[Check], Sequence[Block]] = lambda _: (),
    unless: Collection[str] = (),
) -> list[Section]:
    """A section on the checks that do not pass, or none if all pass.

    `arithmetic` may give blocks that work through a check's witness. The checks named in `unless`
    are left out, because the caller explains them elsewhere.
    """
    failures = _failures([check for check in report.checks if check.name not in unless])
    blocks: list[Block] = [
        Box(check.name, arithmetic(check) or _witness(check), Mark(check.status))
        for check in failures[:_MOST_FAILURES]
    ]
    if len(failures) > _MOST_FAILURES:
        blocks.append(f"The list of checks below has {len(failures) - _MOST_FAILURES:,} more.")
    title = "What stays open" if report.verdict is Verdict.UNDECIDED else FAILS
    return [Section(title, blocks)] if blocks else []


def checks_section(report: Report) -> Section:
    """The instance, what is assumed, and every check with what established it."""
    facts = "; ".join(f"{name}: {text}" for name, text in fact_texts(report).items())
    checks = _checks(report, folded=len(report.checks) > 12)
    return Section("What was checked", [*[facts] * bool(facts), *checks])


def answer(report: Report) -> list[Block]:
    """One screen: the verdict, what fails, what the kind's module says, and the assumptions."""
    # A claim that is assumed, or waits only for assumed ones, is reported with the assumptions.
    waiting = ("assumed", "proved")
    failures = [c for c in _failures(report.checks) if c.values.get("verdict") not in waiting]
    sentences = _fitting([_sentence(check, report) for check in failures])
    rows = [(Mark(check.status), line) for check, line in zip(failures, sentences, strict=False)]
    if rest := len(failures) - len(rows):
        more = counted(rest, "more check does", "more checks do")
        rows.append((Mark(Status.NOTE), f"{more} not pass; --verbose lists every check"))
    blocks: list[Block] = [Headline(Mark(report.verdict), report.path or "certificate")]
    blocks.append(Checklist(rows))
    if report.kind and report.verdict is not Verdict.MALFORMED:
        blocks += import_module(f"{__package__}.kinds.{report.kind}").answer(report)
    return [*blocks, assumed(report.assumptions)]


def assumed(assumptions: Sequence[str]) -> Checklist:
    """What no computation confirms, cut short where it would fill the screen."""
    rows = _fitting(assumptions)
    if rest := len(assumptions) - len(rows):
        rows.append(f"and {rest:,} more, which --verbose lists")
    return Checklist([(Mark("assumed"), sentence) for sentence in rows])


def _fitting(sentences: Sequence[str]) -> list[str]:
    """The first sentence, and as many more as fit in their share of a screen."""
    rows = accumulate(len(shortened(sentence)) // _ROW_LENGTH + 1 for sentence in sentences)
    return list(sentences[: max(1, sum(total <= _MOST_ROWS for total in rows))])


def _sentence(check: Check, report: Report) -> str:
    """A failure on one line. For a claim, the first of the verifier's lines gives the reason."""
    why = check.values.get("lines", [])[:1] if report.kind == "proof" else []
    return "; ".join([f"{check.name}: {_in_words(check, report, numbered=True)}", *why])


def _in_words(check: Check, report: Report, *, numbered: bool = False) -> str:
    """A failure with its witness. `numbered` adds the number by which a file lists the vertex."""
    if report.kind == "cube" and (sentence := cube_failures.sentence(check)):
        vertex = (check.witness or {}).get("vertex")
        return sentence + f" (vertex = {vertex})" * (numbered and vertex is not None)
    return check.detail + (f" ({value_text(check.witness)})" if check.witness else "")


def _failures(checks: Sequence[Check]) -> list[Check]:
    """The checks that do not pass, with the gravest first."""
    return [check for status in _FAILURES for check in checks if check.status is status]


def _mark(check: Check) -> Mark:
    return Mark("vacuous" if check.vacuous and check.status is Status.HOLDS else check.status)


def _witness(check: Check) -> list[Block]:
    blocks: list[Block] = [check.detail]
    if check.witness:
        rows = [(key.replace("_", " "), value_text(value)) for key, value in check.witness.items()]
        blocks.append(Table(("The verifier's witness", "Value"), rows))
    if check.values.get("lines"):
        blocks.append(Code(check.values["lines"]))
    return blocks


def _checks(report: Report, *, folded: bool) -> Iterator[Block]:
    if report.assumptions:
        count = counted(len(report.assumptions), "statement")
        many = folded and len(report.assumptions) > 6
        yield Box(
            f"{count} that no computation confirms", report.assumptions, Mark("assumed"), many
        )
    if any(check.vacuous for check in report.checks):
        yield "A vacuous statement is true but says nothing here: no outcome could have broken it."
    rows = []
    for check in report.checks:
        witness = f" (witness: {value_text(check.witness)})" if check.witness else ""
        vacuous = " (vacuous)" if check.vacuous and check.status is not Status.HOLDS else ""
        rows.append((check.name, _mark(check), check.detail + witness + vacuous, check.engine))
    table = Table(("Check", "Outcome", "Statement", "By"), rows)
    yield Box(f"All {len(rows):,} checks", [table], folded=True) if folded else table
