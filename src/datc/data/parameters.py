"""Parameter checks: the one place that relies on scikit-learn's private validation module."""

from numbers import Integral, Real
from typing import Any, ClassVar

from sklearn.base import BaseEstimator
from sklearn.utils._param_validation import (
    HasMethods,
    Interval,
    RealNotInt,
    StrOptions,
    validate_parameter_constraints,
)

COUNT = Interval(Integral, 0, None, closed="left")
POSITIVE_COUNT = Interval(Integral, 1, None, closed="left")
POSITIVE = Interval(Real, 0, None, closed="neither")
NOT_NEGATIVE = Interval(Real, 0, None, closed="left")
UNIT_INTERVAL = Interval(Real, 0, 1, closed="both")
OPEN_UNIT_INTERVAL = Interval(Real, 0, 1, closed="neither")
SHARE = Interval(RealNotInt, 0, 1, closed="right")


def one_of(*names: str) -> StrOptions:
    return StrOptions(set(names))


def has_method(name: str) -> HasMethods:
    return HasMethods([name])


class Options(BaseEstimator):
    """An object whose constructor arguments are checked by a table and open to a grid search."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {}

    def check_parameters(self) -> None:
        """Raise a ValueError that names a bad parameter and what it may be."""
        values = self.get_params(deep=False)
        validate_parameter_constraints(self._parameter_constraints, values, type(self).__name__)
        for name, value in values.items():
            allowed = self._parameter_constraints.get(name, ["boolean"])
            if isinstance(value, bool) and "boolean" not in allowed:  # bool passes for an int
                raise ValueError(f"The {name!r} parameter must be a number. Got {value} instead.")
            if isinstance(value, Options):
                value.check_parameters()
