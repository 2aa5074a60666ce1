"""Opening the page in the user's browser without showing its token to other users."""

import os
import platform
import sys
import tempfile
import threading
import webbrowser
from pathlib import Path


class Launcher:
    """Anyone can read a browser's command line, so it is given a private file that redirects."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._file: Path | None = None

    def open(self) -> None:
        if not _has_screen() or _is_wsl():
            return
        self.tidy()
        # A browser installed as a snap can read the home folder, but not the temporary one.
        folder = Path.home() if os.access(Path.home(), os.W_OK) else None
        descriptor, name = tempfile.mkstemp(".html", "datc-open-", folder)
        with open(descriptor, "w", encoding="utf-8") as file:
            file.write(
                f'<!doctype html><meta http-equiv="refresh" content="0;url={self._address}">'
            )
        self._file = Path(name)
        # Some launchers return only when the browser is closed.
        threading.Thread(target=webbrowser.open, args=(self._file.as_uri(),), daemon=True).start()

    def tidy(self) -> None:
        if file := self._file:
            self._file = None
            file.unlink(missing_ok=True)


def _is_wsl() -> bool:
    """There the browser is one of Windows, which cannot open a file by its Linux path."""
    return "WSL_DISTRO_NAME" in os.environ or "microsoft" in platform.release().lower()


def _has_screen() -> bool:
    """Without one, Python would start a text browser in the user's terminal."""
    settings = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, settings))
