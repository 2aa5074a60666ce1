"""WFDB and EDF, written by their own libraries."""

import datetime
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.io import wavfile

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


def write_hypnogram(path, marks, **more):
    edfio.Edf([], annotations=[edfio.EdfAnnotation(*mark) for mark in marks], **more).write(path)
    return path


def write_night(path, seconds=10, **more):
    edfio.Edf([edfio.EdfSignal(np.sin(np.arange(10.0 * seconds)), 10, label="EEG")], **more).write(
        path
    )
    return path


def started(hour, minute=0, second=0):
    day = edfio.Recording(startdate=datetime.date(2024, 5, 1))
    return {"recording": day, "starttime": datetime.time(hour, minute, second)}


def test_wfdb_with_several_rates_keeps_every_sample_of_the_fastest(tmp_path):
    fast, slow = np.tile([1.0, -1.0], 200), np.linspace(0, 1, 100)  # averaged, `fast` is flat
    wfdb.write_signals(
        tmp_path / "rec", [fast, slow], fs=125, kind="physical", formats=["16"] * 2,
        channel_names=["ECG", "ABP"], units=["mV", "mmHg"], samples_per_frame=[4, 1],
        annotations={"atr": wfdb.Annotation("rec", "atr", np.array([10]), ["N"])},
    )  # fmt: skip
    data = read_series(tmp_path / "rec.hea")
    assert (data.times.rate, data.annotations[0].steps.tolist()) == (500, [40])
    assert_allclose(data.X[0, 0], fast, atol=1e-3)
    assert_allclose(data.X[0, 1, ::4], slow, atol=1e-3)


def test_a_record_in_segments_of_varying_layout_is_one_recording(tmp_path):
    for name, leads in ("rec_1", ["II", "V"]), ("rec_2", ["V"]):
        wfdb.write_signals(
            tmp_path / name, np.tile(PULSES[:400, None], len(leads)), fs=250, kind="physical",
            formats=["16"] * len(leads), channel_names=leads, units=["mV"] * len(leads),
        )  # fmt: skip
    signals = "".join(f"~ 0 200/mV 16 0 0 0 0 {lead}\n" for lead in ("II", "V"))
    (tmp_path / "rec_0.hea").write_text(f"rec_0 2 250 0\n{signals}")
    (tmp_path / "rec.hea").write_text("rec/4 2 250 900\nrec_0 0\nrec_1 400\n~ 100\nrec_2 400\n")
    data = read_series(tmp_path)
    assert (data.ids.tolist(), data.X.shape) == (["rec"], (1, 2, 900))
    assert np.isnan(data.X[0]).sum(axis=1).tolist() == [500, 100]


def test_rhythms_label_the_steps_and_another_annotator_can_be_chosen(tmp_path):
    path = write_record(tmp_path)
    steps, notes = np.array([0, 100, 2000]), ["(N\0", "", "(AFIB"]
    rhythms = wfdb.Annotation("rec", "atr", steps, ["+", "V", "+"], aux_note=notes)
    wfdb.write_annotations(tmp_path / "rec.atr", rhythms)
    wfdb.write_annotations(tmp_path / "rec.qrs", wfdb.Annotation("rec", "qrs", BEATS, ["N"] * 20))
    assert read_series(path, window=1000).y.tolist() == ["N", "N", "AFIB", "AFIB"]
    assert read_series(path, at="annotations", window=50).y.tolist() == ["V"]
    for data in read_series(tmp_path / "rec.qrs"), read_series(tmp_path, label_column="qrs"):
        assert data.annotations[0].steps.tolist() == BEATS.tolist()
        assert data.step_labels[1].tolist() == ["AFIB", "N"]


def test_a_folder_is_read_by_its_commonest_format(tmp_path):
    write_edf(tmp_path / "night.edf")
    for name in "README.txt", "night-labels.csv", "night.txt":
        (tmp_path / name).write_text("1\n2\n3\n")
    assert read_series(tmp_path).ids.tolist() == ["night"]
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("1\n2\n3\n")
    data = read_series(tmp_path)
    assert data.ids[:2].tolist() == ["a", "b"]
    assert "'night.edf'" in data.description


