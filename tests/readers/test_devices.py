"""Recordings as wearables, EEG sets and instruments write them. Each holds the same readings."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from datc import cut_windows
from datc.readers import read_pieces, read_series

N = 600
X = np.random.default_rng(0).normal(0, 40, (3, N)).round(2)
START = pd.Timestamp("2024-03-14 23:59:58")


def recording(head, row, rate=50, burst=1):
    """`row` is a format of the values x, y, z, the row's number i and its time in several forms."""

    def line(i):
        s = i // burst * burst / rate
        t = START + pd.Timedelta(seconds=s).round("us")
        clocks = {"s": s, "t": t, "ms": round(1000 * s), "unix": t.timestamp()}
        counters = {"i": i, "n": i + 1, "byte": i % 256, "nibble": i % 16, "phase": i // 150 % 3}
        counters["cent"] = i % 100
        milli = f"{t:%H:%M:%S.%f}"[:-3]
        return row.format(x=X[0, i], y=X[1, i], z=X[2, i], milli=milli, **clocks, **counters)

    return "\n".join([*head.splitlines(), *map(line, range(N))]) + "\n"


XYZ = "{x},{y},{z}"
SUMMARY = "".join(f"REST,{i},20/03/2024,21:00:00,45.5,{900 + i}\n" for i in range(130))
BLOCKS = (
    "Measurement\t\nSeparator\tTab\nDate\t2024/04/16\nTime\t14:02:11.5\n***End_of_Header***\n\t\n"
    "Channels\t3\t\t\t\nSamples\t600\t600\t600\t\nDate\t2024/04/16\t2024/04/16\t2024/04/16\t\n"
    "Time\t14:02:11\t14:02:11\t14:02:11\t\nY_Unit_Label\tg\tg\tg\t\nX0\t0.0E+0\t0.0E+0\t0.0E+0\t\n"
    "Delta_X\t0.020000\t0.020000\t0.020000\t\n***End_of_Header***\t\t\t\t\nX_Value\ta\tb\tc\tComment"
)
DEVICES = {
    "start and rate": recording("1709625600.0, 1709625600.0, 1709625600.0\n50.0, 50.0, 50.0", XYZ),
    "date and rate": recording(",".join([str(START)] * 3) + "\n50,50,50", XYZ),
    "rate in a banner": recording(
        "---- File made by Band v6 date format M/d/yyyy at 50 Hz  Filter Normal ----\n"
        "Start Time 07:30:00\nStart Date 3/4/2024\nEpoch Period (hh:mm:ss) 00:00:00\n"
        "--------------------\nAccelerometer X,Accelerometer Y,Accelerometer Z",
        XYZ,
    ),
    "rate and no header": recording("Sampling Rate (Hz):= 50.00\nLow pass: 20 Hz", XYZ),
    "rate in JSON": recording(
        '# Text format\n# {"a": {"sampling rate": 50, "label": ["A1", "A2"]}}\n# EndOfHeader',
        "{nibble}\t{x}\t{y}\t{z}\t",
    ),
    "rate in kHz": recording("fs = 0.05 kHz\na,b,c", XYZ),
    "rate in brackets": recording("Test 4 (50 Hz)\na,b,c", XYZ),
    "counts under the names": recording("20 msec/sample\n3 channels\na,b,c\n600,600,600", XYZ),
    "unit under the clock": recording("Time,a,b,c\n(ms),(V),(V),(V)", "{ms}," + XYZ),
    "two clocks": recording("", "{milli}," + XYZ + ",{unix:.3f}", burst=4),
    "marks at the ends": recording("", "{s}," + XYZ + ";"),
    "short zone": recording("time,a,b,c", "{t:%Y-%m-%d} {milli} CEST," + XYZ),
    "interval": recording("Sample interval (ms),20\nNotch,50 Hz\na,b,c", XYZ),
    "frames at a rate": recording("Frame rate: 50\nFrame,a,b,c", "{n}," + XYZ),
    "samples at a rate": recording("Sample rate: 50 Hz\nSample,ch1,ch2,ch3", "{i}," + XYZ),
    "milliseconds at a rate": recording("Sample rate: 50 Hz\ntime,a,b,c", "{ms}," + XYZ),
    "header blocks": recording(BLOCKS, "\t{x}\t{y}\t{z}"),
    "header blocks and times": recording(BLOCKS, "{s}\t{x}\t{y}\t{z}"),
    "header blocks, commas": recording(BLOCKS, "\t{x}\t{y}\t{z}").replace(".", ","),
    "header blocks again": recording(BLOCKS, "{s}\t{x}\t{y}\t{z}").replace(
        "\n6.0\t", "\n" + BLOCKS.partition("***\n")[2] + "\n6.0\t"
    ),
    "start and rate under names": recording(
        "a,b,c\n1709625600,1709625600,1709625600\n50,50,50", XYZ
    ),
    "rate and start under a title": recording("Export of band 7\n50\n1709625600000", XYZ),
    "rate under its name": recording("device,fs,side\nA1,50,left\nacc_x,acc_y,acc_z", XYZ),
    "rate above another title": recording("Sample rate: 50\nSide: left\na,b,c", XYZ),
    "ticks like Unix times": recording("Rate: 50 Hz\nSampleTime,a,b,c", "33{ms:05}000," + XYZ),
    "seconds of the minute": recording("time,a,b,c", "{t:%S.%f}," + XYZ),
    "minutes of the hour": recording("time,a,b,c", "{t:%M:%S.%f}," + XYZ),
    "packets to 100": recording("time,pkt_no,a,b,c", "{s},{cent}," + XYZ),
    "second clock with a gap": recording("time,elapsed,a,b,c", "{t},{s}," + XYZ).replace(
        ",0.1,", ",,"
    ),
    "counter and bursts": recording(
        "%Sample Rate = 50 Hz\nSample Index, EXG 0, EXG 1, EXG 2, Timestamp, Timestamp (Formatted)",
        "{byte}, {x}, {y}, {z}, {unix}, {t:%Y-%m-%d} {milli}",
        burst=6,
    ),
    "bursts past midnight": recording("pkt,a,b,c,clock", "{byte}," + XYZ + ",{milli}", burst=5),
    "bare counter": recording("n,time,a,b,c", "{byte},{t}," + XYZ),
    "numbered samples": recording("Sample Number,time,a,b,c", "{byte},{t}," + XYZ),
    "whole seconds": recording("time,a,b,c", "{t:%Y-%m-%d %H:%M:%S}," + XYZ),
    "whole Unix seconds": recording("timestamp,a,b,c", "{unix:.0f}," + XYZ),
    "timestamps": recording("timestamps,TP9,AF7,AF8", "{unix:.3f}," + XYZ),
    "clock last": recording("a,b,c,LocalTimestamp", XYZ + ",{unix:.3f}"),
    "clock in millis": recording("millis,a,b,c", "{ms}," + XYZ),
    "clock in nanoseconds": recording("sensor time [ns];a;b;c", "9{ms:06}000000;{x};{y};{z}"),
    "clock with a rate": recording("Time:50Hz,Epoch,a,b,c", "{s},{phase}," + XYZ),
    "clock and frames": recording("Frame,Elapsed,a,b,c", "{n},{s}," + XYZ),
    "clock in another language": recording("Czas,a,b,c", "{s}," + XYZ),
    "clock with no header": recording("", "{s}," + XYZ),
    "Unix time with no header": recording("", "{unix:.2f}," + XYZ),
    "named zone": recording("time,a,b,c", "{t:%Y-%m-%d} {milli}+0000 [Europe/London]," + XYZ),
    "colon before milliseconds": re.sub(
        r"(:\d\d)\.", r"\1:", recording("", "{t:%Y-%m-%d} {milli}," + XYZ)
    ),
    "spaces in dates": recording("Date/Time,a,b,c", "{t:%d %m %Y} {milli}," + XYZ),
    "wider table above": recording(
        "Point;Nature;From;To;Measure;Use;State\n0xx;Curve;03/06/2024;05/06/2024;P;S;Raw\nWann;a;b;c",
        "{t};{x};{y};{z}",
    ),
    "wider table, saved by Excel": recording(
        "Point;Nature;From;To;Measure;Use;State;Unit\nP;Curve;May;June;P;S;Raw;W\nWann;a;b;c;;;;",
        "{t};{x};{y};{z};;;;",
    ),
    "summaries above": recording(
        f"Export\n-- Statistics --\nInterval,Number,Date,Time,Duration,Total\n{SUMMARY}\n"
        "Line,Date,Time,Marker\n21,20/03/2024,21:10:00,Pressed\n\nLine,Date,Time,a,b,c",
        "{n},{t:%d/%m/%Y},{milli}," + XYZ,
    ),
    "settings at the side": recording("", ",,,{s}," + XYZ + ",")
    .replace(",,,0.0,", "Record Length,6e2,,0.0,")
    .replace(",,,0.02,", "Sample Interval,2e-2,,0.02,")
    .replace(",,,0.1,", "Source,CH1,,0.1,"),
}


@pytest.mark.parametrize("name", DEVICES)
def test_a_recording_is_read_with_no_option(read, name):
    data = read(DEVICES[name])
    assert_array_equal(np.reshape(data.X, (3, -1)), X)
    assert_allclose(data.times.rate, 50, rtol=0.002)
    assert read(DEVICES[name], window="1s").X.shape[1:] == (3, 50)


def test_the_start_in_the_first_rows_dates_the_readings(read):
    assert read(DEVICES["start and rate"]).times[0][50] == np.datetime64("2024-03-05T08:00:01")
    assert read(DEVICES["date and rate"]).times[0][0] == START
    assert read(DEVICES["rate in a banner"]).times[0][0] == np.datetime64("2024-03-04T07:30")
    text = recording("Start: 03/04/2024 23:00\nEpoch length: 1 min\nSample rate: 30 Hz", XYZ)
    assert read(text).times.rate == pytest.approx(1 / 60)
    with pytest.raises(ValueError, match="--day-first"):
        read(text, window="1D")
    assert read(text, window="1D", day_first=True).ids.tolist() == ["0/2024-04-03", "0/2024-04-04"]


@pytest.mark.parametrize(
    "title", ["Heart rate: 60", "Baud rate: 9600", "Notch filter at 50 Hz", "Interval: 15"]
)
def test_other_numbers_in_a_title_are_no_rate(read, title):
    assert read(recording(f"{title}\nacc_x,acc_y,acc_z", XYZ)).times is None


@pytest.mark.parametrize(
    ("said", "rate"),
    [("44,100 Hz", 44100), ("25 600 Hz", 25600), ("2,000 samples/sec", 2000), ("500 S/s", 500)],
)
def test_rates_with_thousands_and_in_samples_a_second(read, said, rate):
    data = read(recording(f"Sampling rate: {said}\na\tb\tc", "{x}\t{y}\t{z}"))
    assert data.times.rate == pytest.approx(rate)


def test_a_summary_with_times_is_no_header(read):
    head = "Name,Date,Start,Duration,Distance\nAnn,14-03-2024,10:15:00,00:11:40,2.1\nLap,Time,a,b,c"
    data = read(recording(head, ",{milli}," + XYZ))
    assert data.ids[data.has_values].tolist() == ["a", "b", "c"]


def test_a_counter_of_any_period_beside_a_smooth_signal_is_no_id(read):
    wave = np.sin(np.arange(N) / 9).round(3)
    frame = pd.DataFrame({"n": np.arange(N) % 50, "time": np.arange(N) / 50, "v": wave})
    assert_array_equal(read(frame.to_csv(index=False)).X, [[wave]])


def test_trials_of_a_minute_each_are_no_clock_that_wraps(read):
    with pytest.raises(ValueError, match="repeated"):
        read("time,v\n" + "".join(f"{i % 300 / 5},{X[0, i]}\n" for i in range(N)))


def test_a_column_that_may_hold_labels_is_named_with_the_option(read):
    text = recording("time,x,y,z,mode", "{s}," + XYZ + ",{phase}")
    assert re.search("'mode' rarely changes.*--label-column", read(text).description)
    assert read(text, label_column="mode", window=150).y.tolist() == [0, 1, 2, 0]


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("acc_x,acc_y,acc_z", XYZ),
        ("Fp1,Cz,O2", XYZ),
        ("sample,ch1,ch2,ch3", "{i}," + XYZ),
        (",x,y,z", "{i}," + XYZ),
        ("nSeq,ECG,EDA,ACC", "{nibble}," + XYZ),
        ("x,y,z,activity", XYZ + ",a{phase}"),
        ("x,y,z,label", XYZ + ",{phase}"),
    ],
)
def test_channels_with_no_times_are_one_recording(read, head, row):
    assert_array_equal(read(recording(head, row)).X, [X])


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("time,x,y,z,activity", "{s}," + XYZ + ",{phase}"),
        ("time,activityID,x,y,z", "{s},{phase}," + XYZ),
        ("time,x,y,z,changepoint,anomaly", "{s}," + XYZ + ",0.0,{phase}.0"),
        ("user,gesture,time,x,y,z", "7,{phase},{s}," + XYZ),
        ("x,y,z,Sleep Stage", XYZ + ",{phase}"),
    ],
)
def test_labels_under_other_names(read, head, row):
    data = read(recording(head, row), window=150)
    assert (data.channels, data.y.tolist()) == (["x", "y", "z"], [0, 1, 2, 0])
    assert read(recording(head, row), like=data.reading).y.tolist() == [0, 1, 2, 0]


