"""A file's series in the form that a model takes."""

from dataclasses import dataclass
from pathlib import Path

from datc.cli.options import Reading
from datc.cli.terminal import note
from datc.readers import SeriesData


@dataclass(frozen=True)
class Input:
    """`series` are the usable ones of the file, and `everything` has a row for the others too."""

    path: Path
    series: SeriesData
    everything: SeriesData


def read_input(path: Path, reading: Reading) -> Input:
    """Read the file, say how, and set aside the series that have no values or too few."""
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
