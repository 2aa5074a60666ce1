import os
import re
import shutil
import threading
from concurrent.futures import Future

import pytest
from labelling.support import PATIENCE, Person
from playwright.sync_api import expect, sync_playwright

from datc.labelling.interview_desk import InterviewDesk
from datc.labelling.page import Page

_OWN_SCRIPT = re.compile(r"blob:|/[\w-]{32}/\w+\.js")  # in the widget, or behind the page's token


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Open an address in a new tab. An error in datc's script fails the test."""
    errors = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(PATIENCE * 1000)

        def open_tab(address):
            tab = context.new_page()
            tab.on("pageerror", lambda error: errors.append(error.stack))
            tab.goto(address)
            return Person(tab)

        yield open_tab
    assert not [stack for stack in errors if _OWN_SCRIPT.search(stack)]


@pytest.fixture
def in_background():
    """Start a call that waits for a person. A failed test does not wait for it in turn."""

    def start(function, *arguments):
        result = Future()

        def run():
            try:
                result.set_result(function(*arguments))
            except BaseException as error:
                result.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return result

    return start


@pytest.fixture(scope="module")
def page():
    with Page() as page:
        yield page


@pytest.fixture
def serve(page, in_background):
    """Put an interview on the page, and return the address."""
    running = []

    def start(interview, deliver=None, **shown):
        desk = InterviewDesk(interview, deliver, **shown)
        running.append((desk, in_background(page.serve, desk)))
        return page.address

    yield start
    for desk, served in running:
        desk.finished = True
        served.result(PATIENCE)
