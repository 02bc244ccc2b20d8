import pytest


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
