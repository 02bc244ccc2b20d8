"""The ledgers that ship with the package, and the values of their formulas."""

from fractions import Fraction
from functools import cache
from pathlib import Path

from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.claims import read_claims
from oipac_verify.kernel.terms import MAX_EXACT_BITS, Term
from oipac_verify.runtime.settings import working_precision
from oipac_verify.specification.claims.links import Theory

__all__ = ["LEDGERS", "enclose", "own_steps", "proofs_folder", "shipped"]

LEDGERS = ("paper", "improved", "direct", "gibbs", "bagging", "bagging-paper", "lecture")


def proofs_folder() -> Path:
    """Where the ledgers and the Coq files are: beside the package in a checkout, else inside it."""
    package = Path(__file__).parents[2]
    return package / "proofs" if (package / "proofs").is_dir() else package.with_name("proofs")


@cache
def shipped(name: str) -> Theory:
    """The ledger of this name, read once."""
    if name not in LEDGERS:
        raise InputError(f"there is no ledger {name!r}; the ledgers are {', '.join(LEDGERS)}")
    return Theory(read_claims(proofs_folder() / f"{name}.toml"))


def own_steps(theory: Theory) -> list[str]:
    """A ledger's own claims and the included ones beneath them, in order."""
    return theory.closure(theory.claims.keys() - set(theory.file.included))


def enclose(term: Term, bits: int = 128) -> tuple[Fraction, Fraction]:
    """Rationals at most and at least a closed term: equal if it is rational, else very close.

    Raises InputError if it has no value, or one too long to write out.

    >>> low, high = enclose(shipped("paper").term("sqrt(shift)"))
    >>> low**2 < 3601 < high**2
    True
    """
    if term.rational is not None:
        return term.rational, term.rational

    from oipac_verify.kernel.balls import Program, to_fraction

    with working_precision(bits):
        (ball,) = Program([term])({})
        if not ball.is_finite():
            raise InputError(f"{term} has no value")
        low, high = ball.lower(), ball.upper()
    if any(abs(end.man_exp()[1]) > MAX_EXACT_BITS for end in (low, high)):
        raise LimitError(f"{term} is past the limit of {MAX_EXACT_BITS:,} binary digits")
    return to_fraction(low), to_fraction(high)
