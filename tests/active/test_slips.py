"""Wrong names, and "unsure"."""

import numpy as np
import pytest
from samples import answer, default, waves

from datc import AnswerLog, Interview


def careless(interview, y, wrong, seed):
    """Answers to the end, and returns the rows at which it slipped."""
    luck, slipped = np.random.default_rng(seed), []
    while question := interview.ask():
        slips = luck.random() < wrong
        slipped += [question.a.id] * slips
        interview.tell(question, str((y[question.a.id] + slips * luck.integers(1, 3)) % 3))
    return slipped


def start(X, budget, **options):
    return Interview(default("auto", budget=budget, question="group"), X, **options)


@pytest.mark.parametrize(("wrong", "n_seeds"), [(0.05, 8), (0.2, 3)])
def test_most_slips_are_overruled_where_kinds_are_plainly_apart(wrong, n_seeds):
    is_overruled = []
    for seed in range(n_seeds):
        X, y = waves(150, seed=seed)
        slipped = careless(interview := start(X, 40), y, wrong, seed)
        model = interview.finish()
        overruled = [model.cluster_names_[model.labels_[row]] == str(y[row]) for row in slipped]
        assert {doubt.a for doubt in model.doubts_} >= set(np.compress(overruled, slipped))
        is_overruled += overruled
    assert len(is_overruled) > 8
    assert np.mean(is_overruled) >= 0.7


def test_true_answers_about_plain_kinds_are_not_asked_for_again():
    X, y = waves(150)
    asked = answer(start(X, 40), y)
    assert len(set(asked)) == 40


@pytest.fixture
def repeated(tmp_path):
    X, y = waves(90)
    interview = start(X, 30, log=tmp_path / "log.db")
    careless(interview, y, 0.2, 0)
    rows = [one.a for one in interview.answers()]
    return X, interview, next(row for row in rows if rows.count(row) > 1)


def test_each_answer_to_a_repeated_question_counts_and_is_kept(repeated, tmp_path):
    X, interview, _ = repeated
    answers = interview.answers()
    assert interview.n_queries == len(answers) == len(interview.history()) == 30
    assert len(AnswerLog(tmp_path / "log.db").answers()) == 30
    interview.export_answers(tmp_path / "answers.csv")
    others = [start(X, 30), start(X, 30), start(X, 30, log=tmp_path / "log.db")]
    others[0].import_answers(tmp_path / "answers.csv")
    others[1].import_answers([tuple(one) for one in reversed(answers)])
    for other in others:
        assert sorted(other.answers()) == sorted(answers)
        assert np.array_equal(other.labels(), interview.labels())
    assert interview.import_answers(answers) == 0


def test_a_repeated_question_can_be_undone_corrected_and_taken_back(repeated):
    _, interview, row = repeated

    def said():
        return [one.same for one in interview.answers() if one.a == row]

    n_answers = len(said())
    interview.correct(row, None, "other")
    assert (said(), row in interview.members("other")) == (["other"] * n_answers, True)
    interview.retract(row)
    assert (said(), interview.n_queries) == ([], 30 - n_answers)
    interview.undo(), interview.undo()
    while len(said()) == n_answers:
        interview.undo()
    question = interview.ask()
    assert question.a.id == row
    interview.tell(question, "0")
    assert len(said()) == n_answers


@pytest.mark.parametrize("seed", range(3))
def test_two_unsure_answers_do_not_hide_a_kind(seed):
    X, y = waves(400, kinds=4, noise=1.0, seed=seed)
    X[y == 3] = X[y == 3] / 50 + np.linspace(-1, 1, 32)
    n_unsure = 0

    def oracle(series):
        nonlocal n_unsure
        if y[series.id] == 3 and n_unsure < 2:
            n_unsure += 1
            return None
        return y[series.id]

    model = default("auto", oracle=oracle, question="group", budget=80)
    model.fit(X, sample_ids=range(400))
    assert {model.cluster_names_[label] for label in model.labels_[y == 3]} == {"3"}
