"""Proving a ledger, and confirming the best value of each of its constants."""

import os
from collections.abc import Mapping
from fractions import Fraction

from oipac_verify.formats.claims import ClaimFile, read_claims
from oipac_verify.kernel.terms import Statement
from oipac_verify.ledger.derive import Limit, derive, limits, used_constants
from oipac_verify.ledger.outcome import Best, Constant, LedgerResult
from oipac_verify.prover.decide import WORKER, decide
from oipac_verify.prover.prove import prove
from oipac_verify.results import check_destination
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.numbers import Rational
from oipac_verify.specification.claims.ledgers import shipped
from oipac_verify.specification.claims.links import MAIN, Theory
from oipac_verify.specification.claims.outline import outline
from oipac_verify.specification.claims.vocabulary import literal
from oipac_verify.verifier.proof.verdicts import witness_text

__all__ = ["DEFAULT_TIMEOUT", "best_values", "constants"]

DEFAULT_TIMEOUT = 20.0
"""Far above what a shipped step needs, so that a busy machine gives the same verdicts."""

_DIGITS = 9


def constants(
    ledger: PathLike | ClaimFile = "paper",
    *,
    changes: Mapping[str, Rational] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    smt2: PathLike | None = None,
    output: PathLike | None = None,
) -> LedgerResult:
    """Prove every step of a ledger, and bracket the best value of each constant. Takes seconds.

    Parameters
    ----------
    ledger: "paper", "improved", "direct", "gibbs", "bagging", "bagging-paper" or "lecture"; or
        a claim file or its path.
    changes: new values for some constants. Those that depend on them are derived anew.
    timeout: the seconds after which a step is unknown.
    smt2: a folder for the steps that z3 decided.
    output: a .json or .npz file for the proofs of the steps.

    Returns
    -------
    A result with the `steps` and the `constants`. It is true if the arithmetic holds.

    Raises
    ------
    InputError: for an unknown ledger or constant, or a value that cannot be read.

    >>> found = constants("lecture", changes={"million": 168})
    >>> found.steps["a-million"].verdict, found.constants["million"].best.proved
    ('refuted', Fraction(169, 1))
    """
    original = _read(ledger)
    check_destination(output, original.name or None)
    file = derive(original, changes or {})
    steps = prove(file, timeout=timeout, allow_assumed=True, smt2=smt2, output=output)
    theory, stated, known = Theory(file), Theory(original).constants, limits(file)
    best, crashed = best_values(theory, known, timeout)
    entries = {
        name: Constant(
            name=name,
            stated=stated[name],
            value=theory.constants[name],
            step=known[name].step if name in known else None,
            best=best.get(name),
        )
        for name in used_constants(file)
    }
    return LedgerResult(file.title or file.name, steps, entries, crashed)


def _read(ledger: PathLike | ClaimFile) -> ClaimFile:
    if not isinstance(ledger, ClaimFile) and not os.fspath(ledger).lower().endswith(".toml"):
        return shipped(str(ledger)).file
    file = ledger if isinstance(ledger, ClaimFile) else read_claims(ledger)
    # What a worker can read within the limits is safe to read here.
    outline(file, [claim.id for claim in file.claims], WORKER)
    return file


def best_values(
    theory: Theory, known: Mapping[str, Limit], timeout: float
) -> tuple[dict[str, Best], bool]:
    """The constants whose step is proved at the suggested value and refuted just past it.

    With them comes whether any of this work crashed.
    """
    general = Theory(theory.file, symbolic=theory.constants)
    ends = {name: limit.bracket(theory.constants, _DIGITS) for name, limit in known.items()}

    def at(name: str, value: Fraction) -> dict[str, Statement]:
        values = theory.constants | {name: literal(value)}
        parts = general.obligations(known[name].step)
        return {part: item.using().substitute(values) for part, item in parts.items()}

    probes = {
        name: (list(at(name, allowed).values()), at(name, past)[MAIN])
        for name, (allowed, past) in ends.items()
    }
    statements = [statement for allowed, past in probes.values() for statement in (*allowed, past)]
    decisions = decide(statements, timeout)
    judged = {s: decision.judgement for s, decision in zip(statements, decisions, strict=True)}
    best = {
        name: Best(*ends[name], witness_text(judged[past]) or {})
        for name, (allowed, past) in probes.items()
        if judged[past].verdict == "refuted" and all(judged[s].verdict == "proved" for s in allowed)
    }
    return best, any(decision.crashed for decision in decisions)
