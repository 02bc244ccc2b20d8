"""Certificates for "An Optimal Agnostic PAC Algorithm", and an independent verifier.

Each name is imported on first use, so that verifying never loads the learner.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "OipacError": "errors",
    "InputError": "errors",
    "LimitError": "errors",
    "certify": "learner.certify",
    "verify": "verifier.dispatch",
    "verify_all": "batch",
    "fit": "learner.pac.runs",
    "predict": "learner.pac.runs",
    "OneInclusionClassifier": "learner.pac.estimator",
    "predictions_of": "learner.pac.models",
    "gibbs_certificate": "learner.pac.gibbs_cube",
    "audit": "auditing.selection",
    "samples": "auditing.samples",
    "audit_rule": "auditing.rules",
    "compare_rules": "auditing.rules",
    "simulate": "experiments.simulate",
    "NotDeterministicError": "auditing.probing",
    "explain": "report.pages.explain",
    "learn": "teaching.course",
    "exercises": "teaching.exercises",
    "mark": "teaching.marks",
    "Report": "verifier.outcome",
    "prove": "prover.prove",
    "tighten": "prover.tighten",
    "constants": "ledger.check",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
