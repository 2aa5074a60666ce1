"""The options of `read_series`, and how messages spell them."""

from collections.abc import Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np

from datc.data.spans import Span
from datc.data.wording import spell

ColumnName = str | int
ColumnNames = ColumnName | Sequence[ColumnName]

_CHOICES = {
    "layout": ("rows", "columns", "long"),
    "decimal": (".", ","),
    "align": ("time", "start", "order"),
    "repeats": ("mean",),
    "header": (True, False),
    "day_first": (True, False),
}


@dataclass(frozen=True)
class Options:
    """What the user said about a file. None leaves a matter to be detected."""

    layout: str | None
    id_column: ColumnNames | None
    time_column: ColumnNames | None
    value_columns: ColumnNames | None
    label_column: ColumnName | None
    header: bool | None
    skip_rows: int | None
    separator: str | None
    decimal: str | None
    encoding: str | None
    sheet: str | int | None
    day_first: bool | None
    timezone: str | None
    step: Span | None
    align: str | None
    repeats: str | None
    window: Span | None
    min_coverage: float

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (given := getattr(self, name)) not in (None, *choices):
                raise ValueError(f"{name} must be one of {list(choices)}, not {given!r}.")
        if self.skip_rows is not None and self.skip_rows < 0:
            raise ValueError(f"skip_rows must be 0 or more, not {self.skip_rows}.")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise ValueError(f'separator must be one character or "tab", not {self.separator!r}.')
        if isinstance(self.window, float) and (self.window < 2 or self.window % 1):
            raise ValueError(f"window must be 2 or more whole steps, not {self.window:g}.")
        if not 0 <= self.min_coverage <= 1:
            raise ValueError(f"min_coverage must be from 0 to 1, not {self.min_coverage:g}.")
        try:
            if self.timezone is not None:
                ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError):
            raise ValueError(
                f"Unknown time zone {self.timezone!r}. "
                f"Pass a name such as {spell('timezone', 'Europe/Paris')}."
            ) from None

    @property
    def column_options(self) -> list[str]:
        """The names of those given that only a table can follow."""
        names = ("id_column", "time_column", "value_columns", "label_column", "sheet")
        return [name for name in names if getattr(self, name) is not None]

    @property
    def has_calendar_window(self) -> bool:
        return isinstance(self.window, np.timedelta64)
