"""Sharing torch's threads between pieces of work, which beats sharing each small operation."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numpy as np
import torch
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")

_MAX_WORKERS = 4  # they take turns at Python's lock between operations


def map_rows(function: Callable[[np.ndarray], Result], n: int, least: int) -> list[Result]:
    """The function's results for runs of rows that cover n, each at least `least` long."""
    threads = torch.get_num_threads()
    workers = min(threads, _MAX_WORKERS, n // max(least, 1))
    if workers < 2:
        return [function(np.arange(n))]
    share = (_openmp(), threads // workers)
    with (
        _openmp().limit(limits=None),  # restores the limits, which on Windows are the process's
        ThreadPoolExecutor(workers, initializer=_take_share, initargs=share) as pool,
    ):
        return list(pool.map(function, np.array_split(np.arange(n), workers)))


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


def _take_share(openmp: ThreadpoolController, threads: int) -> None:
    """OpenMP's limit holds for this thread alone, where torch's would change the user's too."""
    torch.get_num_threads()  # its first call in a thread resets that limit
    openmp.limit(limits=threads)
