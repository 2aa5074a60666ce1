"""How the work stands: the groups, the accuracy and the history. It may take a while."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from datc._support.wording import estimate, interval
from datc.labelling.advice import WEAK, advise
from datc.labelling.desk import Json
from datc.labelling.drawing.catalogue import Catalogue
from datc.labelling.history import history_entries
from datc.labelling.roster import Roster

if TYPE_CHECKING:
    from datc.active.reports import Action, Group
    from datc.active.snapshot import Snapshot


def summarise(
    snapshot: "Snapshot", actions: "Sequence[Action]", roster: Roster, catalogue: Catalogue
) -> Json:
    progress, groups = snapshot.progress(), group_entries(snapshot.groups(), roster, catalogue)
    accuracy = _accuracy(progress.accuracy, progress.accuracy_interval)
    weak = sorted((one for one in groups if one["is_weak"]), key=lambda one: one["accuracy"]["low"])
    titles = [group["title"] for group in weak]
    n_series = sum(group["size"] for group in groups)
    return {
        "groups": groups,
        "accuracy": accuracy,
        "accuracy_course": [
            {"n_queries": n_queries, **one._asdict()}
            for n_queries, one in snapshot.accuracy_history()
        ],
        "advice": advise(
            accuracy["low"] if accuracy else None, n_series, titles, progress.n_queries > 0
        ),
        "notice": progress.notice,
        "n_doubted": progress.n_doubted,
        "n_junk": len(snapshot.excluded()),
        "history": history_entries(actions, snapshot.doubts(), roster, catalogue),
    }


def group_entries(groups: "Sequence[Group]", roster: Roster, catalogue: Catalogue) -> list[Json]:
    """In the order opened, so that each keeps its place in a list."""
    groups = sorted(groups, key=lambda group: (group.number is None, group.number))
    return [
        {
            **label,
            "cluster": group.cluster,
            "size": group.size,
            "size_is_estimate": group.size_is_estimate,
            "n_confirmed": group.n_confirmed,
            "accuracy": (accuracy := _accuracy(group.accuracy, group.accuracy_interval)),
            "is_weak": accuracy is not None and accuracy["low"] < WEAK,
            "lanes": catalogue.sketches.group(group.examples),
        }
        for group, label in zip(groups, roster.enrol(groups), strict=True)
    ]


def _accuracy(best: float | None, ends: tuple[float, float] | None) -> Json | None:
    if best is None or ends is None:
        return None
    words = {"interval": interval(*ends), "guess": estimate(best)}
    return {"estimate": float(best), "low": float(ends[0]), "high": float(ends[1]), **words}
