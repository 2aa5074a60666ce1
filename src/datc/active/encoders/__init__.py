"""Encoders and their learners, by the names that `encoder=` takes."""

from datc.active.encoders.conv_lstm import ConvLSTM

ENCODERS = {"conv_lstm": ConvLSTM}

__all__ = ["ENCODERS", "ConvLSTM"]
