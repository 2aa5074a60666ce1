"""A scripted person takes a set from no answers to named groups with every series right.

    python benchmarks/workbench.py SET.npz [--browser firefox] [--kill-at 7 31]

The file holds X and y. The person knows the kind of each series on screen and nothing else. They
answer questions, and check when the page advises it, until checks show that it is enough or there
are 40 questions. Then they look through every group until none holds a wrong series. Each click
and each key is an action, and so is a typed name.
With `--kill-at`, datc is killed just after those actions, and started again. The exit status is 1
if a target is missed.
"""

import argparse
import html
import re
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from browsers import PATIENCE, QUESTION_IS_READY, SUMMARY_IS_CURRENT, Tab, labelling, open_tab
from support import Targets

import datc

MAX_ACTIONS = 119
MOST_QUESTIONS = 40
_LINKS, _TILES = ".datc-link.datc-group", ".datc-members .datc-pick"
_CHECKS = ".datc-checks:not([hidden])"
_NEXT = ".datc-members [aria-label='Next screen']:enabled"


class Killed(Exception):
    pass


class Person:
    """Remembers nothing of the page, so can take up the work wherever it stands."""

    def __init__(self, tab: Tab, kinds: dict[str, str], kill_at: list[int]) -> None:
        self._tab, self._kinds, self._kill_at = tab, kinds, kill_at
        self.n_actions = self.n_saved = self.n_lost = 0

    def sit_down(self, address: str) -> None:
        self._tab.visit(address)
        before = self.n_saved
        self._settle()
        self.n_lost += max(before - self.n_saved, 0)

    def answer_questions(self) -> None:
        tab = self._tab
        while not tab.texts(".datc-ending h3") and not self._has_had_enough():
            if tab.texts(".datc-nudge button"):
                self._check()
            else:
                tab.wait(QUESTION_IS_READY)
                self._place(tab.texts(".datc-question .datc-id")[0], ".datc-candidate")

    def look_through_groups(self) -> None:
        while sum(map(self._correct_group, self.sizes())):
            pass

    def sizes(self) -> dict[str, int]:
        return _sizes(self._tab, _LINKS, ".datc-size")

    def finish(self) -> dict[str, int]:
        self._act(self._tab.click, ".datc-finish")
        self._tab.wait("document.querySelector('.datc-message .datc-group-card')")
        return _sizes(self._tab, ".datc-message .datc-group-card", "strong")

    def _has_had_enough(self) -> bool:
        n_asked = int(self._tab.texts(".datc-question .datc-count")[0].split()[1]) - 1
        low = re.search(r"(\d+)–\d+%checked on", self._tab.texts(".datc-places")[0])
        return n_asked >= MOST_QUESTIONS or bool(low and int(low[1]) >= 90)

    def _check(self) -> None:
        tab, tiles, before = self._tab, f"{_CHECKS} .datc-pick", self.n_actions
        self._act(tab.type, "k")
        tab.wait(f"document.querySelector('{_CHECKS}[aria-busy=false]')")
        proposed = tab.read(
            f"[...document.querySelectorAll('{tiles}')]"
            ".map((one) => [one.title, one.closest('.datc-check-part').ariaLabel])"
        )
        for index, (name, title) in enumerate(proposed):
            if self._kinds[name] != title:
                self._act(tab.click, tiles, index)
                self._place(name, _LINKS)
        while tab.texts(_CHECKS):
            time.sleep(0.5)  # a quicker key is ignored
            self._act(tab.type, "y")
            self._settle()
        print(f"{tab.texts('.datc-tally')[0]} That took {self.n_actions - before} actions.")
        self._act(tab.press, "Escape")

    def _correct_group(self, title: str) -> int:
        """Returns how many series were moved."""
        tab, n_moved = self._tab, 0
        if title not in (titles := list(self.sizes())):
            return 0
        self._act(tab.click, _LINKS, titles.index(title))
        tab.wait("document.querySelector('.datc-members .datc-facts').textContent.match(/ series/)")
        while True:
            ids = tab.texts(_TILES, "title")
            for kind in sorted({self._kinds[name] for name in ids} - {title}):
                wrong = [index for index, name in enumerate(ids) if self._kinds[name] == kind]
                for index in wrong:
                    self._act(tab.click, _TILES, index)
                self._place(ids[wrong[0]], _LINKS)
                n_moved += len(wrong)
            if not tab.texts(_NEXT):
                return n_moved
            self._act(tab.click, _NEXT)
            tab.wait(f"document.querySelector({_TILES!r}).title != {ids[0]!r}")

    def _place(self, name: str, listed_in: str) -> None:
        """Press the key of the series' group, or type its name."""
        tab, kind = self._tab, self._kinds[name]
        titles, keys = (tab.texts(f"{listed_in} .datc-{one}") for one in ("group-title", "key"))
        if kind in titles and (key := keys[titles.index(kind)]):
            self._act(tab.type, key.lower())
        else:
            self._act(tab.type, "/" if kind in titles else "n")
            self._act(tab.type, f"{kind}\n")
        self._settle()

    def _settle(self) -> None:
        self._tab.wait(SUMMARY_IS_CURRENT)
        count = re.search(r"History(?:\d+ doubted)?(\d+)", self._tab.texts(".datc-places")[0])
        self.n_saved = int(count[1]) if count else 0

    def _act(self, action, *arguments) -> None:
        action(*arguments)
        self.n_actions += 1
        if self.n_actions in self._kill_at:
            raise Killed


