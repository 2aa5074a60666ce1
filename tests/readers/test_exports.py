"""Files as utilities, loggers, phones and portals write them. Each holds the same readings."""

from datetime import datetime, timedelta
from importlib.metadata import version

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal

from datc.readers import read_series

HOURS = pd.date_range("2025-01-31", periods=48, freq="h")
A, B = np.random.default_rng(0).uniform(1, 9, (2, 48)).round(2)


def lines(header, row, count=48):
    """`row` is a format of the time t, its end e, the values a and b and the row's number i."""
    ends = HOURS + timedelta(hours=1)
    body = (row.format(t=HOURS[i], e=ends[i], a=A[i], b=B[i], i=i) for i in range(count))
    return "\n".join([*header.splitlines(), *body]) + "\n"


def with_column(name, cells, first=False):
    header, *rows = PLAIN.splitlines()
    pairs = zip([header, *rows], [name, *map(str, cells)], strict=True)
    return "\n".join(",".join(pair[::-1] if first else pair) for pair in pairs)


PLAIN = lines("time,a,b", "{t},{a},{b}")
ROW = "{t},{a},{b}"
EXPORTS = {
    "hour in the date": lines("time,a,b", "{t:%Y%m%d%H},{a},{b}"),
    "minute in the date": lines("START,END,a,b", "{t:%Y%m%d%H%M},{e:%Y%m%d%H%M},{a},{b}"),
    "second in the date": lines("time,a,b", "{t:%Y%m%d%H%M%S},{a},{b}"),
    "colon after the day": lines("time,a,b", "{t:%Y%m%d:%H%M},{a},{b}"),
    "basic ISO": lines("time,a,b", "{t:%Y%m%dT%H%M%S},{a},{b}"),
    "compact day and clock": lines("date,time,a,b", "{t:%Y%m%d},{t:%H:%M},{a},{b}"),
    "parts": lines("YEAR,MO,DY,HR,a,b", "{t.year},{t.month},{t.day},{t.hour},{a},{b}"),
    "parts, day first": lines("Tag;Monat;Jahr;Stunde;a;b", "{t:%d;%m;%Y;%H};{a};{b}"),
    "parts, unknown names": lines("Rok,Mies,Dz,Godz,a,b", "{t:%Y,%m,%d,%H},{a},{b}"),
    "parts and a clock": lines("Year,Month,Day,Time,a,b", "{t:%Y,%b,%d,%H:%M},{a},{b}"),
    "day of the year": lines("year,doy,hour,a,b", "{t:%Y,%j},{t.hour},{a},{b}"),
    "date, hour, minute": lines("date,hour,minute,a,b", "{t:%Y-%m-%d},{t.hour},0,{a},{b}"),
    "clock as a number": lines("Year,DOY,HHMM,a,b", "{t:%Y,%j},{t.hour}00,{a},{b}"),
    "compact day and number": lines("Date,Time,a,b", "{t:%Y%m%d,%H%M},{a},{b}"),
    "space before the offset": lines("time,a,b", "{t} +0100,{a},{b}"),
    "buoy": lines("#YY MM DD hh mm a b\n#yr mo dy hr mn m m", "{t:%Y %m %d %H %M} {a} {b}"),
    "range": lines("MTU,a,b", "{t:%d/%m/%Y %H:%M} - {e:%d/%m/%Y %H:%M} (CET),{a},{b}"),
    "range to a clock": lines("period,a,b", "{t:%Y-%m-%d %H:%M} to {e:%H:%M},{a},{b}"),
    "range of clocks": lines("date,slot,a,b", "{t:%d.%m.%Y},{t:%H:%M}-{e:%H:%M},{a},{b}"),
    "range like an offset": lines("time,a,b", "{t:%Y-%m-%d %H:%M}-{e:%H:%M},{a},{b}"),
    "range unspaced": lines("time,a,b", "{t:%d.%m.%Y %H:%M}-{e:%d.%m.%Y %H:%M},{a},{b}"),
    "single quotes": lines("'time','a','b'\n'date','mV','mV'", "'{t}',{a},{b}"),
    "flag of 0 and 1": with_column("holiday", [0] * 24 + [1] * 24, first=True),
    "ISO interval": lines("time,a,b", "{t:%Y-%m-%dT%H:%M}Z/{e:%Y-%m-%dT%H:%M}Z,{a},{b}"),
    "status": with_column("status", ["valid"] * 40 + ["estimated"] * 8),
    "tariff": with_column("Tariff code", (["night"] * 7 + ["day"] * 17) * 2, first=True),
    "True and False": with_column("ok", A > 4, first=True),
    "rare flag": with_column("quality", np.where(A > 8, "E", "")),
    "constant status": with_column("status", ["valid"] * 48),
    "no notes": with_column("Notes", [""] * 48),
    "a few notes": with_column("what", [""] * 45 + ["reset", "", "new battery"]),
    "row key": with_column("id", range(700, 748), first=True),
    "counter": with_column("N", range(310, 358)),
    "second clock": with_column("uptime", 5.5 + 3600.4 * np.arange(48)),
    "spreadsheet clock": with_column("serial day", 45688 + np.arange(48) / 24),
    "logger": lines(
        '"TOA5","Mast","CR1000","7","Std","CPU:a","1","Hourly"\n"TIMESTAMP","RECORD","a","b"\n'
        '"TS","RN","kW","kW"\n"","","Avg","Avg"',
        '"{t}",{i},{a},{b}',
    ),
    "levels of names": lines("Price,Close,Close\nTicker,a,b\nDate,,", ROW),
    "heights under names": lines("time,a,b\nunit,kW,kW\nheight,10,20", ROW),
    "titles as wide": lines("Site,North,Roof\ntime,a,b", ROW),
    "table above": lines("Meter,Name,From,To\n17,Hall,2025-01-31,2025-02-02\ntime,a,b", ROW),
    "numbers above": lines("lat,lon,height\n52.5,13.4,38\n\ntime,a,b", ROW),
    "notes below": PLAIN + "\na: power, in kW, net, of losses, as metered\n(c) Agency, 2001-2025\n",
    "summary below": PLAIN + "Mean,4.5,5.5\nMax,9,9\nRows: 48\n",
    "header again": PLAIN.replace("2025-02-01 00", "time,a,b\n2025-02-01 00"),
    "empty row off the grid": PLAIN + "2025-01-31 12:37:27,Null,Null\n",
    "empty first row off the grid": PLAIN.replace("b\n", "b\n2025-01-30 23:41:00,,\n", 1),
    "row twice": PLAIN + PLAIN.splitlines()[5],
    "R's row names": lines('"time" "a" "b"', '"1{i}" "{t}" {a} {b}'),
    "R's row names with commas": lines('"time","a","b"', '"1{i}",{t},{a},{b}'),
    "units": lines("time,a,b", "{t},{a} kW,{b}kWh"),
    "currencies": lines("time,a,b", "{t},${a},{b} €"),
    "units and decimal commas": lines("time;a;b", "{t};{a} °C;{b}%").replace(".", ","),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_is_read_with_no_option(read, name):
    data = read(EXPORTS[name])
    assert (data.ids.tolist(), data.y) == (["a", "b"], None)
    assert_array_equal(data.X[:, 0], [A, B])
    assert_array_equal(data.times[0], HOURS)


@pytest.mark.parametrize(
    ("header", "row", "units"),
    [
        ("time,a,b\n,[kW],[°C]", ROW, ["kW", "°C"]),
        ("time,a,b", "{t},{a} kWh,-${b}", ["kWh", "$"]),
        ("time,a,b", "{t},{a} V,{b}", ["V", None]),
        ("time,a,b", ROW, None),
    ],
)
def test_units(read, header, row, units):
    data = read(lines(header, row), layout="long")
    assert data.units == units
    assert_array_equal(data.X[0], [A, -B if "$" in row else B])


def test_series_share_a_unit_or_have_none_and_a_column_has_one(read):
    assert read(EXPORTS["logger"]).units == ["kW"]
    assert read(EXPORTS["units"]).units is None
    with pytest.raises(ValueError, match=r"Row 50, column 'a': '900 W'.*one unit"):
        read(EXPORTS["units"] + "2025-02-02 00:00:00,900 W,1kWh")


@pytest.mark.parametrize(
    "cell",
    [
        *("unavailable", "Unknown", "undefined", "#DIV/0!", "#WERT!", "#NAME?", "n/e"),
        *("-9999", "999.9", "-6999", "65535", "9.96921e+36"),
    ],
)
def test_what_stands_for_a_gap(read, cell):
    data = read(PLAIN.replace(f"03:00:00,{A[3]}", f"03:00:00,{cell}"))
    assert_array_equal(data.X[:, 0], [np.where(np.arange(48) == 3, nan, A), B])
    assert (f"took {cell} for a gap" in data.description) == cell[-1].isdigit()


def test_a_code_among_values_like_it_is_a_value_and_the_option_decides(read):
    assert read("t,v\n0,-80\n1,-99\n2,-91").X.tolist() == [[[-80, -99, -91]]]
    text = "t,v\n0,4\n1,-9999\n2,off\n3,-1\n4,5"
    with pytest.raises(ValueError, match="--missing"):
        read(text)
    assert_array_equal(read(text, missing="OFF,-1").X.ravel(), [4, nan, nan, nan, 5])
    assert_array_equal(read(text, missing=["none", "off"]).X.ravel(), [4, -9999, nan, -1, 5])
    assert_array_equal(read("t,v\n0,4\n1,inf\n2,3", missing="inf").X.ravel(), [4, nan, 3])
    assert read("id,label,0,1,2\na,unknown,1,5,2\nb,x,3,1,9").y.tolist() == ["unknown", "x"]


@pytest.mark.parametrize(
    "names",
    [
        [f"{hour:02}:00" for hour in range(24)],
        [f"{hour:02}:00-{hour + 1:02}:00" for hour in range(24)],
        [f"h{hour}" for hour in range(24)],
        [f"kwh_{half // 2:02}{half % 2 * 30:02}" for half in range(24)],
        [f"{hour % 12 or 12} {'AP'[hour // 12]}M" for hour in range(24)],
        range(24),
        range(2000, 2024),
        [f"{2000 + i // 4}Q{i % 4 + 1}" for i in range(24)],
        pd.date_range("2025-01-01", periods=24).date,
    ],
)
def test_empty_last_cells_under_times_are_gaps(read, names):
    values = np.array([A[:24], np.where(np.arange(24) < 13, B[:24], nan)])
    frame = pd.DataFrame(values, pd.Index(["a", "b"], name="id"), names)
    assert_array_equal(read(frame.to_csv()).X[:, 0], values)
    if ":" in str(names[0]):
        assert_array_equal(read(frame.T.rename_axis("time").to_csv()).X[:, 0], values)


@pytest.mark.parametrize("drift", [-0.004, 0.004, -0.00001])
@pytest.mark.parametrize("options", [{}, {"step": "1h"}])
def test_hours_that_drift_by_milliseconds_keep_their_days(read, drift, options):
    steps = np.arange(24 * 4)
    times = HOURS[0] + pd.to_timedelta((steps * (3600 + drift) + drift).round(3), "s")
    text = pd.DataFrame({"time": times, "v": steps % 24 + 0.5}).to_csv(index=False)
    days = read(text, window="1D", **options)
    assert_array_equal(days.X[:, 0], np.tile(np.arange(24) + 0.5, (4, 1)))
    assert days.times[3][0] == datetime(2025, 2, 3)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("delays_add_up", [False, True])
def test_a_steady_rate_with_jitter_loses_no_reading_and_keeps_its_gaps(read, seed, delays_add_up):
    random = np.random.default_rng(seed)
    jitter = random.uniform(-0.15, 0.15, 600) + 0.3 * (random.random(600) < 0.01)
    times = (np.arange(600) + (jitter.cumsum() if delays_add_up else jitter)) / 50
    values = random.normal(size=600).round(3)
    values[[100, 300, 301]] = nan
    frame = pd.DataFrame({"Time (s)": times, "v": values}).dropna()
    data = read(frame.to_csv(index=False))
    assert_array_equal(data.X[0, 0], values)
    assert_allclose(data.times.rate, 50, rtol=0.02)


def test_durations_below_a_second(read, tmp_path):
    book = openpyxl.Workbook()
    for row in [["time", "v"], *([timedelta(seconds=i / 4), A[i]] for i in range(48))]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    texts = [
        "time,v\n" + "".join(f"{form.format(i / 4)},{A[i]}\n" for i in range(48))
        for form in ("00:{:05.2f}", "0:00:{:06.3f}", "0 days 00:00:{:09.6f}")
    ]
    in_ms = "time (ms),v\n" + "".join(f"{250 * i},{A[i]}\n" for i in range(48))
    for data in (read_series(tmp_path / "a.xlsx"), *map(read, [*texts, in_ms])):
        assert_array_equal(data.X[0, 0], A)
        assert_allclose(data.times.rate, 4)
    assert read(in_ms, window="2s", stride="1s").X.shape[2] == 8


def test_a_night_runs_through_midnight(read):
    assert read("time,v\n23:00,5\n23:30,1\n00:00,7\n00:30,2").X.tolist() == [[[5, 1, 7, 2]]]


def long_table(header, row, names):
    return header + "\n" + "".join(lines("", row.replace("ID", name)) for name in names)


@pytest.mark.parametrize(
    ("header", "row", "names", "ids"),
    [
        ("tariff,room,time,v", "ID,{t},{a}", ["day,x", "day,y"], ["x", "y"]),
        ("status,room,time,v", "s{t.day},ID,{t},{a}", "xy", ["x", "y"]),
        ("id,room,time,v", "ID{i},ID,{t},{a}", "12", ["1", "2"]),
        ("store,item,time,v", "ID,{t},{a}", ["1,1", "1,2", "2,1"], ["1/1", "1/2", "2/1"]),
        ("land,town,time,v", "ID,{t},{a}", ["p,x", "p,y", "q,x"], ["p/x", "p/y", "q/x"]),
        ("subject,trial,v", "ID,{a}", ["1,1", "1,2", "2,1"], ["1/1", "1/2", "2/1"]),
        ("station,time,lat,v", "ID,{t},ID.5,{a}", "12", ["1", "2"]),
    ],
)
def test_the_ids_of_a_long_table(read, header, row, names, ids):
    data = read(long_table(header, row, names))
    assert (data.ids.tolist(), data.channels) == (ids, ["v"])
    assert_array_equal(data.X[:, 0], [A] * len(ids))


def test_series_that_never_overlap_are_series_if_named_so_or_apart_or_polled_in_turn(read):
    assert len(read(with_column("trial", [1] * 24 + [2] * 24)).ids) == 2
    assert read(with_column("room", ["x", "y", "z"] * 16, first=True)).X.shape[:2] == (3, 2)
    apart = "walk,t,v\n" + "".join(f"w{i // 24},{i + 100 * (i // 24)},{A[i]}\n" for i in range(48))
    assert_array_equal(read(apart).X[:, 0], A.reshape(2, 24))


def test_weekdays_and_a_status_that_changes_in_an_outage_are_no_ids(read):
    days = pd.date_range("2025-01-01", periods=48)
    frame = pd.DataFrame({"date": days, "weekday": days.day_name(), "v": A})
    assert_array_equal(read(frame.to_csv(index=False)).X, [[A]])
    frame["weekday"] = ["measured"] * 30 + ["estimated"] * 18
    assert read(frame.drop([29, 30]).to_csv(index=False)).X.shape == (1, 1, 48)


def test_what_only_rows_past_the_sample_show(read):
    times = pd.date_range("2025-01-01", periods=2400, freq="h")
    frame = pd.DataFrame({"state": "ok", "time": times, "v": np.resize(A, 2400), "w": None})
    frame.loc[2300:, "state"], frame.loc[2350, "w"] = "estimated", "reset"
    assert_array_equal(read(frame.to_csv(index=False)).X, [[frame["v"]]])


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("Province,Land,2020,2021,2022\n,p,{}\nx,q,{}\ny,q,{}", ["p", "x/q", "y/q"]),
        ("Land,Short,Measure,2020,2021,2022\np,P,u,{}\np,P,v,{}\nq,Q,u,{}", ["p/u", "p/v", "q/u"]),
        ("t,id,0,1,2\n1,x,{}\n2,x,{}\n1,y,{}", ["x/1", "x/2", "y/1"]),
        ("V1,V2,V3,V4\nH1,{}\nH2,{}\nH3,{}", ["H1", "H2", "H3"]),
        ('"a" "b" "c"\n"x" {}\n"y" {}\n"z" {}', ["x", "y", "z"]),
        ("t0,t1,t2\nx,{}\ny,{}\nz,{}", ["x", "y", "z"]),
        (",Mon,Tue,Wed\nid,2025-01-06,2025-01-07,2025-01-08\nx,{}\ny,{}\nz,{}", ["x", "y", "z"]),
        ("id,00:00,01:00,02:00\n,kW,kW,kW\nx,{}\ny,{}\nz,{}\n\nSource: us", ["x", "y", "z"]),
        ("id,0,1,2\nx,{0}\ny,{1}\nx,{0}\nz,{2}", ["x", "y", "z"]),
    ],
)
def test_the_ids_of_a_row_per_series(read, text, ids):
    values = A[:9].reshape(3, 3)
    data = read(text.format(*(("," if "," in text else " ").join(map(str, r)) for r in values)))
    assert (data.ids.tolist(), data.y) == (ids, None)
    assert_array_equal(data.X[:, 0], values)


