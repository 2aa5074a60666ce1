import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sklearn
import torch
from samples import Truthful, default, published, waves
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

import datc

X, y = waves(length=16)
ROWS = np.arange(len(X))
FOLDS = KFold(3, shuffle=True, random_state=0)


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [
        datc.DeepActiveTimeSeriesClustering(normalize=False),
        published(normalize=False, encoder__steps=2),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_pipeline_passes_labels_and_ids_on():
    pipeline = make_pipeline(FunctionTransformer(np.negative), default(oracle="labels", budget=5))
    labels = pipeline.fit_predict(X, y, deepactivetimeseriesclustering__sample_ids=ROWS + 100)
    assert np.array_equal(labels, pipeline[-1].labels_)
    assert [one.a >= 100 for one in pipeline[-1].answers_] == [True] * 5


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("oracle", ["labels", Truthful(y)])
def test_every_answer_in_every_fold_is_right(oracle, routing):
    with sklearn.config_context(enable_metadata_routing=routing):
        model, ids = default(oracle=oracle, budget=8), {"sample_ids": ROWS}
        folds = cross_validate(model, X, y, cv=FOLDS, params=ids, return_estimator=True)
    for fitted in folds["estimator"]:
        assert fitted.n_queries_ == 8
        assert all(same == (y[a] == y[b]) for a, b, same in fitted.answers_)


def test_a_search_gives_the_same_with_workers_and_their_answers_reach_the_log(tmp_path):
    grid = {"sigma": [0.25, 0.75], "delta": [1, 2]}

    def scores(n_jobs, **params):
        search = GridSearchCV(
            default(oracle="labels", budget=5), grid, cv=FOLDS, n_jobs=n_jobs, refit=False
        )
        return search.fit(X, y, **params).cv_results_["mean_test_score"]

    assert scores(2) == pytest.approx(scores(1))
    assert scores(2, sample_ids=ROWS, log=tmp_path / "log.db").min() > 0.8
    logged = datc.AnswerLog(tmp_path / "log.db").answers()
    assert len(logged) >= 5
    assert all((e.verdict == "same") == (y[int(e.a_id)] == y[int(e.b_id)]) for e in logged)


def test_clones_share_the_oracle_and_a_log_spares_it(tmp_path):
    oracle = Truthful(y)
    search = GridSearchCV(
        default(oracle=oracle, budget=6), {"encoder__steps": [5, 9]}, cv=[(ROWS, ROWS)]
    )
    search.fit(X, sample_ids=ROWS, log=tmp_path / "log.db")
    assert clone(search.estimator).oracle is oracle
    assert len(oracle.asked) == search.best_estimator_.n_queries_ == 6


def test_without_labels_the_score_is_a_silhouette():
    assert 0.5 < default().fit(X).score(X) <= 1
    assert default(1).fit(X).score(X) == -1


def test_a_long_frame_is_split_by_series_after_as_panel():
    series, ids = datc.as_panel(pd.DataFrame(X).stack().to_frame())
    assert cross_val_score(default(), series, y[ids], cv=FOLDS).min() > 0.8


def test_transform_can_give_a_frame():
    frame = default().set_output(transform="pandas").fit_transform(pd.DataFrame(X, ROWS + 5))
    assert (frame.shape, frame.index[0]) == ((60, 3), 5)


@pytest.mark.parametrize("make", [default, published])
def test_a_seed_repeats_and_nothing_global_changes(make):
    def surroundings():
        generators = (
            random.getstate(),
            np.random.get_state()[1].tolist(),
            torch.get_rng_state().tolist(),
        )
        return (
            generators,
            torch.get_num_threads(),
            torch.get_default_dtype(),
            torch.is_grad_enabled(),
        )

    before = surroundings()
    first, second, third = (
        make(oracle="labels", random_state=seed).fit_transform(X, y) for seed in (1, 1, None)
    )
    assert np.array_equal(first, second)
    assert not np.array_equal(first, third)
    assert surroundings() == before


@pytest.mark.parametrize("make", [default, published])
def test_it_trains_where_the_caller_turned_gradients_off(make):
    with torch.no_grad():
        inside = make().fit_transform(X)
    assert np.array_equal(inside, make().fit_transform(X))


def test_importing_datc_imports_nothing_heavy():
    code = "import sys, datc; print({'torch', 'sklearn', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
