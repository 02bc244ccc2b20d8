"""The verdicts of one call of `prove`, and what can be made of them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any, ClassVar

from msgspec.structs import replace

from oipac_verify.formats.claims import ClaimFile
from oipac_verify.formats.proof import ProofCertificate, ProvedFile
from oipac_verify.prover.expectations import Mismatch
from oipac_verify.results import Result
from oipac_verify.runtime.display import report_module
from oipac_verify.verifier.proof.verdicts import ClaimReport

__all__ = ["ProofResult"]


@dataclass(frozen=True, repr=False)
class ProofResult(Result[ProofCertificate]):
    """A `ClaimReport` for each claim, by position or by id. It is true only if `exit_code` is 0.

    `mismatches` is None unless the verdicts were compared with the claims' labels.
    """

    view: ClassVar[str] = "claims"

    files: tuple[tuple[ClaimFile, tuple[ClaimReport, ...]], ...]
    allow_assumed: bool = False
    mismatches: tuple[Mismatch, ...] | None = None

    @property
    def exit_code(self) -> int:
        """The first of 1 (refuted), 70 (a crash), 2 (ill-posed) and 3 (not proved) that applies.

        Under `check_expected` a labelled claim counts only by whether it matches its label.
        """
        codes = {1 if mismatch.contradicted else 3 for mismatch in self.mismatches or ()}
        for result in self:
            if result.crashes:
                codes.add(70)
            if self.mismatches is None or result.claim.expect is None:
                codes.add({"refuted": 1, "ill-posed": 2, "unknown": 3}.get(result.verdict, 0))
                if result.verdict == "assumed" or result.rests_on:
                    codes.add(0 if self.allow_assumed else 3)
        return next((code for code in (1, 70, 2, 3) if code in codes), 0)

    @property
    def tally(self) -> str:
        """How many claims have each verdict."""
        counts = Counter(
            "proved from assumptions" if r.verdict == "proved" and r.rests_on else r.verdict
            for r in self
        )
        return ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())

    def to_json(self, *, steps: bool = False) -> dict[str, Any]:
        """The object that ``oipac prove --json`` prints, with the proofs' steps on request."""
        entries = [r.to_json() | ({"steps": r.steps()} if steps else {}) for r in self]
        found: dict[str, Any] = {"claims": entries}
        if self.mismatches is not None:
            found["mismatches"] = [asdict(mismatch) for mismatch in self.mismatches]
        return found

    def table(self, style: str = "markdown") -> str:
        """A table for a referee's report, in "markdown" or "latex"."""
        return str(report_module("kinds.claims_table").table(list(self), style))

    def latex(self) -> str:
        """The claims and their proofs as a LaTeX document, for an appendix."""
        return str(report_module("proofs.writing").latex_document(list(self)))

    @cached_property
    def certificate(self) -> ProofCertificate:  # type: ignore[override]
        """The claims as typed and their evidence, for `verify` to replay."""
        files = []
        for file, results in self.files:
            claims = tuple(r.claim.unlabelled() for r in results)
            name = PurePath(file.name).name
            evidence = {
                r.id: {part: d.evidence for part, d in r.decisions.items() if d.evidence}
                for r in results
            }
            content = replace(file, name=name, claims=claims, included=())
            files.append(ProvedFile(content, evidence))
        return ProofCertificate(tuple(files))

    def __iter__(self) -> Iterator[ClaimReport]:
        return (result for _, results in self.files for result in results)

    def __len__(self) -> int:
        return sum(len(results) for _, results in self.files)

    def __getitem__(self, key: int | str) -> ClaimReport:
        if isinstance(key, int):
            return list(self)[key]
        found = [result for result in self if result.id == key]
        if len(found) != 1:
            raise KeyError(f"{len(found)} claims have the id {key!r}")
        return found[0]

    def __repr__(self) -> str:
        return f"<ProofResult: {self.tally}>"
