"""The training loop. Pretraining and every method are this loop with another loss."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from datc.training.adam import Adam
from datc.training.run import Run

Terms = dict[str, Tensor]

_RECORD_EVERY = 50  # reading a loss makes a GPU wait, so they are read in bulk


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
    with torch.enable_grad():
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
