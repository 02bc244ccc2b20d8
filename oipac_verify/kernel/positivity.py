"""Certificates of positivity: a term is written as a sum of parts that cannot be negative."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from flint import fmpq, fmpq_mat, fmpq_mpoly, fmpq_mpoly_ctx

from oipac_verify.kernel.evidence import Summand
from oipac_verify.kernel.normal import Normaliser
from oipac_verify.kernel.quotients import GENERATORS, Quotient
from oipac_verify.kernel.sequent import FaultyEvidenceError
from oipac_verify.kernel.terms import ONE, Comparison, Relation, Term

__all__ = ["certified_sign"]


def _require_squares(summand: Summand) -> None:
    """A symmetric matrix G gives a sum of squares if it has no negative eigenvalue.

    Such an eigenvalue would be a positive root of det(x + G), which has none if none of its
    coefficients is negative.
    """
    size = range(len(summand.basis))
    rows = [[entry.rational for entry in row] for row in summand.gram]
    exact = [[fmpq(x.numerator, x.denominator) for x in row if x is not None] for row in rows]
    if not all([len(row) - 1 for row in table] == list(size) for table in (rows, exact)):
        raise FaultyEvidenceError("gram must be a triangle of rationals, a row for each basis term")
    negated = fmpq_mat([[-exact[max(i, j)][min(i, j)] for j in size] for i in size])
    if any(coefficient < 0 for coefficient in negated.charpoly().coeffs()):
        raise FaultyEvidenceError("a gram matrix is not positive semidefinite")


def _value(summand: Summand, normaliser: Normaliser) -> Quotient:
    basis, total = [normaliser.form(term) for term in summand.basis], Quotient.of(0)
    for i, row in enumerate(summand.gram):
        partner = Quotient.of(0)
        for j, entry in enumerate(row):
            partner += Quotient.of((entry.rational or 0) * (1 if i == j else 2)) * basis[j]
        total += basis[i] * partner
    for fact in summand.facts:
        total *= normaliser.form(fact.gap)
    return total


def _in_terms_of(facts: Sequence[Quotient], value: Quotient) -> list[fmpq_mpoly]:
    """The top and bottom of `value`, with a new generator for each fact, ranked below the atoms.

    Only multiples of "the fact minus its generator" are subtracted, so no value changes.
    """
    ring = fmpq_mpoly_ctx.get(("g", len(GENERATORS) + len(facts)), "lex")
    waiting = [
        fact.top.project_to_context(ring) - generator * fact.bottom.project_to_context(ring)
        for fact, generator in zip(facts, ring.gens()[::-1], strict=False)
    ]
    waiting += [part.project_to_context(ring) for part in (value.top, value.bottom)]
    for _ in facts:
        relation = waiting.pop(0)
        waiting = [polynomial % relation for polynomial in waiting]
    return waiting


def _signs_of_atoms(normaliser: Normaliser) -> Iterator[str]:
    """What is known of each atom. A root or a magnitude of what is not zero is positive."""
    for atom, value in zip(normaliser.atoms, map(Quotient, GENERATORS), strict=False):
        inherits = atom.op in ("root", "abs") and normaliser.sign(atom.args[0], strict=True) != 0
        is_positive = inherits or normaliser.sign(value, strict=True) > 0
        yield ">" if is_positive else ">=" if normaliser.sign(value) > 0 else ""


@lru_cache(maxsize=2_000)
def certified_sign(
    term: Term, facts: tuple[Comparison, ...], summands: tuple[Summand, ...]
) -> Relation:
    """Whether `term` is > 0, >= 0 or == 0 where all the facts hold, those of `summands` included.

    Each summand is a product of facts' gaps and a sum of squares, so it is not negative. What
    remains of `term` is written in the gaps of `facts`, and those of equations are set to zero.
    Each monomial is then a product of even powers and of things that are not negative, and all
    coefficients have one sign. The bottom is not zero where `term` is defined, so the remainder
    is not negative either. Raises `FaultyEvidenceError` if any of this fails.
    """
    given = [*facts, *(fact for summand in summands for fact in summand.facts)]
    if any(fact.sign == "!=" for fact in given):
        raise FaultyEvidenceError("a fact with != gives no sign")
    normaliser = Normaliser(given)
    rest = normaliser.forms([term, *(part for summand in summands for part in summand.basis)])[0]
    for summand in summands:
        _require_squares(summand)
        rest -= _value(summand, normaliser)
    parts = _in_terms_of([normaliser.form(fact.gap) for fact in facts], normaliser.reduced(rest))
    # What is known of each generator, in rising order: first the facts, then the atoms.
    signs = [fact.sign for fact in facts] + list(_signs_of_atoms(normaliser))
    shown, directions = [], set()
    for is_top, part in zip((True, False), parts, strict=True):
        for powers, coefficient in part.terms():
            used = {(sign, k % 2) for sign, k in zip(signs, powers[::-1], strict=False) if k}
            if not used.isdisjoint({("==", 0), ("==", 1)}):
                continue
            directions.add(coefficient > 0)
            if ("", 1) in used or len(directions) > 1:
                raise FaultyEvidenceError("what remains is not a sum of products of the facts")
            if is_top:
                shown.append(all(sign == ">" for sign, _ in used))
    for summand in summands:
        is_product = summand.basis == (ONE,) and summand.gram[0][0].rational != 0
        shown.append(is_product and all(fact.sign == ">" for fact in summand.facts))
    return ">" if any(shown) else ">=" if shown else "=="
