"""Series that oscillate too fast to read: their spectrograms, and their sound."""

import base64

import numpy as np
import pandas as pd
import pytest
from labelling.support import model
from matplotlib.figure import Figure
from playwright.sync_api import expect
from sklearn.dummy import DummyClassifier

from datc import Interview
from datc.labelling.drawing.catalogue import Catalogue
from datc.plots import Grouping, plot_clusters, plot_doubtful

RATE, STEPS = 4000, np.arange(1000)
PITCHES = np.array([500, 1500] * 6)


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


def tones(pitches=PITCHES):
    return np.sin(2 * np.pi * np.outer(pitches, STEPS) / RATE)[:, None] + noise(12, 1, 1000) / 50


def times(rate, n_steps=1000):
    return pd.to_timedelta(np.arange(n_steps) / rate, "s")


def catalogue(X, rate=None):
    return Catalogue(X, range(len(X)), times=rate and times(rate, X.shape[2]))


def cells(picture):
    """The lowest band first."""
    levels = np.frombuffer(base64.b64decode(picture["levels"]), np.uint8)
    return levels.reshape(-1, picture["width"])[::-1]


@pytest.mark.parametrize(
    ("X", "rate", "is_pictured", "is_audible"),
    [
        (tones(), RATE, True, True),
        (tones() + 1e6, 100, True, False),
        (tones(), None, True, False),
        (tones(), 1 / 3600, False, False),
        (noise(12, 1, 1000), RATE, False, False),
        (tones() + 2 * np.sin(STEPS / 100), RATE, False, False),
        (tones() + 20 * (STEPS % 90 == 0), RATE, False, False),
        (np.zeros((12, 1, 1000)), RATE, False, False),
    ],
    ids=["sound", "slower", "no rate", "meter", "noise", "slow shape", "beats", "flat"],
)
def test_the_data_decide_what_is_offered(X, rate, is_pictured, is_audible):
    shown = catalogue(X, rate).figures([0])
    assert ("pictures" in shown["a"]["lanes"][0], shown["is_audible"]) == (is_pictured, is_audible)


@pytest.mark.parametrize(("pitch", "label"), [(1500, "1,500 Hz"), (200, "200 Hz")])
def test_a_tone_lies_at_its_mark_and_a_gap_is_clear(pitch, label):
    X = tones([pitch] * 12)
    X[0, 0, 400:600] = np.nan
    [lane] = catalogue(X, RATE).figures([0])["a"]["lanes"]
    levels, marks = cells(lane["pictures"][0]), {text: y for y, text in lane["frequencies"]}
    assert (levels[:, 9].argmax() + 0.5) / len(levels) == pytest.approx(
        marks[label] / 1000, abs=0.02
    )
    assert (levels[:, 9].all(), levels[:, levels.shape[1] // 2].any()) == (True, False)


@pytest.mark.parametrize("steps", [(0, 4), (990, 2000), (2000, 3000)])
def test_any_zoom_can_be_drawn_and_heard(steps):
    shown = catalogue(tones(), RATE)
    n_steps = shown.figures([0], steps=steps)["a"]["n_steps"]
    assert len(base64.b64decode(shown.sounds([0], steps)[0]["samples"])) == 4 * n_steps


def test_muscles_show_each_channels_strength_on_one_scale():
    strongest = np.arange(16) % 8
    X = noise(16, 8, 150) * (1 + 9 * np.eye(8)[strongest, :, None])
    X[8:] /= 4
    drawn = catalogue(X, 200).sketches.many(range(16))
    levels = np.array([[cells(one).mean() for one in lanes[0]["pictures"]] for lanes in drawn])
    assert (levels.argmax(1) == strongest).all()
    assert levels[:8].max(1).min() > levels[8:].max()


def test_the_plots_of_clusters_are_spectrograms_too():
    class Pitch(DummyClassifier):
        def predict_proba(self, X):
            return np.eye(2)[(np.diff(X).std((1, 2)) > 1).astype(int)]

    grouping = Grouping(Pitch(), tones())
    for panel, pitch in zip(plot_clusters(grouping, ax=Figure()), PITCHES, strict=False):
        levels = panel.images[0].get_array().mean(1)[::-1]
        assert levels.argmax() / len(levels) == pytest.approx(2 * pitch / RATE, abs=0.03)
    assert all(panel.images for panel in plot_doubtful(grouping, 2, ax=Figure()))
    assert not plot_clusters(grouping, normalize=True, ax=Figure())[0].images


def test_a_person_sees_spectrograms_or_waveforms_and_hears_the_series(serve, visit):
    asked = Interview(model(), tones())
    asked.assign([0, 2], "low")
    person = visit(serve(asked, times=times(RATE)))
    [name] = person.at_question(1)
    person.sees("1,500 Hz")
    expect(person.part("candidate .datc-picture")).to_have_count(4)  # the average, and 3 members
    expect(person.part("line")).to_have_count(0)
    person.tab.evaluate(
        """() => { AudioBufferSourceNode.prototype.start = function () {
            window.heard = [this.buffer.duration, [...this.buffer.getChannelData(0)]] } }"""
    )
    person.press("h")
    seconds, wave = person.tab.wait_for_function("() => window.heard").json_value()
    assert (seconds, abs(np.fft.rfft(wave)).argmax() / seconds) == (0.25, PITCHES[int(name)])
    person.press("g")
    expect(person.part("picture")).to_have_count(0)
    expect(person.part("stage .datc-line")).to_have_count(1)
    person.button("Spectrograms").click()
    person.look_through("low")
    expect(person.part("tile .datc-picture").first).to_be_visible()
