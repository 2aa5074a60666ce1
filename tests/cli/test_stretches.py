"""Labels out, for other programs and for each reading, and labels in."""

import datetime
import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from datc import DeepActiveTimeSeriesClustering, Interview, cut_windows, read_series, read_stretches
from datc.windows.known import with_stretches

wfdb, edfio, mne = map(pytest.importorskip, ("wfdb", "edfio", "mne"))
RATE, START = 30, datetime.datetime(2024, 5, 1, 22, 30)
IS_FAST = np.repeat([False, True, False, True], 20 * RATE)
WAVE = np.sin(np.cumsum(np.where(IS_FAST, 1.3, 0.3))) + np.random.default_rng(0).normal(
    0, 0.1, 2400
)
SLOW, FAST = "=lent, déjà", "快 (fast)"
CUT = "--window 2s --stride 1s"


@pytest.fixture
def night(datc):
    """night.edf, of which known.csv names the first half."""
    dated = {"recording": edfio.Recording(startdate=START.date()), "starttime": START.time()}
    edfio.Edf([edfio.EdfSignal(WAVE, RATE, label="EEG")], **dated).write("night.edf")
    known = pd.DataFrame({"start": [0, 20], "end": [20, 40], "name": [SLOW, FAST]})
    known.to_csv("known.csv", index=False)


def names(run):
    assert run.status == 0, run.err
    return [row["name"].lstrip("'") for row in run.rows]


def test_other_programs_read_the_stretches_with_the_same_times(datc, night):
    datc(f"cluster night.edf {CUT} --known known.csv --save m.datc")
    for name in "out.csv", "out.edf", "out.ann", "out.json":
        assert datc(f"predict m.datc night.edf --segments {name} --steps steps.csv").status == 0
    table = pd.read_csv("out.csv", parse_dates=["start", "end"])
    start, end = ((table[column] - START).dt.total_seconds() for column in ("start", "end"))
    assert_allclose(start, [0, 20, 40, 60], atol=1.5)

    found = mne.read_annotations("out.edf")
    assert_allclose([found.onset, found.onset + found.duration], [start, end], atol=1e-5)
    assert list(found.description) == [SLOW, FAST] * 2
    assert edfio.read_edf("out.edf").startdatetime == START
    found = wfdb.read_annotations("out.ann")
    changes = np.unique(np.r_[start, end])[:-1]  # the last stretch ends with the record
    assert_allclose(found.sample / found.fs, changes, atol=1e-5)
    assert (set(found.symbol), found.aux_note[0]) == ({"+"}, f"({SLOW}")
    [task] = json.loads(Path("out.json").read_text())
    second = task["predictions"][0]["result"][1]
    assert (second["type"], second["value"]["timeserieslabels"]) == ("timeserieslabels", [FAST])
    assert pd.Timestamp(second["value"]["end"]) == table["end"][1]

    steps = pd.read_csv("steps.csv", parse_dates=["time"])
    assert_allclose((steps["time"] - START).dt.total_seconds(), np.arange(2400) / RATE, atol=1e-6)
    is_change = steps["cluster"].fillna(-1).diff() != 0
    assert_allclose(np.flatnonzero(is_change) / RATE, changes, atol=1e-5)


