"""The open questions, drawn from a strategy, and the groups to show beside it. By rows of X."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from datc.active.encoders.multiscale import ViewLearner
from datc.active.learner import Inquiry
from datc.active.pool import Pool, Pools, Settings
from datc.active.reports import Candidate
from datc.active.sharing import Sharing
from datc.active.snapshot import EXAMPLES, Snapshot
from datc.answers.answer import Again, Rows, as_question, series_of
from datc.answers.claims import Claims
from datc.answers.record import Record
from datc.answers.standing import Standing
from datc.windows.smoothing import overlapping

_PATIENCE = 10_000  # closed questions in a row, after which a strategy is going in circles
Chances = list[tuple[str | None, list[int], float]]


class Asker:
    """Holds the open questions, and keeps the strategy's generator in step with the record."""

    def __init__(
        self, settings: Settings, record: Record, pools: Pools, first: Sequence[int]
    ) -> None:
        self._settings, self._record, self._pools, self._first = settings, record, pools, first
        self.claims, self._sharing = Claims(record), Sharing(record, settings.panel.usable)
        self.open: dict[Rows, int] = {}  # with how often the annotator had answered each before
        self._inquiry: Inquiry | None = None
        self._questions: Iterator[Rows] | None = None
        self._in_step_with = -1  # the version of the record that the generator can go on from

    def ask(self, question: str, count: int = 1) -> list[Rows]:
        """The open questions for as long as they are worth an answer, and next ones up to count."""
        for rows in [rows for rows in self.open if not self._is_new(rows, question)]:
            del self.open[rows]
            self._questions = None
        if len(self.open) < count:
            propose = partial(self._further, question, count)
            for rows in self.claims.take("questions", list(self.open), propose):
                self.open[rows] = self._times_answered(rows)
        return list(self.open)[:count]

    def find(self, rows: Rows) -> Rows | None:
        """The open question about these series, in either order."""
        return next((one for one in self.open if set(one) == set(rows)), None)

    def reopen(self, rows: Rows, repeat: int, keep_others: bool) -> None:
        self.open = {rows: repeat} | (self.open if keep_others else {})
        self._questions = None

    def answered(self, rows: Rows) -> None:
        """An open question has just been answered."""
        del self.open[rows]
        self._in_step_with += 1

    def _times_answered(self, rows: Rows) -> int:
        return len(self._record.standing.answers_about(series_of(rows), self._record.annotator))

    def _is_new(self, rows: Rows, question: str) -> bool:
        standing, series = self._record.standing, series_of(rows)
        if self._times_answered(rows) != self.open[rows] or standing.excluded.keys() & series:
            return False
        if rows[1] is None:
            return question == "group" and rows[0] not in standing.assigned
        return question == "pair"

    def _further(self, question: str, count: int, others: list[Rows] | None) -> list[Rows]:
        """`others` are the questions that others have open; None if nobody else is at work."""
        own = list(self.open)
        while len(own) < count:
            pending = [*own, *(others or ())]
            rows = self._sharing.in_common(question, len(own), pending)
            if (
                not rows
                and (withheld := self._sharing.left_to_others(question, others is not None)).any()
            ):
                rows = self._propose(question, pending, withheld)
            if not rows and pending:
                rows = self._propose(question, pending)
            if not rows and not own:  # the last questions may go to several
                rows = self._propose(question, [])
            if not rows:
                break
            own.append(rows)
        return own[len(self.open) :]

    def _propose(
        self, question: str, pending: list[Rows], withheld: np.ndarray | None = None
    ) -> Rows | None:
        answers = self._record.standing.answers
        pool = self._pools.covering(answers)
        inquiry = self._inquiry_on(pool)
        # A generator expects the answer to its last question, and the same series to choose from.
        is_narrowed = withheld is not None and not inquiry.withheld.any()
        if (self._in_step_with, inquiry.question) != (self._record.version, question):
            self._questions = None
        if pending or inquiry.pending or is_narrowed:
            self._questions = None
        inquiry.question, inquiry.answers = question, pool.local(answers)
        inside = (one for one in map(series_of, pending) if pool.position.keys() >= {*one})
        inquiry.pending = [as_question([pool.position[row] for row in one]) for one in inside]
        inquiry.withheld[:] = withheld is not None and pool.gather(withheld) > 0
        inquiry.withheld[[row for row, _ in inquiry.pending]] = True
        self._in_step_with = self._record.version
        for _ in range(_PATIENCE):
            self._questions = self._questions or self._settings.strategy.questions(inquiry)
            if (rows := next(self._questions, None)) is None:
                self._questions = None
                with pool.thinking:
                    if inquiry.withheld.any() or not pool.learner.advance(inquiry.answers):
                        return None
            elif rows[0] != rows[1] and (isinstance(rows, Again) or not inquiry.was_asked(*rows)):
                return int(pool.rows[rows[0]]), None if rows[1] is None else int(pool.rows[rows[1]])
        return None

    def _inquiry_on(self, pool: Pool) -> Inquiry:
        if self._inquiry is None or self._inquiry.learner is not pool.learner:
            rng = self._inquiry.rng if self._inquiry else self._pools.question_rng()
            first = [pool.position[row] for row in self._first if row in pool.position]
            n_clusters, hidden = self._settings.n_clusters, np.flatnonzero(~pool.in_X).tolist()
            self._inquiry = Inquiry(
                pool.learner,
                pool.look,
                len(pool.rows),
                n_clusters,
                rng,
                first=first,
                hidden=hidden,
                overlapping=overlapping(self._settings.panel, pool.rows),
            )
            self._questions = None
        return self._inquiry


