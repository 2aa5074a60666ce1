"""From a recording to stretches, through the estimator, the interview and sktime."""

import warnings
from itertools import groupby, product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.metrics import adjusted_rand_score
from sktime.utils.estimator_checks import check_estimator

import datc
from datc import DeepActiveTimeSeriesClustering, Interview, cut_windows
from datc.data.panel import check_panel, warn_if_one_recording
from datc.plots import Grouping
from datc.sktime import SktimeDetector
from datc.windows.lasting import MinDuration, lasting_labels
from datc.windows.segments import find_stretches
from datc.windows.smoothing import Smoothing, overlapping

PACES = {"walk": 0.3, "run": 0.9}


def activity(names, seed=0, steps=400):
    labels = np.repeat(names, steps)
    phase = np.cumsum([PACES[name] for name in labels])
    noise = np.random.default_rng(seed).normal(0, 0.3, (2, len(labels)))
    return np.stack([np.sin(phase), np.cos(phase)]) + noise, labels


def asking(budget=8, **params):
    model = DeepActiveTimeSeriesClustering(oracle="labels", budget=budget, question="group")
    return model.set_params(random_state=0, **params)


@pytest.fixture(scope="module")
def windows():
    (first, a), (second, b) = activity(["walk", "run", "walk"]), activity(["walk", "run"], 1)
    first[:, 900:1000] = np.nan
    data = cut_windows([first, second], "4s", "1s", rate=10)
    places = zip(data.windows.recordings, data.windows.starts, strict=True)
    data.y = np.array([(a, b)[index][start + 20] for index, start in places])
    return data


@pytest.fixture(scope="module", params=[5000, 100], ids=["whole", "sampled"])
def fitted(request, windows):
    return asking(encoder__pool_size=request.param).fit(windows)


def test_stretches_come_out_named_and_in_seconds(fitted):
    found = fitted.segments_
    assert found["name"].tolist() == ["walk", "run", "walk", "walk", "walk", "run"]
    assert found["recording"].tolist() == [0, 0, 0, 0, 1, 1]
    assert_allclose(found["start"], [0, 40, 80, 100, 0, 40], atol=1.5)
    assert_allclose(found["end"], [40, 80, 90, 120, 40, 80], atol=1.5)


def test_labels_predictions_and_segments_agree_also_after_loading(fitted, windows, tmp_path):
    fitted.save(tmp_path / "model.datc")
    for model in fitted, datc.load(tmp_path / "model.datc"):
        assert_array_equal(model.predict(windows), fitted.labels_)
        usual = ~fitted.unfamiliar_
        assert_allclose(
            model.assess(windows).confidence[usual], fitted.confidence_[usual], atol=0.02
        )
        chances = model.predict_proba(windows)[windows.usable]
        assert_array_equal(chances.argmax(1), fitted.labels_[windows.usable])
        assert_frame_equal(model.segments_, fitted.segments_)
        assert_frame_equal(
            model.predict_segments(windows).iloc[:, :5], fitted.segments_.iloc[:, :5]
        )


def test_a_new_recording_is_cut_as_the_fitted_ones_were(fitted):
    found = fitted.predict_segments(activity(["run", "walk"], 2)[0])
    assert found["name"].tolist() == ["run", "walk"]
    assert_allclose(found["end"], [40, 80], atol=1.5)


def test_a_stretch_unlike_any_group_does_not_hide_in_a_sure_one(fitted):
    values = activity(["walk"] * 3, 2)[0]
    values[:, 400:800] *= 1000
    found = fitted.predict_segments(values)
    in_middle = found[(found["start"] < 75) & (found["end"] > 45)]
    assert in_middle["confidence"].max() <= 0.5
    assert found["confidence"].iloc[[0, -1]].min() > 0.8


def test_a_window_keeps_its_answer_among_others(windows):
    interview = Interview(asking(), windows)
    for name in PACES:
        interview.assign(windows.ids[(windows.y == name) & windows.usable][10:30:5], name)
    interview.assign([windows.ids[60]], "walk")  # in the middle of running
    model = interview.finish()
    assert model.cluster_names_[model.labels_[60]] == "walk"
    assert_array_equal(model.predict(windows), model.labels_)
    assert_frame_equal(
        interview.segments().drop(columns="cluster"),
        model.segments_.drop(columns="cluster"),
        atol=1e-6,
    )


def test_a_model_of_plain_series_says_why_it_has_no_segments():
    model = asking(oracle=None, n_clusters=2).fit(activity(["walk", "run"])[0][0].reshape(20, 40))
    assert not hasattr(model, "segments_")
    with pytest.raises(ValueError, match="cut_windows"):
        model.predict_segments(np.ones(400))