def test_names_that_repeat_are_completed_by_the_row_beside_them(read):
    text = lines(",North,,South,\ntime,in,out,in,out", "{t},{a},{b},{b},{a}")
    assert read(text).ids.tolist() == ["North in", "North out", "South in", "South out"]


def test_influx_fields_are_channels(read):
    head = (
        "#group,false,false,false,false,true,true\n"
        "#datatype,string,long,dateTime:RFC3339,double,string,string\n#default,_result,,,,,\n"
        ",result,table,_time,_value,_field,host"
    )
    parts = [("a", "p"), ("a", "q"), ("b", "p"), ("b", "q")]
    rows = [f",,{n},{{t:%Y-%m-%dT%H:%M:%SZ}},{{{f}}},{f},{h}" for n, (f, h) in enumerate(parts)]
    text = "\n".join(lines(head, row) for row in rows)
    for data in (read(text), read(text, **read(text).reading)):
        assert (data.ids.tolist(), data.channels) == (["p", "q"], ["a", "b"])
        assert_array_equal(data.X, [[A, B]] * 2)


def test_the_labels_beside_a_column_per_series(read):
    text = with_column("holiday", [0] * 24 + [1] * 24)
    days = read(text, label_column="holiday", window="1D")
    assert days.windows.recordings.tolist() == ["a", "a", "b", "b"]
    assert days.y.tolist() == [0, 1, 0, 1]
    with pytest.raises(ValueError, match=r"changes its label.*--window"):
        read(text, label_column="holiday")


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *(
            (word, "cp1252")
            for word in ("Gerät", "Zähler", "Température", "Città", "Niño", "Århus")
        ),
        *((word, "cp1254") for word in ("Isıtıcı", "Şişli", "Diyarbakır")),
        *((word, "cp1253") for word in ("Μετρητής", "Αθήνα")),
        ("Měřidlo", "cp1250"),
        ("Счётчик", "cp1251"),
        ("温度計", "cp932"),
        ("계량기", "cp949"),
        ("电表", "gb18030"),
        ("Gerät", "utf-16-le"),
        ("Gerät", "utf-8"),
    ],
)
def test_code_pages(read, word, encoding):
    if version("chardet") < "7" and encoding in ("cp1250", "cp1251", "cp1254", "utf-16-le"):
        pytest.skip("The manual says that chardet 5 does not know it.")
    rows = "".join(f"{word} {i:03};{A[i]};{B[i]};1,5\r\n" for i in range(12)).replace(".", ",")
    assert read(f"ID;00:00;01:00;02:00\r\n{rows}".encode(encoding)).ids[0] == f"{word} 000"


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.bin", b"\x89HDF\r\n\x1a\n" + bytes(40) + b"\xff" * 8, "binary .bin"),
        ("a.pkl", b"\x80\x04\x95\x10\0\0\0\0\0\0\0]\x94(K\x01K\x02e.", "binary .pkl"),
        ("a.pdf", b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n1 0 obj\n", "binary .pdf"),
        ("a.txt", b'[{"t": 1, "v": 2},\n{"t": 2, "v": 5}]', "JSON"),
        ("a.xml", b'<?xml version="1.0"?>\n<v>1</v>', "XML"),
    ],
)
def test_another_format_is_called_what_it_is(read, name, content, kind):
    with pytest.raises(ValueError, match=kind) as caught:
        read(content, name)
    assert "encoding" not in str(caught.value)


