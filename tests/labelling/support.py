"""A person at a browser tab and at a terminal, and small data for them to judge."""

import codecs
import os
import sys
import time
from contextlib import suppress

import numpy as np
import pandas as pd
import pexpect
import pyte
import pytest
from playwright.sync_api import expect

from datc import DeepActiveTimeSeriesClustering, Interview

PATIENCE = 120  # seconds; only a failing test waits this long
DATC = [sys.executable, "-m", "datc"]
IDS = [f"wave-{row}" for row in range(24)]
KINDS = {name: row % 3 for row, name in enumerate(IDS)}
NAMES = ["slow", "medium", "fast"]


def waves(n_channels=1):
    shapes = np.sin(np.outer(1 + np.array(list(KINDS.values())), np.linspace(0, 9, 32)))
    return shapes[:, None] + np.random.default_rng(0).normal(0, 0.2, (len(IDS), n_channels, 32))


def model(**params):
    return DeepActiveTimeSeriesClustering(**{"budget": None, "random_state": 0, **params})


def interview(log=None, **params):
    return Interview(model(**params), waves(), IDS, log)


def taught(log=None, **params):
    """An interview in which two series of each kind are assigned, as groups 1, 2 and 3."""
    asked = interview(log, **params)
    for kind, name in enumerate(NAMES):
        asked.assign(IDS[kind:6:3], name)
    return asked


def send(desk, action, turn=None, **details):
    return desk.handle({"action": action, "turn": turn or desk.view["turn"], **details})


def write_table(path, X, ids):
    pd.DataFrame(X[:, 0], ids).add_prefix("t").to_csv(path, index_label="id")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return result


class Person:
    """Works the page, or the widget, through what is on screen."""

    def __init__(self, tab):
        self.tab = tab
        self.alert = tab.locator(".datc-alerts")
        self.tiles = tab.locator(".datc-members .datc-pick")

    def part(self, name):
        return self.tab.locator(f".datc-{name}:visible")

    def button(self, name):
        return self.tab.locator(".datc").get_by_role("button", name=name, exact=True)

    def sees(self, text):
        shown = self.tab.locator(".datc").get_by_text(text).filter(visible=True)
        expect(shown.first).to_be_visible()

    def at_question(self, number):
        """Wait until that question is up and takes answers. Returns its ids."""
        self.tab.wait_for_function(
            """number => document.querySelector('.datc-question:not([hidden]) .datc-count')
                    ?.textContent.split(' ')[1] == number
                && document.querySelector('.datc-question [aria-disabled=false]')""",
            arg=number,
            polling=20,
        )
        return self.asked()

    def asked(self):
        return self.tab.locator(".datc-question .datc-figure .datc-id").all_text_contents()[:2]

    def press(self, key):
        self.tab.keyboard.press(key)

    def type(self, text):
        self.tab.keyboard.type(text)

    def keys(self, listed_in="candidate"):
        """The key of each group, by its title, in the order shown."""
        titles, keys = (
            self.tab.locator(f".datc-{listed_in} .datc-{name}").all_text_contents()
            for name in ("group-title", "key")
        )
        return dict(zip(titles, map(str.lower, keys), strict=True))

    def answer(self, numbers):
        for number in numbers:
            kinds = [NAMES[KINDS[name]] for name in self.at_question(number)]
            if len(kinds) == 2:
                self.type("s" if kinds[0] == kinds[1] else "d")
            else:
                self.type(self.keys().get(kinds[0], f"n{kinds[0]}\n"))

    def settle(self):
        """Wait until the groups and the history are those of the answers."""
        expect(self.tab.locator("[aria-busy=false] .datc-nav:not(.datc-lagging)")).to_be_visible()

    def go(self, place):
        self.settle()
        self.part("nav").get_by_text(place, exact=True).click()

    def look_through(self, place):
        """Returns the ids on the first screen."""
        self.go(place)
        expect(self.part("facts")).to_contain_text(" series")
        return self.tiles.evaluate_all("tiles => tiles.map(tile => tile.title)")

    def review(self, number):
        self.go("History")
        self.part("number").get_by_text(str(number), exact=True).click()
        self.sees(f"Action {number}")
        return self.at_question(number)

    def name_group(self, index, name):
        self.settle()
        self.part("link.datc-group").nth(index).click()
        self.part("name").fill(name)
        self.press("Enter")
        expect(self.part("nav")).to_contain_text(name)

    def drag(self, area, start, end):
        """From and to a share of its width."""
        box, mouse = area.bounding_box(), self.tab.mouse
        mouse.move(box["x"] + start * box["width"], box["y"] + 30)
        mouse.down()
        mouse.move(box["x"] + end * box["width"], box["y"] + 30)
        mouse.up()


class Terminal:
    """A command in a pseudo-terminal, whose screen an emulator keeps."""

    def __init__(self, command, folder, size=(30, 100), **environment):
        if os.name != "posix":
            pytest.skip("needs a pseudo-terminal")
        settings = {**os.environ, "TERM": "xterm", "PYTHONUTF8": "1", **environment}
        self.process = pexpect.spawn(
            command[0], command[1:], cwd=folder, env=settings, dimensions=size, timeout=PATIENCE
        )
        self.screen = pyte.Screen(*size[::-1])
        self._stream = pyte.Stream(self.screen)
        self._decoder = codecs.getincrementaldecoder("utf-8")()
        self.output = ""

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.close(force=True)

    @property
    def text(self):
        with suppress(pexpect.TIMEOUT, pexpect.EOF):
            while True:
                chunk = self._decoder.decode(self.process.read_nonblocking(65536, 0.05))
                self.output += chunk
                self._stream.feed(chunk)
        return "\n".join(self.screen.display)

    def sees(self, *any_of):
        def first_shown():
            text = self.text  # read once, or a later screen could show a later choice first
            return next((one for one in any_of if one in text), None)

        try:
            return wait_until(first_shown)
        except AssertionError:
            raise AssertionError(f"None of {any_of} is on the screen:\n{self.text}") from None

    def type(self, keys):
        self.process.send(keys)

    def record(self, key, then, in_history=None):
        """Press a key that records, as a person would: after a look, and again if told to."""
        while True:
            if "Ignored" in self.text:
                self.type("\x1b")
                wait_until(lambda: "Ignored" not in self.text)
            if in_history is not None:
                self.type("h" + in_history)
                self.sees("You said")
            time.sleep(0.75)
            self.type(key)
            if self.sees(then, "Ignored") == then:
                return

    def exit_status(self):
        wait_until(lambda: self.text and not self.process.isalive())
        return self.process.exitstatus
