"""What `certify` and `gibbs_certificate` return for a cube."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import msgspec

from oipac_verify.formats.cube import CubeCertificate, Cut, LeaveOneOut, Orientation, Rule, Weights
from oipac_verify.results import Result

__all__ = ["CubeResult"]


@dataclass(frozen=True, repr=False)
class CubeResult(Result[CubeCertificate]):
    """A cube certificate, whose sections are also attributes of this result.

    It is false if no orientation meets the coefficients that were fixed. `mean_errors` is the
    leave-one-out errors of the canonical orientation on the given labels, averaged over the orders
    of equal points. It is None if there are no labels, or if that count would not be a result.
    """

    view = "cube_answer"

    certificate: CubeCertificate
    mean_errors: Fraction | None = None

    @property
    def trace(self) -> tuple[str, ...]:
        return self.certificate.trace

    @property
    def vc_dimension(self) -> int:
        return self.certificate.vc_dimension

    @property
    def weights(self) -> Weights | None:
        return self.certificate.weights

    @property
    def rule(self) -> Rule | None:
        return self.certificate.rule

    @property
    def orientation(self) -> Orientation | None:
        return self.certificate.orientation

    @property
    def cuts(self) -> tuple[Cut, ...]:
        return self.certificate.cuts

    @property
    def leave_one_out(self) -> LeaveOneOut | None:
        return self.certificate.leave_one_out

    @property
    def exit_code(self) -> int:
        return 0 if self.orientation or self.rule else 1

    def to_json(self) -> dict[str, Any]:
        bounded = self.orientation or self.rule
        found = {
            "kind": self.certificate.kind,
            "points": self.certificate.n,
            "patterns": len(self.trace),
            "vc_dimension": self.vc_dimension,
            "bound": bounded and bounded.bound,
            "refuted_bounds": [cut.refutes for cut in self.cuts],
            "leave_one_out": self.leave_one_out,
            "mean_errors": None if self.mean_errors is None else str(self.mean_errors),
        }
        return dict(msgspec.to_builtins(found))

    def __repr__(self) -> str:
        bounded = self.orientation or self.rule
        return f"<CubeResult {self.certificate.n} points: {bounded.bound if bounded else 'a cut'}>"
