"""Pages, the course and the exercises."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, run_command, seconds
from oipac_verify import certify, explain, fit, prove

TITLE = "Teaching"
METHOD = (
    "Commands are timed whole, start-up included. Explaining a certificate verifies it, so"
    " `oipac verify` on the same file stands beside it."
)

STUDENTS = 100
ROWS = 30_000


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        page = folder / "page.html"
        for work, arguments, expect in _certificates(folder):
            usage = run_command("explain", *arguments, "-o", page, repeats=2, expect=expect)
            alone = run_command("verify", *arguments, repeats=2, expect=expect)
            measured = f"{usage}, a page of {page.stat().st_size / 1000:,.0f} kB"
            yield Row(f"explain, {work}", measured, f"verify alone: {alone.seconds:.2f} s")
        warm = seconds(partial(explain, folder / "5.npz", output=page))
        yield Row("`explain` from Python, a cube of 5 points, warm", f"{warm:.2f} s")
        yield Row("learn, as text", str(run_command("learn", "--verbose")))
        yield Row("learn, as pages", str(run_command("learn", "-o", folder / "course")))
        week = folder / "week"
        usage = run_command("exercises", *range(STUDENTS), "-o", week, "--solutions")
        yield Row(f"exercises, {STUDENTS} students", str(usage))
        usage = run_command("verify", week / "solutions", "--assignment", week / "assignment.json")
        yield Row(f"marking their {3 * STUDENTS} answers", str(usage))


def _certificates(folder: Path) -> Iterator[tuple[str, list[object], int]]:
    """What each is, the arguments to check it with, and the exit code."""
    for points in (5, 18):
        certify(hypotheses="intervals", points=points, output=folder / f"{points}.npz")
        yield f"a cube of {points} points", [folder / f"{points}.npz"], 0
    random, table = np.random.default_rng(0), folder / "table.csv"
    x = random.random(ROWS)
    rows = np.column_stack([x, (x > 0.4) ^ (random.random(ROWS) < 0.1)])
    np.savetxt(table, rows, fmt="%g", delimiter=",", header="x,y", comments="")
    fit(table, output=folder / "run.npz")
    yield f"a run on {ROWS:,} rows", [folder / "run.npz", "--data", table], 0
    ledger = Path(__file__).parents[1] / "proofs" / "paper.toml"
    prove(ledger).certificate.save(folder / "paper.json")
    yield "the paper's ledger", [folder / "paper.json"], 3
