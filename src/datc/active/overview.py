"""What an interview shows of its grouping, each time from the latest snapshot."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import pandas as pd

from datc.active.reports import Doubt, Group, Progress
from datc.active.snapshot import GroupLike, Snapshot
from datc.posterior.result import Accuracy


class Overview(ABC):
    @abstractmethod
    def snapshot(self) -> Snapshot: ...

    def labels(self) -> np.ndarray:
        """The grouping so far; -1 for excluded and unusable series."""
        return self.snapshot().labels()

    def confidence(self) -> np.ndarray:
        """The probability of each of `labels`; a guess for an unfamiliar series with no answer."""
        return self.snapshot().confidence()

    def unfamiliar(self) -> list[Any]:
        """The ids of the series that are unlike all the others."""
        return self.snapshot().unfamiliar()

    def cluster_of(self, member: Any) -> int:
        """The entry of `labels` for one id; at once for a series that was in a question."""
        return self.snapshot().cluster_of(member)

    def groups(self) -> list[Group]:
        """The clusters so far, numbered as in `labels`."""
        return self.snapshot().groups()

    def members(self, group: GroupLike, refresh: bool = True) -> list[Any]:
        """The ids in a group, given as for `merge`, the most doubtful first.

        Of a large X, all series are labelled again after each change. Without `refresh`, those
        outside the pool stay with the group that they last had, if any, which takes no time.
        """
        return self.snapshot().members(group, refresh)

    def segments(self) -> pd.DataFrame:
        """The stretches of each recording so far, as a fitted model's `segments_`."""
        return self.snapshot().segments()

    def excluded(self) -> list[Any]:
        """The ids that were marked as junk."""
        return self.snapshot().excluded()

    def doubts(self) -> list[Doubt]:
        """The answers that contradict others, or that the model does not believe."""
        return self.snapshot().doubts()

    def progress(self) -> Progress:
        """Groups found, constraints inferred, and the estimated accuracy with its interval."""
        return self.snapshot().progress()

    def accuracy_history(self) -> list[tuple[int, Accuracy]]:
        """The accuracy at each number of answers at which `progress` was called, and now."""
        return self.snapshot().accuracy_history()
