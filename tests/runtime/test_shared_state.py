"""The package inside other people's threads and processes."""

import multiprocessing
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import flint
import pytest

from oipac_verify import InputError
from oipac_verify.errors import UndecidedError, on_command_line
from oipac_verify.runtime.deadline import Deadline
from oipac_verify.runtime.pool import run_tasks
from oipac_verify.runtime.settings import long_integers, working_precision


def test_threads_restore_the_precision_and_the_digit_limit():
    def work(bits):
        with long_integers(), working_precision(bits):
            time.sleep(0.001)
            return flint.ctx.prec, len(str(10**5000))

    before = flint.ctx.prec, sys.get_int_max_str_digits()
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(work, range(60, 120))) == [(b, 5001) for b in range(60, 120)]
    assert (flint.ctx.prec, sys.get_int_max_str_digits()) == before


def test_a_deadline_counts_work_and_not_waiting():
    deadline = Deadline(0.2)
    time.sleep(0.3)
    assert deadline.remaining() > 0
    with pytest.raises(UndecidedError, match="the time ran out"):
        while True:
            deadline.remaining()


def test_a_deadline_interrupts_a_call_that_cannot_look_at_it():
    stop = threading.Event()
    with Deadline(0.02).interrupting(stop.set):
        while not stop.is_set():
            pass
    with Deadline(600).interrupting(stop.clear):
        pass
    assert stop.is_set()


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_the_pool_works_inside_a_pool_of_the_callers(tmp_path, method):
    (script := tmp_path / "script.py").write_text(
        "import multiprocessing\n"
        "from oipac_verify.runtime.pool import run_tasks\n"
        "def work():\n"
        "    return run_tasks(abs, [-1, -2], description='', long=True)\n"
        "if __name__ == '__main__':\n"
        f"    with multiprocessing.get_context('{method}').Pool(1) as pool:\n"
        "        print(pool.apply(work))\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "[1, 2]\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_forked_while_every_worker_is_busy_has_workers_of_its_own(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import os, threading, time\n"
        "from oipac_verify.runtime import pool\n"
        "from oipac_verify.runtime.settings import working_precision\n"
        "def busy():\n"
        "    with working_precision(99):\n"
        "        pool.run_limited('time:sleep', [(600,)] * 8, seconds=600, description='')\n"
        "threading.Thread(target=busy, daemon=True).start()\n"
        "while os.getpid() not in pool._pools or pool._pools[os.getpid()].slots._value:\n"
        "    time.sleep(0.01)\n"
        "if child := os.fork():\n"
        "    os.waitpid(child, 0)\n"
        "else:\n"
        "    with working_precision(64):\n"
        "        found = pool.run_limited('math:isqrt', [(49,)], seconds=60, description='')\n"
        "    print(found, flush=True)\n"
        "os._exit(0)\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True, timeout=120) == "[7]\n"


def test_an_error_names_arguments_in_python_and_flags_on_the_command_line():
    def refuse(_):
        raise InputError("name the class of '--x' with --class (or --no-header); -- and --+ stay")

    def reasons():
        return {f.reason for f in run_tasks(refuse, [0, 1], description="", long=True)}

    assert reasons() == {
        "name the class of '--x' with `hypotheses` (or `header=False`); -- and --+ stay"
    }
    token = on_command_line.set(True)
    try:
        assert reasons() == {
            "name the class of '--x' with --class (or --no-header); -- and --+ stay"
        }
    finally:
        on_command_line.reset(token)
