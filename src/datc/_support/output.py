"""Writing files and lines so that nothing is lost and nothing runs."""

import filecmp
import itertools
import os
import platform
import secrets
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

_STARTS_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n")
_SQLITE_HEADER = b"SQLite format 3\0"


@contextmanager
def replacing(
    path: str | os.PathLike, on_kept: Callable[[Path], None] | None = None
) -> Iterator[Path]:
    """A scratch path that takes the place of `path` only once it is written whole.

    With `on_kept`, an older file of other content is renamed, and its new path is passed to that.
    """
    target = _in_a_folder(path)
    if is_database(target):
        raise ValueError(
            f"{path} is an answer log or another database, which datc never writes over. "
            "Name another file."
        )
    remove_abandoned(target.parent)
    name = f".{target.name[:40]}.{secrets.token_hex(4)}.{os.getpid()}.{_scratch_suffix()}"
    scratch = target.with_name(name)
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        _put_in_place(scratch, target, on_kept)
    except OSError as error:
        if error.strerror and str(error.filename or scratch) == str(scratch):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise
    finally:
        with suppress(OSError):  # whatever kept it from being written is the error to show
            scratch.unlink()


def remove_abandoned(folder: Path) -> None:
    """Delete the scratch files of this machine's processes that were killed while writing."""
    for file in folder.glob(f".*.{_scratch_suffix()}"):
        import psutil  # slow to import, and seldom needed

        with suppress(OSError, ValueError):
            if not psutil.pid_exists(int(file.name.split(".")[-3])):
                file.unlink()


def _scratch_suffix() -> str:
    """A shared folder may hold those of other machines, whose processes cannot be seen."""
    return f"datc-{zlib.crc32(platform.node().encode()):08x}.part"


def scratch_beside(path: Path) -> IO[bytes]:
    """A file without a name, for what is to go into `path`. /tmp is often held in memory."""
    folder = _in_a_folder(path).parent
    try:
        return TemporaryFile(dir=folder)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error


def _in_a_folder(path: str | os.PathLike) -> Path:
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: the folder {target.parent} does not exist.")
    return target


def is_database(path: Path) -> bool:
    """Whether it is an SQLite file, as an answer log of any format is."""
    with suppress(PermissionError):  # a spreadsheet may hold a file so that it cannot be read
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER
    return False


def _put_in_place(scratch: Path, target: Path, on_kept: Callable[[Path], None] | None) -> None:
    if not target.exists():
        scratch.replace(target)
        return
    older = target.stat()
    scratch.chmod(older.st_mode)
    try:
        if on_kept is None:
            scratch.replace(target)
        elif not filecmp.cmp(scratch, target, shallow=False):
            kept = _set_beside(
                target, target, f"{datetime.fromtimestamp(older.st_mtime):%Y%m%d-%H%M}"
            )
            scratch.replace(target)
            on_kept(kept)
    except PermissionError:
        spare = _set_beside(scratch, target, "new")
        raise PermissionError(
            f"{target} is open in another program, such as Excel, so the new one is in "
            f"{spare.name} beside it. Close {target.name}, then rename the new one or try again."
        ) from None


def _set_beside(file: Path, target: Path, mark: str) -> Path:
    """Move a file to a free name such as labels.new.csv, for a `target` of labels.csv."""
    marks = itertools.chain([mark], (f"{mark}-{number}" for number in itertools.count(2)))
    while True:
        free = target.with_name(f"{target.stem}.{next(marks)}{target.suffix}")
        with suppress(FileExistsError):
            free.touch(exist_ok=False)  # so that no other process takes the name meanwhile
            break
    try:
        return file.replace(free)
    except OSError:
        free.unlink()
        raise


def spreadsheet_text(value: object) -> str:
    """Text for a CSV cell, behind an apostrophe if a spreadsheet would take it for a formula."""
    text = str(value)
    is_number = text.startswith("-") and text[1:].replace(".", "", 1).isdecimal()
    return f"'{text}" if text.lstrip(" ").startswith(_STARTS_FORMULA) and not is_number else text


def printable(text: str) -> str:
    r"""One line, in which control characters are spelled out so that a terminal obeys none.

    Examples
    --------
    >>> print(printable("north\x1b[2J\nsüd"))
    north\x1b[2J\nsüd
    """
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
