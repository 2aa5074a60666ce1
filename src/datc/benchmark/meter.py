"""The time and memory of one run, on one thread."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil
import torch
from threadpoolctl import threadpool_limits

_SAMPLE_SECONDS = 0.05


@contextmanager
def one_thread() -> Iterator[None]:
    """Workers then do not crowd each other, and sums round the same way however many there are."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1):
            yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def metered() -> Iterator[dict[str, float]]:
    """Yields a dict that holds the seconds and the process's peak memory once the block ends."""
    process, done = psutil.Process(), threading.Event()
    peak = process.memory_info().rss

    def watch() -> None:
        nonlocal peak
        while not done.wait(_SAMPLE_SECONDS):
            peak = max(peak, process.memory_info().rss)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    usage: dict[str, float] = {}
    wall, cpu = time.perf_counter(), time.process_time()
    try:
        yield usage
    finally:
        usage["seconds"] = time.perf_counter() - wall
        usage["cpu_seconds"] = time.process_time() - cpu
        done.set()
        watcher.join()
        usage["peak_memory_mb"] = max(peak, process.memory_info().rss) / 1e6
