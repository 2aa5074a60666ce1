"""The script and the styles that the page and the widget share."""

import re
from graphlib import TopologicalSorter
from importlib.resources import files

_STYLES = ("base", "frame", "plots", "screens", "narrow")  # later ones override
_IMPORT = re.compile(r'(?m)^import [^;]* from "\./(.+)";\n')


def read(name: str) -> str:
    return files("datc.labelling").joinpath("static", *name.split("/")).read_text(encoding="utf-8")


def styles() -> str:
    return "\n".join(read(f"styles/{name}.css") for name in _STYLES)


def script(entry: str) -> str:
    """An entry point and what it imports as one module, which is all that anywidget loads.

    The modules then share one scope, so no two may define the same name.
    """
    sources: dict[str, str] = {}
    wanted = [entry]
    while wanted:
        if (name := wanted.pop()) not in sources:
            sources[name] = read(f"scripts/{name}")
            wanted += _IMPORT.findall(sources[name])
    order = TopologicalSorter({name: _IMPORT.findall(text) for name, text in sources.items()})
    return "\n".join(_IMPORT.sub("", sources[name]) for name in order.static_order())
