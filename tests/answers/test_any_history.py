"""Whatever a user does, the log, undo and the CSV agree on what stands."""

import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from samples import default, waves

from datc import Interview

X, _ = waves(12, 8)
rows = st.integers(0, 7)
names = st.sampled_from(["a", "b", "unsure", "=c"])
several = st.lists(rows, min_size=1, max_size=3)
actions = st.one_of(
    st.tuples(st.just("import_answers"), st.tuples(st.tuples(rows, st.none(), names | st.none()))),
    st.tuples(st.just("import_answers"), st.tuples(st.tuples(rows, rows, st.just(True)))),
    st.tuples(st.just("assign"), several, names),
    st.tuples(st.sampled_from(["exclude", "include"]), several),
    st.tuples(st.just("correct"), rows, st.none(), names),
    st.tuples(st.just("retract"), rows),
    st.tuples(st.just("merge"), names, names),
    st.tuples(st.just("undo")),
)


def state(interview):
    said = interview.said()
    name = {interview.group_named(one): one for one in ["a", "b", "unsure", "=c"]} | {None: None}
    groups = {(row, name[group], certain) for row, group, certain in said.groups}
    return set(said.pairs), groups, said.excluded, set(interview.answers())


@settings(max_examples=15)
@given(st.lists(actions, max_size=10))
def test_any_history_resumes_exports_and_is_undone(history):
    with tempfile.TemporaryDirectory() as folder:
        log, sheet = Path(folder, "log.db"), Path(folder, "answers.csv")
        interview, states = Interview(default(), X, log=log), []
        for method, *arguments in history:
            before, version = state(interview), interview.version
            with suppress(ValueError):  # such as a merge of groups that there are not
                getattr(interview, method)(*arguments)
            if interview.version == version:
                assert state(interview) == before
            elif method == "undo":
                assert state(interview) == states.pop()
            else:
                states.append(before)
        interview.export_answers(sheet)
        imported, resumed = Interview(default(), X), Interview(default(), X, log=log)
        imported.import_answers(sheet)
        assert state(imported) == state(resumed) == state(interview)
        for before in reversed(states):
            resumed.undo()
            assert state(resumed) == before
