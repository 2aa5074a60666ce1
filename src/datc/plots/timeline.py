"""The cluster of each stretch of the recordings that the windows were cut from.

`Strips` turns each recording into coloured pixels on one time axis. `plot_timeline` draws those,
and the report sets them into its page.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from datc._support.wording import shortened
from datc.data.times import from_ticks
from datc.plots.date_axis import SpacedDates, describe_span
from datc.plots.durations import fitting_unit, step_length
from datc.plots.grouping import Grouping
from datc.plots.lanes import choose_clusters, short_title
from datc.plots.panels import FONT_SIZE, INK, MUTED, Target, add_key, literal, make_panels
from datc.windows.segments import find_stretches, windows_of

WIDTH = 1200  # pixels
_TICKS = 5
_LEAST_FILL = 0.2  # of a common time axis, by the longest recording
_DATES = ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%H:%M:%S.%f"]
_FIRST_DATES = ["%Y", "%Y", "%d %b", "%d %b", "%H:%M", "%H:%M:%S.%f"]
_ROW, _LEAST_HEIGHT, _NAMED_ROWS = 0.15, 0.6, 160  # inches, inches, rows
_DEPTH, _MOST_PIXEL_ROWS = 16, 4000


class Strips:
    """The recordings on one time axis, whose places run from 0 to 1.

    Attributes
    ----------
    recordings : ndarray of int
        Their positions in the windows' source.
    names : list
    ticks : list of (place, text)
    caption : str
        What the axis counts.
    has_unfamiliar : ndarray of bool
        For each of the source's recordings.
    """

    ticks: list[tuple[float, str]]

    def __init__(self, grouping: Grouping, wanted: Sequence[Any] | None = None) -> None:
        data = grouping.data
        ids = windows_of(data).source.ids
        self.recordings = _choose_recordings(ids, wanted)
        self.names = ids[self.recordings].tolist()
        self._apart = len(grouping.sizes)  # stands for the unfamiliar, after the clusters
        codes = np.where(grouping.set_apart, self._apart, grouping.labels)
        found = find_stretches(data, codes, grouping.confidence)
        found = found.take(np.isin(found.owner, self.recordings))
        self._owners, self._codes = found.owner, found.cluster
        self._places = self._place(grouping, np.array([found.first, found.stop]))
        self.clusters: list[int] = np.unique(self._codes[self._codes < self._apart]).tolist()
        self.has_unfamiliar = np.isin(np.arange(len(ids)), self._owners[self._codes == self._apart])
        self._colours = to_rgba_array([grouping.colour(cluster) for cluster in range(self._apart)])

    def pixels(self, recording: int, depth: int, unfamiliar: str) -> np.ndarray:
        """RGBA bytes of shape (depth, WIDTH, 4), clear where there is no cluster.

        Clusters that share a column divide its height by their time there.
        """
        own = slice(*np.searchsorted(self._owners, [recording, recording + 1]))
        codes, index = np.unique(self._codes[own], return_inverse=True)
        shares = _time_in_columns(self._places[:, own] * WIDTH, index, len(codes))
        # So that one odd beat in a hundred still shows.
        shares = np.where(shares > 0, shares.clip(min=shares.sum(axis=0) / depth), 0)
        heights = (np.arange(depth)[::-1, None] + 0.5) / depth * shares.sum(axis=0)
        chosen = (shares.cumsum(axis=0)[:, None] <= heights).sum(axis=0)
        colours = np.vstack([self._colours, to_rgba_array([unfamiliar, "none"])])
        return np.rint(255 * colours[[*codes, -1]]).astype(np.uint8)[chosen]

    def _place(self, grouping: Grouping, steps: np.ndarray) -> np.ndarray:
        """Set the axis, and return the places on it of the stretches' two ends."""
        data: Any = grouping.data
        times, (length, unit) = data.windows.source.times, step_length(data)
        if not steps.size:
            self.ticks, self.caption = [], ""
            return steps
        since = ""
        if times is not None:
            common = steps + (times.starts[self._owners] - times.starts.min()) / times.step
            if np.ptp(steps) < _LEAST_FILL * np.ptp(common):
                since = " from each recording's start"  # on one calendar, each would be a sliver
            elif isinstance(times.unit, str):
                moments = from_ticks(times.ticks_at(self._owners, steps), times.unit)
                self.ticks, self.caption = _date_ticks(moments.min(), moments.max())
                return (moments - moments.min()) / (moments.max() - moments.min())
            else:
                steps = common + times.starts.min() / times.step
        size, name = fitting_unit(np.ptp(steps) * length, unit)
        amounts = steps * length / size
        low, high = amounts.min(), amounts.max()
        marks = MaxNLocator(_TICKS, steps=[1, 2, 5, 10]).tick_values(low, high)
        self.ticks = _within(marks, [f"{mark:,.10g}" for mark in marks], low, high)
        self.caption = name + since
        return (amounts - low) / (high - low)


