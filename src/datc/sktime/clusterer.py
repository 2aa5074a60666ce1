"""datc's estimators as sktime clusterers."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sktime.clustering.base import BaseClusterer

from datc.baselines import DEC, Schedule
from datc.estimator import DeepActiveTimeSeriesClustering
from datc.model.base import SeriesClusterer


class SktimeClusterer(BaseClusterer):
    """Any datc estimator as an sktime clusterer.

    Unlike sktime's own clusterers it passes `y` on, so that `oracle="labels"` can answer from it.

    Parameters
    ----------
    estimator : datc estimator
    random_state : int, RandomState or None, default=None
        If given, it takes the place of the estimator's own.

    Attributes
    ----------
    estimator_ : datc estimator
        The fitted clone, with `n_queries_`, `constraints_` and the rest.
    labels_ : ndarray of shape (n_series,)

    Examples
    --------
    >>> from sktime.datasets import load_unit_test
    >>> from datc import DeepActiveTimeSeriesClustering
    >>> from datc.sktime import SktimeClusterer
    >>> X, y = load_unit_test(split="train")
    >>> model = DeepActiveTimeSeriesClustering(2, oracle="labels", budget=5)
    >>> clusterer = SktimeClusterer(model, random_state=0).fit(X, y)
    >>> clusterer.estimator_.n_queries_, clusterer.predict(X).shape
    (5, (20,))
    """

    _tags: ClassVar[dict[str, Any]] = {
        "authors": "The datc developers",
        "maintainers": "The datc developers",
        "X_inner_mtype": "df-list",
        "capability:multivariate": True,
        "capability:unequal_length": True,
        "capability:missing_values": True,
        "capability:predict_proba": True,
        "capability:random_state": True,
        "property:randomness": "derandomized",
    }

    def __init__(
        self, estimator: SeriesClusterer, random_state: int | np.random.RandomState | None = None
    ) -> None:
        self.estimator = estimator
        self.random_state = random_state
        super().__init__(n_clusters=getattr(estimator, "n_clusters", None))

    def __rmul__(self, other: Any) -> Any:
        if getattr(self.estimator, "oracle", None) == "labels":
            raise TypeError(
                'An sktime pipeline does not pass y on, and oracle="labels" answers from it. '
                "Transform the series first, or use a scikit-learn Pipeline."
            )
        return super().__rmul__(other)

    def fit(self, X: Any, y: Any = None, **fit_params: Any) -> Self:
        """Fit a clone of the estimator.

        Parameters
        ----------
        X : any of sktime's panel forms
        y : array or one-column DataFrame of n_series labels, optional
            Read only by `oracle="labels"`, one counted question at a time.
        **fit_params
            Of the estimator's `fit`, such as `sample_ids` and `log`.
        """
        self.reset()
        model = seeded_clone(self.estimator, self.random_state)
        self.estimator_ = model.fit(_arrays(self._check_clusterer_input(X)), y, **fit_params)
        # To sktime, n_clusters is the width of predict_proba; "auto" and empty clusters are not.
        self.labels_, self.n_clusters = model.labels_, model.n_clusters_
        self._is_fitted = True
        return self

    def fit_predict(self, X: Any, y: Any = None, **fit_params: Any) -> np.ndarray:
        """Fit, and return `labels_`."""
        return self.fit(X, y, **fit_params).labels_

    def _predict(self, X: list[pd.DataFrame], y: Any = None) -> np.ndarray:
        return self.estimator_.predict(_arrays(X))

    def _predict_proba(self, X: list[pd.DataFrame]) -> np.ndarray:
        return self.estimator_.predict_proba(_arrays(X))

    def _score(self, X: list[pd.DataFrame], y: Any = None) -> float:
        return self.estimator_.score(_arrays(X), y)

    def _check_clusterer_input(self, X: Any, *args: Any, **kwargs: Any) -> Any:
        # sktime records each input's shape here, and then checks that predict changes nothing.
        recorded = getattr(self, "_X_metadata", None)
        X = super()._check_clusterer_input(X, *args, **kwargs)
        if self.is_fitted:
            self._X_metadata = recorded
        return X

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        """Quick settings for sktime's checks."""
        return [
            {"estimator": DeepActiveTimeSeriesClustering()},
            {"estimator": DEC(2, schedule=Schedule(pretrain_steps=1, steps=1))},
        ]


def seeded_clone(estimator: Any, random_state: Any) -> Any:
    """With the adapter's `random_state`, if it has one."""
    if not isinstance(estimator, SeriesClusterer):
        raise TypeError(f"This adapter wraps a datc estimator, such as DEC(3), not {estimator!r}.")
    model = clone(estimator)
    return model if random_state is None else model.set_params(random_state=random_state)


def _arrays(frames: list[pd.DataFrame]) -> list[np.ndarray]:
    """From sktime's time by channels."""
    return [frame.to_numpy().T for frame in frames]
