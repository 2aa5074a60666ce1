"""An estimator's interview, for a user who asks and tells step by step."""

import os
import warnings
from pathlib import Path
from typing import Any

from sklearn.base import clone

from datc._support.names import check_annotator
from datc.active.interview import BaseInterview
from datc.answers.events import PROGRAM
from datc.answers.known import Labels, Pairs, known_events
from datc.answers.log import AnswerLog
from datc.answers.migration import EARLIER_MODEL
from datc.answers.record import Record
from datc.answers.standing import first_identity
from datc.data.panel import check_ids, or_row_numbers, rows_of
from datc.estimator import DeepActiveTimeSeriesClustering
from datc.model.base import load
from datc.training.run import Listener
from datc.windows.known import KnownStretches, with_stretches


class Interview(BaseInterview):
    """Ask and tell at your own pace, and steer the groups. Use it from one thread at a time.

    Parameters
    ----------
    model : DeepActiveTimeSeriesClustering
        Gives the settings and the budget, and is left unchanged. Its oracle is not called.
    X : array, list of arrays, DataFrame or SeriesData
    sample_ids : sequence, optional
        By default the ids of X or a frame's index, or else the row numbers.
    log : str or path-like, optional
        The answer log. An existing one is resumed.
    sources : sequence, optional
        The subject, machine or meter of each series. By default those of `SeriesData`.
    must_link, cannot_link : iterable of (id, id), optional
    known_labels : dict or pandas.Series from id to label, optional
        With the pairs, what you know already. It costs no budget and is never doubted.
    known_stretches : pandas.DataFrame or SeriesData, optional
        Likewise, named stretches of the recordings, as `fit` takes them.
    start_from : fitted DeepActiveTimeSeriesClustering, optional
        Go on from its groups, names and answers, also those about kinds that X lacks. A log takes
        them in, and then resumes without the model.
    first : iterable of ids, optional
        Series to ask about first, until answers explain them; of more than 200, a sample. By
        default those that are unfamiliar to `start_from`.
    who : "program" or "person", default="program"
        Who answers. For a person, `question="auto"` means group questions.
    annotator : str, optional
        The name of who answers, where several people share a log or merge their logs later.
    on_progress : callable (phase, done, total), optional
        Called during long work, in place of the progress bar.

    Attributes
    ----------
    ids : pandas.Index
    budget : int or None

    Examples
    --------
    >>> import numpy as np
    >>> X = np.sin(np.outer([1, 1.02, 1.04, 3, 3.02, 3.04], np.linspace(0, 9, 40)))
    >>> model = DeepActiveTimeSeriesClustering(question="group", budget=4, random_state=0)
    >>> interview = Interview(model, X)
    >>> while question := interview.ask():
    ...     interview.tell(question, "slow" if question.a.id < 3 else "fast")
    >>> sorted(interview.members("slow"))
    [0, 1, 2]
    >>> interview.finish().n_queries_
    4
    """

    def __init__(
        self,
        model: DeepActiveTimeSeriesClustering,
        X: Any,
        sample_ids: Any = None,
        log: str | os.PathLike | None = None,
        *,
        sources: Any = None,
        must_link: Pairs = None,
        cannot_link: Pairs = None,
        known_labels: Labels = None,
        known_stretches: KnownStretches = None,
        start_from: DeepActiveTimeSeriesClustering | None = None,
        first: Any = None,
        who: str = PROGRAM,
        annotator: str | None = None,
        on_progress: Listener | None = None,
    ) -> None:
        self._model = clone(model)
        settings = self._model.begin(X, on_progress, sources)
        ids = or_row_numbers(check_ids(sample_ids, settings.panel), settings.panel)
        if start_from is not None and not isinstance(start_from, DeepActiveTimeSeriesClustering):
            raise ValueError("start_from must be a fitted DeepActiveTimeSeriesClustering.")
        record = Record(settings.panel, ids, who, check_annotator(annotator))
        if log is not None:
            record.attach(log)
        if start_from is None and record.log and not record.heritage:
            start_from = _recalled(record.log)
        if start_from is not None:
            start_from.hand_on(X, record)
        known_labels = with_stretches(known_labels, known_stretches, settings.panel.data, ids)
        record.know(known_events(ids, record.known_groups, must_link, cannot_link, known_labels))
        super().__init__(settings, record, ids, None if first is None else rows_of(ids, first))

    def finish(self) -> DeepActiveTimeSeriesClustering:
        """Train on the answers and return a fitted clone of the model. Asking may go on."""
        return self._model.concluded(self._settings, self._record, self.finished())


def earlier_model(log: AnswerLog) -> tuple[Path, Any] | None:
    """A log of format 2 holds only the path of the model that it went on from."""
    if not log.exists() or log.heritage() or (noted := log.notes().get(EARLIER_MODEL)) is None:
        return None
    problem = f"The answers in {log.path} go on from the model {noted}, which"
    fix = "Say where it is now, with start_from= / --from MODEL."
    if not (path := Path(noted)).is_file():
        raise ValueError(f"{problem} is gone. {fix}")
    model = load(path)
    used = {getattr(event, "group", None) for one in log.transactions() for event in one.events}
    named = {first_identity(name) for name in getattr(model, "cluster_names_", ()) if name}
    is_unrelated = path.stat().st_mtime > log.began() + 1 and named and used.isdisjoint(named)
    is_of_its_time = getattr(model, "cluster_colours_", ()) is None  # format 2 had none
    if is_unrelated or not is_of_its_time:
        raise ValueError(f"{problem} has since been replaced. {fix}")
    return path, model


def _recalled(log: AnswerLog) -> DeepActiveTimeSeriesClustering | None:
    try:
        found = earlier_model(log)
    except ValueError as error:
        warnings.warn(f"{error} Until then, its groups are missing.", stacklevel=3)
        return None
    return found[1] if found else None
