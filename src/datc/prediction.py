"""What is read from a network for each batch of series, and how the parts become results."""

import copy
from collections.abc import Iterator
from functools import partial
from itertools import starmap
from typing import Any

import numpy as np
import torch
from torch import Tensor

from datc.assessment import (
    ASPECTS,
    Assessment,
    is_best,
    is_off,
    recalibrated,
    share_as_strange,
    unfamiliar_confidence,
)
from datc.data.panel import Panel
from datc.networks.clustering import Batch, ClusterNetwork
from datc.training.inference import Reader, infer
from datc.training.preparation import Preparation
from datc.training.run import Run, Tracker
from datc.training.threads import on_one_thread

Parts = Iterator[list[np.ndarray]]  # what a reader gave for each run of series


def assess_with(
    network: ClusterNetwork, panel: Panel, preparation: Preparation, run: Run
) -> Assessment:
    """What a network in training makes of each series, as `assess` will find it."""
    return to_assessment(network, panel, chances_with(network, panel, preparation, run))


def chances_with(
    network: ClusterNetwork, panel: Panel, preparation: Preparation, run: Run
) -> Parts:
    """The same before a cluster is chosen: for runs of series, all chances and the strangeness."""
    read = partial(read_chances_and_strangeness, slice(None))
    return infer_by_source(frozen(network), read, panel, preparation, run.device, run.track)


@on_one_thread
def infer_by_source(
    network: ClusterNetwork,
    read: Reader,
    panel: Panel,
    preparation: Preparation,
    device: str | torch.device,
    track: Tracker,
) -> Parts:
    """As `infer`, after the network has had a look at the panel's sources."""

    def run(first: Reader, part: Panel) -> list[Tensor]:
        parts = infer(network, first, part, preparation, device, track)
        return [torch.from_numpy(np.concatenate(each)) for each in zip(*parts, strict=True)]

    return infer(network.for_sources(panel, run), read, panel, preparation, device, track)


def frozen(network: ClusterNetwork) -> ClusterNetwork:
    """A copy on the CPU, so that a pickled model opens on any machine."""
    frozen = copy.deepcopy(network).cpu().eval().requires_grad_(False)
    for tensor in *frozen.parameters(), *frozen.buffers():
        # Laid out as a loaded model's are, or the two would round differently.
        tensor.data = tensor.data.clone(memory_format=torch.contiguous_format)
    return frozen


def to_assessment(network: ClusterNetwork, panel: Panel, parts: Parts) -> Assessment:
    def choose(chances: np.ndarray, strangeness: np.ndarray) -> tuple[np.ndarray, ...]:
        guess = unfamiliar_confidence(chances.shape[1])
        confidence = np.where(is_off(strangeness).any(1), guess, chances.max(1))
        return chances.argmax(1), confidence, strangeness

    labels, confidence, strangeness = map(np.concatenate, zip(*starmap(choose, parts), strict=True))
    off, fitted = blanked(is_off(strangeness), panel, False), network.pool_strangeness
    score = np.full(len(panel), np.nan)
    if fitted is not None:
        worst = torch.from_numpy(strangeness.max(1)).double()
        score = blanked(share_as_strange(worst, fitted.cpu().double()).numpy(), panel, np.nan)
    return Assessment(
        blanked(labels, panel, -1),
        blanked(confidence, panel, 0),
        np.logical_or.reduce(off, axis=1),
        score,
        dict(zip(ASPECTS, off.T, strict=True)),
    )


def corrected(chances: Tensor, correction: float) -> Tensor:
    """A network's chances, as the checks have changed them."""
    if not correction:
        return chances
    return recalibrated(chances, is_best(chances), chances.shape[1], correction)


def blanked(results: np.ndarray, panel: Panel, blank: float) -> np.ndarray:
    """The results, changed in place to hold `blank` for the series that are not usable."""
    results[panel.unusable] = blank
    return results


def read_embedding(network: ClusterNetwork, batch: Batch) -> list[Tensor]:
    return [network(batch).flatten(1)]


def read_embedding_and_label(clusters: Any, network: ClusterNetwork, batch: Batch) -> list[Tensor]:
    z = network(batch)
    return [z.flatten(1), _probabilities(clusters, network, z).argmax(1)]


def read_chances(clusters: Any, network: ClusterNetwork, batch: Batch) -> list[Tensor]:
    return [_probabilities(clusters, network, network(batch))]


def read_chances_and_strangeness(
    clusters: Any, network: ClusterNetwork, batch: Batch
) -> list[Tensor]:
    z, strangeness = network.with_strangeness(batch)
    return [_probabilities(clusters, network, z), strangeness]


def _probabilities(clusters: Any, network: ClusterNetwork, z: Tensor) -> Tensor:
    return network.log_confidence(z)[:, clusters].softmax(1)
