"""All that a user can say about series and groups, as typed events."""

from dataclasses import dataclass
from typing import Any, NamedTuple

PERSON = "person"
PROGRAM = "program"
LABELS = "labels"  # a simulation, which reads the answers off `y`
KNOWN = "known"  # declared beforehand, and never logged
MODEL = "model"  # typical members that stand in for a cluster; nobody vouched for each one


@dataclass(frozen=True, kw_only=True)
class Event:
    """In a log the series are keys; placed in a data set, they are rows."""

    series: tuple[Any, ...] = ()
    who: str = ""
    annotator: str = ""  # the person's name, if they gave one
    repeat = drawn_from = 0  # only answers to questions have others
    is_asked = settles = False

    @property
    def kind(self) -> str:
        return type(self).__name__.lower()


@dataclass(frozen=True, kw_only=True)
class Reply(Event):
    """An answer to a question. At most it replaces what the same annotator said before."""

    certain: bool = False
    repeat: int = 0  # how often the annotator had answered the question before; each answer counts
    drawn_from: int = 0  # of a check: among how many series its first was drawn at random
    is_asked: bool = False  # and not changed or imported, so it replaces none of another window
    settles: bool = False  # the last word on what others have answered, whose answers stay


@dataclass(frozen=True, kw_only=True)
class Pair(Reply):
    """The answer to a pair question."""

    same: bool | None


@dataclass(frozen=True, kw_only=True)
class Group(Reply):
    """The answer to a group question. `name` names the group unless something else has."""

    group: str | None
    name: str | None = None


@dataclass(frozen=True, kw_only=True)
class Assign(Event):
    """Series put into a group without a question."""

    group: str
    name: str | None = None
    certain: bool = True
    stretch: bool = False  # given as a stretch of a recording, not as single windows


@dataclass(frozen=True, kw_only=True)
class Split(Event):
    """`group` is split off another. What was said of these series so far may mean either."""

    group: str


@dataclass(frozen=True, kw_only=True)
class Merge(Event):
    """`other` becomes part of `group`."""

    group: str
    other: str
    other_name: str | None = None  # for the history


@dataclass(frozen=True, kw_only=True)
class Name(Event):
    """A group's name. The series, if any, are exemplars, by which its cluster is found."""

    group: str
    name: str | None = None  # "" takes a name away, and None leaves it


@dataclass(frozen=True, kw_only=True)
class Exclude(Event):
    """Series that are junk."""


@dataclass(frozen=True, kw_only=True)
class Include(Event):
    """Excluded series brought back."""


@dataclass(frozen=True, kw_only=True)
class Retract(Event):
    """Takes back how a question was settled, or else the annotator's own answers to it."""


@dataclass(frozen=True, kw_only=True)
class Undo(Event):
    """Takes back a whole transaction."""

    token: str


KINDS = {kind.__name__.lower(): kind for kind in Event.__subclasses__() + Reply.__subclasses__()}


def as_json(event: Event) -> dict[str, Any]:
    return {"event": event.kind, **vars(event), "series": list(event.series)}


def from_json(plain: dict[str, Any]) -> Event:
    fields: dict[str, Any] = plain | {"series": tuple(plain["series"])}
    return KINDS[fields.pop("event")](**fields)


class Transaction(NamedTuple):
    """The events of one action, which are written and undone together."""

    token: str  # "author.count", unique in all copies of a log
    events: tuple[Event, ...]

    @property
    def author(self) -> str:
        return self.token.partition(".")[0]
