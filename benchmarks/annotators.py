"""What it costs to share the questions among three people, or to ask ten at a time.

    python benchmarks/annotators.py DATA/ucr15 [--seeds 5] [--sets Trace ...] [--question pair]

Each simulated annotator is a process with an interview of its own. They take turns, and each has a
question open while the others answer. The exit status is 1 if a target is missed.
"""

import argparse
import copy
import multiprocessing
import sys
import tempfile
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score
from support import Case, Targets, cases, default_model

from datc import Interview, Multiscale

NAMES, EACH, CARELESS = ("a", "b", "c"), 30, 0.3
FORKED = multiprocessing.get_context("fork")


class FittedOnce:
    """The default encoder. Its views are the same in every trial, and take most of the time."""

    pool_size, is_stateless = Multiscale().pool_size, True

    def __init__(self) -> None:
        self._learner: Any = None

    def __deepcopy__(self, memo: dict) -> "FittedOnce":
        return self

    def pretrain(self, task: Any) -> Any:
        self._learner = self._learner or Multiscale().pretrain(task)
        return copy.copy(self._learner)


class Trials:
    """The ways of answering, on one set with one seed."""

    def __init__(self, case: Case, seed: int, question: str, folder: Path) -> None:
        self._X, self._y, self._seed, self._folder = case.X, case.y, seed, folder
        given = {"n_clusters": "auto", "question": question, "random_state": seed}
        self._model = default_model(None, encoder=FittedOnce(), **given)

    def run(self) -> dict[str, float]:
        found = {"one": self._alone(1), "ten at a time": self._alone(10)}
        found["three"] = self._score(self._together("three", [0, 0, 0]))
        found["copies"] = self._score(copies := self._together("copies", [0, 0, 0], shared=False))
        found["two"] = self._score(self._together("two", [0, 0]))
        careless = self._together("careless", np.roll([CARELESS, 0, 0], self._seed).tolist())
        found["two and a careless one"] = self._score(careless)
        rates = careless.error_rates()
        found["careless rate"] = rates.pop(NAMES[self._seed % len(NAMES)])
        found["highest other rate"] = max(rates.values())
        found["repeated on copies"] = 1 - len({one[:2] for one in copies.answers()}) / (3 * EACH)
        return found

    def _alone(self, batch: int) -> float:
        interview, luck = Interview(self._model, self._X), np.random.default_rng(0)
        for _ in range(len(NAMES) * EACH // batch):
            for question in interview.ask_many(batch):
                interview.tell(question, self._said(question, 0, luck))
        return self._score(interview)

    def _together(self, trial: str, errors: list[float], shared: bool = True) -> Interview:
        logs = [self._folder / f"{trial}{'' if shared else name}.db" for name in NAMES]
        lines, processes = [], []
        for name, log, wrong in zip(NAMES, logs, errors, strict=False):
            ours, theirs = FORKED.Pipe()
            processes.append(FORKED.Process(target=self._annotate, args=(name, log, wrong, theirs)))
            processes[-1].start()
            theirs.close()
            lines.append(ours)
        for line in lines * (EACH + 1):
            line.send(None)
            line.recv()
        for process in processes:
            process.join()
        interview = Interview(self._model, self._X, log=logs[0])
        for log in [] if shared else logs[1:]:
            interview.import_answers(log)
        return interview

    def _annotate(self, name: str, log: Path, wrong: float, line: Connection) -> None:
        luck, question = np.random.default_rng([self._seed, ord(name)]), None
        interview = Interview(self._model, self._X, log=log, annotator=name)
        for turn in range(EACH + 1):
            line.recv()
            if question:
                interview.tell(question, self._said(question, wrong, luck))
            question = interview.ask() if turn < EACH else None
            line.send(None)

    def _said(self, question: Any, wrong: float, luck: np.random.Generator) -> bool | str:
        (a, b), y, slips = question.rows, self._y, luck.random() < wrong
        if b is not None:
            return bool(y[a] == y[b]) != slips
        return str(luck.choice(np.setdiff1d(y, y[a])) if slips else y[a])

    def _score(self, interview: Interview) -> float:
        return adjusted_rand_score(self._y, interview.labels())


def measure(folder: Path, seeds: int, sets: list[str], question: str) -> Iterator[dict[str, Any]]:
    for seed in range(seeds):
        for case in cases(folder, seed):
            if not sets or case.name in sets:
                with tempfile.TemporaryDirectory() as scratch:
                    found = Trials(case, seed, question, Path(scratch)).run()
                print(case.name, seed, *(f"{one:.3f}" for one in found.values()), flush=True)
                yield {"set": case.name, **found}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--sets", nargs="+", default=[])
    parser.add_argument("--question", choices=["group", "pair"], default="group")
    options, targets = parser.parse_args(), Targets()
    table = pd.DataFrame(measure(options.folder, options.seeds, options.sets, options.question))
    by_set = table.groupby("set").mean()
    mean = by_set.mean()
    print(by_set.round(3).to_string(), mean.round(3).to_string(), sep="\n\n")
    targets.check("ARI lost by three with 30 answers each", mean["one"] - mean["three"], 0.02)
    targets.check("ARI lost by ten at a time", mean["one"] - mean["ten at a time"], 0.02)
    targets.check("ARI lost by a careless third", mean["two"] - mean["two and a careless one"], 0)
    is_found = table["careless rate"] > table["highest other rate"]
    targets.check("runs in which the careless one's rate is highest", is_found.mean(), at_least=0.9)
    sys.exit(targets.missed)
