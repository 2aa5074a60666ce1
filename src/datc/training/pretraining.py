"""The start that the deep methods share: reconstruct, fix the scale, find centres."""

from collections.abc import Callable

import numpy as np
from torch import Tensor, nn
from torch.nn import functional as F

from datc.training.inputs import Inputs
from datc.training.loop import Adam, Terms, train
from datc.training.run import Run


def pretrain(
    encoder: nn.Module,
    decoder: nn.Module,
    inputs: Inputs,
    run: Run,
    steps: int,
    batch_size: int | None,
    learning_rate: float,
    target: Callable[[Tensor], Tensor] | None = None,
    ramp: float = 0.0,
) -> None:
    """Train both halves to reconstruct the series, or what `target` makes of them.

    A `batch_size` of None takes them all.
    """

    norms = [layer for layer in encoder.modules() if isinstance(layer, nn.BatchNorm1d)]

    def reconstruction(step: int) -> Terms:
        for layer in norms:  # they will be frozen, so even a short run must outweigh their start
            layer.momentum = max(0.1, 1 / (step + 1))
        # With replacement, so that batch norm has several rows however small the data set is.
        n = len(inputs)
        rows = run.rng.integers(n, size=batch_size) if batch_size else np.arange(max(n, 2)) % n
        x = inputs.batch(rows).values
        return {"loss": F.mse_loss(decoder(encoder(x)), target(x) if target else x)}

    optimiser = Adam([*encoder.parameters(), *decoder.parameters()], learning_rate)
    train(reconstruction, optimiser, range(steps), run, "pretraining", ramp=ramp)


def unit_scale(z: Tensor) -> Tensor:
    """The factor that gives embeddings a mean norm of 1, and so gives δ its meaning."""
    return 1 / z.norm(dim=1).mean().clamp(min=1e-12)


def kmeans_centres(z: Tensor, n_clusters: int, run: Run, restarts: int = 10) -> Tensor:
    from sklearn.cluster import KMeans  # slow to import, and the default model needs none

    kmeans = KMeans(n_clusters, n_init=restarts, random_state=run.seed())
    return run.tensor(kmeans.fit(z.cpu().numpy()).cluster_centers_)
