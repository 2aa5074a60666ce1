"""Which group each answered series is in, given its features and the answers (equations 2 to 5)."""

import hashlib
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import Self

import numpy as np
from torch import Tensor

from datc.default import constants as c
from datc.default.evidence import Evidence, Marginals, Propagation, softmax
from datc.default.geometry import Geometry, sums_by, unit
from datc.default.kernel import Kernel, Regression, without_negligible
from datc.default.views.fitting import Codes
from datc.training.losses import PublishedLoss

_RULED_OUT = -1e3


@dataclass(frozen=True, eq=False)
class Problem:
    """What is given, besides the answers."""

    views: Codes
    n_clusters: int | None
    seed: int
    uniform: np.ndarray  # mask of the rows that were drawn without bias
    original: np.ndarray  # for each row, the first one with the same values
    loss: PublishedLoss
    transitivity: bool
    rounds: int  # of minimising the loss
    n_added: int = 0  # the last rows, which joined the pool because answers name them

    def prior_weights(self, n_answers: int) -> np.ndarray:
        """Level, scale, length and single channels gain their weight as each group gets answers."""
        return self.views.prior_weights(n_answers / (n_answers + (self.n_clusters or 2)))

    def prior_kernel(self, n_answers: int) -> Kernel:
        return Kernel(self.views, without_negligible(self.prior_weights(n_answers)))

    def sample(self, allowed: np.ndarray) -> np.ndarray:
        """The series that clusters are fitted to and scored on, in a fixed random order."""
        order = np.random.default_rng(self.seed).permutation(len(allowed) - self.n_added)
        return order[allowed[order]][: max(c.SAMPLE, 8 * (self.n_clusters or 0))]

    @cached_property
    def suggested_count(self) -> int:
        """Of groups, if none is given and before any answer."""
        sample = self.sample(np.ones(len(self.views), bool))
        return Geometry(self.prior_kernel(0), sample).suggested_count()


def first_copies(series: Iterable[np.ndarray]) -> np.ndarray:
    """For each series, the row of the first one with the same values."""
    first: dict[bytes, int] = {}
    digests = (hashlib.sha1(one.tobytes(), usedforsecurity=False) for one in series)
    return np.array([first.setdefault(one.digest(), row) for row, one in enumerate(digests)], int)


@dataclass(frozen=True, eq=False)
class Hyperparameters:
    """One choice of the few numbers that are fitted to the answers."""

    problem: Problem
    included: np.ndarray  # mask of the rows that are not excluded
    kernel: Kernel
    sharpness: float = c.SHARPNESS
    atypical: float = c.ATYPICAL
    error_rate: float = c.ERROR_RATE
    error_rates: Mapping[str, float] = field(default_factory=dict)  # of each of several annotators

    @classmethod
    def prior(cls, problem: Problem, evidence: Evidence) -> Self:
        included = ~np.isin(np.arange(len(problem.views)), list(evidence.answers.excluded))
        kernel = problem.prior_kernel(evidence.n_answers)
        return cls(problem, included if included.any() else ~included, kernel)

    @cached_property
    def geometry(self) -> Geometry:
        return Geometry(self.kernel, self.problem.sample(self.included))

    @cached_property
    def to_sample(self) -> Callable[[Regression], Tensor]:
        """The kernel from a support to the geometry's sample, which the moves of a search share."""
        return lru_cache(1)(partial(Regression.cross, columns=self.geometry.sample))

    @property
    def answer_weight(self) -> float:
        """The log odds that one pair answer carries."""
        return math.log(1 / self.error_rate - 1)

    def rates_in(self, evidence: Evidence) -> np.ndarray:
        """The error rate of each of its annotators."""
        return np.array([self.error_rates.get(one, self.error_rate) for one in evidence.annotators])

    def trust_in(self, evidence: Evidence) -> np.ndarray:
        """The log odds that each of its pair answers carries, in units of `answer_weight`."""
        odds = np.array([math.log(1 / rate - 1) for rate in self.rates_in(evidence).tolist()])
        return (odds / self.answer_weight)[evidence.pair_by]

    def regression(self, evidence: Evidence) -> Regression:
        support = evidence.sample(c.MAX_SUPPORT)
        return Regression.of(self.kernel, support, evidence.worth_of(support))

    def new_kind(self, scores: np.ndarray, variance: np.ndarray, n_answers: int) -> np.ndarray:
        """The chance that series are of a kind without a group (equation 2)."""
        count = scores.shape[1]
        rate = c.NEW_KIND * (count + 1) / (n_answers + 2)
        if given := self.problem.n_clusters:  # then it takes two groups that are one kind
            rate *= max(given - 2, 0.1) / given
        lack = 0.5 - 1 / count - scores.max(1)
        return (rate * (0.1 + variance) * np.exp(c.NOVELTY * lack)).clip(*c.NEW_KIND_RANGE)


