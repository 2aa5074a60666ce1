import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from datc.readers import read_series

TWO = [[1.5, 2.5, 9.5], [4.5, 3.5, 6.5]]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("id,a,b,c\n007,1.5,2.5,9.5\nNA,4.5,3.5,6.5", ["007", "NA"]),
        ("007,1.5,2.5,9.5\n008,4.5,3.5,6.5", ["007", "008"]),
        ("1.5,2.5,9.5\n4.5,3.5,6.5", ["0", "1"]),
        ("0,1,2\n1.5,2.5,9.5\n4.5,3.5,6.5", ["0", "1"]),
        (",0,1,2\n5,1.5,2.5,9.5\n6,4.5,3.5,6.5", ["5", "6"]),
        ("Kunde,0,15,30\n51,1.5,2.5,9.5\n62,4.5,3.5,6.5", ["51", "62"]),
        ("Zähler,2021,2022,2023\na,1.5,2.5,9.5\nb,4.5,3.5,6.5", ["a", "b"]),
        ("id,t1,t10,t2\na,1.5,9.5,2.5\nb,4.5,6.5,3.5", ["a", "b"]),
        ("id,23:00,23:30,00:00\na,1.5,2.5,9.5\nb,4.5,3.5,6.5", ["a", "b"]),
        ("id,2024-03,2024-01,2024-02\na,9.5,1.5,2.5\nb,6.5,4.5,3.5", ["a", "b"]),
        ("date,a,b\n2024-01-03,9.5,6.5\n2024-01-01,1.5,4.5\n2024-01-02,2.5,3.5", ["a", "b"]),
        ("time,1001,007\n0,1.5,4.5\n1,2.5,3.5\n2,9.5,6.5", ["1001", "007"]),
        (",t,a,b\n0,0,1.5,4.5\n1,1,2.5,3.5\n2,2,9.5,6.5", ["a", "b"]),
        ("t,y,unique_id\n2,9.5,7\n0,4.5,8\n0,1.5,7\n1,2.5,7\n1,3.5,8\n2,6.5,8", ["7", "8"]),
        ("Ort,Nr2,Wert\na,0,1.5\na,1,2.5\na,2,9.5\nb,0,4.5\nb,1,3.5\nb,2,6.5", ["a", "b"]),
        ("plot,t,target\n1,0,1.5\n1,1,2.5\n1,2,9.5\n2,0,4.5\n2,1,3.5\n2,2,6.5", ["1", "2"]),
        (
            "store,item,t,n\n1,1,0,1.5\n1,1,1,2.5\n1,1,2,9.5\n1,2,0,4.5\n1,2,1,3.5\n1,2,2,6.5",
            ["1", "2"],
        ),
        ("id,value\na,1.5\nb,4.5\na,2.5\nb,3.5\na,9.5\nb,6.5", ["a", "b"]),
        (
            "meter,date,00:00,08:00,16:00\na,2024-01-01,1.5,2.5,9.5\na,2024-01-02,4.5,3.5,6.5",
            ["a/2024-01-01", "a/2024-01-02"],
        ),
    ],
)
def test_every_layout_is_found_without_options(read, text, ids):
    data = read(text)
    assert_array_equal(data.X[:, 0], TWO)
    assert data.y is None
    assert data.ids.tolist() == ids


def test_long_table_with_channels_and_labels(read):
    data = read(
        "id,time,T,hours,class,note\n"
        "a,0,20,8,home,x\na,1,21,3,,y\na,2,19,5,,z\nb,0,5,1,shop,x\nb,1,6,2,shop,x\nb,2,7,4,shop,x"
    )
    assert data.channels == ["T", "hours"]
    assert data.X[0].tolist() == [[20, 21, 19], [8, 3, 5]]
    assert data.y.tolist() == ["home", "shop"]
    assert "left out column 'note'" in data.description


def test_numbered_columns_beside_a_time_are_series_or_channels(read):
    rows = "".join(f"a,2024-01-01 0{hour}:00,1,5,2,{hour}\n" for hour in range(3))
    assert read("id,time,x1,x2,x3,x4\n" + rows).X.shape == (1, 4, 3)
    assert read("time,m1,m2,m3,m4\n" + rows.replace("a,", "")).X.shape == (4, 1, 3)


def test_a_numeric_id_under_any_name_is_found_though_the_first_rows_show_only_one(read):
    rows = "".join(f"{meter},{step},0.5\n" for meter in (71, 72) for step in range(2100))
    assert read("Zähler,t,Wert\n" + rows).ids.tolist() == ["71", "72"]


def test_a_label_that_changes_within_a_series_is_not_used(read):
    text = "id,t,v,label\na,0,1,x\na,1,2,y\nb,0,3,x\nb,1,4,x"
    assert read(text).y is None
    with pytest.raises(ValueError, match="'a' changes its label in row 3"):
        read(text, label_column="label")


@pytest.mark.parametrize("name", ["a.tsv", "a.txt", "A_TRAIN"])
def test_the_first_column_of_an_archive_file_is_the_label(read, name):
    data = read(" 2.0e+00  1.5 2.5 NaN\n 1.0e+00  4.5 3.5 6.5\n 2.0e+00  1.5 1.5 0.5\n", name)
    assert data.y.tolist() == [2, 1, 2]
    assert [series.tolist() for series in data.X[:2]] == [[[1.5, 2.5]], [[4.5, 3.5, 6.5]]]