def test_a_stray_control_character_makes_no_binary_file(read):
    assert read("id,t,v\na\a,0,1\na\a,1,5").ids.tolist() == ["a\a"]


def test_control_characters_in_every_id_make_no_binary_file(read):
    assert read(lines("id,t,v", "\a\b,{i},1")).ids.tolist() == ["\a\b"]


def test_a_header_with_line_breaks(read):
    data = read(lines('time,"a\n(kW)","b\n(kW)"', ROW))
    assert data.ids.tolist() == ["a\n(kW)", "b\n(kW)"]
    assert_array_equal(data.X[:, 0], [A, B])


def test_the_periods_of_a_day_are_times(read):
    rows = "".join(f"2025-01-{d},{i + 1},{A[i]}\n" for d in (30, 31) for i in range(48))
    data = read("SettlementDate,SettlementPeriod,v\n" + rows)
    assert_array_equal(data.X, [[np.tile(A, 2)]])
    assert_array_equal(data.times[0], pd.date_range("2025-01-30", periods=96, freq="30min"))


@pytest.mark.parametrize(
    ("times", "first", "step"),
    [
        ([f"{2015 + i // 4}-Q{i % 4 + 1}" for i in range(1, 25)], "2015-04-01", "3M"),
        ([f"2025-W{i:02}" for i in range(1, 25)], "2024-12-30", "7D"),
    ],
)
def test_quarters_and_weeks(read, times, first, step):
    rows = "".join(f"X,{'pq'[i // 24]},{times[i % 24]},{A[i]}\n" for i in range(48))
    data = read("DATAFLOW,geo,TIME_PERIOD,OBS_VALUE\n" + rows)
    assert_array_equal(data.X[:, 0], A.reshape(2, 24))
    assert (data.times[0][0], data.times.describe_step()) == (np.datetime64(first), step)


