"""Our audits beside MAPIE's risk control and statsmodels' intervals, at the same guarantee.

    python -m benchmarks.audit_peers FOLDER    # with mammography.csv and adult-train.csv

A peer that cannot be imported is skipped, and so is a table that is not there.
"""

import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import Row, data_file
from oipac_verify import audit
from oipac_verify.bounds.binomial import binomial_bound
from oipac_verify.bounds.decimals import shown_above, shown_below

__all__ = ["METHOD", "measure"]

METHOD = (
    "On mammography (Woods and colleagues, 1993) and Adult (B. Becker and R. Kohavi), a model is "
    "fitted to a seeded third of the rows and audited on the rest, at δ = 0.05. MAPIE has its "
    "default grid of thresholds, with Holm's method, its default, and with a fixed sequence. "
    "statsmodels gives Clopper–Pearson limits with Bonferroni's correction, and McNemar's exact "
    "test. The times beside MAPIE are processor times of Python calls, with its default method."
)

_DELTA = 0.05
_SPLITS = 20
_TARGETS = (("recall", 0.8), ("recall", 0.5), ("fpr", 0.01), ("precision", 0.5), ("precision", 0.7))
_METHODS = ("bonferroni_holm", "fixed_sequence")


def measure() -> Iterator[Row]:
    mammography, adult = data_file("mammography.csv"), data_file("adult-train.csv")
    if find_spec("mapie"):
        yield from _thresholds(mammography) if mammography else ()
        yield _false_passes()
        yield from _speed(1_000_000)
    if find_spec("statsmodels"):
        yield from _recall(mammography) if mammography else ()
        yield from _groups(adult) if adult else ()


def _scored(path: Path, seed: int) -> tuple[Any, Any]:
    frame = pd.read_csv(path, header=None, quotechar="'")
    points, labels = frame.iloc[:, :-1].to_numpy(), (frame.iloc[:, -1] > 0).to_numpy(int)
    x, held_x, y, held_y = train_test_split(points, labels, train_size=1 / 3, random_state=seed)
    return LogisticRegression().fit(x, y).predict_proba(held_x)[:, 1], held_y


def _ours(scores: Any, labels: Any, metric: str, target: float) -> float | None:
    require = f"{metric}{'<=' if metric == 'fpr' else '>='}{target}"
    return audit({"y": labels, "s": scores}, label="y", scores="s", require=require).threshold


def _mapie(scores: Any, labels: Any, metric: str, target: float, method: str) -> list[float]:
    """Every threshold that MAPIE certifies."""
    controller = import_module("mapie.risk_control").BinaryClassificationController(
        lambda s: np.column_stack([1 - s, s]), metric, target, 1 - _DELTA, fwer_method=method
    )
    with warnings.catch_warnings(action="ignore"):
        return list(controller.calibrate(scores, labels).valid_predict_params)


def _merits(scores: Any, labels: Any, metric: str, target: float) -> list[int]:
    """What our threshold and each of MAPIE's call positive. A missing one is the safe extreme."""
    best, safe, label = (max, 0.0, 0) if metric == "recall" else (min, np.inf, 1)
    ours = _ours(scores, labels, metric, target)
    theirs = (best(_mapie(scores, labels, metric, target, way), default=safe) for way in _METHODS)
    cuts = (safe if ours is None else ours, *theirs)
    return [int((scores[labels == label] >= cut).sum()) for cut in cuts]


def _thresholds(path: Path) -> Iterator[Row]:
    """Under a required recall fewer false alarms are better, and otherwise more true positives."""
    splits = [_scored(path, seed) for seed in range(_SPLITS)]
    for metric, target in _TARGETS:
        ours, *peers = np.array([_merits(*split, metric, target) for split in splits]).T
        what = "false alarms" if metric == "recall" else "positives found"
        for method, peer in zip(_METHODS, peers, strict=True):
            lead = peer - ours if metric == "recall" else ours - peer
            yield Row(
                f"Mammography, {metric} {'≤' if metric == 'fpr' else '≥'} {target}: mean {what}",
                f"{ours.mean():,.1f}; better in {(lead > 0).sum()} of {_SPLITS} splits, "
                f"and worse in {(lead < 0).sum()}",
                f"MAPIE, {method}: {peer.mean():,.1f}",
            )


