import numpy as np
import pytest
import torch
from baselines.support import all_values, shapes, started, tiny
from numpy.testing import assert_array_equal
from torch.nn import functional as F
from torch.testing import assert_close

from datc.baselines import DTCR
from datc.baselines.dtcr import kmeans_loss, make_fakes, relaxed_indicators
from datc.networks.dilated_gru import DilatedGRU, DilatedGRUEncoder

H = torch.randn(12, 7, generator=torch.Generator().manual_seed(0), dtype=torch.float64)


def test_after_an_update_the_term_is_the_tail_of_the_spectrum():
    indicators = relaxed_indicators(H, 3)
    assert_close(indicators.T @ indicators, torch.eye(3, dtype=H.dtype))
    assert_close(kmeans_loss(H, indicators), torch.linalg.svdvals(H)[3:].square().sum())


def test_for_a_partition_the_term_is_its_inertia():
    groups = torch.tensor([0] * 3 + [1] * 4 + [2] * 5)
    inertia = sum((H[groups == g] - H[groups == g].mean(0)).square().sum() for g in range(3))
    assert_close(kmeans_loss(H, F.normalize(F.one_hot(groups).double(), dim=0)), inertia)


def test_the_batch_keeps_its_order_for_as_long_as_f():
    objective = started(tiny(DTCR, schedule__batch_size=12), shapes()[0])
    tail = torch.linalg.svdvals(objective.encoder(objective.real))[3:].square().sum() / 12
    for _ in range(2):
        assert_close(objective.terms()["kmeans"], tail)


def test_a_fake_moves_at_most_a_fifth_of_the_steps_in_all_channels_alike():
    x = torch.arange(5 * 2 * 49.0).reshape(5, 2, 49)
    fakes = make_fakes(x, np.random.default_rng(0))
    moved = (fakes != x).sum(2)
    assert torch.equal(fakes.sort(2).values, x)
    assert 0 < moved.min() <= moved.max() <= 9
    assert torch.equal((fakes - x)[:, 0], (fakes - x)[:, 1])


def test_the_head_learns_to_spot_fresh_fakes():
    model = tiny(DTCR, pretrain_steps=0, steps=100, widths=(24,), stride=10)
    objective = started(model, shapes(length=40, noise=0.01)[0])
    objective.minimise()
    real = all_values(objective)
    both = torch.cat([real, make_fakes(real, np.random.default_rng(1))])
    called_fake = objective.head(objective.encoder(both)).argmax(1)
    assert (called_fake == torch.arange(60) // 30).float().mean() > 0.8


def test_a_dilated_step_continues_from_its_own_subsequence():
    layer, x = DilatedGRU(1, 3, dilation=4), torch.linspace(0, 1, 22).reshape(11, 2, 1)
    x.requires_grad_()
    layer(x)[9, 0].sum().backward()
    assert x.grad[:, 0, 0].nonzero().flatten().tolist() == [1, 5, 9]
    assert not x.grad[:, 1].any()


@pytest.mark.parametrize(("length", "width"), [(17, 220), (16, 160), (4, 100), (1, 100)])
def test_dilations_that_span_the_series_are_left_out(length, width):
    encoder = DilatedGRUEncoder(2, length, (50, 30, 30), 1)
    assert encoder(torch.zeros(3, 2, length)).shape == (3, width)


def test_a_larger_lambda_leaves_less_outside_the_top_directions():
    def residual_share(weight):
        X, _ = shapes(noise=0.5)
        h = torch.from_numpy(tiny(DTCR, steps=20, stride=6, kmeans_weight=weight).fit_transform(X))
        return kmeans_loss(h, relaxed_indicators(h, 3)) / h.square().sum()

    assert residual_share(10.0) < residual_share(0.001) / 2


def test_both_extra_terms_can_be_switched_off():
    terms = started(tiny(DTCR, fake_weight=0, kmeans_weight=0), shapes()[0]).terms()
    assert "classification" not in terms
    assert terms["loss"] == terms["reconstruction"]


def test_the_labels_are_k_means_on_the_last_states():
    X, _ = shapes(noise=0.5)
    model = tiny(DTCR).fit(X)
    h = model.transform(X)
    means = np.array([h[model.labels_ == cluster].mean(axis=0) for cluster in range(3)])
    assert_array_equal(model.labels_, np.linalg.norm(h[:, None] - means, axis=2).argmin(axis=1))
