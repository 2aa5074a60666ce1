"""Calls to the libraries of formats: one that is not installed, and a file that one cannot read."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

_EXTRAS = {"wfdb": "signals", "edfio": "signals"}
_EXTRAS |= dict.fromkeys(("h5py", "h5netcdf", "xarray", "nptdms"), "science")
_FAULTS = (ValueError, LookupError, ArithmeticError, TypeError, UnboundLocalError, struct.error)


def library(name: str, kind: str) -> Any:
    """The module that reads and writes a `kind` of file."""
    try:
        return import_module(name)
    except ImportError:
        fix = f'Run pip install "datc[{_EXTRAS[name]}]".'
        raise ValueError(f"{kind} needs the package {name}. {fix}") from None


@contextmanager
def reading_as(kind: str) -> Iterator[None]:
    """Libraries report a damaged file by whatever error it happens to cause."""
    try:
        yield
    except FileNotFoundError as error:
        missing = Path(error.filename or "its signal file").name
        raise ValueError(f"It needs {missing}. Put that file beside it.") from None
    except PermissionError:
        raise
    except (*_FAULTS, OSError, EOFError, RuntimeError) as error:
        raise ValueError(f"It cannot be read as {kind}: {error}") from None
