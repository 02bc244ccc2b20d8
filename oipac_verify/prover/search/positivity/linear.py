"""Non-negative combinations of given vectors, found by HiGHS and then solved for exactly."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mat

from oipac_verify.kernel.quotients import as_fraction
from oipac_verify.prover.search.imports import untimed

__all__ = ["Vector", "combination"]

Vector: TypeAlias = Mapping[Any, fmpq]

_MAX_ITERATIONS = 5_000


def _support(columns: Sequence[Vector], target: Vector, costs: Sequence[float]) -> list[int] | None:
    """The columns that a cheapest solution in floating point uses."""
    with untimed():
        import highspy

    keys = dict.fromkeys(key for vector in (target, *columns) for key in vector)
    rows: dict[Hashable, int] = {key: index for index, key in enumerate(keys)}
    program = highspy.HighsLp()
    program.num_col_, program.num_row_, program.col_cost_ = len(columns), len(rows), list(costs)
    program.col_lower_, program.col_upper_ = [0] * len(columns), [highspy.kHighsInf] * len(columns)
    program.row_lower_ = program.row_upper_ = [float(target.get(key, 0)) for key in rows]
    program.a_matrix_.start_ = [0, *accumulate(map(len, columns))]
    program.a_matrix_.index_ = [rows[key] for column in columns for key in column]
    program.a_matrix_.value_ = [float(value) for column in columns for value in column.values()]
    solver = highspy.Highs()
    options = {"output_flag": False, "threads": 1, "simplex_iteration_limit": _MAX_ITERATIONS}
    for name, value in options.items():
        solver.setOptionValue(name, value)
    solver.passModel(program)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    return [index for index, value in enumerate(solver.getSolution().col_value) if value > 1e-11]


def combination(
    columns: Sequence[Vector],
    target: Vector,
    costs: Sequence[float],
    needed: Collection[int] | None = None,
) -> dict[int, Fraction] | None:
    """Positive weights for some columns, with which they sum to `target` at least cost.

    If `needed` is given, one of those columns must be used.
    """
    count = len(columns)
    if any(value.height_bits() > 60 for vector in (target, *columns) for value in vector.values()):
        return None
    if needed is not None:
        # The needed weights are to reach 1, and a shortfall costs more than any column.
        one, costs = fmpq(1), [*costs, 0.0, 1e5]
        columns = [{**c, "needed": one} if i in needed else c for i, c in enumerate(columns)]
        columns, target = [*columns, {"needed": -one}, {"needed": one}], {**target, "needed": one}
    support = _support(columns, target, costs)
    if not support:
        return None
    vectors = [*(columns[index] for index in support), target]
    keys = dict.fromkeys(key for vector in vectors for key in vector)
    solved, rank = fmpq_mat([[vector.get(key, 0) for vector in vectors] for key in keys]).rref()
    if rank != len(support) or any(solved[i, i] != 1 or solved[i, rank] < 0 for i in range(rank)):
        return None
    weights = {k: as_fraction(solved[i, rank]) for i, k in enumerate(support) if k < count}
    weights = {index: weight for index, weight in weights.items() if weight}
    return weights if needed is None or not weights.keys().isdisjoint(needed) else None