def smoothed(truth, sureness, stride=8, answered=slice(5, None, 20), **cutting):
    """Chances of two clusters in which each window gives `sureness` to its true one."""
    cutting = cutting or {"stride": stride}
    values = np.random.default_rng(0).random((len(truth) - 1) * stride + 8)
    panel = check_panel(cut_windows(values, 8, **cutting))
    chances = np.where(np.eye(2, dtype=bool)[truth], sureness[:, None], 1 - sureness[:, None])
    placed = {row: truth[row] for row in np.arange(len(truth))[answered]}
    smoothing = Smoothing.fit(chances, panel, placed)
    return (smoothing(chances, panel) if smoothing else chances).argmax(1)


@pytest.mark.parametrize("stride", [2, 8])
def test_neighbours_put_doubtful_windows_right_where_kinds_last(stride):
    truth = np.repeat([0, 1] * 6, 60)
    sureness = np.where(np.arange(720) % 60 == 33, 0.3, 0.9)
    assert_array_equal(smoothed(truth, sureness, stride), truth)


def test_weekends_and_a_clear_holiday_are_not_smoothed_away():
    truth = (np.arange(364) % 7 > 4).astype(int)
    truth[[30, 100, 200]] = 1
    assert_array_equal(smoothed(truth, np.full(364, 0.92)), truth)
    seasons = np.repeat([0, 1], 182)
    seasons[[50, 300]] = 1, 0
    assert_array_equal(smoothed(seasons, np.full(364, 0.92)), seasons)


def test_without_answers_or_against_them_days_are_not_smoothed():
    truth, sureness = np.repeat([0, 1], 150), np.full(300, 0.9)
    odd = np.arange(10, 150, 20)
    truth[odd], sureness[odd] = 1, 0.6
    assert_array_equal(smoothed(truth, sureness, answered=[]), truth)
    truth[odd + 150], sureness[odd + 150] = 0, 0.6
    assert_array_equal(
        smoothed(truth, sureness, answered=[*odd[:3], *odd[:3] + 150, 0, 299]), truth
    )


def test_beats_are_never_smoothed():
    truth, sureness = np.repeat([0, 1], 100), np.full(200, 0.9)
    truth[50], sureness[50] = 1, 0.51
    assert_array_equal(smoothed(truth, sureness, at=np.arange(4, 1600, 8)), truth)


@pytest.mark.parametrize("shape", [(500, 6), (3, 20_000)])
def test_fit_says_that_a_table_is_probably_one_recording(shape):
    with pytest.warns(UserWarning, match="one recording.*cut_windows"):
        warn_if_one_recording(check_panel(np.random.default_rng(0).random(shape)))


def test_fit_refuses_a_single_long_series_and_takes_real_short_ones():
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match=r"one recording.*cut_windows"):
        asking().fit(rng.random((1, 17, 500)))
    with pytest.warns(UserWarning, match="cut_windows"):
        warn_if_one_recording(check_panel(rng.normal(size=(300, 17)).cumsum(0)))
    by_kind = np.repeat(rng.normal(size=(3, 15)), 300, axis=0) + rng.normal(0, 0.05, (900, 15))
    with warnings.catch_warnings(action="error"):
        for X in by_kind, rng.random((500, 1, 6)), rng.random((150, 4)), rng.random((900, 24)):
            warn_if_one_recording(check_panel(X))


def test_the_detector_passes_sktimes_checks():
    results = check_estimator(SktimeDetector, verbose=False)
    assert len(results) > 20
    assert {name: result for name, result in results.items() if result != "PASSED"} == {}


def test_the_detector_answers_from_segments_and_counts_in_rows():
    values, labels = activity(["walk", "run", "walk"])
    X = pd.DataFrame(values.T, pd.date_range("2024", periods=1200, freq="s"))
    X, labels = X.drop(X.index[100:200]), np.delete(labels, range(100, 200))
    ilocs = pd.IntervalIndex.from_breaks([0, 300, 700, 1100], closed="left")
    y = pd.DataFrame({"ilocs": ilocs, "labels": ["walk", "run", "walk"]})
    detector = SktimeDetector(asking(), "40s", "10s").fit(X, y)
    assert_allclose(detector.predict(X)["ilocs"].array.right, [100, 300, 700, 1100], atol=15)
    names = np.array(detector.estimator_.cluster_names_)[detector.transform(X)["labels"]]
    assert np.mean(names == labels) > 0.97


def test_questions_weigh_only_windows_that_overlap_within_one_recording():
    panel = check_panel(cut_windows([np.ones(16), np.ones(12)], 8, 2))  # 5 and 3 windows
    near = overlapping(panel, np.array([0, 1, 4, 5, 6, 8]))  # the last is not in the panel
    assert [set(row) for row in near.tolist()] == [{0, 1}, {0, 1, 2}, {1, 2}, {3, 4}, {3, 4}, {5}]
    assert overlapping(check_panel(cut_windows(np.ones(16), 8)), np.arange(2)) is None


