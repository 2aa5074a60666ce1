import hashlib
import json
import pickle
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from samples import default, published, waves

import datc
from datc.active.strategies import RandomPairs

X, y = waves()
NEW = waves(seed=1)[0]
FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(scope="module", params=[default, published])
def model(request):
    ids = [f"s{row}" for row in range(len(X))]
    return request.param(oracle="labels", budget=9).fit(X + y[:, None], y, ids)


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "model.datc")
    return tmp_path / "model.datc"


def rewrite_header(path, **changes):
    with safe_open(path, "np") as file:
        header = file.metadata()
    save_file({name: t.copy() for name, t in load_file(path).items()}, path, header | changes)


def test_a_loaded_model_is_the_saved_one(model, path):
    joblib.dump(model, path.with_suffix(".joblib"))
    datc.load(path).save(path)
    twins = (
        datc.load(path),
        pickle.loads(pickle.dumps(model)),
        joblib.load(path.with_suffix(".joblib")),
    )
    for twin in twins:
        assert np.array_equal(twin.predict_proba(NEW), model.predict_proba(NEW))
        assert np.array_equal(twin.labels_, model.labels_)
        assert (twin.answers_, twin.history_) == (model.answers_, model.history_)
        assert twin.constraints_.acs == model.constraints_.acs
        assert repr(twin) == repr(model)


def test_a_model_with_a_function_for_an_oracle_and_dates_for_ids_saves(tmp_path):
    frame = pd.DataFrame(X, pd.date_range("2024-01-01", periods=len(X)))
    default(oracle=lambda a, b: None).fit(frame).save(tmp_path / "model.datc")
    assert datc.load(tmp_path / "model.datc").oracle is None


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-9],
        lambda data: data[:99],
        lambda data: b"",
        lambda data: data[:-9] + b"x" * 9,
        pickle.dumps,
    ],
)
def test_a_damaged_or_foreign_file_is_a_clear_error(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=r"model\.datc .*damaged"):
        datc.load(path)


def test_a_newer_format_says_to_upgrade(path):
    rewrite_header(path, format_version="99")
    with pytest.raises(ValueError, match="Upgrade datc"):
        datc.load(path)


def test_a_file_can_name_no_class_from_outside(tmp_path):
    content = json.dumps({"object": ["Path", {"dict": []}, None]})
    checksum = hashlib.sha256(content.encode()).hexdigest()
    header = {"format": "datc", "format_version": "1", "content": content, "checksum": checksum}
    save_file({}, tmp_path / "model.datc", header)
    with pytest.raises(ValueError, match=r"not a datc model.*'Path'"):
        datc.load(tmp_path / "model.datc")


def test_a_failed_save_leaves_the_old_file(path):
    class Mine(RandomPairs):
        pass

    before = path.read_bytes()
    with pytest.raises(ValueError, match="pickle or joblib"):
        default(strategy=Mine()).fit(X).save(path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


@pytest.mark.parametrize("name", ["multiscale", "conv_lstm"])
def test_format_1_opens_whole(name):
    expected = json.loads((FIXTURES / "models-1.json").read_text())
    model = datc.load(FIXTURES / f"{name}-1.datc")
    np.testing.assert_allclose(
        model.predict_proba(np.array(expected["X"])), expected[name], atol=1e-3
    )
    assert (len(model.labels_), len(model.answers_)) == (12, 3)


@pytest.mark.parametrize("name", ["DEC", "IDEC", "DTC", "DTCR", "SDCN", "MDTC", "AutoCB"])
def test_a_baseline_of_format_1_opens_whole(name):
    expected = json.loads((FIXTURES / "baselines-1.json").read_text())
    model = datc.load(FIXTURES / f"{name}-1.datc")
    np.testing.assert_allclose(
        model.predict_proba(np.array(expected["X"])), expected[name]["probabilities"], atol=1e-3
    )
    assert (type(model).__name__, model.labels_.tolist()) == (name, expected[name]["labels"])


def test_format_2_opens_whole():
    expected = json.loads((FIXTURES / "models-2.json").read_text())
    model, new = datc.load(FIXTURES / "multiscale-2.datc"), np.array(expected["X"])
    np.testing.assert_allclose(model.predict_proba(new), expected["probabilities"], atol=1e-3)
    assert model.is_unfamiliar(new).tolist() == expected["unfamiliar"]
    assert (model.cluster_names_, model.labels_.tolist()) == (expected["names"], expected["labels"])
    assert model.accuracy_interval_ == pytest.approx(expected["interval"], abs=1e-3)
    assert (len(model.answers_), len(model.segments_), model.reading_["step"]) == (4, 12, 0.5)