@pytest.mark.parametrize("title", ["", "Sample rate: 50 Hz\n"])
@pytest.mark.parametrize("key", ["id", "label"])
def test_steps_named_after_a_sensor_stay_a_row_per_series(read, title, key):
    frame = pd.DataFrame(X.reshape(60, 30)).add_prefix("emg_")
    frame.insert(0, key, np.arange(60) % (60 if key == "id" else 3))
    assert_array_equal(read(title + frame.to_csv(index=False)).X[:, 0], X.reshape(60, 30))


def test_a_folder_has_labels_though_one_file_has_one_only(tmp_path):
    head = "Sample rate: 50 Hz\nx,y,z,anomaly"
    (tmp_path / "a.csv").write_text(recording(head, XYZ + ",0"), "utf-8")
    (tmp_path / "b.csv").write_text(recording(head, XYZ + ",{phase}"), "utf-8")
    data = read_series(tmp_path, window="3s")
    assert (data.channels, data.y.tolist()) == (["x", "y", "z"], [0, 0, 0, 0, 0, 1, 2, 0])


def test_an_activity_that_counts_movements_is_a_channel(read):
    counts = np.r_[np.zeros(2100, int), np.random.default_rng(0).integers(0, 50, 900)]
    frame = pd.DataFrame({"id": "a", "t": range(3000), "activity": counts, "lux": 0.5 + counts % 3})
    assert read(frame.to_csv(index=False)).channels == ["activity", "lux"]


