"""Neighbouring windows support each other, as far as the answers show that they should.

The clusters along a recording are a hidden Markov chain, whose transitions are counted from the
windows' own clusters. So a kind that comes singly, or in no order, is not smoothed. The chain
gives each window odds from all the others, and the answers decide how much those odds weigh.
"""

import zlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import log_softmax, softmax

from datc.data.panel import Panel
from datc.data.series import Windows
from datc.windows.lasting import MinDuration, lasting_labels

_FLOOR = 0.01  # added to each chance, as a window's mistakes can be confident ones
_VOICES = 2  # at most so many windows' worth of evidence comes from one window's length
_SHARED = 0.6  # the power that keeps the confidence of overlapping windows calibrated
_PSEUDO_COUNT = 0.5  # changes of cluster seen beforehand, for each cluster
_MOST_ODDS = 9  # of the neighbours, where windows do not overlap: one that is 0.9 sure stays
_WEIGHTS = np.linspace(0, 1, 11)
_LEANING = 3.0  # log-odds for the full weight where windows overlap, and against it elsewhere
_REACH = 0.75  # of a window, on either side, in which `overlapping` looks
_LOSING = 0.49  # what an overruled cluster keeps of the chance that it shares with the given one
_RUN, _RUN_UP = 256, 64  # windows in each of the runs that are worked out side by side


@dataclass(frozen=True)
class Smoothing:
    """What a fit learnt about the order of its windows."""

    pairs: np.ndarray  # (clusters, clusters): how often one follows the other
    lag: float  # between the windows of such a pair, in window lengths
    weight: float  # of the neighbours' odds, from 0 to 1
    answered: np.ndarray  # (n, 3): the first step, checksum and cluster of each placed window
    prior: np.ndarray  # that the chances hold already, up to a factor
    least: MinDuration | None = None  # with it, `answered` also has the excluded windows, as -1

    @classmethod
    def fit(
        cls,
        chances: np.ndarray,
        panel: Panel,
        placed: dict[int, int],
        picked: Collection[int] = (),
        least: MinDuration | None = None,
        excluded: Collection[int] = (),
    ) -> Self | None:
        """None if nothing is to be gained.

        `placed` has the cluster that answers give some rows. Those that the person `picked` come in
        runs, and so cannot show how well neighbours foretell a window.
        """
        if (windows := regular_windows(panel)) is None or (chances.shape[1] < 2 and not least):
            return None
        rows, clusters = np.array(list(placed.items()), int).reshape(-1, 2).T
        labels, hop = chances.argmax(1), _hop(windows)
        labels[rows] = clusters
        # Windows that overlap agree for that reason alone, so pairs are a whole window apart.
        apart, chains = max(1, round(1 / hop)), np.cumsum(~_links(panel, windows))
        is_pair = chains[apart:] == chains[:-apart]
        pairs = np.zeros((chances.shape[1],) * 2)
        np.add.at(pairs, (labels[:-apart][is_pair], labels[apart:][is_pair]), 1 / apart)
        known = placed | dict.fromkeys(excluded if least else (), -1)
        marked, marks = np.array(list(known.items()), int).reshape(-1, 2).T
        answered = np.column_stack([windows.first[marked], _checksums(panel, marked), marks])
        # Doubtful chances fall towards even ones, not towards the clusters' shares. Divided by
        # those, they would all speak for the rarest cluster.
        found = cls((pairs + pairs.T) / 2, apart * hop, 1.0, answered, np.ones(len(pairs)), least)

        is_asked = ~np.isin(rows, list(picked))
        rows, clusters = rows[is_asked], clusters[is_asked]
        odds = found._odds(chances, panel, windows, rows, clusters)[rows]
        shares = np.log(np.bincount(clusters, minlength=len(pairs)) + _PSEUDO_COUNT)
        predicted = log_softmax(shares + _WEIGHTS[:, None, None] * odds, axis=2)
        leaning = _LEANING if hop < 1 else -_LEANING
        fit = predicted[:, np.arange(len(rows)), clusters].sum(1) + leaning * _WEIGHTS
        weight = float(_WEIGHTS[fit.argmax()])
        return replace(found, weight=weight) if weight or least else None

    def of_clusters(self, clusters: np.ndarray) -> Self:
        """For chances with only these sorted columns."""
        answered = self.answered[np.isin(self.answered[:, 2], [-1, *clusters])]
        answered[:, 2] = np.searchsorted([-1, *clusters], answered[:, 2]) - 1
        pairs, prior = self.pairs[np.ix_(clusters, clusters)], self.prior[clusters]
        return replace(self, pairs=pairs, answered=answered, prior=prior)

    def __call__(self, chances: np.ndarray, panel: Panel) -> np.ndarray:
        """The chances of the panel's windows, given their neighbours and the answers."""
        if (windows := regular_windows(panel)) is None:
            return chances
        rows, clusters = self._answered_in(panel, windows)
        excluded, rows, clusters = rows[clusters < 0], rows[clusters >= 0], clusters[clusters >= 0]
        if self.weight and _hop(windows) <= 1.5 * self.lag:
            chances = self._supported(chances, panel, windows, rows, clusters)
        elif self.least:
            chances = chances.copy()
            chances[rows] = (
                _FLOOR * chances[rows] + (1 - _FLOOR) * np.eye(len(self.pairs))[clusters]
            )
        if self.least:
            is_linked, is_placed = _links(panel, windows), np.isin(np.arange(len(panel)), rows)
            is_linked[excluded] = is_linked[(excluded + 1) % len(panel)] = False
            labels = lasting_labels(chances, windows, self.least, is_linked, is_placed)
            _overrule(chances, labels)
        return chances

    def _supported(
        self,
        chances: np.ndarray,
        panel: Panel,
        windows: Windows,
        rows: np.ndarray,
        clusters: np.ndarray,
    ) -> np.ndarray:
        odds = self._odds(chances, panel, windows, rows, clusters)
        odds *= self.weight
        odds += np.log(chances + _FLOOR)
        if _hop(windows) < 1:
            odds *= _SHARED  # overlapping windows make their mistakes together
        # Neighbours may confirm an answer, but not overrule it.
        odds[rows, clusters] = np.maximum(odds[rows, clusters], odds[rows].max(1) + np.log(99))
        return softmax(odds, axis=1).astype(chances.dtype, copy=False)

    def _answered_in(self, panel: Panel, windows: Windows) -> tuple[np.ndarray, np.ndarray]:
        """The rows that are the very windows that were answered, and their clusters."""
        known = {(first, checksum): cluster for first, checksum, cluster in self.answered.tolist()}
        rows = np.flatnonzero(np.isin(windows.first, self.answered[:, 0]))
        keys = zip(windows.first[rows].tolist(), _checksums(panel, rows).tolist(), strict=True)
        clusters = np.array([known.get(key, -2) for key in keys], int)
        return rows[clusters > -2], clusters[clusters > -2]

    def _odds(
        self,
        chances: np.ndarray,
        panel: Panel,
        windows: Windows,
        rows: np.ndarray,
        clusters: np.ndarray,
    ) -> np.ndarray:
        """For each window and cluster, the log of the factor that all other windows give it."""
        hop, eye = _hop(windows), np.eye(len(self.pairs))
        counts = self.pairs + _PSEUDO_COUNT / len(eye)
        shares = counts.sum(1) / counts.sum()
        moves = eye + min(1, hop / self.lag) * (counts / counts.sum(1, keepdims=True) - eye)
        evidence = ((chances + _FLOOR) / self.prior.astype(np.float32)) ** min(1, _VOICES * hop)
        evidence[rows] = eye[clusters] + 1e-6
        links = _links(panel, windows)
        # The counts are symmetric, so the chain reads the same backward.
        odds = _foresight(evidence, links, moves, shares)
        odds += _foresight(evidence[::-1], np.append(False, links[:0:-1]), moves, shares)[::-1]
        odds -= odds.max(1, keepdims=True)
        return odds if hop < 1 else odds.clip(min=-np.log(_MOST_ODDS))


