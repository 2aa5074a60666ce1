"""Series from several subjects or machines, and the views for rare kinds and oscillations."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from pretended_gpu import PretendedGPU
from samples import answer, ari, default, waves
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import datc
from datc.plots import Grouping

STEPS = np.linspace(0, 1, 48)


def subjects(n_sources=8, each=45, seed=0):
    """A bump whose place shows the kind only against the subject's own usual place."""
    rng = np.random.default_rng(seed)
    source, y = np.repeat(np.arange(n_sources), each), np.arange(n_sources * each) % 3
    usual = rng.permutation(np.linspace(-0.1, 0.1, n_sources))
    heights = 1 + 0.6 * (y - 1) + 6 * usual[source]
    first, second = (np.exp(-(((STEPS - at) / 0.07) ** 2)) for at in (0.3, 0.7))
    X = 2 * first + heights[:, None] * second + rng.normal(0, 0.05, (len(y), 48))
    return X.astype(np.float32), y, np.array([f"s{seed}-{one}" for one in source])


def asking(budget=20, **params):
    return default("auto", oracle="labels", question="group", budget=budget, **params)


def share_right(model, labels, y):
    return np.mean(np.array(model.cluster_names_)[labels] == y.astype(str))


X, y, SOURCES = subjects()


@pytest.fixture(scope="module")
def model():
    return asking().fit(X, y, sources=SOURCES)


def test_sources_tell_kinds_that_differ_only_within_each(model):
    assert ari(y, asking().fit(X, y)) < 0.6
    assert ari(y, model) > 0.95
    assert "within its source" in next(iter(model.view_weights_))
    assert len({SOURCES[one.a] for one in model.answers_}) >= 7


def test_the_fitted_sources_are_known_by_name_in_any_batch(model, tmp_path):
    model.save(tmp_path / "model.datc")
    loaded = datc.load(tmp_path / "model.datc")
    assert loaded.predict(X, sources=SOURCES).tolist() == model.labels_.tolist()
    assert (
        loaded.predict(X[7::50], sources=SOURCES[7::50]).tolist() == model.labels_[7::50].tolist()
    )
    z = loaded.transform(X, sources=SOURCES)
    nearest = np.linalg.norm(z[:, None] - loaded.cluster_centers_, axis=2).argmin(1)
    assert np.mean(nearest == model.labels_) > 0.99
    assert asking().fit_transform(X, y, sources=SOURCES) == pytest.approx(z)


def test_a_new_source_is_set_against_its_own_usual_series(model):
    new, kinds, sources = subjects(4, seed=1)
    assert share_right(model, model.predict(new, sources=sources), kinds) > 0.95
    assert share_right(model, model.predict(new), kinds) > 0.5
    assert share_right(model, Grouping(model, new, sources=sources).nearest, kinds) > 0.95


@pytest.mark.parametrize("rows", [np.arange(0, 180, 3), np.r_[0, 1, 3, 45, 46, 48]])
def test_a_new_source_with_one_kind_or_three_series_is_not_taken_for_an_average_one(model, rows):
    new, _, sources = (part[rows] for part in subjects(4, seed=1))
    assert model.predict(new, sources=sources).tolist() == model.predict(new).tolist()


def test_nor_is_such_a_source_in_a_fit():
    X, y = waves(450, 48, noise=0.3)
    source = np.arange(450) // 45
    X += np.random.default_rng(0).normal(0, 0.25, (10, 48))[source]
    kept = (source < 7) | (y == source - 7)
    model = asking().fit(X[kept], y[kept], sources=source[kept])
    assert any("source" in name for name in model.view_weights_)
    assert ari(y[kept], model) == 1


def test_sources_that_mean_nothing_change_nothing():
    plain = asking(8).fit(X, y)
    for sources in np.random.default_rng(0).permutation(SOURCES), np.arange(360), ["one"] * 360:
        assert asking(8).fit(X, y, sources=sources).labels_.tolist() == plain.labels_.tolist()


