"""What the tests of the answer log run in other processes."""

import os

import pytest
from samples import answer, default, waves

from datc import Interview

X, y = waves()


def answer_forever(log, acknowledgements):
    X, y = waves(400, 8)
    interview = Interview(default(budget=None, strategy="random"), X, log=log)
    while True:
        acknowledgements.send(answer(interview, y, 1)[0])


def answer_together(log, seed, barrier):
    interview = Interview(default(budget=None, random_state=seed, strategy="random"), X, log=log)
    interview.ask()
    barrier.wait()
    return answer(interview, y, 40)


def tell_on_a_full_disk(log):
    import resource  # POSIX only

    interview = Interview(default(budget=None), X, log=log)
    question = interview.ask()
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    with pytest.raises(OSError, match="free space"):
        interview.tell(question, True)
    resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert (interview.n_queries, interview.ask().rows) == (8, question.rows)
    interview.tell(question, True)


def open_in_a_read_only_folder(log):
    log.parent.chmod(0o555)
    if os.getuid() == 0:  # whom no permission stops
        os.setuid(65534)
    with pytest.raises(OSError, match="is writable"):
        Interview(default(), X, log=log)
