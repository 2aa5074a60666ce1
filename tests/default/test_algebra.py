"""The two halves of the posterior, against slow and sure ways to the same numbers."""

from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import PairwiseKernel

from datc.answers.answer import Answers, GroupAnswer, PairAnswer
from datc.default import constants
from datc.default.evidence import Evidence, Propagation
from datc.default.geometry import unit
from datc.default.kernel import Kernel, Regression
from datc.default.views.fitting import Codes, Role

ERROR, GROUPS = 0.1, 2


def enumerated(prior, answers):
    """Each series' membership, the answers' log probability, and each pair's chance of error."""
    states = np.array(list(product(range(GROUPS + 1), repeat=len(prior))))
    weight, wrong = prior[np.arange(len(prior)), states].prod(1), []
    for a, b, same, certain in answers.pairs:
        alike = np.where(states[:, a] == GROUPS, 1 if certain else constants.NEW_KINDS_ALIKE, 1)
        together = (states[:, a] == states[:, b]) * alike
        right, error = together if same else 1 - together, 0 if certain else ERROR
        chance = right * (1 - error) + (1 - right) * error
        weight = weight * chance
        wrong.append((1 - right) * error / chance.clip(1e-300))
    for row, _, _ in answers.groups:
        weight = weight * np.where(states[:, row] == 0, 1 - ERROR, ERROR)
    membership = np.tensordot(weight, np.eye(GROUPS + 1)[states], 1) / weight.sum()
    return membership, np.log(weight.sum()), np.array(wrong) @ weight / weight.sum()


def propagated(prior, answers):
    return Propagation(Evidence(answers), GROUPS, ERROR).run(np.log(prior), sweeps=30)


@settings(max_examples=30)
@given(seed=st.integers(0, 999), size=st.integers(2, 6))
def test_propagation_on_a_tree_is_exact(seed, size):
    rng = np.random.default_rng(seed)
    pairs = sorted(
        PairAnswer(int(rng.integers(row)), row, bool(rng.integers(2))) for row in range(1, size)
    )
    answers = Answers(tuple(pairs), (GroupAnswer(size - 1, "walking"),))
    prior = rng.dirichlet(np.ones(GROUPS + 1), size)
    found, (membership, log_evidence, wrong) = (
        propagated(prior, answers),
        enumerated(prior, answers),
    )
    np.testing.assert_allclose(found.membership, membership, atol=1e-9)
    np.testing.assert_allclose(found.wrong_pair, wrong, atol=1e-9)
    assert found.log_evidence == pytest.approx(log_evidence)
    assert found.wrong_group[-1] == pytest.approx(1 - membership[-1, 0])


def test_certain_links_are_exact_with_an_answer_among_them():
    links = PairAnswer(0, 1, True, True), PairAnswer(0, 2, False), PairAnswer(1, 2, True, True)
    answers = Answers((*links, PairAnswer(2, 3, False)))
    prior = np.random.default_rng(0).dirichlet(np.ones(GROUPS + 1), 4)
    prior[:, -1] = 1e-30  # certain links among new kinds are beside the point here
    found, (membership, log_evidence, _) = propagated(prior, answers), enumerated(prior, answers)
    np.testing.assert_allclose(found.membership, membership, atol=1e-6)
    assert (found.log_evidence, found.wrong_pair[1]) == pytest.approx((log_evidence, 1))


@pytest.mark.parametrize("seed", range(5))
def test_propagation_around_a_cycle_is_close(seed):
    rng, kind = np.random.default_rng(seed), [0, 0, 1, 1, 0]
    ends = sorted(tuple(sorted((row, (row + 1) % 5))) for row in range(5))
    answers = Answers(tuple(PairAnswer(a, b, kind[a] == kind[b]) for a, b in ends))
    prior = (rng.dirichlet(np.ones(GROUPS + 1), 5) + np.eye(GROUPS + 1)[kind]) / 2
    found, (membership, log_evidence, _) = propagated(prior, answers), enumerated(prior, answers)
    np.testing.assert_allclose(found.membership, membership, atol=0.03)
    assert found.log_evidence == pytest.approx(log_evidence, abs=0.05)


@pytest.mark.parametrize("pieces", [1, 4, 90])
def test_the_regression_is_scikit_learns_gaussian_process(pieces):
    rng, noise = np.random.default_rng(0), 0.07
    codes, targets = unit(rng.normal(size=(120, 5))), rng.normal(size=(90, 2))
    views = Codes([torch.from_numpy(codes)], [Role("a", 1)])
    first, *others = np.array_split(np.arange(90), pieces)
    regression = Regression.of(Kernel(views, np.ones(1), noise), first, np.ones(len(first)))
    for rows in others:
        regression = regression.extended(rows)

    def equation(a, b, gamma):
        return (np.exp(a @ b) - 1) / (np.e - 1) + constants.OFFSET_VARIANCE

    kernel = PairwiseKernel(metric=equation)

    def fitted(rows):
        process = GaussianProcessRegressor(kernel, alpha=noise, optimizer=None)
        return process.fit(codes[rows], targets[rows])

    mean, covariance = fitted(np.arange(90)).predict(codes, return_cov=True)
    np.testing.assert_allclose(regression.predict(regression.inverse @ targets), mean, atol=1e-7)
    between, variance = regression.covariance(np.arange(120), np.arange(120))
    np.testing.assert_allclose(between, covariance[..., 0], atol=1e-7)
    np.testing.assert_allclose(variance, covariance[..., 0].diagonal(), atol=1e-7)
    mean, deviation = fitted(np.delete(np.arange(90), 7)).predict(codes[[7]], return_std=True)
    np.testing.assert_allclose(regression.left_out(targets, np.array([7])), mean, atol=1e-7)
    assert regression.left_out_variance(np.array([7])) == pytest.approx(deviation[0, 0] ** 2)
