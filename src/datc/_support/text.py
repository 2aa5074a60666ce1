"""From bytes to text, for every file that a person or a spreadsheet may have saved."""

import inspect
import re

import chardet

# Those that spreadsheets write. Among all encodings, a few accents are often misjudged.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (932, 949, 1250, 1251, 1252, 1253, 1254, 1255, 1256)),
    "gb18030",
)
_NUMBERS = re.compile(rb"[-\d;,.:\t\r\n]{3,}")


def encoding_of(data: bytes) -> str | None:
    """The encoding of a table's bytes, or None if they are not text.

    chardet knows languages, not tables, so it is shown each phrase once and no numbers.
    """
    phrases = dict.fromkeys(phrase.strip() for phrase in _NUMBERS.split(data))
    telling = b" ".join(phrase for phrase in phrases if not phrase.isascii() or 0 in phrase)
    if "include_encodings" in inspect.signature(chardet.detect).parameters:
        return chardet.detect(telling, include_encodings=_ENCODINGS)["encoding"]
    # Colab is held to chardet 5, which believes in UTF-8 only after six such characters.
    return chardet.detect(b" ".join([telling] * 6) if telling else b" ")["encoding"]


def decode(data: bytes) -> str:
    """The text of a whole file. Raises ValueError if it is not text."""
    if (encoding := encoding_of(data)) is None:
        raise ValueError("It is not text. Save it as CSV.")
    return data.decode(encoding)
