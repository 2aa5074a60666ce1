"""A table of text cells, written as Markdown or as LaTeX."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd
from tabulate import LATEX_ESCAPE_RULES, tabulate

from datc._support.output import printable

_LATEX = str.maketrans(
    LATEX_ESCAPE_RULES
    | {"±": r"$\pm$", "†": r"$^\dagger$", "δ": r"$\delta$", "σ": r"$\sigma$", "≤": r"$\leq$"}
    | {"|": r"\textbar{}", "[": "{[}"}  # a row's first [ would be an argument of the line break
)
_FLOAT = r"""% Needs \usepackage{{booktabs,adjustbox}}
\begin{{table}}
\centering
\caption{{{caption}}}
\begin{{adjustbox}}{{max width=\linewidth}}
{tabular}\end{{adjustbox}}
\end{{table}}"""


class Best(str):
    """A cell that is set in bold."""


@dataclass(frozen=True)
class Table:
    """A finished table. Printing it gives Markdown.

    Attributes
    ----------
    header : list of str
    body, footer : list of list of str
    caption : str
    """

    header: Sequence[str]
    body: Sequence[Sequence[str]]
    footer: Sequence[Sequence[str]] = ()
    caption: str = ""

    def __str__(self) -> str:
        return self.to_markdown()

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def to_markdown(self) -> str:
        """Aligned, so that it also reads well on a terminal."""
        header, *rows = self._cells(_markdown, "**{}**")
        sides = ["left"] + ["right"] * (len(header) - 1)
        grid = tabulate(rows, header, "pipe", colalign=sides if rows else (), disable_numparse=True)
        return f"{grid}\n\n{_markdown(self.caption)}" if self.caption else grid

    def to_latex(self) -> str:
        """A `table` that needs the packages booktabs and adjustbox."""
        header, *rows = self._cells(_latex, r"\textbf{{{}}}")
        if self.footer:
            first = rows[len(self.body)]
            first[0] = f"\\midrule\n{first[0]}"
        sides = "l" + "r" * (len(header) - 1)
        tabular = pd.DataFrame(rows, columns=header).to_latex(index=False, column_format=sides)
        return _FLOAT.format(caption=_latex(self.caption), tabular=tabular)

    def _cells(self, escape: Callable[[str], str], bold: str) -> list[list[str]]:
        return [
            [(bold if isinstance(cell, Best) else "{}").format(escape(cell)) for cell in row]
            for row in (self.header, *self.body, *self.footer)
        ]


def _markdown(text: str) -> str:
    # An underscore between letters is no emphasis, and parameter names are full of them.
    return re.sub(r"[\\|*`<\[]|(?<!\w)_", r"\\\g<0>", printable(text))


def _latex(text: str) -> str:
    return printable(text).translate(_LATEX)
