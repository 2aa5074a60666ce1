"""Wrong answers, and an unknown number of groups."""

import numpy as np
import pytest
from samples import answer, ari, default, waves

from datc import Interview

X, y = waves(150, noise=0.4)


@pytest.mark.parametrize("n_clusters", [3, "auto"])
@pytest.mark.parametrize("slip", [0, 1, 3, 6, 11])
def test_one_wrong_answer_is_overruled_and_listed(n_clusters, slip):
    interview = Interview(default(n_clusters, budget=45), X)
    answer(interview, y, slip)
    question = interview.ask()
    interview.tell(question, y[question.a.id] != y[question.b.id])
    answer(interview, y)
    model = interview.finish()
    assert (model.n_clusters_, ari(y, model)) == (3, 1)
    assert [doubt[:2] for doubt in model.doubts_] == [question.rows]
    assert model.constraints_.n_broken(y) == 0


def test_a_doubt_has_its_chain_and_ends_when_the_user_decides():
    interview = Interview(default(budget=None), X)
    interview.import_answers([(0, 3, True), (3, 6, True), (0, 6, False)])
    (doubt,) = interview.doubts()
    assert (doubt[:3], doubt.chain) == ((0, 6, False), [(0, 3, True), (3, 6, True)])
    interview.correct(0, 6, False)
    assert interview.cluster_of(0) != interview.cluster_of(6)
    (doubt,) = interview.doubts()
    interview.retract(doubt.a, doubt.b)
    assert not interview.doubts()


def test_a_careless_oracle_still_gets_the_groups():
    luck = np.random.default_rng(0)
    model = default(oracle=lambda a, b: (y[a.id] == y[b.id]) ^ (luck.random() < 0.1), budget=60)
    assert ari(y, model.fit(X, sample_ids=range(150))) > 0.95


@pytest.mark.parametrize("kinds", [2, 5])
def test_without_answers_the_data_give_the_number(kinds):
    assert default("auto").fit(waves(150, kinds=kinds)[0]).n_clusters_ == kinds


def test_answers_merge_what_looks_different():
    X, y = waves(160, kinds=4)
    assert ari(y // 2, default("auto", oracle="labels", budget=25).fit(X, y // 2)) == 1


def test_a_rare_kind_is_found():
    X, y = waves(1000, kinds=2, noise=0.4)
    X[:20], y[:20] = X[:20] / 3 + np.linspace(-1, 1, 32), 2
    assert ari(y, default("auto", oracle="labels", budget=60).fit(X, y)) > 0.99


@pytest.mark.parametrize(("given", "message"), [(2, "tell 3 kinds apart"), (5, "only 3 of")])
def test_a_number_that_disagrees_with_the_answers_is_pointed_out(given, message):
    with pytest.warns(UserWarning, match=message):
        default(given, oracle="labels", budget=40).fit(X, y)
