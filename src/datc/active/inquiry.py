"""The live state that a strategy reads between its questions."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from datc.active.learner import Learner, Outlook
from datc.answers.constraints import Answer, Constraints, unordered

Pair = tuple[int, int]


class Inquiry:
    """The answers so far and the learner that follows them. Rows count within the pool."""

    def __init__(
        self, learner: Learner, n_series: int, n_clusters: int | None, rng: np.random.Generator
    ) -> None:
        self.learner, self.n_series, self.n_clusters, self.rng = learner, n_series, n_clusters, rng
        self.answers: list[Answer] = []
        self.constraints = Constraints()  # at face value, where an outlook's are those believed
        self._asked: set[Pair] = set()

    def look(self) -> Outlook:
        """The learner's outlook. It may train first, so call this only between moves."""
        return self.learner.look(self.answers)

    @property
    def n_asked(self) -> int:
        return len(self._asked)

    def was_asked(self, a: int, b: int) -> bool:
        return unordered(a, b) in self._asked

    def follow(self, answers: list[Answer]) -> None:
        """Take on a list that extends the last one, or rewrites it."""
        if answers[: len(self.answers)] != self.answers:
            self.answers, self.constraints, self._asked = [], Constraints(), set()
        for answer in answers[len(self.answers) :]:
            self.constraints.add(answer)
            self._asked.add(answer.pair)
        self.answers = answers


class Strategy(Protocol):
    """The `strategy` parameter: a set of options that can choose questions."""

    transitivity: bool

    def questions(self, inquiry: Inquiry) -> Iterator[Pair]:
        """Yield new pairs: the series in question, then the one to compare it with.

        A pair's answer is in the inquiry when the generator resumes. After any other change to
        the answers a new generator is started, so keep no state elsewhere.
        """
