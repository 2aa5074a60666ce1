"""The same answers give the same groups, however they came about."""

import numpy as np
import pytest
from samples import answer, default, waves

from datc import Interview

X, y = waves(240, noise=1.0)


def start(question, **options):
    model = default("auto", budget=None, question=question, encoder__pool_size=120)
    return Interview(model, X, **options)


@pytest.mark.parametrize("question", ["pair", "group"])
def test_order_undo_and_resume_leave_the_labels_as_they_are(question, tmp_path):
    interview = start(question, log=tmp_path / "log.db")
    careless = np.where(np.arange(len(X)) % 11, y, (y + 1) % 3)
    answer(interview, careless, 20)
    outside = [(row, row + 3, True) for row in range(0, 40, 8)]  # mostly not in the pool
    interview.import_answers(outside)
    answer(interview, careless, 5)
    labels = interview.finish().labels_

    interview.assign(range(200, 210), "odd")
    answer(interview, y, 2)
    for _ in range(3):
        interview.undo()
    others = [interview, start(question, log=tmp_path / "log.db")]
    for seed in range(2):
        others.append(start(question))
        order = np.random.default_rng(seed).permutation(interview.n_queries)
        others[-1].import_answers([interview.answers()[at] for at in order])
    for other in others:
        assert np.array_equal(other.finish().labels_, labels)
