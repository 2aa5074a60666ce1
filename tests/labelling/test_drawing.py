"""Axes, scales and gaps, which all front ends draw from the same figures."""

import numpy as np
import pandas as pd
import pytest

from datc.labelling.drawing.catalogue import Catalogue
from datc.labelling.terminal.plots import draw_lines


def pair(a, b, steps=None, **shown):
    series = [np.atleast_2d(np.array(one, dtype=float)) for one in (a, b)]
    return Catalogue(series, ["a", "b"], **shown).pair((0, 1), steps=steps)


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
    assert drawn["b"]["subtitle"] == "2024-06-01 00:00 to 23:00"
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
