"""Choosing where to compute."""

import torch


def resolve_device(device: str | torch.device) -> torch.device:
    """The torch device that a `device` parameter names, if this machine has it."""
    if device == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    choices = 'Use "auto", "cpu", "cuda" or "cuda:N".'
    try:
        resolved = torch.device(device)
    except RuntimeError:
        raise ValueError(f"device={device!r} is not a device. {choices}") from None
    if resolved.type not in ("cpu", "cuda"):
        raise ValueError(f"device={device!r} is not supported. {choices}")
    if resolved.type == "cuda" and (resolved.index or 0) >= torch.cuda.device_count():
        raise ValueError(
            f"device={device!r} is not available: torch sees {torch.cuda.device_count()} CUDA "
            'devices here. Use device="cpu" or "auto", or install a CUDA build of torch.'
        )
    return resolved
