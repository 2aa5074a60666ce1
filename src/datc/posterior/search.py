"""The best solution for a set of answers: several starts, then moves that split and merge."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property

import numpy as np

from datc.answers.answer import Answers
from datc.answers.standing import MAX_GROUPS
from datc.posterior import priors
from datc.posterior.evidence import Evidence
from datc.posterior.geometry import sums_by
from datc.posterior.model import Model, Problem
from datc.posterior.solution import Solution, infer
from datc.posterior.starts import RESOLUTIONS, from_linked_sets

_MOST_TRIES = 24
_TRIES_OF_A_KIND = 3
_STRAY = 0.3  # the cosine distance from its anchor at which a set is tried as a group of its own
_HOPELESS = -3.0  # a merge whose gain in score is estimated below this is not tried

Move = tuple[Hashable, np.ndarray]


def solve(problem: Problem, answers: Answers) -> Solution:
    """It depends on nothing but its arguments, and so not on the order of the answers."""
    evidence = Evidence(answers)
    model = Model.prior(problem, answers.excluded, evidence.n_answers)
    rng = np.random.default_rng(problem.seed)
    first = Search(model, evidence, rng)
    found = first.best(first.starts(shake=0))
    if not len(evidence):
        return found
    second = Search(found.refitted(), evidence, rng)
    return second.best([found.labels, *second.starts(shake=0.5)])


class Search:
    """Solutions under one model. A start or a move gives a label to each row of the evidence.

    Without `guess`, the data add no groups of their own.
    """

    def __init__(
        self, model: Model, evidence: Evidence, rng: np.random.Generator, guess: bool = True
    ) -> None:
        self._model, self._evidence, self._rng, self._guess = model, evidence, rng, guess
        self._given, self._n_named = model.problem.n_clusters, len(evidence.identities)
        self._regression = model.regression(evidence.rows[evidence.sample()])

    def starts(self, shake: float) -> Iterator[np.ndarray]:
        evidence = self._evidence
        if not len(evidence.a):  # `best` needs none
            return
        if self._given and not self._n_named:
            yield (self._points @ self._data_centres.T).argmax(1)
        for resolution in RESOLUTIONS:
            order = np.exp(self._rng.normal(0, shake, len(evidence)))
            most = self._given or MAX_GROUPS
            yield from_linked_sets(evidence, self._points, most, resolution, order)

    def best(self, starts: Iterable[np.ndarray], most_tries: int = _MOST_TRIES) -> Solution:
        """Climb from the best start, by the first move that raises the score."""
        if not len(self._evidence.a):  # group answers leave nothing to choose
            return self.settle(self._evidence.group)
        found = max(map(self.settle, starts), key=lambda one: one.score)
        tried: set[Hashable] = set()
        while len(tried) < most_tries:
            moves = (move for move in self._moves(found) if move[0] not in tried)
            name, labels = next(moves, (None, None))
            if labels is None:
                break
            tried.add(name)
            other = self.settle(labels, None if self._given else found.anchors[found.unasked])
            found = max(found, other, key=lambda one: one.score)
        return found

    def settle(self, labels: np.ndarray, unasked: np.ndarray | None = None) -> Solution:
        """The solution that grows from these labels, of which -1 is "a new kind"."""
        evidence, named = self._evidence, self._evidence.group >= 0
        labels = np.where(named, evidence.group, labels)
        unnamed = labels >= self._n_named
        labels[unnamed] = self._n_named + np.unique(labels[unnamed], return_inverse=True)[1]
        anchors = self._anchors(labels)
        anchors = np.append(anchors, self._unasked(labels) if unasked is None else unasked)
        membership = np.eye(len(anchors) + 1)[labels]
        return infer(self._model, evidence, self._regression, anchors, membership)

    @cached_property
    def _points(self) -> np.ndarray:
        return self._model.geometry.points[self._evidence.rows]

    @cached_property
    def _data_centres(self) -> np.ndarray:
        count = self._given or self._model.problem.suggested_count
        restarts = 2 if len(self._evidence) else 6
        return self._model.geometry.centres(count, self._points[:0], self._rng, restarts)

    def _anchors(self, labels: np.ndarray) -> np.ndarray:
        """Each group's best attested member."""
        evidence, count = self._evidence, labels.max(initial=-1) + 1
        members = np.arange(count)[:, None] == labels
        standing = np.zeros(len(evidence))
        if len(evidence.a):
            standing += evidence.degree + self._model.geometry.typicality[evidence.rows]
        if self._n_named:  # of those that were given the name, the one that the others bear out
            targets = members[:, self._regression.position[evidence.rows] >= 0].T - 1 / count
            fit = (self._regression.left_out(targets, evidence.rows) * members.T).sum(1)
            standing = np.where(
                evidence.group < 0, standing, 1e6 + 9 * evidence.certain_group + fit
            )
        return evidence.rows[[np.where(own, standing, -np.inf).argmax() for own in members]]

    def _unasked(self, labels: np.ndarray) -> np.ndarray:
        """Anchors for the clusters of the data that no answer has touched."""
        held = labels.max(initial=-1) + 1
        if held and not self._guess:
            return np.zeros(0, int)
        geometry, free = self._model.geometry, self._model.included.copy()
        free[self._evidence.rows] = False
        if not self._guess:
            return geometry.medoids(geometry.points[geometry.sample].mean(0)[None], free)
        if not held:
            return geometry.medoids(self._data_centres, free)
        if not self._given:
            return geometry.medoids(self._untouched_kinds(labels), free)
        if held >= self._given:
            return np.zeros(0, int)
        sums = sums_by(labels[labels >= 0], self._points[labels >= 0], held)
        return geometry.medoids(geometry.centres(self._given - held, sums, self._rng, 2), free)

    def _untouched_kinds(self, labels: np.ndarray) -> np.ndarray:
        """The centres without an answer, if most of those with one were a kind of their own."""
        centres, placed = self._data_centres, labels >= 0
        counts = np.zeros((len(centres), labels.max() + 1))
        np.add.at(counts, ((self._points[placed] @ centres.T).argmax(1), labels[placed]), 1)
        is_touched = counts.any(1)
        n_alone = (np.bincount(counts[is_touched].argmax(1)) == 1).sum()
        return centres[~is_touched & (n_alone + 1 > priors.OWN_KIND * (is_touched.sum() + 1))]

    def _moves(self, solution: Solution) -> Iterator[Move]:
        labels, count = solution.labels, solution.n_groups
        if count < MAX_GROUPS:
            node = self._evidence.node
            for place in _best_few(solution.membership[:, -1], 0.5):
                yield ("open", place), np.where(node == node[place], count, labels)
        gains = merge_gains(solution)
        gains[solution.unasked] = gains[:, solution.unasked] = -np.inf
        for at in _best_few(gains.ravel(), _HOPELESS):
            kept, gone = divmod(at, count)
            name = "merge", solution.anchors[kept], solution.anchors[gone]
            yield name, np.where(labels == gone, kept, labels)
        for at in _best_few(solution.marginals.wrong_pair * ~self._evidence.same, 0.5):
            yield ("split", at), self._split(labels, at, count)
        if count < MAX_GROUPS:
            sets = self._evidence.linked_sets(self._evidence.same)
            for one in _best_few(self._strays(solution, sets), _STRAY):
                yield ("part", one), np.where(sets == one, count, labels)

    def _strays(self, solution: Solution, sets: np.ndarray) -> np.ndarray:
        """How unlike its group's anchor each linked set is, and more so if it is large."""
        anchors = self._model.geometry.points[solution.anchors[solution.labels]]
        misfit = np.bincount(sets, 1 - (self._points * anchors).sum(1)) / np.sqrt(np.bincount(sets))
        misfit[sets[solution.is_anchor | (self._evidence.group >= 0)]] = 0
        return misfit

    def _split(self, labels: np.ndarray, pair: int, new: int) -> np.ndarray:
        """Part a group between the two ends of a "different" within it."""
        evidence = self._evidence
        a, b = evidence.a[pair], evidence.b[pair]
        a, b = (b, a) if evidence.group[a] >= 0 else (a, b)  # the named end stays
        inside = labels == labels[a]
        field = self._points @ (self._points[a] - self._points[b]) / 2 - 9 * (evidence.group >= 0)
        field[[a, b]] = 99, -99
        side = np.tanh(field) * inside * (np.abs(field) > 1)
        for _ in range(4):
            side = np.tanh(evidence.votes @ side + field) * inside
        return np.where(side > 0, new, labels)


def merge_gains(solution: Solution) -> np.ndarray:
    """Above the diagonal, about what the score gains if two groups become one."""
    sums, count = solution.sums, solution.n_groups
    if count < 2:
        return np.full((1, 1), -np.inf)
    lengths = np.linalg.norm(sums, axis=1)
    joined = np.sqrt((lengths[:, None] ** 2 + lengths**2 + 2 * sums @ sums.T).clip(0))
    after = solution.prior_score(lengths.sum() - lengths[:, None] - lengths + joined, count - 1)
    gains = after - solution.prior_score(lengths.sum(), count) + solution.log_odds_same
    return np.where(np.tri(count, dtype=bool), -np.inf, gains)


def _best_few(values: np.ndarray, least: float) -> list[int]:
    found = np.flatnonzero(values > least)
    return found[(-values[found]).argsort(stable=True)[:_TRIES_OF_A_KIND]].tolist()
