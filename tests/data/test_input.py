import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import ari, default, published, waves

X, y = waves(24, 16)
TWO = np.stack([X, X[:, ::-1]], axis=1)
BOTH = pytest.mark.parametrize("make", [default, published])


def multi_index(panel):
    index = pd.MultiIndex.from_product([range(len(panel)), range(panel.shape[2])])
    return pd.DataFrame(panel.transpose(0, 2, 1).reshape(len(index), -1), index, ["u", "v"])


def nested(panel):
    return pd.DataFrame([[pd.Series(channel) for channel in one] for one in panel])


@pytest.mark.parametrize(
    ("plain", "other"),
    [
        (X, X[:, None]),
        (X, list(X)),
        (X, pd.DataFrame(X)),
        (X, np.pad(X, [(0, 0), (0, 5)], constant_values=np.nan)),
        ((100 * X).astype(int).astype(float), (100 * X).astype(int)),
        (TWO, list(TWO)),
        (TWO, nested(TWO)),
        (TWO, multi_index(TWO)),
        (TWO, multi_index(TWO).sort_index(ascending=[True, False])),
    ],
)
def test_every_form_gives_the_same_model(plain, other):
    expected = default().fit(plain).transform(plain)
    np.testing.assert_allclose(default().fit(other).transform(other), expected, atol=1e-4)


def test_channels_are_matched_by_name():
    frame = multi_index(TWO)
    model = default().fit(frame)
    assert np.array_equal(model.transform(frame[["v", "u"]]), model.transform(frame))


def test_gaps_and_unequal_lengths_keep_the_kinds():
    rng, (long, kinds) = np.random.default_rng(0), waves(length=96)
    series = [np.where(rng.random(96) < 0.1, np.nan, x)[:: rng.integers(1, 3)] for x in long]
    model = default().fit(series)
    assert ari(kinds, model) == 1
    assert model.score(list(waves(length=200, seed=1)[0]), kinds) == 1


@pytest.mark.parametrize("change", [lambda X: X * 1e200, lambda X: X * 1e-200, lambda X: X + 1e9])
def test_the_unit_does_not_matter(change):
    X, y = waves()
    assert ari(y, default().fit(change(X.astype(float)))) == 1


@BOTH
@pytest.mark.filterwarnings("ignore")
@settings(max_examples=25)
@given(
    shape=st.tuples(st.integers(1, 7), st.integers(1, 3), st.integers(1, 11)),
    n_values=st.sampled_from([1, 2, 100]),
    n_clusters=st.integers(1, 4),
    seed=st.integers(0, 9),
)
def test_tiny_flat_and_repeated_series_fit(make, shape, n_values, n_clusters, seed):
    rng, n_clusters = np.random.default_rng(seed), min(n_clusters, shape[0])
    X = rng.integers(n_values, size=shape)
    count = "auto" if make is default and seed % 2 else n_clusters
    model = make(count, oracle=lambda a, b: [True, False, None][rng.integers(3)], budget=seed)
    model.fit(X)
    assert set(model.labels_) == set(range(model.n_clusters_))
    np.testing.assert_allclose(model.predict_proba(X).sum(1), 1)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (np.where(np.eye(24, 16), np.inf, X), "Series 0 .* infinite"),
        (np.vstack([X, np.full(16, np.nan)]), "Series 24 .* no values"),
        (X.astype(str), "text"),
        (pd.DataFrame(X).assign(site="north"), "'site'"),
        ([], "no series"),
        (X[:2], "n_clusters=3 is too many"),
        (X[0], "Reshape"),
        ([TWO[0], TWO[1, :1]], "1 channels, but series 0 has 2"),
        (np.zeros((3, 1001, 2)), "1 to 1,000"),
        ("meters.csv", "read_series"),
    ],
)
def test_bad_input_is_named(bad, message):
    with pytest.raises(ValueError, match=message):
        default().fit(bad)


@pytest.mark.parametrize(
    "bad",
    [
        {"budget": -1},
        {"budget": 1.5},
        {"budget": True},
        {"sigma": 2},
        {"delta": 0},
        {"strategy": "best"},
        {"oracle": "me"},
        {"encoder__steps": -1},
        {"n_clusters": 0},
    ],
)
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=f"'{next(iter(bad)).split('__')[-1]}' parameter"):
        default(**bad).fit(X)


def test_new_series_must_have_the_fitted_channels():
    with pytest.raises(ValueError, match="1 channel, but the model was fitted on 2"):
        default().fit(TWO).predict(X)


def test_swapped_axes_are_pointed_out():
    with pytest.warns(UserWarning, match="transpose"):
        published().fit(waves(12, 24)[0][..., None])


@BOTH
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_results_have_the_float_type_of_the_input(make, dtype):
    assert make().fit_transform(X.astype(dtype)).dtype == dtype
