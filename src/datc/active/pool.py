"""What an interview works with, and its learner at work on a sample of X."""

import copy
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from datc.active.learner import Encoder, Learner, Strategy, Task
from datc.answers.answer import Answers
from datc.data.panel import Panel, check_panel
from datc.posterior.result import Posterior
from datc.training.inputs import Inputs
from datc.training.losses import PublishedLoss
from datc.training.pool import draw_pool
from datc.training.preparation import Preparation
from datc.training.run import Run
from datc.windows.lasting import MinDuration

_MAX_ASSIGNED = 1000  # outside the sample; the rest keep their group, but are not learnt from


@dataclass(frozen=True)
class Settings:
    """The checked data and parameters of one fit."""

    panel: Panel
    preparation: Preparation
    run: Run
    n_clusters: int | None  # None: find out
    budget: int | None
    question: str
    encoder: Encoder
    strategy: Strategy
    loss: PublishedLoss
    n_checks: int = 0  # asked once the budget is spent
    target_accuracy: float | None = None
    # Series of an earlier model: rows after those of X, which are learnt from and not asked about.
    carried: Sequence[np.ndarray] = ()
    carried_rows: Sequence[int] = ()  # in its order, with those of its series that X has too
    min_duration: MinDuration | None = None

    @property
    def learns_from_checks(self) -> bool:
        """Only a learner that keeps nothing of earlier answers can be judged without some."""
        return getattr(self.encoder, "is_stateless", False)

    def taught(self, answers: Answers) -> Answers:
        """Those of the answers that the learner gets."""
        is_all = self.learns_from_checks or not answers.checks
        return answers if is_all else answers.without(answers.checks)

    def series(self, row: int) -> np.ndarray:
        return self.panel[row] if row < len(self.panel) else self.carried[row - len(self.panel)]


def shuffled(rows: Iterable[int]) -> list[int]:
    """In an order that looks random, and in which two rows lie the same way whatever the rest."""
    return sorted(rows, key=lambda row: (row * 0x9E3779B97F4A7C15) % 2**64)


class Pool:
    """A learner and its rows: any carried series, the sample of X, and any that answers name."""

    def __init__(
        self, rows: np.ndarray, uniform: np.ndarray, settings: Settings, learner: Learner, run: Run
    ) -> None:
        self._taught, n_series = settings.taught, len(settings.panel)
        self.rows, self.uniform, self.learner, self.run = rows, uniform, learner, run
        self.in_X = rows < n_series
        self.position = {row: position for position, row in enumerate(rows.tolist())}
        self._is_all = np.array_equal(rows, np.arange(n_series))
        self.thinking = threading.RLock()  # held for each call of the learner's protocol

    def look(self, answers: Answers) -> Posterior:
        """The learner's posterior, for answers by the pool's own rows."""
        with self.thinking:
            return self.learner.look(answers)

    def local(self, answers: Answers) -> Answers:
        """The answers as the learner gets them."""
        answers = self._taught(answers)
        return answers if self._is_all else answers.renumbered(self.position)

    def scatter(self, values: np.ndarray, into: np.ndarray) -> None:
        """Write the pool's values into an array with an entry for each row of X."""
        into[self.rows[self.in_X]] = values[self.in_X]

    def gather(self, labels: np.ndarray) -> np.ndarray:
        """The pool's entries of labels for X, and -1 for carried series."""
        return np.where(self.in_X, labels[self.rows * self.in_X], -1)


