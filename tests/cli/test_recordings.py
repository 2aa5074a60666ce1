"""Cutting recordings, and reading a later file in the same way without being told."""

import re
from pathlib import Path

import machines
import numpy as np
import pandas as pd
import pytest
from scipy.io import wavfile

from datc import DeepActiveTimeSeriesClustering, Interview, read_series

PEAKS = {"early": 7, "late": 16}  # 16:00 in Tokyo is 7:00 in UTC


@pytest.fixture
def days(write_meters):
    """meters.csv, with a log and a model in which its local days are named after their meters."""
    write_meters("meters.csv", PEAKS, days=20)
    data = read_series("meters.csv", window="1D", timezone="Asia/Tokyo", quiet=True)
    model = DeepActiveTimeSeriesClustering(budget=6, random_state=0)
    interview = Interview(model, data, log="meters.answers.db", who="person")
    while question := interview.ask():
        interview.tell(question, question.a.id.partition("/")[0])
    interview.finish().save("model.datc")


def share_right(run):
    return np.mean([row["name"] == row["recording"] for row in run.rows])


@pytest.mark.parametrize("step", ["h", "15min"])
def test_predict_reads_and_cuts_as_the_model_did(datc, days, write_meters, step):
    write_meters("new.csv", PEAKS, step, seed=1)
    run = datc("predict model.datc new.csv")
    assert len(run.rows) == 16
    assert share_right(run) > 0.9
    assert "From model.datc: --window 1D --timezone Asia/Tokyo" in run.err
    assert ("resampled" in run.err) == (step != "h")


def test_an_option_given_again_wins(datc, days):
    run = datc("predict model.datc meters.csv --timezone UTC")
    assert run.rows[0]["start"] == "2023-12-31"
    assert "From model.datc: --window 1D\n" in run.err


def test_a_coarser_file_is_refused(datc, days, write_meters):
    write_meters("new.csv", PEAKS, "3h")
    run = datc("predict model.datc new.csv")
    assert (run.status, run.rows) == (1, None)
    assert "new.csv: It has a step of 3h, and the model was fitted on 1h" in run.err


def test_series_that_are_cut_already_need_no_window(datc, days):
    np.save("days.npy", read_series("meters.csv", window="1D", timezone="Asia/Tokyo").X)
    assert "--redetect sets that aside" in datc("predict model.datc days.npy").err
    run = datc("predict model.datc days.npy --redetect")
    assert [row["name"] for row in run.rows] == ["early"] * 20 + ["late"] * 20


def test_a_log_gives_the_reading_too(datc, days):
    run = datc("cluster meters.csv --answers meters.answers.db")
    assert "Used 6 answers" in run.out
    assert (len(run.rows), share_right(run)) == (40, 1)


