"""A series' source and metadata: beside its figure, and as filters."""

import re

import numpy as np
import pandas as pd
from labelling.support import IDS, KINDS, NAMES, model, waves
from playwright.sync_api import expect

from datc import Interview
from datc.data.panel import check_panel, with_sources
from datc.data.series import SeriesData
from datc.labelling.facts import Facts

SITES = ["<b>north</b>", "south"]


def described():
    rows = np.arange(len(IDS))
    metadata = pd.DataFrame({"site": np.array(SITES)[rows % 2], "kW": np.float32(rows / 10)})
    metadata.loc[1] = None
    return SeriesData(waves(), np.array(IDS), ["value"], sources=metadata.site, metadata=metadata)


def test_a_source_is_named_once_and_gaps_are_a_choice_of_their_own():
    facts, rows = Facts.of(with_sources(check_panel(described()), None)), np.arange(len(IDS))
    assert (facts.at(3), facts.at(1)) == ([("site", "south"), ("kW", "0.3")], [])
    assert facts.choices(rows, "site")["values"] == [(SITES[0], 12), ("south", 11), ("", 1)]
    assert facts.choices(rows, "kW") == {"range": ["0", "2.3"]}
    assert facts.matching(rows, {"site": ""}).tolist() == [1]
    assert facts.matching(rows, {"kW": [None, 0.3]}).tolist() == [0, 2, 3]


def test_any_of_ten_thousand_sources_is_found_by_typing_it():
    rows = np.arange(20_000)
    facts = Facts.of(with_sources(check_panel(np.zeros((len(rows), 1, 2))), rows[::-1] % 10_000))
    assert facts.choices(rows, "source")["n_more"] == 9950
    assert facts.choices(rows, "source", "7")["values"][0] == ("7", 2)
    assert facts.matching(rows, {"source": "7"}).tolist() == [9992, 19_992]


def test_a_person_filters_a_group_and_all_means_what_is_shown(serve, visit):
    asked = Interview(model(), described())
    for kind, name in enumerate(NAMES):
        asked.assign(IDS[kind:6:3], name)
    person = visit(serve(asked))
    [name] = person.at_question(1)
    expect(person.part("known")).to_contain_text(f"site{SITES[IDS.index(name) % 2]}")
    assert set(person.look_through("slow")) == {name for name in IDS if KINDS[name] == 0}
    person.button("Filter…").click()
    person.type("NOR\n")
    person.sees("4 series with this filter")
    person.button("Filter…").click()
    person.tab.get_by_label("Column").select_option("kW")
    person.tab.get_by_label("From").fill("0.6")
    person.press("Enter")
    person.sees("3 series with this filter")
    person.tiles.first.click()
    person.button("All 3").click()
    person.press("j")
    person.sees("3 no longer here")
    assert set(asked.excluded()) == {"wave-6", "wave-12", "wave-18"}
    person.button(f"site: {SITES[0]}").click()
    expect(person.tiles).to_have_text([re.compile("wave-(9|15|21)")] * 3)
