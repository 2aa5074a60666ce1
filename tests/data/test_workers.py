"""`spread` on real worker processes. tests/benchmark runs it on a Dask cluster."""

import os
import threading
import time
from itertools import count, islice

import pytest

from datc._support.workers import spread


def test_a_stream_is_drawn_only_as_needed_and_comes_back_in_order():
    def slow_at_first(job):
        time.sleep(0.2 * (job == 0))
        return os.environ["OMP_NUM_THREADS"]

    stream = count()
    assert list(islice(spread(slow_at_first, stream, 2), 6)) == [(job, "1") for job in range(6)]
    assert next(stream) <= 10


def test_a_stream_can_end_before_its_last_job_has_reached_a_worker(tmp_path, monkeypatch):
    def arrive_slowly():  # runs in loky's thread, which meanwhile hands no job on
        (tmp_path / "arriving").touch()
        time.sleep(0.3)

    class Result:
        def __reduce__(self):
            return arrive_slowly, ()

    def jobs():
        yield 0
        deadline = time.monotonic() + 60
        while not (tmp_path / "arriving").exists() and time.monotonic() < deadline:
            time.sleep(0.005)
        yield 1
        raise EOFError

    died = []
    monkeypatch.setattr(threading, "excepthook", died.append)
    with pytest.raises(EOFError):
        list(spread(lambda job: Result(), jobs(), 2))
    assert (tmp_path / "arriving").exists()
    assert died == []


def test_a_lost_worker_loses_no_job(tmp_path):
    def die_once(job):
        if job == 3 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return job**2

    assert list(spread(die_once, range(9), 2)) == [(job, job**2) for job in range(9)]
    assert (tmp_path / "died").exists()


def test_only_the_job_that_kills_or_raises_fails():
    def act(job):
        return os._exit(1) if job == 1 else 6 // job

    results = dict(spread(act, range(4), 2, ordered=False, on_error=type))
    assert results == {0: ZeroDivisionError, 1: ChildProcessError, 2: 3, 3: 2}
    with pytest.raises(ChildProcessError, match="lack of memory"):
        list(spread(act, [1], 2))
