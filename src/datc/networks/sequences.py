"""Small pieces that the recurrent autoencoders share."""

from torch import Tensor, nn
from torch.nn import functional as F


def pad_to_multiple(x: Tensor, multiple: int) -> Tensor:
    """(n, channels, length) with its last value repeated until `multiple` divides the length."""
    missing = -x.shape[2] % multiple
    return F.pad(x, (0, missing), mode="replicate") if missing else x


class SummedBiLSTM(nn.Module):
    """(n, steps, features) to (n, steps, units), the sum of both directions."""

    def __init__(self, features: int, units: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(features, units, batch_first=True, bidirectional=True)

    def forward(self, x: Tensor) -> Tensor:
        forward, backward = self.lstm(x)[0].chunk(2, dim=2)
        return forward + backward
