"""The learner at work on a sample of X, and the translation between their rows."""

import copy
import threading
import zlib
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from itertools import chain

import numpy as np

from datc.active.learner import Learner, Task
from datc.active.settings import Settings
from datc.answers.answer import Answers
from datc.data.pool import draw_pool
from datc.training.inputs import Inputs
from datc.training.run import Run

_MAX_ASSIGNED = 1000  # outside the sample; the rest keep their group, but are not learnt from


class Pool:
    """A learner and the rows of X that it holds: the sample, then any that answers name."""

    def __init__(self, rows: np.ndarray, uniform: np.ndarray, learner: Learner, run: Run) -> None:
        self.rows, self.learner, self.run = rows, learner, run
        self.uniform = np.pad(uniform, (0, len(rows) - len(uniform)))
        self.position = {row: position for position, row in enumerate(rows.tolist())}
        self.thinking = threading.RLock()  # held for `look`, `draft` and `finish`

    @property
    def asking(self) -> AbstractContextManager:
        """To be held while a question is chosen."""
        return nullcontext() if getattr(self.learner, "concurrent", False) else self.thinking

    def local(self, answers: Answers) -> Answers:
        return answers.renumbered(self.position)


class Pools:
    """Gives the pool for a set of answers, which does not depend on the sets before it."""

    def __init__(self, settings: Settings, first: Sequence[int], n_known: int) -> None:
        self._settings, self._first, self._n_known = settings, first, n_known
        self._lock = threading.RLock()
        self._sample: np.ndarray | None = None
        self._pools: dict[tuple[int, ...], Pool] = {}  # by the rows outside the sample

    def covering(self, answers: Answers) -> Pool:
        with self._lock:
            if self._sample is None:
                self._draw()
            extra = self._outside(answers)
            if extra not in self._pools:
                # The sample's own, and the latest, which another thread may still be using.
                kept = [key for key in self._pools if key][-1:] + [()]
                self._pools = {key: pool for key, pool in self._pools.items() if key in kept}
                self._pools[extra] = self._start(np.array(extra, dtype=int))
            return self._pools[extra]

    def question_rng(self) -> np.random.Generator:
        """A stream of its own, so that the questions drawn do not change the training."""
        return np.random.default_rng(self._question_seed)

    def _draw(self) -> None:
        settings = self._settings
        size = max(settings.encoder.pool_size, settings.n_clusters or 1)
        rows, self._uniform = draw_pool(
            settings.panel, settings.preparation, size, settings.run.rng
        )
        self._question_seed = settings.run.seed()
        self._is_outside = settings.panel.usable.copy()
        self._is_outside[rows] = False
        self._sample = rows

    def _outside(self, answers: Answers) -> tuple[int, ...]:
        if not self._is_outside.any():
            return ()

        def outside(rows: Iterable[int]) -> set[int]:
            found = np.fromiter(rows, int)
            return set(found[self._is_outside[found]].tolist())

        assigned = outside(one.row for one in answers.groups if one.certain)
        others = chain(
            self._first,
            (one.row for one in answers.groups if not one.certain),
            (row for one in answers.pairs for row in one.pair),
            (row for _, rows in answers.exemplars for row in rows),
        )
        # Every group keeps some, however many another has.
        rank = {row: zlib.crc32(row.to_bytes(8)) for row in assigned}
        places: dict[str | None, list[int]] = {}
        for row, group, _ in answers.groups:
            if row in rank:
                places.setdefault(group, []).append(row)
        share = max(_MAX_ASSIGNED // max(len(places), 1), 1)
        kept = (row for rows in places.values() for row in sorted(rows, key=rank.get)[:share])
        return tuple(sorted(outside(others).union(kept)))

    def _start(self, extra: np.ndarray) -> Pool:
        rows = np.concatenate([self._sample, extra])
        # A learner can be extended only if it was pretrained on the sample alone.
        if len(extra) and () not in self._pools:
            self._pools[()] = self._start(extra[:0])
        if len(extra) and hasattr((base := self._pools[()]).learner, "including"):
            learner = base.learner.including(self._inputs(extra))
            return Pool(rows, self._uniform, learner, base.run)
        settings = self._settings
        run = replace(settings.run, rng=copy.deepcopy(settings.run.rng), history=[])
        task = Task(
            self._inputs(rows),
            settings.n_clusters,
            None if settings.budget is None else settings.budget + self._n_known,
            settings.loss,
            settings.strategy.transitivity,
            run,
            np.pad(self._uniform, (0, len(extra))),
        )
        return Pool(rows, self._uniform, settings.encoder.pretrain(task), run)

    def _inputs(self, rows: np.ndarray) -> Inputs:
        panel = self._settings.panel
        is_all = np.array_equal(rows, np.arange(len(panel)))
        sample = panel if is_all else panel.take(rows)
        return Inputs(sample, self._settings.preparation, self._settings.run.device)
