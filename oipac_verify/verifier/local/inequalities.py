"""(5), (6), (11) and the sharper bound with K, at one vertex of a large cube."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import sympy

from oipac_verify.bounds.decimals import shown_above
from oipac_verify.bounds.enclosures import upper
from oipac_verify.formats.local import LocalCertificate
from oipac_verify.kernel.sequent import Sequent
from oipac_verify.kernel.smtlib import Encoding, numeral, script
from oipac_verify.kernel.solver import is_unsatisfiable
from oipac_verify.kernel.syntax import parse_comparisons
from oipac_verify.verifier.constants import paper_constants
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Status, decided
from oipac_verify.verifier.radicals import ball, compare, root

__all__ = ["check_inequalities"]

_DIGITS = 8


class _Level(NamedTuple):
    """The `rows` of one `weight`. With all heavier rows they are `size` many, and weigh `total`."""

    weight: Fraction
    rows: int
    size: int
    total: Fraction


def check_inequalities(
    local: LocalCertificate, k: Fraction, d: int, options: Options
) -> Iterator[Check]:
    """Each is decided on the stated weights, of which only `bags`/2 + 1 values can occur."""
    n, rho, pairs = local.n, local.best_errors, local.bags // 2
    weights = local.weights.astype(np.int64)
    sums = weights + local.opposite.astype(np.int64)
    p = int((sums != pairs).argmax())
    sides = {"place": p + 1, "left": str(Fraction(int(sums[p]), pairs)), "right": "1"}
    claim = f"(5): the two weights of each of the {n:,} edges sum to 1"
    yield decided("weights.5", sums[p] == pairs, claim, sides if sums[p] != pairs else {})

    levels, size, total = [], 0, Fraction(0)
    for votes, rows in reversed(list(enumerate(np.bincount(weights).tolist()))):
        if rows:
            size, total = size + rows, total + Fraction(rows * votes, pairs)
            levels.append(_Level(Fraction(votes, pairs), rows, size, total))
    yield _check_subsets(levels, rho, k, options)

    # At each row, the best hypothesis on the other rows errs ρ or ρ − 1 times. Which it is would
    # take a minimization for each row, so the loss is bounded by the better and the worse case.
    cases = [
        [level.rows * _clipped(level.weight, s, k) for s in (rho, max(rho - 1, 0))]
        for level in levels
    ]
    # A smaller s moves a weight farther from 1/2.
    ordered = [
        c if 2 * level.weight > 1 else c[::-1] for c, level in zip(cases, levels, strict=True)
    ]
    least, most = (sympy.Add(*terms) for terms in zip(*ordered, strict=True))
    a, b = (paper_constants()[name] for name in ("root", "linear"))
    bounds = {
        "11": (f"(11): the clipped rule's loss ≤ ρ + {a}·√(d·ρ) + {b}·d", a**2 * d * rho, b * d),
        "sharper": ("the clipped rule's loss ≤ ρ + √(2·K·ρ) + 2·K", 2 * k * rho, 2 * k),
    }
    for name, (claim, square, linear) in bounds.items():
        bound = sympy.Rational(rho + linear) + root(square)
        (goal,) = parse_comparisons(f"{most} <= {bound}")
        status = compare(most, "≤", bound)
        if status is Status.REFUTED and compare(least, "≤", bound) is not Status.REFUTED:
            status = Status.UNDECIDED
        figures = {"left": _shown(most), "right": _shown(bound)}
        check = Check(
            name,
            status,
            f"{claim}: {figures['left']} against {figures['right']}",
            "sympy radicals compared in Arb",
            vacuous=compare(sympy.Integer(n), "≤", bound) is Status.HOLDS,
            witness={"left": str(least), "right": str(bound)} if status is Status.REFUTED else None,
            values=figures | {"best_errors": rho},
        )
        yield _confirmed(check, Encoding(Sequent((), goal)).script, options)


def _check_subsets(levels: list[_Level], rho: int, k: Fraction, options: Options) -> Check:
    """(6) for all subsets at once, since the m heaviest rows weigh the most of any m.

    Across one level their total is linear in m and the bound is concave, so the sweep need only
    look at the level's last row. z3 is not told that, and searches every m.
    """
    gaps = [level.total - rho for level in levels]
    needed = [
        max(gap, Fraction(0)) ** 2 / level.size for gap, level in zip(gaps, levels, strict=True)
    ]
    worst, n = levels[needed.index(max(needed))], levels[-1].size
    cases = []
    for (weight, rows, size, _), last in zip(levels, gaps, strict=True):
        gap = f"(- {numeral(last)} (* {numeral(weight)} (- {size}.0 m)))"
        over = f"(> {gap} 0.0) (> (* {gap} {gap}) (* {numeral(k)} m))"
        cases.append(f"(and (<= {size - rows}.0 m {size}.0) {over})")
    query = script("QF_NRA", ["(declare-const m Real)", "(assert (or false", *cases, "))"])
    sides = {
        "subset": f"the {worst.size:,} rows of weight at least {worst.weight}",
        "left": str(worst.total),
        "right": str(rho + root(k * worst.size)),
    }
    holds = max(needed) <= k
    values = {
        "needed_K": shown_above(max(needed), 4),
        "rows_by_weight": {str(level.weight): level.rows for level in levels},
    }
    check = Check(
        "weights.6",
        Status.HOLDS if holds else Status.REFUTED,
        f"(6), with √(K·|D|) for R_D: Σ w(p) over D ≤ ρ + √(K·|D|) for every set D of rows;"
        f" these weights need K = {values['needed_K']}",
        "exact fractions",
        vacuous=(n - rho) ** 2 <= k * n,
        witness=None if holds else sides,
        values=values,
    )
    return _confirmed(check, query, options)


def _clipped(weight: Fraction, s: int, k: Fraction) -> sympy.Expr:
    """w + (w − 1/2)·√(K/(2s + K)), clipped to [0, 1]. The two ends of an edge still sum to 1."""
    offset, square = weight - Fraction(1, 2), k / (2 * s + k)
    if offset**2 * square >= min(weight, 1 - weight) ** 2:
        return sympy.Integer(int(offset > 0))
    return sympy.Rational(weight) + sympy.Rational(offset) * root(square)


def _confirmed(check: Check, query: str, options: Options) -> Check:
    """A statement that was found to hold must also have no counterexample for z3."""
    options.export(check.name, query)
    if check.status is not Status.HOLDS:
        return check
    if is_unsatisfiable(query, options.timeout, patience=10):
        return replace(check, engine=f"z3, and {check.engine}")
    return replace(check, status=Status.UNDECIDED, detail=f"{check.detail}; z3 did not confirm it")


def _shown(value: sympy.Expr) -> str:
    exact = Fraction(value.p, value.q) if value.is_Rational else upper(lambda: ball(value))
    return shown_above(exact, _DIGITS)
