"""How the clusters share each period, each source and each value of the metadata.

In a prediction the unfamiliar series count as one more cluster, so that no share leaves them out.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

from datc._support.wording import estimate, number, percent
from datc.plots.grouping import Grouping
from datc.plots.report.tables import TextColumns, tag

MAX_SOURCES, MAX_COLUMNS = 20_000, 50
_HOUR, _DAY = pd.Timedelta(hours=1), pd.Timedelta(days=1)
_HOURS_TOGETHER, _MOST_MONTHS, _PERIODS_ACROSS = 2, 60, 12
_MOST_VALUES, _RANGES = 12, 5  # rows for a column of categories, and for one of numbers
_SHUFFLED = 200_000  # series in all, over the shuffles that measure chance
_MISSING = "(empty)"


class Shares(NamedTuple):
    """`counts[part, cluster]`, with the unfamiliar after the clusters."""

    title: str
    parts: list[str]
    counts: np.ndarray
    notes: list[str] | None = None  # for each part
    medians: list[str] | None = None  # for each cluster

    @property
    def sizes(self) -> np.ndarray:
        return self.counts.sum(axis=1)

    @property
    def shares(self) -> np.ndarray:
        return self.counts / self.sizes[:, None]

    def part(self, first: int, stop: int) -> "Shares":
        return self.take(np.arange(len(self.parts))[first:stop])

    def take(self, rows: np.ndarray) -> "Shares":
        parts, notes = (each and [each[row] for row in rows] for each in (self.parts, self.notes))
        return self._replace(parts=parts or [], counts=self.counts[rows], notes=notes)


def _judged(grouping: Grouping) -> np.ndarray:
    return np.flatnonzero(grouping.nearest >= 0)


def _count(grouping: Grouping, parts: np.ndarray) -> np.ndarray:
    """`parts` numbers those of the judged series from 0."""
    counts = np.zeros((parts.max() + 1, len(grouping.sizes) + 1), int)
    np.add.at(counts, (parts, grouping.labels[_judged(grouping)]), 1)
    return counts


def by_period(grouping: Grouping) -> list[Shares]:
    """For the kinds of period that hold a whole series, and of which the data has several."""
    if not grouping.clusters or (dated := _middles(grouping, _judged(grouping))) is None:
        return []
    (when, length), kinds = dated, {}
    months = 12 * when.year + when.month
    if length <= _DAY:
        kinds["weekday"] = when.day_of_week, "%a"
    if length <= 31 * _DAY and months.nunique() <= _MOST_MONTHS:
        kinds["month"] = months, "%b %Y" if when.year.nunique() > 1 else "%b"
    if length <= 366 * _DAY and np.ptp(months) >= 12:
        kinds["year"] = when.year, "%Y"
    if length <= _HOUR and when.max() - when.min() >= _DAY / 2:
        kinds["hour of the day"] = when.hour // _HOURS_TOGETHER, "%H"
    found: list[Shares] = []
    for title, (periods, pattern) in kinds.items():
        _, first, index = np.unique(periods, return_index=True, return_inverse=True)
        if (n := len(first)) > 1:
            names = when[first].floor(_HOURS_TOGETHER * _HOUR).strftime(pattern).tolist()
            whole = Shares(title, names, _count(grouping, index))
            found += map(whole.take, np.array_split(np.arange(n), -(-n // _PERIODS_ACROSS)))
    return found


def _middles(grouping: Grouping, rows: np.ndarray) -> tuple[pd.DatetimeIndex, pd.Timedelta] | None:
    """When each series is and how long the usual one lasts, from the times or else the ids."""
    times, ids = grouping.data.times if grouping.data else None, grouping.ids[rows]
    if times is not None and times.unit == "us" and np.ptp(times.starts):
        lengths = grouping.panel.lengths[rows]
        usual = pd.Timedelta(microseconds=round(np.median(lengths) * times.step))
        return pd.DatetimeIndex(times.at(rows, (lengths - 1) / 2)), usual
    days = ids.astype(str).str.extract(r"(?<!\d)(\d{4}-\d\d-\d\d)(?!\d)", expand=False)
    when = pd.DatetimeIndex(pd.to_datetime(days, format="%Y-%m-%d", errors="coerce"))
    return None if when.hasnans else (when, _DAY)


def accuracy_by_source(grouping: Grouping, rows: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """The estimated share in the right cluster, where `sources` numbers those of the `rows`."""
    return np.bincount(sources, grouping.confidence[rows]) / np.bincount(sources)


def by_source(grouping: Grouping, n_in_view: int) -> Shares | None:
    """In the order of their names. If not all are in view, the least sure come first."""
    if grouping.sources is None or not grouping.clusters:
        return None
    rows = _judged(grouping)
    codes, names = _categories(pd.Series(grouping.sources[rows]).infer_objects())
    if not 1 < len(names) < len(rows):
        return None
    found = Shares("Source", names, _count(grouping, codes))
    if not getattr(grouping.model, "n_queries_", 0):
        return found
    accuracy = accuracy_by_source(grouping, rows, codes)
    found = found._replace(notes=list(map(estimate, accuracy)))
    return found.take(accuracy.argsort(stable=True)) if len(names) > n_in_view else found


def spread_over_sources(found: Shares, grouping: Grouping, clusters: list[int]) -> TextColumns:
    """Whether each cluster is that of a few sources."""
    counts = found.counts[:, clusters]
    totals = counts.sum(axis=0)
    return {
        "Cluster": [tag(grouping, cluster) for cluster in clusters],
        "Sources with it": [f"{n:,}" for n in np.count_nonzero(counts, axis=0)],
        "With over half in it": [f"{n:,}" for n in (found.shares[:, clusters] > 0.5).sum(axis=0)],
        "Its largest source": [
            f"{found.parts[row]} ({percent(share)})"
            for row, share in zip(counts.argmax(axis=0), counts.max(axis=0) / totals, strict=True)
        ],
    }


def by_metadata(grouping: Grouping) -> list[tuple[Shares, float]]:
    """Each column that varies, with how much it tells of the cluster. The most telling first."""
    metadata, rows = grouping.data.metadata if grouping.data else None, _judged(grouping)
    if metadata is None or len(np.unique(labels := grouping.labels[rows])) < 2:
        return []
    windows = grouping.data.windows if grouping.data else None
    owners = (grouping.sources, windows.owner if windows else None)
    families = [
        pd.factorize(each[rows], use_na_sentinel=False)[0] for each in owners if each is not None
    ]
    found = []
    for name, column in metadata.iloc[rows].items():
        is_source = grouping.sources is not None and _same(column, grouping.sources[rows])
        if column.nunique(dropna=False) > 1 and not is_source:
            is_measure = column.dtype.kind in "iuf" and column.nunique() > _RANGES + 2
            codes, parts = _ranges(column) if is_measure else _categories(column)
            shares = Shares(str(name), parts, _count(grouping, codes))
            if is_measure:
                medians = column.groupby(labels).median().reindex([*range(len(grouping.sizes)), -1])
                shares = shares._replace(medians=["" if pd.isna(m) else number(m) for m in medians])
            found.append((_with_rare_ones_joined(shares), _telling(codes, labels, families)))
    return sorted(found, key=lambda each: -each[1])


def _same(column: pd.Series, sources: np.ndarray) -> bool:
    return bool((_as_text(column).to_numpy() == sources.astype(str)).all())


def _as_text(column: pd.Series) -> pd.Series:
    texts = column.map("{:.10g}".format) if column.dtype.kind == "f" else column.astype(str)
    return texts.where(column.notna() & (texts != ""), _MISSING)


def _categories(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Numbers first and by size, then texts by their letters."""
    codes, texts = pd.factorize(_as_text(column), sort=True)
    order = np.argsort(pd.to_numeric(texts, errors="coerce").to_numpy(float), stable=True)
    return order.argsort()[codes], texts[order].tolist()


