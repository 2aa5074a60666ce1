import numpy as np
import pytest
from samples import ari, published, waves


def test_two_oracles_get_two_clusterings():
    X, frequency = waves(80, kinds=2)
    slope = np.arange(80) // 2 % 2
    X += np.outer(2 * slope - 1, np.linspace(-1, 1, 32))
    model = published(2, oracle="labels", budget=30, encoder__steps=100, encoder__pretrain_steps=30)
    assert ari(frequency, model.fit(X, frequency)) > 0.9
    assert ari(slope, model.fit(X, slope)) > 0.9


def test_the_history_has_both_phases_and_both_terms():
    history = published(oracle="labels", budget=8).fit(*waves()).history_
    assert [step["phase"] for step in history] == ["pretraining"] * 3 + ["clustering"] * 20
    last = history[-1]
    assert last["loss"] == pytest.approx(0.75 * last["clustering"] + 0.25 * last["pairs"])


def test_the_literal_schedule_pretrains_for_50_steps():
    model = published(oracle="labels", encoder__literal=True, encoder__pretrain_steps=99)
    assert sum(step["phase"] == "pretraining" for step in model.fit(*waves(30)).history_) == 50


def test_a_budget_too_small_to_explore_is_pointed_out():
    with pytest.warns(UserWarning, match="at least 3 questions"):
        published(oracle="labels", budget=2).fit(*waves())


def test_it_needs_the_number_of_clusters():
    with pytest.raises(ValueError, match="Give an integer"):
        published("auto").fit(waves()[0])


def test_a_loss_that_is_not_finite_gives_no_labels():
    model = published(encoder__pretrain_learning_rate=1e30)
    with pytest.raises(FloatingPointError, match="learning rate"):
        model.fit(waves()[0])
    assert not hasattr(model, "labels_")
