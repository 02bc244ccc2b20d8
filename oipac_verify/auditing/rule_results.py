"""What an audit of leave-one-out rules finds."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import CubeCertificate
from oipac_verify.results import Result
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.output import make_folder

__all__ = ["ComparisonResult", "Labeling", "RuleResult", "names_a_file"]


@dataclass(frozen=True)
class Labeling:
    """A rule's leave-one-out loss on some labels, and the errors of the best hypothesis there."""

    labels: str
    loss: Fraction
    best_errors: int


@dataclass(frozen=True, repr=False)
class RuleResult(Result[CubeCertificate]):
    """One rule on one instance.

    `bound` is the least that the rule meets, and `optimal` the least that any deterministic rule
    can. `by_distance` has a labeling of greatest loss for each number of errors of the best
    hypothesis. `certificate` claims the `stated` bound for the rule, or else its least. The
    result is false if the rule breaks the stated bound.
    """

    view = "rules"

    bound: Bound
    optimal: Bound
    by_distance: tuple[Labeling, ...]
    stated: Bound | None
    counterexample: Labeling | None
    assumptions: tuple[str, ...]
    certificate: CubeCertificate

    @property
    def worst(self) -> Labeling:
        """The labeling on which the loss most exceeds the best hypothesis's errors."""
        return max(self.by_distance, key=lambda labeling: labeling.loss - labeling.best_errors)

    @property
    def meets(self) -> bool | None:
        """Whether the stated bound holds on every labeling; None if none was stated."""
        return None if self.stated is None else self.counterexample is None

    @property
    def exit_code(self) -> int:
        return int(self.meets is False)

    def __repr__(self) -> str:
        return f"<RuleResult {self.bound}; the optimum is {self.optimal}>"

    def vacuous(self, bound: Bound) -> bool:
        """Whether the bound allows a rule to err at every point of every labeling."""
        return bound.floor(max(1, self.certificate.vc_dimension), 0) >= self.certificate.n

    def to_json(self) -> dict[str, Any]:
        """This rule's entry in ``oipac rules --json``; exact numbers are strings."""

        def entry(labeling: Labeling) -> dict[str, Any]:
            return {**vars(labeling), "loss": str(labeling.loss)}

        return {
            "a_squared": self.bound.a_squared,
            "b": self.bound.b,
            "vacuous": self.vacuous(self.bound),
            "worst": entry(self.worst),
            "by_distance": list(map(entry, self.by_distance)),
            "meets": self.meets,
            "counterexample": self.counterexample and entry(self.counterexample),
        }


class ComparisonResult(Result[CubeCertificate], Mapping[str, RuleResult]):
    """Each rule's result by its name. It is false if any rule breaks the stated bound.

    `certificate` is that of the first rule that breaks the bound, or else of the first rule.
    """

    view = "rules"

    def __init__(self, audits: Mapping[str, RuleResult]) -> None:
        self._audits = audits
        self.certificate = min(audits.values(), key=bool).certificate

    def __getitem__(self, name: str) -> RuleResult:
        return self._audits[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._audits)

    def __len__(self) -> int:
        return len(self._audits)

    def __repr__(self) -> str:
        return f"<ComparisonResult {', '.join(self)}>"

    @property
    def exit_code(self) -> int:
        return max(found.exit_code for found in self.values())

    def to_json(self) -> dict[str, Any]:
        return {"rules": {name: found.to_json() for name, found in self.items()}}

    def save(self, path: PathLike) -> None:
        """Write each rule's certificate into a folder, or `certificate` to a .json or .npz."""
        if names_a_file(path):
            super().save(path)
            return
        make_folder(path)
        for name, found in self.items():
            found.save(Path(path) / f"{name}.npz")


def names_a_file(path: PathLike) -> bool:
    """Whether an output is one certificate, and not a folder for several."""
    return Path(path).suffix.lower() in (".json", ".npz")
