import csv
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from datc.cli import main


@pytest.fixture
def datc(tmp_path, monkeypatch, capsys):
    """Run a command line in an empty folder. `rows` is labels.csv, if there is one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DATC_TRACEBACK", raising=False)

    def run(line):
        capsys.readouterr()
        status = main(line.split())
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
