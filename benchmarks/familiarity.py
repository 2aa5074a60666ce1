"""The targets of familiarity: new kinds are found, junk is flagged, and known kinds are not.

    python benchmarks/familiarity.py DATA [--seeds 5] [--questions pair group]
                                          [kinds beats days runs]

DATA has the folders ucr15, uea10, beats, events and recordings, with an .npz file for each set.
benchmarks/sources.py has the share of a new subject's series that is flagged.
The exit status is 1 if a target is missed.
"""

import argparse
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from support import Targets, default_model, labelled_windows

FITTED_SHARE = 0.6
VENTRICULAR = 2
LIKE_NOISE = ["SmoothSubspace", "SyntheticControl"]  # all or one of whose kinds are white noise


def fit(X: np.ndarray, y: np.ndarray, seed: int, question: str) -> Any:
    """Pair questions are told the number of kinds if there are several; group questions never."""
    n_kinds = len(np.unique(y))
    n_clusters = n_kinds if question == "pair" and n_kinds > 1 else "auto"
    settings = {"n_clusters": n_clusters, "question": question, "random_state": seed}
    return default_model(max(30, len(y) // 10), **settings).fit(X, y)


def split(rows: np.ndarray, seed: int) -> list[np.ndarray]:
    shuffled = np.random.default_rng(seed).permutation(rows)
    return np.split(shuffled, [int(FITTED_SHARE * len(rows))])


def junk(X: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    """Each with the length of a real series; the noise also with its level and scale."""
    level, scale = np.nanmean(X, 2, keepdims=True), np.nanstd(X, 2, keepdims=True)
    noise = np.random.default_rng(seed).normal(size=X.shape)
    return {"noise": 0 * X + level + scale * noise, "flat": 0 * X + level, "×1000": 1000 * X}


def leave_kind_out(X: np.ndarray, y: np.ndarray, kind: int, seed: int, question: str) -> dict:
    fitted, rest = split(np.arange(len(y)), seed)
    fitted, is_new = fitted[y[fitted] != kind], y[rest] == kind
    model = fit(X[fitted], y[fitted], seed, question)
    found = model.assess(X[rest])
    made_up = junk(X[rest[~is_new][:20]], seed)
    return {
        "AUROC": roc_auc_score(is_new, -found.score) if is_new.any() else np.nan,
        "known": found.unfamiliar[~is_new].mean(),
        "new": found.unfamiliar[is_new].mean() if is_new.any() else np.nan,
        **{name: model.is_unfamiliar(series).mean() for name, series in made_up.items()},
    }


def kinds(data: Path, seeds: int, question: str, targets: Targets) -> None:
    for suite in "ucr15", "uea10":
        rows = []
        for path in sorted((data / suite).glob("*.npz")):
            X, y = (np.load(path)[key] for key in "Xy")
            for seed, kind in np.ndindex(seeds, 3 if y.max() >= 2 else 0):
                rows.append({"set": path.stem, **leave_kind_out(X, y, kind, seed, question)})
        by_set, what = pd.DataFrame(rows).groupby("set").mean(), f"{suite}, {question} questions"
        by_set.loc[by_set.index.isin(LIKE_NOISE), "noise"] = np.nan
        mean = by_set.mean()
        print(f"\n{what}: AUROC, and shares flagged")
        print(pd.concat([by_set, mean.to_frame("mean").T]).round(3))
        targets.check(f"{what}: AUROC for a kind left out", mean["AUROC"], at_least=0.86)
        targets.check(f"{what}: known kinds flagged", mean["known"], 0.02)
        for name in "noise", "flat", "×1000":
            targets.check(f"{what}: {name} flagged", mean[name], at_least=0.95)


def beats(data: Path, seeds: int, question: str, targets: Targets) -> None:
    for path in sorted((data / "beats").glob("*.npz")):
        X, y = (np.load(path)[key] for key in "Xy")
        if VENTRICULAR not in y:
            continue
        shares = []
        for seed in range(seeds):
            fitted, rest = split(np.flatnonzero(y == 0), seed)
            model = fit(X[fitted], y[fitted], seed, question)
            shares.append(
                [model.is_unfamiliar(X[rows]).mean() for rows in (rest, y == VENTRICULAR)]
            )
        normal, ventricular = np.mean(shares, axis=0)
        what = f"{path.stem}, {question} questions"
        targets.check(f"{what}: normal beats flagged", normal, 0.02)
        count = (y == VENTRICULAR).sum()
        targets.check(f"{what}: its {count} ventricular beats flagged", ventricular, at_least=0.9)


def days(data: Path, seeds: int, question: str, targets: Targets) -> None:
    taxi = np.load(data / "events" / "taxi.npz")
    X, y, n = taxi["X"], taxi["y"], int(taxi["n_train"])
    scores = (fit(X[:n], y[:n], seed, question).score_samples(X[n:]) for seed in range(seeds))
    area = np.mean([roc_auc_score(taxi["event"][n:], -score) for score in scores])
    targets.check(f"taxi days, {question} questions: AUROC for five events", area, at_least=0.95)


def runs(data: Path, seeds: int, question: str, targets: Targets) -> None:
    """Fitted on half of the runs of SKAB, and judged on the rest."""
    windows, y, truths = labelled_windows(data / "recordings" / "SKAB.npz")
    shares = []
    for seed in range(seeds):
        unseen = np.random.default_rng(seed).permutation(len(truths))[: len(truths) // 2]
        is_new = np.isin(windows.windows.owner, unseen)
        old, new = (windows.take(np.flatnonzero(mask)) for mask in (~is_new, is_new))
        model = fit(old, y[~is_new], seed, question)
        found, clusters = model.assess(new), range(model.n_clusters_)
        kinds = np.array([np.bincount(y[~is_new][model.labels_ == c]).argmax() for c in clusters])
        shares.append(found.unfamiliar[kinds[found.labels] == y[is_new]].mean())
    targets.check(f"SKAB, {question} questions: right labels flagged", np.mean(shares), 0.05)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (kinds, beats, days, runs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--questions", nargs="+", default=["pair", "group"])
    options, targets = parser.parse_intermixed_args(), Targets()
    warnings.simplefilter("ignore")  # that the answers show fewer kinds than were given
    for part in options.parts:
        for question in options.questions:
            parts[part](options.data, options.seeds, question, targets)
    sys.exit(targets.missed)
