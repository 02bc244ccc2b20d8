"""Model selection, risk bounds, rule audits and simulations."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np

from benchmarks import audit_peers
from benchmarks.harness import Row, run_command, seconds
from oipac_verify import audit_rule
from oipac_verify.bounds.binomial import binomial_bound

TITLE = "Auditing"
METHOD = (
    "Predictions are seeded 0/1 columns that err on a fifth of the rows. The alternative to "
    "`oipac audit` is a script that reads them with pandas and inverts the tail with SciPy, in "
    "floats and with no certificate. The alternative to `audit_rule` is a plain loop that asks the "
    "same function about each point of each labeling. Commands include start-up. "
    + audit_peers.METHOD
)

_PANDAS = """
import sys, pandas
from scipy.special import betainccinv
table = pandas.read_csv(sys.argv[1])
labels = table.pop("y")
errors = (table.to_numpy() != labels.to_numpy()[:, None]).sum(axis=0).min()
print(betainccinv(errors + 1, len(table) - errors, 0.05 / table.shape[1]))
"""


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield _selection(folder / "small.csv", 20, 1000)
        yield _selection(folder / "large.csv", 1000, 100_000)
        yield from _commands(folder)
    yield from audit_peers.measure()
    yield _rule(12)
    bound = seconds(lambda: binomial_bound.__wrapped__(3 * 10**6, 10**7, Fraction(1, 10**9)))
    yield Row("Exact binomial bound, 10,000,000 rows, δ = 10⁻⁹", f"{bound:.3f} s")


def _write_predictions(path: Path, candidates: int, rows: int) -> None:
    generator = np.random.default_rng(0)
    text = np.full((1000, 2 * candidates + 2), ord(","), dtype=np.uint8)
    text[:, -1] = ord("\n")
    with path.open("wb") as file:
        file.write(",".join(["y", *(f"model{i}" for i in range(candidates))]).encode() + b"\n")
        for _ in range(rows // 1000):
            labels = generator.integers(0, 2, (1000, 1), dtype=np.uint8)
            wrong = generator.random((1000, candidates)) < 0.2
            text[:, ::2] = np.hstack([labels, labels ^ wrong]) + ord("0")
            file.write(text.tobytes())


def _selection(path: Path, candidates: int, rows: int) -> Row:
    _write_predictions(path, candidates, rows)
    repeats = 2
    ours = run_command("audit", path, "--label", "y", "--json", repeats=repeats)
    answers: list[float] = []
    script = [sys.executable, "-c", _PANDAS, path]
    theirs = seconds(
        lambda: answers.append(float(subprocess.check_output(script))), repeats=repeats
    )
    if abs(json.loads(ours.output)["risk_bound"] - answers[0]) > 1e-9:
        raise RuntimeError("the two bounds differ")
    return Row(
        f"`oipac audit`, {candidates:,} candidates on {rows:,} rows",
        str(ours),
        f"pandas and SciPy: {theirs:.2f} s",
    )


def _rule(n: int) -> Row:
    def nearest(points: np.ndarray, labels: np.ndarray, query: np.ndarray) -> int:
        return labels[np.abs(points - query).argmin()]

    def loop() -> list[int]:
        x = np.arange(1.0, n + 1)[:, None]
        labelings = 2 * (np.arange(2**n)[:, None] >> np.arange(n) & 1) - 1
        return [
            sum(nearest(np.delete(x, p, 0), np.delete(y, p), x[p]) != y[p] for p in range(n))
            for y in labelings
        ]

    ours = seconds(lambda: audit_rule(nearest, n, "thresholds"))
    work = f"`audit_rule`, a nearest-neighbour function on {n} points"
    return Row(work, f"{ours:.2f} s", f"a plain loop: {seconds(loop):.2f} s")


def _commands(folder: Path) -> Iterator[Row]:
    experiment = folder / "experiment.json"
    for work, arguments in {
        "`oipac samples`, a finite class": ["samples", "--hypotheses", 1000, "--epsilon", 0.05],
        "`oipac rules`, the built-in rules on 12 points": [
            "rules",
            "--class",
            "intervals",
            "--points",
            12,
        ],
        "`oipac simulate`, 1,200 trials up to n = 3,000": ["simulate", "-o", experiment],
        "`oipac verify`, replaying that simulation": ["verify", experiment],
    }.items():
        yield Row(work, str(run_command(*arguments)))
