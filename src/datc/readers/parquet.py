"""A Parquet file as a table."""

import glob
import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from datc.data.limits import check_values
from datc.readers import refusals
from datc.readers.stamps import database
from datc.readers.table import RawTable

_NUMERIC = r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|FLOAT|DOUBLE|DECIMAL\(.*"


class ParquetTable(RawTable):
    def __init__(self, path: Path, *_: object) -> None:
        # Absolute and escaped, so that DuckDB takes no name for a URL or a pattern.
        self.path = glob.escape(str(path.resolve()))
        with database() as cursor:
            rows = cursor.read_parquet(self.path, hive_partitioning=False)
            self.names, types = [name.strip() for name in rows.columns], [*map(str, rows.types)]
            self.n_rows = len(rows)
            check_values(n_values := self.n_rows * len(self.names))
            sizes = "SELECT coalesce(sum(total_uncompressed_size), 0) FROM parquet_metadata(?)"
            [(unpacked,)] = cursor.execute(sizes, [self.path]).fetchall()
        self.timestamps = {c for c, kind in enumerate(types) if kind.startswith("TIMESTAMP")}
        self.numeric = {c for c, kind in enumerate(types) if re.fullmatch(_NUMERIC, kind)}
        # Run-length coding hides a file's size from its byte counts, so each value counts too.
        refusals.check_bytes(max(unpacked, n_values), path.stat().st_size)
        frames = self.frames(list(range(len(self.names))), [], ".")
        self.sample = self.take_sample(enumerate(r for f in frames for r in f.to_numpy()))[1]

    def frames(self, texts: list[int], numbers: list[int], decimal: str) -> Iterator[pd.DataFrame]:
        columns, number = [*texts, *numbers], 1
        typed = {c: f"#{c + 1}::DOUBLE" for c in numbers if c in self.numeric}
        typed |= {c: f"#{c + 1}::TIMESTAMP" for c in numbers if c in self.timestamps}
        selected = ", ".join(typed.get(c, f"coalesce(#{c + 1}::VARCHAR, '')") for c in columns)
        source = "read_parquet(?, hive_partitioning = false)"
        n_vectors = max(1, 128 // len(columns)) if numbers else 1
        with database() as cursor:
            cursor.execute(f"SELECT {selected} FROM {source}", [self.path])
            while len(frame := cursor.fetch_df_chunk(n_vectors)):
                frame.columns, frame.index = columns, range(number, number := number + len(frame))
                yield frame
