"""What encoders and strategies are given, and what they provide to the interview."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from datc.answers.answer import Answers, Rows, unordered
from datc.answers.constraints import Constraints
from datc.networks.clustering import ClusterNetwork
from datc.posterior.result import Posterior
from datc.training.inputs import Inputs
from datc.training.losses import PublishedLoss
from datc.training.run import Run


@dataclass(frozen=True)
class Task:
    """What a learner is set to do. Here and below, rows count within the pool, `inputs`."""

    inputs: Inputs
    n_clusters: int | None  # None: find out
    budget: int | None  # the number of answers, known ones included, at which asking will end
    loss: PublishedLoss
    transitivity: bool
    run: Run
    uniform: np.ndarray  # mask of the rows that were drawn without bias; the rest are odd ones
    junk: tuple[int, ...] = ()  # rows whose values the network must not hold


class Learner(Protocol):
    """Learns from all answers at once, any of which may change between two calls.

    It may also have `including(extra: Inputs) -> Learner`, the same with more rows after the pool.
    Without that, an answer about a series outside the pool means pretraining again.
    If its network holds the values of some series, it lists them as `kept_rows`, and is pretrained
    again when one of them is excluded.
    """

    def look(self, answers: Answers) -> Posterior:
        """Catch up with the answers, quickly enough for a person to wait."""

    def advance(self, answers: Answers) -> bool:
        """The strategy has run dry: change the posterior if possible, and say whether it did."""

    def draft(self, answers: Answers) -> ClusterNetwork:
        """A network that extends the posterior to series outside the pool."""

    def finish(self, answers: Answers) -> tuple[ClusterNetwork, Posterior]:
        """The final training."""


class Encoder(Protocol):
    """The `encoder` parameter: a set of options that can start a learner.

    Its learner gets no checks, so that they can judge it. With `is_stateless = True` it does: its
    posterior then depends on the given answers alone, so it can be judged without some.
    """

    pool_size: int

    def pretrain(self, task: Task) -> Learner: ...


class Inquiry:
    """The answers so far and the learner that follows them. Rows count within the pool."""

    def __init__(
        self,
        learner: Learner,
        look: Callable[[Answers], Posterior],
        n_series: int,
        n_clusters: int | None,
        rng: np.random.Generator,
        question: str = "pair",
        first: Sequence[int] = (),
        hidden: Iterable[int] = (),
        overlapping: np.ndarray | None = None,
    ) -> None:
        self.learner, self.n_series, self.n_clusters, self.rng = learner, n_series, n_clusters, rng
        self._look = look
        self.question = question  # "pair" or "group"
        self.first = first  # rows to prefer for as long as no answer explains them
        self.hidden = frozenset(hidden)  # rows that are learnt from, but cannot be shown
        self.overlapping = overlapping  # (n, m): for each window, rows that share steps with it
        self.answers = Answers()
        self.pending: list[Rows] = []  # questions that are out, to this or another annotator
        self.withheld = np.zeros(n_series, bool)  # rows that are left to those, or to others

    @property
    def answers(self) -> Answers:
        return self._answers

    @answers.setter
    def answers(self, answers: Answers) -> None:
        self._answers, self._closed = answers, answers.excluded | self.hidden
        self._constraints: Constraints | None = None

    @property
    def constraints(self) -> Constraints:
        """The answers at face value, where a posterior's are those believed."""
        if self._constraints is None:
            self._constraints = Constraints(self.answers.as_pairs())
        return self._constraints

    @property
    def n_asked(self) -> int:
        return len(self.answers.asked)

    @property
    def askable(self) -> np.ndarray:
        """A new mask of the rows that may be shown."""
        return ~np.isin(np.arange(self.n_series), list(self._closed)) & ~self.withheld

    def look(self) -> Posterior:
        """The learner's posterior. It may train first, so call this only between moves."""
        return self._look(self.answers)

    def is_pending(self, a: int, b: int | None = None) -> bool:
        return (a, b) in self.pending or (b, a) in self.pending

    def was_asked(self, a: int, b: int | None = None) -> bool:
        """Whether this question is closed: answered, pending, or about junk."""
        if a in self._closed or b in self._closed or self.is_pending(a, b):
            return True
        return ((a, None) if b is None else unordered(a, b)) in self.answers.asked


class Strategy(Protocol):
    """The `strategy` parameter: a set of options that can choose questions.

    One that can also ask "which group is this?" has `asks_groups = True`.
    """

    transitivity: bool

    def questions(self, inquiry: Inquiry) -> Iterator[Rows]:
        """Yield new questions: a series, then the one to compare it with, or None for its group.

        The answer is in the inquiry when the generator resumes. After any other change to the
        answers a new generator is started, so keep no state elsewhere.
        """
