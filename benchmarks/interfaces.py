"""CPU seconds and peak memory of every way to call datc, on small, usual and large inputs.

    python benchmarks/interfaces.py [library readers commands baselines]

The series have 128 steps. Each part runs in a fresh process for each size, and its peak memory is
that of the whole part.
"""

import resource
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from support import (
    N_KINDS,
    answer_waits,
    default_model,
    in_fresh_process,
    make_series,
    python_seconds,
    warm_up,
)

SIZES = (200, 2000, 20_000)
BASELINES = ("DEC", "IDEC", "DTC", "DTCR", "SDCN", "MDTC", "AutoCB")
Timings = Iterator[tuple[str, float]]


def _cpu_so_far() -> float:
    whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    return sum(used.ru_utime + used.ru_stime for used in map(resource.getrusage, whose))


def seconds(function: Callable[..., Any], *args: Any, **kwargs: Any) -> float:
    start = _cpu_so_far()
    function(*args, **kwargs)
    return _cpu_so_far() - start


def library(n: int, folder: Path) -> Timings:
    import datc
    from datc.plots import Grouping, write_report

    warm_up()
    X, y = make_series(n, 128)
    model, log, path = default_model(50), folder / "answers.db", folder / "model.datc"
    yield "fit, 50 answers", seconds(model.fit, X, y)
    yield "predict", seconds(model.predict, X)
    yield "transform", seconds(model.transform, X)
    yield "save", seconds(model.save, path)
    yield "load", seconds(datc.load, path)
    interview = datc.Interview(model, X, log=log)
    interview.ask()
    yield "tell and ask, with a log", seconds(answer_waits, interview, y) / interview.n_queries
    yield "resume", seconds(lambda: datc.Interview(default_model(None), X, log=log).ask())
    yield "report", seconds(lambda: write_report(folder / "report.html", Grouping(model, X)))


def _write_files(n: int, folder: Path) -> None:
    import duckdb
    import pandas as pd

    X, y = make_series(n, 128)
    wide = pd.DataFrame(X[:, 0].round(3), pd.Index([f"s{row}" for row in range(n)], name="id"))
    wide.to_csv(folder / "wide.csv")
    wide.to_excel(folder / "wide.xlsx")
    long = wide.rename_axis(columns="time").stack().rename("value").reset_index()
    long.to_csv(
        folder / "long.csv.gz", index=False, compression={"method": "gzip", "compresslevel": 1}
    )
    duckdb.from_df(long).write_parquet(str(folder / "long.parquet"))
    np.savez(folder / "arrays.npz", X=X, y=y)
    lines = [
        f"{','.join(map(str, row))}:{kind}" for row, kind in zip(wide.to_numpy(), y, strict=True)
    ]
    header = (
        "@problemName x\n@timeStamps false\n@univariate true\n@classLabel true 0 1 2 3 4\n@data"
    )
    (folder / "archive.ts").write_text("\n".join([header, *lines]))


def readers(n: int, folder: Path) -> Timings:
    from datc import read_series

    for path in sorted((folder / "files").iterdir()):
        yield f"read {path.name}", min(seconds(read_series, path, quiet=True) for _ in range(2))


def commands(n: int, folder: Path) -> Timings:
    datc = partial(seconds, python_seconds, "-m", "datc")
    files, model, out = folder / "files", folder / "model.datc", folder / "labels.csv"
    yield "datc cluster", datc("cluster", files / "wide.csv", "--out", out, "--save", model)
    yield "datc predict", datc("predict", model, files / "wide.csv", "--out", out)
    options = "--methods", "datc", "--budgets", 50, "--seeds", 1, "--out", folder / "benchmark"
    yield "datc benchmark, one fit", datc("benchmark", files / "arrays.npz", *options)


def baselines(n: int, folder: Path) -> Timings:
    """With 10 steps a phase: what grows with the series is not the steps."""
    import datc.baselines

    warm_up()
    X, _ = make_series(n, 128)
    for name in BASELINES:
        model = getattr(datc.baselines, name)(N_KINDS, random_state=0, verbose=False)
        model.set_params(schedule__pretrain_steps=10, schedule__steps=10)
        yield f"{name}, 20 steps", seconds(model.fit, X)


def _collect(part: Callable[[int, Path], Timings], n: int, folder: Path) -> dict[str, float]:
    return dict(part(n, folder))


def main(names: list[str]) -> None:
    parts = {part.__name__: part for part in (library, readers, commands, baselines)}
    print("| CPU seconds |", *(f"{n:,} series |" for n in SIZES), "\n|---|" + "--:|" * len(SIZES))
    with tempfile.TemporaryDirectory() as root:
        folders = {n: Path(root, str(n)) for n in SIZES}
        for n, folder in folders.items():
            (folder / "files").mkdir(parents=True)
            if not names or {"readers", "commands"} & set(names):
                in_fresh_process(_write_files, n, folder / "files")
        for name in names or parts:
            cells = [in_fresh_process(_collect, parts[name], *size) for size in folders.items()]
            for what in cells[0][0]:
                print(f"| {what} |", *(f"{taken[what]:.2f} |" for taken, _ in cells))
            print(f"| *Peak MB, {name}* |", *(f"*{peak:.0f}* |" for _, peak in cells), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
