"""Checks: questions about series drawn at random, judged by a model that has not learnt them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from datc.active.accuracy import Clusters, Measurement, Round
from datc.active.labelling import Labelling, Shared
from datc.answers.answer import Answers, Rows, as_question, series_of, unordered
from datc.answers.standing import Standing, Step

SCREEN = 30  # checks at a time: so many without an error show an accuracy of 0.9
ENOUGH = 0.9  # the low end that is enough, unless the user has set another
_HELD_OUT, _MOST_FOLDS = 0.2, 4  # the share of the answers that a judging model may lack
_MOST_ROUNDS = 40  # each takes a fit or more when a log is opened
_DRIFT = 0.3  # once the share d of the labels has changed, a round counts as at most (this / d)²
_FEWEST_ANSWERS = 10  # before checks are advised
_MARGIN = 0.4  # of the way from the target to 1, at which more checks are likely to show it
_LONG_UNCHECKED = 80  # answers, after which checks are advised whatever the model thinks


class Verdicts(NamedTuple):
    """Of one round. They do not change with later answers."""

    is_right: np.ndarray
    tested: list[str | int | None]  # each check's cluster, by its identity or by a member's row
    n_open: int
    labels: np.ndarray  # of the pool's unbiased sample, when the round ended


class Placed:
    """The series that answers have put into their cluster, and which therefore count as right."""

    def __init__(self, labelling: Labelling) -> None:
        self._labelling, answers, posterior = labelling, labelling.answers, labelling.posterior
        rows, labels = labelling.pool.rows, labelling.pool_labels()
        label = dict(zip(rows.tolist(), labels.tolist(), strict=True))
        said = ((row, posterior.clusters.get(group or "")) for row, group, _ in answers.groups)
        self.clusters = {
            row: cluster
            for row, cluster in said
            if cluster is not None and label.get(row, cluster) == cluster
            if row not in answers.guessed
        }
        # Pairs place only the largest set that they link in a cluster: another may be another kind.
        self.sets: dict[int, list[int]] = {}
        for linked in sorted(posterior.believed.sets, key=len):
            parts = defaultdict(list)
            for member in linked:
                parts[int(labels[member])].append(member)
            for cluster, members in parts.items():
                if cluster >= 0 and len(members) >= len(self.sets.get(cluster, ())):
                    self.sets[cluster] = members
        for cluster in self.sets.keys() - self.clusters.values():
            self.clusters |= dict.fromkeys(rows[self.sets[cluster]].tolist(), cluster)
        self.is_open = labelling.is_counted()
        self.is_open[list(self.clusters)] = False

    def references(self, cluster: int) -> list[int]:
        """The members of a cluster to compare a series with: placed and typical ones first."""
        labelling = self._labelling
        members = np.flatnonzero(labelling.pool_labels() == cluster)
        rows, distances = labelling.pool.rows[members], labelling.posterior.distances_to(cluster)
        return rows[np.lexsort((distances[members], self.is_open[rows]))[:SCREEN]].tolist()

    def chance_same(self) -> np.ndarray:
        """That two clusters are one kind. Without a model of that, any other is as likely."""
        posterior = self._labelling.posterior
        if posterior.chance_same is not None:
            return posterior.chance_same
        count = len(posterior.centres)
        chance = np.full((count, count), 1 / count)
        for first, members in self.sets.items():
            for second, others in self.sets.items():
                if (same := posterior.believed.implied(members[0], others[0])) is not None:
                    chance[first, second] = same
        return chance


def draw_checks(
    shared: Shared, labelling: Labelling, question: str, count: int, taken: set[int], annotator: str
) -> list[Rows]:
    """About the next open series in the annotator's random order, so that no restart draws others.

    A pair sets the series beside a member of its cluster. Those that are `taken` are passed over.
    """
    placed, answers = Placed(labelling), labelling.own_answers
    is_open = placed.is_open.copy()
    is_open[[*taken, *(row for row, _ in answers.checks)]] = False
    if question == "group":  # an unsure or doubted answer is not asked for again
        is_open[[row for row, _, _ in answers.groups if row not in answers.guessed]] = False
    order = _order(shared, annotator)
    rows = order[is_open[order]][:count].tolist()
    if question == "group" or not rows:
        return [(row, None) for row in rows]
    clusters = labelling.of_rows(np.array(rows)).tolist()
    references = {cluster: placed.references(cluster) for cluster in set(clusters)}
    asked, drawn = set(answers.asked), list[Rows]()
    for row, cluster in zip(rows, clusters, strict=True):
        others = (one for one in references[cluster] if one != row)
        if (other := next((b for b in others if unordered(row, b) not in asked), None)) is not None:
            drawn.append((row, other))
            asked.add(unordered(row, other))
    return drawn


def in_drawn_order(shared: Shared, checks: Iterable[Rows], annotator: str) -> list[Rows]:
    ranks = _order(shared, annotator).argsort()
    return sorted(checks, key=lambda rows: ranks[rows[0]])


def _order(shared: Shared, annotator: str) -> np.ndarray:
    return shared.pools.check_rng(annotator).permutation(len(shared.settings.panel))


class Checking:
    """What the checks say of one labelling, and whether to make more."""

    def __init__(self, shared: Shared, standing: Standing, labelling: Labelling) -> None:
        self._shared, self._standing, self._labelling = shared, standing, labelling
        self.placed, posterior = Placed(labelling), labelling.posterior
        runs = standing.rounds_of_checks()
        rounds, last = list(self._rounds(runs)), runs[-1][-1].number if runs else 0
        self._n_since = sum(step.number > last for step in standing.asked.values())
        answers = labelling.own_answers
        self._n_said = len(answers) - len(answers.guessed)
        self._credit = posterior.credit if self._n_said else 0
        self.is_checked = bool(rounds)
        self.measurement = None
        if rounds or self._credit:
            self.measurement = Measurement(self._clusters(), self._credit, rounds)

    @property
    def is_enough(self) -> bool:
        """Only checks can say so, unless no series is left to check."""
        found = self.measurement
        if found is None or (found.n_open and not self.is_checked):
            return False
        return found.overall.low >= self.target

    @property
    def should_check(self) -> bool:
        """If they are likely to show the target, or the estimate may be too low to go by."""
        if self.is_enough or self._n_said < _FEWEST_ANSWERS or not self.placed.is_open.any():
            return False
        found, target = self.measurement, self.target
        if found and found.within_reach >= target + _MARGIN * self.is_checked * (1 - target):
            return True
        is_hopeful = not (found and self._credit) or found.own_accuracy >= target
        return self._n_since >= (SCREEN if is_hopeful else max(_LONG_UNCHECKED, self._n_said / 2))

    @property
    def target(self) -> float:
        return self._shared.settings.target_accuracy or ENOUGH

    def _clusters(self) -> Clusters:
        labelling, placed = self._labelling, self.placed
        pool, sizes, labels = labelling.pool, labelling.sizes(), labelling.pool_labels()

        def count(clusters: ArrayLike, weights: np.ndarray | None = None) -> np.ndarray:
            return np.bincount(np.asarray(clusters, int), weights, len(sizes))

        n_open = (sizes - count(list(placed.clusters.values()))).clip(0)
        picked = labelling.answers.corrected & placed.clusters.keys()
        is_fair = pool.uniform & (pool.gather(placed.is_open) > 0)
        doubt = 1 - labelling.posterior.confidence[is_fair]
        usual = doubt.mean() if len(doubt) else 0.5
        # One more member of the usual doubt stands in where the sample has none.
        own_rates = (count(labels[is_fair], doubt) + usual) / (count(labels[is_fair]) + 1)
        n_picked = count([placed.clusters[row] for row in picked])
        return Clusters(sizes, n_open, n_picked, own_rates, placed.chance_same())

    def _rounds(self, runs: list[list[Step]]) -> Iterator[Round]:
        shared, standing, labelling = self._shared, self._standing, self._labelling
        if runs and not shared.settings.learns_from_checks:  # so none is out of date
            runs = [[step for run in runs for step in run]]
        pool, known, kept = labelling.pool, shared.verdicts, {}
        is_open, n_series = pool.gather(self.placed.is_open) > 0, shared.settings.panel.usable.sum()
        for run in runs[-_MOST_ROUNDS:]:
            checks = tuple(as_question(step.event.series) for step in run)
            if shared.settings.learns_from_checks:
                key = standing.behind(run).answers, checks
                verdicts = kept[key] = known.get(key) or _cross_validated(shared, *key)
            else:
                verdicts = _judged(labelling, [(labelling.without(checks), checks)])
            fair = is_open[pool.uniform]
            drift = _share_changed(verdicts.labels[fair], _sample_labels(labelling)[fair])
            # Series that joined X since are as unchecked as those whose label has changed.
            drift += max(1 - min(step.event.drawn_from for step in run) / n_series, 0)
            clusters = np.array([self._cluster(one) for one in verdicts.tested])
            weight = 1 / (1 + len(run) * (drift / _DRIFT) ** 2)
            yield Round(verdicts.is_right, clusters, weight, verdicts.n_open)
        shared.verdicts = kept

    def _cluster(self, tested: str | int | None) -> int:
        labelling = self._labelling
        if isinstance(tested, str):
            return labelling.posterior.clusters.get(tested, -1)
        at = labelling.pool.position.get(-1 if tested is None else tested)
        return -1 if at is None else int(labelling.pool_labels()[at])


def _cross_validated(shared: Shared, answers: Answers, checks: tuple[Rows, ...]) -> Verdicts:
    """By the answers up to the round's end. Later ones go where checks failed, and would hide that.

    A pair tests the model that chose its second series, so pairs are held out all at once.
    """
    n_folds = min(math.ceil(len(checks) / (_HELD_OUT * len(answers))), _MOST_FOLDS, len(checks))
    if any(other is not None for _, other in checks):
        n_folds = 1
    whole = Labelling(shared, answers)
    folds = (checks[at::n_folds] for at in range(n_folds))
    return _judged(whole, ((whole.without(fold), fold) for fold in folds))


def _judged(whole: Labelling, folds: Iterable[tuple[Labelling, Sequence[Rows]]]) -> Verdicts:
    """An unsure answer counts as wrong: the person could not confirm the label."""
    said: dict[Rows, bool | str | None] = {one[:2]: one.same for one in whole.answers.pairs}
    said |= {(row, None): group for row, group, _ in whole.answers.groups}
    is_right, tested = list[bool](), list[str | int | None]()
    for judge, checks in folds:
        rows = sorted({row for check in checks for row in series_of(check)})
        label = dict(zip(rows, judge.of_rows(np.array(rows)).tolist(), strict=True))
        identities = judge.identities()
        for a, b in checks:
            if b is None:
                group = identities.get(label[a], [None])[0]
                is_right.append(group is not None and group == said[a, b])
            else:
                is_right.append(bool(said[a, b]) and label[a] == label[b])
            tested.append(group if b is None else b)
    n_open = int(Placed(whole).is_open.sum())
    return Verdicts(np.array(is_right), tested, n_open, _sample_labels(whole))


def _sample_labels(labelling: Labelling) -> np.ndarray:
    return labelling.posterior.labels[labelling.pool.uniform]


def _share_changed(before: np.ndarray, now: np.ndarray) -> float:
    """However the clusters are numbered."""
    if not len(now):
        return 0.0
    table = np.zeros((before.max() + 1, now.max() + 1))
    np.add.at(table, (before, now), 1)
    return 1 - table[linear_sum_assignment(table, maximize=True)].sum() / len(now)
