from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from datc.answers.answer import PairAnswer
from datc.answers.constraints import Constraints

N = 9
PAIRS = list(combinations(range(N), 2))
labelings = st.lists(st.integers(0, 3), min_size=N, max_size=N)
questions = st.lists(st.sampled_from(PAIRS), max_size=16, unique=True)


def truthful(y, pairs):
    return [PairAnswer(a, b, y[a] == y[b]) for a, b in pairs]


def closure(answers):
    """What follows, by brute force."""
    same, apart = np.eye(N, dtype=bool), np.zeros((N, N), dtype=bool)
    for a, b, verdict, _ in answers:
        (same if verdict else apart)[[a, b], [b, a]] = True
    same = np.linalg.matrix_power(same, N)
    apart = same @ apart @ same
    return [True if same[p] else False if apart[p] else None for p in PAIRS]


@given(labelings, questions)
def test_exactly_what_follows_is_inferred_and_all_of_it_is_true(y, pairs):
    answers = truthful(y, pairs)
    constraints = Constraints(answers)
    implied = [constraints.implied(*pair) for pair in PAIRS]
    assert implied == closure(answers)
    assert all(v in (None, y[a] == y[b]) for v, (a, b) in zip(implied, PAIRS, strict=True))
    assert constraints.n_must_link == implied.count(True)
    assert constraints.n_cannot_link == implied.count(False)


@given(labelings, labelings, questions)
def test_broken_constraints_are_counted(y, labels, pairs):
    constraints = Constraints(truthful(y, pairs))
    broken = [constraints.implied(a, b) == (labels[a] != labels[b]) for a, b in PAIRS]
    assert constraints.n_broken(np.array(labels)) == sum(broken)


@given(labelings, questions)
def test_a_chain_alone_implies_its_pair(y, pairs):
    constraints = Constraints(truthful(y, pairs))
    for pair in PAIRS:
        assert Constraints(constraints.chain(*pair)).implied(*pair) == constraints.implied(*pair)


def test_the_papers_count():
    """Sets of 3 and 2, with 2 and 1 refused series, give 4 must-link and 14 cannot-link pairs."""
    same = [PairAnswer(*pair, True) for pair in [(0, 1), (0, 2), (3, 4)]]
    different = [PairAnswer(*pair, False) for pair in [(0, 3), (5, 0), (6, 1), (7, 4)]]
    constraints = Constraints(same + different, n_clusters=2)
    assert (constraints.acs, constraints.aas) == ([[0, 1, 2], [3, 4]], [[5, 6], [7]])
    assert (constraints.n_must_link, constraints.n_cannot_link) == (4, 14)


def test_without_transitivity_each_definite_answer_is_one_constraint():
    answers = [
        PairAnswer(0, 1, True),
        PairAnswer(1, 2, True),
        PairAnswer(2, 3, False),
        PairAnswer(3, 4, None),
    ]
    constraints = Constraints(answers, transitivity=False)
    assert (constraints.n_must_link, constraints.n_cannot_link) == (2, 1)
    assert constraints.implied(0, 2) is None


def test_a_contradiction_is_left_out():
    constraints = Constraints([PairAnswer(0, 1, True), PairAnswer(1, 2, True)])
    assert not constraints.add(PairAnswer(0, 2, False))
    assert constraints.implied(0, 2) is True
