"""The rows of a table that hold data, each with its series, time and values."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pandas as pd

from datc.data.series import channel_names, row_numbers
from datc.data.wording import counted, listed, quoted, spell
from datc.readers.cells import numbers_in
from datc.readers.layout import MEANINGS, Plan
from datc.readers.loading import Loaded, Loader, Texts
from datc.readers.names import seconds_in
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
    locate: Locate = lambda row: (f"Row {row + 1}", "")


def read_rows(loader: Loader, loaded: Loaded, notes: list[str]) -> Readings:
    plan, table = loader.plan, loader.table
    if faulty := [column for column in plan.values if column.faults]:
        raise loader.fault(faulty[0])
    notes += _described(plan) + ["decimal commas"] * (loader.decimal == ",")
    notes += [f"skipped {counted(loader.n_skipped, 'row')} without readings"] * (
        loader.n_skipped > 0
    )
    _clear_gap_codes(loaded.values, plan, notes)
    defaults, in_header = channel_names(len(plan.values)), dict(enumerate(table.units))
    names = [c.name or default for c, default in zip(plan.values, defaults, strict=True)]
    units = [c.unit or in_header.get(c.position) or None for c in plan.values]
    if plan.field:
        names, units = loaded.texts[plan.field[0]].distinct.tolist(), []
        loaded = _by_field(plan, loaded)

    def locate(row: int) -> tuple[str, str]:
        cells = table.text_at(loaded.rows[row], [column.position for column in plan.time])
        where = "".join(f", column {column.title}" for column in plan.time[:1])
        return f"Row {loaded.rows[row]}{where}", " ".join(cells).strip()

    readings = Readings(loaded.values, names, units=units if any(units) else None, locate=locate)
    readings.labels = loaded.texts[plan.label[0]] if plan.label else None
    if plan.time:
        seconds = seconds_in(plan.time[0].unit or plan.time[0].name)
        readings.stamps = loader.spelling.settle(loaded.times, locate, seconds)
    if plan.ids:
        readings.ids = ids = ids_of(plan, loaded)
        if "" in ids.distinct:
            raise ValueError(
                f"Row {loaded.rows[ids.is_blank.argmax()]}, column {plan.ids[0].title}: the id is "
                f"empty. Fill it in, or name another column with {spell('id_column')}."
            )
        folded = [unicodedata.normalize("NFKC", t).casefold().rstrip(".") for t in ids.distinct]
        for twin in map(quoted, ids.distinct[pd.Index(folded).duplicated()][:1]):
            notes.append(f"ids that differ only in case or a full stop, as {twin}, are kept apart")
    return readings


def ids_of(plan: Plan, loaded: Loaded) -> Texts:
    """The ids that one or more columns make. Without any, all rows have the same."""
    parts = [loaded.texts[c] for c in plan.ids] or [Texts(loaded.groups([]), row_numbers(1))]
    ids = reduce(lambda left, right: left.joined(right, "/"), parts)
    # An accent typed as one character or as two is the same id.
    same = Texts.of([unicodedata.normalize("NFC", text) for text in ids.distinct])
    return (
        ids if same.codes[-1] + 1 == len(same.codes) else replace(same, codes=same.codes[ids.codes])
    )


def _described(plan: Plan) -> list[str]:
    roles = {"ids": plan.ids, "channels": plan.field, "times": plan.time, "labels": plan.label}
    titles = {role: " and ".join(c.title for c in columns) for role, columns in roles.items()}
    notes = [f"{role} from column {title}" for role, title in titles.items() if title]
    unused = [column.title for column in plan.unused if column.name or any(column.cells)]
    return [MEANINGS[plan.layout], *notes] + [f"left out column {listed(unused)}"] * bool(unused)


def _clear_gap_codes(values: np.ndarray, plan: Plan, notes: list[str]) -> None:
    """A number such as -9999 is a gap where no other value comes half as far from zero."""
    for code in numbers_in(given := plan.options.gap_words):
        values[values == code] = np.nan
    found = {}
    for part in [] if "none" in given else [values] if plan.layout == "rows" else values.T:
        for extreme in (np.fmin, np.fmax):
            while _GAP_CODE.fullmatch(text := f"{(code := extreme.reduce(part, axis=None)):.12g}"):
                if (part[part / code > 0.5] != code).any():
                    break
                part[part == code] = found[text] = np.nan
    notes += [f"took {code} for a gap ({spell('missing', 'none')} keeps it)" for code in found]


def _by_field(plan: Plan, loaded: Loaded) -> Loaded:
    """A row for each id and time, and a column for each field. A repeat keeps its own row."""
    fields, keys = loaded.texts[plan.field[0]], [loaded.groups(plan.ids), likeliest(loaded.times)]
    repeats = pd.Series(fields.codes).groupby([*keys, fields.codes]).cumcount()
    rows = repeats.groupby([*keys, repeats], sort=False, dropna=False).ngroup().to_numpy()
    values = np.full((rows.max() + 1, len(fields.distinct)), np.nan)
    values[rows, fields.codes] = loaded.values[:, 0]
    return replace(loaded[np.unique(rows, return_index=True)[1]], values=values)
