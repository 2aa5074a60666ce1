from itertools import combinations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.mixture import GaussianMixture

from datc import DeepActiveTimeSeriesClustering
from datc.plots import (
    Grouping,
    plot_clusters,
    plot_doubtful,
    plot_embedding,
    plot_heatmap,
    plot_history,
    plot_timeline,
    plot_unfamiliar,
)


def drawn(ax, kind):
    return [each for each in ax.collections if isinstance(each, kind)]


def test_a_grouping_tells_fitted_series_from_new_ones(grouping, waves):
    assert grouping.fitted_here
    rivals, chances = np.transpose(grouping.rivals(np.arange(len(waves))))
    assert_array_equal(rivals, 1 - grouping.labels)
    assert_allclose(np.median(grouping.confidence + chances), 1, atol=1e-4)
    assert not Grouping(grouping.model, waves + 0.01).fitted_here  # though every label is the same
    moved = Grouping(grouping.model, np.roll(waves, 1, axis=0))
    assert (moved.fitted_here, moved.asked) == (False, [])
    assert_array_equal(moved.labels[1:], grouping.labels[:-1])


def test_a_typical_member_is_of_the_usual_size(grouping, waves):
    best = grouping.typical(0)[0]
    X = waves.copy()
    X[best] *= 3
    assert best not in Grouping(grouping.model, X).typical(0)


def test_a_sample_keeps_a_rare_cluster():
    X = np.random.default_rng(0).normal(size=(20_000, 4))
    X[:6] += 50
    model = GaussianMixture(2, means_init=[[0] * 4, [50] * 4], random_state=0).fit(X)
    sample = Grouping(model, X).sample
    assert len(sample) <= 1200
    assert sample[:6].tolist() == [0, 1, 2, 3, 4, 5]


def test_clusters_show_their_median_and_band(grouping, waves):
    for cluster, ax in enumerate(plot_clusters(grouping, ax=Figure())):
        members = waves[(grouping.labels == cluster) & ~grouping.unfamiliar]
        low, median, high = np.percentile(members, [10, 50, 90], axis=0)
        assert_allclose(drawn(ax, LineCollection)[-1].get_segments()[0][:, 1], median)
        band = ax.collections[0].get_paths()[0].vertices[:64, 1]
        assert_allclose(band, np.concatenate([low, high[::-1]]))


def test_the_map_joins_the_asked_pairs(grouping):
    ax = plot_embedding(grouping, ax=Figure())
    place = np.empty((30, 2))
    for cluster, points in enumerate(drawn(ax, PathCollection)):
        place[grouping.labels == cluster] = points.get_offsets()
    lines = [line.tolist() for each in drawn(ax, LineCollection) for line in each.get_segments()]
    asked = [place[[int(a[1:]), int(b[1:])]].tolist() for a, b, _ in grouping.model.answers_]
    assert (len(lines), sorted(lines)) == (5, sorted(asked))


def test_the_least_confident_familiar_series_is_the_most_doubtful(grouping):
    row = np.where(grouping.unfamiliar, 1, grouping.confidence).argmin()
    assert plot_doubtful(grouping, ax=Figure())[0].get_title("left").startswith(f"Series w{row}\n")


def test_the_shading_is_that_of_the_named_series(grouping, waves):
    (ax,) = plot_heatmap(grouping, "w3", ax=Figure())
    heat = grouping.heatmap.maps(waves, grouping.labels)[3]
    assert_allclose(np.unique(ax.images[0].get_array()), np.unique(heat), atol=1e-5)


def test_the_history_has_every_step(grouping):
    ax = plot_history(grouping.model, ax=Figure())[-1]
    phase = grouping.model.history_[-1]["phase"]
    losses = [entry["loss"] for entry in grouping.model.history_ if entry["phase"] == phase]
    assert {line.get_label(): list(line.get_ydata()) for line in ax.lines}["loss"] == losses


