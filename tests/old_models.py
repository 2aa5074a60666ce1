"""The models of `fixtures/format-N`, and what is recorded of each.

Run with an earlier release on the path, this writes that release's folder:

    PYTHONPATH=release/src python tests/old_models.py
"""

import json
import lzma
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from sklearn.base import BaseEstimator
from torch import nn

import datc

FIXTURES = Path(__file__).parent / "fixtures"


def series(n, seed, channels=1, length=10):
    y, steps = np.arange(n) % 2, np.arange(length) + np.arange(channels)[:, None]
    # Not from NumPy's generators, whose streams may change.
    noise = np.sin(np.arange(n * channels * length) ** 2 * 0.37 + seed).reshape(n, channels, -1)
    return np.sin((1 + y[:, None, None]) * 0.8 * steps) + y[:, None, None] + 0.2 * noise


def recording(seed):
    steps = np.arange(160)
    values = np.sin(steps * np.where(steps // 40 % 2, 2.1, 0.7)) + 0.2 * np.sin(steps**2 + seed)
    return pd.DataFrame({"power": values}, pd.date_range("2024-03-01", periods=160, freq="min"))


def data(name, seed):
    """What the model of that name is fitted on (seed 0), or is tried on."""
    if name == "windows":
        return datc.cut_windows({"meter": recording(seed)}, "10min", "5min")
    if name == "events":
        events = [np.arange(10, 150, 10)]
        return datc.cut_windows([recording(seed).to_numpy().T], (4, 6), at=events, rate=50)
    X = series(4 if seed else 12, seed, channels=2 if name in ("channels", "paper") else 1)
    X[-1] *= 1 + 99 * seed  # an unfamiliar one
    return pd.DataFrame(X[:, 0], columns=list("abcdefghij")) if name == "options" else X


def swing(X):
    return np.abs(np.diff(X)).mean(2)


def own_views():
    return {"swing": swing, "net": nn.Sequential(nn.Conv1d(1, 3, 5), nn.Flatten())}


def describe(model, new):
    """All that a user can learn of a model, as plain values."""
    found = {name: value for name, value in vars(model).items() if name[-1] == "_"}
    found |= {"method": type(model).__name__, "parameters": model.get_params(deep=False)}
    if constraints := found.get("constraints_"):
        found["constraints_"] = [repr(constraints), constraints.acs, constraints.answers]
    for name in "predict", "predict_proba", "transform", "score_samples", "attention_gates":
        if hasattr(model, name):
            found[name] = getattr(model, name)(new)
    if "attention_gates" in found:
        found["attention_gates"] = [part[:1, :10] for part in found["attention_gates"]]
    if "score_samples" in found:
        found["is_unfamiliar"] = model.is_unfamiliar(new)
    if hasattr(model, "segments_"):
        found |= {"segments_": model.segments_, "predict_segments": model.predict_segments(new)}
    return plain(found)


def plain(value):
    if isinstance(value, BaseEstimator):
        return {type(value).__name__: plain(value.get_params(deep=False))}
    if isinstance(value, pd.DataFrame):
        return plain(value.to_dict("list"))
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.6g}")
    return "code" if callable(value) else value if isinstance(value, int | None) else str(value)


def fitted_models(version):
    from datc import baselines
    from datc.active.encoders import ConvLSTM, Multiscale
    from datc.active.strategies import ADC, ExploreConsolidate, Informative, RandomPairs

    def fit(name, y=None, **params):
        params = {"oracle": "labels", "budget": 6, "random_state": 0} | params
        model = datc.DeepActiveTimeSeriesClustering(2).set_params(**params)
        ids = [f"s{row}" for row in range(12)] if name == "doubts" else None
        return name, model.fit(data(name, 0), np.arange(12) % 2 if y is None else y, ids)

    def liar(a, b):
        lies.append(len(lies) in (4, 20))
        return (int(a.id[1:]) % 2 == int(b.id[1:]) % 2) != lies[-1]

    lies = []
    still = {"pretrain_learning_rate": 1e-30, "learning_rate": 1e-30}  # see `shrink`
    brief = {"pretrain_steps": 2, "steps": 2, **still}
    yield fit("channels", strategy=Informative(transitivity=False))
    yield fit("options", encoder=Multiscale(5, 0.1, 10), strategy=ADC(), normalize=False)
    yield fit("doubts", oracle=liar, budget=30, strategy=RandomPairs(transitivity=True))
    paper = datc.DeepActiveTimeSeriesClustering.paper(2, oracle="labels", budget=4, random_state=0)
    paper.set_params(encoder=ConvLSTM(4, round_steps=1, **brief), strategy=ExploreConsolidate())
    yield "paper", paper.fit(data("paper", 0), np.arange(12) % 2)
    schedule = baselines.Schedule(patience=3, **brief)
    for name, params in {
        "DEC-dense": {"autoencoder": "dense"},
        "IDEC-dense": {"autoencoder": "dense", "gamma": 0.5},
        "DEC": {"normalize": False},
        "IDEC": {},
        "DTC": {"similarity": "cid", "latent_width": 2, "init": "kmeans"},
        "DTCR": {"widths": (4, 3, 2)},
        "SDCN": {"widths": [8, 3], "labels_from": "autoencoder"},
        "MDTC": {"attention_in": "encoder", "window": 4, "kernel_sizes": (3, 5)},
        "MDTC-decoder": {"attention_in": "decoder", "attention": "se", "pooling": 2},
        "AutoCB": {"widths": (8, 3)},
        "AutoCB-whole": {"widths": (8, 3), "split": False},
    }.items():
        model = getattr(baselines, name.split("-")[0])(2, schedule=schedule, random_state=0)
        yield name, model.set_params(**params).fit(data(name, 0))
    if version == 1:
        return
    kinds = np.array(["slow", "fast"])
    yield fit("windows", kinds[np.arange(1, 32) // 8 % 2], question="group", n_clusters="auto")
    yield fit("events", kinds[np.arange(1, 15) // 4 % 2], question="group")
    yield fit("views", encoder=Multiscale(views=own_views(), built_in=False))
    yield fit("conv_lstm-view", encoder=Multiscale(views="conv_lstm", built_in=False))
    yield fit("options-view", encoder=Multiscale(views=[ConvLSTM(4, **brief)], built_in=False))


def shrink():
    """Few filters and axes, and weights that repeat and hardly learn, to keep files small."""
    from datc.active.encoders import conv_lstm
    from datc.training.run import Run

    def repeating(*args, build=Run.build, **kwargs):
        module = build(*args, **kwargs)
        for weight in module.parameters():
            weight.data = weight.data.flatten()[torch.arange(weight.numel()) % 61].view_as(weight)
        return module

    def hardly(encoder, decoder, inputs, run, *_, pretrain=conv_lstm.pretrain, **__):
        pretrain(encoder, decoder, inputs, run, 2, 8, 1e-30)

    Run.build, conv_lstm.pretrain = repeating, hardly
    for module in [module for name, module in sys.modules.items() if name.startswith("datc.")]:
        for name in vars(module).keys() & {"_FILTERS", "_SHAPELETS", "_SPACINGS"}:
            setattr(module, name, 2)
        if axes := vars(module).get("principal_axes"):
            module.principal_axes = lambda rows, _, run, axes=axes: axes(rows, 3, run)


def write_log(path):
    model = datc.DeepActiveTimeSeriesClustering(random_state=0)
    interview = datc.Interview(model, data("windows", 0), log=path)
    interview.assign_stretch("meter", "2024-03-01 00:00", "2024-03-01 00:30", "slow")
    interview.assign_stretch("meter", "2024-03-01 00:45", "2024-03-01 01:10", "fast")
    print([(one.kind, one.rows, one.name) for one in interview.history()])


def write():
    version, expected = {"0.2.0": 1, "0.3.0": 2}[datc.__version__], {}
    (folder := FIXTURES / f"format-{version}").mkdir(exist_ok=True)
    shrink()
    with tempfile.TemporaryDirectory() as scratch:
        for name, model in fitted_models(version):
            model.save(path := Path(scratch, "model.datc"))
            (folder / f"{name}.datc.xz").write_bytes(lzma.compress(path.read_bytes()))
            loaded = datc.load(path, own_views()) if name == "views" else datc.load(path)
            expected[name] = describe(loaded, data(name, 1))
    lines = ",\n".join(f'"{name}": {json.dumps(found)}' for name, found in expected.items())
    (folder / "expected.json").write_text(f"{{\n{lines}\n}}\n")
    if version == 2:
        (folder / "stretches.db").unlink(missing_ok=True)
        write_log(folder / "stretches.db")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    write()
