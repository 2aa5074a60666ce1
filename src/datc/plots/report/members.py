"""Who is in each cluster, and who is in none."""

from bisect import bisect_right
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd

from datc._support.wording import counted
from datc.plots.durations import duration
from datc.plots.grouping import Grouping

MAX_NAMED = 50_000


class Part(NamedTuple):
    """The members from one recording, or all where there are no recordings."""

    heading: str
    names: list[str]
    n_more: int


def list_members(grouping: Grouping) -> dict[int | str, list[Part]]:
    """By cluster, and by the reason for having none. Every recording is given.

    Past `MAX_NAMED` series the longest parts are cut, so that a rare kind stays whole.
    """
    keys = np.where(grouping.labels >= 0, grouping.labels, grouping.reasons)
    windows = grouping.data.windows if grouping.data else None
    owners = windows.owner if windows else np.zeros(len(keys), int)
    names = windows.starts if windows else grouping.ids
    codes, distinct = pd.factorize(keys)
    parts = pd.Series(codes).groupby([codes, owners]).indices
    most = _fair_limit(np.array([len(rows) for rows in parts.values()]), MAX_NAMED)
    totals, spent = np.bincount(owners), _steps_spent(grouping)
    found: dict[int | str, list[Part]] = {key: [] for key in distinct}
    for (code, owner), rows in sorted(parts.items()):
        heading = ""
        if windows:
            whole = counted(totals[owner], "event" if windows.around_events else "window")
            heading = f"Recording {windows.source.ids[owner]}: {len(rows):,} of {whole}"
        if steps := spent.get((distinct[code], owner)):
            heading += f", {duration(steps, grouping.data)}"
        named = [str(name) for name in names[rows[:most]]]
        found[distinct[code]].append(Part(heading, named, len(rows) - len(named)))
    return found


def _steps_spent(grouping: Grouping) -> dict[Hashable, int]:
    """By cluster and recording."""
    if (found := grouping.stretches) is None:
        return {}
    steps = pd.Series(found.stop - found.first)
    return steps.groupby([found.cluster, found.owner]).sum().to_dict()


def _fair_limit(sizes: np.ndarray, total: int) -> int:
    """The largest size to which the parts can be cut, so that they hold at most `total`."""
    limits = range(1, int(sizes.max()) + 1)
    return bisect_right(limits, total, key=lambda limit: np.minimum(sizes, limit).sum())
