"""Limits of size, checked before the memory or the time is spent."""

import zipfile
from pathlib import Path

MAX_BYTES = 16 * 10**9
MAX_LINE_BYTES = 50 * 10**6
MAX_SHEET_CELLS = 50 * 10**6
MAX_FILES = 200_000
MAX_EXPANSION, FREE_EXPANSION_BYTES = 100, 100 * 10**6

LONG_ROW = "One row is far longer than the rest: remove it or split it."


def check_bytes(unpacked: int, stored: int) -> None:
    if unpacked > MAX_BYTES:
        raise ValueError(
            f"It holds more than the limit of {MAX_BYTES // 10**9} GB. "
            "Split it, or save the values as .npy."
        )
    if unpacked > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * stored):
        raise ValueError(
            f"It expands past the limit of {FREE_EXPANSION_BYTES // 10**6} MB and "
            f"{MAX_EXPANSION} times its size. If that is intended, save it uncompressed."
        )


def check_line(block: bytes) -> None:
    if len(block) > MAX_LINE_BYTES and b"\r" not in block:
        raise ValueError(
            f"A line is past the limit of {MAX_LINE_BYTES // 10**6} MB. "
            "Save it with a row for each time step."
        )


def check_zip(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()), path.stat().st_size)
