"""How soon the commands start, and whether `datc predict` streams.

    python benchmarks/commands.py [start streaming]

Times are CPU seconds on one thread, the least of three runs, against `import torch` beside them.
The exit status is 1 if a target is missed.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from support import Targets, in_fresh_process, make_series

DATC = (sys.executable, "-m", "datc")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
N_DAYS, STEPS_A_DAY = 100, 48


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def usage(
    folder: Path, *command: str, until: Callable[[subprocess.Popen], None] | None = None
) -> Usage:
    """Of a command that runs to its end, or that is killed once `until` returns."""
    process = subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | ONE_THREAD,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE if until else subprocess.DEVNULL,
        text=True,
    )
    if until:
        try:
            until(process)
        finally:
            process.kill()
    _, status, used = os.wait4(process.pid, 0)
    if status and not until:
        raise subprocess.CalledProcessError(status, command)
    kilobytes = used.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Usage(used.ru_utime + used.ru_stime, kilobytes * 1024 / 1e6)


def _first_question(process: subprocess.Popen) -> None:
    address = re.search(r"http://\S+", process.stderr.readline())[0]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    while b'"question":{' not in direct.open(f"{address}news").read():
        time.sleep(0.2)


def _write_rows(path: Path, n: int, length: int) -> None:
    import duckdb
    import pandas as pd

    table = pd.DataFrame(make_series(n, length)[0][:, 0].round(3)).add_prefix("t")
    duckdb.from_df(table).write_csv(str(path))


def _write_readings(path: Path, n: int, length: int) -> None:
    """Meters with 100 days each, sorted by time, so that every meter's rows span the file."""
    import duckdb
    import numpy as np
    import pandas as pd

    values = make_series(n, length)[0].reshape(n // N_DAYS, -1).T.round(3)
    steps, meters = np.indices(values.shape, np.int32).reshape(2, -1)
    times = pd.date_range("2024-01-01", periods=len(values), freq="30min")
    table = pd.DataFrame({"meter": meters, "time": times[steps], "kwh": values.ravel()})
    duckdb.from_df(table).write_csv(str(path))


def start(folder: Path, targets: Targets) -> None:
    for n in 200, 5000:
        in_fresh_process(_write_rows, folder / f"{n}.csv", n, 128)

    def least(*command: str, until: Callable[[subprocess.Popen], None] | None = None) -> float:
        return min(usage(folder, *command, until=until).seconds for _ in range(3))

    torch = least(sys.executable, "-c", "import torch")
    cluster = least(*DATC, "cluster", "200.csv")
    first = least(*DATC, "label", "5000.csv", "--no-browser", until=_first_question)
    against = f"against import torch ({torch:.2f} s)"
    targets.check(f"datc cluster on 200 series, {against}", cluster / torch, at_most=2)
    targets.check(f"First question on 5,000 series, {against}", first / torch, at_most=3)


def streaming(folder: Path, targets: Targets) -> None:
    layouts = {"day": (_write_rows, ()), "reading": (_write_readings, ("--window", "1D"))}
    for row, (write, options) in layouts.items():
        in_fresh_process(write, folder / "fit.csv", 1000, STEPS_A_DAY)
        usage(folder, *DATC, "cluster", "fit.csv", *options, "--save", "model.datc")
        found = []
        for n in 50_000, 500_000:
            in_fresh_process(write, folder / "new.csv", n, STEPS_A_DAY)
            found.append(used := usage(folder, *DATC, "predict", "model.datc", "new.csv"))
            size = (folder / "new.csv").stat().st_size / 1e6
            print(
                f"datc predict, {n:,} days, a row per {row}, {size:,.0f} MB: "
                f"{used.seconds:.1f} s, {used.megabytes:.0f} MB"
            )
        few, many = found
        targets.check("Memory with ten times the rows", many.megabytes / few.megabytes, at_most=1.2)
        targets.check("Time with ten times the rows", many.seconds / few.seconds, at_most=12)


if __name__ == "__main__":
    parts, targets = {"start": start, "streaming": streaming}, Targets()
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder), targets)
    sys.exit(targets.missed)
