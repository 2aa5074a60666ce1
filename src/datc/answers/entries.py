"""Events spelled out one series or pair to a line, as a sheet holds them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from datc.answers import events
from datc.answers.events import Event
from datc.answers.marks import Mark
from datc.answers.standing import Standing

WORDS = {True: "same", False: "different", None: "unsure"}
NO_SERIES = Mark("", "")


class Entry(NamedTuple):
    """One line of a log or a sheet."""

    kind: str
    a: Mark = NO_SERIES
    b: Mark = NO_SERIES
    verdict: str = ""
    """"same", "different", "unsure" or "retracted"; or a group, by name if it has one."""
    certain: bool = False
    group: str = ""
    """The group that is named, or that is merged into the verdict's."""
    who: str = ""

    @property
    def a_id(self) -> str:
        return self.a.id

    @property
    def b_id(self) -> str:
        return self.b.id

    @property
    def a_key(self) -> str:
        return self.a.key

    @property
    def b_key(self) -> str:
        return self.b.key


def entries_of(event: Event, mark: Callable[[Any], Mark]) -> Iterator[Entry]:
    entry = Entry(event.kind, certain=getattr(event, "certain", False), who=event.who)
    match event:
        case events.Pair():
            entry = entry._replace(verdict=WORDS[event.same])
        case events.Retract():
            entry = entry._replace(verdict="retracted")
        case events.Group() | events.Assign():
            # A group that is called "unsure" goes by its identity.
            name = event.name if (event.name or "").lower() != WORDS[None] else None
            entry = entry._replace(verdict=name or event.group or WORDS[None])
        case events.Name():
            entry = entry._replace(verdict=event.name or "", group=event.group)
        case events.Merge():
            entry = entry._replace(verdict=event.group, group=event.other)
    marks = [mark(one) for one in event.series] or [NO_SERIES]
    if isinstance(event, events.Pair | events.Retract):
        yield entry._replace(**dict(zip("ab", marks, strict=False)))  # type: ignore[arg-type]
    else:
        yield from (entry._replace(a=one) for one in marks)


def standing_entries(standing: Standing, mark: Callable[[Any], Mark]) -> list[Entry]:
    """What stands, in lines that mean the same in any order."""
    said = [step.event for step in standing.asked.values()]
    for by_series in standing.assigned, standing.excluded:
        said += [replace(event, series=(one,)) for one, event in by_series.items()]
    for at, event in enumerate(said):
        if group := getattr(event, "group", None):
            said[at] = replace(event, group=standing.resolve(group), name=standing.reference(group))
    for group in dict.fromkeys([*standing.names, *standing.exemplars]):
        exemplars = standing.exemplars.get(group, ())
        said.append(events.Name(series=exemplars, group=group, name=standing.name_of(group)))
    said += [events.Merge(group=standing.resolve(gone), other=gone) for gone in standing.merged]
    return [entry for event in said for entry in entries_of(event, mark)]
