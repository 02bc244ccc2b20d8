"""Certificates as earlier versions wrote them. Add new ones; never write these again."""

from pathlib import Path

import pytest

from oipac_verify import predict, verify

HERE = Path(__file__).parent
NAMES = sorted(path.name for path in HERE.iterdir() if path.suffix in (".json", ".npz"))
OPTIONS = {
    "selection-threshold.json": {"data": HERE / "run.csv", "scores": "a"},
    "selection-groups.json": {"by": "leafy"},
    "run-seeded.json": {"seed": 7},
    "run-mixed.json": {"data": HERE / "mixed.csv"},
}


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_certificate_still_verifies(name):
    """One named KIND or KIND-something is about the table KIND.csv, if there is one."""
    kind = Path(name).stem.partition("-")[0]
    table = HERE / f"{kind}.csv"
    report = verify(
        HERE / name, **{"data": table if table.exists() else None} | OPTIONS.get(name, {})
    )
    assert report and report.kind == kind


@pytest.mark.parametrize(
    ("name", "labels", "scores"),
    [
        ("run-cube.json", ["no", "yes"], [-1, 1]),
        ("run-gibbs.json", ["no", "yes"], [-0.3926, 0.8543]),
        ("run-gibbs.npz", ["no", "yes"], [-0.3926, 0.8543]),
        ("run-gibbs-2.json", ["yes", "yes"], [-0.1681, 0.3644]),
        ("run-bagging.json", ["yes", "yes"], [0, 0.75]),
        ("run-trees.npz", ["yes", "yes"], [0, 0.5]),
        ("run-mixed.json", ["no", "yes"], [-1, 1]),
    ],
)
def test_a_stored_run_still_predicts(name, labels, scores):
    found = predict(HERE / name, {"a": [0, 7], "b": [4, 4], "c": [4, 4], "ward": ["north"] * 2})
    assert (found.labels.tolist(), found.scores.round(4).tolist()) == (labels, scores)
