"""Write a command's files, so that neither they nor older ones are lost."""

from collections.abc import Callable, Iterable
from pathlib import Path

from datc._support.output import replacing
from datc.cli.terminal import describe_error, say

Writer = Callable[[Path], object]


def write_files(files: Iterable[tuple[Path | None, Writer]]) -> list[str]:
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
