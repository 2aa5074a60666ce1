"""Series brought to one length and one scale, the same way in fit and in predict."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from datc.data.panel import Panel, row_chunks

_FAR = 1e9  # in units of the data's spread; squares and their sums stay finite in float32
_FEW_VALUES = 12  # rows of a table so short keep their precision, which costs little
_CPU = torch.device("cpu")


@dataclass(frozen=True)
class Preparation:
    """What a fit learns about its data before any network sees them."""

    length: int
    normalize: bool
    float_type: str
    centre: np.ndarray  # (channels, 1), typical of the whole data set
    spread: np.ndarray
    channels: list[str] | None
    step: float = 1.0  # of the series to prepare, in steps of the fitted ones

    @classmethod
    def fit(cls, panel: Panel, normalize: bool | str) -> "Preparation":
        """With "auto", several channels keep their levels, which often hold posture or size."""
        usable = np.flatnonzero(panel.usable)
        lengths = panel.lengths[usable]
        # One very long series must not stretch all the others.
        length = int(min(lengths.max(), 2 * np.median(lengths)))
        sample = usable[np.unique(np.linspace(0, len(usable) - 1, 2000).astype(int))]
        moments = [
            _standardise(on_grid(panel.take(sample[rows]), length))[1:]
            for rows in row_chunks(len(sample), panel.n_channels * length)
        ]
        mean, deviation = (torch.cat(part).numpy() for part in zip(*moments, strict=True))
        centre = np.median(mean, axis=0)
        distance = np.hypot(deviation, mean - centre)
        spread = np.median(distance, axis=0)
        spread = np.where(spread > 0, spread, distance.max(axis=0))
        spread[spread == 0] = 1
        # Normalising in float64 takes away the large level that would swamp a shape in float32.
        is_narrowed = normalize and panel.n_channels * length > _FEW_VALUES
        float_type = "float32" if is_narrowed else panel.float_type
        normalize = panel.n_channels == 1 if normalize == "auto" else bool(normalize)
        return cls(length, normalize, float_type, centre, spread, panel.channels)

    @property
    def n_channels(self) -> int:
        return len(self.centre)

    def values_per_series(self, panel: Panel) -> int:
        """What one series takes up, before or after resampling, for cutting work into chunks."""
        return self.n_channels * max(self.length, int(panel.lengths.mean()))

    def __call__(self, panel: Panel, device: torch.device = _CPU) -> list[Tensor]:
        """Values (n, channels, length), level and scale (n, channels, 1), and lengths (n,).

        `values * scale + level` is the series in units of the whole data set.
        """
        values, lengths = on_grid(panel, self.length, device), torch.tensor(panel.lengths)
        return self.scaled(values, lengths.to(device))

    def scaled(self, values: Tensor, lengths: Tensor) -> list[Tensor]:
        """The same from float64 series that are on the grid already."""
        centre, spread = values.new_tensor(self.centre), values.new_tensor(self.spread)
        if self.normalize:
            values, mean, deviation = _standardise(values)
            level = ((mean - centre) / spread).clamp(-_FAR, _FAR)
            scale = (deviation / spread).clamp(max=_FAR)
        else:
            values = ((values - centre) / spread).clamp(-_FAR, _FAR)
            level = torch.zeros_like(values[..., :1])
            scale = level + 1
        parts = (values, level, scale, lengths.double() * self.step)
        return [part.to(getattr(torch, self.float_type)) for part in parts]


def _standardise(values: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each channel z-normalised, with its mean and deviation."""
    peak = torch.maximum(values.amax(2, keepdim=True), -values.amin(2, keepdim=True))
    peak = peak.where(peak > 0, 1)
    values = values / peak  # squares of 1e200 or 1e-200 would leave float64
    mean = values.mean(2, keepdim=True)
    deviation = values.sub_(mean).norm(dim=2, keepdim=True) / values.shape[2] ** 0.5
    varies = deviation >= 1e-14  # rounding noise of a constant is not a shape
    return values.div_(deviation.where(varies, torch.inf)), mean * peak, deviation * varies * peak


def on_grid(panel: Panel, length: int, device: torch.device = _CPU) -> Tensor:
    """In float64, with gaps bridged and every series stretched or shrunk to `length`."""
    # Alike series go together, so that one long or broken series does not slow the others.
    sizes = np.where(panel.lengths == length, 0, np.frexp(panel.lengths)[1] + 1)
    classes = 2 * sizes + panel.has_gaps
    if not classes.any():
        return _stacked(panel, length, device)
    shape = len(panel), panel.n_channels, length
    values = torch.empty(shape, dtype=torch.float64, device=device)
    for rows in (np.flatnonzero(classes == one) for one in np.unique(classes)):
        part = panel.take(rows)
        found = _stacked(part, int(part.lengths.max()), device)
        if part.has_gaps[0]:
            found = bridged(found)
        if sizes[rows[0]]:
            found = resampled(found, torch.tensor(part.lengths).to(device), length)
        values[torch.as_tensor(rows)] = found
    return values


def _stacked(panel: Panel, steps: int, device: torch.device) -> Tensor:
    """The first `steps` of each series, with NaN after a shorter one."""
    if isinstance(panel.series, list):
        array = np.full((len(panel), panel.n_channels, steps), np.nan)
        for row, one in zip(array, panel.series, strict=True):
            row[:, : one.shape[1]] = one[:, :steps]
    else:
        array = np.asarray(panel.series)[:, :, :steps].astype(panel.float_type)
    return torch.from_numpy(array).to(device).double().contiguous()


def bridged(values: Tensor) -> Tensor:
    """With a straight line over each gap, and a level one at the ends. An empty channel is 0."""
    is_known = (~values.isnan()).long()
    steps = torch.arange(values.shape[2], device=values.device).expand_as(values)
    # Entry k of `places` is the step of the kth known value. Entry 0 takes the unknown ones.
    counts = is_known.cumsum(2)
    places = F.pad(torch.zeros_like(counts), (0, 1)).scatter(2, counts * is_known, steps)
    before = places.gather(2, counts.clamp(min=1))
    after = places.gather(2, (counts + 1).minimum(counts[..., -1:]))
    share = (steps - before).double() / (after - before).clamp(min=1) * (after > before)
    first = values.gather(2, before)
    line = first + share * (values.gather(2, after) - first)
    return line.where(counts[..., -1:] > 0, 0)


def resampled(values: Tensor, lengths: Tensor, length: int) -> Tensor:
    """The first `lengths` steps of series without gaps, as `length` steps."""
    last, grid = lengths[:, None, None] - 1, torch.arange(length + 1, device=values.device).double()

    def read(table: Tensor, steps: Tensor) -> Tensor:
        return table.gather(2, steps.expand(-1, table.shape[1], -1))

    places = grid[:-1] * (last.double() / max(length - 1, 1))
    before = places.long().minimum(last)
    first = read(values, before)
    points = first + (places - before) * (read(values, (before + 1).minimum(last)) - first)
    # Picking points from a much longer series would alias, so average over each cell.
    edges = (grid * ((last + 1).double() / length)).long()
    edges = torch.cat([edges[..., :-1], last + 1], 2)
    sums = read(F.pad((values - values[..., :1]).cumsum(2), (1, 0)), edges)
    means = values[..., :1] + sums.diff() / edges.diff().clamp(min=1)
    return points.where(last + 1 < 2 * length, means)