def test_series_beyond_the_pool_and_without_a_source_get_labels():
    sources = np.where(np.arange(360) % 40 == 7, None, SOURCES)
    interview = datc.Interview(asking(encoder__pool_size=200), X, sources=sources)
    answer(interview, y)
    for question in interview.checks(15):
        interview.tell(question, y[question.a.id])
    model = interview.finish()
    assert share_right(model, model.labels_, y) > 0.95
    assert model.labels_.tolist() == model.predict(X, sources=sources).tolist()


def test_a_source_is_the_same_however_it_is_spelt():
    numbers = np.arange(360) // 45
    model = asking(8).fit(pd.DataFrame(X), y, sources=pd.Series(numbers)[::-1])
    for spelt in numbers.astype(float), [f" {one}" for one in numbers], pd.Categorical(numbers):
        found = model.predict(pd.DataFrame(X[::9]), sources=spelt[::9])
        assert found.tolist() == model.labels_[::9].tolist()
    with pytest.raises(ValueError, match="one value for each of 360 series"):
        model.predict(X, sources=numbers[:5])


def test_recordings_are_sources_and_another_files_first_is_not_the_fitted_first():
    def windows(X, n_sources):
        return datc.cut_windows([one.reshape(1, -1) for one in np.split(X, n_sources)], 48)

    model, (new, kinds, _) = asking().fit(windows(X, 8), y), subjects(4, seed=1)
    assert ari(y, model) > 0.95
    assert model.predict(windows(X, 8)).tolist() == model.labels_.tolist()
    assert share_right(model, model.predict(windows(new, 4)), kinds) > 0.95


def test_pipelines_and_searches_route_the_sources():
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(FunctionTransformer(), asking())
        name = "deepactivetimeseriesclustering__delta"
        search = GridSearchCV(pipeline, {name: [4]}, cv=GroupKFold(2))
        search.fit(X, y, sources=SOURCES, groups=SOURCES)
        assert search.best_score_ > 0.85
        assert (
            ari(search.best_estimator_.predict(X, sources=SOURCES), search.best_estimator_[-1]) == 1
        )


def test_a_source_unlike_the_fitted_ones_is_named_once(model):
    new, _, sources = subjects(4, seed=1)
    new[:90] *= 1000
    for method in model.predict, model.predict_proba, model.assess:
        with pytest.warns(
            UserWarning, match="sources .s1-0., .s1-1. are unlike.*start_from"
        ) as said:
            method(new, sources=sources)
        assert len(said) == 1


def test_every_tensor_of_the_sources_is_on_the_device(monkeypatch):
    monkeypatch.setattr("torch.cuda.device_count", lambda: 1)
    X, y, sources = subjects(4, 12)
    with PretendedGPU():
        model = asking(3, device="cuda").fit(X, y, sources=sources)
        assert len(model.predict(X, sources=np.char.add(sources, "new"))) == len(X)
    assert any("source" in name for name in model.view_weights_)


def test_sounds_of_any_length_are_told_apart_by_their_bands():
    rng, sounds, y = np.random.default_rng(0), [], np.arange(90) % 3
    for kind in y:
        t = np.linspace(0, 1, steps := rng.integers(500, 1000))
        noise, pitch = rng.normal(size=(2, steps)), np.fft.rfftfreq(steps)
        low, high = (
            np.fft.irfft(np.fft.rfft(noise) * (abs(pitch - at) < 0.04), steps) for at in (0.1, 0.22)
        )
        share = [t, 1 - t, np.sin(np.pi * t)][kind]
        sounds.append(share * low[0] + (1 - share) * high[1])
    model = asking(9).fit(sounds, y)
    assert ari(y, model) == 1
    assert "of bands" in next(iter(model.view_weights_))
    assert not any(
        "bands" in name for name in default().fit(waves(60, 200, noise=0)[0]).view_weights_
    )


def test_channels_that_differ_only_in_how_they_go_together():
    rng, y = np.random.default_rng(0), np.arange(120) % 2
    X = rng.normal(size=(120, 4, 40))
    X[:, 1] = 0.6 * X[:, 1] + 0.8 * np.where(y[:, None], X[:, 0], X[:, 2])
    model = asking(12).fit(X, y)
    assert ari(y, model) > 0.9
    assert "covariation" in list(model.view_weights_)[:2]
