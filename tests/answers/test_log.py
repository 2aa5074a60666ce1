import multiprocessing
import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import log_workers
import numpy as np
import old_models
import pytest
from samples import Truthful, answer, default, published, waves

from datc import AnswerLog, Interview

X, y = waves()
ROWS = np.arange(len(X))
# Workers start with torch already imported.
PROCESSES = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
PROCESSES.set_forkserver_preload(["datc.estimator"])


@pytest.fixture
def log(tmp_path):
    """A log of 8 answers."""
    answer(Interview(default(budget=8), X, log=tmp_path / "answers.db"), y)
    return tmp_path / "answers.db"


def logged(log):
    return [(int(one.a_id), int(one.b_id)) for one in AnswerLog(log).answers()]


def test_resuming_keeps_the_answers_and_asks_only_for_the_rest(log):
    before, resumed = logged(log), Interview(default(budget=14), X, log=log)
    asked = answer(resumed, y)
    assert logged(log) == before + asked
    assert len({frozenset(pair) for pair in logged(log)}) == 14
    at_once = Interview(default(budget=14), X)
    at_once.import_answers(resumed.answers())
    assert resumed.finish().confidence_.tolist() == at_once.finish().confidence_.tolist()


@pytest.mark.parametrize("make", [default, published])
def test_answers_follow_reordered_and_added_series_to_any_model(log, make):
    before = logged(log)
    more, more_y = waves(9, seed=5)
    order = np.random.default_rng(0).permutation(len(X) + 9)
    oracle = Truthful(np.append(y, more_y))
    model = make(oracle=oracle, budget=11)
    model.fit(np.vstack([X, more])[order].astype(float), sample_ids=order, log=log)
    assert [one[:2] for one in model.answers_] == before + oracle.asked
    assert len({frozenset(one[:2]) for one in model.answers_}) == 11


def test_undo_and_corrections_are_kept(log):
    interview = Interview(default(), X, log=log)
    for _ in range(3):
        interview.undo()
    first, second, *_ = interview.answers()
    interview.correct(first.a, first.b, None)
    interview.retract(second.a, second.b)
    resumed = Interview(default(), X, log=log).answers()
    assert resumed == interview.answers()
    assert (len(resumed), resumed[0].same) == (4, None)


@pytest.mark.parametrize("failure", [RuntimeError, KeyboardInterrupt])
def test_a_failing_oracle_loses_nothing(tmp_path, failure):
    truthful = Truthful(y)

    def oracle(a, b):
        if len(truthful.asked) == 5:
            raise failure
        return truthful(a, b)

    with pytest.raises(failure):
        default(oracle=oracle, budget=9).fit(X, sample_ids=ROWS, log=tmp_path / "log.db")
    assert logged(tmp_path / "log.db") == truthful.asked


def test_a_log_of_other_data_is_refused_and_left_alone(log):
    before = log.read_bytes()
    with pytest.raises(ValueError, match=r"answers\.db is about other data"):
        Interview(default(), X + 1, log=log)
    assert log.read_bytes() == before


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version = 99", "Upgrade datc"), ("PRAGMA application_id = 0", "not a datc")],
)
def test_a_newer_or_foreign_database_is_refused(log, statement, message):
    with closing(sqlite3.connect(log)) as db:
        db.execute(statement)
    with pytest.raises(ValueError, match=message):
        Interview(default(), X, log=log)


def test_another_file_is_not_overwritten(tmp_path):
    (path := tmp_path / "notes.txt").write_bytes(b"my notes " * 50)
    with pytest.raises(ValueError, match="not a datc answer log"):
        Interview(default(), X, log=path)
    assert path.read_bytes() == b"my notes " * 50


def fixture(name, folder):
    return Path(shutil.copy(Path(__file__).parents[1] / "fixtures" / name, folder))


POWERS = np.arange(6)[:, None] ** np.arange(4)


def test_format_1_is_read_and_refused_without_a_change(tmp_path):
    log = fixture("answers-1.db", tmp_path)
    before = log.read_bytes()
    assert [one.verdict for one in AnswerLog(log).answers()] == ["same", "different", "unsure"]
    with pytest.raises(ValueError, match="other data"):
        Interview(default(), X, log=log)
    assert log.read_bytes() == before


