"""`datc label` as a process, and a tab of Chromium or Firefox to work it from."""

import re
import shutil
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PATIENCE = 600  # seconds
SIZE = {"width": 1280, "height": 800}
QUESTION_IS_READY = """document.querySelector(
    '.datc-question:not([hidden]) .datc-answers:not([hidden]) [aria-disabled=false]')"""
SUMMARY_IS_CURRENT = """document.querySelector(
    '.datc[aria-busy=false] .datc-desk:not([hidden]) .datc-nav:not(.datc-lagging)')"""


@contextmanager
def labelling(folder: Path, file: str) -> Iterator[tuple[subprocess.Popen, str]]:
    """The command and its page's address. It is killed on leaving."""
    command = [sys.executable, "-m", "datc", "label", file, "--no-browser", "--seed", "0"]
    said = folder / "said.txt"
    with said.open("w") as output, subprocess.Popen(command, cwd=folder, stderr=output) as process:
        try:
            while not (address := re.search(r"http://\S+/\s", said.read_text(encoding="utf-8"))):
                if process.poll() is not None:
                    raise RuntimeError(said.read_text(encoding="utf-8"))
                time.sleep(0.02)
            yield process, address[0].strip()
        finally:
            process.kill()


class Tab(ABC):
    @abstractmethod
    def visit(self, address: str) -> None: ...

    @abstractmethod
    def read(self, expression: str) -> Any: ...

    @abstractmethod
    def click(self, selector: str, index: int = 0) -> None: ...

    @abstractmethod
    def type(self, keys: str) -> None:
        """A line break is Enter."""

    @abstractmethod
    def press(self, key: str) -> None:
        """Such as "Escape" or "Control+a"."""

    @abstractmethod
    def drag(self, start: tuple[int, int], end: tuple[int, int]) -> None: ...

    @abstractmethod
    def reload(self) -> None: ...

    def wait(self, expression: str, patience: float = PATIENCE) -> None:
        deadline = time.monotonic() + patience
        while not self.read(f"Boolean({expression})"):
            if problem := self.texts(".datc-alert:not(:empty)"):
                raise RuntimeError(f"The page says: {problem[0]}")
            if time.monotonic() > deadline:
                raise TimeoutError(f"It never came to {expression}")
            time.sleep(0.03)

    def texts(self, selector: str, of: str = "textContent") -> list[str]:
        return self.read(f"[...document.querySelectorAll({selector!r})].map((one) => one.{of})")


class Chromium(Tab):
    def __init__(self, page: Any) -> None:
        self._page = page

    def visit(self, address: str) -> None:
        self._page.goto(address)

    def read(self, expression: str) -> Any:
        return self._page.evaluate(f"() => {expression}")

    def click(self, selector: str, index: int = 0) -> None:
        self._page.locator(selector).nth(index).click()

    def type(self, keys: str) -> None:
        self._page.keyboard.type(keys)

    def press(self, key: str) -> None:
        self._page.keyboard.press(key)

    def drag(self, start: tuple[int, int], end: tuple[int, int]) -> None:
        mouse = self._page.mouse
        mouse.move(*start)
        mouse.down()
        mouse.move(*end)
        mouse.up()

    def reload(self) -> None:
        self._page.reload()


class Firefox(Tab):
    def __init__(self, driver: Any) -> None:
        self._driver = driver

    def visit(self, address: str) -> None:
        self._driver.get(address)

    def read(self, expression: str) -> Any:
        return self._driver.execute_script(f"return {expression}")

    def click(self, selector: str, index: int = 0) -> None:
        self._driver.find_elements("css selector", selector)[index].click()

    def type(self, keys: str) -> None:
        from selenium.webdriver import ActionChains, Keys

        ActionChains(self._driver).send_keys(keys.replace("\n", Keys.ENTER)).perform()

    def press(self, key: str) -> None:
        from selenium.webdriver import ActionChains, Keys

        keys = [getattr(Keys, one.upper(), one) for one in key.split("+")]
        chain = ActionChains(self._driver, duration=0)
        for one in keys:
            chain.key_down(one)
        for one in reversed(keys):
            chain.key_up(one)
        chain.perform()

    def drag(self, start: tuple[int, int], end: tuple[int, int]) -> None:
        from selenium.webdriver.common.actions.action_builder import ActionBuilder

        actions = ActionBuilder(self._driver, duration=0)
        pointer = actions.pointer_action
        pointer.move_to_location(*start).pointer_down().move_to_location(*end).pointer_up()
        actions.perform()

    def reload(self) -> None:
        self._driver.refresh()


@contextmanager
def open_tab(browser: str) -> Iterator[Tab]:
    """Of the `chromium`, or the `firefox` and `geckodriver`, that are on PATH."""
    if browser == "chromium":
        from playwright.sync_api import sync_playwright

        with sync_playwright() as playwright:
            program = shutil.which("chromium") or shutil.which("google-chrome")
            page = playwright.chromium.launch(executable_path=program).new_page(viewport=SIZE)
            page.set_default_timeout(PATIENCE * 1000)
            yield Chromium(page)
        return
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    if (driver_path := shutil.which("geckodriver")) is None:  # or Selenium would download one
        raise FileNotFoundError("geckodriver is not on PATH. conda-forge has it, and firefox.")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver_path)) as driver:
        driver.set_window_size(**SIZE)
        yield Firefox(driver)
