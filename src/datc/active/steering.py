"""From what a user does to a group, given in any way, to the events that record it."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from datc.active.reports import Candidate, Group
from datc.active.snapshot import GroupLike, Snapshot
from datc.answers import events
from datc.answers.events import MODEL, Event
from datc.answers.oracles import check_name
from datc.answers.standing import MAX_GROUPS, Standing, identity_for
from datc.default.splits import parents_of

_STAND_INS = 3


class Target(NamedTuple):
    identity: str
    name: str | None
    examples: tuple[int, ...]  # by which it is known, if it has no answers


class Steering:
    """Looks at the grouping only where the answers alone do not say which series are meant."""

    def __init__(
        self, standing: Standing, snapshot: Callable[[], Snapshot], annotator: str
    ) -> None:
        self._standing, self._snapshot, self._annotator = standing, snapshot, annotator

    def answer(self, row: int, group: Any, **how: Any) -> list[Event]:
        """`how` has further fields of the event."""
        said = events.Group(series=(row,), group=None, **how)
        if (target := self._chosen(group)) is None:
            return [said]
        said = replace(said, group=target.identity, name=target.name)
        return [*self._grounds(target, {row}, may_split=self._is_new(target)), said]

    def assign(
        self, series: tuple, rows: Collection[int], group: Any, stretch: bool
    ) -> list[Event]:
        if (target := self._chosen(group)) is None:
            raise ValueError("Name the group to put these series in, or use new_group().")
        said = events.Assign(
            series=series, group=target.identity, name=target.name, stretch=stretch
        )
        grounds = self._grounds(target, set(rows), may_split=True)
        return [*grounds, *self._lumped(target, rows), said]

    def name(self, group: Group | Candidate, name: str) -> list[Event]:
        target = self._target(group)
        exemplars = () if target.identity in self._standing.answered else target.examples
        said = events.Name(series=exemplars, group=target.identity, name=name)
        # A group that has lost its series gives up its name, or it could return as a namesake.
        former = self._standing.named(name)
        if former in (None, target.identity) or self.holder(name):
            return [said]
        return [events.Name(group=str(former), name="", who=MODEL), said]

    def holder(self, name: str) -> str | None:
        """The group of that name, unless corrections have left it with no series."""
        if (group := self._standing.named(name)) is None or group in self._standing.answered:
            return group
        return group if any(one.name == name for one in self._snapshot().groups()) else None

    def merge(self, kept: GroupLike, other: GroupLike) -> list[Event]:
        first, second = self._existing(kept), self._existing(other)
        if first.identity == second.identity:
            raise ValueError("That is one group, given twice. Name two groups to merge.")
        return [
            *self._stand_ins(first, set(), certain=True),
            *self._stand_ins(second, set(), certain=True),
            *self._reconciled(kept, other),
            events.Merge(group=first.identity, other=second.identity, other_name=second.name),
        ]

    def _chosen(self, group: Any) -> Target | None:
        """Here anything but a group object is a name, and a new name opens a group."""
        if not isinstance(group, Group | Candidate) and (group := check_name(group)) is None:
            return None
        target, standing = self._target(group), self._standing
        if self._is_new(target) and len(standing.answered) >= MAX_GROUPS:
            raise ValueError(
                f"{group!r} would be group {MAX_GROUPS + 1}, and datc takes up to {MAX_GROUPS}. "
                "Give series of one kind the same name."
            )
        return target

    def _existing(self, group: GroupLike) -> Target:
        """Here an integer is a cluster's number."""
        if isinstance(group, Integral):
            cluster = (snapshot := self._snapshot()).cluster(group)
            group = next(one for one in snapshot.groups() if one.cluster == cluster)
        target = self._target(group if isinstance(group, Group | Candidate) else str(group))
        if self._is_new(target) and not target.examples:
            raise ValueError(f"There is no group {group!r}. See groups().")
        return target

    def _target(self, group: Group | Candidate | str) -> Target:
        standing = self._standing
        if isinstance(group, str):
            identity, name = standing.find(group)
            return Target(identity, name, standing.exemplars.get(identity, ()))
        # From the examples, so that a cluster given twice in the same form is one group.
        identity = standing.resolve(group.id or identity_for(str(group.examples)))
        return Target(identity, standing.name_of(identity), tuple(group.examples))

    def _is_new(self, target: Target) -> bool:
        return target.identity not in self._standing.numbers

    def _grounds(self, target: Target, moved: set[int], may_split: bool) -> list[Event]:
        """A group known only by exemplars would lose its cluster to the first that has answers."""
        standing, targets = self._standing, [target]
        if may_split and standing.exemplars.keys() - standing.answered - {target.identity}:
            groups = self._snapshot().groups()
            targets += [
                self._target(one) for one in groups if one.id not in (None, target.identity)
            ]
        return [event for one in targets for event in self._stand_ins(one, moved, certain=False)]

    def _lumped(self, target: Target, moved: Collection[int]) -> list[Event]:
        """A new group splits the one that its series leave, whose answers may now mean either."""
        if not self._is_new(target) or target.examples:
            return []
        if not len(answers := self._snapshot().labelling.own_answers):
            return []
        labels = self._snapshot().labels(refresh=False)
        left = labels[list(moved)]
        if (left < 0).all():
            left = (labels := self._snapshot().labels())[list(moved)]
        said = {row for one in answers.pairs if one.same for row in one.pair}
        said.update(one.row for one in answers.groups if one.group)
        parents = parents_of(left[left >= 0]).tolist()
        older = {row for row in said - set(moved) if labels[row] in parents}
        # Where picked series alone make up the groups, they are examples, and each one stays.
        rows = sorted(older - answers.guessed) if older - answers.corrected else []
        return [events.Split(series=tuple(rows), group=target.identity)] if rows else []

    def _stand_ins(self, target: Target, moved: set[int], certain: bool) -> list[Event]:
        """The user judged a cluster by its typical members, so these answer for it."""
        standing = self._standing
        if target.identity in standing.answered:
            return []
        taken = moved | standing.excluded.keys() | {one.row for one in standing.answers.groups}
        rows = tuple(row for row in target.examples if row not in taken)[:_STAND_INS]
        said = events.Assign(series=rows, group=target.identity, certain=certain, who=MODEL)
        return [said] if rows else []

    def _reconciled(self, kept: GroupLike, other: GroupLike) -> list[Event]:
        """A merge is the later word on each pair that held the two groups apart."""
        standing = self._standing
        said = [*standing.earlier, *(step.event for step in standing.asked.values())]
        apart = [one for one in said if isinstance(one, events.Pair) and one.same is False]
        if not apart:
            return []
        snapshot = self._snapshot()
        clusters = {snapshot.cluster(kept), snapshot.cluster(other)}
        pool, posterior = snapshot.labelling.pool, snapshot.labelling.posterior
        labels = np.where(pool.in_X, snapshot.labelling.pool_labels(), posterior.labels)
        label = dict(zip(pool.rows.tolist(), labels.tolist(), strict=True))
        between = (one.series for one in apart if set(map(label.get, one.series)) == clusters)
        is_anothers = partial(standing.others_answered, annotator=self._annotator)
        return [
            events.Pair(series=one, same=True, settles=is_anothers(one))
            if standing.answers_about(one)
            else events.Retract(series=one)  # a carried answer is no question of this interview
            for one in between
        ]
