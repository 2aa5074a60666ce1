from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal


def table(times, name="a"):
    return "id,time,value\n" + "".join(f"{name},{t},{v}\n" for v, t in enumerate(times))


def hours(start, count, zone):
    return pd.date_range(start, periods=count, freq="h", tz=zone)


@pytest.mark.parametrize(
    "times",
    [
        [10, 20, 40],
        [0.1, 0.2, 0.4],
        ["08:00", "08:15", "08:45"],
        ["11:00 AM", "12:00 PM", "2:00 PM"],
        ["2023-12-31", "2024-01-31", "2024-03-31"],
        [202311, 202312, 202402],
        ["2020-01-01", "2021-01-01", "2023-01-01"],
        ["2024-01-01 23:00", "2024-01-01 24:00", "2024-01-02 02:00"],
        ["2024-01-01", "2024-01-01 06:00:00", "2024-01-01T18:00"],
        ["2024-01-01 00:00:00.1", "2024-01-01 00:00:00.2", "2024-01-01 00:00:00.4"],
        ["2024-03-30T00:00+01:00", "2024-03-31T00:00+01:00", "2024-04-02T00:00+02:00"],
        ["2024-11-03 00:00-04:00", "2024-11-03 01:00-04:00", "2024-11-03 02:00-05:00"],
        [1700000000, 1700000060, 1700000180],
    ],
)
def test_a_missing_row_is_a_gap(read, times):
    data = read(table(times))
    assert_array_equal(data.X[0, 0], [0, 1, nan, 2])
    assert len(data.times[0]) == 4
    assert read(table(times), align="order").X.tolist() == [[[0, 1, 2]]]


@pytest.mark.parametrize(("name", "cells"), [("time", ["23:00", "01:00"]), ("hour", [23, 1])])
def test_date_and_time_in_two_columns(read, name, cells):
    rows = f"2024-01-01,22{':00' * (name == 'time')},4\n2024-01-01,{{}},5\n2024-01-02,{{}},6"
    data = read(f"date,{name},kwh\n" + rows.format(*cells))
    assert_array_equal(data.X[0, 0], [4, 5, nan, 6])
    assert data.times[0][2] == np.datetime64("2024-01-02T00:00")


def test_ambiguous_day_and_month(read):
    text = table(["01/01/2024", "01/02/2024", "01/03/2024"])
    with pytest.raises(ValueError, match=r"Row 3, column 'time': '01/02/2024'.*--day-first"):
        read(text)
    assert read(text, day_first=True).times[0][1] == datetime(2024, 2, 1)
    assert read(text, day_first=False).times[0][1] == datetime(2024, 1, 2)


def test_a_date_far_down_the_file_settles_the_order(read):
    times = pd.date_range("2024-01-01", "2024-01-13", freq="5min")
    assert_array_equal(read(table(times.strftime("%m/%d/%Y %H:%M"))).times[0], times)


def test_trials_at_different_times_start_at_their_own(read):
    text = "id,t,v\na,0,1\na,1,2\nb,100,3\nb,101,4\nb,102,5"
    data = read(text)
    assert [series.tolist() for series in data.X] == [[[1, 2]], [[3, 4, 5]]]
    assert data.times[1].tolist() == [100, 101, 102]
    assert read(text, align="time").X[1].shape == (1, 103)


def test_jittered_and_rounded_times_find_their_step(read):
    assert_array_equal(read(table([0, 61, 119, 180, 301])).X[0, 0], [0, 1, 2, 3, nan, 4])
    data = read(table(np.round(np.arange(900) / 30, 3)))
    assert_array_equal(data.X[0, 0], np.arange(900))
    assert_allclose(data.times[0][-1], 899 / 30, atol=0.01)


