"""The multivariate autoencoder of Zhang et al. (2023), its sizes reconstructed, with attention."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from datc.networks.clustering import Batch, ClusterNetwork
from datc.networks.layers import SummedBiLSTM

ATTENTIONS = ("none", "se", "cbam", "mcbam")
# About unit variance. In [0, 1] the network learns slowly, and KL outweighs the small MSE.
_HALF_RANGE = 2


class Weights(NamedTuple):
    """What an attention layer multiplies by. A part that its kind lacks has no effect."""

    features: Tensor  # (n, features, 1), in (0, 1)
    steps: Tensor  # (n, 1, steps), in (0, 1)
    period_logits: Tensor  # (n, 1, steps), the windows' share of the logit of `steps`


class Attention(nn.Module):
    """Squeeze-and-excitation, CBAM or MCBAM, for features of shape (n, features, steps).

    Each kind adds to the one before: a gate on features, on steps, and on windows of steps.
    """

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


class MDTCEncoder(nn.Module):
    """(n, channels, length) to (n, steps × latent_width), times a `scale` fixed later."""

    scale: Tensor

    def __init__(
        self,
        channels: int,
        kernel_sizes: Sequence[int],
        latent_width: int,
        attention: str,
        window: int,
        pooling: int,
        min_max: bool,
    ) -> None:
        super().__init__()
        self.channels, self.kernel_sizes, self.latent_width = channels, kernel_sizes, latent_width
        self.pooling, self.min_max = pooling, min_max
        self.convolutions = nn.Sequential(
            nn.Conv1d(channels, 32, kernel_sizes[0], padding=kernel_sizes[0] // 2),
            nn.LeakyReLU(),
            nn.Conv1d(32, 64, kernel_sizes[1], padding=kernel_sizes[1] // 2),
            nn.LeakyReLU(),
        )
        self.attention = Attention(attention, 64, window)
        self.lstm = nn.LSTM(64, 32, batch_first=True)
        self.read_out = SummedBiLSTM(32, latent_width)
        self.register_buffer("scale", torch.ones(()))

    def forward(self, x: Tensor) -> Tensor:
        states, _ = self.lstm(self.attention(self.features(x)).mT)
        return self.read_out(states).flatten(1) * self.scale

    def features(self, x: Tensor) -> Tensor:
        """What the attention layer receives."""
        return self.convolutions(self.preprocess(x))

    def preprocess(self, x: Tensor) -> Tensor:
        """The series as the autoencoder reads and reconstructs them."""
        if self.min_max:
            low, high = x.aminmax(dim=2, keepdim=True)
            x = _HALF_RANGE * (2 * x - low - high) / (high - low).clamp(min=1e-12)
        return F.avg_pool1d(x, self.pooling, ceil_mode=True)


class MDTCDecoder(nn.Module):
    """An unscaled latent back to (n, channels, steps)."""

    def __init__(
        self,
        channels: int,
        kernel_sizes: Sequence[int],
        latent_width: int,
        attention: str,
        window: int,
    ) -> None:
        super().__init__()
        self.channels, self.kernel_sizes, self.latent_width = channels, kernel_sizes, latent_width
        self.lstm = nn.LSTM(latent_width, 32, batch_first=True)
        self.first = nn.ConvTranspose1d(32, 64, kernel_sizes[1], padding=kernel_sizes[1] // 2)
        self.attention = Attention(attention, 64, window)
        self.second = nn.ConvTranspose1d(64, 32, kernel_sizes[0], padding=kernel_sizes[0] // 2)
        self.read_out = nn.Conv1d(32, channels, 1)

    def forward(self, z: Tensor) -> Tensor:
        return self.read_out(F.leaky_relu(self.second(self.attention(self.features(z)))))

    def features(self, z: Tensor) -> Tensor:
        """What the attention layer receives."""
        states, _ = self.lstm(z.unflatten(1, (-1, self.lstm.input_size)))
        return F.leaky_relu(self.first(states.mT))


class MDTCNetwork(ClusterNetwork):
    """Keeps the decoder, which may be the half that holds the attention layer."""

    encoder: MDTCEncoder

    def __init__(self, encoder: MDTCEncoder, centres: Tensor, decoder: MDTCDecoder) -> None:
        super().__init__(encoder, centres)
        self.decoder = decoder

    def attention_weights(self, batch: Batch) -> Weights:
        if self.decoder.attention.kind == "none":
            return self.encoder.attention.attend(self.encoder.features(batch.values))[1]
        features = self.decoder.features(self(batch) / self.encoder.scale)
        return self.decoder.attention.attend(features)[1]
