"""`BrowserOracle` and `TerminalOracle` as values of `oracle=`."""

import pickle
import re

import numpy as np
import pytest
from labelling.support import IDS, PATIENCE, interview, model, wait_until, waves, write_table
from sklearn.base import clone

from datc import BrowserOracle, StopAsking, TerminalOracle, read_series


@pytest.fixture
def oracle():
    oracle = BrowserOracle(open_browser=False)
    yield oracle
    oracle.close()


def printed_address(capsys):
    return wait_until(lambda: re.search(r"http://\S+", capsys.readouterr().err))[0]


def test_clones_ask_in_one_page_and_share_a_log(oracle, tmp_path, in_background, visit, capsys):
    original = model(oracle=oracle)

    def fit():
        return clone(original).fit(waves(), sample_ids=IDS, log=tmp_path / "log")

    fitting = in_background(fit)
    person = visit(printed_address(capsys))
    person.answer([1, 2])
    person.at_question(3)
    person.name_group(0, "first")
    person.button("Finish").click()
    fitted = fitting.result(PATIENCE)
    assert fitted.n_queries_ == 2
    assert "first" in fitted.cluster_names_
    assert (pickle.loads(pickle.dumps(fitted)).predict(waves()) == fitted.labels_).all()

    fitting = in_background(fit)
    person.answer([3])
    person.at_question(4)
    person.button("Finish").click()
    assert fitting.result(PATIENCE).n_queries_ == 3


def test_series_data_brings_its_ids_names_and_unusable_rows(
    oracle, tmp_path, in_background, visit, capsys
):
    X = waves()
    X[4] = np.nan
    write_table(tmp_path / "waves.csv", X, IDS)
    fitting = in_background(model(oracle=oracle).fit, read_series(tmp_path / "waves.csv"))
    person = visit(printed_address(capsys))
    person.answer([1])
    person.at_question(2)
    person.part("search").fill(IDS[4])
    person.press("Enter")
    person.sees("too few values")
    person.press("Escape")
    person.button("Finish").click()
    assert fitting.result(PATIENCE).labels_[4] == -1


def test_it_can_be_called_with_one_pair(oracle, in_background, visit, capsys):
    question = interview().ask()
    verdict = in_background(oracle, question.a, question.b)
    person = visit(printed_address(capsys))
    person.button("Different").click()
    assert verdict.result(PATIENCE) is False
    person.sees("Answered")

    verdict = in_background(oracle, question.b, question.a)
    person.sees("Are A and B")
    assert person.asked() == [question.b.id, question.a.id]
    person.button("Finish").click()
    assert isinstance(verdict.exception(PATIENCE), StopAsking)


def test_without_a_terminal_the_error_names_the_other_ways():
    with pytest.raises(OSError, match="BrowserOracle"):
        clone(model(oracle=TerminalOracle())).fit(waves())


def test_nobody_is_needed_when_the_log_fills_the_budget(tmp_path):
    model(oracle=lambda a, b: False, budget=2).fit(waves(), log=tmp_path / "log")
    assert (
        model(oracle=TerminalOracle(), budget=2).fit(waves(), log=tmp_path / "log").n_queries_ == 2
    )
