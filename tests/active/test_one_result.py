"""What an interview shows, what its model writes and what that predicts are one result."""

import numpy as np
import pytest
from samples import waves

import datc
from datc import DeepActiveTimeSeriesClustering, Interview, cut_windows
from datc.cli.tables import label_columns
from datc.plots import Grouping


def start(X, log=None, **params):
    model = DeepActiveTimeSeriesClustering(budget=None, random_state=0).set_params(**params)
    return Interview(model, X, log=log, who="person")


@pytest.fixture
def taught():
    asked = start(waves(30)[0])
    for kind, name in enumerate("abc"):
        asked.assign([kind, kind + 3], name)
    return asked


def test_undo_after_junk_asks_about_the_same_series(taught):
    for _ in range(4):
        question = taught.ask()
        taught.exclude([question.a.id])
        assert taught.ask().rows != question.rows
        taught.undo()
        assert taught.ask().rows == question.rows
        taught.tell(question, "abc"[question.a.id % 3])


def test_a_changed_answer_brings_its_series_back_from_the_junk(taught):
    taught.tell(question := taught.ask(), "a")
    taught.exclude([question.a.id])
    taught.correct(question.a.id, None, "b")
    assert question.a.id in taught.members("b")
    taught.undo()
    assert taught.excluded() == [question.a.id]


def test_a_group_whose_only_answer_was_corrected_is_gone_and_frees_its_name(taught):
    taught.tell(question := taught.ask(), "slip")
    taught.correct(question.a.id, None, "a")
    assert {one.name for one in taught.candidates(taught.ask())} == set("abc")
    assert taught.group_named("slip") is None
    taught.name_group(1, "slip")
    assert 1 in taught.members("slip")
    taught.undo()
    taught.undo()
    assert question.a.id in taught.members("slip")


def test_the_files_have_each_groups_name_and_colour_in_the_order_opened():
    X = waves(30)[0]
    asked = start(X)
    for rows, group in ([2, 5], "Group B"), ([1, 4], asked.new_group()), ([0, 3], "named"):
        asked.assign(rows, group)
    grouping = Grouping(asked.finish(), X)
    looks = [(grouping.names[at], grouping.colour(at)) for at in grouping.labels[[2, 1, 0]]]
    assert looks == [("Group B", "#3379c6"), ("Group C", "#e07b1a"), ("named", "#1b9467")]


def test_a_saved_model_keeps_what_was_said_of_its_own_series(tmp_path):
    X = waves(150)[0]
    X[77] = np.random.default_rng(0).normal(50, 30, X.shape[1])
    asked = start(X)
    for kind, name in enumerate("abc"):
        asked.assign([kind, kind + 3], name)
    asked.assign([77, 9], "b")
    asked.exclude([10])
    (fitted := asked.finish()).save(tmp_path / "model")
    loaded = datc.load(tmp_path / "model")
    assert (loaded.predict(X) == fitted.labels_).all()
    assert (loaded.predict(list(X[::-1].astype("f4"))) == fitted.labels_[::-1]).all()
    again = Grouping(loaded, X, fitted_here=False)
    assert (again.labels[77], again.reasons[10]) == (fitted.cluster_names_.index("b"), "excluded")
    assert loaded.is_unfamiliar(X[[77]] + 0.01).all()


def test_members_are_sorted_by_the_confidence_that_is_shown():
    X = waves(150)[0]
    X[77] = 40 * X[77] + 200
    asked = start(X)
    for kind, name in enumerate("abc"):
        asked.assign([kind, kind + 3], name)
    assert asked.unfamiliar()
    for group in asked.groups():
        assert (np.diff(asked.confidence()[asked.members(group)]) >= 0).all()


def test_a_log_remembers_that_a_person_chose_pairs(tmp_path):
    X = waves(30)[0]
    asked = start(X, tmp_path / "log")
    asked.question = "pair"
    assert start(X, tmp_path / "log").question == "pair"
    assert start(X, tmp_path / "log", question="group").question == "group"


def test_beyond_the_pool_windows_are_counted_and_joined_as_in_the_end():
    rng = np.random.default_rng(0)
    signal = np.sin(np.cumsum(np.repeat([0.2, 0.8] * 4, 1000))) + rng.normal(0, 1, 8000)
    asked = start(cut_windows([signal[np.newaxis]], 32, 8), encoder__pool_size=300)
    for first, name in (100, "slow"), (1100, "fast"), (2100, "slow"):
        asked.assign_stretch(0, first, first + 400, name, steps=True)
    snapshot = asked.snapshot()
    sizes, provisional = [one.size for one in asked.groups()], snapshot.labels(refresh=False)
    final = snapshot.labels()
    assert sizes == np.bincount(provisional).tolist()
    assert (provisional == final).mean() > 0.9
    assert np.count_nonzero(np.diff(provisional)) <= 2 * np.count_nonzero(np.diff(final))


def test_a_stretch_takes_the_beats_whose_event_lies_in_it():
    events = np.arange(100, 2000, 100)
    signal = np.random.default_rng(0).normal(size=(1, 2100))
    data = cut_windows([signal], window=(20, 180), at=[events], rate=100)
    asked = start(data)
    asked.assign_stretch(0, 4.7, 5.3, "early")
    asked.exclude_stretch(0, 8.7, 10.3)
    assert [events[one.rows].tolist() for one in asked.history()] == [[500], [900, 1000]]
    with pytest.raises(ValueError, match="Widen"):
        asked.assign_stretch(0, 5.1, 5.9, "early")

    grouping = Grouping(asked.finish(), data)
    assert label_columns(grouping)["start"][0] == grouping.model.segments_["start"][0] == 0.8
