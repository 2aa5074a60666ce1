"""One way to group the series, with all that follows from it and its score."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from datc.posterior import priors
from datc.posterior.evidence import Evidence
from datc.posterior.geometry import unit
from datc.posterior.model import Model, chances
from datc.posterior.propagation import Marginals, Propagation, softmax
from datc.posterior.regression import Regression

WEIGHED_ROWS = 256  # to which the views' weights are fitted
_RULED_OUT = -1e3


@dataclass(frozen=True, eq=False)
class Solution:
    """A group is the kind of one series, its anchor, which need not have been asked about."""

    model: Model
    evidence: Evidence
    anchors: np.ndarray  # rows of the pool
    regression: Regression
    marginals: Marginals
    left_out: np.ndarray  # the scores of the evidence's rows, each from the other rows

    @property
    def n_groups(self) -> int:
        return len(self.anchors)

    @property
    def membership(self) -> np.ndarray:
        return self.marginals.membership

    @cached_property
    def is_anchor(self) -> np.ndarray:
        """For each row of the evidence."""
        return np.isin(self.evidence.rows, self.anchors, kind="table")

    @property
    def is_tested(self) -> np.ndarray:
        """The rows of the evidence by which the model can be judged."""
        return ~self.is_anchor & ~self.evidence.guessed

    @cached_property
    def unasked(self) -> np.ndarray:
        """The groups that rest on the data alone."""
        is_asked = np.isin(self.anchors, self.evidence.rows, kind="table")
        return np.flatnonzero(~is_asked & ~np.isin(np.arange(self.n_groups), self.labels))

    @cached_property
    def labels(self) -> np.ndarray:
        """Of the evidence's rows; -1 for a new kind."""
        labels = self.membership.argmax(1)
        return np.where(labels < self.n_groups, labels, -1)

    @cached_property
    def targets(self) -> np.ndarray:
        return _targets(self.regression, self.evidence, self.anchors, self.membership)

    @cached_property
    def coefficients(self) -> np.ndarray:
        return self.regression.inverse @ self.targets

    @cached_property
    def scores(self) -> np.ndarray:
        """(n, groups): how well each series of the pool fits each group."""
        return self.regression.predict(self.coefficients)

    def exemplars(self, group: int) -> np.ndarray:
        """The rows that are surely in a group, its anchor first."""
        sureness, anchor = self.membership[:, group], self.anchors[group]
        sure = np.flatnonzero(sureness > 0.9)
        rows = self.evidence.rows[sure[(-sureness[sure]).argsort(stable=True)]]
        return np.append(anchor, rows[rows != anchor])

    @cached_property
    def sums(self) -> np.ndarray:
        return self.model.geometry.sums(self.scores.argmax(1), self.n_groups)

    @cached_property
    def score(self) -> float:
        """Equation 4: the one figure by which solutions are compared."""
        length = np.linalg.norm(self.sums, axis=1).sum()
        return self.marginals.log_evidence + float(self.prior_score(length, self.n_groups))

    def prior_score(self, length: float | np.ndarray, count: int) -> np.ndarray:
        """The terms that no answer enters, given the total length of the groups' sums."""
        scatter = 1.01 - length / len(self.model.geometry.sample)
        miscount = abs(count - (self.model.problem.n_clusters or count))
        penalty = priors.COUNT_EXPONENT * math.log(count) + priors.MISCOUNT * miscount
        weight = priors.COMPACTNESS + priors.COMPACTNESS_GROWTH * len(self.evidence)
        return -weight * np.log(scatter) - penalty

    @cached_property
    def log_odds_same(self) -> np.ndarray:
        """What the answers say for two groups being one kind. Only sure members speak for one."""
        evidence, sure = self.evidence, self.membership[:, :-1]
        sure = np.where(sure > 0.5, sure, 0) ** 2
        odds = self.model.answer_weight * sure.T @ (evidence.votes @ sure)
        odds[: len(evidence.identities), : len(evidence.identities)] = -np.inf
        np.fill_diagonal(odds, -np.inf)
        return odds

    @cached_property
    def prior_same(self) -> np.ndarray:
        """For two groups, the chance that they are one kind: the nearer, the likelier."""
        centres = unit(self.sums + 1e-3 * self.model.geometry.points[self.anchors])
        rank = (-(centres @ centres.T) + 9 * np.eye(self.n_groups)).argsort(1).argsort(1) + 1
        prior = priors.NEIGHBOURS_ALIKE / (rank * rank.T) ** 0.75
        if given := self.model.problem.n_clusters:
            prior *= 2 if self.n_groups > given else priors.GIVEN_ALIKE
        np.fill_diagonal(prior, 0)
        return prior

    @cached_property
    def chance_same(self) -> np.ndarray:
        """That chance, given the answers."""
        odds = self.prior_same / (1 - self.prior_same) * np.exp(self.log_odds_same.clip(max=30))
        return odds / (1 + odds)

    def refitted(self) -> Model:
        """The model with its weights, noise, sharpness and error rate fitted to this solution."""
        evidence, marginals, problem = self.evidence, self.marginals, self.model.problem
        rows = np.union1d(evidence.rows[evidence.sample(WEIGHED_ROWS)], self.anchors[:64])
        members = _members(rows, evidence, self.anchors, self.membership)
        # A group with no member here would be a constant target, which flatters narrow views.
        members = members[:, members.sum(0) > 0.5]
        model = self.model
        if members.shape[1] > 1:
            targets = members - 1 / members.shape[1]
            prior = problem.prior_weights(evidence.n_answers)
            weights, noise = problem.kernels.fit_weights(rows, targets, prior)
            model = replace(model, weights=weights, noise=noise)
        fallible = (evidence.group >= 0) & ~(evidence.certain_group | evidence.guessed)
        wrong = np.append(
            marginals.wrong_pair[~evidence.certain_pair], marginals.wrong_group[fallible]
        )
        mistakes = wrong.sum() + priors.ERROR_RATE * priors.ERROR_STRENGTH
        error_rate = min(mistakes / (len(wrong) + priors.ERROR_STRENGTH), 0.3)
        tested = np.flatnonzero(~self.is_anchor)
        missed = 1 - self.membership[tested, self.left_out[tested].argmax(1)]
        atypical = priors.ATYPICAL * (missed.sum() / priors.MISSED + 2) / (len(missed) + 2)
        sharpness = self.fit_sharpness(atypical)
        return replace(model, sharpness=sharpness, atypical=atypical, error_rate=error_rate)

    def fit_sharpness(self, atypical: float) -> float:
        """That with which the other series best foretell what the answers say of each."""
        steps = np.linspace(-3, 3, 13)
        sharpness = priors.SHARPNESS * np.exp(priors.SHARPNESS_SPREAD * steps)
        tested = np.flatnonzero(self.is_tested)
        likelihood = softmax(self.marginals.log_likelihood[tested, :-1])
        foretold = chances(self.left_out[tested], sharpness[:, None, None], atypical)
        fit = np.log((foretold * likelihood).sum(2)).sum(1) - steps**2 / 2
        return float(np.exp(softmax(fit) @ np.log(sharpness)))