@pytest.mark.parametrize(("rate", "tick"), [(1024, "ms"), (3, "s"), (128, "10ms"), (12.5, "s")])
def test_coarse_stamps_are_steps_and_a_pause_stays(read, rate, tick):
    steps = np.arange(N) + (np.arange(N) >= 400) * round(10 * rate)
    times = (START + pd.to_timedelta(0.3 + steps / rate, "s")).floor(tick)
    data = read(pd.DataFrame({"time": times, "v": X[0]}).to_csv(index=False))
    values = data.X[0, 0]
    assert_array_equal(values[~np.isnan(values)], X[0])
    assert np.isnan(values).sum() == pytest.approx(10 * rate, rel=0.03, abs=1)
    assert data.times.rate == pytest.approx(rate, rel=0.01)


def test_rows_that_share_a_minute_or_take_turns_need_a_rate(read):
    by_minute = recording("time,v", "{t:%Y-%m-%d %H:%M},{x}", rate=0.5)
    with pytest.raises(ValueError, match="--rate"):
        read(by_minute)
    assert_array_equal(read(by_minute, rate=0.5).X, [[X[0]]])
    with pytest.raises(ValueError, match="repeated"):
        read("t,v\n" + "".join(f"{i // 2},{X[0, i] + i % 2 * 900}\n" for i in range(N)))


