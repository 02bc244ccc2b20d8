"""Mutated certificates, with each verdict compared against brute force.

    python -m campaigns.certificates cube --count 70000 --seed 0

A quarter of the mutants are damaged in structure, and may get any verdict but a false "verified".
The others are well formed, so a true one must also be accepted. No mutant may crash the verifier.
"""

import argparse
import copy
import json
import pkgutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from itertools import count, islice
from pathlib import Path
from random import Random
from typing import Any, Protocol, cast

from campaigns import kinds
from campaigns.damage import damage
from oipac_verify import verify
from oipac_verify.formats.container import Document, Source, document_of
from oipac_verify.report.render.terminal import report_text

__all__ = ["KINDS", "Case", "Kind", "Trial", "plain", "trials"]

KINDS = [module.name for module in pkgutil.iter_modules(kinds.__path__)]

_MUTANTS_PER_CERTIFICATE = 20


@dataclass
class Case:
    """A document in plain JSON values, and the keyword arguments to verify it with."""

    document: Document
    options: dict[str, Any]


class Kind(Protocol):
    """What a module of `campaigns.kinds` holds.

    It may also hold ``false_conclusions(case, report)``, which yields whatever the report of a
    well-formed case says that brute force denies.
    """

    def honest(self, rng: Random, folder: Path) -> Case:
        """A small true certificate. Any files that it needs go in the scratch `folder`."""

    def mutate(self, case: Case, rng: Random) -> None:
        """Change a claim or an option in place, keeping the document well formed."""

    def judge(self, case: Case) -> bool | None:
        """True if it must be verified, False if it must not be, None if either is right.

        It uses nothing of the verifier's. On a damaged document any exception means False.
        """


@dataclass(frozen=True)
class Trial:
    """One mutant and its fate. `fault` is empty if the verifier was right."""

    name: str
    case: Case
    damaged: bool
    verdict: str
    fault: str


def plain(certificate: Source) -> Document:
    """A certificate as plain JSON values."""
    text = json.dumps(document_of(certificate), default=lambda array: array.tolist())
    return cast(Document, json.loads(text))


def trials(name: str, seed: int) -> Iterator[Trial]:
    """Endless distinct mutants of one kind, each unlike the certificate that it came from."""
    kind = cast(Kind, import_module(f"{kinds.__name__}.{name}"))
    seen: set[int] = set()
    for family in count():
        rng = Random(f"{name} {seed} {family}")
        with tempfile.TemporaryDirectory() as folder:
            original = kind.honest(rng, Path(folder))
            seen.add(hash(repr(original)))
            for member in range(_MUTANTS_PER_CERTIFICATE):
                case, damaged = copy.deepcopy(original), rng.random() < 0.25
                for _ in range(rng.choice((0, 0, 1) if damaged else (1, 1, 2))):
                    kind.mutate(case, rng)
                ill_formed = damaged and damage(case.document, rng)
                if (key := hash(repr(case))) not in seen:
                    seen.add(key)
                    verdict, fault = _try(kind, case, damaged=damaged, ill_formed=ill_formed)
                    yield Trial(f"{name}-{seed}-{family}-{member}", case, damaged, verdict, fault)


def _try(kind: Kind, case: Case, *, damaged: bool, ill_formed: bool) -> tuple[str, str]:
    try:
        report = verify(case.document, **case.options)
        report_text(report)
        json.dumps([report.facts, *map(vars, report.checks)])
    except Exception as error:
        return "crash", f"crash: {error!r:.200}"
    if damaged:
        wrong = report and (ill_formed or not _may_be_true(kind, case))
        return report.verdict, "false acceptance" if wrong else ""
    truth = kind.judge(case)
    if truth is not None and truth != bool(report):
        return report.verdict, "false acceptance" if report else "true, but not verified"
    conclusions = getattr(kind, "false_conclusions", lambda *_: ())
    return report.verdict, "; ".join(conclusions(case, report))


def _may_be_true(kind: Kind, case: Case) -> bool:
    try:
        return kind.judge(case) is not False
    except Exception:
        return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=KINDS, help=f"any of {', '.join(KINDS)}")
    parser.add_argument("--count", type=int, default=1000, help="mutants of each kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the wrongly judged documents")
    arguments = parser.parse_args()
    faults = 0
    for name in arguments.kinds:
        tally: Counter[str] = Counter()
        for trial in islice(trials(name, arguments.seed), arguments.count):
            tally[f"{'damaged' if trial.damaged else 'well formed'}, {trial.verdict}"] += 1
            if tally.total() % 5000 == 0:
                print(f"{name}: {dict(tally)} so far", file=sys.stderr)
            if trial.fault:
                faults += 1
                print(f"{trial.name}: {trial.fault} with {trial.case.options}", flush=True)
                if arguments.keep:
                    arguments.keep.mkdir(parents=True, exist_ok=True)
                    path = arguments.keep / f"{trial.name}.json"
                    path.write_text(json.dumps(trial.case.document))
        print(f"{name}, seed {arguments.seed}: {tally.total():,} mutants")
        for outcome, times in sorted(tally.items()):
            print(f"  {times:>7,} {outcome}")
    print(f"{faults} judged wrongly")
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
