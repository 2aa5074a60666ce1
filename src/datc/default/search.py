"""The best groups for a set of answers. There are two moves, `merged` and `opened`.

`search` tries several starts and climbs from the best, so it sees only the set of answers.
`followed` goes on from earlier groups, which is quicker.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property, partial

import numpy as np

from datc.answers.standing import MAX_GROUPS
from datc.default import constants as c
from datc.default.evidence import Evidence
from datc.default.geometry import sums_by, unit
from datc.default.groups import Groups, Hyperparameters, Problem, corners
from datc.default.kernel import Regression

Move = tuple[Hashable, Callable[..., Groups]]


def search(problem: Problem, evidence: Evidence, guess: bool = True) -> Groups:
    """Without `guess`, the data add no groups of their own."""
    rng = np.random.default_rng(problem.seed)
    first = Starts(Hyperparameters.prior(problem, evidence), evidence, rng, guess)
    found = first.best([], shake=0)
    if not len(evidence):
        return found
    return Starts(found.refitted(), evidence, rng, guess).best([found.labels], c.SHAKE)


def refitted(groups: Groups, guess: bool) -> Groups:
    """The same groups under the hyperparameters that suit them, and a few moves further."""
    rng = np.random.default_rng([groups.hyper.problem.seed, len(groups.evidence.answers)])
    start = Starts(groups.refitted(), groups.evidence, rng, guess).settle(groups.labels)
    return improved(start, c.QUICK_TRIES)


def followed(last: Groups, evidence: Evidence, rounds: int = 1) -> Groups:
    """The same groups for more answers, and one for each new identity.

    A group whose anchor was named joins that identity.
    """
    old = last.evidence
    was = dict(zip(old.identities, last.anchors.tolist(), strict=False))
    told = dict(zip(evidence.rows.tolist(), evidence.group.tolist(), strict=True))
    column = {identity: at for at, identity in enumerate(evidence.identities)}
    anchors = [
        was[one] if told.get(was.get(one, -1)) == at else evidence.rows[evidence.group == at][0]
        for one, at in column.items()
    ]
    heirs = [column.get(identity, -1) for identity in old.identities]
    for anchor in last.anchors[len(heirs) :].tolist():
        heirs.append(told.get(anchor, -1))
        if heirs[-1] < 0:
            heirs[-1] = len(anchors)
            anchors.append(anchor)
    count = len(anchors)
    membership = np.eye(count + 1)[evidence.group]
    membership[evidence.group < 0] = 1 / (count + 1)
    kept = evidence.places(old.rows)
    is_same = evidence.named[kept].sum(1) == old.named.sum(1)
    membership[kept[is_same]] = last.membership[is_same] @ np.eye(count + 1)[[*heirs, count]]
    new = np.delete(evidence.rows, kept)
    regression = last.regression.extended(new, evidence.worth_of(new))
    return Groups.infer(last.hyper, evidence, regression, np.array(anchors), membership, rounds)


def merged(groups: Groups, pairs: Sequence[Sequence[int]], rounds: int = 1) -> Groups:
    """Each pair of groups as one, with the anchor of the one that is named or has more answers."""
    membership, evidence, gone = groups.membership.copy(), groups.evidence, []
    standing = np.where(np.arange(len(groups) + 1) < len(evidence.identities), np.inf, 0)
    standing += membership.sum(0)
    for pair in pairs:
        kept, other = sorted(pair, key=lambda group: (-standing[group], group))
        membership[:, kept] += membership[:, other]
        gone.append(other)
    regression = groups.regression
    if len(idle := np.setdiff1d(groups.anchors[gone], evidence.rows)):  # left without a target
        is_kept = ~np.isin(regression.support, idle)
        support, worth = regression.support[is_kept], regression.worth[is_kept]
        regression = Regression.of(regression.kernel, support, worth)
    anchors, membership = np.delete(groups.anchors, gone), np.delete(membership, gone, 1)
    return Groups.infer(groups.hyper, evidence, regression, anchors, membership, rounds)


def opened(groups: Groups, anchor: int, members: np.ndarray, rounds: int = 1) -> Groups:
    """With one more group: the kind of the anchor, and at first of this mask of the evidence."""
    membership = np.insert(groups.membership, len(groups), 0, axis=1)
    membership[members] = np.eye(len(groups) + 2)[len(groups)]
    anchors = np.append(groups.anchors, anchor)
    return Groups.infer(
        groups.hyper, groups.evidence, groups.regression, anchors, membership, rounds
    )


def improved(groups: Groups, tries: int) -> Groups:
    """Try so many moves, and take each that raises the score."""
    tried: set[Hashable] = set()
    while len(tried) < tries and len(groups.evidence.a):
        name, move = next((one for one in _moves(groups) if one[0] not in tried), (None, None))
        if move is None:
            break
        tried.add(name)
        groups = max(groups, move(rounds=c.ROUNDS), key=lambda one: one.score)
    return groups


def obeyed(groups: Groups, most_moves: int = MAX_GROUPS) -> Groups:
    """Whatever the score, merge groups that answers join, and open one for a series in none."""
    for _ in range(most_moves if len(groups.evidence.a) else 0):
        odds, is_new = groups.log_odds_same, groups.membership[:, -1]
        if odds.max() > c.SAME_KIND:
            groups = merged(groups, [divmod(int(odds.argmax()), len(odds))])
        elif is_new.max() > 0.5 and len(groups) < MAX_GROUPS:
            groups = _opened_for(groups, int(is_new.argmax()))
        else:
            break
    return groups


def closed(groups: Groups) -> Groups:
    """A group for every series, and just as many as were asked for.

    Groups with an identity are never merged, as only the person may do that.
    """
    hyper, evidence, given = groups.hyper, groups.evidence, groups.hyper.problem.n_clusters
    if not len(evidence):
        return groups
    groups = obeyed(groups, max((given or MAX_GROUPS) - len(groups), 0))
    while len(groups) > max(given or MAX_GROUPS, len(evidence.identities)):
        groups = merged(groups, [divmod(int(groups.merge_gains.argmax()), len(groups))])
    while len(groups) < min(given or 0, hyper.included.sum()):
        misfit = np.where(hyper.included, -groups.scores.max(1), -np.inf)
        misfit[groups.anchors] = -np.inf
        groups = opened(groups, int(misfit.argmax()), evidence.rows == misfit.argmax())
    found = groups.regression, groups.anchors, groups.membership
    return Groups.infer(hyper, evidence, *found, rounds=2, closed=True)


def _opened_for(groups: Groups, place: int, rounds: int = 1) -> Groups:
    evidence = groups.evidence
    return opened(groups, evidence.rows[place], evidence.node == evidence.node[place], rounds)


def _moves(groups: Groups) -> Iterator[Move]:
    """Those that may raise the score, each with a name by which it is tried only once."""
    evidence, has_room = groups.evidence, len(groups) < MAX_GROUPS
    for place in _best_few(groups.membership[:, -1] * has_room, 0.5):
        yield ("open", place), partial(_opened_for, groups, place)
    for at in _best_few(_merge_gains(groups).ravel(), c.HOPELESS):
        both = divmod(at, len(groups))
        yield ("merge", *groups.anchors[list(both)]), partial(merged, groups, [both])
    for pair in _best_few(groups.marginals.wrong_pair * ~evidence.same * has_room, 0.5):
        if (part := _part_between(groups, pair)) is not None:
            yield ("split", pair), partial(opened, groups, *part)
    sets = evidence.linked_sets(evidence.same)
    for one in _best_few(_strays(groups, sets) * has_room, c.STRAY):
        anchor = evidence.rows[np.where(sets == one, evidence.degree, -1).argmax()]
        yield ("part", one), partial(opened, groups, anchor, sets == one)


def _merge_gains(groups: Groups) -> np.ndarray:
    gains = groups.merge_gains.copy()
    gains[groups.unasked] = gains[:, groups.unasked] = -np.inf
    return gains


def _pieced_together(groups: Groups) -> Groups:
    """Many merges at once, as a start may have more pieces than could be joined one by one."""
    pairs, taken = [], set[int]()
    for at in _best_few(_merge_gains(groups).ravel(), 0, None):
        if taken.isdisjoint(pair := divmod(at, len(groups))):
            pairs.append(pair)
            taken.update(pair)
    if (
        len(pairs) > c.TRIES_OF_A_KIND
        and (other := merged(groups, pairs, c.ROUNDS)).score > groups.score
    ):
        return _pieced_together(other)
    return groups


def _strays(groups: Groups, sets: np.ndarray) -> np.ndarray:
    """How unlike its group's anchor each linked set is, and more so if it is large."""
    points, evidence = groups.hyper.geometry.points, groups.evidence
    cosines = (points[evidence.rows] * points[groups.anchors[groups.labels]]).sum(1)
    misfit = np.bincount(sets, 1 - cosines) / np.sqrt(np.bincount(sets))
    misfit[sets[groups.is_anchor | (evidence.group >= 0)]] = 0
    return misfit


