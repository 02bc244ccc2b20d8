"""Cube certificates as plain JSON values, and small well-formed changes to them."""

import json
from fractions import Fraction

from oipac_verify import certify
from oipac_verify.verifier.outcome import Status


def plain(certificate):
    return json.loads(json.dumps(certificate.to_document(), default=lambda array: array.tolist()))


def example(**options):
    return plain(certify(**(options or {"hypotheses": "thresholds", "points": 4})))


def failures(report):
    return [c.name for c in report.checks if c.status not in (Status.HOLDS, Status.NOTE)]


def mutate(document, random):
    """Change one claim in place. Many changes leave the certificate true."""
    n = len(document["trace"][0])
    v, p, step = random.randrange(2**n), random.randrange(n), random.choice((-1, 1))
    u, orientation = v ^ 1 << p, document["orientation"]
    section = document[random.choice([key for key in ("weights", "rule") if key in document])]
    rows, cut = section["numerators"], random.choice(document.get("cuts") or [None])
    bounds = [orientation["bound"], section.get("bound"), cut and cut.get("refutes")]
    match random.randrange(10):
        case 0:
            rows[v][p] += step * random.choice((1, 2**64))
        case 1 | 2:
            for _ in range(random.randint(1, n)):
                p = random.randrange(n)
                rows[v][p] = random.choice((section["denominator"], rows[v][p] + step))
                rows[v ^ 1 << p][p] = section["denominator"] - rows[v][p]
        case 3:
            for end in random.choice(([v], [v, u], [v, u])):
                orientation["outgoing"][end] ^= 1 << p
                orientation["outdegrees"][end] = orientation["outgoing"][end].bit_count()
        case 4:
            orientation["outdegrees"][v] += step
        case 5:
            bound, key = random.choice([b for b in bounds if b]), random.choice(("a_squared", "b"))
            bound[key] = str(abs(Fraction(bound[key]) + Fraction(step, random.choice((1, 10**30)))))
        case 6 if cut:
            cut["vertices"] = sorted({*cut["vertices"]} ^ {v}) or [v]
            cut["edges"] = max(0, cut["edges"] + step * random.randrange(n + 1))
        case 7:
            pattern = "".join("-+"[v >> q & 1] for q in range(n))
            document["trace"] = sorted({*document["trace"]} ^ {pattern}) or [pattern]
        case 8:
            factor = random.choice((3, 2**40, 2**55, 2**62, 10**30))
            section["denominator"] *= factor
            section["numerators"] = [[x * factor for x in row] for row in rows]
        case _:
            document["vc_dimension"] = abs(document["vc_dimension"] + step)
