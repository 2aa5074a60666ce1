import pytest

from datc.readers import read_series


@pytest.fixture
def read(tmp_path):
    """Write text or bytes to a file, and read it."""

    def write_and_read(content, name="series.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_series(path, quiet=True, **options)

    return write_and_read
