"""The prover's reach and speed, beside z3, cvc5 and sympy.

OIPAC_CLAIMS=FOLDER python -m benchmarks prover     everything, and the folder's claim files
python -m benchmarks.prover FOLDER                  those files alone
"""

import json
import os
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Row, run_command
from oipac_verify import prove, verify
from oipac_verify.errors import InputError
from oipac_verify.formats.claims import Claim, ClaimFile, read_claims
from oipac_verify.prover.decide import forget
from oipac_verify.runtime.pool import Failure, run_limited
from oipac_verify.specification.claims.links import Theory

__all__ = ["METHOD", "TITLE", "measure", "score_folder"]

TITLE = "Proving claims"
METHOD = """Every tool has 5 s a claim and all cores, and is killed if it overruns. Labels are
model-labelled, and a verdict is right if it equals the label. z3 and cvc5 get roots as polynomial
equations, their own exponential, and separate queries for ill-posedness; sympy gets evaluation,
`solveset`, `ask` and `simplify`. The search was developed against the textbook, paper, pitfalls,
further, competition and wider claims. The held-out claims were written apart. `OIPAC_CLAIMS` may
name a folder of more claim files to score. Those below (appendices, libraries, olympiad and
special) hold inequalities from public sources and are not shipped. The search was developed against
them too, so expect less on fresh claims."""

_SECONDS = 5
_PEERS = ("z3", "cvc5", "sympy")
_CORPUS = Path(__file__).parents[1] / "tests" / "claims" / "corpus"
_OWN = [_CORPUS / f"{name}.toml" for name in ("paper", "pitfalls", "further", "competition")]


def measure() -> Iterator[Row]:
    """Several minutes, most of them spent waiting for the peers' time limits.

    If OIPAC_CLAIMS names a folder, each of its claim files is scored against its labels too.
    """
    yield compare(read_claims(_CORPUS / "textbook.toml"))
    for path in (*_OWN, *map(Path(__file__).with_name, ("held_out.toml", "wider.toml"))):
        yield _ours(read_claims(path))
    if folder := os.environ.get("OIPAC_CLAIMS"):
        yield from score_folder(Path(folder))
    yield _long_file(1600)
    usage = run_command("prove", "log(x) <= x - 1", "--assume", "x > 0", repeats=3)
    yield Row("`oipac prove`, one typed claim", str(usage))
    usage = run_command("tighten", "x + y <= c*sqrt(x^2 + y^2)", "c", "--json", repeats=3)
    yield Row(f"`oipac tighten`, to {json.loads(usage.output)['proved']}", str(usage))


def _long_file(count: int) -> Row:
    """Ten times the paper's number of claims, all different, so that none is remembered."""
    claim = '[[claim]]\nid = "c{0}"\nvars = {{ x = "real" }}\nassume = ["x >= 0"]\nshow = "{1}"\n'
    text = "".join(claim.format(c, f"log(1 + x/{c}) >= x/({c} + x)") for c in range(1, count + 1))
    with TemporaryDirectory() as folder:
        path = Path(folder, "long.toml")
        path.write_text(text)
        return Row(f"`oipac prove`, {count:,} claims with a log", str(run_command("prove", path)))


def compare(file: ClaimFile) -> Row:
    """Our score on a file, each peer's, and the count that at least one peer gets right."""
    ours, theory = _ours(file), Theory(file)
    statements = [theory.statement(claim.id) for claim in file.claims]
    scores, right = [], set()
    for peer in _PEERS:
        start = time.perf_counter()
        calls = [(peer, statement, _SECONDS) for statement in statements]
        answers = run_limited(
            "benchmarks.prover_peers:ask", calls, seconds=_SECONDS + 1, description=peer
        )
        verdicts = ["unknown" if isinstance(answer, Failure) else answer for answer in answers]
        scores.append(f"{peer} {_score(file.claims, verdicts, time.perf_counter() - start)}")
        right |= {c.id for c, v in zip(file.claims, verdicts, strict=True) if v == c.expect}
    peers = "; ".join([*scores, f"together {len(right)} right"])
    return Row(ours.work, ours.measured, peers)


def score_folder(folder: Path) -> Iterator[Row]:
    """Our score on each claim file in a folder. Other TOML files there are passed over."""
    for path in sorted(folder.glob("*.toml")):
        try:
            file = read_claims(path)
        except InputError as error:
            print(f"not scored: {error}", file=sys.stderr)
        else:
            yield _ours(file)


def _ours(file: ClaimFile) -> Row:
    """The score, and the time that the kernel alone then needs to check what was found."""
    forget()
    start = time.perf_counter()
    results = prove(file, timeout=_SECONDS)
    found = time.perf_counter()
    verify(results)
    score = _score(file.claims, [result.verdict for result in results], found - start)
    measured = f"{score}; verified in {time.perf_counter() - found:.1f} s"
    return Row(f"{Path(file.name).name}, {len(file.claims)} claims", measured)


def _count(claims: Sequence[Claim], verdicts: Sequence[str]) -> tuple[int, int]:
    right = sum(claim.expect == verdict for claim, verdict in zip(claims, verdicts, strict=True))
    return right, len(verdicts) - right - verdicts.count("unknown")


def _score(claims: Sequence[Claim], verdicts: Sequence[str], seconds: float) -> str:
    right, wrong = _count(claims, verdicts)
    return f"{right} right, {wrong} wrong, in {seconds:.1f} s"


if __name__ == "__main__":
    for row in score_folder(Path(sys.argv[1])):
        print(f"{row.work}: {row.measured}", flush=True)