def _ranges(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """With about as many series in each, and equal numbers in the same."""
    places = np.ceil(_RANGES * column.rank(pct=True)).fillna(np.inf)
    ends = column.groupby(places).agg(["min", "max"]).to_numpy(float)
    parts = [
        _MISSING if np.isnan(low) else " to ".join(dict.fromkeys([number(low), number(high)]))
        for low, high in ends
    ]
    return np.unique(places, return_inverse=True)[1], parts


def _with_rare_ones_joined(found: Shares) -> Shares:
    if len(found.parts) <= _MOST_VALUES + 1:
        return found
    common, rare = np.split((-found.sizes).argsort(stable=True), [_MOST_VALUES])
    kept = found.take(np.sort(common))
    counts = np.vstack([kept.counts, found.counts[rare].sum(axis=0)])
    return kept._replace(parts=[*kept.parts, f"{len(rare):,} others"], counts=counts)


def _telling(codes: np.ndarray, labels: np.ndarray, families: list[np.ndarray]) -> float:
    """The share of the doubt about a series' cluster that its value removes, beyond chance.

    Without that allowance, a column with another value for each series would tell all. So would
    one with another for each source or recording, so such `families` are shuffled whole.
    """
    for family in *families, np.arange(len(codes)):
        values = codes[np.unique(family, return_index=True)[1]]
        if (values[family] == codes).all():
            break
    rng, n_shuffles = np.random.default_rng(0), np.clip(_SHUFFLED // len(codes), 1, 20)
    chance = np.mean(
        [mutual_info_score(rng.permutation(values)[family], labels) for _ in range(n_shuffles)]
    )
    doubt = entropy(np.unique(labels, return_counts=True)[1])
    gain = mutual_info_score(codes, labels) - chance
    return min(max(0.0, round(float(gain / max(doubt - chance, doubt / 10)), 6)), 1.0)
