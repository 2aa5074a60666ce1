"""Draw series in panels, with a lane for each channel, on shared scales where they can be."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.ticker import MaxNLocator

from datc._support.wording import number, shortened
from datc.plots.curves import Curves, time_axis
from datc.plots.date_axis import SpacedDates
from datc.plots.grouping import Grouping
from datc.plots.panels import (
    FONT_SIZE,
    MUTED,
    RULE,
    Cards,
    Target,
    is_first_column,
    is_lowest,
    literal,
    make_panels,
    plain,
)

MAX_CLUSTERS = 40
MAX_CHANNELS = 12
_FILL = 0.86  # of a lane's height
_READABLE = 0.3  # the least share of a scale that what is drawn on it must span


def check_has_clusters(grouping: Grouping) -> None:
    if not grouping.clusters:
        raise ValueError("No series is in a cluster. See grouping.reasons and plot_unfamiliar.")


def choose_clusters(grouping: Grouping, wanted: Sequence[int] | None) -> list[int]:
    """Those wanted, or else as many of the largest as can be drawn."""
    check_has_clusters(grouping)
    if wanted is None:
        return sorted(sorted(grouping.clusters, key=lambda c: -grouping.sizes[c])[:MAX_CLUSTERS])
    if not len(wanted) or not set(wanted) <= set(grouping.clusters):
        raise ValueError(f"clusters must be some of {grouping.clusters}, not {list(wanted)}.")
    return list(wanted)


def short_title(grouping: Grouping, cluster: int, most: int) -> str:
    """The cluster's title in about `most` characters. Its number is never what is cut."""
    title, name = grouping.title(cluster), grouping.names[cluster]
    if name and len(title) > most:
        return f"{cluster} {plain(name, max(most - 3, 10))}"
    return plain(title, len(title) + most)


def short_ids(grouping: Grouping, rows: np.ndarray, most: int) -> list[str]:
    """The series' ids in about `most` characters, with what tells them from others."""
    others = grouping.ids[grouping.sample].tolist()
    short = shortened([*grouping.ids[rows].tolist(), *others], most)
    return [literal(text) for text in short[: len(rows)]]


