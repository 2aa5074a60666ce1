"""Group questions, and what a user can do to the groups."""

import threading

import numpy as np
import pytest
from safetensors.numpy import load_file
from samples import answer, ari, default, published, waves

from datc import Interview
from datc.data.series import SeriesData

X, y = waves(90, noise=0.3)
NAMES = np.array(["slow", "mid", "fast"])
ROWS = np.arange(len(X))


def start(**options):
    return Interview(default("auto", budget=None, question="group"), X, **options)


def named(interview, count=12):
    answer(interview, NAMES[y], count)
    return interview


def names_of(model):
    return [model.cluster_names_[label] if label >= 0 else "" for label in model.labels_]


def test_group_answers_name_the_clusters():
    asked = []

    def oracle(series):
        asked.append(series.id)
        return y[series.id] + 10

    model = default("auto", oracle=oracle, question="group", budget=15).fit(X, sample_ids=ROWS)
    assert names_of(model) == [str(label + 10) for label in y]
    assert model.answers_ == [(row, None, str(y[row] + 10)) for row in asked]
    assert len(set(asked)) == model.n_queries_ == 15
    low, high = model.accuracy_interval_
    assert low <= model.estimated_accuracy_ <= high


def test_without_answers_there_is_no_accuracy():
    model, progress = default().fit(X), start().progress()
    assert model.estimated_accuracy_ is model.accuracy_interval_ is model.cluster_accuracy_ is None
    assert progress.accuracy is progress.accuracy_interval is None


def test_known_labels_and_the_label_oracle_share_their_names():
    model = default("auto", oracle="labels", question="group", budget=9)
    model.fit(X, y, ROWS, known_labels={0: 0.0, 1: 1.0})
    assert (names_of(model), model.n_queries_) == (list(map(str, y)), 9)
    assert not {0, 1} & {one.a for one in model.answers_}


def test_only_a_person_gets_group_questions_unasked():
    assert Interview(default(), X).ask().b is not None
    assert Interview(published(), X, who="person").question == "pair"
    interview = Interview(default(), X, who="person")
    assert interview.ask().b is None
    interview.question = "pair"
    assert interview.ask().b is not None


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (published(question="group", oracle="labels"), "pairs only"),
        (default(oracle=lambda series: "a"), 'set question="group"'),
        (default(oracle=lambda a, b: True, question="group"), 'set question="pair"'),
        (default(oracle=lambda series: ["a", "b"], question="group"), "one group's name"),
    ],
)
def test_an_oracle_of_the_wrong_kind_is_told_so(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)


def test_a_budget_and_labels_without_an_oracle_are_pointed_out():
    with pytest.warns(UserWarning, match='budget=20 asks nothing.*oracle="labels"'):
        default(budget=20).fit(X, y)


def test_the_published_network_learns_from_group_answers():
    model = published(strategy="informative", question="group", oracle="labels", budget=12)
    model.fit(X, y)
    assert model.constraints_.n_must_link > 0
    assert (model.constraints_.n_broken(y), model.estimated_accuracy_) == (0, None)


def test_a_wrong_group_answer_is_doubted_until_it_is_confirmed():
    interview = start()
    interview.import_answers([(row, None, NAMES[y[row]]) for row in range(30)])
    interview.import_answers([(30, None, "fast")])
    assert interview.members(interview.cluster_of(30))[0] == 30
    interview.import_answers([(30, 0, True), (30, 3, True)])
    assert interview.doubts() == [(30, None, "fast", [])]
    interview.correct(30, None, "fast")
    assert interview.doubts() == [
        (30, row, True, [(30, None, "fast"), (row, None, "slow")]) for row in (0, 3)
    ]
    assert interview.members("fast")[-1] == 30
    interview.retract(30)
    assert 30 in interview.members("slow")


def test_one_more_answer_cannot_move_a_name_to_another_kind():
    interview = Interview(default(budget=None), X)
    answer(interview, y, 12)
    interview.name_group(0, "slow")
    for other in 1, 4:  # the member by which it was named now goes with another kind
        interview.import_answers([(0, other, True)])
        interview.correct(0, other, True)
    assert interview.cluster_of(0) == interview.cluster_of(1)
    assert (y[interview.members("slow")] == 0).sum() >= 29


def test_names_given_among_pair_questions_are_offered_for_group_questions():
    interview = Interview(default("auto", budget=None), X)
    answer(interview, y, 12)
    for row in range(3):
        interview.name_group(row, NAMES[row])
    interview.question = "group"
    for _ in range(4):
        found = interview.candidates(question := interview.ask())
        assert sorted((one.name, y[one.examples[0]]) for one in found) == sorted(
            zip(NAMES, range(3), strict=True)
        )
        interview.tell(question, NAMES[y[question.a.id]])
    assert names_of(interview.finish()) == NAMES[y].tolist()


def test_choosing_a_cluster_without_a_name_gives_it_an_identity():
    interview = start()
    for _ in range(8):
        question = interview.ask()
        found = interview.candidates(question)
        assert [one.chance for one in found] == sorted((one.chance for one in found), reverse=True)
        fitting = (one for one in found if y[one.examples[0]] == y[question.a.id])
        interview.tell(question, next(fitting, interview.new_group()))
    groups = interview.groups()
    assert {one.same for one in interview.answers()} == {one.id for one in groups} - {None}
    assert (interview.n_queries, len(interview.history()), ari(y, interview.finish())) == (8, 8, 1)


