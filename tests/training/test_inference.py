import subprocess
import sys

import joblib
import numpy as np
import pytest
import torch
from joblib.parallel import ThreadingBackend
from pretended_gpu import PretendedGPU
from samples import default, waves
from threadpoolctl import ThreadpoolController

from datc.training import inference, threads

X, y = waves(60, 64)


@pytest.fixture(scope="module")
def model():
    return default().fit(X)


@pytest.fixture
def small_tasks(monkeypatch):
    monkeypatch.setattr(inference, "_TASK_VALUES", X.size // 2)


@pytest.mark.parametrize(
    ("backend", "n_jobs"), [("multiprocessing", 2), ("multiprocessing", None), ("threading", 2)]
)
def test_predict_is_the_same_under_any_backend(model, small_tasks, backend, n_jobs):
    with joblib.parallel_config(backend, n_jobs=n_jobs):
        assert np.array_equal(model.predict(X), model.labels_)


def test_workers_get_the_network_on_the_cpu(small_tasks, monkeypatch):
    fitted, sent = default().fit(X).set_params(device="cuda"), []

    class Watched(ThreadingBackend):
        def submit(self, func, callback=None):
            sent.extend(arguments[0].centres.device.type for _, arguments, _ in func.items)
            raise InterruptedError

    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    with (
        PretendedGPU(),
        joblib.parallel_config(Watched(), n_jobs=2),
        pytest.raises(InterruptedError),
    ):
        fitted.predict(X)
    assert sent == ["cpu"]


def test_thread_limits_are_restored_where_they_are_the_whole_processs(model, monkeypatch):
    library, limits = ThreadpoolController().select(user_api="openmp").lib_controllers[0], [2]
    monkeypatch.setattr(type(library), "get_num_threads", lambda self: limits[-1])
    monkeypatch.setattr(type(library), "set_num_threads", lambda self, n: limits.append(n))
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    monkeypatch.setattr(threads, "_THREAD_VALUES", 1)
    model.predict(X)
    assert (min(limits), limits[-1]) == (1, 2)


def test_float64_series_get_the_labels_of_float32_and_keep_their_type(model):
    wide = default().fit(X.astype(float) + 1e9)
    assert np.array_equal(wide.labels_, model.labels_)
    assert wide.transform(X.astype(float)).dtype == np.float64
    assert wide.cluster_centers_.dtype == np.float32


def test_a_default_fit_imports_nothing_slow_that_it_does_not_need():
    code = (
        "import sys, datc, numpy as np; X = np.random.rand(30, 20);"
        "datc.DeepActiveTimeSeriesClustering(oracle='labels').fit(X, X[:, 0] > 0.5).assess(X);"
        "print({'torch._dynamo', 'sympy', 'sklearn.cluster', 'sklearn.metrics'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
