import numpy as np
import pytest

from datc.plots import Heatmap


def bumps(seed, n=120, length=100):
    """Unit noise. Every other series has a bump of height 3, about 12 steps wide, anywhere."""
    rng = np.random.default_rng(seed)
    labels, places = np.arange(n) % 2, rng.integers(8, length - 8, n)
    bump = 3 * np.exp(-0.5 * ((np.arange(length) - places[:, None]) / 3) ** 2)
    return rng.normal(size=(n, length)) + labels[:, None] * bump, labels, places


def test_it_peaks_on_the_bump_and_stays_low_without_one():
    heatmap = Heatmap().fit(*bumps(0)[:2])
    X, labels, places = bumps(1)
    heat, has_bump = np.array(heatmap.maps(X, labels)), labels == 1
    assert np.mean(abs(heat.argmax(axis=1) - places)[has_bump] <= 6) >= 0.8
    assert heat[~has_bump].max(axis=1).mean() < heat[has_bump].max(axis=1).mean() / 2
    assert heatmap.agreement_ > 0.85


def test_it_admits_when_the_labels_mean_nothing():
    X = np.random.default_rng(0).normal(size=(300, 16))
    heatmap = Heatmap().fit(X, np.arange(300) % 2)
    assert (heatmap.agreement_ < 0.7, heatmap.n_held_out_) == (True, 60)


def test_maps_follow_each_length_through_gaps_and_channels():
    rng = np.random.default_rng(0)
    X, labels = [rng.normal(size=(2, 30 + row)) for row in range(30)], ["flat", "late"] * 15
    for series in X[1::2]:
        series[1, -8:-3] += 6
        series[0, 4] = np.nan
    maps = Heatmap(steps=50).fit(X, labels).maps(X, labels)
    assert [len(heat) for heat in maps] == list(range(30, 60))
    assert np.median([heat.argmax() / len(heat) for heat in maps[1::2]]) > 0.7


def test_wrong_input_is_refused():
    X, labels, _ = bumps(0, n=10, length=20)
    with pytest.raises(ValueError, match="only one"):
        Heatmap().fit(X, labels * 0)
    heatmap = Heatmap(steps=1).fit(X, labels)
    with pytest.raises(ValueError, match="one for each of the 10"):
        heatmap.maps(X, labels[:5])
    with pytest.raises(ValueError, match="not fitted on"):
        heatmap.maps(X, labels + 1)
    with pytest.raises(ValueError, match="2 channels"):
        heatmap.maps(np.stack([X, X], axis=1), labels)
