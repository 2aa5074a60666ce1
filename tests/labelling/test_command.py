"""`datc label` from the file to the results, in a real browser."""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from labelling.support import DATC, IDS, PATIENCE, waves, write_table
from samples import waves as noisy_waves

from datc.cli import main

SCRIPTED_PERSON = Path(__file__).parents[2] / "benchmarks" / "workbench.py"


@pytest.mark.parametrize(
    "options",
    [
        pytest.param(["--kill-at", "6"], id="chromium"),
        pytest.param(
            ["--browser", "firefox"],
            id="firefox",
            marks=pytest.mark.skipif(not shutil.which("geckodriver"), reason="needs geckodriver"),
        ),
    ],
)
@pytest.mark.slow
def test_a_person_gets_every_series_right_and_the_files_agree(tmp_path, browser, options):
    X, y = noisy_waves(90)
    y[0] = 1  # no question will show this: it has to be found among the members
    np.savez(tmp_path / "waves.npz", X=X, y=y)
    command = [sys.executable, SCRIPTED_PERSON, tmp_path / "waves.npz", *options]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"started {1 + ('--kill-at' in options)} times" in done.stdout


def test_a_failed_finish_names_the_file_and_can_be_tried_again(folder, visit):
    (out := folder / "out").mkdir()
    command = [*DATC, "label", "waves.csv", "--no-browser", "--out", "out/labels.csv"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            person = visit(re.search(r"http://\S+", process.stderr.readline())[0])
            person.answer([1, 2, 3])
            person.at_question(4)
            person.name_group(0, "=first")

            out.rmdir()
            out.touch()
            person.button("Finish").click()
            person.sees("Not finished, but no answer is lost.")
            assert f"out{os.sep}labels" in person.alert.text_content()
            assert not re.search(r"\.part|Errno", person.alert.text_content())
            out.unlink()
            out.mkdir()
            person.button("Finish").click()
            person.sees("from 3 answers.")
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()
    assert "'=first" in set(pd.read_csv(out / "labels.csv")["name"])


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
        (["--annotator", "a", "--annotator", "a "], "a name of their own"),
        (["--annotator", "a", "--annotator", "b", "--terminal"], "asks one person"),
        (["--merge", "waves.csv"], "not an answer log"),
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
    code = f"import sys, datc.cli, datc.labelling.page; print({heavy})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
