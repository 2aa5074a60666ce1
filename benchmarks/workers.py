"""Two local workers against one, on a machine with two idle cores.

    python benchmarks/workers.py [SEEDS]

The wall time includes starting the workers, each of which imports torch.
"""

import sys
import time

from datc.benchmark import compare, load_datasets


def main(seeds: int) -> None:
    data = load_datasets(["GunPoint", "ItalyPowerDemand"])
    seconds, scores = {}, {}
    for workers in (1, 2):
        began = time.perf_counter()
        runs = compare(data, ["paper", "dec"], seeds=seeds, n_jobs=workers).runs
        seconds[workers], scores[workers] = time.perf_counter() - began, runs["ri"]
        print(f"{len(runs)} runs, {workers} at a time: {seconds[workers]:.1f} s", flush=True)
    same = "the same" if scores[1].equals(scores[2]) else "DIFFERENT"
    print(f"Two workers are {seconds[1] / seconds[2]:.2f} times as fast, with {same} scores.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 4)
