"""A GPU against two CPU threads: speed on 100,000 series, and accuracy on labelled sets.

    python benchmarks/gpu.py [DATA/ucr18]

Without a GPU, it measures with the tests' stand-in how much of that fit would stay on the host.
The exit status is 1 if a target is missed.
"""

import os
import sys
import time
from itertools import product
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import torch
from accuracy import shuffled
from sklearn.metrics import adjusted_rand_score
from support import Targets, default_model, in_fresh_process, make_series, seconds, warm_up


def fit_seconds(device: str) -> float:
    warm_up(device=device)
    return seconds(default_model(300, device=device).fit, *make_series(100_000, 128))


def host_seconds() -> float:
    """All of a fit but its operations on the device, with what it costs to call them."""
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from pretended_gpu import PretendedGPU

    class Timed(PretendedGPU):
        seconds = 0.0

        def __torch_function__(self, *call: Any, **more: Any) -> Any:
            before, start = self.n_operations, time.process_time()
            result = super().__torch_function__(*call, **more)
            self.seconds += (self.n_operations > before) * (time.process_time() - start)
            return result

    X, y = make_series(100_000, 128)
    default_model(10).set_params(encoder__pool_size=50).fit(*make_series(60, 32))  # the imports
    with mock.patch("torch.cuda.device_count", return_value=1), Timed() as gpu:
        start = time.process_time()
        default_model(300, device="cuda").fit(X, y)
        return time.process_time() - start - gpu.seconds


def mean_ari(folder: Path, device: str) -> float:
    found = []
    for path, seed in product(sorted(folder.glob("*.npz")), range(5)):
        X, y = shuffled(path, seed)
        model = default_model(n_clusters=y.max() + 1, random_state=seed, device=device)
        found.append(adjusted_rand_score(y, model.fit(X, y).labels_))
    return float(np.mean(found))


if __name__ == "__main__":
    if not torch.cuda.is_available():
        # Memory is kept, or freeing the stand-in's large tensors would count for the host.
        os.environ |= {"OMP_NUM_THREADS": "1", "MALLOC_MMAP_MAX_": "0"}
        os.environ["MALLOC_TRIM_THRESHOLD_"] = str(2**36)
        targets, whole = Targets(), in_fresh_process(fit_seconds, "cpu")[0]
        host = in_fresh_process(host_seconds)[0]
        targets.check(f"share of the fit ({whole:.0f} s) on the host", host / whole, 0.03)
        sys.exit(targets.missed)
    torch.set_num_threads(2)
    targets, cpu, gpu = Targets(), fit_seconds("cpu"), fit_seconds("cuda")
    targets.check(
        f"fit on the CPU ({cpu:.0f} s) / on the GPU ({gpu:.1f} s)", cpu / gpu, at_least=20
    )
    for folder in sys.argv[1:]:
        cpu, gpu = mean_ari(Path(folder), "cpu"), mean_ari(Path(folder), "cuda")
        targets.check(f"ARI on the GPU ({gpu:.3f}), from that on the CPU", abs(gpu - cpu), 0.01)
    sys.exit(targets.missed)
