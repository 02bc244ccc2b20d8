"""The verdicts on a paper's steps."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import Any, ClassVar, Literal, TypeAlias, get_args

from oipac_verify.errors import InputError
from oipac_verify.formats.claims import Claim, ClaimFile
from oipac_verify.formats.proof import ProofCertificate, ProvedFile
from oipac_verify.kernel.terms import Statement
from oipac_verify.results import Result
from oipac_verify.runtime.display import report_module
from oipac_verify.runtime.files import PathLike
from oipac_verify.specification.claims.links import MAIN
from oipac_verify.verifier.proof.verdicts import Decision

__all__ = ["PAGE_SUFFIXES", "CheckResult", "StepReport", "StepVerdict"]

StepVerdict: TypeAlias = Literal["refuted", "suspect", "proved", "unknown", "unread", "definition"]
PAGE_SUFFIXES = (".html", ".htm")
_KEYS = ("file", "line", "latex", "verdict", "statement", "witness", "reason", "terms", "notes")


@dataclass(frozen=True, repr=False)
class StepReport:
    """One relation of a paper: where its sign stands, how it was read, and its verdict.

    `statement` is what was read, in the language of claims, and `terms` gives the LaTeX of the
    names in it that stand for unread terms. `notes` say what else the reading relied on. `witness`
    gives exact values at which a refuted or suspect step fails. `best` is a number of the step and
    a value for it with which the kernel proved the step. `flip` is a part of the step and the same
    with its other sign, with which no sample failed. Findings with less `doubt` come first.
    """

    file: str
    line: int
    latex: str
    verdict: StepVerdict
    reason: str = ""
    statement: str | None = None
    witness: Mapping[str, str] | None = None
    terms: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    best: tuple[str, str] | None = None
    flip: tuple[str, str] | None = None
    doubt: float = 0.0
    read: Statement | None = None
    claim: Claim | None = None
    decision: Decision | None = None

    @property
    def place(self) -> str:
        """The file and the line."""
        return f"{self.file}:{self.line}"

    def __repr__(self) -> str:
        return f"<{self.place}: {self.verdict}>"


@dataclass(frozen=True, repr=False)
class CheckResult(Result[ProofCertificate]):
    """A `StepReport` for each relation, in the paper's order. It is true only if all are proved.

    `searched` counts the statements that needed a search, as no earlier run had settled them.
    """

    view: ClassVar[str] = "paper"

    paper: str
    steps: tuple[StepReport, ...]
    searched: int = 0

    @cached_property
    def findings(self) -> tuple[StepReport, ...]:
        """The refuted steps, and then the suspect ones, with the nearest misses first."""
        found = (step for step in self.steps if step.verdict in ("refuted", "suspect"))
        return tuple(sorted(found, key=lambda step: (step.verdict != "refuted", step.doubt)))

    @property
    def counts(self) -> dict[str, int]:
        """How many steps have each verdict."""
        counts = Counter(step.verdict for step in self.steps)
        return {verdict: counts[verdict] for verdict in get_args(StepVerdict)}

    @property
    def tally(self) -> str:
        """The counts in words."""
        words = (
            f"{n:,} {verdict}{'s' * (verdict == 'definition' and n > 1)}"
            for verdict, n in self.counts.items()
            if n
        )
        return ", ".join(words)

    @property
    def exit_code(self) -> int:
        """1 if a step is refuted, 70 after a crash, 0 if every step is proved, and otherwise 3."""
        verdicts = {step.verdict for step in self.steps} - {"definition"}
        if "refuted" in verdicts:
            return 1
        if any(step.decision and step.decision.crashed for step in self.steps):
            return 70
        return 0 if verdicts == {"proved"} else 3

    def to_json(self) -> dict[str, Any]:
        """The object that ``oipac check --json`` prints."""
        ranks = {id(step): rank for rank, step in enumerate(self.findings, 1)}
        entries = [
            {key: getattr(step, key) for key in _KEYS}
            | {
                "integers": sorted(step.read.integers) if step.read else [],
                "best": step.best and dict(zip(("stated", "proved"), step.best, strict=True)),
                "rank": ranks.get(id(step)),
            }
            for step in self.steps
        ]
        return {"steps": entries, "counts": self.counts, "searched": self.searched}

    @cached_property
    def certificate(self) -> ProofCertificate:  # type: ignore[override]
        """The proved steps as claims, with their evidence. Raises InputError if there are none."""
        proved = [
            (s.claim, s.decision)
            for s in self.steps
            if s.verdict == "proved" and s.claim and s.decision
        ]
        if not proved:
            raise InputError(f"no step of {self.paper} was proved, so there is no certificate")
        name = PurePath(self.paper).name
        title = f"The steps of {name} that were proved, and no others"
        file = ClaimFile(name=name, title=title, claims=tuple(claim for claim, _ in proved))
        evidence = {claim.id: {MAIN: decision.evidence} for claim, decision in proved}
        return ProofCertificate((ProvedFile(file, evidence),))

    def save(self, path: PathLike) -> None:
        """Write the page as .html, or the certificate as .json or .npz."""
        if PurePath(path).suffix.lower() in PAGE_SUFFIXES:
            report_module("kinds.paper").page(self).save(path)
        else:
            super().save(path)

    def __iter__(self) -> Iterator[StepReport]:
        return iter(self.steps)

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, position: int) -> StepReport:
        return self.steps[position]

    def __repr__(self) -> str:
        return f"<CheckResult: {self.tally}>"