@pytest.mark.parametrize("suffix", ["csv", "edf", "ann", "json"])
@pytest.mark.parametrize("source", ["night.edf", "two.csv"])
def test_stretches_that_are_written_and_known_give_the_same_labels(datc, night, source, suffix):
    values = np.r_[WAVE, np.where(np.arange(1207) // 200 == 3, np.nan, WAVE[300:1507])]
    times = 100 + np.r_[0:2400, 0:1207] / RATE
    two = pd.DataFrame({"id": ["a/b"] * 2400 + ["c"] * 1207, "time": times, "v": values})
    two.to_csv("two.csv", index=False)
    first = datc(f"cluster {source} {CUT} -k 2 --segments out.{suffix}")
    again = datc(f"cluster {source} {CUT} --known out.{suffix} --seed 1")
    expected = [row["cluster"] and f"cluster {row['cluster']}" for row in first.rows]
    assert names(again) == expected
    assert f"names {sum(map(bool, expected))} of" in again.err


@pytest.mark.parametrize("suffix", ["csv", "ann"])
def test_beats_go_out_and_in_by_their_symbols(datc, suffix):
    beats, kinds = np.arange(100, 4000, 200), ["N", "N", "V", "odd one"] * 5
    values = np.exp(-((np.arange(4000) % 200 - 100) ** 2) / np.repeat([9, 9, 30, 60] * 5, 200))
    np.save("ecg.npy", values)
    pd.DataFrame({"onset": beats / 250 + 0.01, "label": kinds}).to_csv("marks.csv", index=False)
    line = "cluster ecg.npy --rate 250 --at peaks"
    assert names(datc(f"{line} --known marks.csv --segments out.{suffix}")) == kinds
    assert names(datc(f"{line} --known out.{suffix}")) == kinds
    if suffix == "ann":
        found = wfdb.read_annotations("out.ann")
        assert (found.sample.tolist(), found.symbol) == (beats.tolist(), list("NNVQ" * 5))


def test_a_file_can_be_its_own_known_labels(datc):
    labels = np.where(np.arange(2400) < 1200, np.where(IS_FAST, "fast", "slow"), "")
    pd.DataFrame({"v": WAVE, "label": labels}).to_csv("a.csv", index=False)
    run = datc("cluster a.csv --layout long --window 60 --known a.csv")
    assert "names 20 of 40" in run.err
    assert names(run) == np.where(IS_FAST[::60], "fast", "slow").tolist()


def test_what_cannot_be_written_is_refused_before_the_fit(datc, night):
    np.save("plain.npy", WAVE)
    Path("night.atr").write_bytes(b"reference")
    for line, cause in {
        "plain.npy --window 60 --segments a.edf": "--rate",
        f"night.edf {CUT} --segments night.atr": "reference annotations",
        f"night.edf {CUT} --segments known.csv --known known.csv": "would overwrite --known",
    }.items():
        run = datc(f"cluster {line}")
        assert (run.status, run.rows) == (1, None)
        assert cause in run.err


EXPORTS = {
    "Audacity": "4.000000\t10.000000\twalk\n\\\t100.0\t900.0\n12.000000\t16.000000\trun\n",
    "Audacity, in German": "4,000000\t10,000000\twalk\r\n12,000000\t16,000000\trun\r\n",
    "ELAN": "act\t\t00:00:04.000\t4.0\t00:00:10.000\t10.0\t00:00:06.000\t6.0\twalk\n"
    "act\t\t00:00:12.000\t12.0\t00:00:16.000\t16.0\t00:00:04.000\t4.0\trun\n",
    "ELAN, in milliseconds": "act\tP1\t4000\t10000\t6000\twalk\nact\tP1\t12000\t16000\t4000\trun\n",
    "ELAN, with a column for the tier": '"#file:///v.mp4 -- offset: 0"\n\n'
    "Begin Time - msec\tEnd Time - msec\tDuration - msec\tgait\n4000\t10000\t6000\twalk\n"
    "12000\t16000\t4000\trun\n",
    "BORIS, aggregated": "Observation id,Description,Start time,Subject,Behavior,Behavior type,"
    "Start (s),Stop (s)\nobs,x,2000-01-01,cow,walk,STATE,4.0,10.0\n"
    "obs,x,2000-01-01,cow,moo,POINT,5,5\n"
    "obs,x,2000-01-01,cow,run,STATE,12.0,16.0\n",
    "BORIS, tabular": "Observation id,obs,,\nTime offset (s),0,,\n\nTime,Subject,Behavior,Status\n"
    "4.0,,walk,START\n5,,moo,POINT\n10.0,,walk,STOP\n12.0,,run,START\n16.0,,run,STOP\n",
    "BIDS": "onset\tduration\ttrial_type\n4\t6\twalk\n12\t4\trun\n13\tn/a\tbeep\n",
    "a spreadsheet": "Notes;;\nName;From;To\nwalk;01.05.2024 22:30:04;01.05.2024 22:30:10\n"
    "run;01.05.2024 22:30:12;01.05.2024 22:30:16\n;;\n",
    "times of day": "start,stop,label\n22:30:04,22:30:10,walk\n22:30:12,22:30:16,run\n",
    "day numbers": "start,end,name\n45413.937546296,45413.937615741,walk\n"
    "45413.937638889,45413.937685185,run\n",
    "no header": "4,10,walk\n12,16,run\n",
}
EXPECTED = {"walk": [2, 3, 4], "run": [6, 7]}


def known_rows(data, stretches):
    known = pd.Series(with_stretches(None, stretches, data, pd.RangeIndex(len(data))))
    return {name: rows.tolist() for name, rows in known.groupby(known).groups.items()}


@pytest.fixture
def windows(night):
    return read_series("night.edf", window="2s")


@pytest.mark.parametrize("program", EXPORTS)
def test_exports_name_the_same_windows(windows, program):
    Path("export.txt").write_text(EXPORTS[program], encoding="utf-16", newline="")
    assert known_rows(windows, read_stretches("export.txt")) == EXPECTED


def test_frames_may_hold_dates_durations_or_seconds(windows):
    seconds = pd.DataFrame({"start": [4, 12], "end": [10, 16]})
    elapsed = seconds.apply(pd.to_timedelta, unit="s")
    for times in seconds, elapsed, elapsed + START, seconds + pd.Timestamp(START).timestamp():
        assert known_rows(windows, times.assign(recording="night", name=list(EXPECTED))) == EXPECTED


def test_label_studio_s_annotations_outrank_its_predictions(windows):
    def drawn(*regions):
        values = [{"start": a, "end": b, "timeserieslabels": [name]} for a, b, name in regions]
        return [{"result": [{"value": value} for value in values]}]

    task = {
        "data": {"csv": "/data/upload/3/1a2b3c4d-night.csv"},
        "predictions": drawn((0, 80, "x")),
    }
    task["annotations"] = drawn((4, 10, "walk"), (12, 16, "run"))
    Path("export.json").write_text(json.dumps([task]))
    assert known_rows(windows, read_stretches("export.json")) == EXPECTED


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"recording": "other"}, "are of 'other', and the recordings are 'night'"),
        ({"start": [400, 500], "end": [450, 600]}, "No known stretch lies in its recording"),
        ({"end": [2, 16]}, "'a' ends before it starts"),
        ({"end": [None, 16]}, "stretch 1 lacks a time"),
        ({"end": [4.1, 12.1]}, "middle of a window"),
        ({"end": [14, 16], "tier": ["gait", "gaze"]}, "'gait' and 'gaze' overlap"),
        ({"end": ["soon", "later"]}, "has the time"),
    ],
)
def test_stretches_that_do_not_fit_are_refused(windows, columns, cause):
    table = pd.DataFrame({"start": [4, 12], "end": [10, 16], "name": ["a", "b"]} | columns)
    with pytest.raises(ValueError, match=cause):
        known_rows(windows, table)


