"""What true corrections do to the default model's labels.

    python benchmarks/corrections.py DATA [--seeds 5] [--sets ucr15/Trace ...]

After 20 true group answers (30 where the series are no windows), each correction is made on its
own. Its `gain` is the change in the share of series with the right name, and `learnt` is that less
what overwriting the corrected labels alone would gain. The exit status is 1 if a target is missed.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from accuracy import shuffled
from support import Targets, default_model, labelled_windows

from datc import Interview

SETS = [
    *(f"recordings/{name}" for name in ("HAPT", "SKAB", "MoCap02", "MoCap03", "MoCap08")),
    "many6/ElectricDevicesSample",
    "ucr15/SyntheticControl",
    "ucr18/SwedishLeaf",
    "uea10/NATOPS",
    "ucr18/OSULeaf",
]


def asked(X: Any, y: np.ndarray, seed: int, count: int) -> Interview:
    """An interview that was answered from y, where -1 is "unsure"."""
    model = default_model(count, n_clusters="auto", question="group", random_state=seed)
    interview = Interview(model, X)
    while question := interview.ask():
        interview.tell(question, str(kind) if (kind := y[question.rows[0]]) >= 0 else None)
    return interview


def named(interview: Interview) -> np.ndarray:
    """Each series' kind by the name of its group, or -2."""
    labels, kinds = interview.labels(), {one.cluster: one.name for one in interview.groups()}
    return np.array([int(kinds.get(label) or -2) for label in labels.tolist()])


def tried(interview: Interview, y: np.ndarray, correct: Callable[[], Any]) -> dict[str, float]:
    """The effect of a correction, which is then undone."""
    before, n_actions = named(interview), len(interview.history())
    correct()
    after, actions = named(interview), interview.history()[n_actions:]
    overwritten = before.copy()
    for action in actions:
        overwritten[action.rows] = int(action.name)
    n_doubted = len(interview.doubts())
    for _ in actions:
        interview.undo()
    old, plain, new = (np.mean((one == y)[y >= 0]) for one in (before, overwritten, after))
    mended = (new - plain) * np.sum(y >= 0)
    found = {"gain": new - old, "learnt": new - plain, "mended": mended, "doubted": n_doubted}
    return found | {"recall": np.mean(after[y == int(actions[0].name)] == int(actions[0].name))}


def true_stretches(truths: list[np.ndarray], least: int) -> list[tuple[int, int, int, str]]:
    found = []
    for recording, steps in enumerate(truths):
        edges = np.flatnonzero(np.diff(steps, prepend=-9, append=-9)).tolist()
        runs = pairwise(edges)
        found += [
            (recording, a, b, str(steps[a])) for a, b in runs if steps[a] >= 0 and b - a > least
        ]
    return found


def trials(path: Path, seed: int) -> Iterator[dict[str, Any]]:
    rng, stretches = np.random.default_rng(seed), []
    if path.parent.name == "recordings":
        X, y, truths = labelled_windows(path)
        stretches = true_stretches(truths, int(X.lengths[0]))
    else:
        X, y = shuffled(path, seed)
    count = 20 if stretches else 30
    interview = asked(X, y, seed, count)
    found, ids = named(interview), interview.ids

    def stretch() -> None:
        for at in rng.permutation(len(stretches))[:3]:
            interview.assign_stretch(*stretches[at], steps=True)

    def assign(rows: np.ndarray) -> Callable[[], Any]:
        return lambda: [interview.assign(ids[rows[y[rows] == k]], str(k)) for k in set(y[rows])]

    if stretches:
        yield {"action": "three stretches", **tried(interview, y, stretch)}
    largest = np.bincount(found[found >= 0]).argmax()
    members = np.flatnonzero((found == largest) & (y == largest))
    yield {"action": "confirm a group", **tried(interview, y, assign(members))}
    is_wrong = (found != y) & (y >= 0) & np.isin(y, found)
    if is_wrong.sum() >= 10:
        wrong = rng.permutation(np.flatnonzero(is_wrong))[:10]
        yield {"action": "move ten", **tried(interview, y, assign(wrong))}
    common = np.flatnonzero(np.bincount(y[y >= 0]) >= 20)
    if len(common) >= 2:
        kept, lumped = rng.choice(common, 2, replace=False)
        interview = asked(X, np.where(y == lumped, kept, y), seed, count)
        members = np.flatnonzero((named(interview) == kept) & (y == lumped))
        if len(members) >= 5:
            five = rng.permutation(members)[:5]
            yield {"action": "split five off", **tried(interview, y, assign(five))}


def measure(data: Path, sets: list[str], seeds: int) -> pd.DataFrame:
    return pd.DataFrame(
        {"set": name, **row}
        for name in sets
        for seed in range(seeds)
        for row in trials(data / f"{name}.npz", seed)
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--sets", nargs="+", default=SETS)
    options, targets = parser.parse_args(), Targets()
    table = measure(options.data, options.sets, options.seeds)
    print(table.pivot_table("learnt", "set", "action").round(3).to_string())
    for action, own in table.groupby("action"):
        gain, learnt = own[["gain", "learnt"]].mean()
        print(f"\n{action}, {len(own)} times: {gain=:.4f}, {learnt=:.4f}")
        targets.check("the worst gain", own["gain"].min(), at_least=-0.01)
        print(f"{own['doubted'].mean():.2f} true answers doubted")
    targets.check("learnt, over all corrections", table["learnt"].mean(), at_least=0)
    means = table.groupby("action")[["recall", "mended"]].mean()
    targets.check(
        "a split's share of the new kind", means["recall"]["split five off"], at_least=0.8
    )
    targets.check("series mended besides the ten moved", means["mended"]["move ten"], at_least=1)
    sys.exit(targets.missed)
