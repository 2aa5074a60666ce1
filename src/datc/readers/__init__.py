"""Read time series from tables, arrays and the archives' formats."""

from datc.data.series import SeriesData, Windows
from datc.data.times import TimeAxes
from datc.readers.read import read_pieces, read_series
from datc.readers.stretches import read_stretches

__all__ = ["SeriesData", "TimeAxes", "Windows", "read_pieces", "read_series", "read_stretches"]
