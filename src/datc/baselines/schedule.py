"""How long and how fast a baseline trains."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

from datc.data.parameters import COUNT, POSITIVE, POSITIVE_COUNT, UNIT_INTERVAL, Options


@dataclass(frozen=True)
class FullSchedule:
    """A schedule with every value settled; the fields are those of `Schedule`."""

    pretrain_steps: int = 300
    pretrain_batch_size: int = 32
    pretrain_learning_rate: float = 1e-3
    steps: int = 300
    batch_size: int = 64
    learning_rate: float = 1e-3
    centre_learning_rate: float | None = None  # None: as the rest of the network
    refresh_steps: int | None = None  # None: once for each pass over the series
    patience: int | None = None
    ramp: float = 0.0


@dataclass(repr=False, eq=False)
class Schedule(Options):
    """The training options of a baseline. Each one left at None takes the method's own default.

    They are also nested parameters of the estimator, such as `schedule__steps`.

    Parameters
    ----------
    pretrain_steps, pretrain_batch_size : int, optional
    pretrain_learning_rate : float, optional
        Of training to reconstruct the series.
    steps, batch_size : int, optional
    learning_rate, centre_learning_rate : float, optional
        Of training on the method's whole loss.
    refresh_steps : int, optional
        Steps between two updates of what the loss holds fixed, such as the target p. In SDCN
        and Auto-CB, p follows every step, and only the clusters' sizes in it wait.
    patience : int, optional
        Stop after this many refreshes in a row at which under 0.1% of the labels changed, counted
        once the learning rates have risen. By default all steps run.
    pool_size : int, default=20000
        Of more series than this, a sample is trained on and `predict` labels the rest. The sample
        also holds at most 2**26 values.
    ramp : float, optional
        In each phase the learning rates rise from 0 over this share of the steps, and fall to 0
        over the same share at the end. 0 keeps them constant.

    Examples
    --------
    >>> from datc.baselines import DEC
    >>> DEC(3).set_params(schedule__steps=100)
    DEC(n_clusters=3, schedule=Schedule(steps=100))
    """

    pretrain_steps: int | None = None
    pretrain_batch_size: int | None = None
    pretrain_learning_rate: float | None = None
    steps: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    centre_learning_rate: float | None = None
    refresh_steps: int | None = None
    patience: int | None = None
    pool_size: int = 20_000
    ramp: float | None = None

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "pretrain_steps": [COUNT, None],
        "pretrain_batch_size": [POSITIVE_COUNT, None],
        "pretrain_learning_rate": [POSITIVE, None],
        "steps": [COUNT, None],
        "batch_size": [POSITIVE_COUNT, None],
        "learning_rate": [POSITIVE, None],
        "centre_learning_rate": [POSITIVE, None],
        "refresh_steps": [POSITIVE_COUNT, None],
        "patience": [POSITIVE_COUNT, None],
        "pool_size": [POSITIVE_COUNT],
        "ramp": [UNIT_INTERVAL, None],
    }

    def over(self, defaults: FullSchedule) -> FullSchedule:
        """The defaults, with the options that are set here in their place."""
        chosen = {name: getattr(self, name) for name in vars(defaults)}
        return replace(defaults, **{name: v for name, v in chosen.items() if v is not None})
