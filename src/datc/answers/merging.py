"""Taking in another annotator's log, which may have begun as a copy of this one."""

import os
from collections import defaultdict
from dataclasses import replace

from datc.answers import events
from datc.answers.events import Event, Transaction
from datc.answers.log import AnswerLog
from datc.answers.oracles import name_key
from datc.answers.record import Record
from datc.answers.standing import Standing, identity_for


def merge_log(record: Record, path: str | os.PathLike) -> int:
    """Add the actions that the record lacks. Returns how many answers were new or changed."""
    other = AnswerLog(path)
    transactions, marks = other.transactions(), other.marks()
    record.places.look_for(marks.values())
    if transactions and not record.places.recognises(marks.values()):
        raise ValueError(
            f"The answer log {other.path} is about other data: none of its series is in X."
        )
    if record.heritage is None and (heritage := other.heritage()):
        record.inherit(heritage)
    before = record.standing
    record.add([_told_apart(one, record) for one in transactions])
    record.put(*_namesakes(before, record.standing))
    return len(_said(record.standing) - _said(before))


def _told_apart(transaction: Transaction, record: Record) -> Transaction:
    """Format 1 only numbered its actions, so two logs of it use the same tokens."""
    if record.transaction(transaction.token) in (None, transaction):
        return transaction
    return transaction._replace(token=f"{identity_for(repr(transaction))}.0")


def _namesakes(before: Standing, after: Standing) -> list[Event]:
    """Groups that were given one name in the two logs are one group."""
    named = defaultdict(list)
    for group in after.numbers:
        if name := after.names.get(group):
            named[name_key(name)].append(group)
    return [
        events.Merge(group=first, other=group, other_name=after.names[group])
        for first, *others in named.values()
        for group in others
        if any(before.names.get(one) != after.names[one] for one in (first, group))
    ]


def _said(standing: Standing) -> set[Event]:
    said = {step.event for step in (*standing.asked.values(), *standing.settled.values())}
    placed = standing.assigned | standing.excluded
    return said | {replace(event, series=(row,)) for row, event in placed.items()}
