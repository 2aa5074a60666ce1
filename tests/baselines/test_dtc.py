from itertools import combinations

import pytest
import torch
from baselines.support import all_values, shapes, started, tiny
from torch import nn
from torch.testing import assert_close

from datc.baselines import DTC
from datc.baselines.dtc import linkage_centres
from datc.networks.dtc import SIMILARITIES, DTCNetwork

every_similarity = pytest.mark.parametrize("name", SIMILARITIES)
X, Y = torch.randn(2, 6, 9, 1, generator=torch.Generator().manual_seed(0), dtype=torch.float64)


@pytest.mark.parametrize(
    ("name", "expected"), [("eucl", 2.4495), ("cid", 4.8990), ("cor", 1.0515), ("acf", 0.9381)]
)
def test_distances_worked_out_by_hand(name, expected):
    x, y = torch.tensor([[0.0, 1, 2, 3], [0, 2, 0, 2]])[..., None]
    assert float(SIMILARITIES[name](x, y)) == pytest.approx(expected, abs=1e-4)
    two_channels = SIMILARITIES[name](x.repeat(1, 2), y.repeat(1, 2))
    assert float(two_channels) == pytest.approx(2 * expected, abs=2e-4)


@every_similarity
def test_distances_are_symmetric_and_zero_to_oneself(name):
    distance = SIMILARITIES[name]
    assert distance(X, X).max() < 1e-5
    assert_close(distance(X, Y), distance(Y, X))


def test_what_the_distances_ignore():
    eucl, cid, cor, acf = SIMILARITIES.values()
    assert_close(cor(2 * X + 3, Y), cor(X, Y))
    assert_close(acf(2 * X + 3, Y), acf(X, Y))
    assert_close(acf(-X, Y), acf(X, Y))
    assert cor(-X, X).tolist() == pytest.approx([2] * 6)
    assert (cid(X, Y) >= eucl(X, Y)).all()


def test_each_distance_gives_its_own_q_and_is_not_squared():
    q = {name: DTCNetwork(nn.Identity(), Y, name).log_assign(X).exp() for name in SIMILARITIES}
    assert not any(torch.allclose(a, b, atol=1e-3) for a, b in combinations(q.values(), 2))
    kernel = 1 / (1 + torch.cdist(X[..., 0], Y[..., 0]))
    assert_close(q["eucl"], kernel / kernel.sum(1, keepdim=True))


@every_similarity
def test_gradients_are_finite_on_a_constant_and_at_a_centre(name):
    z = torch.stack([torch.ones(9, 1), X[0].float()]).requires_grad_()
    network = DTCNetwork(nn.Identity(), z.detach().clone(), name)
    network.log_assign(z)[:, 0].sum().backward()
    assert z.grad.isfinite().all()
    assert network.centres.grad.isfinite().all()


@pytest.mark.parametrize(("length", "steps"), [(200, 25), (80, 27), (47, 24), (5, 5)])
def test_the_latent_is_a_sequence_of_at_least_24_steps(length, steps):
    objective = started(tiny(DTC, pretrain_steps=1), shapes(length=length)[0])
    assert objective.network.encoder(all_values(objective)).shape == (30, steps, 1)
    assert objective.network.centres.shape == (3, steps, 1)


def test_the_start_is_complete_linkage_under_the_chosen_distance():
    # Single linkage would chain 0, 2, 4.1 and 6.3, and leave 9 alone.
    points = torch.tensor([0, 2, 4.1, 6.3, 9]).reshape(5, 1, 1)
    assert linkage_centres(points, 2, "eucl", "complete").flatten().tolist() == pytest.approx(
        [1, 19.4 / 3]
    )
    ramp = torch.arange(4.0)[:, None]
    z = torch.stack([ramp, -ramp, ramp + 100, 100 - ramp])
    assert_close(linkage_centres(z, 2, "cor", "complete"), torch.stack([50 + ramp, 50 - ramp]))
    assert linkage_centres(z, 2, "eucl", "complete").flatten().tolist() == [0] * 4 + [100] * 4


@every_similarity
@pytest.mark.parametrize("init", ["ward", "complete", "kmeans"])
def test_fits_with_every_distance_and_start(name, init):
    series, y = shapes(noise=0.02)
    model = tiny(DTC, pretrain_steps=5, similarity=name, init=init).fit(series)
    assert model.score(series, y) > 0.8
    assert model.score(series) > 0.5