def test_uneven_times_are_averaged_only_on_request(read):
    text = table(f"2024-01-01 10:{minute:02}" for minute in (1, 3, 20, 33, 50))
    with pytest.raises(ValueError, match=r"Row 3.*uneven.*--step"):
        read(text)
    assert read(text, step="30min").X.tolist() == [[[1, 3.5]]]
    assert read(table([0, 1, 1, 2]), repeats="mean").X.tolist() == [[[0, 1.5, 3]]]


@pytest.mark.parametrize(
    ("zone", "day", "hour"),
    [("Europe/Berlin", "2024-10-27", 2), ("America/Denver", "2024-11-03", 1)],
)
def test_the_hour_that_a_clock_change_repeats(read, zone, day, hour):
    times = hours(day, 49, zone)
    expected = np.delete(np.arange(49.0), hour)
    expected[hour] -= 0.5
    naive = read(table(times.tz_localize(None)), window="1D")
    assert_array_equal(naive.X[:, 0], expected.reshape(2, 24))
    assert "clock went back" in naive.description
    assert_array_equal(read(table(times), window="1D").X, naive.X)
    assert_array_equal(read(table(times.tz_convert("UTC")), window="1D", timezone=zone).X, naive.X)
    assert_array_equal(read(table(times)).X[0, 0], np.arange(49))


def test_the_hour_that_a_clock_change_skips(read):
    data = read(table(hours("2024-03-31", 47, "Europe/Berlin").tz_localize(None)), window="1D")
    assert_array_equal(data.X[0, 0, :4], [0, 1, nan, 2])
    assert data.X[1, 0, 0] == 23


def test_a_repeat_on_another_night_is_refused(read):
    with pytest.raises(ValueError, match=r"Row 4, column 'time'.*repeated.*row 3"):
        read(table(f"2024-06-09 0{hour}:00" for hour in (1, 2, 2, 3)))


def test_windows_of_steps_keep_every_reading_and_the_label(read):
    data = read("id,label,0,1,2,3,4\na,x,1,5,3,4,5\nb,y,7,9,,,", window=2)
    assert_array_equal(data.X[:, 0], [[1, 5], [3, 4], [5, nan], [7, 9]])
    assert data.ids.tolist() == ["a/0", "a/2", "a/4", "b/0"]
    assert data.y.tolist() == ["x", "x", "x", "y"]
    assert data.times[1].tolist() == [2, 3]


def test_calendar_windows(read):
    days = read(table(hours("2024-01-01 22:00", 5, None), "007"), window="1D")
    assert days.ids.tolist() == ["007/2024-01-01", "007/2024-01-02"]
    assert_array_equal(days.X[0, 0, -3:], [nan, 0, 1])
    assert days.times[0][0] == datetime(2024, 1, 1)

    daily = table(pd.date_range("2024-01-03", "2024-02-29").date)
    assert read(daily, window="1W").ids[:2].tolist() == ["a/2024-01-01", "a/2024-01-08"]
    months = read(daily, window="1M")
    assert [series.shape[1] for series in months.X] == [31, 29]
    assert months.ids.tolist() == ["a/2024-01", "a/2024-02"]
    assert read(table(["2023-11", "2023-12", "2024-01"]), window="1Y").X.shape == (2, 1, 12)
    assert read(table([45292, 45292.5, 45293]), window="1D").ids[0] == "a/2024-01-01"
    with pytest.raises(ValueError, match="two or more steps"):
        read(daily, window="1h")
    with pytest.raises(ValueError, match="needs dates"):
        read(table([0, 1, 2]), window="1D")


@pytest.mark.parametrize(
    "form",
    ["%c", "%a %b %d %H:%M:%S UTC %Y", "%a, %d %b %Y %H:%M:%S GMT", "%A, %B %d, %Y %H:%M"],
)
def test_a_weekday_may_lead_and_the_year_may_come_last(read, form):
    times = pd.date_range("2023-05-08 10:00", periods=60, freq="h")
    data = read(pd.DataFrame({"when": [t.strftime(form) for t in times], "v": 1.5}).to_csv())
    assert data.times[0].tolist() == times.to_pydatetime().tolist()
