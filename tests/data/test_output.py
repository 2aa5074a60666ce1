import errno
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from datc._support.output import replacing


@given(texts=st.lists(st.sampled_from("abc"), min_size=1, max_size=6))
def test_every_version_is_kept_and_a_repeat_adds_no_file(tmp_path_factory, texts):
    path, kept = tmp_path_factory.mktemp("out") / "labels.csv", []
    for text in texts:
        with replacing(path, kept.append) as scratch:
            scratch.write_text(text)
    versions = [text for i, text in enumerate(texts) if not i or text != texts[i - 1]]
    assert [file.read_text() for file in [*kept, path]] == versions
    assert set(path.parent.glob("*.csv")) == set(path.parent.iterdir()) == {*kept, path}


@pytest.mark.skipif(os.name != "posix", reason="makes a link")
def test_a_database_is_not_written_over_through_a_link(tmp_path):
    with closing(sqlite3.connect(tmp_path / "log")) as db:
        db.execute("CREATE TABLE entries (number)")
    (tmp_path / "link").symlink_to("log")
    with pytest.raises(ValueError, match="never writes over"), replacing(tmp_path / "link"):
        pass


def test_a_full_disk_is_reported_for_the_file_and_not_its_scratch(tmp_path):
    def fill(path):
        with replacing(path) as outer, replacing(outer) as inner:
            inner.touch()
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space") as caught:
        fill(tmp_path / "labels.csv")
    assert Path(caught.value.filename) == tmp_path / "labels.csv"
    assert not list(tmp_path.iterdir())


def test_the_scratch_file_of_a_killed_process_is_removed_and_that_of_a_live_one_is_not(tmp_path):
    code = (
        "import os, sys; from datc._support.output import replacing\n"
        "with replacing(sys.argv[1]) as scratch: scratch.touch(); os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "report.html"], check=False)
    assert len(os.listdir(tmp_path)) == 1
    with replacing(tmp_path / "a.csv") as first:
        first.touch()
        with replacing(tmp_path / "b.csv") as second:
            second.touch()
    assert sorted(os.listdir(tmp_path)) == ["a.csv", "b.csv"]