def test_known_stretches_and_label_steps_in_python():
    data = cut_windows([WAVE, WAVE[::-1]], 60, 30)
    known = pd.DataFrame(
        {"recording": 0, "start": [0, 600], "end": [600, 1200], "name": ["s", "f"]}
    )
    model = DeepActiveTimeSeriesClustering(random_state=0)
    for fitted in Interview(model, data, known_stretches=known).finish(), model:
        fitted = fitted.fit(data, known_stretches=known) if fitted is model else fitted
        first, second = (np.array(fitted.cluster_names_)[one] for one in fitted.label_steps(data))
        assert np.mean([first == "f", second[::-1] == "f"] == IS_FAST) > 0.95
    [steps] = model.label_steps([np.r_[WAVE[:500], np.full(100, np.nan)]])
    assert (steps[:400].tolist(), steps[-1]) == ([model.cluster_names_.index("s")] * 400, -1)
    assert known_rows(data, model.segments_) == {
        name: np.flatnonzero(model.labels_ == at).tolist()
        for at, name in enumerate(model.cluster_names_)
    }


def test_the_time_between_events_of_one_kind_is_another(windows):
    events = pd.DataFrame({"start": [4, 10.5, 16], "end": [6, 12.5, 18], "name": "apnea"})
    with pytest.warns(UserWarning, match="taken to mark every event"):  # as they look no different
        assert known_rows(windows, events) == {"apnea": [2, 5, 8], "unmarked": [3, 4, 7]}
    with pytest.warns(UserWarning, match="everything may get that name"):
        assert known_rows(windows, events[:1]) == {"apnea": [2]}


@pytest.mark.parametrize("day", ["2024-05-01", "2024-10-27"])  # the clocks change on the second
def test_stretches_in_another_zone_name_the_same_moments(datc, day):
    times = pd.date_range(day, periods=400, freq="min", tz="Europe/Paris")
    recording = pd.Series(WAVE[:400], times.rename("time"), name="v")
    recording.to_csv("a.csv")
    ends = times[[240, 260, 280]].tz_convert("America/New_York")
    known = pd.DataFrame({"start": ends[:2], "end": ends[1:], "name": ["a", "b"]})
    for data in cut_windows(recording, 20), read_series("a.csv", window=20):
        assert known_rows(data, known) == {"a": [12], "b": [13]}


