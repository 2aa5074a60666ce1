import tracemalloc

import numpy as np
import pytest
import torch
from joblib import parallel_config
from samples import answer, ari, default, published, waves

from datc import Interview
from datc.default.views.view import nearest


def test_a_rare_kind_reaches_a_small_pool():
    X, y = waves(6000, kinds=2)
    X[:12], y[:12] = X[:12] / 3 + np.linspace(-1, 1, 32), 2
    assert (
        ari(y, default("auto", oracle="labels", budget=40, encoder__pool_size=200).fit(X, y)) == 1
    )


@pytest.mark.parametrize("make", [default, published])
def test_confidence_is_the_probability_of_the_label_in_and_out_of_the_pool(make):
    X, _ = waves(200, noise=0.8)
    model = make(encoder__pool_size=50).fit(X)
    np.testing.assert_allclose(model.confidence_, model.predict_proba(X).max(1), atol=1e-3)


def test_answers_about_series_outside_the_pool_count():
    X, y = waves(600)
    interview = Interview(default(budget=20, encoder__pool_size=60), X)
    answer(interview, y, 5)
    interview.import_answers([(row, row + 3, True) for row in range(9)])
    answer(interview, y)
    assert np.array_equal(interview.labels(), interview.finish().labels_)
    assert interview.finish().constraints_.implied(0, 9)


def test_a_memory_map_is_never_copied_whole(tmp_path):
    np.save(tmp_path / "X.npy", np.tile(waves(60, 20_000)[0], (15, 1)))
    X = np.load(tmp_path / "X.npy", mmap_mode="r")
    published().fit(waves()[0])  # so that imports do not count
    tracemalloc.start()
    Interview(default(encoder__pool_size=30), X, log=tmp_path / "log.db").ask()
    published().fit(X[:3, :16]).predict(X[:, None])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2


def test_workers_predict_the_same():
    X, _ = waves(150, 16_000)
    model = default().fit(X[:12])
    with parallel_config(n_jobs=2):
        spread = model.predict_proba(X)
    np.testing.assert_allclose(spread, model.predict_proba(X), atol=1e-4)


@pytest.mark.parametrize("make", [default, published])
def test_threads_predict_the_same_and_leave_torch_as_it_was(make):
    X, _ = waves(700, 128)
    model, before = make().fit(X[:30]), torch.get_num_threads()
    found = []
    for threads in 1, 2:
        torch.set_num_threads(threads)
        found.append(model.transform(X))
        assert torch.get_num_threads() == threads
    torch.set_num_threads(before)
    np.testing.assert_allclose(*found, atol=0.02)


@pytest.mark.parametrize("n_known", [50, 1003])
def test_neighbours_are_exact(n_known):
    known = torch.from_numpy(np.random.default_rng(0).normal(size=(n_known, 5)))
    assert torch.equal(nearest(known, known, 11)[0], (known @ known.T).topk(11).indices)


def test_sizes_are_marked_as_estimates_and_do_not_count_odd_series_twice():
    X, y = waves(4000, kinds=2)
    X[:200], y[:200] = X[:200] / 3 + np.linspace(-4, 4, 32), 2
    interview = Interview(default(budget=12, question="group", encoder__pool_size=400), X)
    answer(interview, y)
    sizes = {group.name: group.size for group in interview.groups() if group.size_is_estimate}
    assert sizes == pytest.approx({"0": 1900, "1": 1900, "2": 200}, abs=150)
    assert sizes["2"] < 300
    interview.finish()
    sizes = {group.name: group.size for group in interview.groups() if not group.size_is_estimate}
    assert sizes == {"0": 1900, "1": 1900, "2": 200}


def test_moving_series_outside_the_pool_needs_no_new_pretraining_or_labelling():
    X, y = waves(900)
    phases = []
    model = default("auto", budget=9, question="group", encoder__pool_size=90)
    interview = Interview(model, X, on_progress=lambda phase, done, total: phases.append(phase))
    answer(interview, y)
    members = interview.members("0")
    phases.clear()
    interview.assign(moved := members[:10], "1")
    assert set(interview.members("1", refresh=False)) >= {*moved, *np.flatnonzero(y == 1)[::50]}
    assert not {"Pretraining", "Labelling"} & set(phases)
