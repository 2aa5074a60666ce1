"""What makes the fits of `cross_val_predict` speak of the same things.

It joins the predictions of several fits by label and by column, and each fit numbers its groups in
its own way. So there, and nowhere else, a fit that asked about y reports the classes that its
groups stand for, as the series that it asked about show them.
"""

import inspect
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from datc.answers.oracles import label_name, name_key


def class_codes(y: Any) -> np.ndarray:
    """A number for each label's class, or -1 where it is missing, as `oracle="labels"` reads it."""
    codes, labels = pd.factorize(np.asarray(y, object).ravel())
    keys = [name and name_key(name) for name in map(label_name, labels)]
    return np.append(pd.factorize(np.array(keys, object))[0], -1)[codes]


@dataclass(frozen=True)
class FoldClasses:
    """The class that each group of one fold's fit stands for."""

    classes: np.ndarray  # sorted
    of_group: np.ndarray  # positions in `classes`, or -1 for a group that no question was about

    @classmethod
    def of_answered(cls, groups: np.ndarray, y: np.ndarray, n_groups: int) -> Self | None:
        """From the groups and the labels of the series that were asked about."""
        is_known = (groups >= 0) & (class_codes(y) >= 0)
        if not is_known.any():
            return None
        classes, positions = np.unique(np.array(y[is_known].tolist()), return_inverse=True)
        counts = np.zeros((n_groups, len(classes)))
        np.add.at(counts, (groups[is_known], positions), 1)
        return cls(classes, np.where(counts.any(1), counts.argmax(1), -1))

    def labels(self, groups: np.ndarray) -> np.ndarray:
        """The class of each series. One without a class has -1, or among names None."""
        blank = np.array([-1 if self.classes.dtype.kind in "if" else None])
        return np.append(self.classes, blank)[np.append(self.of_group, -1)[groups]]

    def chances(self, chances: np.ndarray) -> np.ndarray:
        """With a column for each class. A group of no known class may be any."""
        count = len(self.classes)
        shares = np.vstack([np.eye(count), np.full(count, 1 / count)])[self.of_group]
        return chances @ shares.astype(chances.dtype)


def is_in_cross_val_predict() -> bool:
    """scikit-learn tells an estimator in no other way. A search within it scores as usual."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        is_theirs = frame.f_globals.get("__name__", "").startswith("sklearn.model_selection")
        if is_theirs and frame.f_code.co_name in ("_fit_and_predict", "_fit_and_score"):
            return frame.f_code.co_name == "_fit_and_predict"
    return False
