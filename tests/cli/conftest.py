import csv
import shlex
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from datc import DeepActiveTimeSeriesClustering, Interview, read_series
from datc.cli import main


@pytest.fixture
def datc(tmp_path, monkeypatch, capsys):
    """Run a command line in an empty folder. `rows` is labels.csv, if there is one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DATC_TRACEBACK", raising=False)

    def run(line):
        capsys.readouterr()
        status = main(shlex.split(line))
        out, err = capsys.readouterr()
        rows = None
        if Path("labels.csv").is_file():
            with open("labels.csv", encoding="utf-8-sig", newline="") as file:
                rows = list(csv.DictReader(file))
        return SimpleNamespace(status=status, out=out, err=err, rows=rows)

    return run


@pytest.fixture
def waves(datc):
    """waves.csv: slow and fast waves in turn, with ids that count down from 023."""
    kinds = np.arange(24) % 2
    noise = np.random.default_rng(0).normal(0, 0.1, (24, 24))
    X = np.sin(np.outer(1 + 2 * kinds, np.linspace(0, 6, 24))) + noise
    table = pd.DataFrame(X.round(3), pd.Index([f"{23 - i:03d}" for i in range(24)], name="id"))
    table = table.add_prefix("t")
    table.to_csv("waves.csv")
    return table


@pytest.fixture
def answered(waves):
    """The interview in which a person gave six answers, kept in waves.answers.db."""
    model = DeepActiveTimeSeriesClustering(budget=6, random_state=0)
    data = read_series("waves.csv", quiet=True)
    interview = Interview(model, data, log="waves.answers.db", who="person")
    while question := interview.ask():
        interview.tell(question, ("slow", "fast")[question.rows[0] % 2])
    return interview


@pytest.fixture
def write_meters(datc):
    """Writes days of meters in Tokyo, stamped in UTC. Each has its peak at the hour given."""

    def write(path, peaks, step="h", days=8, seed=0):
        times = pd.date_range("2024-01-01", f"2024-01-{1 + days}", freq=step, tz="Asia/Tokyo")[:-1]
        hours, rng = np.asarray(times.hour + times.minute / 60), np.random.default_rng(seed)
        stamps = times.tz_convert("UTC").strftime("%Y-%m-%dT%H:%M:%SZ")
        meters = []
        for name, peak in peaks.items():
            peaks_at = peak + rng.normal(0, 0.7, days).repeat(len(hours) // days)
            power = 1 + np.exp(-((hours - peaks_at) ** 2) / 8) + rng.normal(0, 0.03, len(hours))
            meters.append(pd.DataFrame({"meter": name, "time": stamps, "kw": power.round(3)}))
        pd.concat(meters).to_csv(path, index=False)

    return write
