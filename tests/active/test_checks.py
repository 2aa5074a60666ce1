"""Checks: how they are drawn, kept and judged, and what the accuracy makes of them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import answer, default, published, waves
from scipy.optimize import linear_sum_assignment
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import confusion_matrix

import datc
from datc import AnswerLog, Interview

X, y = waves(600)
QUESTIONS = ["group", "pair"]


def begun(question="group", count=12, X=X, y=y, log=None, **params):
    interview = Interview(default("auto", budget=None, question=question, **params), X, log=log)
    answer(interview, y, count)
    return interview


def check(interview, y=y, count=30):
    questions = interview.checks(count)
    for question in questions:
        a, b = question.rows
        interview.tell(question, y[a] if b is None else y[a] == y[b])
    return [question.rows[0] for question in questions]


def accuracy(y, labels):
    table = confusion_matrix(y, labels)
    return table[linear_sum_assignment(table, maximize=True)].sum() / len(y)


def hidden_kind(share):
    """Labels by which that share of the series is a kind that nothing in them shows."""
    return np.where(np.random.default_rng(1).random(len(y)) < share, 3, y)


@pytest.mark.parametrize("question", QUESTIONS)
def test_only_checks_say_enough(question):
    interview = begun(question, 40)
    before = interview.progress()
    assert accuracy(y, interview.labels()) == 1
    assert before.accuracy_interval[0] < 0.8
    assert (before.is_enough, before.should_check, before.n_checks) == (False, True, 0)
    check(interview)
    after = interview.progress()
    assert after.accuracy_interval[0] >= 0.9
    assert (after.is_enough, after.should_check) == (True, False)
    assert (after.n_checks, after.n_queries) == (30, 70)


def test_two_answers_with_one_name_promise_nothing():
    interview = Interview(default("auto", question="group"), X)
    interview.import_answers([(row, None, "all") for row in (0, 1, 2)])
    progress = interview.progress()
    assert progress.accuracy_interval[0] < 1 / 3
    assert progress.accuracy < 0.8
    assert np.median(interview.confidence()) < 0.8


@pytest.mark.parametrize("question", QUESTIONS)
def test_checks_find_errors_that_the_model_is_sure_of(question):
    found = []
    for seed in range(4):
        interview, truth = begun(question, 20, random_state=seed), hidden_kind(0.3)
        check(interview, truth, 60)
        progress, confidence = interview.progress(), interview.confidence().mean()
        right = accuracy(truth, interview.labels())
        found.append([right, progress.accuracy_interval[0], progress.accuracy, confidence])
        assert not progress.is_enough
    right, low, estimate, confidence = np.mean(found, axis=0)
    assert low < right
    assert max(estimate, confidence) < right + 0.07


def test_a_check_is_judged_without_itself():
    found = []
    for seed in range(4):
        noise = waves(400, kinds=1, noise=1.0, seed=seed)[0]
        luck = np.random.default_rng([seed, 1]).integers(2, size=400)
        interview = begun("group", 10, noise, luck)
        rows = check(interview, luck, 80)
        assert accuracy(luck[rows], interview.labels()[rows]) > 0.9  # they were learnt
        found.append([accuracy(luck, interview.labels()), *interview.progress().accuracy_interval])
    right, low, high = np.mean(found, axis=0)
    assert low < right < high < 0.75


def test_checks_are_learnt_from_and_measure_what_they_taught():
    interview = begun(count=0)
    check(interview, count=60)
    assert accuracy(y, interview.labels()) == 1
    assert interview.progress().is_enough


def test_an_unsure_check_counts_as_a_wrong_label():
    interview = begun(count=20)
    for at, question in enumerate(interview.checks(40)):
        interview.tell(question, y[question.a.id] if at % 2 else None)
    progress = interview.progress()
    assert (progress.n_checks, progress.n_unsure_checks, progress.is_enough) == (40, 20, False)
    assert 0.45 < progress.accuracy < 0.65
    assert interview.finish().n_unsure_checks_ == 20


@pytest.mark.parametrize("question", QUESTIONS)
def test_checks_come_from_all_of_a_large_X_and_each_call_draws_others(question):
    interview = begun(question, 0, encoder__pool_size=60)
    interview.exclude(range(100))
    answer(interview, y, 15)
    asked = {one.a for one in interview.answers() if one.b is None}
    rows = [one.rows[0] for _ in range(4) for one in interview.checks(50)]
    assert len(set(rows)) == 200
    assert asked.isdisjoint(rows)
    assert np.bincount(np.array(rows) // 100).tolist() == pytest.approx([0] + [40] * 5, abs=14)
    assert min(rows) >= 100
    check(interview, count=45)
    assert interview.progress().is_enough


def test_the_proposed_groups_are_the_labels():
    interview = begun(encoder__pool_size=60)
    questions = interview.checks(20)
    proposed = [group.cluster for group in interview.proposed(questions)]
    assert proposed == interview.labels()[[one.a.id for one in questions]].tolist()


def test_a_check_is_answered_once_and_a_screen_is_undone_whole():
    interview = begun()
    questions = interview.checks(5)
    interview.tell_checks(zip(questions, interview.proposed(questions), strict=True))
    with pytest.raises(ValueError, match="not an open check"):
        interview.tell(questions[0], "0")
    interview.undo()
    assert interview.progress().n_checks == 0
    assert answer(interview, y, 5) == [one.rows for one in questions]
    assert interview.progress().n_checks == 5
    with pytest.raises(ValueError, match="0 or more"):
        interview.checks(-1)


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_log_and_a_sheet_keep_the_checks(question, tmp_path):
    first = begun(question, log=tmp_path / "log.db")
    check(first, hidden_kind(0.1))
    answer(first, y, 3)
    first.export_answers(tmp_path / "answers.csv")
    resumed, imported = begun(question, 0, log=tmp_path / "log.db"), begun(question, 0)
    imported.import_answers(tmp_path / "answers.csv")
    assert first.progress() == resumed.progress() == imported.progress()
    kinds = [entry.kind for entry in AnswerLog(tmp_path / "log.db").answers()]
    assert kinds[12:42] == ["check"] * 30
    assert [action.is_check for action in first.history()] == [kind == "check" for kind in kinds]


def test_a_corrected_check_is_still_a_check():
    interview = begun(count=20)
    slip, *others = interview.checks(30)
    interview.tell(slip, (y[slip.a.id] + 1) % 3)
    interview.tell_checks((one, y[one.a.id]) for one in others)
    low = interview.progress().accuracy_interval[0]
    interview.correct(slip.a.id, None, y[slip.a.id])
    assert interview.progress().n_checks == 30
    assert interview.progress().accuracy_interval[0] > low


def test_checks_do_not_vouch_for_series_that_were_added_later(tmp_path):
    small = begun(X=X[:200], log=tmp_path / "log.db")
    check(small)
    assert small.progress().is_enough
    assert not begun(count=0, log=tmp_path / "log.db").progress().is_enough


def test_checks_fade_when_the_labels_change():
    interview = begun(y=y.clip(max=1))
    check(interview, y.clip(max=1))
    assert interview.progress().is_enough
    interview.assign(np.flatnonzero(y == 2)[:8], "split off")
    assert accuracy(y, interview.labels()) > 0.9
    assert not interview.progress().is_enough


def test_questions_go_to_the_region_of_a_failed_check_and_do_not_hide_it():
    X, kind = waves(600, kinds=6)
    truth = kind.clip(max=4) % 2  # the last two frequencies look like neither, and are group 0
    interview = Interview(default("auto", budget=None, question="group"), X)
    told = np.where(kind == 5, 0, truth)
    interview.import_answers([(row, None, told[row]) for row in range(60) if kind[row] < 5])
    truth = np.where(kind == 5, 1 - int(interview.groups()[interview.cluster_of(5)].name), truth)
    failed = next(one for one in interview.checks(40) if kind[one.a.id] == 5)
    interview.tell(failed, truth[failed.a.id])
    assert kind[answer(interview, truth, 1)[0][0]] == 5
    answer(interview, truth, 5)
    assert accuracy(truth, interview.labels()) == 1
    assert interview.progress().accuracy < 0.97


def test_series_that_the_person_placed_count_as_right():
    X, y = waves(300, noise=1.5)
    interview = begun("group", 20, X, y)
    interview.assign(np.flatnonzero(y == 0), "0")
    interview.assign([one for one in interview.members("0") if y[one] == 1], "1")
    interview.assign([one for one in interview.members("0") if y[one] == 2], "2")
    (group,) = (one for one in interview.groups() if one.name == "0")
    assert (group.n_confirmed, group.accuracy_interval) == (group.size, (1, 1))
    for kind in 1, 2:
        interview.assign(np.flatnonzero(y == kind), str(kind))
    assert interview.progress().accuracy_interval == (1, 1)
    assert interview.progress().is_enough
    assert not interview.checks()


def test_a_group_whose_checks_fail_is_the_weak_one():
    interview = begun(count=20)
    check(interview, np.where((y == 0) & (np.arange(600) % 2 == 0), 1, y), 90)
    best = {group.name: group.accuracy for group in interview.groups()}
    assert min(best["0"], best["1"]) < 0.85 < 0.9 < best["2"]


@pytest.mark.parametrize("question", QUESTIONS)
def test_n_checks_are_asked_after_the_budget_and_not_again_on_resuming(question, tmp_path):
    asked = []

    def oracle(a, b=None):
        asked.append(a.id)
        return y[a.id] if b is None else y[a.id] == y[b.id]

    model = default("auto", oracle=oracle, question=question, budget=20, n_checks=30)
    for _ in range(2):
        model.fit(X, sample_ids=range(600), log=tmp_path / "log.db")
        assert (len(asked), model.n_queries_, model.n_checks_) == (50, 50, 30)
    assert model.accuracy_interval_[0] >= 0.9


@pytest.mark.parametrize(("target", "most"), [(0.9, 45), (0.95, 80)])
def test_a_fit_stops_at_the_target_accuracy(target, most):
    model = default("auto", oracle="labels", question="group", budget=300, target_accuracy=target)
    assert model.fit(X, y).accuracy_interval_[0] >= target
    assert 0 < model.n_checks_ < model.n_queries_ <= most


def test_a_target_out_of_reach_keeps_to_the_budget_and_says_so():
    model = default("auto", oracle="labels", question="group", budget=70, target_accuracy=0.9)
    with pytest.warns(ConvergenceWarning, match="target_accuracy=0.9 after 70 answers"):
        assert model.fit(X, hidden_kind(0.3)).n_queries_ == 70


def test_a_saved_model_is_as_sure_as_the_checks_allow(tmp_path):
    interview = begun(count=20)
    check(interview, np.where(np.arange(600) % 7 < 2, (y + 1) % 3, y), 60)
    model = interview.finish()
    model.save(tmp_path / "model.datc")
    loaded, is_open = datc.load(tmp_path / "model.datc"), np.ones(600, bool)
    is_open[[one.a for one in model.answers_]] = False
    chances = loaded.predict_proba(X)[is_open]
    assert chances.max(1) == pytest.approx(model.confidence_[is_open], abs=1e-3)
    assert chances.max(1).mean() < 0.85
    assert chances.sum(1) == pytest.approx(1)
    assert (loaded.n_checks_, loaded.accuracy_interval_) == (60, model.accuracy_interval_)


def test_the_published_network_gets_its_accuracy_from_checks():
    X, y = waves(150)
    plain = published(oracle="labels", budget=20).fit(X, y)
    model = published(oracle="labels", budget=20, n_checks=40).fit(X, y)
    assert plain.estimated_accuracy_ is None
    assert model.labels_.tolist() == plain.labels_.tolist()
    assert model.accuracy_interval_[0] <= accuracy(y, model.labels_)
    assert model.estimated_accuracy_ == pytest.approx(accuracy(y, model.labels_), abs=0.15)
    assert (len(model.cluster_accuracy_), model.doubts_) == (model.n_clusters_, [])


@pytest.mark.parametrize("pool_size", [5000, 150])
def test_windows_are_checked_with_their_neighbours_support(pool_size):
    kinds, rng = np.repeat(np.arange(12) % 3, 1600), np.random.default_rng(0)
    values = np.sin(np.cumsum(0.3 + 0.15 * kinds)) + rng.normal(0, 1.0, len(kinds))
    data = datc.cut_windows(values[None], 32, 16)
    truth = kinds[(data.windows.first + 16).clip(max=len(kinds) - 1)]
    interview = begun("group", 40, data, truth, encoder__pool_size=pool_size)
    check(interview, truth, 80)
    progress = interview.progress()
    right = accuracy(truth, interview.labels())
    assert progress.accuracy_interval[0] <= right
    assert progress.accuracy == pytest.approx(right, abs=0.06)


@settings(max_examples=6)
@given(seed=st.integers(0, 9999))
def test_after_any_actions_the_intervals_are_sound(seed):
    rng = np.random.default_rng(seed)
    X, y = waves(int(rng.integers(4, 40)), 16, noise=0.8, seed=seed)
    interview = Interview(default("auto", budget=None), X)
    for _ in range(8):
        interview.question, draw = rng.choice(QUESTIONS), rng.random()
        if draw < 0.4:
            check(interview, rng.integers(3, size=len(y)), int(rng.integers(8)))
        elif draw < 0.5:
            interview.undo()
        elif draw < 0.6:
            interview.assign(rng.choice(len(y), 2, replace=False), str(rng.integers(4)))
        elif draw < 0.7:
            interview.exclude([int(rng.integers(2))])
        else:
            answer(interview, y, 2)
        for one in interview.progress(), *interview.groups():
            low, high = one.accuracy_interval or (0, 1)
            assert 0 <= low <= (one.accuracy or low) <= high <= 1
        assert ((interview.confidence() >= 0) & (interview.confidence() <= 1)).all()
