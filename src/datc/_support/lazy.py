"""Public names of a package that are imported only when first used."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def resolve_lazily(package: str, homes: dict[str, str]) -> Callable[[str], Any]:
    """A `__getattr__` for the package. Each name's home is a module, absolute or relative."""

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(homes[name], package), name)

    return find
