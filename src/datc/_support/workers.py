"""Jobs spread over this process, local worker processes or a Dask cluster.

Both kinds of worker stand behind an `Executor`, so one loop serves them. joblib's Dask backend
would not do: it scatters the arguments, and what is scattered is lost with its worker.
"""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import closing
from itertools import islice
from typing import Any, TypeVar

from joblib import effective_n_jobs
from joblib.externals.loky import ProcessPoolExecutor
from joblib.parallel import ParallelBackendBase

Job = TypeVar("Job")
Result = TypeVar("Result")

_JOBS_PER_WORKER = 2  # one that runs and one that waits
_RECOUNT_SECONDS = 1  # workers may join a cluster at any time
_CONNECT_SECONDS = 10
_HAND_OVER_SECONDS = 10  # it takes a moment, unless loky's thread has died
_DIED = "The worker process died during this job, most likely for lack of memory."


def spread(
    function: Callable[[Job], Result],
    jobs: Iterable[Job],
    n_jobs: int | None = None,
    scheduler: Any = None,
    *,
    ordered: bool = True,
    on_error: Callable[[Exception], Result] | None = None,
) -> Iterator[tuple[Job, Result]]:
    """Each job with its result. The job of a lost worker is done again.

    Jobs are drawn only as workers come free, so a stream of them takes bounded memory. With one
    local worker they run in this process.

    Parameters
    ----------
    function : callable (job)
        It travels with each job, so the workers need no files.
    jobs : iterable
    n_jobs : int, optional
        Worker processes of one thread, -1 for one on each core.
    scheduler : str or distributed.Client, optional
        Use this Dask cluster instead.
    ordered : bool, default=True
        False gives the results as they end.
    on_error : callable (exception), optional
        Gives the result of a job that raised on a worker, or that kills every worker that takes
        it. Without it the exception is raised.

    Examples
    --------
    >>> list(spread(abs, [-1, 2]))
    [(-1, 1), (2, 2)]
    """
    check_n_jobs(n_jobs)
    if scheduler is None and effective_n_jobs(n_jobs) == 1:
        yield from ((job, function(job)) for job in jobs)
        return
    workers = _Processes(effective_n_jobs(n_jobs)) if scheduler is None else _Cluster(scheduler)
    with closing(workers):
        for job, future in _ended(workers, function, iter(jobs), ordered):
            if future.cancelled():
                raise ConnectionError("The Dask scheduler went away. Start it, and run this again.")
            if on_error and isinstance(error := future.exception(), Exception):
                yield job, on_error(error)
            else:
                yield job, future.result()


def check_n_jobs(n_jobs: int | None) -> None:
    if n_jobs == 0:
        raise ValueError("There must be a worker. Give their number, or -1 for one on each core.")


class _Processes:
    def __init__(self, count: int) -> None:
        self._count = count
        self._latest: Future | None = None
        self._executor = self._start()

    def count(self) -> int:
        return self._count

    def submit(self, function: Callable[[Any], Any], job: Any) -> Future:
        try:
            self._latest = future = self._executor.submit(function, job)
        except BrokenExecutor as error:
            return _failed(error)
        return future

    def restart(self) -> None:
        self.close()
        self._executor = self._start()

    def close(self) -> None:
        # When it kills, loky forgets the jobs but not its queue of their numbers, and its thread
        # dies of a KeyError on the first one left. It empties that queue in order, and has room
        # for all of our jobs, so wait until it has taken the latest.
        latest, deadline = self._latest, time.monotonic() + _HAND_OVER_SECONDS
        while latest and not (latest.running() or latest.done()) and time.monotonic() < deadline:
            time.sleep(0.001)
        self._executor.shutdown(kill_workers=True)

    def _start(self) -> ProcessPoolExecutor:
        one_thread = dict.fromkeys(ParallelBackendBase.MAX_NUM_THREADS_VARS, "1")
        return ProcessPoolExecutor(self._count, env=one_thread)


class _Cluster:
    """Dask's scheduler replaces a lost worker's jobs by itself."""

    def __init__(self, scheduler: Any) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise ImportError('A scheduler needs Dask: pip install "datc[dask]".') from None
        self._is_borrowed = isinstance(scheduler, Client)
        self._client = scheduler
        if not self._is_borrowed:
            try:
                self._client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
            except OSError:
                raise OSError(
                    f"No Dask scheduler answers at {scheduler}. Start one with `dask scheduler`, "
                    "and give the address that it prints."
                ) from None
        self._executor = self._client.get_executor(pure=False)
        if not self.count():
            warnings.warn(
                "The Dask scheduler has no worker yet, and the jobs wait for one. Start it with "
                "`dask worker ADDRESS --nthreads 1`.",
                stacklevel=3,
            )

    def count(self) -> int:
        return sum(self._client.nthreads().values())

    def submit(self, function: Callable[[Any], Any], job: Any) -> Future:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # the job's data, on purpose
            # Bound, or Dask would read a job that is a tuple or a list as a graph.
            return self._executor.submit(lambda: function(job))

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        if not self._is_borrowed:
            self._client.close()


def _ended(
    workers: _Processes | _Cluster,
    function: Callable[[Job], Any],
    jobs: Iterator[Job],
    ordered: bool,
) -> Iterator[tuple[Job, Future]]:
    pending: dict[Future, Job] = {}
    while True:
        room = _JOBS_PER_WORKER * max(workers.count(), 1) - len(pending)
        pending |= {workers.submit(function, job): job for job in islice(jobs, max(room, 0))}
        if not pending:
            return
        awaited = list(islice(pending, 1 if ordered else None))
        done = wait(awaited, _RECOUNT_SECONDS, FIRST_COMPLETED).done
        if isinstance(workers, _Processes) and any(map(_is_lost, done)):
            pending = _resubmitted(workers, function, pending)
        else:
            yield from ((pending.pop(future), future) for future in awaited if future in done)


def _resubmitted(
    workers: _Processes, function: Callable[[Job], Any], pending: dict[Future, Job]
) -> dict[Future, Job]:
    """One death fails all jobs, and names no culprit. The oldest runs alone to clear or convict."""
    wait(pending)
    oldest, *others = filter(_is_lost, pending)
    workers.restart()
    again = {oldest: workers.submit(function, pending[oldest])}
    if _is_lost(again[oldest]):
        again[oldest] = _failed(ChildProcessError(_DIED))
        workers.restart()
    again |= {future: workers.submit(function, pending[future]) for future in others}
    return {again.get(future, future): job for future, job in pending.items()}


def _is_lost(future: Future) -> bool:
    """Waits for the job to end."""
    return isinstance(future.exception(), BrokenExecutor)


def _failed(error: Exception) -> Future:
    future: Future = Future()
    future.set_exception(error)
    return future
