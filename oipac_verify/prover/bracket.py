"""What `tighten` finds out about a constant."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Literal, TypeAlias

from oipac_verify.errors import InputError
from oipac_verify.formats.proof import ProofCertificate
from oipac_verify.prover.results import ProofResult
from oipac_verify.results import Result
from oipac_verify.specification.claims.vocabulary import literal

__all__ = ["Direction", "TightenResult"]

Direction: TypeAlias = Literal["min", "max"]


@dataclass(frozen=True, kw_only=True, repr=False)
class TightenResult(Result[ProofCertificate]):
    """A value of a constant at which the claims are proved, and one at which one of them fails.

    Either is None if none was found. Nothing is claimed of any other value. `direction` is "min"
    if the failure is below the proof. It is `complete` if the two are neighbours at the digits
    asked for. `proof` holds the verdicts at `proved`. At `refuted`, the claim `claim` fails at
    `witness`, for the `reason` given. `unknown` lists the values that could not be decided,
    and `crash` names a fault of ours, if one was the cause.
    """

    view: ClassVar[str] = "bracket"

    name: str
    stated: Fraction | None
    direction: Direction | None
    complete: bool
    proved: Fraction | None
    proof: ProofResult | None
    refuted: Fraction | None = None
    claim: str | None = None
    witness: Mapping[str, str] | None = None
    reason: str = ""
    unknown: tuple[Fraction, ...] = ()
    crash: str = ""

    @property
    def exit_code(self) -> int:
        """0 for a complete bracket whose proof passes, 1 if no value tried holds, else 3.

        It is 70 if a crash kept the bracket from closing.
        """
        if self.crash and not self.complete:
            return 70
        if self.proof is not None:
            return self.proof.exit_code or (0 if self.complete else 3)
        return 1 if self.refuted is not None and not self.unknown else 3

    @property
    def rests_on(self) -> tuple[str, ...]:
        """The assumed claims beneath the proof."""
        results = () if self.proof is None else self.proof
        return tuple(result.id for result in results if result.verdict == "assumed")

    def to_json(self) -> dict[str, Any]:
        """The object that ``oipac tighten --json`` prints, with exact numbers as strings."""
        values = {"stated": self.stated, "proved": self.proved, "refuted": self.refuted}
        return {
            "name": self.name,
            "direction": self.direction,
            "complete": self.complete,
            **{key: None if v is None else str(literal(v)) for key, v in values.items()},
            "claim": self.claim,
            "witness": self.witness,
            "reason": self.reason,
            "unknown": [str(literal(value)) for value in self.unknown],
            "crash": self.crash or None,
            "rests_on": list(self.rests_on),
        }

    @cached_property
    def certificate(self) -> ProofCertificate:  # type: ignore[override]
        """The proofs at the best value. Raises InputError if no value got as far as a proof."""
        if self.proof is None:
            raise InputError(f"no value of {self.name} was proved, so there is no certificate")
        return self.proof.certificate

    def __repr__(self) -> str:
        return f"<TightenResult: {self.name} proved at {self.proved}, refuted at {self.refuted}>"
