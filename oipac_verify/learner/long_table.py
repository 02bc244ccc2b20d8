"""Certifying one labeling of a table that is too long for its whole cube."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from oipac_verify.classes import HypothesisClass, is_builtin
from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.cube import MAX_POINTS
from oipac_verify.formats.forest import Forest
from oipac_verify.formats.local import DEFAULT_BAGS, LocalCertificate, check_bags
from oipac_verify.formats.run import check_seed
from oipac_verify.formats.tables import Sample
from oipac_verify.learner.pac.erm import exact_erms
from oipac_verify.results import Result
from oipac_verify.runtime.pool import Failure, run_tasks
from oipac_verify.specification.halves import Halves
from oipac_verify.specification.voters import has_erm, width_of
from oipac_verify.verifier.dispatch import verify
from oipac_verify.verifier.outcome import Report, Status

__all__ = ["LocalResult", "certify_labeling"]


@dataclass(frozen=True, repr=False)
class LocalResult(Result[LocalCertificate]):
    """The out-of-bag errors of one labeling. It is false if they break (6), (11) or the K bound.

    `inequalities` are the verifier's findings on the certificate alone. Only `verify` with the
    table recomputes the weights.
    """

    view = "local"

    certificate: LocalCertificate
    inequalities: Report

    @property
    def exit_code(self) -> int:
        statuses = {check.status for check in self.inequalities.checks if check.name != "data"}
        if Status.REFUTED in statuses:
            return 1
        return 0 if statuses <= {Status.HOLDS, Status.NOTE} else 3

    def to_json(self) -> dict[str, Any]:
        found = self.inequalities.to_json()
        checks = [check for check in found["checks"] if check["name"] != "data"]
        best = self.certificate.best_errors
        return {
            "kind": self.certificate.kind,
            **found["facts"],
            "best_errors": best,
            "checks": checks,
        }

    def __repr__(self) -> str:
        return f"<LocalResult {self.certificate.n:,} rows, {self.certificate.bags:,} bags>"


def certify_labeling(
    sample: Sample,
    hypotheses: HypothesisClass,
    *,
    seed: int | None = None,
    bags: int | None = None,
    cluster: str | None = None,
) -> LocalResult:
    """The arguments are those of `certify`. Takes one minimization for each bag."""
    n, features = sample.points.shape
    if not has_erm(hypotheses) or width_of(hypotheses, features) is None:
        raise LimitError(
            f"{n:,} points are past the limit of {MAX_POINTS} for a cube, and a longer table needs"
            " a class with an exact ERM and a VC bound, such as stumps; choose one with --class,"
            " or fewer rows, as in --rows 1-12"
        )
    seed = check_seed(0 if seed is None else seed)
    bags = check_bags(DEFAULT_BAGS if bags is None else bags, n)
    halves = Halves(hypotheses, sample, seed, exact_erms)
    tasks, parts = halves.tasks(bags), []
    found = run_tasks(
        lambda pairs: halves.voters(halves.bags(pairs)),
        tasks,
        description="Fitting the bags",
        cluster=cluster,
        threads=is_builtin(hypotheses),
    )
    weights, opposite = np.zeros((2, n), dtype=np.min_scalar_type(bags // 2))
    for pairs, voters in zip(tasks, found, strict=True):
        if isinstance(voters, Failure):
            raise InputError(f"a bag could not be fitted: {voters.reason}")
        if isinstance(voters, Forest):
            parts.append(voters)
        unseen, errs = ~halves.bags(pairs), halves.says_plus(voters) != halves.positive
        weights += (unseen & errs).sum(axis=0, dtype=weights.dtype)
        opposite += (unseen & ~errs).sum(axis=0, dtype=weights.dtype)
    certificate = LocalCertificate(
        hypotheses=hypotheses.name,
        table=sample.record,
        seed=seed,
        bags=bags,
        voters=Forest.joined(parts) if parts else None,
        best_errors=halves.best_errors(),
        weights=weights,
        opposite=opposite,
    )
    return LocalResult(
        certificate, verify(certificate, hypotheses=hypotheses, seed=seed, bags=bags)
    )
