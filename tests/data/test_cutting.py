"""`cut_windows` on arrays and frames."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal

from datc import as_panel, cut_windows, read_series
from datc.data.panel import check_panel


def beats(kinds, period=200, seed=0):
    """Narrow upward peaks for kind 0 and wide downward ones for kind 1, each with an after-wave."""
    rng = np.random.default_rng(seed)
    at = np.cumsum(np.rint(period * rng.uniform(0.9, 1.1, len(kinds)))).astype(int)
    steps = np.arange(at[-1] + period)
    values = rng.normal(0, 0.03, len(steps)) + np.sin(steps / 700)
    for step, kind in zip(at, kinds, strict=True):
        values += (-1.3 if kind else 1) * np.exp(
            -0.5 * ((steps - step) / (7 if kind else 2.5)) ** 2
        )
        values += 0.35 * np.exp(-0.5 * ((steps - step - 0.3 * period) / 14) ** 2)
    return values, at


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 40), min_size=1, max_size=3), st.integers(2, 12), st.integers(1, 15))
def test_each_window_holds_the_steps_where_it_says_it_lies(lengths, window, stride):
    rng = np.random.default_rng(sum(lengths))
    recordings = [np.where(rng.random((2, n)) < 0.3, nan, rng.random((2, n))) for n in lengths]
    data = cut_windows(recordings, window, stride)
    covered = [np.zeros(n, bool) for n in lengths]
    for row, (index, start) in enumerate(
        zip(data.windows.recordings, data.windows.starts, strict=True)
    ):
        padded = np.pad(recordings[index], ((0, 0), (0, window + stride)), constant_values=nan)
        assert_array_equal(data.X[row], padded[:, start : start + window])
        covered[index][start : start + window] = True
    whole, panel = np.asarray(data.X), check_panel(data)
    assert_array_equal(data.has_values, ~np.isnan(whole).all((1, 2)))
    assert_array_equal(panel.has_gaps, np.isnan(whole).any((1, 2)))
    assert_array_equal(panel.usable, data.usable)
    if stride <= window:
        assert all(
            np.isnan(one[:, ~seen]).all() for one, seen in zip(recordings, covered, strict=True)
        )


@pytest.mark.parametrize(
    "key",
    [3, -1, slice(1, None, 2), [4, 0], np.arange(9) > 5, (slice(None), 0), (2, 1, 3), (..., -1),
     ([1, 5], [0, 1]), ([1, 5], slice(None), -1)],
)  # fmt: skip
def test_overlapping_windows_are_indexed_like_an_array(key):
    recording = np.arange(40).reshape(2, 20)
    expected = np.stack([recording[:, start : start + 4] for start in range(0, 17, 2)])
    assert_array_equal(cut_windows([recording], 4, 2).X[key], expected[key], strict=False)
    assert np.shape(cut_windows([recording], 4, 2).X[key]) == np.shape(expected[key])


def test_overlap_takes_no_memory():
    recording = np.zeros((6, 400_000), np.float32)
    tracemalloc.start()
    panel = check_panel(cut_windows([recording], 4096, 32))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert panel.series.size > 100 * recording.size
    assert peak < recording.nbytes / 2


def test_durations_follow_a_rate_or_a_column_of_seconds(tmp_path):
    values = np.sin(np.arange(500) / 3)
    from_rate = cut_windows(values, "2s", "0.5s", rate=50)
    assert from_rate.X.shape == (17, 1, 100)
    assert from_rate.windows.starts[:2].tolist() == [0, 25]
    assert from_rate.times[1][0] == 0.5

    pd.DataFrame({"time": 7 + np.arange(500) / 50, "x": values}).to_csv(
        tmp_path / "a.csv", index=False
    )
    from_file = read_series(tmp_path / "a.csv", window="2s", stride="0.5s")
    assert_allclose(from_file.X, from_rate.X)
    assert from_file.windows.starts[:2].tolist() == [7, 7.5]
    again = read_series(tmp_path / "a.csv", **json.loads(json.dumps(from_file.reading)))
    assert_array_equal(again.ids, from_file.ids)

    ticks = pd.Series(values, index=20 * np.arange(500))  # milliseconds
    with pytest.raises(ValueError, match="rate=50"):
        cut_windows(ticks, "2s")
    assert cut_windows(ticks, "2s", rate=50).times[1][0] == 2000


def test_recordings_may_have_names_and_durations_may_be_timedeltas():
    data = cut_windows({"left": np.ones(20), "right": np.ones(10)}, pd.Timedelta("2s"), rate=5)
    assert data.ids.tolist() == ["left/0", "left/10", "right/0"]
    assert data.reading["window"] == "2s"


def test_a_stride_follows_the_calendar():
    hours = pd.Series(np.arange(60.0), pd.date_range("2024-01-30 07:00", periods=60, freq="h"))
    data = cut_windows(hours, "1D", "12h")
    assert data.ids.tolist()[:2] == ["0/2024-01-30T00:00", "0/2024-01-30T12:00"]
    assert_array_equal(data.X[1, 0], np.arange(5, 29))
    days = pd.Series(1.0, pd.date_range("2024-01-01", "2024-04-30"))
    assert [one.shape[1] for one in cut_windows(days, "2M", "1M").X] == [60, 60, 61]


def test_days_follow_the_wall_clock():
    times = pd.date_range("2024-10-26", "2024-10-28 23:00", freq="h", tz="Europe/Paris")
    data = cut_windows(pd.DataFrame({"hour": times.hour}, times), "1D")
    assert_array_equal(data.X[:, 0], [np.arange(24)] * 3)


def test_windows_around_positions_keep_their_order():
    data = cut_windows([np.arange(20), np.arange(100, 110)], (2, 3), at=[[9, 1], [8]])
    expected = [[7, 8, 9, 10, 11], [nan, 0, 1, 2, 3], [106, 107, 108, 109, nan]]
    assert_array_equal(data.X[:, 0], expected)
    assert data.ids.tolist() == ["0/9", "0/1", "1/8"]
    assert_array_equal(cut_windows(np.arange(20), 4, at=[9]).X[0, 0], [7, 8, 9, 10])


@pytest.mark.parametrize("scale", [1e-6, 1000])
def test_peaks_of_both_signs_are_found_in_the_channel_that_has_them(scale):
    values, at = beats(np.arange(80) % 7 == 3)
    values[at[20] - 60 : at[24] + 100] = nan
    noise = np.random.default_rng(0).normal(size=len(values))
    data = cut_windows(np.stack([noise, scale * values]), at="peaks")
    assert_allclose(data.windows.events, np.delete(at, range(20, 25)), atol=2)
    assert data.X.shape[2] == pytest.approx(1.85 * 200, abs=10)


def test_the_peaks_of_a_smooth_wave_are_its_crests():
    wave = np.sin(np.arange(3000) * np.pi / 50) + np.random.default_rng(0).normal(0, 0.1, 3000)
    assert_allclose(cut_windows(wave, 20, at="peaks").windows.events, range(25, 3000, 100), atol=4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give the length"),
        ({"window": 1}, "2 or more"),
        ({"window": 2.5}, "whole steps"),
        ({"window": "2s"}, "rate=50"),
        ({"window": "1M", "rate": 5}, "need dates"),
        ({"window": 4, "rate": -1}, "steps a second"),
        ({"window": 4, "stride": 0}, "positive"),
        ({"window": (2, 3)}, "before and after an event"),
        ({"window": 4, "stride": 2, "at": [5]}, "no stride"),
        ({"window": 4, "at": [50]}, "outside"),
        ({"window": 4, "at": [5, 5]}, "twice"),
        ({"window": 4, "at": [0.5]}, "whole steps"),
        ({"window": 4, "at": [[1], [2]]}, "each of the 1 recordings"),
        ({"at": "beats"}, "must be"),
        ({"at": "peaks"}, "no peaks"),
        ({"at": "annotations"}, "no annotations"),
        ({"window": 10**8}, "shorter window"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(ValueError, match=message):
        cut_windows(np.ones(50), **options)


def test_a_recording_with_a_row_for_each_step_is_refused():
    with pytest.raises(ValueError, match="transpose"):
        cut_windows([np.zeros((500, 6))], 4)


def frame(times_by_id):
    rows = [(name, time, 1.0) for name, times in times_by_id.items() for time in times]
    return pd.DataFrame(rows, columns=["id", "time", "v"]).set_index(["id", "time"])


HOURS = {
    "numbers": np.arange(12),
    "fractions": np.arange(12) / 10,
    "dates": pd.date_range("2024-01-01", periods=12, freq="h"),
    "months": pd.date_range("2024-01-01", periods=12, freq="MS"),
    "periods": pd.period_range("2024-01", periods=12, freq="Q"),
    "durations": pd.to_timedelta(np.arange(12), "h"),
    "clock": pd.date_range("2024-01-01", periods=12, freq="h").time,
}


@pytest.mark.parametrize("times", HOURS.values(), ids=HOURS)
def test_absent_rows_of_a_frame_are_gaps(times):
    given = {
        "a": times,
        "b": times,
        "hole": times[np.arange(12) != 4],
        "late": times[2:],
        "early": times[:7],
    }
    gaps = [np.flatnonzero(np.isnan(one[0])).tolist() for one in as_panel(frame(given))[0]]
    assert gaps == [[], [], [4], [0, 1], [7, 8, 9, 10, 11]]


def test_a_day_that_stops_early_has_gaps_among_other_days():
    days = {
        day: pd.date_range(f"2024-01-0{day}", periods=n, freq="h")
        for day, n in [(1, 24), (2, 14), (3, 24)]
    }
    assert [np.isnan(one).sum() for one in as_panel(frame(days))[0]] == [0, 10, 0]


def test_series_of_a_frame_that_simply_differ_in_length_or_are_uneven_keep_their_rows():
    trials = {name: range(n) for name, n in zip("abc", (9, 5, 14), strict=True)}
    assert [one.shape[1] for one in as_panel(frame(trials))[0]] == [9, 5, 14]
    uneven = {"a": [0, 1, 2.6, 2.9, 7.3, 8], "b": [0, 0.45, 3]}
    assert [one.shape[1] for one in as_panel(frame(uneven))[0]] == [6, 3]
