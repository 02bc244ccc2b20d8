"""Checking a simulation: replay its trials, then recompute its figures."""

from oipac_verify.verifier.experiment.check import PINS, check

__all__ = ["PINS", "check"]