def log_odds(scores: np.ndarray, sharpness: float | np.ndarray) -> np.ndarray:
    """Among more groups, the same lead in score must outweigh more rivals."""
    return sharpness * (1 + c.RIVALRY * np.log(max(scores.shape[-1], 2) / 3)) * scores


def chances(
    scores: np.ndarray, sharpness: float | np.ndarray, atypical: float | np.ndarray
) -> np.ndarray:
    """Of each group by the features alone, if there is no other kind (equation 2)."""
    return (1 - atypical) * softmax(log_odds(scores, sharpness)) + atypical / scores.shape[-1]


@dataclass(frozen=True, eq=False)
class Groups:
    """A group is the kind of one series, its anchor, which need not have been asked about."""

    hyper: Hyperparameters
    evidence: Evidence
    anchors: np.ndarray  # rows of the pool
    regression: Regression
    marginals: Marginals
    left_out: np.ndarray  # the scores of the evidence's rows, each from the other rows

    @classmethod
    def infer(
        cls,
        hyper: Hyperparameters,
        evidence: Evidence,
        regression: Regression,
        anchors: np.ndarray,
        membership: np.ndarray,
        rounds: int,
        closed: bool = False,
    ) -> Self:
        """From a guess of the membership, let features and answers take turns.

        If `closed`, there is no kind but the groups.
        """
        regression = regression.extended(anchors)
        propagation = Propagation(evidence, len(anchors), hyper.rates_in(evidence))
        variance = regression.left_out_variance(evidence.rows)
        places, groups = np.nonzero(evidence.rows[:, None] == anchors)
        for turn in range(rounds):
            targets = _centred(_members(regression.support, evidence, anchors, membership))
            left_out = regression.left_out(targets, evidence.rows)
            new = hyper.new_kind(left_out, variance, evidence.n_answers)[:, None]
            seen = chances(left_out, hyper.sharpness, hyper.atypical)
            log_prior = np.log(np.hstack([seen * (1 - new), new]))
            log_prior[places] = _RULED_OUT
            log_prior[places, groups] = 0
            if closed:
                log_prior[:, -1] = 2 * _RULED_OUT
            marginals = propagation.run(log_prior, sweeps=2 if turn else 3)
            membership = marginals.membership
        return cls(hyper, evidence, anchors, regression, marginals, left_out)

    def __len__(self) -> int:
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
        return ~self.is_anchor & self.evidence.is_asked

    @cached_property
    def unasked(self) -> np.ndarray:
        """The groups that rest on the data alone."""
        is_asked = np.isin(self.anchors, self.evidence.rows, kind="table")
        return np.flatnonzero(~is_asked & ~np.isin(np.arange(len(self)), self.labels))

    @cached_property
    def labels(self) -> np.ndarray:
        """Of the evidence's rows; -1 for a new kind."""
        labels = self.membership.argmax(1)
        return np.where(labels < len(self), labels, -1)

    @cached_property
    def targets(self) -> np.ndarray:
        """Of the regression's support: the corner of each one's group, on a simplex about 0."""
        support = self.regression.support
        return _centred(_members(support, self.evidence, self.anchors, self.membership))

    @cached_property
    def _coefficients(self) -> np.ndarray:
        return self.regression.inverse @ self.targets

    @cached_property
    def scores(self) -> np.ndarray:
        """(n, groups): how well each series of the pool fits each group, by the answers alone."""
        return self.regression.predict(self._coefficients)

    def exemplars(self, group: int) -> np.ndarray:
        """The rows that are surely in a group, its anchor first."""
        sureness, anchor = self.membership[:, group], self.anchors[group]
        sure = np.flatnonzero(sureness > c.SURE)
        rows = self.evidence.rows[sure[(-sureness[sure]).argsort(stable=True)]]
        return np.append(anchor, rows[rows != anchor])

    @cached_property
    def sums(self) -> np.ndarray:
        """Of the sample's points in each group. A sum is longer the tighter its group is."""
        geometry, cross = self.hyper.geometry, self.hyper.to_sample(self.regression)
        scores = cross.T @ self.hyper.kernel.views.tensor(self._coefficients)
        return sums_by(scores.numpy(force=True).argmax(1), geometry.sampled, len(self))

    @cached_property
    def score(self) -> float:
        """Equation 4: the one figure by which groupings are compared."""
        lengths = np.linalg.norm(self.sums, axis=1)
        prior = float(self._prior_score(lengths.sum(), len(self)))
        if len(self) <= (self.hyper.problem.n_clusters or 0):
            # Or one series could make up the number, while another group took two kinds.
            is_token = lengths[len(self.evidence.identities) :] < c.TOKEN * lengths.mean()
            prior -= c.MISCOUNT * is_token.sum()
        return self.marginals.log_evidence + prior

    def _prior_score(self, length: float | np.ndarray, count: int) -> np.ndarray:
        """The terms that no answer enters, given the total length of the groups' sums."""
        scatter = 1.01 - length / len(self.hyper.geometry.sample)
        miscount = abs(count - (self.hyper.problem.n_clusters or count))
        cost = c.GROUP_COST * min(len(self.evidence) / c.MANY_ROWS, 1) ** 2
        penalty = c.COUNT_EXPONENT * math.log(count) + cost * count + c.MISCOUNT * miscount
        weight = c.COMPACTNESS + c.COMPACTNESS_GROWTH * len(self.evidence)
        return -weight * np.log(scatter) - penalty

    @cached_property
    def merge_gains(self) -> np.ndarray:
        """Above the diagonal, about what the score gains if two groups become one."""
        sums, count = self.sums, len(self)
        if count < 2:
            return np.full((1, 1), -np.inf)
        lengths = np.linalg.norm(sums, axis=1)
        joined = np.sqrt((lengths[:, None] ** 2 + lengths**2 + 2 * sums @ sums.T).clip(0))
        after = self._prior_score(lengths.sum() - lengths[:, None] - lengths + joined, count - 1)
        gains = after - self._prior_score(lengths.sum(), count) + self.log_odds_same
        return np.where(np.tri(count, dtype=bool), -np.inf, gains)

    @cached_property
    def log_odds_same(self) -> np.ndarray:
        """What the answers say for two groups being one kind. Only sure members speak for one."""
        evidence, sure = self.evidence, self.membership[:, :-1]
        sure = np.where(sure > 0.5, sure, 0) ** 2
        signs = evidence.signs * self.hyper.trust_in(evidence)
        votes = (sure[evidence.a].T * signs) @ sure[evidence.b]
        odds = self.hyper.answer_weight * (votes + votes.T)
        odds[: len(evidence.identities), : len(evidence.identities)] = -np.inf
        np.fill_diagonal(odds, -np.inf)
        return odds

    @cached_property
    def prior_same(self) -> np.ndarray:
        """For two groups, the chance that they are one kind: the nearer, the likelier."""
        centres = unit(self.sums + 1e-3 * self.hyper.geometry.points[self.anchors])
        rank = (-(centres @ centres.T) + 9 * np.eye(len(self))).argsort(1).argsort(1) + 1
        prior = c.NEIGHBOURS_ALIKE / (rank * rank.T) ** c.RANK_DECAY
        if given := self.hyper.problem.n_clusters:
            prior *= 2 if len(self) > given else c.GIVEN_ALIKE
        np.fill_diagonal(prior, 0)
        return prior

    @cached_property
    def chance_same(self) -> np.ndarray:
        """That chance, given the answers."""
        odds = self.prior_same / (1 - self.prior_same) * np.exp(self.log_odds_same.clip(max=30))
        return odds / (1 + odds)

    def refitted(self) -> Hyperparameters:
        """The weights, noise, sharpness and error rate that suit these groups (equation 5)."""
        evidence, marginals, hyper = self.evidence, self.marginals, self.hyper
        rows = np.union1d(evidence.sample(c.WEIGHED_ROWS), self.anchors[:64])
        members = _members(rows, evidence, self.anchors, self.membership)
        # A group with no member here would be a constant target, which flatters narrow views.
        members, kernel = members[:, members.sum(0) > 0.5], hyper.kernel
        if members.shape[1] > 1:
            prior = hyper.problem.prior_weights(evidence.n_answers)
            kernel = kernel.fitted(rows, _centred(members), prior)
        fallible = ~evidence.certain_group & evidence.is_asked
        mistakes = marginals.wrong_pair[~evidence.certain_pair].sum()
        mistakes += marginals.wrong_group[fallible].sum() + c.ERROR_RATE * c.ERROR_STRENGTH
        n_fallible = (~evidence.certain_pair).sum() + evidence.named[fallible].sum()
        error_rate = min(mistakes / (n_fallible + c.ERROR_STRENGTH), c.MOST_ERRORS)
        tested = np.flatnonzero(~self.is_anchor)
        missed = 1 - self.membership[tested, self.left_out[tested].argmax(1)]
        atypical = c.ATYPICAL * (missed.sum() / c.MISSED + 2) / (len(missed) + 2)
        sharpness = self.fit_sharpness(atypical)
        hyper = replace(hyper, kernel=kernel, sharpness=sharpness, atypical=atypical)
        return replace(hyper, error_rate=error_rate, error_rates=self._fit_error_rates())

    def _fit_error_rates(self) -> dict[str, float]:
        """Of several annotators. Believing a careless one less shows more of their errors."""
        groups, evidence, rates = self, self.evidence, dict[str, float]()
        for turn in range(c.RATE_ROUNDS if len(evidence.annotators) > 1 else 0):
            if turn:
                hyper, found = replace(self.hyper, error_rates=rates), groups.membership
                groups = self.infer(hyper, evidence, self.regression, self.anchors, found, 1)
            n_wrong, n_given = groups._mistakes()
            fitted = (n_wrong + c.ERROR_RATE * c.RATE_STRENGTH) / (n_given + c.RATE_STRENGTH)
            fitted = fitted.clip(max=c.WORST_RATE).tolist()
            rates = dict(zip(evidence.annotators, fitted, strict=True))
        return rates

    def _mistakes(self) -> tuple[np.ndarray, np.ndarray]:
        """Of each annotator, the expected number of wrong answers, and of all that could be."""
        evidence, count = self.evidence, len(self.evidence.annotators)
        fallible = ~evidence.certain_group & evidence.is_asked
        named, membership = evidence.named_by[:, fallible], self.membership[fallible]
        n_given = named.sum((1, 2))
        n_right = (named[:, :, :-1] * membership[:, : len(evidence.identities)]).sum((1, 2))
        by, wrong = (
            one[~evidence.certain_pair] for one in (evidence.pair_by, self.marginals.wrong_pair)
        )
        n_given += np.bincount(by, minlength=count)
        n_right += np.bincount(by, 1 - wrong, count)
        for annotator, was_right in evidence.answers.marked:
            n_given[at := evidence.annotators.index(annotator)] += 1
            n_right[at] += was_right
        return n_given - n_right, n_given

    def fit_sharpness(self, atypical: float) -> float:
        """That with which the other series best foretell what the answers say of each."""
        steps = np.linspace(-3, 3, 13)
        sharpness = c.SHARPNESS * np.exp(c.SHARPNESS_SPREAD * steps)
        tested = np.flatnonzero(self.is_tested)
        likelihood = softmax(self.marginals.log_likelihood[tested, :-1])
        foretold = chances(self.left_out[tested], sharpness[:, None, None], atypical)
        fit = np.log((foretold * likelihood).sum(2)).sum(1) - steps**2 / 2
        return float(np.exp(softmax(fit) @ np.log(sharpness)))


def _members(
    rows: np.ndarray, evidence: Evidence, anchors: np.ndarray, membership: np.ndarray
) -> np.ndarray:
    """The membership of rows that are anchors or in the evidence, without "a new kind"."""
    members = np.vstack([membership[:, :-1], np.zeros(len(anchors))])[evidence.places(rows)]
    at, groups = np.nonzero(rows[:, None] == anchors)
    members[at] = 0
    members[at, groups] = 1
    return members


def _centred(members: np.ndarray) -> np.ndarray:
    return members - 1 / max(members.shape[1], 2)


def corners(count: int) -> np.ndarray:
    """The scores of a series that is surely in each group."""
    return _centred(np.eye(count))
