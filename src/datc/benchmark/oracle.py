"""An oracle that answers from the labels as a fallible person would, and counts its answers."""

from numbers import Integral
from typing import Any

import numpy as np

from datc.answers.answer import PairAnswer
from datc.answers.oracles import StopAsking


class SimulatedOracle:
    """Names the class of one series, or says whether two are of the same.

    A series is given by its row in `y`, or as an object with that row as its `id`. The series and
    the seed decide which answers are wrong or unsure, so every method meets the same mistakes and
    asking again does not help. A wrong name is that of another class.
    """

    def __init__(self, y: np.ndarray, budget: int, wrong: float, unsure: float, seed: int) -> None:
        self._y, self._classes, self._budget = y, np.unique(y), budget
        self._wrong, self._unsure, self._seed = wrong, unsure, seed
        self.n_questions = self.n_wrong = self.n_unsure = 0
        self.pairs: list[PairAnswer] = []

    def __call__(self, a: Any, b: Any = None) -> bool | int | None:
        rows = [self._row(series) for series in ([a] if b is None else [a, b])]
        if self.n_questions >= self._budget:
            raise StopAsking(f"The method asked for more than its budget of {self._budget}.")
        rng = np.random.default_rng([self._seed, *sorted(rows)])
        luck = rng.random()
        is_wrong, is_unsure = luck < self._wrong, luck >= 1 - self._unsure
        self.n_questions += 1
        self.n_wrong += is_wrong
        self.n_unsure += is_unsure
        if b is not None:
            same = None if is_unsure else bool(self._y[rows[0]] == self._y[rows[1]]) != is_wrong
            self.pairs.append(PairAnswer(rows[0], rows[1], same))
            return same
        if is_unsure:
            return None
        others = self._classes[self._classes != self._y[rows[0]]]
        return int(rng.choice(others) if is_wrong and len(others) else self._y[rows[0]])

    def __deepcopy__(self, memo: dict) -> "SimulatedOracle":
        return self  # a method's copies of itself draw on one budget

    def _row(self, series: Any) -> int:
        row = getattr(series, "id", series)
        if not isinstance(row, Integral) or not 0 <= int(row) < len(self._y):
            raise TypeError(
                f"The oracle was asked about {type(series).__name__} {series!r:.40}. Give it a row "
                f"of X, from 0 to {len(self._y) - 1}, or an object with that row as its id."
            )
        return int(row)
