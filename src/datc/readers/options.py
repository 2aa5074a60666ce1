"""The options of `read_series`: those given, and those remembered from another file."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from datc._support.wording import listed, quoted, spell
from datc.data.series import AS_IN_0_3
from datc.windows.intervals import by_calendar

ColumnName = str | int
ColumnNames = ColumnName | Sequence[ColumnName]

ROLES = ("id_column", "time_column", "value_columns")
CUTTING = ("window", "stride", "at", "rate", "min_coverage")
# Remembered, these hold for any file. The rest depend on its columns, or on what it leaves open.
_GENERAL = {*CUTTING, "missing", "header", "skip_rows", "timezone", "step", "align", "repeats"}
_CHOICES = {
    "layout": ("rows", "columns", "long"),
    "decimal": (".", ","),
    "align": ("time", "start", "order"),
    "repeats": ("mean",),
    "header": (True, False),
    "day_first": (True, False),
}
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


class ReadOptions(SimpleNamespace):
    """The keywords of `read_series`, as attributes. None leaves a matter to be detected.

    In `found`, detection notes the choices that the next such file may leave open.
    """

    def __init__(self, **keywords: Any) -> None:
        like = keywords["like"] or {}
        if "options" in like:  # a model's `reading_`
            like = like["options"] | {"channels": like.get("channels", ())}
        like = {**like, **like.get("like", {})}
        super().__init__(**{"found": {}, **keywords, "like": like})
        rivals = {"stride", "at"}  # one replaces the other
        names = _GENERAL - rivals if any(keywords[n] is not None for n in rivals) else _GENERAL
        vars(self).update({name: self.like.get(name) for name in names if keywords[name] is None})
        for name, choices in _CHOICES.items():
            if (given := getattr(self, name)) not in (None, *choices):
                raise ValueError(f"{name} must be one of {list(choices)}, not {given!r}.")
        if self.skip_rows is not None and self.skip_rows < 0:
            raise ValueError(f"skip_rows must be 0 or more, not {self.skip_rows}.")
        self.separator: Any = _SEPARATOR_NAMES.get(self.separator, self.separator)
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise ValueError(f'separator must be one character or "tab", not {self.separator!r}.')
        try:
            if self.timezone is not None:
                ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError):
            fix = f"Pass a name such as {spell('timezone', 'Europe/Paris')}."
            raise ValueError(f"Unknown time zone {self.timezone!r}. {fix}") from None

    def but(self, **changes: Any) -> "ReadOptions":
        return ReadOptions(**vars(self) | changes)

    def keywords(self) -> dict[str, Any]:
        """Those found and those set, as JSON takes them. `cut_windows` notes its own."""
        return ({"like": dict(AS_IN_0_3)} if self.is_as_in_0_3 else {}) | {
            name: np.asarray(value, object).tolist()
            for name, value in [*self.found.items(), *vars(self).items()]
            if value is not None and name not in (*CUTTING, "like", "found", "path", "quiet")
        }

    def for_arrays(self, name: str) -> Any:
        """An option, given or remembered, unless it was remembered from a long table."""
        is_long = self.like.get("id_column") or self.like.get("layout") == "long"
        return getattr(self, name) or (None if is_long else self.like.get(name))

    @property
    def is_as_in_0_3(self) -> bool:
        """Whether what is remembered comes from answers or a model of that release, or before."""
        return AS_IN_0_3.items() <= self.like.items()

    @property
    def gap_words(self) -> list[str]:
        words = ",".join(map(str, np.ravel(self.missing))).lower().split(",")
        return [] if self.missing is None else [word.strip() for word in words]

    @property
    def cuts(self) -> bool:
        return any(each is not None for each in (self.window, self.stride, self.at))

    @property
    def has_calendar_window(self) -> bool:
        return by_calendar(self.window)


def positions_of(wanted: ColumnNames | None, names: Sequence[str], noun: str) -> list[int]:
    """Where the things are that an option gives by name, in any letter case, or by position."""
    places = list(enumerate(names))[::-1]  # so that the first of two alike wins
    known: dict[str | int, int] = {form(at + 1): at for form in (int, str) for at, _ in places}
    known |= {form(name): at for form in (str.casefold, str) for at, name in places}
    if isinstance(wanted, str) and wanted.strip().casefold() not in known:
        wanted = wanted.split(",")
    positions = []
    for name in [] if wanted is None else np.ravel(np.array(wanted, object)):
        key = name.strip() if isinstance(name, str) else name
        if (position := known.get(key, known.get(str(key).casefold()))) is None:
            titles = [f"from {listed([*map(quoted, names)], 20)}"] * any(names)
            choices = ", or ".join([*titles, f"a position from 1 to {len(names)}"])
            raise ValueError(f"It has no {noun} {name!r}. Choose {choices}.")
        positions.append(position)
    return positions
