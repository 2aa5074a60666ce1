"""Answers as lines of one series or pair each, and as CSV for spreadsheets and other programs."""

import csv
import io
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from datc._support.output import replacing, spreadsheet_text
from datc._support.text import decode
from datc.answers import events
from datc.answers.events import Event
from datc.answers.marks import Mark
from datc.answers.standing import Standing

WORDS = {True: "same", False: "different", None: "unsure"}
NO_SERIES = Mark("", "")
MEANING: dict[str, bool | None] = {
    **dict.fromkeys(("same", "yes", "true", "1"), True),
    **dict.fromkeys(("different", "no", "false", "0"), False),
    WORDS[None]: None,
}
_COLUMNS = (
    *("a", "b", "answer", "certain", "kind", "who", "group"),
    *(f"{side}_{part}" for part in ("key", "signature", "stretch") for side in "ab"),
    "drawn_from",
    "annotator",
)
_MAX_BYTES = 50_000_000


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
    drawn_from: int = 0
    """Of a check, the number of series from which it was drawn."""
    annotator: str | None = None
    """Empty for one who gave no name, and None in a sheet without that column."""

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
    kind = "again" if event.repeat else "check" if event.drawn_from else event.kind
    entry = Entry(
        "settle" if event.settles else kind,
        certain=getattr(event, "certain", False),
        who=event.who,
        drawn_from=event.drawn_from,
        annotator=event.annotator,
    )
    match event:
        case events.Pair():
            entry = entry._replace(verdict=WORDS[event.same])
        case events.Retract():
            entry = entry._replace(verdict="retracted")
        case events.Group() | events.Assign():
            # A group that is called "unsure" goes by its identity.
            name = event.name if (event.name or "").lower() != WORDS[None] else None
            entry = entry._replace(verdict=name or event.group or WORDS[None])
        case events.Split():
            entry = entry._replace(verdict=event.group)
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
    for about, (_, event, *_) in standing.settled.items():
        is_assigned = isinstance(event, events.Assign)
        said.append(replace(event, series=tuple(about)) if is_assigned else event)
    said = [_by_name(one, standing) for one in said] + standing_steering(standing)
    return [entry for event in said for entry in entries_of(event, mark)]


def standing_steering(standing: Standing) -> list[Event]:
    """What stands besides the answers to questions."""
    said: list[Event] = []
    for by_series in standing.assigned, standing.excluded:
        said += [_by_name(replace(e, series=(one,)), standing) for one, e in by_series.items()]
    for group in dict.fromkeys([*standing.names, *standing.exemplars]):
        exemplars = standing.exemplars.get(group, ())
        said.append(events.Name(series=exemplars, group=group, name=standing.name_of(group)))
    for one, groups in standing.lumped.items():
        said += [events.Split(series=(one,), group=standing.reference(g)) for g in sorted(groups)]
    said += [events.Merge(group=standing.resolve(gone), other=gone) for gone in standing.merged]
    return said


def _by_name(event: Event, standing: Standing) -> Event:
    if isinstance(event, events.Group | events.Assign) and (group := event.group):
        return replace(event, group=standing.resolve(group), name=standing.reference(group))
    return event


def write_sheet(path: str | os.PathLike, entries: Iterable[Entry]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_COLUMNS)
        for kind, a, b, verdict, certain, group, who, drawn_from, annotator in entries:
            said = a.id, b.id, verdict, "yes" if certain else "no", kind, who, group
            marks = a.key, b.key, a.signature, b.signature, a.stretch, b.stretch
            cells = *said, *marks, str(drawn_from or ""), annotator or ""
            writer.writerow(map(spreadsheet_text, cells))


def read_sheet(path: str | os.PathLike) -> dict[int, Entry]:
    """The entries by line number. A sheet that a person typed has ids alone."""
    return {number: _entry(cells) for number, cells in _records(Path(path))}


def _entry(cells: dict[str, str]) -> Entry:
    def cell(name: str) -> str:
        text = cells.get(name, "")
        return text[1:] if text and spreadsheet_text(text[1:]) == text else text

    a, b = (
        Mark(cell(f"{side}_key"), cell(side), cell(f"{side}_signature"), cell(f"{side}_stretch"))
        for side in "ab"
    )
    kind = cell("kind").lower()
    # A line that a person typed was not drawn at random, whatever it is called.
    drawn_from = int(cell("drawn_from")) if cell("drawn_from").isdecimal() else 0
    if kind in ("", "check"):
        kind = "pair" if b.id or b.key else "group"
    # Who assigns a series by hand is sure of it, unless the sheet says otherwise.
    certain = bool(MEANING.get(cell("certain").lower(), kind in ("assign", "settle")))
    by = cell("annotator") if "annotator" in cells else None
    return Entry(kind, a, b, cell("answer"), certain, cell("group"), cell("who"), drawn_from, by)


def _records(path: Path) -> list[tuple[int, dict[str, str]]]:
    """The rows under the header, which is the first row that names a and answer."""
    if path.stat().st_size > _MAX_BYTES:
        raise ValueError(f"{path} is larger than the {_MAX_BYTES:,} bytes allowed for answers.")
    try:
        text = decode(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"Cannot read {path}. {error}") from error
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        rows = ([cell.strip() for cell in row] for row in reader)
        for row in rows:
            header = [cell.lower() for cell in row]
            if {"a", "answer"} <= set(header):
                return [
                    (reader.line_num, dict(zip(header, r, strict=False))) for r in rows if any(r)
                ]
    raise ValueError(f"{path} has no header with the columns a, b and answer. Add one.")
