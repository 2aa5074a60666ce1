"""A table of text cells, written as Markdown or as LaTeX."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from datc.data.output import printable

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # at the start of a row it would be an argument of the line break
    "±": r"$\pm$",
    "†": r"$^\dagger$",
    "δ": r"$\delta$",
    "σ": r"$\sigma$",
    "–": "--",
} | {character: f"\\{character}" for character in "&%$#_{}"}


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
        rows = [_cells(row, _markdown, "**{}**") for row in (self.header, *self.body, *self.footer)]
        widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
        lines = (
            f"| {' | '.join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])} |"
            for first, *rest in rows
        )
        return "\n".join([*lines, *(["", _markdown(self.caption)] if self.caption else [])])

    def to_latex(self) -> str:
        """A `table` that needs the packages booktabs and adjustbox."""

        def lines(rows: Sequence[Sequence[str]]) -> list[str]:
            return [" & ".join(_cells(row, _latex, r"\textbf{{{}}}")) + r" \\" for row in rows]

        return "\n".join(
            [
                r"% Needs \usepackage{booktabs,adjustbox}",
                r"\begin{table}",
                r"\centering",
                rf"\caption{{{_latex(self.caption)}}}",
                r"\begin{adjustbox}{max width=\linewidth}",
                rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}",
                r"\toprule",
                *lines([self.header]),
                r"\midrule",
                *lines(self.body),
                *([r"\midrule", *lines(self.footer)] if self.footer else []),
                r"\bottomrule",
                r"\end{tabular}",
                r"\end{adjustbox}",
                r"\end{table}",
            ]
        )


def _cells(row: Sequence[str], escape: Callable[[str], str], bold: str) -> list[str]:
    return [(bold if isinstance(cell, Best) else "{}").format(escape(cell)) for cell in row]


def _markdown(text: str) -> str:
    # An underscore between letters is no emphasis, and parameter names are full of them.
    return re.sub(r"[\\|*`<\[]|(?<!\w)_", r"\\\g<0>", printable(text))


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in printable(text))
