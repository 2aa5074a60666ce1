"""A table of named stretches, as people and their programs write it, placed in the recordings."""

import re
import warnings

import numpy as np
import pandas as pd

from datc._support.wording import listed, quoted
from datc.data.series import SeriesData
from datc.windows.stretch_times import TIME_COLUMNS, ends_in_steps

# Each in the order in which they are tried.
_NAMES = (
    *("name", "behaviou?r", "labels?", "annotation", "(sleep )?stage", "activity", "class"),
    *("cluster", "trial type", "kind", "state", "event", "type", "description", "value"),
)
_RECORDINGS = ("recording", "observation id", "(media )?file( ?name)?", "record|id|series")
_LAYERS = ("subject", "tier")
_ROLE_IN_NAME = r"[-_ .]*(psg|hypnogram|(sleep)?scoring|annotations?|labels?|events|stages|base)$"


def column_words(name: object) -> str:
    return " ".join(re.findall(r"[^\W_]+", str(name).casefold()))


def is_header(cells: list[str]) -> bool:
    """Whether a row names the columns of such a table."""
    starts = f"{TIME_COLUMNS['start']}|time"
    return sum(map(bool, cells)) > 1 and any(re.fullmatch(starts, column_words(c)) for c in cells)


def file_stem(recording: str) -> str:
    """The name of a file about this recording, on any system."""
    return re.sub(r'^[.~]|[\x00-\x1f/\\:*?"<>|]', "_", recording)[:200]


def recording_key(name: object) -> str:
    """What the names of a recording, of its file and of the file of its labels have in common."""
    key = re.split(r"[/\\]", str(name).strip().casefold())[-1]
    key = re.sub(r"^[0-9a-f]{8}-|\.[a-z]\w{1,3}$", "", key)  # Label Studio's prefix, and a suffix
    key = re.sub(r"^([a-z]{2}\d{4}[a-z])\w(?=-)", r"\1", key)  # Sleep-EDF adds the scorer's letter
    return re.sub(_ROLE_IN_NAME, "", key) or key


def place_stretches(table: pd.DataFrame, recordings: SeriesData) -> pd.DataFrame:
    """The columns owner, first, stop and name, in steps that may lie outside the recording."""
    table = table.rename(columns=column_words)
    table = _paired(table.loc[:, ~table.columns.duplicated()].reset_index(drop=True))
    names = _names(table)
    table, names = table[names != ""], names[names != ""]
    if table.empty:
        raise ValueError("The known stretches have no names. Name at least one.")
    owner = _owners(table, recordings)
    table, names, owner = table[owner >= 0], names[owner >= 0], owner[owner >= 0]
    first, stop = ends_in_steps(table, owner, recordings)
    for row in np.flatnonzero(stop < first)[:1]:
        raise ValueError(f"A stretch of {quoted(names[row])} ends before it starts. Correct it.")
    placed = pd.DataFrame({"owner": owner, "first": first, "stop": stop, "name": names})
    for column in _columns(table, _LAYERS):
        _check_one_layer(placed.assign(layer=_texts(table[column])), column)
    return placed


def _columns(table: pd.DataFrame, patterns: tuple[str, ...]) -> list[str]:
    return [name for pattern in patterns for name in table if re.fullmatch(pattern, name)]


def _texts(column: pd.Series) -> np.ndarray:
    """1 and 1.0 are one name, as a gap turns integers into floats."""
    codes, cells = pd.factorize(column)
    texts = [f"{c:.0f}" if isinstance(c, float) and c.is_integer() else str(c) for c in cells]
    return np.array([*map(str.strip, texts), ""], object)[codes]


def _paired(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each stretch, where it has one for its START and one for its STOP, as in BORIS."""
    for column in _columns(table, ("behaviou?r type", "status")) if "time" in table else ():
        status = table[column].astype(str).str.upper()
        if status.isin(["START", "STOP", "POINT"]).all():
            table, is_stop = table.assign(name=_names(table)), status == "STOP"
            keys = [_texts(table[c]) for c in _columns(table, ("name", *_RECORDINGS[:2], *_LAYERS))]
            ends = table["time"].groupby(keys).shift(-1).where(status == "START", table["time"])
            if (unpaired := (status == "START") != is_stop.groupby(keys).shift(-1).eq(True)).any():
                name, time = table.loc[unpaired.idxmax(), ["name", "time"]]
                raise ValueError(f"{quoted(name)} at {time} lacks its START or its STOP. Add it.")
            return table.assign(**{"start s": table["time"], "end s": ends})[~is_stop]
    return table


def _names(table: pd.DataFrame) -> np.ndarray:
    others = _columns(
        table, (*TIME_COLUMNS.values(), *_RECORDINGS, *_LAYERS, "origin", "file path")
    )
    rest = [name for name in table if name not in others]
    if not (columns := _columns(table, _NAMES)[:1] or rest) or columns[1:]:
        raise ValueError(
            f"The known stretches have no column 'name' among {listed([*map(quoted, table)], 10)}. "
            "They need the columns start, end and name."
        )
    names = _texts(table[columns[0]])
    if "cluster" not in table:
        return names
    names, clusters = np.where(columns == ["cluster"], "", names), _texts(table["cluster"])
    return np.where((names == "") & (clusters != ""), "cluster " + clusters, names)


def _owners(table: pd.DataFrame, recordings: SeriesData) -> np.ndarray:
    """The position of each row's recording, or -1."""
    ids = _texts(pd.Series(recordings.ids))
    keys = pd.Series(map(recording_key, ids))
    stems = pd.Series(recording_key(f"{file_stem(one)}.edf") for one in ids)
    unique = pd.concat([each.drop_duplicates(keep=False) for each in (keys, stems)])
    by_key = {key: at for at, key in unique.items()}
    by_id = {one: at for at, one in enumerate(ids)}
    for column in _columns(table, _RECORDINGS + _LAYERS):
        codes, given = pd.factorize(_texts(table[column]))
        found = np.array([by_id.get(one, by_key.get(recording_key(one), -1)) for one in given])
        if found.max() >= 0:
            if absent := [quoted(one) for one in given[found < 0]]:
                message = f"Known stretches of {listed(absent)} are left out: no such recording."
                warnings.warn(message, stacklevel=2)
            return found[codes]
    if not (columns := _columns(table, _RECORDINGS[:3])) and len(ids) == 1:
        return np.zeros(len(table), int)
    given = pd.unique(_texts(table[columns[0]])) if columns else np.array([])
    # A video or a file of labels may go by any name, and a table's only recording has none.
    if len(ids) == len(given) == 1 and (
        columns[0] != "recording" or {ids[0], given[0]} & {"0", ""}
    ):
        return np.zeros(len(table), int)
    named = f"are of {listed([*map(quoted, given)])}" if columns else "name no recording"
    raise ValueError(
        f"The known stretches {named}, and the recordings are {listed([*map(quoted, ids)])}. "
        "Give them a column 'recording' with these ids, or name each file after its recording."
    )


def _check_one_layer(placed: pd.DataFrame, noun: str) -> None:
    placed = placed[placed["stop"] > placed["first"]].sort_values(["owner", "first"])
    before = placed.groupby("owner").shift()
    differs = (placed["layer"] != before["layer"]) & (placed["name"] != before["name"])
    if (clashes := differs & (placed["first"] < before["stop"])).any():
        one, other = (quoted(each.loc[clashes.idxmax(), "layer"]) for each in (before, placed))
        raise ValueError(
            f"The known stretches of the {noun}s {one} and {other} overlap, and a window has one "
            f"name. Export one {noun}."
        )
