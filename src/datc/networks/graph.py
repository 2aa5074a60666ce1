"""The graph convolution of Kipf and Welling (2017)."""

from torch import Tensor, nn

from datc.networks.dense import Dense


class GraphConvolution(nn.Module):
    """Â X W, for a sparse Â of shape (n, n)."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.linear = Dense(features, width, bias=False)

    def forward(self, x: Tensor, adjacency: Tensor) -> Tensor:
        # The sparse product is the slower one, so it gets the narrower side.
        if self.linear.in_features < self.linear.out_features:
            return self.linear(adjacency @ x)
        return adjacency @ self.linear(x)
