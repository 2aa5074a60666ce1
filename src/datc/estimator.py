"""The estimator: an interview run to its end against an oracle."""

import copy
import hashlib
import math
import os
import warnings
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from datc._support.wording import counted
from datc.active.consulting import Rescue, consult
from datc.active.encoders import ENCODERS, ConvLSTM
from datc.active.inheritance import among, bequeath, groups_alone, received
from datc.active.interview import BaseInterview
from datc.active.learner import Encoder, Strategy
from datc.active.pool import Settings
from datc.active.snapshot import Snapshot
from datc.active.strategies import STRATEGIES, ExploreConsolidate
from datc.answers.events import LABELS, PROGRAM
from datc.answers.heritage import Heritage
from datc.answers.importing import AnswerList
from datc.answers.known import Labels, Pairs, known_events
from datc.answers.record import Record
from datc.data.panel import check_ids, check_panel, or_row_numbers
from datc.data.parameters import (
    COUNT,
    OPEN_UNIT_INTERVAL,
    POSITIVE,
    POSITIVE_COUNT,
    SHARE,
    UNIT_INTERVAL,
    has_method,
    one_of,
)
from datc.model.base import SeriesClusterer
from datc.model.folds import FoldClasses, is_in_cross_val_predict
from datc.model.settled import Settled
from datc.training.losses import PublishedLoss
from datc.training.run import Listener
from datc.training.threads import one_thread
from datc.windows.intervals import plain_span
from datc.windows.known import KnownStretches, with_stretches
from datc.windows.lasting import MinDuration

_NAMED_PARTS: dict[str, dict[str, Any]] = {"encoder": ENCODERS, "strategy": STRATEGIES}
_USUAL_BUDGET = 0.1


