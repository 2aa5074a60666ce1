"""The default strategy: ask what the answers so far leave most in doubt."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, product, repeat
from typing import Any, ClassVar

import numpy as np
import torch
from scipy.special import logit

from datc.active.groups.kernels import Kernels
from datc.active.groups.model import GroupModel
from datc.active.inquiry import Inquiry, Pair, Rows
from datc.data.parameters import Options
from datc.data.saveable import saveable
from datc.training.run import Run
from datc.views.closed_form import fit_bottleneck, fit_graph

_PLACED = 0.8  # how sure of a series' group is sure enough to move on
_WORTH_ASKING = 0.15
_PATIENCE = 6  # questions about one series
_SUSPECT = 0.25  # the chance of being wrong from which an answer is checked
_CANDIDATES, _PROBES = 256, 192
_SERIES_WORTH = 2.0  # the share of X that one more series sets right, times the answers so far
_STRANGE = 0.6  # the variance from which a series is unlike all those placed
_SMALL_GROUP = 0.1  # as a share of the mean group's size
_DOUBT_DECAY = 3.5  # with the margin between a series' two best groups


@saveable
@dataclass(repr=False, eq=False)
class Informative(Options):
    """Place the series whose answer teaches most, and check surprises (`"informative"`).

    Parameters
    ----------
    transitivity : bool, default=True
        Whether training also sees the pairs that the answers imply.
    """

    transitivity: bool = True

    asks_groups: ClassVar[bool] = True
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {"transitivity": ["boolean"]}

    def questions(self, inquiry: Inquiry) -> Iterator[Rows]:
        while inquiry.question == "group":
            doubtful = inquiry.look().confidence.argsort(stable=True).tolist()
            if (row := next((row for row in doubtful if not inquiry.was_asked(row)), None)) is None:
                return
            yield row, None
        for model in _models(inquiry):
            model.follow(inquiry.answers.as_pairs())
            moves = _Moves(model, inquiry)
            checks = chain(moves.compare_groups(), moves.check_small_groups(), moves.check())
            options = chain(moves.follow_up(), checks, moves.place(), moves.tidy_up())
            if (pair := next(options, None)) is None:
                return
            yield pair


def _models(inquiry: Inquiry) -> Iterator[GroupModel]:
    """The learner's own group model, or else one on its embedding, renewed when that moves."""
    if own := getattr(inquiry.learner, "groups", None):
        yield from repeat(own)
    while True:
        embedding = inquiry.look().embedding
        model = _model_on(torch.from_numpy(embedding), inquiry)
        while np.array_equal(inquiry.look().embedding, embedding):
            yield model


def _model_on(z: torch.Tensor, inquiry: Inquiry) -> GroupModel:
    run = Run(z.device, z.dtype, inquiry.rng)
    code = fit_bottleneck(z, run, standardise=False, whitening=0.4)(z)
    trust, is_graph = np.ones(2), np.array([False, True])
    kernels = Kernels([code, fit_graph(code, run)[1]], trust, trust > 0, is_graph, ["z", "z"])
    return GroupModel(kernels, inquiry.n_clusters, run)


