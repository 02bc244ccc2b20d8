"""The proof certificate: claims as they were typed, and evidence on their obligations.

It stores no verdict. The verifier derives the obligations again and judges the evidence itself.
"""

from typing import Any, ClassVar

from oipac_verify.formats.claims import ClaimFile
from oipac_verify.formats.container import Certificate, Section

__all__ = ["ProofCertificate", "ProvedFile"]


class ProvedFile(Section, frozen=True):
    """One claim file with its includes merged, and evidence by claim id and by obligation."""

    content: ClaimFile
    evidence: dict[str, dict[str, Any]]

    def __post_init__(self) -> None:
        claims = self.content.claims
        if strays := self.evidence.keys() - {claim.id for claim in claims}:
            raise ValueError(f"there is evidence for {min(strays)!r}, which is not a claim")
        if self.content.included:
            raise ValueError("`included` must be empty in a certificate")
        if any(claim != claim.unlabelled() for claim in claims):
            raise ValueError("labels such as `expect` have no place in a certificate")


class ProofCertificate(Certificate, frozen=True):
    """What ``oipac prove -o`` writes."""

    kind: ClassVar[str] = "proof"

    files: tuple[ProvedFile, ...]

    def __post_init__(self) -> None:
        if not self.files:
            raise ValueError("the certificate holds no claim file")
