"""Generated claims through the search and the kernel, with each verdict checked independently.

    python -m campaigns.claims --count 10000 --seed 0

A verdict must agree with what the claim's construction shows, and with mpmath at 120 digits: at
the witness if there is one, and otherwise on a grid of points. Unknown is never wrong.
"""

import argparse
import sys
from collections import Counter
from random import Random
from typing import Any, NamedTuple

from campaigns.claim_families import FAMILIES
from oipac_verify.kernel.check import check
from oipac_verify.kernel.syntax import parse_term
from oipac_verify.kernel.terms import ZERO, Comparison, Statement, subterms
from oipac_verify.prover.search import search
from oipac_verify.runtime.pool import Failure, run_limited
from tests.kernel.oracle import truth
from tests.search.generated import faults

__all__ = ["Trial", "trial"]

_CHECK_SECONDS = 10
_BATCH = 500


class Trial(NamedTuple):
    """One claim and its fate. `fault` is empty if the verdict was right."""

    family: str
    verdict: str
    fault: str


def trial(seed: int, index: int, seconds: float) -> Trial:
    """Generate one claim, search for `seconds`, and judge the kernel's verdict."""
    family = list(FAMILIES)[index % len(FAMILIES)]
    claim = FAMILIES[family](Random(f"claims {seed} {index}"))
    evidence = search(claim.statement, seconds)
    judgement = check(claim.statement, evidence, _CHECK_SECONDS)
    fault = next(faults(claim.statement, judgement), "")
    if evidence.get("verdict") == "pole" and not _may_have_pole(claim.statement, evidence):
        fault = "no divisor changes sign"
    if judgement.verdict not in (*claim.allowed, "unknown"):
        fault = "its construction shows otherwise"
    return Trial(family, judgement.verdict, fault and f"{claim.statement}: {fault}")


def _may_have_pole(statement: Statement, evidence: dict[str, Any]) -> bool:
    ends = [{k: parse_term(v) for k, v in evidence[key].items()} for key in ("start", "end")]
    sides = (side for item in statement.assumptions + statement.goals for side in item.sides)
    divisors = (term.args[1] for term in subterms(sides) if term.op == "/")
    products = (term.substitute(ends[0]) * term.substitute(ends[1]) for term in divisors)
    return any(truth(Comparison(item, "<", ZERO), {}) in ("true", "murky") for item in products)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seconds", type=float, default=0.5, help="of search for each claim")
    arguments = parser.parse_args()
    tally: Counter[tuple[str, str]] = Counter()
    wrong, limit = 0, arguments.seconds + 2 * _CHECK_SECONDS
    for start in range(0, arguments.count, _BATCH):
        indices = range(start, min(start + _BATCH, arguments.count))
        calls = [(arguments.seed, index, arguments.seconds) for index in indices]
        answers = run_limited("campaigns.claims:trial", calls, seconds=limit, description="claims")
        for index, answer in zip(indices, answers, strict=True):
            if isinstance(answer, Failure):
                answer = Trial("any", answer.reason, answer.reason * answer.is_fault)
            tally[answer.family, answer.verdict] += 1
            if answer.fault:
                wrong += 1
                print(f"claim {index} is {answer.verdict}: {answer.fault}", flush=True)
        print(f"{tally.total():,} claims so far", file=sys.stderr)
    print(f"seed {arguments.seed}: {tally.total():,} claims")
    for (family, verdict), times in sorted(tally.items()):
        print(f"  {times:>7,} {family}, {verdict}")
    print(f"{wrong} judged wrongly")
    sys.exit(1 if wrong else 0)


if __name__ == "__main__":
    main()
