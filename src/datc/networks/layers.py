"""Small layers that several networks share."""

import torch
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


class Dense(nn.Linear):
    """A linear layer for (n, features), with Glorot's initial weights."""

    def reset_parameters(self) -> None:
        nn.init.xavier_uniform_(self.weight)
        if self.bias is not None:
            nn.init.zeros_(self.bias)

    def forward(self, x: Tensor) -> Tensor:
        if x.is_cuda or x.dtype != torch.float32 or min(self.weight.shape) < 32:
            return super().forward(x)
        # As a 1×1 convolution the product goes to oneDNN, twice as fast as BLAS on AMD cores.
        image = x[None, None].permute(0, 3, 1, 2)
        product = F.conv2d(image, self.weight[..., None, None], self.bias)
        return product.permute(0, 2, 3, 1).flatten(0, 2)


class GraphConvolution(nn.Module):
    """The graph convolution of Kipf and Welling (2017): Â X W, for a sparse Â of shape (n, n)."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.linear = Dense(features, width, bias=False)

    def forward(self, x: Tensor, adjacency: Tensor) -> Tensor:
        # The sparse product is the slower one, so it gets the narrower side.
        if self.linear.in_features < self.linear.out_features:
            return self.linear(adjacency @ x)
        return adjacency @ self.linear(x)
