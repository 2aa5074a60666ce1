"""Plots as markup for the page: an SVG for each panel, in the page's own colours."""

import base64
import io
import re
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple
from xml.etree import ElementTree

import matplotlib.image
import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from datc.plots.panels import AXIS, INK, MUTED, PAPER, RULE, Cards

# Text is left to the browser, which has fonts for every script.
_STYLE = {"svg.fonttype": "none", "svg.image_inline": True, "font.family": "DejaVu Sans"}
_THEMED = {INK: "ink", MUTED: "muted", AXIS: "axis", RULE: "line", PAPER: "card"}
_COLOUR = re.compile("|".join(_THEMED))
_FINER_THAN_A_PIXEL = re.compile(r"(?<=\.\d)\d+")
_NO_METADATA = dict.fromkeys(["Date", "Creator", "Format", "Type"])


class Picture(NamedTuple):
    """The panels of one plot, and its key if it has one."""

    panels: list[Markup]
    key: Markup | None


def draw(name: str, plot: Callable[..., Any], cards: Cards) -> Picture:
    """`name` keeps the ids inside this picture apart from those of the page's others."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        panels = np.ravel(plot(ax=cards))
        _lay_out(panels, cards.share_scales)
        drawn = [_svg(ax.figure, f"{name} {index}") for index, ax in enumerate(panels)]
        return Picture(drawn, _svg(cards.key, name, bbox_inches="tight") if cards.key else None)


def png_address(pixels: np.ndarray) -> str:
    """RGBA bytes of shape (height, width, 4), as an address that holds the image."""
    png = io.BytesIO()
    matplotlib.image.imsave(png, pixels, format="png", metadata=dict.fromkeys(["Software"], ""))
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"


def _lay_out(panels: np.ndarray, alike: bool) -> None:
    """Measuring text takes most of the time, so panels that are alike follow the first."""
    for ax in panels:
        if ax is panels[0] or not alike:
            ConstrainedLayoutEngine().execute(ax.figure)
        else:
            ax.set_position(panels[0].get_position())


def _svg(figure: Figure, salt: str, **options: Any) -> Markup:
    text = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": salt}):
        figure.savefig(text, format="svg", metadata=_NO_METADATA, transparent=True, **options)
    root = ElementTree.fromstring(text.getvalue())
    for element in root.iter():
        _adapt(element)
    root.remove(root[0])  # a style sheet, which would apply to the whole page
    # Written from the tree, so that the user's text in it is escaped.
    return Markup(ElementTree.tostring(root, encoding="unicode"))


def _adapt(element: ElementTree.Element) -> None:
    """From a file's element to a page's: no namespace, no needless bytes, the theme's colours."""
    element.tag = _local(element.tag)
    element.attrib = found = {_local(name): value for name, value in element.items()}
    element.tail = None
    if len(element):
        element.text = None
    if element.tag == "g":
        found.pop("id", None)
    if "d" in found:
        found["d"] = " ".join(_FINER_THAN_A_PIXEL.sub("", found["d"]).split())
    if "style" in found:
        found["style"] = _COLOUR.sub(lambda match: f"var(--{_THEMED[match[0]]})", found["style"])


def _local(name: str) -> str:
    return name.rpartition("}")[2]
