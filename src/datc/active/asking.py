"""Drawing questions from a strategy, by rows of X."""

from collections.abc import Iterator, Sequence

import numpy as np

from datc.active.inquiry import Inquiry, Rows
from datc.active.pool import Pool, Pools
from datc.active.settings import Settings
from datc.answers.record import Record
from datc.windows.smoothing import overlapping

_PATIENCE = 10_000  # closed questions in a row, after which a strategy is going in circles


class Asker:
    """Holds the open question, and keeps the strategy's generator in step with the record."""

    def __init__(
        self, settings: Settings, record: Record, pools: Pools, first: Sequence[int]
    ) -> None:
        self._settings, self._record, self._pools, self._first = settings, record, pools, first
        self.open: Rows | None = None
        self._inquiry: Inquiry | None = None
        self._questions: Iterator[Rows] | None = None
        self._in_step_with = -1  # the version of the record that the generator can go on from

    def ask(self, question: str) -> Rows | None:
        """The open question for as long as it is worth an answer, or else the next."""
        if self.open is None or not self._is_new(self.open, question):
            self._questions = self._questions if self.open is None else None
            self.open = self._propose(question)
        return self.open

    def reopen(self, rows: Rows) -> None:
        self.open, self._questions = rows, None

    def answered(self) -> None:
        """The open question has just been answered."""
        self.open = None
        self._in_step_with += 1

    def _is_new(self, rows: Rows, question: str) -> bool:
        standing, (a, b) = self._record.standing, rows
        series = frozenset(row for row in rows if row is not None)
        if series in standing.asked or not standing.excluded.keys().isdisjoint(series):
            return False
        if b is None:
            return question == "group" and a not in standing.assigned
        return question == "pair"

    def _propose(self, question: str) -> Rows | None:
        answers = self._record.standing.answers
        pool = self._pools.covering(answers)
        inquiry = self._inquiry_on(pool)
        if (self._in_step_with, inquiry.question) != (self._record.version, question):
            self._questions = None
        inquiry.question, inquiry.answers = question, pool.local(answers)
        self._in_step_with = self._record.version
        with pool.asking:
            for _ in range(_PATIENCE):
                self._questions = self._questions or self._settings.strategy.questions(inquiry)
                if (rows := next(self._questions, None)) is None:
                    self._questions = None
                    if not pool.learner.advance(inquiry.answers):
                        return None
                elif (a := rows[0]) != (b := rows[1]) and not inquiry.was_asked(a, b):
                    return int(pool.rows[a]), None if b is None else int(pool.rows[b])
        return None

    def _inquiry_on(self, pool: Pool) -> Inquiry:
        if self._inquiry is None or self._inquiry.learner is not pool.learner:
            rng = self._inquiry.rng if self._inquiry else self._pools.question_rng()
            first = [pool.position[row] for row in self._first if row in pool.position]
            n_clusters, hidden = self._settings.n_clusters, np.flatnonzero(~pool.in_X).tolist()
            self._inquiry = Inquiry(
                pool.learner,
                len(pool.rows),
                n_clusters,
                rng,
                first=first,
                hidden=hidden,
                overlapping=overlapping(self._settings.panel, pool.rows),
            )
            self._questions = None
        return self._inquiry
