"""What the default model finds, what it asks, and that the order of answers does not matter."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import answer, ari, default, waves
from sklearn.metrics import adjusted_rand_score
from sktime.datasets import load_gunpoint

from datc import DeepActiveTimeSeriesClustering, Interview

QUESTIONS = ["pair", "group"]


def clean_kinds(kinds, each, noise=0.1):
    rng, y = np.random.default_rng(0), np.arange(kinds * each) % kinds
    shapes = rng.normal(size=(kinds, 48)).cumsum(1)
    shapes = (shapes - shapes.mean(1, keepdims=True)) / shapes.std(1, keepdims=True)
    return (shapes[y] + rng.normal(0, noise, (len(y), 48))).astype(np.float32), y


@pytest.mark.parametrize("wrong", [0, 0.15])
@pytest.mark.parametrize("n_clusters", [3, "auto"])
def test_any_order_of_the_same_answers_gives_the_same_labels(n_clusters, wrong):
    (X, y), rng = waves(90, noise=1.1), np.random.default_rng(0)
    interview = Interview(default(n_clusters, budget=None), X)
    for count in range(36):
        interview.question = "group" if count >= 28 else "pair"
        question = interview.ask()
        (a, b), slip = question.rows, rng.random() < wrong
        interview.tell(question, "xyz"[(y[a] + slip) % 3] if b is None else (y[a] == y[b]) ^ slip)
    answers, fitted = interview.answers(), interview.finish()
    shuffled = Interview(default(n_clusters, budget=None), X)
    for _ in range(20):
        turned = [
            (b, a, said) if b and rng.random() < 0.5 else (a, b, said) for a, b, said in answers
        ]
        shuffled.import_answers([turned[at] for at in rng.permutation(len(turned))])
        assert np.array_equal(shuffled.labels(), fitted.labels_)
        assert shuffled.progress().accuracy_interval == fitted.accuracy_interval_
        while shuffled.undo():
            pass


@pytest.mark.parametrize("question", QUESTIONS)
def test_thirty_kinds_are_all_found(question):
    X, y = clean_kinds(30, 12)
    model = default("auto", oracle="labels", question=question, budget=60).fit(X, y)
    assert (model.n_clusters_, ari(y, model)) == (30, 1)


def test_groups_keep_opening_among_kinds_that_overlap():
    X, y = clean_kinds(20, 30, noise=0.7)
    assert default("auto", oracle="labels", budget=300).fit(X, y).n_clusters_ >= 18


def test_a_few_answers_do_not_spoil_many_clean_kinds():
    X, y = clean_kinds(150, 6)
    before = ari(y, default(150).fit(X))
    assert ari(y, default(150, oracle="labels", budget=20).fit(X, y)) >= max(before - 0.02, 0.9)


def test_two_halves_of_one_kind_are_compared():
    X, y = load_gunpoint(return_type="numpy3D")
    model = DeepActiveTimeSeriesClustering(oracle="labels", budget=20)
    counts = [model.set_params(random_state=seed).fit(X, y).n_clusters_ for seed in range(10)]
    assert counts.count(2) >= 9


def test_one_wrong_same_does_not_join_two_kinds():
    X, y = waves(90, noise=0.3)
    interview = Interview(default("auto", budget=None), X)
    stars = [(row, row % 3, True) for row in range(3, 18)]
    interview.import_answers([*stars, (0, 1, False), (6, 7, False), (3, 4, True)])
    assert adjusted_rand_score(y, interview.labels()) == 1
    assert [doubt[:2] for doubt in interview.doubts()] == [(3, 4)]


@pytest.mark.parametrize("question", QUESTIONS)
def test_series_that_leave_the_oracle_unsure_are_left_alone(question):
    X, y = waves(300)
    X[:100], y[:100] = np.random.default_rng(0).normal(size=(100, 32)).cumsum(1), -1
    interview = Interview(default("auto", budget=50, question=question), X)
    unsure = Counter()
    while asked := interview.ask():
        rows = [row for row in asked.rows if row is not None]
        assert all(unsure[row] < 2 for row in rows)
        if -1 in y[rows]:
            unsure.update(rows)
            interview.tell(asked, None)
        else:
            interview.tell(asked, y[rows[0]] == y[rows[1]] if rows[1:] else str(y[rows[0]]))
    assert sum(one.same is None for one in interview.answers()) < 25
    assert adjusted_rand_score(y[100:], interview.labels()[100:]) == 1


@pytest.mark.parametrize("question", QUESTIONS)
def test_no_question_is_spent_on_a_copy(question):
    X, y = (np.concatenate([part] * 5) for part in waves(24, noise=1.0))
    interview = Interview(default("auto", budget=None, question=question), X)
    asked = set(answer(interview, y))  # a surprising answer's own series may be asked about again
    assert len(asked) == len(
        {frozenset(row % 24 for row in rows if row is not None) for rows in asked}
    )
    shown = {row for rows in asked for row in rows if row is not None}
    assert len(shown) == len({row % 24 for row in shown}) == 24
    assert (interview.labels().reshape(5, 24) == interview.labels()[:24]).all()


def test_group_questions_find_a_rare_kind():
    X, y = waves(1000, kinds=2, noise=0.4)
    X[:10], y[:10] = X[:10] / 3 + np.linspace(-1, 1, 32), 2
    assert ari(y, default("auto", oracle="labels", question="group", budget=25).fit(X, y)) > 0.99


def test_a_surprising_group_answer_is_checked_on_a_neighbour_and_overruled():
    X, y = waves(90)
    interview = Interview(default("auto", question="group", budget=25), X)
    answer(interview, y, 15)
    slip = interview.ask()
    interview.tell(slip, str((y[slip.a.id] + 1) % 3))
    assert y[interview.ask().a.id] == y[slip.a.id]
    answer(interview, y)
    model = interview.finish()
    assert ([doubt.a for doubt in model.doubts_], ari(y, model)) == ([slip.a.id], 1)


@pytest.mark.parametrize("question", QUESTIONS)
def test_the_accuracy_interval_holds_and_narrows(question):
    X, y = waves(300, noise=1.0)
    interview, widths = Interview(default("auto", budget=None, question=question), X), []
    assert interview.progress().accuracy_interval is None
    for count in 6, 54:
        answer(interview, y, count)
        labels, (low, high) = interview.labels(), interview.progress().accuracy_interval
        assert low <= sum(np.bincount(labels[y == kind]).max() for kind in range(3)) / len(y)
        widths.append(high - low)
    for one in interview.checks(60):
        a, b = one.rows
        interview.tell(one, y[a] if b is None else y[a] == y[b])
    low, high = interview.progress().accuracy_interval
    assert high - low < min(widths[1], 0.2)
    assert widths[1] < widths[0]


def test_kinds_that_no_view_tells_apart_get_a_low_accuracy():
    found = []
    for seed in range(5):
        X, _ = waves(300, kinds=1, noise=1.0, seed=seed)
        y = np.random.default_rng(seed).integers(2, size=300)
        model = default("auto", oracle="labels", question="group", budget=40).fit(X, y)
        low = model.accuracy_interval_[0]
        found.append([low, model.set_params(n_checks=20).fit(X, y).estimated_accuracy_])
    low, estimate = np.mean(found, axis=0)
    assert low < 0.56  # the true accuracy: half of the series, and those that were named
    assert estimate < 0.75


@pytest.mark.parametrize("question", QUESTIONS)
def test_random_labels_on_clear_clusters_do_not_lift_the_low_end(question):
    lows = []
    for seed in range(10):
        X, y = waves(200, seed=seed)[0], np.random.default_rng(seed).integers(3, size=200)
        model = default("auto", oracle="labels", question=question, budget=20).fit(X, y)
        lows.append(model.accuracy_interval_[0])
    assert sorted(lows)[-2] < 1 / 3  # now and then random answers do follow the clusters
    model.fit(X, np.arange(200) % 3)
    assert question == "pair" or model.accuracy_interval_[0] > 0.6


@pytest.mark.filterwarnings("ignore:The answers", "ignore:Only")
@settings(max_examples=12)
@given(seed=st.integers(0, 9999), n_clusters=st.sampled_from([1, 2, 5, "auto"]))
def test_any_actions_leave_sound_labels(seed, n_clusters):
    rng = np.random.default_rng(seed)
    X = waves(12, 16, noise=0.5)[0][rng.integers(rng.integers(1, 13), size=rng.integers(5, 16))]
    interview = Interview(default(n_clusters, budget=None), X)
    for _ in range(14):
        interview.question, draw = rng.choice(QUESTIONS), rng.random()
        if draw < 0.1:
            interview.assign(rng.choice(len(X), 2).tolist(), str(rng.choice(list("abc"))))
        elif draw < 0.2:
            interview.exclude([int(rng.integers(1, len(X)))])
        elif draw < 0.3:
            interview.undo()
        elif question := interview.ask():
            options = [True, False, None] if question.b else [*"abcd", None]
            interview.tell(question, options[rng.integers(len(options))])
        if interval := interview.progress().accuracy_interval:
            assert 0 <= interval[0] <= interval[1] <= 1
    model = interview.finish()
    assert set(np.flatnonzero(model.labels_ < 0)) == set(interview.excluded())
    assert adjusted_rand_score(model.labels_, interview.labels()) == 1
    is_junk = (X[:, None] == X[interview.excluded()]).all(2).any(1)  # copies of it too
    totals = model.predict_proba(X).sum(1)
    np.testing.assert_allclose(totals[~is_junk], 1, atol=1e-5)


def test_true_answers_never_warn_of_more_kinds_than_there_are():
    X, y = load_gunpoint(return_type="numpy3D")
    for seed in range(10):
        interview = Interview(default(2, budget=10, random_state=seed), X)
        answer(interview, y)
        assert "kinds apart" not in (interview.progress().notice or "")


def test_many_pair_answers_do_not_shatter_kinds_that_overlap():
    X, y = clean_kinds(24, 40, noise=1.3)
    model = default("auto", oracle="labels", budget=500)
    counts = [model.set_params(random_state=seed).fit(X, y).n_clusters_ for seed in range(2)]
    assert 20 <= min(counts) <= max(counts) <= 32


def test_one_series_seldom_makes_up_the_given_number_while_two_kinds_share_a_group():
    smallest = []
    for seed in range(4):
        interview = Interview(default(2), waves(300, kinds=2, noise=1.5, seed=seed)[0])
        # No answer says that the two chains differ, except through one series.
        interview.import_answers([*((row, row % 2, True) for row in range(2, 22)), (22, 1, False)])
        smallest.append(np.bincount(interview.labels()).min())
    assert sorted(smallest)[1] > 100
