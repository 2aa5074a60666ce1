"""What the default model groups by, and what it makes of new series."""

import numpy as np
import pytest
from samples import ari, default, waves
from sklearn.model_selection import GridSearchCV
from sktime.datasets import load_gunpoint

from datc import DeepActiveTimeSeriesClustering

rng = np.random.default_rng(0)
X, shape = waves(120, 48, kinds=2)
other = rng.integers(2, size=len(X))


def stretched(series, length):
    return np.interp(np.linspace(0, 1, length), np.linspace(0, 1, len(series)), series)


def among_ten(channel):
    return np.stack([channel if c == 6 else rng.permutation(X) for c in range(10)], axis=1)


@pytest.fixture(scope="module")
def gunpoint():
    return load_gunpoint(return_type="numpy2D")


@pytest.mark.parametrize(
    ("series", "y"),
    [
        pytest.param(X + other[:, None], other, id="level"),
        pytest.param(X * (1 + other[:, None]), other, id="scale"),
        pytest.param(
            X * rng.uniform(0.2, 5, (120, 1)) + rng.normal(0, 5, (120, 1)), shape, id="shape"
        ),
        pytest.param(X * (1 + other[:, None]) + 9 * other[:, None], shape, id="shape, not level"),
        pytest.param(among_ten(X), shape, id="one channel"),
        pytest.param(among_ten(X + 2 * other[:, None]), other, id="level of one channel"),
        pytest.param(
            list(map(stretched, X, 40 + 25 * other + rng.integers(9, size=120))), other, id="length"
        ),
    ],
)
def test_the_answers_say_what_matters(series, y):
    assert ari(y, default(2, oracle="labels", budget=25).fit(series, y)) > 0.95


def test_the_model_says_what_it_rests_on():
    weights = default(2, oracle="labels", budget=25).fit(X + other[:, None], other).view_weights_
    assert next(iter(weights)) in ("level", "values in units", "warps in units")
    assert sum(weights.values()) == pytest.approx(1)


def test_without_answers_shape_decides():
    assert ari(shape, default(2).fit(X + 5 * other[:, None])) == 1


def test_twenty_answers_sort_real_data_that_no_answers_do_not(gunpoint):
    X, y = gunpoint
    assert ari(y, default(2).fit(X)) < 0.1
    assert ari(y, default(2, oracle="labels", budget=20).fit(X, y)) > 0.9


def test_predict_agrees_with_the_labels_except_where_answers_placed_a_series():
    X, y = waves(150, noise=1.2)
    model = default(oracle="labels", budget=40).fit(X, y)
    assert set(np.flatnonzero(model.predict(X) != model.labels_)) <= set(model.constraints_.rows)
    assert model.n_broken_constraints_ == 0


def test_new_series_are_placed_and_doubtful_ones_ranked():
    X, y = waves(800, noise=1.2)
    model = default(oracle="labels", budget=30).fit(X[:300], y[:300])
    assert model.score(X[300:], y[300:]) > ari(y[:300], model) - 0.1
    kind_of = np.array([np.bincount(y[:300][model.labels_ == c]).argmax() for c in range(3)])
    chances = model.predict_proba(X[300:])
    wrong = (kind_of[chances.argmax(1)] != y[300:])[chances.max(1).argsort()]
    assert wrong[:100].mean() > 0.2 > 0.03 > wrong[-100:].mean()
    assert model.estimated_accuracy_ == pytest.approx(1 - wrong.mean(), abs=0.15)


@pytest.mark.parametrize("params", [{}, {"sigma": 0}, {"sigma": 0.9, "delta": 1}, {"sigma": 1}])
def test_the_labels_come_from_the_nearest_centre(params):
    X, y = waves(150, noise=1.2)
    model = default(oracle="labels", budget=20, **params).fit(X, y)
    distances = np.linalg.norm(model.transform(X)[:, None] - model.cluster_centers_, axis=2)
    assert np.array_equal(distances.argmin(1), model.predict(X))
    free = np.setdiff1d(np.arange(len(X)), model.constraints_.rows)
    assert np.array_equal(distances.argmin(1)[free], model.labels_[free])


@pytest.mark.parametrize("delta", [1, 3])
def test_the_centres_and_the_answered_series_stand_delta_apart(gunpoint, delta):
    X, y = gunpoint
    model = default(2, oracle="labels", budget=20, sigma=0, delta=delta).fit(X, y)
    first, second = (model.transform(X[rows]).mean(0) for rows in model.constraints_.acs[:2])
    assert np.linalg.norm(np.subtract(*model.cluster_centers_)) == pytest.approx(delta)
    assert np.linalg.norm(first - second) == pytest.approx(delta, rel=0.2)


@pytest.mark.parametrize(
    "params", [{"sigma": 0}, {"sigma": 0.9}, {"delta": 1}, {"strategy__transitivity": False}]
)
def test_the_loss_decides_the_labels(params):
    X, y = waves(300, noise=1.4)
    usual, other = (default(oracle="labels", budget=40, **one).fit(X, y) for one in ({}, params))
    assert usual.answers_ == other.answers_
    assert 0.5 < ari(usual.labels_, other) < 1


def test_a_search_finds_that_the_answers_are_needed():
    rng, y = np.random.default_rng(0), np.arange(900) % 60
    X = rng.normal(size=(60, 24))[y] + rng.normal(0, 0.6, (900, 24))
    model = DeepActiveTimeSeriesClustering(oracle="labels", question="group", random_state=0)
    rows = np.arange(len(X))
    search = GridSearchCV(model, {"sigma": [0.25, 1.0]}, cv=[(rows, rows)], refit=False).fit(X, y)
    usual, without_answers = search.cv_results_["mean_test_score"]
    assert without_answers < usual - 0.05


def test_the_history_has_each_round_and_sigma_trades_its_terms():
    def last(sigma):
        model = default(oracle="labels", budget=30, sigma=sigma, encoder__steps=5)
        history = model.fit(*waves(150, noise=1.2)).history_
        assert [entry["step"] for entry in history] == list(range(5))
        return history[-1]

    low, high = last(0.1), last(0.9)
    assert low["loss"] == pytest.approx(0.1 * low["clustering"] + 0.9 * low["pairs"])
    assert low["pairs"] < high["pairs"]
