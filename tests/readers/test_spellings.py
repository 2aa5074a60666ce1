"""The same series, saved in the ways that people save them, in small files and in large."""

import csv
import gzip
import io
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

DAYS = [datetime(2024, 1, 29) + timedelta(days=day) for day in range(6)]
ISO = "%Y-%m-%d"
quick = settings(
    max_examples=15,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def sample(n_series):
    values = np.random.default_rng(0).normal(scale=900, size=(n_series, len(DAYS))).round(2)
    values[1, 2] = values[-1, 3] = np.nan
    return ["007", "Müller Straße", *(f"m{row}" for row in range(2, n_series))], values


def save(layout, ids, values, number=str, missing="", date=ISO, case=str, **dialect):
    cells = [[missing if np.isnan(v) else number(v) for v in row] for row in values.tolist()]
    dates = [day.strftime(date) for day in DAYS]
    if layout == "wide":
        rows = [[case("meter"), *dates], *([i, *row] for i, row in zip(ids, cells, strict=True))]
    else:
        rows = [[case("meter"), case("time"), case("kwh")]]
        for name, row in zip(ids, cells, strict=True):
            rows += reversed([[name, *pair] for pair in zip(dates, row, strict=True)])
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def comma(value):
    return str(value).replace(".", ",")


def points(value):
    return f"{value:,.2f}".translate(str.maketrans(".,", ",."))


SAVED = {
    "clean": {},
    "decimal commas": {"delimiter": ";", "number": comma},
    "quoted decimal commas": {"number": comma},
    "thousands points": {"delimiter": ";", "number": points},
    "thousands commas": {"number": "{:,.2f}".format},
    "negatives in brackets": {"number": lambda v: f"({-v})" if v < 0 else v},
    "trailing minus": {"delimiter": ";", "number": lambda v: comma(abs(v)) + "-" * (v < 0)},
    "tabs": {"delimiter": "\t"},
    "CRLF": {"lineterminator": "\r\n"},
    "CR": {"lineterminator": "\r"},
    "capitals": {"case": str.upper},
    "NA": {"missing": "NA"},
    "n/a": {"missing": "n/a"},
    "quoted": {"quoting": csv.QUOTE_ALL},
    "day first": {"date": "%d/%m/%Y"},
    "month first": {"date": "%m/%d/%Y %I:%M %p"},
    "dots": {"date": "%d.%m.%y %H:%M"},
    "month names": {"date": "%d %b %Y"},
    "long month names": {"date": "%B %d, %Y"},
    "compact dates": {"date": "%Y%m%d"},
    "offsets": {"date": "%Y-%m-%dT%H:%M:%S+01:00"},
}
EDITED = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
    "title": lambda text: "Readings, north\n\nExported,2024-02-05\n" + text,
    "padded title": lambda text: "Readings,,\n,,\n" + text,
    "blank rows": lambda text: text.replace("\nm2,", "\n\n,,\n  \nm2,") + ",,\n\n",
    "spaces": lambda text: text.replace(",", ", ").replace("m2,", '"m2",'),
    "totals": lambda text: text + "Total,,12.5\n",
}
# Only the first rows are sampled, and a file with more is read by another route.
SIZES = pytest.mark.parametrize(("layout", "n_series"), [("wide", 4), ("long", 4), ("long", 350)])


def assert_is_sample(data, n_series):
    ids, values = sample(n_series)
    assert data.ids.tolist() == ids
    assert_array_equal(data.X[:, 0], values)
    assert data.times[1].tolist() == DAYS


@SIZES
@pytest.mark.parametrize("way", SAVED)
def test_ways_of_saving(read, layout, n_series, way):
    assert_is_sample(read(save(layout, *sample(n_series), **SAVED[way])), n_series)


@SIZES
@pytest.mark.parametrize("way", EDITED)
def test_encodings_and_extra_rows(read, layout, n_series, way):
    assert_is_sample(read(EDITED[way](save(layout, *sample(n_series)))), n_series)


