"""Answers from a sheet or from another fit, turned into the events that are new here."""

import os
import warnings
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from datc._support.output import is_database
from datc._support.wording import counted
from datc.answers import events
from datc.answers.events import Event, Transaction
from datc.answers.marks import Mark
from datc.answers.merging import merge_log
from datc.answers.oracles import check_name, check_verdict, name_key
from datc.answers.places import Places
from datc.answers.record import Record
from datc.answers.sheet import MEANING, WORDS, Entry, read_sheet, standing_steering
from datc.answers.standing import Standing, is_identity, question_of
from datc.data.panel import id_at, row_of, rows_of

_KINDS = ("pair", "group", "again", "settle", "assign", "split", "exclude", "name", "merge")
_NEXT = 1  # the `repeat` of an answer that comes after any others about its series


class AnswerList(list):
    """A model's answers to questions. `steering` has all else that was said, by id."""

    def __init__(self, answers: Iterable = (), steering: Iterable[Event] = ()) -> None:
        super().__init__(answers)
        self.steering = list(steering)

    @classmethod
    def of(cls, answers: Iterable, standing: Standing, ids: pd.Index) -> "AnswerList":
        said = _joined(standing_steering(standing))
        return cls(
            answers, (replace(one, series=tuple(ids[[*one.series]].tolist())) for one in said)
        )


def import_answers(
    record: Record, ids: pd.Index, source: str | os.PathLike | Iterable[tuple]
) -> int:
    """Add them, all or none. Returns how many answers were new or changed."""
    record.catch_up()
    if not isinstance(source, str | os.PathLike):
        said = [_from_triple(triple, ids, record.annotator) for triple in source]
        for event in source.steering if isinstance(source, AnswerList) else ():
            said += _one_by_one(replace(event, series=tuple(rows_of(ids, list(event.series)))))
    elif is_database(Path(source)):
        return merge_log(record, source)
    else:
        said = list(_from_sheet(source, record.places, record.annotator))
    said = sorted(_numbered(said), key=lambda event: (event.settles, event.repeat))
    _refuse_conflicts(said, ids)
    standing = record.standing
    about_groups = _names_and_merges(said, standing)
    standing = standing.after([Transaction("", tuple(about_groups))])
    new = list(_new_answers(said, standing))
    record.put(*about_groups, *_joined(new), are_signed=True)
    return sum(not isinstance(one, events.Split) for one in new)


def _from_triple(triple: Any, ids: pd.Index, importer: str) -> Event:
    """In this and all events that are not yet resolved, `group` is a name or an identity."""
    a, b, said = triple
    how: dict[str, Any] = {
        "certain": getattr(triple, "certain", False),
        "settles": getattr(triple, "settles", False),
        "annotator": getattr(triple, "annotator", importer) or "",
    }
    if b is None:
        return events.Group(series=(row_of(ids, a),), group=check_name(said), repeat=_NEXT, **how)
    # A model may hold two answers about one pair. In a list that a person wrote, that is a slip.
    rows, repeat = (row_of(ids, a), row_of(ids, b)), _NEXT * hasattr(triple, "annotator")
    return events.Pair(series=rows, same=check_verdict(said), repeat=repeat, **how)


def _one_by_one(event: Event) -> list[Event]:
    if isinstance(event, events.Name | events.Merge):
        return [event]
    if isinstance(event, events.Assign):
        event = replace(event, group=event.name or event.group, name=None)
    return [replace(event, series=(row,)) for row in event.series]


def _from_sheet(path: str | os.PathLike, places: Places, importer: str) -> Iterator[Event]:
    entries = read_sheet(path)
    marks = {mark.key: mark for one in entries.values() for mark in (one.a, one.b) if mark.key}
    places.look_for(marks.values())
    if marks and not places.recognises(marks.values()):
        raise ValueError(
            f"{path} is about other data: no series has the values that were judged. To match by "
            "id alone, delete the columns a_key and b_key."
        )
    n_unplaced = 0
    for number, entry in entries.items():
        try:
            said = _events(entry, places)
        except ValueError as error:
            raise ValueError(f"{path}, line {number}: {error}") from None
        n_unplaced += not said
        annotator = importer if entry.annotator is None else entry.annotator
        yield from (replace(event, who=entry.who, annotator=annotator) for event in said)
    if n_unplaced:
        warnings.warn(
            f"{counted(n_unplaced, 'answer')} in {path} cannot be placed in these data: the series "
            "are missing, or have changed too much.",
            stacklevel=2,
        )


def _events(entry: Entry, places: Places) -> list[Event]:
    """What a line says; nothing if its series cannot be placed."""
    kind, a, b, verdict, certain, group, _, drawn_from, _ = entry
    if kind == "settle" or (kind == "again" and (b.id or b.key)):
        first = _events(entry._replace(kind="pair" if b.id or b.key else "group"), places)
        how: dict[str, Any] = {"settles": True} if kind == "settle" else {"repeat": _NEXT}
        return [replace(event, **how) for event in first]
    if kind not in _KINDS:
        raise ValueError(f"the kind is {kind!r}. Write one of {', '.join(_KINDS)}.")
    if kind == "pair" and verdict.lower() not in MEANING:
        raise ValueError(f"the answer is {verdict!r}. Write same, different or unsure.")
    if kind not in ("exclude", "name") and not verdict:
        raise ValueError("the answer is empty. Write a group's name.")
    if kind in ("name", "merge") and not group:
        raise ValueError(f"the column group is empty. Say which group to {kind}.")
    if kind == "merge":
        return [events.Merge(group=verdict, other=group)]
    if kind == "name":
        exemplars = _rows(a, places, one=True) if a.id or a.key else ()
        return [events.Name(series=exemplars, group=group, name=verdict)]
    rows = _rows(a, places, one=kind in ("pair", "group", "again"))
    if kind == "pair":
        rows += _rows(b, places, one=True)
        collide = len(set(rows)) < 2 and a != b
        same = MEANING[verdict.lower()]
        pair = events.Pair(series=rows, same=same, certain=certain, drawn_from=drawn_from)
        return [] if collide else [pair]
    if kind in ("group", "again"):
        name = None if verdict.lower() == WORDS[None] else verdict
        repeat = _NEXT * (kind == "again")
        said = events.Group(group=name, certain=certain, repeat=repeat, drawn_from=drawn_from)
        return [replace(said, series=(row,)) for row in rows]
    if kind == "split":
        return [events.Split(series=rows, group=verdict)] if rows else []
    if kind == "assign":
        return [events.Assign(series=(row,), group=verdict, certain=certain) for row in rows]
    return [events.Exclude(series=(row,)) for row in rows]


