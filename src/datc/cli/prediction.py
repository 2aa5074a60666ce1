"""Label files piece by piece, here or on workers, in memory that does not grow with their rows."""

import re
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from datc._support.workers import spread
from datc.assessment import Assessment
from datc.cli.files import write_files
from datc.cli.inputs import Reader, check_segments
from datc.cli.options import Outputs
from datc.cli.results import Tally, say_predicted, write_report_of
from datc.cli.tables import Tables
from datc.cli.terminal import describe_error, note, show_warning
from datc.data.series import SeriesData
from datc.plots.grouping import Grouping
from datc.training.run import resolve_device

_NEWS_SECONDS = 15


class _Piece(NamedTuple):
    file: Path
    data: SeriesData


def _assess(model: Any, piece: _Piece) -> tuple[Assessment, list[str]] | ValueError:
    """Runs on a worker, so what is to be said about the file is handed back."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            assessment = model.assess(piece.data)
        except ValueError as error:
            return ValueError(_about(piece.file, error))
    return assessment, [_about(piece.file, one.message) for one in caught]


def _about(file: Path, message: object) -> str:
    return f"{file}: {re.sub('^X ', 'It ', str(message))}"


@dataclass
class Prediction:
    """One run of `datc predict`. Among several files, one that is unfit does not stop the rest."""

    model: Any
    model_name: str
    files: list[Path]
    reader: Reader
    outputs: Outputs
    tables: Tables
    failed: set[Path] = field(default_factory=set)
    _tallies: dict[Path, Tally] = field(default_factory=lambda: defaultdict(Tally))
    _warned: set[str] = field(default_factory=set)
    _drawn: Any = None  # the grouping for the report

    def label(self, n_jobs: int, scheduler: str | None) -> None:
        if scheduler is None:
            resolve_device(self.model.device)  # or every file would take the blame for a wrong one
        n_series, news_at = 0, time.monotonic() + _NEWS_SECONDS
        for piece, found in spread(partial(_assess, self.model), self._pieces(), n_jobs, scheduler):
            if isinstance(found, ValueError):
                self._fail(piece.file, found)
            else:
                self._take(piece, *found)
            n_series += len(piece.data)
            if time.monotonic() > news_at:
                note(f"{n_series:,} series so far...")
                news_at = time.monotonic() + _NEWS_SECONDS
        for file in self.failed:
            self._tallies.pop(file, None)

    def write(self) -> None:
        if not self._tallies:
            raise ValueError("None of the files could be labelled.")
        say_predicted(self.model, sum(self._tallies.values(), Tally()))
        report = partial(write_report_of, self.files[0], self._drawn, model_name=self.model_name)
        write_files(*self.tables.files(without=self.failed), (self.outputs.report, report))

    def strangest_file(self) -> Path | None:
        """Of the files with many unfamiliar series, that with the most."""
        many = [file for file, tally in self._tallies.items() if tally.has_many_unfamiliar]
        return max(many, key=lambda file: self._tallies[file].n_unfamiliar, default=None)

    def _pieces(self) -> Iterator[_Piece]:
        for file in self.files:
            try:
                # A report draws the series, so it needs them all at hand.
                is_whole = self.outputs.report is not None
                for data in [self.reader.read(file)] if is_whole else self.reader.pieces(file):
                    if file in self.failed:
                        break
                    check_segments(data, self.outputs)
                    yield _Piece(file, data)
            except (ValueError, OSError) as error:
                self._fail(file, error)

    def _take(self, piece: _Piece, assessment: Assessment, warned: list[str]) -> None:
        for warning in warned:
            if warning not in self._warned:
                self._warned.add(warning)
                show_warning(warning)
        grouping = Grouping(self.model, piece.data, fitted_here=False, assessment=assessment)
        self._drawn = self.outputs.report and grouping
        self._tallies[piece.file] += Tally.of(grouping)
        self.tables.add(grouping, piece.file, is_among_others=len(self.files) > 1)

    def _fail(self, file: Path, error: Exception) -> None:
        if len(self.files) == 1:
            raise error
        if file not in self.failed:
            self.failed.add(file)
            note(f"error: {describe_error(error)}")