def write_walk(path, rate):
    """A minute of slow steps, one of quick ones, and one of slow ones again."""
    seconds = np.arange(180 * rate) / rate
    rng = np.random.default_rng(0)
    pace = np.where(seconds // 60 == 1, 2.6, 1.1) * rng.normal(1, 0.05, 180).repeat(rate)
    turns = 2 * np.pi * np.cumsum(pace) / rate
    values = np.sin(turns) + rng.normal(0, 0.1 * (rate / 20) ** 0.5, len(pace))
    times = pd.Timestamp("2024-05-01 10:00") + pd.to_timedelta(seconds, "s").round("ms")
    pd.DataFrame({"time": times, "force": values.round(3)}).to_csv(path, index=False)


def minutes(path):
    table = pd.read_csv(path, parse_dates=["start", "end"])
    assert list(table) == ["recording", "start", "end", "cluster", "name", "confidence"]
    ends = [*table["start"], table["end"].iloc[-1]]
    return [(end - pd.Timestamp("2024-05-01 10:00")).total_seconds() / 60 for end in ends]


def test_the_window_proposed_for_a_recording_leads_to_its_stretches(datc):
    write_walk("walk.csv", 20)
    refusal = datc("cluster walk.csv")
    assert (refusal.status, refusal.rows) == (1, None)
    proposal = re.search(r"add (--window .*)", refusal.err)[1]
    assert datc(f"cluster walk.csv {proposal} -k 2 --segments s.csv").status == 0
    assert minutes("s.csv") == pytest.approx([0, 1, 2, 3], abs=0.03)


def test_windows_of_steps_keep_their_duration_at_another_rate(datc):
    write_walk("walk.csv", 20)
    write_walk("finer.csv", 40)
    fitted = datc("cluster walk.csv --window 40 --stride 10 -k 2 --save model.datc")
    run = datc("predict model.datc finer.csv --segments s.csv")
    assert len(run.rows) == len(fitted.rows)
    assert (
        np.mean([a["cluster"] == b["cluster"] for a, b in zip(run.rows, fitted.rows, strict=True)])
        > 0.95
    )
    assert minutes("s.csv")[-1] == pytest.approx(3, abs=0.03)


def test_beats_are_found_in_an_array_with_a_rate(datc):
    events, signal = np.arange(60, 4000, 80), np.random.default_rng(0).normal(0, 0.01, 4000)
    for event in events:
        signal += np.exp(-(((np.arange(4000) - event) / 3) ** 2))
    np.save("beats.npy", signal)
    assert datc("cluster beats.npy --at peaks --rate 100 -k 2 --segments s.csv").status == 0
    table = pd.read_csv("s.csv")
    assert table["event"].to_numpy() == pytest.approx(events / 100, abs=0.03)
    labels = pd.read_csv("labels.csv")
    assert labels["event"].tolist() == table["event"].tolist()
    assert labels["start"].to_numpy() == pytest.approx(table["event"] - 1.25 * 0.8)


def test_a_recording_with_a_row_for_each_step_is_pointed_out(datc):
    np.save("steps.npy", np.sin(np.arange(300)[:, None] / 4 + np.arange(3)))
    assert "If so, add --layout long" in datc("cluster steps.npy").err
    assert "It holds one recording" in datc("cluster steps.npy --layout long").err


def test_a_machine_is_cut_into_the_cycles_that_are_proposed(datc):
    def write(path, seed, step):
        values, runs = machines.fridge(np.random.default_rng(seed))
        values = values.repeat(10 // step).round(1)
        times = pd.date_range("2024-05-01", periods=len(values), freq=f"{step}s")
        pd.DataFrame({"time": times, "w": values}).to_csv(path, index=False)
        return [str(time) for time in times[runs[:, 0] * 10 // step]]

    starts, later = write("fridge.csv", 0, 10), write("later.csv", 1, 5)
    assert "add --at cycles" in datc("cluster fridge.csv").err
    run = datc("cluster fridge.csv --at cycles --segments s.csv --save m.datc --report r.html")
    assert pd.read_csv("s.csv")["start"].tolist() == starts
    assert [row["start"] for row in run.rows] == starts
    assert "of 14 cycles" in Path("r.html").read_text("utf-8")
    run = datc("predict m.datc later.csv")
    assert [row["start"] for row in run.rows] == later


def test_min_duration_goes_with_the_model(datc):
    write_walk("walk.csv", 20)
    datc("cluster walk.csv --window 2s -k 4 --min-duration 25s --segments a.csv --save m.datc")
    datc("predict m.datc walk.csv --segments b.csv")
    for path in "a.csv", "b.csv":
        assert 60 * np.diff(minutes(path)).min() >= 25


@pytest.mark.parametrize(
    ("names", "step"), [("acc_x acc_y acc_z", "20ms"), ("Flow Current", "1h"), ("a b c d e", "1s")]
)
def test_the_channels_of_one_recording_are_not_clustered_unasked(datc, names, step):
    times = pd.date_range("2024-05-01", periods=400, freq=step, name="time")
    values = np.random.default_rng(0).normal(size=(400, len(names.split()))).round(2)
    pd.DataFrame(values, times, names.split()).to_csv("one.csv")
    for command in ("cluster one.csv", "label one.csv"):
        refusal = datc(command)
        assert refusal.status == 1
    proposal = re.search(r"add (--window .*)", refusal.err)[1]
    assert {row["recording"] for row in datc(f"cluster one.csv -k 2 {proposal}").rows} == {"0"}
    rows = datc("cluster one.csv -k 2 --layout columns").rows
    assert [row["id"] for row in rows] == names.split()


def test_cycles_are_proposed_for_several_machines_too(datc):
    runs = [machines.fridge(np.random.default_rng(seed))[0][:3500].round(1) for seed in range(3)]
    times = pd.date_range("2024-05-01", periods=3500, freq="3min", name="time")
    pd.DataFrame(dict(zip("abc", runs, strict=True)), times).to_csv("fridges.csv")
    assert "add --at cycles" in datc("cluster fridges.csv --layout columns").err


def test_a_folder_of_short_sounds_is_clustered_as_it_is(datc, tmp_path):
    (tmp_path / "sounds").mkdir()
    for number in range(8):
        tone = np.sin(np.arange(6000) * (0.05, 0.6)[number % 2] + number)
        wavfile.write(tmp_path / "sounds" / f"{number}.wav", 8000, tone)
    run = datc("cluster sounds -k 2")
    assert [row["cluster"] == run.rows[0]["cluster"] for row in run.rows] == [True, False] * 4
    assert "--window" not in run.err
