"""`datc label` as the page's requests drive it. tests/labelling has the same in a browser."""

import http.client
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest

from datc import load


class Person:
    def __init__(self, address):
        self.address = urlsplit(address)
        while "turn" not in (view := self._fetch("GET", "news")["view"]):
            time.sleep(0.02)
        self.view = view

    def do(self, action, **more):
        reply = self._fetch("POST", "request", {"action": action, "turn": self.view["turn"]} | more)
        self.view = reply["view"]
        return reply.get("problem")

    def answer(self, kinds, count):
        """Returns the rows that were asked about."""
        asked = []
        for _ in range(count):
            asked += self.view["question"]["rows"]
            assert self.do("answer", name=kinds[asked[-1]]) is None
        return asked

    def _fetch(self, method, path, content=None):
        with closing(http.client.HTTPConnection(self.address.netloc, timeout=120)) as connection:
            connection.request(method, self.address.path + path, content and json.dumps(content))
            return json.load(connection.getresponse())


@pytest.fixture
def label(datc, monkeypatch):
    """Run a command line, with `act(person)` in place of the browser. Then Finish is pressed."""
    monkeypatch.setattr("datc.labelling.page._POLL_SECONDS", 0.1)

    def run(line, act):
        def sit(address):
            person = Person(address)
            try:
                return act(person)
            finally:
                person.do("finish")

        with ThreadPoolExecutor(1) as thread:
            sittings = []
            monkeypatch.setattr(
                "datc.labelling.page.Page.open_browser",
                lambda page: sittings.append(thread.submit(sit, page.address)),
            )
            done = datc(line)
        assert done.status == 0, done.err
        done.seen = sittings[0].result()
        return done

    return run


def names(run):
    return [row["name"] for row in run.rows]


@pytest.mark.parametrize(("option", "n_shown"), [("", 1), ("--question pair", 2)])
def test_a_person_gets_group_questions_by_default(label, waves, option, n_shown):
    run = label(f"label waves.csv {option}", lambda person: person.view["question"]["rows"])
    assert len(run.seen) == n_shown


def test_a_second_sitting_needs_no_reading_options_and_keeps_the_first_results(label, write_meters):
    write_meters("meters.csv", {"early": 7, "late": 16})
    kinds = ["early"] * 8 + ["late"] * 8
    first = label(
        "label meters.csv --window 1D --timezone Asia/Tokyo", lambda p: p.answer(kinds, 5)
    )
    second = label("label meters.csv", lambda person: person.do("exclude", rows=[0]))
    assert "Resuming from 5 answers" in second.err
    assert (names(first), names(second)) == (kinds, ["", *kinds[1:]])
    assert second.rows[0]["reason"] == "excluded"
    assert load("labels-model.datc").labels_[0] == -1
    assert second.out.count("The older") == 3


def test_a_finish_that_fails_names_the_file_and_can_be_repeated(label, waves):
    def act(person):
        Path("out").rmdir()
        try:
            return person.do("finish")
        finally:
            Path("out").mkdir()

    Path("out").mkdir()
    problem = label("label waves.csv --out out/labels.csv", act).seen
    assert f"Cannot write {Path('out/labels.csv')}: the folder" in problem
    assert len(pd.read_csv("out/labels.csv")) == 24


def test_the_command_that_predict_gives_makes_a_new_kind_a_new_group(datc, label, write_meters):
    write_meters("march.csv", {"early": 7, "late": 16}, days=20)
    kinds = ["early"] * 20 + ["late"] * 20
    label("label march.csv --window 1D --timezone Asia/Tokyo", lambda p: p.answer(kinds, 6))
    Path("march.csv").rename("gone.csv")

    write_meters("april.csv", {"early": 7, "night": 23}, days=15, seed=1)
    kinds = ["early"] * 15 + ["night"] * 15
    predicted = datc("predict labels-model.datc april.csv")
    assert {row["reason"] for row in predicted.rows[15:]} == {"unlike any group"}
    command = predicted.out.splitlines()[-1].strip().removeprefix("datc ")
    run = label(command, lambda person: person.answer(kinds, 4))
    assert kinds[run.seen[0]] == "night"
    assert names(run) == kinds

    old = datc("predict april-model.datc gone.csv")
    assert np.mean([row["name"] == row["recording"] for row in old.rows]) > 0.9

    # The log holds what it went on from, so it loses no group with the model.
    Path("labels-model.datc").unlink()
    datc("cluster april.csv --answers april.answers.db --save again.datc")
    assert sorted(load("again.datc").cluster_names_) == ["early", "late", "night"]
    for line in command, "label april.csv":
        assert names(label(line, lambda person: None)) == kinds


def test_a_second_sitting_writes_the_stretches_of_the_first_again(label, write_meters):
    write_meters("meters.csv", {"early": 7, "late": 16})
    kinds = ["early"] * 8 + ["late"] * 8
    label("label meters.csv --window 1D --segments days.csv", lambda p: p.answer(kinds, 5))
    label("label meters.csv", lambda person: person.do("assign", rows=[1], name="holiday"))
    assert pd.read_csv("days.csv")["name"][0] == "holiday"
