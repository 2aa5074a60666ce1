"""A model that leaves datc gives what `predict` and `assess` give."""

import json
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import pytest
import torch
from baselines.support import tiny
from numpy.testing import assert_allclose, assert_array_equal
from samples import answer, default, published, waves

import datc
from datc import baselines
from datc.active.encoders import Multiscale
from datc.cli import main

ROOT = Path(__file__).parents[1]
NAMES = np.array(["slow", "middling", "fast"])
BASELINES = ["DEC", "IDEC", "DTC", "DTCR", "SDCN", "MDTC", "AutoCB"]


def two_channels(n, length, seed):
    X, y = waves(n, length, seed=seed)
    return np.stack([X, 230 + 3 * X[:, ::-1]], 1), y


X, y = two_channels(60, 32, 0)
NEW = two_channels(21, 40, 1)[0]
NEW[2, 0, 5:9] = NEW[3, :, 30:] = NEW[4, 1] = np.nan
NEW[5] *= 1000


class Peaks(torch.nn.Module):
    def forward(self, X):
        return X.amax(2)


class Branching(torch.nn.Module):
    def forward(self, X):
        return X.amax(2) if X.isfinite().all() else X.mean(2)


def assert_same(model, run, series):
    label, probabilities, score, unfamiliar = map(np.asarray, run(series))
    found = model.assess(series)
    assert_array_equal(label, found.labels)
    assert_allclose(probabilities, model.predict_proba(series), atol=2e-3)
    assert_allclose(score, found.score, atol=0.02)
    assert_array_equal(unfamiliar, found.unfamiliar)


def on_tensors(module):
    return lambda series: module(torch.tensor(series))


def in_onnx(path):
    session = onnxruntime.InferenceSession(path)
    return lambda series: session.run(None, {"X": series})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With a model of a file, in which one series is junk and one is put into a wrong group."""
    folder = tmp_path_factory.mktemp("export")
    rows = pd.MultiIndex.from_product([[f"s{row}" for row in range(60)], np.arange(32) / 2])
    table = pd.DataFrame(X.transpose(0, 2, 1).reshape(-1, 2), rows, ["amps", "volts"])
    table.rename_axis(["id", "seconds"]).to_csv(folder / "waves.csv")
    data = datc.read_series(folder / "waves.csv")
    interview = datc.Interview(default("auto", question="group", budget=9), data)
    answer(interview, NAMES[y])
    interview.exclude(["s58"])
    interview.assign(["s59"], "slow")
    interview.finish().save(folder / "model.datc")
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return datc.load(folder / "model.datc")


def test_the_module_takes_raw_series_with_gaps_and_other_lengths(model):
    assert model.is_unfamiliar(NEW)[5]
    for series in X, NEW, NEW[:1], two_channels(4, 100, 2)[0], X[:3, :, :1]:
        assert_same(model, model.to_torch(), series)
    label, *_ = model.to_torch()(X[58:])
    assert label.tolist() == [-1, model.cluster_names_.index("slow")]


def test_a_broken_series_gets_no_label_and_leaves_the_others_alone(model):
    broken = X[:4].copy()
    broken[1], broken[2, 0, 3] = np.nan, np.inf
    label, probabilities, score, unfamiliar = model.to_torch()(broken)
    assert label.tolist() == [model.labels_[0], -1, -1, model.labels_[3]]
    assert probabilities[1:3].isnan().all() & score[1:3].isnan().all() & ~unfamiliar.any()
    with pytest.raises(ValueError, match=r"Pass \(n_series, 2, steps\)"):
        model.to_torch()(X[:, 0])


def test_changing_the_module_leaves_the_model_alone(model):
    before = model.predict_proba(NEW)
    for buffer in model.to_torch().buffers():
        buffer.zero_()
    assert_array_equal(model.predict_proba(NEW), before)


@pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning", "ignore::DeprecationWarning")
def test_torch_exports_traces_and_scripts_it(model):
    module, free = model.to_torch(), torch.export.Dim.DYNAMIC
    program = torch.export.export(module, (module.example(),), dynamic_shapes=[{0: free, 2: free}])
    for graph in program.module(), torch.jit.script(module):
        assert_same(model, on_tensors(graph), NEW)


def test_the_command_writes_a_file_that_the_example_serves(folder, model, capfd):
    assert main(["export", str(folder / "model.datc")]) == 0
    run = in_onnx(path := folder / "model.onnx")
    out, err = capfd.readouterr()
    assert "the channels amps, volts," in out
    assert len(err.splitlines()) == 1  # neither the exporter nor the runtime complains
    for series in X, NEW, NEW[:1], two_channels(4, 100, 2)[0]:
        assert_same(model, run, series)
    about = onnxruntime.InferenceSession(path).get_modelmeta().custom_metadata_map
    assert [json.loads(about[key]) for key in ("names", "channels", "length", "step")] == [
        *(model.cluster_names_, ["amps", "volts"], 32, 0.5)
    ]
    assert str(ROOT).encode() not in path.read_bytes()

    command = [sys.executable, ROOT / "examples" / "serve_onnx.py", path, "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            post = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            body = json.dumps(NEW[:3].tolist()).replace("NaN", "null").encode()
            assert [one["name"] for one in json.load(post(address, body))] == NAMES.tolist()
            with pytest.raises(urllib.error.HTTPError, match="400"):
                post(address, b"[[1, 2]]")
        finally:
            server.kill()


def test_the_command_never_writes_over_another_kind_of_file(folder, capsys):
    for name in "model.datc", "waves.csv":
        before = (folder / name).read_bytes()
        assert main(["export", str(folder / "model.datc"), str(folder / name)]) == 1
        assert (folder / name).read_bytes() == before
    assert "End it with .onnx" in capsys.readouterr().err


@pytest.mark.parametrize(
    "name", ["paper", *(pytest.param(name, marks=pytest.mark.slow) for name in BASELINES)]
)
def test_a_trained_network_as_onnx(name, tmp_path):
    model = published(oracle="labels", budget=6) if name == "paper" else None
    model = (model or tiny(getattr(baselines, name))).fit(X, y)
    model.export_onnx(tmp_path / "model.onnx")
    for series in np.delete(NEW, 5, 0), NEW[:1]:
        assert_same(model, in_onnx(tmp_path / "model.onnx"), series)


def test_a_level_that_float32_would_round_the_shape_away_from_asks_for_float64():
    assert default().fit(X).to_torch().example().dtype == torch.float32
    model = default().fit(high := X.astype(float) + 1e9)
    assert model.to_torch().example().dtype == torch.float64
    assert_same(model, model.to_torch(), high)


def test_what_is_left_out_is_named():
    steps = np.concatenate([waves(30, seed=kind)[0][kind::3].ravel() for kind in range(3)])
    windows = datc.cut_windows([steps[None]], 32, 8)
    assert default().fit(X).to_torch().metadata["left_out"] == []
    [left_out] = default(min_duration=64).fit(windows).to_torch().metadata["left_out"]
    assert "smoothing" in left_out


def test_a_view_that_cannot_leave_is_refused_by_its_name(tmp_path):
    def fitted(**views):
        return default(encoder=Multiscale(views=views)).fit(X)

    with pytest.raises(ValueError, match="'peak' is a Python function"):
        fitted(peak=lambda X: X.max(2)).to_torch()
    model = fitted(peak=Peaks(), choosy=Branching())
    assert_same(model, model.to_torch(), NEW)
    with pytest.raises(ValueError, match="'choosy' cannot be written as ONNX"):
        model.export_onnx(tmp_path / "model.onnx")
    assert list(tmp_path.iterdir()) == []
