"""The PAC learner: whole commands at the sizes users bring, and its error beside simpler ones."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numba
import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import Row, data_file, run_command, seconds
from oipac_verify import OneInclusionClassifier
from oipac_verify.formats.run import RunCertificate
from oipac_verify.formats.tables import Selection, read_sample
from oipac_verify.verifier.run.risk import DELTA, risk_bound

TITLE = "The PAC learner"
METHOD = (
    "Times are of whole commands, reading the CSV included, with Numba's cache warm unless a row "
    "says otherwise. The plain loop is the Gibbs rule in floating point, compiled by Numba, on one"
    " core, with no skipping; it is timed once, on the pure noise, and its time leaves out reading"
    " and compiling. Errors are means over 10 repeats of stratified cross-validation, with stumps."
    " ERM is the stump with the fewest training errors; it and the tree train on all of a fold, of"
    " which our learner spends a third on its threshold."
)

TABLES = {
    "magic04.data": Selection("last"),
    "HTRU_2.csv": Selection("class"),
    "banknote_authentication.csv": Selection("last"),
    "wdbc.data": Selection(2, ignore=[1]),
    "haberman.csv": Selection("last"),
    "winequality-white.csv": Selection("quality", positive=[6, 7, 8, 9]),
}


def measure() -> Iterator[Row]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        yield from _stumps(folder)
        yield from _magic(folder)
        yield from _other_classes(folder)
    yield from errors()


def _table(folder: Path, hypotheses: str, n: int, features: int, noise: float) -> Path:
    """Uniform points, labelled by a member of the class and then flipped with chance `noise`."""
    rng = np.random.default_rng(0)
    points = rng.random((n, features))
    truth = (points[:, 0] > 0.3) & ((points[:, 0] < 0.7) | (hypotheses != "intervals"))
    if hypotheses == "finite":
        points = truth[:, None] ^ (points < np.linspace(0.02, 0.2, features))
    cells = np.column_stack([points, truth ^ (rng.random(n) < noise)])
    path = folder / "table.csv"
    header = ",".join([*(f"x{j}" for j in range(features)), "y"])
    form = "%d" if hypotheses == "finite" else "%.9g"
    np.savetxt(path, cells, form, ",", header=header, comments="")
    return path


def _stumps(folder: Path) -> Iterator[Row]:
    run = folder / "run.npz"
    table = _table(folder, "stumps", 20_000, 6, 0.5)
    sample = read_sample(table, Selection("y"))
    _plain_scores(sample.points[:30], sample.labels[:30])
    plain = seconds(lambda: _plain_scores(sample.points, sample.labels), repeats=1)
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / "cache")):
        cold = run_command("fit", table, "-o", run)
        noisy = run_command("fit", table, "-o", run)
        clear = run_command("fit", _table(folder, "stumps", 20_000, 6, 0.1), "-o", run)
    work, target = "fit stumps, 20,000 rows of 6 features", "4 s, and half the plain loop"
    for words, usage in (("pure noise", noisy), ("10% flipped", clear)):
        met = usage.seconds <= min(4, plain / 2)
        yield Row(f"{work}, {words}", str(usage), f"plain loop: {plain:.2f} s", target, met)
    yield Row(f"{work}, pure noise, first ever run, with compiling", str(cold))


def _magic(folder: Path) -> Iterator[Row]:
    if (table := data_file("magic04.data")) is None:
        return
    run = folder / "run.npz"
    commands = {
        "fit stumps": (6, "fit", table, "-o", run),
        "verify": (30, "verify", run, "--data", table),
        "predict 10,000 rows": (6, "predict", run, table, "--rows", "1-10000"),
    }
    for work, (limit, *arguments) in commands.items():
        usage = run_command(*arguments)
        met = usage.seconds <= limit and usage.gigabytes < 1
        yield Row(f"MAGIC: {work}", str(usage), target=f"{limit} s, 1 GB", met=met)
    fitted = RunCertificate.load(run)
    bound, error = float(risk_bound(fitted, DELTA)), fitted.validation_errors / fitted.k
    yield Row(
        "MAGIC: bound on the true risk at δ = 0.05",
        f"{bound:.4f}",
        f"validation error: {error:.4f}",
        "within 0.05",
        bound - error <= 0.05,
    )


def _other_classes(folder: Path) -> Iterator[Row]:
    run = folder / "run.npz"
    for work, hypotheses, rule, n, features, noise, limit in (
        ("thresholds, 10% flipped", "thresholds", "gibbs", 100_000, 1, 0.1, 6),
        ("thresholds, 10% flipped", "thresholds", "gibbs", 1_000_000, 1, 0.1, 120),
        ("thresholds, pure noise", "thresholds", "gibbs", 100_000, 1, 0.5, None),
        ("stumps on 6 features, 10% flipped", "stumps", "gibbs", 200_000, 6, 0.1, None),
        ("intervals, 10% flipped", "intervals", "gibbs", 5000, 1, 0.1, 20),
        ("intervals, pure noise", "intervals", "gibbs", 5000, 1, 0.5, 20),
        ("1,000 finite hypotheses", "finite", "gibbs", 20_000, 1000, 0.1, 20),
        ("thresholds by the cube rule", "thresholds", "cube", 24, 1, 0.1, 60),
    ):
        table = _table(folder, hypotheses, n, features, noise)
        usage = run_command("fit", table, "--class", hypotheses, "--rule", rule, "-o", run)
        measured, spent = str(usage), usage.seconds
        if rule == "cube":
            spent += run_command("predict", run, table).seconds
            measured += f"; with predict {spent:.2f} s"
        if n < 100_000 or (n == 100_000 and noise < 0.5):
            measured += f"; verify {run_command('verify', run, '--data', table).seconds:.2f} s"
        target, met = (f"{limit} s", spent <= limit) if limit else ("", None)
        yield Row(f"fit {work}, {n:,} rows", measured, target=target, met=met)


def errors() -> Iterator[Row]:
    """Cross-validated errors on the public tables that are at hand."""
    for name, selection in TABLES.items():
        if (path := data_file(name)) is None:
            continue
        sample = read_sample(path, selection)
        x, y = sample.points, sample.labels
        results = []
        folds = 2 if len(y) > 10_000 else 5
        splitter = RepeatedStratifiedKFold(n_splits=folds, n_repeats=10, random_state=0)
        for train, test in splitter.split(x, y):
            models = OneInclusionClassifier(), DecisionTreeClassifier(max_depth=1, random_state=0)
            guesses = [model.fit(x[train], y[train]).predict(x[test]) for model in models]
            guesses.append(_erm(x[train], y[train], x[test]))
            results.append([100 * np.mean(guess != y[test]) for guess in guesses])
        ours, tree, erm = np.mean(results, axis=0)
        yield Row(
            f"cross-validated error, {name}, {folds} folds",
            f"{ours:.2f}%",
            f"depth-1 tree: {tree:.2f}%; ERM: {erm:.2f}%",
            "at most 1 point above either",
            bool(ours <= min(tree, erm) + 1),
        )


def _erm(points: np.ndarray, labels: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """The first stump with the fewest errors, cutting midway between two values."""
    stumps = []
    for j, column in enumerate(points.T):
        values, ranks = np.unique(column, return_inverse=True)
        cuts = np.concatenate([[-np.inf], (values[1:] + values[:-1]) / 2, [np.inf]])
        rising = np.append(0, np.bincount(ranks, labels).cumsum()) + np.sum(labels < 0)
        for sign, losses in ((1, rising), (-1, len(labels) - rising)):
            stumps.append((losses.min(), j, sign, cuts[losses.argmin()]))
    _, j, sign, cut = min(stumps)
    return np.where(queries[:, j] >= cut, sign, -sign)


def _plain_scores(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    k = len(points) // 3
    training, queries = points[: 2 * k - 1].T, points[2 * k - 1 : 3 * k - 1].T
    order = training.argsort(axis=1)
    gaps = [np.sort(x).searchsorted(q) for x, q in zip(training, queries, strict=True)]
    return _plain_loop(order, labels.astype(np.int64), np.array(gaps))


@numba.njit
def _plain_loop(order, labels, gaps):
    """For each prefix: every stump's loss, then its weight, then every query's vote."""
    features, k = gaps.shape
    losses, scores = np.empty((features, 2 * k), dtype=np.int64), np.zeros(k)
    below, mass = np.empty(2 * k), np.empty(2 * k)
    for t in range(k, 2 * k):
        least, negatives = t, (labels[:t] < 0).sum()
        for j in range(features):
            losses[j, 0] = loss = negatives
            for c, row in enumerate(order[j]):
                loss += labels[row] * (row < t)
                losses[j, c + 1] = loss
                least = min(least, loss, t - loss)
        complexity = np.log(2 * features * (t + 2))
        eta = np.sqrt(complexity / (complexity + least))
        margins, totals = np.zeros(k), np.zeros(k)
        for j in range(features):
            net = total = 0.0
            for c in range(2 * k):
                if c == 0 or order[j, c - 1] < t:
                    rising = np.exp(-eta * (losses[j, c] - least))
                    falling = np.exp(-eta * (t - losses[j, c] - least))
                    net, total = net + rising - falling, total + rising + falling
                below[c], mass[c] = 2 * net - rising + falling, rising + falling
            for q in range(k):
                margins[q] += below[gaps[j, q]] - net
                totals[q] += total + mass[gaps[j, q]]
        scores += margins / totals
    return scores / k
