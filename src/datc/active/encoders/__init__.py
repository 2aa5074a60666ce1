"""Encoders and their learners, by the names that `encoder=` takes."""

from datc.active.encoders.conv_lstm import ConvLSTM
from datc.active.encoders.multiscale import Multiscale

ENCODERS = {"multiscale": Multiscale, "conv_lstm": ConvLSTM}

__all__ = ["ENCODERS", "ConvLSTM", "Multiscale"]
