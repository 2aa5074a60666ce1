"""Make the manual's pictures of the labelling page: `python benchmarks/page_pictures.py`."""

import shutil
import tempfile
import threading
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from browsers import SUMMARY_IS_CURRENT
from playwright.sync_api import sync_playwright

import datc
from datc.labelling.interview_desk import InterviewDesk
from datc.labelling.page import Page

IMAGES = Path(__file__).parents[1] / "docs" / "images"
NAMES = ["working day", "weekend", "solar panels", "away"]


def write_meter(path: Path) -> np.ndarray:
    """A made-up year of one household's power. Returns the kind of each day."""
    rng, days = np.random.default_rng(0), pd.date_range("2024-01-01", "2024-12-31")
    kinds = np.where(days.day_of_week >= 5, 1, 0)
    kinds[150:260][rng.random(110) < 0.6], kinds[85:99], kinds[290:306] = 2, 3, 3
    hours = np.arange(96) / 4

    def bump(hour: float, width: float, height: float) -> np.ndarray:
        at, size = rng.normal((hour, height), (0.5, 0.2 * height), (len(days), 1, 2)).T[:, 0]
        return size[:, None] * np.exp(-np.square((hours - at[:, None]) / width))

    usual = bump(7.5, 1.1, 1.6) + bump(19, 2, 2.4)
    shapes = [usual, bump(12, 3.5, 1.9) + bump(19, 2, 1.4), usual - bump(13, 3, 2.2), 0 * usual]
    power = 0.4 + np.choose(kinds[:, None], shapes) + rng.gamma(2, 0.06, usual.shape)
    times = pd.date_range(days[0], periods=power.size, freq="15min")
    table = pd.DataFrame({"meter": "M07", "time": times, "power (kW)": power.ravel().round(2)})
    table.to_csv(path, index=False)
    return kinds


def with_colleagues(model: Any, data: Any, kinds: np.ndarray, log: Path) -> datc.Interview:
    """Three simulated people answer in turn, and the last is often wrong."""
    rng, names = np.random.default_rng(0), {"early": 0, "late": 0, "night": 0.25}
    people = [datc.Interview(model, data, log=log, who="person", annotator=one) for one in names]
    for interview in people * 30:
        question, slips = interview.ask(), rng.random() < names[interview.annotator]
        interview.tell(question, NAMES[kinds[question.rows[0]] - slips])
    settled = people[0].disagreements().iloc[2:]
    for day in settled["a"]:
        people[0].correct(day, None, NAMES[kinds[people[0].ids.get_loc(day)]])
    return people[0]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        kinds = write_meter(path := Path(folder, "meter.csv"))
        data = datc.read_series(path, window="1D")
    model = datc.DeepActiveTimeSeriesClustering(budget=None, random_state=0)
    interview = datc.Interview(model, data, who="person")
    while interview.n_queries < 17 and (question := interview.ask()):
        interview.tell(question, NAMES[kinds[question.rows[0]]])

    with Page() as page, sync_playwright() as playwright:
        desk = InterviewDesk(interview, title=path.name)
        threading.Thread(target=page.serve, args=(desk,), daemon=True).start()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1280, "height": 720})
        tab.goto(page.address)
        tab.wait_for_function(f"() => {SUMMARY_IS_CURRENT}")
        tab.screenshot(path=IMAGES / "page.png", animations="disabled")
        tab.locator(".datc-nav").get_by_text("weekend").click()
        for index in 0, 2:
            tab.locator(".datc-pick").nth(index).click()
        tab.mouse.move(0, 0)
        tab.screenshot(path=IMAGES / "members.png", animations="disabled")
        tab.keyboard.press("k")
        tab.locator(".datc-checks[aria-busy=false] .datc-pick").nth(3).click()
        tab.mouse.move(0, 0)
        tab.screenshot(path=IMAGES / "checks.png", animations="disabled")

        with Page() as shared, tempfile.TemporaryDirectory() as folder:
            interview = with_colleagues(model, data, kinds, Path(folder, "answers.db"))
            desk = InterviewDesk(interview, title=path.name)
            (serving := threading.Thread(target=shared.serve, args=(desk,))).start()
            tab.goto(shared.address)
            tab.locator(".datc-nav").get_by_text("Disagreements").click()
            tab.locator(".datc-dispute").first.wait_for()
            tab.screenshot(path=IMAGES / "disagreements.png", animations="disabled")
            desk.finished = True
            serving.join()


if __name__ == "__main__":
    main()
