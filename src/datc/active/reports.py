"""What an interview tells its user. Series are named by id, unless a field says rows."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self


class _Triple(NamedTuple):
    a: Any
    b: Any
    same: bool | str | None


class Answer(_Triple):
    """The answer to a question, as the triple (a, b, same).

    Of a pair, `same` is True or False. Of a group question, `b` is None and `same` is the group:
    its name, or its id if it has none. None means unsure. `certain` is set once the answer was
    corrected or confirmed. `annotator` is the name of who gave it, if they have one. One that
    `settles` is no answer of theirs to a question, but their last word on those of others.
    """

    certain: bool = False
    annotator: str | None = None
    settles: bool = False

    def __new__(
        cls,
        a: Any,
        b: Any,
        same: bool | str | None,
        certain: bool = False,
        annotator: str | None = None,
        settles: bool = False,
    ) -> Self:
        answer = super().__new__(cls, a, b, same)
        answer.certain, answer.annotator, answer.settles = certain, annotator, bool(settles)
        return answer


class Doubt(NamedTuple):
    """An answer that the model does not believe."""

    a: Any
    b: Any
    same: bool | str
    chain: list[Answer]
    """The believed answers that lead from a to b and imply the opposite. Empty for a group answer,
    and when only the series' values speak against a pair."""


@dataclass(frozen=True)
class Action:
    """One step of the history, as it now stands."""

    number: int
    kind: str
    """pair, group, assign, stretch, exclude, include, merge or name.

    Undo may also meet retract, and checks: several that were answered as one action."""
    rows: list[int]
    ids: list[Any]
    same: bool | None
    """Of a pair."""
    group: str | None
    """The id of the group that was chosen, named or kept."""
    name: str | None
    """That group's name."""
    other: str | None
    """The name that the other group of a merge had."""
    who: str
    """person, program, labels, or unknown in a log of format 1."""
    changed: bool
    mine: bool
    """Whether this interview did it, and not another window or an earlier run."""
    is_check: bool = False
    annotator: str | None = None


@dataclass(frozen=True)
class Group:
    """One cluster of the grouping so far."""

    cluster: int
    name: str | None
    size: int
    n_confirmed: int
    examples: list[int]
    """Rows of X: a few members, those confirmed by answers and the most typical first."""
    id: str | None = None
    """Stays with the group as cluster numbers change. None until it is named, chosen or merged."""
    number: int | None = None
    """Counts the ids from 1, in the order opened."""
    size_is_estimate: bool = False
    """True while the series outside the pool of a large X have not been labelled."""
    accuracy: float | None = None
    accuracy_interval: tuple[float, float] | None = None
    earlier_examples: list[int] = field(default_factory=list)
    """A few members that an earlier model handed on, as positions in `Interview.earlier_series`."""
    is_new: bool = False
    """Whether that model has no such group, and finds most of these members unfamiliar."""


@dataclass(frozen=True)
class Candidate:
    """A group that a series may be in. The fields are those of `Group`."""

    id: str | None
    number: int | None
    name: str | None
    examples: list[int]
    chance: float
    earlier_examples: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Progress:
    """How far the interview has come."""

    n_queries: int
    """Checks included."""
    budget: int | None
    n_groups: int
    n_must_link: int
    n_cannot_link: int
    n_doubted: int
    accuracy: float | None
    """The estimated share of series now in the right group. None before the first answer, and
    for the published network before the first check."""
    notice: str | None
    """Set when the answers disagree with the given number of clusters, or some do not count."""
    accuracy_interval: tuple[float, float] | None = None
    n_checks: int = 0
    n_unsure_checks: int = 0
    """Those of the checks that were answered "unsure". They count as wrong labels."""
    is_enough: bool = False
    """Whether checks put the interval's low end at `target_accuracy`, or else at 0.9."""
    should_check: bool = False
    """Whether checks are now a better use of time than questions."""
