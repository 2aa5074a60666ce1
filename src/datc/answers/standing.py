"""What stands after a run of events: answers, groups and names."""

import copy
import hashlib
import re
import secrets
from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import cached_property
from itertools import chain, count, groupby, takewhile
from typing import Any, NamedTuple

from datc._support.looks import stand_in_name
from datc.answers import events
from datc.answers.answer import Answers, GroupAnswer, PairAnswer, as_question
from datc.answers.events import KNOWN, MODEL, Event, Transaction

MAX_GROUPS = 500


class Step(NamedTuple):
    """An event in the history. An answer keeps its number when it is changed."""

    number: int
    event: Any
    author: str
    changed: bool = False


def identity_for(text: str) -> str:
    return "#" + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def new_identity() -> str:
    return identity_for(secrets.token_hex(8))


def is_identity(text: str) -> bool:
    return re.fullmatch("#[0-9a-f]{12}", text) is not None


def question_of(answer: Event) -> Hashable:
    """What tells one question from another: its series, and how often it was asked before."""
    series = frozenset(answer.series)
    return (series, answer.repeat) if answer.repeat else series


def in_force(transactions: Iterable[Transaction]) -> list[Transaction]:
    """Those that are no undo and were not undone."""
    kept: dict[str, Transaction] = {}
    for one in transactions:
        if isinstance(undo := one.events[0], events.Undo):
            kept.pop(undo.token, None)
        else:
            kept[one.token] = one
    return list(kept.values())