def test_a_plain_numeric_csv_loses_no_row_or_column(read):
    assert read("2,1.5,0.5\n1,4.5,3.5\n2,1.5,1.5").X.shape == (3, 1, 3)
    assert_array_equal(read("0,1,2,3\n4,5,6,7\n8,9,10,11").X.ravel(), np.arange(12))


@pytest.mark.parametrize("lengths", [(9, 3, 4), (1, 3, 9), (3,) * 2100 + (9,)])
def test_rows_of_unequal_length_are_all_kept(read, lengths):
    data = read("\n".join(",".join(["1.5"] * length) for length in lengths))
    assert tuple(series.shape[1] for series in data.X) == lengths


def test_a_dead_series_stays(read):
    data = read("id,t0,t1,t2\na,1,,3\ndead,,,\nc,4,5,6")
    assert_array_equal(data.X[:, 0], [[1, nan, 3], [nan] * 3, [4, 5, 6]])
    assert data.usable.tolist() == [True, False, True]
    assert "1 series with no values" in data.description
    assert read("1.5,2\nNA,NA\n,\n7,4").usable.tolist() == [True, False, True]


def test_one_recording_with_several_channels(read):
    text = "t,x,y\n0,1,4\n1,2,5\n2,3,6"
    assert read(text).X.shape == (2, 1, 3)
    assert read(text, layout="long").X.tolist() == [[[1, 2, 3], [4, 5, 6]]]


def test_columns_are_chosen_by_name_or_position(read):
    text = 'P,Q,"x\'); DROP",S,U\n1,5,0.5,9,u\n1,6,1.5,9,u\n2,5,2.5,9,v\n2,6,3.5,9,v'
    data = read(text, id_column="p", time_column=2, value_columns=["x'); DROP"], label_column="5")
    assert data.X[:, 0].tolist() == [[0.5, 1.5], [2.5, 3.5]]
    assert (data.channels, data.y.tolist()) == (["x'); DROP"], ["u", "v"])
    assert read(text, id_column="P,U", time_column="Q").ids.tolist() == ["1/u", "2/v"]


COUNTED = "\n".join(f"{row},{row * row % 7}.5,{row % 3}.25" for row in range(8))


@pytest.mark.parametrize(
    ("text", "message", "fix", "shape"),
    [
        ("a,b\n1,2\n3,1\n5,9", 'layout="long" / --layout long', {"layout": "columns"}, (2, 1, 3)),
        (COUNTED, "id_column=1 / --id-column 1", {"id_column": 1}, (8, 1, 2)),
        (COUNTED, "--layout rows", {"layout": "rows"}, (8, 1, 3)),
        ("1,2,3\n7,2,9\n4,4,1", "header=False / --no-header", {"header": False}, (3, 1, 3)),
        ("id,p,q\na,1.5,2\na,7,1\nb,3,3\nb,1,0", "--time-column", {"layout": "long"}, (2, 2, 2)),
        ('id,p,q\na,"1,234",7\nb,5,"2,500"', "--decimal", {"decimal": "."}, (2, 1, 2)),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(read, text, message, fix, shape):
    with pytest.raises(ValueError, match=message):
        read(text)
    assert read(text, **fix).X.shape == shape


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "empty"),
        ("id,t,v\n", {}, "no rows of numbers"),
        ("id,note\na,x\nb,y", {}, "No column holds numbers"),
        ("id,t,v\na,0,1\n,1,2\na,2,3", {}, "Row 3, column 'id': the id is empty"),
        ("id,0,1,2\na,1,5,3\nb,1,5,3\na,4,1,2", {}, "'a' in row 4.*repeated from row 2"),
        ("t,a,a\n0,1,2\n1,3,4", {}, "2 columns are named 'a'"),
        ("id,t,v\na,0,1,5\na,1,2,5\na,2,2,7", {}, "Row 2 has 4 cells"),
        ('id,t,v\na,0,1\n"a,1,2\na,2,3', {}, "Row 3 has a stray quote"),
        ("id,t,v\na,0,1\na,1,inf", {}, "Row 3, column 'v': 'inf'"),
        ("id,p,q\na,off,off\nb,1,2\nc,5,4\nd,5,6", {}, "Row 2, column 'p': 'off'"),
        ("id,t,v\na,0,1", {"id_column": "meter"}, "no column 'meter'.*'id', 't', 'v'"),
        ("id,t,v\na,0,1", {"layout": "tall"}, "layout must be one of"),
        ("id,t,v\na,0,1", {"window": "1x"}, "window must be"),
        ("id,t,v\na,0,1", {"timezone": "Mars"}, "Unknown time zone"),
        ("id,t,v\na,0,1", {"encoding": "nonesuch"}, "Unknown encoding"),
        ("id,t,v\né,0,1", {"encoding": "ascii"}, "--encoding"),
    ],
)
def test_bad_input_gets_one_line_with_the_cause(read, text, options, message):
    with pytest.raises(ValueError, match=message) as caught:
        read(text, **options)
    assert "\n" not in str(caught.value)


def test_it_says_how_it_read_the_file(tmp_path, capsys):
    path = tmp_path / "meters.csv"
    path.write_text("meter,time,kwh\n007,2024-01-01 00:00,1\n007,2024-01-01 00:15,2\n")
    data = read_series(path)
    assert capsys.readouterr() == ("", data.description + "\n")
    assert data.description == (
        "meters.csv: 1 series, 1 channel, 2 steps of 15min; a row per reading; "
        "ids from column 'meter'; times from column 'time'."
    )
    read_series(path, quiet=True)
    assert capsys.readouterr() == ("", "")
