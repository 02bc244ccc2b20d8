"""That a bagged run's voters and tally are the ones that the auditor's table forces."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from oipac_verify.classes import HypothesisClass, is_builtin
from oipac_verify.formats.forest import Forest
from oipac_verify.formats.run import Labels, Levels, RunCertificate, Scores, count_scores
from oipac_verify.formats.tables import Sample
from oipac_verify.formats.tables.record import label_key
from oipac_verify.runtime.progress import track
from oipac_verify.runtime.threads import in_threads
from oipac_verify.specification.arrangement import Arrangement
from oipac_verify.specification.bagging import Training, Voters, named_levels, scores_of
from oipac_verify.specification.split import blocks
from oipac_verify.verifier.outcome import Check, Status
from oipac_verify.verifier.run.erm import exact_erms
from oipac_verify.verifier.run.threshold import EXACT
from oipac_verify.verifier.run.trees import greedy_trees

__all__ = ["check_voters", "refit"]


def refit(training: Training, bags: int, check_time: Callable[[], object]) -> Voters:
    """Every voter, by the verifier's own algorithms. `check_time` raises to stop the work."""
    hypotheses, tasks = training.hypotheses, training.tasks(bags)

    def fit(group: range) -> Any:
        check_time()
        advance(len(group))
        if hypotheses.name == "trees":
            return greedy_trees(training, group)
        return training.minimizers(exact_erms, training.weights(group))

    with track("voters", bags) as advance:
        threaded = is_builtin(hypotheses) and len(tasks) > 1
        return training.voters(list(in_threads(fit, tasks) if threaded else map(fit, tasks)))


def check_voters(
    run: RunCertificate,
    hypotheses: HypothesisClass,
    sample: Sample,
    order: Arrangement,
    check_time: Callable[[], object],
) -> Iterator[Check]:
    """The checks "voters" and, if that holds, "scores". Only training rows reach the voters."""
    (points, labels), (queries, answers) = (
        (sample.points[order.rows[block]], np.asarray(sample.labels)[order.rows[block]])
        for block in blocks(run.n)
    )
    training = Training.of(hypotheses, points, labels, order)
    voters = refit(training, run.denominator, check_time)
    if witness := _difference(run, *named_levels(voters, run.levels and sample.levels)):
        detail = "a voter is not the one that its bag of training rows gives"
        yield Check("voters", Status.REFUTED, detail, EXACT, witness=witness)
        return
    what = "the first hypothesis with the fewest errors on its bag"
    if hypotheses.name == "trees":
        what = "the greedy tree of its bag, split by split"
    elif not isinstance(voters, Forest):
        what = "what your class's `erm` gives for its bag"
    detail = f"each of the {run.bags:,} voters is {what}, so none saw a validation row"
    yield Check("voters", Status.HOLDS, detail, EXACT)
    yield _check_tally(run, scores_of(hypotheses, voters, queries), answers)


def _difference(
    run: RunCertificate, voters: Voters, levels: Levels | None
) -> dict[str, Any] | None:
    if not isinstance(voters, Forest):
        same = np.array_equal(voters, np.asarray(run.parameters))
        return None if same else {"recomputed_parameters": voters[:3].tolist()}
    if witness := (run.voters or voters).first_difference(voters):
        return witness
    for feature, *names in zip(run.table.features, run.levels or (), levels or (), strict=False):
        stored, found = (None if part is None else list(map(label_key, part)) for part in names)
        if stored != found:
            return {"feature": feature, "stored": stored, "recomputed": found}
    return None


def _check_tally(run: RunCertificate, scores: Scores, labels: Labels) -> Check:
    tally, stored = count_scores(scores, labels, run.bags)[1], run.score_counts[1]
    wrong = np.flatnonzero((tally != stored).any(axis=1))
    if not len(wrong):
        detail = f"the votes on all {run.k:,} validation rows give the stored tally"
        return Check("scores", Status.HOLDS, detail, EXACT)
    plus = int(wrong[0])
    witness = {"votes": plus, "stored": stored[plus].tolist(), "recomputed": tally[plus].tolist()}
    detail = "the votes on the validation rows do not give the stored tally"
    return Check("scores", Status.REFUTED, detail, EXACT, witness=witness)
