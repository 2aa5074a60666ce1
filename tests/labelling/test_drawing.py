"""Axes, scales and gaps, which all front ends draw from the same figures."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from datc import cut_windows, read_series
from datc.data.panel import check_panel
from datc.labelling.drawing.catalogue import Catalogue
from datc.labelling.drawing.ticks import time_ticks
from datc.labelling.terminal.plots import draw_lines


def pair(a, b, steps=None, **shown):
    series = [np.atleast_2d(np.array(one, dtype=float)) for one in (a, b)]
    return Catalogue(series, ["a", "b"], **shown).figures((0, 1), steps=steps)


def labels(axis):
    return [label for _, label in axis["ticks"]]


def test_each_has_its_own_scale_and_the_overlay_one_for_both():
    drawn = pair([0, 1], [0, 50, 100])
    assert [labels(drawn[role]["lanes"][0])[-1] for role in ("a", "b")] == ["1.0", "100"]
    a, b = drawn["both"]["lanes"][0]["lines"]
    assert (a["end"], b["end"]) == (500, 1000)
    assert a["low"][1] - a["low"][0] == pytest.approx((b["low"][2] - b["low"][0]) / 100, abs=1)


@pytest.mark.parametrize(
    ("times", "label"),
    [
        (None, "20"),
        (np.arange(25) / 10, "1.5"),
        (pd.to_timedelta(np.arange(25), "h"), "12 h"),
        (pd.date_range("2024-01-01 06:00", periods=25, freq="15min", tz="Asia/Tokyo"), "08:00"),
    ],
)
def test_the_time_axis_is_in_the_series_own_terms(times, label):
    assert label in labels(pair(range(25), range(25), times=times)["a"])


def test_series_of_different_days_are_overlaid_from_their_starts():
    days = [pd.date_range(day, periods=24, freq="h") for day in ("2024-01-01", "2024-06-01")]
    drawn = pair(range(24), range(24), times=days)
    assert drawn["b"]["subtitle"] == "Sat 2024-06-01 00:00 to 23:00"
    assert "12 h" in labels(drawn["both"])


def test_a_stretch_beyond_the_shorter_series_leaves_it_empty():
    drawn = pair([1, 2], range(50), steps=(30, 40))
    assert [len(line["low"]) for line in drawn["both"]["lanes"][0]["lines"]] == [0, 10]


@pytest.mark.parametrize("values", [[0, 0], [1e9, 1e9], [1e-12, 2e-12], [7]])
def test_flat_and_tiny_series_get_an_axis(values):
    lane = pair(values, values)["a"]["lanes"][0]
    assert len(set(labels(lane))) == len(labels(lane)) > 1
    assert all(0 < height < 1000 for height in lane["lines"][0]["low"])


@pytest.mark.parametrize(
    ("shown", "message"),
    [
        ({"channels": ["x", "y"]}, "a name for each"),
        ({"times": [1, 2]}, "for a series of 3 steps"),
        ({"times": ["a", "b", "c"]}, "a number or a date"),
        ({"times": [[1, 2, 3]] * 3}, "3 axes for 2 series"),
    ],
)
def test_names_and_times_that_do_not_fit_are_refused(shown, message):
    with pytest.raises(ValueError, match=message):
        pair([1, 2, 3], [1, 2, 3], **shown)


def test_the_terminal_keeps_a_spike_and_a_gap_in_100_000_steps():
    values = np.zeros(100_000)
    values[77_777], values[17_000:43_000] = 9, np.nan
    lines = pair(values, values)["a"]["lanes"][0]["lines"]
    top, _, bottom = (row.plain for row in draw_lines(lines, 10, 3))
    assert [column for column, cell in enumerate(top) if cell != " "] == [7]
    assert [column for column, cell in enumerate(bottom) if cell == " "] == [2, 3]


def catalogue(data):
    return Catalogue.of(check_panel(data), data.ids, None, None)


def test_scattered_gaps_are_not_shaded_in_a_long_series_but_a_long_one_is():
    values = np.where(np.random.default_rng(0).random(100_000) < 0.03, np.nan, 1)
    values[50_000:60_000] = np.nan
    [(start, stop)] = pair(values, values)["a"]["lanes"][0]["lines"][0]["gaps"]
    assert (start, stop) == pytest.approx((500, 600), abs=2)


def test_a_zoomed_axis_of_durations_reads_as_a_clock():
    times = pd.to_timedelta(np.arange(10 * 1440), "min")
    drawn = pair(range(len(times)), [0], steps=(8880, 8921), times=times)
    assert labels(drawn["a"]) == ["6 d 4:00", "6 d 4:10", "6 d 4:20", "6 d 4:30", "6 d 4:40"]


@given(st.integers(0, 10**10), st.integers(0, 8), st.integers(5, 500))
def test_ticks_of_durations_differ_and_have_no_fractions_of_large_units(start, power, n_steps):
    times = (start + np.arange(n_steps) * 10**power).astype("m8[ms]")
    found = [label for _, label in time_ticks(times)]
    assert len(set(found)) == len(found) > 0
    assert not [label for label in found if re.search(r"\.\d+ (d|h|min)", label)]


@given(st.integers(0, 400), st.integers(3, 200))
def test_date_ticks_keep_apart_at_the_end_of_a_month(start, n_days):
    times = np.datetime64("2024-01-01T00") + 24 * start + np.arange(24 * n_days)
    gaps = np.diff([place for place, _ in time_ticks(times)])
    assert not len(gaps) or gaps.min() > 80


def test_days_show_their_weekday_and_ids_keep_what_differs(tmp_path):
    times = pd.date_range("2024-03-01", periods=72, freq="h")
    rows = [f"north-campus-meter-M00,{time},{time.hour}" for time in times]
    path = tmp_path / "meter.csv"
    path.write_text("\n".join(["id,time,power", ",,kW", *rows]), encoding="utf-8")
    shown = catalogue(read_series(path, window="1D", quiet=True))
    short = shown.short_titles([0, 1, 2], 16)
    assert [title[-6:] for title in short] == ["01 Fri", "02 Sat", "03 Sun"]
    assert max(map(len, short)) <= 20
    assert shown.short_titles([0, 1], 10) == ["2024-03-01 Fri", "2024-03-02 Sat"]
    figure = shown.figures([1])["a"]
    assert figure["subtitle"] == "Sat 2024-03-02 00:00 to 23:00"
    assert figure["lanes"][0]["name"] == "power (kW)"


def test_a_caption_keeps_the_hour_of_its_window():
    ids = [f"north-campus-{n}/2024-03-0{n}T{hour}:00" for n, hour in enumerate(["00", "06"], 1)]
    short = Catalogue(np.zeros((2, 1, 4)), ids).short_titles([0, 1], 16)
    assert [title[-6:] for title in short] == [" 00:00", " 06:00"]
    assert max(map(len, short)) <= 17


def test_a_window_is_drawn_within_its_recording_which_does_not_flatten_it():
    recording = np.sin(np.arange(1000.0))[np.newaxis]
    recording[0, 80] = 1000
    shown = catalogue(cut_windows([recording], window=100, rate=10))
    first, second = (shown.figures([row])["a"] for row in (0, 1))
    assert (first["first_step"], first["n_steps"]) == (0, 150)
    assert (second["first_step"], second["n_steps"], second["window"]) == (-50, 200, [249, 751])
    assert (second["subtitle"], labels(second)[0]) == ("10.0 to 19.9 s", "5 s")
    heights = second["lanes"][0]["lines"][0]["low"]
    assert np.ptp(heights[50:150]) > 400
    assert heights[30] > 1000
    assert shown.figures([0, 1], steps=(-40, -10))["b"]["first_step"] == -40


def test_the_event_is_marked_among_its_neighbours():
    data = cut_windows([np.sin(np.arange(500.0))[np.newaxis]], window=(30, 10), at=[[200, 215]])
    figure = catalogue(data).figures([0])["a"]
    assert (figure["first_step"], figure["n_steps"], figure["event"]) == (-40, 120, 588)


def test_a_band_holds_the_shape_of_members_that_differ_in_level_and_length():
    series = [100 * n + np.linspace(0, n, 20 + n)[np.newaxis] for n in range(1, 9)]
    series[0][0, 5] = np.nan
    [lane] = Catalogue(series, range(8)).sketches.group(range(7), row=7)
    spread, _, own = lane["lines"]
    assert spread["low"][-1] - spread["high"][0] > 700
    assert np.abs(np.subtract(own["low"], spread["low"])).max() < 100


def test_one_scale_shows_the_levels_of_members():
    sketches = Catalogue([np.array([[0.0, 1]]), np.array([[9.0, 10]])], "ab").sketches
    own, shared = (
        [lanes[0]["lines"][0]["low"] for lanes in sketches.many([0, 1], one_scale)]
        for one_scale in (False, True)
    )
    assert own[0] == own[1]
    assert shared[0][1] < 200 < 800 < shared[1][0]
