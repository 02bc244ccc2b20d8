"""Running the pool's calls on a Dask cluster."""

import pickle
import threading
from collections.abc import Callable, Generator, Mapping
from typing import Any

from oipac_verify.errors import InputError
from oipac_verify.runtime.workers import Failure

__all__ = ["on_cluster"]

_CONNECT_SECONDS = 10
_ONE_AT_A_TIME = threading.Lock()


def on_cluster(
    calls: Mapping[int, Callable[[], Any]], address: str
) -> Generator[tuple[int, Any], None, None]:
    """Each call's number and value, as it finishes. `address` is that of the scheduler."""
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise InputError("a cluster needs Dask: install oipac-verify's extra 'cluster'") from error
    if not address.strip():
        raise InputError("the cluster's address is empty")
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    # Closing the client cancels what has not run.
    with client:
        try:
            futures = client.map(_alone, list(calls.values()), pure=False)
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(f"the work cannot be sent to a cluster: {error}") from error
        numbers = dict(zip(futures, calls, strict=True))
        for future in as_completed(futures, loop=client.loop):
            try:
                value = future.result()
            except Exception as error:
                value = Failure.of(error)
            yield numbers[future], value


def _alone(call: Callable[[], Any]) -> Any:
    # Dask runs tasks in threads, but a deadline counts the processor time of the whole process.
    with _ONE_AT_A_TIME:
        return call()
