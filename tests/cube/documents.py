"""Cube certificates as plain JSON values."""

from campaigns.certificates import plain
from oipac_verify import certify
from oipac_verify.verifier.outcome import Status


def example(**options):
    return plain(certify(**(options or {"hypotheses": "thresholds", "points": 4})))


def failures(report):
    return [c.name for c in report.checks if c.status not in (Status.HOLDS, Status.NOTE)]
