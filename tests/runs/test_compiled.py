"""Numba's cache is a convenience: whatever state it is in, the loops still run."""

import os
import subprocess
import sys

SCRIPT = """
import numpy as np
from oipac_verify.learner.compiled import compiled

def double(values):
    values[0] *= 2

values = np.ones(1)
compiled(double)(values)
print(values[0])
"""


def test_a_damaged_or_unwritable_cache_is_survived(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    cache = tmp_path / "cache"

    def output():
        environment = os.environ | {
            "NUMBA_CACHE_DIR": str(cache),
            "PYTHONPATH": os.pathsep.join(sys.path),
        }
        return subprocess.check_output(
            [sys.executable, tmp_path / "script.py"], env=environment
        ).strip()

    assert output() == b"2.0"
    (index,), (code,) = cache.rglob("*.nbi"), cache.rglob("*.nbc")
    index.write_bytes(b"damaged")
    assert output() == b"2.0" and index.read_bytes() != b"damaged"
    code.unlink()
    code.mkdir()
    assert output() == b"2.0"
