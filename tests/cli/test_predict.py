import multiprocessing
import os
import re
import shlex
import subprocess
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from datc import DeepActiveTimeSeriesClustering, Interview, load, read_series
from datc.cli import main
from datc.readers import read_pieces

FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_a_saved_model_repeats_its_labels(datc, waves):
    fitted = datc("cluster waves.csv --save model.datc").rows
    waves[::-3].to_csv("some.csv")
    assert datc("predict model.datc some.csv").rows == fitted[::-3]


def test_the_names_of_groups_are_written(datc, waves):
    data = read_series("waves.csv")
    interview = Interview(DeepActiveTimeSeriesClustering(2, random_state=0), data.X, data.ids)
    interview.name_group("023", "=slow")
    interview.finish().save("model.datc")
    run = datc("predict model.datc waves.csv --report report.html")
    assert [row["name"] for row in run.rows] == ["'=slow", ""] * 12
    assert "(=slow): 12 series" in run.out
    assert "(=slow)" in Path("report.html").read_text("utf-8")


def test_a_mapped_array_is_labelled_and_written_in_parts(datc, waves, monkeypatch):
    expected = [row["cluster"] for row in datc("cluster waves.csv --save model.datc").rows]
    X = waves.to_numpy(copy=True)
    X[5], expected[5] = np.nan, ""
    np.save("waves.npy", X)
    monkeypatch.setattr("datc.readers.read._PIECE_VALUES", 200)
    monkeypatch.setattr("datc.cli.tables._ROWS_AT_ONCE", 5)
    assert [row["cluster"] for row in datc("predict model.datc waves.npy").rows] == expected


@pytest.fixture
def readings(datc, waves):
    table = waves.stack().rename("flow").rename_axis(["id", "step"]).reset_index()
    table["step"] = table.step.str[1:].astype(int)
    table["heat"] = table.flow.to_numpy()[::-1]  # the other kind of wave, so a swap would show
    table.to_csv("long.csv", index=False)
    return table


def test_channels_are_matched_by_name(datc, readings):
    fitted = datc("cluster long.csv -k 2 --save model.datc").rows
    readings[["id", "step", "heat", "flow"]].rename(columns=str.upper).to_csv("b.csv", index=False)
    assert datc("predict model.datc b.csv").rows == fitted

    readings.rename(columns={"heat": "cold"}).to_csv("b.csv", index=False)
    assert "Rename the columns" in datc("predict model.datc b.csv").err
    refusal = datc("predict model.datc waves.csv").err
    assert "('flow', 'heat'). Choose the columns, as in --value-columns " in refusal


@pytest.fixture
def model(answered):
    answered.finish().save("model.datc")


def column(run, name):
    return [row[name] for row in run.rows]


def test_a_series_unlike_any_group_has_no_cluster(datc, waves, model):
    waves.iloc[3] *= 1000
    waves.to_csv("new.csv")
    run = datc("predict model.datc new.csv")
    odd = run.rows.pop(3)
    assert [odd[key] for key in ("cluster", "confidence", "name")] == ["", "", ""]
    assert odd["reason"] == "unlike any group"
    fitted = load("model.datc")
    nearest = fitted.predict(waves.to_numpy()[:, None])[3]
    assert (odd["nearest_cluster"], odd["nearest_name"]) == (
        str(nearest),
        fitted.cluster_names_[nearest],
    )
    assert {row["reason"] + row["nearest_cluster"] for row in run.rows} == {""}
    assert "No cluster, as unlike any group: 1 series" in run.out
    assert "datc label" not in run.out


@pytest.mark.parametrize("off", ["scale", "level", "length"])
def test_many_unfamiliar_series_are_explained(datc, waves, model, off):
    X = waves.to_numpy()
    np.save("new.npy", {"scale": X * 1000, "level": X + 1000, "length": X.repeat(4, 1)}[off])
    run = datc("predict model.datc new.npy")
    assert re.search(rf"24 of 24 series are unlike any group\. What is off: .*{off} \(24", run.out)
    assert ("units" in run.out) == (off == "scale")


@pytest.mark.skipif(os.name != "posix", reason="quotes for a POSIX shell")
@pytest.mark.parametrize("name", ["$(echo x) it's;.csv", "-new.csv"])
def test_the_command_to_go_on_keeps_each_name_one_word(datc, waves, model, name):
    (waves * 1000).rename_axis("my `id`").to_csv(name)
    run = datc(shlex.join(["predict", "model.datc", f"./{name}", "--id-column", "my `id`"]))
    command = run.out.splitlines()[-1].replace("datc label", "printf '%s\\n'")
    words = subprocess.check_output(command, shell=True, text=True).splitlines()
    assert Path(words[0]).samefile(name)
    assert not words[0].startswith("-")
    assert words[1:] == ["--from", "model.datc", "--id-column", "my `id`"]