def test_months_beside_a_year_are_its_steps(read):
    months = pd.date_range("2025-01", periods=12, freq="MS").strftime("%b")
    frame = pd.DataFrame(A.reshape(4, 12), pd.RangeIndex(2020, 2024, name="Year"), months)
    frame.iloc[3, 9:] = nan
    data = read(frame.assign(Annual=frame.mean(axis=1)).to_csv())
    assert data.ids.tolist() == ["2020", "2021", "2022", "2023"]
    assert_array_equal(data.X[:, 0], frame)
    assert read(frame.to_csv(), layout="columns").ids.tolist() == months.tolist()


def test_the_place_of_a_single_station_is_no_channel(read):
    data = read(lines("MPRN,station,time,lat,lon,v,w", "1007,x,{t},52.5,13.4,{a},{b}"))
    assert data.channels == ["v", "w"]
    assert read(lines("id,time,lat,lon", "x,{t},{a},{b}")).channels == ["lat", "lon"]


def test_a_total_is_left_out_only_beside_several_columns(read):
    assert read(lines("time,Total,Wind", ROW)).ids.tolist() == ["Total", "Wind"]
    assert read(lines("time,a,b,Total", ROW + ",{a}")).ids.tolist() == ["a", "b"]


def test_a_parameter_tells_series_apart_rather_than_its_unit(read):
    text = long_table("parameter,unit,time,value", "ID,{t},{a}", ["pm25,µg/m³", "o3,ppm"])
    assert read(text).ids.tolist() == ["pm25", "o3"]


@pytest.mark.parametrize(
    ("name", "times", "step"),
    [
        ("time", ["08:00", "08:15"], "15min"),
        ("time", ["2025-01-31 08:00:00.00", "2025-01-31 08:00:00.02"], "20ms"),
        ("time (ms)", [0, 2000], "2s"),
        ("time", [0, 0.004], "4ms"),
        ("year", [2020, 2020.25], "0.25"),
    ],
)
def test_the_step_is_described_in_its_natural_unit_as_the_option_takes_it(read, name, times, step):
    text = f"{name},v\n{times[0]},1.5\n{times[1]},4.5"
    assert read(text).times.describe_step() == step
    assert read(text, step=step).X.tolist() == [[[1.5, 4.5]]]
