"""What a fitted model keeps for a later interview, and how that is fitted to the new series."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from datc.active.labelling import Labelling
from datc.active.pool import Pool, shuffled
from datc.answers import events
from datc.answers.events import MODEL, Event
from datc.answers.heritage import Heritage
from datc.answers.places import Places
from datc.answers.standing import Standing, first_identity, identity_for
from datc.assessment import Assessment
from datc.posterior.result import Posterior

_KEPT, _LEAST_KEPT = 32, 2  # representatives of each cluster
_KEPT_VALUES, _MOST_VALUES = 2**18, 2**23  # in all: what is aimed at, and the limit
_MOST_CARRIED = 2000  # answered series, whose values have the same limit
_MOST_PICKED = 100  # of each group's assigned series, which come in hundreds and are much alike
_STAND_INS = 3  # for a cluster that is known by pairs alone
_SEEDS = 5  # new series that stand for a cluster of which the model kept none
_MOST_MARKS = 5000  # of new series that are unfamiliar, and of those that are junk


def bequeath(
    standing: Standing, places: Places, labelling: Labelling, groups: dict[int, str | None]
) -> Heritage:
    """`groups` has the model's clusters in order, each with its identity if it has one.

    A cluster that no answer has touched is a guess, and is not handed on, unless all are.
    """
    answers, pool, posterior = standing.answers, labelling.pool, labelling.posterior
    label = dict(zip(pool.rows.tolist(), posterior.labels.tolist(), strict=True))
    linked = defaultdict(list)
    for members in sorted(posterior.believed.sets, key=len, reverse=True):
        for row in pool.rows[members].tolist():
            linked[label[row]].append(row)
    said, identities = list(_standing_answers(standing)), []
    for cluster, group in groups.items():
        if group is None and (linked[cluster] or not len(answers)):
            group = identity_for(f"cluster\0{cluster}\0{len(standing.numbers)}")
        if group and group not in standing.answered:
            rows = tuple(linked[cluster][:_STAND_INS])
            said.append(events.Assign(series=rows, group=group, certain=False, who=MODEL))
        identities.append(group)
    carried = _within_bounds(said, label, places, answers.corrected)
    # The default model numbers its groups by their first series, so this keeps their order.
    rank = {group: at for at, group in enumerate(identities) if group}
    named = (one for one in said if isinstance(one, events.Group | events.Assign))
    group_of = {row: one.group or "" for one in named for row in one.series}
    carried.sort(key=lambda row: rank.get(group_of.get(row, ""), len(groups)))
    said += [events.Split(series=(row,), group=group) for group, row in sorted(answers.lumped)]
    return Heritage(
        [np.array(places.series(row)) for row in carried],
        [places.id_of(row) for row in carried],
        [*_about_groups(standing, identities), *_renumbered(said, carried)],
        identities,
    )


def _about_groups(standing: Standing, identities: list[str | None]) -> Iterator[Event]:
    """All that were ever opened, as their order gives each its key and colour."""
    for group in dict.fromkeys([*standing.numbers, *filter(None, identities)]):
        yield events.Name(group=group, name=standing.names.get(group))
    for group in standing.merged:
        yield events.Merge(group=standing.resolve(group), other=group)


def _standing_answers(standing: Standing) -> Iterator[Event]:
    """Those that take a side, the oldest first. A check was not drawn from the next data."""
    for one, event in standing.assigned.items():
        if one not in standing.excluded:
            yield replace(event, series=(one,), group=standing.verdict(event), name=None)
    for answer in standing.weighed()[0]:
        if isinstance(answer, events.Group):
            answer = replace(answer, group=standing.verdict(answer), name=None)
        if standing.verdict(answer) is not None:
            yield replace(answer, drawn_from=0)


def _within_bounds(
    said: list[Event], label: dict[int, int], places: Places, picked: frozenset[int]
) -> list[int]:
    """The rows to carry, from the groups in turn: the latest answered, and then assigned ones."""
    asked, assigned = defaultdict[Any, list[int]](list), defaultdict[Any, list[int]](list)
    for event in reversed(said):
        for row in event.series:
            is_assigned = isinstance(event, events.Assign) and event.who != MODEL
            (assigned if is_assigned else asked)[getattr(event, "group", label.get(row))].append(
                row
            )
    queues = []
    for group in asked | assigned:
        rows = shuffled(assigned[group])
        few = [row for row in rows if row in picked][:_MOST_PICKED]
        queues.append(asked[group] + [row for row in rows if row not in picked] + few)
    in_turn = dict.fromkeys(row for row in chain(*zip_longest(*queues)) if row is not None)
    rows = list(in_turn)[:_MOST_CARRIED]
    n_values = np.cumsum([places.series(row).size for row in rows])
    return rows[: np.searchsorted(n_values, _MOST_VALUES, "right")]


def _renumbered(said: list[Event], rows: list[int]) -> list[Event]:
    """Those about these rows, by position. Assignments and splits that say the same are joined."""
    position, answers = {row: at for at, row in enumerate(rows)}, []
    joined: dict[Event, list[int]] = defaultdict(list)
    for event in said:
        series = tuple(position[row] for row in event.series if row in position)
        if series and isinstance(event, events.Assign | events.Split):
            joined[replace(event, series=())] += series
        elif series and len(series) == len(event.series):
            answers.append(replace(event, series=series))
    return answers + [replace(event, series=tuple(series)) for event, series in joined.items()]


def groups_alone(names: list[str | None]) -> Heritage:
    """Of a model of format 1 or 2, with the identities that its release gave to its clusters."""
    groups = [
        first_identity(name) if name else identity_for(f"cluster\0{cluster}")
        for cluster, name in enumerate(names)
    ]
    said = [events.Name(group=group, name=name) for group, name in zip(groups, names, strict=True)]
    return Heritage([], [], list(said), list(groups))


def received(
    heritage: Heritage, representatives: list[list[np.ndarray]], found: Assessment, places: Places
) -> Heritage:
    """With what the model has `found` in the new series, and stand-ins for groups without any."""
    answered = {one.group for one in heritage.said if isinstance(one, events.Group | events.Assign)}
    for cluster, (group, own) in enumerate(zip(heritage.groups, representatives, strict=True)):
        if group and group not in answered:
            own = own or [np.array(places.series(row)) for row in _seeds(found, cluster)]
            said = events.Assign(group=group, certain=False, who=MODEL)
            heritage = heritage.with_series(own, said)
    unfamiliar, junk = (
        [places.mark(row) for row in sorted(shuffled(np.flatnonzero(mask).tolist())[:_MOST_MARKS])]
        for mask in (found.unfamiliar, (found.labels < 0) & places.usable)
    )
    return replace(heritage, unfamiliar=unfamiliar, junk=junk)


def _seeds(found: Assessment, cluster: int) -> list[int]:
    """A last resort, and few: a model may be sure of a new kind, and would outvote the user."""
    rows = np.flatnonzero((found.labels == cluster) & ~found.unfamiliar)
    surest = rows[(-found.confidence[rows]).argsort(stable=True)]
    return surest[: min(_SEEDS, len(rows) // 4 + 1)].tolist()


def among(heritage: Heritage, logged: Standing, by_name: bool) -> Heritage:
    """For a log that has groups already: one with a carried group's name is that group.

    Unless `by_name`, an identity that the log knows outranks the name, which may have changed.
    """
    identity = {}
    for one in heritage.said:
        if (
            isinstance(one, events.Name)
            and one.name
            and (by_name or one.group not in logged.numbers)
        ):
            if namesake := logged.named(one.name):
                identity[one.group] = namesake
            elif one.group in logged.numbers:
                identity[one.group] = identity_for(f"{one.group}\0{heritage.origin}")
    return heritage.with_identities(identity)


def choose_representatives(
    pool: Pool, posterior: Posterior, labels: np.ndarray, confirmed: np.ndarray, size: int
) -> dict[int, list[int]]:
    """Rows for each cluster: some that answers placed, and some of its surer half.

    `labels` and `confirmed` are of the pool's rows, and `size` counts the values of one series.
    """
    clusters = np.unique(labels[labels >= 0]).tolist()
    count = int(np.clip(_KEPT_VALUES // (len(clusters) * size), _LEAST_KEPT, _KEPT))
    if count * len(clusters) * size > _MOST_VALUES:
        count = 0
    chosen, confidence = {}, posterior.confidence
    for cluster in clusters:
        own = labels == cluster
        is_sure = own & ~confirmed & (confidence >= np.median(confidence[own]))
        placed, sure = (shuffled(pool.rows[mask].tolist()) for mask in (own & confirmed, is_sure))
        chosen[cluster] = (placed[: max(count // 2, count - len(sure))] + sure)[:count]
    return chosen
