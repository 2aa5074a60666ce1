"""The script and the styles that the page and the widget share."""

import re
from importlib.resources import files

_MODULES = ("dom.js", "figure.js", "question.js", "sidebar.js", "app.js")


def read(name: str) -> str:
    return (files("datc.labelling") / "static" / name).read_text(encoding="utf-8")


def script(entry: str) -> str:
    """The shared modules and an entry point as one module, which is all that anywidget loads."""
    source = "\n".join(read(name) for name in (*_MODULES, entry))
    return re.sub(r"(?m)^import .*\n", "", source)
