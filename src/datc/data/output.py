"""Writing files and lines so that nothing is lost and nothing runs."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_STARTS_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n")


@contextmanager
def replacing(path: str | os.PathLike) -> Iterator[Path]:
    """A scratch path that takes the place of `path` only once it is written whole."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: the folder {target.parent} does not exist.")
    scratch = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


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
