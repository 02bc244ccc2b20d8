"""The trust boundary, from the modules that verifying really loads."""

import pytest

from benchmarks.trusted import LAYERS, VERDICTS, imported, layer_of


@pytest.mark.parametrize("verdict", VERDICTS)
def test_a_verdict_loads_only_trusted_layers(verdict):
    assert {"verifier"} <= set(map(layer_of, imported(*VERDICTS[verdict]))) <= set(LAYERS)


def test_what_workers_load_is_counted():
    assert "rules.py" in {path.name for path in imported(*VERDICTS["A proof"])}
