"""Columns that are constant within a series stay with it, and one of them names its source."""

import numpy as np
import pandas as pd
import pytest

from datc import cut_windows
from datc.readers import read_pieces, read_series


def runs(n_runs=6, n_steps=20):
    run = np.repeat(np.arange(n_runs), n_steps)
    return pd.DataFrame({
        "site": np.where(run < 2, "north", "south"),
        "subject": [f"{each // 2:03}" for each in run],
        "cycle": run + 1,
        "t": np.tile(np.arange(n_steps), n_runs),
        "rated_w": 500 * (1 + run % 2),
        "power": np.random.default_rng(0).normal(size=len(run)).round(2),
    })  # fmt: skip


SUBJECTS = ["000", "000", "001", "001", "002", "002"]


@pytest.mark.parametrize("name", ["cycle", "batch", "id"])
@pytest.mark.parametrize("times", ["each from 0", "running on", "none"])
def test_constant_columns_are_metadata_and_name_the_source(read, name, times):
    frame = runs().rename(columns={"cycle": name})
    frame = frame.assign(t=range(120)) if times == "running on" else frame
    data = read(frame.drop(columns=["t"] * (times == "none")).to_csv(index=False))
    assert (data.X.shape, data.channels) == ((6, 1, 20), ["power"])
    assert data.sources.tolist() == SUBJECTS
    assert "sources from column 'subject'" in data.description
    assert data.metadata["rated_w"].tolist() == [500, 1000] * 3
    assert data.metadata["site"].tolist() == ["north"] * 2 + ["south"] * 4


def test_a_cycle_that_counts_the_steps_of_each_unit_is_the_time(read):
    frame = runs()[["cycle", "t", "power"]].set_axis(["unit", "cycle", "power"], axis=1)
    data = read(frame.to_csv(index=False))
    assert data.X.shape == (6, 1, 20)
    assert data.sources is None
    assert data.metadata is None


@pytest.mark.parametrize("keys", [["cycle", "subject"], ["subject"]])
def test_a_row_per_series_has_a_source(read, keys):
    wide = runs().pivot(index=["cycle", "subject"], columns="t", values="power").add_prefix("t")
    data = read(wide.reset_index(keys).to_csv(index=False))
    assert data.X.shape == (6, 1, 20)
    assert data.sources.tolist() == SUBJECTS


def test_a_chosen_source_is_remembered_and_must_be_constant(read):
    text = runs().to_csv(index=False)
    data = read(text, source_column="Rated_W")
    assert data.sources.tolist() == ["500", "1000"] * 3
    assert read(text, like=data.reading).sources.tolist() == ["500", "1000"] * 3
    assert read(text.replace("rated_w", "w"), like=data.reading).sources.tolist() == SUBJECTS
    with pytest.raises(ValueError, match="one value a series"):
        read(text, id_column="cycle", source_column="power")


def test_windows_and_parts_keep_their_sources_and_metadata(read):
    frame = runs()
    frame.loc[:9, "power"] = np.nan
    data = read(frame.to_csv(index=False), window=10).only_usable()
    assert data.sources.tolist() == np.repeat(SUBJECTS, 2).tolist()[1:]
    assert data.metadata["rated_w"].to_dict() == dict(enumerate(([500, 500, 1000, 1000] * 3)[1:]))
    assert cut_windows([np.ones(20), np.ones(10)], 10).sources.tolist() == [0, 0, 1]


def test_pieces_have_the_metadata_of_the_whole(tmp_path, monkeypatch):
    runs(60).to_csv(path := tmp_path / "a.csv", index=False)
    whole = read_series(path)
    monkeypatch.setattr("datc.readers.read._PIECE_VALUES", 500)
    monkeypatch.setattr("datc.readers.text._BLOCK", 200)
    pieces = list(read_pieces(path, like=whole.reading))
    assert len(pieces) > 1
    assert pd.concat([each.metadata for each in pieces], ignore_index=True).equals(whole.metadata)
    assert np.concatenate([each.sources for each in pieces]).tolist() == whole.sources.tolist()


def test_the_files_of_a_folder_have_sources(tmp_path):
    for cycle, frame in runs().groupby("cycle"):
        frame.drop(columns="cycle").to_csv(tmp_path / f"{cycle}.csv", index=False)
    data = read_series(tmp_path)
    assert data.sources.tolist() == SUBJECTS
    assert data.channels == ["power"]
    assert data.metadata["rated_w"].tolist() == [500, 1000] * 3


def test_a_flat_signal_and_a_models_channel_stay_channels(read):
    text = runs(1)[["t", "power", "rated_w"]].assign(current=0).to_csv(index=False)
    assert read(text, layout="long").channels == ["power", "current"]
    earlier = {"options": {"layout": "long"}, "channels": ["power", "rated_w", "current"]}
    assert read(text, like=earlier).channels == earlier["channels"]
    batches = (
        runs().rename(columns={"cycle": "batch"}).assign(t=range(120))[["t", "batch", "power"]]
    )
    earlier = {"options": {}, "channels": ["batch", "power"]}
    assert read(batches.to_csv(index=False), like=earlier).X.shape == (1, 2, 120)
