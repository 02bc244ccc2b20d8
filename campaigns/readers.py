"""Damaged bytes for each reader of files. Anything but a result or InputError is a fault.

python -m campaigns.readers --count 20000 --seed 0
"""

import argparse
import gzip
import io
import sys
import tempfile
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from random import Random

import polars as pl

from oipac_verify import InputError, certify
from oipac_verify.formats.claims import read_claims
from oipac_verify.formats.cube import CubeCertificate
from oipac_verify.formats.tables import Selection, read_outcomes, read_sample
from oipac_verify.formats.trace_file import read_patterns
from oipac_verify.kernel.judgement import Judgement
from oipac_verify.kernel.printing import to_latex
from oipac_verify.kernel.syntax import parse_comparisons
from oipac_verify.prover.decide import WORKER
from oipac_verify.prover.results import ProofResult
from oipac_verify.specification.claims.outline import outline
from oipac_verify.verifier.proof.verdicts import Decision, settle

__all__ = ["READERS", "outcomes"]

_TOKENS = [
    *(bytes([byte]) for byte in b",;\t |\"'\n\r\0#+-.019eE()[]{}:\\\xff"),
    *(word.encode() for word in ("\ufeff", "−", "\xa0", "\u2028", "\x1c", "٣", "²", "İ", "sep=")),
    *(b"nan", b"inf", b"true", b"null", b"None", b"1e999", b"1e-999", b"9" * 5000, b"Total"),
    *(b"\xff\xff\xff\x7f", b"\\ud800", b'{"$array": "array0"}', b"last", b"column 1"),
]
_TABLES = [
    b"x,z,y\n1.5,2,yes\n-3,4e2,no\n5,6,YES\n7,.8,no\n",
    '\ufeffA title;;\r\n\r\nx;z;y\r\n1,5;"2";1\r\n1.000,25;4;0\r\n;;\r\n5;6;1\r\n'.encode(),
    b"1\t0\t1\r0\t1\t0\r1\t1\t0\r",
    b'sep=|\n# x|"z\nz"|y\n1|-1|+1\n-1|-1|-1\n',
    b"x\n1\n2\n3\n",
    b"id,x,c,y\n" + b"".join(b'r%d, ?, "a, b",1\nq%d,%d,c,0\n' % (i, i, i) for i in range(6)),
    b"".join(b"0,1," * 30 + end for end in (b"1\n", b"0\n") * 2),
]
_TRACES = [b"--+\n+-+ # a note\n\n+++\n", b"1, -1\r\n[-1; +1]\r\n", b'"0110"\r0 1 1 1\r']
_FORMULAS = [
    "-x^2 + 2^-y^3*z <= 1e-6/(.5 - -x) < |x - |y|| + pi",
    "max(a, b_1, 3.) ** log2(e) ≥ sqrt(δ')·ln(1/δ) − floor(n/2)",
    "(a - (b - c))/(d/f)^(g^h) != -(-(a*b))",
]
_SYMBOLS = [*"+-*/^()|,.<=>!e019xπ≤× ", "**", "9^9^", "1e", "min(", "exp(", "((((", "))))"]
_CLAIMS = Path(__file__).parents[1] / "examples"


def _damaged(content: bytes, rng: Random) -> bytes:
    for _ in range(rng.choice((1, 1, 2, 3, 8))):
        start, other = (rng.randint(0, len(content)) for _ in range(2))
        piece = rng.choice([b"", rng.randbytes(1), content[other:][:20], *rng.sample(_TOKENS, 4)])
        removed = rng.choice((0, 0, 1, len(piece), len(piece), rng.randrange(30)))
        content = content[:start] + piece + content[start + removed :]
    return content


def _with_damaged_member(content: bytes, rng: Random) -> bytes:
    """An archive whose checksums are right, so that the damage is reached."""
    packed, method = io.BytesIO(), rng.choice((zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED))
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed, "w", method) as new:
        chosen = rng.choice(old.namelist())
        for name in old.namelist():
            new.writestr(name, _damaged(old.read(name), rng) if name == chosen else old.read(name))
    return packed.getvalue()


def _certificate(original: Path, path: Path, rng: Random) -> None:
    if not original.exists():
        certify({"x": [1, 2], "y": [0, 1]}, hypotheses="stumps", label="y", output=original)
    inner = path.suffix == ".npz" and rng.random() < 0.5
    path.write_bytes((_with_damaged_member if inner else _damaged)(original.read_bytes(), rng))
    CubeCertificate.load(path)


