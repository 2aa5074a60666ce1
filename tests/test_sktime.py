"""The adapter, and each trap of sktime's benchmark against the real estimator."""

import numpy as np
import pandas as pd
import pytest
from baselines.support import METHODS, shapes, tiny
from numpy.testing import assert_array_equal
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import KFold, ShuffleSplit, StratifiedKFold
from sktime.benchmarking.classification import ClassificationBenchmark
from sktime.transformations.exponent import ExponentTransformer
from sktime.utils.estimator_checks import check_estimator

from datc import DeepActiveTimeSeriesClustering
from datc.baselines import DEC
from datc.sktime import SktimeClusterer, add_clusterers, add_clustering_task, run_benchmark

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
X, Y = shapes()
ARI = "adjusted_rand_score_mean"


def asking(budget=6):
    return DeepActiveTimeSeriesClustering(3, oracle="labels", budget=budget, random_state=0)


def run(clusterers, data=(X, Y), file=None, backend=None, **task):
    benchmark = ClassificationBenchmark(backend=backend, backend_params={"n_jobs": 2})
    add_clusterers(benchmark, clusterers)
    add_clustering_task(benchmark, "shapes", *data, **task)
    return run_benchmark(benchmark, file)


def assert_passes(subject):
    results = check_estimator(subject, verbose=False)
    assert len(results) > 20
    assert {name: result for name, result in results.items() if result != "PASSED"} == {}


def test_the_class_passes_sktimes_checks_around_the_default_model_and_dec():
    assert_passes(SktimeClusterer)


@pytest.mark.slow
@pytest.mark.parametrize("method", [method for method in METHODS if method is not DEC])
def test_passes_sktimes_checks_around_each_other_baseline(method):
    assert_passes(SktimeClusterer(tiny(method, 2, pretrain_steps=1, steps=1)))


@pytest.mark.parametrize("y", [Y, pd.DataFrame({"kind": Y.astype(str)})])
def test_y_reaches_the_oracle_and_the_result_is_the_estimators_own(y):
    adapter = SktimeClusterer(asking())
    assert_array_equal(adapter.fit_predict(X, y), asking().fit_predict(X, Y))
    assert adapter.estimator_.n_queries_ == 6
    assert all(same == (Y[a] == Y[b]) for a, b, same in adapter.estimator_.answers_)
    assert adapter.score(X, y) == 1
    assert 0.3 < adapter.score(X) < 1
    assert not hasattr(adapter.estimator, "labels_")


def test_takes_channels_unequal_lengths_and_gaps_and_predict_changes_nothing():
    series = [one[:, : 20 + row % 4] for row, one in enumerate(shapes(channels=2)[0])]
    series[0][1, 3] = np.nan
    adapter = SktimeClusterer(tiny(DEC)).fit([pd.DataFrame(one.T) for one in series])
    state, new = repr(vars(adapter)), shapes(5, channels=2)[0]
    assert_array_equal(adapter.predict_proba(new), tiny(DEC).fit(series).predict_proba(new))
    assert repr(vars(adapter)) == state


def test_its_own_seed_replaces_the_estimators():
    fitted = SktimeClusterer(tiny(DEC), random_state=5).fit(X).estimator_
    assert_array_equal(fitted.transform(X), tiny(DEC, random_state=5).fit_transform(X))


def test_clones_share_a_callable_oracle_that_gets_the_ids():
    class Remembering:
        def __init__(self):
            self.pairs = []

        def __call__(self, a, b):
            self.pairs.append((a.id, b.id))
            return a.id % 3 == b.id % 3

    oracle = Remembering()
    adapter = SktimeClusterer(asking().set_params(oracle=oracle)).clone()
    adapter.fit(X, sample_ids=range(300, 330))
    assert len(oracle.pairs) == 6
    assert np.min(oracle.pairs) >= 300


def test_refuses_what_is_not_a_datc_estimator():
    with pytest.raises(TypeError, match="wraps a datc estimator"):
        SktimeClusterer(KMeans()).fit(X)


def test_a_pipeline_that_would_drop_y_is_refused_and_any_other_works():
    with pytest.raises(TypeError, match="Transform the series first"):
        ExponentTransformer(power=1) * SktimeClusterer(asking())
    pipeline = ExponentTransformer(power=1) * SktimeClusterer(asking().set_params(oracle=None))
    assert adjusted_rand_score(Y, pipeline.fit(X).predict(X)) == 1


def test_two_estimators_of_one_class_are_both_scored():
    table = run({"asking": asking(), "one cluster": SktimeClusterer(tiny(DEC, 1))})
    assert dict(zip(table["method"], table[ARI], strict=True)) == {"asking": 1, "one cluster": 0}
    assert set(table["dataset"]) == {"shapes"}


def test_a_metric_that_flattens_is_not_taken_for_one_of_probabilities():
    def n_found(y_true, y_pred):
        return len(np.unique(y_pred))

    assert run({"asking": asking()}, scorers=[n_found])["n_found_mean"].tolist() == [3]


@pytest.mark.parametrize(
    "cv",
    [
        ShuffleSplit(1, test_size=0.3, random_state=0),
        StratifiedKFold(2),
        [(np.arange(29, 9, -1), np.arange(9, -1, -1))],
    ],
    ids=["unsorted", "stratified", "list"],
)
def test_any_split_keeps_series_and_labels_together(cv):
    assert run({"asking": asking()}, cv=cv)[ARI].tolist() == [1]


def test_a_failure_is_raised():
    with pytest.raises(RuntimeError, match=r"(?s)1 experiments failed.*greedy.*too many"):
        run({"fine": tiny(DEC), "greedy": tiny(DEC, 99)})


def test_resumes_only_with_the_same_parameters_and_data(tmp_path):
    file = tmp_path / "results.csv"
    first = run({"model": asking()}, file=file)
    again = run({"model": asking()}, file=file)
    assert again["fit_time_mean"].tolist() == pytest.approx(first["fit_time_mean"], rel=1e-9)
    assert run({"model": asking().set_params(n_clusters=1)}, file=file)[ARI].tolist() == [0]
    (on_other_labels,) = run({"model": asking()}, (X, np.sort(Y)), file)[ARI]
    assert on_other_labels < 0.5


def test_folds_may_run_side_by_side():
    table = run({"asking": asking()}, backend="threading", cv=KFold(2))
    assert table[ARI].tolist() == [1]


@pytest.mark.parametrize("backend", ["dask", "dask_lazy", "ray"])
def test_backends_that_fail_or_gain_nothing_point_to_compare(backend):
    with pytest.raises(ValueError, match=r"datc\.benchmark\.compare"):
        run({"asking": asking()}, backend=backend)
