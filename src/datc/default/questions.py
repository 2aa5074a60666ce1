"""Choosing the next question: which series an answer would teach most about, and what to ask."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property
from itertools import chain, pairwise, product

import numpy as np

from datc.answers.answer import Again, Pair, Rows, unordered
from datc.answers.constraints import Constraints
from datc.default import constants as c
from datc.default.evidence import softmax
from datc.default.groups import chances
from datc.default.model import Model
from datc.default.splits import splitting_kernel


class Questions:
    """A model as the one who asks sees it. Iterating gives questions, the best first.

    `askable` masks the series that may be shown, `first` are those to prefer for as long as no
    answer explains them, and `overlapping` has for each window some that share steps with it.
    `earlier` are the series that an earlier model handed on.
    """

    def __init__(
        self,
        model: Model,
        askable: np.ndarray,
        first: Sequence[int],
        overlapping: np.ndarray | None,
        earlier: Set[int],
    ) -> None:
        self._answers, self._groups, self._problem = model.answers, model.groups, model.problem
        self._evidence, self._regression = model.groups.evidence, model.groups.regression
        self._first, self._overlapping, self._earlier = np.array(first, int), overlapping, earlier
        original = self._original = model.problem.original
        unsure = [row for one in self._answers.pairs if one.same is None for row in one.pair]
        unsure += [one.row for one in self._answers.groups if one.group is None]
        # Copies of a series count as that series.
        self._n_unsure = np.bincount(original[unsure], minlength=len(original))[original]
        self._askable, self._showable = askable, askable & (self._n_unsure < c.MOST_UNSURE)

    @cached_property
    def _fresh(self) -> np.ndarray:
        """The mask of the series that no answer is about, with one of each set of copies."""
        seen = np.zeros(len(self._original), bool)
        seen[self._original[[*self._evidence.rows, *self._answers.corrected]]] = True
        rows = np.flatnonzero(self._showable & (self._n_unsure == 0) & ~seen[self._original])
        fresh = np.zeros_like(seen)
        fresh[rows[np.unique(self._original[rows], return_index=True)[1]]] = True
        return fresh

    def _most_informative(self, allowed: np.ndarray) -> Iterator[int]:
        """Doubtful series whose answer would settle the most other doubtful ones, best first."""
        regression, n_answers = self._regression, len(self._answers)
        if len(first := self._unexplained_first(allowed)):
            allowed = np.isin(np.arange(len(allowed)), first)
        elif len(near := self._near_a_failed_check(allowed)):
            allowed = np.isin(np.arange(len(allowed)), near)
        if not allowed.any():
            return
        yield from self._neglected(allowed)
        worth_showing = (self._readability + 1e-9) * allowed
        if len(self._groups) == 1 and n_answers % 3 == 2:  # no boundary yet, so look far away
            distance = regression.distance_to_nearest(regression.support)
            yield int((worth_showing * (distance + 1e-9)).argmax())
        # Where most series are clear, the few doubtful ones are a rare kind's edge, which the
        # others must not swamp. Among overlapping windows they only lie across a change.
        seeks_rare = self._is_clear and self._overlapping is None
        doubt = self._rare_doubt if seeks_rare else self._doubt + self._least_doubt
        doubt = worth_showing * doubt
        probes, weights = _draw_by(doubt, np.random.default_rng([self._problem.seed, n_answers]))
        most = np.argpartition(-doubt, min(c.PROBES // 2, len(doubt) - 1))[: c.PROBES // 2]
        candidates = np.union1d(probes, most[allowed[most]])
        covariance, variance = regression.covariance(probes, candidates)
        covariance[probes[:, None] == candidates] = 0  # a candidate stands for itself alone
        settled = weights @ covariance**2 + doubt[candidates] * variance**2
        worth = settled / (variance + regression.kernel.noise)
        worth *= doubt[candidates] ** (2 if seeks_rare else 1)
        yield from candidates[(-worth).argsort(stable=True)].tolist()

    @property
    def _least_doubt(self) -> float:
        return c.LEAST_DOUBT

    @property
    def _is_clear(self) -> bool:
        """Whether the boundaries run through gaps in the data, which shows that they are real."""
        return self._doubt.mean() < c.CLEAR

    @cached_property
    def _doubt(self) -> np.ndarray:
        scores = self._groups.scores
        if scores.shape[1] < 2:
            return np.ones(len(scores))
        best = second = np.full(len(scores), -np.inf, scores.dtype)
        for column in scores.T:  # far quicker than sorting each short row
            best, second = np.maximum(best, column), np.maximum(second, np.minimum(best, column))
        lead = best - second
        if self._overlapping is not None:
            # A window across a change is doubtful, but hard to answer and of little use. One in
            # the middle of a doubtful stretch settles all of it.
            lead = (lead + lead[self._overlapping].max(1)) / 2
        return np.exp(-c.DOUBT_DECAY * lead, dtype=float)

    @property
    def _rare_doubt(self) -> np.ndarray:
        """With more of the doubt at the edges of small groups, where an error weighs more."""
        scores, doubt = self._groups.scores, self._doubt
        best_two = np.argpartition(-scores, 1)[:, :2]
        sizes = np.bincount(best_two[:, 0], minlength=scores.shape[1]) + c.LEAST_SIZE
        weighed = doubt * (sizes[best_two].min(1) / sizes.mean()).clip(max=1) ** -c.RARITY
        return weighed * doubt.mean() / weighed.mean() + c.LEAST_DOUBT_IF_CLEAR

    def _unexplained_first(self, allowed: np.ndarray) -> np.ndarray:
        """Of the series to ask about first, those that are near none of them with an answer."""
        if not len(first := self._first[allowed[self._first]]):
            return first
        said = {*self._evidence.rows.tolist(), *self._answers.corrected} - self._answers.guessed
        if not len(answered := np.intersect1d(list(said), self._first).astype(int)):
            return first
        return first[self._regression.kernel.distances(answered, first).min(0) > c.NEAR]

    def _near_a_failed_check(self, allowed: np.ndarray) -> np.ndarray:
        """The region of a check that the others do not foretell, until a question has gone there.

        One error among random series stands for many, and the model is not aware of them.
        """
        answers, groups, evidence = self._answers, self._groups, self._evidence
        checked = np.isin(evidence.rows, [row for row, _ in answers.checks])
        failed = evidence.rows[checked & (groups.left_out.argmax(1) != groups.labels)]
        said = [(one.row, None) for one in answers.groups] + [one[:2] for one in answers.pairs]
        last = max((at for at, rows in enumerate(said) if rows in answers.checks), default=-1)
        later = [row for row, _ in said[last + 1 :] if row not in answers.corrected]
        if not len(failed) or len(later) >= c.REGION_QUESTIONS * len(failed):
            return failed[:0]
        size = max(round(c.REGION * len(allowed)), c.LEAST_REGION)
        for distances in self._regression.kernel.distances(failed):
            region = distances.argsort(stable=True)[1 : size + 1]
            if not np.isin(region, later).any() and allowed[region].any():
                return region[allowed[region]]
        return failed[:0]

    @cached_property
    def _claims(self) -> tuple[np.ndarray, np.ndarray]:
        """The chance that each unsure series is to blame, and its (unsure, n) say about the others.

        That is near 1 for a series that is nearer to it than to any with a real answer.
        """
        readable, sided = np.ones(len(self._original)), self._evidence.rows
        is_sided = np.isin(np.arange(len(readable)), sided)
        for a, b in (one.pair for one in self._answers.pairs if one.same is None):
            # Either may be to blame, unless it has had a real answer.
            readable[[a, b]] *= np.where(is_sided[[b, a]], 0.1, 0.5)
        readable[[one.row for one in self._answers.groups if one.group is None]] = 0
        if not len(unsure := np.flatnonzero((readable < 1) & ~is_sided)[: c.WEIGHED_ROWS]):
            return np.zeros(0), np.zeros((0, len(readable)))
        votes = np.exp(-c.LOCALITY * self._regression.kernel.distances(unsure))
        nearest = self._regression.distance_to_nearest(sided).clip(max=c.FAR)
        return 1 - readable[unsure], ~is_sided * votes / (np.exp(-c.LOCALITY * nearest) + votes)

    @cached_property
    def _readability(self) -> np.ndarray:
        """The chance of a real answer about each series."""
        blame, claims = self._claims
        return (1 - blame[:, None] * claims).prod(0)

    def _neglected(self, allowed: np.ndarray) -> Iterator[int]:
        """The heart of a region that only unsure answers speak for, once it is worth another try.

        A region with the share s of the series, after u such answers, has its turn when there are
        about u² / s answers in all. So junk takes ever fewer questions, but no kind is lost.
        """
        blame, claims = self._claims
        if not len(blame):
            return
        claims = blame[:, None] * claims
        n_tries = claims.sum(0).clip(1)
        territories = (claims / n_tries).mean(1)  # the share that each unsure series stands for
        worth = len(self._answers) * (territories @ claims) / n_tries**2 * (1 - self._readability)
        if len(due := np.flatnonzero(allowed & (worth > c.RETURN))):
            due = due[:: len(due) // c.PROBES + 1]
            yield int(due[self._regression.kernel.distances(due, due).mean(1).argmin()])


class GroupQuestions(Questions):
    """Asks which group a series is in."""

    def __iter__(self) -> Iterator[Rows]:
        groups, evidence, fresh = self._groups, self._evidence, self._fresh
        # A cluster that pair answers or the data made is asked its name.
        unnamed = groups.anchors[len(evidence.identities) :]
        yield from self._new(unnamed[self._n_unsure[unnamed] == 0].tolist())
        yield from self._new(self._beside_a_surprise())
        yield from self._second_looks()
        yield from self._new(self._unvisited())
        yield from self._new(self._most_informative(fresh))
        yield from self._new(evidence.rows[groups.membership.max(1).argsort(stable=True)].tolist())

    @property
    def _least_doubt(self) -> float:
        """Where many series are in doubt, the sure ones may be wrong too, and a name is cheap."""
        if self._overlapping is not None:
            return c.LEAST_DOUBT
        return float(self._doubt.mean().clip(c.LEAST_DOUBT, c.LEAST_DOUBT_IF_HARD))

    def _unvisited(self) -> Iterator[int]:
        """After an earlier model, now and then the series that stands for most unasked new ones.

        A group that the model is sure of would else never be seen, nor split if it now means two.
        """
        if not self._earlier or len(self._unexplained_first(self._fresh)):
            return
        said = {one.row for one in self._answers.groups} - self._earlier - self._answers.corrected
        turn, place = divmod(len(said) + 1, c.VISIT_EVERY)
        if place or turn > c.VISITS * len(self._groups):
            return
        if len(rows := self._problem.sample(self._fresh)[: 2 * c.PROBES]):
            distances = splitting_kernel(self._groups).distances
            nearest = distances(np.array(sorted(said)), rows).min(0)
            yield int(rows[(nearest - distances(rows, rows)).clip(0).sum(1).argmax()])

    def _beside_a_surprise(self) -> Iterator[int]:
        """If the last answer is doubted, its series' nearest neighbour shows who is right."""
        said, evidence = self._answers.groups, self._evidence
        if not said or said[-1].group is None or said[-1].row not in evidence.rows:
            return
        row = np.array([said[-1].row])
        if self._groups.marginals.wrong_group[evidence.places(row)] > 0.5 and self._fresh.any():
            yield int(np.where(self._fresh, self._regression.kernel.distances(row), 9).argmin())

    def _second_looks(self) -> Iterator[Rows]:
        """Series whose answer may be a slip, if that matters more than one more series does.

        Nothing else tells a slip from a series that looks like another kind.
        """
        groups, evidence, said = self._groups, self._evidence, self._answers.groups
        earlier = (one for one in said[: -c.AGAIN_AFTER] if one.group and not one.certain)
        is_open = np.isin(evidence.rows, [one.row for one in earlier]) & evidence.is_asked
        # A name that few series have cannot be foretold.
        is_open &= np.bincount(evidence.group + 1)[evidence.group + 1] >= c.AGAIN_NAMED
        places, hyper = np.flatnonzero(is_open & self._showable[evidence.rows]), groups.hyper
        odds = chances(groups.left_out[places], hyper.sharpness, hyper.atypical)
        odds *= softmax(groups.marginals.log_likelihood[places, :-1])
        # An anchor keeps its group however unlikely, so the risk is worked out afresh.
        risk = 1 - odds[np.arange(len(places)), groups.labels[places].clip(0)] / odds.sum(1)
        worth_it = np.flatnonzero(risk > c.AGAIN_RISK + self._doubt.mean())
        n_repeats = Counter(one.row for one in self._answers.repeats)
        for row in evidence.rows[places[worth_it[(-risk[worth_it]).argsort(stable=True)]]].tolist():
            if n_repeats[row] + 1 < c.MOST_ANSWERS:
                yield Again(row)

    def _new(self, rows: Iterable[int]) -> Iterator[Rows]:
        asked = self._answers.asked
        return ((row, None) for row in rows if self._showable[row] and (row, None) not in asked)


