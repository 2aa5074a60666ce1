"""What one interview hands on to the next: groups, answers, and the series that those are about."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from datc.answers import events
from datc.answers.events import Event
from datc.answers.marks import Mark


@dataclass(frozen=True)
class Heritage:
    """A model keeps it, and a log that goes on from the model takes it in once.

    In `said`, a series is its position in `series`, and the groups are opened first, in order.
    """

    series: list[np.ndarray]  # each of shape (channels, length)
    ids: list[str]  # that they had in their own data
    said: list[Event]
    groups: list[str | None]  # the identity of each of the model's clusters, if it is handed on
    # Known once there are new data:
    origin: str = ""  # tells the model from any other
    options: dict[str, Any] = field(default_factory=dict)  # its parameters that commands go on with
    unfamiliar: list[Mark] = field(default_factory=list)  # new series, as the model judged them
    junk: list[Mark] = field(default_factory=list)  # those that it knows to be excluded

    def with_series(self, series: list[np.ndarray], said: events.Assign) -> "Heritage":
        """With more series, which are all put into one group."""
        start = len(self.series)
        said = replace(said, series=tuple(range(start, start + len(series))))
        ids = self.ids + [""] * len(series)
        return replace(self, series=self.series + series, ids=ids, said=[*self.said, said])

    def with_identities(self, identity: dict[str, str]) -> "Heritage":
        """With the groups in this mapping under other identities."""

        def renamed(event: Event) -> Event:
            fields = {name: getattr(event, name, "") for name in ("group", "other")}
            new: dict[str, Any] = {n: identity[v] for n, v in fields.items() if v in identity}
            return replace(event, **new)

        groups = [one and identity.get(one, one) for one in self.groups]
        return replace(self, said=list(map(renamed, self.said)), groups=groups)

    def as_json(self) -> dict[str, Any]:
        """All but the series."""
        plain = vars(self) | {"said": [events.as_json(one) for one in self.said]}
        return {name: value for name, value in plain.items() if name != "series"}

    @classmethod
    def from_json(cls, series: list[np.ndarray], plain: dict[str, Any]) -> "Heritage":
        marks = {name: [Mark(*one) for one in plain[name]] for name in ("unfamiliar", "junk")}
        fields: dict[str, Any] = (
            plain | marks | {"said": list(map(events.from_json, plain["said"]))}
        )
        return cls(series, **fields)