@pytest.mark.parametrize("n_clusters", [2, "auto"])
def test_without_answers_smoothing_keeps_a_common_and_a_rare_rhythm(n_clusters):
    kinds = np.repeat([0, 1, 0, 1, 0], [900, 300, 700, 450, 800])
    noise = np.random.default_rng(0).normal(0, 0.2, len(kinds))
    data = cut_windows(np.sin(np.cumsum(np.where(kinds, 0.9, 0.3))) + noise, 60, 15)
    labels = asking(0, oracle=None, n_clusters=n_clusters).fit(data).labels_
    assert adjusted_rand_score(kinds[data.windows.first + 30], labels) > 0.85


def lengths_of(table):
    return (table["end"] - table["start"]).round(6).to_numpy()


@pytest.mark.parametrize("seed", range(40))
def test_no_stretch_is_shorter_than_the_least_unless_it_is_placed_or_all_there_is(seed):
    rng = np.random.default_rng(seed)
    recordings = [rng.normal(size=n_steps) for n_steps in rng.integers(300, 900, 2)]
    recordings[0][rng.integers(100, 200) :][: rng.choice([0, 3, 9, 50])] = np.nan
    data = cut_windows(recordings, 16, rng.choice([4, 7, 16, 20]), min_coverage=0.3)
    panel, least = check_panel(data), MinDuration(rng.integers(10, 70), None)
    chances = rng.dirichlet([0.3] * 3, len(data)).repeat(rng.integers(1, 4), 0)[: len(data)]
    spaced = rng.permutation(np.arange(2, len(data), 25))
    placed = {row: rng.integers(3) for row in spaced[: seed % 3] if data.usable[row]}
    found = Smoothing.fit(chances, panel, placed, least=least)(chances, panel)
    assert_allclose(found.sum(1), 1, atol=1e-5)
    labels = np.where(data.usable, found.argmax(1), -1)
    assert labels[list(placed)].tolist() == list(placed.values())
    odd = rng.random(len(data)).repeat(14)[: len(data)] < 0.3 * (seed % 3 == 0)
    stretches = find_stretches(data, labels, found.max(1), odd, least)
    is_short = stretches.stop - stretches.first < least.steps
    assert set(stretches.row[is_short]) <= set(placed)


def test_the_lasting_labels_are_the_likeliest_of_all_that_last():
    windows, rng = cut_windows([np.zeros(44)], 4).windows, np.random.default_rng(0)
    every = [
        one
        for one in product((0, 1), repeat=11)
        if min(len([*run]) for _, run in groupby(one)) >= 3
    ]
    for chances in rng.dirichlet([0.5, 0.5], (50, 11)):
        found = lasting_labels(
            chances, windows, MinDuration(12, None), windows.follows, np.zeros(11, bool)
        )
        assert tuple(found) == max(every, key=lambda one: chances[np.arange(11), one].sum())


def test_min_duration_holds_in_fit_predict_and_the_interview(tmp_path):
    names = ["walk"] * 7 + ["run"] + ["walk"] * 7 + ["run"] * 7
    data = cut_windows([activity(names, steps=60)[0]], "4s", "1s", rate=10)
    known = {"0/10": "walk", "0/200": "walk", "0/1000": "run", "0/1200": "run"}
    model = DeepActiveTimeSeriesClustering(2, random_state=0)
    assert len(model.fit(data, known_labels=known).segments_) == 4

    interview = Interview(
        model.set_params(min_duration=pd.Timedelta("20s")), data, known_labels=known
    )
    interview.finish().save(tmp_path / "model.datc")
    loaded = datc.load(tmp_path / "model.datc")
    for table in interview.segments(), loaded.segments_, loaded.predict_segments(data):
        assert table["name"].tolist() == ["walk", "run"]
    assert loaded.min_duration == "20s"
    assert_array_equal(loaded.predict(data), loaded.labels_)
    assert_array_equal(loaded.predict_proba(data).argmax(1), loaded.labels_)
    assert np.count_nonzero(np.diff(loaded.labels_)) == 1

    values = activity(names, 1, steps=60)[0]
    values[:, 150:170] *= 100
    values[:, 500:800] *= 100
    later = Grouping(loaded, cut_windows([values], "4s", "1s", rate=10))
    assert lengths_of(later.segments.table({})).min() >= 20
    assert (later.unfamiliar[14], later.set_apart[14], later.set_apart[65]) == (True, False, True)

    interview.assign(["0/650"], "run")
    table = interview.segments()
    assert table["name"].tolist() == ["walk", "run", "walk", "run"]
    assert (lengths_of(table) >= 20).tolist() == [True, False, True, True]


@pytest.mark.parametrize(
    ("X", "given", "message"),
    [
        (np.eye(20), 5, "min_duration is for stretches"),
        (cut_windows([np.arange(99.0)], 9), "5s", "needs times"),
        (cut_windows([np.arange(99.0)], 9), "soon", "min_duration must be a positive number"),
    ],
)
def test_a_min_duration_that_cannot_apply_is_refused(X, given, message):
    with pytest.raises(ValueError, match=message):
        DeepActiveTimeSeriesClustering(min_duration=given).fit(X)
