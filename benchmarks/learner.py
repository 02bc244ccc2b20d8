"""The learner beside scikit-learn: errors, bounds and times on public tables, and long tables."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl
from scipy.stats import beta
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

from benchmarks.harness import Row, data_file, run_command, seconds
from oipac_verify import OneInclusionClassifier, fit, verify
from oipac_verify.formats.tables import Selection, read_sample
from oipac_verify.specification.arrangement import arrange
from oipac_verify.specification.runs import BAGS
from oipac_verify.specification.split import blocks

TITLE = "The learner"
METHOD = (
    "An error is the mean over 10 repeats that each hold out a random quarter of the table. The "
    "random forest has 128 trees, as ours has; it and the histogram boosting are scikit-learn's, "
    "train on the same two thirds of the rest as ours, and see categories as integers. Bagged and "
    "Gibbs stumps are compared on 3 repeats of the tables that hold only numbers. A bound is what "
    "`verify` gives for the whole table at δ = 0.05, with only the table's options pinned; the "
    "forest's is the exact binomial bound from the same validation rows. Times on public tables "
    "are of warm Python calls on the whole table, on all cores; ours for fitting includes "
    "arranging the table and scoring the validation third, and the forest's does not. The other "
    "times are of whole commands, reading the CSV included, with Numba's cache warm."
)

TABLES: dict[str, dict[str, Any]] = {
    "magic04.data": {},
    "HTRU_2.csv": {},
    "adult-train.csv": {},
    "mammography.csv": {},
    "mushrooms.csv": {"label": "type"},
    "telco.csv": {},
    "winequality-white.csv": {"positive": [6, 7, 8, 9]},
    "banknote_authentication.csv": {},
    "german.csv": {},
    "bcw.data": {"ignore": [1]},
    "wdbc.data": {"label": 2, "ignore": [1]},
    "haberman.csv": {},
}


def measure() -> Iterator[Row]:
    for name in TABLES:
        if data_file(name):
            yield from public_table(name)
    with TemporaryDirectory() as folder:
        yield from long_tables(Path(folder))


def public_table(name: str, repeats: int = 10) -> Iterator[Row]:
    selection = Selection(**{"label": "last", **TABLES[name]})
    sample = read_sample(data_file(name), selection, mixed=True, canonical=True)
    x, y = sample.points, sample.labels
    frame = pl.DataFrame(
        {
            f"x{j}": cells if names is None else [None if c != c else names[int(c)] for c in cells]
            for j, (cells, names) in enumerate(zip(x.T, sample.levels, strict=True))
        }
    )
    trees, stumps = [], []
    for repeat in range(repeats):
        test, rest = np.split(np.random.default_rng(repeat).permutation(len(y)), [len(y) // 4])
        rows = rest[arrange(x[rest], y[rest], sample.levels, 0).rows[blocks(len(rest))[0]]]
        peers = _forest(repeat), HistGradientBoostingClassifier(random_state=repeat)
        guesses = [OneInclusionClassifier("trees").fit(frame[rest], y[rest]).predict(frame[test])]
        guesses += [peer.fit(x[rows], y[rows]).predict(x[test]) for peer in peers]
        trees.append([np.mean(guess != y[test]) for guess in guesses])
        if repeat < 3 and not any(sample.levels) and not np.isnan(x).any():
            models = (OneInclusionClassifier(rule=rule) for rule in ("bagging", "gibbs"))
            stumps.append([1 - m.fit(x[rest], y[rest]).score(x[test], y[test]) for m in models])
    ours, forest, boosting = np.mean(trees, axis=0)
    work = f"{name}, {len(y):,} rows"
    yield Row(
        f"{work}: error of trees", f"{ours:.2%}", f"forest {forest:.2%}; boosting {boosting:.2%}"
    )
    if stumps:
        bagged, gibbs = np.mean(stumps, axis=0)
        yield Row(f"{name}: error of bagged stumps", f"{bagged:.2%}", f"`gibbs` {gibbs:.2%}")

    order = arrange(x, y, sample.levels, 0).rows
    training, validation = (order[block] for block in blocks(len(y)))
    peer, model = _forest(0), OneInclusionClassifier("trees")
    rows, queries = (x[training], y[training]), (frame[validation], x[validation])
    fits = seconds(lambda: model.fit(frame, y)), seconds(lambda: peer.fit(*rows), repeats=1)
    votes = seconds(lambda: model.predict(queries[0])), seconds(lambda: peer.predict(queries[1]))
    checking = seconds(lambda: verify(model.certificate_, data=(frame, y)), repeats=1)
    pins = {key: value for key, value in TABLES[name].items() if key != "label"}
    run = fit(data_file(name), hypotheses="trees", **TABLES[name])
    bound = verify(run, data=data_file(name), **pins).check("risk").values["risk_bound"]
    errors = int((peer.predict(queries[1]) != y[validation]).sum())
    held_out = beta.isf(0.05, errors + 1, len(validation) - errors)
    yield Row(f"{name}: certified bound of trees", f"{bound:.4f}", f"forest {held_out:.4f}")
    yield Row(
        f"{name}: trees, fit; verify; predict a third",
        f"{fits[0]:.3f} s; {checking:.3f} s; {votes[0]:.3f} s",
        f"forest: fit {fits[1]:.3f} s; predict {votes[1]:.3f} s",
    )


def _forest(seed: int) -> RandomForestClassifier:
    return RandomForestClassifier(BAGS, n_jobs=-1, random_state=seed)


def long_tables(folder: Path) -> Iterator[Row]:
    run = folder / "run.npz"
    for hypotheses, rule, n, features, noise in (
        ("stumps", "bagging", 100_000, 10, 0.5),
        ("stumps", "bagging", 1_000_000, 10, 0.5),
        ("stumps", "bagging", 1_000_000, 10, 0.1),
        ("trees", "bagging", 100_000, 10, 0.1),
        ("intervals", "bagging", 1_000_000, 1, 0.1),
        ("finite", "bagging", 20_000, 1000, 0.1),
        ("stumps", "gibbs", 20_000, 6, 0.5),
        ("thresholds", "gibbs", 100_000, 1, 0.1),
        ("thresholds", "cube", 24, 1, 0.1),
    ):
        table = _table(folder, hypotheses, n, features, noise)
        fitted = run_command("fit", table, "--class", hypotheses, "--rule", rule, "-o", run)
        checked = run_command("verify", run, "--data", table)
        labels = "pure noise" if noise == 0.5 else f"{noise:.0%} flipped"
        work = f"{hypotheses} by `{rule}`, {n:,} rows of {features:,}, {labels}"
        yield Row(work, f"fit {fitted}; verify {checked}")


def _table(folder: Path, hypotheses: str, n: int, features: int, noise: float) -> Path:
    """Uniform points, labelled by a member of the class and then flipped with chance `noise`."""
    rng = np.random.default_rng(0)
    points = rng.random((n, features)).round(9)
    truth = (points[:, 0] > 0.3) & ((points[:, 0] < 0.7) | (hypotheses != "intervals"))
    if hypotheses == "finite":
        points = 1 * (truth[:, None] ^ (points < np.linspace(0.02, 0.2, features)))
    path = folder / "table.csv"
    pl.DataFrame(points).with_columns(y=1 * (truth ^ (rng.random(n) < noise))).write_csv(path)
    return path