def _time_in_columns(places: np.ndarray, index: np.ndarray, n_kinds: int) -> np.ndarray:
    """Of shape (n_kinds, WIDTH). A stretch covers whole columns, and at least one."""
    left, right = np.rint(places).astype(int)
    middle = places.mean(axis=0).astype(int).clip(max=WIDTH - 1)
    left, right = np.where(right > left, [left, right], [middle, middle + 1])
    # In whole numbers, so that the running sum returns to exactly nothing.
    density = np.ceil(2**20 * (places[1] - places[0]) / (right - left)).astype(np.int64)
    changes = np.zeros((n_kinds, WIDTH + 1), np.int64)
    np.add.at(changes, (index, left), density)
    np.add.at(changes, (index, right), -density)
    return changes.cumsum(axis=1)[:, :WIDTH]


def _date_ticks(first: np.datetime64, last: np.datetime64) -> tuple[list[tuple[float, str]], str]:
    low, high = dates.date2num([first, last])
    locator = SpacedDates(_TICKS + 1)
    marks = locator.tick_values(*dates.num2date([low, high]))
    texts = dates.ConciseDateFormatter(locator, None, _DATES, None, _FIRST_DATES).format_ticks(
        marks
    )
    return _within(marks, texts, low, high), describe_span(first, last)


def _within(marks: Any, texts: list[str], low: float, high: float) -> list[tuple[float, str]]:
    places = (np.asarray(marks) - low) / (high - low)
    return [(at, text) for at, text in zip(places.tolist(), texts, strict=True) if 0 <= at <= 1]


def _choose_recordings(ids: np.ndarray, wanted: Sequence[Any] | None) -> np.ndarray:
    if wanted is None:
        return np.arange(len(ids))
    wanted = [wanted] if isinstance(wanted, str | int) else list(dict.fromkeys(wanted))
    positions = pd.Index(ids).get_indexer(wanted)
    if not wanted or positions.min() < 0:
        raise ValueError(f"recordings must be ids such as {ids[:1].tolist()[0]!r}, not {wanted}.")
    return positions


def plot_timeline(
    grouping: Grouping, recordings: Sequence[Any] | None = None, *, ax: Target = None
) -> Axes:
    """Draw a row for each recording, with each stretch in the colour of its cluster.

    Stretches too short for a pixel divide its height, by their share of its time.

    Parameters
    ----------
    grouping : Grouping
        Of what `cut_windows` returned, or `read_series` with `window` or `at`.
    recordings : sequence, optional
        The ids of the recordings. By default all.
    ax : Axes or Figure, optional

    Returns
    -------
    Axes
    """
    strips = Strips(grouping, recordings)
    n_rows = len(strips.names)
    depth = int(np.clip(_MOST_PIXEL_ROWS // n_rows, 1, _DEPTH))
    pixels = np.vstack([strips.pixels(one, depth, INK) for one in strips.recordings])
    panels = make_panels(1, ax, max(_LEAST_HEIGHT, _ROW * min(n_rows, _NAMED_ROWS)))
    panel = panels[0]
    panel.imshow(pixels, aspect="auto", interpolation="none", extent=(0, 1, n_rows - 0.5, -0.5))
    if n_rows <= _NAMED_ROWS:
        panel.hlines(np.arange(1, n_rows) - 0.5, 0, 1, "white", linewidth=1)
    named = slice(None, None, -(-n_rows // _NAMED_ROWS))
    panel.set_yticks(range(n_rows)[named], map(literal, shortened(strips.names)[named]))
    panel.set_xticks([at for at, _ in strips.ticks], [text for _, text in strips.ticks])
    panel.set_xlabel(strips.caption, fontsize=FONT_SIZE, color=MUTED)
    listed = choose_clusters(grouping, None) if strips.clusters else []
    key: dict[str, Artist] = {
        short_title(grouping, cluster, 22): Patch(color=grouping.colour(cluster))
        for cluster in listed
        if cluster in strips.clusters
    }
    if strips.has_unfamiliar.any():
        key["Unfamiliar"] = Patch(color=INK)
    if key:
        add_key(panels, ax, key)
    return panel
