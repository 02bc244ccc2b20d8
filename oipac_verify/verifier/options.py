"""What the auditor brings to a verification."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from oipac_verify.errors import InputError
from oipac_verify.runtime.deadline import check_timeout
from oipac_verify.runtime.files import PathLike

__all__ = ["Options"]

_SETTINGS = ("header", "seed", "delta", "allow_assumed", "engine", "smt2", "timeout")
"""Every other option is a pin: it asks for a check, and a kind with no such check is undecided."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keyword arguments of `verify`. None means that the auditor did not say."""

    data: Any = None
    """The auditor's table: a path, a data frame or an array."""
    header: bool | None = None
    """Whether that table has a header row, where this cannot be told from the file."""
    hypotheses: Any = None
    """The class that the certificate must be about: a name or a HypothesisClass."""
    label: str | int | None = None
    features: Sequence[str | int] | None = None
    ignore: Sequence[str | int] | None = None
    rows: str | Sequence[int] | None = None
    positive: Sequence[Any] | None = None
    cuts: Sequence[Sequence[int]] | None = None
    """Further vertex sets of a cube, on which to check (7) and Theorem 2's chain."""
    seed: int | None = None
    """The shuffle seed that the auditor chose; only 0 is accepted without it."""
    rule: str | None = None
    """The rule that a run must have."""
    bags: int | None = None
    """The number of bags that the auditor chose."""
    metric: str | Sequence[str] | None = None
    """This and the next four are the question that an audit must ask, as `audit` takes them."""
    require: str | Sequence[str] | None = None
    scores: str | int | None = None
    by: str | int | None = None
    compare: str | Sequence[str | int] | None = None
    delta: Fraction | float | str | None = None
    """The confidence of the bounds that the verifier derives."""
    allow_assumed: bool = False
    """Whether a proof may rest on the claims that it marks as assumed."""
    engine: str = "auto"
    """For a cube, "z3" or "sweep". By default z3 joins the sweep wherever it is quick."""
    smt2: PathLike | None = None
    """A folder for the z3 obligations."""
    timeout: float = 600
    """Seconds for each search or solver call, after which its check is undecided."""

    def __post_init__(self) -> None:
        if self.engine not in ("auto", "sweep", "z3"):
            raise InputError(f"engine is {self.engine!r}; choose 'auto', 'sweep' or 'z3'")
        check_timeout(self.timeout)

    @property
    def pins(self) -> list[str]:
        """The names of the pins that were given."""
        return [k for k, value in vars(self).items() if value is not None and k not in _SETTINGS]

    def export(self, name: str, script: str) -> None:
        """Write a z3 obligation, if the auditor gave a folder for them."""
        if self.smt2 is not None:
            from oipac_verify.runtime.output import export_script

            export_script(self.smt2, name, script)
