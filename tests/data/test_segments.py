"""Windows joined into stretches, and the window that is proposed for a recording."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datc import cut_windows
from datc.windows.cutting import as_recordings
from datc.windows.intervals import with_rate
from datc.windows.rhythm import propose_window
from datc.windows.segments import segment_table


def spans(data, labels):
    table = segment_table(data, labels, np.ones(len(data)))
    return table[["recording", "start", "end", "cluster"]].to_numpy().tolist()


def test_a_stretch_ends_halfway_between_windows_and_at_the_end_of_its_recording():
    data = cut_windows([np.ones(19), np.ones(8)], 8, 4)
    assert spans(data, [0, 0, 1, 1, 1]) == [[0, 0, 10, 0], [0, 10, 19, 1], [1, 0, 8, 1]]


def test_between_overlapping_windows_a_change_lies_nearer_to_the_less_sure_one():
    overlapping, apart = cut_windows(np.ones(100), 80, 20), cut_windows(np.ones(100), 50)
    assert segment_table(overlapping, [0, 1], [0.875, 0.625])["end"].tolist() == [55, 100]
    assert segment_table(apart, [0, 1], [0.875, 0.625])["end"].tolist() == [50, 100]


def test_a_long_gap_splits_a_stretch_and_a_short_one_does_not():
    values = np.ones(100)
    values[[0, 20, 21]] = values[47:53] = np.nan
    assert spans(cut_windows(values, 10), [0] * 10) == [[0, 1, 47, 0], [0, 53, 100, 0]]


def test_windows_that_were_left_out_are_not_bridged():
    values = np.ones(50)
    values[10:40] = [1, np.nan, np.nan] * 10
    data = cut_windows(values, 10).only_usable()
    assert spans(data, [0, 0]) == [[0, 0, 10, 0], [0, 40, 50, 0]]


def test_stretches_are_in_the_recordings_own_times_with_names_and_mean_confidence():
    hours = pd.Series(1.0, pd.date_range("2024-03-01", periods=72, freq="h"))
    table = segment_table(cut_windows(hours, "1D"), [1, 1, 0], [0.6, 0.8, 1], {1: "work"})
    assert table.columns.tolist() == ["recording", "start", "end", "cluster", "name", "confidence"]
    assert table["end"].tolist() == [pd.Timestamp("2024-03-03"), pd.Timestamp("2024-03-04")]
    assert table["name"].tolist() == ["work", None]
    assert table["confidence"].tolist() == pytest.approx([0.7, 1])


def test_each_event_is_a_stretch_of_its_own():
    data = cut_windows(np.ones(100), (10, 10), at=[50, 20, 30], rate=10)
    table = segment_table(data, [0, 1, 1], np.ones(3))
    expected = [[1, 2.5, 1, 2], [2.5, 4, 1, 3], [4, 6, 0, 5]]
    assert table[["start", "end", "cluster", "event"]].to_numpy().tolist() == expected


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.integers(2, 12), st.integers(1, 12))
def test_stretches_never_overlap_and_every_value_of_a_usable_window_is_in_one(seed, window, stride):
    rng = np.random.default_rng(seed)
    values = np.repeat(np.where(rng.random(20) < 0.3, np.nan, 1), rng.integers(1, 6, 20))
    data = cut_windows(values, window, min(stride, window))
    count = np.zeros(len(values), int)
    for _, start, end, _ in spans(data, rng.integers(0, 2, len(data))):
        assert 0 <= start < end <= len(values)
        count[start:end] += 1
    assert count.max() <= 1
    assert count[~np.isnan(values)].all()
    is_empty = np.isnan(values) & (count > 0)
    assert np.convolve(is_empty, np.ones(window, int)).max() < window


def test_the_proposed_window_comes_from_the_main_period():
    rng, steps = np.random.default_rng(0), np.arange(6000)
    gait = (
        np.sin(steps * np.pi / 24) + np.repeat(rng.normal(0, 3, 6), 1000) + rng.normal(0, 0.3, 6000)
    )
    assert propose_window(as_recordings(gait)) == {"window": 120, "stride": 30}
    assert propose_window(with_rate(as_recordings(gait), 50)) == {
        "window": "2.4s",
        "stride": "0.6s",
    }
    hours = pd.Series(np.sin(steps * np.pi / 12), pd.date_range("2024", periods=6000, freq="h"))
    assert propose_window(as_recordings(hours)) == {"window": "1D"}
    pulses = np.exp(-((steps % 150 - 75) ** 2) / 8) + rng.normal(0, 0.02, 6000)
    assert propose_window(as_recordings(pulses)) == {"at": "peaks"}


@pytest.mark.parametrize("length", [1, 5, 4000])
def test_nothing_is_proposed_without_a_period(length):
    noise = np.random.default_rng(0).normal(size=length)
    for values in noise, noise.cumsum(), np.ones(length), np.full(length, np.nan):
        assert propose_window(as_recordings(values)) is None
