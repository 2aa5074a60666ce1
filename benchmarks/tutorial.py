"""Follow docs/tutorial.md as it is written, in an empty folder. It needs Chromium.

    python benchmarks/tutorial.py --pictures         # and make the tutorial's pictures again
    python benchmarks/tutorial.py --bin ../env/bin   # with the datc of another environment

The data set's true classes stand in for the reader's eyes. It fails if a step does, or if a
series ends up with a wrong name.
"""

import argparse
import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from browsers import QUESTION_IS_READY, SUMMARY_IS_CURRENT, Chromium
from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright
from sktime.datasets import load_basic_motions

DOCS = Path(__file__).resolve().parents[1] / "docs"
STEP = re.compile(r"^```python\n(.*?)^```|^\$ (datc [^\n]*)", re.M | re.S)
CLASSES = ["standing", "walking", "running", "badminton"]
MOST_QUESTIONS = 30
# The report is long, so its picture keeps the head and the groups.
ABRIDGED = """
#clusters + div + p + figure ~ *, nav, footer { display: none; }
.panels { grid-template-columns: repeat(4, 1fr); }
"""


def true_classes(file: str) -> pd.Series:
    """By id. The tutorial's files hold no classes, so each series is found by its values."""
    X, y = load_basic_motions(return_type="numpy3D")
    series = pd.read_csv(file).groupby("id")["acc_x"]
    return series.apply(lambda own: y[np.abs(X[:, 0] - own.to_numpy()).sum(1).argmin()])


def answer(address: str, tab: Any, picture: Callable[..., None]) -> None:
    page, classes = Chromium(tab), true_classes("watch.csv")
    page.visit(address)
    for number in range(1, MOST_QUESTIONS):
        page.wait(f"{QUESTION_IS_READY} && {SUMMARY_IS_CURRENT}")
        if number == 1:
            picture("first")
        titles, keys = (
            page.texts(f".datc-candidate .datc-{one}") for one in ("group-title", "key")
        )
        if page.texts(".datc-nudge button") and set(titles) == set(CLASSES):
            break
        name = classes[int(page.texts(".datc-question .datc-id")[0])]
        print(f"Question {number}: {name}")
        page.type(keys[titles.index(name)] if name in titles else f"n{name}\n")
        tab.get_by_text(f"Question {number + 1}").wait_for()
    picture("question")

    page.type("k")
    page.wait("document.querySelector('.datc-checks[aria-busy=false] .datc-pick')")
    tab.get_by_role("button", name="One scale").click()
    page.wait("document.querySelector('.datc-checks[aria-busy=false] [aria-pressed=true]')")
    picture("checks")
    for part in tab.locator(".datc-check-part").all():
        for tile in part.locator(".datc-pick").all():
            if (name := classes[int(tile.get_attribute("title"))]) != part.get_attribute(
                "aria-label"
            ):
                tile.click()
                page.type(keys[titles.index(name)])
    while page.texts(".datc-checks:not([hidden])"):
        tab.wait_for_timeout(500)  # a quicker key is ignored
        page.type("y")
    page.wait(f"{SUMMARY_IS_CURRENT} && document.querySelector('.datc-advice')")
    print(*page.texts(".datc-tally, .datc-figure-large, .datc-advice h3"))
    picture("enough")
    page.click(".datc-finish")
    page.wait("document.querySelector('.datc-message .datc-group-card')")


def label(command: list[str], settings: dict[str, str], images: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1280, "height": 780})

        def picture(name: str, **options: Any) -> None:
            tab.screenshot(path=images / f"tutorial-{name}.png", animations="disabled", **options)

        with subprocess.Popen(command, env=settings, stderr=subprocess.PIPE, text=True) as process:
            try:
                print(invitation := process.stderr.readline(), end="")
                answer(re.search(r"http://\S+", invitation)[0], tab, picture)
                print(process.communicate()[1], end="")
            finally:
                process.kill()
        if process.returncode:
            sys.exit("datc label failed.")
        tab.set_viewport_size({"width": 1060, "height": 600})
        tab.goto(Path("labels-report.html").resolve().as_uri())
        tab.add_style_tag(content=ABRIDGED)
        picture("report", full_page=True)


def draw_classes(path: Path) -> None:
    table, classes = (
        pd.read_csv("watch.csv", index_col=["id", "seconds"]),
        true_classes("watch.csv"),
    )
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    for name, lanes in zip(CLASSES, figure.subplots(3, 4, sharex=True).T, strict=True):
        series = table.loc[classes.index[classes == name][0]]
        for lane, channel in zip(lanes, series, strict=True):
            lane.plot(series[channel], color="#3379c6", linewidth=1.2)
            lane.set(ylabel=channel if name == CLASSES[0] else "")
            lane.spines[["top", "right"]].set_visible(False)
        lanes[0].set_title(name)
        lanes[-1].set_xlabel("seconds")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description="Follow docs/tutorial.md.")
    parser.add_argument("--bin", type=Path, help="the folder with the python and datc to use")
    parser.add_argument("--pictures", action="store_true", help="write them to docs/images")
    options = parser.parse_args()
    programs = (options.bin or Path(sys.executable).parent).absolute()
    # Without a screen, datc leaves the opening of the page to this script.
    unset = {"DISPLAY", "WAYLAND_DISPLAY", *(["PYTHONPATH"] if options.bin else [])}
    settings = {name: value for name, value in os.environ.items() if name not in unset}
    sys.stdout.reconfigure(line_buffering=True)  # so that it keeps its order with the commands'
    steps = STEP.findall((DOCS / "tutorial.md").read_text("utf-8"))
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        images = DOCS / "images" if options.pictures else Path(folder)
        typed = ""  # since the last command, as a reader stays in one Python until the next
        for code, line in steps:
            typed = typed + code if code else ""
            print(f"\n$ {line or 'python'}")
            program, *arguments = line.split() or ["python", "-c", typed]
            command = [str(programs / program), *arguments]
            if line.startswith("datc label"):
                label(command, settings, images)
            else:
                subprocess.run(command, env=settings, check=True)
        draw_classes(images / "tutorial-classes.png")
        for file, labels in {"watch.csv": "labels.csv", "new.csv": "new-labels.csv"}.items():
            is_right = pd.read_csv(labels, index_col="id")["name"] == true_classes(file)
            print(f"\n{labels}: {is_right.sum()} of {len(is_right)} names are right.")
            print(*Path(labels).read_text("utf-8").splitlines()[:4], sep="\n")
            if not is_right.all():
                sys.exit(1)


if __name__ == "__main__":
    main()
