import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from oipac_verify.workers import MAX_WORKER_BYTES, Stopped, run_all

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and resource limits")


def run(function, *calls, seconds=60):
    return run_all(function, calls, seconds=seconds, description="testing")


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


def test_an_overrun_is_killed_and_later_calls_still_run():
    stopped = Stopped("stopped at the time limit")
    assert run("time:sleep", (600,), (600,), (0,), seconds=0.5) == [stopped, stopped, None]


def test_a_worker_is_kept_for_the_next_call():
    assert run("os:getpid", ()) == run("os:getpid", ()) != [os.getpid()]


@pytest.mark.parametrize(
    ("function", "argument", "reason"),
    [
        ("os:_exit", 1, "the worker died"),
        ("math:sqrt", -1, "a fault of ours (ValueError"),
        pytest.param("signal:raise_signal", signal.SIGSEGV, "a fault of ours (a seg", marks=linux),
        pytest.param("builtins:bytearray", MAX_WORKER_BYTES, "at the memory limit", marks=linux),
    ],
)
def test_failures_name_their_cause(function, argument, reason):
    (stopped,) = run(function, (argument,))
    assert reason in stopped.reason
    assert stopped.is_fault == ("a fault of ours" in reason)


def test_what_a_worker_prints_does_not_reach_the_pipe():
    assert run("os:write", (1, b"noise")) == [5]


def test_a_worker_that_cannot_start_is_an_error():
    with pytest.raises(RuntimeError, match="could not be started"):
        run("absent_module:function", ())


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("from oipac_verify import prove\nprint(prove('x^2 >= 0')[0].verdict)")
    assert subprocess.check_output([sys.executable, script], text=True) == "proved\n"


@linux
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_its_parent(tmp_path, stop):
    (tmp_path / "busy.py").write_text(
        "import os, pathlib, time\n"
        "def wait():\n"
        "    pathlib.Path(f'{os.getpid()}.pid').touch()\n"
        "    time.sleep(600)\n"
    )
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from oipac_verify.workers import run_all;"
        "run_all('busy:wait', [()] * 20, seconds=600, description='')"
    )
    command = [sys.executable, "-c", code]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as parent:
        started = wait_until(lambda: list(tmp_path.glob("*.pid")))
        parent.send_signal(stop)
    assert started
    assert wait_until(lambda: not any(is_running(path.stem) for path in tmp_path.glob("*.pid")))
