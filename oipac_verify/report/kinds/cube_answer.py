"""A cube on one screen: the verifier's findings, or what a new certificate claims."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from oipac_verify.report.blocks import Block, Checklist, Mark
from oipac_verify.report.findings import mark_of
from oipac_verify.report.wording import counted
from oipac_verify.verifier.outcome import Check, Report, Status

if TYPE_CHECKING:
    from oipac_verify.learner.cube_result import CubeResult

__all__ = ["answer", "constants_line", "summary"]

_MOST_CUTS = 3
_Row = tuple[Mark, str]


def answer(report: Report) -> list[Block]:
    """The instance, the figures of a verified certificate, and (5), (6), (11) and the constants."""
    if "points" not in report.facts:
        return []
    facts, checks = report.facts, {check.name: check for check in report.checks}
    of = f" of {facts['class']}" if "class" in facts else ""
    size = f"{counted(facts['points'], 'point')}, {counted(facts['patterns'], 'pattern')}{of}"
    table = f"; {facts['table']}" if "table" in facts else ""
    rows = [*(_figures(report, checks) if report else ()), *_statements(report, checks)]
    return [f"{size}, d = {facts['d']}{table}", Checklist([*rows, *constants_line(report)])]


def summary(result: "CubeResult", *, verbose: bool = False) -> list[Block]:
    """What a new certificate claims. Its cuts are listed if the bound fails, or if `verbose`."""
    certificate, source = result.certificate, result.certificate.source
    size = f"{counted(certificate.n, 'point')}, {counted(len(result.trace), 'pattern')}"
    blocks: list[Block] = [f"{size}, VC dimension {result.vc_dimension}"]
    if source and source.table:
        blocks.append(f"table: {source.table.describe()}")
    if bounded := result.orientation or result.rule:
        blocks.append(_promise("the rule" if result.rule else "Algorithm 1", str(bounded.bound)))
    for cut in result.cuts if verbose or not result else ():
        span = f"{counted(len(cut.vertices), 'vertex spans', 'vertices span')} {cut.edges:,} edges"
        blocks.append(f"no orientation meets {cut.refutes}: {span}")
    if labeled := result.leave_one_out:
        if result.mean_errors is None:
            why = "a fixed coefficient or the order of the columns could choose it"
            blocks.append(f"the count of errors on these labels is not a result: {why}")
        else:
            blocks.append(_errors(labeled.errors, str(result.mean_errors), labeled.best_errors))
    return blocks


def constants_line(report: Report) -> list[_Row]:
    """One line for Theorem 2's constants, if they all hold."""
    steps = [check for check in report.checks if check.name.startswith("constants.")]
    if not steps or any(step.status is not Status.HOLDS for step in steps):
        return []
    claim = (
        f"the constants: {len(steps)} steps of Theorem 2's arithmetic at d = {report.facts['d']}"
    )
    return [(Mark(Status.HOLDS), f"{claim} [z3]")]


def _figures(report: Report, checks: dict[str, Check]) -> Iterator[_Row]:
    for name, who in (("rule.bound", "the rule"), ("orientation.bound", "Algorithm 1")):
        if name in checks:
            yield mark_of(report, name), _promise(who, checks[name].values["claimed"])
    if least := checks.get("least"):
        yield Mark(least.status), least.detail.rpartition(": ")[2]
    else:
        refutations = [check for name, check in checks.items() if name.endswith(".refutes")]
        yield from ((Mark(check.status), check.detail) for check in refutations[-_MOST_CUTS:])
    if labeled := checks.get("leave_one_out"):
        figures = (labeled.values.get(key) for key in ("errors", "mean_errors", "best_errors"))
        is_result = labeled.status is Status.HOLDS
        yield Mark(labeled.status), _errors(*figures) if is_result else labeled.detail
    if yours := sum(name.startswith("your_cut") and name.endswith(".7") for name in checks):
        yield Mark(Status.HOLDS), f"(7) and Theorem 2's proof on {counted(yours, 'cut')} of yours"


def _statements(report: Report, checks: dict[str, Check]) -> Iterator[_Row]:
    """A line for each of (5), (6) and (11) that holds. The failures are listed elsewhere."""
    five = "weights.5" if "weights.5" in checks else "rule.5"
    eleven = f"(11): the paper's bound allows all {report.facts['points']} errors"
    sentences = {
        five: "(5): each edge's two weights sum to 1",
        "weights.6": "(6): no subset weighs over ρ + its width",
        "11": eleven if mark_of(report, "orientation.edges").word == Status.HOLDS else "",
    }
    for name, sentence in sentences.items():
        if sentence and name in checks and checks[name].status is Status.HOLDS:
            yield mark_of(report, name), f"{sentence} [{checks[name].engine.partition(',')[0]}]"
    if "not_claimed" in checks:
        yield Mark(Status.NOTE), f"not claimed: {checks['not_claimed'].detail}"
    if "smt2" in checks:
        yield Mark(Status.NOTE), checks["smt2"].detail


def _promise(who: str, bound: str) -> str:
    return (
        f"on every labeling, {who} makes at most ρ + √(a²·d·ρ) + b·d leave-one-out errors, with"
        f" {bound}; ρ counts the errors of the best hypothesis"
    )


def _errors(errors: object, mean: object, best: object) -> str:
    count = (
        str(errors) if str(errors) == mean else f"{mean} on average over the orders of equal points"
    )
    return f"leave-one-out errors on these labels: {count}; the best hypothesis makes {best}"
