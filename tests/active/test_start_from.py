"""Going on from a fitted model, on a file that holds a new kind."""

from pathlib import Path

import numpy as np
import pytest
from samples import answer, default, waves

import datc
from datc import Interview
from datc.data.series import SeriesData

NAMES = np.array(["slow", "mid", "fast", "ramp"])


def with_ramps(n, kinds, seed):
    X, y = waves(n, kinds=kinds, seed=seed)
    X[-20:], y[-20:] = X[-20:] / 5 + np.linspace(-3, 3, 32), 3
    return X, y


def names(model, labels):
    return [model.cluster_names_[label] for label in labels]


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    X, y = waves(120)
    path = tmp_path_factory.mktemp("old") / "model.datc"
    default("auto", oracle="labels", question="group", budget=12).fit(X, NAMES[y]).save(path)
    return datc.load(path)


@pytest.mark.parametrize(("n", "kinds"), [(110, 3), (50, 1), (20, 1)])
def test_a_new_kind_becomes_a_group_and_the_old_names_stay(old, tmp_path, n, kinds):
    X, y = with_ramps(n, kinds, seed=1)

    def start():
        model = default("auto", budget=6)
        return Interview(model, X, log=tmp_path / "log.db", start_from=old, who="person")

    interview = start()
    assert (interview.n_queries, interview.undo(), interview.progress().accuracy) == (0, None, None)
    assert y[interview.ask().a.id] == 3
    assert {one.name for one in interview.candidates(interview.ask())} >= set(NAMES[:3])
    answer(interview, NAMES[y])
    model = start().finish()
    assert (model.n_queries_, names(model, model.labels_)) == (6, NAMES[y].tolist())
    assert sum(group.size for group in interview.groups()) == n
    later, kind = with_ramps(80, 3, seed=2)
    assert names(model, model.predict(later)) == NAMES[kind].tolist()
    assert model.cluster_names_ == [*old.cluster_names_, "ramp"]
    assert all(model.representatives_)


def test_pair_questions_show_only_series_of_the_new_file(old):
    X, y = with_ramps(50, 1, seed=1)
    interview = Interview(default("auto", budget=8), X, start_from=old)
    assert max(map(max, answer(interview, y))) < len(X)
    model = interview.finish()
    assert set(names(model, model.labels_[y == 0])) == {"slow"}


def test_the_old_series_take_the_new_channel_order_and_units():
    X, y = waves(60)
    X, ids = np.stack([X, 5 + X[::-1] / 9], 1), np.arange(60).astype(str)
    data = SeriesData(X, ids, ["p", "q"], y=NAMES[y], units=["kW", "V"])
    old = default(oracle="labels", question="group", budget=9).fit(data)
    new = SeriesData(X[:6, ::-1] * [[1], [1000]], ids[:6], ["q", "p"], units=["V", "W"])
    with pytest.warns(UserWarning, match="converted"):
        model = Interview(default(), new, start_from=old).finish()
    for q, p in (one for own in model.representatives_ for one in own):
        assert (round(q.mean()), round(p.std(), -3)) == (5, 1000)


def test_a_model_of_format_1_hands_on_its_clusters():
    old = datc.load(Path(__file__).parents[1] / "fixtures" / "multiscale-1.datc")
    X = waves(60, old.n_features_in_)[0]
    interview = Interview(default("auto"), X, start_from=old)
    seeded = [one.row for one in interview.said().groups]
    assert len(set(zip(old.predict(X)[seeded], interview.labels()[seeded], strict=True))) > 1
    assert interview.finish().n_clusters_ >= len(set(old.predict(X)[seeded]))
