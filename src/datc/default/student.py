"""Labels for any series, from a model that was fitted with sources.

That model leans on its sources, and a new series may have another one, or none. So two ridge
regressions learn its labels for the whole pool: one from the series alone, and one also from how it
differs from its source's usual series. They have seen far more labels than there are answers.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from datc.default import constants as c
from datc.default.embedding import Embedding
from datc.default.groups import Groups, chances
from datc.default.kernel import likeness, without_negligible
from datc.default.views.fitting import Codes, Views
from datc.default.views.sources import Centring, SourceViews, variances_within


class SourceHead(nn.Module):
    """The embedding of series whose source is of use. Its tables end in a row for "no source".

    `centred` says which of the network's codes are centred, and `names` are the tables' sources.
    `spread` is the variance of the embedding within the usual source.
    """

    def __init__(
        self,
        centring: Centring,
        centred: list[int],
        weights: list[float],
        support: Tensor,
        coefficients: Tensor,
        names: list[str],
        offsets: Tensor,
        biases: Tensor,
        spread: float,
    ) -> None:
        super().__init__()
        self.centring, self.centred, self.weights, self.names = centring, centred, weights, names
        self.support, self.coefficients = nn.Buffer(support), nn.Buffer(coefficients)
        self.offsets, self.biases = nn.Buffer(offsets), nn.Buffer(biases)
        self.spread = spread

    def forward(self, codes: Sequence[Tensor], kernel: Tensor, z: Tensor, source: Tensor) -> Tensor:
        """In place of z, which is from the series alone by this `kernel` to the support."""
        parts = self.parts(codes, kernel)
        biases = self.biases[source]
        return z.where(biases.isnan(), self._embed(parts, self.offsets[source]) + biases)

    def parts(self, codes: Sequence[Tensor], kernel: Tensor) -> list[Tensor]:
        """What the embedding is made of before the source's usual series is known."""
        return [kernel @ self.coefficients, *(codes[at] for at in self.centred)]

    def new_sources(self, parts: Sequence[Tensor], source: Tensor) -> list[Tensor]:
        """Their offsets and biases, from the `parts` of some series of each.

        A source is of no use if it lacks variety, in its values or in the groups that they suggest.
        """
        offsets, trust = self.centring.offsets(parts[1:], source)
        spreads = variances_within(self._embed(parts, offsets[source]), source)
        is_varied = (trust == 1) & (spreads >= c.LEAST_SPREAD * self.spread)
        biases = offsets.new_zeros(len(trust), self.biases.shape[1])
        return [offsets, biases.where(is_varied[:, None], torch.nan)]

    def _embed(self, parts: Sequence[Tensor], offsets: Tensor) -> Tensor:
        centred = self.centring(parts[1:], offsets)
        support = self.support.split([code.shape[1] for code in centred], dim=1)
        return parts[0] + likeness(self.weights, torch.cat(centred, 1), support) @ self.coefficients


class Student:
    """Takes the place of an `Embedding`, with `weights` for the codes that need no source."""

    def __init__(
        self, groups: Groups, teacher: Embedding, views: Views, sources: SourceViews
    ) -> None:
        hyper = groups.hyper
        self._views, self._sources, self.scale = views, sources, teacher.scale
        self.weights, self._centred_weights = _weights(views, hyper.kernel.weights, sources)
        self.support = _landmarks(groups, teacher.scores.argmax(1))
        self._is_included = included = views.tensor(hyper.included)
        targets = chances(teacher.scores, c.SHARPNESS, 0) - 1 / max(len(groups), 2)
        self._targets = views.tensor(targets)[included]

        first = views.each.uses_source.argmax()
        self._centred = views.codes[first : first + len(sources.centred)]
        self._alone = self._kernel(self.weights, views.codes)
        both = self._alone + self._kernel(self._centred_weights, self._centred)
        self._with_source = self._solved(both)
        scores, self._places = both @ self._with_source, sources.places(views.source)
        # What is left over in a source, such as a machine that only ever shows one kind.
        places, count = self._places[included], len(sources.offsets)
        left = scores.new_zeros(count, len(groups))
        left.index_add_(0, places, self._targets - scores[included])
        self._biases = left / (places.bincount(minlength=count)[:, None] + c.BIAS_CAUTION)
        self._biases[-1] = torch.nan
        scores += self._biases[self._places]
        if scores.isnan().any():
            scores = scores.where(~scores.isnan(), self._alone @ self.coefficients)
        self.scores = scores.numpy(force=True)
        self.constant = np.zeros(len(groups))

    @cached_property
    def coefficients(self) -> Tensor:
        return self._solved(self._alone)

    def by_source(self, kept: list[int]) -> SourceHead:
        """For a network that has these codes."""
        views, sources, places = self._views, self._sources, self._places
        spread = variances_within(self.scale * views.tensor(self.scores), places)[places].median()
        return SourceHead(
            sources.centring,
            [kept.index(at) for at in sources.centred],
            self._centred_weights.tolist(),
            torch.cat([code[views.tensor(self.support)] for code in self._centred], 1),
            self.scale * self._with_source,
            [views.source_keys[at] for at in sources.known.tolist()],
            sources.offsets,
            self.scale * self._biases,
            float(spread),
        )

    def _kernel(self, weights: np.ndarray, codes: Sequence[Tensor]) -> Tensor:
        """From the pool to the support."""
        used, index = np.flatnonzero(weights).tolist(), self._views.tensor(self.support)
        columns = [codes[at][index] for at in used]
        rows = torch.cat([codes[at] for at in used], 1).split(c.STUDENT_SUPPORT)
        return torch.cat([likeness(weights[used].tolist(), part, columns) for part in rows])

    def _solved(self, kernel: Tensor) -> Tensor:
        seen, among = kernel[self._is_included].double(), kernel[self._views.tensor(self.support)]
        system = torch.addmm(among.double(), seen.T, seen, beta=c.STUDENT_NOISE)
        system.diagonal().add_(c.STUDENT_NOISE * c.LEAST_NOISE)  # copies make it singular
        return torch.linalg.solve(system, seen.T @ self._targets.double()).to(kernel)


def _weights(views: Codes, fitted: np.ndarray, sources: SourceViews) -> tuple[np.ndarray, ...]:
    """Of the codes alone, and of the centred ones. So many labels need no graphs.

    The weights that were fitted suit the fitted sources, so the prior has an equal say.
    """
    is_plain = ~views.each.is_graph & ~views.each.uses_source
    of_view = views.each.view[:, None] == views.each.view
    taken_over = fitted * is_plain + (is_plain & ~views.each.is_far) * (
        of_view @ (fitted * ~is_plain)
    )
    prior = views.each.trust * is_plain
    alone = without_negligible(taken_over / 2 + prior / prior.sum() / 2)
    centred = c.CENTRED_WEIGHT * (of_view @ (fitted * views.each.uses_source))[sources.centred]
    # A centred view is computed in any case.
    alone[sources.centred] = alone[sources.centred].clip(c.NEGLIGIBLE_WEIGHT)
    return alone, centred.clip(c.NEGLIGIBLE_WEIGHT)


def _landmarks(groups: Groups, labels: np.ndarray) -> np.ndarray:
    """Answered series, and others at random with a place for each cluster, however rare."""
    hyper = groups.hyper
    others = hyper.problem.sample(hyper.included)
    firsts = others[np.unique(labels[others], return_index=True)[1]]
    rows = np.concatenate([groups.evidence.sample(c.STUDENT_SUPPORT // 2), firsts, others])
    return rows[np.sort(np.unique(rows, return_index=True)[1])][: c.STUDENT_SUPPORT]
