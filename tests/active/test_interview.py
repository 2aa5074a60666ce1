import numpy as np
import pytest
from samples import answer, default, published, waves

from datc import Interview

X, y = waves(noise=0.7)


@pytest.mark.parametrize("make", [default, published])
def test_fit_is_an_interview(make):
    model = make(oracle="labels", budget=10)
    interview = Interview(model, X)
    answer(interview, y)
    finished = interview.finish()
    assert not hasattr(model, "labels_")
    assert np.array_equal(finished.transform(X), model.fit(X, y).transform(X))


def test_looking_does_not_change_the_questions():
    watched, asked = Interview(default(budget=12), X), []
    for _ in range(12):
        watched.labels(), watched.progress(), watched.groups(), watched.finish()
        asked += answer(watched, y, 1)
    assert asked == answer(Interview(default(budget=12), X), y)


def test_a_question_stays_open_and_takes_one_answer():
    interview = Interview(default(), X)
    question = interview.ask()
    assert interview.ask().rows == question.rows
    interview.tell(question, True)
    with pytest.raises(ValueError, match="not the open question"):
        interview.tell(question, False)


def test_undo_goes_all_the_way_back():
    interview = Interview(default(budget=None), X)

    def now():
        return interview.ask().rows, interview.labels().tolist(), interview.progress().n_must_link

    states = []
    for _ in range(12):
        states.append(now())
        answer(interview, y, 1)
    for state in reversed(states):
        assert interview.undo()[:2] == state[0]
        assert now() == state
    assert interview.undo() is None


def test_undo_gives_the_question_back_to_the_budget():
    interview = Interview(default(budget=2), X)
    answer(interview, y)
    interview.undo()
    assert len(answer(interview, y)) == 1


def test_progress_counts_what_the_answers_imply():
    interview = Interview(default(budget=20), X)
    answer(interview, y)
    progress, constraints = interview.progress(), interview.finish().constraints_
    assert (progress.n_queries, progress.budget, progress.n_groups) == (20, 20, 3)
    assert progress.n_must_link == constraints.n_must_link
    assert progress.n_must_link + progress.n_cannot_link > 3 * 20


def test_a_name_stays_with_its_group():
    interview = Interview(default(budget=9), X, [f"s{row}" for row in range(len(X))])
    interview.name_group("s4", "slow")
    answer(interview, y)
    model = interview.finish()
    assert model.cluster_names_[model.labels_[4]] == "slow"
    assert model.cluster_names_.count(None) == 2


@pytest.mark.parametrize(("pair", "message"), [((0, 1), "no answer about"), ((0, "x"), "the id")])
def test_only_a_given_answer_can_be_corrected(pair, message):
    with pytest.raises(ValueError, match=message):
        Interview(default(), X).correct(*pair, True)


@pytest.mark.parametrize(("verbose", "shown"), [(True, True), ("auto", False)])
def test_bars_stay_out_of_a_pipe_unless_asked_for(capsys, verbose, shown):
    default(verbose=verbose).fit(X)
    assert ("Pretraining" in capsys.readouterr().err) == shown
