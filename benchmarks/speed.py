"""The targets of speed and memory, each a ratio to a baseline run beside it where there is one.

    python benchmarks/speed.py [start latency one_thread two_threads growth answers busy
                                extremes million]

The exit status is 1 if a target is missed.
"""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
from support import (
    Targets,
    answer_waits,
    cpu_clock,
    default_model,
    in_fresh_process,
    make_series,
    python_seconds,
    seconds,
    warm_up,
)

ANSWERS = (0, 10, 100)


def _fit_seconds(n: int, length: int, channels: int, budget: int, repeats: int = 1) -> float:
    X, y = make_series(n, length, channels)
    warm_up()
    return min(seconds(default_model(budget).fit, X, y) for _ in range(repeats))


def start(targets: Targets) -> None:
    def best(*arguments: str) -> float:
        return min(python_seconds(*arguments) for _ in range(3))

    torch = best("-c", "import torch")
    for what, taken, most in (
        ("import datc", best("-c", "import datc"), 0.2),
        ("datc --help", best("-m", "datc", "--help"), 0.2),
        ("warm fit, 200 × 150", in_fresh_process(_fit_seconds, 200, 150, 1, 20, 3)[0], 0.5),
    ):
        targets.check(f"{what} ({taken:.2f} s) / import torch ({torch:.2f} s)", taken / torch, most)


def _waits(n_clusters: int | str) -> list[float]:
    from datc import Interview

    X, y = make_series(5000, 128)
    with tempfile.TemporaryDirectory() as folder:
        model = default_model(500, n_clusters=n_clusters)
        return answer_waits(Interview(model, X, log=Path(folder, "answers.db")), y)


def latency(targets: Targets) -> None:
    wait = 1000 * np.percentile(in_fresh_process(_waits, "auto")[0], 95)
    targets.check("next question, 5,000 series, 500 answers: 95th percentile in ms", wait, 200)


def _throughputs(length: int, threads: int) -> list[float]:
    import torch
    from sktime.transformations.rocket import MiniRocket

    torch.set_num_threads(threads)
    # On one thread CPU time is wall time, less what other work on the machine takes.
    clock = time.process_time if threads == 1 else time.perf_counter
    X, y = make_series(1000 + max(2**19 // length, 1024), length)
    rocket = MiniRocket(n_jobs=threads, random_state=0).fit(X[:1000])
    # The answers decide which views are kept, so one model says little about another.
    models = [default_model(budget).fit(X[:1000], y[:1000]) for budget in ANSWERS]
    methods = [
        rocket.transform,
        *(one for model in models for one in (model.assess, model.predict)),
    ]
    taken = [
        [timeit.timeit(partial(method, X[1000:]), timer=clock, number=1) for method in methods]
        for _ in range(3)
    ]
    return ((len(X) - 1000) / np.min(taken, axis=0)).tolist()


def _predict(targets: Targets, threads: int) -> None:
    for length in 128, 1024:
        rocket, *rates = in_fresh_process(_throughputs, length, threads)[0]
        for budget, rate, without in zip(ANSWERS, rates[::2], rates[1::2], strict=True):
            what = f"assess, {length} steps, {budget} answers, threads={threads}"
            against = f"({rate:,.0f}/s) / MiniRocket ({rocket:,.0f}/s)"
            targets.check(f"{what} {against}", rate / rocket, at_least=2)
            targets.check(f"{what}: time / that without familiarity", without / rate, 1.25)


def one_thread(targets: Targets) -> None:
    _predict(targets, 1)


def two_threads(targets: Targets) -> None:
    _predict(targets, 2)


def growth(targets: Targets) -> None:
    for what, usual, larger in (
        ("series", (500, 128, 1), (5000, 128, 1)),
        ("series", (5000, 128, 1), (50_000, 128, 1)),
        ("steps", (500, 1000, 1), (500, 10_000, 1)),
        ("channels", (500, 128, 3), (500, 128, 30)),
    ):
        before, after = (in_fresh_process(_fit_seconds, *size, 50)[0] for size in (usual, larger))
        what = f"fit, ten times the {what}: {larger} ({after:.1f} s) / {usual} ({before:.1f} s)"
        targets.check(what, after / before, 12)


def _cpu_seconds(function: Callable[[], object]) -> float:
    before = cpu_clock()
    function()
    return cpu_clock() - before


def _answers_seconds(question: str) -> list[float]:
    X, y = make_series(5000, 128)
    warm_up(question=question)
    models = (default_model(n, n_clusters="auto", question=question) for n in (200, 2000))
    return [_cpu_seconds(partial(model.fit, X, y)) for model in models]


def answers(targets: Targets) -> None:
    for question in "group", "pair":
        few, many = in_fresh_process(_answers_seconds, question)[0]
        what = f"fit, 5,000 series: 2,000 {question} answers ({many:.1f} s) / 200 ({few:.1f} s)"
        targets.check(what, many / few, 20)


def _tasks_seconds() -> dict[str, float]:
    from datc import DeepActiveTimeSeriesClustering, Interview
    from datc.baselines import DEC, Schedule

    X, y = make_series(10_000, 128)
    few, some = (X[:200], y[:200]), (X[:2000], y[:2000])
    large, interview = default_model(100), Interview(default_model(100), some[0])
    brief = {"encoder__pretrain_steps": 20, "encoder__steps": 20, "random_state": 0}
    paper = DeepActiveTimeSeriesClustering.paper(5, oracle="labels", verbose=False, **brief)
    dec = DEC(5, schedule=Schedule(pretrain_steps=20, steps=20), random_state=0, verbose=False)
    warm_up()
    interview.ask()
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "X.npy"), some[0])
        command = "cluster", path, "--out", Path(folder, "labels.csv")
        tasks: dict[str, Callable[[], object]] = {
            "5 fits, 200 series": lambda: [default_model(20).fit(*few) for _ in range(5)],
            "fit, 10,000 series": partial(large.fit, X, y),
            "100 times tell and ask": partial(answer_waits, interview, some[1]),
            "assess, 10,000 series": partial(large.assess, X),
            "20 times predict, 200 series": lambda: [large.predict(few[0]) for _ in range(20)],
            "paper, 40 steps": partial(paper.fit, *few),
            "DEC, 40 steps": partial(dec.fit, few[0]),
            "datc cluster, 2,000 series": partial(python_seconds, "-m", "datc", *command),
        }
        return {what: _cpu_seconds(task) for what, task in tasks.items()}


