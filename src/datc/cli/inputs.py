"""A file's series in the form that a model takes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from datc.cli.options import Reading
from datc.cli.terminal import note
from datc.data.axes import DAY
from datc.readers import SeriesData

_LARGE = 50e6  # bytes; from here on, reading takes long enough to look like a hang


@dataclass(frozen=True)
class Input:
    """`series` are the usable ones of the file, and `everything` has a row for the others too."""

    path: Path
    series: SeriesData
    everything: SeriesData


def read_input(path: Path, reading: Reading) -> Input:
    """Read the file, say how, and set aside the series that have no values or too few."""
    if (size := path.stat().st_size) > _LARGE:
        note(f"Reading {path.name} ({size / 1e6:,.0f} MB)...")
    data = reading.read(path)
    note(data.description)
    if not data.usable.any():
        raise ValueError(f"{path}: No series has any values.")
    return Input(path, data.only_usable(), data)


def check_enough_series(source: Input, n_clusters: int | str) -> None:
    found = len(source.series.ids)
    if found == 1:
        raise ValueError(
            f"{source.path}: It holds one series, and clustering takes several. Cut it up with "
            "--window (such as --window 1D or --window 100), or name the ids with --id-column."
        )
    if isinstance(n_clusters, int) and n_clusters > found:
        raise ValueError(f"-k {n_clusters} is more than the {found:,} series. Lower it.")
    if days := _days_in_each(source.series):
        note(f"Each series spans {days:,} days. To cluster the days instead, add --window 1D.")


def _days_in_each(data: SeriesData) -> int:
    """0 unless these are uncut recordings of a week or more, with a shape within each day."""
    times = data.times
    if data.windows or times is None or times.unit != "us" or times.step > DAY / 12:
        return 0
    days = round(float(np.median(times.lengths)) * times.step / DAY)
    return days if days >= 7 else 0
