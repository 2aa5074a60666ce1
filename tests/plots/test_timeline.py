from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

from datc import cut_windows
from datc.plots import Grouping, plot_clusters, plot_timeline
from datc.plots.durations import duration


class Threshold:
    """Any clusterer with probabilities will do. For this one, cluster 1 is high in the middle."""

    def predict_proba(self, X):
        return np.eye(2)[[int(one[0, one.shape[1] // 2] > 0.5) for one in X]]


def image(grouping, *recordings):
    ax = plot_timeline(grouping, *recordings, ax=Figure())
    return np.ascontiguousarray(ax.images[0].get_array()).view(np.uint32)[..., 0], ax


def test_every_recording_has_a_row_and_a_name_of_its_own(meters):
    pixels, ax = image(meters)
    days = pixels[8::16, (np.arange(14) * 1200 + 600) // 14]
    assert len(set(zip(days.ravel(), meters.labels, strict=True))) == len(np.unique(days)) == 4
    assert days[1, 2] == 0  # clear
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert all(f"-{n:02}-" in name and len(name) <= 24 for n, name in enumerate(names))
    assert (len(names), ax.get_xlabel()) == (60, "2024-02-26 to 2024-03-10")


def test_overlapping_windows_change_colour_where_the_recording_changes():
    recording = np.repeat([0.0, 1.0, 0.0], [300, 600, 300])[None]
    pixels, ax = image(Grouping(Threshold(), cut_windows([recording], 40, 10, rate=2)))
    assert np.flatnonzero(np.diff(pixels[0])) == pytest.approx([300, 900], abs=7)
    assert ax.get_xlabel() == "minutes"


def test_one_odd_event_among_many_shows():
    recording, events = np.zeros((1, 400_010)), np.arange(5, 400_000, 10)
    recording[0, events[10_010]] = 1
    grouping = Grouping(Threshold(), cut_windows([recording], (4, 4), at=[events]))
    pixels, _ = image(grouping)
    assert np.nonzero(pixels != pixels[0, 0])[1].tolist() == [300]
    panel = plot_clusters(grouping, ax=Figure())[0]
    assert (panel.get_xlim(), panel.get_xlabel()) == ((-4, 3), "steps from the event")


def test_recordings_of_different_years_each_run_from_their_start(meters):
    source = meters.data.windows.source
    times = replace(source.times, starts=source.times.starts + np.arange(60) * 365 * 86_400 * 10**6)
    data = cut_windows(replace(source, times=times), "1D")
    pixels, ax = image(Grouping(meters.model, data), source.ids[-2:])
    assert pixels.all()
    assert ax.get_xlabel() == "days from each recording's start"


@pytest.mark.parametrize(
    ("steps", "words"),
    [(64, "1.28 s"), (2990, "1 min"), (10_550, "3 min 31 s"), (4_319_900, "1 d")],
)
def test_durations_in_words(steps, words):
    assert duration(steps, cut_windows([np.zeros((1, 40))], 20, rate=50)) == words


def test_an_unknown_recording_is_named(meters):
    with pytest.raises(ValueError, match="'south'"):
        plot_timeline(meters, "south")
