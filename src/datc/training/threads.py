"""Each operation runs on one thread, and Python threads share out whole pieces of work.

The threads of OpenMP and OpenBLAS spin while they wait for each other. Where other processes use
the cores, that makes thousands of small operations many times as slow. Python's threads sleep.
"""

import ctypes
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, cached_property, wraps
from inspect import isfunction
from typing import Any, ParamSpec, TypeVar

import torch
from threadpoolctl import LibController, ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
Given = ParamSpec("Given")

_THREAD_VALUES = 2**15  # less is not worth a thread
_MAX_WORKERS = 8  # they take turns at Python's lock between operations


class _Caller(threading.local):
    n_threads = 0  # that torch had in this thread, for as long as it is held to one


_caller = _Caller()


@contextmanager
def one_thread() -> Iterator[None]:
    """Hold torch, OpenMP and BLAS to one thread, and then put back what the user had set."""
    if _caller.n_threads:
        yield
        return
    try:
        _caller.n_threads = torch.get_num_threads()  # its first call in a thread resets the limits
        with _torch_on(1), _openblas_on_one:
            yield
    finally:
        _caller.n_threads = 0


def on_one_thread(function: Callable[Given, Result]) -> Callable[Given, Result]:
    @wraps(function)
    def limited(*args: Given.args, **kwargs: Given.kwargs) -> Result:
        if _caller.n_threads:
            return function(*args, **kwargs)
        with one_thread():
            return function(*args, **kwargs)

    return limited


def all_on_one_thread(cls: type[Item]) -> type[Item]:
    """For a class that works things out on first use, so that any public member may be costly."""
    for name, member in list(vars(cls).items()):
        if name.startswith("_"):
            continue
        if isfunction(member):
            setattr(cls, name, on_one_thread(member))
        elif isinstance(member, cached_property):
            member.func = on_one_thread(member.func)
        elif isinstance(member, property) and member.fget:
            setattr(cls, name, member.getter(on_one_thread(member.fget)))
    return cls


@contextmanager
def training_threads() -> Iterator[None]:
    """Training cannot be shared out, so it gets torch's threads if the user has asked for them."""
    with one_thread(), _torch_on(_caller.n_threads if os.environ.get("OMP_NUM_THREADS") else 1):
        yield


def n_workers(device: torch.device, n_values: int) -> int:
    """How many threads to share so many values between: at most as many as torch has."""
    most = min(_caller.n_threads or torch.get_num_threads(), _MAX_WORKERS)
    return max(min(most, n_values // _THREAD_VALUES), 1) if device.type == "cpu" else 1


@on_one_thread
def spread(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    count: int,
    track: Callable[[Sequence[Any]], Iterable[Any]] = iter,
) -> list[Result]:
    """The function's results in order and without gradient, from up to `count` threads."""
    run = torch.no_grad()(function)
    if (count := min(count, len(items))) < 2:
        return [run(item) for item in track(items)]
    results = [Future[Result]() for _ in items]
    waiting = deque(zip(items, results, strict=True))

    @on_one_thread
    def work() -> None:
        _caller.n_threads = 1  # so that a piece is not shared out again
        with suppress(IndexError):
            while True:
                item, result = waiting.popleft()
                try:
                    result.set_result(run(item))
                except BaseException as error:
                    result.set_exception(error)

    # No executor, which refuses work once the main thread has ended.
    workers = [threading.Thread(target=work) for _ in range(count)]
    try:
        for worker in workers:
            worker.start()
        return [result.result() for result in track(results)]
    finally:
        waiting.clear()
        for worker in filter(threading.Thread.is_alive, workers):
            worker.join()


@contextmanager
def _torch_on(count: int) -> Iterator[None]:
    """For this thread alone, where `torch.set_num_threads` would change the user's others too."""
    with ExitStack() as stack:
        for library in _libraries()[0]:
            # Where a limit is the process's after all, one who found it lowered leaves it alone.
            if (before := library.num_threads) != count:
                stack.callback(library.set_num_threads, before)
                library.set_num_threads(count)
        if set_mkl := _mkl_setter():
            stack.callback(set_mkl, set_mkl(count))
        yield


class _ProcessLimit:
    """OpenBLAS has one limit for all threads, so the last to leave puts it back."""

    def __init__(self) -> None:
        self._lock, self._n_inside, self._undo = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            for library in () if self._n_inside else _libraries()[1]:
                # The public method of threadpoolctl 3.8 ignores all but the thread that came first.
                set_limit = getattr(library, "_real_set_num_threads", library.set_num_threads)
                if (before := library.num_threads) != 1:
                    self._undo.callback(set_limit, before)
                    set_limit(1)
            self._n_inside += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._n_inside -= 1
            if not self._n_inside:
                self._undo.close()


_openblas_on_one = _ProcessLimit()


@cache
def _libraries() -> tuple[list[LibController], list[LibController]]:
    """Those with a limit for each thread, and those with one for the process."""
    import scipy.linalg  # noqa: F401  only a library that is loaded can be found
    import sklearn  # noqa: F401

    found = ThreadpoolController().lib_controllers
    shared = [
        one for one in found if one.internal_api == "openblas" and one.threading_layer != "openmp"
    ]
    return [one for one in found if one not in shared], shared


@cache
def _mkl_setter() -> Callable[[int], int] | None:
    """torch has MKL built in, unseen by threadpoolctl. Once given a number, it ignores OpenMP's."""
    return getattr(ctypes.CDLL(torch._C.__file__), "MKL_Set_Num_Threads_Local", None)
