"""Measure every area, or those named, and rewrite their sections of docs/performance.md."""

import argparse
import os
import platform
import re
from importlib import import_module
from pathlib import Path

AREAS = ("cube", "learner", "prover", "papers", "ledger", "audit", "tables", "teaching")
PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
INTRODUCTION = """# Performance

`python -m benchmarks` measures all of this and writes this page; `python -m benchmarks cube`
renews one section. It needs the `dev` and `peers` extras. Each alternative is timed in the same run
as ours. These figures were taken with `PYTHONDONTWRITEBYTECODE=1`, so each of our commands also
compiles its source. Rows on public tables need a folder, named by `OIPAC_DATA`, with these files:

- From the UCI Machine Learning Repository: `magic04.data` (R. K. Bock), `HTRU_2.csv` (R. Lyon and
  colleagues), `wdbc.data` (W. H. Wolberg, W. N. Street and O. L. Mangasarian), `bcw.data`
  (W. H. Wolberg), `banknote_authentication.csv` (V. Lohweg), `haberman.csv` (S. J. Haberman),
  `adult-train.csv` (B. Becker and R. Kohavi), `german.csv` (H. Hofmann), `mushrooms.csv`
  (J. Schlimmer) and `winequality-white.csv` (P. Cortez and colleagues, "Modeling wine preferences
  by data mining from physicochemical properties", 2009).
- `mammography.csv` (Woods and colleagues, 1993) and `telco.csv` (IBM sample data).
"""


def section(area: str) -> str:
    module = import_module(f"benchmarks.{area}")
    machine = f"{os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}"
    lines = [f"## {module.TITLE}", "", f"{module.METHOD} Measured on {machine}.", ""]
    lines += ["| Work | Ours | Alternative |", "|---|---|---|"]
    for row in module.measure():
        cells = (row.work, row.measured, row.alternative)
        lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
        print(lines[-1], flush=True)
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=", ".join(AREAS))
    chosen = parser.parse_args().areas or AREAS
    if unknown := set(chosen) - set(AREAS):
        parser.error(f"unknown area {min(unknown)}")
    for area in chosen:
        measured = section(area)
        page = PAGE.read_text("utf-8") if PAGE.exists() else ""
        sections = dict(re.findall(r"<!-- (\w+) -->\n(.*?)(?=\n<!-- |\Z)", page, re.DOTALL))
        sections[area] = measured
        parts = (f"<!-- {name} -->\n{sections[name]}" for name in AREAS if name in sections)
        PAGE.write_text("\n".join([INTRODUCTION, *parts]), "utf-8")


if __name__ == "__main__":
    main()
