"""How budgets and methods are written, on a command line or in Python.

A `Budget` is stated once for data sets of any size. `as_list` splits lists of either, and
`parse_methods` reads ``Label=name(parameter=value, ...)``.
"""

import ast
import re
from collections.abc import Iterable
from itertools import product
from numbers import Integral, Real
from typing import Any, NamedTuple

_NUMBER = r"\d*\.?\d+%?"
_METHOD = re.compile(r"(?:([^=()]+)=)?\s*([\w.-]+)\s*(\(.*\))?", re.S)
_WORDS = {"true": True, "false": False}  # not "none", which is one of MDTC's attentions


class Budget(NamedTuple):
    """The larger of a count and a share of the fitted series."""

    floor: int = 0
    share: float = 0.0

    @classmethod
    def parse(cls, budget: str | float) -> "Budget":
        """From 30, 0.1, "10%" or "max(30, 10%)".

        >>> str(Budget.parse("max(30, 0.1)")), Budget.parse("max(30, 10%)").questions(200)
        ('max(30, 10%)', 30)
        """
        is_share = isinstance(budget, Real) and not isinstance(budget, Integral)
        text = f"{budget:.12f}" if is_share else str(budget).replace(" ", "")
        match = re.fullmatch(rf"({_NUMBER})|max\(({_NUMBER}),({_NUMBER})\)", text)
        parts = [part for part in match.groups() if part] if match else []
        counts = [int(part) for part in parts if part.isdecimal()]
        shares = [_share(part) for part in parts if not part.isdecimal()]
        if not parts or max(shares, default=0) > 1:
            raise ValueError(
                f"{budget!r} is not a budget. Give a count such as 30, a share up to 100% such as "
                "10% or 0.1, or both, as in max(30, 10%)."
            )
        return cls(max(counts, default=0), max(shares, default=0.0))

    def questions(self, n_series: int) -> int:
        return max(self.floor, int(self.share * n_series + 1e-9))

    def __str__(self) -> str:
        share = f"{100 * self.share:g}%"
        if self.floor and self.share:
            return f"max({self.floor}, {share})"
        return share if self.share else str(self.floor)


def _share(text: str) -> float:
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def as_list(items: Any) -> list[Any]:
    """One item or several, with text split at the commas that stand outside brackets.

    >>> as_list(["dec, dtcr(widths=(8, 4), stride=2)", 30])
    ['dec', 'dtcr(widths=(8, 4), stride=2)', 30]
    """
    if isinstance(items, str):
        return _split(items)
    if isinstance(items, Iterable) and not hasattr(items, "fit"):
        return [part for item in items for part in as_list(item)]
    return [items]


def parse_methods(text: str, label: str | None = None) -> list[tuple[str, str, dict[str, Any]]]:
    """The label, name and parameters for each combination of the values that `|` joins.

    Nothing is evaluated, and a bare word is text.

    >>> parse_methods("Plain=mdtc(attention=none, gamma=0.5)")
    [('Plain', 'mdtc', {'attention': 'none', 'gamma': 0.5})]
    >>> [label for label, *_ in parse_methods("MDTC=mdtc(attention=none|se, gamma=0.5)")]
    ['MDTC (attention=none)', 'MDTC (attention=se)']
    """
    written, name, choices = _parse(text)
    label = label or written
    # A label of the user's own stands for all that does not vary.
    told = [key for key in choices if key != "seeds" and (not label or len(choices[key]) > 1)]
    methods = []
    for values in product(*choices.values()):
        params = dict(zip(choices, values, strict=True))
        shown = ", ".join(f"{key.rpartition('__')[2]}={params[key]}" for key in told)
        methods.append(((label or name) + (f" ({shown})" if shown else ""), name, params))
    return methods


def _parse(text: str) -> tuple[str, str, dict[str, list[Any]]]:
    try:
        match = _METHOD.fullmatch(text.strip())
        call = ast.parse(f"f{match[3] or '()'}", mode="eval").body if match else None
        if not match or not isinstance(call, ast.Call) or call.args:
            raise ValueError
        if not isinstance(call.func, ast.Name) or not all(item.arg for item in call.keywords):
            raise ValueError
        choices = {str(item.arg): _values(item.value) for item in call.keywords}
    except (SyntaxError, ValueError, TypeError):
        raise ValueError(
            f"Cannot read the method {text!r}. Write name, name(parameter=value, ...) or "
            "Label=name(...), with numbers, words or tuples as values."
        ) from None
    return (match[1] or "").strip(), match[2], choices


def _values(node: ast.expr) -> list[Any]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return _values(node.left) + _values(node.right)
    return [_WORDS.get(node.id, node.id) if isinstance(node, ast.Name) else ast.literal_eval(node)]


def _split(text: str) -> list[str]:
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]
