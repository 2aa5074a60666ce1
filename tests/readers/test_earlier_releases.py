"""Files that are now read otherwise still suit the logs and the models that were made of them."""

import json
import sqlite3
import warnings
from contextlib import closing
from datetime import date, time

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from datc import AnswerLog, DeepActiveTimeSeriesClustering, cut_windows, read_series

VALUES = np.random.default_rng(0).normal(size=(3, 480)).round(2)
IMU = pd.DataFrame({"time": np.arange(480) / 50, **dict(zip("xyz", VALUES, strict=True))})


@pytest.fixture
def logged(tmp_path):
    """What a log of format 2 says of a file that was read with these options."""

    def reading(**options):
        (log := AnswerLog(tmp_path / "old.db")).open([])
        log.put_note("reading", options)
        with closing(sqlite3.connect(log)) as db:
            db.execute("DROP TABLE IF EXISTS carried")
            db.execute("PRAGMA user_version = 2")
        return json.loads(json.dumps(log.reading()))

    return reading


@pytest.mark.parametrize(
    "column",
    [{"activity": np.arange(480) // 120}, {"rated_w": 800}, {"batch": np.arange(480) // 160}],
)
def test_an_old_log_keeps_its_channels(read, logged, column):
    text = IMU.assign(**column).to_csv(index=False)
    assert read(text, window="1s").channels == list("xyz")
    old = read(text, like=logged(window="1s"))
    for data in old, read(text, like=old.reading), read(text, **old.reading):
        assert (data.channels, len(data)) == ([*"xyz", *column], 10)


def test_an_old_log_keeps_its_rate_and_its_windows(tmp_path, logged):
    edfio, _ = map(pytest.importorskip, ("edfio", "wfdb"))
    dated = {"recording": edfio.Recording(startdate=date(2024, 5, 1)), "starttime": time(1, 0, 17)}
    edfio.Edf([edfio.EdfSignal(VALUES[0], 4)], **dated).write(tmp_path / "a.edf")
    assert read_series(tmp_path / "a.edf", like=logged(window="30s")).ids[1].endswith("01:00:30")

    (tmp_path / "b.hea").write_text("b 2 50 480\nb.dat 16x2 1/mV\nb.dat 16 1/mV\n")
    (samples := np.rint(VALUES * 100).astype("<i2") * 2).T.tofile(tmp_path / "b.dat")
    [found] = read_series(tmp_path / "b.hea", like=logged()).X
    assert_allclose(found, [samples[:2].mean(axis=0), samples[2]])


@pytest.mark.parametrize(
    "column", [{"activity": np.arange(480) // 120}, {"activity": 3}, {"rated_w": 800}]
)
def test_a_model_gets_a_channel_back_from_the_labels_or_the_metadata(read, column):
    text, cutting = IMU.assign(**column).drop(77).to_csv(index=False), {"window": 50, "stride": 25}
    fitted = read(text, value_columns=[*column, *"xyz"], **cutting)
    model, new = (
        DeepActiveTimeSeriesClustering(2, random_state=0).fit(fitted),
        read(text, **cutting),
    )
    assert new.channels == list("xyz")
    assert_array_equal(model.transform(new), model.transform(fitted))


@pytest.mark.parametrize(
    ("text", "now"),
    [
        ("1709625600\n50\n" + IMU["x"].to_csv(index=False, header=False), "24 series"),
        (IMU[["time", "x", "y"]].assign(fault=IMU.index // 300).to_csv(index=False), "48 series"),
    ],
    ids=["start and rate", "labels"],
)
def test_an_old_model_says_that_its_file_is_now_read_otherwise(read, logged, text, now):
    fitted = read(text, like=logged(window=20))
    model = DeepActiveTimeSeriesClustering(2, random_state=0).fit(fitted)
    for new in read(text, window=20), cut_windows(read(text), 20):
        with pytest.warns(UserWarning, match=f"this file as {len(fitted)} series.*not as {now}"):
            model.predict(new)
    with warnings.catch_warnings(action="error"):
        assert_array_equal(
            model.transform(read(text, like=model.reading_)), model.transform(fitted)
        )
        model.predict(read(IMU[["time", "x", "y"]].to_csv(index=False), "other.csv", window=20))


def test_a_fit_says_that_columns_look_like_one_recording(read):
    with pytest.warns(UserWarning, match='channels of one recording.*layout="long"'):
        DeepActiveTimeSeriesClustering(2).fit(read(IMU.to_csv(index=False)))


def test_a_reading_that_is_glued_to_a_word_is_not_left_out(read):
    lines = IMU.to_csv(index=False, sep="\t").splitlines()
    assert_array_equal(read(",\n".join([*lines, ""])).X[:, 0], VALUES)
    with pytest.raises(ValueError, match=r"Row 2, column 'z,seen'.* is not a finite number"):
        read(",seen\n".join([*lines, ""]))