def test_a_migrated_log_keeps_every_entry_and_gains_signatures(tmp_path):
    log = fixture("answers-1.db", tmp_path)
    with closing(sqlite3.connect(log)) as db:
        entries = db.execute("SELECT a_id, b_id, verdict, certain FROM entries").fetchall()
    Interview(default(2), POWERS, list("abcdef"), log)
    kept = [one for one in AnswerLog(log).entries() if one.kind != "name"]
    assert [(one.a_id, one.b_id, one.verdict, one.certain) for one in kept] == entries
    assert Interview(default(2), POWERS * (1 + 1e-7), list("abcdef"), log).n_queries == 3


def test_format_2_opens_whole(tmp_path):
    interview = Interview(
        default("auto"), POWERS / 3, list("abcdef"), fixture("answers-2.db", tmp_path)
    )
    assert interview.answers() == [("a", "b", True), ("c", None, "steep"), ("d", None, None)]
    kinds = ["pair", "group", "group", "assign", "merge", "name", "exclude"]
    assert [(one.kind, one.who) for one in interview.history()] == [(k, "person") for k in kinds]
    assert ({"c", "e"} <= set(interview.members("steep")), interview.excluded()) == (True, ["f"])


def test_format_2_keeps_its_stretches(tmp_path):
    log = fixture("format-2/stretches.db", tmp_path)
    interview = Interview(default("auto"), old_models.data("windows", seed=0), log=log)
    assert [(one.kind, one.rows, one.name) for one in interview.history()] == [
        ("stretch", [0, 1, 2, 3, 4], "slow"),
        ("stretch", [8, 9, 10, 11, 12], "fast"),
    ]


def test_format_1_opens_whole(tmp_path):
    log = fixture("answers-1.db", tmp_path)
    interview = Interview(default(2), POWERS, list("abcdef"), log)
    assert interview.answers() == [("a", "b", True), ("b", "e", False), ("c", "d", None)]
    assert [one.certain for one in AnswerLog(log).answers()] == [False, True, False]
    assert interview.groups()[interview.cluster_of("a")].name == "flat"


def test_a_kill_at_any_moment_loses_no_acknowledged_answer(tmp_path):
    log, acknowledged = tmp_path / "log.db", []
    for delay in np.random.default_rng(0).uniform(0, 0.03, 20):
        receiver, sender = PROCESSES.Pipe(duplex=False)
        process = PROCESSES.Process(target=log_workers.answer_forever, args=(log, sender))
        process.start()
        sender.close()
        acknowledged.append(receiver.recv())
        time.sleep(delay)
        process.kill()
        process.join()
        with pytest.raises(EOFError):  # noqa: PT012
            while True:
                acknowledged.append(receiver.recv())
        assert set(acknowledged) <= set(logged(log))
    assert len(set(acknowledged)) == len(acknowledged)


def test_two_processes_share_one_log(tmp_path):
    log = tmp_path / "log.db"
    with PROCESSES.Manager() as manager, PROCESSES.Pool(2) as pool:
        barrier = manager.Barrier(2, timeout=120)
        first, second = pool.starmap(
            log_workers.answer_together, [(log, 1, barrier), (log, 2, barrier)]
        )
    assert {*map(frozenset, logged(log))} == {*map(frozenset, first + second)}
    with closing(sqlite3.connect(log)) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)


@pytest.mark.skipif(os.name != "posix", reason="needs resource limits and file modes")
@pytest.mark.parametrize(
    ("trial", "n_answers"),
    [(log_workers.tell_on_a_full_disk, 9), (log_workers.open_in_a_read_only_folder, 8)],
)
def test_a_failed_write_is_an_error_before_the_next_question(log, trial, n_answers):
    process = PROCESSES.Process(target=trial, args=(log,))
    process.start()
    process.join()
    log.parent.chmod(0o755)
    assert (process.exitcode, len(logged(log))) == (0, n_answers)
