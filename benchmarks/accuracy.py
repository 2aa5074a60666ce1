"""The default model's targets of accuracy, on labelled sets. Labels reach it as answers only.

    python benchmarks/accuracy.py DATA [--seeds 5] [budgets people new_series large]

DATA has the folders ucr18, ucr15, uea10 and large, each with an .npz file of X and y per set.
The exit status is 1 if a target is missed.
"""

import argparse
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, confusion_matrix, rand_score
from sklearn.model_selection import train_test_split
from support import Targets, default_model, seconds, warm_up

from datc import Interview

SHARES = (0, 0.01, 0.02, 0.05, 0.1)
COBRAS_ARI = 0.418


def trials(folder: Path, seeds: int) -> Iterator[tuple[str, np.ndarray, np.ndarray, int]]:
    for path in sorted(folder.glob("*.npz")):
        data = np.load(path)
        for seed in range(seeds):
            yield path.stem, data["X"], data["y"], seed


def fits(
    X: np.ndarray, y: np.ndarray, seed: int, counts: list[int], flip=0.0, unsure=0.0, **params: Any
) -> Iterator[Any]:
    """The model after each number of answers. Its questions do not depend on the budget."""
    model = default_model(None, **{"n_clusters": y.max() + 1, "random_state": seed} | params)
    interview, luck = Interview(model, X), np.random.default_rng(seed)
    for count in counts:
        while interview.n_queries < count and (question := interview.ask()):
            same, draw = y[question.rows[0]] == y[question.rows[1]], luck.random()
            interview.tell(question, None if draw < unsure else same ^ (draw < flip))
        yield interview.finish()


def match_clusters(y: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each series' cluster, renamed to the class that it stands for."""
    table = confusion_matrix(labels, y, labels=range(max(y.max(), labels.max()) + 1))
    return linear_sum_assignment(table, maximize=True)[1][labels]


def scores(y: np.ndarray, model: Any) -> dict[str, float]:
    accuracy = np.mean(match_clusters(y, model.labels_) == y)
    return {
        "RI": rand_score(y, model.labels_),
        "ARI": adjusted_rand_score(y, model.labels_),
        "estimate": abs(model.estimated_accuracy_ - accuracy),
    }


def budgets(data: Path, seeds: int, targets: Targets) -> None:
    for suite, least in ("ucr18", 0.75), ("ucr15", 0.79), ("uea10", 0.7):
        rows = []
        for name, X, y, seed in trials(data / suite, seeds):
            counts = {f"{share:.0%}": int(share * len(y)) for share in SHARES}
            counts["full"] = max(counts["10%"], 0 if suite == "ucr18" else 30)
            for budget, model in zip(counts, fits(X, y, seed, [*counts.values()]), strict=True):
                rows.append({"set": name, "budget": budget, **scores(y, model)})
        by_set = pd.DataFrame(rows).groupby(["budget", "set"], sort=False).mean()
        mean, ari = by_set.groupby("budget", sort=False).mean(), by_set["ARI"].unstack("budget")
        print(f"\n{suite}\n{mean.T.round(3)}")
        targets.check(f"{suite}: ARI", mean["ARI"]["full"], at_least=least)
        drop = ari["0%"] - ari.drop(columns=["0%", "full"]).min(axis=1)
        targets.check(f"{suite}: ARI lost to answers, on {drop.idxmax()}", drop.max(), 0.03)
        if suite == "ucr18":
            targets.check("ucr18: RI", mean["RI"]["10%"], at_least=0.885)
            targets.check("ucr18: RI at 2%", mean["RI"]["2%"], at_least=0.79)
            targets.check("ucr18: ARI with no questions", mean["ARI"]["0%"], at_least=0.36)
            targets.check("ucr18: error of the estimated accuracy", mean["estimate"]["10%"], 0.1)


def people(data: Path, seeds: int, targets: Targets) -> None:
    def mean(score: str, **how: Any) -> float:
        found = [
            scores(y, next(fits(X, y, seed, [len(y) // 10], **how)))[score]
            for _, X, y, seed in trials(data / "ucr18", seeds)
        ]
        return float(np.mean(found))

    targets.check("RI, 5% of answers wrong", mean("RI", flip=0.05), at_least=0.86)
    targets.check("RI, 10% of answers wrong", mean("RI", flip=0.1), at_least=0.83)
    targets.check("RI, 20% of answers unsure", mean("RI", unsure=0.2), at_least=0.87)
    auto, told = mean("ARI", n_clusters="auto"), mean("ARI")
    targets.check(f'ARI lost by n_clusters="auto" ({auto:.3f})', told - auto, 0.04)
    targets.check('ARI of n_clusters="auto" / COBRAS-TS', auto / COBRAS_ARI, at_least=1.7)


def new_series(data: Path, seeds: int, targets: Targets) -> None:
    rows = []
    for _, X, y, seed in trials(data / "ucr18", seeds):
        X, X_new, y, y_new = train_test_split(X, y, train_size=0.7, random_state=seed)
        model = default_model(n_clusters=len(np.unique(y)), random_state=seed).fit(X, y)
        chances = model.predict_proba(X_new)
        wrong = match_clusters(y_new, chances.argmax(1)) != y_new
        fifths = np.array_split(wrong[chances.max(1).argsort()], 5)
        rows.append([model.score(X_new, y_new), scores(y, model)["ARI"], *map(np.mean, fifths)])
    new, fitted, least_sure, *_, most_sure = np.mean(rows, axis=0)
    targets.check(f"ARI lost on new series ({new:.3f}, fitted {fitted:.3f})", fitted - new, 0.07)
    print(f"wrong in the least confident fifth {least_sure:.1%}, in the most {most_sure:.1%}")


def large(data: Path, seeds: int, targets: Targets) -> None:
    from sktime.clustering.k_means import TimeSeriesKMeans

    warm_up()
    for name in "Crop", "ElectricDevices":
        X, y = (np.load(data / "large" / f"{name}.npz")[key] for key in "Xy")
        model = default_model(500, n_clusters=y.max() + 1)
        ours, ari = seconds(model.fit, X, y), adjusted_rand_score(y, model.labels_)
        raw = adjusted_rand_score(y, KMeans(y.max() + 1, random_state=0).fit_predict(X[:, 0]))
        targets.check(f"{name}: ARI ({ari:.3f}) / k-means ({raw:.3f})", ari / raw, at_least=1.5)
        # Five of its ten restarts, and ten of its up to 300 iterations: less than its defaults.
        rival = TimeSeriesKMeans(y.max() + 1, n_init=5, max_iter=10, random_state=0)
        rival.fit(X[:: len(X) // 100])
        theirs = seconds(rival.fit, X[::10])
        what = f"{name}: fit ({ours:.0f} s) / a shortened TimeSeriesKMeans ({theirs:.0f} s)"
        targets.check(what, ours / theirs, 1)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (budgets, people, new_series, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seeds", type=int, default=5)
    options, targets = parser.parse_intermixed_args(), Targets()
    warnings.simplefilter("ignore")  # that the answers show fewer kinds than were given
    for part in options.parts:
        parts[part](options.data, options.seeds, targets)
    sys.exit(targets.missed)
