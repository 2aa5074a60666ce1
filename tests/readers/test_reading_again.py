"""Another file is read like the first, and a large one in pieces like a whole."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from datc import DeepActiveTimeSeriesClustering
from datc.readers import read_pieces, read_series


def month(days, name="meter"):
    rows = (f"a,{day:02}/02/2024 {h:02}:00,{h % 5}.5,7\n" for day in days for h in range(0, 24, 6))
    return f"{name},time,kwh,volts\n" + "".join(rows)


def test_the_reading_settles_what_the_next_file_leaves_open(read):
    reading = json.loads(json.dumps(read(month([12, 13]), window="1D").reading))
    with pytest.raises(ValueError, match="day or the month"):
        read(month([1, 2]))
    for data in (read(month([1, 2]), **reading), read(month([1, 2]), like=reading)):
        assert data.ids.tolist() == ["a/2024-02-01", "a/2024-02-02"]
        assert data.reading == reading
    assert read(month([1, 2]), like=reading, window=2).X.shape == (4, 2, 2)


def test_a_models_reading_serves_as_the_files_does(read):
    model = DeepActiveTimeSeriesClustering(1).fit(read(month([12, 13, 14]), window="1D"))
    assert read(month([1, 2]), like=model.reading_).ids.tolist() == ["a/2024-02-01", "a/2024-02-02"]


def test_a_remembered_decimal_mark_only_settles_doubt(read):
    reading = read("id\tp\tq\na\t1,5\t2\nb\t3\t4").reading
    assert read("id\tp\tq\na\t1,234\t2\nb\t3\t4", like=reading).X[0, 0, 0] == 1.234
    assert read("id,p,q\na,1.5,2\nb,3,4", like=reading).X[0, 0, 0] == 1.5


def test_what_does_not_fit_the_next_file_is_dropped(read, tmp_path):
    first = read(month([12, 13]), id_column="meter", label_column="volts", encoding="cp1250")
    reading = first.reading | {"sheet": "January", "separator": ",", "channels": ["kwh"]}
    wide = read("Zähler;02/13/2024;02/14/2024\nä;1;2\nb;4;3", like=reading)
    assert (wide.ids.tolist(), wide.X.shape, wide.y) == (["ä", "b"], (2, 1, 2), None)
    assert read(month([1]), like=reading).y.tolist() == [7]
    np.save(tmp_path / "a.npy", np.ones((3, 5)))
    assert read_series(tmp_path / "a.npy", like=reading).X.shape == (3, 1, 5)


def test_a_channel_that_is_dead_next_month_stays(read):
    dead = month([14]).replace(",7\n", ",\n")
    assert read(dead).channels == ["kwh"]
    assert read(dead, like=read(month([13])).reading).channels == ["kwh", "volts"]


def meters():
    """Thirty meters. Only some run on the 13th, which shows that the day comes first."""
    times = pd.date_range("2024-01-10", periods=90, freq="h").strftime("%d/%m/%Y %H:%M")
    values = np.random.default_rng(0).normal(size=(90, 30)).round(2)
    values[60:, :20] = values[:5, 25:] = np.nan
    return pd.DataFrame(values, pd.Index(times, name="time"), [f"m{i}" for i in range(30)])


def long_table(frame):
    return frame.melt(ignore_index=False, var_name="meter").dropna().reset_index()


TABLES = {
    "by id": lambda frame: long_table(frame).to_csv(index=False),
    "by time": lambda frame: long_table(frame).sort_values("time").to_csv(index=False),
    "columns": lambda frame: frame.to_csv(),
    "rows": lambda frame: frame.T.to_csv(),
    "bare rows": lambda frame: frame.T.to_csv(header=False, index=False),
}


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("options", [{}, {"window": 24}])
def test_pieces_add_up_to_the_whole(tmp_path, monkeypatch, name, options):
    (path := tmp_path / "a.csv").write_text(TABLES[name](meters()), encoding="utf-8")
    whole = read_series(path, **options)
    monkeypatch.setattr("datc.readers.read._PIECE_VALUES", 500)
    monkeypatch.setattr("datc.readers.text._BLOCK", 200)
    pieces = list(read_pieces(path, **options))
    assert len(pieces) > 1
    assert np.concatenate([piece.ids for piece in pieces]).tolist() == whole.ids.tolist()
    for found, expected in zip((x for piece in pieces for x in piece.X), whole.X, strict=True):
        assert_array_equal(found, expected)
    if whole.times is not None:
        assert_array_equal(np.concatenate([p.times.starts for p in pieces]), whole.times.starts)


def test_ids_keep_their_date_though_the_first_piece_has_only_one(tmp_path, monkeypatch):
    rows = (f"m{i},2024-01-0{day},1.5,{i},2\n" for day in (1, 2) for i in range(900))
    (path := tmp_path / "a.csv").write_text("id,date,00:00,08:00,16:00\n" + "".join(rows), "utf-8")
    monkeypatch.setattr("datc.readers.read._PIECE_VALUES", 500)
    monkeypatch.setattr("datc.readers.text._BLOCK", 200)
    ids = [name for piece in read_pieces(path) for name in piece.ids]
    assert ids == read_series(path).ids.tolist()
