"""Loading the libraries, which on a small file is most of a command's time."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def importing() -> Iterator[None]:
    """For imports of large libraries.

    They make half a million objects that live to the end. The garbage collector would search
    those again and again, and once more on exit, which adds a half to the time.
    """
    n_modules, was_enabled = len(sys.modules), gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if len(sys.modules) > n_modules:
            gc.freeze()
        if was_enabled:
            gc.enable()
