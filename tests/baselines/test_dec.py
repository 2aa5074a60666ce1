"""DEC and IDEC."""

import copy

import pytest
import torch
from baselines.support import all_values, shapes, snapshot, started, tiny
from numpy.testing import assert_array_equal
from torch.nn import functional as F

import datc
from datc.baselines import DEC, IDEC
from datc.baselines.objective import SelfTraining
from datc.networks.layers import Dense


def test_dec_sharpens_its_assignments_by_moving_encoder_and_centres():
    objective = started(tiny(DEC, steps=15), shapes(noise=0.4)[0])
    network = objective.network
    encoder, centres = snapshot(network.encoder), network.centres.detach().clone()
    confidence = objective.q.max(1).values.mean()
    objective.minimise()
    assert not torch.equal(snapshot(network.encoder), encoder)
    assert not torch.equal(network.centres, centres)
    assert objective.q.max(1).values.mean() > confidence
    assert set(objective.parameters()) == set(network.parameters())  # so no decoder is trained


@pytest.mark.parametrize(("autoencoder", "width"), [("conv_lstm", 32), ("dense", 10)])
def test_the_labels_are_the_largest_q(autoencoder, width, tmp_path):
    X, _ = shapes(noise=1.0)
    model = tiny(DEC, autoencoder=autoencoder).fit(X)
    model.save(tmp_path / "model.datc")
    z = datc.load(tmp_path / "model.datc").transform(X)
    q = 1 / (1 + ((z[:, None] - model.cluster_centers_) ** 2).sum(axis=2))
    assert z.shape == (30, width)
    assert_array_equal(model.labels_, q.argmax(axis=1))


def test_idec_keeps_the_reconstruction_that_dec_loses():
    idec = started(tiny(IDEC, pretrain_steps=40, steps=30), shapes()[0])
    dec = SelfTraining(idec.job, copy.deepcopy(idec.network))
    old_decoder, x = copy.deepcopy(idec.decoder), all_values(idec)

    @torch.no_grad()
    def error(encoder, decoder):
        return F.mse_loss(decoder(encoder(x) / encoder.scale), x)

    pretrained = error(idec.network.encoder, old_decoder)
    idec.minimise()
    dec.minimise()
    assert not torch.equal(snapshot(idec.decoder), snapshot(old_decoder))
    assert error(idec.network.encoder, idec.decoder) < 1.2 * pretrained
    assert error(idec.network.encoder, idec.decoder) < error(dec.network.encoder, old_decoder)


def test_gamma_weighs_the_clustering_term():
    terms = started(tiny(IDEC, gamma=0.3), shapes()[0]).terms()
    torch.testing.assert_close(terms["loss"], terms["reconstruction"] + 0.3 * terms["clustering"])


def test_without_gamma_the_centres_stay():
    objective = started(tiny(IDEC, gamma=0.0), shapes()[0])
    centres = objective.network.centres.detach().clone()
    objective.minimise()
    assert torch.equal(objective.network.centres, centres)


def test_the_fast_dense_layer_is_a_linear_layer():
    layer, x = Dense(40, 50), torch.linspace(-1, 1, 280).reshape(7, 40)
    torch.nn.init.uniform_(layer.bias)
    torch.testing.assert_close(layer(x), F.linear(x, layer.weight, layer.bias))
