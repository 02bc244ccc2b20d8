"""The one pool: independent tasks, run here, in worker processes or on a Dask cluster."""

import atexit
import os
import pkgutil
import queue
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, TypeVar

import cloudpickle

from oipac_verify.errors import on_command_line
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.journal import Journal
from oipac_verify.runtime.progress import track
from oipac_verify.runtime.threads import cores, in_threads
from oipac_verify.runtime.workers import Failure, UnsendableError, Worker, attempt

__all__ = ["Failure", "run_limited", "run_tasks"]

Task = TypeVar("Task")
Value = TypeVar("Value")
_Calls: TypeAlias = dict[int, Callable[[], Any]]
_Finished: TypeAlias = Generator[tuple[int, Any], None, None]

_MAX_LIMITED_WORKERS = 8
_WORTH_SHARING_SECONDS = 2.0
_WARM_UP_SECONDS = 2.0
_WAKE_SECONDS = 0.1


class _Pool:
    """The workers that wait for the next limited call, by the package whose calls they serve.

    Keeping packages apart means that a process that has searched for proofs never checks one.
    """

    def __init__(self) -> None:
        self.size = min(cores(), _MAX_LIMITED_WORKERS)
        self.slots = threading.BoundedSemaphore(self.size)
        self.idle: defaultdict[str, list[Worker]] = defaultdict(list)


# By process, because a forked child must share neither its parent's workers nor its locks.
_pools: defaultdict[int, _Pool] = defaultdict(_Pool)


def run_tasks(
    function: Callable[[Task], Value],
    tasks: Sequence[Task],
    *,
    description: str,
    cluster: str | None = None,
    long: bool = False,
    threads: bool = False,
    resume: PathLike | None = None,
    key: Callable[[Task], str | None] = repr,
    final: Callable[[Value], bool] = lambda value: True,
) -> list[Value | Failure]:
    """`function` of each task, in order. It may be a lambda, or come from a notebook or script.

    Tasks run in this process until the rest are seen to be worth starting workers for; `long`
    says so at once. `threads` is for a function that releases Python's lock, and so needs no other
    process. With `cluster`, the address of a Dask scheduler, all tasks run there.

    With `resume`, each value that is `final` goes to that journal as JSON, and a task whose `key`
    is there is not run again. A task whose key is None is always run.

    Raises InputError if the cluster cannot be reached or the journal cannot be used.

    >>> run_tasks(lambda x: 6 // x, [2, 0], description="Dividing")  # doctest: +ELLIPSIS
    [3, Failure(reason='ZeroDivisionError: ...')]
    """
    journal = None if resume is None else Journal(resume)
    keys = [key(task) if journal else None for task in tasks]
    values: list[Any] = [journal.get(name) if journal and name else None for name in keys]
    calls = {i: _guarded(function, task) for i, task in enumerate(tasks) if values[i] is None}
    if cluster is not None:
        from oipac_verify.runtime.cluster import on_cluster

        finished = on_cluster(calls, cluster)
    else:
        finished = _in_threads(calls) if threads else _here_or_in_workers(calls, long)
    with closing(finished), track(description, len(calls)) as advance:
        for index, value in finished:
            values[index], name = value, keys[index]
            if journal and name and not isinstance(value, Failure) and final(value):
                journal.add(name, value)
            advance(1)
    return values


def run_limited(
    function: str, calls: Sequence[tuple[Any, ...]], *, seconds: float, description: str
) -> list[Any]:
    """For each tuple of arguments, the function's value, or a Failure if it passed a limit.

    Each call runs in a worker, with `seconds` of processor time and a cap on its memory.
    `function` is written ``package.module:name``, so that only the workers import it. Any number
    of threads may call this at once.

    >>> run_limited("math:factorial", [(3,), (10**8,)], seconds=0.3, description="multiplying")
    [6, Failure(reason='stopped at the time limit')]
    """
    pool, values = _pools[os.getpid()], [None] * len(calls)
    waiting = {i: _guarded(_Named(function), *arguments) for i, arguments in enumerate(calls)}
    idle = pool.idle[function.rpartition(".")[0]]
    finished = _in_workers(waiting, idle, pool.size, pool.slots, seconds)
    with closing(finished), track(description, len(calls)) as advance:
        for index, value in finished:
            values[index] = value
            advance(1)
    if waiting:
        raise RuntimeError(f"{function} could not be sent to a worker process")
    return values


