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

_WORDS = {"numbers": None, "yes/no predictions": ("no", "yes"), "0/1 predictions": ("0", "1")}
_OURS = """
from oipac_verify.formats.tables import Selection, read_outcomes, read_sample
(read_outcomes if predictions else read_sample)(path, Selection(label="y"))
"""
_PANDAS = """
import pandas
frame = pandas.read_csv(path)
labels = frame.pop("y")
points = (frame == labels.max()).to_numpy() if predictions else frame.to_numpy(float)
labels = (labels == labels.max()).to_numpy()
"""


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for rows, columns, cells in [
            (12, 2, "numbers"),
            (20_000, 10, "numbers"),
            (100, 20_000, "numbers"),
            (1_000_000, 10, "numbers"),
            (100, 20_000, "0/1 predictions"),
            (1_000_000, 10, "yes/no predictions"),
            (100_000, 1000, "yes/no predictions"),
            (100_000, 1000, "0/1 predictions"),
        ]:
            _write(path, rows, columns, _WORDS[cells])
            ours, theirs = (_read(script, path, cells != "numbers") for script in (_OURS, _PANDAS))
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


def _write(path: Path, rows: int, columns: int, predictions: tuple[str, str] | None) -> None:
    """A random block of up to 10,000 rows, repeated."""
    random, block = np.random.default_rng(0), min(rows, 10_000)
    words = random.choice(predictions or ("no", "yes"), (block, columns + 1)).tolist()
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
