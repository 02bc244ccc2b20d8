import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil
import pytest

from oipac_verify import InputError
from oipac_verify.runtime import cluster as cluster_module
from oipac_verify.runtime import pool
from oipac_verify.runtime.pool import Failure, run_tasks
from oipac_verify.runtime.threads import cores

needs_cores = pytest.mark.skipif(cores() < 2, reason="one core: no workers")


def run(function, tasks, **options):
    return run_tasks(function, tasks, description="Testing", **options)


def test_small_tasks_start_no_process():
    assert run(lambda _: os.getpid(), range(50)) == [os.getpid()] * 50


@needs_cores
def test_slow_tasks_move_to_workers(monkeypatch):
    monkeypatch.setattr(pool, "_WORTH_SHARING_SECONDS", 0)
    pids = run(lambda _: time.sleep(0.11) or os.getpid(), range(4))
    assert pids[:2] == [os.getpid()] * 2
    assert os.getpid() not in pids[2:]
    assert not any(map(psutil.pid_exists, pids[2:]))


@needs_cores
def test_a_failure_or_a_death_costs_one_task():
    results = run(lambda x: os._exit(1) if x == 1 else 6 // x, [3, 0, 1, 2], long=True)
    assert (results[0], results[3]) == (2, 3)
    assert "ZeroDivisionError" in results[1].reason
    assert "worker died" in results[2].reason


def test_work_that_cannot_be_pickled_runs_here():
    lock = threading.Lock()
    assert run(lambda x: (lock.locked(), x), [1, 2, 3], long=True) == [
        (False, x) for x in (1, 2, 3)
    ]


def test_a_cluster_gives_the_same_results(cluster):
    tasks = [(6, 3), (6, 0), (6, 3), (len, "x")]
    here = run(lambda task: task[0] // task[1], tasks)
    assert run(lambda task: task[0] // task[1], tasks, cluster=cluster) == here
    assert [isinstance(result, Failure) for result in here] == [False, True, False, True]
    assert os.getpid() not in run(lambda _: os.getpid(), range(4), cluster=cluster)


def test_an_absent_cluster_is_bad_input(monkeypatch):
    monkeypatch.setattr(cluster_module, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot reach a Dask scheduler"):
            run(abs, [1], cluster=f"tcp://127.0.0.1:{held.getsockname()[1]}")
    with pytest.raises(InputError, match="address is empty"):
        run(abs, [1], cluster="")


def test_an_interrupted_batch_resumes_past_a_torn_line(tmp_path):
    journal, calls = tmp_path / "journal", []

    def square(x):
        calls.append(x)
        if calls == [0, 1, 2]:
            raise KeyboardInterrupt
        return x * x

    with pytest.raises(KeyboardInterrupt):
        run(square, range(4), resume=journal)
    journal.write_bytes(journal.read_bytes()[:-2])
    for _ in range(2):
        assert run(square, range(4), resume=journal) == [0, 1, 4, 9]
        assert calls == [0, 1, 2, 1, 2, 3]


def test_failures_are_tried_again(tmp_path):
    assert isinstance(run(lambda x: 1 // 0, [1], resume=tmp_path / "journal")[0], Failure)
    assert run(lambda x: x, [1], resume=tmp_path / "journal") == [1]


def test_another_file_is_not_taken_for_a_journal(tmp_path):
    (path := tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(InputError, match="is not a journal"):
        run(abs, [1], resume=path)
    assert path.read_text() == "mine"


@needs_cores
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_script_with_no_guard_leaves_no_worker(tmp_path, stop):
    (script := tmp_path / "script.py").write_text(
        "import os, signal, time\n"
        "from oipac_verify.runtime.pool import run_tasks\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "def wait(_):\n"
        "    os.write(2, b'%d\\n' % os.getpid())\n"
        "    time.sleep(60)\n"
        "run_tasks(wait, range(4), description='', long=True)\n"
    )
    with subprocess.Popen([sys.executable, script], stderr=subprocess.PIPE) as parent:
        workers = [psutil.Process(int(parent.stderr.readline())) for _ in range(2)]
        parent.send_signal(signal.Signals[stop])
        # The pipe ends only when every process that holds it has ended.
        parent.communicate(timeout=30)
    for _ in range(600):
        with suppress(psutil.NoSuchProcess):
            workers = [w for w in workers if w.is_running() and w.status() != psutil.STATUS_ZOMBIE]
        time.sleep(0.05 * bool(workers))
    assert not workers
