"""What the default model groups by, and what it makes of new series."""

import numpy as np
import pytest
from samples import ari, default, waves
from sktime.datasets import load_gunpoint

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


def test_the_labels_come_from_the_nearest_centre():
    model = default(2).fit(X)
    distances = np.linalg.norm(model.transform(X)[:, None] - model.cluster_centers_, axis=2)
    assert np.array_equal(distances.argmin(1), model.labels_)


def test_the_pair_term_holds_the_clusters_delta_apart(gunpoint):
    def gap(**params):
        model = default(2, oracle="labels", budget=20, **params).fit(*gunpoint)
        return np.linalg.norm(np.subtract(*model.cluster_centers_))

    assert gap(delta=1) == pytest.approx(1, rel=0.35)
    assert gap(delta=3) == pytest.approx(3, rel=0.35)
    assert gap(delta=1, sigma=1) != pytest.approx(1, rel=0.35)


def test_the_loss_shapes_the_embedding_but_not_the_labels(gunpoint):
    one, other = (
        default(2, oracle="labels", budget=20, **params).fit(*gunpoint)
        for params in ({}, {"sigma": 1, "delta": 9})
    )
    X = gunpoint[0]
    np.testing.assert_allclose(one.predict_proba(X), other.predict_proba(X), atol=1e-3)
    assert not np.allclose(one.transform(X), other.transform(X), atol=0.1)


def test_training_lowers_the_pair_term():
    history = default(oracle="labels", budget=30, sigma=0).fit(*waves(150, noise=1.2)).history_
    assert history[-1]["pairs"] < history[0]["pairs"]
