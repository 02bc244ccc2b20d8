"""Calls that can really be stopped, because each runs in a process that can be killed.

A worker is a fresh interpreter that talks over its standard streams. It is no fork, and it does
not import the caller's script, so threads, notebooks and scripts with no main guard all work.
Workers wait for the next call, and exit as soon as their input closes: with their parent.
"""

import atexit
import os
import pickle
import pkgutil
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Any, cast

from oipac_verify.progress import track

__all__ = ["MAX_WORKERS", "MAX_WORKER_BYTES", "Stopped", "run_all"]

MAX_WORKER_BYTES = 2**31
MAX_WORKERS = 8

_START = "import sys; sys.path[:] = sys.argv[1:]; import oipac_verify.workers as w; w._serve()"
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
_WORKERS = min(MAX_WORKERS, _CORES or 1)
_slots = threading.BoundedSemaphore(_WORKERS)
# By parent process, as a fork must not share them, and by the subpackage that they serve, so
# that a process that has searched for proofs never checks a certificate.
_idle: defaultdict[tuple[int, str], list["_Worker"]] = defaultdict(list)


@dataclass(frozen=True)
class Stopped:
    """Stands for the result of a call that did not return. It `is_fault` if the call crashed."""

    reason: str
    is_fault: bool = field(default=False, repr=False)


def run_all(
    function: str, calls: Sequence[tuple[Any, ...]], *, seconds: float, description: str
) -> list[Any]:
    """For each tuple of arguments, the function's result, or `Stopped` after `seconds`.

    `function` is written ``package.module:name``, so that only the workers import it; that time
    is not counted. An interrupt kills every worker that this call was using. Any number of
    threads may call this at once.

    >>> run_all("math:factorial", [(3,), (10**8,)], seconds=0.3, description="multiplying")
    [6, Stopped(reason='stopped at the time limit')]
    """
    busy: set[_Worker] = set()
    abandoned = threading.Event()

    def run(arguments: tuple[Any, ...]) -> Any:
        with _slots:
            home = _idle[os.getpid(), function.rpartition(".")[0]]
            worker = _take(home)
            busy.add(worker)
            try:
                if abandoned.is_set():
                    return Stopped("interrupted")
                return worker.call(function, arguments, seconds)
            finally:
                busy.discard(worker)
                if abandoned.is_set() or not worker.usable:
                    worker.close()
                else:
                    home.append(worker)
                advance(1)

    with track(description, len(calls)) as advance, ThreadPoolExecutor(_WORKERS) as threads:
        try:
            return list(threads.map(run, calls))
        except BaseException:
            abandoned.set()
            threads.shutdown(wait=False, cancel_futures=True)
            for worker in busy.copy():
                worker.kill()
            raise


class _Worker:
    def __init__(self) -> None:
        self.usable = True
        self.process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT,
            start_new_session=True,  # Ctrl-C is for the parent, which then kills its workers.
        )
        self.requests = cast(IO[bytes], self.process.stdin)
        self.replies = cast(IO[bytes], self.process.stdout)

    def call(self, function: str, arguments: tuple[Any, ...], seconds: float) -> Any:
        clock = threading.Timer(seconds, self.kill)
        try:
            _send(self.requests, (function, arguments, seconds))
            _receive(self.replies)
        except (OSError, EOFError) as error:
            self.kill()
            raise RuntimeError("a worker process could not be started") from error
        clock.start()
        try:
            result = _receive(self.replies)
        except (EOFError, pickle.UnpicklingError):
            result = self._cause_of_death() if self.usable else Stopped("stopped at the time limit")
        finally:
            clock.cancel()
            clock.join()
        if isinstance(result, Stopped):
            self.kill()
        return result

    def _cause_of_death(self) -> Stopped:
        """Libraries that run out of memory abort; one that reads a stray address has a fault."""
        with suppress(subprocess.TimeoutExpired):
            if self.process.wait(1) == -signal.SIGSEGV:
                return Stopped("stopped by a fault of ours (a segmentation fault)", is_fault=True)
        return Stopped("the worker died, perhaps at the memory limit")

    def kill(self) -> None:
        self.usable = False
        self.process.kill()

    def close(self) -> None:
        self.kill()
        with suppress(OSError), self.process:
            pass  # Leaving closes the pipes and reaps the process.


def _take(idle: list[_Worker]) -> _Worker:
    with suppress(IndexError):
        while (worker := idle.pop()).process.poll() is not None:
            worker.close()
        return worker
    return _Worker()


@atexit.register
def _close_idle() -> None:
    for (parent, _), workers in _idle.items():
        while workers and parent == os.getpid():
            workers.pop().close()


def _send(stream: IO[bytes], message: object) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()


def _receive(stream: IO[bytes]) -> Any:
    return pickle.load(stream)  # noqa: S301 (a private pipe between two processes of ours)


def _serve() -> None:
    """A worker's life: acknowledge each request once it is imported, then answer it."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    _cap_memory()
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    try:
        while True:
            name, arguments, seconds = requests.get()
            function = pkgutil.resolve_name(name)
            _send(replies, None)
            _set_alarm(int(seconds) + 5)
            _send(replies, _answer(function, arguments))
            _set_alarm(0)
    except BrokenPipeError:
        pass
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


def _listen(requests: queue.SimpleQueue[Any]) -> None:
    try:
        while True:
            requests.put(_receive(sys.stdin.buffer))
    except EOFError:
        pass
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


def _answer(function: Callable[..., Any], arguments: tuple[Any, ...]) -> object:
    try:
        return function(*arguments)
    except MemoryError:
        return Stopped("stopped at the memory limit")
    except Exception as error:
        cause = f"{type(error).__name__}: {error!s:.200}"
        return Stopped(f"stopped by a fault of ours ({cause})", is_fault=True)


def _cap_memory() -> None:
    if sys.platform != "win32":
        import resource

        # Refused only where a lower cap is already in force, or none is supported.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_WORKER_BYTES, MAX_WORKER_BYTES))


def _set_alarm(seconds: int) -> None:
    """End an orphan even inside a library call that never lets the listener run."""
    if sys.platform != "win32":
        signal.alarm(seconds)
