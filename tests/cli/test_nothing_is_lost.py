"""No slip with a path or an option destroys an input, an older result or an answer."""

import os
import re
from pathlib import Path

import numpy as np
import pytest

from datc import AnswerLog, load


@pytest.mark.skipif(os.name != "posix", reason="makes links")
@pytest.mark.parametrize(
    "line",
    [
        "cluster waves.csv --out waves.csv",
        "cluster waves.csv --report folder/../waves.csv",
        "cluster waves.csv --save link.csv",
        "cluster waves.csv --out twin.csv",
        "label waves.csv --answers new --save new",
        "cluster folder --out folder/labels.csv",
        "predict other waves.csv --out other",
        "predict other folder waves.csv --segments waves.csv",
        "label waves.csv --from other --save other",
    ],
)
def test_an_output_never_replaces_an_input(datc, waves, line):
    Path("folder").mkdir()
    Path("other").write_bytes(b"kept")
    Path("link.csv").symlink_to("waves.csv")
    Path("twin.csv").hardlink_to("waves.csv")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    run = datc(line)
    assert (run.status, "another path" in run.err) == (1, True)
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before


def test_an_interruption_keeps_the_old_labels(datc, waves, monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    Path("labels.csv").write_bytes(b"old")
    monkeypatch.setattr("os.fsync", interrupt)
    run = datc("cluster waves.csv")
    assert (run.status, run.err.splitlines()[-1]) == (130, "Interrupted.")
    assert Path("labels.csv").read_bytes() == b"old"
    assert len(list(Path().iterdir())) == 2


def test_older_results_are_kept_and_named(datc, waves):
    older = {name: f"{name}, edited".encode() for name in ("labels.csv", "m.datc", "r.html")}
    for name, content in older.items():
        Path(name).write_bytes(content)
    run = datc("cluster waves.csv --save m.datc --report r.html")
    moves = dict(re.findall(r"The older (\S+) is now (\S+)\.", run.out))
    assert {name: Path(kept).read_bytes() for name, kept in moves.items()} == older
    assert len(run.rows) == 24

    waves[:5].to_csv("few.csv")
    again = datc("predict m.datc few.csv")
    assert len(Path(re.search(r"is now (\S+)\.", again.out)[1]).read_bytes().splitlines()) == 25
    assert "older" not in datc("predict m.datc few.csv").out  # the same again needs no copy


@pytest.mark.parametrize(
    "line",
    [
        "cluster waves.csv --save waves.answers.db",
        "cluster waves.csv --report waves.answers.db",
        "label waves.csv --answers other.db --out waves.answers.db",
        "predict waves.csv waves.csv --segments waves.answers.db",
        "demo --csv waves.answers.db",
    ],
)
def test_no_option_writes_over_a_log(datc, answered, line):
    before = Path("waves.answers.db").read_bytes()
    run = datc(line)
    assert (run.status, "is an answer log" in run.err) == (1, True)
    assert Path("waves.answers.db").read_bytes() == before


def test_the_library_writes_over_no_log(answered):
    log = AnswerLog("waves.answers.db")
    for write in answered.finish().save, answered.export_answers, log.to_csv:
        with pytest.raises(ValueError, match="answer log"):
            write("waves.answers.db")
    assert len(log.answers()) == 6


def test_a_table_that_is_open_in_a_spreadsheet_costs_no_result(datc, waves, monkeypatch):
    def as_on_windows(source, target, replace=os.replace):
        if "labels.csv" in (Path(source).name, Path(target).name):
            raise PermissionError(13, "Access is denied", os.fspath(source))
        replace(source, target)

    Path("labels.csv").write_bytes(b"old")
    monkeypatch.setattr(os, "replace", as_on_windows)
    run = datc("cluster waves.csv --save model.datc")
    assert run.status == 1
    assert re.search(r"is in labels\.new\.csv .* Close labels\.csv", run.err)
    assert len(Path("labels.new.csv").read_bytes().splitlines()) == 25
    assert len(load("model.datc").labels_) == 24
    assert Path("labels.csv").read_bytes() == b"old"
    assert len(list(Path().iterdir())) == 4


def test_a_column_adds_nothing_to_the_log_of_a_person(datc, waves, answered):
    waves.assign(site=np.arange(24) // 12).to_csv("sites.csv")
    before = Path("waves.answers.db").read_bytes()
    run = datc("cluster sites.csv --oracle-column site --budget 9 --answers waves.answers.db")
    assert "neither used nor added to. Leave out --oracle-column" in run.err
    assert "Used 9 answers" in run.out
    assert Path("waves.answers.db").read_bytes() == before


def test_answers_that_cannot_be_placed_are_counted(datc, waves, answered):
    waves.drop([answer.a for answer in answered.answers()[:2]]).to_csv("fewer.csv")
    run = datc("cluster fewer.csv --answers waves.answers.db")
    assert "2 answers in the log cannot be placed" in run.err
    assert "Used 4 answers" in run.out


def test_a_log_that_is_left_unused_is_pointed_out(datc, answered):
    assert "add --answers waves.answers.db" in datc("cluster waves.csv").err
