"""Labelled data sets, from files, folders, the UCR and UEA archives, or memory.

The named suites come first, then `Dataset`, and then `load_datasets` with its sources.
"""

import difflib
import hashlib
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from datc.data.panel import check_panel
from datc.readers import read_series

SUITES = {
    "ucr18": (
        "ChlorineConcentration",
        "DistalPhalanxOutlineAgeGroup",
        "DistalPhalanxOutlineCorrect",
        "ECG200",
        "ECGFiveDays",
        "GunPoint",
        "Ham",
        "Herring",
        "MoteStrain",
        "OSULeaf",
        "Plane",
        "ProximalPhalanxOutlineAgeGroup",
        "ProximalPhalanxTW",
        "SonyAIBORobotSurface1",
        "SonyAIBORobotSurface2",
        "SwedishLeaf",
        "ToeSegmentation1",
        "TwoLeadECG",
    ),
    "uea10": (
        "BasicMotions",
        "ERing",
        "Epilepsy",
        "HandMovementDirection",
        "JapaneseVowels",
        "Libras",
        "NATOPS",
        "RacketSports",
        "StandWalkJump",
        "UWaveGestureLibrary",
    ),
    "bundled": ("ArrowHead", "BasicMotions", "GunPoint", "ItalyPowerDemand", "OSULeaf"),
}

# The margins of Huo et al. (2025), who picked each by the best Rand index: tuned with labels.
PUBLISHED_DELTA = dict.fromkeys(SUITES["ucr18"], 1.0) | {
    "ECG200": 1.5,
    "ECGFiveDays": 2.0,
    "GunPoint": 2.0,
    "MoteStrain": 2.0,
    "ToeSegmentation1": 2.0,
}
_SUFFIXES = {".npz", ".ts", ".tsv", ".arff", ".csv", ".txt", ".parquet", ".xlsx"}
_TRAIN_FILE = re.compile(r"(.+)_TRAIN(\..*)?")
_TRAIN_SHARE = 0.7
_NORMALISED_WITHIN = 0.05  # the archives divide by n − 1, and round


