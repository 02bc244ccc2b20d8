"""Claims in, verdicts out."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from oipac_verify.errors import InputError
from oipac_verify.prover.decide import DEFAULT_TIMEOUT, WORKER, decide_obligations
from oipac_verify.prover.expectations import compare_with_labels
from oipac_verify.prover.results import ProofResult
from oipac_verify.prover.sources import (
    Assumptions,
    Source,
    is_typed_claim,
    read_sources,
    refuse_typos,
)
from oipac_verify.results import check_destination
from oipac_verify.runtime.deadline import check_timeout
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.numbers import Rational
from oipac_verify.specification.claims.outline import outline
from oipac_verify.verifier.proof.verdicts import export_scripts, settle

__all__ = ["prove"]


def prove(
    claims: Source | Sequence[Source],
    *,
    assume: Assumptions = (),
    variables: Mapping[str, str] | None = None,
    constants: Mapping[str, Rational] | None = None,
    only: Iterable[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    allow_assumed: bool = False,
    check_expected: bool = False,
    smt2: PathLike | None = None,
    output: PathLike | None = None,
) -> ProofResult:
    """Prove or refute claims, on all cores. Only what the kernel has checked is called proved.

    Parameters
    ----------
    claims: a claim file or its path, one claim as text or as a relation of sympy's, or a list
        of files or of claims.
    assume, variables: for typed claims, their assumptions, and "integer" or "real" by name.
        A name that is not declared is a real variable.
    constants: values for named constants, as numbers or formulas.
    only: the ids of the claims to prove. Those beneath them are proved too.
    timeout: the seconds after which work on a claim is stopped and it is unknown. The side
        conditions of each of its uses get as long again, and so does each retry with fewer facts.
    allow_assumed: whether the whole passes although it rests on assumed claims.
    check_expected: whether it passes by matching each claim's `expect` and `witness`.
    smt2: a folder for the steps that z3 decided, as SMT-LIB scripts.
    output: a .json or .npz file for the certificate.

    Returns
    -------
    A result with a report on each claim, by position or by id. It is true only if all pass.

    Raises
    ------
    InputError: for an unusable file or argument. A claim of a file that cannot be read is
        ill-posed, and the others are still decided.

    >>> prove("x + 1/x >= 2", assume="x > 0")
    <ProofResult: 1 proved>
    >>> prove("n^2 > n", assume="n >= 1", variables={"n": "integer"})[0].witness
    {'n': '1'}
    """
    check_timeout(timeout)
    sources = [claims] if isinstance(claims, str) or not isinstance(claims, Sequence) else claims
    files = read_sources(sources, assume, variables or {}, constants or {})
    check_destination(output, *(source for source in sources if not is_typed_claim(source)))
    wanted = None if only is None else {only} if isinstance(only, str) else set(only)
    if missing := (wanted or set()) - {claim.id for file in files for claim in file.claims}:
        raise InputError(f"there is no claim {min(missing)!r}")
    parts, mismatches = [], []
    for file in files:
        names = {claim.id for claim in file.claims}
        chosen = names - set(file.included) if wanted is None else names & wanted
        outlines = outline(file, chosen, WORKER)
        results = settle(file, outlines, partial(decide_obligations, timeout=timeout))
        for result in results if is_typed_claim(sources[0]) else ():
            if result.verdict in ("refuted", "ill-posed"):
                refuse_typos(result.claim, variables or {})
        if results:
            parts.append((file, tuple(results)))
        if check_expected:
            mismatches += compare_with_labels(results, timeout)
    if not parts:
        raise InputError("there is nothing to prove: no claim was chosen, or all are included ones")
    found = ProofResult(tuple(parts), allow_assumed, tuple(mismatches) if check_expected else None)
    if smt2 is not None:
        export_scripts(list(found), smt2)
    return found.saved_to(output)
