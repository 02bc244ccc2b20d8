"""What every benchmark shares: the row it reports, and clocks for calls and commands."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

__all__ = ["Row", "Usage", "data_file", "run_command", "seconds"]

# A child's peak memory starts from its parent's, so commands get a small parent of their own.
_STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.call(sys.argv[1:])
elapsed = time.perf_counter() - start
print(f"\\n{code} {elapsed} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss}", end="")
"""


@dataclass(frozen=True)
class Row:
    """One line of docs/performance.md."""

    work: str
    measured: str
    alternative: str = ""


@dataclass(frozen=True)
class Usage:
    """What one whole command took, and what it printed."""

    seconds: float
    gigabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gigabytes:.2f} GB"


def seconds(call: Callable[[], object], *, repeats: int = 3) -> float:
    """The least wall-clock time of a call."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def run_command(*arguments: object, repeats: int = 1, expect: int = 0) -> Usage:
    """The fastest run of ``oipac ARGUMENTS``, start-up included, with its peak memory."""
    command = [sys.executable, "-m", "oipac_verify", *map(str, arguments)]
    runs = []
    for _ in range(repeats):
        finished = subprocess.run(
            [sys.executable, "-c", _STOPWATCH, *command], stdout=subprocess.PIPE, text=True
        )
        output, _, last = finished.stdout.rpartition("\n")
        code, elapsed, kilobytes = last.split()
        if int(code) != expect:
            raise subprocess.CalledProcessError(int(code), command, output)
        runs.append(Usage(float(elapsed), int(kilobytes) / 2**20, output))
    return min(runs, key=lambda run: run.seconds)


def data_file(name: str) -> Path | None:
    """A public table in the folder that OIPAC_DATA names; None if it is not there."""
    path = Path(os.environ.get("OIPAC_DATA", "data")) / name
    return path if path.is_file() else None
