"""Mutated cube certificates replayed through the Coq checker, and compared with brute force.

python -m campaigns.coq_cubes --count 2000 --seed 0
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from random import Random

from campaigns.kinds import cube
from oipac_verify.formats.container import Document
from oipac_verify.formats.cube import CubeCertificate
from oipac_verify.verifier.cube.coq import checker_text, claims_text
from tests.cube import definitions as literal

__all__ = ["mutants", "unproved"]


def mutants(seed: int) -> Iterator[Document]:
    """Endless well-formed certificates, true and false."""
    for index in count():
        rng = Random(f"coq {seed} {index}")
        case = cube.honest(rng, Path())
        for _ in range(rng.choice((1, 1, 2))):
            cube.mutate(case, rng)
        yield case.document


def unproved(documents: Sequence[Document]) -> list[list[str]]:
    """For each certificate, the theorems that Coq does not accept.

    One session of coqtop reads the checker once, and carries on after an error.
    """
    script, theorems = [checker_text()], []
    for index, document in enumerate(documents):
        text = claims_text(CubeCertificate.from_document(document))
        theorems.append(re.findall(r"Theorem (\w+)_holds", text))
        script += [f"Module M{index}.", text.replace("Qed.", "Qed. Abort All."), f"End M{index}."]
        for name in theorems[-1]:
            report = f'let _ := constr:(M{index}.{name}_holds) in idtac "proved {index} {name}"'
            script.append(f"Goal True. {report}. Abort.")
    session = subprocess.run(
        ["coqtop", "-q"], input="\n".join(script), capture_output=True, encoding="utf-8", check=True
    )
    proved = set(re.findall(r"proved (\d+) (\w+)$", session.stdout, re.MULTILINE))
    return [[t for t in names if (str(i), t) not in proved] for i, names in enumerate(theorems)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    documents = list(islice(mutants(arguments.seed), arguments.count))
    accepted = [not failed for failed in unproved(documents)]
    wrong = [i for i, document in enumerate(documents) if accepted[i] != literal.judge(document)]
    print(f"{len(documents):,} mutants, {sum(accepted):,} accepted; judged wrongly: {wrong}")
    sys.exit(1 if wrong else 0)


if __name__ == "__main__":
    main()
