"""Whether the reported accuracy can be trusted: without checks, with them, and as a rule to stop.

    python benchmarks/honesty.py DATA [--seeds 5] [--question group] [intervals strains stops terms]

DATA has the folders sources, ucr15, uea10, many6, beats and recordings. The true accuracy matches
clusters to kinds one to one. `terms` fits the default model's ACCURACY_TERMS, on every other set.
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
from scipy.optimize import linear_sum_assignment, minimize
from support import Case, Targets, cases, default_model

from datc import Interview

FOLDERS = "sources", "ucr15", "uea10", "many6", "beats", "recordings"


class Trial:
    """An interview whose answers come from a case's labels, and are unsure where it has none."""

    def __init__(self, case: Case, seed: int, question: str, **params: Any) -> None:
        settings = {"n_clusters": "auto", "question": question, "random_state": seed, **params}
        model = default_model(settings.pop("budget", None), **settings)
        self.case, self.y, self.told = case, case.y, case.y
        self.interview = Interview(model, case.X, sources=case.sources)

    def tell(self, question: Any) -> None:
        a, b = (None if row is None else self.told[row] for row in question.rows)
        said = None if -1 in (a, b) else str(a) if b is None else bool(a == b)
        self.interview.tell(question, said)

    def answer_up_to(self, count: float) -> None:
        while self.interview.n_queries < count and (question := self.interview.ask()):
            self.tell(question)

    def check(self, count: int) -> None:
        for question in self.interview.checks(count):
            self.tell(question)

    def is_right(self) -> np.ndarray:
        labels, known = self.interview.labels(), self.y >= 0
        table = np.zeros((max(self.y.max(), labels.max()) + 1,) * 2)
        np.add.at(table, (labels[known], self.y[known]), 1)
        return linear_sum_assignment(table, maximize=True)[1][labels] == self.y

    def score(self, when: object) -> dict[str, Any]:
        right, known, progress = self.is_right(), self.y >= 0, self.interview.progress()
        truth, (low, high) = right[known].mean(), progress.accuracy_interval or (0, 1)
        labels, confidence = self.interview.labels()[known], self.interview.confidence()[known]
        bins = np.minimum(confidence * 10, 9).astype(int)
        rated = (one for one in self.interview.groups() if one.accuracy_interval)
        ends = ((right[known][labels == one.cluster], one.accuracy_interval[0]) for one in rated)
        return {
            "folder": self.case.folder,
            "set": self.case.name,
            "when": str(when),
            "truth": truth,
            "low": low,
            "holds": truth >= low - 1e-9,
            "width": high - low,
            "error": abs((progress.accuracy or 0.5) - truth),
            "groups hold": np.mean([own.mean() >= end - 1e-9 for own, end in ends if len(own)]),
            "calibration": np.abs(np.bincount(bins, confidence - right[known])).sum() / known.sum(),
            "answers": progress.n_queries - progress.n_checks,
            "checks": progress.n_checks,
            "enough": progress.is_enough,
        }


def each_case(given: argparse.Namespace) -> Iterator[tuple[Case, int]]:
    for seed in range(given.seeds):
        for folder in given.folders:
            yield from ((case, seed) for case in cases(given.data / folder, seed))


def report(table: pd.DataFrame, targets: Targets) -> None:
    shown = ["truth", "low", "holds", "width", "error", "groups hold", "calibration"]
    print(table.groupby("when", sort=False)[shown].mean().round(3), flush=True)
    for when, own in table.groupby("when", sort=False):
        targets.check(f"{when}: the low end holds", own["holds"].mean(), at_least=0.93)
        worst = own.groupby("set")["holds"].mean().sort_values()
        if "checks" not in when:
            targets.check(f"{when}: on {worst.index[0]}", worst.iloc[0], at_least=0.8)


