"""Which stretch of a series speaks for its cluster, learnt from series and labels alone.

`Heatmap` trains an `EvidenceNetwork` to imitate the clustering, and reads the maps from its scores.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from datc.data.panel import Panel, check_panel
from datc.networks.clustering import Batch
from datc.plots.curves import sample_evenly
from datc.training.inputs import Inputs
from datc.training.loop import Adam, Terms, train
from datc.training.preparation import Preparation
from datc.training.run import Run, Tracker, make_rng
from datc.training.threads import on_one_thread

_MAX_LENGTH = 512
_MAX_SERIES = 3000
_MAX_VALUES = 2**23
_BATCH_STEPS = 4096  # time steps in a batch, which is what a training step costs
_HELD_OUT = 5  # one member in so many
_LEARNING_RATE = 3e-3
_FILTERS = 32
_KNOTS = 8
_KNOT_HEIGHT = 4  # a knot covers a fraction of the series, and would learn that much more slowly


@dataclass(repr=False, eq=False)
class Heatmap:
    """A small network that imitates a clustering, and shows where it finds its evidence.

    Three convolutions give a score for each cluster at each step, and the scores' means over time
    are trained to predict the labels. The idea is that of Madiraju et al. (2018), but the network
    is trained after the clustering, so it explains any method. Its last layer varies along the
    series, so it also explains clusters that differ only in when something happens.

    Parameters
    ----------
    steps : int, default=100
        Training steps.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    agreement_ : float
        How often the network finds the cluster of a series that it was not trained on, averaged
        over the clusters. If that is near chance, the maps explain nothing. It is NaN if no
        cluster has the five members that it takes to hold one out.
    n_held_out_ : int
        The number of series that `agreement_` is measured on.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(40, 32))
    >>> labels = np.arange(40) % 2
    >>> X[labels == 1, 20:24] += 5
    >>> heat = Heatmap(steps=60).fit(X, labels).maps(X, labels)
    >>> 19 <= int(heat[1].argmax()) <= 24
    True
    """

    steps: int = 100
    random_state: int | np.random.RandomState | None = 0

    @on_one_thread
    def fit(self, X: Any, labels: Any) -> Self:
        """Train on at most 3,000 of the series, drawn evenly from the clusters.

        Series labelled -1 are left out.
        """
        panel, labels = _check(X, labels), np.asarray(labels)
        known, codes = panel.usable & (labels != -1), np.full(len(labels), -1)
        self._clusters, codes[known] = np.unique(labels[known], return_inverse=True)
        if len(self._clusters) < 2:
            raise ValueError("A heatmap shows how clusters differ, and there is only one.")
        run = Run(torch.device("cpu"), torch.float32, make_rng(self.random_state), Tracker("auto"))
        size = min(_MAX_SERIES, _MAX_VALUES // (panel.n_channels * int(np.median(panel.lengths))))
        rows = sample_evenly(codes, size, run.rng)
        sample, codes = panel.take(rows), codes[rows]
        found = Preparation.fit(sample, normalize=True)
        self._preparation = replace(
            found, length=min(found.length, _MAX_LENGTH), float_type="float32"
        )
        inputs = Inputs(sample, self._preparation, run.device)
        self._network = run.build(EvidenceNetwork, inputs.map(shape_and_level), len(self._clusters))
        held_out = np.zeros(len(codes), dtype=bool)
        for cluster in range(len(self._clusters)):
            members = run.rng.permutation(np.flatnonzero(codes == cluster))
            held_out[members[: len(members) // _HELD_OUT]] = True
        self._train(inputs, codes, ~held_out, run)
        self._assess(inputs, codes, held_out)
        return self

    @on_one_thread
    def maps(self, X: Any, labels: Any) -> list[np.ndarray]:
        """For each series, the evidence for its label at each of its steps, from 0 to 1.

        All series share one scale, so one without an event stays low throughout.
        """
        panel = _check(X, labels)
        if panel.n_channels != self._preparation.n_channels:
            raise ValueError(
                f"X has {panel.n_channels} channels, but the heatmap was fitted on "
                f"{self._preparation.n_channels}."
            )
        if not np.isin(labels, self._clusters).all():
            raise ValueError("labels names a cluster that the heatmap was not fitted on.")
        codes = np.searchsorted(self._clusters, labels)
        heat = self._evidence(Inputs(panel, self._preparation, torch.device("cpu")), codes)[0]
        places = np.linspace(0, 1, heat.shape[1])
        return [
            np.interp(np.linspace(0, 1, length), places, one / self._scale).clip(max=1)
            for one, length in zip(heat, panel.lengths, strict=True)
        ]

    def _train(self, inputs: Inputs, codes: np.ndarray, usable: np.ndarray, run: Run) -> None:
        # Drawing each cluster equally often balances the loss.
        chances = usable / np.bincount(codes, usable)[codes] / len(self._clusters)
        size = int(np.clip(_BATCH_STEPS // inputs.length, 16, 64))

        def objective(step: int) -> Terms:
            rows = run.rng.choice(len(codes), size, p=chances)
            logits = self._network(inputs.batch(rows))
            return {"loss": nn.functional.cross_entropy(logits, run.tensor(codes[rows]))}

        optimiser = Adam(self._network.parameters(), _LEARNING_RATE)
        train(objective, optimiser, range(self.steps), run, "heatmap")

    def _assess(self, inputs: Inputs, codes: np.ndarray, held_out: np.ndarray) -> None:
        heat, guesses = self._evidence(inputs, codes)
        # Not the maximum, or one wild series would leave all the others pale.
        self._scale = float(np.quantile(heat.max(axis=1), 0.95)) or 1.0
        self.n_held_out_ = int(held_out.sum())
        right = guesses == codes
        shares = [right[held_out & (codes == code)].mean() for code in np.unique(codes[held_out])]
        self.agreement_ = float(np.mean(shares)) if shares else float("nan")

    @torch.no_grad()
    def _evidence(self, inputs: Inputs, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Unscaled heat (n, length), and the cluster that the network would choose."""
        heat, guesses = [], []
        for rows in np.array_split(np.arange(len(codes)), len(codes) // 64 + 1):
            scores = self._network.scores(inputs.batch(rows)).numpy()
            heat.append((scores[np.arange(len(rows)), codes[rows]] - scores.mean(axis=1)).clip(0))
            guesses.append(scores.mean(axis=2).argmax(axis=1))
        return np.concatenate(heat), np.concatenate(guesses)


def _check(X: Any, labels: Any) -> Panel:
    panel = X if isinstance(X, Panel) else check_panel(X)
    if np.shape(labels) != (len(panel),):
        raise ValueError(
            f"labels has shape {np.shape(labels)}. Give one for each of the {len(panel)} series."
        )
    return panel


def shape_and_level(batch: Batch) -> Tensor:
    """Each channel z-normalised, then each in the units of the whole data set."""
    return torch.cat([batch.values, torch.asinh(batch.values * batch.scale + batch.level)], dim=1)


class EvidenceNetwork(nn.Module):
    """Scores each cluster at each step. `examples` are the `shape_and_level` of its data."""

    def __init__(self, examples: Tensor, n_clusters: int) -> None:
        super().__init__()
        # What all series have in common would swamp the differences between clusters.
        self.usual = examples.mean(dim=0)
        variance = (examples - self.usual).square().mean(dim=(0, 2))
        self.spread = variance.sqrt().clamp(min=1e-3)[:, None]
        self.convolutions = nn.Sequential(
            nn.Conv1d(examples.shape[1], _FILTERS, 7, padding="same"),
            nn.ReLU(),
            nn.Conv1d(_FILTERS, _FILTERS, 5, padding="same"),
            nn.ReLU(),
            nn.Conv1d(_FILTERS, _FILTERS, 3, padding="same"),
            nn.ReLU(),
        )
        # A feature's weight is a constant plus a broken line over time.
        places = torch.linspace(0, _KNOTS - 1, examples.shape[2])
        hats = (1 - (places - torch.arange(_KNOTS)[:, None]).abs()).clamp(min=0)
        self.basis = torch.cat([torch.ones_like(places)[None], _KNOT_HEIGHT * hats])
        self.weights = nn.Parameter(torch.zeros(n_clusters, _FILTERS, len(self.basis)))

    def forward(self, batch: Batch) -> Tensor:
        """The means of `scores` over time, (n, clusters), without the cost of forming them."""
        pooled = self._features(batch) @ self.basis.T / self.basis.shape[1]
        return pooled.flatten(1) @ self.weights.flatten(1).T

    def scores(self, batch: Batch) -> Tensor:
        """Of shape (n, clusters, length)."""
        return torch.einsum("nft,gft->ngt", self._features(batch), self.weights @ self.basis)

    def _features(self, batch: Batch) -> Tensor:
        return self.convolutions((shape_and_level(batch) - self.usual) / self.spread)