def test_a_merge_keeps_the_first_name_and_a_new_name_splits():
    interview = named(start())
    numbers = {group.name: group.number for group in interview.groups()}
    interview.merge("mid", "fast")
    assert {g.name: (g.size, g.number) for g in interview.groups()} == {
        "slow": (30, numbers["slow"]),
        "mid": (60, numbers["mid"]),
    }
    interview.assign(ROWS[y == 2][:20], "quick")
    interview.assign([one.a for one in interview.answers() if y[one.a] == 2], "quick")
    assert names_of(interview.finish()) == list(np.array(["slow", "mid", "quick"])[y])
    assert interview.n_queries == 12


def test_a_merge_outranks_the_pair_answers_before_it():
    interview = Interview(default("auto", budget=20), X)
    answer(interview, y)
    before = interview.answers()
    interview.merge(interview.cluster_of(1), interview.cluster_of(2))
    assert ari(y > 0, interview.finish()) == 1
    assert interview.undo().kind == "merge"
    assert interview.answers() == before


def test_excluded_series_are_left_alone():
    interview = start()
    junk = sorted({interview.ask().a.id, *range(0, 90, 7)})
    interview.exclude(junk)
    assert not {row for row, _ in answer(interview, NAMES[y], 12)} & set(junk)
    model = interview.finish()
    assert np.flatnonzero(model.labels_ < 0).tolist() == interview.excluded() == junk
    assert not model.confidence_[junk].any()
    interview.include(junk)
    assert interview.labels().min() == 0
    with pytest.raises(ValueError, match="every series"):
        interview.exclude(ROWS)


@pytest.mark.parametrize("strategy", ["explore_consolidate", "adc", "random"])
def test_no_strategy_asks_about_excluded_series(strategy):
    interview = Interview(published(strategy=strategy, budget=None), X[:9])
    interview.exclude(range(4))
    assert min(map(min, answer(interview, y))) == 4


def test_undo_takes_back_each_kind_of_action(tmp_path):
    interview = named(start(log=tmp_path / "log.db"), 6)
    first, second = interview.answers()[:2]
    actions = [
        lambda: interview.assign([80, 81], "odd"),
        lambda: interview.exclude(82),
        lambda: interview.correct(first.a, None, None),
        lambda: interview.retract(second.a),
        lambda: interview.name_group(80, "strange"),
        lambda: interview.merge("strange", interview.answers()[-1].same),
    ]

    def now(interview):
        return interview.said(), interview.answers(), interview.history()

    states = []
    for action in actions:
        states.append(now(interview))
        action()
    kinds = [(one.kind, one.changed) for one in interview.history()]
    assert kinds == [("group", True)] + [("group", False)] * 4 + [
        (kind, False) for kind in ("assign", "exclude", "name", "merge")
    ]
    assert now(start(log=tmp_path / "log.db"))[:2] == now(interview)[:2]
    for state in reversed(states):
        interview.undo()
        assert now(interview) == state


def test_windows_share_names_and_undo_only_their_own(tmp_path):
    left = named(start(log=tmp_path / "log.db"), 3)
    right = start(log=tmp_path / "log.db")
    answer(right, NAMES[y], 1)
    answer(left, NAMES[y], 1)
    version, (*earlier, of_right, of_left) = right.version, left.answers()
    left.name_group(of_left.a, "mine")
    assert right.version != version
    assert "mine" in [group.name for group in right.groups()]
    assert (right.undo().a, right.undo()) == (of_right.a, None)
    assert [one.a for one in right.answers()] == [one.a for one in [*earlier, of_left]]


def test_members_come_most_doubtful_first():
    interview = named(start())
    members = interview.members("mid")
    assert sorted(members) == ROWS[y == 1].tolist()
    assert members == interview.members(interview.cluster_of(1))
    assert (np.diff(interview.confidence()[members]) >= 0).all()
    with pytest.raises(ValueError, match="no group 'medium'"):
        interview.members("medium")


def test_a_snapshot_keeps_its_moment_while_asking_goes_on():
    interview = named(start())
    snapshot, seen = interview.snapshot(), []
    thread = threading.Thread(target=lambda: seen.extend([snapshot.progress(), snapshot.groups()]))
    thread.start()
    named(interview, 4)
    thread.join()
    assert (seen[0].n_queries, sum(group.n_confirmed for group in seen[1])) == (12, 12)
    assert [n for n, _ in interview.accuracy_history()] == [12, 16]


def test_series_data_goes_straight_in():
    values, ids = X[:, None].copy(), np.array([f"day {row}" for row in ROWS])
    values[4] = np.nan
    data = SeriesData(values, ids, ["power"], y=y)
    model = default("auto", oracle="labels", question="group", budget=12).fit(data)
    assert names_of(model) == ["" if row == 4 else str(y[row]) for row in ROWS]
    assert {one.a for one in model.answers_} <= set(ids) - {"day 4"}
    with pytest.raises(ValueError, match="'day 4' has too few values"):
        Interview(default(), data).assign("day 4", "slow")


def test_a_saved_model_holds_no_series_that_was_marked_as_junk(tmp_path):
    X = np.random.default_rng(0).normal(size=(50, 24)).cumsum(1)
    interview = Interview(default(), X)
    interview.exclude(range(10))
    interview.finish().save(tmp_path / "model.datc")
    tensors = load_file(tmp_path / "model.datc").values()
    held = np.concatenate([one.reshape(-1, 24) for one in tensors if one.shape[-1:] == (24,)])
    likeness = np.nan_to_num(np.corrcoef(X, held[held.std(1) > 0])[:50, 50:]).max(1)
    assert likeness[:10].max() < 0.999 < np.median(likeness[10:])
