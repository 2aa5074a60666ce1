"""True corrections teach, and do no harm."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import answer, default, waves
from sklearn.metrics import adjusted_rand_score
from sktime.datasets import load_gunpoint, load_osuleaf

from datc import Interview, cut_windows


def asked(X, y, count=20, seed=0, **options):
    model = default("auto", budget=None, question="group", random_state=seed)
    interview = Interview(model, X, **options)
    answer(interview, y, count)
    return interview


def names(interview):
    name = {group.cluster: group.name for group in interview.groups()}
    return np.array([name[label] or "" for label in interview.labels()])


@pytest.fixture(scope="module")
def leaves():
    return load_osuleaf(return_type="numpy3D")


def wearers(seed):
    """Six people do three things, each in their own way; the two slow ones look much alike."""
    rng, recordings, kinds = np.random.default_rng(seed), [], np.tile([0, 1, 2], (6, 2))
    for own in kinds:
        pace = np.repeat(np.array([0.3, 0.36, 0.8])[own] * rng.normal(1, 0.05, 6), 480)
        recordings.append(np.sin(pace.cumsum()) + rng.normal(0, 0.5, len(pace)))
    data = cut_windows(recordings, 64, 16)
    stretch = ((data.windows.first + 32) // 480).clip(0, 5)
    return data, kinds[data.windows.owner, stretch].astype(str), kinds


@pytest.mark.parametrize("seed", range(3))
def test_true_stretches_do_no_harm_and_cast_no_doubt(seed):
    data, y, kinds = wearers(seed)
    interview = asked(data, y, seed=seed)
    before = np.mean(names(interview) == y)
    for recording, at in (0, 0), (2, 3), (4, 0):
        name = str(kinds[recording, at])
        interview.assign_stretch(recording, 480 * at, 480 * (at + 1), name, steps=True)
    assert np.mean(names(interview) == y) >= before - 0.01
    assert not interview.doubts()


def test_confirming_a_groups_true_members_moves_no_other_series(leaves):
    X, y = leaves
    interview = asked(X, y, 14)
    before, largest = names(interview), max(interview.groups(), key=lambda group: group.size).name
    assert np.mean(before == y) < 0.95
    members = np.flatnonzero((before == largest) & (y == largest))
    interview.assign(np.setdiff1d(members, [one.a for one in interview.answers()]), largest)
    assert np.array_equal(names(interview), before)
    assert (interview.confidence()[members] > 0.5).all()


def test_moving_ten_wrong_members_mends_others_too(leaves):
    (X, y), n_mended = leaves, []
    for seed in range(3):
        interview = asked(X, y, 14, seed)
        wrong = np.flatnonzero(names(interview) != y)
        for row in np.random.default_rng(seed).choice(wrong, 10, replace=False):
            interview.assign([row], y[row])
        n_mended.append(len(wrong) - np.sum(names(interview) != y))
    assert min(n_mended) >= 10 - 0.01 * len(y)
    assert np.mean(n_mended) > 13


def test_one_series_split_off_before_any_answer_leaves_most_of_its_cluster():
    interview = Interview(default("auto"), load_gunpoint(return_type="numpy3D")[0])
    before = interview.labels()
    for row in interview.groups()[0].examples[0], 7, 100:
        interview.assign([row], "odd")
        assert 1 <= len(interview.members("odd")) < np.sum(before == before[row]) / 4
        assert len(interview.groups()) == before.max() + 2
        interview.undo()


def test_a_week_in_a_new_group_takes_only_days_that_are_like_it():
    rng, hours, days = np.random.default_rng(0), np.arange(24), np.arange(364)
    warmth, is_open = np.exp(-(((days - 200) / 40) ** 2))[:, None], days % 7 < 5
    X = 1 + is_open[:, None] * np.exp(-(((hours - 12) / 4) ** 2)) + np.sin(hours / 4) / 2
    X = X + 0.3 * warmth * np.sin(hours) + rng.normal(0, 0.05, X.shape)
    interview = Interview(default("auto"), X)
    interview.assign(range(196, 203), "July")
    found = np.array(interview.members("July"))
    assert len(found) > 7
    assert np.abs(found - 200).max() < 70


def test_a_few_examples_of_each_cluster_name_them():
    X, y = waves(90)
    interview = Interview(default("auto"), X)
    for kind in range(3):
        interview.assign([kind, kind + 3], str(kind))
    assert np.array_equal(names(interview), y.astype(str))


@pytest.mark.parametrize("question", ["group", "pair"])
def test_five_members_split_a_lumped_kind_and_no_older_answer_is_doubted(question, tmp_path):
    X, y = waves(240, kinds=4, noise=0.6)

    def start(**options):
        return Interview(default("auto", budget=None, question=question), X, **options)

    interview = start(log=tmp_path / "log.db")
    answer(interview, y.clip(max=2), 24)
    assert len(interview.groups()) == 3
    interview.assign(np.flatnonzero(y == 3)[:5], "fastest")
    found = np.isin(np.arange(len(y)), interview.members("fastest"))
    assert (found[y == 3].mean() >= 0.9, found[y != 3].sum() <= 2) == (True, True)
    assert not interview.doubts()
    assert [action.kind for action in interview.history()[24:]] == ["assign"]

    interview.export_answers(tmp_path / "answers.csv")
    imported = start()
    imported.import_answers(tmp_path / "answers.csv")
    for other in imported, start(log=tmp_path / "log.db"):
        assert np.array_equal(other.labels(), interview.labels())

    told = np.where(y == 3, "fastest", y.astype(str))
    answer(interview, told if question == "group" else y, 10)
    assert np.mean(np.isin(np.arange(len(y)), interview.members("fastest")) == (y == 3)) > 0.98


def test_a_split_that_is_merged_back_leaves_the_groups_as_they_were():
    X, y = waves(120, noise=0.4)
    interview = asked(X, y.clip(max=1), 15)
    before = names(interview)
    interview.assign(np.flatnonzero(y == 2)[:5], "new")
    interview.merge("1", "new")
    assert np.array_equal(names(interview), before)


@pytest.mark.filterwarnings("ignore:The answers", "ignore:Only")
@settings(max_examples=10)
@given(seed=st.integers(0, 9999), n_clusters=st.sampled_from([2, 4, "auto", "auto"]))
def test_whatever_else_is_said_an_assigned_series_stays_and_the_log_agrees(seed, n_clusters):
    rng = np.random.default_rng(seed)
    X, y = waves(rng.integers(8, 70), 16, noise=rng.uniform(0.1, 1), seed=seed)
    model = default(n_clusters, budget=None, encoder__pool_size=40)
    with tempfile.TemporaryDirectory() as folder:
        interview = Interview(model, X, log=Path(folder, "log.db"))
        for _ in range(12):
            draw, groups = rng.random(), interview.groups()
            if draw < 0.3:
                rows = rng.choice(len(X), rng.integers(1, 7)).tolist()
                group = [*"012ab", *groups][rng.integers(5 + len(groups))]
                interview.assign(rows, group)
                assert len(set(interview.labels()[rows])) == 1
                assert not {doubt.a for doubt in interview.doubts() if doubt.b is None} & {*rows}
            elif draw < 0.37 and len(groups) > 1:
                interview.merge(*(groups[at] for at in rng.choice(len(groups), 2, replace=False)))
            elif draw < 0.44:
                interview.exclude([int(rng.integers(1, len(X)))])
            elif draw < 0.5:
                interview.undo()
            else:
                interview.question = rng.choice(["pair", "group", "group"])
                answer(interview, np.where(rng.random(len(y)) < 0.2, (y + 1) % 3, y), 3)
                interview.candidates(0)
        resumed = Interview(model, X, log=Path(folder, "log.db"))
        assert np.array_equal(resumed.labels(), interview.labels())
        assert adjusted_rand_score(interview.finish().labels_, resumed.labels()) == 1
