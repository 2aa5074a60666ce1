"""The names of annotators, which a command checks before it loads anything heavy."""

import unicodedata
from numbers import Integral
from typing import Any

_LONGEST_NAME = 100


def check_annotator(name: Any) -> str:
    """An annotator's name, or "" for none."""
    if name is None:
        return ""
    if not isinstance(name, str | Integral) or not (text := str(name).strip()).isprintable():
        raise ValueError(f"An annotator's name must be one line of text, not {name!r}.")
    if not 0 < len(text) <= _LONGEST_NAME:
        raise ValueError(
            f"An annotator's name has 1 to {_LONGEST_NAME} characters, not {len(text)}."
        )
    return unicodedata.normalize("NFC", text)
