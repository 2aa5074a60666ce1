import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import BRIEF_NETWORK, Truthful, default, published, waves

from datc.active.encoders import ENCODERS
from datc.active.strategies import STRATEGIES
from datc.answers.answer import PairAnswer
from datc.answers.constraints import Constraints

pytestmark = pytest.mark.filterwarnings("ignore:The answers", "ignore:Only", "ignore:Telling")
X, _ = waves(24, 16)


def ask(model, seed):
    """With labels that have nothing to do with the looks, so that answers surprise."""
    y = np.random.default_rng(seed).permutation(len(X)) % 3
    oracle = Truthful(y)
    return model.set_params(oracle=oracle).fit(X, sample_ids=range(len(X))), oracle.asked, y


@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize("strategy", STRATEGIES)
@settings(max_examples=4)
@given(budget=st.integers(0, 25), seed=st.integers(0, 99))
def test_any_encoder_works_with_any_strategy(encoder, strategy, budget, seed):
    options = BRIEF_NETWORK if encoder == "conv_lstm" else {}
    model, asked, y = ask(
        default(encoder=encoder, strategy=strategy, budget=budget, **options), seed
    )
    assert len({frozenset(pair) for pair in asked}) == len(asked) == model.n_queries_ <= budget
    assert bool(asked) == bool(budget)
    assert model.constraints_.n_broken(y) == 0


@settings(max_examples=12)
@given(
    budget=st.integers(1, 40), seed=st.integers(0, 99), make=st.sampled_from([default, published])
)
def test_explore_and_consolidate_never_ask_what_is_implied(budget, seed, make):
    _, asked, y = ask(make(strategy="explore_consolidate", budget=budget), seed)
    constraints = Constraints()
    for a, b in asked:
        assert constraints.implied(a, b) is None
        constraints.add(PairAnswer(a, b, y[a] == y[b]))


@pytest.mark.parametrize("strategy", ["random", "adc"])
def test_the_papers_rivals_infer_nothing(strategy):
    model, asked, _ = ask(published(strategy=strategy, budget=15), 0)
    assert model.constraints_.n_must_link + model.constraints_.n_cannot_link == len(asked)


@pytest.mark.parametrize("make", [default, published])
def test_transitivity_can_be_turned_off(make):
    with_it, without = (ask(make(budget=20, strategy__transitivity=t), 0)[0] for t in (True, False))
    assert with_it.constraints_.n_cannot_link > without.constraints_.n_cannot_link
    assert not np.allclose(with_it.transform(X), without.transform(X))
