"""A GPU against two CPU threads: speed on 100,000 series, and accuracy on labelled sets.

    python benchmarks/gpu.py [DATA/ucr18]

The exit status is 1 if a target is missed.
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
import torch
from accuracy import shuffled
from sklearn.metrics import adjusted_rand_score
from support import Targets, default_model, make_series, seconds, warm_up


def fit_seconds(device: str) -> float:
    warm_up(device=device)
    return seconds(default_model(300, device=device).fit, *make_series(100_000, 128))


def mean_ari(folder: Path, device: str) -> float:
    found = []
    for path, seed in product(sorted(folder.glob("*.npz")), range(5)):
        X, y = shuffled(path, seed)
        model = default_model(n_clusters=y.max() + 1, random_state=seed, device=device)
        found.append(adjusted_rand_score(y, model.fit(X, y).labels_))
    return float(np.mean(found))


if __name__ == "__main__":
    if not torch.cuda.is_available():
        print("Skipped: torch sees no GPU.")
        sys.exit()
    torch.set_num_threads(2)
    targets, cpu, gpu = Targets(), fit_seconds("cpu"), fit_seconds("cuda")
    targets.check(
        f"fit on the CPU ({cpu:.0f} s) / on the GPU ({gpu:.1f} s)", cpu / gpu, at_least=20
    )
    for folder in sys.argv[1:]:
        cpu, gpu = mean_ari(Path(folder), "cpu"), mean_ari(Path(folder), "cuda")
        targets.check(f"ARI on the GPU ({gpu:.3f}), from that on the CPU", abs(gpu - cpu), 0.01)
    sys.exit(targets.missed)
