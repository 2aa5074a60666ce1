"""The label of every series of X for one set of answers, worked out as far as it is needed."""

import threading
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from datc.active.pool import Pool, Pools, Settings, shuffled
from datc.answers.answer import Answers, Rows
from datc.assessment import is_off
from datc.data.panel import Panel, check_panel
from datc.networks.clustering import ClusterNetwork
from datc.posterior.result import Accuracy, Posterior
from datc.prediction import assess_with, chances_with
from datc.training.threads import all_on_one_thread
from datc.windows.smoothing import Smoothing, do_overlap, regular_windows

_REACH, _MOST_STRETCHES = 16, 200  # windows on either side of one, and of how many answered ones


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
    verdicts: dict[Any, Any] = field(default_factory=dict)  # of each round of checks


@all_on_one_thread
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
        self._pool: Pool | None = None  # if it has more rows than the answers call for
        self.smoothing: Smoothing | None = None  # once all are labelled

    @property
    def pool(self) -> Pool:
        return self._look()[0]

    @property
    def posterior(self) -> Posterior:
        return self._look()[1]

    @cached_property
    def own_answers(self) -> Answers:
        """Without those about an earlier model's series."""
        settings = self._shared.settings
        return self.answers.within(len(settings.panel)) if settings.carried else self.answers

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

    def without(self, questions: Collection[Rows]) -> "Labelling":
        """By the same learner, as if these had never been asked. It leaves no trace."""
        shared = self._shared
        other = Labelling(Shared(shared.settings, shared.pools), self.answers.without(questions))
        other._pool = self._pool or shared.pools.covering(self.answers)
        if shared.settings.taught(other.answers) == shared.settings.taught(self.answers):
            other._looked, other._network = self._look(), self._network
        return other

    def of_rows(self, rows: np.ndarray) -> np.ndarray:
        """The labels of a few series, without labelling all of a large X."""
        if self.is_labelled:
            return self.of_all().labels[rows]
        settings, found = self._shared.settings, self._with_pool(self._unlabelled())
        if self.is_smoothed:
            # Stretches around them stand in for the recordings.
            placed, sources = self._placed(), settings.panel.sources
            middles = [*rows, *shuffled(placed.keys() - self.answers.corrected)[:_MOST_STRETCHES]]
            near = np.add.outer(middles, np.arange(-_REACH, _REACH + 1))
            near = np.unique(near.clip(0, len(settings.panel) - 1))
            panel = check_panel(settings.panel.data.take(near))  # type: ignore[union-attr]
            panel = replace(panel, sources=sources and sources.take(near))
            chances, at = self._infer(panel)[0], {row: at for at, row in enumerate(near.tolist())}
            placed = {at[row]: cluster for row, cluster in placed.items() if row in at}
            picked = [at[row] for row in self.answers.corrected if row in at]
            if smoothing := Smoothing.fit(chances, panel, placed, picked, settings.min_duration):
                chances = smoothing(chances, panel)
            found.labels[near] = chances.argmax(1)
        elif len(outside := rows[found.labels[rows] < 0]):
            found.labels[outside] = self._infer(settings.panel.take(outside))[0].argmax(1)
        return self._with_answers(found).labels[rows]

    def is_counted(self) -> np.ndarray:
        """A new mask of the series that get a label: the usable ones that are not junk."""
        mask = self._usable()
        mask[list(self.answers.excluded)] = False
        return mask

    def identities(self, named: Iterable[str] = ()) -> dict[int, list[str]]:
        """Of each cluster; of several, the one with most answers first, or else the last named."""
        n_answers = Counter(one.group for one in self.answers.groups)
        recency = {group: at for at, group in enumerate(named)}
        clusters, found = self.posterior.clusters, dict[int, list[str]]()
        for group in sorted(
            clusters, key=lambda one: (-n_answers[one], -recency.get(one, -1), one)
        ):
            found.setdefault(clusters[group], []).append(group)
        return found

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
            pool = self._pool or self._shared.pools.covering(self.answers)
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
        if self.is_labelled and not self._is_final:
            return self._as_chances(self._unlabelled())
        chances, strangeness = self._infer(self._shared.settings.panel)
        self._unfamiliar[:] = is_off(strangeness).any(1)
        return chances

    def _infer(self, panel: Panel) -> list[np.ndarray]:
        """The network's chances, and the strangeness."""
        settings = self._shared.settings
        parts = chances_with(self.network, panel, settings.preparation, settings.run)
        return [np.concatenate(each) for each in zip(*parts, strict=True)]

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
        least, answers = self._shared.settings.min_duration, self.answers
        self.smoothing = Smoothing.fit(
            chances, panel, self._placed(), answers.corrected, least, answers.excluded
        )
        if self.smoothing is None:
            return self._with_pool(Labelled(chances.argmax(1), chances.max(1).astype(float)))
        chances = self.smoothing(chances, panel)
        return self._with_answers(Labelled(chances.argmax(1), chances.max(1).astype(float)))

    def _placed(self) -> dict[int, int]:
        pool, posterior = self._look()
        placed = posterior.placed.items()
        return {int(pool.rows[row]): to for row, to in placed if pool.in_X[row]} | self._certain()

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
        """With the checks that the learner does not get."""
        settings, clusters, answers = self._shared.settings, self.posterior.clusters, self.answers
        untaught = answers.checks - settings.taught(answers).checks
        certain = {
            row: clusters[group]
            for row, group, certain in answers.groups
            if certain or (row, None) in untaught
            if group in clusters and row < len(settings.panel)
        }
        # The model may have let a series go with a part that was split off since.
        position, placed = self.pool.position, self.posterior.placed
        older = {row for _, row in answers.lumped} & certain.keys() & position.keys()
        return certain | {row: placed.get(position[row], certain[row]) for row in older}

    def _with_answers(self, found: Labelled) -> Labelled:
        labels, confidence = found
        clusters, in_pool = self.posterior.clusters, self.pool.position
        gone = {
            row
            for part, row in self.answers.lumped
            if row < len(labels) and labels[row] == clusters.get(part)
        }
        for row, cluster in self._certain().items():
            if row not in gone or row in in_pool:
                labels[row], confidence[row] = cluster, 1
        left_out = ~self.is_counted()
        labels[left_out], confidence[left_out] = -1, 0
        return found
