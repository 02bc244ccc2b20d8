"""Count the lines of this package that each kind of verdict really imports.

``python -m benchmarks.trusted`` prints the table, and ``--write`` puts it in docs/trust.md.
"""

import argparse
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
STORED = ROOT / "tests" / "stored"
PAGE = ROOT / "docs" / "trust.md"
LAYERS = ("runtime", "kernel", "classes", "bounds", "formats", "specification", "verifier")

_BARE = "A cube, from its trace"

# Each verdict is that on a stored certificate, with the auditor's table if it needs one.
VERDICTS = {
    _BARE: ("../cube/cases/verified/valid.json", None),
    "A cube": ("../../certificates/valid/thresholds-4.json", None),
    "A cube, against a table": ("cube-table.json", "cube.csv"),
    "One labeling of a long table": ("local.json", "local.csv"),
    "A run of bagged trees": ("run-trees.npz", "run.csv"),
    "A run of the Gibbs rule": ("run-gibbs-2.json", "run.csv"),
    "A proof": ("proof.json", None),
    "A model selection": ("selection.json", "selection.csv"),
    "Sample sizes": ("samples-finite.json", None),
    "A simulation": ("experiment.json", None),
    "A lesson": ("lesson.json", None),
}

# A cube's core leaves out tables, and the ledger and kernel that prove the constants.
_OUTSIDE_CORE = re.compile(r"/(tables/|claims|constants|bounds/|kernel/(?!solver))")

_VERIFY = "import sys, oipac_verify as o; sys.exit(not o.verify(sys.argv[1], data={!r}))"


def imported(certificate: str, table: str | None) -> set[Path]:
    """The files of this package that verifying loads, in the caller's process and in workers."""
    finished = subprocess.run(
        [sys.executable, "-c", _VERIFY.format(table), certificate],
        cwd=STORED,
        env=os.environ | {"PYTHONVERBOSE": "1", "PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        check=True,
    )
    modules = re.findall(r"import '(oipac_verify[\w.]*)'", finished.stderr)
    paths = (ROOT.joinpath(*module.split(".")) for module in modules)
    return {path / "__init__.py" if path.is_dir() else path.with_suffix(".py") for path in paths}


def layer_of(path: Path) -> str:
    """The package's exports and its errors count as runtime."""
    top = path.relative_to(ROOT / "oipac_verify").parts[0]
    return "runtime" if top in ("__init__.py", "errors") else top


def core(files: set[Path]) -> set[Path]:
    return {f for f in files if not _OUTSIDE_CORE.search(f.relative_to(ROOT).as_posix())}


def row(name: str, files: set[Path]) -> str:
    lines: Counter[str] = Counter()
    for path in files:
        lines[layer_of(path)] += len(path.read_text("utf-8").splitlines())
    counts = (len(files), lines.total(), *(lines[layer] for layer in LAYERS))
    return f"| {name} | " + " | ".join(f"{count:,}" for count in counts) + " |"


def table() -> str:
    heading = ("Verdict", "Files", "Lines", *(f"`{layer}`" for layer in LAYERS))
    files = {name: imported(*example) for name, example in VERDICTS.items()}
    archive = imported("cube-table.npz", "cube.csv")
    rows = [
        row("A cube's core, without tables and the constants' proofs", core(files[_BARE])),
        row("The same for an archive with a class, a table and labels", core(archive)),
    ]
    rows += [row(name, paths) for name, paths in files.items()]
    rows.append(row("The whole package", set((ROOT / "oipac_verify").rglob("*.py"))))
    return "\n".join(["| " + " | ".join(heading) + " |", "|---" * len(heading) + "|", *rows]) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="Renew the table in docs/trust.md.")
    write, text = parser.parse_args().write, table()
    print(text, end="")
    if write:
        page = re.sub(
            r"^\| Verdict \| Files.*\n(\|.*\n)+", text, PAGE.read_text("utf-8"), flags=re.M
        )
        PAGE.write_text(page, "utf-8")


if __name__ == "__main__":
    main()
