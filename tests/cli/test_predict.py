from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from datc import DeepActiveTimeSeriesClustering, Interview, read_series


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
    monkeypatch.setattr("datc.cli.label_table._ROWS_AT_ONCE", 5)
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
    assert "fitted on 2 channels ('flow', 'heat')" in datc("predict model.datc waves.csv").err


def test_series_of_a_far_other_length_get_a_warning(datc, waves):
    datc("cluster waves.csv --save model.datc")
    assert "warning" not in datc("predict model.datc waves.csv").err
    pd.DataFrame(np.tile(waves, 4)).to_csv("longer.csv", index=False, header=False)
    assert "96 steps and the model's had 24" in datc("predict model.datc longer.csv").err
