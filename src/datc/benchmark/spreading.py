"""Running trials in this process, in joblib's workers or on a Dask cluster."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from joblib import Parallel, delayed
from joblib.externals.loky.process_executor import TerminatedWorkerError

from datc.benchmark.datasets import Dataset
from datc.benchmark.trial import Outcome, Trial, failure, run_trial

Work = dict[str, tuple[Trial, Dataset]]

_DIED = "The worker process died during this run, most likely for lack of memory."
_CONNECT_SECONDS = 10


def on_joblib(work: Work, n_jobs: int | None) -> Iterator[tuple[str, Outcome]]:
    """Outcomes by key, as they finish."""
    left = dict(work)
    while left:
        try:
            for key, outcome in _parallel(dict(left), n_jobs):
                del left[key]
                yield key, outcome
        except TerminatedWorkerError:
            # joblib cannot say which run killed it. Trying the oldest alone clears or convicts it.
            key = next(iter(left))
            try:
                yield from _parallel({key: left.pop(key)}, n_jobs)
            except TerminatedWorkerError:
                yield key, failure(_DIED)


def on_dask(work: Work, scheduler: Any) -> Iterator[tuple[str, Outcome]]:
    """The same on a cluster, given by a scheduler's address or a client."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise ImportError('A scheduler needs Dask: pip install "datc[dask]".') from None
    with ExitStack() as stack:
        client = scheduler
        if not isinstance(client, Client):
            try:
                client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
            except OSError:
                raise OSError(
                    f"No Dask scheduler answers at {scheduler}. Start one with `dask scheduler`, "
                    "and give the address that it prints."
                ) from None
            stack.enter_context(client)
        if not client.nthreads():
            warnings.warn(
                "The Dask scheduler has no worker yet, and the runs wait for one. Start it with "
                "`dask worker ADDRESS --nthreads 1`.",
                stacklevel=2,
            )
        # As a task and not scattered, so that the scheduler can replace what a dead worker held.
        datasets = {dataset.digest: dataset for _, dataset in work.values()}
        held = {digest: client.submit(_same, one, pure=False) for digest, one in datasets.items()}
        keys = {
            client.submit(run_trial, trial, held[trial.data], pure=False): key
            for key, (trial, _) in work.items()
        }
        stack.callback(client.cancel, [*keys, *held.values()])
        for future in as_completed(keys, loop=client.loop):
            try:
                outcome = future.result()
            except Exception as error:  # the cluster's own: a method's is in its outcome
                outcome = failure(f"{type(error).__name__}: {error}")
            yield keys[future], outcome


def _parallel(work: Work, n_jobs: int | None) -> Iterator[tuple[str, Outcome]]:
    parallel = Parallel(n_jobs, return_as="generator_unordered", batch_size=1)
    return parallel(delayed(_keyed)(key, *job) for key, job in work.items())


def _keyed(key: str, trial: Trial, dataset: Dataset) -> tuple[str, Outcome]:
    return key, run_trial(trial, dataset)


def _same(dataset: Dataset) -> Dataset:
    return dataset
