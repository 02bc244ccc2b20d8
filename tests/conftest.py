from typing import NamedTuple

import pytest
from hypothesis import settings

from oipac_verify.cli.app import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


class Finished(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def oipac(capsys):
    """Run the command in this process: `oipac("verify", path).code`."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Finished(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def cluster():
    """The address of a real Dask cluster: two worker processes, on loopback only."""
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address=None,
    ) as running:
        yield running.scheduler_address


@pytest.fixture(autouse=True, scope="session")
def _own_cache(tmp_path_factory):
    """`oipac check` keeps evidence in the user's cache, which a test must leave alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield
