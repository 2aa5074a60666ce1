"""The mark on the classes that a model file may name."""

import functools
import inspect
from typing import Any, TypeVar

Class = TypeVar("Class", bound=type)

SAVEABLE: dict[str, type] = {}


def saveable(cls: Class) -> Class:
    """Let model files hold this class, as its name and its constructor's arguments.

    The name and the arguments become part of the file format. A torch module remembers the
    arguments it was built with, except tensors. Those, and the arguments of any other class, must
    be kept in attributes of the same names.
    """
    if SAVEABLE.setdefault(cls.__name__, cls).__module__ != cls.__module__:
        raise TypeError(f"Another saveable class is already named {cls.__name__}.")
    if hasattr(cls, "state_dict"):
        build = cls.__init__  # type: ignore[misc]

        @functools.wraps(build)
        def remember(self: Any, *args: Any, **kwargs: Any) -> None:
            build(self, *args, **kwargs)
            bound = inspect.signature(build).bind(self, *args, **kwargs)
            bound.apply_defaults()
            # A tensor is read back from the module, which may have moved to another device.
            given = list(bound.arguments.items())[1:]
            self.built_with = {k: v for k, v in given if not hasattr(v, "detach")}

        cls.__init__ = remember  # type: ignore[misc]
    return cls


def arguments_of(instance: Any) -> dict[str, Any]:
    """The arguments that rebuild an instance of a saveable class."""
    remembered = getattr(instance, "built_with", {})
    return {
        name: remembered[name] if name in remembered else getattr(instance, name)
        for name in inspect.signature(type(instance)).parameters
    }
