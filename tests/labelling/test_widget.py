"""The widget in a real JupyterLab."""

import json
import os
import runpy
import secrets
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from labelling.support import IDS, KINDS, PATIENCE, interview, wait_until, waves
from playwright.sync_api import expect

import datc

CELLS = [
    f"""import numpy as np, datc
model = datc.DeepActiveTimeSeriesClustering(budget=None, random_state=0)
interview = datc.Interview(model, np.load("waves.npy"), {IDS}, "answers.db")
widget = datc.InterviewWidget(interview, channels=["<b>left", "right"])
widget""",
    'print("fitted on", widget.fitted.n_queries_, "with", widget.fitted.cluster_names_[0])',
]
OFFLINE = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--ServerApp.jpserver_extensions=jupyter_lsp=False",
]


@pytest.fixture
def lab(tmp_path):
    """The address of a JupyterLab that keeps all its files in the test's folder."""
    token = secrets.token_hex()
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    settings = {**os.environ, **dict.fromkeys(places, str(tmp_path)), "JUPYTER_TOKEN": token}
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--expose-app-in-browser",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options, *OFFLINE]

    def address():
        text = "".join(path.read_text() for path in tmp_path.glob("jpserver-*.json"))
        return text.endswith("}") and json.loads(text)["url"]

    with subprocess.Popen(command, cwd=tmp_path, env=settings) as process:
        try:
            yield f"{wait_until(address)}doc/tree/waves.ipynb?token={token}"
        finally:
            process.terminate()
            process.wait(PATIENCE)


def run_cell(tab, index):
    tab.locator(".jp-Notebook .cm-content").nth(index).click()
    tab.keyboard.press("Control+Enter")


def test_answering_in_jupyterlab(tmp_path, lab, visit):
    np.save(tmp_path / "waves.npy", waves(2))
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "waves.ipynb")
    person = visit(lab)
    tab = person.tab
    tab.wait_for_function(
        """() => window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus
            == 'idle'"""
    )
    run_cell(tab, 0)
    person.sees("<b>left")

    tab.get_by_text("Click here to answer by keyboard").click()
    person.answer([1, 2, 3])
    for number in (4, 5):  # to JupyterLab, D twice means: delete this cell
        person.at_question(number)
        person.press("d")
    for number in (6, 5):
        person.at_question(number)
        person.press("z")
    person.at_question(4)
    person.name_group(0, "sudden")
    person.button("Finish").click()
    person.sees("from 3 answers")

    run_cell(tab, 1)
    expect(tab.locator(".jp-OutputArea").last).to_contain_text("fitted on 3 with sudden")
    person.button("Answer more").click()
    person.at_question(4)
    answers = datc.AnswerLog(tmp_path / "answers.db").answers()
    assert [one.verdict == "same" for one in answers] == [
        KINDS[one.a_id] == KINDS[one.b_id] for one in answers
    ]


def test_misuse_is_explained():
    with pytest.raises(TypeError, match=r"InterviewWidget\(Interview\(model, X\)\)"):
        datc.InterviewWidget(waves())
    with pytest.raises(ValueError, match="Press Finish"):
        _ = datc.InterviewWidget(interview()).fitted


def test_without_anywidget_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    monkeypatch.delitem(sys.modules, "datc.labelling.widget", raising=False)
    widget_class = runpy.run_module("datc.labelling.widget")["InterviewWidget"]
    with pytest.raises(ImportError, match=r"datc\[notebook\]"):
        widget_class(interview())
