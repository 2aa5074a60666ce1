"""Read time series from tables, arrays and the archives' formats."""

from datc.readers.axes import TimeAxes
from datc.readers.read import read_series
from datc.readers.result import SeriesData, Windows

__all__ = ["SeriesData", "TimeAxes", "Windows", "read_series"]
