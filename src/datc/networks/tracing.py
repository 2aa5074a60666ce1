"""What a forward pass needs so that one graph of it serves batches of any size."""

import torch
from torch import Tensor


def is_traced() -> bool:
    """Whether the pass is being recorded, so that it must not depend on the batch or its size."""
    return torch.compiler.is_exporting() or torch.jit.is_tracing()


def pieces(batch: Tensor, size: int) -> tuple[Tensor, ...]:
    """Runs of rows that fit the processor's cache. A graph leaves that to whatever runs it."""
    return (batch,) if is_traced() else batch.split(size)
