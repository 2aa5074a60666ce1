"""An oracle that answers from the labels as a fallible person would."""

import numpy as np

from datc.answers.oracles import Series


class SimulatedOracle:
    """Is wrong about a share of all pairs and unsure about another. Ids are rows of `y`.

    The pair and the seed decide which, so every method meets the same mistakes.
    """

    def __init__(self, y: np.ndarray, wrong: float, unsure: float, seed: int) -> None:
        self._y, self._wrong, self._unsure, self._seed = y, wrong, unsure, seed
        self.n_questions = self.n_wrong = self.n_unsure = 0

    def __call__(self, a: Series, b: Series) -> bool | None:
        luck = np.random.default_rng([self._seed, *sorted((a.id, b.id))]).random()
        is_wrong, is_unsure = luck < self._wrong, luck >= 1 - self._unsure
        self.n_questions += 1
        self.n_wrong += is_wrong
        self.n_unsure += is_unsure
        return None if is_unsure else bool(self._y[a.id] == self._y[b.id]) != is_wrong
