"""Time and peak memory of `read_series` on large files, beside their library's own read.

    python benchmarks/readers.py [--megabytes 200] [--cases long,wide,edf]

Each read runs in a fresh process. The exit status is 1 if a CSV file misses a target.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import devices
import duckdb

MAX_TIME_RATIO = 2.0  # CPU time, to that of the library call
MAX_MEMORY_RATIO = 4.0  # peak memory of the whole process, to the file's size

_STEPS = 2880
_VALUE = "round((hash(i, {}) % 100000) / 1000, 3)"
_STAMP = "TIMESTAMP '2024-01-01' + to_minutes(15 * ({}))"


def _long(series: str, step: str) -> str:
    return f"'meter' || ({series}) AS meter, {_STAMP.format(step)} AS time, {_VALUE.format(0)} kwh"


def _values(count: int, prefix: str) -> str:
    return ", ".join(f"{_VALUE.format(n)} AS {prefix}{n}" for n in range(count))


# The columns of row i of n, and about how many bytes a row takes.
CASES = {
    "long": (_long(f"i // {_STEPS}", f"i % {_STEPS}"), 36),
    "long-by-time": (_long("i % 2000", "i // 2000"), 36),
    "european": (
        f"""'meter' || (i // {_STEPS}) AS meter,
        strftime({_STAMP.format(f"i % {_STEPS}")}, '%d/%m/%Y %H:%M') AS time,
        replace({_VALUE.format(0)}::VARCHAR, '.', ',') AS kwh""",
        33,
    ),
    "wide": (f"'meter' || i AS meter, {_values(96, 't')}", 660),
    "columns": (f"{_STAMP.format('i')} AS time, {_values(10, 'meter')}", 88),
}


def write(case: str, path: Path, megabytes: float) -> None:
    if case in devices.FORMATS:
        return devices.write(case, path, megabytes)
    columns, row_bytes = CASES[case]
    n_rows = int(megabytes * 1e6 / row_bytes)
    rows = duckdb.sql(f"SELECT {columns} FROM range({n_rows}) AS rows(i)")
    rows.write_csv(str(path), sep=";" if case == "european" else ",")


def measure(reader: str, path: str) -> None:
    from datc.readers import read_series  # for both readers, so that imports weigh the same

    own_read = devices.own_read(case) if (case := Path(path).stem) in devices.FORMATS else None
    start = time.process_time()
    if reader == "datc":
        read_series(path, quiet=True)
    elif own_read:
        own_read(path)
    elif case == "european":
        duckdb.read_csv(path, decimal=",", timestamp_format="%d/%m/%Y %H:%M").df()
    else:
        duckdb.read_csv(path).df()
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(json.dumps([seconds, peak * (1 if sys.platform == "darwin" else 1024)]))


def run(*arguments: object) -> str:
    command = [sys.executable, __file__, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=200)
    parser.add_argument("--cases", default=",".join([*CASES, *devices.FORMATS]))
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run counts")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    parser.add_argument("--write", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        measure(*arguments.measure)
        return 0
    if arguments.write:
        write(arguments.cases, Path(arguments.write), arguments.megabytes)
        return 0

    print("case            MB library s  datc s  time ratio peak / library's  peak / file")
    missed = False
    for case in arguments.cases.split(","):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, case + devices.FORMATS.get(case, [".csv"])[0])
            # A child process inherits its parent's peak memory, so the parent stays small.
            run("--write", path, "--cases", case, "--megabytes", arguments.megabytes)
            size = sum(each.stat().st_size for each in Path(folder).rglob("*"))
            rounds = [
                [json.loads(run("--measure", reader, path)) for reader in ("library", "datc")]
                for _ in range(arguments.repeats)
            ]
        (bare, bare_peak), (ours, peak) = map(min, zip(*rounds, strict=True))
        print(
            f"{case:13}{size / 1e6:5.0f}{bare:10.2f}{ours:8.2f}{ours / bare:12.2f}"
            f"{peak / bare_peak:17.2f}{peak / size:13.2f}"
        )
        if case in CASES:
            missed |= ours / bare > MAX_TIME_RATIO or peak / size > MAX_MEMORY_RATIO
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
