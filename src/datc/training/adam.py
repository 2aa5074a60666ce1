"""torch's fused Adam, without its `Optimizer` class.

Making one of those imports torch's compiler, which takes longer than the default model's fit.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam as update


class Adam:
    """Takes tensors, or groups of them that may set their own "lr", as `torch.optim.Adam` does."""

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
