"""One learner and one strategy at work on the pool, addressed by rows of X."""

from collections.abc import Iterator

import numpy as np

from datc.active.inquiry import Inquiry, Pair, Strategy
from datc.active.learner import Encoder, Outlook, Task
from datc.answers.constraints import Answer, unordered
from datc.networks.clustering import ClusterNetwork


class Session:
    """Keeps the strategy's generator in step with the answers, and translates pool rows."""

    def __init__(self, pool: np.ndarray, task: Task, encoder: Encoder, strategy: Strategy) -> None:
        self.pool = pool
        self._position = {row: position for position, row in enumerate(pool.tolist())}
        self._strategy = strategy
        # A stream of its own, so that the questions drawn do not change the training.
        rng = np.random.default_rng(task.run.seed())
        self._inquiry = Inquiry(encoder.pretrain(task), len(pool), task.n_clusters, rng)
        self._answers: list[Answer] = []
        self._questions: Iterator[Pair] | None = None
        self._proposed: Pair | None = None

    def covers(self, answers: list[Answer]) -> bool:
        return all(a in self._position and b in self._position for a, b, *_ in answers)

    def follow(self, answers: list[Answer]) -> None:
        """Take on the current answers, all of which the pool must cover."""
        if answers == self._answers:
            return
        expected = self._proposed and unordered(*self._proposed)
        if not (answers and answers[:-1] == self._answers and answers[-1].pair == expected):
            self._questions = None
        self._answers, self._proposed = answers, None
        at = self._position
        self._inquiry.follow([Answer(at[a], at[b], same, sure) for a, b, same, sure in answers])

    def propose(self) -> Pair | None:
        """The next pair, the same one until the answers change; None if there is none."""
        inquiry = self._inquiry
        while self._proposed is None:
            self._questions = self._questions or self._strategy.questions(inquiry)
            if (pair := next(self._questions, None)) is None:
                self._questions = None
                if not inquiry.learner.advance(inquiry.answers):
                    break
            elif pair[0] != pair[1] and not inquiry.was_asked(*pair):
                self._proposed = int(self.pool[pair[0]]), int(self.pool[pair[1]])
        return self._proposed

    def look(self) -> Outlook:
        return self._inquiry.look()

    def draft(self) -> ClusterNetwork:
        return self._inquiry.learner.draft(self._inquiry.answers)

    def finish(self) -> tuple[ClusterNetwork, Outlook]:
        return self._inquiry.learner.finish(self._inquiry.answers)

    def believed(self, outlook: Outlook) -> list[Answer]:
        """The answers that the outlook rests on, by rows of X."""
        kept = set(outlook.believed.answers)
        pairs = zip(self._answers, self._inquiry.answers, strict=True)
        return [answer for answer, in_pool in pairs if in_pool in kept]