def regular_windows(panel: Panel) -> Windows | None:
    """Those of the panel, if they follow each other. Beats and other events stand alone."""
    windows = panel.data.windows if panel.data is not None else None
    return windows if windows is not None and windows.stride else None


def do_overlap(panel: Panel) -> bool:
    """Whether the series are windows that share steps with their neighbours."""
    return (windows := regular_windows(panel)) is not None and _hop(windows) < 1


def overlapping(panel: Panel, rows: np.ndarray) -> np.ndarray | None:
    """For each of the rows, the positions among them of some windows that overlap it.

    Its own position stands in for a window that is not among them. None if no windows overlap.
    """
    if (windows := regular_windows(panel)) is None or (hop := _hop(windows)) >= 1:
        return None
    offsets = np.unique(np.rint(np.linspace(-_REACH, _REACH, 7) / hop).astype(int))
    own, in_X = np.arange(len(rows)), rows < len(panel)
    position = np.full(len(panel), -1)
    position[rows[in_X]] = own[in_X]
    chains, at = np.cumsum(~_links(panel, windows)), rows.clip(max=len(panel) - 1)[:, None]
    near = (at + offsets).clip(0, len(panel) - 1)
    is_there = in_X[:, None] & (chains[near] == chains[at]) & (position[near] >= 0)
    return np.where(is_there, position[near], own[:, None])


def _overrule(chances: np.ndarray, labels: np.ndarray) -> None:
    """Make each label the likeliest. Where it was not, it leads by a hair, to show the doubt."""
    rows = np.flatnonzero(chances.argmax(1) != labels)
    own, given = chances[rows].argmax(1), labels[rows]
    both = chances[rows, own] + chances[rows, given]
    chances[rows] = np.minimum(chances[rows], _LOSING * both[:, None])
    chances[rows, given] += 1 - chances[rows].sum(1)


def _hop(windows: Windows) -> float:
    """The stride in window lengths."""
    return windows.stride / int((windows.stop - windows.first).max())


def _links(panel: Panel, windows: Windows) -> np.ndarray:
    """Whether each window goes on from the one above, with no gap between them."""
    usable = panel.usable
    return windows.follows & usable & np.roll(usable, 1)


def _checksums(panel: Panel, rows: np.ndarray) -> np.ndarray:
    return np.array([zlib.crc32(panel[row].astype(np.float32).tobytes()) for row in rows], np.int64)


def _foresight(
    evidence: np.ndarray, links: np.ndarray, moves: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    """The forward pass: log P(cluster | the windows before) / P(cluster), for each window.

    A chain soon forgets, so it is cut into runs that each start a little early, and all runs take
    their steps together. That keeps the loop short for a million windows.
    """
    n = len(evidence)
    heads = np.arange(0, n, _RUN)
    belief = np.tile(shares, (len(heads), 1))
    found = np.empty((len(heads), _RUN, len(shares)), np.float32)
    for offset in range(-_RUN_UP if n > _RUN else 0, min(n, _RUN)):
        rows = (heads + offset).clip(0, n - 1)
        belief[~links[rows]] = shares
        if offset >= 0:
            found[:, offset] = np.log(belief / shares)
        belief *= evidence[rows]
        belief = (belief / belief.sum(1, keepdims=True)) @ moves
    return found.reshape(-1, len(shares))[:n]
