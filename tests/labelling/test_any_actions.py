"""After any action in a real browser, the screen shows what Finish would write."""

import os
import random
import runpy
import shutil
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from labelling.support import PATIENCE, model

from datc import Interview, cut_windows
from datc.cli.tables import label_columns
from datc.labelling.interview_desk import InterviewDesk
from datc.labelling.page import Page
from datc.plots import Grouping

open_tab = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "browsers.py"))["open_tab"]

SEED = int(os.environ.get("DATC_TEST_SEED", "0"))
N_STEPS = 2400
OPEN = ".datc-screen:not([hidden])"
TILES = f"{OPEN} .datc-pick"
SETTLED = f"""document.querySelector(
    '.datc[aria-busy=false] .datc-desk:not([hidden]) .datc-nav:not(.datc-lagging)')
    && document.querySelector('{OPEN}:not([aria-busy=true]) > header')
    && !document.querySelector('{OPEN} [aria-disabled=true]')"""
ON_SCREEN = f"""(() => {{
    const all = (selector, within = document) =>
        [...within.querySelectorAll(selector)].filter((one) => !one.closest('[hidden]'));
    const text = (selector, within = document) => within.querySelector(selector)?.textContent;
    const tint = (element) => element.style.getPropertyValue('--tint');
    const open = document.querySelector('{OPEN}');
    const sized = (one, size) => [text('.datc-group-title', one), text(size, one)];
    return {{
        place: text('.datc-link[aria-current] :is(.datc-label, .datc-group-title)'),
        groups: all('.datc-link.datc-group').map((one) => sized(one, '.datc-size')),
        cards: all('.datc-group-card', open).map((one) => sized(one, '.datc-facts')),
        chips: all('.datc-nav .datc-chip, {OPEN} :not(.datc-said) > .datc-chip').map(
            (one) => [text('.datc-group-title', one), tint(one.firstChild)]),
        junk: text('.datc-size', all('.datc-link').find((one) => text('.datc-label', one) == 'Junk')
            ?? document.head),
        moved: text('.datc-others'),
        name: open.querySelector('.datc-name:not([hidden])')?.value,
        facts: text('p.datc-facts', open),
        tiles: all('.datc-members .datc-pick').map((one) => [one.title,
            text('.datc-sureness', one), text('.datc-group-title', one)
                ?? text('.datc-mark:not(.datc-confirmed)', one)]),
        proposed: all('.datc-check-part', open).flatMap(
            (part) => all('.datc-pick', part).map((one) => [one.title, part.ariaLabel])),
        ribbon: all('.datc-ribbon .datc-stretch', open).map(
            (one) => [tint(one), one.getAttribute('d')]),
    }};
}})()"""


