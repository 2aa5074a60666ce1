"""The label of every series of X for one set of answers, worked out as far as it is needed."""

import threading
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from datc.active.pool import Pool, Pools, Settings
from datc.answers.answer import Answers
from datc.assessment import is_off
from datc.networks.clustering import ClusterNetwork
from datc.posterior.result import Accuracy, Posterior
from datc.prediction import assess_with, chances_with
from datc.windows.smoothing import Smoothing, do_overlap, regular_windows


class Labelled(NamedTuple):
    """Of every row of X: -1 and 0 where it is excluded or unusable."""

    labels: np.ndarray
    confidence: np.ndarray


@dataclass
class Shared:
    """What lasts from one moment of an interview to the next."""

    settings: Settings
    pools: Pools
    latest: Labelled | None = None  # the last labels that were worked out in full
    accuracies: dict[int, Accuracy] = field(default_factory=dict)  # by the number of answers


class Labelling:
    """The posterior labels the pool, and its network the rest. Any thread may use it."""

    def __init__(self, shared: Shared, answers: Answers) -> None:
        self._shared, self.answers = shared, answers
        self._lock = threading.RLock()
        self._looked: tuple[Pool, Posterior] | None = None
        self._labelled: Labelled | None = None
        self._pool_labels: np.ndarray | None = None
        self._network: ClusterNetwork | None = None
        self._unfamiliar = np.zeros(len(shared.settings.panel), bool)  # as the network finds them
        self._is_final = False
        self.smoothing: Smoothing | None = None  # once all are labelled

    @property
    def pool(self) -> Pool:
        return self._look()[0]

    @property
    def posterior(self) -> Posterior:
        return self._look()[1]

    @property
    def network(self) -> ClusterNetwork:
        with self._lock, self.pool.thinking:
            if self._network is None:
                self._network = self.pool.learner.draft(self.pool.local(self.answers))
            return self._network

    @property
    def is_labelled(self) -> bool:
        """Whether `of_all` is at hand without running the network."""
        return self._labelled is not None or bool(self.pool.in_X.sum() >= self._usable().sum())

    @property
    def is_smoothed(self) -> bool:
        """Whether the series are windows whose neighbours may bear on their labels."""
        return regular_windows(self._shared.settings.panel) is not None

    def finished(self) -> "Labelling":
        """The same after the learner's final training."""
        final = Labelling(self._shared, self.answers)
        pool = self._shared.pools.covering(self.answers)
        with pool.thinking:
            final._network, posterior = pool.learner.finish(pool.local(self.answers))
        final._looked, final._is_final = (pool, posterior), True
        return final

    def of_all(self, refresh: bool = True) -> Labelled:
        """Unless refreshed, a series outside the pool follows its last cluster, or has none yet.

        A window that others overlap follows its neighbours in the pool instead.
        """
        if not refresh and not self.is_labelled:
            if self._overlaps:
                return self._from_neighbours
            if self._shared.latest is None:
                return self._with_pool(self._unlabelled())
            carried = self._carried_over(self._shared.latest)
            return (
                self._smoothed(self._as_chances(carried))
                if self.is_smoothed
                else self._with_pool(carried)
            )
        with self._lock:
            if self._labelled is None:
                found = (
                    self._smoothed(self._chances())
                    if self.is_smoothed
                    else self._with_pool(self._predicted())
                )
                self._shared.latest = self._labelled = found
            return self._labelled

    def unfamiliar(self) -> np.ndarray:
        """The mask of the series that are unlike the others, without those left out."""
        labels, unfamiliar = self.of_all().labels, self._unfamiliar.copy()
        if (strangeness := self.network.pool_strangeness) is not None:
            self.pool.scatter(is_off(strangeness.numpy(force=True)), unfamiliar)
        return unfamiliar & (labels >= 0)

    def pool_labels(self) -> np.ndarray:
        """The labels of the pool's rows, which need no network; -1 for carried series."""
        if self.is_smoothed and self.is_labelled:
            return self.pool.gather(self.of_all().labels)
        if self._pool_labels is None:
            self._pool_labels = self.pool.gather(self._with_pool(self._unlabelled()).labels)
        return self._pool_labels

    def sizes(self) -> np.ndarray:
        """Of each cluster. Without labels for all, scaled from the unbiased part of the pool."""
        n_clusters = len(self.posterior.centres)

        def count(labels: np.ndarray) -> np.ndarray:
            return np.bincount(labels[labels >= 0], minlength=n_clusters)

        if self.is_labelled or self._overlaps:
            return count(self.of_all(refresh=False).labels)
        known = count(self._with_pool(self._unlabelled()).labels)
        shares = count(self.pool_labels()[self.pool.uniform])
        total = self._usable().sum() - len(self.answers.excluded)
        return np.maximum(np.rint(shares * total / max(shares.sum(), 1)).astype(int), known)

    @property
    def _overlaps(self) -> bool:
        return do_overlap(self._shared.settings.panel)

    @cached_property
    def _from_neighbours(self) -> Labelled:
        """Smoothed as the final labels are, since that can change a cluster's size severalfold."""
        pool, posterior = self._look()
        rows, known = pool.rows[pool.in_X], posterior.probabilities[pool.in_X]
        order, everyone = rows.argsort(), np.arange(len(self._shared.settings.panel))
        columns = [np.interp(everyone, rows[order], column) for column in known[order].T]
        return self._smoothed(np.column_stack(columns))

    def _look(self) -> tuple[Pool, Posterior]:
        if self._looked is None:
            pool = self._shared.pools.covering(self.answers)
            self._looked = pool, pool.look(pool.local(self.answers))
        return self._looked

    def _usable(self) -> np.ndarray:
        return self._shared.settings.panel.usable

    def _unlabelled(self) -> Labelled:
        n_series = len(self._shared.settings.panel)
        return Labelled(np.full(n_series, -1), np.zeros(n_series))

    def _predicted(self) -> Labelled:
        if self.is_labelled:
            return self._unlabelled()
        settings = self._shared.settings
        found = assess_with(self.network, settings.panel, settings.preparation, settings.run)
        self._unfamiliar = found.unfamiliar
        return Labelled(found.labels, found.confidence)

    def _chances(self) -> np.ndarray:
        """Of each cluster for every row, from the network where the posterior is not enough."""
        settings = self._shared.settings
        if self.is_labelled and not self._is_final:
            return self._as_chances(self._unlabelled())
        parts = chances_with(self.network, settings.panel, settings.preparation, settings.run)
        chances, strangeness = map(np.concatenate, zip(*parts, strict=True))
        self._unfamiliar[:] = is_off(strangeness).any(1)
        return chances

    def _as_chances(self, labelled: Labelled) -> np.ndarray:
        labels, confidence = labelled
        n_clusters = len(self.posterior.centres)
        chances = np.repeat((1 - confidence[:, None]) / max(n_clusters - 1, 1), n_clusters, axis=1)
        chances[np.arange(len(labels)), labels] = confidence
        return chances

    def _smoothed(self, chances: np.ndarray) -> Labelled:
        """In the end from the network's chances alone, so that `predict` finds the same."""
        (pool, posterior), panel = self._look(), self._shared.settings.panel
        if not self._is_final:
            pool.scatter(posterior.by_values, chances)
        placed = {
            int(pool.rows[row]): cluster
            for row, cluster in posterior.placed.items()
            if pool.in_X[row]
        }
        placed |= self._certain()
        least, answers = self._shared.settings.min_duration, self.answers
        self.smoothing = Smoothing.fit(
            chances, panel, placed, answers.corrected, least, answers.excluded
        )
        if self.smoothing is None:
            return self._with_pool(Labelled(chances.argmax(1), chances.max(1).astype(float)))
        chances = self.smoothing(chances, panel)
        return self._with_answers(Labelled(chances.argmax(1), chances.max(1).astype(float)))

    def _carried_over(self, earlier: Labelled) -> Labelled:
        """Each earlier cluster goes where most of its series in the pool have gone."""
        before, now = self.pool.gather(earlier.labels), self.posterior.labels
        moves = np.zeros((earlier.labels.max() + 2, len(self.posterior.centres)), int)
        np.add.at(moves, (before, now), 1)
        heir = np.append(moves[:-1].argmax(1), -1)
        return Labelled(heir[earlier.labels], earlier.confidence.copy())

    def _with_pool(self, outside: Labelled) -> Labelled:
        """The posterior outranks the network, and what is certain outranks both."""
        (labels, confidence), (pool, posterior) = outside, self._look()
        pool.scatter(posterior.labels, labels)
        pool.scatter(posterior.confidence, confidence)
        return self._with_answers(outside)

    def _certain(self) -> dict[int, int]:
        clusters, answers = self.posterior.clusters, self.answers.groups
        n_series = len(self._shared.settings.panel)
        return {
            row: clusters[group]
            for row, group, certain in answers
            if certain and group in clusters and row < n_series
        }

    def _with_answers(self, found: Labelled) -> Labelled:
        labels, confidence = found
        for row, cluster in self._certain().items():
            labels[row], confidence[row] = cluster, 1
        left_out = ~self._usable()
        left_out[list(self.answers.excluded)] = True
        labels[left_out], confidence[left_out] = -1, 0
        return found
