"""What checking a ledger finds."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar

from oipac_verify.bounds.decimals import exact_text, shown_below
from oipac_verify.formats.proof import ProofCertificate
from oipac_verify.kernel.terms import Term
from oipac_verify.prover.results import ProofResult
from oipac_verify.results import Result
from oipac_verify.specification.claims.ledgers import enclose
from oipac_verify.verifier.proof.verdicts import ClaimReport

__all__ = ["Best", "Constant", "LedgerResult"]


@dataclass(frozen=True)
class Best:
    """A value at which a constant's step is proved, and a near one that `witness` refutes."""

    proved: Fraction
    refuted: Fraction
    witness: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Constant:
    """A constant as the ledger states it, and its `value` after any change.

    An input has no `step`. Otherwise `best` is what that step allows with the other constants as
    they are, or None if the prover did not confirm both sides.
    """

    name: str
    stated: Term
    value: Term
    step: str | None
    best: Best | None

    @property
    def is_changed(self) -> bool:
        """Whether the value is another than the ledger states."""
        return self.value is not self.stated

    @property
    def slack(self) -> Fraction | None:
        """How far the value is from the best, as a share of the best; negative if past it."""
        if self.best is None or self.best.proved == 0:
            return None
        low, high = enclose(self.value)
        is_least = self.best.refuted < self.best.proved
        room = low - self.best.proved if is_least else self.best.proved - high
        return room / abs(self.best.proved)

    def to_json(self) -> dict[str, Any]:
        """The constant's entry, with numbers as exact text and the slack to three digits."""
        return {
            "name": self.name,
            "stated": str(self.stated),
            "value": str(self.value),
            "step": self.step,
            "best": self.best and exact_text(self.best.proved),
            "refuted": self.best and exact_text(self.best.refuted),
            "witness": self.best and self.best.witness,
            "slack": None if self.slack is None else shown_below(self.slack, 3),
        }


@dataclass(frozen=True, repr=False)
class LedgerResult(Result[ProofCertificate]):
    """The verdict on each step, and the constants by name.

    It is true only if `exit_code` is 0, which says that the arithmetic holds and nothing about the
    `assumed` steps. It has `crashed` if a fault of ours stopped the search for a best value.
    """

    view: ClassVar[str] = "ledger"

    title: str
    steps: ProofResult
    constants: Mapping[str, Constant]
    crashed: bool = False

    @property
    def assumed(self) -> list[ClaimReport]:
        """The steps that are not machine-checked."""
        return [step for step in self.steps if step.verdict == "assumed"]

    @property
    def conclusions(self) -> list[ClaimReport]:
        """The steps that rest on assumed ones, and that no other step uses."""
        used = {use.claim for step in self.steps for use in step.claim.links}
        return [step for step in self.steps if step.rests_on and step.id not in used]

    @property
    def exit_code(self) -> int:
        """That of `prove` with the assumed steps allowed, but 3 if a best value is unconfirmed."""
        if self.crashed and self.steps.exit_code != 1:
            return 70
        unconfirmed = any(c.step and c.best is None for c in self.constants.values())
        return self.steps.exit_code or (3 if unconfirmed else 0)

    @property
    def scope(self) -> list[str]:
        """Sentences on what the verdicts leave unchecked; none if no step is assumed."""
        if not self.assumed:
            return []
        scope = [
            f"Only the arithmetic is machine-checked. The {len(self.assumed)} assumed steps are "
            "not, and the conclusions hold only if they and the notation's ranges do."
        ]
        if any(constant.is_changed for constant in self.constants.values()):
            scope.append("Assumed steps take the changed constants, which no source may support.")
        return scope

    def fixed_by(self, step: ClaimReport) -> list[Constant]:
        """The constants that a step limits. Their slack is the step's."""
        return [constant for constant in self.constants.values() if constant.step == step.id]

    @cached_property
    def certificate(self) -> ProofCertificate:  # type: ignore[override]
        """The steps and their proofs, for `verify` to replay."""
        return self.steps.certificate

    def to_json(self) -> dict[str, Any]:
        """The object that ``oipac constants --json`` prints."""
        steps = [
            step.to_json()
            | {
                "show": step.claim.show,
                "note": step.claim.note,
                "uses": [use.claim for use in step.claim.links],
                "slack": {c.name: c.to_json()["slack"] for c in self.fixed_by(step)},
            }
            for step in self.steps
        ]
        return {
            "title": self.title,
            "scope": self.scope,
            "claims": steps,
            "constants": [constant.to_json() for constant in self.constants.values()],
            "assumed": [step.id for step in self.assumed],
            "conclusions": [step.id for step in self.conclusions],
        }

    def __repr__(self) -> str:
        return f"<LedgerResult: {self.steps.tally}>"