class Lanes:
    """One panel. A channel keeps its vertical axis; several are stacked, each on its own scale."""

    def __init__(
        self, grouping: Grouping, channels: Sequence[int | str] | None, normalize: bool
    ) -> None:
        self.channels = _choose_channels(grouping.channels, channels)
        self.names = shortened((grouping.channels[channel] for channel in self.channels), 18)
        units = grouping.data.units if grouping.data else None
        self._units = [units[channel] if units else None for channel in self.channels]
        self._grouping = grouping
        self._curves, self._normalize = Curves(grouping.panel, normalize), normalize
        start, stop, self._time_label = time_axis(grouping.panel)
        ends, self._has_dates = np.array([start, stop]), isinstance(start, np.datetime64)
        self._start, self._stop = dates.date2num(ends) if self._has_dates else ends
        self._low, self._high = np.full((2, len(self.channels), 1), np.nan)
        self.is_apart = False  # whether its scale is not that of most panels

    def line(self, row: int) -> np.ndarray:
        """A series, of shape (lanes, places). Take all lines and spreads before `lay_out`."""
        return self._cover(self._curves.line(row)[self.channels])

    def spread(self, cluster: int) -> np.ndarray | None:
        """The lower edge of its band, its median and the upper edge, if any member is at hand."""
        if (members := self._grouping.examples(cluster)) is None:
            return None
        return self._cover(Curves(members, self._normalize).spread()[:, self.channels])

    @staticmethod
    def lay_out(each: Sequence["Lanes"], target: Target, extra_height: float = 0) -> np.ndarray:
        """Axes for each. They share one scale, but for those that it would flatten."""
        ends = np.array([[lanes._low, lanes._high] for lanes in each])[..., 0]
        scales = _share_scales(ends)
        if len(scales) > 1 and isinstance(target, Cards):
            target.share_scales = False
        panels = each[0].grid(len(each), target, extra_height)
        for rows in scales:
            for lanes, ax in ((each[row], panels[row]) for row in rows):
                lanes._cover(ends[rows][..., None])
                lanes.is_apart = rows is not scales[0]
                names_values = len(scales) > 1 or is_first_column(ax)
                lanes.set_axes(ax, names_time=is_lowest(ax, panels), names_values=names_values)
        return panels

    def grid(self, count: int, target: Target, extra_height: float = 0) -> np.ndarray:
        """Bare axes, high enough for the lanes."""
        single, lane = (2.1, 0.38) if count <= 4 else (1.5, 0.3) if count <= 9 else (1.05, 0.27)
        if isinstance(target, Cards):
            single = 1.55
        return make_panels(count, target, max(single, lane * len(self.channels)) + extra_height)

    def set_axes(self, ax: Axes, *, names_time: bool, names_values: bool) -> None:
        self._low, self._high = np.nan_to_num(self._low), np.nan_to_num(self._high)
        margin = np.where(self._high > self._low, 0, np.maximum(abs(self._low) / 10, 0.5))
        self._low, self._high = self._low - margin, self._high + margin
        self.set_time_axis(ax, labelled=names_time)
        self._set_value_axis(ax, labelled=names_values)

    def draw(self, ax: Axes, lines: Iterable[np.ndarray], **style: Any) -> LineCollection:
        paths = [path for line in lines for path in self._paths(line)]
        drawn = LineCollection(paths, joinstyle="round", **style)
        ax.add_collection(drawn, autolim=False)
        # A reading between two gaps has no line to lie on.
        dots = np.concatenate([path[_alone(path[:, 1])] for path in paths])
        if len(dots):
            ax.scatter(dots[:, 0], dots[:, 1], s=4, linewidths=0, color=drawn.get_color()[0])
        return drawn

    def shade(self, ax: Axes, spread: np.ndarray, **style: Any) -> None:
        outlines = []
        for low, high in zip(self._paths(spread[0]), self._paths(spread[2]), strict=True):
            known = np.flatnonzero(np.isfinite(low[:, 1]))
            for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1):
                outlines.append(np.concatenate([low[run], high[run[::-1]]]))
        ax.add_collection(PolyCollection(outlines, linewidths=0, **style), autolim=False)

    def _cover(self, values: np.ndarray) -> np.ndarray:
        by_lane = np.moveaxis(values, -2, 0).reshape(len(self.channels), -1)
        self._low = np.fmin(self._low, np.fmin.reduce(by_lane, axis=1, keepdims=True))
        self._high = np.fmax(self._high, np.fmax.reduce(by_lane, axis=1, keepdims=True))
        return values

    def _paths(self, values: np.ndarray) -> list[np.ndarray]:
        if len(values) > 1:
            share = (values - self._low) / (self._high - self._low)
            values = (share - 0.5) * _FILL - np.arange(len(values))[:, None]
        x = np.linspace(self._start, self._stop, values.shape[1])
        return [np.column_stack([x, lane]) for lane in values]

    def set_time_axis(self, ax: Axes, labelled: bool) -> None:
        ax.set_xlim(self._start, self._stop)
        if self._has_dates:
            locator = SpacedDates(6)
            ax.xaxis.set_major_locator(locator)
            ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, show_offset=labelled))
            ax.xaxis.get_offset_text().set(fontsize=FONT_SIZE - 0.5, color=MUTED)
        elif self._time_label == "hour of the day" and self._stop > 12:
            ax.set_xticks(np.arange(0, self._stop + 1e-9, 6))
        else:
            whole = self._time_label == "step"
            ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10], integer=whole))
        if labelled and not self._has_dates:
            ax.set_xlabel(self._time_label, fontsize=FONT_SIZE, color=MUTED)

    def _set_value_axis(self, ax: Axes, labelled: bool) -> None:
        n_lanes = len(self.channels)
        if n_lanes == 1:
            low, high = self._low.item(), self._high.item()
            ax.set_ylim(low - (high - low) / 20, high + (high - low) / 20)
            ax.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
            if labelled:
                unit = "z-score" if self._normalize else self._units[0]
                name = literal(self.names[0]) + (f"\n{plain(unit, 18)}" if unit else "")
                ax.set_ylabel(name, fontsize=FONT_SIZE, color=MUTED)
        else:
            ax.set_ylim(0.5 - n_lanes, 0.5)
            ax.hlines(0.5 - np.arange(1, n_lanes), *ax.get_xlim(), RULE, linewidth=0.6)
            if labelled:
                ax.set_yticks(-np.arange(n_lanes), self._lane_labels(), linespacing=1)
        if not labelled:
            ax.set_yticks([])  # the scales are shared, and ticks take most of the time

    def _lane_labels(self) -> list[str]:
        if self._normalize:
            return [literal(name) for name in self.names]
        lanes = zip(self.names, self._units, self._low.ravel(), self._high.ravel(), strict=True)
        return [
            f"{literal(name)}\n{number(low)} to {number(high)} {plain(unit or '', 8)}".rstrip()
            for name, unit, low, high in lanes
        ]


def _share_scales(ends: np.ndarray) -> list[list[int]]:
    """The panels on each scale, the commonest first. `ends` is of shape (panels, 2, lanes)."""
    spans = ends[:, 1] - ends[:, 0]

    def are_readable(rows: list[int]) -> bool:
        whole = np.fmax.reduce(ends[rows, 1]) - np.fmin.reduce(ends[rows, 0])
        is_flattened = (spans[rows] > 0) & (spans[rows] < _READABLE * whole)
        return bool((is_flattened.mean(axis=1) <= 0.5).all())

    scales: list[list[int]] = []
    for row in np.argsort(-np.nan_to_num(spans).argsort(0).argsort(0).sum(1), stable=True).tolist():
        if home := next((rows for rows in scales if are_readable([*rows, row])), None):
            home.append(row)
        else:
            scales.append([row])
    return sorted(scales, key=len, reverse=True)


def _alone(values: np.ndarray) -> np.ndarray:
    known = np.concatenate([[False], np.isfinite(values), [False]])
    return known[1:-1] & ~known[:-2] & ~known[2:]


def _choose_channels(names: list[str], wanted: Sequence[int | str] | None) -> list[int]:
    if wanted is None:
        return list(range(min(len(names), MAX_CHANNELS)))
    wanted = [wanted] if isinstance(wanted, str) else wanted
    known: dict[Any, int] = {key: at for at, name in enumerate(names) for key in (at, name)}
    if not len(wanted) or not all(channel in known for channel in wanted):
        raise ValueError(f"channels must be some of {names} or their positions, not {wanted}.")
    return [known[channel] for channel in wanted]
