"""Turn dates and times, however they are spelled, into stamps."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import duckdb
import numpy as np
import pandas as pd

from datc._support.wording import quoted, spell
from datc.readers.cells import ANY_DATE, DATES, MONTH, Kind, is_unix, kinds_in
from datc.readers.options import ReadOptions

Locate = Callable[[int], tuple[str, str]]  # a reading's place in the file, and its time's text

_UNREAD = np.iinfo(np.int64).min  # as NumPy stores NaT
_FORM = re.compile(rf"(?:{ANY_DATE}|({MONTH}))(?:(?P<gap>[T ]|, )(?P<clock>\d\d?(?::.*)?))?", re.I)
_CLOCKS = [f"{gap}%H:%M{rest}" for gap in (" ", "T", ", ") for rest in (":%S", "", ":%S.%n")]
_CLOCKS += [f"{gap}%I:%M{rest} %p" for gap in (" ", ", ") for rest in (":%S", "")] + [" %H", ""]
# Dates that cannot have the day first, and those that cannot have the month first.
_RULES_OUT = {True: r"^\d\d?\D(1[3-9]|[23]\d)\D", False: r"^(1[3-9]|[23]\d)\D\d"}
_OFFSET = r" ?(Z|UTC|[+-]\d\d(:?\d\d)?)"
_ZONED = re.compile(rf"\d{{4}}-\d\d-\d\d[T ]\d\d:[\d:.]+{_OFFSET}")
_END_OF_DAY = r"([T ]|^\d{8}\D?)24(:0|0*$)"  # 24:00 is the next day's 00:00
_CLOCK_SQL = r"""CASE
    WHEN t ILIKE '%m' THEN try_strptime(t, ['%I:%M %p', '%I:%M:%S %p']) - TIMESTAMP '1900-01-01'
    WHEN regexp_matches(t, '^\d+:\d\d\.') THEN try_cast('0:' || t AS INTERVAL)
    ELSE try_cast(replace(t, ',', '.') AS INTERVAL) END"""


@dataclass
class Stamps:
    """Times as a clock on the wall shows them, or plain numbers."""

    wall: np.ndarray  # datetime64[us] or float
    utc: np.ndarray | None = None  # where the file gives offsets
    seconds: float = 1.0  # that a plain number of 1 stands for
    is_clock: bool = False  # times of day or durations, in hours
    is_calendar: bool = False  # known to count hours, days or months
    noun: str | None = None  # what the column's name says that plain numbers count
    rate: float | None = None  # the rows a second that the file states

    @property
    def are_dates(self) -> bool:
        return self.wall.dtype.kind == "M"

    @property
    def kind(self) -> str:
        dates = "dates" if self.utc is None else "dates with a UTC offset"
        return dates if self.are_dates else "numbers for times"


class Spelling:
    """How a column spells its times, as SQL over the text ``t``.

    There are two expressions where one reading is not enough: day first and month first, or
    wall clock and UTC. There is none for plain numbers.
    """

    def __init__(self, sample: Sequence[str], options: ReadOptions) -> None:
        sample = [text for text in dict.fromkeys(sample) if text]
        kinds, self.found = kinds_in(sample), options.found
        self.found.setdefault("day_first", options.like.get("day_first"))  # until a column shows it
        forms = [_form_of(match) for match in map(_FORM.fullmatch, sample) if match]
        n_dates = max(len(forms), len(sample) - kinds[Kind.NUMBER])
        self.is_clock = 2 * kinds[Kind.CLOCK] > len(sample)
        self.is_zoned = any(map(_ZONED.fullmatch, sample))
        self.orders: list[bool] = []  # the values of day_first that the sample leaves open
        self.sql = [_CLOCK_SQL] if self.is_clock else []
        if self.is_zoned:
            self.sql = _wall_and_utc()
        elif not self.is_clock and 2 * n_dates > len(sample):
            if options.day_first is not None:
                self.orders = [options.day_first]
            elif any(re.match("{a}[/ -]", date) for date, _ in forms):  # with points, the day leads
                ruled_out = {o for o in _RULES_OUT for t in sample if re.match(_RULES_OUT[o], t)}
                self.orders = [o for o in _RULES_OUT if o not in ruled_out] or [True, False]
            self.sql = [_strptime(forms or [("%Y-%m-%d", "")], o) for o in self.orders or [True]]

    def parse(self, texts: Sequence[str] | np.ndarray) -> np.ndarray:
        """One column of microseconds per expression."""
        selected = ", ".join(f"coalesce(epoch_us({sql}), {_UNREAD + 1} - 1)" for sql in self.sql)
        with database() as cursor:
            cursor.register("cells", {"cell": np.asarray(texts, object)})
            cursor.execute(f"SELECT {selected} FROM (SELECT trim(cell::VARCHAR) AS t FROM cells)")
            return np.column_stack([*cursor.fetchnumpy().values()])

    def settle(self, parsed: np.ndarray, locate: Locate, seconds: float = 1.0) -> Stamps:
        """Choose among the readings."""
        failures = np.count_nonzero(is_unread(parsed), axis=0).tolist()
        if failures[best := int((np.argmax if self.is_zoned else np.argmin)(failures))]:
            place, text = locate(int(is_unread(parsed[:, best]).argmax()))
            fix = f"Write it as 2024-01-31 13:45 or as a number, or pass {spell('time_column')}."
            raise ValueError(f"{place}: {quoted(text)} is not a time like the others. {fix}")
        if self.is_clock:
            return Stamps(parsed[:, 0] / 36e8, seconds=3600, is_clock=True)
        if not self.sql:
            return Stamps(parsed[:, 0], seconds=seconds)
        times = parsed.astype("datetime64[us]", copy=False)
        if self.is_zoned:
            return Stamps(times[:, 0], times[:, 1])
        if self.orders and failures != [0, 0]:
            self.found["day_first"] = self.orders[best]
        elif self.orders and (differs := parsed[:, 0] != parsed[:, 1]).any():
            if self.found["day_first"] is None:
                place, text = locate(int(differs.argmax()))
                fix = f"Pass {spell('day_first', True)} or {spell('day_first', False)}."
                cause = f"{quoted(text)} could have the day or the month first"
                raise ValueError(f"{place}: {cause}. {fix}")
            best = self.orders.index(self.found["day_first"])
        return Stamps(times[:, best])


def is_unread(parsed: np.ndarray) -> np.ndarray:
    return parsed == _UNREAD if parsed.dtype.kind == "i" else ~np.isfinite(parsed)


def likeliest(parsed: np.ndarray) -> np.ndarray:
    """The reading that fails least, which is enough to tell times apart and to order them."""
    return parsed[:, ::-1][:, np.count_nonzero(is_unread(parsed), axis=0)[::-1].argmin()]


def database() -> duckdb.DuckDBPyConnection:
    cursor = _connection(os.getpid()).cursor()
    return cursor.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")


@cache
def _connection(process: int) -> duckdb.DuckDBPyConnection:
    """Slow to open, so kept. It loads no extension, and has no threads for a fork to lose."""
    off = dict.fromkeys(("autoinstall_known_extensions", "autoload_known_extensions"), False)
    return duckdb.connect(config={**off, "enable_external_file_cache": False, "threads": 1})


def _wall_and_utc() -> list[str]:
    wall = utc = "replace(replace(t, ' +', '+'), ' -', '-')"  # DuckDB takes no space before it
    if duckdb.__version__.startswith("1."):  # it casts both to UTC, and only with their seconds
        wall = rf"regexp_replace({wall}, '(:[\d.]+){_OFFSET}$', '\1')"
        utc = rf"regexp_replace({utc}, '([T ]\d\d:\d\d)({_OFFSET})$', '\1:00\2')"
    return [f"try_cast({wall} AS TIMESTAMP)", f"try_cast({utc} AS TIMESTAMPTZ)"]


def _form_of(match: re.Match[str]) -> tuple[str, str]:
    """The format of a date, and the likely one of the time of day after it."""
    date = next(form for form, text in zip((*DATES, "%b"), match.groups(), strict=False) if text)
    gap, clock = match.groupdict("").values()
    seconds = ":%S" * (clock.count(":") > 1) + ".%n" * ("." in clock)
    seconds += ":%g" * (clock.count(":") > 2) + ",%n" * ("," in clock)
    hours = f"%I:%M{seconds} %p" if clock.lower().endswith("m") else f"%H:%M{seconds}"
    return date, gap + (hours if ":" in clock else clock and "%H")


def _strptime(forms: list[tuple[str, str]], day_first: bool) -> str:
    """The formats seen come first, as a failed attempt is slow. None holds a user's text."""
    a, b = ("%d", "%m") if day_first else ("%m", "%d")
    forms = [(d.format(a=a, b=b).replace("%b", m), c) for d, c in set(forms) for m in ("%b", "%B")]
    seen = sorted({date + clock for date, clock in forms})
    possible = sorted({date + clock for date, _ in forms for clock in _CLOCKS if "%H" not in date})
    next_day = rf"try_strptime(regexp_replace(t, '{_END_OF_DAY}', '\100\2'), {seen})"
    return f"""coalesce(try_strptime(t, {seen}),
        CASE WHEN regexp_matches(t, '{_RULES_OUT[day_first]}') AND {seen[0][:2] in (a, b)} THEN NULL
        WHEN regexp_matches(t, '{_END_OF_DAY}') THEN {next_day} + INTERVAL 1 DAY
        ELSE try_strptime(t, {possible or seen}) END)"""


def localised(stamps: Stamps, options: ReadOptions) -> Stamps:
    """Numbers as dates where they are ones, and the wall clock of the zone asked for."""
    if not stamps.are_dates and not stamps.is_clock:
        low, high = stamps.wall.min(), stamps.wall.max()
        # A device that counts microseconds is at such numbers a quarter of an hour after its start.
        if (per_second := is_unix(stamps.wall)) and stamps.seconds in (1, 1 / per_second):
            utc = np.rint(stamps.wall * (1e6 / per_second)).astype("datetime64[us]")
            stamps = Stamps(utc, utc, rate=stamps.rate)
        # Spreadsheet day numbers look like any count, so only a calendar window makes them dates.
        if options.has_calendar_window and low > 20_000 and high < 80_000:
            seconds = np.rint(stamps.wall * 86_400).astype("timedelta64[s]")
            stamps = Stamps(np.datetime64("1899-12-30", "us") + seconds)
    if options.timezone and stamps.utc is not None:
        local = pd.DatetimeIndex(stamps.utc, tz="UTC").tz_convert(options.timezone)
        return replace(stamps, wall=local.tz_localize(None).to_numpy())
    return stamps
