"""Mean ranks over data sets, and which of their differences are significant (Demšar 2006)."""

import math
from dataclasses import dataclass

import pandas as pd
from scipy import stats

ALPHA = 0.05


@dataclass(frozen=True)
class Ranking:
    """Friedman's test, and Nemenyi's critical difference at the 5% level.

    Attributes
    ----------
    ranks : pandas.DataFrame
        Data sets by methods; 1 is best.
    mean_ranks : pandas.Series
    n_datasets : int
    p_value : float
        Of the hypothesis that all methods rank alike.
    critical_difference : float
        Two methods differ significantly if their mean ranks are at least this far apart.
    """

    ranks: pd.DataFrame
    p_value: float
    critical_difference: float

    @classmethod
    def of(cls, scores: pd.DataFrame) -> "Ranking":
        """From data sets by methods, higher being better. NaN ranks last."""
        ranks = scores.rank(axis=1, ascending=False, na_option="bottom")
        n, k = ranks.shape
        if n < 2 or k < 2:
            return cls(ranks, math.nan, math.nan)
        spread = stats.studentized_range.ppf(1 - ALPHA, k, math.inf)
        return cls(ranks, _friedman(ranks), spread * math.sqrt(k * (k + 1) / (12 * n)))

    @property
    def mean_ranks(self) -> pd.Series:
        return self.ranks.mean()

    @property
    def n_datasets(self) -> int:
        return len(self.ranks)

    def cliques(self) -> list[list[str]]:
        """The largest groups of methods, best first, among which no difference is significant."""
        ordered = self.mean_ranks.sort_values(kind="stable")
        reach = self.critical_difference if self.p_value < ALPHA else math.inf
        found: list[list[str]] = []
        for rank in ordered:
            group = list(ordered.index[(ordered >= rank) & (ordered - rank < reach)])
            if len(group) > 1 and not (found and group[-1] in found[-1]):
                found.append(group)
        return found


def _friedman(ranks: pd.DataFrame) -> float:
    columns = ranks.to_numpy().T
    if (columns == columns[0]).all():
        return 1.0
    if len(columns) == 2:  # SciPy's needs three; with two it comes down to a sign test
        wins, losses = (int(side.sum()) for side in (columns[0] < 1.5, columns[0] > 1.5))
        return float(stats.binomtest(wins, wins + losses).pvalue)
    return float(stats.friedmanchisquare(*columns).pvalue)
