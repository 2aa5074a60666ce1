"""No ordinary slip loses a person's answers, or mixes simulated ones in."""

import re
import time

import numpy as np
import pytest
from samples import Truthful, answer, default, waves
from sklearn.model_selection import GridSearchCV, KFold, cross_validate

from datc import AnswerLog, Interview, load

X, y = waves(noise=0.9)
ROWS = np.arange(len(X))


def test_simulated_answers_stay_out_of_a_persons_log(tmp_path):
    log = tmp_path / "log.db"
    answer(Interview(default(budget=4), X, log=log, who="person"), y)
    before = log.read_bytes()
    with pytest.warns(UserWarning, match="neither used nor added to"):
        model = default(oracle="labels", budget=9).fit(X, y, log=log)
    assert model.answers_ == default(oracle="labels", budget=9).fit(X, y).answers_
    assert log.read_bytes() == before
    assert {one.who for one in AnswerLog(log).answers()} == {"person"}


def test_a_person_does_not_go_on_from_simulated_answers(tmp_path):
    log = tmp_path / "log.db"
    default(oracle="labels", budget=6).fit(X, y, log=log)
    assert default().fit(X, log=log).n_queries_ == 6
    with pytest.warns(UserWarning, match="6 simulated answers"):
        person = Interview(default(), X, log=log, who="person")
    answer(person, y, 2)
    with pytest.warns(UserWarning, match="6 simulated answers"):
        assert default().fit(X, log=log).n_queries_ == len(AnswerLog(log).answers()) == 2


def test_importing_keeps_the_marks_of_confirmed_answers(tmp_path):
    interview = Interview(default(budget=4), X)
    answer(interview, y)
    interview.correct(*interview.answers()[1])
    interview.finish().save(tmp_path / "model.datc")
    answers, fresh = load(tmp_path / "model.datc").answers_, Interview(default(), X)
    assert interview.import_answers(map(tuple, answers)) == 0
    assert fresh.import_answers(answers) == 4
    for one in interview, fresh:
        assert [each.certain for each in one.answers()] == [False, True, False, False]


@pytest.mark.filterwarnings("ignore:.*cannot be placed", "ignore:The answers")
def test_a_search_on_labels_scores_the_same_with_a_log(tmp_path):
    def scores(**params):
        model = default(oracle="labels")
        search = GridSearchCV(model, {"budget": [12, 2]}, cv=KFold(2), error_score="raise")
        return search.set_params(refit=False).fit(X, y, **params).cv_results_["mean_test_score"]

    assert scores(log=tmp_path / "log.db").tolist() == scores().tolist()


@pytest.mark.filterwarnings("ignore:.*cannot be placed", "ignore:The answers", "ignore:Left")
@pytest.mark.parametrize("n_folds", [2, 3])
def test_folds_share_a_log_and_keep_to_their_budget(tmp_path, n_folds):
    oracle, given = Truthful(y), {"sample_ids": ROWS, "log": tmp_path / "log.db"}

    def counts(budget):
        model, options = default(oracle=oracle, budget=budget), {"error_score": "raise"}
        folds = cross_validate(
            model, X, y, cv=n_folds, params=given, return_estimator=True, **options
        )
        return [fitted.n_queries_ for fitted in folds["estimator"]]

    assert counts(10) == [10] * n_folds
    n_asked = len(oracle.asked)
    with pytest.warns(UserWarning, match="beyond the budget"):
        assert counts(2) == [2] * n_folds
    assert len(oracle.asked) == n_asked


@pytest.fixture
def user_data(tmp_path, monkeypatch):
    monkeypatch.setattr("datc.active.consulting.user_data_path", lambda *_, **__: tmp_path)
    return tmp_path


def test_an_interrupted_fit_without_a_log_keeps_its_answers_and_says_where(user_data, capsys):
    truthful = Truthful(y)

    def oracle(a, b):
        if len(truthful.asked) == 5:
            raise KeyboardInterrupt
        return truthful(a, b)

    with pytest.raises(KeyboardInterrupt) as caught:
        default(oracle=oracle, budget=9).fit(X, sample_ids=ROWS)
    (note,) = caught.value.__notes__
    assert note in capsys.readouterr().err
    resumed = default().fit(X, log=re.search(r"kept in (.*\.db)", note)[1])
    assert [one[:2] for one in resumed.answers_] == truthful.asked


def test_a_slow_oracles_answers_are_on_disk_before_the_next_question(user_data):
    truthful, on_disk = Truthful(y), []

    def oracle(a, b):
        time.sleep(0 if truthful.asked else 1)
        on_disk.append(sum(len(AnswerLog(log).answers()) for log in user_data.rglob("*.db")))
        return truthful(a, b)

    model = default(oracle=oracle, budget=4, strategy="random").fit(X, sample_ids=ROWS)
    assert on_disk == [0, 1, 2, 3]
    assert model.answers_ == model.set_params(oracle="labels").fit(X, y).answers_


def test_a_quick_oracle_leaves_no_file(user_data):
    default(oracle=Truthful(y), budget=4).fit(X, sample_ids=ROWS)
    assert not list(user_data.iterdir())


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_log_replaced_by_an_older_copy_gets_its_answers_back(tmp_path, is_removed):
    log = tmp_path / "log.db"
    interview = Interview(default(budget=None), X, log=log)
    asked = answer(interview, y, 3)
    older = log.read_bytes()
    asked += answer(interview, y, 3)
    log.unlink() if is_removed else log.write_bytes(older)
    with pytest.warns(UserWarning, match="replaced or removed"):
        asked += answer(interview, y, 3)
    assert [one[:2] for one in Interview(default(), X, log=log).answers()] == asked
    assert len(set(asked)) == 9


def test_a_log_is_opened_by_its_path_not_by_a_uri(tmp_path):
    """SQLite takes a Windows share as a path, and refuses it as file://server/…"""
    log = f"/{tmp_path / 'a%20b#c.db'}" if tmp_path.root == "/" else tmp_path / "a%20b#c.db"
    answer(Interview(default(budget=1), X, log=log), y)
    assert [path.name for path in tmp_path.iterdir()] == ["a%20b#c.db"]
