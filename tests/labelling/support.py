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
from playwright.sync_api import expect

from datc import DeepActiveTimeSeriesClustering, Interview

PATIENCE = 120  # seconds; only a failing test waits this long
DATC = [sys.executable, "-m", "datc"]
IDS = [f"wave-{row}" for row in range(24)]
KINDS = {name: row % 3 for row, name in enumerate(IDS)}


def waves(n_channels=1):
    shapes = np.sin(np.outer(1 + np.array(list(KINDS.values())), np.linspace(0, 9, 32)))
    return shapes[:, None] + np.random.default_rng(0).normal(0, 0.2, (len(IDS), n_channels, 32))


def model(**params):
    return DeepActiveTimeSeriesClustering(**{"budget": None, "random_state": 0, **params})


def interview(log=None, **params):
    return Interview(model(**params), waves(), IDS, log)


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

    def button(self, name):
        return self.tab.locator(".datc").get_by_role("button", name=name, exact=True)

    def sees(self, text):
        expect(self.tab.locator(".datc").get_by_text(text).first).to_be_visible()

    def at_question(self, number):
        """Wait until that question is up and takes answers. Returns its two ids."""
        self.tab.wait_for_function(
            """number => document.querySelector('.datc-count')?.textContent.split(' ')[1] == number
                && document.querySelector('.datc-same').ariaDisabled == 'false'""",
            arg=number,
            polling=20,
        )
        return self.pair()

    def pair(self):
        return self.tab.locator(".datc-figure .datc-id").all_text_contents()[:2]

    def press(self, key):
        self.tab.keyboard.press(key)

    def answer(self, numbers, kinds=KINDS):
        for number in numbers:
            a, b = self.at_question(number)
            self.press("s" if kinds[a] == kinds[b] else "d")

    def review(self, number):
        self.tab.locator(".datc-entry").nth(-number).click()
        self.sees(f"Answer {number}")
        return self.at_question(number)

    def name_group(self, index, name):
        self.tab.locator(".datc-name").nth(index).fill(name)
        self.press("Enter")


class Terminal:
    """A command in a pseudo-terminal, whose screen an emulator keeps."""

    def __init__(self, command, folder, size=(30, 100), **environment):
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
