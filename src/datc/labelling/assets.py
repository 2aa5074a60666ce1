"""The scripts and the styles that the page and the widget share."""

from importlib.resources import files

_STATIC = files("datc.labelling") / "static"
_STYLES = ("base", "frame", "plots", "screens", "narrow")  # later ones override


def read(name: str) -> str:
    return _STATIC.joinpath(*name.split("/")).read_text(encoding="utf-8")


def styles() -> str:
    return "\n".join(read(f"styles/{name}.css") for name in _STYLES)


def scripts() -> dict[str, str]:
    """The source of each ES module, by its file's name."""
    names = (file.name for file in (_STATIC / "scripts").iterdir())
    return {name: read(f"scripts/{name}") for name in names if name.endswith(".js")}
