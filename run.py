"""Run the demonstration, the tests or the Coq proofs: python run.py demo|test|proofs.

The first two install the package in an environment of their own. The proofs need only Coq.
"""

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from graphlib import TopologicalSorter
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

COQ_BUILD = ROOT / "build" / "coq"
# What Coq's own library of real numbers assumes.
STANDARD_AXIOMS = {
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "Classical_Prop.classic",
    "FunctionalExtensionality.functional_extensionality_dep",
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


def coq(program: str, *files: str) -> str:
    command = [program, "-Q", ".", "Oipac", *files]
    done = subprocess.run(command, cwd=COQ_BUILD, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stderr}{program} failed on {' '.join(files)}")
    return done.stdout


def check_proof(name: str) -> str:
    """Compile one file. Coq accepts an admitted proof, which `Print Assumptions` then lists."""
    printed = coq("coqc", f"{name}.v")
    named = set(re.findall(r"^(?!Axioms:|Closed under)\S+", printed, re.MULTILINE))
    if extra := named - STANDARD_AXIOMS:
        sys.exit(f"{name}.v assumes {', '.join(sorted(extra))}")
    return f"checked {name}.v" + "".join(f"\n  standard axiom: {axiom}" for axiom in sorted(named))


def check_proofs() -> None:
    """Compile a fresh copy of proofs/coq, two files at a time."""
    if not (shutil.which("coqc") and shutil.which("coqdep")):
        sys.exit("The proofs need Coq 8.16. On Debian 12, install it with: apt-get install coq")
    shutil.rmtree(COQ_BUILD, ignore_errors=True)
    shutil.copytree(ROOT / "proofs" / "coq", COQ_BUILD, ignore=shutil.ignore_patterns("*.vo*"))
    files = sorted(path.relative_to(COQ_BUILD).as_posix() for path in COQ_BUILD.rglob("*.v"))
    order: TopologicalSorter[str] = TopologicalSorter()
    for name, needs in re.findall(r"^(\S+)\.vo .*?:(.*)", coq("coqdep", *files), re.MULTILINE):
        order.add(name, *re.findall(r"(\S+)\.vo\b", needs))
    order.prepare()
    with ThreadPoolExecutor(2) as pool:
        while ready := order.get_ready():
            print(*pool.map(check_proof, ready), sep="\n", flush=True)
            order.done(*ready)
    print(f"Coq accepted all {len(files)} files.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=[*TASKS, "proofs"])
    task = parser.parse_args().task
    if task == "proofs":
        check_proofs()
        return
    install("." if task == "demo" else ".[dev]")
    (ROOT / "out").mkdir(exist_ok=True)
    for line in TASKS[task]:
        run(line)


if __name__ == "__main__":
    main()
