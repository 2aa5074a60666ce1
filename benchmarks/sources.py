"""Real signals from several subjects or machines: accuracy, new sources, the rival, and scale.

    python benchmarks/sources.py DATA [--seeds 5] [scale fitted new rival speed]

DATA has the folder sources, with an .npz file of X, y and source per set. All fits get 50 group
answers. The exit status is 1 if a target is missed.
"""

import argparse
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score
from support import Case, Targets, cases, default_model, in_fresh_process, make_series, seconds

from datc.benchmark.by_name import LabelByName


def fit(X: np.ndarray, y: np.ndarray, sources: Any, seed: int) -> Any:
    model = default_model(50, n_clusters="auto", question="group", random_state=seed)
    return model.fit(X, y, sources=sources)


def each_case(given: argparse.Namespace) -> Iterator[tuple[Case, int]]:
    for seed in range(given.seeds):
        yield from ((case, seed) for case in cases(given.data / "sources", seed))


def shown(rows: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(rows).groupby("set").mean()
    table.loc["mean"] = table.mean()
    print(table.round(3).to_string(), flush=True)
    return table


def fitted(given: argparse.Namespace, targets: Targets) -> None:
    rows = []
    for case, seed in each_case(given):
        shuffled = np.random.default_rng(seed).permutation(case.sources)
        ways = {"with sources": case.sources, "without": None, "shuffled": shuffled}
        labels = {name: fit(case.X, case.y, way, seed).labels_ for name, way in ways.items()}
        rows.append({"set": case.name} | {k: adjusted_rand_score(case.y, labels[k]) for k in ways})
    table = shown(rows)
    targets.check("ARI", table.loc["mean", "with sources"], at_least=0.83)
    targets.check("ARI on watch", table.loc["watch", "with sources"], at_least=0.76)
    cost = table.loc["mean", "without"] - table.loc["mean", "shuffled"]
    targets.check("ARI lost to shuffled sources", cost, 0.01)


def new(given: argparse.Namespace, targets: Targets) -> None:
    """The share of right names on a third of the sources, which the fit did not see."""
    rows = []
    for case, seed in each_case(given):
        rng, X, y, sources = np.random.default_rng(seed), case.X, case.y, case.sources
        names = rng.permutation(np.unique(sources))
        names = names[: len(names) // 3]
        is_new, is_one_kind = np.isin(sources, names), np.zeros(len(y), bool)
        for name in names:
            is_one_kind |= (sources == name) & (y == rng.choice(y[sources == name]))
        model = fit(X[~is_new], y[~is_new], sources[~is_new], seed)
        kinds = np.array([int(name or -1) for name in model.cluster_names_])
        found = model.assess(X[is_new], sources=sources[is_new])
        is_right = kinds[found.labels] == y[is_new]
        one_kind = kinds[model.predict(X[is_one_kind], sources=sources[is_one_kind])]
        rows.append(
            {
                "set": case.name,
                "with names": is_right.mean(),
                "without": np.mean(kinds[model.predict(X[is_new])] == y[is_new]),
                "one kind each": np.mean(one_kind == y[is_one_kind]),
                "that without": np.mean(kinds[model.predict(X[is_one_kind])] == y[is_one_kind]),
                "right, flagged": found.unfamiliar[is_right].mean(),
                "wrong, flagged": found.unfamiliar[~is_right].mean(),
            }
        )
    targets.check("right labels that are flagged", shown(rows).loc["mean", "right, flagged"], 0.05)


def rival(given: argparse.Namespace, targets: Targets) -> None:
    rows = []
    for case, seed in each_case(given):
        row, ids = {"set": case.name}, np.arange(len(case.y))
        for budget in 50, 200, 300, 400:
            model = LabelByName(lambda one, y=case.y: y[one.id], budget, random_state=seed)
            row[str(budget)] = adjusted_rand_score(case.y, model.fit(case.X, None, ids).labels_)
        rows.append(row)
    shown(rows)


def time_of_sources(count: int) -> float:
    X, y = make_series(20 * count, 64)
    sources = np.arange(len(X)) // 20
    X += np.random.default_rng(0).normal(0, 0.5, (count, 1, 64)).astype(X.dtype)[sources]
    return seconds(lambda: fit(X, y, sources, 0).predict(X, sources=sources + count))


def scale(given: argparse.Namespace, targets: Targets) -> None:
    """A fit on sources of 20 series each, and a prediction on as many new ones.

    It runs first, as a fresh process starts from its parent's peak memory.
    """
    few, many = (in_fresh_process(time_of_sources, count) for count in (1000, 10_000))
    print("1,000 sources: {:.0f} s, {:.0f} MB; 10,000: {:.0f} s, {:.0f} MB".format(*few, *many))
    targets.check("time for ten times the sources", many[0] / few[0], 10)
    targets.check("memory for ten times the sources", many[1] / few[1], 10)


def speed(given: argparse.Namespace, targets: Targets) -> None:
    """Series a second of `assess` against MiniRocket's transform, on one thread each."""
    from sktime.transformations.rocket import MiniRocketMultivariate

    ratios = {}
    for case in cases(given.data / "sources", 0):
        half, X = len(case.y) // 2, np.nan_to_num(case.X)
        model = fit(X[:half], case.y[:half], case.sources[:half], 0)
        rocket = MiniRocketMultivariate(n_jobs=1, random_state=0).fit(X[:half])
        methods = rocket.transform, model.assess
        theirs, ours = (min(seconds(one, X[half:]) for _ in range(3)) for one in methods)
        ratios[case.name] = round(theirs / ours, 2)
    print(ratios)
    targets.check("assess / MiniRocket", geometric_mean(ratios.values()), at_least=3)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (scale, fitted, new, rival, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seeds", type=int, default=5)
    options, targets = parser.parse_intermixed_args(), Targets()
    warnings.simplefilter("ignore")  # of sources that are unlike the fitted ones
    for part in options.parts:
        parts[part](options, targets)
    sys.exit(targets.missed)
