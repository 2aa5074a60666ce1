"""WFDB and EDF, written by their own libraries."""

import datetime
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from datc import read_series

wfdb, edfio = pytest.importorskip("wfdb"), pytest.importorskip("edfio")
BEATS = np.arange(100, 4000, 200)
PULSES = np.exp(-((np.arange(4000) % 200 - 100) ** 2) / 12)


def write_record(folder, name="rec", leads=("MLII", "V1"), **more):
    values = np.column_stack([PULSES, -PULSES / 2])
    wfdb.write_signals(
        folder / name, values, fs=250, kind="physical", formats=["16"] * 2,
        channel_names=list(leads), units=["mV"] * 2, **more,
    )  # fmt: skip
    steps, symbols = np.append(5, BEATS), ["+", *"NNNV" * 5]
    wfdb.write_annotations(folder / f"{name}.atr", wfdb.Annotation(name, "atr", steps, symbols))
    return folder / f"{name}.hea"


def write_edf(path, **more):
    steps = np.arange(1000.0)
    signals = [
        edfio.EdfSignal(np.sin(steps / 5), 100, label="EEG", physical_dimension="uV"),
        edfio.EdfSignal(steps[::10] / 100, 10, label="Resp"),
    ]
    stages = [edfio.EdfAnnotation(0, 4, "wake"), edfio.EdfAnnotation(4, 4, "deep")]
    edfio.Edf(signals, annotations=stages, **more).write(path)
    return path


@pytest.mark.parametrize("suffix", [".hea", ".dat", ".atr"])
def test_a_wfdb_record_has_its_units_seconds_and_beats(tmp_path, suffix):
    data = read_series(write_record(tmp_path).with_suffix(suffix))
    assert (data.ids.tolist(), data.channels, data.units) == (["rec"], ["MLII", "V1"], ["mV"] * 2)
    assert_allclose(data.X[0, 0], PULSES, atol=1e-3)
    assert data.times[0][250] == 1
    assert data.annotations[0].steps.tolist() == BEATS.tolist()


@pytest.mark.parametrize("at", ["annotations", "peaks"])
def test_beats_take_their_labels_from_the_annotations(tmp_path, at):
    data = read_series(write_record(tmp_path), at=at)
    assert data.windows.events.tolist() == BEATS.tolist()
    assert data.y.tolist() == list("NNNV" * 5)
    assert data.reading["window"] == ["1s", "0.48s"]


def test_a_folder_of_records_has_the_channels_that_they_share(tmp_path):
    write_record(tmp_path, "a")
    write_record(tmp_path, "b", ("V5", "MLII"))
    data = read_series(tmp_path)
    assert (data.ids.tolist(), data.channels) == (["a", "b"], ["MLII"])
    assert_allclose(data.X[1][0], -PULSES / 2, atol=1e-3)
    assert "left out 'V1', 'V5'" in data.description


def test_channels_are_chosen_by_name_or_position(tmp_path):
    path = write_record(tmp_path)
    assert read_series(path, value_columns="v1,1").channels == ["V1", "MLII"]
    with pytest.raises(ValueError, match=r"no channel 'II'\. Choose from 'MLII', 'V1'"):
        read_series(path, value_columns="II")


def test_edf_brings_its_channels_to_one_rate_and_its_stages_label_the_windows(tmp_path):
    started = {
        "recording": edfio.Recording(startdate=datetime.date(2024, 5, 1)),
        "starttime": datetime.time(22, 30),
    }
    data = read_series(write_edf(tmp_path / "night.edf", **started), window="2s")
    assert data.y.tolist() == ["wake", "wake", "deep", "deep", None]
    assert data.ids[1] == "night/2024-05-01T22:30:02"
    assert data.units == ["uV", None]
    assert_allclose(data.X[1, 1], np.arange(200, 400) / 100, atol=1e-3)
    assert "'Resp' interpolated to 100 steps a second" in data.description
    assert read_series(write_edf(tmp_path / "undated.edf")).times[0][100] == 1


@pytest.mark.parametrize(("name", "library"), [("a.hea", "wfdb"), ("a.edf", "edfio")])
def test_without_the_extra_the_message_names_it(tmp_path, monkeypatch, name, library):
    (tmp_path / name).write_bytes(b"x")
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ValueError, match=r"datc\[signals\]"):
        read_series(tmp_path / name)


@pytest.mark.parametrize("name", ["a.hea", "a.edf", "a.bdf"])
@pytest.mark.parametrize("content", [b"", b"time,value\n1,2\n", bytes(range(256)) * 4])
def test_a_file_that_is_not_what_its_suffix_says_is_called_so(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match="cannot be read as"):
        read_series(tmp_path / name)


def test_a_header_without_its_signal_file_names_that_file(tmp_path):
    path = write_record(tmp_path)
    path.with_suffix(".dat").unlink()
    with pytest.raises(ValueError, match=r"needs rec\.dat"):
        read_series(path)
