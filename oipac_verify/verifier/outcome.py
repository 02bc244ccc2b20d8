"""What the verifier concludes: checks, and the verdict that they add up to."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

from oipac_verify.runtime.display import Displayed

__all__ = ["EXACT", "Check", "Findings", "Report", "Status", "Verdict", "decided"]

EXACT = "exact integers"


class Status(StrEnum):
    """How one check ended."""

    HOLDS = "holds"
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    MALFORMED = "malformed"
    NOTE = "note"
    """Nothing was claimed here: a section that is absent, or a conclusion of the verifier's own."""


class Verdict(StrEnum):
    """How a whole certificate ended."""

    VERIFIED = "verified"
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    MALFORMED = "malformed"


@dataclass(frozen=True)
class Check:
    """One statement and its fate.

    `name` is a stable key and `detail` a sentence. `engine` says what established the status.
    `witness` lets a person confirm a refutation by hand; `values` holds the figures of any other
    outcome. Both are JSON values, with exact numbers as integers or strings.
    """

    name: str
    status: Status
    detail: str
    engine: str = ""
    vacuous: bool = False
    witness: Mapping[str, Any] | None = None
    values: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Findings:
    """What the checker of one kind returns.

    `facts` says which instance was checked, and is always printed. `assumptions` are sentences
    that the conclusions rest on and no computation can confirm.
    """

    checks: tuple[Check, ...]
    facts: Mapping[str, Any] = field(default_factory=dict)
    assumptions: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True, repr=False)
class Report(Findings, Displayed):
    """The findings on one certificate. It is true only if the verdict is "verified"."""

    path: str | None
    kind: str | None

    @property
    def verdict(self) -> Verdict:
        """Verified only if something was established and nothing failed or stayed open."""
        statuses = {check.status for check in self.checks}
        if Status.MALFORMED in statuses:
            return Verdict.MALFORMED
        if Status.REFUTED in statuses:
            return Verdict.REFUTED
        if Status.UNDECIDED in statuses or Status.HOLDS not in statuses:
            return Verdict.UNDECIDED
        return Verdict.VERIFIED

    def check(self, name: str) -> Check:
        """The check of this name; KeyError if there is none."""
        return {check.name: check for check in self.checks}[name]

    def to_json(self) -> dict[str, Any]:
        """The entry that ``oipac verify --json`` prints for this certificate."""
        return {"path": self.path, "verdict": self.verdict, **asdict(self)}

    def __bool__(self) -> bool:
        return self.verdict is Verdict.VERIFIED

    def __repr__(self) -> str:
        return f"<Report {self.path or self.kind}: {self.verdict}, {len(self.checks)} checks>"


def decided(name: str, holds: bool, claim: str, values: Mapping[str, Any]) -> Check:
    """A claim settled by comparing integers. Its figures are the witness if it fails."""
    if holds:
        return Check(name, Status.HOLDS, claim, EXACT, values=values)
    return Check(name, Status.REFUTED, claim, EXACT, witness=values)
