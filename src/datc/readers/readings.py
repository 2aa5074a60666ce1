"""The rows of a table that hold data, each with its series, time and values."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pandas as pd

from datc.data.series import channel_names
from datc.data.wording import listed, quoted, spell
from datc.readers.cells import rough_number
from datc.readers.layout import MEANINGS, Plan
from datc.readers.loading import Loaded, Loader, Texts
from datc.readers.names import seconds_in
from datc.readers.options import Options
from datc.readers.stamps import Locate, Stamps, likeliest

_GAP_CODE = re.compile(r"(-99|999)9*(\.9+)?|-32768|-999\.25")


@dataclass
class Readings:
    values: np.ndarray  # (rows, columns)
    names: list[str]  # of the columns
    stamps: Stamps | None = None
    ids: Texts | None = None
    labels: Texts | None = None
    units: list[str | None] | None = None
    place: Callable[[int], str] = str  # where a row is, for messages: "row 7"
    time_place: Locate = lambda row: ("", "")


def read_rows(loader: Loader, plan: Plan, loaded: Loaded, notes: list[str]) -> Readings:
    """`loaded` has the values of the settled `plan`."""
    table = loader.table
    if not len(loaded.rows):
        raise ValueError("No row holds a number. Export it again.")
    for column in plan.values:
        if column in loader.faults:
            raise loader.faults[column]
    notes += _described(plan) + loader.notes()
    _clear_gap_codes(loaded.values, plan.layout != "rows", plan.options, notes)
    defaults = channel_names(len(plan.values))
    names = [c.name or default for c, default in zip(plan.values, defaults, strict=True)]
    in_header = dict(enumerate(table.units))
    units = [c.unit or loader.unit or in_header.get(c.position) or None for c in plan.values]
    if plan.field:
        names, units = loaded.texts[plan.field[0]].distinct.tolist(), []
        loaded = _by_field(plan, loaded)

    def time_place(row: int) -> tuple[str, str]:
        cells = table.text_at(loaded.rows[row], [column.position for column in plan.time])
        return f"Row {loaded.rows[row]}, column {plan.time[0].title}", " ".join(cells).strip()

    readings = Readings(loaded.values, names, units=units if any(units) else None)
    readings.place, readings.time_place = lambda row: f"row {loaded.rows[row]}", time_place
    if plan.time:
        seconds = seconds_in(plan.time[0].unit or plan.time[0].name)
        readings.stamps = loader.spelling.settle(loaded.times, time_place, seconds)
    if plan.label:
        readings.labels = loaded.texts[plan.label[0]]
    if plan.ids:
        readings.ids = ids = ids_of(plan, loaded)
        if "" in ids.distinct:
            raise ValueError(
                f"Row {loaded.rows[ids.is_blank.argmax()]}, column {plan.ids[0].title}: the id is "
                f"empty. Fill it in, or name another column with {spell('id_column')}."
            )
        folded = [unicodedata.normalize("NFKC", t).casefold().rstrip(".") for t in ids.distinct]
        if (is_twin := pd.Index(folded).duplicated()).any():
            twin = quoted(ids.distinct[is_twin.argmax()])
            notes.append(
                f"ids that differ only in case or a full stop, such as {twin}, are kept apart"
            )
    return readings


def ids_of(plan: Plan, loaded: Loaded) -> Texts:
    """The ids that one or more columns make, numbered in order of first appearance."""
    ids = reduce(lambda a, b: a.joined(b, "/"), (loaded.texts[column] for column in plan.ids))
    # An accent typed as one character or as two is the same id.
    same = Texts.of([unicodedata.normalize("NFC", text) for text in ids.distinct])
    return (
        Texts(same.codes[ids.codes], same.distinct) if len(same.distinct) < len(same.codes) else ids
    )


def _described(plan: Plan) -> list[str]:
    roles = {"ids": plan.ids, "channels": plan.field, "times": plan.time, "labels": plan.label}
    notes = [MEANINGS[plan.layout]]
    for role, columns in roles.items():
        if columns:
            notes.append(f"{role} from column {' and '.join(c.title for c in columns)}")
    used = {*plan.keys, *plan.time, *plan.values}
    if unused := [c.title for c in plan.columns if c not in used and (c.name or any(c.cells))]:
        notes.append(f"left out column {listed(unused)}")
    return notes


def _clear_gap_codes(
    values: np.ndarray, by_column: bool, options: Options, notes: list[str]
) -> None:
    """A number such as -9999 is a gap where no other value comes half as far from zero."""
    for code in filter(np.isfinite, map(rough_number, options.gap_words)):
        values[values == code] = np.nan
    found = {}
    for part in [] if "none" in options.gap_words else values.T if by_column else [values]:
        for extreme in (np.fmin, np.fmax):
            while _GAP_CODE.fullmatch(text := f"{(code := extreme.reduce(part, axis=None)):.12g}"):
                if (part[part / code > 0.5] != code).any():
                    break
                part[part == code] = found[text] = np.nan
    if found:
        notes.append(
            f"took {listed([*found])} for a gap (to keep it, pass {spell('missing', 'none')})"
        )


def _by_field(plan: Plan, loaded: Loaded) -> Loaded:
    """A row for each id and time, and a column for each field. A repeat keeps its own row."""
    fields = loaded.texts[plan.field[0]]
    keys = [ids_of(plan, loaded).codes, likeliest(loaded.times)]
    repeats = pd.Series(fields.codes).groupby([*keys, fields.codes]).cumcount()
    rows = repeats.groupby([*keys, repeats], sort=False, dropna=False).ngroup().to_numpy()
    values = np.full((rows.max() + 1, len(fields.distinct)), np.nan)
    values[rows, fields.codes] = loaded.values[:, 0]
    return replace(loaded[np.unique(rows, return_index=True)[1]], values=values)