def _sizes(tab: Tab, item: str, size: str) -> dict[str, int]:
    counts = [int(re.sub(r"\D", "", text)) for text in tab.texts(f"{item} {size}")]
    return dict(zip(tab.texts(f"{item} .datc-group-title"), counts, strict=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--browser", choices=["chromium", "firefox"], default="chromium")
    parser.add_argument("--kill-at", type=int, nargs="*", default=[], metavar="ACTION")
    options = parser.parse_args()
    with np.load(options.data) as stored:
        X, truth = stored["X"], np.array([f"kind {label}" for label in stored["y"]])

    with tempfile.TemporaryDirectory() as name, open_tab(options.browser) as tab:
        folder = Path(name)
        np.save(folder / "series.npy", X)
        person = Person(tab, {str(row): kind for row, kind in enumerate(truth)}, options.kill_at)
        final, n_starts = None, 0
        while final is None:
            n_starts += 1
            with suppress(Killed), labelling(folder, "series.npy") as (process, address):
                person.sit_down(address)
                person.answer_questions()
                person.look_through_groups()
                shown, final = person.sizes(), person.finish()
                process.wait(PATIENCE)
        written = pd.read_csv(folder / "labels.csv")["name"]
        model = datc.load(folder / "labels-model.datc")
        report = html.unescape((folder / "labels-report.html").read_text(encoding="utf-8"))

    names = np.array(model.cluster_names_, object)
    answers = f"{model.n_queries_ - model.n_checks_} questions and {model.n_checks_} checks"
    print(f"{options.browser}: {answers}, datc started {n_starts} times")
    print(f"the model predicts {np.sum(names[model.predict(X)] != truth)} of them otherwise")
    in_report = [
        bool(re.search(rf"{title}\b(?:(?!kind ).)*?\b{size:,}\b", report, re.DOTALL))
        for title, size in shown.items()
    ]
    targets = Targets()
    targets.check("actions", person.n_actions, at_most=MAX_ACTIONS)
    targets.check("actions that were shown as saved, and lost", person.n_lost, at_most=0)
    targets.check("series with a wrong name in labels.csv", np.sum(written != truth), at_most=0)
    targets.check("and in the model's labels_", np.sum(names[model.labels_] != truth), at_most=0)
    is_equal = shown == final == written.value_counts().to_dict()
    targets.check("sizes before and after Finish are those in labels.csv", is_equal, at_least=1)
    targets.check("share of groups whose size is in the report", np.mean(in_report), at_least=1)
    return int(targets.missed)


if __name__ == "__main__":
    sys.exit(main())
