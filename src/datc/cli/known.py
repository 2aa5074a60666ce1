"""`--known`: the labels that a file of stretches gives to the series."""

from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from datc._support.wording import listed, quoted
from datc.cli.terminal import note
from datc.data.series import SeriesData
from datc.readers.refusals import errors_naming
from datc.readers.stretches import about_file, read_stretches
from datc.windows.known import with_stretches


def read_known(path: Path, file: Path, data: SeriesData) -> dict[Any, str]:
    """By id. The input `file` itself stands for the labels that came with it."""
    is_one = len(data.windows.source if data.windows else data) == 1
    stretches = data if path.samefile(file) else about_file(read_stretches(path), file, is_one)
    with errors_naming(path.name or str(path)):
        known = with_stretches(None, stretches, data, pd.Index(data.ids))
    counts = [f"{count:,} {quoted(name)}" for name, count in Counter(known.values()).most_common()]
    note(f"{path.name or path} names {len(known):,} of {len(data):,} series: {listed(counts, 8)}.")
    return known
