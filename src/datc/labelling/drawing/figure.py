"""One or more outlines on common axes. Positions run from 0 to `SPAN`, rightward and upward."""

from typing import TypedDict

import numpy as np

from datc.labelling.drawing.outline import Outline
from datc.labelling.drawing.ticks import SPAN, Ticks, value_ticks

_MARGIN = 0.06


class Line(TypedDict):
    """Points spread evenly from 0 to `end`; None is a gap. With `high` it is a band."""

    role: str
    end: int
    low: list[int | None]
    high: list[int | None] | None
    gaps: list[list[int]]  # where each starts and stops


class Lane(TypedDict):
    """One channel."""

    name: str
    ticks: Ticks
    lines: list[Line]


class Figure(TypedDict):
    """Lanes stacked above one time axis."""

    title: str
    subtitle: str
    n_steps: int
    ticks: Ticks
    lanes: list[Lane]


def lanes(outlines: dict[str, Outline], names: list[str]) -> list[Lane]:
    """A lane for each named channel, in which the outlines share a scale. Keys are roles."""
    n_steps = max(one.n_steps for one in outlines.values())
    found = []
    for channel, name in enumerate(names):
        low, high = _limits(np.concatenate([one.extent(channel) for one in outlines.values()]))
        lines = [_line(role, one, channel, low, high, n_steps) for role, one in outlines.items()]
        ticks = value_ticks(low, high, most=6 if len(names) == 1 else 3)
        found.append(Lane(name=name, ticks=ticks, lines=lines))
    return found


def _limits(values: np.ndarray) -> tuple[float, float]:
    low, high = (values.min(), values.max()) if len(values) else (0.0, 0.0)
    is_flat = high - low <= 1e-12 * abs(high)
    margin = (abs(high) / 10 or 1.0) if is_flat else _MARGIN * (high - low)
    return low - margin, high + margin


def _line(role: str, one: Outline, channel: int, low: float, high: float, n_steps: int) -> Line:
    def heights(values: np.ndarray) -> list[int | None]:
        scaled = ((values - low) / (high - low) * SPAN).tolist()
        return [round(y) if y == y else None for y in scaled]

    end = round(SPAN * max(one.n_steps - 1, 0) / max(n_steps - 1, 1))
    edges = np.flatnonzero(np.diff(one.has_gap[channel], prepend=False, append=False))
    gaps = np.clip((edges - 0.5) * end / max(one.low.shape[1] - 1, 1), 0, end)
    return Line(
        role=role,
        end=end,
        low=heights(one.low[channel]),
        high=None if one.high is None else heights(one.high[channel]),
        gaps=np.rint(gaps).astype(int).reshape(-1, 2).tolist(),
    )
