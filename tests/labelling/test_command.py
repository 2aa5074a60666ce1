"""`datc label` from the file to the results, in a real browser."""

import re
import socket
import subprocess
import sys
from contextlib import contextmanager

import pandas as pd
import pytest
from labelling.support import DATC, IDS, PATIENCE, model, waves, write_table
from sklearn.metrics import adjusted_rand_score
from sktime.datasets import load_gunpoint

from datc import AnswerLog, read_series
from datc.cli import main


@contextmanager
def labelling(folder):
    command = [*DATC, "label", "moves.csv", "-k", "2", "--no-browser", "--out", "out/labels.csv"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"http://\S+", process.stderr.readline())[0]
        finally:
            process.kill()


def test_a_whole_sitting_with_a_crash_in_it(tmp_path, visit):
    X, y = load_gunpoint(return_type="numpy3D")
    kinds = {f"take-{row}": kind for row, kind in enumerate(y)}
    write_table(tmp_path / "moves.csv", X, list(kinds))
    (out := tmp_path / "out").mkdir()
    log = AnswerLog(tmp_path / "moves.answers.db")

    with labelling(tmp_path) as (process, address):
        person = visit(address)
        person.answer(range(1, 5), kinds)
        a, b = person.at_question(5)
        right, wrong = "sd" if kinds[a] == kinds[b] else "ds"
        person.press(wrong)
        person.answer(range(6, 9), kinds)

        undone = person.at_question(9)
        person.press("u")
        person.at_question(10)
        person.press("z")
        assert person.at_question(9) == undone

        assert person.review(5) == [a, b]
        person.press(right)
        person.answer(range(9, 15), kinds)
        before = person.at_question(15)
        person.tab.reload()
        assert person.at_question(15) == before
        person.answer(range(15, 21), kinds)
        person.at_question(21)

        process.kill()
        process.wait()
        person.sees("no longer running")
        person.press("s")
        person.sees("Not saved")

    with labelling(tmp_path) as (process, address):
        person = visit(address)
        person.answer(range(21, 31), kinds)
        person.at_question(31)
        person.name_group(0, "=first")

        out.rmdir()
        person.button("Finish").click()
        person.sees("Not finished.")
        out.mkdir()
        person.button("Finish").click()
        person.sees("200 series in 2 groups, from 30 answers.")
        assert process.wait(PATIENCE) == 0

    truth = {True: "same", False: "different"}
    answers = log.answers()
    assert len(answers) == 30
    assert all(one.verdict == truth[kinds[one.a_id] == kinds[one.b_id]] for one in answers)

    labels = pd.read_csv(out / "labels.csv")
    assert labels["id"].tolist() == list(kinds)
    data = read_series(tmp_path / "moves.csv", quiet=True)
    reference = model(n_clusters=2, oracle="labels", budget=30).fit(data.X, y).labels_
    # The slip changed which questions came next, so a series or two may differ.
    assert adjusted_rand_score(y, labels["cluster"]) >= adjusted_rand_score(y, reference) - 0.05
    assert "=first" in (out / "labels-report.html").read_text(encoding="utf-8")

    files = out / "labels-model.datc", tmp_path / "moves.csv", "--out", out / "new.csv"
    assert main(["predict", *map(str, files)]) == 0
    assert set(pd.read_csv(out / "new.csv")["name"].dropna()) == {"'=first"}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    write_table(tmp_path / "waves.csv", waves(), IDS)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--out", "waves.csv"], "would overwrite the input"),
        (["--answers", "labels.csv"], "would overwrite --answers"),
        (["--terminal", "--port", "1"], "leave out --port"),
        (["--terminal"], "no terminal to ask in"),
        (["--no-browser", "-k", "99"], "more than the 24 series"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_written(folder, capfd, options, message):
    assert main(["label", "waves.csv", *options]) == 1
    assert message in capfd.readouterr().err
    assert [path.name for path in folder.iterdir()] == ["waves.csv"]


def test_a_port_in_use_is_named(folder, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["label", "waves.csv", "--port", str(port)]) == 1
    assert f"Cannot use port {port}" in capsys.readouterr().err


def test_the_page_can_be_up_before_anything_heavy_is_loaded():
    heavy = "{'torch', 'sklearn', 'pandas', 'matplotlib'} & set(sys.modules)"
    code = f"import sys, datc.cli, datc.labelling.page.server; print({heavy})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
