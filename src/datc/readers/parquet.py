"""A Parquet file as a table."""

from collections.abc import Iterator
from pathlib import Path

import duckdb

from datc.data.limits import check_values
from datc.readers import limits
from datc.readers.table import Record, Scan, Table, literal_path, take_sample

_FILE = "read_parquet(?, hive_partitioning = false)"


def parquet_table(path: Path, connection: duckdb.DuckDBPyConnection) -> Table:
    parameters: list[object] = [literal_path(path)]
    described = connection.execute(f"DESCRIBE FROM {_FILE}", parameters).fetchall()
    names = [column[0].strip() for column in described]
    [(n_rows,)] = connection.execute(f"SELECT count(*) FROM {_FILE}", parameters).fetchall()
    check_values(n_rows * len(names))
    [(unpacked,)] = connection.execute(
        "SELECT coalesce(sum(total_uncompressed_size), 0) FROM parquet_metadata(?)", parameters
    ).fetchall()
    # Run-length coding hides a file's size from its byte counts, so each value counts too.
    limits.check_bytes(max(unpacked, n_rows * len(names)), path.stat().st_size)
    source = f"{_FILE} AS file({', '.join(f'c{column}' for column in range(len(names)))})"

    def records() -> Iterator[Record]:
        with connection.cursor() as cursor:
            cursor.execute("SET TimeZone = 'UTC'")
            cursor.execute(f"SELECT coalesce(COLUMNS(*)::VARCHAR, '') FROM {source}", parameters)
            for number, cells in enumerate(iter(cursor.fetchone, None), 1):
                yield number, list(cells)

    head, is_complete = take_sample(records())
    if not head:
        raise ValueError("It has no rows. Export it again.")
    sample = [cells for _, cells in head]
    scan = Scan(source, parameters, n_rows)
    return Table(names, True, sample, is_complete, records, scan=lambda numbers, decimal: scan)
