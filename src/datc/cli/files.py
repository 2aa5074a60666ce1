"""A command's output files, so that neither they nor older ones are lost.

`check_paths` refuses, before any work, paths that could not be written or would destroy something.
`write_files` writes them at the end.
"""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from datc._support.output import is_database, remove_abandoned, replacing
from datc.cli.options import ANNOTATION_SUFFIXES
from datc.cli.terminal import describe_error, note, say

Writer = Callable[[Path], object]


def check_paths(inputs: Mapping[str, Path | None], outputs: Mapping[str, Path | None]) -> None:
    """Each mapping goes from a path's name in messages, such as "--out", to the path.

    A file that is both read and written, such as the answer log, counts as an output.
    """
    taken = {name: path for name, path in inputs.items() if path is not None}
    for source in taken.values():
        source.stat()  # a missing input is the first thing to say
    for name, path in outputs.items():
        if path is not None:
            if fault := _clash(path, taken) or _obstacle(name, path):
                raise ValueError(f"{name} {path} {fault}. Give {name} another path.")
            taken[name] = path
            remove_abandoned(path.resolve().parent)
            if _is_held_open(path):
                note(f"warning: {path} is open in another program, such as Excel. Close it.")


def default_log(file: Path) -> Path:
    return Path(f"{file.resolve().stem}.answers.db")


def _clash(path: Path, taken: dict[str, Path]) -> str | None:
    for name, other in taken.items():
        if _same(path, other):
            return f"would overwrite {name}"
        if (
            path.suffix == ".atr"
            and path.exists()
            and _same(path, other.parent / f"{other.stem}.atr")
        ):
            return f"would overwrite the reference annotations of {name}"
        if other.is_dir() and any(_same(folder, other) for folder in path.resolve().parents):
            return f"is inside {name}, a folder whose files are read as series"
    return None


def _same(first: Path, second: Path) -> bool:
    """Also through links, and on disks that ignore letter case."""
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()


def _obstacle(name: str, path: Path) -> str | None:
    folder = path.resolve().parent
    if path.is_dir() and path.suffix.lower() in ANNOTATION_SUFFIXES:  # a file for each recording
        folder = path
    elif path.exists() and not path.is_file():
        return "is a folder" if path.is_dir() else "is not an ordinary file"
    if not folder.is_dir():
        return "is in a folder that does not exist"
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        return "is not writable"
    if name != "--answers" and is_database(path):
        return "is an answer log or another database"
    return None


def _is_held_open(path: Path) -> bool:
    """On Windows, a spreadsheet keeps others from writing to its file, whatever their rights."""
    try:
        path.open("rb+").close()
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def write_files(*files: tuple[Path | None, Writer]) -> list[str]:
    """Write each file that has a path. One that fails does not hold up the others.

    Returns the lines that say where older files went.
    """
    moves, faults = [], []
    for path, write in files:
        if path is None:
            continue
        kept: list[Path] = []
        try:
            with replacing(path, kept.append) as scratch:
                write(scratch)
        except OSError as error:
            faults.append(describe_error(error))
            continue
        moved = [f"The older {path.name} is now {older.name}." for older in kept]
        say(" ".join([f"Wrote {path}.", *moved]))
        moves += moved
    if faults:
        raise OSError(" ".join(faults))
    return moves