def _table(folder: Path, rng: Random) -> None:
    (path := folder / "table.csv").write_bytes(_damaged(rng.choice(_TABLES), rng))
    selection = Selection(
        label=rng.choice((None, "last", "last", "last", "last", "y")),
        rows=rng.choice((None, None, "2-last")),
        header=rng.choice((None, None, None, None, True, False)),
    )
    if rng.random() < 0.15:
        read_outcomes(path, selection, by=rng.choice((None, 1)))
    else:
        flags = {name: rng.random() < 0.25 for name in ("predictions", "mixed", "canonical")}
        read_sample(path, selection, **flags)


def _packed_table(folder: Path, rng: Random) -> None:
    suffix = rng.choice((".csv.gz", ".parquet", ".xlsx"))
    if not (original := folder / f"original{suffix}").exists():
        frame = pl.read_csv(_TABLES[0])
        frame.write_excel(folder / "original.xlsx")
        frame.write_parquet(folder / "original.parquet")
        (folder / "original.csv.gz").write_bytes(gzip.compress(_TABLES[0], mtime=0))
    damage = _with_damaged_member if suffix == ".xlsx" else _damaged
    (path := folder / f"table{suffix}").write_bytes(damage(original.read_bytes(), rng))
    read_sample(path, Selection(label="last"), mixed=True)


def _trace(folder: Path, rng: Random) -> None:
    (path := folder / "trace.txt").write_bytes(_damaged(rng.choice(_TRACES), rng))
    read_patterns(path)


def _formula(folder: Path, rng: Random) -> None:
    """What is read must be printed as text that reads the same."""
    text = rng.choice(_FORMULAS)
    for _ in range(rng.randint(1, 3)):
        start = rng.randint(0, len(text))
        text = text[:start] + rng.choice(_SYMBOLS) + text[start + rng.randrange(3) :]
    if rng.random() < 0.3:
        text = _damaged(text.encode(), rng).decode(errors="surrogateescape")
    for link in parse_comparisons(text):
        if parse_comparisons(str(link)) != (link,) or not to_latex(link).isascii():
            raise RuntimeError(f"{text!r} is misprinted")


def _claims(folder: Path, rng: Random) -> None:
    """Everything from the bytes to the reports, but for the search."""
    original = (_CLAIMS / rng.choice(("claims.toml", "linked.toml"))).read_bytes()
    (path := folder / "claims.toml").write_bytes(_damaged(original, rng))
    file, unknown = read_claims(path), Decision(Judgement("unknown", ""))
    outlines = outline(file, [claim.id for claim in file.claims], WORKER)
    settled = settle(file, outlines, lambda obligations: [unknown] * len(obligations))
    results = ProofResult(((file, tuple(settled)),))
    str(results), results.table("markdown"), results.table("latex"), results.certificate


READERS: dict[str, Callable[[Path, Random], None]] = {
    "json": lambda folder, rng: _certificate(folder / "a.json", folder / "b.json", rng),
    "npz": lambda folder, rng: _certificate(folder / "a.npz", folder / "b.npz", rng),
    "table": _table,
    "packed-table": _packed_table,
    "trace": _trace,
    "formula": _formula,
    "claims": _claims,
}


def outcomes(reader: str, seed: int) -> Iterator[str]:
    """For each damaged file "read", "refused", or else the fault. A warning is a fault too."""
    rng = Random(f"{reader} {seed}")
    with tempfile.TemporaryDirectory() as folder:
        while True:
            try:
                with warnings.catch_warnings(action="error"):
                    READERS[reader](Path(folder), rng)
            except InputError:
                yield "refused"
            except Exception as error:
                yield f"fault: {error!r:.200}"
            else:
                yield "read"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", default=list(READERS), help=", ".join(READERS))
    parser.add_argument("--count", type=int, default=2000, help="files for each reader")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    seen: set[str] = set()
    for reader in arguments.readers:
        tally = Counter(islice(outcomes(reader, arguments.seed), arguments.count))
        print(f"{reader}, seed {arguments.seed}: {dict(tally)}", flush=True)
        seen |= tally.keys()
    sys.exit(0 if seen <= {"read", "refused"} else 1)


if __name__ == "__main__":
    main()
