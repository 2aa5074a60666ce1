"""What stands after a run of events: answers, groups and names."""

import copy
import hashlib
import re
import secrets
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count, takewhile
from typing import Any, NamedTuple

from datc._support.looks import stand_in_name
from datc.answers import events
from datc.answers.answer import Answers, GroupAnswer, PairAnswer, as_question
from datc.answers.events import KNOWN, MODEL, Event, Transaction
from datc.answers.oracles import name_key

MAX_GROUPS = 500
_MOST_BETWEEN = 20  # answers of other annotators between the checks of one round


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


def first_identity(name: str) -> str:
    return identity_for(f"{name}\n0")


def is_identity(text: str) -> bool:
    return re.fullmatch("#[0-9a-f]{12}", text) is not None


def question_of(answer: Event) -> Hashable:
    """What tells one answer from another: its series, who gave it, and how often they had."""
    return _slot(frozenset(answer.series), answer.annotator, answer.repeat)


def _slot(series: frozenset, annotator: str, repeat: int) -> Hashable:
    return (series, annotator, repeat) if annotator or repeat else series


def in_force(transactions: Iterable[Transaction]) -> list[Transaction]:
    """Those that are no undo and were not undone."""
    kept: dict[str, Transaction] = {}
    for one in transactions:
        if isinstance(undo := one.events[0], events.Undo):
            kept.pop(undo.token, None)
        else:
            kept[one.token] = one
    return list(kept.values())


def _outranks(assignment: events.Assign, answer: Event) -> bool:
    """Whether it stays in force. It may have been made while another's question was open."""
    is_anothers = answer.is_asked or answer.annotator != assignment.annotator
    return is_anothers and assignment.who not in (MODEL, KNOWN)


