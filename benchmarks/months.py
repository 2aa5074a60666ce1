"""Going on from a model month after month, against one fit on all the answers.

    python benchmarks/months.py DATA [--seeds 5] [--only chain split]

`chain`: 300 group answers about a first month of 2,000 series, then 10 about each of eleven further
months of 500. Each month goes on from the last one's saved model. The one fit has all those series
and answers. Both are scored on series that neither has seen.

`split`: in a first month two kinds have one name. In the second they have two, and the same number
of questions are answered with and without going on from the first model.

The figures are shares of series with the right name. The exit status is 1 if a target is missed.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from accuracy import shuffled
from support import Targets, default_model

import datc

CHAINS = ["large/ElectricDevices", "large/Crop", "large/PenDigits"]
FIRST, MONTH, HELD_OUT = 2000, 500, 3000  # series
SPLITS = {  # with the answers in each of the two months
    "ucr15/SyntheticControl": 30,
    "ucr15/Trace": 20,
    "ucr18/SwedishLeaf": 60,
    "uea10/NATOPS": 30,
    "many6/ElectricDevicesSample": 50,
    "large/PenDigits": 50,
}


def month(X: Any, y: np.ndarray, count: int, seed: int, earlier: Any = None) -> Any:
    model = default_model(count, n_clusters="auto", question="group", random_state=seed)
    interview = datc.Interview(model, X, start_from=earlier)
    while question := interview.ask():
        interview.tell(question, y[question.a.id])
    return interview.finish()


def accuracy(model: Any, X: Any, y: np.ndarray) -> float:
    return float(np.mean(np.array(model.cluster_names_)[model.predict(X)] == y.astype(str)))


def saved(model: Any) -> tuple[Any, int]:
    """As it is loaded again, and its size in bytes."""
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model.datc"))
        return datc.load(path), path.stat().st_size


def chain(path: Path, seed: int) -> dict[str, float]:
    X, y = shuffled(path, seed)
    edges = [0, *range(FIRST, FIRST + 12 * MONTH, MONTH)]
    held_out = X[-HELD_OUT:], y[-HELD_OUT:]
    model, answers, sizes, found = None, [], [], {}
    for start, stop in pairwise(edges):
        count = 10 if start else 300
        model, size = saved(month(X[start:stop], y[start:stop], count, seed, model))
        answers += [(start + a, None, name) for a, _, name in model.answers_]
        sizes.append(size)
        if not start:
            found["first month"] = accuracy(model, *held_out)
    once = datc.Interview(default_model(n_clusters="auto", random_state=seed), X[: edges[-1]])
    once.import_answers(answers)
    found |= {"chain": accuracy(model, *held_out), "one fit": accuracy(once.finish(), *held_out)}
    # From the second month, which has as many series as the last.
    return found | {"size": sizes[-1] / sizes[1], "answers": len(answers) / 310}


def split(path: Path, seed: int, count: int) -> dict[str, float]:
    X, y = shuffled(path, seed)
    half = min(len(y) // 2, 1000)
    kept, lumped = np.random.default_rng(seed).choice(np.unique(y), 2, replace=False)
    old = month(X[:half], np.where(y == lumped, kept, y)[:half], count, seed)
    new = X[half : 2 * half], y[half : 2 * half]
    found = (accuracy(month(*new, count, seed, earlier), *new) for earlier in (old, None))
    return dict(zip(["going on", "fresh"], found, strict=True))


def measure(what: str, data: Path, seeds: int) -> Iterator[dict[str, Any]]:
    for seed in range(seeds):
        for name in CHAINS if what == "chain" else SPLITS:
            path = data / f"{name}.npz"
            found = chain(path, seed) if what == "chain" else split(path, seed, SPLITS[name])
            print(name, seed, {key: round(one, 3) for key, one in found.items()}, flush=True)
            yield {"set": name, **found}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--only", nargs="+", default=["chain", "split"], choices=["chain", "split"])
    options, targets = parser.parse_args(), Targets()
    for what in options.only:
        table = pd.DataFrame(measure(what, options.data, options.seeds)).groupby("set").mean()
        print(table.round(3).to_string())
        for name, row in table.iterrows():
            if what == "split":
                targets.check(f"{name}: behind a fresh fit", row["fresh"] - row["going on"], 0.02)
            else:
                targets.check(f"{name}: behind one fit", row["one fit"] - row["chain"], 0.01)
                targets.check(f"{name}: growth of the model", row["size"], row["answers"])
    sys.exit(targets.missed)
