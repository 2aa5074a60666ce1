"""Stretches and beats from long recordings: accuracy for a number of answers, time and memory.

    python benchmarks/recordings.py stretches FOLDER [--question pair] [--least WINDOWS]
    python benchmarks/recordings.py beats mitdb/100.hea:A mitdb/200.hea:V
    python benchmarks/recordings.py scale

Each `.npz` in FOLDER has `X` of shape (steps, channels), `y` (-1 where unlabelled) and `recording`
for each step, and the `window` to use.
"""

import argparse
import multiprocessing
import time
from pathlib import Path

import numpy as np
import psutil
from sklearn.metrics import adjusted_rand_score, f1_score
from support import labelled_windows

import datc

TOLERANCE = 0.15  # seconds between a peak and its annotation, as in ANSI/AAMI EC57
STEPS_A_DAY = 24 * 3600 * 50


def fit(data, labels, budget, seed, question="group", min_duration=None):
    """The answers come from `labels`, where None is "unsure"."""
    label_of = dict(zip(data.ids, labels, strict=True))

    def oracle(a, b=None):
        if b is None:
            return label_of[a.id]
        return (
            None if None in (label_of[a.id], label_of[b.id]) else label_of[a.id] == label_of[b.id]
        )

    model = datc.DeepActiveTimeSeriesClustering(
        oracle=oracle, budget=budget, question=question, random_state=seed, verbose=False
    )
    return model.set_params(min_duration=min_duration).fit(data)


def score_stretches(path, seed, question, least):
    """ARI over the labelled steps, and the stretches found among them for each true one."""
    data, told, truths = labelled_windows(path)
    y, edges = np.concatenate(truths), np.cumsum(list(map(len, truths)))[:-1]
    labels = [None if label < 0 else f"kind {label}" for label in told]
    model = fit(
        data, labels, 50 if len(edges) else 20, seed, question, round(least * data.X.shape[2])
    )
    found, offsets = np.full(len(y), -1), np.append(0, edges)
    for row in model.segments_.itertuples():
        found[offsets[row.recording] :][row.start : row.end] = row.cluster
    found, y = found[y >= 0], y[y >= 0]
    n_found, n_true = (1 + np.count_nonzero(np.diff(each)) for each in (found, y))
    return adjusted_rand_score(y, found), n_found / n_true


def stretches(given):
    table = []
    for path in sorted(given.folder.glob("*.npz")):
        runs = [
            score_stretches(path, seed, given.question, given.least) for seed in range(given.seeds)
        ]
        table.append(np.mean(runs, axis=0))
        print(
            "{:12} ARI {:.3f}, {:.2f} stretches for each".format(path.stem, *table[-1]), flush=True
        )
    print("{:12} ARI {:.3f}, {:.2f} stretches for each".format("mean", *np.mean(table, axis=0)))


def beats(given):
    for path, _, symbol in (record.rpartition(":") for record in given.records):
        data = datc.read_series(path, at="peaks", quiet=True)
        peaks, (steps, symbols) = data.windows.events, data.windows.source.annotations[0]
        nearest = np.searchsorted((peaks[1:] + peaks[:-1]) / 2, steps)
        is_found = np.abs(peaks[nearest] - steps) <= TOLERANCE * data.times.rate
        labels = np.full(len(peaks), None, object)
        labels[nearest[is_found]] = symbols[is_found]
        is_false = np.equal(labels, None)
        # A beat that was not found counts as one that was missed.
        truth = np.append(labels == symbol, symbols[~is_found] == symbol)
        scores = []
        for seed in range(given.seeds):
            model = fit(data, labels, 50, seed)
            called = np.array([*model.cluster_names_, None])[model.labels_] == symbol
            scores.append(f1_score(truth, np.pad(called, (0, len(truth) - len(called)))))
        print(
            f"{Path(path).stem}: found {np.mean(~is_false) * len(peaks) / len(steps):.2%} of "
            f"{len(steps):,} beats, {is_false.mean():.2%} false; F1 of {symbol} "
            f"{np.mean(scores):.3f} (from {min(scores):.3f})",
            flush=True,
        )


def label_days(days):
    """Four made-up activities of a minute each, in six channels at 50 Hz."""
    rng = np.random.default_rng(0)
    waves = np.sin(np.arange(3000) * rng.uniform(0.05, 0.6, (4, 6, 1)))  # for any length
    kinds = rng.integers(4, size=round(days * STEPS_A_DAY / 3000))
    X = rng.standard_normal((6, len(kinds), 3000), np.float32)
    for minute, kind in enumerate(kinds):
        X[:, minute] += waves[kind]
    started = time.process_time()
    data = datc.cut_windows(X.reshape(6, -1), 128, 32)
    labels = kinds[((data.windows.starts + 64) // 3000).clip(max=len(kinds) - 1)]
    model = datc.DeepActiveTimeSeriesClustering(
        oracle="labels", budget=50, question="group", random_state=0, verbose=False
    )
    n_stretches = len(model.fit(data, labels).segments_)
    seconds = time.process_time() - started
    print(
        f"{days:g} days: {len(data):,} windows, {seconds:.0f} s of CPU, ARI "
        f"{adjusted_rand_score(labels, model.labels_):.3f}, {n_stretches:,} stretches for "
        f"{1 + np.count_nonzero(np.diff(kinds)):,}",
        flush=True,
    )


def scale(given):
    for days in given.days:
        worker = multiprocessing.get_context("spawn").Process(target=label_days, args=(days,))
        worker.start()
        process, peak = psutil.Process(worker.pid), 0
        while worker.is_alive():
            peak = max(peak, process.memory_info().rss)
            worker.join(0.05)
        print(f"  {peak / 1e9:.2f} GB at most")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seeds", type=int, default=5)
    commands = parser.add_subparsers(required=True)
    parsers = {run: commands.add_parser(run.__name__) for run in (stretches, beats, scale)}
    for run, command in parsers.items():
        command.set_defaults(run=run)
    parsers[stretches].add_argument("folder", type=Path)
    parsers[stretches].add_argument("--question", choices=["group", "pair"], default="group")
    parsers[stretches].add_argument(
        "--least", type=float, default=0, help="min_duration in windows"
    )
    parsers[beats].add_argument("records", nargs="+", metavar="RECORD:SYMBOL")
    parsers[scale].add_argument("--days", type=float, nargs="+", default=[1, 10])
    given = parser.parse_args()
    given.run(given)


if __name__ == "__main__":
    main()
