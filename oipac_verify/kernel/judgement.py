"""What the kernel concludes about a statement."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from oipac_verify.kernel.terms import Term

__all__ = ["Judgement", "Step", "Verdict"]

Verdict: TypeAlias = Literal["proved", "refuted", "ill-posed", "unknown"]


@dataclass(frozen=True)
class Step:
    """One line of a proof: `claim` holds by `reason`, given the earlier steps in `uses`.

    Where z3 decided the step, `smtlib` is the stand-alone script it found unsatisfiable.
    """

    number: int
    claim: str
    rule: str
    reason: str
    uses: tuple[int, ...] = ()
    smtlib: str | None = None

    def __str__(self) -> str:
        uses = f"; from {', '.join(map(str, self.uses))}" if self.uses else ""
        return f"{self.number}. {self.claim}  [{self.reason}{uses}]"


@dataclass(frozen=True)
class Judgement:
    """A verdict, with one sentence on why.

    `witness` gives each variable a closed term, nearly always a rational: the counterexample
    if refuted, or the point at which a term is undefined. `rejected` marks an unknown whose
    evidence was faulty, as opposed to absent or too slow to check. `cited` names the theorems
    from the literature that the verdict takes as true.
    """

    verdict: Verdict
    reason: str
    witness: tuple[tuple[str, Term], ...] | None = None
    steps: tuple[Step, ...] = ()
    rejected: bool = False
    cited: tuple[str, ...] = ()

    @property
    def obligations(self) -> tuple[tuple[int, str], ...]:
        """The number and SMT-LIB script of each step that z3 decided."""
        return tuple((step.number, step.smtlib) for step in self.steps if step.smtlib)