def busy(targets: Targets) -> None:
    unset = {name: value for name, value in os.environ.items() if "_NUM_THREADS" not in name}
    found = []
    with ExitStack() as stack:
        for _ in range(os.cpu_count() or 1):
            rival = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: 0"]))
            stack.callback(rival.kill)
        for environment in unset, unset | {"OMP_NUM_THREADS": "1"}:
            with mock.patch.dict(os.environ, environment, clear=True):
                found.append(in_fresh_process(_tasks_seconds)[0])
    for what, default in found[0].items():
        one = found[1][what]
        what = f"busy cores, {what}: default threads ({default:.2f} s) / one ({one:.2f} s)"
        targets.check(what, default / one, 1.5)


def extremes(targets: Targets) -> None:
    for size in (200, 100_000, 1), (500, 256, 100):
        taken, peak = in_fresh_process(_fit_seconds, *size, 50)
        targets.check(f"fit, {size} ({taken:.0f} s): peak GB", peak / 1000, 4)


def _write_million(folder: str) -> None:
    X = np.lib.format.open_memmap(Path(folder, "X.npy"), "w+", np.float32, (10**6, 1, 128))
    y = np.empty(len(X), dtype=int)
    for at in range(0, len(X), 10**4):
        X[at : at + 10**4], y[at : at + 10**4] = make_series(10**4, 128, seed=at)
    X.flush()
    np.save(Path(folder, "y.npy"), y)


def _fit_million(folder: str) -> tuple[float, float, float, float]:
    from sklearn.metrics import adjusted_rand_score

    from datc import Interview

    X, y = np.load(Path(folder, "X.npy"), mmap_mode="r"), np.load(Path(folder, "y.npy"))
    made = []
    first = seconds(lambda: made.append(Interview(default_model(300), X)) or made[0].ask())
    wait = np.percentile(answer_waits(made[0], y), 95)
    last = seconds(lambda: made.append(made[0].finish()))
    return first, wait, last, adjusted_rand_score(y, made[1].labels_)


def million(targets: Targets) -> None:
    with tempfile.TemporaryDirectory() as folder:
        in_fresh_process(_write_million, folder)
        (first, wait, last, ari), peak = in_fresh_process(_fit_million, folder)
        above = peak / 1000 - Path(folder, "X.npy").stat().st_size / 1e9
    print(f"1,000,000 × 128: first question {first:.0f} s, finish {last:.0f} s, ARI {ari:.2f}")
    targets.check("1,000,000 × 128: peak GB above the file's size", above, 2)
    targets.check("1,000,000 × 128: next question, 95th percentile in ms", 1000 * wait, 200)


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (
            start,
            latency,
            one_thread,
            two_threads,
            growth,
            answers,
            busy,
            extremes,
            million,
        )
    }
    targets = Targets()
    for name in sys.argv[1:] or parts:
        parts[name](targets)
    sys.exit(targets.missed)
