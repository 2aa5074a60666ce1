"""A Parquet file as a table."""

import glob
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from datc.data.limits import check_values
from datc.readers import limits
from datc.readers.stamps import database
from datc.readers.table import Table

_NUMERIC = r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|FLOAT|DOUBLE|DECIMAL\(.*"


class ParquetTable(Table):
    def __init__(self, path: Path) -> None:
        # Absolute and escaped, so that DuckDB takes no name for a URL or a pattern.
        self.path = glob.escape(str(path.resolve()))
        with database() as cursor:
            rows = cursor.read_parquet(self.path, hive_partitioning=False)
            self.names = [name.strip() for name in rows.columns]
            self.is_numeric = pd.Index(map(str, rows.types)).str.fullmatch(_NUMERIC)
            self.n_rows = len(rows)
            check_values(n_values := self.n_rows * len(self.names))
            sizes = "SELECT coalesce(sum(total_uncompressed_size), 0) FROM parquet_metadata(?)"
            [(unpacked,)] = cursor.execute(sizes, [self.path]).fetchall()
        # Run-length coding hides a file's size from its byte counts, so each value counts too.
        limits.check_bytes(max(unpacked, n_values), path.stat().st_size)
        frames = self.frames(list(range(len(self.names))), [], ".")
        self.sample = self.take_sample(enumerate(r for f in frames for r in f.to_numpy()))[1]

    def frames(self, texts: list[int], numbers: list[int], decimal: str) -> Iterator[pd.DataFrame]:
        columns, number = [*texts, *numbers], 1
        selected = ", ".join(
            f"#{c + 1}::DOUBLE" if i >= len(texts) and self.is_numeric[c]
            else f"coalesce(#{c + 1}::VARCHAR, '')"
            for i, c in enumerate(columns)
        )  # fmt: skip
        with database() as cursor:
            source = "read_parquet(?, hive_partitioning = false)"
            cursor.execute(f"SELECT {selected} FROM {source}", [self.path])
            while len(
                frame := cursor.fetch_df_chunk(max(1, 128 // len(columns)) if numbers else 1)
            ):
                frame.columns, frame.index = columns, frame.index + number
                number += len(frame)
                yield frame
