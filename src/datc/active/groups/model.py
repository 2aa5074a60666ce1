"""The beliefs that a list of answers leads to, one answer at a time."""

import math
from dataclasses import replace

import numpy as np

from datc.active.groups.belief import Belief
from datc.active.groups.inference import USUAL_ERROR_RATE, USUAL_SHARPNESS, Inference
from datc.active.groups.kernels import USUAL_NOISE, Kernels, without_negligible
from datc.active.groups.propagation import AnswerGraph, as_table
from datc.active.groups.seeding import guess_count, joint_map, seed_anchors
from datc.answers.answer import PairAnswer
from datc.answers.constraints import Constraints
from datc.training.run import Run

_GROWTH = 1.15  # of the answers, between two reviews of the views' weights
_WEIGHED_ROWS = 256
_PRESENT = 0.5  # members that a group needs among those rows
_FOUNDING = 0.7  # how sure the model must be that a series is of an unseen kind


class GroupModel:
    """Opens, merges and fills groups. The same answers always lead to the same belief.

    It keeps the belief after each answer, so undo costs nothing and a correction replays only
    what came after it.
    """

    def __init__(self, kernels: Kernels, n_clusters: int | None, run: Run) -> None:
        self.kernels, self.n_clusters = kernels, n_clusters
        self.inference = Inference(kernels, n_clusters)
        self._run, self._seed = run, run.seed()
        self._answers: list[PairAnswer] = []
        self.table = as_table([])
        self.graph = AnswerGraph(self.table, len(kernels))
        self._beliefs = {0: self._first_belief()}

    @property
    def belief(self) -> Belief:
        return self._beliefs[len(self._answers)]

    def follow(self, answers: list[PairAnswer]) -> None:
        """Catch up with a list that extends the last one, or rewrites it."""
        if answers == self._answers:
            return
        pairs = enumerate(zip(answers, self._answers, strict=False))
        shared = min(len(answers), len(self._answers))
        shared = next((at for at, (new, old) in pairs if new != old), shared)
        self.table = np.vstack([self.table[:shared], as_table(answers[shared:])])
        self._answers = list(answers)
        self._beliefs = {count: kept for count, kept in self._beliefs.items() if count <= shared}
        n_known = next((at for at, one in enumerate(answers) if not one.certain), len(answers))
        if n_known and n_known not in self._beliefs:
            self._beliefs = {0: self._beliefs[0], n_known: self._from_known(n_known)}
        for count in range(max(self._beliefs) + 1, len(answers) + 1):
            self._beliefs[count] = self._step(self._beliefs[count - 1], count)
        if self.graph.n_answers != len(answers) or shared == len(answers):
            self.graph = AnswerGraph(self.table, len(self.kernels))

    def settled(self) -> Belief:
        """The belief with the views weighed afresh, and just as many groups as were asked for."""
        belief, graph, inference = self.belief, self.graph, self.inference
        if not len(graph):
            return belief
        while belief.n_groups > (self.n_clusters or math.inf):
            sizes = np.bincount(
                inference.regression(belief).scores[:, :-1].argmax(1), None, belief.n_groups
            )
            belief = inference.update(belief.merged(-1, int(sizes.argmin())), graph)
        while belief.n_groups < (self.n_clusters or 0):
            belief = belief.with_anchor(self._least_explained(belief))
        return inference.update(belief, graph, closed=True)

    def run_at(self, count: int) -> Run:
        """Randomness that depends on the number of answers, not on the way there."""
        return replace(self._run, rng=np.random.default_rng([self._seed, count]))

    def _first_belief(self) -> Belief:
        run, weights = self.run_at(0), without_negligible(self.kernels.prior(0))
        points = joint_map(self.kernels, weights, run)
        count = self.n_clusters or guess_count(points, run)
        anchors = seed_anchors(points, np.full(len(points), -1), 0, np.zeros(0, int), count, run)
        return Belief(
            anchors=anchors,
            rows=anchors,
            membership=np.eye(count, count + 1),
            weights=weights,
            noise=USUAL_NOISE,
            sharpness=USUAL_SHARPNESS,
            error_rate=USUAL_ERROR_RATE,
            testimony=np.zeros((0, count + 1)),
            wrong=np.zeros(0),
        )

    def _from_known(self, count: int) -> Belief:
        """What was known beforehand is taken in at once, and its kinds are the first groups."""
        self.graph = AnswerGraph(self.table[:count], len(self.kernels))
        belief, kinds = self._beliefs[0], Constraints(self._answers[:count]).distinct_sets()
        if len(kinds) > 1:
            anchors = np.array([members[0] for members in kinds])
            membership = np.eye(len(kinds), len(kinds) + 1)
            belief = replace(belief, anchors=anchors, rows=anchors, membership=membership)
        for _ in range(2):
            belief = self._review(self._absorb(belief), count, self.n_clusters or 0)
        return belief

    def _step(self, belief: Belief, count: int) -> Belief:
        self.graph = AnswerGraph(self.table[:count], len(self.kernels))
        if self.table[count - 1, 2]:
            belief = self._absorb(belief)
        due = int(math.log(count + 6, _GROWTH)) > int(math.log(count + 5, _GROWTH)) or count == 1
        return self._review(belief, count) if due and len(self.graph) else belief

    def _absorb(self, belief: Belief) -> Belief:
        """Update, and merge or open groups until the answers ask for no more of that."""
        graph, inference = self.graph, self.inference
        nodes = np.append(graph.node, -1)[graph.place[belief.anchors]].tolist()
        for group in reversed(range(belief.n_groups)):
            if nodes[group] >= 0 and nodes.index(nodes[group]) < group:
                belief = belief.merged(nodes.index(nodes[group]), group)
        belief = inference.update(belief, graph)
        for _ in range(4):
            chance, odds = inference.same_kind(belief, graph)
            chance = chance * (odds > 0)
            unseen = belief.membership[:, -1]
            if chance.max() > 0.5:
                pair = np.array(np.unravel_index(chance.argmax(), chance.shape))
                gone, kept = pair[belief.membership.sum(0)[pair].argsort(stable=True)]
                belief = belief.merged(kept, gone)
            elif unseen.max() > _FOUNDING:
                belief = belief.with_anchor(belief.rows[unseen.argmax()])
            else:
                break
            belief = inference.update(belief, graph)
        return belief

    def _review(self, belief: Belief, count: int, at_least: int = 0) -> Belief:
        """Weigh the views again, and let them move the anchors that no answer holds."""
        graph, inference, run = self.graph, self.inference, self.run_at(count)
        sharpness = inference.fit_sharpness(belief, graph)
        chosen = run.sample(len(graph.rows), _WEIGHED_ROWS)
        # A group with no member here would be a constant target, which flatters narrow views.
        present = belief.membership[chosen][:, belief.membership[chosen].sum(0) > _PRESENT]
        targets = present - 1 / max(present.shape[1], 2)
        weights, noise = self.kernels.weigh(
            self.kernels.prior(len(graph)), belief.rows[chosen], targets, belief.doubt[chosen]
        )
        belief = replace(belief, weights=weights, noise=noise, sharpness=sharpness)
        loose = graph.place[belief.anchors] < 0
        n_free = loose.sum() + max(at_least - belief.n_groups, 0)
        if n_free := min(n_free, len(self.kernels) - len(graph.rows)):
            held = belief.membership[: len(graph.rows), np.flatnonzero(~loose)]
            pinned = np.full(len(self.kernels), -1)
            pinned[graph.rows] = np.column_stack([np.full(len(held), 0.8), held]).argmax(1) - 1
            pinned[graph.rows[pinned[graph.rows] < 0]] = -2
            points = joint_map(self.kernels, weights, run)
            earlier = belief.anchors[loose]
            fresh = seed_anchors(points, pinned, held.shape[1], earlier, n_free, run)
            belief = _with_loose_anchors(belief, loose, fresh, len(graph.rows))
        return inference.update(belief, graph)

    def _least_explained(self, belief: Belief) -> int:
        """The series that most likely is of a kind without a group."""
        regression = self.inference.regression(belief)
        fit = regression.scores[:, :-1].max(1)
        fit[belief.rows] += 10  # the answers may have placed these
        fit[belief.anchors] = np.inf
        candidates = fit.argsort(stable=True)[:256]
        return int(
            candidates[
                ((regression.variance(candidates) + 1e-6) * np.exp(-2 * fit[candidates])).argmax()
            ]
        )


def _with_loose_anchors(
    belief: Belief, loose: np.ndarray, fresh: np.ndarray, n_asked: int
) -> Belief:
    """The asked series forget their share in the groups that moved."""
    held = belief.membership[:n_asked, np.flatnonzero(~loose)]
    rest = (1 - held.sum(1, keepdims=True)).clip(0) / (len(fresh) + 1)
    asked = np.column_stack([held, rest.repeat(len(fresh) + 1, 1)])
    return replace(
        belief,
        anchors=np.concatenate([belief.anchors[~loose], fresh]),
        rows=np.concatenate([belief.rows[:n_asked], fresh]),
        membership=np.vstack([asked, np.eye(asked.shape[1])[held.shape[1] : -1]]),
    )
