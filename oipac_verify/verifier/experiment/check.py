"""Every check of an experiment certificate."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import product

from oipac_verify.bounds.decimals import shown_above
from oipac_verify.classes import HypothesisClass
from oipac_verify.errors import InputError, UndecidedError
from oipac_verify.formats.container import Document
from oipac_verify.formats.experiment import ExperimentCertificate
from oipac_verify.formats.run import Labels, Points, Scores, check_seed
from oipac_verify.runtime.deadline import Deadline
from oipac_verify.runtime.progress import track
from oipac_verify.specification.arrangement import Draws
from oipac_verify.specification.bagging import Training, scores_of
from oipac_verify.specification.experiment_figures import Figures
from oipac_verify.specification.trials import ASSUMPTIONS, Cell, Learner, cells_of, facts
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Findings, Status
from oipac_verify.verifier.run.bagging import refit
from oipac_verify.verifier.run.scores import suffix_scores
from oipac_verify.verifier.run.threshold import best_threshold

__all__ = ["PINS", "check"]

PINS: frozenset[str] = frozenset()


def check(document: Document, options: Options) -> Findings:
    """Replay every trial without the learner, at about the cost of the simulation on one core."""
    certificate = ExperimentCertificate.from_document(document)
    design = certificate.design
    checks = [_check_trials(certificate, options.timeout)]
    if checks[0].status is Status.HOLDS:
        figures = Figures.of(design, certificate.outcomes)
        checks += _check_figures(certificate, figures)
        checks += [
            Check(name, Status(status), detail, vacuous=vacuous, values=values)
            for name, status, detail, vacuous, values in figures.coverage()
        ]
    if options.seed is not None and check_seed(options.seed) != design.seed:
        witness = {"certificate": design.seed, "auditor": int(options.seed)}
        checks.append(Check("seed", Status.REFUTED, "the seed is not yours", witness=witness))
    return Findings(tuple(checks), facts(design), ASSUMPTIONS)


def _check_trials(certificate: ExperimentCertificate, seconds: float) -> Check:
    design = certificate.design
    learner = Learner(partial(_scores, Deadline(seconds).remaining), best_threshold)
    trials = product(cells_of(design), range(design.trials))
    with track("trials", len(certificate.outcomes)) as advance:
        for (cell, trial), stated in zip(trials, certificate.outcomes.tolist(), strict=True):
            try:
                replayed = cell.run(trial, learner)
            except UndecidedError:
                return Check("trials", Status.UNDECIDED, "the replay reached the time limit")
            for name, claimed, found in zip(design.columns, stated, replayed, strict=True):
                if claimed != found:
                    place = {"n": cell.n, "best_risk": str(cell.best_risk), "trial": trial}
                    witness = {**place, "stated": claimed, "replayed": found}
                    return Check("trials", Status.REFUTED, f"{name} is wrong", witness=witness)
            advance(1)
    detail = f"all {len(certificate.outcomes):,} trials, drawn and fitted again, have these risks"
    return Check("trials", Status.HOLDS, detail, "integers")


def _scores(
    check_time: Callable[[], object],
    cell: Cell,
    hypotheses: HypothesisClass,
    points: Points,
    labels: Labels,
    draws: Draws,
) -> Scores:
    if not cell.bags:
        return suffix_scores(hypotheses, cell.rule, points, labels, cell.source.inputs, check_time)
    voters = refit(Training.of(hypotheses, points, labels, draws), cell.bags, check_time)
    return scores_of(hypotheses, voters, cell.source.inputs)


def _check_figures(certificate: ExperimentCertificate, figures: Figures) -> Iterator[Check]:
    constants, tallies = figures.constants, figures.tallies
    unknown = (certificate.constants.keys() - constants) | (certificate.failures.keys() - tallies)
    if unknown:
        raise InputError(f"{min(unknown)!r:.40} is not a figure of this simulation")
    for name, text in certificate.constants.items():
        claimed, observed = Fraction(text), shown_above(constants[name])
        detail = f"in every cell it is at most {shown_above(claimed)} times the rate of (1)"
        if all(cell.excess[name] <= claimed * cell.rate for cell in figures.cells):
            yield Check(f"constant.{name}", Status.HOLDS, detail, "Arb")
        else:
            witness = {"observed": observed}
            yield Check(f"constant.{name}", Status.REFUTED, "it is too small", witness=witness)
    for name, stated in certificate.failures.items():
        if stated != tallies[name].failures:
            counts = {"stated": stated, "counted": tallies[name].failures}
            yield Check(f"failures.{name}", Status.REFUTED, "they are miscounted", witness=counts)
