import numpy as np
import pytest
import torch
from baselines.support import gradient_size, shapes, started, tiny
from numpy.testing import assert_array_equal
from scipy import sparse
from torch import nn

import datc
from datc.baselines import AutoCB
from datc.baselines.auto_cb import certainty_rank, choose_core, share_of
from datc.baselines.graph import Graph
from datc.networks.clustering import VotingNetwork, tally

NOISY = shapes(55, noise=1.0)[0]


def test_the_core_has_its_exact_size_and_changes_during_training():
    objective = started(tiny(AutoCB, steps=20), NOISY)
    first = objective.core
    objective.minimise()
    assert first.sum() == objective.core.sum() == 50
    assert not torch.equal(first, objective.core)
    assert share_of(100, 0.07) == 7


def test_every_cluster_keeps_its_best_series_in_the_core():
    scores, clusters = torch.tensor([9.0, 8, 7, 2, 1]), torch.tensor([0, 0, 1, 2, 2])
    assert choose_core(scores, clusters, 3).tolist() == [True, False, True, True, False]


def test_the_score_learns_the_rank_of_the_gap():
    q = torch.tensor([[0.1, 0.9], [0.5, 0.5], [0.7, 0.3]])
    assert certainty_rank(q).tolist() == [1, 0, 0.5]


def test_a_whole_core_needs_no_vote():
    model = tiny(AutoCB, core_share=1.0).fit(NOISY)
    assert model.core_mask_.all()
    assert model.history_[-1]["boundary"] == 0
    assert np.isfinite(model.scores_).all()


def test_none_cb_has_only_two_terms():
    model = tiny(AutoCB, split=False).fit(NOISY)
    assert set(model.history_[-1]) == {"phase", "step", "loss", "reconstruction", "clustering"}
    assert not model.boundary_mask_.any()
    assert np.isnan(model.scores_).all()


def test_boundary_series_lie_between_two_overlapping_blobs():
    X = np.random.default_rng(0).normal(size=(200, 2)).astype(np.float32)
    X[:, 0] += np.resize([-2, 2], 200)
    model = tiny(AutoCB, 2, pretrain_steps=50, steps=100, normalize=False).fit(X)
    from_line = np.abs(X[:, 0])
    assert from_line[model.boundary_mask_].mean() < 0.7 * from_line[model.core_mask_].mean()
    assert model.scores_[model.boundary_mask_].max() <= model.scores_[model.core_mask_].min()


def test_boundary_labels_are_the_majority_of_core_voters():
    objective = started(tiny(AutoCB, core_share=0.6), NOISY)
    labels, core, u = objective.labels(), objective.core.numpy(), objective.u.numpy()
    directions = u / np.linalg.norm(u, axis=1, keepdims=True)
    assert (~core).sum() == 22
    for row in np.flatnonzero(~core):
        ballots = labels[core][np.argsort(-directions[core] @ directions[row])[:5]]
        assert np.bincount(ballots)[labels[row]] == np.bincount(ballots).max()


def test_the_vote_beats_the_nearest_centre_and_a_tie_goes_to_the_nearest_voter():
    electorate = torch.tensor([[1, 0.0], [1, 0.5], [1, 0.6], [0, 1.0]])
    ballots, centres = torch.tensor([0, 1, 1, 1]), torch.tensor([[1, 0.0], [0.7, 0.7]])
    network = VotingNetwork(nn.Identity(), centres, electorate, ballots, 3)
    z = torch.tensor([[1, 0.1]])
    assert (network.log_assign(z).argmax(), network.log_confidence(z).argmax()) == (0, 1)
    assert tally(torch.tensor([[0, 2, 1, 1, 2]]), 3).argmax() == 2


def test_the_graph_shapes_z2_and_the_score_but_not_h():
    objective = started(tiny(AutoCB), NOISY)
    u, scores = objective.u, objective.scores
    loss = objective.terms()["loss"]
    assert all(gradient_size(loss, layer) > 0 for layer in objective.branch.children())
    objective.graph = Graph(sparse.csr_array((55, 55)), objective.job.run)
    with torch.no_grad():
        objective.refresh()
    assert u.shape == (55, 20)
    assert torch.equal(objective.u[:, 10:], u[:, 10:])
    assert not torch.allclose(objective.u[:, :10], u[:, :10])
    assert not torch.allclose(objective.scores, scores)


def test_the_graph_features_start_as_the_smoothed_latent():
    objective = started(tiny(AutoCB), NOISY)
    smooth = objective.graph.matrix
    torch.testing.assert_close(objective.u[:, :10], smooth @ (smooth @ objective.h))


@pytest.mark.parametrize("weight", ["core_weight", "boundary_weight"])
def test_each_pull_changes_the_joint_features(weight):
    both, one = (started(tiny(AutoCB, steps=10, **off), NOISY) for off in ({}, {weight: 0}))
    both.minimise()
    one.minimise()
    assert not torch.allclose(both.u, one.u, atol=1e-5)


def test_masks_and_scores_cover_the_sample_and_are_saved(tmp_path):
    model = tiny(AutoCB, schedule__pool_size=20).fit(NOISY)
    model.save(tmp_path / "model.datc")
    loaded = datc.load(tmp_path / "model.datc")
    assert (loaded.core_mask_.sum(), loaded.boundary_mask_.sum()) == (18, 2)
    assert_array_equal(np.isfinite(loaded.scores_), model.core_mask_ | model.boundary_mask_)