def intervals(given: argparse.Namespace, targets: Targets) -> pd.DataFrame:
    rows = []
    for case, seed in each_case(given):
        trial = Trial(case, seed, given.question)
        counts = {"2": 2, "10": 10, "30": 30, "full": case.budget}
        for name in sorted(counts, key=counts.__getitem__):
            trial.answer_up_to(counts[name])
            rows.append(trial.score(f"{name} answers"))
        trial.check(60)
        rows.append(trial.score("60 checks"))
    report(table := pd.DataFrame(rows), targets)
    checked = table[table["when"] == "60 checks"]
    print(checked.groupby("folder")[["holds", "width"]].mean().round(3))
    targets.check("60 checks: width of the interval", checked["width"].mean(), 0.13)
    return table


def strains(given: argparse.Namespace, targets: Targets) -> pd.DataFrame:
    """Without checks: unsure answers, corrections in bulk, and kinds that no view tells apart."""
    rows = []
    for case, seed in each_case(given):
        luck, trial = np.random.default_rng(seed), Trial(case, seed, given.question)
        trial.told = np.where(luck.random(len(case.y)) < 0.3, -1, case.y)
        trial.answer_up_to(30)
        rows.append(trial.score("30% unsure"))

        interview, right = trial.interview, trial.is_right()
        largest = max(interview.groups(), key=lambda group: group.size)
        interview.assign(interview.ids[right & (interview.labels() == largest.cluster)], largest)
        rows.append(trial.score("a group confirmed"))

        trial = Trial(case._replace(y=luck.permutation(case.y)), seed, given.question)
        for count in 10, 30:
            trial.answer_up_to(count)
            rows.append(trial.score(f"shuffled labels, {count} answers"))
    report(table := pd.DataFrame(rows), targets)
    return table


def stops(given: argparse.Namespace, targets: Targets) -> pd.DataFrame:
    """Ask and check as advised, and stop at the first "Enough", or after 150 answers in all."""
    rows = []
    for case, seed in each_case(given):
        trial = Trial(case, seed, given.question, budget=150, target_accuracy=0.9)
        trial.answer_up_to(np.inf)
        plain = Trial(case, seed, given.question)
        plain.answer_up_to(case.budget)
        rows.append(trial.score("stop") | {"reached": plain.is_right()[case.y >= 0].mean()})
    table = pd.DataFrame(rows)
    stopped = table[table["enough"]]
    easy = table[table.groupby("set")["reached"].transform("mean") >= 0.95]
    print(f"{len(stopped)} of {len(table)} stop; {easy['set'].nunique()} reach 0.95 in budget")
    targets.check("stops with an accuracy under 0.9", (stopped["truth"] < 0.9).mean(), 0.05)
    targets.check("sets that reach 0.95: median answers", easy["answers"].median(), 20)
    targets.check("sets that reach 0.95: median checks", easy["checks"].median(), 30)
    return table


def terms(given: argparse.Namespace, targets: Targets) -> None:
    """A logistic regression of the share of right labels, by names and by pairs."""
    seen, shares = [], []
    for case, seed in each_case(given):
        if case.is_held_out:
            continue
        told = len(set(case.y) - {-1}) if seed % 2 else "auto"
        for trial in Trial(case, seed, "group"), Trial(case, seed, "pair", n_clusters=told):
            for count in sorted({2, 5, 10, 20, 30, case.budget}):
                trial.answer_up_to(count)
                snapshot = trial.interview.snapshot()
                model, is_open = snapshot.labelling.posterior, snapshot.checking.placed.is_open
                if len(model.centres) > 1 and (is_open := is_open & (trial.y >= 0)).any():
                    seen.append(model.calibration.terms)
                    shares.append(trial.is_right()[is_open].mean())
    X, y = np.array(seen), np.array(shares)
    best = minimize(lambda w: (np.logaddexp(0, X @ w) - y * (X @ w)).mean(), np.zeros(X.shape[1]))
    print("ACCURACY_TERMS =", ", ".join(f"{weight:.2f}" for weight in best.x))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (intervals, strains, stops, terms)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts)[:-1])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--question", choices=["group", "pair"], default="group")
    parser.add_argument("--folders", nargs="+", default=FOLDERS)
    options, targets = parser.parse_intermixed_args(), Targets()
    warnings.simplefilter("ignore")  # that the answers show fewer kinds than were given
    for part in options.parts:
        parts[part](options, targets)
    sys.exit(targets.missed)
