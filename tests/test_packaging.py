import tomllib
from pathlib import Path

import oipac_verify

ROOT = Path(__file__).parents[1]


def test_every_package_is_shipped():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {path.parent.relative_to(ROOT) for path in ROOT.glob("oipac_verify/**/*.py")}
    assert set(listed) == {".".join(folder.parts) for folder in folders} | {"oipac_verify.proofs"}


def test_every_export_can_be_imported():
    assert all(callable(getattr(oipac_verify, name)) for name in oipac_verify.__all__)
