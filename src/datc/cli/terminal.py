"""Lines for the terminal. Results go to stdout and all else to stderr."""

import re
import sys
from typing import Any, TextIO

from datc._support.output import printable

# Faults of the input or the machine. Their messages are written for the user.
_EXPECTED = (ValueError, OSError, FloatingPointError, ImportError)
_OPTION_OF = {
    r"\bn_clusters\b": "--clusters",
    r"\brandom_state\b": "--seed",
    r'\boracle="labels"': "--oracle-column",
    r"\bSet oracle=None\b": "Leave out --oracle-column",
}
_PYTHON_SPELLING = re.compile(r"""\b[a-z_]+=("[^"]*"|\S+) / (?=--[a-z])""")


def say(line: str = "") -> None:
    _write(line, sys.stdout)


def note(line: str) -> None:
    # The readers name an option as Python and as the command line take it.
    _write(_PYTHON_SPELLING.sub("", line), sys.stderr)


def show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    text = " ".join(str(message).split())
    for parameter, option in _OPTION_OF.items():
        text = re.sub(parameter, option, text)
    note(f"warning: {text}")


def describe_error(error: Exception) -> str:
    if hasattr(error, "format_message"):  # typer's, whose common class only recent ones export
        context = getattr(error, "ctx", None)
        message = error.format_message()
        message += "" if message.endswith((".", "?", "?)")) else "."
        return f"{message} See '{context.command_path} --help'." if context else message
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, MemoryError):
        return "Out of memory. Save the series as .npy, which is read in pieces, or use fewer."
    message = " ".join(str(error).splitlines())
    if isinstance(error, _EXPECTED):
        return message
    return f"Unexpected {type(error).__name__}: {message}. Set DATC_TRACEBACK=1 to see where."


def _write(line: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    text = printable(line).encode(encoding, "backslashreplace").decode(encoding)
    print(text, file=stream, flush=True)
