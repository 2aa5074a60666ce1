"""The training loop. Pretraining and every method are this loop with another loss."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.optim.adam import adam as update

from datc.training.inputs import Inputs
from datc.training.run import Run
from datc.training.threads import training_threads

Terms = dict[str, Tensor]

_RECORD_EVERY = 50  # reading a loss makes a GPU wait, so they are read in bulk


class Adam:
    """torch's fused Adam, for tensors or for groups of them that may set their own "lr".

    Making torch's own `Optimizer` imports its compiler, which takes longer than a default fit.
    """

    def __init__(self, parameters: Iterable[Any], learning_rate: float) -> None:
        given = list(parameters)
        groups = given if isinstance(given[0], dict) else [{"params": given}]
        self.param_groups: list[dict[str, Any]] = [
            {"lr": group.get("lr", learning_rate), "params": list(group["params"])}
            for group in groups
        ]
        self.parameters = [one for group in self.param_groups for one in group["params"]]
        self._state: dict[Tensor, tuple[Tensor, Tensor, Tensor]] = {}

    def zero_grad(self) -> None:
        for parameter in self.parameters:
            parameter.grad = None

    @torch.no_grad()
    def step(self, pace: float = 1.0) -> None:
        """Move each parameter that has a gradient, at `pace` times its learning rate."""
        for group in self.param_groups:
            if moved := [one for one in group["params"] if one.grad is not None]:
                means, squares, steps = map(list, zip(*map(self._state_of, moved), strict=True))
                update(
                    moved,
                    [one.grad for one in moved],
                    means,
                    squares,
                    [],
                    steps,
                    fused=True,
                    amsgrad=False,
                    beta1=0.9,
                    beta2=0.999,
                    lr=group["lr"] * pace,
                    weight_decay=0.0,
                    eps=1e-8,
                    maximize=False,
                )

    def _state_of(self, parameter: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The running means of its gradient and of that squared, and its count of steps."""
        if parameter not in self._state:
            count = torch.zeros((), dtype=torch.float32, device=parameter.device)
            self._state[parameter] = torch.zeros_like(parameter), torch.zeros_like(parameter), count
        return self._state[parameter]


def train(
    objective: Callable[[int], Terms | None],
    optimiser: Adam,
    steps: range,
    run: Run,
    phase: str,
    max_gradient_norm: float | None = None,
    ramp: float = 0.0,
) -> None:
    """Minimise `objective(step)["loss"]`, and add all its terms to the run's history.

    The objective draws its own batch and does its own work between steps, such as refreshing
    targets. It ends the training early by returning None. The learning rates rise over the first
    `ramp` share of the steps, and fall over the last.
    """
    unread: dict[int, Terms] = {}
    with torch.enable_grad(), training_threads():
        for done, step in enumerate(run.track(steps, phase.capitalize(), len(steps))):
            terms = objective(step)
            if terms is None:
                break
            optimiser.zero_grad()
            terms["loss"].backward()
            if max_gradient_norm is not None:
                nn.utils.clip_grad_norm_(optimiser.parameters, max_gradient_norm)
            optimiser.step(_pace(len(steps), ramp, done))
            unread[step] = {name: term.detach() for name, term in terms.items()}
            if len(unread) == _RECORD_EVERY:
                _record(unread, run, phase)
    optimiser.zero_grad()
    _record(unread, run, phase)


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


def freeze_batch_norm(network: nn.Module) -> None:
    """Fix the statistics. Not `eval()`: cuDNN cannot train a recurrent layer in that mode."""
    for module in network.modules():
        if isinstance(module, nn.BatchNorm1d):
            module.eval()


def _pace(n_steps: int, ramp: float, done: int) -> float:
    return min(1, min(done + 1, n_steps - done) / max(ramp * n_steps, 1))


def _record(unread: dict[int, Terms], run: Run, phase: str) -> None:
    if not unread:
        return
    values = torch.stack([term for terms in unread.values() for term in terms.values()]).cpu()
    if not values.isfinite().all():
        raise FloatingPointError(
            f"The loss stopped being finite during {phase}. Lower the learning rate, or check X "
            "for values far beyond the others."
        )
    numbers = iter(values.tolist())
    for step, terms in unread.items():
        run.history.append({"phase": phase, "step": step} | {name: next(numbers) for name in terms})
    unread.clear()
