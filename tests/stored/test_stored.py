"""Certificates as earlier versions wrote them. Add new ones; never write these again."""

from pathlib import Path

import pytest

from oipac_verify import predict, verify

HERE = Path(__file__).parent
NAMES = sorted(path.name for path in HERE.iterdir() if path.suffix in (".json", ".npz"))
OPTIONS = {"run-seeded.json": {"seed": 7}, "run-mixed.json": {"data": HERE / "mixed.csv"}}


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_certificate_still_verifies(name):
    """One named KIND or KIND-something is about the table KIND.csv, if there is one."""
    kind = Path(name).stem.partition("-")[0]
    table = HERE / f"{kind}.csv"
    report = verify(
        HERE / name, **{"data": table if table.exists() else None} | OPTIONS.get(name, {})
    )
    assert report and report.kind == kind


@pytest.mark.parametrize("name", [name for name in NAMES if name.startswith("run-")])
def test_a_stored_run_still_predicts(name):
    new = {"a": [0, 7], "b": [4, 4], "c": [4, 4], "ward": ["north", "north"]}
    assert predict(HERE / name, new).labels.tolist() == ["no", "yes"]
