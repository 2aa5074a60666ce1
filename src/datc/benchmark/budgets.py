"""A budget of questions that is stated once for data sets of any size."""

import re
from numbers import Integral, Real
from typing import NamedTuple

_NUMBER = r"\d*\.?\d+%?"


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
