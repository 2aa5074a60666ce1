"""Several people, on one log or on copies, and questions in batches."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import answer, default, waves
from sklearn.metrics import adjusted_rand_score, cohen_kappa_score

import datc
from datc import AnswerLog, Interview

X, y = waves(150)
NAMES = "ann", "bo", "cy"


def start(annotator=None, log=None, question="group", X=X, **params):
    model = default("auto", budget=None, question=question).set_params(**params)
    return Interview(model, X, log=log, annotator=annotator)


def truth(question):
    a, b = question.rows
    return str(y[a]) if b is None else y[a] == y[b]


def in_turns(interviews, count, say=lambda interview, question: truth(question)):
    """All have a question open before any answers. Returns the rows that each was asked."""
    asked = [[] for _ in interviews]
    for _ in range(count):
        questions = [one.ask() for one in interviews]
        for own, interview, question in zip(asked, interviews, questions, strict=True):
            own.append(frozenset(question.rows))
            interview.tell(question, say(interview, question))
    return asked


def said(interview):
    return sorted((one.annotator or "", *map(str, one)) for one in interview.answers())


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log.db"


@pytest.mark.parametrize("question", ["group", "pair"])
@pytest.mark.parametrize(("names", "most_common"), [((None, None), 0), (NAMES[:2], 4)])
def test_two_people_on_one_log_get_different_questions(log, question, names, most_common):
    people = [start(name, log, question) for name in names]
    first, second = in_turns(people, 12)
    assert all(a != b for a, b in zip(first, second, strict=True))
    assert bool(most_common) <= len({*first} & {*second}) <= most_common
    assert len(people[0].answers()) == len(AnswerLog(log).answers()) == 24


@pytest.mark.parametrize("question", ["group", "pair"])
@pytest.mark.parametrize("names", [(None, None), ("ann", None), NAMES[:2]])
def test_no_answer_replaces_another_persons(tmp_path, question, names):
    """The questions are made to meet: there is only one."""
    two = X[:1] if question == "group" else X[:2]
    people = [start(name, tmp_path / "log.db", question, two) for name in names]
    questions = [one.ask() for one in people]
    verdicts = ["up", "down"] if question == "group" else [True, False]
    for interview, asked, verdict in zip(people, questions, verdicts, strict=True):
        interview.tell(asked, verdict)
    people[0].export_answers(tmp_path / "answers.csv")
    imported = [start("cy", None, question, two) for _ in range(2)]
    imported[0].import_answers(tmp_path / "answers.csv")
    imported[1].import_answers(people[0].answers())
    for interview in *people, *imported, start(None, tmp_path / "log.db", question, two):
        found = [(one.annotator, one.same) for one in interview.answers()]
        assert found == list(zip(names, verdicts, strict=True))


def test_someone_who_comes_back_alone_gets_the_question_that_was_open(log):
    interview = start(None, log)
    answer(interview, y, 5)
    expected = start(None, shutil.copy(log, log.with_name("copy.db"))).ask().rows
    interview.ask()
    del interview
    assert start(None, log).ask().rows == expected


@pytest.fixture
def disputed(log):
    """Two who differ about the series 0 and about one pair, and agree about four series."""
    ann, bo = start("ann", log), start("bo", log)
    common = [(row, None, str(y[row])) for row in range(1, 5)]
    ann.import_answers([(0, None, "0"), (6, 9, True), *common])
    bo.import_answers([(0, None, "1"), (9, 6, False), *common])
    return ann, bo


def test_disagreements_are_listed_and_settled_without_losing_an_answer(disputed, log, tmp_path):
    ann, bo = disputed
    before, agreement = said(ann), ann.agreement()
    assert ann.disagreements().to_numpy().tolist() == [
        [0, None, {"ann": "0", "bo": "1"}, False, None],
        [6, 9, {"ann": True, "bo": False}, False, None],
    ]
    bo.correct(0, None, "2")
    start("cy", log).correct(9, 6, True)
    ann.export_answers(tmp_path / "answers.csv")
    model, others = ann.finish(), [start(), start()]
    model.save(tmp_path / "model.datc")
    model = datc.load(tmp_path / "model.datc")
    others[0].import_answers(tmp_path / "answers.csv")
    others[1].import_answers(model.answers_ + model.settlements_)
    for interview in ann, *others:
        assert set(interview.disagreements()["settled_as"]) == {True, "2"}
        assert (said(interview), interview.n_queries, interview.doubts()) == (before, 12, [])
        assert 0 in interview.members("2")
        assert interview.import_answers(tmp_path / "answers.csv") == 0
    assert ann.agreement().equals(agreement)
    assert model.error_rates_["bo"] > model.error_rates_["ann"]
    bo.undo()
    ann.retract(6, 9)
    assert (ann.disagreements()["is_settled"].tolist(), said(ann)) == ([False, False], before)


def test_agreement_is_cohens_kappa(disputed):
    groups, pairs = disputed[0].agreement().to_dict("records")
    kappa = cohen_kappa_score([0, *y[1:5]], [1, *y[1:5]])
    names = {"first": "ann", "second": "bo"}
    figures = {"n_common": 5, "agreement": 0.8, "kappa": pytest.approx(kappa)}
    assert groups == names | {"question": "group"} | figures
    assert (pairs["question"], pairs["n_common"], pairs["agreement"]) == ("pair", 1, 0)
    assert (len(start().agreement()), len(start().disagreements())) == (0, 0)


def test_nobody_takes_back_or_changes_what_another_said(log):
    start("ann", log).import_answers([(0, None, "0"), (1, None, "1")])
    bo = start("bo", log)
    assert bo.undo() is None
    with pytest.raises(ValueError, match="another annotator's"):
        bo.retract(0)
    bo.assign([0], "1")
    assert 0 in bo.members("1")
    assert [tuple(one) for one in bo.answers()] == [(0, None, "0"), (1, None, "1")]
    assert bo.disagreements().to_numpy().tolist() == [[0, None, {"ann": "0"}, True, "1"]]


def test_an_assignment_outlasts_the_answer_to_a_question_that_was_open(log):
    ann, bo = start("ann", log), start("bo", log)
    question = ann.ask()
    bo.assign([question.a.id], "sure")
    ann.tell(question, "hasty")
    assert question.a.id in ann.members("sure")
    assert [one.same for one in ann.answers()] == ["hasty"]


@pytest.mark.parametrize("question", ["group", "pair"])
def test_copies_get_different_questions_and_merge_once(tmp_path, question):
    logs = [tmp_path / f"{name}.db" for name in NAMES[:2]]
    answer(start("cy", logs[0], question), y, 3)
    shutil.copy(*logs)
    ann, bo = (start(name, log, question) for name, log in zip(NAMES, logs, strict=False))
    first, second = in_turns([ann, bo], 16)
    assert 1 <= len({*first} & {*second}) <= 8
    everything = sorted({*said(ann), *said(bo)})
    assert (ann.import_answers(logs[1]), ann.import_answers(logs[1])) == (16, 0)
    assert bo.import_answers(logs[0]) == 16
    assert said(ann) == said(bo) == everything
    assert np.array_equal(ann.labels(), bo.labels())


def test_groups_that_two_copies_gave_one_name_become_one(tmp_path):
    ann, bo = (start(name, tmp_path / f"{name}.db") for name in NAMES[:2])
    for interview, row, name in (ann, 0, "slow"), (bo, 3, "Slow"):
        interview.assign([row], interview.new_group())
        interview.name_group(row, name)
    ann.import_answers(tmp_path / "bo.db")
    assert {0, 3} <= set(ann.members("slow"))
    with pytest.raises(ValueError, match="other data"):
        start(X=waves(20, seed=5)[0]).import_answers(tmp_path / "bo.db")


@pytest.mark.parametrize(("question", "count"), [("group", 20), ("pair", 30)])
def test_a_careless_annotator_gets_the_highest_error_rate(log, question, count):
    luck = np.random.default_rng(0)

    def say(interview, asked):
        if interview.annotator != "bo" or luck.random() > 0.3:
            return truth(asked)
        return not truth(asked) if asked.b else str((y[asked.a.id] + luck.integers(1, 3)) % 3)

    people = [start(name, log, question) for name in NAMES]
    in_turns(people, count, say)
    rates = people[0].error_rates()
    assert rates["bo"] > 2 * max(rates["ann"], rates["cy"])
    assert adjusted_rand_score(y, people[0].labels()) > 0.95


@pytest.mark.parametrize("names", [(None, None), NAMES[:2]])
def test_checks_drawn_at_once_differ_and_pool(log, names):
    ann, bo = (start(name, log) for name in names)
    answer(ann, y, 12)
    drawn = ann.checks(15), bo.checks(15)
    assert len({one.a.id for own in drawn for one in own}) == 30
    for first, second in zip(*drawn, strict=True):
        ann.tell(first, truth(first))
        bo.tell(second, truth(second))
    assert (ann.progress().n_checks, ann.progress().is_enough) == (30, True)


def test_a_round_of_checks_outlasts_the_answers_of_others_and_is_judged_without_them(log):
    ann, bo = start("ann", log), start("bo", log)
    answer(ann, y, 12)
    for check in ann.checks(6):
        ann.tell(check, truth(check))
        answer(bo, y, 1)
    answer(ann, y, 1)
    ann.tell(check := ann.checks(1)[0], truth(check))
    standing = ann.snapshot().standing
    first, second = standing.rounds_of_checks()
    assert (len(first), len(second), len(standing.behind(first).asked)) == (6, 1, 18)


@pytest.mark.parametrize(
    ("question", "strategy"),
    [("group", "informative"), ("pair", "informative"), ("pair", "random"), ("pair", "adc")],
)
def test_a_batch_stays_open_and_keeps_to_the_budget(question, strategy):
    interview = start(question=question, strategy=strategy, budget=25, n_checks=3)
    sizes = []
    while batch := interview.ask_many(10):
        rows = [one.rows for one in batch]
        assert len(set(map(frozenset, rows))) == len(rows)
        assert [one.rows for one in interview.ask_many(10)] == rows
        assert interview.ask().rows == rows[0]
        for one in reversed(batch):
            interview.tell(one, truth(one))
        sizes.append(len(batch))
    assert (sizes, interview.progress().n_checks) == ([10, 10, 5, 3], 3)


def test_a_first_batch_covers_all_kinds_and_undo_keeps_the_rest_open():
    interview = start()
    first, *rest = interview.ask_many(6)
    assert {truth(one) for one in (first, *rest)} == {"0", "1", "2"}
    interview.tell(first, "0")
    interview.undo()
    for one in first, *rest:
        interview.tell(one, truth(one))
    assert interview.n_queries == 6


@pytest.mark.parametrize("name", ["", " ", "a\nb", "x" * 101, ["ann"]])
def test_a_name_is_one_line(name):
    with pytest.raises(ValueError, match="annotator's name"):
        start(name)


@pytest.mark.parametrize("count", [0, 1.5, 1001])
def test_the_size_of_a_batch_is_checked(count):
    with pytest.raises(ValueError, match="questions"):
        start().ask_many(count)


rows, names = st.integers(0, 2), st.sampled_from(["a", "b"])
actions = st.one_of(
    st.tuples(st.just("import_answers"), st.tuples(st.tuples(rows, st.none(), names | st.none()))),
    st.tuples(st.just("import_answers"), st.tuples(st.tuples(rows, st.just(3), st.booleans()))),
    st.tuples(st.just("assign"), st.lists(rows, min_size=1, max_size=2), names),
    st.tuples(st.just("correct"), rows, st.none(), names),
    st.tuples(st.just("correct"), rows, st.just(3), st.booleans()),
    st.tuples(st.just("retract"), rows),
    st.tuples(st.just("undo")),
)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 1), actions), min_size=4, max_size=12))
def test_whatever_one_does_the_others_answers_stay_and_travel(history):
    def state(interview):
        told, name = interview.said(), {interview.group_named(one): one for one in "ab"}
        groups = ((one.row, name.get(one.group, "")) for one in told.groups + told.repeats)
        return said(interview), sorted(groups), sorted(map(str, told.pairs))

    few = X[:6, :8]
    with tempfile.TemporaryDirectory() as folder:
        log, sheet = Path(folder, "log.db"), Path(folder, "answers.csv")
        people = [start(name, log, X=few) for name in NAMES[:2]]
        for at, (method, *arguments) in history:
            theirs = [one for one in said(people[at]) if one[0] != NAMES[at]]
            with suppress(ValueError):  # such as correcting an answer that there is not
                getattr(people[at], method)(*arguments)
            assert {*said(people[at])} >= {*theirs}
        people[0].export_answers(sheet)
        for source in sheet, log:
            (other := start(X=few)).import_answers(source)
            assert state(other) == state(people[0])
