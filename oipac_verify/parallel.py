"""Independent tasks, on the local cores or on a Dask cluster."""

import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, TypeVar

from oipac_verify.errors import InputError
from oipac_verify.formats.files import PathLike
from oipac_verify.formats.journal import Journal
from oipac_verify.progress import track

__all__ = ["Failure", "run_tasks"]

Task = TypeVar("Task")
Result = TypeVar("Result")
_Queue: TypeAlias = deque[tuple[int, Any]]
_Outcomes: TypeAlias = Generator[tuple[int, Any], None, None]

_WORTH_SHARING_SECONDS = 2.0
_WARM_UP_SECONDS = 2.0
_CONNECT_SECONDS = 10
_ONE_AT_A_TIME = threading.Lock()
_WORKER_ENVIRONMENT = dict.fromkeys(
    (
        "LOKY_MAX_CPU_COUNT",
        "NUMBA_NUM_THREADS",
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "POLARS_MAX_THREADS",
    ),
    "1",
)


@dataclass(frozen=True)
class Failure:
    """In place of a result: the task raised an exception, or its process died."""

    reason: str
    bad_input: bool = False

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        """The failure that an exception stands for."""
        if isinstance(error, InputError):
            return cls(str(error), bad_input=True)
        return cls(f"{type(error).__name__}: {error}")


def run_tasks(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    *,
    description: str,
    cluster: str | None = None,
    long: bool = False,
    resume: PathLike | None = None,
    key: Callable[[Task], str | None] = repr,
    final: Callable[[Result], bool] = lambda result: True,
) -> list[Result | Failure]:
    """`function` of each task, in order. It may be a lambda, or come from a notebook or script.

    Tasks run in this process until the rest are seen to be worth starting workers for; `long`
    says so at once. With `cluster`, the address of a Dask scheduler, all of them run there.

    With `resume`, each result that is `final` goes to that journal as JSON, and a task whose `key`
    is there is not run again. A task whose key is None is always run.

    Raises InputError if the cluster cannot be reached or the journal cannot be used.

    >>> run_tasks(lambda x: 6 // x, [2, 0], description="Dividing")  # doctest: +ELLIPSIS
    [3, Failure(reason='ZeroDivisionError: ...', bad_input=False)]
    """
    journal = None if resume is None else Journal(resume)
    keys = [key(task) if journal else None for task in tasks]
    results: list[Any] = [journal.get(name) if journal and name else None for name in keys]
    queue = deque((i, task) for i, task in enumerate(tasks) if results[i] is None)
    attempt = partial(_attempt, function)
    if cluster is None:
        outcomes = _locally(attempt, queue, long)
    else:
        outcomes = _on_cluster(attempt, queue, cluster)
    with closing(outcomes), track(description, len(queue)) as advance:
        for index, result in outcomes:
            results[index], name = result, keys[index]
            if journal and name and not isinstance(result, Failure) and final(result):
                journal.add(name, result)
            advance(1)
    return results


def _attempt(function: Callable[[Task], Result], task: Task) -> Result | Failure:
    try:
        return function(task)
    except (Exception, SystemExit) as error:
        return Failure.of(error)


def _locally(attempt: Callable[[Any], Any], queue: _Queue, long: bool) -> _Outcomes:
    spent = 0.0
    done = 0
    while queue and not (long and len(queue) > 1):
        index, task = queue.popleft()
        start = time.perf_counter()
        yield index, attempt(task)
        # The first task also pays for imports and compilation, which the others will not.
        spent += max(time.perf_counter() - start - (0 if done else _WARM_UP_SECONDS), 0)
        done += 1
        long = spent > 0.1 and spent / done * len(queue) > _WORTH_SHARING_SECONDS
    if queue:
        yield from _on_cores(attempt, queue)
    # What is left could not be sent to a worker.
    for index, task in queue:
        yield index, attempt(task)


def _on_cores(attempt: Callable[[Any], Any], queue: _Queue) -> _Outcomes:
    """Each worker has a pool to itself, so that its death costs only the task that it held."""
    from concurrent.futures import FIRST_COMPLETED, wait

    from joblib.externals import loky
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    def new_pool() -> Any:
        pool = loky.ProcessPoolExecutor(
            1, initializer=_serve, initargs=(os.getpid(),), env=_WORKER_ENVIRONMENT
        )
        pools.callback(pool.shutdown, kill_workers=True)
        return pool

    cores = loky.cpu_count()
    sending = cores > 1
    running: dict[Any, tuple[Any, int, Any]] = {}
    idle: list[Any] = []
    with ExitStack() as pools:
        while running or (queue and sending):
            while queue and sending and len(running) < cores:
                pool, (index, task) = idle.pop() if idle else new_pool(), queue.popleft()
                running[pool.submit(attempt, task)] = pool, index, task
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                pool, index, task = running.pop(future)
                error = future.exception()
                if error is None:
                    idle.append(pool)
                    yield index, future.result()
                elif isinstance(error, TerminatedWorkerError):
                    yield index, Failure("its process died, perhaps for lack of memory")
                else:
                    # `attempt` raises nothing, so the task or its result could not be pickled.
                    queue.append((index, task))
                    sending = False


def _serve(parent: int) -> None:
    """Leave interrupts to the parent, and end when it does, even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(attempt: Callable[[Any], Any], queue: _Queue, address: str) -> _Outcomes:
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise InputError("a cluster needs Dask: pip install 'oipac-verify[cluster]'") from error
    if not address.strip():
        raise InputError("the cluster's address is empty")
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    # Closing the client cancels what has not run.
    with client:
        try:
            # Dask would take a tuple or a list for a graph, but leaves a partial whole.
            futures = client.map(_call, [partial(attempt, task) for _, task in queue], pure=False)
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(f"the work cannot be sent to a cluster: {error}") from error
        indices = {future: index for future, (index, _) in zip(futures, queue, strict=True)}
        for future in as_completed(futures, loop=client.loop):
            try:
                result = future.result()
            except Exception as error:
                result = Failure.of(error)
            yield indices[future], result


def _call(work: Callable[[], Result]) -> Result:
    # Dask runs tasks in threads, but Arb's precision and z3's context belong to the process.
    with _ONE_AT_A_TIME:
        return work()
