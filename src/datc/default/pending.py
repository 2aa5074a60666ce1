"""Questions that are out and not yet answered, to which the next one should add something."""

import math

from datc.answers.answer import Answers, GroupAnswer, PairAnswer, Rows
from datc.default.evidence import Evidence
from datc.default.model import Model
from datc.default.search import followed


def expecting(model: Model, pending: list[Rows]) -> Model:
    """The model as it will be if it has foreseen their answers. It is only fit to ask with."""
    groups, evidence, asked = model.groups, model.groups.evidence, model.answers.asked
    if not (new := [(a, b) for a, b in pending if asked.isdisjoint([(a, b), (b, a)])]):
        return model
    labels = groups.scores.argmax(1)
    names = [*evidence.identities, *map(str, range(len(evidence.identities), len(groups)))]
    foreseen = Answers(
        tuple(PairAnswer(a, b, bool(labels[a] == labels[b])) for a, b in new if b is not None),
        tuple(GroupAnswer(a, names[labels[a]]) for a, b in new if b is None),
    )
    later = Evidence(evidence.answers.followed_by(foreseen), evidence.worth)
    return Model(
        model.answers.followed_by(foreseen), followed(groups, later), math.inf, model.moved
    )