@pytest.mark.parametrize("stages", [("Sleep stage W", "Sleep stage 2"), ("Wach", "Tief")])
@pytest.mark.parametrize("event", [(2, 5, "Apnea"), (4.5, 1, "Arousal")])
def test_an_event_does_not_overwrite_a_stage(tmp_path, stages, event):
    marks = [(0, 4, stages[0]), (4, 4, stages[1]), event, (8, 2, "Sleep stage ?")]
    path = write_night(tmp_path / "a.edf", annotations=[edfio.EdfAnnotation(*m) for m in marks])
    assert read_series(path, window="1s").y.tolist() == [*np.repeat(stages, 4), None, None]
    assert event[2] in read_series(path).annotations[0].labels


def test_each_night_takes_its_labels_from_the_hypnogram_beside_it(tmp_path):
    for night, scorer, stage in ("SC4001E", "C", "W"), ("SC4002E", "H", "R"):
        write_night(tmp_path / f"{night}0-PSG.edf", **started(22))
        marks = [(0, 4, stage), (4, 40, "N2")]
        write_hypnogram(tmp_path / f"{night}{scorer}-Hypnogram.edf", marks, **started(22, 0, 2))
    assert read_series(tmp_path, window="2s").y.tolist() == [
        *(None, "W", "W", "N2", "N2"),
        *(None, "R", "R", "N2", "N2"),
    ]
    for name in "SC4002E0-PSG.edf", "SC4002EH-Hypnogram.edf":
        data = read_series(tmp_path / name, window="2s")
        assert (data.windows.recordings[0], data.y[1]) == ("SC4002E0-PSG", "R")
    with pytest.raises(ValueError, match=r"no signals.*--known"):
        read_series(write_hypnogram(tmp_path / "other.edf", [(0, 4, "W")]))


@pytest.mark.parametrize("blank", [b" " * 8, b" " * 16, b"00.00.0000.00.00"])
@pytest.mark.parametrize("write", [write_edf, write_night])
def test_an_edf_with_a_blank_date_counts_seconds(tmp_path, write, blank):
    content = bytearray((path := write(tmp_path / "a.edf")).read_bytes())
    content[88 : 168 + len(blank)] = b" " * 80 + blank
    path.write_bytes(content)
    assert read_series(path).times.is_elapsed


TONE = np.sin(np.arange(800) * 2 * np.pi / 40) / 2


@pytest.mark.parametrize(
    "samples",
    [
        (TONE * 2**15).astype("i2"),
        (TONE * 2**31).astype("i4"),
        (TONE * 128 + 128).astype("u1"),
        TONE,
    ],
)
def test_a_wav_file_of_any_depth_runs_from_minus_one_to_one(tmp_path, samples):
    wavfile.write(tmp_path / "a.WAV", 8000, samples)
    data = read_series(tmp_path / "a.WAV")
    assert data.times.rate == 8000
    assert_allclose(data.X[0, 0], TONE, atol=0.01)


def test_a_folder_of_sounds_needs_no_option(tmp_path):
    finer = np.sin(np.arange(1600) * 2 * np.pi / 80) / 2
    sounds = {"dog/10": (8000, TONE), "dog/2": (8000, np.c_[TONE, TONE]), "cat/1": (16_000, finer)}
    for name, (rate, samples) in sounds.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        wavfile.write(tmp_path / f"{name}.wav", rate, samples)
    (tmp_path / "meta.csv").write_text("file,fold\n")
    data = read_series(tmp_path)
    assert (data.ids.tolist(), data.y.tolist()) == (
        ["cat/1", "dog/2", "dog/10"],
        ["cat", "dog", "dog"],
    )
    assert data.times.rate == 8000
    assert_allclose(data.X[:, 0, 20:-20], [TONE[20:-20]] * 3, atol=0.01)
    (tmp_path / "dog" / "3.wav").write_bytes(b"RIFF")
    with pytest.raises(ValueError, match=r"dog/3\.wav: It cannot be read as WAV"):
        read_series(tmp_path)


def test_windows_are_the_epochs_that_were_scored_whenever_the_night_began(tmp_path):
    data = read_series(write_night(tmp_path / "a.edf", 90, **started(22, 13, 17)), window="30s")
    assert (data.windows.first.tolist(), data.ids[1]) == ([0, 300, 600], "a/2024-05-01T22:13:47")
