"""`datc benchmark`."""

import numpy as np
import pandas as pd
import pytest
from baselines.support import shapes

from datc.cli import main


@pytest.fixture(autouse=True)
def in_a_folder_with_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = shapes()
    np.savez("shapes.npz", X=X, y=y, n_train=18)


@pytest.mark.parametrize(
    "words",
    [
        "shapes.npz --methods datc kmeans --budgets 3 20% --seeds 1",
        "shapes.npz --methods=datc kmeans --budgets 3 --budgets 20% --seeds 1",
        "--seeds 1 --budgets 3,20% --methods datc,kmeans shapes.npz",
    ],
)
def test_lists_may_be_written_with_spaces_commas_or_repeats(words, capsys):
    assert main(["benchmark", *words.split()]) == 0
    runs = pd.read_csv("benchmark/runs.csv")
    assert runs[["method", "questions"]].to_numpy().tolist() == [
        ["datc", 3],
        ["datc", 6],
        ["kmeans", 0],
    ]
    printed = capsys.readouterr()
    assert "| datc, budget 20% |" in printed.out
    assert "[3/3] shapes, kmeans, seed 0: RI 1.000" in printed.err


def test_a_second_call_runs_nothing_and_prints_the_same(capsys):
    words = ["benchmark", "shapes.npz", "--methods", "kmeans", "--score", "nmi", "--out", "a/b"]
    main(words)
    first = capsys.readouterr()
    main(words)
    assert "[1/3]" in first.err
    assert capsys.readouterr() == (first.out, "")


def test_a_failed_run_is_shown_and_sets_the_exit_status(capsys):
    words = "shapes.npz --methods kmeans DBSCAN --protocol train-test --seeds 1"
    assert main(["benchmark", *words.split()]) == 1
    printed = capsys.readouterr()
    assert "1 of 1 failed" in printed.out
    assert "FAILED. TypeError: DBSCAN has no predict" in printed.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("shape.npz", "no file, folder"),
        ("shapes.npz --score rand", "Use ri, ari"),
        ("shapes.npz --score auc", "no data set has two"),
        ("shapes.npz --out shapes.npz", "is a file"),
    ],
)
def test_a_mistake_is_one_line(words, message, capsys):
    assert main(["benchmark", *words.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
