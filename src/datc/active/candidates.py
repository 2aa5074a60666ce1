"""The groups that one series may be in, quickly enough to show beside a question."""

from collections import defaultdict
from collections.abc import Callable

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
        with pool.asking:
            found = pool.learner.likeliest(pool.local(standing.answers), pool.position[row])
        chances = [(group, pool.rows[list(rows)].tolist(), p) for group, rows, p in found]
    else:
        chances = _from_posterior(row, snapshot())
    hidden = {row, *standing.excluded, *pool.rows[~pool.in_X].tolist()}
    listed = {group for group, _, _ in chances}
    members = defaultdict(list)
    for answer in standing.answers.groups:
        members[answer.group].append(answer.row)
    for group in standing.numbers:
        if group not in listed and group not in standing.merged:
            rows = members.get(group) or list(standing.exemplars.get(group, ()))
            if rows or standing.name_of(group):
                chances.append((group, rows, 0))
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


def _from_posterior(row: int, snapshot: Snapshot) -> Chances:
    grouping = snapshot.grouping
    if row in grouping.pool.position:
        chances = dict(enumerate(grouping.posterior.probabilities[grouping.pool.position[row]]))
    else:
        labels, confidence = grouping.labelling(refresh=False)
        chances = {labels[row]: confidence[row]}
    return [(one.id, one.examples, chances.get(one.cluster, 0)) for one in snapshot.groups()]
