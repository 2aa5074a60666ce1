import numpy as np
import pandas as pd
import pytest
from samples import ari, default, published, waves

X, shape = waves(90, kinds=2)
level = np.random.default_rng(1).integers(2, size=len(X))
X = X + 3 * level[:, None]
IDS = [f"s{row}" for row in range(len(X))]


def test_known_labels_steer_the_grouping_at_no_cost():
    known = pd.Series(level, IDS).where(np.arange(len(X)) < 16)
    model = default(2).fit(X, sample_ids=IDS, known_labels=known)
    assert (model.n_queries_, ari(level, model)) == (0, 1)


def test_known_pairs_steer_the_grouping():
    pairs = [(row, row + 1) for row in range(16)]
    named = [[(IDS[a], IDS[b]) for a, b in pairs if (level[a] == level[b]) == v] for v in (1, 0)]
    model = default(2).fit(X, sample_ids=IDS, must_link=named[0], cannot_link=named[1])
    assert ari(level, model) == 1


@pytest.mark.filterwarnings("ignore:The answers tell")
@pytest.mark.parametrize("make", [default, published])
def test_what_is_known_holds_against_the_looks_and_leaves_the_budget(make):
    model = make(2, oracle="labels", budget=4)
    model.fit(X, shape, IDS, must_link=[("s0", "s1")], cannot_link=[("s0", "s2")])
    assert model.n_queries_ == 4
    assert model.constraints_.implied(1, 2) is False
    if make is default:
        assert model.labels_[0] == model.labels_[1] != model.labels_[2]


@pytest.mark.parametrize(
    ("known", "message"),
    [
        ({"must_link": [("s0", "s1")], "known_labels": {"s0": 1, "s1": 2}}, "contradict.*'s0'"),
        ({"must_link": [("x", "y")]}, "not in X"),
        ({"cannot_link": ("s0", "s1")}, "list of pairs"),
        ({"known_labels": [0, 1]}, "map ids to labels"),
    ],
)
def test_bad_knowledge_is_named(known, message):
    with pytest.raises(ValueError, match=message):
        default(2).fit(X, sample_ids=IDS, **known)