@dataclass(frozen=True)
class _Named:
    """Stands for a function, and becomes it when a worker unpacks it."""

    name: str

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (self.name,)

    def __call__(self, *arguments: Any) -> Any:
        return pkgutil.resolve_name(self.name)(*arguments)


def _guarded(function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    return partial(attempt, partial(function, *arguments), on_command_line.get())


def _in_threads(calls: _Calls) -> _Finished:
    yield from in_threads(lambda index: (index, calls[index]()), calls)


def _here_or_in_workers(calls: _Calls, long: bool) -> _Finished:
    spent = 0.0
    for done, index in enumerate(list(calls)):
        if long and len(calls) > 1 and cores() > 1:
            # These workers are not kept, since the caller may change the code that they loaded.
            idle: list[Worker] = []
            try:
                yield from _in_workers(calls, idle, cores(), threading.Semaphore(cores()), None)
            finally:
                _close(idle)
            break
        start = time.perf_counter()
        yield index, calls.pop(index)()
        # The first task also pays for imports and compilation, which the others will not.
        spent += max(time.perf_counter() - start - (0 if done else _WARM_UP_SECONDS), 0)
        long = spent > 0.1 and spent / (done + 1) * len(calls) > _WORTH_SHARING_SECONDS
    # What is left could not be sent to a worker.
    for index, call in calls.items():
        yield index, call()


def _in_workers(
    calls: _Calls, idle: list[Worker], size: int, slots: threading.Semaphore, seconds: float | None
) -> _Finished:
    """Remove each call from `calls` as it finishes. Those that cannot be sent stay there.

    A death costs only the call that the worker held, and an interrupt kills every busy worker.
    """
    busy: set[Worker] = set()
    abandoned = threading.Event()

    def run(call: Callable[[], Any]) -> Any:
        try:
            packed = cloudpickle.dumps(call)
        except Exception as error:
            raise UnsendableError from error
        with slots:
            worker = _take(idle)
            busy.add(worker)
            try:
                return None if abandoned.is_set() else worker.run(packed, seconds)
            finally:
                busy.discard(worker)
                if abandoned.is_set() or not worker.usable:
                    worker.close()
                else:
                    idle.append(worker)

    with ThreadPoolExecutor(size) as threads:
        try:
            numbers = {threads.submit(run, call): index for index, call in calls.items()}
            for future in _as_completed(numbers):
                if not isinstance(future.exception(), UnsendableError):
                    del calls[numbers[future]]
                    yield numbers[future], future.result()
        except BaseException:
            abandoned.set()
            threads.shutdown(wait=False, cancel_futures=True)
            for worker in busy.copy():
                worker.kill()
            raise


def _as_completed(futures: Collection[Future[Any]]) -> Iterator[Future[Any]]:
    """Wait in short spells: a Ctrl-C that another thread received does not wake this one."""
    done: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
    for future in futures:
        future.add_done_callback(done.put)
    waiting = len(futures)
    while waiting:
        with suppress(queue.Empty):
            yield done.get(timeout=_WAKE_SECONDS)
            waiting -= 1


def _take(idle: list[Worker]) -> Worker:
    with suppress(IndexError):
        while (worker := idle.pop()).process.poll() is not None:
            worker.close()
        return worker
    return Worker()


def _close(workers: list[Worker]) -> None:
    while workers:
        workers.pop().close()


@atexit.register
def _close_idle() -> None:
    for workers in _pools[os.getpid()].idle.values():
        _close(workers)
