"""Why a file is refused: limits of size, checked beforehand, and the failures of libraries."""

import csv
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from gzip import BadGzipFile
from pathlib import Path

import duckdb
from python_calamine import CalamineError

from datc._support.wording import spell

MAX_BYTES = 16 * 10**9
MAX_LINE_BYTES = 50 * 10**6
MAX_SHEET_CELLS = 50 * 10**6
MAX_FILES = 200_000
MAX_EXPANSION, FREE_EXPANSION_BYTES = 100, 100 * 10**6

LONG_ROW = "One row is far longer than the rest: remove it or split it."
_DAMAGE = (BadGzipFile, EOFError, zlib.error, zipfile.BadZipFile, duckdb.Error, CalamineError)


def check_limit(count: int, limit: int, subject: str, things: str, fix: str) -> None:
    if count > limit:
        raise ValueError(f"{subject} past the limit of {limit:,} {things}. {fix}")


def check_bytes(unpacked: int, stored: int) -> None:
    check_limit(unpacked, MAX_BYTES, "It is", "bytes", "Split it, or save the values as .npy.")
    most = max(FREE_EXPANSION_BYTES, MAX_EXPANSION * stored)
    check_limit(unpacked, most, "It expands", "bytes for its size", "Save it uncompressed.")


def check_zip(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()), path.stat().st_size)


@contextmanager
def errors_naming(name: str) -> Iterator[None]:
    """Make any fault of a file's contents a one-line ValueError that starts with its name."""
    try:
        yield
    except UnicodeError as error:
        cause = f"Its text cannot be decoded ({error}). Pass {spell('encoding')}."
    except ValueError as error:
        cause = str(error)
    except (*_DAMAGE, csv.Error) as error:
        detail = str(error).partition("\n")[0]
        cause = f"It is damaged or not what its suffix says ({detail}). Save it again."
    else:
        return
    raise ValueError(" ".join(f"{name}: {cause}".splitlines())) from None