class Standing:
    """Never changes once made, so other threads may read it. Series are keys or rows."""

    def __init__(self) -> None:
        self.asked: dict[Hashable, Step] = {}  # the answers to questions, by `question_of`
        self.settled: dict[frozenset, Step] = {}  # the last word on questions, by their series
        self.annotators: dict[str, None] = {}  # all who have answered, in order
        self.known: list[events.Pair] = []  # declared beforehand
        self.earlier: list[events.Pair | events.Group] = []  # carried over from earlier data
        self._earlier_series: frozenset = frozenset()  # of those, and of carried assignments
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

    def inheriting(self, said: Sequence[Event]) -> "Standing":
        """With what an earlier model was told, which is neither counted nor in the history."""
        later = self.knowing(one for one in said if not isinstance(one, events.Pair | events.Group))
        later.earlier = [one for one in said if isinstance(one, events.Pair | events.Group)]
        told = (one for one in said if isinstance(one, events.Pair | events.Group | events.Assign))
        later._earlier_series = frozenset(series for one in told for series in one.series)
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

    def behind(self, checks: list[Step]) -> "Standing":
        """A round of checks and what was said before it. Groups and junk are today's."""
        start, end, earlier = checks[0].number, checks[-1].number, self._copy()
        checked = {step.number for step in checks}
        earlier.asked = {
            key: step
            for key, step in self.asked.items()
            if step.number < start or step.number in checked
        }
        earlier.settled = {
            series: step
            for series, step in self.settled.items()
            if any(key in earlier.asked for key in self.answers_about(series))
        }
        for step in self._unasked:
            is_later = step.number > end or (step.number > start and self._teaches(step.event))
            if is_later and isinstance(step.event, events.Assign):
                for one in step.event.series:
                    earlier.assigned.pop(one, None)
        return earlier

    def rounds_of_checks(self) -> list[list[Step]]:
        """Each run of checks between which only others, and only a few times, gave answers."""
        rounds: list[list[Step]] = []
        checking, moved_on, n_between = set[str](), set[str](), 0
        for step in self.history():
            if not self._teaches(event := step.event):
                continue
            if not event.drawn_from:
                moved_on |= checking & {event.annotator}
                n_between += 1
                continue
            if not rounds or event.annotator in moved_on or n_between > _MOST_BETWEEN:
                rounds.append([])
                checking, moved_on, n_between = set(), set(), 0
            rounds[-1].append(step)
            checking.add(event.annotator)
        return rounds

    def count_checks(self) -> tuple[int, int]:
        """All of them, and the unsure ones."""
        checks = [step.event for step in self.asked.values() if step.event.drawn_from]
        return len(checks), sum(self.verdict(one) is None for one in checks)

    def history(self) -> list[Step]:
        settling = (step for step in self.settled.values() if step.event.settles)
        steps = [*self.asked.values(), *settling, *self._unasked]
        return sorted(steps, key=lambda step: step.number)

    def resolve(self, identity: str) -> str:
        """The group that this one is now part of."""
        while identity in self.merged:
            identity = self.merged[identity]
        return identity

    def name_of(self, identity: str) -> str | None:
        return self.names.get(self.resolve(identity)) or None

    def named(self, name: str) -> str | None:
        """The group of that name, or else of another spelling of it.

        Of several, one that has answers, or else the latest.
        """
        key = name_key(name)
        alike = [group for group, own in self.names.items() if name and name_key(own) == key]
        found = [group for group in alike if self.names[group] == name] or alike
        if len(found) > 1:
            found.sort(key=self.answered.__contains__)
        return found[-1] if found else None

    def find(self, reference: str) -> tuple[str, str | None]:
        """The identity and name that a name or an identity stands for. A new name gets its own."""
        if identity := self.named(reference):
            return identity, self.names[identity]
        if is_identity(reference):
            return self.resolve(reference), self.name_of(reference)
        # Made from the name, so that two windows that open one group at once agree.
        fresh = (identity_for(f"{name_key(reference)}\n{attempt}") for attempt in count())
        return next(one for one in fresh if one not in self.numbers), reference

    def declared(self, name: str) -> str:
        """The group of that name, or else the one that the name opened, whatever it is now."""
        opened = [first_identity(name), first_identity(name_key(name))]
        return self.named(name) or opened[opened[0] not in self.numbers]

    def reference(self, identity: str) -> str:
        """The group's name if that tells it from all others, or else its identity."""
        name = self.name_of(identity := self.resolve(identity))
        return name if name and self.named(name) == identity else identity

    def verdict(self, answer: events.Pair | events.Group | events.Assign) -> Any:
        if isinstance(answer, events.Pair):
            return answer.same
        return answer.group and self.resolve(answer.group)

    def answers_about(self, series: Iterable[Any], by: str | None = None) -> list[Hashable]:
        """Their keys in `asked`, of all annotators or of one: first answers, and any repeats."""
        about, found = frozenset(series), list[Hashable]()
        for annotator in self.annotators if by is None else [by]:
            slots = (_slot(about, annotator, repeat) for repeat in count())
            found += takewhile(self.asked.__contains__, slots)
        return found

    def others_answered(self, series: Iterable[Any], annotator: str) -> bool:
        about = frozenset(series)
        return any(self.answers_about(about, one) for one in self.annotators if one != annotator)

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
        said, marked = self.weighed()
        pairs, repeats = list[PairAnswer](), list[GroupAnswer]()
        groups = {row: GroupAnswer(row, self.verdict(e), e.certain) for row, e in assigned.items()}
        signed: list[tuple[str, PairAnswer | GroupAnswer]] = []
        for one in said:
            answer: PairAnswer | GroupAnswer
            if isinstance(one, events.Pair):
                answer = PairAnswer(one.series[0], one.series[1], one.same, one.certain)
                pairs.append(answer)
            else:
                answer = GroupAnswer(one.series[0], self.verdict(one), one.certain)
                if (first := groups.setdefault(answer.row, answer)) is not answer:
                    # Where one annotator was unsure, another's answer speaks for the series.
                    groups[answer.row], further = (
                        (first, answer) if first.group else (answer, first)
                    )
                    repeats.append(further)
            if one.annotator:
                signed.append((one.annotator, answer))
        exemplars = {
            group: tuple(row for row in rows if row not in junk)
            for group, rows in self.exemplars.items()
        }
        lumped = ((group, row) for row, own in self.lumped.items() for group in own)
        return Answers(
            tuple(pairs),
            tuple(groups.values()),
            frozenset(junk),
            tuple((group, rows) for group, rows in exemplars.items() if rows),
            frozenset(row for row, one in assigned.items() if one.who == MODEL),
            frozenset(row for row, one in assigned.items() if one.who not in (MODEL, KNOWN)),
            tuple(repeats),
            frozenset((self.resolve(group), row) for group, row in lumped if row not in junk),
            frozenset(as_question(one.series) for one in said if one.drawn_from),
            signed=tuple(signed),
            marked=tuple(marked),
        )

    def weighed(self) -> tuple[list[Any], list[tuple[str, bool]]]:
        """The answers that count, and who was right where a question was settled instead."""
        carried = (one for one in self.earlier if not self._is_said_anew(one.series))
        said, marked, ruled = list[Any]([*carried, *self.known]), [], set()
        for step in self.asked.values():
            event, about = step.event, frozenset(step.event.series)
            if ruling := self.settled.get(about):
                given, right = self.verdict(event), self.verdict(ruling.event)
                if None not in (given, right) and self.excluded.keys().isdisjoint(about):
                    marked.append((event.annotator, given == right))
                if about not in ruled:
                    field = "same" if isinstance(event, events.Pair) else "group"
                    said.append(replace(event, certain=ruling.event.certain, **{field: right}))
                ruled.add(about)
            elif event.certain and self.others_answered(about, event.annotator):
                said.append(replace(event, certain=False))  # being sure settles nothing
            else:
                said.append(event)
        return [one for one in said if self.excluded.keys().isdisjoint(one.series)], marked

    def _is_said_anew(self, series: tuple) -> bool:
        return bool(self.answers_about(series)) or (len(series) == 1 and series[0] in self.assigned)

    def _teaches(self, event: Event) -> bool:
        is_said = isinstance(event, events.Reply | events.Assign) and not event.settles
        return is_said and self.excluded.keys().isdisjoint(event.series)

    def _copy(self) -> "Standing":
        twin = Standing()
        for name in list(vars(twin)):
            setattr(twin, name, copy.copy(getattr(self, name)))
        return twin

    def _apply(self, step: Step) -> None:
        match event := step.event:
            case events.Pair():
                self._say(step)
            case events.Group():
                self._split_from_earlier(event)
                self._open(event.group, event.name)
                self._say(step)
            case events.Assign():
                self._split_from_earlier(event)
                self._open(event.group, event.name)
                self._assign(step)
            case events.Split():
                self._lump(event.series, event.group)
            case events.Merge():
                self._merge(self.resolve(event.group), self.resolve(event.other))
            case events.Name():
                self._name(self.resolve(event.group), event)
            case events.Exclude():
                self.excluded |= dict.fromkeys(event.series, event)
            case events.Include():
                for one in event.series:
                    self.excluded.pop(one, None)
            case events.Retract() if frozenset(event.series) in self.settled:
                del self.settled[frozenset(event.series)]
            case events.Retract():
                for question in self.answers_about(event.series, event.annotator):
                    del self.asked[question]
                self.earlier = [one for one in self.earlier if {*one.series} != {*event.series}]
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

    def _say(self, step: Step) -> None:
        """A first answer replaces what its annotator said of the series; a repeat adds to it."""
        event, about = step.event, frozenset(step.event.series)
        if len(about) == 1:
            self.lumped.pop(event.series[0], None)
            if (put := self.assigned.pop(event.series[0], None)) and _outranks(put, event):
                self.settled[about] = step._replace(event=put)
        if event.settles and self.answers_about(about):
            self.settled[about] = step
            return
        own = self.answers_about(about, event.annotator)
        repeats = [min(event.repeat, len(own))]
        if not event.is_asked:
            repeats = repeats if event.repeat else list(range(max(len(own), 1)))
            if not self.others_answered(about, event.annotator) and own:
                self.settled.pop(about, None)
        elif repeats[0] < len(own) and self.asked[own[repeats[0]]].author != step.author:
            repeats = [len(own)]
        self.annotators.setdefault(event.annotator)
        for repeat in repeats:
            is_first = not repeat and not self.others_answered(about, event.annotator)
            how = {"repeat": repeat, "drawn_from": event.drawn_from * is_first, "settles": False}
            self._answer(step._replace(event=replace(event, **how)))

    def _assign(self, step: Step) -> None:
        event = step.event
        for one in event.series:
            earlier = self.answers_about([one])
            if event.who == MODEL:  # a guess gives way to whatever was said
                if not earlier:
                    self.assigned.setdefault(one, event)
                continue
            self.excluded.pop(one, None)
            self.lumped.pop(one, None)
            if not earlier:
                self.assigned[one] = event
            elif self.others_answered([one], event.annotator):
                self.settled[frozenset([one])] = step
            else:
                how = {"group": event.group, "certain": event.certain, "is_asked": False}
                self._say(step._replace(event=replace(self.asked[earlier[0]].event, **how)))

    def _split_from_earlier(self, event: events.Group | events.Assign) -> None:
        """Earlier data had no such group, so its series there were put into others."""
        if event.group and event.group not in self.numbers and event.who != MODEL:
            now = (one for one in self._earlier_series if not self.answers_about([one]))
            self._lump(now, event.group)

    def _lump(self, series: Iterable[Any], group: str) -> None:
        for one in series:
            self.lumped[one] = self.lumped.get(one, frozenset()) | {group}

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
