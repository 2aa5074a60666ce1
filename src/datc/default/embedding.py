"""The loss of Huo et al. (2025), σ·L1 + (1 − σ)·L2, minimised in closed form (equation 6).

The centres stand δ apart, at the corners of a simplex, where every cannot-link is just met. L2 then
draws each answered series to its centre, and L1 each other one to the sharpened target p of its own
soft assignment. For a fixed p that is a kernel ridge regression, so the two take turns.
"""

import math
from functools import cached_property

import numpy as np
import torch
from scipy.sparse import block_diag, csr_array, diags_array, eye_array
from scipy.sparse.csgraph import laplacian
from torch import Tensor
from torch.nn import functional as F

from datc.default import constants as c
from datc.default.groups import Groups, corners
from datc.networks.clustering import student_log_assign
from datc.training.losses import clustering_loss, target_distribution


class Embedding:
    """z is `scale` times the scores, which are the kernel to the support times the coefficients."""

    def __init__(self, groups: Groups) -> None:
        problem, regression = groups.hyper.problem, groups.regression
        kernel, loss, m = regression.kernel, problem.loss, len(regression.support)
        is_free = groups.hyper.included & (regression.position < 0)
        is_free[groups.evidence.rows] = False
        self._regression, self._others = regression, problem.sample(is_free)[: c.CLUSTERED]
        self.support = np.append(regression.support, self._others)
        self.weights, self.scale = kernel.weights, loss.delta / math.sqrt(2)
        self.history: list[dict[str, float]] = []

        self._to_others = kernel(self._others)
        among_others = self._to_others.index_select(1, kernel.views.tensor(self.support))
        gram = torch.cat([regression.cross(self.support), among_others]).double()

        def tensor(array: np.ndarray) -> Tensor:
            return torch.as_tensor(array, dtype=gram.dtype, device=gram.device)

        pairs = _pair_weights(groups, problem.transitivity)
        clustered = c.CLUSTERED_WORTH * eye_array(len(self._others))
        pull = block_diag([(1 - loss.sigma) * pairs, loss.sigma * clustered], "csr")
        system = tensor(pull @ gram.numpy(force=True))
        system.diagonal().add_(kernel.noise)
        factors, centres = torch.linalg.lu_factor(system), tensor(corners(len(groups)))
        # The start is where the answers alone put the series.
        start = tensor(regression.inverse @ groups.targets)
        self.coefficients = F.pad(start, (0, 0, 0, len(self._others)))
        for _ in range(problem.rounds):
            scores = gram @ self.coefficients
            log_q = student_log_assign(self.scale * scores[m:], self.scale * centres)
            sizes = log_q.exp().sum(0, keepdim=True)
            p = target_distribution(log_q.exp(), sizes + c.BALANCE * sizes.mean())
            targets = np.vstack([groups.targets, (p @ centres).numpy(force=True)])
            self.coefficients = torch.linalg.lu_solve(*factors, tensor(pull @ targets))
            gaps = self.scale * (scores[:m].numpy(force=True) - groups.targets)
            clustering = clustering_loss(log_q, p).nan_to_num()
            terms = loss.terms(clustering, tensor((gaps * (pairs @ gaps)).sum() / m))
            self.history.append({name: term.item() for name, term in terms.items()})

    @property
    def constant(self) -> np.ndarray:
        """The part of the scores that comes from the kernel's offset."""
        return c.OFFSET_VARIANCE * self.coefficients.sum(0).numpy(force=True)

    @cached_property
    def scores(self) -> np.ndarray:
        """(n, groups) for the whole pool."""
        first, second = self.coefficients.tensor_split([len(self._regression.support)])
        others = second.T.to(self._to_others) @ self._to_others
        return self._regression.predict(first) + others.numpy(force=True).T


def _pair_weights(groups: Groups, transitivity: bool) -> csr_array:
    """L2, divided by their number, as a quadratic form in the answered series' gaps to the centres.

    With transitivity each is paired with all the others, which holds it to its centre. Without, it
    is paired only with those that it was compared with. A name or an anchor holds it either way.
    """
    regression, evidence, m = groups.regression, groups.evidence, len(groups.regression.support)
    if transitivity:
        return diags_array(regression.worth)
    ends = regression.position[evidence.rows[[evidence.a, evidence.b]]]
    ends = ends[:, (ends >= 0).all(0)]
    links = csr_array((np.full(ends.shape[1], 1 / m), tuple(ends)), shape=(m, m))
    is_held = np.isin(regression.support, [*groups.anchors, *evidence.rows[evidence.group >= 0]])
    return laplacian(links + links.T) + diags_array(regression.worth * is_held)
