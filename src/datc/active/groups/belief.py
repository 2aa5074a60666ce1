"""What the model believes after some number of answers."""

from dataclasses import dataclass, replace

import numpy as np

_SHYNESS = 4.0


@dataclass(frozen=True, eq=False)
class Belief:
    """A group is "the kind of its anchor". The last column of a table is "a kind not yet seen"."""

    anchors: np.ndarray  # (groups,) rows of the pool
    rows: np.ndarray  # the series asked about, in order, then the anchors that were not
    membership: np.ndarray  # (rows, groups + 1), probabilities
    weights: np.ndarray  # of the kernels
    noise: float
    sharpness: float  # from regression scores to log odds
    error_rate: float
    testimony: np.ndarray  # like membership, from the answers alone
    wrong: np.ndarray  # for each answer, the probability that it is wrong

    @property
    def n_groups(self) -> int:
        return len(self.anchors)

    @property
    def doubt(self) -> np.ndarray:
        """The noise that each row's own uncertainty adds to it as a regression target."""
        return 4 * (1 - np.square(self.membership).sum(1)) ** 2

    @property
    def shyness(self) -> np.ndarray:
        """Noise on the first few series placed, so that one alone cannot drag a boundary far."""
        n_placed = len(self.rows) - self.n_groups
        return _SHYNESS * np.exp(-n_placed / 2) * ~np.isin(self.rows, self.anchors)

    def merged(self, kept: int, gone: int) -> "Belief":
        """With one group poured into another; the column of unseen kinds may take it too."""
        membership = self.membership.copy()
        membership[:, kept] += membership[:, gone]
        anchors = np.delete(self.anchors, gone)
        return replace(self, anchors=anchors, membership=np.delete(membership, gone, 1))

    def with_anchor(self, row: int) -> "Belief":
        """With one more group, of which this series is the only member."""
        others = self.rows != row
        membership = np.insert(self.membership[others], self.n_groups, 0, axis=1)
        membership = np.vstack([membership, np.eye(self.n_groups + 2)[-2]])
        rows = np.append(self.rows[others], row)
        return replace(self, anchors=np.append(self.anchors, row), rows=rows, membership=membership)
