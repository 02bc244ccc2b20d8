"""Run the demonstration or the checks in an environment of their own: python run.py demo|test."""

import argparse
import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
NEWEST_PINNED_PYTHON = (3, 13)

TASKS = {
    "demo": [
        "oipac certify examples/seedlings.csv --class stumps --label survived -o out/cert.json",
        "oipac verify out/cert.json --data examples/seedlings.csv",
    ],
    "test": [
        "ruff check .",
        "ruff format --check .",
        "mypy",
        "lint-imports",
        "pytest -q -n 2",
    ],
}


def install(target: str) -> None:
    """Make the environment, and install the packages again only if what is asked for changed."""
    if not (SCRIPTS / ("pip.exe" if os.name == "nt" else "pip")).exists():
        venv.create(ENVIRONMENT, with_pip=True)
    pins = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = ENVIRONMENT / hashlib.sha256(pins + f"{ROOT} {target}".encode()).hexdigest()
    if not stamp.exists():
        # A newer Python has no wheels of the pinned versions, and building them would take hours.
        pinned = "-c constraints.txt" if sys.version_info[:2] <= NEWEST_PINNED_PYTHON else ""
        run(f"python -m pip install --quiet --prefer-binary {pinned} -e {target}")
        stamp.touch()


def run(line: str) -> None:
    print(f"$ {line}", flush=True)
    program, *arguments = line.split()
    if code := subprocess.call([SCRIPTS / program, *arguments], cwd=ROOT):
        sys.exit(code)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    task = parser.parse_args().task
    install("." if task == "demo" else ".[dev]")
    (ROOT / "out").mkdir(exist_ok=True)
    for line in TASKS[task]:
        run(line)


if __name__ == "__main__":
    main()
