"""JSON as a table: the longest regular part of it, with what tells its series apart."""

import json
import re
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from datc._support.text import decode
from datc.readers import refusals
from datc.readers.cells import Kind, kind_of
from datc.readers.columns import role_of
from datc.readers.options import ReadOptions
from datc.readers.text import TextTable
from datc.readers.titles import stated_rate

_MAX_BYTES = 2 * 10**9  # as objects, it takes several times its size
_NOTHING = pd.DataFrame()
_SAMPLE = 100


class JsonTable(TextTable):
    """Its rows are written out as text, so that columns get their roles as in any other table."""

    def __init__(self, path: Path, options: ReadOptions, notes: list[str]) -> None:
        refusals.check_limit(path.stat().st_size, _MAX_BYTES, "It is", "bytes", "Save it as CSV.")
        try:
            table = _table(document := _parsed(decode(path.read_bytes())))
        except (json.JSONDecodeError, RecursionError) as error:
            raise ValueError(f"It is not valid JSON ({error}). Export it again.") from None
        if table.empty:
            raise ValueError("It has no list of readings. Save it as CSV.")
        titles = "\n".join(_settings(document))
        del document
        self._folder = TemporaryDirectory(prefix="datc-")
        copy, has_header = Path(self._folder.name, "rows.csv"), table.columns.dtype.kind != "i"
        table.to_csv(copy, index=False, header=has_header)
        form = {"separator": ",", "encoding": "utf-8", "header": has_header, "skip_rows": 0}
        super().__init__(copy, options.but(**form), notes)
        self.titles, self.rate = titles, stated_rate(titles)

    def __del__(self) -> None:
        if hasattr(self, "_folder"):
            self._folder.cleanup()


