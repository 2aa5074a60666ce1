"""Events put into the user's terms."""

from dataclasses import replace
from itertools import groupby

import pandas as pd

from datc.active.reports import Action, Answer
from datc.answers import events
from datc.answers.answer import PairAnswer
from datc.answers.standing import Standing, Step
from datc.data.panel import id_at


def answer_report(answer: events.Pair | events.Group, standing: Standing, ids: pd.Index) -> Answer:
    a = id_at(ids, answer.series[0])
    how = answer.certain, answer.annotator or None, answer.settles
    if isinstance(answer, events.Pair):
        return Answer(a, id_at(ids, answer.series[1]), answer.same, *how)
    return Answer(a, None, answer.group and standing.reference(answer.group), *how)


def settlement_reports(standing: Standing, ids: pd.Index) -> list[Answer]:
    """The last word on each question that was settled, by `correct` or by an assignment."""
    reports = []
    for about, (_, event, *_) in standing.settled.items():
        if isinstance(event, events.Assign):
            said = events.Group(series=tuple(about), group=event.group, settles=True)
            event = replace(said, certain=event.certain, annotator=event.annotator)
        reports.append(answer_report(event, standing, ids))
    return reports


def chain_report(
    start: int, links: list[PairAnswer], standing: Standing, ids: pd.Index
) -> list[Answer]:
    """A path of links as the answers that were given: a run of implied ones as its ends' groups."""
    given = set(standing.answers.pairs) if links else set()
    chain = []
    for is_given, run in groupby(links, given.__contains__):
        path = [start]
        for a, b, same, _ in run:
            path.append(start := b if a == start else a)
            if is_given:
                chain.append(Answer(id_at(ids, a), id_at(ids, b), same))
        if not is_given:
            groups = {row: group or "" for row, group, _ in standing.answers.groups}
            for row in path[0], path[-1]:
                chain.append(Answer(id_at(ids, row), None, standing.reference(groups[row])))
    return chain


def action_report(step: Step, standing: Standing, ids: pd.Index, author: str) -> Action:
    event = step.event
    group = getattr(event, "group", None)
    rows = [] if isinstance(event, events.Name) else list(event.series)
    given_name = event.name or None if isinstance(event, events.Name) else None
    return Action(
        number=step.number,
        kind="stretch" if getattr(event, "stretch", False) else event.kind,
        rows=rows,
        ids=ids[rows].tolist(),
        same=getattr(event, "same", None),
        group=group and standing.resolve(group),
        name=given_name or (group and standing.name_of(group)),
        other=getattr(event, "other_name", None),
        who=event.who,
        changed=step.changed,
        mine=step.author == author,
        is_check=event.drawn_from > 0,
        annotator=event.annotator or None,
    )
