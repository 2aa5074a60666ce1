"""The estimator: an interview run to its end against an oracle."""

import copy
import math
import os
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ClassVar, Self

import numpy as np
import torch

from datc.active.encoders import ENCODERS
from datc.active.inquiry import Strategy
from datc.active.interview import Interview
from datc.active.learner import Encoder
from datc.active.strategies import STRATEGIES, ExploreConsolidate
from datc.answers.known import Labels, Pairs
from datc.answers.oracles import Question, Series, StopAsking, answer_from_labels
from datc.base import SeriesClusterer
from datc.data.parameters import (
    COUNT,
    POSITIVE,
    POSITIVE_COUNT,
    SHARE,
    UNIT_INTERVAL,
    has_method,
    one_of,
)
from datc.data.saveable import saveable
from datc.training.progress import Tracker

_NAMED_PARTS: dict[str, dict[str, Any]] = {"encoder": ENCODERS, "strategy": STRATEGIES}


@saveable
class DeepActiveTimeSeriesClustering(SeriesClusterer):
    """Cluster time series the way an oracle means, from a few same-or-different questions.

    The answers, and all pairs that follow from them by transitivity, train a network on
    σ·L1 + (1 − σ)·L2: a clustering term and a pair term (Huo, Zhu and Zhang 2025).

    Parameters
    ----------
    n_clusters : int or "auto", default="auto"
        With "auto" the answers open and merge groups; without answers the data decide.
    oracle : None, "labels" or callable, default=None
        None asks nothing. "labels" answers from the `y` of `fit`. A callable gets two series
        `a` and `b`, each with `.values` and `.id`, and returns True (same kind), False or None
        (unsure), or raises `datc.StopAsking`. Clones share it.
    budget : int, float or None, default=0.1
        A number of answers, a share of the series, or None to ask until stopped.
    sigma : float, default=0.25
        The weight of the clustering term; the pair term has the rest.
    delta : float, default=2.0
        The distance to which cannot-link series are pushed apart.
    encoder : "multiscale", "conv_lstm" or object, default="multiscale"
    strategy : "informative", "explore_consolidate", "adc", "random" or object
        The options of both are nested parameters, such as `encoder__steps`.
    normalize : bool, default=True
        Judge shape on z-normalised channels. With the default encoder, level and scale stay
        open to the answers.
    device : str or torch.device, default="auto"
    random_state : int, RandomState or None, default=None
    verbose : bool or "auto", default="auto"
        Show progress bars; "auto" shows them for long phases on a terminal.

    Attributes
    ----------
    labels_ : ndarray of shape (n_series,)
    confidence_ : ndarray of shape (n_series,)
        The probability of each label, given the series and the answers about it.
    n_clusters_ : int
    cluster_centers_ : ndarray of shape (n_clusters, d)
        In the space of `transform`.
    cluster_names_ : list of str or None
        The names given in an interview.
    n_queries_ : int
        The answers that the fit rests on, unsure ones included, new or from the log.
    answers_ : list of Judgement
        Those answers, by id (by row where there are no ids).
    doubts_ : list of Doubt
        The answers that were overruled, each with the chain of answers against it.
    constraints_ : Constraints
        The sets `acs` and `aas`, and `n_must_link` and `n_cannot_link`.
    n_broken_constraints_ : int
        How many of those pairs `labels_` break.
    estimated_accuracy_ : float
        The share of series in the right group, estimated without labels.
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
        "sigma": [UNIT_INTERVAL],
        "delta": [POSITIVE],
        "encoder": [one_of(*ENCODERS), has_method("pretrain")],
        "strategy": [one_of(*STRATEGIES), has_method("questions")],
    }
    __metadata_request__fit: ClassVar[dict[str, bool]] = dict.fromkeys(
        ("sample_ids", "log", "must_link", "cannot_link", "known_labels"), True
    )

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        oracle: Callable[[Series, Series], bool | None] | str | None = None,
        budget: float | None = 0.1,
        sigma: float = 0.25,
        delta: float = 2.0,
        encoder: Encoder | str = "multiscale",
        strategy: Strategy | str = "informative",
        normalize: bool = True,
        device: str | torch.device = "auto",
        random_state: int | np.random.RandomState | None = None,
        verbose: bool | str = "auto",
    ) -> None:
        self.n_clusters = n_clusters
        self.oracle = oracle
        self.budget = budget
        self.sigma = sigma
        self.delta = delta
        self.encoder = encoder
        self.strategy = strategy
        self.normalize = normalize
        self.device = device
        self.random_state = random_state
        self.verbose = verbose

    @classmethod
    def paper(cls, n_clusters: int, **params: Any) -> Self:
        """DATC-CT as published: its network and strategy, σ = 0.75 and δ = 1.

        Any parameter may be given, nested ones too.
        """
        published = {"encoder": "conv_lstm", "strategy": "explore_consolidate"}
        return cls(n_clusters, sigma=0.75, delta=1.0).set_params(**published | params)

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_ids: Any = None,
        log: str | os.PathLike | None = None,
        *,
        must_link: Pairs = None,
        cannot_link: Pairs = None,
        known_labels: Labels = None,
    ) -> Self:
        """Ask the oracle up to the budget, and train on what follows.

        Parameters
        ----------
        X : array, list of arrays or DataFrame
            (n_series, length), (n_series, channels, length), or a list of (length,) or
            (channels, length). NaN is a gap; at the end of an array's rows it is padding.
        y : array of shape (n_series,), optional
            Read only by `oracle="labels"`, one counted question at a time.
        sample_ids : sequence, optional
            What an oracle sees as `a.id`. By default a frame's index.
        log : str or path-like, optional
            The answer log. Answers in it are reused, and each new one is saved at once.
        must_link, cannot_link : iterable of (id, id), optional
        known_labels : dict or pandas.Series from id to label, optional
            With the pairs, what you know already. It costs no budget.
        """
        interview = _FitInterview(
            self,
            X,
            sample_ids,
            log,
            must_link=must_link,
            cannot_link=cannot_link,
            known_labels=known_labels,
        )
        if self.oracle is not None:
            self._consult(interview, y)
        fitted = interview.finish()
        self._forget()
        self.__dict__.update(fitted._fitted_state())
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
        twin.oracle = self.oracle
        return twin

    def _part(self, name: str) -> Any:
        part = getattr(self, name)
        return _NAMED_PARTS[name][part]() if isinstance(part, str) else part

    def _consult(self, interview: Interview, y: Any) -> None:
        oracle: Any = self.oracle
        if hasattr(oracle, "conduct"):  # a person's front end, which also offers undo and names
            oracle.conduct(interview)
            return
        if callable(oracle):

            def answer(question: Question) -> bool | None:
                return oracle(question.a, question.b)

        else:
            answer = answer_from_labels(y, len(interview.ids))  # type: ignore[assignment]
        self._warn_of_small_budget(interview.budget)
        # A bar would draw over the prompts of a person.
        track = Tracker(False if callable(oracle) else self.verbose)
        total = (interview.budget or len(interview.ids)) - interview.n_queries
        with suppress(StopAsking):
            for question in track(iter(interview.ask, None), "Asking", total):
                interview.tell(question, answer(question))

    def _warn_of_small_budget(self, budget: int | None) -> None:
        if isinstance(self._part("strategy"), ExploreConsolidate) and self.n_clusters != "auto":
            needed = math.comb(self.n_clusters, 2)
            if budget and budget < needed:
                warnings.warn(
                    f"Telling {self.n_clusters} kinds apart takes this strategy at least {needed} "
                    f'questions, and the budget is {budget}. Raise it, or use "informative".',
                    stacklevel=4,
                )


class _FitInterview(Interview):
    """Cross-validation renumbers the rows that `fit` gets, so there they name nothing."""

    _rows_serve_as_ids = False
