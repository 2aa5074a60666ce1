"""What a capable user would write without datc: label series by name, with active learning."""

from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

from datc.answers.oracles import Series
from datc.data.panel import Panel, check_ids, check_panel
from datc.data.parameters import COUNT, Options

_KERNELS = 4200
_STEPS = 9, 512  # MiniRocket's kernels have nine
_RIDGE = 0.02
_COMPONENTS = 20
_START_SHARE = 1 / 3


class LabelByName(ClusterMixin, Options):
    """MiniRocket features and a ridge classifier, which picks the next series to be named.

    A third of the budget goes to the series nearest to k-means' centres, and each other question
    to the series with the smallest margin. It is not told the number of kinds, and believes every
    answer. It needs numba, from the extra `benchmark`.

    Parameters
    ----------
    oracle : callable
        Gets a series, with `.values` and `.id`, and returns its name, or None if unsure.
    budget : int, default=30
        The number of answers.
    random_state : int, optional

    Attributes
    ----------
    labels_ : ndarray of shape (n_series,)
    cluster_names_ : list
    n_queries_ : int
    """

    question = "group"
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "oracle": [callable],
        "budget": [COUNT],
        "random_state": [COUNT, None],
    }

    def __init__(self, oracle: Any = None, budget: int = 30, random_state: int | None = None):
        self.oracle = oracle
        self.budget = budget
        self.random_state = random_state

    def fit(self, X: Any, y: None = None, sample_ids: Any = None) -> Self:
        """Ask up to the budget. X is as for datc's estimators, and `y` is not read."""
        self.check_parameters()
        panel = check_panel(X)
        ids = check_ids(sample_ids, panel)
        self._steps = int(np.clip(panel.lengths.max(), *_STEPS))
        self._rocket = minirocket()(_KERNELS, random_state=self.random_state)
        raw = self._rocket.fit_transform(resampled(panel, self._steps)).to_numpy()
        self._scaler = StandardScaler().fit(raw)
        features = self._features(raw)
        first = typical_rows(features, self.budget, self.random_state)
        names = ask_by_margin(
            features, first, lambda row: self.oracle(Series(panel, ids, row)), self.budget
        )
        self.n_queries_ = len(names)
        self.cluster_names_, self._weights, self.labels_ = classify(features, names)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each series, of shape (n_series,)."""
        check_is_fitted(self)
        raw = self._rocket.transform(resampled(check_panel(X), self._steps)).to_numpy()
        return (self._features(raw) @ self._weights).argmax(1)

    def _features(self, raw: np.ndarray) -> np.ndarray:
        """MiniRocket's, standardised and scaled to a mean square norm of 1, and a constant."""
        features = self._scaler.transform(raw) / _KERNELS**0.5
        return np.hstack([features, np.ones((len(features), 1), features.dtype)])


def resampled(panel: Panel, steps: int) -> np.ndarray:
    X = np.zeros((len(panel), panel.n_channels, steps), np.float32)
    for row in range(len(panel)):
        for channel, values in enumerate(panel[row]):
            if len(known := np.flatnonzero(~np.isnan(values))):
                X[row, channel] = np.interp(np.linspace(0, known[-1], steps), known, values[known])
    return X


@cache
def minirocket() -> type:
    """sktime's transformer, compiled: call this before timing a fit."""
    from sktime.transformations.rocket import MiniRocketMultivariate

    try:
        MiniRocketMultivariate(84).fit_transform(np.eye(2, _STEPS[0])[:, None])
    except ModuleNotFoundError:
        raise ImportError('MiniRocket needs numba: pip install "datc[benchmark]".') from None
    return MiniRocketMultivariate


def typical_rows(features: np.ndarray, budget: int, seed: int | None) -> list[int]:
    points = PCA(min(_COMPONENTS, len(features)), random_state=seed).fit_transform(features[:, :-1])
    count = min(max(int(_START_SHARE * budget), 2), len(points))
    distances = KMeans(count, n_init=2, random_state=seed).fit_transform(points)
    return list(dict.fromkeys(distances.argmin(0).tolist()))


def ask_by_margin(
    features: np.ndarray, first: list[int], ask: Callable[[int], Hashable], budget: int
) -> dict[int, Hashable]:
    """The answer by row. Each adds a row to a Cholesky factor, so the ridge is never refitted."""
    n, diagonal = len(features), np.einsum("ij,ij->i", features, features)
    names: dict[int, Hashable] = {}
    scores: dict[Hashable, np.ndarray] = {}
    factor, n_named = np.empty((min(budget, n), n)), 0
    familiarity = np.full(n, -np.inf)  # falls with the distance to the nearest named series
    for turn in range(min(budget, n)):
        if turn < len(first):
            row = first[turn]
        else:
            margin = _margin(scores) if len(scores) > 1 else familiarity.copy()
            margin[list(names)] = np.inf
            row = int(margin.argmin())
        name = names[row] = ask(row)
        if name is None:
            continue
        similarity = features @ features[row]
        familiarity = np.maximum(familiarity, similarity - diagonal / 2)
        covariance = similarity - factor[:n_named, row] @ factor[:n_named]
        variance = covariance[row] + _RIDGE
        factor[n_named], n_named = covariance / np.sqrt(variance), n_named + 1
        scores.setdefault(name, np.zeros(n))
        for kind, score in scores.items():
            score += covariance * ((kind == name) - score[row]) / variance
    return names


def classify(
    features: np.ndarray, names: dict[int, Hashable]
) -> tuple[list[Hashable], np.ndarray, np.ndarray]:
    """The kinds, the ridge classifier's weights, and labels. A named series keeps its name."""
    named = {row: name for row, name in names.items() if name is not None}
    kinds = list(dict.fromkeys(named.values()))
    codes = [kinds.index(name) for name in named.values()]
    weights = np.zeros((features.shape[1], 1), features.dtype)
    if len(kinds) > 1:
        ridge = Ridge(_RIDGE, fit_intercept=False)
        weights = ridge.fit(features[list(named)], np.eye(len(kinds))[codes]).coef_.T
    labels = (features @ weights).argmax(1)
    labels[list(named)] = codes
    return kinds or [None], weights, labels


def _margin(scores: dict[Hashable, np.ndarray]) -> np.ndarray:
    second, best = np.partition(list(scores.values()), -2, axis=0)[-2:]
    return best - second