class Standing:
    """Never changes once made, so other threads may read it. Series are keys or rows."""

    def __init__(self) -> None:
        self.asked: dict[Hashable, Step] = {}  # the answers to questions, by `question_of`
        self.known: list[events.Pair] = []  # declared beforehand
        self.assigned: dict[Any, events.Assign] = {}  # of the series that were not asked about
        self.excluded: dict[Any, Event] = {}
        self.lumped: dict[Any, frozenset[str]] = {}  # the groups split off since a series' answer
        self.names: dict[str, str] = {}  # by identity, the latest last
        self.exemplars: dict[str, tuple] = {}
        self.numbers: dict[str, int] = {}  # of every identity, in the order opened
        self.merged: dict[str, str] = {}
        self._unasked: list[Step] = []
        self._n_events = 0

    def after(self, transactions: Iterable[Transaction]) -> "Standing":
        later = self._copy()
        for one in transactions:
            said = [event for event in one.events if event.who != MODEL]
            for event in one.events:
                later._n_events += 1
                step = Step(later._n_events, event, one.author)
                later._apply(step)
                is_answer = isinstance(event, events.Pair | events.Group | events.Retract)
                is_aside = isinstance(event, events.Name | events.Split) and len(said) > 1
                if event.who != MODEL and not is_aside and not is_answer:
                    later._unasked.append(step)
        return later

    def knowing(self, known: Iterable[Event]) -> "Standing":
        """With what was declared beforehand, which is neither counted nor in the history."""
        later = self._copy()
        for event in known:
            if isinstance(event, events.Pair):
                later.known.append(event)
            else:
                later._apply(Step(0, event, ""))
        return later

    def limited_to(self, n_answers: int) -> "Standing":
        later = self._copy()
        later.asked = dict(list(self.asked.items())[:n_answers])
        return later

    def until(self, number: int) -> "Standing":
        """Without the answers and assignments after that step. Groups and junk are today's."""
        earlier = self._copy()
        earlier.asked = {key: step for key, step in self.asked.items() if step.number <= number}
        for step in self._unasked:
            if step.number > number and isinstance(step.event, events.Assign):
                for one in step.event.series:
                    earlier.assigned.pop(one, None)
        return earlier

    def rounds_of_checks(self) -> list[list[Step]]:
        """Each run of checks with no other answer between them. One about junk does not count."""
        taught = events.Pair | events.Group | events.Assign
        steps = (
            step
            for step in self.history()
            if isinstance(step.event, taught) and self.excluded.keys().isdisjoint(step.event.series)
        )
        runs = groupby(steps, lambda step: step.event.drawn_from > 0)
        return [list(run) for are_checks, run in runs if are_checks]

    def count_checks(self) -> tuple[int, int]:
        """All of them, and the unsure ones."""
        checks = [step.event for step in self.asked.values() if step.event.drawn_from]
        return len(checks), sum(self.verdict(one) is None for one in checks)

    def history(self) -> list[Step]:
        return sorted([*self.asked.values(), *self._unasked], key=lambda step: step.number)

    def resolve(self, identity: str) -> str:
        """The group that this one is now part of."""
        while identity in self.merged:
            identity = self.merged[identity]
        return identity

    def name_of(self, identity: str) -> str | None:
        return self.names.get(self.resolve(identity)) or None

    def named(self, name: str) -> str | None:
        """The group of that name; of several, one that has answers, or else the latest."""
        found = [group for group, own in self.names.items() if own == name and name]
        if len(found) > 1:
            found.sort(key=self.answered.__contains__)
        return found[-1] if found else None

    def find(self, reference: str) -> tuple[str, str | None]:
        """The identity and name that a name or an identity stands for. A new name gets its own."""
        if identity := self.named(reference):
            return identity, reference
        if is_identity(reference):
            return self.resolve(reference), self.name_of(reference)
        # Made from the name, so that two windows that open one group at once agree.
        fresh = (identity_for(f"{reference}\n{attempt}") for attempt in count())
        return next(one for one in fresh if one not in self.numbers), reference

    def declared(self, name: str) -> str:
        """The identity that a name first had, so that later merges and new names apply to it."""
        return self.named(name) or Standing().find(name)[0]

    def reference(self, identity: str) -> str:
        """The group's name if that tells it from all others, or else its identity."""
        name = self.name_of(identity := self.resolve(identity))
        return name if name and self.named(name) == identity else identity

    def verdict(self, answer: events.Pair | events.Group | events.Assign) -> Any:
        if isinstance(answer, events.Pair):
            return answer.same
        return answer.group and self.resolve(answer.group)

    def answers_about(self, series: Iterable[Any]) -> list[Hashable]:
        """Their keys in `asked`: the first answer, and any to the same question asked again."""
        first = frozenset(series)
        again = ((first, repeat) for repeat in count(1))
        return list(takewhile(self.asked.__contains__, chain([first], again)))

    @cached_property
    def answered(self) -> set[str]:
        """The groups that hold a series by an answer."""
        return {one.group for one in (*self.answers.groups, *self.answers.repeats) if one.group}

    @cached_property
    def titles(self) -> dict[str, str]:
        """Of each group its name, or else one that stands in for it and that no other has."""
        titles, taken = {}, set(self.names.values())
        for group, number in self.numbers.items():
            free = (name for name in map(stand_in_name, count(number - 1)) if name not in taken)
            titles[group] = self.name_of(group) or next(free)
            taken.add(titles[group])
        return titles

    @cached_property
    def answers(self) -> Answers:
        junk = self.excluded.keys()
        assigned = {row: one for row, one in self.assigned.items() if row not in junk}
        said = [*self.known, *(step.event for step in self.asked.values())]
        said = [one for one in said if junk.isdisjoint(one.series)]
        pairs, repeats = list[PairAnswer](), list[GroupAnswer]()
        groups = [GroupAnswer(row, self.verdict(one), one.certain) for row, one in assigned.items()]
        for one in said:
            if isinstance(one, events.Pair):
                pairs.append(PairAnswer(one.series[0], one.series[1], one.same, one.certain))
            else:
                answer = GroupAnswer(one.series[0], self.verdict(one), one.certain)
                (repeats if one.repeat else groups).append(answer)
        exemplars = {
            group: tuple(row for row in rows if row not in junk)
            for group, rows in self.exemplars.items()
        }
        lumped = ((group, row) for row, own in self.lumped.items() for group in own)
        return Answers(
            tuple(pairs),
            tuple(groups),
            frozenset(junk),
            tuple((group, rows) for group, rows in exemplars.items() if rows),
            frozenset(row for row, one in assigned.items() if one.who == MODEL),
            frozenset(row for row, one in assigned.items() if one.who not in (MODEL, KNOWN)),
            tuple(repeats),
            frozenset((self.resolve(group), row) for group, row in lumped if row not in junk),
            frozenset(as_question(one.series) for one in said if one.drawn_from),
        )

    def _copy(self) -> "Standing":
        twin = Standing()
        for name in list(vars(twin)):
            setattr(twin, name, copy.copy(getattr(self, name)))
        return twin

    def _apply(self, step: Step) -> None:
        match event := step.event:
            case events.Pair():
                self._answer(step)
            case events.Group():
                self._open(event.group, event.name)
                self._say_group(step)
            case events.Assign():
                self._open(event.group, event.name)
                self._assign(step)
            case events.Split():
                for one in event.series:
                    self.lumped[one] = self.lumped.get(one, frozenset()) | {event.group}
            case events.Merge():
                self._merge(self.resolve(event.group), self.resolve(event.other))
            case events.Name():
                self._name(self.resolve(event.group), event)
            case events.Exclude():
                self.excluded |= dict.fromkeys(event.series, event)
            case events.Include():
                for one in event.series:
                    self.excluded.pop(one, None)
            case events.Retract():
                for question in self.answers_about(event.series):
                    del self.asked[question]
                if len(event.series) == 1:
                    self.assigned.pop(event.series[0], None)
                    self.lumped.pop(event.series[0], None)

    def _answer(self, step: Step) -> None:
        question = question_of(step.event)
        if earlier := self.asked.get(question):
            changed = earlier.changed or self.verdict(earlier.event) != self.verdict(step.event)
            event = step.event
            if earlier.event.drawn_from:  # a changed check is still a check, of the same series
                kept = {"series": earlier.event.series, "drawn_from": earlier.event.drawn_from}
                event = replace(event, **kept)
            step = Step(earlier.number, event, step.author, changed)
        self.asked[question] = step

    def _say_group(self, step: Step) -> None:
        """A first answer replaces all that was said of the series, and a repeat adds to it."""
        event, n_earlier = step.event, len(self.answers_about(step.event.series))
        self.assigned.pop(event.series[0], None)
        self.lumped.pop(event.series[0], None)
        for repeat in [min(event.repeat, n_earlier)] if event.repeat else range(max(n_earlier, 1)):
            drawn_from = 0 if repeat else event.drawn_from
            self._answer(step._replace(event=replace(event, repeat=repeat, drawn_from=drawn_from)))

    def _assign(self, step: Step) -> None:
        event = step.event
        for one in event.series:
            earlier = self.asked.get(frozenset([one]))
            if event.who == MODEL:  # a guess gives way to whatever was said
                if not earlier:
                    self.assigned.setdefault(one, event)
                continue
            self.excluded.pop(one, None)
            self.lumped.pop(one, None)
            if earlier:
                answer = replace(earlier.event, group=event.group, certain=event.certain)
                self._say_group(step._replace(event=answer))
            else:
                self.assigned[one] = event

    def _open(self, identity: str | None, name: str | None) -> None:
        if identity:
            self.numbers.setdefault(identity, len(self.numbers) + 1)
            if name:
                self.names.setdefault(self.resolve(identity), name)

    def _name(self, identity: str, event: events.Name) -> None:
        self._open(identity, None)
        if event.name is not None:
            self.names.pop(identity, None)
            self.names[identity] = event.name
        if event.series:
            self.exemplars[identity] = event.series

    def _merge(self, kept: str, gone: str) -> None:
        if kept == gone:
            return
        self._open(kept, None)
        self._open(gone, None)
        self.merged[gone] = kept
        if (name := self.names.pop(gone, None)) and not self.names.get(kept):
            self.names[kept] = name
        if rows := self.exemplars.pop(gone, ()):
            self.exemplars[kept] = self.exemplars.get(kept, ()) + rows
