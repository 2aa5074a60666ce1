import numpy as np
import pandas as pd
import pytest
from samples import Truthful, default, waves

import datc

X, y = waves()
ROWS = np.arange(len(X))


@pytest.mark.parametrize(("budget", "expected"), [(0, 0), (1, 1), (7, 7), (0.1, 6), (0.01, 0)])
def test_calls_equal_the_count_and_the_budget(budget, expected):
    oracle = Truthful(y)
    model = default(oracle=oracle, budget=budget).fit(X, sample_ids=ROWS)
    assert len(oracle.asked) == model.n_queries_ == expected


def test_without_a_budget_the_questions_run_out():
    model = default(oracle="labels", budget=None).fit(X[:12], y[:12])
    assert model.constraints_.n_must_link + model.constraints_.n_cannot_link == 12 * 11 // 2


def test_an_oracle_sees_the_values_as_given_and_cannot_change_them():
    given, seen = X * 50 + 7, []

    def oracle(a, b):
        seen.append((a.id, a.values.copy()))
        a.values[:] = 0

    default(oracle=oracle, budget=3).fit(given, sample_ids=ROWS)
    assert len(seen) == 3
    assert all(np.array_equal(values, [X[row] * 50 + 7]) for row, values in seen)
    assert np.array_equal(given, X * 50 + 7)


def test_ids_come_from_a_frames_index():
    frame = pd.DataFrame(X, index=[f"{kind}-{row}" for row, kind in enumerate(y)])
    model = default(oracle=lambda a, b: a.id[0] == b.id[0], budget=5).fit(frame)
    assert [one.same for one in model.answers_] == [a[0] == b[0] for a, b, _ in model.answers_]


def test_unsure_costs_a_question_and_implies_nothing():
    model = default(oracle=lambda a, b: None, budget=9).fit(X)
    assert len({frozenset(one[:2]) for one in model.answers_}) == model.n_queries_ == 9
    assert model.constraints_.n_must_link == model.constraints_.n_cannot_link == 0


def test_stop_asking_keeps_the_answers_so_far():
    truthful = Truthful(y)

    def oracle(a, b):
        if len(truthful.asked) == 4:
            raise datc.StopAsking
        return truthful(a, b)

    assert default(oracle=oracle, budget=None).fit(X, sample_ids=ROWS).n_queries_ == 4


def test_labels_are_not_read_without_the_label_oracle():
    assert np.array_equal(
        default().fit(X, y[::-1] // 2).transform(X), default().fit(X).transform(X)
    )


def test_only_the_labels_asked_about_matter():
    model = default(oracle="labels", budget=5).fit(X, y)
    asked = np.isin(ROWS, [row for one in model.answers_ for row in one[:2]])
    twin = default(oracle="labels", budget=5).fit(X, np.where(asked, y, 99))
    assert np.array_equal(model.transform(X), twin.transform(X))


@pytest.mark.parametrize("nonsense", ["yes", 1, 0.5, [True], np.array([True, False])])
def test_nonsense_is_not_an_answer(nonsense):
    with pytest.raises(ValueError, match="An answer must be True"):
        default(oracle=lambda a, b: nonsense).fit(X)


@pytest.mark.parametrize(
    "oracle", [lambda a, b: a.id == b.id, lambda a, b: y[a] == y[b], lambda a, b: {}[a]]
)
def test_looking_up_rows_shows_both_right_ways(oracle):
    with pytest.raises((TypeError, ValueError), match=r'sample_ids=.*oracle="labels"'):
        default(oracle=oracle).fit(X)


@pytest.mark.parametrize(("labels", "message"), [(None, r"Call fit\(X, y\)"), (y[1:], "one label")])
def test_the_label_oracle_needs_labels(labels, message):
    with pytest.raises(ValueError, match=message):
        default(oracle="labels").fit(X, labels)
