"""Runs in other processes give what they give here."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import pytest
import torch
from baselines.support import shapes
from benchmark.support import OUTCOME, QUICK_PAPER, Probe, dataset
from pandas.testing import assert_frame_equal
from sklearn.model_selection import GridSearchCV, KFold
from threadpoolctl import threadpool_limits

from datc import DeepActiveTimeSeriesClustering
from datc.benchmark import Method, compare

DATA = [dataset("calm", noise=0.8), dataset("wild", noise=1.5)]
METHODS = ["datc", QUICK_PAPER, "kmeans"]


@pytest.fixture(scope="module")
def serial():
    runs = compare(DATA, METHODS, 6, seeds=2).runs[OUTCOME]
    assert runs["ri"].nunique() > 4
    return runs


@pytest.fixture
def cluster():
    """A scheduler with two worker processes on loopback, which nothing restarts."""
    distributed = pytest.importorskip("distributed")
    here = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with distributed.LocalCluster(n_workers=0, processes=False, **here) as scheduler:
        address = scheduler.scheduler_address
        options = "--nthreads 1 --no-nanny --no-dashboard --host 127.0.0.1 --memory-limit 0"
        options += " --dashboard-address 127.0.0.1:0"
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, *options.split()]
        # From the tests' folder, so that they can import the probe.
        where = {"cwd": Path(__file__).parents[1], "env": os.environ | {"OMP_NUM_THREADS": "1"}}
        workers = [subprocess.Popen(command, **where) for _ in range(2)]
        try:
            with distributed.Client(address) as client:
                client.wait_for_workers(2, timeout=240)
                yield address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_run_has_one_thread_and_leaves_the_callers_setting():
    before = torch.get_num_threads()
    with threadpool_limits(2):
        torch.set_num_threads(2)
        results = compare(DATA[0], Probe("count threads"), seeds=1)
        after = torch.get_num_threads()
    torch.set_num_threads(before)
    assert (results.runs["status"].tolist(), after) == (["ok"], 2)


def test_two_workers_agree_with_one_and_outlive_a_run_that_kills_its_process(serial):
    results = compare(DATA, [*METHODS, Probe("count threads")], 6, seeds=2, n_jobs=2)
    assert results.failures.empty
    assert_frame_equal(
        results.runs.query("method != 'Probe'")[OUTCOME].reset_index(drop=True), serial
    )
    runs = compare(DATA[0], Probe("die"), seeds=2, n_jobs=2).runs
    assert runs["status"].tolist() == ["ok", "failed"]
    assert "process died" in runs["error"][1]


def test_a_dask_cluster_runs_a_grid_search_and_outlives_a_killed_worker(cluster, serial, tmp_path):
    address, workers = cluster
    model = DeepActiveTimeSeriesClustering(3, oracle="labels", budget=6, random_state=0)
    search = GridSearchCV(model, {"sigma": [0.25, 0.75]}, cv=KFold(2), refit=False, n_jobs=2)
    before = torch.get_num_threads()
    torch.set_num_threads(1)  # like the workers, as the number of threads changes the rounding
    with joblib.parallel_config(backend="sequential"), threadpool_limits(1):
        expected = search.fit(*shapes(noise=1.0)).cv_results_["mean_test_score"]
    torch.set_num_threads(before)
    with joblib.parallel_config(backend="dask"):
        assert search.fit(*shapes(noise=1.0)).cv_results_["mean_test_score"] == pytest.approx(
            expected
        )

    hanging, mark = (
        Method("Probe", Probe("hang once", str(tmp_path)), seeds=1),
        tmp_path / "hanging",
    )
    ended = []
    with ThreadPoolExecutor(1) as thread:
        options = {"scheduler": address, "on_run": lambda *call: ended.append(call)}
        pending = thread.submit(compare, DATA, [*METHODS, hanging], 6, 2, **options)
        while not ((mark.exists() and ended) or pending.done()):
            time.sleep(0.05)
        (victim,) = (worker for worker in workers if worker.pid == int(mark.read_text()))
        victim.kill()
        results = pending.result()
    assert results.failures.empty
    assert_frame_equal(
        results.runs.query("method != 'Probe'")[OUTCOME].reset_index(drop=True), serial
    )