def _parsed(text: str) -> Any:
    """One document, or one on each line."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
    return json.loads(f"[{','.join(line for line in text.split(chr(10)) if line.strip())}]")


def _settings(node: Any, depth: int = 3) -> list[str]:
    """The fields outside any list, which say what the titles above a table would."""
    lines = []
    for key, one in islice(node.items(), _SAMPLE) if isinstance(node, dict) and depth else ():
        lines += _settings(one, depth - 1) if _is_nested(one) else [f"{key} {one}"[:200]]
    return lines


def _table(node: Any) -> pd.DataFrame:
    if isinstance(node, dict):
        return _from_object(node)
    if not isinstance(node, list) or not node:
        return _NOTHING
    if all(isinstance(one, list) for one in node):
        is_deeper = any(map(_is_nested, node[0][:1]))
        return _stacked(node, None) if is_deeper else _from_rows(node)
    if not all(isinstance(one, dict) for one in node):
        return _NOTHING if any(map(_is_nested, node)) else pd.DataFrame({"value": node})
    flat = pd.json_normalize(node[:_SAMPLE])
    n_inner = sum(len(_table(one)) for one in node[:_SAMPLE] if any(map(_is_nested, one.values())))
    is_timed = any(role_of(name) == "time" for name in flat)
    if n_inner > (8 if is_timed else 2) * len(flat):  # else a short list is part of a reading
        return _stacked(node, None)
    if any(_is_nested(cell) for one in node[:_SAMPLE] for cell in one.values()):
        return _spread(pd.json_normalize(node))
    return pd.DataFrame(node)


def _is_nested(node: Any) -> bool:
    return isinstance(node, dict | list)


def _spread(table: pd.DataFrame) -> pd.DataFrame:
    """A short list of numbers in each record, such as three axes, gives a column for each."""
    for name in [name for name in table if isinstance(table[name].iloc[0], list)]:
        cells = pd.DataFrame([one if isinstance(one, list) else [] for one in table.pop(name)])
        table = table.join(cells.select_dtypes("number").add_prefix(f"{name} "))
    return table


def _is_time(cell: Any) -> bool:
    is_unix = re.fullmatch(r"[1-3]\d{9}(\d{3})*(\.\d+)?", str(cell))
    return bool(is_unix) or kind_of(str(cell)) in (Kind.DATE, Kind.CLOCK)


def _holds_times(table: pd.DataFrame, name: Any) -> bool:
    return role_of(str(name)) == "time" or _is_time(table[name].iloc[0])


def _from_rows(rows: list[list]) -> pd.DataFrame:
    """Rows such as [time, value], in any order. Without a time they have no names."""
    if any(map(_is_nested, rows[0])):
        return _NOTHING
    table, times = pd.DataFrame(rows), [at for at, cell in enumerate(rows[0]) if _is_time(cell)]
    if not times:
        return table
    names = [f"value {at}" if len(table.columns) > 2 else "value" for at in table.columns]
    return table.set_axis([*names[: times[0]], "time", *names[times[0] + 1 :]], axis=1)


def _has_values(table: pd.DataFrame) -> bool:
    return any(role_of(str(name)) not in ("index", "time") for name in table)


def _from_object(node: dict) -> pd.DataFrame:
    names, rows = node.get("columns"), node.get("data", node.get("values"))
    if isinstance(names, list) and isinstance(rows, list) and rows and isinstance(rows[0], list):
        table = pd.DataFrame(rows, columns=[*map(str, names)])
        index = node.get("index") or [None]
        return table.assign(time=index) if _is_time(index[0]) and "time" not in table else table
    if len(node) > 2 and all(_is_time(key) or key.isdecimal() for key in list(node)[:_SAMPLE]):
        table = _table(list(node.values()))  # readings by their times
        if len(table) == len(node) and not any(isinstance(one, list) for one in node.values()):
            return table.assign(time=list(node)) if _is_time(next(iter(node))) else table
    tables = {key: table for key, one in node.items() if not (table := _table(one)).empty}
    if not tables:
        return _NOTHING
    longest = max(tables.values(), key=lambda one: (len(one), _has_values(one)))
    for key, labels in tables.items() if longest.columns.dtype.kind == "i" else ():
        if (key == "y" or role_of(key) == "label") and labels.shape == (len(longest), 1):
            return longest.add_prefix("t").assign(label=labels.iloc[:, 0])
    alike = {key: table for key, table in tables.items() if table.columns.equals(longest.columns)}
    columns = {key: table for key, table in alike.items() if len(table) == len(longest)}
    # Plain lists, and values by their times, are the columns of one table.
    is_column = {*longest} == {"value"}
    if {*longest} == {"value", "time"} and all(isinstance(node[key], dict) for key in alike):
        is_column = all(table["time"].equals(longest["time"]) for table in alike.values())
    if is_column and (len(columns) == len(alike) or "time" in map(role_of, columns)):
        values = {key: table["value"] for key, table in columns.items()}
        return pd.concat([longest.drop(columns="value"), pd.DataFrame(values)], axis=1)
    return _stacked([node[key] for key in alike], list(alike)) if len(alike) > 1 else longest


def _stacked(nodes: list, ids: list[str] | None) -> pd.DataFrame:
    """The rows of each, under an id: that given, or the facts beside them that differ."""
    tables = [_table(one) for one in nodes]
    if len(tables) == 1:
        return tables[0]
    facts = pd.json_normalize([one if isinstance(one, dict) else {} for one in nodes])
    facts = facts.loc[:, ~facts.map(_is_nested).any().astype(bool)].fillna("").astype(str)
    roles = {name: role_of(name.rpartition(".")[2]) for name in facts}
    labels = [name for name in facts if roles[name] == "label"][:1]
    telling = [name for name in facts if facts[name].nunique() > 1 and name not in labels]
    keys = [n for n in telling if facts[n].is_unique and roles[n] in ("id", "code")][:1] or telling
    if ids is None and not facts[keys].duplicated().any() and keys:
        ids = ["/".join(row) for row in facts[keys].to_numpy()]
    parts = []
    for at, table in enumerate(tables):
        name = ids[at] if ids else str(at)
        about: dict[str, Any] = {
            "series": f"{name}/" + table["series"].astype(str) if "series" in table else name
        }
        if labels:
            about["label"] = facts[labels[0]].iloc[at]
        if not any(_holds_times(table, column) for column in table):
            about["step"] = range(len(table))
        parts.append(table.rename(columns=str).assign(**about))
    return pd.concat(parts, ignore_index=True)
