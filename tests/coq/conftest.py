import os
import shutil

import pytest


@pytest.fixture(scope="session")
def coqc():
    """The Coq compiler. Without it a test is skipped, except in CI, where it fails."""
    if found := shutil.which("coqc"):
        return found
    if os.environ.get("CI") == "true":
        pytest.fail("Coq is not installed")
    pytest.skip("Coq is not installed")
