"""Turn dates and times, however they are spelled, into stamps."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import duckdb
import numpy as np
import pandas as pd

from datc.data.wording import quoted, spell
from datc.readers.cells import COMPACT_DAY, MONTH, Kind, kind_of
from datc.readers.options import Options

Locate = Callable[[int], tuple[str, str]]  # a reading's place in the file, and its time's text

UNREAD = np.iinfo(np.int64).min  # as NumPy stores NaT
_HOUR, _SIXTY = r"(?:[01]\d|2[0-4])", r"[0-5]\d"
_CLOCKS = [
    *(f"{gap}%H:%M{rest}" for gap in (" ", "T", ", ") for rest in (":%S", "", ":%S.%n")),
    *(f"{gap}%I:%M{rest} %p" for gap in (" ", ", ") for rest in (":%S", "")),
    " %H",
    "",
]
# {a} and {b} are the day and the month, in an order that the whole column decides.
_DATES = {
    r"\d{4}([-/.])\d\d?[-/.]\d\d?": "%Y{s}%m{s}%d",
    r"\d\d?([-/.])\d\d?[-/.]\d{4}": "{a}{s}{b}{s}%Y",
    r"\d\d?([/.])\d\d?[/.]\d\d": "{a}{s}{b}{s}%y",
    r"\d{4}([-/])\d\d?": "%Y{s}%m",
    r"\d{4}(\+)\d{1,3}": "%Y+%j",
    r"\d\d?(/)\d{4}": "%m/%Y",
    rf"\d{{4}}(-){MONTH}-\d\d?": "%Y-{month}-%d",
    rf"\d{{4}}(-){MONTH}": "%Y-{month}",
    rf"\d\d?([- ]){MONTH}[- ]\d{{4}}": "%d{s}{month}{s}%Y",
    rf"\d\d?([- ]){MONTH}[- ]\d\d": "%d{s}{month}{s}%y",
    rf"{MONTH}( )\d\d?, \d{{4}}": "{month} %d, %Y",
    rf"{MONTH}([- ])\d{{4}}": "{month}{s}%Y",
    rf"{MONTH}([- ])\d\d": "{month}{s}%y",
    rf"{MONTH}()": "{month}",
    rf"{COMPACT_DAY}()": "%Y%m%d",
    rf"{COMPACT_DAY}([:T_ ]?){_HOUR}": "%Y%m%d{s}%H",
    rf"{COMPACT_DAY}([:T_ ]?){_HOUR}{_SIXTY}": "%Y%m%d{s}%H%M",
    rf"{COMPACT_DAY}([:T_ ]?){_HOUR}{_SIXTY}{_SIXTY}": "%Y%m%d{s}%H%M%S",
    rf"{COMPACT_DAY}(T)\d{{6}}Z": "%Y%m%dT%H%M%SZ",
    r"(?:19|20)\d\d(?:0[1-9]|1[0-2])()": "%Y%m",
}
_FORMS = {re.compile(rf"{d}(?:([T ]|, )(\d\d?(?::.*)?))?", re.I): f for d, f in _DATES.items()}
# Dates that cannot have the day first, and those that cannot have the month first.
_RULES_OUT = {True: r"^\d\d?\D(1[3-9]|[23]\d)\D", False: r"^(1[3-9]|[23]\d)\D\d"}
_ZONED = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+ ?(Z|UTC|[+-]\d\d(:?\d\d)?)")
_END_OF_DAY = r"([T ]|^\d{8}\D?)24(:0|0*$)"  # 24:00 is the next day's 00:00
_CLOCK_SQL = r"""CASE
    WHEN t ILIKE '%m' THEN epoch_us(try_strptime(t, ['%I:%M %p', '%I:%M:%S %p'])::TIME)
    WHEN regexp_matches(t, '^\d+:\d\d\.') THEN epoch_us(try_cast('0:' || t AS INTERVAL))
    ELSE epoch_us(try_cast(replace(t, ',', '.') AS INTERVAL)) END"""


@dataclass
class Stamps:
    """Times as a clock on the wall shows them, or plain numbers."""

    wall: np.ndarray  # datetime64[us] or float
    utc: np.ndarray | None = None  # where the file gives offsets
    seconds: float = 1.0  # that a plain number of 1 stands for
    is_clock: bool = False  # times of day or durations, in hours

    @property
    def are_dates(self) -> bool:
        return self.wall.dtype.kind == "M"


class Spelling:
    """How a column spells its times, as SQL over the text ``t`` that gives microseconds.

    There are two expressions where one reading is not enough: day first and month first, or
    wall clock and UTC. There is none for plain numbers.
    """

    def __init__(self, sample: Sequence[str], options: Options) -> None:
        sample = [text for text in dict.fromkeys(sample) if text]
        kinds = [kind_of(text) for text in sample]
        dates = [found for text in sample if (found := _date_format(text))]
        self.is_clock = 2 * kinds.count(Kind.CLOCK) > len(sample)
        self.is_zoned = any(_ZONED.fullmatch(text) for text in sample)
        self.remembered = options.like.get("day_first")
        self.orders: list[bool] = []  # the values of day_first still open, where it matters
        self.sql: list[str] = []
        if self.is_clock:
            self.sql = [_CLOCK_SQL]
        elif self.is_zoned:
            self.sql = [f"epoch_us(try_cast(t AS {name}))" for name in ("TIMESTAMP", "TIMESTAMPTZ")]
        elif 2 * len(dates) > len(sample) or 2 * kinds.count(Kind.NUMBER) < len(sample):
            formats = list(dict.fromkeys(dates)) or [("%Y-%m-%d", "")]
            # Nobody writes the month first with points.
            if any(re.match("{a}[/-]", date) for date, _ in formats):
                ruled_out = {o for o in _RULES_OUT for t in sample if re.match(_RULES_OUT[o], t)}
                self.orders = [o for o in _RULES_OUT if o not in ruled_out] or [True, False]
            if options.day_first is not None:
                self.orders = [options.day_first]
            self.sql = [_strptime(formats, order) for order in self.orders or [True]]
            if len(self.orders) > 1:
                # The wrong order fails on most rows, and failing in strptime is slow.
                self.sql = [
                    f"if(regexp_matches(t, '{_RULES_OUT[order]}'), NULL, {sql})"
                    for order, sql in zip(self.orders, self.sql, strict=True)
                ]

    def parse(self, texts: Sequence[str] | np.ndarray) -> np.ndarray:
        """One column of microseconds per expression."""
        selected = [f"coalesce({sql}, {UNREAD + 1} - 1) AS t{i}" for i, sql in enumerate(self.sql)]
        with database() as cursor:
            frame = cursor.from_df(pd.DataFrame({"t": pd.Series(texts, dtype=object)}))
            parsed = frame.project("trim(t::VARCHAR) AS t").project(", ".join(selected))
            return np.column_stack(list(parsed.fetchnumpy().values()))

    def settle(self, parsed: np.ndarray, locate: Locate, seconds: float = 1.0) -> Stamps:
        """Choose among the readings."""
        failures = np.count_nonzero(is_unread(parsed), axis=0).tolist()
        best = int(np.argmin(failures))
        if failures[best]:
            place, text = locate(int(is_unread(parsed[:, best]).argmax()))
            raise ValueError(
                f"{place}: {quoted(text)} is not a time like the others. Write it as 2024-01-31 "
                f"13:45 or as a number, or name the right column with {spell('time_column')}."
            )
        if not self.sql:
            return Stamps(parsed[:, 0], seconds=seconds)
        if self.is_clock:
            return Stamps(parsed[:, 0] / 36e8, seconds=3600, is_clock=True)
        times = parsed.view("datetime64[us]")
        if self.is_zoned:
            return Stamps(times[:, 0], times[:, 1])
        if failures == [0, 0] and (differs := parsed[:, 0] != parsed[:, 1]).any():
            if self.remembered is None:
                place, text = locate(int(differs.argmax()))
                raise ValueError(
                    f"{place}: {quoted(text)} could have the day or the month first. "
                    f"Pass {spell('day_first', True)} or {spell('day_first', False)}."
                )
            best = self.orders.index(self.remembered)
        elif failures == [0, 0]:
            return Stamps(times[:, 0])
        self.remembered = self.orders[best] if self.orders else self.remembered
        return Stamps(times[:, best])


def is_unread(parsed: np.ndarray) -> np.ndarray:
    return parsed == UNREAD if parsed.dtype.kind == "i" else ~np.isfinite(parsed)


def likeliest(parsed: np.ndarray) -> np.ndarray:
    """The reading that fails least, which is enough to tell times apart and to order them."""
    return parsed[:, ::-1][:, np.count_nonzero(is_unread(parsed), axis=0)[::-1].argmin()]


def database() -> duckdb.DuckDBPyConnection:
    cursor = _connection(os.getpid()).cursor()
    return cursor.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")


@cache
def _connection(process: int) -> duckdb.DuckDBPyConnection:
    """Slow to open, so kept. It loads no extension, and has no threads for a fork to lose."""
    loading = dict.fromkeys(("autoinstall_known_extensions", "autoload_known_extensions"), False)
    return duckdb.connect(config={**loading, "threads": 1, "enable_external_file_cache": False})


def _date_format(text: str) -> tuple[str, str] | None:
    """The format of the date that `text` starts with, and the likely one of its time of day."""
    for pattern, template in _FORMS.items():
        if match := pattern.fullmatch(text):
            separator, gap, clock = match.groups()
            month = "%B" if re.search(r"[A-Za-z]{4}", text) else "%b"
            date = template.replace("{s}", separator).replace("{month}", month)
            if not clock or ":" not in clock:
                return date, f"{gap}%H" if clock else ""
            seconds = ":%S" * (clock.count(":") > 1) + ".%n" * ("." in clock)
            is_twelve = clock[-1] in "mM"
            return date, f"{gap}%I:%M{seconds} %p" if is_twelve else f"{gap}%H:%M{seconds}"
    return None


def _strptime(formats: list[tuple[str, str]], day_first: bool) -> str:
    """The formats seen come first, as a failed attempt is slow. None holds a user's text."""
    a, b = ("%d", "%m") if day_first else ("%m", "%d")
    dates = [date for date, _ in formats]
    dates += [date.replace("%b", "%B") for date in dates] + [d.replace("%B", "%b") for d in dates]
    seen = [date + clock for date, clock in formats]
    possible = list(dict.fromkeys(date + clock for date in dates for clock in _CLOCKS))
    seen, possible = ([each.format(a=a, b=b) for each in group] for group in (seen, possible))
    end_of_day = rf"regexp_replace(t, '{_END_OF_DAY}', '\100\2')"
    next_day = f"try_strptime({end_of_day}, {seen}) + INTERVAL 1 DAY"
    attempts = [
        f"try_strptime(t, {seen})",
        f"if(regexp_matches(t, '{_END_OF_DAY}'), {next_day}, NULL)",
        f"try_strptime(t, {possible})",
    ]
    return f"coalesce({', '.join(f'epoch_us({attempt})' for attempt in attempts)})"


def localised(stamps: Stamps, options: Options) -> Stamps:
    """Numbers as dates where they are ones, and the wall clock of the zone asked for."""
    if not stamps.are_dates and not stamps.is_clock:
        low, high = stamps.wall.min(), stamps.wall.max()
        for per_second in (1, 1e3, 1e6, 1e9):
            if low / per_second > 9e8 and high / per_second < 4e9:
                utc = np.rint(stamps.wall * (1e6 / per_second)).astype("datetime64[us]")
                stamps = Stamps(utc, utc)
        # Spreadsheet day numbers look like any count, so only a calendar window makes them dates.
        if options.has_calendar_window and low > 20_000 and high < 80_000:
            seconds = np.rint(stamps.wall * 86_400).astype("timedelta64[s]")
            stamps = Stamps(np.datetime64("1899-12-30", "us") + seconds)
    if options.timezone and stamps.utc is not None:
        local = pd.DatetimeIndex(stamps.utc, tz="UTC").tz_convert(options.timezone)
        return Stamps(local.tz_localize(None).to_numpy(), stamps.utc)
    return stamps
