"""(7) and the displayed inequalities of Theorem 2's proof, evaluated on one cut."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray

from oipac_verify.classes.geometry import Geometry
from oipac_verify.classes.vertices import from_vertices
from oipac_verify.formats.cube import Weights
from oipac_verify.verifier.constants import paper_constants
from oipac_verify.verifier.cube.cuts import Subgraph
from oipac_verify.verifier.cube.instance import decided
from oipac_verify.verifier.cube.weights import sum_type
from oipac_verify.verifier.outcome import Check, Status
from oipac_verify.verifier.radicals import ball, compare

__all__ = ["check_chain"]

Line = tuple[str, sympy.Expr, str, sympy.Expr]


def check_chain(
    name: str, graph: Subgraph, geometry: Geometry, weights: Weights | None
) -> Iterator[Check]:
    """`weights` are in range. Without them, the lines that mention weights are left out."""
    widths = sympy.Rational(int(geometry.widths[graph.directions].sum()), 2**geometry.n)
    right = int(graph.distances.sum()) + widths
    claim = f"(7): {graph.edges:,} edges ≤ Σ (ρ + R) = {right}"
    sides = {"left": str(graph.edges), "right": str(right)}
    yield decided(f"{name}.7", bool(graph.edges <= right), claim, sides)
    steps, lines, statuses = [], [], []
    for text, left, relation, right in _lines(graph, geometry, weights):
        statuses.append(compare(left, relation, right))
        steps.append({"line": text, "left": _written(left), "right": _written(right)})
        lines.append(f"{text}:  {float(ball(left)):.7g} {relation} {float(ball(right)):.7g}")
    status = next((s for s in (Status.REFUTED, Status.UNDECIDED) if s in statuses), Status.HOLDS)
    claim = "each line of Theorem 2's proof, with s = ρ + shift·d"
    yield Check(
        f"{name}.chain",
        status,
        claim if weights else f"{claim}, except those about weights",
        "sympy radicals, compared in Arb",
        witness=None if status is Status.HOLDS else steps[statuses.index(status)],
        values={"steps": steps, "lines": lines},
    )


def _lines(graph: Subgraph, geometry: Geometry, weights: Weights | None) -> Iterator[Line]:
    d = geometry.d
    constants = {key: sympy.Rational(value) for key, value in paper_constants().items()}
    width, shift, slope, ratio = (constants[key] for key in ("width", "shift", "slope", "ratio"))
    c, two = 2 + 1 / (constants["lipschitz"] * d), constants["root"] / width
    degrees = np.bitwise_count(graph.directions)
    roots = [sympy.sqrt(rho + shift * d) for rho in range(len(graph.shells))]

    def over_roots(values: NDArray[Any]) -> sympy.Expr:
        fits = int(values.max()) * len(values) < 2**63
        sums = np.zeros(len(roots), dtype=np.int64 if fits else object)
        np.add.at(sums, graph.distances, values.astype(sums.dtype))
        return sympy.Add(*(total / root for total, root in zip(sums.tolist(), roots, strict=True)))

    edges, rhos = sympy.Integer(graph.edges), int(graph.distances.sum())
    root_s = sympy.Add(*(count * root for count, root in zip(graph.shells, roots, strict=True)))
    counts = np.bincount(degrees).tolist()
    root_deg = sympy.Add(*(count * sympy.sqrt(deg) for deg, count in enumerate(counts)))
    deg_s = over_roots(degrees)
    by_width = rhos + width * sympy.sqrt(d) * root_deg
    by_slope = rhos + shift * d * len(degrees) + slope * 2 * edges
    yield f"Σ (ρ + {width}√(d·deg)) ≤ Σ (s + {slope}·deg)", by_width, "≤", by_slope
    if weights:
        rows = weights.numerators.take(graph.vertices, axis=0)
        rows *= from_vertices(graph.directions, geometry.n)
        inner = rows.sum(axis=1, dtype=sum_type(weights))
        total = sympy.Rational(int(inner.sum(dtype=object)), weights.denominator)
        w_s = over_roots(inner) / weights.denominator
        yield "|E| = Σ w", edges, "=", total
        yield f"Σ w ≤ Σ (ρ + {width}√(d·deg))", total, "≤", by_width
        yield f"Σ deg/√s ≤ c·Σ w/√s, for c = {c}", deg_s, "≤", c * w_s
        yield f"Σ w/√s ≤ Σ (√s + {slope}·deg/√s)", w_s, "≤", root_s + slope * deg_s
    yield f"(1 − {slope}·c)·Σ deg/√s ≤ c·Σ √s", (1 - slope * c) * deg_s, "≤", c * root_s
    yield f"Σ deg/√s < {ratio}·Σ √s", deg_s, "<", ratio * root_s
    yield "(Σ √deg)² ≤ Σ deg/√s · Σ √s", root_deg**2, "≤", deg_s * root_s
    yield f"Σ √deg < {two}·Σ √s", root_deg, "<", two * root_s
    yield f"|E| ≤ Σ (ρ + {width}√(d·deg))", edges, "≤", by_width
    last = rhos + constants["root"] * sympy.sqrt(d) * root_s
    yield f"Σ (ρ + {width}√(d·deg)) < Σ (ρ + {constants['root']}√(d·s))", by_width, "<", last


@lru_cache(maxsize=2**12)
def _written(term: sympy.Expr) -> str:
    """A sum term by term, since sympy prints slowly and most terms recur."""
    if term.is_Add:
        return " + ".join(map(_written, term.args))
    return str(sympy.sstr(term, order="none"))
