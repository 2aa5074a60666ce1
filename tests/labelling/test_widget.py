"""The widget in a real JupyterLab and Notebook 7."""

import json
import os
import runpy
import secrets
import subprocess
import sys

import nbformat
import numpy as np
import pandas as pd
import psutil
import pytest
from labelling.support import IDS, interview, model, taught, wait_until, waves
from playwright.sync_api import expect

import datc

CELLS = [
    f"""import numpy as np, datc
model = datc.DeepActiveTimeSeriesClustering(budget=None, random_state=0)
interview = datc.Interview(model, np.load("waves.npy"), {IDS}, "answers.db")
widget = datc.InterviewWidget(interview, channels=["<b>left", "right"])
import threading
send, kernel = widget.send, threading.current_thread()  # as in Colab, other threads are not heard
widget.send = lambda message: threading.current_thread() is kernel and send(message)
widget""",
    'print("from", widget.fitted.n_queries_, "sudden" in widget.fitted.cluster_names_)',
    "# room to scroll\n" * 40,
]
OFFLINE = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--ServerApp.jpserver_extensions=jupyter_lsp=False",
]
PATHS = {"jupyterlab": "doc/tree", "notebook": "notebooks"}


@pytest.fixture(params=["jupyterlab", pytest.param("notebook", marks=pytest.mark.slow)])
def notebook_address(request, tmp_path):
    """Of a server that keeps all its files in the test's folder."""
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
    command = [sys.executable, "-m", request.param, *options, *OFFLINE]

    def address():
        text = "".join(path.read_text() for path in tmp_path.glob("jpserver-*.json"))
        return text.endswith("}") and json.loads(text)["url"]

    with subprocess.Popen(command, cwd=tmp_path, env=settings) as process:
        try:
            yield f"{wait_until(address)}{PATHS[request.param]}/waves.ipynb?token={token}"
        finally:
            # Asked to end while a kernel restarts, the server may wait for it forever.
            for one in *psutil.Process(process.pid).children(recursive=True), process:
                one.kill()


def run_cell(tab, index):
    tab.locator(".jp-Notebook .cm-content").nth(index).click()
    tab.keyboard.press("Control+Enter")


def confirm_checks_by_keyboard(person):
    """Y shows every series before it confirms any, and the widget stays in view."""
    tab, tiles = person.tab, person.part("checks .datc-pick")
    for width, top in (1100, person.button("Finish")), (560, person.part("tally")):
        tab.set_viewport_size({"width": width, "height": 720})
        person.go("Check")
        expect(person.part("checks")).to_have_attribute("aria-busy", "false")
        expect(tiles.last).not_to_be_in_viewport(ratio=0.7)
        person.sees("See the rest")
        while "See the rest" in person.part("checks").text_content():
            person.press("y")
            tab.wait_for_timeout(450)  # a quicker key is ignored
        expect(tiles.last).to_be_in_viewport(ratio=0.6)
        if width < 760:
            person.press("y")
        expect(top).to_be_in_viewport()
        person.press("Escape")


def test_answering_in_a_notebook(tmp_path, notebook_address, visit):
    np.save(tmp_path / "waves.npy", waves(2))
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "waves.ipynb")
    person = visit(notebook_address)
    tab = person.tab
    tab.wait_for_function(
        """() => window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus
            == 'idle'"""
    )
    run_cell(tab, 0)
    person.sees("<b>left")

    tab.get_by_text("Click here to answer by keyboard").click()
    person.answer([1, 2, 3])
    person.at_question(4)
    person.press("Control+s")
    wait_until(lambda: "widget-view" in (tmp_path / "waves.ipynb").read_text(encoding="utf-8"))
    person.button("By pairs").click()
    person.sees("Are A and B")
    for number in (4, 5):  # to the notebook, D twice means: delete this cell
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
    expect(tab.locator(".jp-OutputArea").nth(1)).to_contain_text("from 3 True")
    person.button("Answer more").click()
    person.at_question(4)
    assert person.look_through("sudden")
    assert len(datc.AnswerLog(tmp_path / "answers.db").answers()) == 3

    confirm_checks_by_keyboard(person)

    tab.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    person.sees("Run the cell again")


def test_series_data_with_an_empty_day_goes_straight_in(tmp_path, monkeypatch):
    times = pd.date_range("2024-03-01", periods=24 * 8, freq="h")
    power = np.where(times.day == 3, np.nan, np.random.default_rng(0).random(len(times)))
    pd.DataFrame({"time": times, "power": power}).to_csv(tmp_path / "meter.csv", index=False)
    data = datc.read_series(tmp_path / "meter.csv", window="1D")
    widget, sent = datc.InterviewWidget(datc.Interview(model(), data)), []
    monkeypatch.setattr(widget, "send", sent.append)
    for action in "refresh", "finish":
        widget._handle_custom_msg({"id": 0, "request": {"action": action}}, [])
    figure = sent[0]["reply"]["view"]["question"]["a"]
    assert (figure["lanes"][0]["name"], figure["subtitle"][-14:]) == ("power", "00:00 to 23:00")
    assert (widget.fitted.labels_ < 0).tolist() == [day == 3 for day in range(1, 9)]


def test_the_fitted_model_follows_later_answers():
    widget = datc.InterviewWidget(asked := taught())
    widget._handle_custom_msg({"id": 0, "request": {"action": "finish"}}, [])
    assert widget.fitted is widget.fitted
    asked.exclude([IDS[9]])
    assert widget.fitted.labels_[9] == -1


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
