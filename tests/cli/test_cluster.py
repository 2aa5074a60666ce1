import codecs
import csv
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from datc import load


def column(run, name):
    return [row[name] for row in run.rows]


def test_a_file_alone_becomes_labels_in_its_own_order(datc, waves):
    run = datc("cluster waves.csv")
    assert run.status == 0
    assert list(run.rows[0]) == ["id", "cluster", "confidence"]
    assert column(run, "id") == list(waves.index)
    assert adjusted_rand_score(np.arange(24) % 2, column(run, "cluster")) == 1
    assert all(0.5 < float(cell) <= 1 for cell in column(run, "confidence"))
    assert "24 series, 1 channel, 24 steps" in run.err
    assert "24 series in 2 clusters" in run.out
    assert {path.name for path in Path().iterdir()} == {"waves.csv", "labels.csv"}


def test_options_reach_the_model(datc, waves):
    datc("cluster waves.csv -k 3 --seed 7 --no-normalize --device cpu --save model.datc")
    model = load("model.datc")
    assert (model.n_clusters, model.random_state, model.normalize) == (3, 7, False)


def test_a_column_answers_and_its_log_is_reused(datc, waves):
    high = np.arange(24) // 2 % 2  # cuts across the shapes
    waves.add(20 * high, axis=0).assign(tariff=high).to_csv("kinds.csv")
    run = datc("cluster kinds.csv -k 2 --oracle-column tariff --budget 50% --answers log.db")
    assert "Used 12 answers" in run.out
    assert adjusted_rand_score(high, column(run, "cluster")) == 1

    waves.add(20 * high, axis=0)[::-1].to_csv("reversed.csv")
    again = datc("cluster reversed.csv -k 2 --answers log.db")
    assert "Used 12 answers" in again.out
    assert adjusted_rand_score(high[::-1], column(again, "cluster")) == 1


def test_a_dead_series_gets_a_reason_and_shifts_no_other(datc, waves):
    waves.iloc[[0, 7]] = np.nan
    waves.to_csv("waves.csv")
    run = datc("cluster waves.csv -k 2")
    assert run.rows[7] == {"id": "016", "cluster": "", "confidence": "", "reason": "no values"}
    alive = np.delete(np.arange(24), [0, 7])
    assert adjusted_rand_score(alive % 2, np.array(column(run, "cluster"))[alive]) == 1
    assert "for want of values: 2 series" in run.out


def test_days_of_meters_become_labels_and_a_report(datc):
    times = pd.date_range("2024-01-01", periods=24 * 8 + 1, freq="h")
    meters = [
        pd.DataFrame({"meter": name, "time": times, "kwh": 1 + (abs(times.hour - peak) < 3)})
        for name, peak in {"007": 7, "008": 19}.items()
    ]
    pd.concat(meters).sample(frac=1, random_state=0).to_csv("meters.csv", index=False)
    assert "add --window 1D" in datc("cluster meters.csv").err

    run = datc("cluster meters.csv --window 1D -k 2 --report report.html")
    table = pd.DataFrame(run.rows).set_index("id")
    assert table.loc["007/2024-01-02", ["recording", "start"]].tolist() == ["007", "2024-01-02"]
    assert table.reason[table.cluster == ""].to_dict() == {
        "007/2024-01-09": "too few values",
        "008/2024-01-09": "too few values",
    }
    labelled = table[table.cluster != ""]
    assert adjusted_rand_score(labelled.recording, labelled.cluster) == 1
    assert "When they occur" in Path("report.html").read_text("utf-8")
    assert "" not in column(datc("cluster meters.csv --window 1D --min-coverage 0"), "cluster")


def test_ids_stay_text_in_a_spreadsheet(datc, waves):
    formulas = ["=1+1", "+A1", "-A1", "@SUM(A1)"]
    harmless = ["-5", "x;=1+1", 'a,"b"', "Zürich 東"]
    waves.index = pd.Index([*formulas, *harmless, *waves.index[8:]], name="id")
    waves.to_csv("waves.csv")
    assert column(datc("cluster waves.csv"), "id")[:8] == [f"'{f}" for f in formulas] + harmless
    assert Path("labels.csv").read_bytes().startswith(codecs.BOM_UTF8)
    lines = Path("labels.csv").read_text("utf-8").splitlines()
    assert not any(cell[0] == "=" for row in csv.reader(lines, delimiter=";") for cell in row)


def test_a_column_name_cannot_steer_the_terminal(datc, waves):
    waves.rename_axis("\x1b[2Jname").to_csv("waves.csv")
    run = datc("cluster waves.csv --id-column 1")
    assert "[2Jname" in run.err
    assert "\x1b" not in run.err


@pytest.mark.filterwarnings("default")
def test_a_warning_is_one_line_that_names_options(datc):
    np.save("flat.npy", np.ones((6, 8)))
    warning = datc("cluster flat.npy -k 3").err.splitlines()[-1]
    assert warning.startswith("warning: Only 1 of the 3")
    assert "--clusters" in warning


def test_an_accuracy_is_shown_only_with_answers(datc, answered):
    assert "ccuracy" not in datc("cluster waves.csv").out
    run = datc("cluster waves.csv --answers waves.answers.db --save model.datc")
    low, high = re.search(r"Estimated accuracy: .*, likely (\d+)–(\d+)%", run.out).groups()
    assert "%; not checked." in run.out
    interval = load("model.datc").accuracy_interval_
    assert (int(low) / 100, int(high) / 100) == pytest.approx(interval, abs=0.011)
    assert re.search(r"\(slow\): 12 series; accuracy", run.out)


def test_group_questions_give_the_clusters_their_names(datc, waves):
    waves.assign(kind=["slow", "fast"] * 12).to_csv("kinds.csv")
    run = datc("cluster kinds.csv --oracle-column kind --question group --budget 6 --save m.datc")
    assert column(run, "name") == ["slow", "fast"] * 12
    assert column(datc("predict m.datc waves.csv"), "name") == ["slow", "fast"] * 12


def test_the_table_agrees_with_the_interview(datc, answered):
    answered.exclude(["020"])
    answered.assign(["019"], "=odd one")
    run = datc("cluster waves.csv --answers waves.answers.db")
    assert column(run, "cluster") == [str(c) if c >= 0 else "" for c in answered.labels()]
    assert (run.rows[3]["reason"], run.rows[4]["name"]) == ("excluded", "'=odd one")
    assert "No cluster, as excluded: 1 series" in run.out


def test_an_odd_series_is_marked_and_keeps_its_cluster(datc, waves):
    X = np.tile(waves, (5, 1)) + np.random.default_rng(1).normal(0, 0.05, (120, 24))
    X[7] *= 1000
    np.save("odd.npy", X)
    run = datc("cluster odd.npy -k 2")
    assert [row["id"] for row in run.rows if row["unfamiliar"]] == ["7"]
    assert run.rows[7]["cluster"] in ("0", "1")
    assert "Odd within their cluster: 1 series" in run.out
