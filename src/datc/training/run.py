"""The surroundings of one fit: its device, its randomness, its progress and its history."""

import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

Item = TypeVar("Item")
Module = TypeVar("Module", bound=nn.Module)
Listener = Callable[[str, int, int], None]

_PATIENCE = 0.5  # seconds; a shorter phase would only flicker
_GLOBAL_GENERATOR = threading.Lock()


@dataclass(frozen=True)
class Tracker:
    """Reports each phase of work to a listener, or else as a bar on standard error."""

    verbose: bool | str = False
    listener: Listener | None = None

    def __call__(self, items: Iterable[Item], phase: str, total: int) -> Iterator[Item]:
        on_terminal = sys.stderr is not None and sys.stderr.isatty()
        wanted = on_terminal if self.verbose == "auto" else self.verbose
        show_at = time.monotonic() + (_PATIENCE if self.verbose == "auto" else 0)
        listener = self.listener
        with ExitStack() as stack:
            for done, item in enumerate(items):
                if listener is None and wanted and time.monotonic() >= show_at:
                    listener = _open_bar(stack, phase, total, transient=on_terminal)
                if listener:
                    listener(phase, done, total)
                yield item
            if listener:
                listener(phase, total, total)


def _open_bar(stack: ExitStack, phase: str, total: int, transient: bool) -> Listener:
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=transient, redirect_stdout=False)
    task = stack.enter_context(bar).add_task(phase, total=total)
    return lambda phase, done, total: bar.update(task, completed=done)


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


def resolve_device(device: str | torch.device) -> torch.device:
    """The torch device that a `device` parameter names, if this machine can compute on it."""
    if device == "auto":
        return _best_device()
    choices = 'Use "auto", "cpu", "cuda" or "cuda:N".'
    try:
        resolved = torch.device(device)
    except RuntimeError:
        raise ValueError(f"device={device!r} is not a device. {choices}") from None
    if resolved.type == "cpu":
        return resolved
    if resolved.type != "cuda":
        raise ValueError(f"device={device!r} is not supported. {choices}")
    if (resolved.index or 0) >= torch.cuda.device_count():
        raise ValueError(
            f"device={device!r} is not available: torch sees {torch.cuda.device_count()} CUDA "
            'devices here. Use device="cpu" or "auto", or install a CUDA build of torch.'
        )
    if fault := _fault_of(resolved):
        raise ValueError(
            f'device={device!r} cannot be used ({fault}). Use device="cpu" or "auto", or install '
            "a build of torch for this GPU."
        )
    return resolved


def _best_device() -> torch.device:
    if torch.cuda.is_available():
        gpu = torch.device("cuda")
        if not (fault := _fault_of(gpu)):
            return gpu
        warnings.warn(
            f"torch cannot compute on this machine's GPU ({fault}), so the CPU is used. Install a "
            'build of torch for this GPU, or choose device="cpu".',
            stacklevel=2,
        )
    return torch.device("cpu")


def _fault_of(gpu: torch.device) -> str | None:
    """torch also lists a GPU that it has no kernels for, which only running one shows."""
    try:
        torch.ones(2, device=gpu).sum().item()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return None
