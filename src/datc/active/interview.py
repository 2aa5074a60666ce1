"""Ask and tell: the one loop behind `fit`, the page, the widget and the terminal."""

import copy
import os
import warnings
from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from datc.active.findings import Findings, judgement
from datc.active.inquiry import Pair
from datc.active.learner import Outlook, Task
from datc.active.reports import Doubt, Group, Judgement, Progress
from datc.active.session import Session
from datc.answers.constraints import Answer, unordered
from datc.answers.known import Labels, Pairs, known_answers
from datc.answers.oracles import Question, Series, check_verdict
from datc.answers.record import Record
from datc.data.ids import check_ids
from datc.data.panel import Panel
from datc.data.pool import draw_pool
from datc.networks.clustering import ClusterNetwork
from datc.training.inputs import Inputs
from datc.training.losses import PublishedLoss
from datc.training.progress import Listener


class Interview:
    """Ask for pairs and tell the answers at your own pace. Use it from one thread at a time.

    Parameters
    ----------
    model : DeepActiveTimeSeriesClustering
        Gives the settings and the budget, and is left unchanged. Its oracle is not called.
    X : array, list of arrays or DataFrame
    sample_ids : sequence, optional
        By default a frame's index, or else the row numbers.
    log : str or path-like, optional
        The answer log. An existing one is resumed.
    must_link, cannot_link : iterable of (id, id), optional
    known_labels : dict or pandas.Series from id to label, optional
        With the pairs, what you know already. It costs no budget and is never doubted.
    on_progress : callable (phase, done, total), optional
        Called during long work, in place of the progress bar.

    Attributes
    ----------
    ids : pandas.Index
    budget : int or None

    Examples
    --------
    >>> from datc import DeepActiveTimeSeriesClustering
    >>> X = np.sin(np.outer([1, 1.02, 1.04, 3, 3.02, 3.04], np.linspace(0, 9, 40)))
    >>> interview = Interview(DeepActiveTimeSeriesClustering(2, budget=3, random_state=0), X)
    >>> while question := interview.ask():
    ...     interview.tell(question, (question.a.id < 3) == (question.b.id < 3))
    >>> interview.finish().n_queries_
    3
    """

    _rows_serve_as_ids = True

    def __init__(
        self,
        model: Any,
        X: Any,
        sample_ids: Any = None,
        log: str | os.PathLike | None = None,
        *,
        must_link: Pairs = None,
        cannot_link: Pairs = None,
        known_labels: Labels = None,
        on_progress: Listener | None = None,
    ) -> None:
        self._model = clone(model)
        self._panel, self._run = self._model._start(X, on_progress)
        ids = check_ids(sample_ids, self._panel)
        self.ids = pd.RangeIndex(len(self._panel)) if ids is None else ids
        self._shown_ids = self.ids if self._rows_serve_as_ids else ids
        self.budget = _count_budget(model.budget, len(self._panel))
        self._known = known_answers(self._shown_ids, must_link, cannot_link, known_labels)
        self._record = Record(self._panel, self.ids, log)
        self._encoder, self._strategy = self._model._part("encoder"), self._model._part("strategy")
        self._started: Session | None = None
        self._undone: Pair | None = None
        self._open: Pair | None = None

    @property
    def n_queries(self) -> int:
        """The number of answers so far, unsure ones and those from the log included."""
        return len(self._record)

    @property
    def panel(self) -> Panel:
        """The series, to draw them: `panel[row]` has the shape (channels, length)."""
        return self._panel

    def ask(self) -> Question | None:
        """The next question, the same until it is answered; None when there is nothing to ask."""
        self._record.catch_up()
        if self.budget is not None and self.n_queries >= self.budget:
            return None
        if self._undone and unordered(*self._undone) in self._record.by_pair:
            self._undone = None
        rows = self._undone or self._session().propose()
        if rows is None:
            return None
        self._open = unordered(*rows)
        a, b = (Series(self._panel, self._shown_ids, row) for row in rows)
        return Question(a, b, rows)

    def tell(self, question: Question, same: bool | None) -> None:
        """Record True (same kind), False (different) or None (unsure); a log has it on return."""
        answer = Answer(*question.rows, check_verdict(same))
        if answer.pair != self._open:
            raise ValueError(
                "This is not the open question: it was answered already, or another was asked "
                "since. Call ask() for the open one, or correct() to change an answer."
            )
        self._record.put(answer)
        self._open = self._undone = None

    def undo(self) -> Judgement | None:
        """Take back the last answer and ask its question again. Returns it, or None if none."""
        self._record.catch_up()
        if not self.n_queries:
            return None
        last = self._record.answers[-1]
        self._record.put(last, retract=True)
        self._open, self._undone = last.pair, (last.a, last.b)
        return judgement(last, self.ids)

    def correct(self, a: Any, b: Any, same: bool | None) -> None:
        """Change or confirm the answer about two ids. It is not doubted from then on."""
        answer = self._answer_about(a, b)
        self._record.put(Answer(answer.a, answer.b, check_verdict(same), certain=True))

    def retract(self, a: Any, b: Any) -> None:
        """Take back the answer about two ids, and get the question back for the budget."""
        self._record.put(self._answer_about(a, b), retract=True)

    def answers(self) -> list[Judgement]:
        """The answers that stand, in the order given."""
        return [judgement(answer, self.ids) for answer in self._record.answers]

    def export_answers(self, path: str | os.PathLike) -> None:
        """Write the answers as CSV."""
        self._record.export(path)

    def import_answers(self, source: str | os.PathLike | Iterable[tuple]) -> int:
        """Add answers, all or none, and return how many were new or changed.

        The source is a CSV file with the columns a, b and answer, or (id, id, answer) triples
        such as a fitted model's `answers_`.
        """
        self._record.catch_up()
        if isinstance(source, str | os.PathLike):
            return self._record.merge(self._record.read(source))
        answers = [Answer(self._row(a), self._row(b), check_verdict(same)) for a, b, same in source]
        return self._record.merge(answers)

    def labels(self) -> np.ndarray:
        """The grouping so far. Series outside the pool of a large X are predicted for it."""
        session = self._session()
        return self._extend(session.look(), session.draft)[0]

    def progress(self) -> Progress:
        """Groups found, constraints inferred, and the estimated accuracy."""
        return self._findings().progress(self.budget)

    def doubts(self) -> list[Doubt]:
        """The answers that contradict others, or that the model does not believe."""
        return self._findings().doubts()

    def groups(self) -> list[Group]:
        """The clusters so far, numbered as in `labels`."""
        return self._findings().groups()

    def cluster_of(self, member: Any) -> int:
        """The entry of `labels` for one id; at once for a series that was in a question."""
        session, row = self._session(), self._row(member)
        in_pool = session.look().labels[session.pool == row]
        return int(in_pool[0] if len(in_pool) else self.labels()[row])

    def name_group(self, member: Any, name: str) -> None:
        """Name the group of the series with this id; "" takes the name away."""
        self._record.put_name(self._row(member), name)

    def finish(self) -> Any:
        """Train on the answers and return a fitted clone of the model. Asking may go on."""
        self._record.catch_up()
        session = self._session()
        network, outlook = session.finish()
        fitted = copy.copy(self._model)
        fitted._publish(network, *self._extend(outlook, lambda: network), self._run)
        fitted.view_weights_ = outlook.view_weights
        findings = Findings(session, outlook, self._record, self.ids, self._n_clusters)
        fitted.n_queries_ = self.n_queries
        fitted.answers_ = self.answers()
        fitted.doubts_ = findings.doubts()
        fitted.constraints_ = findings.constraints(self._strategy.transitivity)
        fitted.n_broken_constraints_ = fitted.constraints_.n_broken(fitted.labels_)
        fitted.estimated_accuracy_ = findings.accuracy()
        names = {fitted.labels_[row]: name for row, name in self._record.names.items()}
        fitted.cluster_names_ = [names.get(c) or None for c in range(fitted.n_clusters_)]
        if notice := findings.notice():
            warnings.warn(notice, stacklevel=2)
        return fitted

    @property
    def _n_clusters(self) -> int | None:
        return None if self._model.n_clusters == "auto" else int(self._model.n_clusters)

    def _extend(
        self, outlook: Outlook, network: Callable[[], ClusterNetwork]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The pool's labels and confidence, and a network's for all other series."""
        pool = self._session().pool
        if len(pool) == len(self._panel):
            return outlook.labels, outlook.confidence
        labels, confidence = self._model._assign(network(), self._panel, self._run)
        labels[pool], confidence[pool] = outlook.labels, outlook.confidence
        return labels, confidence

    def _findings(self) -> Findings:
        session = self._session()
        return Findings(session, session.look(), self._record, self.ids, self._n_clusters)

    def _session(self) -> Session:
        """Pretrained on first use, and again only if an answer names a series outside the pool."""
        answers = self._known + self._record.answers
        if self._started is None or not self._started.covers(answers):
            self._started = self._start_session(answers)
        self._started.follow(answers)
        return self._started

    def _start_session(self, answers: list[Answer]) -> Session:
        model, panel, run = self._model, self._panel, self._run
        size = max(self._encoder.pool_size, self._n_clusters or 1)
        pool = draw_pool(panel, model._preparation, size, run.rng)
        needed = [row for answer in answers for row in answer.pair] + list(self._record.names)
        pool = np.union1d(pool, np.array(needed, dtype=int))
        sample = panel if len(pool) == len(panel) else panel.take(pool)
        task = Task(
            Inputs(sample, model._preparation, run.device),
            self._n_clusters,
            None if self.budget is None else self.budget + len(self._known),
            PublishedLoss(model.sigma, model.delta),
            self._strategy.transitivity,
            run,
        )
        return Session(pool, task, self._encoder, self._strategy)

    def _row(self, name: Any) -> int:
        row = self.ids.get_indexer(pd.Index([name], tupleize_cols=False))[0]
        if row < 0:
            raise ValueError(f"No series has the id {name!r}.")
        return int(row)

    def _answer_about(self, a: Any, b: Any) -> Answer:
        self._record.catch_up()
        answer = self._record.by_pair.get(unordered(self._row(a), self._row(b)))
        if answer is None:
            raise ValueError(f"There is no answer about {a!r} and {b!r}. See answers().")
        return answer


def _count_budget(budget: float | None, n_series: int) -> int | None:
    if budget is None:
        return None
    return int(budget) if isinstance(budget, Integral) else int(budget * n_series + 1e-9)
