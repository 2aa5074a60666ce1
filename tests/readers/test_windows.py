import numpy as np
import pytest
from numpy.testing import assert_array_equal

from datc.readers import read_series


def test_a_window_with_few_values_is_not_usable(read):
    text = "id,0,1,2,3,4,5,6,7,8,9,10,11,12\na,1,5,3,4,,,,,5,,7,,9\nb,1,,,,3,,,,7,,,,4"
    data = read(text, window=4)
    assert data.usable.tolist() == [True, False, True, False] + [True] * 4
    assert "1 series with no values; 1 window with too few values" in data.description
    assert read(text, window=4, min_coverage=0).usable.sum() == 7
    assert read(text, window=4, min_coverage=1).usable.sum() == 5
    with pytest.raises(ValueError, match="from 0 to 1"):
        read(text, window=4, min_coverage=50)


def test_the_usable_windows_keep_their_names_and_their_last_gaps(read):
    data = read("id,label,0,1,2,3,4,5,6\na,x,1,,,4,5,9,7\nb,y,3,1,,,,,", window=3).only_usable()
    assert (data.ids.tolist(), data.y.tolist()) == (["a/3", "b/0"], ["x", "y"])
    assert data.windows.recordings.tolist() == ["a", "b"]
    assert data.windows.starts.tolist() == [3, 0]
    assert isinstance(data.X, list)  # in an array, a model would stretch the second
    assert_array_equal(data.X, [[[4, 5, 9]], [[3, 1, np.nan]]])


def test_padding_stays_padding_when_a_dead_series_is_left_out(tmp_path):
    np.save(tmp_path / "a.npy", [[1, 2, np.nan], [np.nan] * 3, [3, 4, 5]])
    kept = read_series(tmp_path / "a.npy").only_usable()
    assert [series.tolist() for series in kept.X] == [[[1, 2]], [[3, 4, 5]]]


def test_an_infinite_value_is_named_by_its_id(tmp_path):
    np.save(tmp_path / "a.npy", [[np.nan] * 2, [1, 2], [3, np.inf]])
    with pytest.raises(ValueError, match="'2' has an infinite"):
        read_series(tmp_path / "a.npy").only_usable()


def test_a_window_takes_its_most_frequent_label(read):
    labels = ["sit", "run", "run", "sit", "sit", "run", "", "", "", "", "run"]
    rows = [f"a,{time},{time % 4}.5,{label}" for time, label in enumerate(labels)]
    data = read("\n".join(["id,time,v,label", *rows[::-1]]), window=3)
    assert data.y.tolist() == ["run", "sit", None, "run"]


def test_labels_that_share_a_step_are_not_averaged_into_a_third(read):
    rows = "a,0,1,x\na,2,2,y\na,4,3,z\na,6,1,x\na,6,2,z\na,8,4,x\na,8,5,z\na,10,1,z"
    assert read(f"id,time,v,label\n{rows}", window=3, repeats="mean").y[1] == "z"


def test_days_in_utc_are_pointed_out(read):
    text = "id,time,v\n" + "".join(f"a,2024-01-31T0{hour}:00Z,{hour}.5\n" for hour in range(4))
    assert "windows in UTC" in read(text, window="1D").description
    assert "UTC" not in read(text, window="1D", timezone="Asia/Tokyo").description
    assert "UTC" not in read(text.replace("Z", "+09:00"), window="1D").description


@pytest.mark.parametrize(
    ("names", "options", "n_channels"),
    [
        ("acc_x,acc_y,acc_z", {"window": 4}, 3),
        ("acc_x,acc_y,acc_z", {}, 1),
        ("flow,heat,volts", {"window": "4s"}, 3),
        ("flow,heat,volts", {"window": 4, "stride": 2}, 3),
        ("flow,heat,volts", {"window": 4}, 1),
        ("flow,heat,volts", {"window": 4, "stride": 2, "layout": "columns"}, 1),
    ],
)
def test_the_columns_of_a_sensor_are_its_channels(read, names, options, n_channels):
    rows = [f"{step},{step % 3}.5,{step % 4}.5,{step % 5}.5" for step in range(12)]
    assert len(read("\n".join([f"time,{names}", *rows]), **options).channels) == n_channels
