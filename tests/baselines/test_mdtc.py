from itertools import combinations

import numpy as np
import pytest
import torch
from baselines.support import shapes, snapshot, started, tiny
from numpy.testing import assert_allclose, assert_array_equal

import datc
from datc.baselines import MDTC
from datc.networks.mdtc import ATTENTIONS, Attention


def features(steps):
    return torch.randn(4, 64, steps, generator=torch.Generator().manual_seed(steps))


def test_shifting_or_scaling_a_channel_changes_nothing_only_when_normalised():
    X = shapes(channels=3)[0].astype(float)
    changed = X.copy()
    changed[4, 1] = 50 * X[4, 1] - 9
    scaling = tiny(MDTC, normalize=True)
    assert_allclose(scaling.fit_transform(changed), scaling.fit_transform(X), atol=1e-6)
    model = tiny(MDTC).fit(X)
    assert not np.allclose(model.transform(changed)[4], model.transform(X)[4], atol=1e-3)


def test_all_channels_get_one_range_and_a_constant_one_is_zero():
    encoder = started(tiny(MDTC, normalize=True), shapes(channels=2)[0]).network.encoder
    scaled = encoder.preprocess(torch.tensor([[[10.0, 20, 50], [3, 3, 3]]]))
    assert scaled.tolist() == [[[-2, -1, 2], [0, 0, 0]]]


@pytest.mark.parametrize("position", range(3))
def test_the_telling_channel_may_stand_anywhere(position):
    X, y = shapes()
    alike = np.cos(np.linspace(0, 9, 24)) + np.random.default_rng(1).normal(0, 0.2, (30, 3, 24))
    alike[:, position] = X[:, 0]
    assert tiny(MDTC, pretrain_steps=40).fit(alike.astype(np.float32)).score(alike, y) > 0.9


@pytest.mark.parametrize("steps", [1, 3, 10, 13])
def test_mcbam_keeps_the_shape_and_gates_by_window(steps):
    x = features(steps)
    weighted, weights = Attention("mcbam", 64, window=5).attend(x)
    assert weighted.shape == x.shape
    torch.testing.assert_close(weighted, x * weights.features * weights.steps)
    for gate in (weights.features, weights.steps):
        assert 0 < gate.min() <= gate.max() < 1
    for window in weights.period_logits.split(5, dim=2):
        assert (window == window[..., :1]).all()
    assert not torch.allclose(weights.period_logits[0], weights.period_logits[1])


def test_a_window_of_one_is_cbam():
    cbam, mcbam = Attention("cbam", 64, window=5), Attention("mcbam", 64, window=1)
    mcbam.load_state_dict(cbam.state_dict())
    assert torch.equal(mcbam(features(12)), cbam(features(12)))


@pytest.mark.parametrize("kind", ["se", "cbam", "mcbam"])
@pytest.mark.parametrize("place", ["encoder", "decoder"])
def test_every_attention_weight_gets_a_gradient(kind, place):
    objective = started(tiny(MDTC, attention=kind, attention_in=place), shapes()[0])
    objective.terms()["loss"].backward()
    weights = {name: w for name, w in objective.named_parameters() if "attention" in name}
    assert {name.split(".")[1] for name in weights} == {place}
    assert all(weight.grad.any() for weight in weights.values())


def test_the_four_attentions_give_four_embeddings():
    embeddings = [tiny(MDTC, attention=kind).fit_transform(shapes()[0]) for kind in ATTENTIONS]
    assert not any(np.allclose(a, b, atol=1e-3) for a, b in combinations(embeddings, 2))


def test_the_joint_phase_starts_at_unit_spread_and_moves_every_part():
    objective = started(tiny(MDTC), shapes()[0])
    network, z = objective.network, objective.job.inputs.map(objective.network)
    assert float((z - z.mean(0)).norm(dim=1).mean()) == pytest.approx(1, abs=1e-4)

    def parts():
        return snapshot(network.encoder), snapshot(network.decoder), network.centres.clone()

    before = parts()
    objective.minimise()
    assert not any(map(torch.equal, before, parts()))


@pytest.mark.parametrize("place", ["encoder", "decoder"])
def test_gates_cover_the_whole_series_and_are_saved(place, tmp_path):
    X, _ = shapes(9, length=70)
    model = tiny(MDTC, attention_in=place, window=10).fit(X)
    model.save(tmp_path / "model.datc")
    gates = datc.load(tmp_path / "model.datc").attention_gates(X[:4])
    assert [part.shape for part in gates] == [(4, 64), (4, 70), (4, 70)]
    assert_array_equal(gates.steps, model.attention_gates(X[:4]).steps)
    assert 0 < gates.steps.min() < gates.steps.max() < 1
    assert np.flatnonzero(np.diff(gates.period_logits[0])).tolist() == [9, 19, 29, 39, 49, 59]


def test_the_sampled_start_of_a_wide_latent_finds_the_kind_that_comes_last():
    X, y = shapes(n=900, length=64)
    order = y.argsort()
    model = tiny(MDTC, latent_width=256).fit(X[order])
    assert model.score(X, y) == 1
