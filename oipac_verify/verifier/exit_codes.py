"""How verdicts become the exit code of a command."""

from collections.abc import Sequence

from oipac_verify.verifier.outcome import Report, Verdict

__all__ = ["exit_code"]


def exit_code(reports: Sequence[Report]) -> int:
    """1 if any is refuted; else 70 for a crash, 2 for a malformed one, 3 for an undecided one."""
    verdicts = {report.verdict for report in reports}
    if Verdict.REFUTED in verdicts:
        return 1
    if any(check.name == "fault" for report in reports for check in report.checks):
        return 70
    if Verdict.MALFORMED in verdicts:
        return 2
    return 0 if verdicts == {Verdict.VERIFIED} else 3
