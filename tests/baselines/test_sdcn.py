"""SDCN, and the graph that it shares with Auto-CB."""

import numpy as np
import pytest
import torch
from baselines.support import all_values, gradient_size, shapes, started, tiny
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.metrics import adjusted_rand_score
from torch.testing import assert_close

from datc.baselines import SDCN
from datc.baselines.graph import Graph


@pytest.fixture
def objective():
    return started(tiny(SDCN, pretrain_steps=30, steps=40), shapes(60, noise=0.3)[0])


def test_the_graph_is_symmetric_sparse_and_has_self_loops(objective):
    dense = objective.graph.matrix.to_dense()
    assert objective.graph.matrix.is_sparse
    assert torch.equal(dense, dense.T)
    assert (dense.diagonal() > 0).all()
    assert ((dense > 0).sum(1) >= 6).all()


def test_the_normalisation_of_a_path_worked_out_by_hand(objective):
    path = Graph(sparse.csr_array(np.eye(3, k=1)), objective.job.run)
    side = 6**-0.5
    expected = torch.tensor([[1 / 2, side, 0], [side, 1 / 3, side], [0, side, 1 / 2]])
    assert_close(path.matrix.to_dense(), expected)


def test_a_patch_is_a_well_linked_part_of_the_graph():
    graph = started(tiny(SDCN), shapes(600, noise=1.0)[0]).graph
    rows, adjacency = graph.draw_patch(40)
    linked = adjacency.to_dense().numpy() > 0
    assert len(set(rows)) == 40
    assert_array_equal(linked, graph.links[rows][:, rows].toarray())
    assert (linked.sum(axis=1) > 1).mean() > 0.8


def test_a_patch_reaches_most_of_many_clusters():
    cliques = sparse.block_diag([np.ones((20, 20))] * 24, format="csr")
    graph = Graph(sparse.csr_array(cliques), started(tiny(SDCN), shapes()[0]).job.run)
    assert len(set(graph.draw_patch(128)[0] // 20)) >= 18


def test_a_series_moves_its_neighbours_z_but_not_their_q(objective):
    x, graph = all_values(objective), objective.graph
    changed = x.clone()
    changed[0] *= -1
    (h, z), (new_h, new_z) = (objective.outputs(v, graph.matrix) for v in (x, changed))
    neighbours = [row for row in graph.links[[0]].indices if row]
    assert torch.equal(h[neighbours], new_h[neighbours])
    assert (z[neighbours] != new_z[neighbours]).any(1).all()


def test_a_random_graph_spoils_the_labels(objective):
    y = shapes(60)[1]
    objective.minimise()
    assert adjusted_rand_score(y, objective.labels()) > 0.9
    links = sparse.random_array((60, 60), density=0.08, random_state=0, format="csr")
    objective.graph = Graph(links, objective.job.run)
    assert adjusted_rand_score(y, objective.labels()) < 0.5


def test_only_the_third_term_trains_the_graph_network(objective):
    terms = objective.terms()
    assert gradient_size(terms["reconstruction"] + terms["clustering"], objective.branch) == 0
    assert all(gradient_size(terms["graph"], layer) > 0 for layer in objective.branch.layers)


def test_permuting_series_and_graph_permutes_z(objective):
    order = np.random.default_rng(0).permutation(60)
    x, graph = all_values(objective), objective.graph
    permuted = Graph(graph.links[order][:, order], objective.job.run)
    z = objective.outputs(x, graph.matrix)[1]
    assert_close(objective.outputs(x[order], permuted.matrix)[1], z[order])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_labels_come_from_z_unless_q_is_asked_for():
    X, _ = shapes(noise=1.5)
    by_graph, by_q = (tiny(SDCN, labels_from=part).fit(X) for part in ("graph", "autoencoder"))
    assert_array_equal(by_q.labels_, by_q.predict(X))
    assert adjusted_rand_score(by_graph.labels_, by_q.labels_) < 1