class PairQuestions(Questions):
    """Asks whether two series are of the same kind."""

    def __iter__(self) -> Iterator[Rows]:
        checks = chain(self._follow_up(), self._compare_groups(), self._check_small_groups())
        return chain(checks, self._place(), self._tidy_up(), self._start_afresh())

    def _follow_up(self) -> Iterator[Pair]:
        """Go on with a series that is not placed yet, or whose answer may be wrong."""
        evidence, membership = self._evidence, self._groups.membership[:, :-1]
        sureness, pairs = membership.max(1), self._answers.pairs
        is_open = (sureness < c.PLACED) & (evidence.degree < c.PATIENCE) & (evidence.group < 0)
        places = np.flatnonzero(is_open)
        is_last = evidence.rows[places] == (pairs[-1].a if pairs else -1)
        for place in places[np.lexsort((sureness[places], ~is_last))].tolist():
            yield from self._with_likeliest(evidence.rows[place], membership[place], c.WORTH_ASKING)

    def _compare_groups(self) -> Iterator[Pair]:
        """Ask whether two groups are one kind, once that matters more than one more series."""
        groups, count = self._groups, len(self._groups)
        shares, readability = self._shares, self._readability[groups.anchors]
        at_stake = np.sqrt(np.minimum.outer(shares, shares) * np.add.outer(shares, shares))
        worth = np.triu(groups.chance_same * at_stake * np.outer(readability, readability)).ravel()
        enough = np.flatnonzero(worth > c.SERIES_WORTH / (self._evidence.n_answers + 4 * count))
        for at in enough[(-worth[enough]).argsort(stable=True)].tolist():
            first, second = (self._exemplars(group)[:3] for group in divmod(at, count))
            yield from self._new(product(first, second))

    def _check_small_groups(self) -> Iterator[Pair]:
        """One wrong "different" can open a group too small ever to be worth comparing."""
        groups = self._groups
        one_answer = math.log(groups.hyper.error_rate)
        for group in np.flatnonzero(self._shares * len(groups) < c.SMALL_GROUP).tolist():
            rival = int(groups.prior_same[group].argmax())
            if 1.5 * one_answer < groups.log_odds_same[group, rival] < 0:
                yield from self._new(product(self._exemplars(group), self._exemplars(rival)))

    def _place(self) -> Iterator[Pair]:
        """Compare the most informative series with its likeliest group."""
        allowed = self._fresh.copy()
        allowed[self._groups.anchors] = False
        for row in self._most_informative(allowed):
            yield from self._with_likeliest(row, self._groups.scores[row])

    def _tidy_up(self) -> Iterator[Pair]:
        """Every series was asked about; what is left is whatever the answers do not imply."""
        groups, original = self._groups, self._original
        scores = groups.scores.copy()
        scores[self._evidence.rows] = groups.membership[:, :-1]
        implied = Constraints(self._answers.as_pairs()).implied
        has_copy = np.isin(original, original[self._evidence.rows])
        has_copy[self._evidence.rows] = False
        for row in scores.max(1).argsort(stable=True).tolist():
            if self._showable[row] and not has_copy[row]:
                ranked = (-scores[row]).argsort(stable=True).tolist()
                pairs = ((row, other) for group in ranked for other in self._exemplars(group)[:1])
                yield from self._new(pair for pair in pairs if implied(*pair) is None)

    def _start_afresh(self) -> Iterator[Pair]:
        """Unsure answers have left no group an exemplar, so try the likeliest to be readable."""
        fresh = np.flatnonzero(self._fresh)
        best = fresh[(-self._readability[fresh]).argsort(stable=True)].tolist()
        yield from self._new(pairwise(best))

    @cached_property
    def _shares(self) -> np.ndarray:
        labels = self._groups.scores.argmax(1)
        return np.bincount(labels, minlength=len(self._groups)) / len(labels)

    def _with_likeliest(self, row: int, fit: np.ndarray, least: float = -np.inf) -> Iterator[Pair]:
        for group in (-fit).argsort(stable=True).tolist():
            if fit[group] > least:
                yield from self._new((int(row), other) for other in self._exemplars(group))

    def _exemplars(self, group: int) -> list[int]:
        """Sure members, the anchor first, so that mistakes do not chain. Else a typical one."""
        groups = self._groups
        showable = self._showable & (self._readability > c.READABLE)
        rows = groups.exemplars(group)
        if len(rows := rows[showable[rows]]):
            return rows[: c.EXEMPLARS].tolist()
        is_member = self._fresh & showable & (groups.scores.argmax(1) == group)
        members = np.flatnonzero(is_member)
        return members[(-groups.scores[members, group]).argsort(stable=True)[:1]].tolist()

    def _new(self, pairs: Iterable[Pair]) -> Iterator[Pair]:
        original, showable = self._original, self._showable
        return (
            (a, b)
            for a, b in pairs
            if original[a] != original[b]
            and showable[a]
            and self._askable[b]
            and unordered(a, b) not in self._answers.asked
        )


def _draw_by(doubt: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Probes drawn by doubt, so that no small patch of it is missed, and what each stands for."""
    inclusion = np.minimum(doubt * (c.PROBES / doubt.sum()), 1)
    probes = np.flatnonzero(np.diff(np.floor(inclusion.cumsum() + rng.random()), prepend=0))
    return probes, doubt[probes] / inclusion[probes]
