"""The `datc` command.

So that `--help` answers at once, a command's module imports NumPy, pandas, torch and the rest of
datc inside its function. `inputs` and `results` are such late imports.
"""

from datc.cli.app import main

__all__ = ["main"]
