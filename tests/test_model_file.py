import copy
import hashlib
import json
import lzma
import pickle
import re
from pathlib import Path

import joblib
import numpy as np
import old_models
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


@pytest.mark.parametrize(
    ("method", "fitted"),
    [("Path", {}), ("read_series", {}), ("base", {}), ("DEC", {"labels": {"kind": "Path"}})],
)
def test_nor_can_a_file_of_format_3(tmp_path, method, fitted):
    content = json.dumps({"method": method, "parameters": {}, "fitted": fitted})
    checksum = hashlib.sha256(content.encode()).hexdigest()
    header = {"format": "datc", "format_version": "3", "content": content, "checksum": checksum}
    save_file({}, tmp_path / "model.datc", header)
    with pytest.raises(ValueError, match=f"not a datc model.*'{'Path' if fitted else method}'"):
        datc.load(tmp_path / "model.datc")


def test_the_file_names_its_arrays_and_no_class_of_its_layers(model, path):
    with safe_open(path, "np") as file:
        text, arrays = file.metadata()["content"], load_file(path)
    content = json.loads(text)
    assert content["method"] == "DeepActiveTimeSeriesClustering"
    assert (content["parameters"]["budget"], content["fitted"]["n_queries"]) == (9, 9)
    assert np.array_equal(arrays["labels"], model.labels_)
    assert arrays.keys() & {"network.views.0.mean", "network.encoder.weights.scale"}
    assert re.findall(r"[A-Z][a-z]\w+", text + " ".join(arrays)) == [content["method"]]


def test_a_further_fitted_attribute_is_saved_as_it_is(model, tmp_path):
    model = copy.copy(model)
    model.notes_ = [{"kind": "tensor", "name": "labels"}, {(1, "a"): None}, {"b": (1, [2.0])}]
    model.sizes_ = {"a": np.arange(6, dtype=np.int16).reshape(2, 3).T}
    model.save(tmp_path / "model.datc")
    loaded = datc.load(tmp_path / "model.datc")
    assert loaded.notes_ == model.notes_
    np.testing.assert_array_equal(loaded.sizes_["a"], model.sizes_["a"], strict=True)


def test_an_own_class_is_refused_even_under_a_name_of_datc(tmp_path):
    class Multiscale(datc.Multiscale):
        pass

    class DeepActiveTimeSeriesClustering(datc.DeepActiveTimeSeriesClustering):
        pass

    for own in default(encoder=Multiscale()), DeepActiveTimeSeriesClustering(3, random_state=0):
        with pytest.raises(ValueError, match="pickle or joblib"):
            own.fit(X).save(tmp_path / "model.datc")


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


RECORDED = {
    f"{folder.name}/{name}": found
    for folder in sorted(FIXTURES.glob("format-*"))
    for name, found in json.loads((folder / "expected.json").read_text()).items()
}


def assert_holds(found, expected, where="model"):
    """All that is expected is found, up to rounding. A dict may have gained entries."""
    if isinstance(expected, dict):
        for key, part in expected.items():
            assert_holds(found[key], part, f"{where}.{key}")
    elif isinstance(expected, list):
        for index, pair in enumerate(zip(found, expected, strict=True)):
            assert_holds(*pair, f"{where}.{index}")
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-3, abs=1e-3, nan_ok=True), where
    else:
        assert (type(found), found) == (type(expected), expected), where


@pytest.mark.parametrize("case", RECORDED)
def test_an_old_model_opens_whole_and_saves_again(case, tmp_path):
    name, path = case.partition("/")[2], tmp_path / "model.datc"
    path.write_bytes(lzma.decompress((FIXTURES / f"{case}.datc.xz").read_bytes()))
    model, new = datc.load(path, old_models.own_views()), old_models.data(name, seed=1)
    found = old_models.describe(model, new)
    expected = copy.deepcopy(RECORDED[case])
    if isinstance(encoder := getattr(model, "encoder", None), datc.Multiscale):
        # These two were of training by gradient, so an old file must not set them.
        options = expected["parameters"]["encoder"]["Multiscale"]
        del options["learning_rate"], options["steps"]
        assert repr(encoder) == repr(datc.Multiscale(**{k: getattr(encoder, k) for k in options}))
    assert_holds(found, expected)
    model.save(path)
    twin = datc.load(path, old_models.own_views())
    assert json.dumps(old_models.describe(twin, new)) == json.dumps(found)
    assert np.array_equal(twin.predict_proba(new), model.predict_proba(new))
    assert repr(twin) == repr(model)
