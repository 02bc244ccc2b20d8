"""A worker process, which can really be stopped because it can be killed.

A worker is a fresh interpreter that talks over its standard streams. It is no fork, and it does
not import the caller's script, so threads, notebooks and scripts with no main guard all work.
It exits as soon as its input closes, which on every platform happens when its parent ends.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, cast

from oipac_verify.errors import InputError, on_command_line
from oipac_verify.runtime.deadline import backstop
from oipac_verify.runtime.threads import CORES_VARIABLE

__all__ = ["MAX_WORKER_BYTES", "Failure", "UnsendableError", "Worker", "attempt"]

MAX_WORKER_BYTES = 2**31
"""The memory of a worker whose calls have a time limit."""

_START = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as w; w._serve()"
_ONE_THREAD = ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS")
_ENVIRONMENT = dict.fromkeys((CORES_VARIABLE, *_ONE_THREAD), "1") | {"PYTHONHASHSEED": "0"}


@dataclass(frozen=True)
class Failure:
    """In place of a task's value: it met `bad_input`, crashed (`is_fault`), or hit a limit."""

    reason: str
    bad_input: bool = field(default=False, repr=False)
    is_fault: bool = field(default=False, repr=False)

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        """The failure that an exception stands for."""
        if isinstance(error, InputError):
            return cls(str(error), bad_input=True)
        if isinstance(error, MemoryError):
            return cls("stopped at the memory limit")
        return cls(f"{type(error).__name__}: {error!s:.200}", is_fault=True)


_OUT_OF_TIME = Failure("stopped at the time limit")


class UnsendableError(Exception):
    """A call or its value cannot travel between processes."""


def attempt(call: Callable[[], Any], command_line: bool) -> Any:
    """The call's value, or the Failure that its exception stands for."""
    token = on_command_line.set(command_line)
    try:
        return call()
    except (Exception, SystemExit) as error:
        return Failure.of(error)
    finally:
        on_command_line.reset(token)


class Worker:
    """One process, which is `usable` until it is killed."""

    def __init__(self) -> None:
        self.usable = True
        self.process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT,
            start_new_session=True,  # Ctrl-C is for the parent, which then kills its workers.
        )
        self._requests = cast(IO[bytes], self.process.stdin)
        self._replies = cast(IO[bytes], self.process.stdout)

    def run(self, call: bytes, seconds: float | None) -> Any:
        """The value of a pickled call, or a Failure. Importing what it needs is not timed."""
        try:
            _send(self._requests, (call, seconds, str(Path.cwd())))
            refusal = _receive(self._replies)
        except (OSError, EOFError) as error:
            self.kill()
            raise RuntimeError("a worker process could not be started") from error
        if refusal is not None:
            raise refusal
        clock = threading.Timer(backstop(seconds or float("inf")), self.kill)
        clock.start()
        try:
            value = _receive(self._replies)
        except (EOFError, pickle.UnpicklingError):
            value = self._cause_of_death() if self.usable else _OUT_OF_TIME
        finally:
            clock.cancel()
            clock.join()
        if isinstance(value, UnsendableError):
            raise value
        if isinstance(value, Failure) and not value.bad_input:
            self.kill()
        return value

    def _cause_of_death(self) -> Failure:
        """Libraries that run out of memory abort; one that reads a stray address has a fault."""
        with suppress(subprocess.TimeoutExpired):
            code = self.process.wait(5)
            if sys.platform != "win32" and code == -signal.SIGPROF:
                return _OUT_OF_TIME
            if code == -signal.SIGSEGV:
                return Failure("a segmentation fault", is_fault=True)
        return Failure("the worker died, perhaps at the memory limit")

    def kill(self) -> None:
        """End the process at once. Any thread may call this."""
        self.usable = False
        self.process.kill()

    def close(self) -> None:
        """End the process, and release its pipes."""
        self.kill()
        with suppress(OSError), self.process:
            pass  # Leaving the block closes the pipes and reaps the process.


def _send(stream: IO[bytes], message: object) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()


def _receive(stream: IO[bytes]) -> Any:
    return pickle.load(stream)  # noqa: S301 (a private pipe between two processes of ours)


def _serve() -> None:
    """A worker's life: acknowledge each call once it is unpacked, and then answer it."""
    # The pipes move out of the way, so that a task that reads or prints cannot disturb them.
    pipe, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        while True:
            requests.put(_receive(pipe))

    def answer() -> None:
        while True:
            _answer(replies, *requests.get())

    threading.Thread(target=_until_the_end, args=(listen,), daemon=True).start()
    _until_the_end(answer)


def _until_the_end(loop: Callable[[], None]) -> None:
    try:
        loop()
    except (EOFError, BrokenPipeError):
        pass
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


def _answer(replies: IO[bytes], packed: bytes, seconds: float | None, folder: str) -> None:
    try:
        os.chdir(folder)
        call = pickle.loads(packed)  # noqa: S301 (the parent packed it)
    except Exception as error:
        return _send(replies, UnsendableError(repr(error)))
    _send(replies, None)
    _limit(seconds)
    value = call()
    _limit(None)
    try:
        _send(replies, value)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        _send(replies, UnsendableError(repr(error)))
    return None


def _limit(seconds: float | None) -> None:
    """Have the system end this process after so much processor time, even inside a library."""
    if sys.platform != "win32":
        import resource

        signal.setitimer(signal.ITIMER_PROF, seconds or 0)
        if seconds:
            # This is refused only where a lower cap is already in force, or none is supported.
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_DATA, (MAX_WORKER_BYTES, MAX_WORKER_BYTES))
