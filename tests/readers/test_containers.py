"""MATLAB, HDF5, NetCDF, TDMS and JSON, and the objects of xarray and MNE."""

import json
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

from datc import cut_windows, read_series

h5py, xr, nptdms = map(pytest.importorskip, ("h5py", "xarray", "nptdms"))
WALKS = np.random.default_rng(0).normal(size=(12, 500)).cumsum(axis=1).round(3)
HOURS = pd.date_range("2024-01-01", periods=48, freq="h")
TWO = WALKS[:2, :48]


def cells(*arrays):
    return np.array([*arrays, None], object)[:-1]


def structs(**fields):
    return np.array(list(zip(*fields.values(), strict=True)), [(name, object) for name in fields])


def save_73(path, variables):
    """As MATLAB lays it out: columns first, with references for cells and for arrays of structs."""

    def put(group, name, value):
        if isinstance(value, dict):
            for key, each in value.items():
                put(group.require_group(name), key, each)
            return group[name]
        array = np.atleast_2d([*map(ord, value)] if isinstance(value, str) else value)
        if array.dtype.names:
            return put(group, name, {key: array[key] for key in array.dtype.names})
        kind = "char" if isinstance(value, str) else "cell" if array.dtype == object else "double"
        if kind == "cell":
            kept = file.require_group("#refs#")
            refs = [
                put(kept, f"{group.name}{name}{i}".replace("/", ""), c).ref
                for i, c in enumerate(array.flat)
            ]
            array = np.array([refs], h5py.ref_dtype)
        group.create_dataset(name, data=array.T).attrs["MATLAB_class"] = np.bytes_(kind)
        return group[name]

    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            put(file, name, value)
    with open(path, "rb+") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


@pytest.fixture(params=[savemat, save_73], ids=["7", "7.3"])
def mat(request, tmp_path):
    def save_and_read(variables, **options):
        request.param(tmp_path / "a.mat", variables)
        return read_series(tmp_path / "a.mat", **options)

    return save_and_read


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"ecg": WALKS.T, "fs": 500}, WALKS[None]),
        ({"val": WALKS, "Fs": 500, "gain": np.ones(12)}, WALKS[None]),
        ({"ecg": WALKS.T, "t": np.arange(500) / 500}, WALKS[None]),
        ({"X": WALKS[None, :3], "fs": 500}, WALKS[None, :3]),
        ({"X": WALKS.T, "y": np.arange(12), "fs": 500}, WALKS[:, None]),
        ({"x": WALKS[0], "y": WALKS[1], "z": WALKS[2], "dt": 0.002}, WALKS[None, :3]),
        ({"y": WALKS[0, :, None], "Fs": 500}, WALKS[None, :1]),
        (
            {
                "eeg": {
                    "data": WALKS.reshape(4, 3, 500).transpose(1, 2, 0),
                    "srate": 500,
                    "labels": [1, 2, 1, 2],
                }
            },
            WALKS.reshape(4, 3, 500),
        ),
    ],
)
def test_a_rate_times_or_labels_show_the_axes_of_a_matrix(mat, variables, expected):
    data = mat(variables)
    assert_array_equal(data.X, expected)
    assert data.times.rate == pytest.approx(500)