def test_a_record_s_own_beats_or_rhythms_are_known_as_it_is_cut(datc):
    steps, notes = np.array([0, 300, 900, 1200, 1500]), ["(N", "", "", "(B", ""]
    found = wfdb.Annotation("a", "atr", steps, list("+NV+N"), aux_note=notes)
    wfdb.write_signals(
        "a", WAVE[:, None], fs=250, kind="physical", formats=["16"], channel_names=["II"],
        units=["mV"], annotations={"atr": found},
    )  # fmt: skip
    beats, parts = read_series("a.hea", at="annotations"), read_series("a.hea", window=800)
    for known in beats, read_stretches("a.atr"):
        assert known_rows(beats, known) == {"N": [0, 2], "V": [1]}
        assert known_rows(parts, known) == {"N": [0, 1], "B": [2]}


def paced(paces):
    """A window of 50 steps for each pace."""
    noise = np.random.default_rng(0).normal(0, 0.3, 50 * len(paces))
    return cut_windows([np.sin(np.cumsum(np.repeat(paces, 50))) + noise], 50)


def stretches_of(names):
    first = 50 * np.array(list(names))
    return pd.DataFrame({"start": first, "end": first + 50, "name": names.values()})


def test_events_of_several_kinds_are_told_from_examples_and_from_a_scoring():
    marks = {row: "ab"[row // 5 % 2] for row in range(5, 60, 5)}
    events = paced([{"a": 0.9, "b": 1.8}.get(marks.get(row), 0.3) for row in range(64)])
    between = [row for row in range(5, 55) if row not in marks]
    assert known_rows(events, stretches_of(marks))["unmarked"] == between

    in_turns = paced([(0.9, 1.8)[row // 5 % 2] for row in range(64)])
    with pytest.warns(UserWarning, match="taken as examples"):
        assert known_rows(in_turns, stretches_of(marks)).keys() == {"a", "b"}
    around = pd.DataFrame({"start": [0], "end": [3200], "name": "normal"})
    assert len(known_rows(in_turns, pd.concat([stretches_of(marks), around]))["normal"]) == 53

    first_hour = stretches_of({row: "ab"[row // 5 % 2] for row in range(20)})
    assert known_rows(in_turns, first_hour).keys() == {"a", "b"}


def test_events_that_fill_most_of_their_span_or_lie_in_two_places():
    def known(marks):
        paces = [{"a": 0.9, "b": 1.8}.get(marks.get(row), 0.3) for row in range(64)]
        return known_rows(paced(paces), stretches_of(marks))

    dense = {row: "ab"[row // 7 % 2] for row in range(62) if row % 7 < 6}
    assert known(dense)["unmarked"] == list(range(6, 62, 7))
    twice = dict.fromkeys([*range(5, 10), *range(30, 35)], "a")
    assert known(twice)["unmarked"] == list(range(10, 30))
    with pytest.warns(UserWarning, match="only two places.*one stretch around them all"):
        assert known(twice | dict.fromkeys(range(30, 35), "b")).keys() == {"a", "b"}
    with warnings.catch_warnings(action="error"):  # a scoring with a pause
        scored = {row: "ab"[row // 5 % 2] for row in range(40) if row not in (22, 23)}
        assert known(scored).keys() == {"a", "b"}


def test_a_log_recalls_the_known_stretches_and_the_shortest_one(datc, night, monkeypatch):
    monkeypatch.setattr("datc.labelling.terminal.console.check_terminal", lambda: None)
    monkeypatch.setattr("datc.labelling.terminal.console.serve_in_terminal", lambda desk: None)
    monkeypatch.setattr("datc.cli.label._write", lambda job, fitted: None)
    datc(f"label night.edf {CUT} --terminal --known known.csv --min-duration 25s")
    line = "cluster night.edf --answers night.answers.db"
    assert set(names(run := datc(line))) == {SLOW, FAST}
    assert "--min-duration 25s" in run.err
    Path("known.csv").unlink()
    assert "with --known FILE" in datc(line).err
    assert datc(f"{line} {CUT} --redetect").status == 0
