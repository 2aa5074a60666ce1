"""The tutorial's commands and code run in order, as they are written, and print what it shows."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from labelling.support import send
from sktime.datasets import load_basic_motions

from datc.cli import main
from datc.labelling.page import Page

TUTORIAL = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text("utf-8")
STEP = re.compile(r"^```python\n(.*?)^```|^\$ datc ([^\n]*)\n(.*?)^```", re.M | re.S)
CLASSES = np.random.default_rng(0).permutation(load_basic_motions(return_type="numpy3D")[1])


def work_the_page(desks):
    """The requests of a reader who knows the classes. benchmarks/tutorial.py uses a browser."""
    [desk] = desks.values()
    for _ in range(12):
        send(desk, "answer", name=str(CLASSES[desk.view["question"]["rows"][0]]))
        summary = send(desk, "summarise")["summary"]
        if summary["should_check"] and len(summary["groups"]) == 4:
            break
    assert summary["advice"]["headline"] == "Time to check"
    parts = send(desk, "checks")["checks"]["parts"]
    proposed = {one["row"]: part["group"]["name"] for part in parts for one in part["members"]}
    assert list(proposed.values()) == CLASSES[list(proposed)].tolist()
    send(desk, "check", said=[{"row": row, "verdict": "right"} for row in proposed])
    assert send(desk, "summarise")["summary"]["advice"]["is_enough"]
    send(desk, "finish")


def test_the_tutorial_runs_as_it_is_written(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Page, "open_browser", lambda page: None)
    monkeypatch.setattr(Page, "serve_all", work_the_page)
    names = {}
    for code, arguments, shown in STEP.findall(TUTORIAL):
        if code:
            exec(code, names)
            shown = "".join(re.findall(r"^print\(.*  # (.*\n)", code, re.M))
        else:
            assert main(arguments.split()) == 0
        said = capsys.readouterr()
        if arguments.startswith("label"):
            assert shown.partition("127.0.0.1")[0] in said.err
        else:
            assert said.out == shown
    assert all(map(Path.exists, map(Path, re.findall(r"^\| `(\S+\.\w+)` \|", TUTORIAL, re.M))))
    labels = pd.concat(map(pd.read_csv, ["labels.csv", "new-labels.csv"]))
    assert labels["name"].tolist() == CLASSES.tolist()