def _part_between(groups: Groups, pair: int) -> tuple[int, np.ndarray] | None:
    """For a "different" within a group, the end that leaves and the members that go with it."""
    evidence, points = groups.evidence, groups.hyper.geometry.points[groups.evidence.rows]
    a, b = evidence.a[pair], evidence.b[pair]
    inside, stays = groups.labels == groups.labels[a], groups.is_anchor | (evidence.group >= 0)
    nearness = points[[a, b]] @ groups.hyper.geometry.points[groups.anchors[groups.labels[a]]]
    if (stays[a], nearness[0]) > (stays[b], nearness[1]):
        a, b = b, a
    if stays[a]:
        return None
    field = points @ (points[a] - points[b]) / 2 - 9 * stays
    field[[a, b]] = 99, -99
    side = np.tanh(field) * inside * (np.abs(field) > 1)
    for _ in range(4):
        side = np.tanh(evidence.votes @ side + field) * inside
    return evidence.rows[a], side > 0


def _best_few(values: np.ndarray, least: float, most: int | None = c.TRIES_OF_A_KIND) -> list[int]:
    found = np.flatnonzero(values > least)
    return found[(-values[found]).argsort(stable=True)[:most]].tolist()


class Starts:
    """First guesses under one choice of hyperparameters: a label for each row of the evidence."""

    def __init__(
        self, hyper: Hyperparameters, evidence: Evidence, rng: np.random.Generator, guess: bool
    ) -> None:
        self._hyper, self._evidence, self._rng, self._guess = hyper, evidence, rng, guess
        self._given, self._n_named = hyper.problem.n_clusters, len(evidence.identities)
        self._regression = hyper.regression(evidence)

    def best(self, starts: list[np.ndarray], shake: float) -> Groups:
        """Climb from the best of these and its own, whose order of work is shaken so much."""
        evidence = self._evidence
        if not len(evidence.a):  # group answers leave nothing to choose
            return self.settle(evidence.group)
        if self._given and not self._n_named:
            starts = [*starts, (self._points @ self._data_centres.T).argmax(1)]
        for resolution in c.RESOLUTIONS:
            order = np.exp(self._rng.normal(0, shake, len(evidence)))
            starts = [*starts, self._from_linked_sets(resolution, order)]
        best = max(map(self.settle, starts), key=lambda one: one.score)
        return improved(_pieced_together(best), c.TRIES)

    def settle(self, labels: np.ndarray, unasked: np.ndarray | None = None) -> Groups:
        """The groups that grow from these labels, of which -1 is "a new kind"."""
        evidence, named = self._evidence, self._evidence.group >= 0
        labels = np.where(named, evidence.group, labels)
        unnamed = labels >= self._n_named
        labels[unnamed] = self._n_named + np.unique(labels[unnamed], return_inverse=True)[1]
        anchors = np.append(
            self._anchors(labels), self._unasked(labels) if unasked is None else unasked
        )
        membership = np.eye(len(anchors) + 1)[labels]
        return Groups.infer(self._hyper, evidence, self._regression, anchors, membership, c.ROUNDS)

    @cached_property
    def _points(self) -> np.ndarray:
        return self._hyper.geometry.points[self._evidence.rows]

    @cached_property
    def _data_centres(self) -> np.ndarray:
        count = self._given or self._hyper.problem.suggested_count
        restarts = 2 if len(self._evidence) else 6
        geometry = self._hyper.geometry
        centres = geometry.centres(count, self._points[:0], self._rng, restarts)
        # In the order of their first series, or rounding could renumber the same clusters.
        is_member = (geometry.points @ centres.T).argmax(1) == np.arange(count)[:, None]
        return centres[is_member.argmax(1).argsort(stable=True)]

    def _from_linked_sets(self, resolution: float, order: np.ndarray) -> np.ndarray:
        """Sets that are said to be the same go, in turn, to the group that fits them best."""
        evidence, points = self._evidence, self._points
        sets = evidence.linked_sets(evidence.same)
        n_sets, named = sets.max() + 1, evidence.group >= 0
        means = unit(sums_by(sets, points, n_sets))
        here, there = (
            sets[np.append(evidence.a, evidence.b)],
            sets[np.append(evidence.b, evidence.a)],
        )
        signs, group = np.tile(evidence.signs, 2), np.full(n_sets, -1)
        group[sets[named]] = evidence.group[named]
        centres = list(unit(sums_by(evidence.group[named], points[named], self._n_named)))
        size = np.bincount(sets, 1 + 0.3 * evidence.degree) * order[:n_sets]
        for one in (-size).argsort(stable=True).tolist():
            if group[one] >= 0:
                continue
            touching = here == one
            votes = np.bincount(group[there[touching]] + 1, signs[touching], len(centres) + 1)[1:]
            fit = c.VOTE * votes + np.reshape(centres, (-1, points.shape[1])) @ means[one]
            if len(centres) < (self._given or MAX_GROUPS) and fit.max(initial=-np.inf) < resolution:
                group[one] = len(centres)
                centres.append(means[one])
            else:
                group[one] = fit.argmax()
        return group[sets]

    def _anchors(self, labels: np.ndarray) -> np.ndarray:
        """Each group's best attested member."""
        evidence, count = self._evidence, labels.max(initial=-1) + 1
        members = np.arange(count)[:, None] == labels
        standing = np.zeros(len(evidence))
        if len(evidence.a):
            standing += evidence.degree + self._hyper.geometry.typicality[evidence.rows]
        if self._n_named:  # of those that were given the name, the one that the others bear out
            targets = corners(count)[labels[evidence.places(self._regression.support)]]
            fit = (self._regression.left_out(targets, evidence.rows) * members.T).sum(1)
            lead = 2 * evidence.named.max(1) - evidence.named.sum(1) + 9 * evidence.certain_group
            standing = np.where(evidence.group < 0, standing, 1e6 + lead + fit)
        return evidence.rows[[np.where(own, standing, -np.inf).argmax() for own in members]]

    def _unasked(self, labels: np.ndarray) -> np.ndarray:
        """Anchors for the clusters of the data that no answer has touched."""
        held = labels.max(initial=-1) + 1
        if held and not self._guess:
            return np.zeros(0, int)
        geometry, free = self._hyper.geometry, self._hyper.included.copy()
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
        return centres[~is_touched & (n_alone + 1 > c.OWN_KIND * (is_touched.sum() + 1))]
