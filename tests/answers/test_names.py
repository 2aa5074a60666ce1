"""All spellings of a name are one group."""

import numpy as np
import pytest
from samples import ari, default, waves

from datc import Interview

X, y = waves(48)
SPELLINGS = np.array([["Down", "down", " DOWN"], ["up", "up ", "Up"], [1, "1", 1.0]], object)
SLOPPY = SPELLINGS[y, np.arange(len(y)) // 3 % 3]


@pytest.mark.parametrize("question", ["pair", "group"])
def test_labels_in_several_spellings_are_one_kind(question):
    model = default("auto", oracle="labels", question=question, budget=25).fit(X, SLOPPY)
    assert (ari(y, model), model.doubts_) == (1, [])


def test_the_first_spelling_stays_however_a_name_is_given():
    interview = Interview(default("auto"), X, known_labels={0: "Down", 3: "down"})
    interview.import_answers([(1, None, "Up"), (4, None, "UP"), (6, None, "DOWN")])
    interview.assign([7], " up")
    assert {"Down", "Up"} == {one.name for one in interview.groups()} - {None}
    assert interview.group_named("uP") == interview.group_named("Up")


def test_a_single_letter_keeps_its_case():
    model = default("auto", oracle="labels", question="group", budget=9)
    assert sorted(model.fit(X, np.array(["A", "a", "N"])[y]).cluster_names_) == ["A", "N", "a"]
