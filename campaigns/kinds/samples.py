"""Sample sizes, judged by evaluating each law to 150 digits.

The improved bounds' coefficients are the ledgers', which prove them; the paper's are written here.
"""

from fractions import Fraction
from pathlib import Path
from random import Random
from typing import Any

import mpmath

from campaigns.certificates import Case, plain
from campaigns.reals import binomial_tail, nudged, real
from oipac_verify import samples
from oipac_verify.specification.guarantees import guarantee

__all__ = ["honest", "judge", "mutate"]

_PAPER = {"paper": (2 * 10**8, 48), "abstract": (7 * 10**8, 1)}


def honest(rng: Random, folder: Path) -> Case:
    """Powers of two among the values make |H|(1−ε)^m = δ an exact tie."""
    given: dict[str, Any] = {
        "samples": rng.choice((1, 5, rng.randrange(1, 500), 10 ** rng.randrange(3, 14))),
        "epsilon": rng.choice(("1/2", "3/4", Fraction(rng.randrange(1, 100), 100), "1e-6")),
        "delta": rng.choice(("1/8", "3/4", Fraction(rng.randrange(1, 100), 100), "1e-20")),
    }
    if rng.random() < 0.25:
        target, expected = rng.choice(
            (("recall>=0.7", "0.9"), ("fpr<=0.3", "0"), ("fpr<=0.4", "0.2"))
        )
        plan = samples(require=target, expected=expected, hypotheses=rng.choice((1, 9)))
        return Case(plain(plan.certificate), {})
    del given[rng.choice(list(given))]
    if rng.random() < 0.6:
        given["hypotheses"] = rng.choice((1, 4, rng.randrange(1, 10**6), 2**200))
    else:
        given |= {"vc_dimension": rng.randint(1, 50), "best_risk": rng.choice((0, "1/20", 1))}
    return Case(plain(samples(**given).certificate), {})


def mutate(case: Case, rng: Random) -> None:
    document, answers = case.document, case.document["answers"]
    law, other = rng.choices(list(answers), k=2)
    key = rng.choice(sorted(document.keys() - {"format", "version", "kind", "answers"}))
    if key == "plan":
        key = rng.choice(("target", "expected", "power"))
        document["plan"][key] = nudged(document["plan"][key], rng)
        return
    match rng.randrange(8):
        case 0 | 1 | 2 if "samples" in document:
            answers[law] = nudged(answers[law], rng)
        case 0 | 1 | 2:
            answers[law] = str(abs(int(answers[law]) + rng.choice((-2, -1, 1, 2, 2**64))))
        case 3:
            answers[law] = rng.choice((answers[other], "0", "1"))
        case 4 if len(answers) > 1:
            del answers[law]
        case _ if isinstance(document[key], str):
            document[key] = nudged(document[key], rng)
        case _:
            document[key] += rng.choice((-1, 1, document[key]))


def judge(case: Case) -> bool | None:
    """None for a number so small that it is past a limit."""
    document, answers = case.document, case.document["answers"]
    if document.get("plan"):
        return _plan_holds(document)
    (unknown,) = (key for key in ("samples", "epsilon", "delta") if document.get(key) is None)
    given = {
        key: Fraction(document[key])
        for key in ("samples", "epsilon", "delta", "hypotheses", "vc_dimension", "best_risk")
        if document.get(key) is not None
    }
    if not answers or given.pop("best_risk", 0) > 1 or min(given.values()) <= 0:
        return False
    if max(given.get("epsilon", 0), given.get("delta", 0)) >= 1:
        return False

    def enough(law: str, value: Fraction) -> bool:
        with mpmath.workdps(150):
            return bool(value > 0 and _holds(law, document, **given, **{unknown: value}))

    values = {law: Fraction(text) for law, text in answers.items()}
    if unknown == "samples":
        return all(
            m.denominator == 1 and enough(law, m) and not enough(law, m - 1)
            for law, m in values.items()
        )
    true = all(x == 1 or (x < 1 and enough(law, x)) for law, x in values.items())
    return true and (min(values.values()) >= Fraction(1, 10**300) or None)


def _plan_holds(document: Any) -> bool:
    plan, delta, size = document["plan"], Fraction(document["delta"]), document["hypotheses"]
    target, expected, power = (Fraction(plan[key]) for key in ("target", "expected", "power"))
    if plan["metric"] != "fpr":
        target, expected = 1 - target, 1 - expected
    (n,) = map(int, document["answers"].values())
    if not (0 <= expected < target < 1 and 0 < power < 1 and 0 < delta < 1 <= size and n < 10**9):
        return False
    allowed = next(k for k in range(n + 1) if binomial_tail(k, n, target) > delta / size) - 1
    return binomial_tail(allowed, n, expected) >= power


def _holds(
    law: str, document: Any, samples: Fraction, epsilon: Fraction, delta: Fraction, **size: Fraction
) -> Any:
    m, accuracy = int(samples), real(epsilon)
    match law:
        case "realizable":
            return m >= mpmath.log(real(size["hypotheses"] / delta)) / accuracy
        case "realizable_exact" if m < 500:
            return size["hypotheses"] * (1 - epsilon) ** m <= delta
        case "realizable_exact":
            return real(size["hypotheses"]) * real(1 - epsilon) ** m <= real(delta)
        case "agnostic":
            return m >= 2 * mpmath.log(real(2 * size["hypotheses"] / delta)) / accuracy**2
    d, bound = int(size["vc_dimension"]), guarantee(law)
    root, events = _PAPER.get(law, (bound.root, 1))
    linear = root if law in _PAPER else bound.linear
    complexity = d * (1 + mpmath.log(max(1, real(samples * 2 / (3 * d))))) if law == "gibbs" else d
    level = delta if law == "paper" else min(delta, Fraction(1, 2))
    share = (complexity + mpmath.log(real(events / level))) / m
    spread = mpmath.sqrt(real(document["best_risk"]) * share)
    return real(root) * spread + real(linear) * share <= accuracy
