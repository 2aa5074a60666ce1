import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "datc", "cluster", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", "numpy", "pandas", "sklearn", "matplotlib", "duckdb"}


@pytest.mark.parametrize("command", ["", "demo", "cluster", "label", "predict", "export"])
def test_help_has_examples(datc, command):
    shown = datc(f"{command} --help").out
    assert f"Examples:\n    datc {command}" in shown
    assert not re.search(r"[{}]|None|<(path|list)", shown.partition("\n\n")[0])


def test_the_manual_names_every_option(datc):
    manual = (Path(__file__).parents[2] / "docs").glob("*.md")
    text = "".join(page.read_text("utf-8") for page in manual).replace("_", "-")
    commands = "demo", "cluster", "label", "predict"
    helps = "".join(datc(f"{command} --help").out for command in commands)
    names = set(re.findall(r"--(?:no-)?([a-z-]+)", helps))
    text = text.replace("--no-", "--")
    assert [name for name in names if f"--{name}" not in text and f"`{name}`" not in text] == []


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("cluster", 2, "Missing argument 'FILE'"),
        ("cluster waves.csv --windw 3", 2, "--window"),
        ("cluster waves.csv -k 0", 2, "whole number from 1"),
        ("cluster waves.csv --budget 1.5", 2, "share of the series"),
        ("cluster waves.csv --out labels.xlsx", 2, "name it labels.csv"),
        ("cluster absent.csv", 1, "absent.csv: No such file"),
        ("cluster waves.csv -k 25", 1, "more than the 24 series"),
        ("cluster waves.csv --oracle-column kind", 1, "no column 'kind'"),
        ("cluster waves.csv --answers absent.db", 1, "no answer log"),
        ("cluster waves.csv --device abacus", 1, "not a device"),
        ("cluster waves.csv --window 1D", 1, "as --rate 50"),
        ("cluster waves.csv --out absent/labels.csv", 1, "folder that does not exist"),
        ("cluster waves.csv --report .", 1, "is a folder"),
        ("cluster one.npy", 1, "--window"),
        ("cluster waves.csv --segments s.csv", 1, "Add --window"),
        ("cluster waves.csv --question why", 2, "group"),
        ("predict one.npy one.npy dead.npy --report r.html", 1, "about one file"),
        ("cluster one.npy --window 4 --oracle-column kind", 1, "no labels"),
        ("cluster dead.npy", 1, "No series has any values"),
        ("predict waves.csv one.npy", 1, "not a datc model"),
    ],
)
def test_a_failure_is_one_line_and_writes_nothing(datc, waves, line, status, message):
    np.save("one.npy", np.arange(20.0))
    np.save("dead.npy", np.full((3, 5), np.nan))
    run = datc(line)
    assert (run.status, run.rows, run.out) == (status, None, "")
    assert run.err.splitlines()[-1].startswith("error: ")
    assert message in run.err.splitlines()[-1]


def test_the_demo_shows_what_answers_are_worth(datc):
    out = datc("demo --csv gunpoint.csv").out
    assert out.count("Which group is") == 20
    assert "Questions used: 20" in out
    assert {"gun", "point"} == set(re.findall(r"Cluster \d \((\w+)\)", out))
    assert "Estimated accuracy" in out
    assert "20 of 20 series are unlike any group" in out
    alone, guided = (float(score) for score in re.findall(r"answers +(\d\.\d+)", out))
    assert guided > alone + 0.2
    assert Path("gunpoint.csv").read_text("utf-8").startswith("id,label,t0,")


def test_a_small_fit_loads_no_library_that_it_does_not_need(datc, waves):
    code = "import sys, datc.cli; datc.cli.main(['cluster', 'waves.csv']); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "torch" in loaded
    slow = {"torch._dynamo", "sympy", "matplotlib", "sktime", "sklearn.cluster", "scipy.signal"}
    assert not loaded & slow
