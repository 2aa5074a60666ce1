"""The autoencoder of DEC, IDEC and the published method, against torch's own convolutions."""

import pytest
import torch
from torch.nn import functional as F
from torch.testing import assert_close

from datc.networks.conv_lstm import ConvLSTMDecoder, ConvLSTMEncoder

RANDOM = torch.Generator().manual_seed(0)


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("length", [1, 16, 21])
def test_the_encoder_is_three_strided_convolutions(length, training):
    encoder = ConvLSTMEncoder(3, length).double()
    x = torch.randn(5, 3, length, generator=RANDOM, dtype=torch.float64)
    encoder(3 * x + 1)  # so that batch norm has statistics of its own
    encoder.train(training)
    h = F.pad(F.pad(x, (0, -length % 8), mode="replicate"), (1, 1))
    for convolution, norm in zip(encoder.convolutions, encoder.norms, strict=True):
        h = F.leaky_relu(norm(convolution(h)))
    states = encoder.lstm(h.permute(2, 0, 1))[0].transpose(0, 1)
    assert_close(encoder(x), encoder.read_out(F.leaky_relu(states).flatten(1)))


@pytest.mark.parametrize("length", [1, 16, 21])
def test_the_decoder_is_three_transposed_convolutions(length):
    decoder = ConvLSTMDecoder(3, length).double()
    z = torch.randn(5, 32, generator=RANDOM, dtype=torch.float64)
    states = decoder.lstm(decoder.expand(z).unflatten(1, (-1, 64)).transpose(0, 1))[0]
    h = F.leaky_relu(states).permute(1, 2, 0)
    for convolution, norm in zip(decoder.convolutions, decoder.norms, strict=True):
        h = F.leaky_relu(norm(convolution(h)))
    assert_close(decoder(z), decoder.write_out(h)[..., :length])
