"""The manual's code and the examples run as a reader would run them."""

import re
import runpy
from pathlib import Path

import pytest
from matplotlib import pyplot as plt

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.M | re.S)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These wait for keys and for requests, and have tests of their own.
WAITING = {ROOT / "examples" / name for name in ("human_oracle.py", "serve_onnx.py")}
EXAMPLES = sorted(set((ROOT / "examples").glob("*.py")) - WAITING)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


@pytest.mark.parametrize(
    "page",
    # The tutorial's code needs its commands, and has a test of its own.
    [page for page in PAGES if BLOCK.search(page.read_text("utf-8")) and page.stem != "tutorial"],
    ids=lambda page: page.name,
)
def test_the_code_of_a_page_runs(page):
    names = {"__name__": "__main__"}
    for block in BLOCK.findall(page.read_text("utf-8")):
        exec(compile(block, page.name, "exec"), names)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_an_example_runs(example, capsys):
    runpy.run_path(str(example), run_name="__main__")
    assert capsys.readouterr().out


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == ["index.md"]


def test_the_readme_says_that_no_torch_for_intel_macs_is_recent_enough():
    [least] = re.findall(r'"torch>=([\d.]+)"', (ROOT / "pyproject.toml").read_text("utf-8"))
    assert f"Intel Macs are not supported.** datc needs torch {least}" in PAGES[0].read_text(
        "utf-8"
    )


def test_the_main_table_of_the_benchmarks_has_the_default_model():
    page = (ROOT / "docs" / "benchmarks.md").read_text("utf-8")
    assert "\n| Default " in page.partition("<!-- summary -->")[2].partition("<!-- end -->")[0]
