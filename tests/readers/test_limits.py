import gzip
import zipfile

import openpyxl
import pytest

from datc.readers import read_series


def test_a_small_gzip_that_expands_too_far(read):
    with pytest.raises(ValueError, match="expands past the limit"):
        read(gzip.compress(b"1,2,3,4,5\n" * 10**5) * 2000, "a.csv.gz")


def test_an_endless_line(read):
    with pytest.raises(ValueError, match="A line is past the limit"):
        read(gzip.compress(b"1," * 10**6) * 40, "a.csv.gz")


@pytest.mark.parametrize("name", ["a.npz", "a.xlsx"])
def test_a_small_zip_that_expands_too_far(tmp_path, name):
    with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("X.npy", bytes(101 * 10**6))
    with pytest.raises(ValueError, match="expands past the limit"):
        read_series(tmp_path / name)


def test_a_sheet_with_one_far_off_cell(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match="reaches cell XFD1048576"):
        read_series(tmp_path / "a.xlsx")


def test_one_very_long_row_among_short_ones(read):
    with pytest.raises(ValueError, match="One row is far longer"):
        read("1.5,2.5\n" * 10_000 + ",".join(["1.5"] * 2500))


def test_one_very_long_series_among_short_ones(read):
    short = "".join(f"s{series},{step},1\n" for series in range(2000) for step in range(2))
    long = "".join(f"long,{step},1\n" for step in range(20_000))
    with pytest.raises(ValueError, match="'long' is far longer"):
        read("id,t,v\n" + short + long)
    assert len(read("id,t,v\n" + short + long, window=20).X) == 3000


def test_a_mistyped_year(read):
    rows = "".join(f"2024-01-01 00:00:{second:02},1\n" for second in range(60))
    with pytest.raises(ValueError, match="mistyped time"):
        read(f"time,v\n{rows}2204-01-01 00:01:00,1\n")