def infer(
    model: Model,
    evidence: Evidence,
    regression: Regression,
    anchors: np.ndarray,
    membership: np.ndarray,
    rounds: int = 3,
    closed: bool = False,
) -> Solution:
    """From a guess of the membership, let features and answers take turns.

    If `closed`, there is no kind but the groups.
    """
    regression, count = regression.extended(anchors), len(anchors)
    propagation = Propagation(evidence, count, model.error_rate)
    variance = regression.left_out_variance(evidence.rows)
    places, groups = np.nonzero(evidence.rows[:, None] == anchors)
    for turn in range(rounds):
        targets = _targets(regression, evidence, anchors, membership)
        left_out = regression.left_out(targets, evidence.rows)
        new = model.new_kind(left_out, variance, evidence.n_answers)[:, None]
        seen = chances(left_out, model.sharpness, model.atypical)
        log_prior = np.log(np.hstack([seen * (1 - new), new]))
        log_prior[places] = _RULED_OUT
        log_prior[places, groups] = 0
        if closed:
            log_prior[:, -1] = 2 * _RULED_OUT
        marginals = propagation.run(log_prior, sweeps=2 if turn else 3)
        membership = marginals.membership
    return Solution(model, evidence, anchors, regression, marginals, left_out)


def _members(
    rows: np.ndarray, evidence: Evidence, anchors: np.ndarray, membership: np.ndarray
) -> np.ndarray:
    """The membership of rows that are anchors or in the evidence, without "a new kind"."""
    places = np.searchsorted(evidence.rows, rows)
    members = np.vstack([membership[:, :-1], np.zeros(len(anchors))])[places]
    at, groups = np.nonzero(rows[:, None] == anchors)
    members[at] = 0
    members[at, groups] = 1
    return members


def _targets(
    regression: Regression, evidence: Evidence, anchors: np.ndarray, membership: np.ndarray
) -> np.ndarray:
    return _members(regression.support, evidence, anchors, membership) - 1 / max(len(anchors), 2)


def merged(solution: Solution, kept: int, gone: int) -> Solution:
    membership = solution.membership.copy()
    membership[:, kept] += membership[:, gone]
    anchors, membership = np.delete(solution.anchors, gone), np.delete(membership, gone, 1)
    model, evidence, regression = solution.model, solution.evidence, solution.regression
    if solution.anchors[gone] not in evidence.rows:  # it would be left without a target
        regression = model.regression(np.setdiff1d(regression.support, solution.anchors[gone]))
    return infer(model, evidence, regression, anchors, membership, rounds=1)


def opened(solution: Solution, anchor: int) -> Solution:
    """With one more group, which is the kind of this series."""
    anchors = np.append(solution.anchors, anchor)
    membership = np.insert(solution.membership, solution.n_groups, 0, axis=1)
    return infer(solution.model, solution.evidence, solution.regression, anchors, membership, 1)