class _Moves:
    """The kinds of question, each yielding the new pairs that are worth asking now, best first."""

    def __init__(self, model: GroupModel, inquiry: Inquiry) -> None:
        self.model, self.inquiry = model, inquiry
        self.belief, self.graph = model.belief, model.graph
        self.regression = model.inference.regression(self.belief)
        n, (a, b, verdict, _) = inquiry.n_series, model.table.T
        self.n_about = np.bincount(a, minlength=n)
        self.n_unsure = np.bincount(np.append(a, b), np.tile(verdict == 0, 2), n)
        self.n_asked = self.n_about + np.bincount(b, minlength=n)

    def follow_up(self) -> Iterator[Pair]:
        """Go on with the last series until it is placed."""
        if not self.inquiry.answers.pairs or self.inquiry.answers.pairs[-1].certain:
            return
        row, _, same, _ = self.inquiry.answers.pairs[-1]
        n_unsure = self.n_unsure[row]
        # A series that has had a real answer is worth one more try than one that has had none.
        puzzling = n_unsure > 1 + (self.graph.place[row] >= 0)
        if row in self.belief.anchors or self.n_about[row] - n_unsure >= _PATIENCE or puzzling:
            return
        if (place := self.graph.place[row]) < 0:
            yield from self._with_likeliest(row, self.regression.scores[row, :-1])
            return
        chances = self.belief.membership[place]
        if chances[:-1].max() < _PLACED:
            yield from self._with_likeliest(row, chances[:-1], _WORTH_ASKING * (1 - chances[-1]))
            return
        by_elimination = same is False and self.n_about[row] < self.belief.n_groups
        # Elimination assumes that every kind is known, which a strange series puts in doubt.
        if by_elimination and self.regression.from_others(np.array([row]))[1][0] > _STRANGE:
            yield from self._with_likeliest(row, chances[:-1], _PLACED)

    def compare_groups(self) -> Iterator[Pair]:
        """Ask whether two groups are one kind, once that matters more than one more series."""
        count, given = self.belief.n_groups, self.inquiry.n_clusters
        chance, share = self._same_kind[0], self._shares
        stake = np.triu(chance) * np.sqrt(
            np.minimum.outer(share, share) * np.add.outer(share, share)
        )
        stake *= 3 if given and count > given else 1
        for at in (-stake).argsort(axis=None, stable=True).tolist():
            if stake.flat[at] <= _SERIES_WORTH / (self.graph.n_answers + 4 * count):
                return
            first, second = (self._spokesmen(group)[:3] for group in divmod(at, count))
            yield from self._new(product(first, second))

    def check_small_groups(self) -> Iterator[Pair]:
        """One wrong "different" can found a group too small ever to be worth comparing."""
        for group in np.flatnonzero(self._shares * self.belief.n_groups < _SMALL_GROUP).tolist():
            likeness = self.regression.group_likeness()[group]
            rival = int(np.where(np.arange(len(likeness)) == group, -2, likeness).argmax())
            one_answer = logit(self.belief.error_rate)
            if 1.5 * one_answer < self._same_kind[1][group, rival] < 0:
                yield from self._new(product(self._spokesmen(group), self._spokesmen(rival)))

    def check(self) -> Iterator[Pair]:
        """Try another pair for the series of an answer that may well be wrong."""
        graph, belief = self.graph, self.belief
        for at in np.flatnonzero(belief.wrong > _SUSPECT)[::-1].tolist():
            for place in graph.a[at], graph.b[at]:
                row, chances = int(graph.rows[place]), belief.membership[place, :-1]
                if chances.max() < 0.95 and self.n_asked[row] < _PATIENCE:
                    yield from self._with_likeliest(row, chances, _WORTH_ASKING * chances.sum())

    def place(self) -> Iterator[Pair]:
        """Take the doubtful series whose answer would tell most about other doubtful ones."""
        scores, n = self.regression.scores, self.inquiry.n_series
        top = np.partition(scores, -2, axis=1)
        doubt = np.exp(-_DOUBT_DECAY * (top[:, -1] - top[:, -2]))
        fresh = (self.n_asked == 0) & self.inquiry.askable
        fresh[self.belief.anchors] = False
        if not len(candidates := np.flatnonzero(fresh)):
            return
        if len(candidates) > _CANDIDATES:
            candidates = candidates[np.argpartition(-doubt[candidates], _CANDIDATES)[:_CANDIDATES]]
        probes = self.model.run_at(self.graph.n_answers).sample(n, _PROBES)
        gain = doubt[candidates] * self.regression.gain(candidates, probes, doubt[probes])
        row = int(candidates[gain.argmax()])
        yield from self._with_likeliest(row, scores[row, :-1])

    def tidy_up(self) -> Iterator[Pair]:
        """Every series was asked about; what is left is whatever the answers do not imply."""
        scores = self.regression.scores[:, :-1].copy()
        scores[self.belief.rows] = self.belief.membership[:, :-1]
        implied = self.inquiry.constraints.implied
        for row in scores.max(1).argsort(stable=True).tolist():
            if self.n_unsure[row] <= 2 or row in self.belief.anchors:
                pairs = ((row, int(self.belief.anchors[g])) for g in (-scores[row]).argsort())
                yield from self._new(pair for pair in pairs if implied(*pair) is None)

    @cached_property
    def _same_kind(self) -> tuple[np.ndarray, np.ndarray]:
        return self.model.inference.same_kind(self.belief, self.graph)

    @cached_property
    def _shares(self) -> np.ndarray:
        labels = self.regression.scores[:, :-1].argmax(1)
        return np.bincount(labels, minlength=self.belief.n_groups) / len(labels)

    def _with_likeliest(self, row: int, fit: np.ndarray, least: float = -np.inf) -> Iterator[Pair]:
        for group in (-fit).argsort(stable=True).tolist():
            if fit[group] > least:
                yield from self._new((row, other) for other in self._spokesmen(group))

    def _spokesmen(self, group: int) -> list[int]:
        """The sure members, the anchor first, unless it keeps leaving the oracle unsure."""
        rows, trust = self.belief.rows, self.belief.membership[:, group]
        sure = np.flatnonzero(trust > 0.9)
        puzzling = self.n_unsure[rows[sure]] > 1 + self.n_asked[rows[sure]] / 2
        rank = trust[sure] + (rows[sure] == self.belief.anchors[group]) - 2 * puzzling
        return rows[sure[(-rank).argsort(stable=True)[:_PATIENCE]]].tolist()

    def _new(self, pairs: Iterable[Pair]) -> Iterator[Pair]:
        return ((a, b) for a, b in pairs if a != b and not self.inquiry.was_asked(a, b))
