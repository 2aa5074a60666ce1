import gzip
import json
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

from datc.readers import read_series

ARCHIVE = Path(__file__).parents[3] / "shared" / "data" / "formats"


@pytest.mark.skipif(not ARCHIVE.is_dir(), reason="the archives' files are not distributed")
def test_the_archives_own_files():
    for name, expected in json.loads((ARCHIVE / "expected.json").read_text()).items():
        data = read_series(ARCHIVE / name)
        lengths = [series.shape[1] for series in data.X]
        assert_allclose(data.X[0][0, :3], expected.pop("first_values"))
        assert expected == {
            "n_series": len(data.X),
            "n_channels": len(data.X[0]),
            "min_length": min(lengths),
            "max_length": max(lengths),
            "n_classes": len(set(data.y)),
        }, name


@pytest.mark.skipif(not ARCHIVE.is_dir(), reason="the sample exports are not distributed")
def test_the_sample_exports():
    exports = ARCHIVE.with_name("exports")
    for name, expected in json.loads((exports / "expected.json").read_bytes()).items():
        data = read_series(exports / name)
        found = [list(data.X.shape), data.ids[0], data.channels]
        assert found == [expected[key] for key in ("shape", "first_id", "channels")], name
        assert_allclose(np.nansum(data.X), expected["nansum"], atol=1e-3, err_msg=name)


def ts(stamps, labels, rows):
    header = f"@problemName p\n@timeStamps {stamps}\n@univariate false\n@classLabel {labels}"
    return f"# a comment\n{header}\n@data\n{rows}\n"


def test_ts(read):
    text = ts("false", "true Up down", "1,?,3:4,5,6:Up\n7,8:9,10:down")
    data = read(gzip.compress(text.encode("utf-16")), "a.TS.gz")
    assert_array_equal(data.X[0], [[1, nan, 3], [4, 5, 6]])
    assert data.X[1].shape == (2, 2)
    assert data.y.tolist() == ["Up", "down"]
    assert read(ts("false", "false", "1,2:3,4"), "a.ts").y is None
    stamped = read(ts("true", "true a", "(0,1),(1,2),(3,4):(0,5),(1,6),(3,7):a"), "a.ts")
    assert_array_equal(stamped.X[0], [[1, 2, nan, 4], [5, 6, nan, 7]])


def test_arff_without_a_class_loses_no_column(read):
    header = "@relation r\n@attribute a numeric\n@attribute b numeric\n"
    assert read(f"{header}@data\n1,2\n% note\n3,4", "a.arff").X.shape == (2, 1, 2)
    assert read(f"{header}@attribute c {{x,y}}\n@data\n1,2,y", "a.arff").y.tolist() == ["y"]
    with pytest.raises(ValueError, match="oops"):
        read(f"{header}@data\n1,oops", "a.arff")


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_excel(tmp_path):
    rows = [[], ["Readings"], ["meter", "time", "kwh"]]
    rows += [[i, datetime(2024, 1, 1, h), h + 1.125] for i in ("007", 8) for h in range(3)]
    data = read_series(workbook(tmp_path / "a.xlsx", cover=[["About"]], data=rows))
    assert data.ids.tolist() == ["007", "8"]
    assert data.X[:, 0].tolist() == [[1.125, 2.125, 3.125]] * 2

    broken = [*rows, [8, datetime(2024, 1, 1, 3), "#DIV/0!"]]
    path = workbook(tmp_path / "b.xlsx", good=rows, broken=broken)
    with pytest.raises(ValueError, match=r"'good', 'broken'.*--sheet"):
        read_series(path)
    assert read_series(path, sheet="Good").X.shape == (2, 1, 3)
    assert np.isnan(read_series(path, sheet=2).X[1, 0, 3])


@pytest.mark.parametrize("n_steps", [3, 1500])
@pytest.mark.parametrize("kind", ["TIMESTAMP", "TIMESTAMPTZ"])
def test_parquet(tmp_path, n_steps, kind):
    duckdb.sql(
        f"""SELECT '00' || (i % 2) AS id, '2024-01-01'::{kind} + to_minutes(i // 2) AS time,
        nullif(i, 2) / 2 AS "it's" FROM range({2 * n_steps}) AS rows(i)"""
    ).write_parquet(str(tmp_path / "plain"))
    (tmp_path / "a1'.parquet").write_text("matched only if the name is taken for a pattern")
    data = read_series((tmp_path / "plain").rename(tmp_path / "a[1]'.parquet"))
    assert (data.ids.tolist(), data.channels) == (["000", "001"], ["it's"])
    assert data.X.shape == (2, 1, n_steps)
    assert_array_equal(data.X[:, 0, :3], [[0, nan, 2], [0.5, 1.5, 2.5]])


def test_npy_is_memory_mapped(tmp_path):
    values = np.array([[1, 2, nan], [nan, nan, nan]], np.float32)
    np.save(tmp_path / "a.npy", values)
    data = read_series(tmp_path / "a.npy")
    assert isinstance(data.X, np.memmap)
    assert data.X.dtype == np.float32
    assert_array_equal(data.X[:, 0], values)
    assert (data.ids.tolist(), data.usable.tolist()) == (["0", "1"], [True, False])
    assert read_series(tmp_path / "a.npy", layout="columns").X.shape == (3, 1, 2)
    np.save(tmp_path / "b.npy", np.arange(6))
    assert read_series(tmp_path / "b.npy", window=3).X.tolist() == [[[0, 1, 2]], [[3, 4, 5]]]


