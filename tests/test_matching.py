import json
from dataclasses import replace

import numpy as np
import pytest
from samples import default

import datc
from datc.baselines import DEC


def cut(rate, window="2s", factor=1.0, **changes):
    """Two minutes of two channels, whose pace changes every ten seconds."""
    t = np.arange(120 * rate) / rate
    wave = np.sin(2 * np.pi * t * (1 + t // 10 % 2) + 0.3 * np.sin(t))
    data = datc.cut_windows([factor * np.stack([wave, 3 + 2 * wave**2])], window, rate=rate)
    return replace(data, **{"channels": ["Left", "Right"], "units": ["mV", "mV"]} | changes)


DATA = cut(32)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("matching") / "model.datc"
    default(2).fit(DATA).save(path)
    return datc.load(path)


def assert_same(model, data):
    found = model.assess(data)
    assert np.array_equal(found.labels, model.labels_)
    assert found.unfamiliar.mean() < 0.1


def test_a_model_keeps_how_its_data_was_read(model):
    reading = json.loads(json.dumps(model.reading_))
    assert (reading["options"]["window"], reading["options"]["rate"]) == ("2s", 32)
    assert (reading["step"], reading["channels"]) == (pytest.approx(1 / 32), ["Left", "Right"])
    assert default(2).fit(DATA.X).reading_ is None


def test_channels_are_found_by_name(model):
    assert_same(model, replace(DATA, X=DATA.X[:, ::-1], channels=["RIGHT", "left"]))


def test_a_finer_step_is_averaged_down(model):
    with pytest.warns(UserWarning, match="resampled"):
        assert_same(model, cut(320))


def test_a_unit_with_another_prefix_is_converted(model):
    with pytest.warns(UserWarning, match="converted"):
        assert_same(model, cut(32, factor=1000, units=["uV", "uV"]))
    with pytest.warns(UserWarning, match="taken as they are"):
        assert model.is_unfamiliar(cut(32, factor=1000, units=["counts", "counts"])).all()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (cut(8), 'detail.*step="125ms"'),
        (cut(64, window=64), 'window="2s"'),
        (cut(32, channels=["Left", "Up"]), "Rename"),
        (replace(DATA, X=DATA.X[:, :1], channels=["Left"]), "value_columns"),
        (DATA.windows.source, r"cut_windows\(X, window='2s'\)"),
    ],
)
def test_what_cannot_be_converted_is_refused(model, data, message):
    with pytest.raises(ValueError, match=message):
        model.predict(data)


@pytest.mark.parametrize(
    "model",
    [default(2), DEC(2, random_state=0).set_params(schedule__pretrain_steps=9, schedule__steps=2)],
)
def test_a_series_without_values_gets_no_cluster(model):
    X = DATA.X.copy()
    X[[0, 7]] = np.nan
    data, is_empty = replace(DATA, X=X), np.isin(np.arange(len(X)), [0, 7])
    found = model.fit(data).assess(data)
    for labels in model.labels_, model.predict(data), found.labels:
        assert np.array_equal(labels == -1, is_empty)
    for confidence in model.confidence_, found.confidence:
        assert np.array_equal(confidence == 0, is_empty)
    for table in model.transform(data), model.predict_proba(data):
        assert np.array_equal(np.isnan(table).all(1), is_empty)
    assert not found.unfamiliar[is_empty].any()
    assert model.score(data) > 0
    assert model.score(data, np.where(is_empty, 0, found.labels)) == 1
