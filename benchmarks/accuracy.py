"""The default model's accuracy. Labels reach it as answers only.

    python benchmarks/accuracy.py DATA [--seeds 5] [groups pairs slips grid large many_answers]

DATA has the folders ucr18, ucr15, uea10, many6, beats and large, each with an .npz file of X and y
per set. The exit status is 1 if a target is missed.
"""

import argparse
import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV
from support import Targets, answer_waits, default_model, seconds, warm_up

from datc import Interview
from datc.benchmark.scores import score

Budgets = dict[str, Any]  # by name, functions from the number of series to that of answers
USUAL: Budgets = {"10": lambda n: 10} | {
    name: lambda n, share=share: round(share * max(30, n // 10))
    for name, share in {"quarter": 0.25, "half": 0.5, "full": 1}.items()
}
BEATS: Budgets = {"quarter": lambda n: 12, "half": lambda n: 25, "full": lambda n: 50}
PUBLISHED: Budgets = {"none": lambda n: 0, "2%": lambda n: n // 50, "full": lambda n: n // 10}
GRID = {"sigma": [0, 0.25, 0.75, 1], "delta": [1, 2, 4, 8]}
PLAINLY_APART = "ucr15/Trace", "ucr15/InsectEPGRegularTrain", "ucr18/Plane", "uea10/BasicMotions"


def shuffled(path: Path, seed: int) -> tuple[np.ndarray, np.ndarray]:
    data = np.load(path)
    order = np.random.default_rng(seed).permutation(len(data["y"]))
    return data["X"][order], data["y"][order]


def sine_waves(n_kinds: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    y = np.arange(300) % n_kinds
    noise = np.random.default_rng(seed).normal(0, 0.2, (300, 64))
    return np.sin(np.outer(2 + y, np.linspace(0, 2 * np.pi, 64))) + noise, y


def trial(
    X: np.ndarray,
    y: np.ndarray,
    seed: int,
    budgets: Budgets,
    question: str,
    told: bool,
    wrong: float,
) -> Iterator[dict[str, Any]]:
    """The scores at each budget, from one interview: its questions do not depend on the budget."""
    kinds, luck = np.unique(y), np.random.default_rng([seed, *X.shape])  # other slips on each set
    n_clusters = len(kinds) if told else "auto"
    model = default_model(None, n_clusters=n_clusters, question=question, random_state=seed)
    interview = Interview(model, X)
    for name, count in sorted(((k, f(len(y))) for k, f in budgets.items()), key=lambda one: one[1]):
        while interview.n_queries < count and (asked := interview.ask()):
            (a, b), slips = asked.rows, luck.random() < wrong
            if b is None:
                interview.tell(asked, str(luck.choice(kinds[kinds != y[a]]) if slips else y[a]))
            else:
                interview.tell(asked, (y[a] == y[b]) ^ slips)
        labels = interview.labels()
        yield {"budget": name, "groups": labels.max() + 1, **score(y, labels)}


def runs(
    folder: Path, seeds: int, budgets: Budgets, question: str, told: bool = False, wrong: float = 0
) -> pd.DataFrame:
    """Also prints the means. Settings were chosen on every other set, and the rest held out."""
    table = pd.DataFrame(
        {"set": path.stem, "held out": at % 2 != (folder.name == "uea10"), **row}
        for at, path in enumerate(sorted(folder.glob("*.npz")))
        for seed in range(seeds)
        for row in trial(*shuffled(path, seed), seed, budgets, question, told, wrong)
    )
    shown = ["majority_f1" if folder.name == "beats" else "ari", "ri"]
    halves = table.pivot_table(shown[0], "held out", "budget", sort=False)
    halves = halves.rename({False: "tuned on", True: "held out"})
    means = pd.concat([table.groupby("budget", sort=False)[shown].mean().T, halves])
    print(f"\n{folder.name}: {question} questions, {told=}, {wrong=}\n{means.round(3)}", flush=True)
    return table


def full(table: pd.DataFrame, measure: str = "ari", budget: str = "full") -> float:
    return table[table["budget"] == budget][measure].mean()


def groups(data: Path, seeds: int, targets: Targets) -> None:
    tables = {}
    for name, least in {"ucr18": 0.815, "ucr15": 0.87, "uea10": 0.845, "many6": 0.61}.items():
        tables[name] = runs(data / name, seeds, USUAL, "group")
        targets.check(f"{name}: ARI", full(tables[name]), at_least=least)
    beats = runs(data / "beats", seeds, BEATS, "group")
    targets.check("beats: macro-F1", full(beats, "majority_f1"), at_least=0.885)
    careless = runs(data / "ucr15", seeds, {"full": USUAL["full"]}, "group", wrong=0.1)
    targets.check("ucr15: ARI lost to wrong answers", full(tables["ucr15"]) - full(careless), 0.06)


def pairs(data: Path, seeds: int, targets: Targets) -> None:
    published = runs(data / "ucr18", seeds, PUBLISHED, "pair", told=True)
    targets.check("ucr18: RI at 10%", full(published, "ri"), at_least=0.885)
    targets.check("ucr18: RI at 2%", full(published, "ri", "2%"), at_least=0.8)
    careless = runs(data / "ucr18", seeds, {"full": PUBLISHED["full"]}, "pair", True, 0.1)
    targets.check("ucr18: RI, a tenth of the answers wrong", full(careless, "ri"), at_least=0.84)
    budgets = {name: USUAL[name] for name in ("10", "full")}
    for told in True, False:
        least = {"ucr15": 0.8, "uea10": 0.72, "many6": 0.47} if told else {"many6": 0.43}
        tables = {
            name: runs(data / name, seeds, budgets, "pair", told)
            for name in ("ucr15", "uea10", "many6")
        }
        for name in least:
            targets.check(f"{name}: ARI, {told=}", full(tables[name]), at_least=least[name])


def slips(data: Path, seeds: int, targets: Targets) -> None:
    """With 30 answers, on sine waves and on real sets that so many true answers make perfect."""
    sources = {
        "sine waves": [partial(sine_waves, n_kinds) for n_kinds in (2, 3, 4, 5)],
        "real sets": [partial(shuffled, data / f"{name}.npz") for name in PLAINLY_APART],
    }
    for (source, makers), wrong in product(sources.items(), (0.05, 0.2)):
        is_overruled = []
        for make, seed in product(makers, range(seeds)):
            X, y = make(seed)
            luck, slipped = np.random.default_rng([seed, *X.shape]), []
            model = default_model(30, n_clusters="auto", question="group", random_state=seed)
            interview = Interview(model, X)
            while asked := interview.ask():
                said = y[row := asked.rows[0]]
                if luck.random() < wrong:
                    said = luck.choice(np.setdiff1d(y, said))
                    slipped.append(row)
                interview.tell(asked, str(said))
            model = interview.finish()
            is_overruled += [model.cluster_names_[model.labels_[r]] == str(y[r]) for r in slipped]
        what = f"{source}: of {len(is_overruled)} slips at {wrong:.0%} wrong names, overruled"
        targets.check(what, np.mean(is_overruled), at_least=0.7)


def grid(data: Path, seeds: int, targets: Targets) -> None:
    """A search over σ and δ, with group questions about a tenth of the series."""
    rows, usual = [], default_model()
    for path, seed in product(sorted((data / "ucr15").glob("*.npz")), range(seeds)):
        (X, y), found = shuffled(path, seed), []
        everyone = np.arange(len(y))
        GridSearchCV(
            default_model(n_clusters="auto", question="group", random_state=seed),
            GRID,
            scoring=lambda model, X, y, found=found: found.append((model, model.predict(X))) or 0,
            cv=[(everyone, everyone)],
            refit=False,
        ).fit(X, y)
        cells = {(model.sigma, model.delta): labels for model, labels in found}
        for (sigma, delta), labels in cells.items():
            changed = (labels != cells[usual.sigma, usual.delta]).any()
            cell = {"set": path.stem, "σ": sigma, "δ": delta, "changed": changed}
            rows.append(cell | score(y, labels))
    table = pd.DataFrame(rows)
    means = table.pivot_table("ari", "σ", "δ")
    print(means.round(3))
    at_default = means.loc[usual.sigma, usual.delta]
    targets.check(
        "the best cell's ARI, less the default's", means.max(axis=None) - at_default, 0.01
    )
    targets.check("ARI lost at σ = 1", at_default - means.loc[1].max(), at_least=0.02)
    table = table[table.groupby("set")["ari"].transform("median") < 0.995]
    for name, line in {"σ": table["δ"] == usual.delta, "δ": table["σ"] == usual.sigma}.items():
        changes = table[line & (table["σ"] < 1)].groupby(["set", name])["changed"].mean()
        share = (changes.groupby("set").max() > 0.5).mean()
        targets.check(
            f"imperfect sets whose labels {name} changes, most seeds", share, at_least=0.5
        )


def large(data: Path, seeds: int, targets: Targets) -> None:
    def results(size: int | None, count: int, question: str, seeds: int) -> pd.DataFrame:
        found = []
        for seed in range(seeds):
            X, y = (part[:size] for part in shuffled(data / "large" / "Crop.npz", seed))
            found += trial(X, y, seed, {"": lambda n: count}, question, False, 0)
        print(pd.DataFrame(found)[["ari", "groups"]].T.round(3))
        return pd.DataFrame(found)

    ari = results(None, 500, "group", seeds)["ari"].mean()
    targets.check("Crop: ARI from 500 group answers", ari, at_least=0.55)
    counts = results(4000, 1000, "pair", 2 * seeds)["groups"]
    targets.check("4,000 of Crop, 1,000 pair answers: fewest groups", counts.min(), at_least=20)
    targets.check("4,000 of Crop, 1,000 pair answers: most groups", counts.max(), 32)


def many_answers(data: Path, seeds: int, targets: Targets) -> None:
    X, y = (part[:5000] for part in shuffled(data / "large" / "Crop.npz", 0))
    model = default_model(1500, n_clusters="auto")
    warm_up()
    with tempfile.TemporaryDirectory() as folder:
        interview = Interview(model, X, log=Path(folder, "answers.db"))
        first = seconds(interview.ask)
        waits = answer_waits(interview, y)
        model.set_params(budget=None)
        interview = Interview(model, X, log=Path(folder, "answers.db"))
        targets.check("resuming / the first question", seconds(interview.ask) / first, 3)
        a, b, same = interview.answers()[5]
        correcting = seconds(lambda: (interview.correct(a, b, not same), interview.progress()))
    targets.check("correcting an early answer, s", correcting, 1)
    targets.check(f"the longest wait (median {np.median(waits):.3f}), s", max(waits), 0.2)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (groups, pairs, slips, grid, large, many_answers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seeds", type=int, default=5)
    options, targets = parser.parse_intermixed_args(), Targets()
    warnings.simplefilter("ignore")  # that the answers show fewer kinds than were given
    for part in options.parts:
        parts[part](options.data, options.seeds, targets)
    sys.exit(targets.missed)
