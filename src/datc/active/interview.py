"""Ask and tell: the one loop behind `fit`, the page, the widget and the terminal."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from datc.active import agreement
from datc.active.agenda import Agenda
from datc.active.asking import Asker, candidates
from datc.active.checks import SCREEN
from datc.active.history import action_report, answer_report
from datc.active.labelling import Labelling, Shared
from datc.active.pool import Pools, Settings
from datc.active.reports import Action, Answer, Candidate, Doubt, Group, Progress
from datc.active.snapshot import GroupLike, Snapshot
from datc.active.steering import Steering
from datc.answers import events
from datc.answers.answer import Answers, Rows, as_question, series_of
from datc.answers.events import PERSON
from datc.answers.importing import import_answers
from datc.answers.oracles import Question, Series, check_verdict, label_name
from datc.answers.record import Record
from datc.answers.sheet import standing_entries, write_sheet
from datc.answers.standing import Step, new_identity
from datc.data.panel import Panel, id_at, row_of, rows_of
from datc.data.series import SeriesData
from datc.posterior.result import Accuracy
from datc.training.threads import all_on_one_thread

MAX_BATCH = 1000
_MAX_FIRST = 200


@all_on_one_thread
class BaseInterview:
    """All of `datc.Interview` but `finish`: it takes settings, and ends in a snapshot.

    `shown_ids` are what an oracle sees, or None where row numbers would mislead it.
    """

    def __init__(
        self,
        settings: Settings,
        record: Record,
        shown_ids: pd.Index | None,
        first: Sequence[int] | None = None,
    ) -> None:
        settings = replace(
            settings, carried=record.places.carried, carried_rows=record.carried_rows
        )
        self._settings, self._record, self._shown_ids = settings, record, shown_ids
        self.ids, self.budget = record.ids, settings.budget
        self._choose(settings.question)
        usable = settings.panel.usable
        first = [row for row in (record.unfamiliar_rows if first is None else first) if usable[row]]
        first = first[:: (len(first) - 1) // _MAX_FIRST + 1 or 1]
        self._pools = Pools(settings, first, record.n_known)
        self._asker = Asker(settings, record, self._pools, first)
        self._shared = Shared(settings, self._pools)
        for name, value in record.notes().items():
            if name.startswith("accuracy "):
                self._shared.accuracies[int(name.split()[1])] = Accuracy(*value)
        self._snapshot: Snapshot | None = None
        self._repeats_excluded: dict[tuple, int] = {}  # of questions that ended as junk, for undo
        self._agenda = Agenda(self._shared, record, self._asker.claims)
        self._is_batch = False  # whether the last call asked for several questions

    @property
    def panel(self) -> Panel:
        """The series, to draw them: `panel[row]` has the shape (channels, length)."""
        return self._settings.panel

    @property
    def data(self) -> SeriesData | None:
        """X, if it was given as `SeriesData`."""
        return self.panel.data

    @property
    def earlier_series(self) -> Sequence[np.ndarray]:
        """Those that an earlier model handed on, and that X lacks."""
        return self._settings.carried

    @property
    def n_queries(self) -> int:
        """The number of answers to questions, with checks, unsure ones and those from the log."""
        return len(self._record.standing.asked)

    @property
    def n_questions(self) -> int:
        """`n_queries` without the checks."""
        return self._agenda.n_questions

    @property
    def question_budget(self) -> int | None:
        """The most that `n_questions` may reach. Only with a target do checks use the budget."""
        return self._agenda.question_budget(self.budget)

    @property
    def n_due_checks(self) -> int:
        """How many checks `ask` is about to give."""
        return len(self._agenda.due)

    @property
    def n_unplaced(self) -> int:
        """The number of answers in the log whose series are not in X."""
        return self._record.n_unplaced

    @property
    def version(self) -> int:
        """Changes with every action, also one by another window on the same log."""
        self._record.catch_up()
        return self._record.version

    @property
    def own_version(self) -> int:
        """As `version`, but for what others add that leaves all groups and actions as they were."""
        self._record.catch_up()
        return self._record.own_version

    @property
    def who(self) -> str:
        """Who answers, as the log records it: "program", or "person" for a front end."""
        return self._record.who

    @who.setter
    def who(self, who: str) -> None:
        self._record.who = who

    @property
    def annotator(self) -> str | None:
        """The name under which answers are recorded."""
        return self._record.annotator or None

    @property
    def questions(self) -> tuple[str, ...]:
        """The kinds of question that the strategy can ask."""
        asks_groups = getattr(self._settings.strategy, "asks_groups", False)
        return ("group", "pair") if asks_groups else ("pair",)

    @property
    def question(self) -> str:
        """The kind that is asked now: "pair" or "group". It may be set, also to "auto".

        For a person, "auto" is the kind that was last set with this log.
        """
        if self._question != "auto":
            return self._question
        if self.who != PERSON:
            return "pair"
        last = self._record.notes().get("question")
        return last if last in self.questions else self.questions[0]

    @question.setter
    def question(self, question: str) -> None:
        self._choose(question)
        if self.who == PERSON:
            self._record.put_note("question", question)

    def _choose(self, question: str) -> None:
        if question == "group" and question not in self.questions:
            raise ValueError(
                f"The strategy {type(self._settings.strategy).__name__} asks about pairs only. "
                'Set question="pair", or strategy="informative".'
            )
        if question not in ("auto", "pair", "group"):
            raise ValueError(f'question must be "auto", "pair" or "group", not {question!r}.')
        self._question = question

    def ask(self) -> Question | None:
        """The next question, the same until it is answered; None when there is nothing to ask.

        With `n_checks` or `target_accuracy`, some of them are checks.
        """
        return next(iter(self.ask_many(1)), None)

    def ask_many(self, count: int) -> list[Question]:
        """Several questions that do not overlap in what they teach. Answer them in any order.

        Those still unanswered come first. There are fewer where the budget or the questions end.
        """
        if not isinstance(count, Integral) or count < 1:
            raise ValueError(f"The number of questions must be 1 or more, not {count!r}.")
        if count > MAX_BATCH:
            raise ValueError(
                f"A batch holds up to {MAX_BATCH} questions, not {count}. Ask again later."
            )
        self._record.catch_up()
        self._is_batch = count > 1
        agenda = self._agenda
        if not agenda.due:
            n_left, n_checks = agenda.plan(self.budget, self.snapshot, self._is_batch)
            self.ask_checks(n_checks)
            may_ask = n_left > 0 and not agenda.due
            if may_ask and (asked := self._asker.ask(self.question, min(count, n_left))):
                return [self._question_about(rows, is_check=False) for rows in asked]
        if not agenda.due:
            self.ask_checks(agenda.n_final_checks)
        return [self._question_about(rows, is_check=True) for rows in agenda.due[:count]]

    def checks(self, count: int = SCREEN) -> list[Question]:
        """Questions about series drawn at random from those that no answer has placed.

        Their answers measure the accuracy, and are then learnt from. Answer them all, in any
        order. Each call draws further ones, and fewer if the series run out.
        """
        drawn = self._agenda.draw(self._tested, self.question, count, list(self._agenda.open))
        return [self._question_about(rows, is_check=True) for rows in drawn]

    def open_checks(self, count: int = SCREEN) -> list[Question]:
        """Like `checks`, but the same series come back until they are answered."""
        self._record.catch_up()
        waiting = self._agenda.waiting(self._tested, self.question, count)
        return [self._question_about(rows, is_check=True) for rows in waiting]

    def ask_checks(self, count: int = SCREEN) -> None:
        """Let `ask` give so many of the open checks next. With 0, it goes back to questions."""
        self._agenda.make_due(self._tested, self.question, count)

    def proposed(self, questions: Iterable[Question]) -> list[Group]:
        """The group that the model has for the first series of each question."""
        return self.snapshot().proposed([question.rows[0] for question in questions])

    def tell(self, question: Question, same: Any) -> None:
        """Record an answer, or None for unsure. A log has it on return.

        Of a pair, the answer is True (same kind) or False. Of a single series it is a group: a
        name, which opens a group if it is new, a group's id, a `Group` or a `Candidate`.
        """
        if question.is_check:
            return self.tell_checks([(question, same)])
        rows = self._asker.find(question.rows)
        repeat = self._asker.open[rows] if rows else 0
        said = self._answer(*question.rows, same, repeat=repeat, is_asked=True)
        if rows is None:
            raise ValueError(
                "This is not the open question: it was answered already, or another was asked "
                "since. Call ask() for the open one, or correct() to change an answer."
            )
        self._record.put(*said)
        return self._asker.answered(rows)

    def tell_checks(
        self, answers: Iterable[tuple[Question, Any]], junk: Iterable[Question] = ()
    ) -> None:
        """Record the answers to several checks as one action, which `undo` takes back whole.

        The series of the checks in `junk` are excluded with it.
        """
        given, n_series = {one.rows: said for one, said in answers}, int(self.panel.usable.sum())
        if not given.keys() <= self._agenda.open:
            raise ValueError(
                "This is not an open check: it was answered already, or is from another "
                "interview. Call checks() for more, or correct() to change an answer."
            )
        how = {"drawn_from": n_series, "is_asked": True}
        said = (self._answer(*rows, one, **how) for rows, one in given.items())
        left_out = tuple(one.rows[0] for one in junk)
        first = [self._exclusion(left_out, left_out)] if left_out else []
        self._record.put(*first, *dict.fromkeys(chain.from_iterable(said)))
        self._agenda.open -= given.keys()

    def candidates(self, question: Any) -> list[Candidate]:
        """The groups that a question's series, or the series with an id, may be in, best first."""
        row = question.rows[0] if isinstance(question, Question) else row_of(self.ids, question)
        return candidates(row, self._record.standing, self._pools, self.snapshot)

    def new_group(self) -> str:
        """An id under which `tell` or `assign` opens a group without a name."""
        return new_identity()

    def assign(self, ids: Any, group: Any) -> None:
        """Put series into a group for certain, at no cost to the budget. A new name splits one."""
        if rows := self._usable_rows(ids):
            self._record.put(*self._steering().assign(tuple(rows), rows, group, stretch=False))

    def assign_stretch(
        self, recording: Any, start: Any, end: Any, group: Any, *, steps: bool = False
    ) -> None:
        """Assign the windows whose middle, or event, lies from `start` to before `end`.

        The recording is given by id and the ends in its own times; with `steps`, by position and
        in steps. The log keeps the stretch, so it also holds for windows cut in another way.
        """
        key, rows = self._record.places.stretch(recording, start, end, steps)
        self._record.put(*self._steering().assign((key,), rows, group, stretch=True))

    def exclude(self, ids: Any) -> None:
        """Mark series as junk: never asked about, never learnt from, and labelled -1."""
        usable = self.panel.usable
        if rows := [row for row in rows_of(self.ids, ids) if usable[row]]:
            self._record.put(self._exclusion(tuple(rows), rows))
            if len(rows) == 1 and (rows[0], None) in self._asker.open:
                self._repeats_excluded[tuple(rows)] = self._asker.open[rows[0], None]

    def exclude_stretch(self, recording: Any, start: Any, end: Any, *, steps: bool = False) -> None:
        """Mark the windows of a stretch as junk. It is given as for `assign_stretch`."""
        key, rows = self._record.places.stretch(recording, start, end, steps)
        self._record.put(self._exclusion((key,), rows))

    def include(self, ids: Any) -> None:
        """Bring excluded series back."""
        if rows := self._usable_rows(ids):
            self._record.put(events.Include(series=tuple(rows)))

    def merge(self, kept: GroupLike, other: GroupLike) -> None:
        """Make two groups one, each given by name, id, cluster number or as a `Group`.

        The first name stays. Answers that a pair from the two is different become "same".
        """
        self._record.put(*self._steering().merge(kept, other))

    def name_group(self, member: Any, name: str) -> None:
        """Name a `Group`, or the group of the series with an id; "" takes the name away."""
        steering = self._steering()
        if not isinstance(member, Group | Candidate):
            if (cluster := self.cluster_of(member)) < 0:
                raise ValueError(f"The series {member!r} is in no group. Name another member.")
            member = next(group for group in self.groups() if group.cluster == cluster)
        self._record.put(*steering.name(member, label_name(name) or ""))

    def group_named(self, name: str) -> str | None:
        """The id of the group with this name, if there is one."""
        return self._steering().holder(name.strip())

    def undo(self) -> Answer | Action | None:
        """Take back the last action and return it, or None if there is none.

        An answer comes back as an `Answer`, and its question is asked again, as is that about a
        series marked as junk. What another window does on the same log is left alone.
        """
        self._record.catch_up()
        if (last := self._record.last()) is None:
            return None
        standing, action, said = self._record.standing, self.last_action(), last.events[-1]
        self._record.put(events.Undo(token=last.token))
        if isinstance(said, events.Exclude) and len(said.series) == 1 and self.question == "group":
            repeat = self._repeats_excluded.get(said.series, 0)
            self._asker.reopen(as_question(said.series), repeat, self._is_batch)
        if not isinstance(said, events.Pair | events.Group) or said.settles:
            return action
        if said.drawn_from:
            self._agenda.reopen([as_question(one.series) for one in last.events if one.drawn_from])
        else:
            self._asker.reopen(as_question(said.series), said.repeat, self._is_batch)
        return answer_report(said, standing, self.ids)

    def last_action(self) -> Action | None:
        """What `undo` would take back."""
        if (last := self._record.last()) is None:
            return None
        said, history = last.events[-1], self._record.standing.history()
        step = next((one for one in reversed(history) if one.event == said), None)
        action = self._report(step or Step(0, said, last.author))
        rows = [one.series[0] for one in last.events if one.drawn_from]
        rows += [
            row for one in last.events if isinstance(one, events.Exclude) for row in one.series
        ]
        if said.drawn_from and len(rows) > 1:
            return replace(action, kind="checks", rows=rows, ids=self.ids[rows].tolist())
        return action

    def correct(self, a: Any, b: Any, same: Any) -> None:
        """Change or confirm the answer about two ids, or about `a` alone if `b` is None.

        It is not doubted from then on, and a series that was excluded is brought back. If other
        annotators have answered the question, this settles it, and all their answers are kept.
        """
        rows = as_question(self._answer_about(a, b).series)
        junk = tuple(row for row in rows if row in self._record.standing.excluded)
        back = [events.Include(series=junk)] if junk else []
        settles = self._record.standing.others_answered(series_of(rows), self._record.annotator)
        self._record.put(*back, *self._answer(*rows, same, certain=True, settles=settles))

    def retract(self, a: Any, b: Any = None) -> None:
        """Take back your answer about two ids or about one, or how the question was settled."""
        said, standing = self._answer_about(a, b), self._record.standing
        is_own = standing.answers_about(said.series, self._record.annotator)
        if isinstance(said, events.Reply) and not (
            is_own or frozenset(said.series) in standing.settled
        ):
            raise ValueError("That answer is another annotator's. To overrule it, use correct().")
        self._record.put(events.Retract(series=said.series))

    def disagreements(self) -> pd.DataFrame:
        """A row for each series, or pair, about which annotators differ; `correct` settles it.

        The columns are `a`, `b`, `answers` (a dict by annotator), `is_settled` and `settled_as`.
        """
        snapshot = self.snapshot()
        junk = snapshot.excluded()
        return agreement.disagreements(snapshot.answers(), snapshot.settlements(), junk)

    def agreement(self) -> pd.DataFrame:
        """A row for each two annotators, and each kind of `question` that either has answered.

        The columns `first` and `second` name them. Of the `n_common` questions that both took a
        side on, they agree on the share `agreement`; `kappa` is Cohen's.
        """
        return agreement.agreement(self.answers())

    def error_rates(self) -> dict[str | None, float]:
        """The share of each annotator's answers that the default model takes to be wrong."""
        return self.snapshot().error_rates()

    def answers(self) -> list[Answer]:
        """The answers to questions that stand, in the order given."""
        return self.snapshot().answers()

    def history(self) -> list[Action]:
        """All actions that stand, in order. A changed answer keeps its place."""
        return [self._report(step) for step in self._record.standing.history()]

    def said(self) -> Answers:
        """All that the model is told, by rows of X."""
        return self._record.standing.answers.within(len(self.ids))

    def export_answers(self, path: str | os.PathLike) -> None:
        """Write the answers, assignments, exclusions and names as CSV."""
        self._record.catch_up()
        write_sheet(path, standing_entries(self._record.unprompted(), self._record.places.mark))

    def import_answers(self, source: str | os.PathLike | Iterable[tuple]) -> int:
        """Add answers, all or none, and return how many were new or changed.

        The source is another answer log, a CSV file with the columns a, b and answer, or
        (id, id or None, answer) triples such as a fitted model's `answers_`.
        """
        return import_answers(self._record, self.ids, source)

    def snapshot(self) -> Snapshot:
        """`labels`, `groups`, `progress` and the like as of now, for use in another thread."""
        self._record.catch_up()
        self._note_accuracies()
        standing, last = self._record.standing, self._snapshot
        if last is None or last.standing is not standing:
            kept = last and last.labelling.answers == standing.answers and last.labelling
            labelling = kept or Labelling(self._shared, standing.answers)
            self._snapshot = last = Snapshot(self._shared, self._record, labelling)
        return last

    def labels(self) -> np.ndarray:
        """The grouping so far; -1 for excluded and unusable series."""
        return self.snapshot().labels()

    def confidence(self) -> np.ndarray:
        """The probability of each of `labels`; a guess for an unfamiliar series with no answer."""
        return self.snapshot().confidence()

    def unfamiliar(self) -> list[Any]:
        """The ids of the series that are unlike all the others, or all that `start_from` knew."""
        return self.snapshot().unfamiliar()

    def cluster_of(self, member: Any) -> int:
        """The entry of `labels` for one id; at once for a series that was in a question."""
        return self.snapshot().cluster_of(member)

    def groups(self) -> list[Group]:
        """The clusters so far, numbered as in `labels`."""
        return self.snapshot().groups()

    def members(self, group: GroupLike, refresh: bool = True) -> list[Any]:
        """The ids in a group, given as for `merge`, the most doubtful first.

        Of a large X, all series are labelled again after each change. Without `refresh`, those
        outside the pool stay with the group that they last had, if any, which takes no time.
        """
        return self.snapshot().members(group, refresh)

    def segments(self) -> pd.DataFrame:
        """The stretches of each recording so far, as a fitted model's `segments_`."""
        return self.snapshot().segments()

    def excluded(self) -> list[Any]:
        """The ids that were marked as junk."""
        return self.snapshot().excluded()

    def doubts(self) -> list[Doubt]:
        """The answers that contradict others, or that the model does not believe."""
        return self.snapshot().doubts()

    def progress(self) -> Progress:
        """Groups found, constraints inferred, and the estimated accuracy with its interval."""
        progress = self.snapshot().progress()
        self._note_accuracies()
        return progress

    def accuracy_history(self) -> list[tuple[int, Accuracy]]:
        """The accuracy at each number of answers at which `progress` was called, and now."""
        return self.snapshot().accuracy_history()

    def finished(self) -> Snapshot:
        """Train on the answers. From then on, the labels and sizes shown are the final ones."""
        self._snapshot = Snapshot(self._shared, self._record, self.snapshot().labelling.finished())
        return self._snapshot

    def leave(self) -> None:
        """Let other interviews on the log have the questions that this one has open."""
        self._asker.claims.release()

    def _note_accuracies(self) -> None:
        """Those that snapshots have worked out since, perhaps in another thread."""
        for n_queries, accuracy in self._shared.accuracies.copy().items():
            self._record.put_note(f"accuracy {n_queries}", list(accuracy))

    def _exclusion(self, series: tuple, rows: Sequence[int]) -> events.Exclude:
        self._record.catch_up()
        if len(self._record.standing.excluded.keys() | rows) >= self.panel.usable.sum():
            raise ValueError("That would exclude every series. Keep at least one.")
        return events.Exclude(series=series)

    def _steering(self) -> Steering:
        self._record.catch_up()
        return Steering(self._record.standing, self.snapshot, self._record.annotator)

    def _tested(self) -> Labelling:
        """A learner that does not get the checks goes on training, and they test its result."""
        return (self.snapshot() if self._settings.learns_from_checks else self.finished()).labelling

    def _question_about(self, rows: Rows, is_check: bool) -> Question:
        a, b = rows
        other = None if b is None else Series(self.panel, self._shown_ids, b)
        return Question(Series(self.panel, self._shown_ids, a), other, rows, is_check)

    def _answer(self, a: int, b: int | None, said: Any, **how: Any) -> list[events.Event]:
        """`how` has further fields of the event."""
        if b is None:
            return self._steering().answer(a, said, **how)
        return [events.Pair(series=(a, b), same=check_verdict(said), **how)]

    def _answer_about(self, a: Any, b: Any) -> events.Event:
        self._record.catch_up()
        about, standing = [a] if b is None else [a, b], self._record.standing
        rows = tuple(row_of(self.ids, name) for name in about)
        if len(set(rows)) == len(rows) and (found := standing.answers_about(rows)):
            return standing.asked[found[0]].event
        if b is None and rows[0] in standing.assigned:
            return events.Event(series=rows)
        names = " and ".join(map(repr, about))
        raise ValueError(f"There is no answer about {names}. See answers().")

    def _usable_rows(self, ids: Any) -> list[int]:
        rows = rows_of(self.ids, ids)
        if not (usable := self.panel.usable[rows]).all():
            name = id_at(self.ids, rows[usable.argmin()])
            raise ValueError(f"The series {name!r} has too few values to be used. Leave it out.")
        return rows

    def _report(self, step: Step) -> Action:
        return action_report(step, self._record.standing, self.ids, self._record.author)
