"""Reading a claim file through in a worker, so that no formula can stall the caller.

A few hundred bytes of definitions can stand for millions of operations on huge numbers. So the
work of writing claims out has the same limits on time and memory as the work of judging them.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.claims import Claim, ClaimFile
from oipac_verify.kernel.terms import Comparison, Sort, Statement
from oipac_verify.runtime.pool import Failure, run_limited
from oipac_verify.specification.claims.instances import consequences
from oipac_verify.specification.claims.links import Obligation, Theory

__all__ = ["Outline", "outline", "read_through"]

# About twenty times what the shipped ledgers need, so that a slow machine reads them too.
_SECONDS = 2
_SECONDS_PER_CHARACTER = 1e-4
_MOST_SECONDS = 120


@dataclass(frozen=True)
class Outline:
    """One claim as it was read. If it has a `fault`, it has no obligations.

    `consequences` are what an assumed claim says about the quantities alone, their ranges included.
    """

    claim: Claim
    lemmas: list[str]
    statement: Statement | None = None
    obligations: Mapping[str, Obligation] = field(default_factory=dict)
    consequences: tuple[Comparison, ...] = ()
    fault: str = ""

    @property
    def quantities(self) -> list[tuple[str, Sort]]:
        """The quantities that the claim mentions, itself or in a claim that it uses."""
        variables = self.statement.variables if self.statement else ()
        return [item for item in variables if item[0] not in self.claim.vars]


def outline(file: ClaimFile, names: Collection[str], worker: str) -> list[Outline]:
    """These claims and all beneath them, in the file's order.

    `worker` is a module that offers `read_through`; its workers go on to judge the claims.
    Raises InputError for a faulty vocabulary, and LimitError if the reading has to be stopped.
    """
    seconds = min(_SECONDS + _SECONDS_PER_CHARACTER * len(repr(file)), _MOST_SECONDS)
    calls = [(file, list(names))]
    (found,) = run_limited(f"{worker}:read_through", calls, seconds=seconds, description="reading")
    if isinstance(found, Failure):
        if found.is_fault:
            raise RuntimeError(found.reason)
        found = LimitError(
            f"{file.name or 'claims'}: written out, the formulas pass the limit of "
            f"{seconds:.1f} s or the limit on memory; use fewer operations or shorter numbers"
        )
    if isinstance(found, InputError):
        raise found
    return list(found)


def read_through(file: ClaimFile, names: Collection[str]) -> list[Outline] | InputError:
    """The work of `outline`, with no limit. An error is returned, so that it keeps its class."""
    try:
        theory = Theory(file)
        return [_outline(theory, name) for name in theory.closure(names)]
    except InputError as error:
        return error


def _outline(theory: Theory, name: str) -> Outline:
    found = Outline(theory.claims[name], theory.lemmas(name))
    with suppress(InputError):
        found = replace(found, statement=theory.statement(name))
        str(found.statement)  # The caller will print it, so that must be within the limits too.
    try:
        found = replace(found, obligations=theory.obligations(name))
    except InputError as error:
        return replace(found, fault=str(error))
    if found.claim.assumed and found.quantities:
        return replace(found, consequences=consequences(theory, name))
    return found
