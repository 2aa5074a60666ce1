"""What is drawn can be read: its scale, its ticks and its captions."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib import dates
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from datc import DeepActiveTimeSeriesClustering
from datc.plots import Grouping, plot_clusters, plot_doubtful, plot_heatmap, plot_unfamiliar
from datc.plots.date_axis import SpacedDates, describe_span
from datc.readers import SeriesData, TimeAxes


@pytest.fixture(scope="module")
def unequal():
    """Two kinds of home, and a school that takes a hundred times as much."""
    kinds = np.repeat([0, 1, 2], [30, 30, 10])
    X = np.sin(np.outer(1 + kinds, np.linspace(0, 6, 24))) + 1.5
    X += np.random.default_rng(0).normal(0, 0.1, X.shape)
    X[kinds == 2] *= 100
    data = SeriesData(X[:, None], np.arange(70), ["power"], units=["kW"])
    model = DeepActiveTimeSeriesClustering(3, random_state=0)
    return Grouping(model.fit(data, known_labels={0: "a", 30: "b", 60: "school"}), data)


def share_filled(ax):
    lines = [one for one in ax.collections if isinstance(one, LineCollection)]
    heights = np.concatenate([part[:, 1] for one in lines for part in one.get_segments()])
    return np.ptp(heights) / np.ptp(ax.get_ylim())


@pytest.mark.parametrize("plot", [plot_clusters, plot_heatmap, plot_doubtful])
def test_a_large_cluster_does_not_flatten_the_others(unequal, plot):
    assert min(map(share_filled, plot(unequal, ax=Figure()))) > 0.5


def test_like_clusters_share_a_scale_and_another_is_pointed_out(unequal):
    a, b, school = plot_clusters(unequal, clusters=unequal.labels[[0, 30, 60]], ax=Figure())
    assert a.get_ylim() == b.get_ylim() != school.get_ylim()
    assert ["other scale" in ax.get_title("left") for ax in (a, b, school)] == [False, False, True]
    assert len(school.get_yticks()) > 1


def test_a_nearest_cluster_without_members_is_drawn_in_the_new_units(unequal):
    X = 1000 * (unequal.data.X[60:] + 2000)
    with pytest.warns(UserWarning, match="converted"):
        new = Grouping(unequal.model, replace(unequal.data, X=X, ids=np.arange(10), units=["W"]))
    ax = plot_unfamiliar(new, 1, ax=Figure())[0]
    assert not new.clusters
    [band] = [one for one in ax.collections if isinstance(one, PolyCollection)]
    members = unequal.data.X[unequal.labels == new.nearest[0]]
    assert band.get_paths()[0].vertices[:, 1].max() == pytest.approx(1000 * members.max(), rel=0.15)


def test_date_ticks_keep_their_distance_at_the_end_of_a_month():
    for first in pd.date_range("2023-01-20", periods=14, freq="29D", tz="UTC"):
        for days in 5, 9, 14, 25, 40, 70:
            ends = first.to_pydatetime(), (first + pd.Timedelta(days=days)).to_pydatetime()
            marks, (low, high) = SpacedDates(6).tick_values(*ends), dates.date2num(ends)
            marks = marks[(low <= marks) & (marks <= high)]
            assert len(marks) > 1
            assert np.diff(marks).min() >= days / 10


@pytest.mark.parametrize(
    ("first", "stop", "caption"),
    [
        ("2024-05-01", "2024-05-02", "2024-05-01"),
        ("2024-05-01", "2024-05-08", "2024-05-01 to 2024-05-07"),
        ("2024-05-01T10:00", "2024-05-01T10:03:20", "2024-05-01 10:00:00 to 10:03:20"),
        ("2024-05-01T22:00", "2024-05-02T06:30", "2024-05-01 22:00 to 2024-05-02 06:30"),
    ],
)
def test_a_caption_has_the_hour_unless_it_is_of_whole_days(first, stop, caption):
    assert describe_span(np.datetime64(first, "us"), np.datetime64(stop, "us")) == caption


def test_the_time_axis_names_its_unit(grouping, waves):
    times = TimeAxes.from_rate(np.full(30, 32), 10)
    data = SeriesData(waves[:, None], np.arange(30), ["x"], times=times)
    panel = plot_clusters(Grouping(grouping.model, data), ax=Figure())[-1]
    assert (panel.get_xlabel(), panel.get_xlim()) == ("seconds", pytest.approx((0, 3.1)))