def test_series_data_gives_its_units_and_its_empty_rows_no_cluster(meters):
    assert np.flatnonzero(meters.labels < 0).tolist() == [16]
    assert meters.reasons[15:17].tolist() == [None, "no values"]
    ax = plot_clusters(meters, ax=Figure())[0]
    assert (ax.get_ylabel(), ax.get_xlabel()) == ("power\nkW", "hour of the day")
    with pytest.raises(ValueError, match="no cluster to explain: no values"):
        plot_heatmap(meters, meters.ids[16])


def test_unfamiliar_series_never_stand_for_a_cluster(meters):
    days = meters.data.X[:14]
    solar = days - 9 * np.exp(-(((np.arange(24) - 12) / 3) ** 2))
    grouping = Grouping(meters.model, np.concatenate([days, solar, solar]))
    assert grouping.unfamiliar.tolist() == [False] * 14 + [True] * 28
    assert (grouping.labels[14:] == -1).all()
    assert (grouping.nearest >= 0).all()
    assert all(ax.get_ylim()[0] > -2 for ax in plot_clusters(grouping, ax=Figure()))
    assert all(ax.get_ylim()[0] < -5 for ax in plot_unfamiliar(grouping, 3, ax=Figure()))


def test_an_odd_fitted_series_keeps_its_cluster_and_is_drawn_apart(meters):
    X = meters.data.X[-200:].copy()
    X[7] = np.random.default_rng(0).normal(0, 30, 24)
    grouping = Grouping(DeepActiveTimeSeriesClustering(1).fit(X), X)
    assert (grouping.unfamiliar[7], grouping.labels[7]) == (True, 0)
    assert 7 not in grouping.members(0)
    titles = [ax.get_title("left") for ax in plot_unfamiliar(grouping, ax=Figure())]
    assert any(title.startswith("Series 7\n") for title in titles)


def test_plots_draw_in_the_axes_given(grouping):
    figure = Figure()
    left, middle, right = figure.subplots(1, 3)
    assert plot_clusters(grouping, ax=[left, middle]).tolist() == [left, middle]
    inside = right.get_position().padded(1e-9)
    for ax in plot_doubtful(grouping, 4, ax=right):
        assert all(inside.contains(*corner) for corner in ax.get_position().corners())


@pytest.mark.parametrize(
    ("plot", "options", "message"),
    [
        (plot_clusters, {"clusters": [5]}, r"some of \[0, 1\]"),
        (plot_clusters, {"channels": ["heat"]}, r"some of \['value'\]"),
        (plot_clusters, {"ax": []}, "2 panels"),
        (plot_embedding, {"method": "umap"}, "tsne"),
        (plot_heatmap, {"ids": ["w99"]}, "'w99'"),
        (plot_doubtful, {"n": 0}, "1 or more"),
        (plot_timeline, {}, "made of windows"),
        (plot_unfamiliar, {"n": 0}, "1 or more"),
    ],
)
def test_a_wrong_option_is_named(grouping, plot, options, message):
    with pytest.raises(ValueError, match=message):
        plot(grouping, **options)


@pytest.mark.parametrize(("n_clusters", "n_channels"), [(2, 1), (2, 12), (30, 1), (30, 12)])
def test_no_text_overlaps(n_clusters, n_channels):
    rng = np.random.default_rng(0)
    X = np.repeat(rng.normal(size=(n_clusters, n_channels, 16)), 2, axis=0) * 1000
    model = DeepActiveTimeSeriesClustering(n_clusters, random_state=0).fit(X)
    model.cluster_names_ = ["a name that is far too long for a narrow panel"] * n_clusters
    figure = Figure()
    panels = plot_clusters(Grouping(model, X), normalize=n_channels == 1, ax=figure)
    figure.get_layout_engine().execute(figure)
    renderer = FigureCanvasAgg(figure).get_renderer()
    texts = [ax._left_title for ax in panels] + [ax.yaxis.label for ax in panels]
    texts += [label for ax in panels[:1] for label in ax.get_yticklabels() if n_channels > 1]
    boxes = [text.get_window_extent(renderer) for text in texts if text.get_text()]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert f"{n_clusters - 1} " in panels[-1].get_title("left")
    assert min(ax.bbox.width for ax in panels) > figure.dpi  # an inch
