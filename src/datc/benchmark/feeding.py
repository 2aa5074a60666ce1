"""The series in the form that each family of clusterers takes."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from datc.benchmark.by_name import LabelByName
from datc.data.panel import Panel
from datc.data.preparation import Preparation
from datc.model.base import SeriesClusterer


def feeder(estimator: Any, fitted: Panel) -> Callable[[Panel], Any]:
    """Turns series into the estimator's X. Only what cannot take them as they are is resampled."""
    steps = [step for _, step in getattr(estimator, "steps", [])] or [estimator]
    if isinstance(steps[0], SeriesClusterer | LabelByName):
        return lambda panel: panel.series
    is_sktime = hasattr(steps[0], "get_tag")
    abilities = ("capability:unequal_length", "capability:missing_values")
    if is_sktime and all(steps[0].get_tag(tag, False, raise_error=False) for tag in abilities):
        return lambda panel: [pd.DataFrame(panel[row].T) for row in range(len(panel))]
    preparation = Preparation.fit(fitted, normalize=False)

    def on_one_grid(panel: Panel) -> np.ndarray:
        if (panel.lengths == preparation.length).all() and not panel.has_gaps.any():
            X = np.asarray(panel.series, dtype=float)[:, :, : preparation.length]
        else:
            X = preparation(panel)[0] * preparation.spread + preparation.centre
        return X if is_sktime else X.reshape(len(X), -1)

    return on_one_grid
