import pickle

import numpy as np
import pytest
import torch
from samples import ari, default, waves
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from torch import nn

import datc
from datc.active.encoders import ConvLSTM, Multiscale


def coded(n, seed):
    """The kind is the last digit of the first reading, which no built-in view can see."""
    X, y = waves(n, seed=seed)[0].astype(float) + 50, np.arange(n) // 3 % 2
    X[:, 0] = np.floor(X[:, 0] * 10) / 10 + 0.02 + 0.05 * y
    return X, y


X, y = coded(90, 0)
NEW, NEW_KINDS = coded(30, 1)


def last_digit(series):
    return series[:, 0, 0] * 100 % 10


class Network(nn.Sequential):
    def __init__(self, width=12):
        super().__init__(
            nn.InstanceNorm1d(1),
            nn.Conv1d(1, width, 9),
            nn.Dropout(),
            nn.ReLU(),
            nn.AdaptiveAvgPool1d(1),
        )


def with_views(views, n_clusters=2, **options):
    return default(
        n_clusters, oracle="labels", budget=25, encoder=Multiscale(views=views, **options)
    )


@pytest.fixture(scope="module")
def model():
    torch.manual_seed(0)
    return with_views([last_digit, Network()]).fit(X, y)


def test_the_answers_find_the_view_that_explains_them(model):
    assert ari(y, default(2, oracle="labels", budget=25).fit(X, y)) < 0.5
    assert (ari(y, model), model.score(NEW, NEW_KINDS)) == (1, 1)
    assert max(model.view_weights_, key=model.view_weights_.get) == "last_digit"


def test_the_answers_pass_over_a_view_that_does_not():
    kinds = np.arange(len(X)) % 3
    fitted = with_views({"digit": last_digit}, 3).fit(X, kinds)
    assert ari(kinds, fitted) == 1
    assert fitted.view_weights_.get("digit", 0) < 0.1


@pytest.mark.parametrize("view", [Network(), Network().double(), ConvLSTM(pretrain_steps=5)])
def test_a_module_or_the_autoencoder_can_stand_alone(view, tmp_path):
    series, kinds = waves(60)
    fitted = with_views({"mine": view}, 3, built_in=False).fit(series, kinds)
    assert list(fitted.view_weights_) == ["mine"]
    assert ari(kinds, fitted) > 0.6
    assert fitted.is_unfamiliar(1000 * series).all()
    fitted.save(tmp_path / "model.datc")
    views = {"mine": Network()} if isinstance(view, nn.Module) else None
    loaded = datc.load(tmp_path / "model.datc", views)
    assert np.array_equal(loaded.transform(series), fitted.transform(series))


def test_a_view_gets_the_datas_units_and_its_module_is_left_alone():
    seen, module = [], Network()
    with_views([lambda series: seen.append(series) or series[:, 0], module]).fit(X, y)
    np.testing.assert_allclose(seen[-1][:, 0], X, rtol=1e-6)
    assert module.training
    assert all(weight.requires_grad for weight in module.parameters())


def test_features_that_are_not_finite_do_no_harm():
    def patchy(series):
        digit = last_digit(series)
        return np.c_[digit, np.where(series[:, 0, 5] > 51, np.inf, 0), digit * np.nan]

    assert ari(y, with_views(patchy, built_in=False).fit(X, y)) > 0.9


def test_clones_pickles_and_searches(model):
    chances = model.predict_proba(NEW)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict_proba(NEW), chances)
    assert np.array_equal(clone(model).fit(X, y).predict_proba(NEW), chances)
    grid, rows = {"encoder__views": [None, last_digit]}, np.arange(len(X))
    search = GridSearchCV(
        default(2, oracle="labels", budget=25), grid, cv=[(rows[:60], rows[60:])], refit=False
    )
    assert search.fit(X, y).best_params_ == {"encoder__views": last_digit}


def test_a_saved_model_needs_its_code_again_and_knows_it(model, tmp_path):
    model.save(path := tmp_path / "model.datc")
    datc.load(path, views=[last_digit, Network()]).save(path)
    loaded = datc.load(path, views=[Network(), last_digit])
    assert np.array_equal(loaded.predict_proba(NEW), model.predict_proba(NEW))
    assert np.array_equal(clone(loaded).fit(X, y).transform(NEW), model.transform(NEW))
    for views, message in (
        (None, r"has the view 'last_digit'.*views="),
        ([last_digit, Network(5)], "weights do not fit the view 'Network'"),
        ({"last_digit": lambda x: x[:, 0, 1], "Network": Network()}, "gives other features"),
    ):
        with pytest.raises(ValueError, match=message):
            datc.load(path, views)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"views": lambda series: series.max()}, "a row of 1 to"),
        ({"views": lambda series: series.T @ series}, "NumPy array of shape"),
        ({"views": "autoencoder"}, "must be a function"),
        ({"views": Network}, "an instance"),
        ({"views": None, "built_in": False}, "leaves no view"),
    ],
)
def test_a_bad_view_is_a_clear_error(options, message):
    with pytest.raises(ValueError, match=message):
        with_views(**options).fit(X, y)