def recording():
    """Four kinds of stretch, of which the neighbours are hard to tell apart."""
    rng = np.random.default_rng(SEED)
    speeds = np.repeat(rng.permutation(np.tile([0.2, 0.26, 0.7, 0.8], 3)), N_STEPS // 12)
    signal = np.sin(np.cumsum(speeds)) + rng.normal(0, 0.5, len(speeds))
    return cut_windows([signal[np.newaxis]], window=40, stride=20)


class Files:
    """What Finish would write now, by another interview on the same log."""

    def __init__(self, interview):
        grouping = Grouping(interview.finish(), interview.data, fitted_here=True)
        self.labels = table = pd.DataFrame(label_columns(grouping)).set_index("id")
        self.segments = grouping.model.segments_
        titles = [name or f"Cluster {at}" for at, name in enumerate(grouping.names)]
        self.titles = table["cluster"].map(lambda at: "Junk" if at is None else titles[at])
        self.clusters = {title: at for at, title in enumerate(titles)}
        self.colours = {title: grouping.colour(at) for at, title in enumerate(titles)}


def check(shown, files, before):
    sizes = files.titles.value_counts().to_dict()
    assert int(shown.get("junk") or 0) == sizes.pop("Junk", 0)
    assert sorted(shown["groups"]) == sorted([title, str(size)] for title, size in sizes.items())
    for title, colour in shown["chips"]:
        assert files.colours[title] == colour
    for title, facts in shown["cards"]:
        assert facts.startswith(f"{sizes[title]} series")
        assert facts.endswith(f"cluster {files.clusters[title]}")

    for name, title in shown["proposed"]:
        assert files.titles[name] == title, name

    place = shown.get("place")
    for name, sureness, mark in shown["tiles"]:
        assert files.titles[name] == (mark or place), name
        if sureness:
            assert abs(int(sureness[:-1]) + 0.5 - 100 * files.labels["confidence"][name]) < 1.5
    if shown.get("name") is not None:
        assert shown["facts"].startswith(f"{sizes[place]} series")
        assert shown["name"] == ("" if place.startswith(("Group ", "Cluster ")) else place)
        if "most doubtful first" in shown["facts"]:
            order = [int(sureness[:-1]) for _, sureness, _ in shown["tiles"] if sureness]
            assert order == sorted(order)

    if place == "Timeline":
        painted = np.full(2000, "", object)
        for colour, path in shown["ribbon"]:
            for strip in path.split("M")[1:]:
                start, stop = map(float, strip.partition("V")[0].split(" 0H"))
                painted[int(2 * start) : int(2 * stop)] = colour
        colours = list(files.colours.values())
        for one in files.segments.itertuples():
            assert painted[int(1000 * (one.start + one.end) / N_STEPS)] == colours[one.cluster]

    if before is not None and shown["moved"] and set(before.clusters) == set(files.clusters):
        n_said = 0 if shown["moved"].startswith("No") else int(shown["moved"].split()[0])
        if not any(title.startswith("Cluster") for title in files.clusters):
            assert n_said <= (files.titles != before.titles).sum()


class Player:
    """Each public method is one kind of action."""

    def __init__(self, tab, start):
        self._tab, self._start, self._rng = tab, start, random.Random(SEED)
        self._names = (f"kind {number}" for number in range(100))

    def _settle(self):
        self._tab.wait(SETTLED, PATIENCE)

    def _count(self, selector):
        return len(self._tab.texts(selector))

    def _click_any(self, selector):
        if count := self._count(selector):
            self._tab.click(selector, self._rng.randrange(count))
            self._settle()
        return count

    def _click(self, label, selector=".datc button"):
        labels = self._tab.texts(selector)
        found = [at for at, text in enumerate(labels) if text.startswith(label)]
        if found:
            self._tab.click(selector, found[-1])
            self._settle()
        return bool(found)

    def _type(self, keys):
        self._tab.type(keys)
        self._settle()

    def _any_key(self):
        return self._rng.choice(
            [key for key in self._tab.texts(".datc-nav .datc-key") if key] or "n"
        )

    def _place(self):
        key = self._any_key()
        self._type(key if key != "n" else f"n{next(self._names)}\n")

    def _in_group(self):
        """It stays in the list that is open, which is where a stale one would show."""
        if not self._count(f"{OPEN} .datc-name:not([hidden])"):
            self._click_any(".datc-link.datc-group")

    def _select(self, most):
        self._in_group()
        self._pick(most)

    def _pick(self, most):
        n_tiles = self._count(TILES)
        for index in self._rng.sample(range(n_tiles), min(most, n_tiles)):
            self._tab.click(TILES, index)

    def _at_question(self, kind="By group"):
        self._click("Question", ".datc-link")
        self._click(kind, ".datc-switch [aria-pressed=false]")

    def _drag(self):
        self._click("Timeline", ".datc-link")
        box = self._tab.read(
            f"document.querySelector('{OPEN} .datc-lanes').getBoundingClientRect().toJSON()"
        )
        x, y = int(box["x"] + self._rng.uniform(0.02, 0.9) * box["width"]), int(box["y"] + 60)
        self._tab.drag((x, y), (x + 40, y))

    def answer(self):
        self._at_question()
        self._place()

    def answer_with_a_new_group(self):
        self._at_question()
        self._type(f"n{self._rng.choice(['', next(self._names)])}\n")

    def answer_unsure_or_junk(self):
        self._at_question()
        self._type(self._rng.choice("uj"))

    def answer_a_pair(self):
        self._at_question("By pairs")
        self._type(self._rng.choice("sd"))

    def look_at_checks(self):
        self._click("Check", ".datc-link")

    def check(self):
        self._at_question(self._rng.choice(["By group", "By pairs"]))
        self._type("k")
        is_pair = "typical one" in self._tab.texts(f"{OPEN} h2")[0]
        for mark in "u", "j", "d" if is_pair else None:
            self._pick(1)
            self._type(mark) if mark else self._place()
        while self._count(f"{OPEN} .datc-check-part"):
            time.sleep(0.4)  # a quicker key is ignored
            self._type("y")

    def change_or_remove_an_answer(self):
        self._click("History", ".datc-link")
        if self._click_any("button.datc-entry:has(.datc-chip):has(.datc-id)"):
            self._tab.wait(f"!document.querySelector('{OPEN} .datc-history')", PATIENCE)
            self._settle()
        if self._count(f"{OPEN} .datc-review"):
            self._click("Remove answer") if self._rng.random() < 0.4 else self._place()
            self._tab.wait(f"document.querySelector('{OPEN} .datc-history')", PATIENCE)

    def confirm_a_screen(self):
        self._in_group()
        self._tab.press("Control+a")
        self._type("y")

    def move(self):
        self._select(2)
        self._place()

    def split(self):
        self._select(3)
        self._type(f"n{next(self._names)}\n")

    def exclude(self):
        self._select(1)
        self._type("j")

    def bring_back(self):
        if self._click("Junk", ".datc-link") and self._click_any(TILES):
            self._click("Bring back")

    def move_an_enlarged_one(self):
        self._in_group()
        self._tab.click(TILES)
        self._tab.read(f"document.querySelector('{TILES}').focus()")
        self._tab.type("\n")
        self._tab.wait("document.querySelector('.datc-enlarged .datc-id')", PATIENCE)
        self._place()
        if self._count(".datc-dialog"):
            self._tab.press("Escape")

    def rename(self):
        self._in_group()
        self._tab.click(".datc-name")
        self._tab.press("Control+a")
        self._tab.type(f"{(name := next(self._names))}\n")
        self._tab.wait(f'document.querySelector(".datc-nav [title={name!r}]")', PATIENCE)

    def merge(self):
        self._in_group()
        if self._click("Merge with"):
            self._click_any(".datc-option")
            self._click_any(".datc-merge-side button")

    def assign_a_stretch(self):
        self._drag()
        self._place()

    def exclude_a_stretch(self):
        self._drag()
        self._type("j")

    def sort_again(self):
        self._in_group()
        self._click("Sort again")

    def see_what_moved(self):
        self._click_any(".datc-others button") or self._click("Groups", ".datc-link")

    def undo(self):
        self._type("z")

    def reload(self):
        place = self._tab.texts(".datc-link[aria-current]")
        self._tab.reload()
        self._settle()
        assert self._tab.texts(".datc-link[aria-current]") == place

    def restart(self):
        self._tab.visit(self._start())


@pytest.mark.parametrize("program", ["chromium", "firefox"])
def test_after_any_action_the_screen_shows_what_finish_would_write(
    program, tmp_path, in_background
):
    if not shutil.which("geckodriver" if program == "firefox" else program):
        is_needed = program == "chromium" and os.environ.get("CI")
        (pytest.fail if is_needed else pytest.skip)(f"needs {program}")
    data, log, running = recording(), tmp_path / "log", ExitStack()
    witness = Interview(model(), data, log=log, who="person")

    def start():
        running.close()
        desk, page = InterviewDesk(Interview(model(), data, log=log)), running.enter_context(Page())
        running.callback(in_background(page.serve, desk).result, PATIENCE)
        running.callback(setattr, desk, "finished", True)
        return page.address

    kinds = [name for name in vars(Player) if not name.startswith("_")]
    plan = [*kinds, *["undo"] * 5, "answer", "check", "split", "merge", "reload", "see_what_moved"]
    random.Random(SEED).shuffle(plan)
    plan[:0] = ["answer_a_pair", "answer", "answer_with_a_new_group", "answer_with_a_new_group"]
    with open_tab(program) as tab, running:
        player, files, version = Player(tab, start), None, None
        player.restart()
        for step, action in enumerate(plan):
            tab.wait(SETTLED, PATIENCE)
            getattr(player, action)()
            tab.wait(SETTLED, PATIENCE)
            before = None
            if version != witness.version:
                before, files, version = files, Files(witness), witness.version
            try:
                check(tab.read(ON_SCREEN), files, before)
            except (AssertionError, KeyError) as error:
                error.add_note(f"After {plan[: step + 1]}")
                raise