class DeepActiveTimeSeriesClustering(SeriesClusterer):
    """Cluster time series the way an oracle means, from a few questions.

    The series are embedded so as to minimise σ·L1 + (1 − σ)·L2, a clustering term and a pair term
    (Huo, Zhu and Zhang 2025), and each gets the label of its nearest centre. By default the
    embedding is a kernel regression on frozen views, which the answers weigh. In `paper` it is a
    deep network.

    Parameters
    ----------
    n_clusters : int or "auto", default="auto"
        With "auto" the answers open and merge groups; without answers the data decide.
    oracle : None, "labels" or callable, default=None
        None asks nothing. "labels" answers from the `y` of `fit`. A callable gets two series,
        each with `.values` and `.id`, and returns True (same kind) or False; for group questions
        it gets one, and returns a name. It may also return None (unsure), or raise
        `datc.StopAsking`. Clones share it.
    budget : int, float or None, default=0.1
        A number of answers, a share of the series, or None to ask until stopped.
    n_checks : int, default=0
        Further questions, asked once the budget is spent, about series drawn at random. They
        measure the accuracy: 30 without an error show that it is at least 0.9.
    target_accuracy : float, optional
        Ask and check until the low end of `accuracy_interval_` is there. These checks count
        against the budget.
    question : "auto", "pair" or "group", default="auto"
        "auto" asks a person for groups and all others about pairs. The published strategies ask
        about pairs only.
    sigma : float, default=0.25
        The weight of clustering the series without answers; the answers have the rest.
    delta : float, default=4.0
        The margin: the distance at which cannot-link series are held apart.
    encoder : "multiscale", "conv_lstm" or object, default="multiscale"
    strategy : "informative", "explore_consolidate", "adc", "random" or object
        The options of both are nested parameters, such as `encoder__steps`.
    normalize : bool or "auto", default=True
        Judge shape on z-normalised channels. The default encoder still uses level and scale if
        the answers depend on them. The published network cannot, so with "auto", as in `paper`,
        it gets several channels with their levels.
    min_duration : int, str or timedelta, optional
        For windows of a recording: no stretch is shorter than this many steps, or than a duration
        such as "5s", unless answers place it.
    device : str or torch.device, default="auto"
    random_state : int, RandomState or None, default=None
    verbose : bool or "auto", default="auto"
        Show progress bars; "auto" shows them for long phases on a terminal.

    Attributes
    ----------
    labels_ : ndarray of shape (n_series,)
        -1 for a series that is excluded or unusable.
    confidence_ : ndarray of shape (n_series,)
        The probability of each label, given the series, the answers about it and the checks.
    unfamiliar_ : ndarray of bool of shape (n_series,), or None
        The series that are unlike all the others. Unless an answer placed one, its confidence is
        that of a guess. None if the encoder has no familiarity.
    reading_ : dict or None
        Of a fit on `SeriesData`: the "options" of `read_series`, the "step" in seconds, the
        "channels" and their "units".
    n_clusters_ : int
    cluster_centers_ : ndarray of shape (n_clusters, d)
        In the space of `transform`.
    cluster_names_ : list of str or None
        From group answers, `known_labels` and names given in an interview. A group that was
        opened without a name has one such as "Group C".
    cluster_colours_ : list of str
        As the page, the plots and the report show them, such as "#3379c6".
    representatives_ : list of list of ndarray
        Up to 32 whole series of each cluster.
    n_queries_ : int
        The answers that the fit rests on, checks and unsure ones included, new or from the log.
    n_checks_, n_unsure_checks_ : int
        How many of them were checks, and how many of those were unsure and so count as wrong.
    answers_ : list of Answer
        Those answers, by id (by row where there are no ids). Given this very list,
        `Interview.import_answers` also takes over the assignments, junk and names.
    doubts_ : list of Doubt
        The answers that were overruled, each with the chain of answers against it.
    settlements_ : list of Answer
        The last word on the questions that one annotator has settled for others.
    error_rates_ : dict
        By annotator, the share of their answers that the default model takes to be wrong.
    constraints_ : Constraints
        The sets `acs` and `aas`, and `n_must_link` and `n_cannot_link`.
    n_broken_constraints_ : int
        How many of those pairs `labels_` break.
    estimated_accuracy_ : float or None
        The share of series in the right group, by the checks and the model's own estimate. None
        without answers, and for the published network without checks; so are the next two.
    accuracy_interval_ : (float, float) or None
        Its low and high end. Without checks they are far apart.
    cluster_accuracy_ : list of (estimate, low, high) or None
        The same for the members of each cluster.
    segments_ : pandas.DataFrame
        After a fit on windows, the stretches of their recordings.
    view_weights_ : dict
        What the default encoder's grouping rests on, such as "level" or "shapelets".
    history_ : list of dict
        The phase, step and loss terms of every training step.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = np.arange(60) % 2
    >>> X = np.sin(np.outer(1 + y, np.linspace(0, 9, 48))) + rng.normal(0, 0.2, (60, 48))
    >>> model = DeepActiveTimeSeriesClustering(2, oracle="labels", budget=6, random_state=0)
    >>> model.fit(X, y).n_queries_, model.score(X, y)
    (6, 1.0)
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **SeriesClusterer._parameter_constraints,
        "n_clusters": [POSITIVE_COUNT, one_of("auto")],
        "oracle": [None, one_of("labels"), callable],
        "budget": [COUNT, SHARE, None],
        "n_checks": [COUNT],
        "target_accuracy": [OPEN_UNIT_INTERVAL, None],
        "question": [one_of("auto", "pair", "group")],
        "sigma": [UNIT_INTERVAL],
        "delta": [POSITIVE],
        "min_duration": [None, COUNT, str, timedelta],
        "encoder": [one_of(*ENCODERS), has_method("pretrain")],
        "strategy": [one_of(*STRATEGIES), has_method("questions")],
    }
    __metadata_request__fit: ClassVar[dict[str, bool]] = dict.fromkeys(
        ("sample_ids", "sources", "log", "must_link", "cannot_link", "known_labels"), True
    ) | {"known_stretches": True}
    __metadata_request__predict: ClassVar[dict[str, bool]] = {"sources": True}
    __metadata_request__predict_proba = __metadata_request__predict
    __metadata_request__transform = __metadata_request__predict
    # A pipeline's `score` always passes a sample_weight on, if only None.
    __metadata_request__score: ClassVar[dict[str, Any]] = {"sources": True, "sample_weight": None}
    _is_clone = False  # a clone may be fitted on one fold of the data that a log is about
    _heritage: Heritage | None = None  # a model of format 1 or 2 has none

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        oracle: Callable[..., Any] | str | None = None,
        budget: float | None = _USUAL_BUDGET,
        n_checks: int = 0,
        target_accuracy: float | None = None,
        question: str = "auto",
        sigma: float = 0.25,
        delta: float = 4.0,
        encoder: Encoder | str = "multiscale",
        strategy: Strategy | str = "informative",
        normalize: bool | str = True,
        min_duration: int | str | timedelta | None = None,
        device: str | torch.device = "auto",
        random_state: int | np.random.RandomState | None = None,
        verbose: bool | str = "auto",
    ) -> None:
        self.n_clusters = n_clusters
        self.oracle = oracle
        self.budget = budget
        self.n_checks = n_checks
        self.target_accuracy = target_accuracy
        self.question = question
        self.sigma = sigma
        self.delta = delta
        self.encoder = encoder
        self.strategy = strategy
        self.normalize = normalize
        self.min_duration = min_duration
        self.device = device
        self.random_state = random_state
        self.verbose = verbose

    @classmethod
    def paper(cls, n_clusters: int, **params: Any) -> Self:
        """DATC-CT as published: its network and strategy, σ = 0.75 and δ = 1.

        Any parameter may be given, nested ones too.
        """
        model = cls(n_clusters, sigma=0.75, delta=1.0, normalize="auto")
        published = {"encoder": "conv_lstm", "strategy": "explore_consolidate"}
        return model.set_params(**published | params)

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_ids: Any = None,
        log: str | os.PathLike | None = None,
        *,
        sources: Any = None,
        must_link: Pairs = None,
        cannot_link: Pairs = None,
        known_labels: Labels = None,
        known_stretches: KnownStretches = None,
    ) -> Self:
        """Ask the oracle up to the budget, and train on what follows.

        Parameters
        ----------
        X : array, list of arrays, DataFrame or SeriesData
            (n_series, length), (n_series, channels, length), or a list of (length,) or
            (channels, length). NaN is a gap; at the end of an array's rows it is padding.
        y : array of shape (n_series,), optional
            Read only by `oracle="labels"`, one counted question at a time. By default that of
            `SeriesData`.
        sample_ids : sequence, optional
            What an oracle sees as `a.id`. By default the ids of X or a frame's index.
        log : str or path-like, optional
            The answer log. Answers in it are reused, and each new one is saved at once. Without
            one, a person's or a slow oracle's answers go to a new log, whose path is printed.
        sources : sequence, optional
            The subject, machine or meter that each series came from, or None where that is not
            known. By default those of `SeriesData`.
        must_link, cannot_link : iterable of (id, id), optional
        known_labels : dict or pandas.Series from id to label, optional
            With the pairs, what you know already. It costs no budget.
        known_stretches : pandas.DataFrame or SeriesData, optional
            The columns recording, start, end and name, or what `read_stretches` returns, or X
            itself for its own labels. A window whose middle is in a stretch is known by its name.
        """
        settings = self.begin(X, sources=sources)
        self._warn_of_budget(settings, y)
        # Cross-validation renumbers the rows, so here they name nothing.
        ids = check_ids(sample_ids, settings.panel)
        who = LABELS if isinstance(self.oracle, str) else PROGRAM
        record = Record(settings.panel, or_row_numbers(ids, settings.panel), who)
        if log is not None:
            # In a search, answers from other folds and candidates must not add to the budget.
            is_limited = self._is_clone and self.oracle is not None and settings.budget is not None
            limit = (settings.budget or 0) + self.n_checks if is_limited else None
            record.attach(log, self._is_clone, limit)
        known_labels = with_stretches(known_labels, known_stretches, settings.panel.data, ids)
        record.know(known_events(ids, record.known_groups, must_link, cannot_link, known_labels))
        interview = BaseInterview(settings, record, ids)
        with Rescue(record) as rescue:
            if self.oracle is not None:
                try:
                    consult(interview, self.oracle, y, rescue, self.verbose)
                finally:  # a traceback would keep its question open
                    interview.leave()
            final = interview.finished()
            if self.target_accuracy and not final.checking.is_enough:
                warnings.warn(
                    f"No checks show target_accuracy={self.target_accuracy} after "
                    f"{counted(interview.n_queries, 'answer')}. See accuracy_interval_, and raise "
                    "the budget.",
                    ConvergenceWarning,
                    stacklevel=2,
                )
            with one_thread():
                self._adopt(settings, record, final)
        if who == LABELS and y is not None and is_in_cross_val_predict():
            asked = record.standing.asked.values()
            rows = sorted({row for step in asked for row in step.event.series})
            told = self.labels_[rows], np.asarray(y, object).ravel()[rows]
            self._fold = FoldClasses.of_answered(*told, self.n_clusters_)
        return self

    def set_params(self, **params: Any) -> Self:
        """Set parameters. A nested one also works while its encoder or strategy is a name."""
        for part, named in _NAMED_PARTS.items():
            current = params.get(part, getattr(self, part))
            nested = any(name.startswith(f"{part}__") for name in params)
            if nested and isinstance(current, str) and current in named:
                params[part] = named[current]()
        return super().set_params(**params)

    def __sklearn_clone__(self) -> Self:
        # A copied oracle would forget what it was told, and may hold what cannot be copied.
        shell = copy.copy(self)
        shell.oracle = None
        twin = super(DeepActiveTimeSeriesClustering, shell).__sklearn_clone__()
        twin.oracle, twin._is_clone = self.oracle, True
        return twin

    def _part(self, name: str) -> Any:
        part = getattr(self, name)
        return _NAMED_PARTS[name][part]() if isinstance(part, str) else part

    def _normalization(self) -> bool | str:
        is_network = isinstance(self._part("encoder"), ConvLSTM)
        return self.normalize if is_network else bool(self.normalize)

    def begin(self, X: Any, listener: Listener | None = None, sources: Any = None) -> Settings:
        """Check X and the parameters, for an interview. It forgets any earlier fit."""
        panel, run = self._start(X, listener, sources)
        budget = self.budget
        if budget is not None and not isinstance(budget, Integral):
            budget = budget * panel.usable.sum() + 1e-9
        return Settings(
            panel,
            self._preparation,
            run,
            None if self.n_clusters == "auto" else int(self.n_clusters),
            None if budget is None else int(budget),
            self.question,
            self._part("encoder"),
            self._part("strategy"),
            PublishedLoss(self.sigma, self.delta),
            int(self.n_checks),
            self.target_accuracy,
            min_duration=MinDuration.check(self.min_duration, panel.data),
        )

    def concluded(self, settings: Settings, record: Record, final: Snapshot) -> Self:
        """A fitted copy, from the interview that `begin` was called for."""
        fitted = copy.copy(self)
        fitted._is_clone = False
        with one_thread():
            return fitted._adopt(settings, record, final)

    def _adopt(self, settings: Settings, record: Record, final: Snapshot) -> Self:
        """Set the fitted attributes."""
        labelling, kept, accuracy = final.labelling, final.representatives(), final.accuracy()
        found = final.labels(), final.confidence(), labelling.unfamiliar()
        run, data = labelling.pool.run, settings.panel.data
        self._publish(labelling.network, *found, run, data, labelling.smoothing, kept)
        if len(settled := final.settled()):
            self._settled = Settled.of(settings.panel, settled, self.labels_)
        looks = final.looks()
        self.cluster_names_ = [looks[cluster].name for cluster in self._clusters]
        self.cluster_colours_ = [looks[cluster].colour for cluster in self._clusters]
        self.representatives_ = [kept.get(cluster, []) for cluster in self._clusters]
        identities = final.identities()
        groups = {one: identities.get(one, [None])[0] for one in self._clusters.tolist()}
        self._heritage = bequeath(final.standing, record.places, labelling, groups)
        self.answers_ = AnswerList.of(final.answers(), record.unprompted(), record.ids)
        self.doubts_ = final.doubts()
        self.settlements_, self.error_rates_ = final.settlements(), final.error_rates()
        self.n_queries_, self._correction = len(self.answers_), final.correction()
        self.n_checks_, self.n_unsure_checks_ = final.standing.count_checks()
        self.constraints_ = final.constraints(settings.strategy.transitivity)
        self.n_broken_constraints_ = self.constraints_.n_broken(self.labels_)
        self.view_weights_ = labelling.posterior.view_weights
        self.estimated_accuracy_ = accuracy and accuracy.estimate
        self.accuracy_interval_ = accuracy and accuracy[1:]
        each = final.cluster_accuracy()
        self.cluster_accuracy_ = each and [each[cluster] for cluster in self._clusters]
        if notice := final.notice():
            warnings.warn(notice, stacklevel=3)
        return self

    def hand_on(self, X: Any, record: Record) -> None:
        """Give this model's groups and answers to a record about X, unless it has its own."""
        check_is_fitted(self)
        origin = hashlib.sha256(self.cluster_centers_.tobytes()).hexdigest()[:16]
        if record.heritage and not record.is_blank:
            if record.heritage.origin != origin:
                warnings.warn(
                    "The answer log goes on from another model, whose groups and answers it holds, "
                    "so the given one is not used. To go on from that one, name a new log.",
                    stacklevel=3,
                )
            return
        with warnings.catch_warnings():  # that one advises what is being done here
            warnings.filterwarnings("ignore", "Most series of the source")
            found, heritage = self.assess(X), self._heritage or groups_alone(self.cluster_names_)
        kept = self.representatives_ or [[] for _ in self.cluster_names_]  # 0.2 kept none
        series, *representatives = self.converted([heritage.series, *kept], X)
        options = {"normalize": bool(self.normalize), "min_duration": plain_span(self.min_duration)}
        heritage = replace(heritage, series=series, origin=origin, options=options)
        heritage = among(heritage, record.unprompted(), by_name=self._heritage is not None)
        record.inherit(received(heritage, representatives, found, record.places))

    def converted(self, lists: list[list[np.ndarray]], X: Any) -> list[list[np.ndarray]]:
        """Series that this model kept, in the channel order and the units of X."""
        with warnings.catch_warnings(action="ignore"):  # a prediction says what it converts
            panel, (matched, preparation) = check_panel(X), self._check_new(X)
        order = [(matched.channels or []).index(name) for name in panel.channels or []]
        factors = preparation.spread / self._preparation.spread
        if (factors != 1).any():
            lists = [[one * factors for one in own] for own in lists]
        return [[one[order or ...] for one in own] for own in lists]

    def _warn_of_budget(self, settings: Settings, y: Any) -> None:
        if self.oracle is None:
            if y is not None and self.budget not in (0, _USUAL_BUDGET):
                warnings.warn(
                    f"budget={self.budget} asks nothing, as there is no oracle, and y is not read. "
                    'To answer from y, set oracle="labels".',
                    stacklevel=3,
                )
        elif isinstance(settings.strategy, ExploreConsolidate) and settings.n_clusters:
            needed = math.comb(settings.n_clusters, 2)
            if settings.budget and settings.budget < needed:
                warnings.warn(
                    f"Telling {self.n_clusters} kinds apart takes this strategy at least {needed} "
                    f"questions, and the budget is {settings.budget}. Raise it, or use "
                    '"informative".',
                    stacklevel=3,
                )
