"""How long a person waits in `datc label`: for the first question, and for each next one.

    python benchmarks/page.py [--series 5000] [--steps 128] [--questions 100]

It runs the command on a CSV file of five noisy kinds of wave, and answers by keyboard in a
Chromium that is already open. The exit status is 1 if a target is missed.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

MAX_FIRST_SECONDS = 10
MAX_NEXT_MS = 200

# From each key press to the frame after the one that draws the next question.
_STOPWATCH = """() => {
    window.waits = [];
    let pressed;
    addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
    const stop = () => waits.push(performance.now() - pressed);
    new MutationObserver(() => requestAnimationFrame(() => setTimeout(stop)))
        .observe(document.querySelector(".datc-heading"), { childList: true });
}"""
_READY = "n => waits.length == n && document.querySelector('.datc-same').ariaDisabled == 'false'"


def write_waves(path: Path, n_series: int, n_steps: int) -> np.ndarray:
    """Returns the kind of each row."""
    rng = np.random.default_rng(0)
    kinds = rng.integers(0, 5, n_series)
    angles = np.outer(1 + 0.3 * kinds, np.linspace(0, 9, n_steps))
    X = np.sin(angles + rng.normal(0, 0.5, (n_series, 1))) + rng.normal(0, 0.5, angles.shape)
    rows, steps = np.indices(X.shape).reshape(2, -1)
    table = np.column_stack([rows, steps, X.ravel()])
    np.savetxt(path, table, "%d,%d,%.3f", header="id,time,value", comments="")
    return kinds


def answer(tab: Page, kinds: np.ndarray, n_questions: int) -> np.ndarray:
    """Returns the wait after each answer, in milliseconds."""
    tab.evaluate(_STOPWATCH)
    for done in range(n_questions + 1):
        tab.wait_for_function(_READY, arg=done, polling=100)
        ids = tab.locator(".datc-figure .datc-id").all_text_contents()[:2]
        if done == n_questions or not ids:
            break
        tab.keyboard.press("s" if kinds[int(ids[0])] == kinds[int(ids[1])] else "d")
    return np.array(tab.evaluate("waits"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--series", type=int, default=5000)
    parser.add_argument("--steps", type=int, default=128)
    parser.add_argument("--questions", type=int, default=100)
    options = parser.parse_args()
    command = [sys.executable, "-m", "datc", "label", "waves.csv", "--no-browser"]

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        kinds = write_waves(Path(folder, "waves.csv"), options.series, options.steps)
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.set_default_timeout(300_000)
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
            try:
                tab.goto(re.search(r"http://\S+", process.stderr.readline())[0])
                tab.wait_for_selector("progress, .datc-figure")
                page_up = time.perf_counter() - start
                tab.wait_for_function("() => document.querySelector('.datc-figure')", polling=50)
                first = time.perf_counter() - start
                waits = answer(tab, kinds, options.questions)
            finally:
                process.kill()

    median, high, worst = np.percentile(waits, [50, 95, 100])
    print(f"{options.series:,} series of {options.steps:,} steps, {len(waits)} answers")
    print(f"page with progress  {page_up:.1f} s")
    print(f"first question      {first:.1f} s (target {MAX_FIRST_SECONDS} s)")
    print(
        f"each next question  median {median:.0f} ms, 95th percentile {high:.0f} ms, "
        f"worst {worst:.0f} ms (target {MAX_NEXT_MS} ms)"
    )
    return int(first > MAX_FIRST_SECONDS or worst > MAX_NEXT_MS)


if __name__ == "__main__":
    sys.exit(main())