def candidates(
    row: int, standing: Standing, pools: Pools, snapshot: Callable[[], Snapshot]
) -> list[Candidate]:
    """The clusters and all other groups that hold a series, likeliest first."""
    pool = pools.covering(standing.answers)
    chances: Chances
    if row in pool.position and isinstance(pool.learner, ViewLearner):
        model = pool.learner.glance(pool.local(standing.answers))

        def likeliest(row: int) -> Chances:
            found = model.likeliest(pool.position[row])
            return [(group, pool.rows[rows].tolist(), chance) for group, rows, chance in found]

        chances = _with_names(likeliest(row), standing, likeliest)
    else:
        chances = _from_posterior(row, snapshot())
    carried = {one: at for at, one in enumerate(pool.rows[~pool.in_X].tolist())}
    hidden = {row, *standing.excluded, *carried}
    listed = {group for group, _, _ in chances}
    members = defaultdict(list)
    for answer in standing.answers.groups:
        members[answer.group].append(answer.row)
    for group in standing.numbers:
        if group in members and group not in listed:
            chances.append((group, members[group], 0))
    return [
        Candidate(
            id=group,
            number=standing.numbers[group] if group else None,
            name=group and standing.name_of(group),
            examples=[one for one in rows if one not in hidden][:EXAMPLES],
            chance=float(chance),
            earlier_examples=[carried[one] for one in rows if one in carried][:EXAMPLES],
        )
        for group, rows, chance in sorted(chances, key=lambda one: -one[2])
    ]


def _with_names(found: Chances, standing: Standing, likeliest: Callable[[int], Chances]) -> Chances:
    """The learner knows groups by their answers. One that has none is where its exemplars are."""
    exemplars = dict(standing.answers.exemplars)
    for group in reversed([one for one in standing.names if one not in standing.answered]):
        if not (rows := exemplars.get(group)) or all(identity for identity, _, _ in found):
            continue
        shared = [len(set(rows) & set(surest)) for _, surest, _ in found]
        if not any(shared):
            best = likeliest(rows[0])[0][1]
            shared = [surest == best for _, surest, _ in found]
        if found[at := shared.index(max(shared))][0] is None:
            found[at] = group, *found[at][1:]
    return found


def _from_posterior(row: int, snapshot: Snapshot) -> Chances:
    labelling = snapshot.labelling
    if row in labelling.pool.position:
        chances = dict(enumerate(labelling.posterior.probabilities[labelling.pool.position[row]]))
    else:
        labels, confidence = labelling.of_all(refresh=False)
        chances = {labels[row]: confidence[row]}
    carried = labelling.pool.rows[~labelling.pool.in_X]
    return [
        (one.id, one.examples + carried[one.earlier_examples].tolist(), chances.get(one.cluster, 0))
        for one in snapshot.groups()
    ]