@pytest.mark.parametrize("way", ["clean", "decimal commas", "n/a", "quoted"])
def test_a_large_wide_file(read, way):
    assert_is_sample(read(save("wide", *sample(2050), **SAVED[way])), 2050)


def test_text_from_savetxt(read):
    assert read("# made in 2024\n1.5 2.5\n0.5 7.5\n", "a.txt").X.shape == (2, 1, 2)


@pytest.mark.parametrize("name", ["it's [1]*?.CSV", "key=value.csv.GZ"])
def test_gzip_and_odd_file_names(read, name):
    content = save("long", *sample(350)).encode()
    assert_is_sample(read(gzip.compress(content) if "GZ" in name else content, name), 350)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_an_accent_far_down_the_file(read, encoding):
    rows = "".join(f"{'m' * 100}{row},1.5,2.5\n" for row in range(3000))
    data = read(f"id,a,b\n{rows}Müller Straße,1,2\n".encode(encoding))
    assert data.ids[-1] == "Müller Straße"


@pytest.mark.parametrize("n_series", [4, 350])
@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("z;2024-01-30;oops", "column 'kwh': 'oops' is not a finite number"),
        ("z;2024-01-30;1.5", "column 'kwh': '1.5' .*--decimal"),
        ("z;2024-02-30;1,5", "column 'time': '2024-02-30' is not a time"),
        ("z;;1,5", "column 'time': '' is not a time"),
        ("007;2024-02-03;1,5", "column 'time': the time '2024-02-03' is repeated.*row 2"),
        ("z;2024-01-30;1,5;2", "has 4 cells"),
    ],
)
def test_a_fault_is_located(read, n_series, row, message):
    text = save("long", *sample(n_series), **SAVED["decimal commas"]) + f"\n{row}\n"
    with pytest.raises(ValueError, match=f"Row {n_series * 6 + 3},? {message}"):
        read(text)


def test_a_row_of_units_and_a_single_column(read):
    assert read("time,power\n[s],[kW]\n0,1.5\n1,2.5\n2,0.5").X.tolist() == [[[1.5, 2.5, 0.5]]]
    assert read("power\n1,5\n2,5\n0,5").X.tolist() == [[[1.5, 2.5, 0.5]]]


def test_an_id_with_its_accent_typed_two_ways_is_one_series(read):
    assert read("id,t,v\ncaf\u00e9,0,1\ncafe\u0301,1,2").ids.tolist() == ["caf\u00e9"]


@quick
@given(
    ids=st.lists(
        st.text("ab07 ,;\"'=<é\n", min_size=1).filter(lambda text: text == text.strip()),
        min_size=2,
        max_size=5,
        unique=True,
    ),
    separator=st.sampled_from(",;\t|"),
    layout=st.sampled_from(["wide", "long"]),
)
def test_ids_come_out_as_they_went_in(read, ids, separator, layout):
    _, values = sample(len(ids))
    data = read(save(layout, ids, values, delimiter=separator))
    assert data.ids.tolist() == ids
    assert_array_equal(data.X[:, 0], values)


@quick
@given(st.randoms(use_true_random=False))
def test_row_order_does_not_matter_and_a_missing_row_is_a_gap(read, random):
    ids, values = sample(4)
    header, *rows = save("long", ids, values).splitlines()
    dropped = random.randrange(len(rows))
    values[dropped // 6, 5 - dropped % 6] = np.nan
    del rows[dropped]
    random.shuffle(rows)
    data = read("\n".join([header, *rows]))
    assert_array_equal(data.X[:, 0], values[[ids.index(name) for name in data.ids]])


@settings(quick, max_examples=25)
@given(st.lists(st.lists(st.sampled_from(
    ["", "id", "time", "a", "1", "2", "0.5", "NA", "2024-01-01", "3/4/2024", "12:30", '"', "1e999"]
), max_size=5), max_size=6))  # fmt: skip
def test_any_table_is_read_or_refused_with_its_name(read, rows):
    try:
        data = read("\n".join(map(",".join, rows)))
    except ValueError as error:
        message = str(error)
    else:
        message = data.description
        assert len(set(data.ids)) == len(data.X)
    assert message.startswith("series.csv: ")
