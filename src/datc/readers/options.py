"""The options of `read_series`: those given, and those remembered from another file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from datc.data.spans import Span, is_duration, parse_span
from datc.data.wording import spell

ColumnName = str | int
ColumnNames = ColumnName | Sequence[ColumnName]

ROLES = ("id_column", "time_column", "value_columns")
CUTTING = ("window", "stride", "at", "rate", "min_coverage")
# Remembered, these hold only for a file that has such columns, or that leaves the matter open.
_DEPEND_ON_FILE = (*ROLES, "label_column", "sheet", "separator", "encoding", "decimal", "day_first")
_CHOICES = {
    "layout": ("rows", "columns", "long"),
    "decimal": (".", ","),
    "align": ("time", "start", "order"),
    "repeats": ("mean",),
    "header": (True, False),
    "day_first": (True, False),
}
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass
class Options:
    """What the user said about a file. None leaves a matter to be detected."""

    layout: str | None = None
    id_column: ColumnNames | None = None
    time_column: ColumnNames | None = None
    value_columns: ColumnNames | None = None
    label_column: ColumnName | None = None
    missing: str | float | Sequence[str | float] | None = None
    header: bool | None = None
    skip_rows: int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    day_first: bool | None = None
    timezone: str | None = None
    step: str | float | None = None
    align: str | None = None
    repeats: str | None = None
    window: Any = None
    stride: int | str | None = None
    at: Any = None
    rate: float | None = None
    min_coverage: float | None = None
    like: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.like = self.like or {}
        for name, choices in _CHOICES.items():
            if (given := getattr(self, name)) not in (None, *choices):
                raise ValueError(f"{name} must be one of {list(choices)}, not {given!r}.")
        if self.skip_rows is not None and self.skip_rows < 0:
            raise ValueError(f"skip_rows must be 0 or more, not {self.skip_rows}.")
        self.separator = _SEPARATOR_NAMES.get(self.separator or "", self.separator)
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise ValueError(f'separator must be one character or "tab", not {self.separator!r}.')
        try:
            if self.timezone is not None:
                ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError):
            raise ValueError(
                f"Unknown time zone {self.timezone!r}. "
                f"Pass a name such as {spell('timezone', 'Europe/Paris')}."
            ) from None

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "Options":
        """The options given, over those of ``like`` that hold for any file."""
        given = {name: value for name, value in keywords.items() if value is not None}
        names = {each.name for each in fields(cls)} - {*_DEPEND_ON_FILE, "layout"}
        if given.keys() & {"stride", "at"}:  # one replaces the other
            names -= {"stride", "at"}
        return cls(**{k: v for k, v in given.get("like", {}).items() if k in names} | given)

    def keywords(self) -> dict[str, Any]:
        """Those set, as JSON takes them. `cut_windows` notes its own."""
        return {
            name: np.asarray(value, object).tolist()
            for name, value in vars(self).items()
            if value is not None and name not in (*CUTTING, "like")
        }

    def for_arrays(self, name: str) -> Any:
        """An option, given or remembered, unless it was remembered from a long table."""
        return getattr(self, name) or (None if self.like.get("id_column") else self.like.get(name))

    @property
    def span(self) -> Span | None:
        return parse_span("step", self.step)

    @property
    def gap_words(self) -> list[str]:
        words = ",".join(map(str, np.ravel(np.asarray(self.missing)))).lower().split(",")
        return [] if self.missing is None else [word.strip() for word in words]

    @property
    def cuts(self) -> bool:
        return any(each is not None for each in (self.window, self.stride, self.at))

    @property
    def has_calendar_window(self) -> bool:
        """Whether windows are hours or longer, which people read off a clock on the wall."""
        length: Any = is_duration(self.window) and parse_span("window", self.window)
        return bool(length and (length.dtype == "m8[M]" or length >= np.timedelta64(1, "h")))
