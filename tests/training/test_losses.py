"""Against values worked out by hand."""

import pytest
import torch

from datc.networks.clustering import student_log_assign
from datc.training.losses import clustering_loss, pair_loss, target_distribution


def test_the_clustering_term():
    log_q = student_log_assign(torch.tensor([[0.0], [1], [3]]), torch.tensor([[0.0], [3]]))
    p = target_distribution(log_q.exp())
    assert log_q.exp()[:, 0].tolist() == pytest.approx([0.9091, 0.7143, 0.0909], abs=1e-4)
    assert p[:, 0].tolist() == pytest.approx([0.9868, 0.8242, 0.0074], abs=1e-4)
    assert float(clustering_loss(log_q, p)) == pytest.approx(0.0522, abs=1e-4)


def test_the_target_of_a_batch_is_its_rows_of_the_whole_target():
    q = torch.tensor([[0.9, 0.1], [0.7, 0.3], [0.2, 0.8]], requires_grad=True)
    p = target_distribution(q[:2], q)
    torch.testing.assert_close(p, target_distribution(q)[:2])
    assert not p.requires_grad


def test_the_pair_term():
    must, cannot = torch.zeros(2, 4, 4)
    must[0, 1] = cannot[0, 2] = cannot[0, 3] = 1
    z = torch.tensor([[0], [0.5], [0.25], [2]])
    assert float(pair_loss(z, must + must.T, cannot + cannot.T, 1)) == pytest.approx(0.8125)


def test_equal_series_that_cannot_link_have_a_finite_gradient():
    z = torch.ones(2, 3, requires_grad=True)
    pair_loss(z, torch.zeros(2, 2), 1 - torch.eye(2), 1).backward()
    assert z.grad.isfinite().all()
