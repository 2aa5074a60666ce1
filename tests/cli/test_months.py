"""A later month's log is the same project in Python, the widget and the command."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import answer, default, waves

import datc as package
from datc import Interview, InterviewWidget

NAMES = np.array(["slow", "mid", "fast", "ramp"])


def model():
    return default("auto", budget=None)


@pytest.fixture(scope="module")
def march():
    X, y = waves(45)
    return default("auto", oracle="labels", question="group", budget=9).fit(X, NAMES[y])


def april():
    """Nothing fast, and a new kind."""
    X, y = waves(36, kinds=2, seed=1)
    X[-10:], y[-10:] = X[-10:] / 5 + np.linspace(-3, 3, 32), 3
    return X, y


def read(widget, action, **more):
    desk = widget._desk
    return desk.submit({"action": action, "turn": desk.view["turn"], **more}).result()


def act_at_random(interview, y, rng):
    groups, rows = interview.groups(), rng.choice(len(y), 3).tolist()
    one, other = (groups[at] for at in rng.choice(len(groups), 2))
    name = rng.choice([*NAMES, "Slow", "odd"])
    actions = [
        lambda: answer(interview, NAMES[y], 2),
        lambda: interview.assign(interview.ids[rows], name),
        lambda: interview.group_named(name) or interview.name_group(one, name),
        lambda: interview.merge(one, other),
        lambda: interview.exclude(interview.ids[rows[:1]]),
        interview.undo,
    ]
    with suppress(ValueError):  # such as a merge of a group with itself
        actions[rng.integers(len(actions))]()


@pytest.mark.parametrize("seed", range(3))
def test_a_log_moves_between_front_ends_after_any_history(datc, march, seed):
    (X, y), rng = april(), np.random.default_rng(seed)
    pd.DataFrame(X).add_prefix("t").rename_axis("id").to_csv("april.csv")
    data = package.read_series("april.csv", quiet=True)
    march.save("march.datc")
    if seed % 2:
        Interview(model(), data, log="log.db", who="person")
        assert not datc("cluster april.csv --answers log.db --from march.datc").status
    else:
        Interview(model(), data, log="log.db", start_from=package.load("march.datc"))
    Path("march.datc").unlink()
    first = Interview(model(), data, log="log.db", who="person")
    for _ in range(10):
        act_at_random(first, y, rng)
    fitted = first.finish()

    widget = InterviewWidget(Interview(model(), data, log="log.db"))
    shown = {one["cluster"]: one for one in read(widget, "summarise")["summary"]["groups"]}
    for cluster, one in shown.items():
        assert one["size"] == np.sum(fitted.labels_ == cluster)
        assert one["colour"] == fitted.cluster_colours_[cluster]
    read(widget, "finish")
    assert not datc("cluster april.csv --answers log.db --save april.datc").status
    for other in widget.fitted, package.load("april.datc"):
        assert other.cluster_names_ == fitted.cluster_names_
        assert np.array_equal(other.labels_, fitted.labels_)


def test_a_later_month_looks_like_the_last_one(march, tmp_path):
    X, y = april()
    Interview(model(), X, log=tmp_path / "log.db", start_from=march)
    widget = InterviewWidget(interview := Interview(model(), X, log=tmp_path / "log.db"))
    cards = widget._desk.view["candidates"]
    assert {(one["name"], one["colour"]) for one in cards} >= {
        *zip(march.cluster_names_, march.cluster_colours_, strict=True)
    }
    assert all(one["lanes"] and one["members"] for one in cards)
    listing = read(widget, "list", kind="unfamiliar")["listing"]
    members = read(widget, "members", listing=listing)["screen"]["members"]
    assert [one["row"] for one in members] == np.flatnonzero(march.is_unfamiliar(X)).tolist()
    answer(interview, NAMES[y], 4)
    members = read(widget, "members", listing=listing)["screen"]["members"]
    assert [one["group"]["is_new"] for one in members] == [y[one["row"]] == 3 for one in members]
    groups = read(widget, "summarise")["summary"]["groups"]
    assert {one["name"]: (one["size"], one["is_new"], bool(one["lanes"])) for one in groups} == {
        "slow": (13, False, True),
        "mid": (13, False, True),
        "fast": (0, False, True),
        "ramp": (10, True, True),
    }


def test_going_on_from_a_model_does_not_advise_to_go_on_from_it(march, recwarn):
    data = package.cut_windows([100 * waves(45)[0].reshape(1, -1)], window=32)
    with pytest.warns(UserWarning, match="start_from"):
        march.assess(data)
    Interview(model(), data, start_from=march)
    assert not [one for one in recwarn if "start_from" in str(one.message)]
