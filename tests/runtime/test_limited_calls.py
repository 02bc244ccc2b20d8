import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from oipac_verify.runtime import workers
from oipac_verify.runtime.pool import Failure, run_limited
from oipac_verify.runtime.workers import MAX_WORKER_BYTES

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and resource limits")


def run(function, *calls, seconds=60):
    return run_limited(function, calls, seconds=seconds, description="testing")


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


@linux
def test_an_overrun_is_killed_and_later_calls_still_run():
    stopped = Failure("stopped at the time limit")
    found = run("math:factorial", (10**9,), (10**9,), (3,), seconds=0.3)
    assert found == [stopped, stopped, 6]


def test_waiting_is_not_counted_as_work():
    assert run("time:sleep", (0.5,), seconds=0.1) == [None]


def test_the_wall_clock_is_a_backstop(monkeypatch):
    monkeypatch.setattr(workers, "backstop", lambda seconds: 0.2)
    assert run("time:sleep", (600,)) == [Failure("stopped at the time limit")]


def test_a_worker_is_kept_for_the_next_call():
    assert run("os:getpid", ()) == run("os:getpid", ()) != [os.getpid()]


@pytest.mark.parametrize(
    ("function", "argument", "reason"),
    [
        ("os:_exit", 1, "the worker died"),
        ("math:sqrt", -1, "ValueError"),
        pytest.param("signal:raise_signal", signal.SIGSEGV, "segmentation fault", marks=linux),
        pytest.param("builtins:bytearray", MAX_WORKER_BYTES, "at the memory limit", marks=linux),
    ],
)
def test_failures_name_their_cause(function, argument, reason):
    (stopped,) = run(function, (argument,))
    assert reason in stopped.reason
    assert stopped.is_fault == (reason in ("ValueError", "segmentation fault"))


def test_what_a_worker_prints_does_not_reach_the_pipe():
    assert run("os:write", (1, b"noise")) == [5]


def test_a_function_that_cannot_be_imported_is_an_error():
    with pytest.raises(RuntimeError, match="could not be sent"):
        run("absent_module:function", ())


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("from oipac_verify import prove\nprint(prove('x^2 >= 0')[0].verdict)")
    assert subprocess.check_output([sys.executable, script], text=True) == "proved\n"


@linux
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_no_worker_outlives_its_parent(tmp_path, stop):
    (tmp_path / "busy.py").write_text(
        "import os, pathlib, time\n"
        "def wait():\n"
        "    pathlib.Path(f'{os.getpid()}.pid').touch()\n"
        "    time.sleep(600)\n"
    )
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from oipac_verify.runtime.pool import run_limited;"
        "run_limited('busy:wait', [()] * 20, seconds=600, description='')"
    )
    command = [sys.executable, "-c", code]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as parent:
        started = wait_until(lambda: list(tmp_path.glob("*.pid")))
        parent.send_signal(signal.Signals[stop])
    assert started
    assert wait_until(lambda: not any(is_running(path.stem) for path in tmp_path.glob("*.pid")))
