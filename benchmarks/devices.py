"""Large files of each signal format for `readers.py`, and their libraries' own reads."""

import json
from importlib import import_module
from pathlib import Path

import numpy as np

RATE, N_CHANNELS = 100, 8


def _signals(n_values: float) -> np.ndarray:
    n_steps = int(n_values / N_CHANNELS / RATE) * RATE
    return np.random.default_rng(0).normal(0, 0.1, (N_CHANNELS, n_steps))


def _write_edf(edfio, path: Path, n_bytes: float) -> None:
    rows = enumerate(_signals(n_bytes / 2))
    edfio.Edf([edfio.EdfSignal(row, RATE, label=f"c{n}") for n, row in rows]).write(path)


def _write_wfdb(wfdb, path: Path, n_bytes: float) -> None:
    wfdb.write_signals(
        path.with_suffix(""), _signals(n_bytes / 2).T, fs=RATE, kind="physical",
        formats=["16"] * N_CHANNELS, channel_names=list("abcdefgh"), units=["mV"] * N_CHANNELS,
    )  # fmt: skip


def _write_wav(wavfile, path: Path, n_bytes: float) -> None:
    wavfile.write(path, 44_100, (_signals(n_bytes / 2) * 2**15).astype("i2").reshape(-1, 2))


def _write_wavs(wavfile, path: Path, n_bytes: float) -> None:
    path.mkdir()
    samples = (_signals(n_bytes / 2) * 2**15).astype("i2").ravel()
    for number, clip in enumerate(np.array_split(samples, len(samples) // 16_000)):
        wavfile.write(path / f"{number}.wav", 16_000, clip)


def _write_mat(io, path: Path, n_bytes: float) -> None:
    io.savemat(path, {"signal": _signals(n_bytes / 8).T, "fs": RATE})


def _write_hdf5(h5py, path: Path, n_bytes: float) -> None:
    with h5py.File(path, "w") as file:
        file["X"] = _signals(n_bytes / 8).reshape(-1, RATE)


def _write_netcdf(xarray, path: Path, n_bytes: float) -> None:
    rows = _signals(n_bytes / 9)
    times = np.datetime64("2024-01-01", "s") + np.arange(rows.shape[1])
    variables = {f"c{n}": ("time", row) for n, row in enumerate(rows)}
    xarray.Dataset(variables, {"time": times}).to_netcdf(path, engine="h5netcdf")


def _write_tdms(nptdms, path: Path, n_bytes: float) -> None:
    with nptdms.TdmsWriter(path) as writer:
        for part in np.array_split(_signals(n_bytes / 8), 100, axis=1):
            about = {"wf_increment": 1 / RATE}
            channels = [nptdms.ChannelObject("rig", f"c{n}", r, about) for n, r in enumerate(part)]
            writer.write_segment(channels)


def _write_json(_, path: Path, n_bytes: float) -> None:
    """Half the size, as a record takes several times its text in memory."""
    values = enumerate(_signals(n_bytes / 2 / 60).ravel().round(3).tolist())
    rows = [
        {"meter": f"m{at // 2880}", "time": 1_700_000_000 + 900 * (at % 2880), "kwh": value}
        for at, value in values
    ]
    path.write_text(json.dumps(rows))


# The suffix, the library, how it writes a file of about so many bytes, and how it reads one.
FORMATS = {
    "edf": (".edf", "edfio", _write_edf, lambda m, p: [s.data for s in m.read_edf(p).signals]),
    "wfdb": (".hea", "wfdb", _write_wfdb, lambda m, p: m.read_record(p, layout="expanded")),
    "wav": (".wav", "scipy.io.wavfile", _write_wav, lambda m, p: m.read(p)),
    "wav-folder": ("", "scipy.io.wavfile", _write_wavs, lambda m, p: [*map(m.read, p.iterdir())]),
    "mat": (".mat", "scipy.io", _write_mat, lambda m, p: m.loadmat(p)),
    "hdf5": (".h5", "h5py", _write_hdf5, lambda m, p: m.File(p)["X"][()]),
    "netcdf": (".nc", "xarray", _write_netcdf, lambda m, p: m.load_dataset(p, engine="h5netcdf")),
    "tdms": (".tdms", "nptdms", _write_tdms, lambda m, p: m.TdmsFile.read(p)),
    "json": (".json", "pandas", _write_json, lambda m, p: m.read_json(p)),
}


def write(case: str, path: Path, megabytes: float) -> None:
    _, library, writer, _ = FORMATS[case]
    writer(import_module(library), path, megabytes * 1e6)


def own_read(case: str):
    """The library's read of a path. The library is imported now, so that this is not timed."""
    _, library, _, read = FORMATS[case]
    module = import_module(library)
    return lambda path: read(module, Path(path))