def test_coarse_stamps_of_several_series_are_read_in_pieces(tmp_path, monkeypatch):
    times = (START + pd.to_timedelta(np.arange(N) / 20, "s")).floor("s")
    parts = [pd.DataFrame({"id": i, "time": times, "v": X[i]}) for i in range(3)]
    pd.concat(parts).to_csv(path := tmp_path / "a.csv", index=False)
    monkeypatch.setattr("datc.readers.read._PIECE_VALUES", 2000)
    monkeypatch.setattr("datc.readers.text._BLOCK", 200)
    found = [one[0] for piece in read_pieces(path) for one in piece.X]
    assert_array_equal([one[~np.isnan(one)] for one in found], X)


def test_small_whole_numbers_beside_coarse_stamps_are_no_ids(read):
    times = (START + pd.to_timedelta(np.arange(N) / 25, "s")).floor("s")
    frame = pd.DataFrame((X.T // 20).astype(int), columns=["a", "b", "c"]).assign(time=times)
    assert_array_equal(read(frame.to_csv(index=False)).X[:, 0], X // 20)


def test_one_column_under_settings(read):
    head = "Name,Ann\nSymptoms,\nVersion,1.90\nSample Rate,512 hertz\n\nLead,Lead I\nUnit,µV\n"
    data = read(recording(head, "{x}"))
    assert_array_equal(data.X, [[X[0]]])
    assert data.times.rate == 512


def test_channels_that_share_a_name_are_read_alike_again(read):
    text = recording("id,time,EXG 1,Other,Other", "a,{s}," + XYZ)
    assert_array_equal(read(text, like=read(text).reading).X, [X])


def test_a_clock_that_overflows_runs_on(read):
    text = "time (ms),v\n" + "".join(f"{(60_000 + 20 * i) % 2**16},{X[0, i]}\n" for i in range(N))
    assert_array_equal(read(text).X, [[X[0]]])


def test_numbered_meters_in_time_order_are_no_counter(read):
    text = "Nr2,t,v\n" + "".join(f"{i % 16},{i // 16},{X[0, i]}\n" for i in range(592))
    assert read(text).X.shape == (16, 1, 37)


def test_a_column_of_counts_with_marks_names_the_option_that_reads_it(read):
    counts = np.abs(X[0]).astype(int)
    cells = [f"{count} M" if row == 40 else str(count) for row, count in enumerate(counts)]
    text = "\n".join(["ann", "11-Apr-2024", "09:30", " 4 ", "00", "V01", "X", *cells])
    with pytest.raises(ValueError, match="--missing M"):
        read(text, "a.awd")
    assert_array_equal(read(text, "a.awd", missing="M").X, [[counts]])


def test_bare_records_of_days_and_of_clock_times(read):
    days = X[0, :240].reshape(5, 48)
    rows = [
        f"300,2024050{i + 1},{','.join(map(str, day))},A,,20240510" for i, day in enumerate(days)
    ]
    text = "\n".join(["100,NEM,202405100900,US,", "200,N01,E1,E1,kWh,30,", *rows, "900"])
    assert_array_equal(read(text).X[:, 0], days)
    text = recording("", "101 {t:%Y%m%d %H%M} {t:%Y%m%d %H%M} {x} {y} {z}", rate=1 / 300)
    assert_array_equal(read(text, "a.txt").X, [X])


def labelled(*stretches):
    labels = np.full(N, "", object)
    for first, stop, name in stretches:
        labels[first:stop] = name
    return pd.DataFrame({"id": "a", "t": range(N), "v": X[0], "label": labels}).to_csv(index=False)


REST = "unmarked"


@pytest.mark.parametrize(
    ("stretches", "expected"),
    [
        ([(95, 200, "apnea")], [REST, "apnea", REST, REST, REST, REST]),
        ([(110, 120, "p"), (510, 520, "q")], [REST, "p", REST, REST, REST, "q"]),
        ([(150, 151, "1"), (420, 421, "1")], [REST, "1", REST, REST, "1", REST]),
        ([(0, 100, "wake"), (100, 200, "N1")], ["wake", "N1", None, None, None, None]),
        ([(0, 190, "p"), (210, 400, "q")], ["p", "p", "q", "q", None, None]),
        ([(0, 250, "p"), (400, 600, "q")], ["p", "p", "p", REST, "q", "q"]),
        ([(0, 200, "p"), (300, 400, "q")], ["p", "p", REST, "q", None, None]),
        ([(0, 600, "none"), (200, 300, "p")], [REST, REST, "p", REST, REST, REST]),
        ([(0, 1, "home")], ["home"] * 6),
    ],
)
def test_time_between_events_is_unmarked_and_that_after_a_scoring_unknown(
    read, stretches, expected
):
    data = read(labelled(*stretches), window=100)
    assert data.y.tolist() == expected
    assert ("taken as 'unmarked'" in data.description) == (REST in expected)
    assert ("with an unknown label" in data.description) == (None in expected)


@pytest.mark.parametrize("day", ["2024-03-31", "2024-10-27"])
def test_a_frame_is_cut_as_its_file_at_a_clock_change(read, day):
    times = pd.date_range(day, periods=4 * 3600 // 10, freq="10s", tz="Europe/Berlin", name="time")
    frame = pd.DataFrame({"v": np.resize(X[0], len(times))}, times)
    windows, from_file = cut_windows(frame, "1min"), read(frame.to_csv(), window="1min")
    assert_array_equal(windows.X.ravel(), frame["v"])
    assert windows.ids.tolist() == from_file.ids.tolist()
