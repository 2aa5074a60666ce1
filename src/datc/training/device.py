"""Choosing where to compute."""

import warnings

import torch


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
