"""What holds for all seven."""

import numpy as np
import pytest
import torch
from baselines.support import METHODS, gradient_size, shapes, started, tiny
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator

import datc
from datc.baselines import DEC, DTC, DTCR, IDEC, MDTC, SDCN, AutoCB, Schedule

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
every_method = pytest.mark.parametrize("method", METHODS)

TERMS = {
    DEC: {"clustering"},
    IDEC: {"reconstruction", "clustering"},
    DTC: {"reconstruction", "clustering"},
    MDTC: {"reconstruction", "clustering"},
    DTCR: {"reconstruction", "classification", "kmeans"},
    SDCN: {"reconstruction", "clustering", "graph"},
    AutoCB: {"reconstruction", "clustering", "core", "boundary", "score"},
}


class Untouchable:
    def __getattribute__(self, name):
        raise AssertionError(f"y was read: {name}")


@every_method
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_passes_scikit_learns_checks(method):
    steps = 12 if method is SDCN else 1
    model = tiny(method, 2, pretrain_steps=1, steps=steps, normalize=False)
    results = check_estimator(model, on_fail=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@every_method
def test_finds_three_shapes_and_labels_new_series(method):
    (X, y), (new, new_y) = shapes(), shapes(length=37, seed=1)
    model = tiny(method, pretrain_steps=15, steps=30 if method is SDCN else 10).fit(X)
    assert adjusted_rand_score(y, model.labels_) > 0.9
    both = np.concatenate([model.labels_, model.predict(new)])
    assert adjusted_rand_score(np.concatenate([y, new_y]), both) > 0.9
    assert_allclose(model.predict_proba(new).sum(axis=1), 1, rtol=1e-5)
    assert_array_equal(model.predict_proba(new).argmax(axis=1), model.predict(new))
    assert model.transform(new).shape == (len(new), model.cluster_centers_.shape[1])


@every_method
def test_the_seed_alone_decides_the_result(method):
    X, _ = shapes()
    seen = []
    plain = tiny(method).fit(X)
    watched = tiny(method).fit(X, Untouchable(), callback=lambda *call: seen.append(call))
    assert_array_equal(plain.transform(X), watched.transform(X))
    assert_array_equal(plain.labels_, watched.labels_)
    assert seen[0][0] == 0
    assert seen[0][1].shape == (30,)
    assert not np.allclose(plain.transform(X), tiny(method, random_state=1).fit_transform(X))


@every_method
def test_takes_channels_odd_lengths_gaps_and_constants_and_survives_saving(method, tmp_path):
    X = [one[:, : 13 + row % 5] for row, one in enumerate(shapes(channels=3)[0])]
    X[0][:], X[1][0, 3:6], X[2][1] = 7, np.nan, np.nan
    model = tiny(method).fit(X)
    assert np.isfinite(model.transform(X)).all()
    model.save(tmp_path / "model.datc")
    loaded = datc.load(tmp_path / "model.datc")
    assert type(loaded) is method
    assert loaded.schedule.steps == 2
    assert_array_equal(loaded.labels_, model.labels_)
    assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert_allclose(model.transform(X[4:5]), model.transform(X)[4:5], atol=1e-4)


@every_method
def test_every_term_is_logged_and_reaches_the_encoder(method):
    objective = started(tiny(method), shapes(noise=0.5)[0])
    terms = objective.terms()
    assert set(terms) == {"loss"} | TERMS[method]
    for term in terms.values():
        assert gradient_size(term, objective.predictor().encoder) > 0
    objective.minimise()
    assert np.isfinite([objective.job.run.history[-1][name] for name in terms]).all()


@pytest.mark.parametrize("method", [SDCN, AutoCB])
def test_a_graph_methods_target_follows_the_weights_between_refreshes(method):
    objective = started(tiny(method), shapes()[0])
    before = objective.terms()["clustering"]
    objective.q = objective.q.flip(0)  # other series' rows, but the same sizes
    torch.testing.assert_close(objective.terms()["clustering"], before)
    objective.q = objective.q * torch.tensor([9, 1, 1])
    assert not torch.isclose(objective.terms()["clustering"], before)


@every_method
def test_trains_on_a_sample_and_labels_all(method):
    X, _ = shapes(60)
    seen = []
    model = tiny(method, schedule__pool_size=20, schedule__batch_size=8)
    model.fit(X, callback=lambda step, labels: seen.append(labels))
    outside = seen[0] < 0
    assert outside.sum() == 40
    assert_array_equal(model.labels_[outside], model.predict(X)[outside])


@every_method
def test_warns_of_empty_clusters(method):
    with pytest.warns(ConvergenceWarning, match="Only 1 of the 3"):
        model = tiny(method, schedule__pool_size=6).fit(np.ones((6, 9)))
    assert model.n_clusters_ == 1


@every_method
def test_refuses_very_long_series(method):
    with pytest.raises(ValueError, match="up to 20,000 steps"):
        method().fit(np.zeros((2, 20_001)))


def test_the_dense_autoencoder_refuses_very_wide_input():
    with pytest.raises(ValueError, match="dense autoencoder takes up to 50,000"):
        SDCN().fit(np.zeros((2, 6, 10_000)))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (DEC(autoencoder="deep"), "'autoencoder' parameter"),
        (DEC("auto"), "'n_clusters' parameter"),
        (DTC(schedule=Schedule(steps=-1)), "'steps' parameter"),
        (DTCR(widths=()), "positive int"),
        (SDCN(widths=(8, 0)), "positive int"),
        (MDTC(kernel_sizes=(1, 4)), "two odd integers"),
    ],
)
def test_names_a_bad_parameter(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(shapes()[0])


def test_a_nested_option_leaves_the_other_defaults():
    model = clone(DEC(3).set_params(schedule__steps=7))
    full = model._job(*model._start(shapes()[0]))[1].schedule
    assert (full.steps, full.pretrain_steps, full.centre_learning_rate) == (7, 300, 1e-2)


@pytest.mark.parametrize("phases", [{"pretrain_steps": 0}, {"steps": 0}])
def test_the_ramp_acts_on_both_phases(phases):
    X, _ = shapes()
    eased, constant = (tiny(SDCN, **phases, schedule__ramp=ramp) for ramp in (1.0, 0.0))
    assert not np.allclose(eased.fit_transform(X), constant.fit_transform(X))


@pytest.mark.parametrize(("ramp", "last_step"), [(0.0, 5), (0.2, 15)])
def test_patience_ends_training_once_the_labels_stand_still_at_the_full_rate(ramp, last_step):
    model = tiny(DEC, steps=50, schedule__refresh_steps=2, schedule__patience=3)
    model.set_params(schedule__ramp=ramp).fit(shapes()[0])
    assert model.history_[-1]["step"] == last_step


@every_method
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_agrees_with_the_cpu(method, tmp_path):
    X = shapes(channels=2)[0].astype(float)
    on_cpu = tiny(method, schedule__batch_size=16).fit(X)
    on_gpu = clone(on_cpu).set_params(device="cuda").fit(X)
    assert_allclose(on_gpu.transform(X), on_cpu.transform(X), atol=1e-2)
    on_gpu.save(tmp_path / "model.datc")
    loaded = datc.load(tmp_path / "model.datc").set_params(device="cpu")
    assert_array_equal(loaded.predict(X), on_gpu.predict(X))


def postures(channels):
    """Series that differ in level alone."""
    y = np.arange(30) % 3
    wave = np.sin(np.linspace(0, 9, 24)) + np.random.default_rng(0).normal(
        0, 0.05, (30, channels, 24)
    )
    return wave + 2 * y[:, None, None], y


@every_method
def test_several_channels_keep_their_levels(method):
    X, y = postures(channels=2)
    model = tiny(method, pretrain_steps=10, steps=30 if method is SDCN else 2).fit(X)
    assert adjusted_rand_score(y, model.labels_) > 0.9


@pytest.mark.parametrize("method", [DEC, MDTC])
@pytest.mark.parametrize(("channels", "normalize"), [(1, "auto"), (2, True)])
def test_a_normalised_series_has_no_level(method, channels, normalize):
    X, _ = postures(channels)
    model = tiny(method, normalize=normalize).fit(X)
    assert_allclose(model.transform(3 * X + 5), model.transform(X), atol=1e-4)
