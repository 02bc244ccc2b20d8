"""Reading tables, and listing traces."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, seconds
from oipac_verify.classes import generic_points, trace_of

TITLE = "Tables and classes"
METHOD = (
    "Each table is random and is read by a new Python process, imports included; the best of two "
    "runs. The alternative is `pandas.read_csv` followed by conversion to the same arrays, with "
    "none of our checks and no digest. Traces are timed in process."
)

_OURS = """
from oipac_verify.formats.tables import Selection, read_sample
read_sample(path, Selection(label="y"), predictions=predictions)
"""
_PANDAS = """
import pandas
frame = pandas.read_csv(path)
labels = (frame.pop("y") == "yes").to_numpy()
points = (frame == "yes").to_numpy() if predictions else frame.to_numpy(float)
"""


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for rows, columns, predictions in [
            (12, 2, False),
            (20_000, 10, False),
            (1_000_000, 10, False),
            (100_000, 1000, True),
        ]:
            _write(path, rows, columns, predictions)
            cells = "yes/no predictions" if predictions else "numbers"
            ours, theirs = (_read(script, path, predictions) for script in (_OURS, _PANDAS))
            yield Row(f"read {rows:,} rows of {columns:,} {cells}", ours, f"pandas: {theirs}")
    random = np.random.default_rng(0)
    for name, points in [
        ("intervals:5", generic_points("intervals", 22)),
        ("rectangles", random.random((22, 30))),
        ("rectangles", random.random((100, 2))),
        ("halfplanes", random.random((300, 2))),
    ]:
        took = seconds(partial(trace_of, name, points), repeats=1)
        work = f"trace of {name} on {len(points)} points in dimension {points.shape[1]}"
        yield Row(work, f"{took:.2f} s, {len(trace_of(name, points)):,} patterns")


def _write(path: Path, rows: int, columns: int, predictions: bool) -> None:
    """A random block of up to 10,000 rows, repeated."""
    random, block = np.random.default_rng(0), min(rows, 10_000)
    words = np.where(random.random((block, columns + 1)) < 0.5, "yes", "no").tolist()
    if not predictions:
        numbers = random.normal(0, 100, (block, columns)).round(4).tolist()
        words = [[*map(str, row), cells[0]] for row, cells in zip(numbers, words, strict=True)]
    text = "".join(",".join(cells) + "\n" for cells in words)
    with path.open("w") as file:
        file.write("".join(f"c{j}," for j in range(columns)) + "y\n")
        file.writelines([text] * (rows // block))


def _read(script: str, path: Path, predictions: bool) -> str:
    peak = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    code = f"path, predictions = {str(path)!r}, {predictions}\n{script}\n{peak}"
    kilobytes = []

    def run() -> None:
        kilobytes.append(int(subprocess.check_output([sys.executable, "-c", code])))

    return f"{seconds(run, repeats=2):.2f} s, {min(kilobytes) / 2**20:.2f} GB"
