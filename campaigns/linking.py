"""Claim files under time-outs at random points, and claims whose names may print alike.

    python -m campaigns.linking --count 500 --seed 0

A file that holds a false or contradictory claim must not pass at any time limit. A statement that
gets a verdict must print its names differently, and its text must parse back to what was checked.
"""

import argparse
import re
import sys
import unicodedata
from collections.abc import Iterator
from random import Random

from oipac_verify import prove, verify
from oipac_verify.formats.claims import Claim, ClaimFile, Quantity
from oipac_verify.kernel.printing import to_latex
from oipac_verify.kernel.syntax import parse_statement
from oipac_verify.kernel.terms import Statement, subterms, variable
from oipac_verify.prover.decide import forget

__all__ = ["colliding_names", "parsed_back", "time_outs"]

_NAMES = ["ε", "ϵ", "epsilon", "θ", "ϑ", "theta", "φ", "ϕ", "π", "pi", "e", "λ", "lambda", "Λ"]
_NAMES += ["x_α", "x_alpha", "aα", "aalpha", "x", "x'", "x_1", "x1", "Δ", "Delta", "delta"]
_REAL = {"x": "real"}


def parsed_back(text: str) -> Statement:
    """The statement that a report's text spells out, read without the file that it came from."""
    scope, body = text.split(": ", 1) if text.startswith("for ") else ("", text)
    variables = {name: sort for sort, name in re.findall(r"\b(real|integer) ([^\s,]+)", scope)}
    given, _, goals = body.removeprefix("if ").rpartition(", then ")
    return parse_statement(variables, [given] * bool(given), goals)


def time_outs(rng: Random) -> Iterator[str]:
    """What goes wrong when a file that must not pass is proved and verified at a random limit."""
    slope = rng.randint(2, 9)
    wrong = rng.choice(
        [
            [f"exp({slope}*x) >= 1 + {slope}.001*x"],
            [f"x^4 + {slope}*x^2 >= {slope}*x^3 - 1/{slope}" if slope > 5 else f"x^2 >= x/{slope}"],
            [f"x^2*q <= x^2/{slope + 1}", f"x^2*q >= x^2/{slope}"],
            [f"q >= x/{slope}"],
        ]
    )
    is_assumed = "q" in wrong[0] or rng.random() < 0.8
    claims = [
        Claim(id=f"c{position}", vars=_REAL, show=show, assumed=is_assumed)
        for position, show in enumerate(wrong)
    ]
    claims.append(Claim(id="true", vars=_REAL, show=f"x^2 + {slope} > x"))
    file = ClaimFile(claims=tuple(claims), quantities={"q": Quantity(range="0 <= q <= 1")})
    seconds = 10 ** rng.uniform(-4, -1)
    forget()
    if prove(file, timeout=seconds, allow_assumed=True):
        yield f"{wrong} passes `prove` at {seconds:.2g} s"
    if verify(prove(file, timeout=30), timeout=seconds, allow_assumed=True):
        yield f"{wrong} passes `verify` at {seconds:.2g} s"


def colliding_names(rng: Random) -> Iterator[str]:
    """What goes wrong when a claim, its lemma and its quantity draw names from lookalikes."""
    first, second = rng.sample(_NAMES, 2)
    shared = rng.choice([name for name in _NAMES if name not in ("e", "pi", "π", first, second)])
    constant = rng.choice(["1", "1", "e", "pi"])
    claim = Claim(
        id="a",
        vars={first: "real", second: rng.choice(["real", "integer"])},
        assume=(f"{first} > 0", f"0 < {second} < {first}"),
        show=f"{first} + {shared} > {second}",
    )
    quantities = {shared: Quantity(range=f"{shared} > {constant}")}
    (result,) = prove(ClaimFile(claims=(claim,), quantities=quantities), timeout=30)
    if result.verdict == "ill-posed" or result.statement is None:
        return
    sides = (side for item in result.statement.assumptions for side in item.sides)
    symbols = [term for term in subterms(sides) if term.op in ("e", "pi")]
    symbols += map(variable, result.statement.names)
    for look in (to_latex, lambda term: unicodedata.normalize("NFKC", str(term))):
        if len(set(map(look, symbols))) < len(symbols):
            yield f"two names print alike in {result.text}"
    if parsed_back(result.text) != result.statement:
        yield f"{result.text} does not parse back"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100, help="of each kind")
    parser.add_argument("--seed", type=int, default=0)
    arguments, wrong = parser.parse_args(), 0
    for kind in (time_outs, colliding_names):
        for index in range(arguments.count):
            for fault in kind(Random(f"{kind.__name__} {arguments.seed} {index}")):
                wrong += 1
                print(f"{kind.__name__} {index}: {fault}", flush=True)
    print(f"seed {arguments.seed}: {2 * arguments.count:,} files, {wrong} faults")
    sys.exit(1 if wrong else 0)


if __name__ == "__main__":
    main()
