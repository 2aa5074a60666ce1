"""Read a file by the options given, and else as the file of a model or a log was read."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from datc._support.wording import as_options
from datc.cli.options import Outputs, Reading
from datc.cli.startup import importing
from datc.cli.terminal import note
from datc.cli.viewers import check_annotations
from datc.data.series import SeriesData
from datc.data.times import DAY
from datc.data.window_array import padded
from datc.readers import read_pieces, read_series
from datc.readers.doubts import SHORT_RECORDING, columns_look_like_channels, has_steps_for_rows

_LARGE = 50e6  # bytes; from here on, reading takes long enough to look like a hang
_LONG_RECORDING = 5000  # steps
_CLIP_SECONDS = 10  # a shorter sound is one series, however many steps it has
# Never detected, so the user chose them, and they change what the series are.
_CHOSEN = ("window", "stride", "at", "rate", "timezone", "step", "align", "repeats", "missing")


class Reader:
    """`like` is how an earlier file was read, `origin` what kept that, and `step` its seconds.

    A log that has read this file before knows it better than a model does.
    """

    def __init__(
        self,
        reading: Reading,
        redetect: bool,
        model: Any,
        model_path: Path | None,
        log: Path | None = None,
    ) -> None:
        self.given = reading.given
        self.like, self.origin, self.step = {}, None, None
        if not redetect and model is not None and (kept := model.reading_):
            self.like = kept["options"] | {"channels": kept["channels"]}
            self.origin, self.step = model_path, kept["step"]
        if not redetect and log is not None and log.exists():
            from datc.answers.log import AnswerLog

            if like := AnswerLog(log).reading():
                self.like, self.origin, self.step = like, log, None
        replaced = set(self.given)
        if replaced & {"stride", "at"}:
            replaced |= {"stride", "at"}
        self.inherited = {
            k: self.like[k] for k in _CHOSEN if self.like.get(k) and k not in replaced
        }
        if self.inherited:
            note(f"From {self.origin}: {as_options(self.inherited)}")

    def read(self, path: Path) -> SeriesData:
        """Read the file whole, and say how."""
        if (size := path.stat().st_size) > _LARGE:
            note(f"Reading {path.name} ({size / 1e6:,.0f} MB)...")
        with self._explaining():
            data = self._cut_alike(read_series(path, like=self.like, quiet=True, **self.given))
        note(data.description)
        return data

    def pieces(self, path: Path) -> Iterator[SeriesData]:
        """Read it in pieces of whole series or recordings."""
        with self._explaining():
            pieces = map(self._cut_alike, read_pieces(path, like=self.like, **self.given))
            ahead = deque(islice(pieces, 2))
            note(ahead[0].description + " That is its first part." * (len(ahead) > 1))
            while ahead:
                yield ahead.popleft()
            yield from pieces

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        """An error may be about an option that the user did not type."""
        try:
            yield
        except ValueError as error:
            if not self.inherited:
                raise
            raise ValueError(
                f"{error} It was read with {as_options(self.inherited)} from {self.origin}; "
                "--redetect sets that aside."
            ) from error

    def _cut_alike(self, data: SeriesData) -> SeriesData:
        """At another rate, windows of so many steps must still last as long as the model's."""
        if not (self.step and data.windows and data.times and data.times.rate):
            return data
        factor, inherited = self.step * data.times.rate, self.inherited
        spans: dict[str, Any] = {
            name: _scaled(inherited[name], factor)
            for name in ("window", "stride")
            if name in inherited
        }
        if all(span == _scaled(inherited[name], 1) for name, span in spans.items()):
            return data
        from datc.windows.cutting import cut_windows

        cutting = {name: data.reading[name] for name in ("window", "stride", "at", "min_coverage")}
        recut = cut_windows(data, **cutting | spans)
        recut.description = f"{data.description} For its rate, cut again: {recut.description}."
        return recut


