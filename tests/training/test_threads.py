import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from samples import answer, default, waves
from threadpoolctl import ThreadpoolController

from datc import Interview, Multiscale
from datc.baselines import DEC, Schedule
from datc.training import threads

X, y = waves(60, 32)
LIBRARIES = ThreadpoolController()


def counts():
    """The numbers of threads that the libraries would use here, with that of torch's own MKL."""
    lines = torch.__config__.parallel_info().splitlines()
    mkl = [int(line.split()[-1]) for line in lines if "mkl_get_max_threads" in line]
    return {torch.get_num_threads(), *mkl, *(one["num_threads"] for one in LIBRARIES.info())}


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(threads, "_THREAD_VALUES", 1)  # so that even these few series are shared
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    limits = LIBRARIES.limit(limits=2)
    yield
    limits.restore_original_limits()
    torch.set_num_threads(before)


def with_view(view, **params):
    return default(encoder=Multiscale(views=[view, view], built_in=False), **params)


def test_a_view_has_one_thread_and_the_oracle_the_users():
    in_view, in_oracle, callers = set(), set(), set()

    def view(series):
        in_view.update(counts())
        callers.add(threading.current_thread())
        return series[:, 0]

    def oracle(a, b):
        in_oracle.update(counts())
        return y[a.id] == y[b.id]

    model = with_view(view, oracle=oracle, budget=3).fit(X, sample_ids=range(len(X)))
    assert callers - {threading.current_thread()}
    callers.clear()
    model.assess(X)
    assert callers - {threading.current_thread()}
    assert (in_view, in_oracle, counts()) == ({1}, {2}, {2})


def test_an_error_in_a_piece_reaches_the_user_and_leaves_nothing_behind():
    def view(series):
        if threading.current_thread() is not threading.main_thread():
            raise IndexError("no such channel")
        return series[:, 0]

    before = set(threading.enumerate())
    with pytest.raises(IndexError, match="no such channel"):
        with_view(view).fit(X)
    assert counts() == {2}
    assert set(threading.enumerate()) <= before


def test_calls_that_overlap_keep_one_thread_until_the_last_has_ended():
    entered, left, seen = threading.Event(), threading.Event(), set()

    def in_background(*progress):
        entered.set()
        assert left.wait(60)
        seen.update(counts())

    def in_front(*progress):
        if not pending:
            pending.append(background.submit(second.snapshot().progress))
            assert entered.wait(60)

    pending = []
    first = Interview(default(), X, on_progress=in_front)
    second = Interview(default(), X, on_progress=in_background)
    with ThreadPoolExecutor(1) as background:
        before = background.submit(counts).result()
        answer(first, y, 1)
        left.set()
        pending[0].result()
        assert (seen, counts(), background.submit(counts).result()) == ({1}, {2}, before)


def test_a_fit_does_not_depend_on_the_number_of_threads():
    found = []
    for count in 2, 1:
        torch.set_num_threads(count)
        model = default(oracle="labels", budget=8).fit(X, y)
        found.append((model.answers_, model.confidence_))
    assert list(found[0][0]) == list(found[1][0])
    assert np.array_equal(found[0][1], found[1][1])


@pytest.mark.parametrize(("variable", "expected"), [(None, 1), ("2", 2)])
def test_training_takes_more_threads_only_if_they_were_asked_for(monkeypatch, variable, expected):
    if variable:
        monkeypatch.setenv("OMP_NUM_THREADS", variable)
    seen, brief = set(), Schedule(pretrain_steps=1, steps=1)
    DEC(3, schedule=brief).fit(X, callback=lambda *_: seen.add(torch.get_num_threads()))
    assert (seen, counts()) == ({expected}, {2})