class Dataset:
    """Series with their true classes.

    Parameters
    ----------
    name : str
    X : array, list of arrays, DataFrame or SeriesData
        In any form that the estimators take. The series that a `SeriesData` marks as unusable are
        left out, with a warning.
    y : array of shape (n_series,)
    n_train : int, optional
        `X[:n_train]` is the training part of the train-test protocol.

    Examples
    --------
    >>> Dataset("ramps", np.arange(12.0).reshape(4, 3), ["low", "low", "high", "high"])
    Dataset('ramps', 4 series, 2 classes)
    """

    def __init__(self, name: str, X: Any, y: Any, n_train: int | None = None) -> None:
        try:
            self.panel = check_panel(X)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
        if y is None:
            raise ValueError(
                f"{name} has no labels, and a benchmark scores against them. Name their column "
                "with --label-column, or save them as the array 'y' of an .npz file."
            )
        labels, usable = np.asarray(y, dtype=object).ravel(), self.panel.usable
        if len(labels) == len(usable) and not usable.all():
            warnings.warn(
                f"{name}: {(~usable).sum()} series have too few values and are left out.",
                stacklevel=2,
            )
            self.panel, labels = self.panel.take(np.flatnonzero(usable)), labels[usable]
            n_train = n_train and int(usable[:n_train].sum())
        self.name, self.n_train = name, n_train
        self.y, classes = pd.factorize(labels)
        self.n_classes = len(classes)
        if len(self.y) != len(self.panel) or (self.y < 0).any():
            raise ValueError(
                f"{name} has {len(self.panel)} series and {(self.y >= 0).sum()} labels. Give each "
                "series one, or leave out those without."
            )
        if n_train is not None and not 0 < n_train < len(self.y):
            raise ValueError(
                f"{name} has n_train={n_train}. It must be from 1 to {len(self.y) - 1}, so that "
                "both parts hold series."
            )

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, {len(self.y)} series, {self.n_classes} classes)"

    @cached_property
    def digest(self) -> str:
        """A hash of the values, the classes and the split."""
        digest = hashlib.sha256(repr((self.n_train, self.panel.n_channels)).encode())
        for part in (self.y, self.panel.lengths, *(self.panel[row] for row in range(len(self.y)))):
            digest.update(part.tobytes())
        return digest.hexdigest()[:16]

    @cached_property
    def is_normalised(self) -> bool:
        """Whether every series is z-normalised already, so that none has a level to lose."""
        with warnings.catch_warnings(action="ignore"):  # of a channel without values
            return all(
                np.allclose(np.nanmean(one, 1), 0, atol=_NORMALISED_WITHIN)
                and np.allclose(np.nanstd(one, 1), 1, atol=_NORMALISED_WITHIN)
                for one in map(self.panel.__getitem__, range(len(self.y)))
            )

    def split(self, protocol: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows that are fitted, and the rows that are scored."""
        rows = np.arange(len(self.y))
        if protocol == "pooled":
            return rows, rows
        if self.n_train is None:
            rows = np.random.default_rng(seed).permutation(rows)
        n_train = self.n_train or int(_TRAIN_SHARE * len(rows))
        return np.sort(rows[:n_train]), np.sort(rows[n_train:])


Source = Dataset | str | os.PathLike


def load_datasets(data: Source | Iterable[Source], **reading: Any) -> list[Dataset]:
    """Load labelled data sets.

    Parameters
    ----------
    data : str, path-like, Dataset or a list of them
        A file with labels; a folder of such files, or of `Name_TRAIN` and `Name_TEST` pairs; the
        name of a UCR or UEA set, which sktime downloads unless it ships it; or one of the suites
        "ucr18", "uea10" and "bundled". A path that exists goes before a name.
    **reading
        Options of `datc.read_series`.

    Examples
    --------
    >>> load_datasets("GunPoint")
    [Dataset('GunPoint', 200 series, 2 classes)]
    """
    sources = [data] if isinstance(data, Dataset | str | os.PathLike) else data
    datasets: dict[str, Dataset] = {}
    for dataset in (one for source in sources for one in _load(source, reading)):
        if datasets.setdefault(dataset.name, dataset).digest != dataset.digest:
            raise ValueError(f"Two different data sets are named {dataset.name!r}. Rename one.")
    if not datasets:
        raise ValueError("No data set was given. Give a file, a folder or a name.")
    return list(datasets.values())


def _load(source: Source, reading: dict[str, Any]) -> Iterator[Dataset]:
    if isinstance(source, Dataset):
        yield source
    elif not isinstance(source, str | os.PathLike):
        raise TypeError(
            f"A {type(source).__name__} is no data set. Pass a path, a name or Dataset(name, X, y)."
        )
    elif (path := Path(source).expanduser()).is_dir():
        yield from (_read(file, reading) for file in _files_in(path))
    elif path.exists():
        yield _read(path, reading)
    else:
        yield from map(_from_archive, SUITES.get(str(source), [str(source)]))


def _files_in(folder: Path) -> list[Path]:
    """One file for each set. The archives give a set in several formats and many side files."""
    found = sorted([*folder.glob("[!.]*"), *folder.glob("*/[!.]*_TRAIN*")], key=_preference)
    files = [file for file in found if file.is_file() and _SUFFIXES & {*file.suffixes}]
    pairs = {_name(file): file for file in files if _test_file(file)}
    if pairs:  # only arrays are taken beside them, since the rest are descriptions
        whole = {name: file for name, file in pairs.items() if not re.search(r"Dimension\d", name)}
        files = [*whole.values(), *(file for file in files if file.suffix == ".npz")]
    if not files:
        kinds = ", ".join(sorted(_SUFFIXES))
        raise ValueError(f"The folder {folder} holds no data set: no file ends in {kinds}.")
    return sorted(set(files), key=_name)


def _preference(file: Path) -> tuple[bool, bool, Path]:
    return file.suffix == ".ts", file.suffix == ".tsv", file


def _test_file(path: Path) -> Path | None:
    match = _TRAIN_FILE.fullmatch(path.name)
    other = match and path.with_name(f"{match[1]}_TEST{match[2] or ''}")
    return other if other and other.is_file() else None


def _name(path: Path) -> str:
    stem = Path(path.name.removesuffix(".gz")).stem
    return stem.removesuffix("_TRAIN") if _test_file(path) else stem


def _read(path: Path, reading: dict[str, Any]) -> Dataset:
    data = read_series(path, quiet=True, **reading)
    if test_file := _test_file(path):
        test = read_series(test_file, quiet=True, **reading)
        if data.y is not None and test.y is not None:
            return _joined(_name(path), (data.X, data.y), (test.X, test.y))
        data.y = None
    return Dataset(_name(path), data, data.y, _stored_split(path))


def _stored_split(path: Path) -> int | None:
    if path.suffix.lower() != ".npz":
        return None
    with np.load(path, allow_pickle=False) as arrays:
        n_train = arrays.get("n_train")
    if n_train is not None and (n_train.size != 1 or n_train.dtype.kind not in "iu"):
        raise ValueError(f"{path.name}: the array 'n_train' must be one whole number.")
    return None if n_train is None else n_train.item()


def _from_archive(name: str) -> Dataset:
    from sktime.datasets import load_UCR_UEA_dataset, tsc_dataset_names

    known = [*tsc_dataset_names.univariate, *tsc_dataset_names.multivariate]
    if name not in known:
        near = difflib.get_close_matches(name, [*known, *SUITES], 1)
        raise ValueError(
            f"{name!r} is no file, folder, UCR or UEA set, or suite ({', '.join(SUITES)})."
            + (f" Did you mean {near[0]!r}?" if near else "")
        )
    try:
        parts = [load_UCR_UEA_dataset(name, split) for split in ("train", "test")]
    except (OSError, RuntimeError) as error:
        raise OSError(
            f"sktime could not download {name} ({error}). Fetch it from "
            "timeseriesclassification.com, and give the path of its folder."
        ) from None
    return _joined(name, *(([np.stack(cells) for cells in X.to_numpy()], y) for X, y in parts))


def _joined(name: str, train: tuple[Any, np.ndarray], test: tuple[Any, np.ndarray]) -> Dataset:
    # The archives print about seven digits, and the networks run much faster in float32.
    X = [series.astype(np.float32) for part, _ in (train, test) for series in part]
    return Dataset(name, X, [str(label) for _, y in (train, test) for label in y], len(train[1]))
