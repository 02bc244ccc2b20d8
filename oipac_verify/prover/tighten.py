"""The best value of a named constant."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction

from oipac_verify.errors import InputError
from oipac_verify.kernel.terms import Statement
from oipac_verify.prover.bracket import Direction, TightenResult
from oipac_verify.prover.decide import DEFAULT_TIMEOUT, WORKER
from oipac_verify.prover.grid import Grid
from oipac_verify.prover.narrowing import Narrowing
from oipac_verify.prover.prove import prove
from oipac_verify.prover.sources import Source, is_typed_claim, read_sources
from oipac_verify.results import check_destination
from oipac_verify.runtime.deadline import check_timeout
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.numbers import Rational
from oipac_verify.specification.claims.links import MAIN, Obligation, Theory
from oipac_verify.specification.claims.outline import outline
from oipac_verify.specification.claims.vocabulary import reading
from oipac_verify.verifier.proof.verdicts import explain, witness_text

__all__ = ["MAX_SIGNIFICANT_DIGITS", "tighten"]

MAX_SIGNIFICANT_DIGITS = 20


def tighten(
    source: Source,
    name: str,
    *,
    claims: Iterable[str] | None = None,
    assume: str | Iterable[str] = (),
    variables: Mapping[str, str] | None = None,
    constants: Mapping[str, Rational] | None = None,
    direction: Direction | None = None,
    digits: int = 6,
    timeout: float = DEFAULT_TIMEOUT,
    allow_assumed: bool = False,
    output: PathLike | None = None,
) -> TightenResult:
    """Bracket the best value of the constant `name` between a proof and a counterexample.

    It takes a few searches where the counterexamples found are near the worst point, and about
    four for each digit otherwise. The other parameters are those of `prove`.

    Parameters
    ----------
    source: a claim file, its path, or the text of one claim in which `name` occurs.
    claims: the ids that must stay proved, with all beneath them. By default, those whose own
        statement depends on the constant, even through another constant.
    direction: "min" or "max". By default, the side on which the claims are first seen to fail.
    digits: the significant digits of the two values.
    output: a file for the proofs at the best value, which is not written if there is none.

    Returns
    -------
    A result with the values `proved` and `refuted`. It is true only if they are neighbours.

    Raises
    ------
    InputError: as `prove` does, and if no claim depends on the constant.

    >>> bracket = tighten("x + y <= c*sqrt(x^2 + y^2)", "c")
    >>> bracket.direction, float(bracket.refuted), float(bracket.proved)
    ('min', 1.41421, 1.41422)
    """
    check_timeout(timeout)
    if direction not in (None, "min", "max"):
        raise InputError(f"direction is {direction!r}; choose 'min' or 'max'")
    if not 1 <= digits <= MAX_SIGNIFICANT_DIGITS:
        raise InputError(f"digits is {digits}; give 1 to {MAX_SIGNIFICANT_DIGITS}")
    given = {name: 1, **(constants or {})} if is_typed_claim(source) else constants or {}
    (file,) = read_sources([source], assume, variables or {}, given)
    check_destination(output, None if is_typed_claim(source) else source)
    # What a worker can read within the limits is safe to read here.
    outline(file, [claim.id for claim in file.claims], WORKER)
    theory = Theory(file.with_constants({name: 1}), symbolic=[name])
    stated = Theory(file).constants[name].rational
    chosen = _stating(theory, name) if claims is None else list(claims)
    grid = Grid(digits)
    search = Narrowing(_obligations(theory, chosen, name), name, grid, timeout)
    good, bad = search.run(Fraction(1) if stated is None else stated, direction)
    if good is not None and bad is not None:
        direction = "min" if bad < good else "max"
    bracket = TightenResult(
        name=name,
        stated=None if is_typed_claim(source) and name not in (constants or {}) else stated,
        direction=direction,
        complete=False,
        proved=None,
        proof=None,
        unknown=tuple(map(grid.value, sorted(search.unknown))),
        crash=next(iter(search.crashes), ""),
    )
    if bad is not None:
        obligation, judgement = search.failed[bad]
        bracket = replace(
            bracket,
            refuted=grid.value(bad),
            claim=obligation.claim.id,
            witness=witness_text(judgement),
            reason=explain(obligation.claim, obligation.part, judgement),
        )
    if good is None:
        return bracket
    # The search saw only the obligations that mention the constant; this proves them all.
    proof = prove(
        file,
        constants={name: grid.value(good)},
        only=chosen,
        timeout=timeout,
        allow_assumed=allow_assumed,
        output=output,
    )
    if any(result.verdict not in ("proved", "assumed") for result in proof):
        return replace(bracket, proof=proof)
    complete = bad is not None and abs(good - bad) == 1
    return replace(bracket, proved=grid.value(good), proof=proof, complete=complete)


def _mentions(statement: Statement, name: str) -> bool:
    return any(name in item.variables for item in (*statement.assumptions, *statement.goals))


def _stating(theory: Theory, name: str) -> list[str]:
    """The claims, other than assumed ones, whose own statement depends on the constant."""
    found = []
    for claim in theory.claims.values():
        with reading(claim.id):
            if not claim.assumed and _mentions(theory.statement(claim.id), name):
                found.append(claim.id)
    return found


def _obligations(theory: Theory, chosen: Iterable[str], name: str) -> list[Obligation]:
    found = []
    for claim in (theory.claims[item] for item in theory.closure(chosen)):
        with reading(claim.id):
            found += [
                item
                for part, item in theory.obligations(claim.id).items()
                if _mentions(item.statement, name) and not (claim.assumed and part == MAIN)
            ]
    if not found:
        raise InputError(f"none of the claims to be proved depends on {name}")
    return found