def test_npz_padding_is_cut_off(tmp_path):
    X = np.array([[[1, nan, 3]], [[4, nan, nan]], [[nan, nan, nan]]])
    np.savez_compressed(tmp_path / "a.npz", X=X, y=[0, 1, 0], n_train=1)
    data = read_series(tmp_path / "a.npz")
    assert [series.shape[1] for series in data.X] == [3, 1, 3]
    assert (data.y.tolist(), data.usable.tolist()) == ([0, 1, 0], [True, True, False])


class Marker:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize(("name", "save"), [("a.npy", np.save), ("a.npz", np.savez)])
def test_nothing_is_unpickled(tmp_path, name, save):
    save(tmp_path / name, np.array([Marker(tmp_path / "ran")]))
    with pytest.raises(ValueError, match="Save an array of numbers"):
        read_series(tmp_path / name)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "suffix", ["npy", "npz", "mat", "xlsx", "xls", "parquet", "csv.gz", "ts", "csv"]
)
def test_damaged_and_missing_files(read, tmp_path, suffix):
    with pytest.raises(ValueError, match=rf"^a\.{suffix}: [^\n]+$"):
        read(bytes(range(256)) * 4, f"a.{suffix}")
    with pytest.raises(FileNotFoundError):
        read_series(tmp_path / f"missing.{suffix}")


def folder(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    return root


def test_folder_of_tables(tmp_path):
    files = {
        "m10.csv": "date,a,b\n2024-01-01,1,4\n2024-01-02,2,5\n2024-01-03,3,6",
        "m2.csv": "B;Date;A\n7,5;03.01.2024;9\n8;02.01.2024;0",
        "README.md": "notes",
        ".hidden.csv": "",
    }
    data = read_series(folder(tmp_path, files))
    assert (data.ids.tolist(), data.channels) == (["m2", "m10"], ["B", "A"])
    assert_array_equal(data.X, [[[nan, 8, 7.5], [nan, 0, 9]], [[4, 5, 6], [1, 2, 3]]])
    assert "left out file 'README.md'" in data.description
    with pytest.raises(ValueError, match=r"m3\.csv: Its values are in 'c'"):
        read_series(folder(tmp_path, {"m3.csv": "date,c\n2024-01-01,1\n2024-01-02,1"}))


def test_subfolders_are_labels(tmp_path):
    data = read_series(folder(tmp_path, {"run/1.txt": "1\n2\n3\n", "walk/1.txt": "4.5 5.5\n"}))
    assert (data.ids.tolist(), data.y.tolist()) == (["run/1", "walk/1"], ["run", "walk"])
    assert [series.tolist() for series in data.X] == [[[1, 2, 3]], [[4.5, 5.5]]]


def test_folder_of_arrays(tmp_path):
    for name in "ab":
        np.save(tmp_path / name, np.arange(6).reshape(2, 3))
    assert read_series(tmp_path).X.tolist() == [[[0, 1, 2], [3, 4, 5]]] * 2


def test_importing_the_readers_loads_no_heavy_library():
    code = "import sys, datc.readers; assert not {'torch', 'sklearn', 'sktime'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("attributes", "rows"),
    [
        (["a real", "b real", "target numeric"], "1,2,7\n3,4,8"),
        (["kind {7,8}", "a real", "b real"], "7,1,2\n8,3,4"),
        (["'the id' string", "a real", "b real", "c {7,8}"], "'x, y',1,2,7\nz,3,4,8"),
    ],
)
def test_the_class_of_an_arff_file_is_no_step(read, attributes, rows):
    header = "".join(f"@ATTRIBUTE {each}\n" for each in attributes)
    data = read(f"@relation r\n{header}@data\n{rows}", "a.arff")
    assert (data.X[:, 0].tolist(), data.y.tolist()) == ([[1, 2], [3, 4]], [7, 8])
    assert data.ids[0] == ("x, y" if "z" in rows else "0")


def test_a_numeric_class_of_any_name_after_numbered_steps(read):
    header = "".join(
        f"@attribute {name} numeric\n" for name in ("att1", "att2", "att3", "moisture")
    )
    data = read(f"@relation r\n{header}@data\n1,2,3,7\n4,5,6,8", "a.arff")
    assert (data.X.shape, data.y.tolist()) == ((2, 1, 3), [7, 8])


def test_tsf(read):
    header = "@attribute series_name string\n@attribute start_timestamp date\n@frequency hourly"
    rows = "T1:2020-01-01 06-00-00:1,?,3\nT2:2021-01-01 00-00-00:4,5"
    data = read(f"# About\n@relation r\n{header}\n@data\n{rows}", "a.tsf")
    assert data.ids.tolist() == ["T1", "T2"]
    assert_array_equal(np.hstack(data.X), [[1, nan, 3, 4, 5]])
    assert data.times[0][1] == datetime(2020, 1, 1, 7)


def test_matlab(tmp_path):
    def saved(variables, **options):
        savemat(tmp_path / "a.mat", variables)
        return read_series(tmp_path / "a.mat", **options)

    X = np.arange(60.0).reshape(3, 20)
    data = saved({"val": X, "y": [1, 2, 1], "Fs": 50, "t": np.arange(20)})
    assert (data.y.tolist(), data.times.rate) == ([1, 2, 1], 50)
    for same in (data, saved({"trial": {"eeg": X.T}}), saved({"a": X, "b": -X}, value_columns="a")):
        assert_array_equal(same.X[:, 0], X)
    cells = saved({"runs": np.array([X, X[:, :9], None], object)[:2]})
    assert [series.shape for series in cells.X] == [(3, 20), (3, 9)]
    with pytest.raises(ValueError, match=r"'a', 'b'.*--value-columns"):
        saved({"a": X, "b": X})