def _scaled(span: Any, factor: float) -> str:
    """A length or a pair of them, as typed. Durations stay as they are."""
    parts = ",".join(map(str, np.ravel(span))).replace(" ", "").split(",")
    return ",".join(str(round(int(p) * factor)) if p.isdecimal() else p for p in parts)


def check_for_fit(data: SeriesData, path: Path, n_clusters: int | str, outputs: Outputs) -> None:
    """Refuse what cannot be clustered, and propose windows for what looks like recordings."""
    found = np.count_nonzero(data.usable)
    if not found:
        raise ValueError(f"{path}: No series has any values.")
    _check_columns(data, path)
    if found == 1:
        if data.windows:
            raise ValueError(f"{path}: It has one window with values. Give a shorter --window.")
        if proposal := _proposal(data):
            raise ValueError(
                f"{path}: It holds one recording, and clustering takes several series. "
                f"To cut it up as its own rhythm suggests, add {proposal}"
            )
        if data.lengths.max() >= SHORT_RECORDING:
            raise ValueError(
                f"{path}: It holds one recording, and clustering takes several series. Name the "
                f"ids with --id-column, or cut it up. For a start, add {_any_window(data)}"
            )
        raise ValueError(
            f"{path}: It holds one series, and clustering takes several. Cut it up with "
            "--window (such as --window 1D or --window 100), or name the ids with --id-column."
        )
    if isinstance(n_clusters, int) and n_clusters > found:
        raise ValueError(f"-k {n_clusters} is more than the {found:,} series. Lower it.")
    check_segments(data, outputs)
    if data.windows:
        return
    with importing():
        is_recording = has_steps_for_rows(data)
    if is_recording:
        raise ValueError(
            f"{path}: It could be {found:,} short series, but is probably one recording with a "
            "row for each step. If so, add --layout long, and if not, --layout rows."
        )
    days = _days_in_each(data)
    rate = data.times.rate if data.times else None
    is_long = np.median(data.lengths) >= max(_LONG_RECORDING, _CLIP_SECONDS * (rate or 0))
    proposal = _proposal(data) if days or is_long else ""
    if days and proposal != "--at cycles":
        note(f"Each series spans {days:,} days. To cluster the days instead, add --window 1D.")
    elif proposal:
        note(f"These series are long recordings. To cluster their parts instead, add {proposal}")


def check_segments(data: SeriesData, outputs: Outputs) -> None:
    if (outputs.segments or outputs.steps) and not data.windows:
        raise ValueError(
            f"--{'segments' if outputs.segments else 'steps'} joins windows into stretches, and "
            "these series were not cut. Add --window or --at, or leave it out."
        )
    if outputs.segments and data.windows:
        check_annotations(outputs.segments, data.windows.source)


def _proposal(data: SeriesData) -> str:
    from datc.windows.rhythm import propose_window  # slow to import

    return as_options(propose_window(data) or {})


def _any_window(data: SeriesData) -> str:
    """For a recording with no rhythm: about as many windows as each has steps."""
    stride = 2 ** round(np.log2(np.clip(data.lengths.max() ** 0.5 / 4, 4, 64)))
    return as_options({"window": 4 * stride, "stride": stride})


def _check_columns(data: SeriesData, path: Path) -> None:
    if columns_look_like_channels(data):
        columns = data.windows.source if data.windows else data
        X = np.concatenate([padded(one, 0, int(columns.lengths.max())) for one in columns.X])
        whole = replace(columns.part(0, 1), X=[X], channels=list(columns.ids))
        cut = "" if data.windows else f"{_proposal(whole) or _any_window(whole)} "
        raise ValueError(
            f"{path}: Its {len(columns)} columns look like the channels of one recording. If each "
            f"is a series, pass --layout columns. To cluster the recording's parts, add "
            f"{cut}--layout long"
        )


def _days_in_each(data: SeriesData) -> int:
    """0 unless these are recordings of a week or more, with a shape within each day."""
    times = data.times
    if times is None or times.unit != "us" or times.step > DAY / 12:
        return 0
    days = round(float(np.median(times.lengths)) * times.step / DAY)
    return days if days >= 7 else 0
