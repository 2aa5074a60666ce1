"""What the benchmarks share: data that nothing was tuned on, clocks, and fresh processes."""

import multiprocessing
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

N_KINDS = 5


def make_series(
    n: int, length: int, channels: int = 1, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Noisy drifting waves with a burst. Kinds overlap, so that no one view explains them."""
    rng = np.random.default_rng(seed)
    y = rng.integers(N_KINDS, size=n)
    kind, t = y[:, None, None], np.linspace(0, 1, length, dtype=np.float32)

    def draw(mean: Any, spread: float) -> np.ndarray:
        return (mean + spread * rng.standard_normal((n, channels, 1))).astype(np.float32)

    X = np.sin(draw(15 + 4 * (kind % 3), 1.5) * t + draw(0, 1))
    X += draw(1.2 * (kind // 2), 0.4) * np.exp(-np.square((t - draw(0.5, 0.15)) * 20))
    X += 0.3 * rng.standard_normal(X.shape, dtype=np.float32)
    return X * np.exp(draw(0, 0.3)) + draw(0, 1), y


class Case(NamedTuple):
    """A labelled set, as the benchmarks use it."""

    folder: str
    name: str
    is_held_out: bool  # settings were chosen on every other set of a folder
    X: Any
    y: np.ndarray  # -1 where the answer is "unsure"
    sources: np.ndarray | None
    budget: int


def cases(folder: Path, seed: int) -> Iterator[Case]:
    """Each .npz file's series in a random order, or its recordings' windows."""
    for at, path in enumerate(sorted(folder.glob("*.npz"))):
        given, names = np.load(path), (folder.name, path.stem, at % 2 != (folder.name == "uea10"))
        if "window" in given:
            data, y, truths = labelled_windows(path)
            yield Case(*names, data, y, None, 50 if len(truths) > 1 else 20)
            continue
        order = np.random.default_rng(seed).permutation(len(given["y"]))
        sources = given["source"][order] if "source" in given else None
        budget = 50 if folder.name in ("sources", "beats") else max(30, len(order) // 10)
        yield Case(*names, given["X"][order].astype("f4"), given["y"][order], sources, budget)


def labelled_windows(path: Path) -> tuple[Any, np.ndarray, list[np.ndarray]]:
    """The windows, each one's most frequent label or -1, and each recording's label by step."""
    from datc import cut_windows

    given = np.load(path)
    window, edges = int(given["window"]), np.flatnonzero(np.diff(given["recording"])) + 1
    truths = np.split(given["y"], edges)
    data = cut_windows([part.T for part in np.split(given["X"], edges)], window, window // 4)
    places = zip(data.windows.recordings, data.windows.starts, strict=True)
    told = [np.bincount(truths[i][start : start + window] + 1).argmax() - 1 for i, start in places]
    return data, np.array(told), truths


def default_model(budget: float = 0.1, **params: Any) -> Any:
    from datc import DeepActiveTimeSeriesClustering

    settings = {"n_clusters": N_KINDS, "oracle": "labels", "random_state": 0, "verbose": False}
    return DeepActiveTimeSeriesClustering(budget=budget, **settings | params)


def warm_up(**params: Any) -> None:
    default_model(**params).fit(*make_series(60, 32))


def cpu_clock() -> float:
    """Of all threads, and of the processes that have been waited for."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def clock() -> float:
    """Wall time, or with OMP_NUM_THREADS=1 CPU time, which other work hardly changes."""
    return cpu_clock() if os.environ.get("OMP_NUM_THREADS") == "1" else time.perf_counter()


def seconds(function: Callable[..., Any], *args: Any, **kwargs: Any) -> float:
    start = clock()
    function(*args, **kwargs)
    return clock() - start


def python_seconds(*arguments: object) -> float:
    command = [sys.executable, *map(str, arguments)]
    return seconds(subprocess.run, command, check=True, capture_output=True)


def answer_waits(interview: Any, y: np.ndarray) -> list[float]:
    """Answer up to the budget; returns the seconds from each answer to the next question."""
    waits, question = [], interview.ask()
    while question:
        start = clock()
        interview.tell(question, y[question.rows[0]] == y[question.rows[1]])
        question = interview.ask()
        waits.append(clock() - start)
    return waits


def in_fresh_process(function: Callable[..., Any], *args: Any) -> tuple[Any, float]:
    """The result, and the peak memory in MB. That includes the caller's peak, so keep it small."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, function, *args).result()


def _with_peak(function: Callable[..., Any], *args: Any) -> tuple[Any, float]:
    result = function(*args)
    whose = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    peak = max(resource.getrusage(who).ru_maxrss for who in whose)
    return result, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


class Targets:
    """Prints each figure beside its target, and remembers whether any was missed."""

    def __init__(self) -> None:
        self.missed = False

    def check(
        self, what: str, value: float, at_most: float = np.inf, at_least: float = -np.inf
    ) -> None:
        held = at_least <= value <= at_most
        self.missed |= not held
        target = f"≤ {at_most:g}" if at_most < np.inf else f"≥ {at_least:g}"
        print(f"{what:76}{value:9.3f}  {target:8}{'' if held else 'MISSED'}", flush=True)
