"""The groups that one series may be in, quickly enough to show beside a question."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, cast

from datc.active.pool import Pools
from datc.active.reports import Candidate
from datc.active.snapshot import EXAMPLES, Snapshot
from datc.answers.standing import Standing

Chances = list[tuple[str | None, list[int], float]]


def candidates(
    row: int, standing: Standing, pools: Pools, snapshot: Callable[[], Snapshot]
) -> list[Candidate]:
    """The clusters and all other groups that have an identity, likeliest first."""
    pool = pools.covering(standing.answers)
    chances: Chances
    if row in pool.position and hasattr(pool.learner, "likeliest"):
        answers, learner = pool.local(standing.answers), cast(Any, pool.learner)

        def likeliest(row: int) -> Chances:
            with pool.asking:
                found = learner.likeliest(answers, pool.position[row])
            return [(group, pool.rows[list(rows)].tolist(), p) for group, rows, p in found]

        chances = _with_names(likeliest(row), standing, likeliest)
    else:
        chances = _from_posterior(row, snapshot())
    hidden = {row, *standing.excluded, *pool.rows[~pool.in_X].tolist()}
    listed = {group for group, _, _ in chances}
    members = defaultdict(list)
    for answer in standing.answers.groups:
        members[answer.group].append(answer.row)
    for group in standing.numbers:
        # One that has only exemplars and is not listed has given way to another in its cluster.
        is_open = group in members or (standing.name_of(group) and group not in standing.exemplars)
        if is_open and group not in listed and group not in standing.merged:
            chances.append((group, members[group], 0))
    return [
        Candidate(
            id=group,
            number=standing.numbers[group] if group else None,
            name=group and standing.name_of(group),
            examples=[one for one in rows if one not in hidden][:EXAMPLES],
            chance=float(chance),
        )
        for group, rows, chance in sorted(chances, key=lambda one: -one[2])
    ]


def _with_names(found: Chances, standing: Standing, likeliest: Callable[[int], Chances]) -> Chances:
    """The learner knows groups by their answers. One that has none is where its exemplars are."""
    exemplars = dict(standing.answers.exemplars)
    for group in reversed([one for one in standing.names if one not in standing.answered]):
        if not (rows := exemplars.get(group)) or all(identity for identity, _, _ in found):
            continue
        shared = [len(set(rows) & set(surest)) for _, surest, _ in found]
        if not any(shared):
            best = likeliest(rows[0])[0][1]
            shared = [surest == best for _, surest, _ in found]
        if found[at := shared.index(max(shared))][0] is None:
            found[at] = group, *found[at][1:]
    return found


def _from_posterior(row: int, snapshot: Snapshot) -> Chances:
    grouping = snapshot.grouping
    if row in grouping.pool.position:
        chances = dict(enumerate(grouping.posterior.probabilities[grouping.pool.position[row]]))
    else:
        labels, confidence = grouping.labelling(refresh=False)
        chances = {labels[row]: confidence[row]}
    return [(one.id, one.examples, chances.get(one.cluster, 0)) for one in snapshot.groups()]