class Pools:
    """Gives the pool for a set of answers, which does not depend on the sets before it."""

    def __init__(self, settings: Settings, first: Sequence[int], n_known: int) -> None:
        self._settings, self._first, self._n_known = settings, first, n_known
        self._lock = threading.Lock()
        self._base: Pool | None = None
        # The last two, as another thread may still be at work on the one before.
        self._extended, self._cleared = lru_cache(2)(self._extend), lru_cache(2)(self._clear)

    def covering(self, answers: Answers) -> Pool:
        with self._lock:
            if self._base is None:
                self._base = self._pretrain(*self._draw())
            base, extra = self._base, self._outside(self._settings.taught(answers))
            kept = getattr(base.learner, "kept_rows", ())
            if junk := tuple(int(at) for at in kept if base.rows[at] in answers.excluded):
                base = self._cleared(base, junk)
            return self._extended(base, extra) if extra else base

    def question_rng(self) -> np.random.Generator:
        """A stream of its own, so that the questions drawn do not change the training."""
        return np.random.default_rng(self._question_seed)

    def check_rng(self, annotator: str) -> np.random.Generator:
        """Another, so that the checks have nothing to do with the questions."""
        return np.random.default_rng([self._question_seed, 1, *annotator.encode()])

    def _draw(self) -> tuple[np.ndarray, np.ndarray]:
        settings = self._settings
        size = max(settings.encoder.pool_size, settings.n_clusters or 1)
        self._rng = copy.deepcopy(settings.run.rng)
        rows, uniform = draw_pool(
            settings.panel, settings.preparation, size, self._rng, settings.run.device
        )
        self._question_seed = replace(settings.run, rng=self._rng).seed()
        # First, as the default model numbers its groups by their first series: the old order stays.
        carried = np.array(settings.carried_rows, int)
        ordered = np.append(carried, rows[~np.isin(rows, carried)])
        self._is_outside = np.pad(settings.panel.usable, (0, len(settings.carried)))
        self._is_outside[ordered] = False
        return ordered, np.isin(ordered, rows[uniform])

    def _outside(self, answers: Answers) -> tuple[int, ...]:
        """The rows that the learner needs besides the sample."""
        if not self._is_outside.any():
            return ()
        needed = {*self._first, *(row for one in answers.pairs for row in one.pair)}
        needed.update(row for _, rows in answers.exemplars for row in rows)
        assigned = defaultdict(list)
        for row, group, certain in answers.groups:
            if not certain:
                needed.add(row)
            elif self._is_outside[row]:
                assigned[group].append(row)
        for rows in assigned.values():
            needed.update(shuffled(rows)[: _MAX_ASSIGNED // len(assigned)])
        return tuple(sorted(row for row in needed if self._is_outside[row]))

    def _extend(self, base: Pool, extra: tuple[int, ...]) -> Pool:
        rows, uniform = np.append(base.rows, extra), np.pad(base.uniform, (0, len(extra)))
        if not hasattr(base.learner, "including"):
            return self._pretrain(rows, uniform)
        learner = base.learner.including(self._inputs(np.array(extra)))
        return Pool(rows, uniform, self._settings, learner, base.run)

    def _clear(self, base: Pool, junk: tuple[int, ...]) -> Pool:
        return self._pretrain(base.rows, base.uniform, junk)

    def _pretrain(self, rows: np.ndarray, uniform: np.ndarray, junk: tuple[int, ...] = ()) -> Pool:
        settings = self._settings
        run = replace(settings.run, rng=copy.deepcopy(self._rng), history=[])
        task = Task(
            self._inputs(rows),
            settings.n_clusters,
            None if settings.budget is None else settings.budget + self._n_known,
            settings.loss,
            settings.strategy.transitivity,
            run,
            uniform,
            junk,
        )
        return Pool(rows, uniform, settings, settings.encoder.pretrain(task), run)

    def _inputs(self, rows: np.ndarray) -> Inputs:
        settings, panel = self._settings, self._settings.panel
        if rows.max() >= len(panel):
            in_X, spans, sources = rows < len(panel), panel.spans, panel.sources
            spans = None if spans is None else spans[rows * in_X] * in_X[:, None]
            panel = check_panel([settings.series(row) for row in rows.tolist()])
            panel = replace(panel, spans=spans, sources=sources and sources.take(rows))
        elif not np.array_equal(rows, np.arange(len(panel))):
            panel = panel.take(rows)
        return Inputs(panel, settings.preparation, settings.run.device)
