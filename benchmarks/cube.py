"""Cube certificates, beside the definition in NumPy and two maximum-flow libraries."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import networkx as nx
import numpy as np
import polars as pl
from numpy.typing import NDArray
from ortools.graph.python.max_flow import SimpleMaxFlow

from benchmarks.harness import Row, data_file, run_command, seconds
from oipac_verify import certify, export_coq, verify
from oipac_verify.classes.geometry import Geometry
from oipac_verify.learner.least_bound import _balanced as balanced
from oipac_verify.learner.weights import paper_weights
from oipac_verify.specification.orientation import relieve

TITLE = "Cube certificates"
METHOD = (
    "Intervals, unless a row says otherwise. Commands are timed whole, start-up included."
    " Each flow is at the instance's least bound, from the same first orientation, and includes"
    " building the graph. Stumps are the slow case, since few parts of their cube repeat."
    " The long tables have thresholds on one feature."
)

SIZES = (5, 8, 12, 18, 20, 22)


def weights_by_definition(patterns: NDArray[Any], n: int) -> NDArray[Any]:
    disagreements = np.arange(2**n)[:, None] ^ patterns
    counts = np.zeros((2**n, n), dtype=np.int64)
    for shown in range(2**n):
        fits = np.bitwise_count(disagreements & shown).argmin(axis=1)
        counts += (disagreements[np.arange(2**n), fits] & ~shown)[:, None] >> np.arange(n) & 1
    return counts


def network(capacities: NDArray[Any], n: int) -> tuple[NDArray[Any], ...]:
    """Tails, heads and capacities; the source is 2ⁿ and the sink 2ⁿ + 1."""
    outgoing, cube = balanced(n), np.arange(2**n)
    tails, directions = np.nonzero(outgoing[:, None] >> np.arange(n) & 1)
    excess = np.bitwise_count(outgoing) - capacities
    return (
        np.concatenate([tails, np.full(2**n, 2**n), cube]),
        np.concatenate([tails ^ 1 << directions, cube, np.full(2**n, 2**n + 1)]),
        np.concatenate([np.ones_like(tails), np.maximum(excess, 0), np.maximum(-excess, 0)]),
    )


def with_networkx(capacities: NDArray[Any], n: int) -> None:
    graph = nx.DiGraph()
    arcs = zip(*(column.tolist() for column in network(capacities, n)), strict=True)
    graph.add_weighted_edges_from(arcs, weight="capacity")
    nx.maximum_flow(graph, 2**n, 2**n + 1)


def with_ortools(capacities: NDArray[Any], n: int) -> None:
    flow = SimpleMaxFlow()
    arcs = flow.add_arcs_with_capacity(*network(capacities, n))
    flow.solve(2**n, 2**n + 1)
    flow.flows(arcs)


def weights_row() -> Row:
    patterns = certify(hypotheses="intervals", points=12).certificate.patterns
    ours = seconds(lambda: paper_weights(patterns, 12), repeats=20)
    theirs = seconds(lambda: weights_by_definition(patterns, 12), repeats=1)
    beside = f"the definition: {theirs:.2f} s ({theirs / ours:,.0f}×)"
    return Row("weights, 12 points", f"{1000 * ours:.1f} ms", beside)


def flow_row(n: int, name: str, peer: Any) -> Row:
    certificate = certify(hypotheses="intervals", points=n).certificate
    geometry = Geometry.of(certificate.patterns, n)
    floors = certificate.orientation.bound.capacities(geometry.d, geometry.radius)
    capacities = np.array(floors, np.int32)[geometry.distances]
    ours = seconds(lambda: relieve(balanced(n), capacities))
    theirs = seconds(lambda: peer(capacities, n), repeats=1)
    beside = f"{name}: {theirs:.2f} s ({theirs / ours:,.0f}×)"
    return Row(f"one flow, {n} points", f"{1000 * ours:.1f} ms", beside)


def command_row(work: str, *arguments: object, repeats: int = 1) -> Row:
    return Row(work, str(run_command(*arguments, repeats=repeats)))


def coq_row(folder: Path, n: int) -> Row:
    export_coq(certify(hypotheses="intervals", points=n), folder / "cube.v")
    taken = seconds(lambda: subprocess.run(["coqc", folder / "cube.v"], check=True), repeats=1)
    return Row(f"`coqc` on the file of `verify --coq`, {n} points", f"{taken:.1f} s")


def long_table_row(folder: Path, n: int, flipped: float) -> Row:
    rng, table, path = np.random.default_rng(0), folder / "long.csv", folder / "local.npz"
    x = rng.random(n)
    pl.DataFrame({"x": x, "y": (x > 0.5) ^ (rng.random(n) < flipped)}).write_csv(table)
    making = run_command("certify", table, "--class", "thresholds", "--label", "y", "-o", path)
    checking = run_command("verify", path, "--data", table)
    work = f"one labeling of {n:,} rows, {flipped:.0%} flipped"
    return Row(work, f"certify {making}; verify {checking}")


def measure() -> Iterator[Row]:
    yield weights_row()
    yield flow_row(12, "NetworkX", with_networkx)
    yield flow_row(18, "OR-Tools", with_ortools)
    for n in (5, 12, 18):
        certificate = certify(hypotheses="intervals", points=n)
        making = seconds(lambda n=n: certify(hypotheses="intervals", points=n))
        checking = seconds(lambda certificate=certificate: verify(certificate))
        yield Row(f"Python, warm, {n} points", f"certify {making:.3f} s, verify {checking:.3f} s")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cert.npz"
        make = "certify", "-o", path, "--class"
        yield command_row("`oipac --help`", "--help", repeats=5)
        with patch.dict(os.environ, NUMBA_CACHE_DIR=folder):
            work = "certify, 18 points of stumps, first use (compiles)"
            yield command_row(work, *make, "stumps", "--points", 18)
        for n in (18, 20):
            yield command_row(f"certify, {n} points of stumps", *make, "stumps", "--points", n)
        for n in SIZES:
            repeats = 3 if n < 20 else 1
            arguments = *make, "intervals", "--points", n
            yield command_row(f"certify, {n} points", *arguments, repeats=repeats)
            yield command_row(f"verify, {n} points", "verify", path, repeats=repeats)
        if table := data_file("haberman.csv"):
            arguments = *make, "stumps", table, "--label", "last", "--rows", "1-18"
            yield command_row("certify, 18 Haberman rows, stumps", *arguments)
            yield command_row("verify them with `--data`", "verify", path, "--data", table)
        if shutil.which("coqc"):
            yield coq_row(Path(folder), 8)
        for n, flipped in ((10**5, 0.1), (10**6, 0.1), (10**6, 0.5)):
            yield long_table_row(Path(folder), n, flipped)