def test_without_a_rate_a_recording_shows_by_rows_that_follow_each_other(mat):
    assert mat({"ecg": WALKS.T}).X.shape == (1, 12, 500)
    assert mat({"beats": np.diff(WALKS).T}).X.shape == (499, 1, 12)
    data = mat(
        {"emg": WALKS.T, "stimulus": np.arange(500) // 250}, label_column="stimulus", window=250
    )
    assert data.y.tolist() == [0, 1]


def test_a_vague_rate_and_labels_of_one_bit_each(mat):
    data = mat({"X": WALKS, "Y": np.eye(3)[np.arange(12) % 3], "rate": 25, "sr": 8000})
    assert (data.times.rate, data.y.tolist()) == (8000, [0, 1, 2] * 4)


def test_the_layout_overrules_the_guess(mat):
    assert mat({"a": WALKS, "fs": 500}, layout="rows").X.shape == (12, 1, 500)
    assert mat({"a": WALKS.T}, layout="long").X.shape == (1, 12, 500)


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_cells_are_turned_alike(mat, turn):
    runs = WALKS[:6], WALKS[:6, :4], WALKS[:6, :6]
    for found, saved in zip(mat({"runs": cells(*map(turn, runs))}).X, runs, strict=True):
        assert_array_equal(found, saved)


def test_an_array_of_structs_has_a_series_in_each(mat):
    trials = structs(
        signal=[WALKS[:3].T, WALKS[:3, :90].T], label=["walk", "sit"], fs=[50, 50], name=["p", "q"]
    )
    data = mat({"trials": trials})
    assert [series.shape for series in data.X] == [(3, 500), (3, 90)]
    assert (data.y.tolist(), data.ids.tolist(), data.times.rate) == (
        ["walk", "sit"],
        ["p", "q"],
        50,
    )
    axes = mat({"s": structs(ax=[WALKS[0], WALKS[1, :9]], ay=[WALKS[2], WALKS[3, :9]])})
    assert (axes.channels, axes.lengths.tolist()) == (["ax", "ay"], [500, 9])


def test_a_folder_of_matlab_files_has_a_recording_in_each(tmp_path):
    for number in 97, 105:
        drive, fan = WALKS[:2, : 4 * number, None]
        variables = {f"X{number}_DE": drive, f"X{number}_FE": fan, "RPM": 1797, "fs": 12_000}
        savemat(tmp_path / f"{number}.mat", variables | {"label": f"fault {number}"})
    data = read_series(tmp_path)
    assert (data.ids.tolist(), data.y.tolist()) == (["97", "105"], ["fault 97", "fault 105"])
    assert data.times.rate == 12_000
    assert_allclose(data.X[1], WALKS[:2, :420], atol=1e-5)


def hdf5(path, arrays, attributes=(), **options):
    with h5py.File(path, "w") as file:
        for name, array in arrays.items():
            file[name] = array
        for name, key, value in attributes:
            file[name].attrs[key] = value
    return read_series(path, **options)


def test_hdf5(tmp_path):
    path = tmp_path / "a.h5"
    data = hdf5(path, {"set/X": WALKS, "set/labels": [b"a", b"b"] * 6})
    assert (data.X.shape, data.y[:2].tolist()) == ((12, 1, 500), ["a", "b"])
    data = hdf5(path, {"acc": WALKS[:3].T}, [("acc", "sampling_rate", 50)])
    assert (data.X.shape, data.times.rate) == ((1, 3, 500), 50)
    groups = {f"run{n}/emg": WALKS[:2, : 10 * n] for n in (10, 2)}
    data = hdf5(path, groups, [("run10", "label", "grip"), ("run2", "label", "rest")])
    assert (data.ids.tolist(), data.y.tolist()) == (["run2", "run10"], ["rest", "grip"])
    assert hdf5(path, {"trial_1": WALKS[0], "trial_2": WALKS[1, :20]}).lengths.tolist() == [500, 20]
    rows = np.rec.fromarrays([1.7e9 + np.delete(np.arange(49), 5), *TWO], names="time,a,b")
    data = hdf5(path, {"table": rows})
    assert (data.channels, data.times.unit) == (["a", "b"], "us")
    assert_array_equal(data.X[0], np.insert(TWO, 5, np.nan, axis=1))
    data = hdf5(path, {"run": WALKS[:3, :50], "sit": WALKS[:3, :60], "walk": WALKS[:3, :70]})
    assert (data.ids[1], data.channels[0], data.lengths[1]) == ("sit", "channel 1", 60)
    stamped = hdf5(path, {"time": HOURS.astype(str).to_numpy("S"), "a": TWO[0]})
    assert_array_equal(stamped.times[0], HOURS)
    parts = {"train/X": WALKS, "test/X": WALKS[:5]}
    with pytest.raises(ValueError, match=r"'test\.X', 'train\.X'.*--value-columns"):
        hdf5(path, parts)
    assert len(hdf5(path, parts, value_columns="test/X")) == 5


@pytest.mark.parametrize("engine", ["scipy", "h5netcdf"])
def test_netcdf_has_a_series_for_each_station(tmp_path, engine):
    variables = {
        "air": (("time", "station"), TWO.T, {"units": "K"}),
        "soil": (("station", "time"), -TWO, {"units": "K"}),
        "air_qc": (("time", "station"), np.zeros((48, 2))),
        "height": ("station", [2.0, 3.0]),
    }
    whole = xr.Dataset(variables, {"time": HOURS, "station": ["north", "south"]})
    whole.drop_isel(time=7).to_netcdf(tmp_path / "a.nc", engine=engine)
    data = read_series(tmp_path / "a.nc")
    assert (data.ids.tolist(), data.channels, data.units) == (
        ["north", "south"],
        ["air", "soil"],
        ["K"] * 2,
    )
    assert_array_equal(data.X[:, 1], np.where(np.arange(48) == 7, np.nan, -TWO))
    if engine == "h5netcdf":
        whole.to_netcdf(tmp_path / "b.nc", engine=engine, group="observed")
        assert read_series(tmp_path / "b.nc").X.shape == (2, 2, 48)
    days = read_series(tmp_path / "a.nc", window="1D", value_columns="soil")
    assert (days.X.shape, days.ids[3]) == ((4, 1, 24), "south/2024-01-02")


def test_xarray_objects_are_recordings():
    array = xr.DataArray(TWO.T, {"time": HOURS, "channel": ["a", "b"]})
    for given in array, array.T, array.to_dataset("channel"), [array], {"0": array}:
        data = cut_windows(given, "1D")
        assert (data.channels, data.ids[1]) == (["a", "b"], "0/2024-01-02")
        assert_array_equal(data.X[1], TWO[:, 24:])
    assert cut_windows(xr.DataArray(TWO), 24).X.shape == (2, 2, 24)


def test_an_mne_raw_is_a_recording_with_its_annotations():
    mne = pytest.importorskip("mne")
    info = mne.create_info(["Fz", "Cz", "STI"], 100, ["eeg", "eeg", "stim"])
    raw = mne.io.RawArray(WALKS[:3], info, verbose=False)
    raw.set_annotations(mne.Annotations([0, 3], [3, 2], ["W", "N1"])).crop(1)
    for given in raw, {"night": raw}:
        data = cut_windows(given, "1s")
        assert (data.channels, data.y.tolist()) == (["Fz", "Cz"], ["W", "W", "N1", "N1"])
        assert_array_equal(data.X[0], WALKS[:2, 100:200])


def test_tdms(tmp_path):
    def read(*channels):
        with nptdms.TdmsWriter(tmp_path / "a.tdms") as writer:
            writer.write_segment([nptdms.ChannelObject(*each) for each in channels])
        return read_series(tmp_path / "a.tdms")

    wave = {"wf_increment": 0.001, "unit_string": "V", "wf_start_time": np.datetime64("2024-01-01")}
    data = read(*((run, f"ai{n}", WALKS[n], wave) for run in "ab" for n in range(2)))
    assert (data.ids.tolist(), data.channels, data.units) == (["a", "b"], ["ai0", "ai1"], ["V"] * 2)
    assert data.times[0][1] == np.datetime64("2024-01-01T00:00:00.001")
    data = read(("rig", "Time", np.arange(500) / 50), ("rig", "load", WALKS[0]), ("x", "y", TWO[0]))
    assert (data.channels, data.times.rate) == (["load"], 50)
    assert_allclose(data.X[0, 0], WALKS[0], atol=1e-5)


FRAME = pd.DataFrame({"time": HOURS.astype(str), "a": TWO[0], "b": TWO[1]})
UNIX = HOURS.as_unit("s").asi8.tolist()


def pairs(name):
    return zip(UNIX, FRAME[name], strict=True)


@pytest.mark.parametrize(
    "text",
    [
        *(FRAME.to_json(orient=form) for form in ("records", "split", "columns", "index", "table")),
        *(FRAME.set_index("time").to_json(orient=form) for form in ("split", "columns", "index")),
        FRAME.to_json(orient="records", lines=True),
        json.dumps({"lat": 5, "units": {"a": "K"}, "hourly": FRAME.to_dict("list")}),
        json.dumps([{"dateTime": t, "value": {"a": a, "b": b}} for t, a, b in FRAME.to_numpy()]),
        json.dumps([{"ts": t, "acc": [a, b]} for t, a, b in zip(UNIX, *TWO, strict=True)]),
        json.dumps({n: [{"t": t, "v": v} for t, v in pairs(n)] for n in "ab"}),
        json.dumps([{"target": n, "datapoints": [(v, t) for t, v in pairs(n)]} for n in "ab"]),
        json.dumps([[{"entity_id": n, "state": v, "ts": t} for t, v in pairs(n)] for n in "ab"]),
        json.dumps({"results": [{"series": [
            {"tags": {"host": n}, "columns": ["time", "v"], "values": [*pairs(n)]} for n in "ab"
        ]}]}),
        json.dumps({"data": {"result": [
            {"metric": {"job": "x", "host": n}, "values": [(t, str(v)) for t, v in pairs(n)]}
            for n in "ab"
        ]}}),
    ],
    ids=lambda text: text[:30],
)  # fmt: skip
def test_json_in_its_usual_forms(read, text):
    data = read(text, "a.json")
    assert_allclose(np.reshape(data.X, (2, 48)), TWO)
    assert_array_equal(data.times[0], HOURS)


def test_json_without_times(read):
    rows = [{"id": n, "label": n * 2, "values": [*row]} for n, row in zip("ab", TWO, strict=True)]
    data = read(json.dumps(rows), "a.json")
    assert (data.ids.tolist(), data.y.tolist()) == (["a", "b"], ["aa", "bb"])
    for same in data, read(json.dumps(TWO.tolist()), "a.json"):
        assert_allclose(same.X[:, 0], TWO)
    with pytest.raises(ValueError, match="no list of readings"):
        read('{"error": "expired"}', "a.json")


@pytest.mark.parametrize("suffix", ["h5", "nc", "tdms", "wav", "json"])
@pytest.mark.parametrize("content", [b"", b"\x89HDF\r\n", bytes(range(256)) * 4])
def test_a_damaged_file_is_refused_in_one_line(read, suffix, content):
    with pytest.raises(ValueError, match=rf"^a\.{suffix}: [^\n]+$"):
        read(content, f"a.{suffix}")


@pytest.mark.parametrize(("suffix", "name"), [("h5", "h5py"), ("nc", "xarray"), ("tdms", "nptdms")])
def test_without_the_extra_the_message_names_it(read, monkeypatch, suffix, name):
    monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(ValueError, match=r"datc\[science\]"):
        read(b"x", f"a.{suffix}")


@pytest.mark.parametrize(("frequency", "step"), [("4_seconds", "4s"), ("15_minutes", "15min")])
def test_monash_frequencies_that_count(read, frequency, step):
    header = f"@attribute name string\n@attribute start date\n@frequency {frequency}\n@data\n"
    assert read(f"{header}a:2020-01-01 06-00-00:1,2,3", "a.tsf").times.describe_step() == step