def _false_passes(trials: int = 1500, rows: int = 2000) -> Row:
    """The labels are coin flips that fall just short, so every certified threshold is an error.

    The scores crowd towards 0 and 1, as those of a confident model do.
    """
    generator, passed = np.random.default_rng(0), []
    for _ in range(trials):
        scores, labels = generator.beta(0.2, 0.2, rows), (generator.random(rows) < 0.4999) * 1
        case = scores, labels, "precision", 0.5
        passed.append([_ours(*case) is not None, *(bool(_mapie(*case, way)) for way in _METHODS)])
    ours, holm, sequence = np.array(passed).T
    return Row(
        f"Precision ≥ 0.5 where it is 0.4999: false passes in {trials:,} tables of {rows:,} rows",
        f"{ours.mean():.1%}; with the fixed sequence too, {(ours | sequence).mean():.1%}",
        f"MAPIE: Holm {holm.mean():.1%}, the fixed sequence {sequence.mean():.1%}",
    )


def _processor_seconds(call: Callable[..., object], *arguments: object) -> float:
    binomial_bound.cache_clear()
    start = time.process_time()
    call(*arguments)
    return time.process_time() - start


def _speed(rows: int) -> Iterator[Row]:
    generator = np.random.default_rng(0)
    scores = generator.random(rows)
    labels = (generator.random(rows) < scores).astype(int)
    _mapie(scores[:99], labels[:99], "recall", 0.5, _METHODS[0])
    for metric in ("recall", "precision"):
        ours = _processor_seconds(_ours, scores, labels, metric, 0.9)
        theirs = _processor_seconds(_mapie, scores, labels, metric, 0.9, _METHODS[0])
        yield Row(
            f"A threshold for {metric} ≥ 0.9 on {rows:,} rows",
            f"{ours:.2f} s",
            f"MAPIE: {theirs:.2f} s",
        )


def _interval(hits: int, rows: int, level: float) -> tuple[float, float]:
    peer = import_module("statsmodels.stats.proportion")
    low, high = peer.proportion_confint(hits, rows, level, "beta")
    return low, high


def _recall(path: Path) -> Iterator[Row]:
    scores, labels = _scored(path, 0)
    called = scores >= 0.5
    found = audit({"y": labels, "a": called}, label="y", metric="recall")
    low, _ = _interval(called[labels == 1].sum(), labels.sum(), 2 * _DELTA)
    work = f"Mammography, recall at the threshold 0.5 (accuracy {(called == labels).mean():.3f})"
    yield Row(work, f"≥ {shown_below(found.statements[0].low)}", f"statsmodels: ≥ {low:.7f}")


def _groups(path: Path) -> Iterator[Row]:
    frame = pd.read_csv(path, header=None, skipinitialspace=True)
    points, labels = pd.get_dummies(frame.iloc[:, :-1]).to_numpy(float), frame[14].to_numpy(str)
    fit, held = train_test_split(np.arange(len(frame)), train_size=1 / 3, random_state=0)
    table = {"y": labels[held]}
    for name, depth in (("a", 8), ("b", 5)):
        tree = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(points[fit], labels[fit])
        table[name] = tree.predict(points[held])
    right, other = (table[name] == table["y"] for name in "ab")
    for column in (9, 8):
        groups = frame[column].to_numpy(str)[held]
        found = audit(table | {"g": groups}, label="y", features=["a"], by="g")
        for each in (each for each in found.statements if each.group):
            rows = right[groups == each.group]
            low, high = _interval(rows.sum(), len(rows), _DELTA / len(set(groups)))
            ours = f"{shown_below(each.low)} to {shown_above(each.high)}"
            yield Row(
                f"Adult, accuracy in the group {each.group}",
                ours,
                f"statsmodels: {low:.7f} to {high:.7f}",
            )
    (each,) = audit(table, label="y", compare="a,b").statements
    mcnemar = import_module("statsmodels.stats.contingency_tables").mcnemar
    chance = mcnemar([[0, (right & ~other).sum()], [(other & ~right).sum(), 0]]).pvalue
    verdict = "a difference" if each.better else "no difference"
    yield Row(
        "Adult, a tree of depth 8 against one of depth 5",
        f"{verdict} is shown: {shown_below(each.low)} to {shown_above(each.high)}",
        f"statsmodels: p = {chance:.3g}, with no exact interval",
    )


if __name__ == "__main__":
    os.environ["OIPAC_DATA"] = sys.argv[1]
    for row in measure():
        print(f"| {row.work} | {row.measured} | {row.alternative} |", flush=True)
