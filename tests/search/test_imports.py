"""Loading a library costs a search none of its time."""

import signal
import time

import pytest

from oipac_verify.prover.search.imports import untimed
from oipac_verify.runtime.deadline import Deadline


def test_no_deadline_counts_the_time_of_an_import(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "process_time", lambda: now[0])
    monkeypatch.setattr(Deadline, "excused", 0.0)
    deadline = Deadline(5)
    with untimed():
        now[0] += 60
    now[0] += 2
    assert (deadline.left, Deadline(5).left) == (3, 5)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX timers")
def test_the_timer_that_kills_a_worker_stops_for_an_import_and_then_goes_on():
    signal.setitimer(signal.ITIMER_PROF, 600)
    try:
        with untimed():
            assert signal.getitimer(signal.ITIMER_PROF)[0] == 0
        assert signal.getitimer(signal.ITIMER_PROF)[0] > 0
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
