"""What an interview tells its user. Series are named by id."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from datc.data.saveable import saveable


@saveable
class Judgement(NamedTuple):
    """An answer: True for the same kind, False for different, None for unsure."""

    a: Any
    b: Any
    same: bool | None


@saveable
class Doubt(NamedTuple):
    """An answer that the model does not believe."""

    a: Any
    b: Any
    same: bool
    chain: list[Judgement]
    """The believed answers that lead from a to b and imply the opposite. Empty when it is only
    the series' own looks that speak against the answer."""


@dataclass(frozen=True)
class Group:
    """One cluster of the grouping so far."""

    cluster: int
    name: str | None
    size: int
    """Estimated from the pool when X is larger than that."""
    n_confirmed: int
    examples: list[int]
    """Rows of X: a few members, those confirmed by answers and the most typical first."""


@dataclass(frozen=True)
class Progress:
    """How far the interview has come."""

    n_queries: int
    budget: int | None
    n_groups: int
    n_must_link: int
    n_cannot_link: int
    n_doubted: int
    accuracy: float
    """The estimated share of series now in the right group, made without labels."""
    notice: str | None
    """Set when the answers disagree with the given number of clusters."""