def test_a_model_without_familiarity_says_so(datc):
    Path("old.datc").write_bytes((FIXTURES / "multiscale-1.datc").read_bytes())
    fitted = load("old.datc")
    np.save("new.npy", X := np.random.default_rng(0).normal(size=(4, fitted.n_features_in_)))
    run = datc("predict old.datc new.npy")
    assert column(run, "cluster") == list(map(str, fitted.predict(X)))
    assert "saved by datc 0.2" in run.err


def test_several_files_share_a_table_and_a_bad_one_costs_only_itself(
    datc, waves, model, monkeypatch
):
    waves[:4].to_csv("a.csv")
    waves[4:9].to_csv("b.csv")
    X = waves.to_numpy(copy=True)
    X[-1, 0] = np.inf  # in its last piece
    np.save("bad.npy", X)
    monkeypatch.setattr("datc.readers.read._PIECE_VALUES", 150)
    run = datc("predict model.datc a.csv bad.npy b.csv")
    assert column(run, "file") == ["a.csv"] * 4 + ["b.csv"] * 5
    assert column(run, "name") == (["slow", "fast"] * 5)[:9]
    assert "9 series in 2 clusters" in run.out
    assert run.status == 1
    assert re.search(r"error: bad\.npy: .*infinite.*1 of 3 files are not in", run.err, re.DOTALL)


def test_memory_does_not_grow_with_the_rows(datc, waves, model, monkeypatch):
    monkeypatch.setattr("datc.readers.read._PIECE_VALUES", 24 * 480)
    monkeypatch.setattr("datc.readers.text._BLOCK", 2**16)
    peaks = []
    for copies in 60, 600:
        pd.concat([waves] * copies).to_csv("many.csv", index=False)
        tracemalloc.start()
        assert main(["predict", "model.datc", "many.csv"]) == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]
    table = pd.read_csv("labels.csv")
    assert table["id"].tolist() == list(range(24 * 600))
    assert table["name"].tolist() == ["slow", "fast"] * 12 * 600


def test_a_lost_worker_loses_no_row(datc, waves, model, monkeypatch):
    def pieces_and_a_death(path, **options):
        for number, piece in enumerate(read_pieces(path, **options)):
            if number == 3:
                workers = multiprocessing.active_children()
                psutil.Process(next(w for w in workers if w not in before).pid).kill()
            yield piece

    np.save("waves.npy", waves.to_numpy())
    monkeypatch.setattr("datc.readers.read._PIECE_VALUES", 100)
    expected, before = datc("predict model.datc waves.npy").rows, multiprocessing.active_children()
    monkeypatch.setattr("datc.cli.inputs.read_pieces", pieces_and_a_death)
    Path("labels.csv").unlink()
    run = datc("predict model.datc waves.npy --jobs 2")
    assert (run.status, run.rows) == (0, expected)


def test_a_dask_cluster_gives_the_same_table(datc, waves, model, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("datc.readers.read._PIECE_VALUES", 150)
    expected = datc("predict model.datc waves.csv").rows
    Path("labels.csv").unlink()
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "processes": False}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster:
        run = datc(f"predict model.datc waves.csv --scheduler {cluster.scheduler_address}")
    assert (run.status, run.rows) == (0, expected)


def test_metadata_reaches_the_labels_though_files_differ_in_it(datc):
    values = np.random.default_rng(0).normal(size=(12, 8)).round(2)
    frame = pd.DataFrame(values).add_prefix("t").rename_axis("id")
    frame.assign(subject=["ann", "=bo"] * 6, confidence=range(12)).to_csv("a.csv")
    frame.assign(site="north").to_csv("b.csv")
    datc("cluster a.csv -k 2 --save model.datc")
    assert pd.read_csv("labels.csv")["subject"].tolist() == ["ann", "'=bo"] * 6
    datc("predict model.datc a.csv b.csv --out both.csv")
    both = pd.read_csv("both.csv").fillna(-1)
    assert both["site"].tolist() == [-1] * 12 + ["north"] * 12
    assert both["confidence (input)"].tolist() == [*range(12)] + [-1] * 12