def _rows(mark: Mark, places: Places, one: bool) -> tuple[int, ...]:
    """A key outranks an id, which a spreadsheet may have altered."""
    if not mark.key:
        if (row := places.row_of_id(mark.id)) is None:
            raise ValueError(f"no series has the id {mark.id!r}.")
        return (row,)
    if (place := places.found.get(mark.key)) is None:
        return ()
    return place.rows if not one else () if place.row is None else (place.row,)


def _numbered(said: list[Event]) -> Iterator[Event]:
    """With a number of its own for each answer to a question that was asked again."""
    answers = [one for one in said if isinstance(one, events.Reply) and not one.settles]
    times = Counter({question_of(one) for one in answers if not one.repeat})
    for event in said:
        if isinstance(event, events.Reply) and event.repeat:
            first = question_of(event := replace(event, repeat=0))
            if not event.settles:
                event = replace(event, repeat=times[first])
                times[first] += 1
        yield event


def _refuse_conflicts(said: list[Event], ids: pd.Index) -> None:
    found: dict[Hashable, Any] = {}
    for event in said:
        if not isinstance(event, events.Pair | events.Group):
            continue
        verdict = event.same if isinstance(event, events.Pair) else name_key(event.group or "")
        if len(set(event.series)) < len(event.series):
            name = id_at(ids, event.series[0])
            raise ValueError(f"{name!r} is compared with itself. Remove that answer.")
        if found.setdefault((question_of(event), event.settles), verdict) != verdict:
            about = " and ".join(repr(id_at(ids, row)) for row in event.series)
            raise ValueError(f"There are two answers about {about}. Keep one.")


def _names_and_merges(said: list[Event], standing: Standing) -> list[Event]:
    """A group that has a sheet's name here already is that group."""
    names = {one.group: one.name for one in said if isinstance(one, events.Name)}
    exemplars: dict[str, list[int]] = defaultdict(list)
    for one in said:
        if isinstance(one, events.Name):
            exemplars[one.group] += one.series
    uses = Counter(name_key(name or "") for name in names.values())

    def identity(group: str) -> str:
        name = names.get(group) if is_identity(group) else None
        return (name and uses[name_key(name)] == 1 and standing.named(name)) or standing.find(
            group
        )[0]

    new: list[Event] = []
    for group, name in names.items():
        own, rows = identity(group), tuple(exemplars[group])
        if (name or None) != standing.name_of(own) or (rows and own not in standing.exemplars):
            new.append(events.Name(series=rows, group=own, name=name or None))
    for one in said:
        if isinstance(one, events.Merge) and identity(one.group) != identity(one.other):
            new.append(events.Merge(group=identity(one.group), other=identity(one.other)))
    return new


def _new_answers(said: list[Event], standing: Standing) -> Iterator[Event]:
    """A repeated answer is not new, and never takes the mark off a confirmed one."""
    assigned = (replace(one, series=(row,)) for row, one in standing.assigned.items())
    given: dict[Hashable, Any] = {question_of(one): one for one in assigned}
    given |= {(about, "settled"): step.event for about, step in standing.settled.items()}
    given |= {question: step.event for question, step in standing.asked.items()}
    verdicts = {question: (standing.verdict(one), one.certain) for question, one in given.items()}
    for event in said:
        if isinstance(event, events.Exclude) and event.series[0] not in standing.excluded:
            yield event
        if isinstance(event, events.Split):
            event = replace(event, group=standing.find(event.group)[0])
            if event.group not in standing.lumped.get(event.series[0], ()):
                yield event
        if not isinstance(event, events.Pair | events.Group | events.Assign):
            continue
        if not isinstance(event, events.Pair) and event.group:
            group, name = standing.find(event.group)
            event = replace(event, group=group, name=name)
        verdict, question = standing.verdict(event), question_of(event)
        ruling = frozenset(event.series), "settled"
        if event.settles or (isinstance(event, events.Assign) and ruling in verdicts):
            question = ruling
        if verdicts.get(question) not in ((verdict, True), (verdict, event.certain)):
            if question != ruling and not event.repeat:  # it replaces any repeats too
                own = standing.answers_about(event.series, event.annotator)
                verdicts |= dict.fromkeys(own, (verdict, False))
            verdicts[question] = verdict, event.certain
            yield event


def _joined(said: list[Event]) -> list[Event]:
    """Lines about single series that say the same, as one event each and after the answers."""
    answers = []
    series: dict[Event, list[int]] = defaultdict(list)
    for event in said:
        if isinstance(event, events.Assign | events.Split | events.Exclude):
            series[replace(event, series=())] += event.series
        else:
            answers.append(event)
    order = sorted(series, key=lambda event: _KINDS.index(event.kind))
    return answers + [replace(event, series=tuple(series[event])) for event in order]
