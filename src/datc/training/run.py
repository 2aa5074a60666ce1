"""The surroundings of one fit: its device, its randomness and its history."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from datc.training.progress import Tracker

Module = TypeVar("Module", bound=nn.Module)

_GLOBAL_GENERATOR = threading.Lock()


def make_rng(random_state: int | np.random.RandomState | None) -> np.random.Generator:
    """A generator of the fit's own; None takes fresh entropy, not NumPy's global state."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31)
    return np.random.default_rng(random_state)


@dataclass
class Run:
    """All randomness of a fit comes from `rng`, so it is the same on every device."""

    device: torch.device
    dtype: torch.dtype
    rng: np.random.Generator
    track: Tracker = field(default_factory=Tracker)
    history: list[dict[str, Any]] = field(default_factory=list)

    def seed(self) -> int:
        """A seed for another library."""
        return int(self.rng.integers(2**31))

    def tensor(self, array: Any) -> Tensor:
        """The array on the device, in the fit's float type if it holds floats."""
        tensor = torch.as_tensor(array)
        return tensor.to(self.device, self.dtype if tensor.is_floating_point() else None)

    def sample(self, n: int, size: int) -> np.ndarray:
        """`size` distinct rows out of n, or all of them."""
        return self.rng.choice(n, min(size, n), replace=False)

    def build(self, make: Callable[..., Module], *args: Any, **kwargs: Any) -> Module:
        """Make a module with seeded weights, and leave torch's global generator as it was."""
        with _GLOBAL_GENERATOR, torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self.seed())
            return make(*args, **kwargs).to(self.device, self.dtype)
