"""How long a person waits in `datc label`: for each question, and for each screen of members.

    python benchmarks/page.py [--series 5000] [--steps 128] [--questions 100]

It runs the command on five noisy kinds of wave, and answers by keyboard in a Chromium that is
already open, as fast as the page takes answers. Beside each wait it gives the CPU time of the
thread that served it, which means more on a busy machine. The exit status is 1 if a target is
missed.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil
from browsers import QUESTION_IS_READY, SUMMARY_IS_CURRENT, Tab, labelling, open_tab
from support import Targets, make_series

MAX_FIRST_SECONDS = 10  # up to 5,000 series
MAX_NEXT_MS = 200
N_SCREENS = 12

# From each key press or click to the frame after the one that draws what it asked for.
_STOPWATCH = """{
    window.waits = [];
    let pressed;
    for (const type of ["keydown", "click"])
        addEventListener(type, (event) => (pressed = event.timeStamp), true);
    const stop = () => waits.push(performance.now() - pressed);
    for (const part of [".datc-question .datc-heading", ".datc-members .datc-pager"])
        new MutationObserver(() => requestAnimationFrame(() => setTimeout(stop)))
            .observe(document.querySelector(part), { childList: true });
}"""


def timed(tab: Tab, process: psutil.Process, action: Callable[[], None]) -> tuple[float, float]:
    """The wait and the main thread's CPU time, in milliseconds."""

    def cpu() -> float:
        return sum(min(process.threads())[1:])

    n_before, start = tab.read("waits.length"), cpu()
    action()
    tab.wait(f"waits.length > {n_before}")
    return tab.read("waits.at(-1)"), 1000 * (cpu() - start)


def answer(tab: Tab, kinds: np.ndarray) -> None:
    kind = f"kind {kinds[int(tab.texts('.datc-question .datc-id')[0])]}"
    titles, keys = (tab.texts(f".datc-candidate .datc-{one}") for one in ("group-title", "key"))
    tab.type(keys[titles.index(kind)] if kind in titles else f"n{kind}\n")


def open_group(tab: Tab, index: int) -> float:
    """The seconds until its members show."""
    tab.wait(SUMMARY_IS_CURRENT)
    start = time.perf_counter()
    tab.click(".datc-link.datc-group", index)
    tab.wait("document.querySelector('.datc-pick')")
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--series", type=int, default=5000)
    parser.add_argument("--steps", type=int, default=128)
    parser.add_argument("--questions", type=int, default=100)
    options = parser.parse_args()
    X, kinds = make_series(options.series, options.steps)
    questions, screens = [], []

    with tempfile.TemporaryDirectory() as folder, open_tab("chromium") as tab:
        np.save(Path(folder, "waves.npy"), X)
        start = time.perf_counter()
        with labelling(Path(folder), "waves.npy") as (command, address):
            process = psutil.Process(command.pid)
            tab.visit(address)
            tab.wait(QUESTION_IS_READY)
            first, first_cpu = time.perf_counter() - start, sum(process.cpu_times()[:2])
            tab.read(_STOPWATCH)
            for _ in range(options.questions):
                tab.wait(QUESTION_IS_READY)
                questions.append(timed(tab, process, lambda: answer(tab, kinds)))
            tab.wait(SUMMARY_IS_CURRENT)
            start, first_group = time.perf_counter(), open_group(tab, 0)
            tab.wait("!document.querySelector('.datc-facts').textContent.includes('sample')")
            all_labelled = time.perf_counter() - start
            next_group = open_group(tab, 1)
            turn = ".datc-members [aria-label='Next screen']:enabled"
            while len(screens) < N_SCREENS and tab.texts(turn):
                screens.append(timed(tab, process, lambda: tab.click(turn)))

    print(f"{options.series:,} series of {options.steps:,} steps, {options.questions} answers")
    print(f"first question {first:.1f} s ({first_cpu:.1f} s of CPU)")
    print(f"first group {first_group:.2f} s, complete after {all_labelled:.1f} s")
    print(f"next group {next_group:.2f} s")
    targets = Targets()
    if options.series <= 5000:
        targets.check("seconds to the first question", first, at_most=MAX_FIRST_SECONDS)
    for what, times in {"next question": questions, "next screen of members": screens}.items():
        if times:
            (median, cpu), (worst, worst_cpu) = np.percentile(times, [50, 100], axis=0)
            print(f"{what}: median {median:.0f} ms ({cpu:.0f} of CPU, at worst {worst_cpu:.0f})")
            targets.check(f"{what}, longest wait in ms", worst, at_most=MAX_NEXT_MS)
    return int(targets.missed)


if __name__ == "__main__":
    sys.exit(main())
