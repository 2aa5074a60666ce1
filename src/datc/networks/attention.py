"""Squeeze-and-excitation, CBAM and MCBAM for features of shape (n, features, steps)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

ATTENTIONS = ("none", "se", "cbam", "mcbam")


class Weights(NamedTuple):
    """What an attention layer multiplies by. A part that its kind lacks has no effect."""

    features: Tensor  # (n, features, 1), in (0, 1)
    steps: Tensor  # (n, 1, steps), in (0, 1)
    period_logits: Tensor  # (n, 1, steps), the windows' share of the logit of `steps`


class Attention(nn.Module):
    """Each kind adds to the one before: a gate on features, on steps, and on windows of steps."""

    def __init__(self, kind: str, features: int, window: int) -> None:
        super().__init__()
        self.kind, self.window = "cbam" if kind == "mcbam" and window == 1 else kind, window
        if self.kind != "none":
            narrow = max(1, features // 16)
            self.feature_gate = nn.Sequential(
                nn.Linear(features, narrow), nn.ReLU(), nn.Linear(narrow, features)
            )
        if self.kind in ("cbam", "mcbam"):
            self.step_gate = nn.Sequential(
                nn.Conv1d(2, 1, 7, padding=3, bias=False), nn.BatchNorm1d(1)
            )
        if self.kind == "mcbam":
            self.period_gate = nn.Conv1d(4, 1, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        return self.attend(x)[0]

    def attend(self, x: Tensor) -> tuple[Tensor, Weights]:
        """The weighted features, and the weights."""
        ones = torch.ones_like(x[:, :1])
        weights = Weights(torch.ones_like(x[..., :1]), ones, torch.zeros_like(ones))
        if self.kind == "none":
            return x, weights
        logits = self.feature_gate(x.mean(2))
        if self.kind != "se":
            logits = logits + self.feature_gate(x.max(2).values)
        weights = weights._replace(features=logits.sigmoid()[..., None])
        x = x * weights.features
        if self.kind == "se":
            return x, weights
        summary = torch.stack([x.mean(1), x.max(1).values], dim=1)
        periods = self._period_logits(summary) if self.kind == "mcbam" else weights.period_logits
        steps = (self.step_gate(summary) + periods).sigmoid()
        return x * steps, Weights(weights.features, steps, periods)

    def _period_logits(self, summary: Tensor) -> Tensor:
        steps = summary.shape[2]
        window = min(self.window, steps)
        pooled = [pool(summary, window, ceil_mode=True) for pool in (F.avg_pool1d, F.max_pool1d)]
        return self.period_gate(torch.cat(pooled, 1)).repeat_interleave(window, 2)[..., :steps]
