"""Groups as a front end knows them: by a reference, with a key, a colour and a title."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from datc.labelling.desk import Json

if TYPE_CHECKING:
    from datc.active.reports import Candidate, Group

KEYS = "1234567890abeiklmpqrtvw"  # the other letters are commands, here or in the terminal


class Roster:
    """Remembers every group that was shown, so that a request can refer to it."""

    def __init__(self) -> None:
        self._shown: dict[str, Group | Candidate] = {}

    def __contains__(self, ref: str) -> bool:
        return ref in self._shown

    def __getitem__(self, ref: str) -> "Group | Candidate":
        if ref not in self._shown:
            raise ValueError("That group is no longer there.")
        return self._shown[ref]

    def enrol(self, groups: "Sequence[Group | Candidate]") -> list[Json]:
        """Their labels. Clusters without an identity take colours that no group has."""
        spare = max((group.number or 0 for group in groups), default=0)
        labels = []
        for group in groups:
            ref = group.id or f"cluster of {group.examples[:1]}"
            self._shown[ref] = group
            labels.append(self.label(ref))
            if group.id is None and hasattr(group, "cluster"):
                labels[-1]["colour"], spare = spare, spare + 1
        return labels

    def label(self, ref: str) -> Json:
        group = self[ref]
        index = None if group.number is None else group.number - 1
        return {
            "ref": ref,
            "is_lasting": group.id is not None,
            "key": KEYS[index] if index is not None and index < len(KEYS) else None,
            "colour": index,
            "name": group.name or "",
            "title": group.name or _stand_in_title(group),
        }


def _stand_in_title(group: "Group | Candidate") -> str:
    if group.number is not None:
        return f"Group {group.number}"
    return f"Cluster {group.cluster}" if hasattr(group, "cluster") else "Unnamed cluster"
