"""Open a file of any tabular format, and word the failures of the libraries that read it."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from gzip import BadGzipFile
from pathlib import Path

import duckdb

from datc.data.wording import spell
from datc.readers.options import Options
from datc.readers.parquet import ParquetTable
from datc.readers.table import Table
from datc.readers.text import TextTable
from datc.readers.workbook import SheetTable

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")


def open_table(path: Path, options: Options, notes: list[str]) -> Table:
    if path.suffix.lower() in PARQUET:
        return ParquetTable(path)
    return (SheetTable if path.suffix.lower() in WORKBOOKS else TextTable)(path, options, notes)


@contextmanager
def errors_naming(name: str) -> Iterator[None]:
    """Make any fault of a file's contents a one-line ValueError that starts with its name."""
    try:
        yield
    except UnicodeError as error:
        cause = f"Its text cannot be decoded ({error}). Pass {spell('encoding')}."
    except ValueError as error:
        cause = str(error)
    except (BadGzipFile, EOFError, zlib.error, zipfile.BadZipFile, duckdb.Error) as error:
        detail = str(error).partition("\n")[0]
        cause = f"It is damaged or not what its suffix says ({detail}). Save it again."
    else:
        return
    raise ValueError(" ".join(f"{name}: {cause}".splitlines())) from None
